"""Audits the published point-function sets and our own such locks, and counts what is proved.

ABC checks each recovered circuit that the judge calls equivalent. Arguments name the sets to run.
"""

import argparse
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import DATA, abc, keylens, require_shared, table

PUBLISHED = ["sarlock", "caslock", "gnnunlock/antisat", "cyclic", "synthesis_aware", "rane"]
OWN = ["own", "own-resynthesized"]
SCHEMES = ["sarlock", "antisat", "ttlock", "sfll-hd", "cac"]
CIRCUITS = ["iscas85/c2670", "iscas85/c5315", "iscas85/c7552", "mcnc/i9", "itc99/b14_opt_C"]
BITS = 64


@dataclass
class Case:
    name: str
    locked: Path
    original: Path
    by_position: bool = False

    @property
    def reading(self) -> list[str]:
        """RANE's Verilog files use a flip-flop that another file defines."""
        return ["--include", str(DATA / "quirks/dff_cell.v")] if "rane/" in self.name else []


def published_cases(name: str) -> Iterator[Case]:
    by_position = {row["path"] for row in table(DATA / "KEYS.tsv") if "position" in row["matching"]}
    for row in table(DATA / "MANIFEST.tsv"):
        path = row["path"]
        if path.startswith(f"locked/{name}/") and int(row["key_bits"]):
            yield Case(path, DATA / path, DATA / row["original"], path in by_position)


def own_cases(name: str, folder: Path) -> Iterator[Case]:
    extra = ["--resynthesize"] if name == "own-resynthesized" else []
    for seed, circuit in enumerate(CIRCUITS, 1):
        for scheme in SCHEMES:
            original, locked = DATA / "original" / f"{circuit}.bench", folder / "locked.bench"
            size = ["--bits", str(BITS), "--seed", str(seed)]
            keylens("lock", original, "--scheme", scheme, *size, *extra, "-o", locked)
            yield Case(f"{scheme} on {circuit}", locked, original)


def abc_agrees(case: Case, folder: Path) -> bool:
    """False too where the two files' ports differ in a way that ABC cannot pair."""
    keylens("convert", case.original, *case.reading, "-o", folder / "original.blif")
    flag = "-n" if case.by_position else ""
    return "are equivalent" in abc(f"cec {flag} original.blif recovered.blif", folder).output


def audit_set(name: str, seconds: float, folder: Path) -> None:
    counts: Counter[str] = Counter()
    times = []
    for case in own_cases(name, folder) if name in OWN else published_cases(name):
        target = [str(case.locked), "--oracle", str(case.original), *case.reading]
        target += ["--match-ports", "position" if case.by_position else "name"]
        recovered = folder / "recovered.blif"
        run = keylens("audit", *target, "--time", seconds, "--recovered-out", recovered)
        found = run.json if run.code == 0 else {"verdict": "refused", "equivalent": None}
        times.append(run.seconds)
        counts["unsafe"] += found["verdict"] == "unsafe"
        if found["equivalent"]:
            counts["proved"] += 1
            counts["confirmed"] += abc_agrees(case, folder)
        else:
            print(f"  {case.name}: {found['verdict']}, error rate {found.get('error_rate')}")
    print(
        f"{name}: {len(times)} cases, {counts['unsafe']} unsafe, {counts['proved']} proved,"
        f" {counts['confirmed']} confirmed by ABC;"
        f" median {statistics.median(times):.2f} s, longest {max(times):.1f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=PUBLISHED + OWN)
    parser.add_argument("--time", type=float, default=60, help="seconds for each audit")
    arguments = parser.parse_args()
    require_shared()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.sets:
            audit_set(name, arguments.time, Path(folder))


if __name__ == "__main__":
    main()
