"""The types of argscope's JSON, in which later releases may add keys, and of its options."""

# Generated from core by core/tests/it/declarations. Do not edit.

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

AccessKind = Literal["exact", "possible", "indexed", "escape", "launch"]
"""How much is known of an access."""

Api = Literal["cuda-driver", "cuda-runtime", "hip", "opencl", "cupy", "pycuda", "pyopencl", "cuda-core", "cuda-bindings", "cudarc", "cust", "ocl", "opencl3", "level-zero", "offload", "optix"]
"""The library that a launch goes through."""

Cause = Literal["alignment", "width", "missing", "trailing", "class", "order", "pointee", "address", "memory", "refused", "unknown-value"]
"""Why two sides differ."""

CodeObject = Literal["4", "5", "6"]
"""The version of an AMDGPU code object."""

Compiler = Literal["nvcc", "clang"]
"""The compiler of a source language."""

CopyCause = Literal["indexed-read", "indexed-write", "address"]
"""What makes a compiler keep a parameter in local memory."""

Form = Literal["ptx", "sass", "gcn", "llvm"]
"""A kind of compiled code."""

Host = Literal["linux", "linux-arm64", "windows"]
"""The host, whose C++ ABI the device code follows."""

HostLanguage = Literal["c", "rust", "python", "numpy"]
"""The language of the host code."""

KernargLowering = Literal["ir", "dag"]
"""Which part of the AMDGPU back end turns kernel arguments into loads."""

Kind = Literal["kernel", "device", "record"]
"""What an entry of a report is."""

Language = Literal["llvm", "cuda", "hip", "opencl", "rust", "ptx", "metadata", "layout", "c", "c++", "python"]
"""What the text is written in."""

LaunchVerdict = Literal["match", "mismatch", "partial", "unknown"]
"""The outcome for one launch."""

Offsets = Literal["decimal", "hex", "address"]
"""How offsets are written for people. JSON always has numbers."""

Os = Literal["amdhsa", "mesa3d", "none"]
"""The operating system of an AMDGPU triple."""

Pointers = Literal["64", "short", "32"]
"""The width of NVPTX pointers."""

Release = Literal["23", "22", "21", "20", "19", "18", "17", "16", "15", "14", "13", "12", "11", "10", "9", "8"]
"""The LLVM release whose back ends are modelled. The newest comes first."""

Route = Literal["pointer", "constant"]
"""How a struct reaches a kernel, other than as a parameter."""

ScalarClass = Literal["bool", "signed", "unsigned", "float", "bfloat", "pointer", "bits"]
"""How a scalar's bits are read."""

Severity = Literal["error", "warning", "note"]
"""How much a diagnostic matters."""

Side = Literal["left", "right"]
"""One side of a comparison."""

Site = Literal["callee", "caller"]
"""Whose instruction an access is."""

Standard = Literal["c++11", "c++14", "c++17", "c++20", "c++23", "c99", "c11", "c17", "c23", "cl1.2", "cl2.0", "cl3.0"]
"""The edition of C, C++ or OpenCL C."""

Toolkit = Literal["12", "13"]
"""The CUDA toolkit, which decides some built-in types."""

Transport = Literal["pointers", "packed", "opencl", "hsa"]
"""How arguments travel from the host to the kernel, which decides what is harmless."""

Verdict = Literal["match", "mismatch", "unknown"]
"""The outcome of a comparison."""


class Access(TypedDict):
    """One instruction of the listing that moves bytes of a parameter."""

    offset: int
    """Within the parameter. On AMD a load can start in an earlier one, and then this is negative."""
    block_offset: int | None
    """Within a kernel's argument block."""
    size: int
    """The bytes that it moves."""
    opcode: str
    """Such as `ld.param.v2.b32` or `s_load_dwordx4`."""
    site: Site
    """Whose instruction it is."""
    reason: str
    """Why it has this form, in a sentence or two."""


class AnnotatedFunction(TypedDict):
    """One function of the code."""

    name: str
    """Its symbol, or for code that was pasted without one, its name in the source."""
    demangled: str | None
    """A mangled name in readable form."""
    line: int
    """Where it starts in the code, counted from 1."""
    target: str | None
    """The GPU, where the code or the options name it."""
    bank_base: int | None
    """In SASS, the address of the argument block in constant bank 0."""
    source: str | None
    """The file that the names come from; none if they come from the code itself."""
    unread: list[str] | None
    """The parameters and fields of which no byte can be read; none where that cannot be known."""
    unread_bytes: int | None
    """The bytes that they take."""
    accesses: list[CodeAccess]
    """In the order of the code."""
    preloaded: list[RegisterContent]
    """On AMD, the arguments that are in SGPRs when the kernel starts."""
    copies: list[LocalCopy]
    """The parameters that it copies to local memory."""
    remarks: list[str]
    """Sentences on how far the answer can be taken."""


