"""What --report adds to an audit of 80,000 key bits: seconds, and the page's size."""

import tempfile
from pathlib import Path

from common import keylens
from designs import write_design

MAX_SECONDS, MAX_KILOBYTES = 3, 100


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        original, locked, page = (Path(folder) / name for name in ("o.bench", "l.bench", "r.html"))
        write_design(original, 20_000, deep=False)
        size = ("--scheme", "camo-unified", "--scale", 57, "--seed", 1)
        bits = keylens("lock", original, *size, "-o", locked).json["key_bits"]
        done = keylens("audit", locked, "--oracle", original, "--time", 8, "--report", page)
        outside = done.seconds - done.json["seconds"]
        kilobytes = page.stat().st_size / 1000
    print(f"{bits:,} key bits: {outside:.2f} s to read and report, {kilobytes:.0f} kB")
    met = outside <= MAX_SECONDS and kilobytes <= MAX_KILOBYTES
    print("targets met" if met else "a target is MISSED")


if __name__ == "__main__":
    main()
