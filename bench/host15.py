"""The audit on every HOST'15 benchmark, with each proved key checked by ABC through score.py."""

import argparse
import statistics
from collections import Counter

from common import DATA, keylens, require_shared, table, tool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=60)
    parser.add_argument("--no-check", action="store_true", help="leave out score.py")
    parser.add_argument("only", nargs="*", help="parts of the paths to run")
    args = parser.parse_args()
    require_shared()
    winners: Counter[str] = Counter()
    seconds, cases, rejected = [], 0, 0
    for row in table(DATA / "MANIFEST.tsv"):
        path = row["path"]
        if not path.startswith("locked/host15/") or not any(p in path for p in args.only or [""]):
            continue
        cases += 1
        locked, original = DATA / path, DATA / row["original"]
        run = keylens("audit", locked, "--oracle", original, "--time", args.time)
        audit = run.json
        proofs = [t for t in audit["attacks"] if t["equivalent"] and not t["keyless"]]
        if not proofs:
            distance = audit["hamming_distance"]
            print(f"no proved key: {path}, {audit['verdict']}, distance {distance:.2g}", flush=True)
            continue
        winners[proofs[0]["attack"]] += 1
        seconds.append(run.seconds)
        if not args.no_check:
            score = tool("score.py", locked, original, "--key", audit["key"], "--prove")
            if score.json["equivalent"] is not True:
                rejected += 1
                print(f"score.py does not accept the key of {path}", flush=True)
    print(f"Proved a key for {len(seconds)} of {cases}: {len(seconds) / cases:.1%} (target 95%).")
    print(f"Median {statistics.median(seconds):.2f} s, longest {max(seconds):.1f} s.")
    print("First to succeed:", ", ".join(f"{name} {n}" for name, n in winners.most_common()))
    if not args.no_check:
        print(f"score.py --prove accepts {len(seconds) - rejected} of them.")


if __name__ == "__main__":
    main()