class Annotation(TypedDict):
    """What compiled code reads of its parameters. It serialises to the JSON format."""

    version: int
    """Of the JSON format."""
    form: Form | None
    """What the code was read as; none if it is no code."""
    functions: list[AnnotatedFunction]
    """In the order of the code."""
    diagnostics: list[Diagnostic]
    """Their places are in the code."""


class Check(TypedDict):
    """Every launch that was found, with its verdict. It serialises to the JSON format."""

    version: int
    """Of the JSON format."""
    verdict: Verdict
    """A mismatch if any launch is, and a match if there are launches, all match, and none can have been skipped."""
    launches: list[Launch]
    """By file and line."""
    silenced: int
    """How many more were left out by a comment."""
    unlaunched: list[Unlaunched]
    """The kernels that no launch was traced to."""
    skipped: list[str]
    """The files that were not read, or not to their end. `diagnostics` says why."""
    diagnostics: list[Diagnostic]
    """What stopped a file from being read, and the errors and warnings of the kernels that are launched."""


class CodeAccess(TypedDict):
    """One instruction that reads, or may read, a parameter."""

    line: int
    """In the code, counted from 1."""
    kind: AccessKind
    """How much is known of it."""
    offset: int | None
    """Within a kernel's argument block; none unless it is exact."""
    size: int | None
    """The bytes that it moves; none for an escape."""
    reads: list[str]
    """What it reads, or where `offset` is none, all that it may read."""
    likely: str | None
    """For an index, the array that the rest of the address points into."""
    registers: list[RegisterContent]
    """For a load of several registers, what each gets."""
    comment: str
    """All this in a few words, as the annotated code has it."""


class Comparison(TypedDict):
    """Two reports, function by function. It serialises to the JSON format."""

    version: int
    """Of the JSON format."""
    verdict: Verdict
    """A mismatch if any pair is. A match if every pair is, and the pairs stand for both sides."""
    reason: str | None
    """Why the verdict is unknown, where no pair's is."""
    left: str
    """What sets the left side apart: its file's name, or the settings that differ."""
    right: str
    """The same for the right side."""
    launcher: Side | None
    """Which side is the host's, if that is known."""
    pairs: list[Pair]
    """The functions that were compared."""
    only_left: list[str]
    """The left side's kernels that have no partner."""
    only_right: list[str]
    """The right side's kernels that have no partner."""
    left_diagnostics: list[Diagnostic]
    """The left report's errors and warnings."""
    right_diagnostics: list[Diagnostic]
    """The right report's errors and warnings."""


class Decoded(TypedDict):
    """What a buffer holds."""

    values: list[DecodedValue]
    """Each scalar that the buffer holds whole, in order, up to 32,768."""
    length_error: str | None
    """Why the buffer's length is wrong for the kernel, if it is."""
    assumptions: list[str]
    """What the offsets take for granted."""


class DecodedValue(TypedDict):
    """One scalar of a buffer."""

    path: str
    """The parameter's name and the way into it."""
    type: str
    """As written."""
    offset: int
    """Within the buffer."""
    value: str
    """As its type reads."""


class Diagnostic(TypedDict):
    """Something that the user should know about the input."""

    severity: Severity
    """How much it matters."""
    code: str
    """A stable name for its kind, such as `unknown-type`."""
    message: str
    """What was found."""
    help: str | None
    """What to do about it."""
    function: str | None
    """The function that it concerns."""
    file: str | None
    """The included file that it is in; none for the request's own text."""
    line: int | None
    """Counted from 1; none if it has no place in the text."""
    column: int | None
    """Counted from 1, in characters."""
    end_line: int | None
    """The line that it ends on."""
    end_column: int | None
    """The column just after its last character."""
    missing_type: str | None
    """The type whose size and alignment would settle it, through the `assume` option."""


