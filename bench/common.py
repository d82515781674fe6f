"""What the benchmark scripts share."""

import csv
import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
SHARED = Path(os.environ.get("KEYLENS_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"

Word = str | Path | float


@dataclass
class Run:
    output: str
    code: int
    seconds: float
    cpu_seconds: float
    megabytes: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def run(*command: Word, folder: Path | None = None) -> Run:
    """Runs a command, and measures its time and peak memory."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    cpu = usage.ru_utime + usage.ru_stime
    return Run(output, child.returncode, time.perf_counter() - start, cpu, usage.ru_maxrss / 1024)


def keylens(*arguments: Word) -> Run:
    return run(os.environ.get("KEYLENS", BUILD / "keylens"), *arguments, "--json", "--quiet")


def abc(script: str, folder: Path | None = None) -> Run:
    return run("berkeley-abc", "-s", "-q", script, folder=folder)


def tool(name: str, *arguments: Word) -> Run:
    """Runs one of the shared folder's tools, which have no code in common with keylens."""
    return run(sys.executable, "-B", SHARED / "tools" / name, *arguments)


def table(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def geometric_mean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    return math.exp(sum(logs) / len(logs))


def require_shared() -> None:
    if not DATA.is_dir():
        print(f"{Path(sys.argv[0]).name}: skipped, since {SHARED} is absent")
        sys.exit(0)
