"""Key accuracy of scope, sweep and redundancy, with no oracle, on fresh locks of b14 and b15."""

import tempfile
from pathlib import Path

from common import DATA, keylens, require_shared

CIRCUITS = ["b14", "b15"]
BITS = 256
ATTACKS = ["random", "scope", "sweep", "redundancy"]
LOCKS = [
    ["and-or"],
    ["mux"],
    ["mux", "--resynthesize"],
    ["dmux"],
    ["xor"],
    ["xor", "--resynthesize"],
    ["unsail", "--resynthesize"],
]


def measure(lock: list[str], folder: Path) -> list[str]:
    """For each attack: the share of right bits, the share decided, and the mean time."""
    totals = {attack: [0.0, 0.0, 0.0] for attack in ATTACKS}
    for circuit in CIRCUITS:
        locked = folder / "locked.bench"
        original = DATA / "mapped" / f"{circuit}.bench"
        keylens("lock", original, "--scheme", *lock, "--bits", BITS, "--seed", 1, "-o", locked)
        truth = Path(f"{locked}.key").read_text().strip()
        for attack, total in totals.items():
            found = keylens("attack", locked, "--attack", attack, "--threads", 1).json
            total[0] += sum(a == b for a, b in zip(found["key"], truth, strict=True)) / BITS
            total[1] += 1 - found["undecided_bits"] / BITS
            total[2] += found["seconds"]
    means = [[value / len(CIRCUITS) for value in total] for total in totals.values()]
    return [f"{right:.0%} ({decided:.0%}, {seconds:.2f} s)" for right, decided, seconds in means]


def main() -> None:
    require_shared()
    print(f"Right key bits (bits decided, time); {BITS}-bit locks of {' and '.join(CIRCUITS)}")
    print(f"{'lock':24}" + "".join(f"{attack:>22}" for attack in ATTACKS))
    with tempfile.TemporaryDirectory() as folder:
        for lock in LOCKS:
            cells = measure(lock, Path(folder))
            print(f"{' '.join(lock):24}" + "".join(f"{cell:>22}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