class Difference(TypedDict):
    """One disagreement."""

    byte: int
    """The first byte that differs: in the block for kernels, in the parameter for device functions."""
    cause: Cause
    """Why."""
    severity: Severity
    """Only an error is a mismatch."""
    left: Place | None
    """The field on the left, if there is one."""
    right: Place | None
    """The field on the right, if there is one."""
    message: str
    """What is wrong, in a sentence."""
    fix: str
    """What to do, in a sentence."""


_FieldReserved = TypedDict("_FieldReserved", {"class": "ScalarClass | None"})


class Field(_FieldReserved):
    """A member of a parameter."""

    path: str
    """What `offsetof` accepts."""
    type: str
    """As written."""
    offset: int | None
    """Within the parameter. For a bit-field, of the byte that holds its first bit."""
    size: int | None
    """For a bit-field, the bytes that it touches."""
    bit_offset: int | None
    """For a bit-field, its first bit within the byte at `offset`."""
    bit_width: int | None
    """For a bit-field, its width."""
    dimensions: list[int]
    """The counts of an array or a vector, outermost first; empty for anything else."""
    file: str | None
    """The included file that declares it; none for the request's own text."""
    line: int | None
    """Of its declaration, counted from 1; none if it is built in."""
    column: int | None
    """Counted from 1, in characters."""


class Function(TypedDict):
    """A kernel, a device function or a struct. Sizes are bytes, and none where they cannot be known."""

    name: str
    """As written; the symbol, for IR and binaries."""
    demangled: str | None
    """A mangled name in readable form."""
    kind: Kind
    """What it is."""
    size: int | None
    """What a launcher passes: up to the last parameter's end on NVIDIA, the kernarg segment on AMD."""
    align: int | None
    """The alignment of that block."""
    size_without_hidden: int | None
    """On AMD, the segment's size if the kernel needs no hidden argument."""
    params: list[Param]
    """The parameters as written."""
    result: Param | None
    """The result, unless it is void."""
    hidden: list[HiddenArgument]
    """The arguments that the launcher appends."""
    signature: str | None
    """The LLVM signature that it lowers to."""
    rewritten_return: str | None
    """The struct that out-argument rewriting returns, as LLVM spells it."""
    piece_count: int | None
    """How many register-sized pieces the callee receives."""
    load_count: int | None
    """How many loads read them."""
    unread: list[str] | None
    """The parameters and fields of which the body can read no byte; none without a body."""
    approximate: str | None
    """Why llc's instructions may differ from the listing. Offsets and sizes hold regardless."""
    remarks: list[str]
    """Sentences on how far the answer can be taken."""
    assumptions: list[str]
    """What its numbers take for granted. They are certain where this is empty."""
    reaches: list[Reached]
    """The structs behind a kernel's pointers, and those of the constants that it names."""
    file: str | None
    """The included file that declares it; none for the request's own text."""
    line: int | None
    """Of its declaration, counted from 1; none if it is built in."""
    column: int | None
    """Counted from 1, in characters."""


class HiddenArgument(TypedDict):
    """An argument that the launcher adds on AMD."""

    kind: str
    """As the code object's metadata names it."""
    offset: int
    """Within the kernarg segment."""
    size: int
    """The bytes that it takes."""


class Launch(TypedDict):
    """One call that launches a kernel."""

    api: Api
    """The library that it goes through."""
    kernel: str | None
    """The kernel's plain name, unless it could be one of several. For a copy to a variable, that variable's."""
    verdict: LaunchVerdict
    """Whether it sends what the kernel reads."""
    reason: str | None
    """Why it is neither a match nor a mismatch, or which of several kernels the differences are with."""
    differences: list[LaunchDifference]
    """Errors first."""
    assumptions: list[str]
    """What the choice of the kernel, and the numbers of either side, take for granted."""
    unchecked: list[str]
    """What lies behind its arguments and could not be seen, such as the type of an array's elements."""
    builds: list[str]
    """The builds in which it has this verdict, if it has a better one in another."""
    file: str
    """The file's name."""
    line: int
    """Of its first character."""
    column: int
    """Of its first character."""
    end_line: int
    """The line that it ends on."""
    end_column: int
    """The column just after its last character."""


