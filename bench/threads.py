"""How much sooner `refine` reaches a Hamming distance on two threads than on one."""

import argparse
import math
import statistics
import tempfile
from pathlib import Path

from common import BUILD, require_shared, run
from refine import Case, prepare

TARGETS = [0.02, 0.015, 0.012, 0.01, 0.009]


def times_to_reach(case: Case, seconds: float, threads: int, seed: int) -> list[float]:
    lines = run(BUILD / "bench_progress", case.locked, case.original, seconds, threads, seed).output
    offers = [tuple(map(float, line.split())) for line in lines.splitlines()]
    return [min((at for at, hd in offers if hd <= goal), default=math.inf) for goal in TARGETS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=10, help="when to cut each run off")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    require_shared()
    with tempfile.TemporaryDirectory() as folder:
        case = prepare(Path(folder), "b17", "unified", 50, 1)
        one, two = (
            [times_to_reach(case, args.time, threads, seed) for seed in range(args.seeds)]
            for threads in (1, 2)
        )
    print(f"b17 at 50% unified, median of {args.seeds} runs (target 1.6x)")
    for column, goal in enumerate(TARGETS):
        slow, fast = (statistics.median(row[column] for row in rows) for rows in (one, two))
        print(f"  {goal:.1%}: {slow:.1f} s on one thread, {fast:.1f} s on two, {slow / fast:.2f}x")


if __name__ == "__main__":
    main()
