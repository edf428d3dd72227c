"""Scores `argscope check` on each checkout in a folder. `cargo xtask corpus` runs this."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from mutation import add_parameters
from sites import Place, find_sites

# A launch is listed where its kernel and its arguments meet, which may be some lines from the call.
NEAR_LINES = 10
HEADING = """\
| Project | Sites | Judged | Caught | Mismatches | CPU | Memory |
|---|--:|--:|--:|--:|--:|--:|"""


@dataclass(frozen=True)
class Project:
    """A table of `projects.toml`, which says what its keys mean."""

    source: str | None = None
    only: list[str] = field(default_factory=lambda: ["*"])
    launch: str | None = None
    kernel: str | None = None


@dataclass(frozen=True)
class Run:
    """One run of `check`."""

    by_verdict: dict[str, set[Place]]
    cpu_seconds: float
    mebibytes: int


@dataclass(frozen=True)
class Score:
    sites: int
    judged: int
    caught: int
    mismatches: int
    cpu_seconds: float
    mebibytes: int

    def row(self, name: str) -> str:
        counts = f"{self.sites} | {self.judged} | {self.caught} | {self.mismatches}"
        return f"| {name} | {counts} | {self.cpu_seconds:.1f} s | {self.mebibytes} MiB |"


class NoAnswerError(Exception):
    """`check` crashed, or refused the project."""


def check(binary: Path, root: Path) -> Run:
    with tempfile.TemporaryFile() as answer:
        child = subprocess.Popen([binary, "check", ".", "--format=json"], cwd=root, stdout=answer)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        answer.seek(0)
        try:
            launches = json.load(answer)["launches"]
        except json.JSONDecodeError:
            raise NoAnswerError(f"check gave no answer, and ended with status {child.returncode}") from None
    by_verdict = defaultdict(set)
    for launch in launches:
        by_verdict[launch["verdict"]].add(Place(launch["file"], launch["line"]))
    # The peak is in bytes on macOS, and in KiB elsewhere.
    mebibytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return Run(by_verdict, usage.ru_utime + usage.ru_stime, mebibytes)


def count_covered(sites: list[Place], launches: set[Place]) -> int:
    """A launch covers the sites near it. One that is near none covers one site of its file."""
    covered = 0
    for file in {site.file for site in sites}:
        site_lines = [site.line for site in sites if site.file == file]
        launch_lines = [launch.line for launch in launches if launch.file == file]
        near = sum(_is_near(line, launch_lines) for line in site_lines)
        apart = sum(not _is_near(line, site_lines) for line in launch_lines)
        covered += min(near + apart, len(site_lines))
    return covered


def _is_near(line: int, others: list[int]) -> bool:
    return any(abs(line - other) <= NEAR_LINES for other in others)


def copy_files(checkout: Path, patterns: list[str], copy: Path) -> None:
    """Leaves out links, so that nothing outside the copy can be edited."""
    for folder, subfolders, names in os.walk(checkout):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        for path in (Path(folder, name) for name in names):
            relative = path.relative_to(checkout)
            is_wanted = any(fnmatchcase(relative.as_posix(), pattern) for pattern in patterns)
            if is_wanted and path.is_file() and not path.is_symlink():
                (copy / relative).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy / relative)


def score(binary: Path, checkout: Path, project: Project) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        copy_files(checkout, project.only, copy)
        sites = find_sites(copy, project.launch)
        unchanged = check(binary, copy)
        add_parameters(copy, project.kernel)
        changed = check(binary, copy)
    return Score(
        sites=len(sites),
        judged=count_covered(sites, unchanged.by_verdict["match"] | unchanged.by_verdict["mismatch"]),
        caught=count_covered(sites, changed.by_verdict["mismatch"]),
        mismatches=len(unchanged.by_verdict["mismatch"]),
        cpu_seconds=unchanged.cpu_seconds,
        mebibytes=unchanged.mebibytes,
    )


def total(scores: list[Score]) -> Score:
    return Score(
        sites=sum(one.sites for one in scores),
        judged=sum(one.judged for one in scores),
        caught=sum(one.caught for one in scores),
        mismatches=sum(one.mismatches for one in scores),
        cpu_seconds=sum(one.cpu_seconds for one in scores),
        mebibytes=max((one.mebibytes for one in scores), default=0),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    tables = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
    checkouts = sorted(path for path in arguments.folder.glob("[!.]*") if path.is_dir())
    if not checkouts:
        parser.error(f"{arguments.folder} holds no checkout")

    print(HEADING)
    scores = []
    for checkout in checkouts:
        try:
            scores.append(score(arguments.binary, checkout, Project(**tables.get(checkout.name, {}))))
            print(scores[-1].row(checkout.name), flush=True)
        except NoAnswerError as error:
            print(f"| {checkout.name} | {error} | | | | | |", flush=True)
    print(total(scores).row("All"))
    return 0 if len(scores) == len(checkouts) else 1


if __name__ == "__main__":
    sys.exit(main())