class LaunchDifference(TypedDict):
    """One disagreement between a launch and its kernel."""

    severity: Severity
    """Only an error is a mismatch."""
    cause: Cause
    """Why."""
    parameter: str | None
    """The name of the kernel's parameter, if it has one for this."""
    message: str
    """What is wrong, in a sentence."""
    fix: str
    """What to do, in a sentence."""
    edits: list[LaunchEdit]
    """Replacements that make that change together. Empty where it is not mechanical."""
    sent: SourcePlace
    """The argument, or the call that sets it; the launch, for one that is missing."""
    read: SourcePlace
    """The parameter or its member; the kernel, for an argument too many."""
    decided: SourcePlace | None
    """The text that decides the type that is sent, where it is known."""


class LaunchEdit(TypedDict):
    """A replacement of some text in a file."""

    original: str
    """The text that is there now."""
    replacement: str
    """The text to put there."""
    file: str
    """The file's name."""
    line: int
    """Of its first character."""
    column: int
    """Of its first character."""
    end_line: int
    """The line that it ends on."""
    end_column: int
    """The column just after its last character."""


class LocalCopy(TypedDict):
    """A parameter that is copied to local memory."""

    param: str
    """Its name."""
    size: int
    """How many of its bytes were followed into local memory."""
    line: int
    """Of the first store."""
    cause: CopyCause | None
    """None where the code shows no cause, as without optimisation."""
    cause_line: int | None
    """The line that needs the copy."""


class Options(TypedDict, total=False):
    """The toolchain and the other settings. What is left out follows the text."""

    lang: Language | None
    """By default from the file's extension, else from its content."""
    target: str | None
    """A GPU such as `sm_90` or `gfx942`. By default from the module, else by language."""
    llvm: int | Release
    """The back ends' release."""
    compiler: Compiler | None
    """By default nvcc for CUDA, and clang otherwise."""
    host: Host
    """The host."""
    cuda: int | Toolkit
    """The CUDA toolkit."""
    defines: Sequence[str] | Mapping[str, object]
    """Macros, as `NAME` or `NAME=VALUE`."""
    undefines: Sequence[str]
    """Macros to undefine, after `defines` and the toolchain's own."""
    include: Sequence[str]
    """Headers to read before the text."""
    std: Standard | None
    """By default C++17, C17 or OpenCL C 2.0. An edition of another language than the text's is ignored."""
    assume: Sequence[str]
    """Types that the text lacks, as `NAME=SIZE:ALIGN` in bytes or as `NAME=OTHER_TYPE`."""
    instantiate: Sequence[str]
    """Template functions to answer for, as `name<float, 4>`, and types or constants whose struct is wanted."""
    unused: Sequence[str]
    """Parameters that are never read: a name or a position from 0, after `FUNCTION:` to pick one function. A path such as `p.table` marks one field."""
    every_field: bool
    """The listing reads every field, and not only those that the body may read."""
    offsets: Offsets
    """How offsets are written for people."""
    out: Sequence[str]
    """Pointer parameters that are only written, named as in `unused`. `=TYPE` gives what is stored."""
    pointers: int | Pointers | None
    """By default from the module."""
    os: Os | None
    """By default from the module, else HSA."""
    code_object: int | CodeObject | None
    """By default from the module, else the release's own."""
    hidden: int | str | None
    """The hidden arguments: `all`, `none` or a number of bytes. By default from the function's attributes."""
    kernarg_lowering: KernargLowering
    """How kernel arguments become loads."""
    preload: int
    """How many leading kernel arguments to preload into SGPRs."""


class Packed(TypedDict):
    """Host code, with its records as data. It serialises to the JSON of `pack`."""

    version: int
    """Of the JSON format."""
    code: str
    """In the host's language."""
    renamed: list[str]
    """A sentence on each member that could not keep its name."""
    entries: list[PackedEntry]
    """The kernels and structs that were written."""
    records: list[PackedRecord]
    """Each comes after those that it holds."""


class PackedEntry(TypedDict):
    """A kernel or a struct that was written."""

    name: str
    """As in the report."""
    record: str
    """The name of the record for the struct, or for the kernel's explicit arguments."""
    assumptions: list[str]
    """What its offsets take for granted."""


class PackedMember(TypedDict):
    """A member of a record of the host code."""

    name: str
    """As in the code."""
    offset: int
    """Within its record."""
    type: str
    """`u8` to `u64`, `i8` to `i64`, `f32`, `f64`, or the name of an earlier record. For an array, that of its elements."""
    dimensions: list[int]
    """An array's lengths, outermost first."""


