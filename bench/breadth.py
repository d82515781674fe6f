"""Every command and format, through the command line and the API, on generated designs of three
sizes a factor of ten apart: CPU time, peak memory, and how each grows over the last step."""

import argparse
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import BUILD, Run, run
from designs import write_cells, write_design

LIBRARY = "/usr/share/qflow/tech/osu035/osu035_stdcells.lib"
FORMATS = ("bench", "v", "blif", "aig", "aag", "v.gz")
BY_SCALE = (
    "and-or camo-gate camo-unified camo-wire dmux lut mux rd-cycle redact rnd-cycle unsail xor"
)
BY_BITS = "antisat ble cac sarlock sfll-hd ttlock"
# The lock that each attack meets. Searches get a short time, and the rest run to their end.
SEARCHES = {
    "appsat": "xor",
    "besat": "rnd-cycle",
    "cycsat": "rnd-cycle",
    "double-dip": "xor",
    "hill": "xor",
    "icysat": "rd-cycle",
    "mimic": "xor",
    "omla": "xor",
    "redundancy": "xor",
    "relearn": "redact",
    "refine": "camo-gate",
    "sat": "xor",
    "titan-greedy": "camo-gate",
    "untangle": "dmux",
}
WITH_ORACLE = {"exhaustive": "xor", "polarity": "xor", "removal": "antisat", "structural": "ttlock"}
WITHOUT_ORACLE = {
    "gnn": "camo-unified",
    "random": "xor",
    "scope": "xor",
    "sweep": "xor",
    "titan": "camo-gate",
}
SEARCH_SECONDS, HARDEN_SECONDS = 2, 8
PROGRAMS = {"cli": "keylens", "api": "bench_breadth"}
# Caches alone can make a gate cost twice as much at ten times the size. A search is judged after
# its time is up, which takes about a second at the largest size.
MAX_TIME_GROWTH, MAX_MEMORY_GROWTH, MAX_OVERRUN_SECONDS, NOISE_SECONDS = 25, 12, 2, 0.3


@dataclass
class Job:
    name: str
    command: str
    limit: float | None = None


def locking(scheme: str, source: str = "scan.bench") -> str:
    size = "--bits=64" if scheme in BY_BITS.split() else "--scale=5"
    return f"lock {source} --scheme={scheme} {size} --seed=1"


def format_jobs() -> list[Job]:
    jobs = []
    for suffix in FORMATS:
        locked, original = f"xor.{suffix}", f"scan.{suffix}"
        jobs += [
            Job(f"info {suffix}", f"info {locked}"),
            Job(f"convert to {suffix}", f"convert xor.bench --output=out.{suffix}"),
            Job(f"lock {suffix}", f"{locking('xor', original)} --output=out.{suffix}"),
            Job(f"verify {suffix}", f"verify {locked} --oracle={original} --key=@xor.bench.key"),
            Job(f"predict {suffix}", f"predict {locked}"),
            Job(f"attack {suffix}", f"attack {locked} --oracle={original} --attack=polarity"),
            Job(f"audit {suffix}", f"audit {locked} --oracle={original}", SEARCH_SECONDS),
            Job(f"recommend {suffix}", f"recommend {original} --estimate"),
        ]
    return jobs


def attack_jobs() -> list[Job]:
    oracle = "--oracle=scan.bench"
    return [
        *(
            Job(name, f"attack {lock}.bench --attack={name} {oracle}", SEARCH_SECONDS)
            for name, lock in SEARCHES.items()
        ),
        *(
            Job(name, f"attack {lock}.bench --attack={name} {oracle}")
            for name, lock in WITH_ORACLE.items()
        ),
        *(
            Job(name, f"attack {lock}.bench --attack={name}")
            for name, lock in WITHOUT_ORACLE.items()
        ),
    ]


def all_jobs() -> list[Job]:
    output, cells = "--output=out.bench", f"--liberty={LIBRARY}"
    camouflage = "camo-unified.bench --oracle=scan.bench"
    deep = "deep-xor.bench --oracle=deep.bench"
    return [
        *format_jobs(),
        Job("info cells", f"info cells.v {cells}"),
        Job("lock cells", f"{locking('xor', 'cells.v')} {cells} --output=out.v"),
        Job("convert with a key", f"convert lut.bench --key=@lut.bench.key {output}"),
        *(Job(f"lock {s}", f"{locking(s)} {output}") for s in f"{BY_SCALE} {BY_BITS}".split()),
        Job("lock by fault impact", f"{locking('xor')} --placement=fault-impact {output}"),
        Job("lock within a depth", f"{locking('xor')} --max-depth-overhead=5 {output}"),
        Job("lock with near decoys", f"{locking('camo-wire')} --near {output}"),
        *(Job(f"attack {job.name}", job.command, job.limit) for job in attack_jobs()),
        Job("verify loops", "verify rd-cycle.bench --oracle=scan.bench --key=@rd-cycle.bench.key"),
        Job("audit camouflage", f"audit {camouflage}", SEARCH_SECONDS),
        Job("audit loops", "audit rnd-cycle.bench --oracle=scan.bench", SEARCH_SECONDS),
        Job("audit with no oracle", "audit camo-unified.bench", SEARCH_SECONDS),
        Job(
            "audit with a report",
            "audit xor.bench --oracle=scan.bench --report=out.html",
            SEARCH_SECONDS,
        ),
        Job("deep: lock xor", f"{locking('xor', 'deep.bench')} {output}"),
        Job("deep: lock camo-unified", f"{locking('camo-unified', 'deep.bench')} {output}"),
        Job("deep: lock dmux", f"{locking('dmux', 'deep.bench')} {output}"),
        Job("deep: verify", f"verify {deep} --key=@deep-xor.bench.key"),
        Job("deep: predict", "predict deep-xor.bench"),
        Job("deep: audit", f"audit {deep}", SEARCH_SECONDS),
        Job("recommend measured", "recommend scan.bench --seed=1", SEARCH_SECONDS),
        Job("harden", f"harden scan.bench --max-overhead=25 --seed=1 {output}", HARDEN_SECONDS),
        Job("train gnn", "train gnn scan.bench --output=out.safetensors", SEARCH_SECONDS),
        Job("train titan", "train titan scan.bench --output=out.safetensors", SEARCH_SECONDS),
        Job("study", "study plan.json --output=out.db"),
    ]


