"""Results that a notebook shows as a diagram, through IPython's `_repr_svg_`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._command import Error, Source, run


class Svg(str):
    """The text of an SVG image."""

    def _repr_svg_(self) -> str:
        return str(self)


class DrawnFunction(dict[str, Any]):
    """A function or a struct of a report, which remembers the question so that it can ask for its diagram."""

    source: Source = ""
    flags: Sequence[str] = ()

    def _repr_svg_(self) -> str | None:
        """None, which shows the keys instead, if the source or a header has changed since the answer."""
        try:
            report = run(["--format=json"], [self.source], self.flags).json()
        except Error:
            return None
        if self not in _entries(report):
            return None
        return run(["--format=svg"], [self.source], self.flags).answer or None


def make_drawable(report: dict[str, Any], source: Source, flags: Sequence[str]) -> None:
    """Replaces each function and struct of the report that `source` and `flags` gave."""
    if isinstance(source, (bytearray, memoryview)):
        source = bytes(source)
    is_chosen = any(flag.partition("=")[0] == "--function" for flag in flags)
    # The answer for a folder has neither key.
    for entries in (report.get("functions", []), report.get("records", [])):
        for index, entry in enumerate(entries):
            drawn = DrawnFunction(entry)
            drawn.source = source
            drawn.flags = flags if is_chosen else [f"--function={entry['name']}", *flags]
            entries[index] = drawn


def _entries(report: dict[str, Any]) -> list[dict[str, Any]]:
    return [*report["functions"], *report["records"]]