class PackedRecord(TypedDict):
    """A struct or a union of the host code."""

    name: str
    """As in the code."""
    size: int
    """In bytes, with all padding."""
    members: list[PackedMember]
    """Without the padding. Bit-fields that share a byte are one member."""


class Pair(TypedDict):
    """One function, struct or variable on each side."""

    left: str
    """The left function's name."""
    right: str
    """The right function's name."""
    left_file: str
    """The name of the file that the left one was read from."""
    right_file: str
    """The same for the right one."""
    verdict: Verdict
    """Whether they agree."""
    differences: list[Difference]
    """Errors first. What has only moved because of an earlier one is left out."""
    assumptions: list[str]
    """What either side's numbers take for granted."""
    unchecked: list[str]
    """What could not be compared, because compiled code holds only a size for it."""


_ParamReserved = TypedDict("_ParamReserved", {"class": "ScalarClass | None"})


class Param(_ParamReserved):
    """A parameter or a result."""

    name: str
    """As written, or else its position from 0."""
    type: str
    """As written."""
    offset: int | None
    """Within a kernel's argument block."""
    size: int | None
    """The bytes that it takes."""
    align: int | None
    """The alignment that it is passed at, which need not be its type's."""
    padding: int | None
    """The bytes within it that hold no data."""
    passing: str | None
    """How it travels, in words."""
    registers: list[str]
    """On AMD, the registers and stack slots that carry it: `v0`, `s4`, `stack+8`."""
    fields: list[Field]
    """Its members at every depth. An array is one entry."""
    fields_truncated: bool
    """There are more members than `fields` lists."""
    dimensions: list[int]
    """The counts of an array or a vector, outermost first; empty for anything else."""
    file: str | None
    """The included file that declares it; none for the request's own text."""
    line: int | None
    """Of its declaration, counted from 1; none if it is built in."""
    column: int | None
    """Counted from 1, in characters."""
    pieces: list[Piece]
    """What the back end splits it into."""
    accesses: list[Access]
    """The instructions of the listing that move it."""
    plan_truncated: bool
    """It is so large that those two leave out repeats."""


class Piece(TypedDict):
    """A part of a value that one register holds."""

    offset: int
    """Within the parameter."""
    size: int
    """In bytes."""
    type: str
    """As LLVM's back ends spell it, such as `f32` or `v2i16`."""
    register: str | None
    """On AMD, the register or stack slot that it arrives in."""


class Place(TypedDict):
    """A field of one side. For a difference behind a pointer, the pointer."""

    path: str
    """The parameter's name and the way into it."""
    type: str
    """As written."""
    offset: int
    """Counted like [`Difference::byte`]."""
    size: int
    """In bytes."""


class Reached(TypedDict):
    """A struct that a kernel reads without taking it by value."""

    path: str
    """The pointer, as `p` or `p.rays`, or the constant."""
    route: Route
    """Which of the two that is."""
    record: str
    """The name of its entry among the report's records."""
    size: int
    """In bytes."""


class RegisterContent(TypedDict):
    """The arguments in one register."""

    register: str
    """As the code names it."""
    reads: list[str]
    """Empty for padding."""


class Report(TypedDict):
    """Everything that is known about one input under one toolchain. It serialises to the JSON format."""

    version: int
    """Of the JSON format."""
    language: Language
    """What the text was read as."""
    target: str
    """The GPU."""
    available_targets: list[str]
    """For compiled input, the GPUs that it holds code for."""
    llvm: Release
    """The back ends' release."""
    compiler: Compiler
    """Whose layout rules apply."""
    host: Host
    """The host."""
    functions: list[Function]
    """The kernels and device functions, in order."""
    records: list[Function]
    """The structs that the text defines, each as an entry with one parameter."""
    missing_headers: list[str]
    """The included files that were not found, as the text names them."""
    switches: list[str]
    """The macros that nothing defines, and that change a layout or hide a kernel."""
    diagnostics: list[Diagnostic]
    """In the order of the text."""


class SourcePlace(TypedDict):
    """A part of a file. Lines and columns count from 1, and columns count characters."""

    file: str
    """The file's name."""
    line: int
    """Of its first character."""
    column: int
    """Of its first character."""
    end_line: int
    """The line that it ends on."""
    end_column: int
    """The column just after its last character."""


class Unlaunched(TypedDict):
    """A kernel that no listed launch may name."""

    file: str
    """Where it is defined."""
    line: int
    """Counted from 1."""
    kernel: str
    """Its plain name."""
