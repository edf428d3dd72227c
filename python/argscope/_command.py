"""Runs the `argscope` binary that came with this package."""

from __future__ import annotations

import functools
import importlib.metadata
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

Source = Union[str, bytes, bytearray, memoryview, "os.PathLike[str]"]
"""A `str` is source text, bytes are a file's content, and a path is a file."""


class Error(Exception):
    """argscope gave no answer. A mismatch or a diagnostic is an answer, and raises nothing."""

    __module__ = "argscope"  # as a traceback names it


@dataclass(frozen=True)
class Output:
    """What one run printed."""

    status: int
    answer: str
    messages: str

    def error(self) -> Error:
        return Error(self.messages.strip() or f"argscope ended with status {self.status}")

    def text(self) -> str:
        """A text has no room for diagnostics, so an error in the input raises."""
        if self.status != 0:
            raise self.error()
        return self.answer

    def json(self) -> Any:
        try:
            return json.loads(self.answer)
        except json.JSONDecodeError:
            raise self.error() from None


@functools.cache
def binary() -> Path:
    for file in importlib.metadata.files("argscope") or []:
        if file.name in ("argscope", "argscope.exe"):
            return Path(str(file.locate())).resolve()
    raise Error("the argscope package was installed without its binary")


def run(command: Sequence[str], sources: Sequence[Source], flags: Sequence[str]) -> Output:
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        standard_input = None
        for source in sources:
            if isinstance(source, os.PathLike):
                path = os.fspath(source)
                paths.append(os.path.join(os.curdir, path) if path.startswith("-") else path)
            elif standard_input is None:
                standard_input = _content(source)
                paths.append("-")
            else:
                # There is only one standard input.
                other = Path(folder, "second" if len(paths) == 1 else f"input-{len(paths) + 1}")
                other.write_bytes(_content(source))
                paths.append(str(other))
        arguments = [str(binary()), *command, *paths, *flags]
        done = subprocess.run(arguments, input=standard_input or b"", capture_output=True, check=False)
    return Output(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))


def _content(source: object) -> bytes:
    if isinstance(source, str):
        return source.encode()
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    raise TypeError(f"a source is a str, bytes or a path, not {type(source).__name__}")