class Inputs:
    """A folder of one size's files, each made when a job first names it."""

    def __init__(self, folder: Path, gates: int) -> None:
        self.folder, self.gates = folder / str(gates), gates
        self.folder.mkdir(parents=True, exist_ok=True)

    def run(self, program: str, command: str) -> Run:
        for name in re.findall(r"(?<![\w/.-])(?!out\.)[a-z][\w-]*\.[\w.]+", command):
            if f"--output={name}" not in command:
                self.make(name.removesuffix(".key"))
        for old in self.folder.glob("out.*"):
            old.unlink()
        quiet = ["--json", "--quiet"] if program == "keylens" else []
        # A child of ours would count this script's memory as its own.
        timer = ("/usr/bin/time", "--quiet", "--format=%M", "--output=peak")
        done = run(*timer, BUILD / program, *command.split(), *quiet, folder=self.folder)
        done.megabytes = int((self.folder / "peak").read_text()) / 1024
        return done

    def make(self, name: str) -> None:
        path, stem = self.folder / name, name.split(".")[0]
        if path.exists():
            return
        if name == "plan.json":
            self.make("scan.bench")
            plan = {"circuits": ["scan.bench"], "locks": ["xor"], "sizes": ["5%"]}
            path.write_text(json.dumps({**plan, "attacks": ["random", "polarity"]}))
        elif name == "cells.v":
            self.make("scan.bench")
            write_cells(self.folder / "scan.bench", path)
        elif not name.endswith(".bench"):
            self.run("keylens", f"convert {stem}.bench --output={name}")
        elif stem in ("scan", "deep"):
            write_design(path, self.gates, stem == "deep")
        else:
            source = "deep.bench" if stem.startswith("deep-") else "scan.bench"
            self.run("keylens", f"{locking(stem.removeprefix('deep-'), source)} --output={name}")


def measure(inputs: Inputs, program: str, job: Job, cap: float) -> Run:
    words = job.command
    if words.split()[0] not in ("info", "convert", "predict"):
        # A named time would set the network adapting until it is spent.
        words += " --threads=1" + ("" if "=gnn" in words else f" --time={job.limit or cap}")
    return inputs.run(program, words)


def gaps(job: Job, large: Run, largest: Run) -> list[str]:
    allowed = job.limit + MAX_OVERRUN_SECONDS if job.limit else MAX_TIME_GROWTH * large.cpu_seconds
    found = {
        "FAILED": max(large.code, largest.code) > 1,
        "TIME": largest.cpu_seconds > max(allowed, NOISE_SECONDS),
        "UNFINISHED": not job.limit and '"outcome": "timeout"' in largest.output,
        "MEMORY": largest.megabytes > MAX_MEMORY_GROWTH * large.megabytes,
    }
    return [name for name, is_gap in found.items() if is_gap]


def figures(done: Run) -> str:
    return f"{done.cpu_seconds:6.2f} s {done.megabytes:5.0f} MB"


def compare(job: Job, via: str, sizes: list[Inputs], cap: float) -> bool:
    runs = [measure(size, PROGRAMS[via], job, cap) for size in sizes]
    large, largest = runs[-2:]
    time, memory = largest.cpu_seconds / large.cpu_seconds, largest.megabytes / large.megabytes
    growth = f"{'limited' if job.limit else f'{time:.1f} x':>8} {memory:6.1f} x"
    found = gaps(job, large, largest)
    print(f"{via} {job.name:24}", *map(figures, runs), growth, *found, sep=" | ", flush=True)
    return not found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="picks the jobs by name")
    parser.add_argument("--via", choices=PROGRAMS, help="only this way in")
    parser.add_argument("--gates", type=int, default=200_000, help="of the largest design")
    parser.add_argument("--cap", type=float, default=120, help="seconds for a job that should end")
    parser.add_argument("--keep", type=Path, help="a folder in which the inputs stay")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sizes = [Inputs(options.keep or Path(scratch), options.gates // n) for n in (100, 10, 1)]
        headings = [*(f"{size.gates:,} gates" for size in sizes), "growth"]
        print(f"{'':28}", *(f"{heading:>17}" for heading in headings), sep=" | ")
        even = [
            compare(job, via, sizes, options.cap)
            for job in all_jobs()
            for via in ([options.via] if options.via else PROGRAMS)
            if re.search(options.pattern, job.name)
        ]
    print("no gap stands out" if all(even) else f"{even.count(False)} GAPS")


if __name__ == "__main__":
    main()
