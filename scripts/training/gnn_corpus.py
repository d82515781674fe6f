"""Builds the corpus of the shipped gnn: public and generated circuits under several recipes.

A file is named FAMILY.CIRCUIT.RECIPE.SUFFIX. The b14 and b15 families are left out. With --small
after the folder, it takes only the smaller circuits, under the area recipe.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import datapaths

SHARED = Path(os.environ.get("KEYLENS_SHARED", Path(__file__).resolve().parents[3] / "shared"))
LEFT_OUT = {"b14", "b15", "b14+b15"}
TOO_DEEP = {"div", "sqrt"}  # for ABC's amap
SMALLEST, LARGEST, LARGEST_VARIED = 100, 60_000, 10_000  # gates as the source has them
LARGEST_REWORKED, LARGEST_AS_DRAWN = 30_000, 2_500
GENERATED, GENERATED_VARIED = 96, 48
VALIDATION = {"b07", "c3540", "i10", "s9234", "spi"}  # families

GATES = {
    "ZERO": (0, "CONST0"), "ONE": (0, "CONST1"), "NOT": (2, "!a"), "BUF": (3, "a"),
    "NAND": (3, "!(a*b)"), "NOR": (3, "!(a+b)"), "AND": (4, "a*b"), "OR": (4, "a+b"),
    "XOR": (6, "a*!b+!a*b"), "XNOR": (6, "a*b+!a*!b"),
}  # fmt: skip
CELLS = GATES | {
    "NAND3": (4, "!(a*b*c)"), "NOR3": (4, "!(a+b+c)"), "NAND4": (5, "!(a*b*c*d)"),
    "NOR4": (5, "!(a+b+c+d)"), "AND3": (5, "a*b*c"), "OR3": (5, "a+b+c"),
    "AOI21": (4, "!(a*b+c)"), "OAI21": (4, "!((a+b)*c)"), "AOI22": (5, "!(a*b+c*d)"),
    "OAI22": (5, "!((a+b)*(c+d))"), "MUX": (6, "!a*b+a*c"),
}  # fmt: skip
RECIPES = {
    "area": (GATES, "dc2; dch; amap -m"),
    "reworked": (GATES, "balance; rewrite -z; refactor -z; dc2; dch; amap -m"),
    "light": (GATES, "balance; rewrite; amap -m"),
    "delay": (GATES, "dc2; map"),
    # amap -m may swap the pins of a MUX cell. Training needs the style, not the same function.
    "cells": (CELLS, "dc2; amap -m"),
}


def synthesise(source: Path, recipe: str, target: Path) -> None:
    cells, steps = RECIPES[recipe]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(source, Path(folder, f"in{source.suffix}"))
        Path(folder, "cells.genlib").write_text(
            "".join(
                f"GATE {name} {area} Y={function};"
                + (" PIN * UNKNOWN 1 999 1 0 1 0\n" if area else "\n")
                for name, (area, function) in cells.items()
            )
        )
        script = (
            f"read_library cells.genlib; read in{source.suffix}; strash; comb; {steps}; "
            "unmap; write_blif out.blif"
        )
        subprocess.run(["berkeley-abc", "-s", "-q", script], cwd=folder, capture_output=True)
        if Path(folder, "out.blif").exists():
            shutil.move(Path(folder, "out.blif"), target)
        else:
            print(f"left out {source.name}: ABC cannot map it by '{steps}'", file=sys.stderr)


def sources(folder: Path) -> Iterator[tuple[str, Path, int]]:
    """Each circuit's family, path and gate count."""
    with (SHARED / "data/MANIFEST.tsv").open() as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            path = Path(row["path"])
            repeated = path.parent.name in ("host15", "verilog") or path.stem.endswith("_opt")
            if path.parts[0] != "original" or repeated or row["family"] in LEFT_OUT | TOO_DEEP:
                continue
            if SMALLEST <= int(row["gates"]) <= LARGEST:
                yield row["family"], SHARED / "data" / path, int(row["gates"])
    for seed in range(GENERATED):
        path = folder / f"datapath{seed}.bench"
        path.write_text(datapaths.generate(seed, 4000))
        yield path.stem, path, 4000


def recipes_for(index: int, family: str, gates: int) -> list[str]:
    """Area recipes, which most designs get, outnumber the others, which take turns."""
    other = ["light", "delay", "cells"][index % 3]
    if family.startswith("datapath"):
        return ["area"] + [other] * (int(family.removeprefix("datapath")) < GENERATED_VARIED)
    return (
        ["area"] + ["reworked"] * (gates <= LARGEST_REWORKED) + [other] * (gates <= LARGEST_VARIED)
    )


def build(corpus: Path, small: bool) -> None:
    """Fills the folders `training` and `validation`, keeping the files that are there."""
    with tempfile.TemporaryDirectory() as scratch:
        for index, (family, path, gates) in enumerate(sources(Path(scratch))):
            if small and (gates > LARGEST_VARIED or (family.startswith("datapath") and index % 4)):
                continue
            folder = corpus / ("validation" if family in VALIDATION else "training")
            folder.mkdir(parents=True, exist_ok=True)
            for recipe in ["area"] if small else recipes_for(index, family, gates):
                target = folder / f"{family}.{path.stem}.{recipe}.blif"
                if not target.exists():
                    synthesise(path, recipe, target)
            if not small and path.suffix == ".bench" and gates <= LARGEST_AS_DRAWN:
                shutil.copyfile(path, folder / f"{family}.{path.stem}.source.bench")


if __name__ == "__main__":
    build(Path(sys.argv[1]), "--small" in sys.argv[2:])
