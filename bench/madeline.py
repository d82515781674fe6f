"""Tables 2 and 3 of Aghamohammadi and Rezaei: apex4 and c1908, each lock by each attack.

A cell holds our error rate and then the paper's; a star marks a time-out. As in the paper, an
attack with no key counts as 1. The paper allowed a day for each attack.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from common import DATA, keylens, require_shared

ATTACKS = ["sat", "double-dip", "cycsat", "appsat", "hill", "icysat", "besat"]
EXACT = ["sat", "cycsat", "icysat", "besat"]

# For each lock: a published file, or our scheme and its key bits. The paper's "SAR" has the sizes
# of the dac12 files, which hold no point function, so a real SARLock stands beside it.
LOCKS: dict[str, str | tuple[str, dict[str, int]]] = {
    "SAR": "host15/dac12/{}_enc05.bench",
    "AND/OR": "host15/iolts14/{}_enc05.bench",
    "LUT": "host15/dtc10lut/{}_enc.bench",
    "XOR": "host15/rnd/{}_enc05.bench",
    "MUX": "host15/toc13mux/{}_enc05.bench",
    "BLE": ("ble", {"apex4": 10, "c1908": 34}),
    "RND_C": "cyclic/rnd_cycle/{}.amin.bench",
    "R&D_C": "cyclic/rd_cycle/{}.amin.bench",
    "SARLock": ("sarlock", {"apex4": 9, "c1908": 33}),
}

PAPER: dict[str, dict[str, tuple[list[float], str]]] = {
    "apex4": {
        "SAR": ([0, 0, 0, 0.002, 0.002, 0.054, 0.002], "unsafe"),
        "AND/OR": ([0, 0, 0, 0.033, 0.421, 0.42, 0.38], "unsafe"),
        "LUT": ([0, 0, 0, 0.31, 0.531, 0.35, 0.36], "unsafe"),
        "XOR": ([0, 0, 0, 0.1, 0.289, 0.36, 0.273], "unsafe"),
        "MUX": ([0, 0, 0, 0, 0, 0, 0], "unsafe"),
        "BLE": ([0, 0, 0, 0, 0, 0.044, 0], "unsafe"),
        "RND_C": ([1, 1, 0, 0, 0, 0.026, 0], "unsafe"),
        "R&D_C": ([1, 1, 1, 1, 1, 0.011, 0], "unsafe"),
    },
    "c1908": {
        "SAR": ([0, 0, 0, 0, 0.017, 0, 0.015], "unsafe"),
        "AND/OR": ([0, 0, 0, 0, 0.012, 0, 0.393], "unsafe"),
        "LUT": ([0, 0, 0, 0.075, 0.129, 0.072, 0.34], "unsafe"),
        "XOR": ([0, 0, 0, 0, 0, 0, 0], "unsafe"),
        "MUX": ([0, 0, 0, 0, 0.192, 0, 0.148], "unsafe"),
        "BLE": ([1, 1, 1, 1, 1, 1, 1], "safe"),
        "RND_C": ([1, 1, 0, 0, 0, 1, 0], "unsafe"),
        "R&D_C": ([1, 1, 1, 1, 1, 0.41, 1], "semi-safe"),
    },
}


def label(error_rate: float) -> str:
    return "unsafe" if error_rate < 0.3 else "safe" if error_rate >= 1 else "semi-safe"


def error_rate(found: dict[str, Any]) -> float:
    return 1 if found["error_rate"] is None else float(found["error_rate"])


def explain(lock: str, attack: str, found: dict[str, Any], theirs: float) -> str:
    """Why our cell and the paper's fall under different labels."""
    if error_rate(found) > theirs:
        if found["outcome"] == "timeout":
            return "our time limit ended the attack; the paper allowed a day"
        return f"our attack ended as '{found['outcome']}': {found['note']}"
    if found["outcome"] == "failed":
        return "the attack fails in both; the paper scores that as 1, and we judge its last key"
    if lock == "BLE":
        return "the paper scores a time-out as 1; we judge the best key, which errs on few inputs"
    if lock.endswith("_C"):
        return "we unroll loops for every attack, where the paper's tools spin or keep a bad key"
    if attack in EXACT:
        return "an exact attack that finishes cannot err on a lock with no loops"
    return "ours runs until its key fits all that it sampled; the paper's stops at a fixed count"


def locked_file(circuit: str, lock: str, original: Path, folder: Path) -> Path:
    source = LOCKS[lock]
    if isinstance(source, str):
        return DATA / "locked" / source.format(circuit)
    locked, (scheme, bits) = folder / "locked.bench", source
    size = bits[circuit]
    keylens("lock", original, "--scheme", scheme, "--bits", size, "--seed", 1, "-o", locked)
    return locked


def print_table(circuit: str, seconds: float, folder: Path) -> None:
    original = DATA / "original/host15" / f"{circuit}.bench"
    reasons: dict[str, list[str]] = {}
    print(f"\n{circuit:8}" + "".join(f"{attack:>14}" for attack in ATTACKS) + "  label")
    for lock in LOCKS:
        target = [str(locked_file(circuit, lock, original, folder)), "--oracle", str(original)]
        theirs, their_label = PAPER[circuit].get(lock, ([], "-"))
        cells, rates = "", []
        for index, attack in enumerate(ATTACKS):
            limits = ["--time", str(seconds), "--threads", "1"]
            found = keylens("attack", *target, "--attack", attack, *limits).json
            rates.append(error_rate(found))
            cell = f"{rates[-1]:.3f}{'*' if found['outcome'] == 'timeout' else ''}"
            cells += f"{cell + (f'/{theirs[index]:g}' if theirs else ''):>14}"
            if theirs and label(rates[-1]) != label(theirs[index]):
                reason = explain(lock, attack, found, theirs[index])
                reasons.setdefault(reason, []).append(f"{lock} by {attack}")
        print(f"{lock:8}{cells}  {label(min(rates))}/{their_label}", flush=True)
    for reason, cases in reasons.items():
        print(f"- {', '.join(cases)}: {reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=float, default=2, help="seconds for each attack")
    seconds = parser.parse_args().time
    require_shared()
    print(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for circuit in PAPER:
            print_table(circuit, seconds, Path(folder))


if __name__ == "__main__":
    main()
