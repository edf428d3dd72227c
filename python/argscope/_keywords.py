"""The keywords of this module's functions, and the flags that they stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Union

from .results import Options, Side, Transport

AnyPath = Union[str, "os.PathLike[str]"]


class Keywords(Options, total=False):
    """What every function takes."""

    include_folders: Sequence[AnyPath]
    """Where to look for included files."""
    flags: Sequence[str]
    """Words for the command line, such as those of a compile line. They come last."""


class CompareKeywords(Keywords, total=False):
    """What `compare` takes."""

    transport: Transport | None
    """How the arguments travel. By default every size and offset must agree."""
    launcher: Side | None
    """Which side is the host's."""


class CheckKeywords(Keywords, total=False):
    """What `check` takes."""

    baseline: AnyPath | None
    """The file of findings that are known."""
    compile_commands: AnyPath | None
    """A compile_commands.json, or its folder."""
    config: AnyPath | None
    """The file of settings. By default argscope.toml."""
    exclude: Sequence[str]
    """What to skip, as lines of .gitignore."""
    pair: Sequence[str]
    """The kernels of single launches, as `FILE:LINE=KERNEL`."""


# Any other keyword has the flag of its own name.
_SHORT_FLAGS = {"defines": "-D", "undefines": "-U", "include_folders": "-I"}


def to_flags(
    keywords: Mapping[str, object],
    function: str | None = None,
    *,
    allowed: frozenset[str] = Keywords.__optional_keys__,
) -> list[str]:
    """The command line's words for these keywords. One whose value is None is left out."""
    flags = [] if function is None else [f"--function={function}"]
    for keyword, value in keywords.items():
        if keyword not in allowed:
            known = ", ".join(sorted(allowed))
            raise TypeError(f"unexpected keyword {keyword!r}; there are {known}")
        if keyword == "flags" or value is None or value is False:
            continue
        flag = _SHORT_FLAGS.get(keyword, "--" + keyword.replace("_", "-"))
        if value is True:
            flags.append(flag)
        else:
            flags += [f"{flag}={word}" for word in _words(value)]
    last = keywords.get("flags") or ()
    if isinstance(last, str):
        raise TypeError("flags is a list of words, not one string")
    return flags + _words(last)


def _words(value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [_definition(name, meaning) for name, meaning in value.items()]
    if isinstance(value, os.PathLike):
        return [os.fspath(value)]
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        return [word for item in value for word in _words(item)]
    return [str(value)]


def _definition(name: object, meaning: object) -> str:
    if meaning is None:
        return str(name)
    # `#if True` is false in C, where that is an undefined name.
    return f"{name}={int(meaning) if isinstance(meaning, bool) else meaning}"
