"""Time and memory to lock b18 and prove the key, for each scheme."""

import tempfile
from pathlib import Path

from common import DATA, keylens, require_shared

CLASSIC = ["xor", "mux", "and-or", "lut", "dmux", "unsail", "rnd-cycle", "rd-cycle"]
POINT_FUNCTIONS = ["sarlock", "antisat", "ttlock", "sfll-hd", "cac", "ble"]
CASES = [
    *([scheme, "--bits", "1024"] for scheme in CLASSIC),
    *([scheme, "--bits", "128"] for scheme in POINT_FUNCTIONS),
    ["xor", "--bits", "1024", "--placement", "fault-impact"],
    ["xor", "--bits", "1024", "--placement", "fault-impact", "--max-depth-overhead", "0"],
    ["dmux", "--scale", "20", "--max-depth-overhead", "5"],
]


def main() -> None:
    require_shared()
    original = DATA / "original/itc99/b18_opt_C.bench"
    print(f"{'b18':68}{'CPU s':>7}{'MB':>6}{'area':>9}{'depth':>9}")
    with tempfile.TemporaryDirectory() as folder:
        locked = Path(folder, "locked.bench")
        for case in CASES:
            run = keylens("lock", original, "--scheme", *case, "--seed", 1, "-o", locked)
            area, depth = run.json["area_overhead"], run.json["depth_overhead"]
            costs = f"{run.cpu_seconds:7.2f}{run.megabytes:6.0f}{area:+9.1%}{depth:+9.1%}"
            print(f"{' '.join(case):68}{costs}", flush=True)


if __name__ == "__main__":
    main()
