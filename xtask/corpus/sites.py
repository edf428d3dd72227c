"""Finds the launch sites of a project by pattern, with no help from argscope."""

import ast
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

C_FAMILY = {".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".hip", ".h", ".hh", ".hpp", ".hxx", ".inl"}
# Copies of Khronos's C++ bindings are a library, and their calls are none of the project's sites.
BINDINGS = {"cl.hpp", "cl2.hpp", "opencl.hpp"}

# A prefix is allowed, as in `gegl_clEnqueueTask`. The compiler itself checks `<<< >>>`.
C_LAUNCH = r"""(?x)
    ( clEnqueue(NDRangeKernel|Task) | \benqueue(NDRangeKernel|Task)
    | (cu|cuda)Launch(Cooperative)?Kernel(Ex|ExC)? | hip(Ext)?ModuleLaunchKernel
    | (cu|cuda|hip)Graph(AddKernelNode|(Exec)?KernelNodeSetParams)
    | zeCommandListAppendLaunchKernel | olLaunchKernel ) \s* \(
    | \( \s* (cl::)? EnqueueArgs \s* [({]
"""
RUST_LAUNCH = r"\.(launch(_on_stream|_cooperative)?|enqueue_nd_range)\s*\(|\blaunch!\s*\("

# What follows the bracket only in a declaration, such as `CUfunction f,` or `cl_command_queue,`.
PARAMETER = re.compile(
    r"\s*(const\b|(cl_command_queue|CUfunction|hipFunction_t)\b|[\w:<>]+(\s+[*&]*|[*&]+\s+)\w+\s*[,)])"
)
COMMENT_OR_STRING = re.compile(r"""//[^\n]*|/\*.*?\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])'""", re.DOTALL)
PYTHON_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)


class Place(NamedTuple):
    file: str
    line: int


def find_sites(root: Path, own_pattern: str | None) -> list[Place]:
    """`own_pattern` replaces the usual ones, for a project that launches through its own wrappers."""
    sites: set[Place] = set()
    for path in root.rglob("*"):
        if path.suffix not in (*C_FAMILY, ".rs", ".py") or path.name in BINDINGS or not path.is_file():
            continue
        text = path.read_bytes().decode(errors="replace")
        if own_pattern is not None:
            lines = _matching_lines(text, own_pattern, path.suffix)
        elif path.suffix == ".py":
            lines = _python_lines(text)
        else:
            lines = _matching_lines(text, RUST_LAUNCH if path.suffix == ".rs" else C_LAUNCH, path.suffix)
        sites.update(Place(path.relative_to(root).as_posix(), line) for line in lines)
    return sorted(sites)


def _matching_lines(text: str, pattern: str, suffix: str) -> Iterator[int]:
    if not re.search(pattern, text):
        return
    code = PYTHON_COMMENT.sub("", text) if suffix == ".py" else COMMENT_OR_STRING.sub(_blank, text)
    for call in re.finditer(pattern, code):
        is_declaration = call[0].endswith("(") and PARAMETER.match(code, call.end())
        if not is_declaration:
            yield code.count("\n", 0, call.start()) + 1


def _blank(found: re.Match[str]) -> str:
    """Keeps the lines, and the quotes of a string."""
    return ("" if found[0].startswith("/") else '""') + "\n" * found[0].count("\n")


def _python_lines(text: str) -> Iterator[int]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(module):
        # PyOpenCL's `enqueue_copy` and its like take a queue too.
        if not isinstance(node, ast.Call) or _callee(node).startswith("enqueue_"):
            continue
        if _is_cuda_launch(node) or _is_opencl_launch(node):
            yield node.lineno


def _is_cuda_launch(call: ast.Call) -> bool:
    """PyCUDA's `k(x, block=b)` and `k.prepared_call(..)`, and CuPy's `k(grid, block, (x,))`."""
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    if _callee(call) in ("prepared_call", "prepared_async_call", "prepared_timed_call"):
        return True
    if "block" in keywords:
        return "grid" in keywords or isinstance(keywords["block"], ast.Tuple)
    operands = [*call.args, keywords["args"]] if "args" in keywords else call.args
    if len(operands) != 3 or not _is_tuple_or_named(operands[2], "arg"):
        return False
    grid, block, _ = operands
    if _mentions(call.func, "ker|cuda"):
        return True
    return (_is_one_axis(grid) or _mentions(grid, "grid|block")) and _is_tuple_or_named(block, "block|thread")


def _is_opencl_launch(call: ast.Call) -> bool:
    """PyOpenCL's `program.k(queue, size, None, x)`."""
    if len(call.args) < 4:
        return False
    queue, _, local_size = call.args[:3]
    has_no_local_size = isinstance(local_size, ast.Constant) and local_size.value is None
    return _mentions(queue, "queue") and (
        has_no_local_size or _is_tuple_or_named(local_size, "local|group|wg")
    )


def _callee(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)


def _mentions(node: ast.expr, words: str) -> bool:
    return re.search(words, ast.unparse(node), re.IGNORECASE) is not None


def _is_tuple_or_named(node: ast.expr, words: str) -> bool:
    return isinstance(node, (ast.Tuple, ast.List)) or _mentions(node, words)


def _is_one_axis(node: ast.expr) -> bool:
    return isinstance(node, ast.Tuple) and len(node.elts) == 1
