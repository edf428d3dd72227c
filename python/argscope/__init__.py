"""Where each byte of a GPU kernel's arguments goes, and whether the host agrees.

Each function runs the `argscope` binary that came with this package. A `str` is source text, and a
`pathlib.Path` is a file. `flags` are the command line's, such as `["--target", "gfx942", "-DN=4"]`.
"""

from __future__ import annotations

import ast
import functools
import importlib.metadata
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union, cast

from .results import Annotation, Check, Comparison, Report

if TYPE_CHECKING:
    import numpy

__all__ = [
    "Annotation",
    "Check",
    "Comparison",
    "Error",
    "Report",
    "analyze",
    "annotate",
    "check",
    "compare",
    "dtype",
]

Source = Union[str, "os.PathLike[str]"]


class Error(Exception):
    """argscope gave no answer. A mismatch or a diagnostic is an answer, and raises nothing."""


@functools.cache
def _binary() -> Path:
    for file in importlib.metadata.files("argscope") or []:
        if file.name in ("argscope", "argscope.exe"):
            return Path(str(file.locate())).resolve()
    raise Error("the argscope package was installed without its binary")


def analyze(source: Source, *, flags: Sequence[str] = ()) -> Report:
    """The layout of every function in a text or a file."""
    return cast(Report, _answer([], [source], flags))


def annotate(code: Source, *sources: Source, flags: Sequence[str] = ()) -> Annotation:
    """Each access to a parameter in PTX, SASS, AMD assembly or LLVM IR, named from the sources."""
    return cast(Annotation, _answer(["annotate"], [code, *sources], flags))


def compare(left: Source, right: Source, *, flags: Sequence[str] = ()) -> Comparison:
    """Where two argument lists disagree."""
    return cast(Comparison, _answer(["compare"], [left, right], flags))


def check(*paths: str | os.PathLike[str], flags: Sequence[str] = ()) -> Check:
    """Holds each launch in these files and folders against its kernel. Here a `str` is a path too."""
    return cast(Check, _answer(["check"], [Path(path) for path in paths], flags))


def dtype(source: Source, kernel: str, *, flags: Sequence[str] = ()) -> numpy.dtype[numpy.void]:
    """A kernel's argument block as a NumPy dtype. Index it by a parameter's name for that one's dtype.

    `kernel` may also name a struct, a typedef or a template's instance, such as `"Record<HitData>"`.
    """
    done = _run(["pack", "--to", "numpy", f"--function={kernel}"], [source], flags)
    if done.returncode != 0:
        raise Error(done.stderr.strip())
    dtypes: dict[str, numpy.dtype[numpy.void]] = {}
    for statement in ast.parse(done.stdout).body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call):
            dtypes[ast.unparse(statement.targets[0])] = _evaluate(statement.value, dtypes)
    blocks = [block for name, block in dtypes.items() if name.rstrip("_0123456789").endswith("_args")]
    if not blocks:
        # A struct comes after those that it holds.
        blocks = list(dtypes.values())[-1:]
    if len(blocks) != 1:
        raise Error(done.stderr.strip() or f"`{kernel}` has {len(blocks)} argument blocks, not one")
    return blocks[0]


def _evaluate(node: ast.expr, dtypes: dict[str, numpy.dtype[numpy.void]]) -> Any:
    """Builds a dtype from what `pack` wrote, without running that as code."""
    import numpy

    if isinstance(node, ast.Call):
        return numpy.dtype(_evaluate(node.args[0], dtypes))
    if isinstance(node, ast.Name):
        return dtypes[node.id]
    if isinstance(node, ast.List):
        return [_evaluate(item, dtypes) for item in node.elts]
    if isinstance(node, ast.Tuple):
        return tuple(_evaluate(item, dtypes) for item in node.elts)
    if isinstance(node, ast.Dict):
        keys = [ast.literal_eval(key) for key in node.keys if key is not None]
        return dict(zip(keys, (_evaluate(value, dtypes) for value in node.values)))
    return ast.literal_eval(node)


def _answer(command: list[str], sources: Sequence[Source], flags: Sequence[str]) -> object:
    done = _run([*command, "--format", "json"], sources, flags)
    try:
        return json.loads(done.stdout)
    except json.JSONDecodeError:
        raise Error(done.stderr.strip() or f"argscope ended with status {done.returncode}") from None


def _run(
    command: list[str], sources: Sequence[Source], flags: Sequence[str]
) -> subprocess.CompletedProcess[str]:
    if isinstance(flags, str):
        raise TypeError("flags is a list of words, not one string")
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        text = None
        for source in sources:
            if not isinstance(source, str):
                path = os.fspath(source)
                paths.append(os.path.join(os.curdir, path) if path.startswith("-") else path)
            elif text is None:
                text = source
                paths.append("-")
            else:
                # There is only one standard input.
                other = Path(folder, "second" if len(paths) == 1 else f"input-{len(paths) + 1}")
                other.write_bytes(source.encode())
                paths.append(str(other))
        arguments = [str(_binary()), *command, *paths, *flags]
        return subprocess.run(arguments, input=text or "", capture_output=True, encoding="utf-8", check=False)
