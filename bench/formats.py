"""Reads every shared netlist, and has ABC prove keylens's readings and conversions equivalent."""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import BUILD, DATA, keylens, require_shared, table

SUFFIXES = (".bench", ".v", ".blif", ".aig", ".aag")
FLIP_FLOP = DATA / "quirks/dff_cell.v"
MUX_CALL = re.compile(r"=\s*mux\s*\(([^,]*),([^,]*),([^)]*)\)", re.IGNORECASE)


def refusal(*arguments: str | Path) -> str:
    """What keylens says where it fails; empty where it does not."""
    done = subprocess.run([BUILD / "keylens", *arguments, "--quiet"], capture_output=True, text=True)
    return done.stderr.strip() if done.returncode else ""


def includes(source: Path) -> list[str | Path]:
    return ["--include", FLIP_FLOP] if source.parent.name == "rane" else []


def reference(source: Path, work: Path) -> Path | None:
    """The file in a form that ABC reads rightly, made without keylens."""
    if source.suffix == ".bench":
        swapped = work / "reference.bench"
        swapped.write_text(MUX_CALL.sub(r"= mux(\1,\3,\2)", source.read_text()))
        return swapped
    if source.suffix in (".blif", ".aig"):
        return source
    read = "read_aiger" if source.suffix == ".aag" else "read_verilog"
    extra = f"read_verilog {FLIP_FLOP};" if includes(source) else ""
    script = (f"{extra} {read} {source}; hierarchy -check -auto-top; proc; flatten; techmap; "
              f"opt_clean; write_blif {work}/reference.blif")
    done = subprocess.run(["yosys", "-q", "-p", script], capture_output=True)
    return None if done.returncode else work / "reference.blif"


def compare(first: Path, second: Path) -> str:
    done = subprocess.run(["berkeley-abc", "-s", "-q", f"cec {first} {second}"],
                          capture_output=True, text=True, errors="replace")
    if "are equivalent" in done.stdout:
        return "proved"
    return "DIFFERENT" if "NOT EQUIVALENT" in done.stdout else "no peer reads or pairs it"


def check_readings(sources: list[Path], work: Path) -> None:
    tally: Counter[str] = Counter()
    for source in sources:
        name = source.relative_to(DATA)
        if cause := refusal("convert", source, "-o", work / "ours.blif", *includes(source)):
            tally["refused"] += 1
            print(f"  refused: {cause.replace(f'{DATA}/', '')[:170]}")
            continue
        theirs = reference(source, work)
        result = compare(theirs, work / "ours.blif") if theirs else "no peer reads or pairs it"
        tally[result] += 1
        if result == "DIFFERENT" or (result != "proved" and "cyclic" not in name.parts):
            print(f"  {result}: {name}")
    print(f"{len(sources)} netlists: {dict(tally)}")


def check_keys() -> None:
    rows = [row for row in table(DATA / "KEYS.tsv") if row["path"].endswith(".v")]
    proved = 0
    for row in rows:
        locked = DATA / row["path"]
        folder = "iscas89" if includes(locked) else "iscas85"
        original = DATA / f"original/{folder}/verilog/{locked.stem.split('_')[0]}.v"
        done = keylens("verify", locked, "--oracle", original, "--key", row["key"], *includes(locked))
        proved += done.code == 0
        if done.code:
            print(f"  not proved: {row['path']}")
    print(f"{proved} of {len(rows)} Verilog keys proved")


def main() -> None:
    require_shared()
    pattern = sys.argv[1] if len(sys.argv) > 1 else ""
    sources = sorted(p for p in DATA.rglob("*") if p.suffix in SUFFIXES and re.search(pattern, str(p)))
    with tempfile.TemporaryDirectory() as folder:
        check_readings(sources, Path(folder))
    if not pattern:
        check_keys()


if __name__ == "__main__":
    main()
