"""Reads every shared netlist, or those that match the argument, and has ABC prove keylens's
readings and conversions equivalent."""

import itertools
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import BUILD, DATA, keylens, require_shared, table

SUFFIXES = (".bench", ".v", ".blif", ".aig", ".aag")
FLIP_FLOP = DATA / "quirks/dff_cell.v"
CONVERTED = (
    "locked/host15/toc13mux/c432_enc05.bench",
    "original/host15/c7552.bench",
    "quirks/ctrl.blif",
    "quirks/gen_c432_lut.bench",
    "quirks/b01_dff.bench",
    "quirks/ttlock_stripped_bus_escaped.v",
    "original/host15/c2670.bench",
    "original/itc99/b06_opt_C.bench",
)
UNPAIRED = "read, but no peer reads it or pairs its ports"
MUX_CALL = re.compile(r"=\s*mux\s*\(([^,]*),([^,]*),([^)]*)\)", re.IGNORECASE)


def refusal(*arguments: str | Path) -> str:
    """What keylens says where it fails; empty where it does not."""
    done = subprocess.run(
        [BUILD / "keylens", *arguments, "--quiet"], capture_output=True, text=True
    )
    return done.stderr.strip() if done.returncode else ""


def includes(source: Path) -> list[str | Path]:
    return (
        ["--include", FLIP_FLOP]
        if source.suffix == ".v" and {"rane", "iscas89"} & set(source.parts)
        else []
    )


def reference(source: Path, work: Path) -> Path | None:
    """The file in a form that ABC reads rightly, made without keylens."""
    if source.suffix == ".bench":
        swapped = work / "reference.bench"
        swapped.write_text(
            MUX_CALL.sub(r"= mux(\1,\3,\2)", source.read_text()).replace("= dff", "= DFF")
        )
        return swapped
    if source.suffix == ".aig" or (
        source.suffix == ".blif" and ".subckt" not in source.read_text()
    ):
        return source
    read = {".aag": "read_aiger", ".blif": "read_blif", ".v": "read_verilog"}[source.suffix]
    extra = f"read_verilog {FLIP_FLOP};" if includes(source) else ""
    # Without the submodules' names, flip-flops are called as keylens calls them.
    script = (
        f"{extra} {read} {source}; hierarchy -check -auto-top; proc -noopt; flatten; techmap; "
        "rename -hide w:DFF_*.*; setattr -set keep 1 t:$_DFF*; opt_clean; "
        f"write_blif {work}/reference.blif"
    )
    done = subprocess.run(["yosys", "-q", "-p", script], capture_output=True)
    return None if done.returncode else work / "reference.blif"


def compare(first: Path, second: Path) -> str:
    done = subprocess.run(
        ["berkeley-abc", "-s", "-q", f"cec {first} {second}"],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if "are equivalent" in done.stdout:
        return "proved"
    return "DIFFERENT" if "NOT EQUIVALENT" in done.stdout else UNPAIRED


def check_readings(sources: list[Path], work: Path) -> None:
    tally: Counter[str] = Counter()
    for source in sources:
        name = source.relative_to(DATA)
        if cause := refusal("convert", source, "-o", work / "ours.blif", *includes(source)):
            tally["refused"] += 1
            print(f"  refused: {cause.replace(f'{DATA}/', '')[:170]}")
            continue
        theirs = reference(source, work)
        result = compare(theirs, work / "ours.blif") if theirs else UNPAIRED
        if result == UNPAIRED and keylens("info", source, *includes(source)).json["cyclic"]:
            result = "read, but ABC refuses its loops"
        tally[result] += 1
        if result in ("DIFFERENT", UNPAIRED):
            print(f"  {result}: {name}")
    print(f"{len(sources)} netlists: {dict(tally)}")


def check_conversions(work: Path) -> None:
    """Takes circuits through every ordered pair of formats. ABC reads no ASCII AIGER, so that one
    is converted once more."""
    tally: Counter[str] = Counter()
    for name in CONVERTED:
        for first, second in itertools.permutations(SUFFIXES, 2):
            steps = [DATA / name, work / f"first{first}", work / f"second{second}"]
            steps += [work / "third.aig"] if second == ".aag" else []
            for source, target in itertools.pairwise(steps):
                assert not refusal("convert", source, "-o", target, "--plain-gates")
            result = compare(reference(steps[0], work) or steps[0], steps[-1])
            if result != "proved" and b"keylens-note" in steps[-1].read_bytes():
                assert not refusal("convert", steps[-1], "-o", work / "back.bench", "--plain-gates")
                result = compare(steps[0], work / "back.bench") + " once a noted port is read back"
            tally[result] += 1
            if not result.startswith("proved"):
                print(f"  {result}: {name} as {first}, then {second}")
    print(f"{tally.total()} conversions: {dict(tally)}")


def check_keys() -> None:
    rows = [row for row in table(DATA / "KEYS.tsv") if row["path"].endswith(".v")]
    proved = 0
    for row in rows:
        locked = DATA / row["path"]
        name = locked.stem.split("_")[0]
        places = (f"iscas89/verilog/{name}.v", f"host15/{name}.bench", f"iscas85/{name}.bench")
        original = next(path for place in places if (path := DATA / "original" / place).exists())
        done = keylens(
            "verify", locked, "--oracle", original, "--key", row["key"], *includes(locked)
        )
        proved += done.code == 0
        if done.code:
            print(f"  not proved: {row['path']}")
    print(f"{proved} of {len(rows)} Verilog keys proved")


def main() -> None:
    require_shared()
    pattern = sys.argv[1] if len(sys.argv) > 1 else ""
    sources = sorted(
        p for p in DATA.rglob("*") if p.suffix in SUFFIXES and re.search(pattern, str(p))
    )
    with tempfile.TemporaryDirectory() as folder:
        check_readings(sources, Path(folder))
        check_conversions(Path(folder))
    check_keys()


if __name__ == "__main__":
    main()
