"""The types of what argscope returns. They describe its JSON, in which later releases may add keys."""

from __future__ import annotations

from typing import Literal, TypedDict

Severity = Literal["error", "warning", "note"]
Verdict = Literal["match", "mismatch", "unknown"]


class Diagnostic(TypedDict):
    """Something to know about the input."""

    severity: Severity
    code: str
    message: str
    help: str | None
    file: str | None
    line: int | None
    column: int | None


class Field(TypedDict):
    """A member of a parameter, at any depth. A number that is not known is None."""

    path: str
    type: str
    offset: int | None
    size: int | None
    bit_offset: int | None
    bit_width: int | None


class Piece(TypedDict):
    """A part of a parameter that one register holds."""

    offset: int
    size: int
    type: str
    register: str | None


class Access(TypedDict):
    """An instruction of the listing that moves bytes of a parameter."""

    offset: int
    block_offset: int | None
    size: int
    opcode: str
    site: Literal["callee", "caller"]
    reason: str


class Param(TypedDict):
    """A parameter, with its place in the argument block."""

    name: str
    type: str
    offset: int | None
    size: int | None
    align: int | None
    padding: int | None
    fields: list[Field]
    pieces: list[Piece]
    accesses: list[Access]


class Reached(TypedDict):
    """A struct behind a kernel's pointer, or that of a constant which it names."""

    path: str
    route: Literal["pointer", "constant"]
    record: str
    size: int


class Function(TypedDict):
    """A kernel or a device function, or a struct as an entry with one parameter."""

    name: str
    demangled: str | None
    kind: Literal["kernel", "device", "record"]
    size: int | None
    align: int | None
    params: list[Param]
    reaches: list[Reached]
    unread: list[str] | None
    assumptions: list[str]


class Report(TypedDict):
    """What `analyze` returns."""

    version: int
    language: str
    target: str
    functions: list[Function]
    records: list[Function]
    diagnostics: list[Diagnostic]


class CodeAccess(TypedDict):
    """An instruction of compiled code that reads, or may read, a parameter."""

    line: int
    kind: Literal["exact", "possible", "indexed", "escape", "launch"]
    offset: int | None
    size: int | None
    reads: list[str]
    comment: str


class LocalCopy(TypedDict):
    """A parameter that compiled code copies to local memory."""

    param: str
    line: int
    cause: Literal["indexed-read", "indexed-write", "address"] | None
    cause_line: int | None


class AnnotatedFunction(TypedDict):
    """One function of compiled code."""

    name: str
    line: int
    unread: list[str] | None
    unread_bytes: int | None
    accesses: list[CodeAccess]
    copies: list[LocalCopy]
    remarks: list[str]


class Annotation(TypedDict):
    """What `annotate` returns."""

    version: int
    functions: list[AnnotatedFunction]
    diagnostics: list[Diagnostic]


class Difference(TypedDict):
    """One way in which two argument lists disagree."""

    severity: Severity
    cause: str
    message: str
    fix: str


class Pair(TypedDict):
    """Two functions that were compared."""

    left: str
    right: str
    left_file: str
    right_file: str
    verdict: Verdict
    differences: list[Difference]
    assumptions: list[str]


class Comparison(TypedDict):
    """What `compare` returns."""

    version: int
    verdict: Verdict
    reason: str | None
    pairs: list[Pair]
    only_left: list[str]
    only_right: list[str]
    left_diagnostics: list[Diagnostic]
    right_diagnostics: list[Diagnostic]


class Edit(TypedDict):
    """A replacement of some text in a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    original: str
    replacement: str


class LaunchDifference(Difference):
    """One way in which a launch and its kernel disagree."""

    parameter: str | None
    edits: list[Edit]


class Launch(TypedDict):
    """One call that launches a kernel."""

    file: str
    line: int
    api: str
    kernel: str | None
    verdict: Literal["match", "mismatch", "partial", "unknown"]
    reason: str | None
    differences: list[LaunchDifference]
    assumptions: list[str]
    unchecked: list[str]
    builds: list[str]


class Unlaunched(TypedDict):
    """A kernel that no launch was traced to."""

    kernel: str
    file: str
    line: int


class Check(TypedDict):
    """What `check` returns."""

    version: int
    verdict: Verdict
    launches: list[Launch]
    silenced: int
    unlaunched: list[Unlaunched]
    skipped: list[str]
    diagnostics: list[Diagnostic]
