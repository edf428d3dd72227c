"""Where each byte of a GPU kernel's arguments goes, and whether the host agrees.

Each function runs the `argscope` binary that came with this package. A `str` is source text, bytes are a
file's content, and a `pathlib.Path` is a file. The `Keywords` are the command line's options, as in
`target="gfx942", defines={"N": 4}`. `function` picks one function or struct by its name.
"""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ._command import Error, Source, run
from ._keywords import AnyPath, CheckKeywords, CompareKeywords, Keywords, to_flags
from ._notebook import Svg, make_drawable
from .results import Annotation, Check, Comparison, Decoded, HostLanguage, Packed, Report

if TYPE_CHECKING:
    import numpy
    from typing_extensions import Buffer, Unpack

__all__ = [
    "Annotation",
    "AssumptionWarning",
    "Check",
    "CheckKeywords",
    "CompareKeywords",
    "Comparison",
    "Decoded",
    "Error",
    "Keywords",
    "Report",
    "Source",
    "Svg",
    "analyze",
    "annotate",
    "assembly",
    "check",
    "compare",
    "decode",
    "diagram",
    "dtype",
    "pack",
]


class AssumptionWarning(UserWarning):
    """A dtype rests on something that the source does not show, such as a macro of a missing header."""


def analyze(source: Source, function: str | None = None, **keywords: Unpack[Keywords]) -> Report:
    """The layout of every function. In a notebook, each of them shows as its diagram."""
    flags = to_flags(keywords, function)
    report = run(["--format=json"], [source], flags).json()
    make_drawable(report, source, flags)
    return cast(Report, report)


def diagram(source: Source, function: str | None = None, **keywords: Unpack[Keywords]) -> Svg:
    """The byte map of every function, as the text of an SVG image, which a notebook shows."""
    return Svg(run(["--format=svg"], [source], to_flags(keywords, function)).text())


def assembly(source: Source, function: str | None = None, **keywords: Unpack[Keywords]) -> str:
    """The PTX or GCN that moves the arguments."""
    return run(["--format=asm"], [source], to_flags(keywords, function)).text()


def annotate(
    code: Source, *sources: Source, function: str | None = None, **keywords: Unpack[Keywords]
) -> Annotation:
    """Each access to a parameter in PTX, SASS, AMD assembly or LLVM IR, named from the sources."""
    output = run(["annotate", "--format=json"], [code, *sources], to_flags(keywords, function))
    return cast(Annotation, output.json())


def compare(
    left: Source,
    right: Source,
    function: str | None = None,
    *,
    vs: Keywords | None = None,
    **keywords: Unpack[CompareKeywords],
) -> Comparison:
    """Where two argument lists disagree. The keywords hold for both sides, and `vs` for the right alone."""
    flags = to_flags(keywords, function, allowed=CompareKeywords.__optional_keys__)
    right_flags = to_flags(vs or {})
    if right_flags:
        flags += ["--vs", *right_flags]
    return cast(Comparison, run(["compare", "--format=json"], [left, right], flags).json())


def check(*paths: AnyPath, **keywords: Unpack[CheckKeywords]) -> Check:
    """Holds each launch in these files and folders against its kernel. Here a `str` is a path too."""
    flags = to_flags(keywords, allowed=CheckKeywords.__optional_keys__)
    return cast(Check, run(["check", "--format=json"], [Path(path) for path in paths], flags).json())


def pack(source: Source, to: HostLanguage, function: str | None = None, **keywords: Unpack[Keywords]) -> str:
    """Each kernel's argument block, or a struct, as host code."""
    return run(["pack", f"--to={to}"], [source], to_flags(keywords, function)).text()


def decode(
    source: Source,
    buffer: Buffer | numpy.ndarray[Any, Any] | numpy.void | AnyPath,
    function: str | None = None,
    **keywords: Unpack[Keywords],
) -> Decoded:
    """What a kernel's argument buffer, or a struct, holds field by field.

    `buffer` is bytes, a NumPy array or a ctypes structure. A `str` is a dump, such as xxd or gdb prints, and
    a path is a file that holds one. A wrong length raises nothing: see `length_error`.
    """
    if isinstance(buffer, (str, os.PathLike)):
        dump: Source = buffer
    elif hasattr(buffer, "tobytes"):
        # NumPy gives no memoryview of a dtype that has a union.
        dump = buffer.tobytes().hex()
    else:
        dump = memoryview(buffer).hex()
    output = run(["decode", "--format=json"], [source, dump], to_flags(keywords, function))
    decoded = cast(Decoded, output.json())
    if output.status != 0 and decoded["length_error"] is None:
        raise output.error()
    return decoded


def dtype(source: Source, kernel: str, **keywords: Unpack[Keywords]) -> numpy.dtype[numpy.void]:
    """A kernel's argument block as a NumPy dtype. Index it by a parameter's name for that one's dtype.

    `kernel` may also name a struct, a typedef or a template's instance, such as `"Record<HitData>"`.
    """
    from ._dtypes import dtypes_of

    output = run(["pack", "--to=numpy", "--format=json"], [source], to_flags(keywords, kernel))
    if output.status != 0:
        raise output.error()
    packed = cast(Packed, output.json())
    entries = packed["entries"]
    if len(entries) != 1:
        raise Error(f"`{kernel}` has {len(entries)} argument blocks, not one")
    for assumption in entries[0]["assumptions"]:
        warnings.warn(f"the layout of `{kernel}` assumes that {assumption}", AssumptionWarning, stacklevel=2)
    return dtypes_of(packed["records"])[entries[0]["record"]]
