"""Draws NumPy dtypes and ctypes structures, and prints the layout that the real libraries give each.

Usage: python_layouts.py SEED COUNT. Each case is a name, a script and its facts, with a unit
separator between them and a record separator after them.
"""

import ctypes
import random
import sys
from typing import Any

import numpy as np

NUMPY_SCALARS = [
    *(f"np.{name}" for name in "int8 uint8 int16 uint16 int32 uint32 int64 uint64".split()),
    *(f"np.{name}" for name in "float16 float32 float64 complex64 complex128 bool_".split()),
    *(f"np.{name}" for name in "byte short intc uintc long longlong intp uintp half single double".split()),
    *("int", "float", "bool", "complex"),
]
NUMPY_STRINGS = (
    "? b B h H i I l L q Q p P e f d F D b1 i1 <i2 =u4 <f4 f8 c8 |u1 S5 V3 int32 float 3f4".split()
)
CTYPES_SCALARS = [
    *"c_bool c_char c_byte c_ubyte c_short c_ushort c_int c_uint c_long c_ulong c_longlong".split(),
    *"c_int8 c_uint16 c_int32 c_uint64 c_size_t c_float c_double c_void_p c_char_p POINTER(c_float)".split(),
]
BIT_FIELD_TYPES = {"c_uint8": 8, "c_uint16": 16, "c_uint": 32, "c_uint64": 64}


def numpy_format(draw: random.Random, earlier: list[str]) -> str:
    element = draw.choice([*earlier, draw.choice(NUMPY_SCALARS), repr(draw.choice(NUMPY_STRINGS))])
    if draw.random() < 0.25:
        return f"({element}, {draw.choice(['3', '(2,)', '(2, 3)'])})"
    return element


def numpy_record(draw: random.Random, name: str, earlier: list[str]) -> str:
    names = [f"m{index}" for index in range(draw.randint(2, 5))]
    formats = [numpy_format(draw, earlier) for _ in names]
    listed = f"'names': {names}, 'formats': [{', '.join(formats)}]"
    align = draw.choice(["", ", align=True"])
    style = draw.choice(["list", "list", "dict", "string", "offsets"])
    if style == "list":
        fields = ", ".join(f"({member!r}, {form})" for member, form in zip(names, formats, strict=True))
        return f"{name} = np.dtype([{fields}]{align})\n"
    if style == "dict":
        return f"{name} = np.dtype({{{listed}}}{align})\n"
    if style == "string":
        return f"{name} = np.dtype({', '.join(draw.choices(NUMPY_STRINGS, k=len(names)))!r}{align})\n"
    offsets = [index * 4096 for index in range(len(names))]
    size = draw.choice(["", f", 'itemsize': {len(names) * 4096}"])
    return f"{name} = np.dtype({{{listed}, 'offsets': {offsets}{size}}}{align})\n"


def ctypes_record(draw: random.Random, name: str, earlier: list[str]) -> str:
    base = draw.choice(["Structure", "Structure", "Structure", "Union"])
    pack = draw.choice([0, 0, 0, 1, 2, 4])
    fields = []
    if base == "Structure" and not pack and draw.random() < 0.3:
        unit, bits = draw.choice(list(BIT_FIELD_TYPES.items()))
        fields = [f"('b{index}', {unit}, {draw.randint(1, bits)})" for index in range(draw.randint(1, 4))]
        fields.append("('after', c_double)")
    for index in range(draw.randint(1, 5)):
        element = draw.choice([*earlier, *draw.choices(CTYPES_SCALARS, k=3)])
        fields.append(f"('m{index}', {element}{draw.choice(['', '', '', ' * 3', ' * 2 * 3'])})")
    setting = f"    _pack_ = {pack}\n" if pack else ""
    return f"class {name}({base}):\n{setting}    _fields_ = [{', '.join(fields)}]\n"


def numpy_facts(record: np.dtype[Any]) -> list[str]:
    facts = [f"size {record.itemsize}", f"align {record.alignment}"]
    for name, (member, offset, *_) in (record.fields or {}).items():
        facts.append(f"{name} {offset}+{member.itemsize}")
    return facts


def ctypes_facts(record: Any) -> list[str]:
    facts = [f"size {ctypes.sizeof(record)}", f"align {ctypes.alignment(record)}"]
    for name, member, *width in record._fields_:
        if width:
            value = record()
            setattr(value, name, -1)
            bits = int.from_bytes(bytes(value), "little")
            facts.append(f"{name} bits {(bits & -bits).bit_length() - 1}+{bits.bit_count()}")
        else:
            facts.append(f"{name} {getattr(record, name).offset}+{ctypes.sizeof(member)}")
    return facts


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    draw = random.Random(seed)
    for number in range(count):
        is_numpy = number % 2 == 0
        write = numpy_record if is_numpy else ctypes_record
        script = "import numpy as np\n" if is_numpy else "from ctypes import *\n"
        name = f"Record{number}"
        if draw.random() < 0.4:
            script += write(draw, "Inner", []) + write(draw, name, ["Inner"])
        else:
            script += write(draw, name, [])
        variables: dict[str, Any] = {}
        try:
            exec(script, variables)
        except ValueError:
            # The drawn offsets leave a member too little room, so NumPy has no answer.
            continue
        facts = numpy_facts(variables[name]) if is_numpy else ctypes_facts(variables[name])
        print(name, script, "; ".join(facts), sep="\x1f", end="\x1e")


if __name__ == "__main__":
    main()
