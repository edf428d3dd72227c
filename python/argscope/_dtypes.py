"""NumPy dtypes for the records that `argscope pack` gives. Only this file needs NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy

from .results import PackedMember, PackedRecord

Dtypes = dict[str, "numpy.dtype[numpy.void]"]


def dtypes_of(records: Sequence[PackedRecord]) -> Dtypes:
    """By the records' names."""
    dtypes: Dtypes = {}
    for record in records:
        members = record["members"]
        dtypes[record["name"]] = numpy.dtype(
            {
                "names": [member["name"] for member in members],
                "formats": [_format(member, dtypes) for member in members],
                "offsets": [member["offset"] for member in members],
                "itemsize": record["size"],
            }
        )
    return dtypes


def _format(member: PackedMember, earlier: Dtypes) -> Any:
    name = member["type"]
    # A scalar's name counts bits, and NumPy's counts bytes: `u32` is `<u4`.
    element = earlier[name] if name in earlier else f"<{name[0]}{int(name[1:]) // 8}"
    return (element, tuple(member["dimensions"])) if member["dimensions"] else element
