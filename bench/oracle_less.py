"""The attacks that need no oracle, side by side on fresh locks of b14 and b15."""

import argparse
import re
import statistics
import tempfile
from pathlib import Path

from common import keylens, require_shared, tool
from titan import baseline, mapped

CIRCUITS = ["b14", "b15"]
BITS = 512
ATTACKS = ["random", "scope", "sweep", "redundancy", "gnn", "audit"]
REWRITE = "XOR and XNOR swapped"
LOCKS = [
    ["and-or"],
    ["mux"],
    ["mux", "--resynthesize"],
    ["dmux"],
    ["xor"],
    ["xor", "--resynthesize"],
    ["xor", "--resynthesize", REWRITE],
    ["unsail", "--resynthesize"],
]
TITAN_RIVALS = {
    "gate": ["random", "scope", "omla", "titan", "gnn"],
    "wire": ["random", "scope", "untangle", "titan", "gnn"],
}
GREEDY_SECONDS = 2


def swap_key_gates(locked: Path, truth: str) -> str:
    """MADELINE's first counterexample: each key gate changes kind, and its key bit with it."""
    bits = list(truth)

    def swap(gate: re.Match[str]) -> str:
        bit = int(gate[3])
        bits[bit] = "10"[int(truth[bit])]
        return f"= {'XOR' if gate[1] == 'XNOR' else 'XNOR'}({gate[2]})"

    key_gate = r"= (XN?OR)\(([^)]*\bkeyinput(\d+)[^)]*)\)"
    locked.write_text(re.sub(key_gate, swap, locked.read_text()))
    return "".join(bits)


def key_accuracy(lock: list[str], folder: Path) -> list[str]:
    """For each attack: KPA, in which an undecided bit counts half, and the share decided."""
    results: dict[str, list[tuple[float, float]]] = {attack: [] for attack in ATTACKS}
    flags = [word for word in lock if word != REWRITE]
    for circuit in CIRCUITS:
        locked = folder / "locked.bench"
        size = ["--bits", str(BITS), "--seed", "1"]
        keylens("lock", mapped(circuit), "--scheme", *flags, *size, "-o", locked)
        truth = Path(f"{locked}.key").read_text().strip()
        if REWRITE in lock:
            truth = swap_key_gates(locked, truth)
        for attack in ATTACKS:
            command = ["audit"] if attack == "audit" else ["attack", "--attack", attack]
            found = keylens(*command, locked, "--threads", 1).json
            undecided = set(found.get("undecided_bits", []))
            decided = set(range(BITS)) - undecided if found["key"] else set()
            right = sum(found["key"][bit] == truth[bit] for bit in decided)
            kpa = (right + (BITS - len(decided)) / 2) / BITS
            results[attack].append((kpa, len(decided) / BITS))
    means = [map(statistics.mean, zip(*pairs, strict=True)) for pairs in results.values()]
    return [f"{kpa:.0%} ({decided:.0%})" for kpa, decided in means]


def compare_on_titans_case(circuit: str, scheme: str, scale: int, folder: Path) -> None:
    """As Titan's Figures 11 to 14: each key as guessed, and after the greedy oracle step."""
    locked, original, key = folder / "camouflaged.bench", mapped(circuit), folder / "found.key"
    tool("camouflage.py", original, "--scheme", scheme, "--scale", scale, "-o", locked)
    print(f"{circuit}, {scale}% {scheme}: trivial baseline {baseline(locked):.1%}")
    for attack in TITAN_RIVALS[scheme]:
        seconds = keylens("attack", locked, "--attack", attack, "--key-out", key).seconds
        score = tool("score.py", locked, original, "--key", f"@{key}").json
        start = ["--attack", "titan-greedy", "--start-key", f"@{key}"]
        greedy = keylens("attack", locked, "--oracle", original, *start, "--time", GREEDY_SECONDS)
        print(
            f"  {attack:9} precision {score['precision']:6.1%} in {seconds:5.1f} s, "
            f"distance {score['hamming_distance']:6.1%}, "
            f"after {GREEDY_SECONDS} s of titan-greedy {greedy.json['hamming_distance']:6.1%}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--circuits", nargs="*", default=CIRCUITS, help="for Titan's cases")
    parser.add_argument("--scales", nargs="+", type=int, default=[30])
    args = parser.parse_args()
    require_shared()
    print(f"KPA (bits decided); {BITS}-bit locks of {' and '.join(CIRCUITS)}")
    print(f"{'lock':40}" + "".join(f"{attack:>12}" for attack in ATTACKS))
    with tempfile.TemporaryDirectory() as folder:
        for lock in LOCKS:
            cells = key_accuracy(lock, Path(folder))
            print(f"{' '.join(lock):40}" + "".join(f"{cell:>12}" for cell in cells), flush=True)
        for circuit in args.circuits:
            for scheme in TITAN_RIVALS:
                for scale in args.scales:
                    compare_on_titans_case(circuit, scheme, scale, Path(folder))


if __name__ == "__main__":
    main()
