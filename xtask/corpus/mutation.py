"""Gives every kernel of a project one more parameter, which makes every launch of it wrong."""

import re
from pathlib import Path

# From a kernel's keyword to the bracket that opens its parameters. Kernels in strings and macros count too.
KERNEL_HEAD = r"""(?x)
    ( \b(__global__|__kernel|kernel|KERNEL)\b ([\s\\] | static | inline | ATTRIBUTE | \#endif)* void\b
    | \bvoid \s+ (__global__|__kernel|kernel)\b )
    ([\s\\] | ATTRIBUTE)* (?!__attribute__|__launch_bounds__) [\w\#]+ (\s*<[^()]*?>)? \s* \(
""".replace("ATTRIBUTE", r"(__\w+__|LAUNCH_BOUNDS\w*)\s*\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)")
RUST_KERNEL_HEAD = r'(#\[kernel\]|extern "(ptx|gpu)-kernel")(#\[.*\]|[\w\s])*?\bfn\s+\w+\s*\('
NO_PARAMETERS = re.compile(r"\s*(void\s*)?\)")


def add_parameters(root: Path, own_pattern: str | None) -> None:
    """Edits the files in place. `own_pattern` replaces `KERNEL_HEAD`."""
    for path in root.rglob("*"):
        if not path.is_file():
            continue
        # Latin-1 keeps every byte as it is.
        text = path.read_bytes().decode("latin-1")
        is_binary = "\0" in text
        if is_binary:
            continue
        changed = _add_first(text, own_pattern or KERNEL_HEAD, "double added_by_corpus")
        if path.suffix == ".rs":
            changed = _add_first(changed, RUST_KERNEL_HEAD, "added_by_corpus: f64")
        if changed != text:
            path.write_bytes(changed.encode("latin-1"))


def _add_first(text: str, head: str, parameter: str) -> str:
    def extend(found: re.Match[str]) -> str:
        return found[0] if NO_PARAMETERS.match(text, found.end()) else f"{found[0]}{parameter}, "

    return re.sub(head, extend, text)
