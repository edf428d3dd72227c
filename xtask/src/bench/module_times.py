"""For `cargo xtask bench interfaces`: prints the median milliseconds of each function of the module."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import argscope

LEAST_RUNS = 3
LEAST_SECONDS = 0.5


def milliseconds(call: Callable[[], object]) -> float:
    runs: list[float] = []
    while len(runs) < LEAST_RUNS or sum(runs) < LEAST_SECONDS:
        start = time.perf_counter()
        call()
        runs.append(time.perf_counter() - start)
    return statistics.median(runs) * 1000


def main(folder: Path) -> None:
    kernels = folder / "kernels.cu"
    features: dict[str, Callable[[], object]] = {
        "asm": lambda: argscope.assembly(kernels),
        "JSON": lambda: argscope.analyze(kernels),
        "compare": lambda: argscope.compare(kernels, folder / "changed.cu"),
        "check": lambda: argscope.check(kernels, folder / "run.cpp"),
        "annotate": lambda: argscope.annotate(folder / "kernels.ptx", kernels),
        "pack": lambda: argscope.pack(kernels, "c"),
        "decode": lambda: argscope.decode(kernels, folder / "buffer.txt", "k0"),
        "advice": lambda: argscope.analyze(folder / "advised.cu"),
    }
    for name, call in features.items():
        print(name, milliseconds(call))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
