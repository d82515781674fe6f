"""The audit with an oracle on Titan's circuits, beside the paper's Tables VII and VIII and its
Figures 8 to 10. camouflage.py obfuscates, and score.py scores and proves."""

import argparse
import json
import random
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import DATA, ROOT, keylens, require_shared, tool
from titan import CIRCUITS, PAPER, SCALES, mapped

# The paper's Hamming distances in percent, as Tables VII and VIII give them before the oracle step.
PAPER_DISTANCE = {
    "wire": {
        "b14": [14.85, 23.24, 22.29, 28.58],
        "b15": [3.65, 22.92, 26.15, 31.34],
        "b17": [5.47, 16.13, 23.36, 29.91],
        "b20": [8.73, 21.94, 26.01, 33.68],
        "b21": [9.92, 20.97, 25.29, 29.91],
        "b22": [8.29, 19.60, 21.57, 32.86],
    },
    "gate": {
        "b14": [14.65, 16.37, 23.67, 22.46],
        "b15": [10.00, 17.27, 25.34, 22.87],
        "b17": [11.18, 22.69, 26.30, 31.38],
        "b20": [8.39, 22.12, 23.67, 21.54],
        "b21": [12.83, 21.62, 25.95, 26.42],
        "b22": [14.39, 21.31, 25.50, 29.26],
    },
}
PAPER_KPA = {"wire": 85.26, "gate": 87.47}
PAPER_AFTER_48_HOURS = {"wire": 15.7, "gate": 18.8}
ARITHMETIC = {"c6288": "iscas85/c6288.bench", "square": "epfl/square.aig"}


@dataclass
class Case:
    name: str
    scheme: str
    scale: int
    original: Path
    locked: Path

    def score(self, key: str, prove: bool) -> Any:
        key_file = Path(f"{self.locked}.key")
        key_file.write_text(key)
        flags = ["--prove"] if prove else []
        return tool("score.py", self.locked, self.original, "--key", f"@{key_file}", *flags).json

    def kpa(self, key: str) -> float:
        """Where two codes select the right option, the nearer one counts."""
        right = 0
        for site in json.loads(Path(f"{self.locked}.truth.json").read_text()):
            code = sum(int(key[bit]) << place for place, bit in enumerate(site["bits"]))
            right += len(site["bits"]) - min((code ^ good).bit_count() for good in site["right"])
        return right / len(key)

    def paper(self) -> str:
        if self.scheme not in PAPER or self.name not in CIRCUITS or self.scale not in SCALES:
            return f"{'-':>7}{'-':>7}"
        column = SCALES.index(self.scale)
        precision = PAPER[self.scheme][self.name][column]
        return f"{precision:7.1f}{PAPER_DISTANCE[self.scheme][self.name][column]:7.1f}"


def prepare(folder: Path, name: str, scheme: str, scale: int, seed: int) -> Case:
    original = folder / f"{name}.bench" if name in ARITHMETIC else mapped(name)
    if not original.exists():
        tool("map_gates.py", DATA / "original" / ARITHMETIC[name], "-o", original)
    locked = folder / f"{name}-{scheme}-{scale}.bench"
    flags = ["--scheme", scheme, "--scale", str(scale), "--seed", str(seed)]
    tool("camouflage.py", original, *flags, "-o", locked)
    return Case(name, scheme, scale, original, locked)


def measure(case: Case, args: argparse.Namespace) -> tuple[float, bool]:
    """Prints a row, and returns the Hamming distance in percent and whether the key is proved."""
    chip = f"{sys.executable} -B {ROOT / 'bench/chip.py'} {case.original}"
    oracle = ["--oracle-cmd", chip] if args.command else ["--oracle", str(case.original)]
    command = ["attack", "--attack", args.attack] if args.attack else ["audit"]
    limits = ["--time", args.time, "--threads", args.threads]
    model = ["--model", args.model] if args.model else []
    run = keylens(*command, case.locked, *oracle, *limits, *model)
    found = run.json
    score = case.score(found["key"], prove=found["equivalent"] is not False)
    proved = score.get("equivalent") is True
    queries = sum(trial["queries"] for trial in found.get("attacks", [found]))
    print(
        f"{case.name:7}{case.scheme:8}{case.scale:3}{len(found['key']):7}{case.paper()}"
        f"{100 * score['precision']:8.1f}{100 * case.kpa(found['key']):7.1f}"
        f"{100 * score['hamming_distance']:9.4f}{100 * score['error_rate']:8.2f}"
        f"{'yes' if proved else 'no':>7}{run.seconds:7.1f}{queries:11}{run.megabytes:6.0f}",
        flush=True,
    )
    return 100 * score["hamming_distance"], proved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=60)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--circuits", nargs="+", default=CIRCUITS, choices=[*CIRCUITS, *ARITHMETIC])
    parser.add_argument("--schemes", nargs="+", default=["gate", "wire"], help="or unified")
    parser.add_argument("--scales", nargs="+", type=int, default=SCALES)
    parser.add_argument("--attack", help="one attack in place of the audit, such as titan-greedy")
    parser.add_argument("--model", help="gnn weights in place of the shipped ones")
    parser.add_argument("--command", action="store_true", help="reach the oracle by --oracle-cmd")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    args = parser.parse_args()
    require_shared()
    print(f"Seed {args.seed}, {args.time:g} s, {args.threads} threads. Rates are in percent.")
    print(f"{'':25}{'paper, no oracle':>14}{'keylens':>13}")
    print(
        f"{'case':18}{'bits':>7}{'prec.':>7}{'HD':>7}{'prec.':>8}{'KPA':>7}{'HD':>9}{'errors':>8}"
        f"{'proved':>7}{'s':>7}{'queries':>11}{'MB':>6}"
    )
    with tempfile.TemporaryDirectory() as folder:
        for scheme in args.schemes:
            results = [
                measure(prepare(Path(folder), name, scheme, scale, args.seed), args)
                for scale in args.scales
                for name in args.circuits
            ]
            distances = [distance for distance, _ in results]
            print(
                f"{scheme}: mean distance {statistics.mean(distances):.4f}, "
                f"worst {max(distances):.4f}, "
                f"proved {sum(proved for _, proved in results)} of {len(results)}."
            )
            if scheme in PAPER_KPA:
                print(
                    f"  The paper: KPA {PAPER_KPA[scheme]}, distance {PAPER_AFTER_48_HOURS[scheme]}"
                    " after 48 hours with the oracle; SAT and AppSAT time out from 30% up."
                )


if __name__ == "__main__":
    main()
