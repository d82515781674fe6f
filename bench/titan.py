"""Titan beside its paper. With no argument it times the GIN; the other parts train models first."""

import argparse
import graphlib
import json
import re
import statistics
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from common import BUILD, DATA, Word, keylens, require_shared, run, tool

CIRCUITS = ["b14", "b15", "b17", "b20", "b21", "b22"]
SCALES = [10, 30, 40, 50]

# Subgraphs a second in PyTorch on one thread of a Zen 5, at the top of each range: trains, infers.
PYTORCH = {22: (2600, 9103), 200: (260, 795)}

# The paper's precision in percent, by scale: Tables VIII, VII and IX.
PAPER = {
    "gate": {
        "b14": [73.39, 71.98, 59.75, 63.96],
        "b15": [55.87, 52.98, 62.38, 62.57],
        "b17": [59.23, 59.09, 57.42, 58.60],
        "b20": [54.42, 58.89, 70.52, 67.96],
        "b21": [75.27, 72.59, 63.25, 69.17],
        "b22": [59.57, 64.96, 62.39, 65.54],
    },
    "wire": {
        "b14": [71.51, 75.72, 70.25, 64.14],
        "b15": [85.76, 78.11, 78.66, 75.95],
        "b17": [91.87, 85.94, 78.60, 77.23],
        "b20": [85.49, 78.18, 75.68, 67.65],
        "b21": [86.61, 78.40, 75.73, 72.82],
        "b22": [88.44, 81.38, 77.19, 69.27],
    },
}
PAPER_UNIFIED = dict(zip(CIRCUITS, [70.93, 76.65, 78.44, 73.99, 76.05, 69.69], strict=True))
# On b14: Table III by the pins asked about together, and Table VI by the dummy drivers.
PAPER_LINKS = {1: 54.72, 3: 63.75}
PAPER_DUMMIES = {3: 67.43, 4: 40.12, 5: 47.61, 6: 39.05}


def mapped(name: str) -> Path:
    return DATA / "mapped" / f"{name}.bench"


def speed() -> None:
    first, *rows = map(json.loads, run(BUILD / "bench_titan", mapped("b14")).output.splitlines())
    print(
        f"The 6x128 GIN on one thread, whose best product runs at {first['matmul_gflops']} GFLOP/s"
    )
    print("subgraphs       nodes  computed  trains/s  x PyTorch  infers/s  x PyTorch (target 2)")
    for row in rows:
        trains, infers = PYTORCH[row["size"]]
        print(
            f"{row['graphs']:14} {row['nodes']:6.1f} {row['computed']:9.0%} {row['trains']:9}"
            f" {row['trains'] / trains:10.2f} {row['infers']:9} {row['infers'] / infers:10.2f}"
        )


@dataclass
class Experiment:
    folder: Path
    steps: int
    seed: int
    threads: list[Word]

    def train(self, left_out: str, **settings: float) -> Path:
        name = "-".join([left_out, *(f"{key}{value}" for key, value in settings.items())])
        model = self.folder / f"{name}.safetensors"
        if not model.exists():
            others = [mapped(other) for other in CIRCUITS if other != left_out]
            changes = [f"--set={key}={value}" for key, value in settings.items()]
            keylens(
                "train",
                "titan",
                *others,
                *changes,
                "--steps",
                self.steps,
                "-o",
                model,
                *self.threads,
            )
        return model

    def guess(self, locked: Path, model: Path | str) -> Path:
        """`model` is titan's, or the name of an attack that needs none."""
        key = locked.with_suffix(".guess")
        key.unlink(missing_ok=True)
        attack: list[Word] = ["titan", "--model", model] if isinstance(model, Path) else [model]
        keylens(
            "attack", locked, "--attack", *attack, "--time", 3600, "--key-out", key, *self.threads
        )
        return key

    def camouflage(self, name: str, scheme: str, scale: int) -> Path:
        locked = self.folder / f"{name}-{scheme}-{scale}.bench"
        choices: list[Word] = ["--scheme", scheme, "--scale", scale, "--seed", self.seed]
        tool("camouflage.py", mapped(name), *choices, "-o", locked)
        return locked

    def precision(self, locked: Path, name: str, model: Path | str) -> float:
        key = self.guess(locked, model)
        return 100 * float(
            tool("score.py", locked, mapped(name), "--key", f"@{key}").json["precision"]
        )

    def folds(self, names: list[str]) -> None:
        print("case             titan  baseline  paper")
        results: dict[str, list[tuple[float, float, float]]] = {}
        for name in names:
            model = self.train(name)
            cases = [
                (s, scale, p)
                for s in PAPER
                for scale, p in zip(SCALES, PAPER[s][name], strict=True)
            ]
            for scheme, scale, paper in [*cases, ("unified", 30, PAPER_UNIFIED[name])]:
                locked = self.camouflage(name, scheme, scale)
                row = (self.precision(locked, name, model), 100 * baseline(locked), paper)
                results.setdefault(scheme, []).append(row)
                print(f"{locked.stem:15}", *(f"{value:7.1f}" for value in row), flush=True)
        for scheme, rows in results.items():
            means = map(statistics.mean, zip(*rows, strict=True))
            print(f"mean {scheme:10}", *(f"{value:7.1f}" for value in means))

    def links(self) -> None:
        print("b14, 10% of the wires, hop size 2\npins together  titan  untied=0.7  paper")
        locked = self.camouflage("b14", "wire", 10)
        for links, paper in PAPER_LINKS.items():
            settings = {"hops": 2, "scale": 10, "links": links}
            plain = self.precision(locked, "b14", self.train("b14", **settings))
            untied = self.precision(locked, "b14", self.train("b14", **settings, untied=0.7))
            print(f"{links:13} {plain:6.1f} {untied:11.1f} {paper:6.1f}", flush=True)
        print(f"baseline {100 * baseline(locked):11.1f}")

    def dummies(self) -> None:
        """The outside camouflager has no choice of dummies, so keylens locks and scores here."""
        print("b14, 30% of the wires, hop size 2\ndummies  titan  guessing among nets  paper")
        for dummies, paper in PAPER_DUMMIES.items():
            locked = self.folder / f"b14-dummies{dummies}.bench"
            choices: list[Word] = ["--scale", 30, "--decoys", dummies, "--seed", self.seed]
            keylens("lock", mapped("b14"), "--scheme", "camo-wire", *choices, "-o", locked)
            key = self.guess(locked, self.train("b14", hops=2, scale=30, dummies=dummies))
            keys = ["--key", f"@{key}", "--true-key", f"@{locked}.key"]
            precision = keylens("verify", locked, "--oracle", mapped("b14"), *keys).json[
                "precision"
            ]
            print(
                f"{dummies:7} {100 * precision:6.1f} {100 / (dummies - 1):20.1f} {paper:6.1f}",
                flush=True,
            )


def baseline(locked: Path) -> float:
    """The precision, on a file of camouflage.py's, of the commonest gate and the deepest wire."""
    lines = re.findall(r"(\S+) = (\w+)(.*)", locked.read_text())
    kinds = {net: kind.upper() for net, kind, _ in lines}
    sources = {net: re.findall(r"[^\s(),]+", pins) for net, _, pins in lines}
    depth: dict[str, int] = {}
    for net in graphlib.TopologicalSorter(sources).static_order():
        deepest = max((depth[source] for source in sources.get(net, [])), default=0)
        depth[net] = {"MUX": deepest, "VDD": -1, "GND": -1}.get(kinds.get(net, ""), deepest + 1)
    roots = {pins[0]: net for net, pins in sources.items() if kinds[net] == "MUX"}
    counts = Counter(kinds.values())

    right = []
    for site in json.loads(Path(f"{locked}.truth.json").read_text()):
        options = [roots[f"keyinput{site['bits'][-1]}"]]
        for _ in site["bits"]:
            options = [source for mux in options for source in sources[mux][1:]]
        merits = [depth[net] if site["kind"] == "wire" else counts[kinds[net]] for net in options]
        right.append(merits.index(max(merits)) in site["right"])
    return statistics.mean(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="?", choices=["speed", "folds", "links", "dummies"], default="speed"
    )
    parser.add_argument("--circuits", nargs="+", choices=CIRCUITS, default=["b14", "b15", "b20"])
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1, help="of the camouflage under attack")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the models for the next run")
    args = parser.parse_args()
    require_shared()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        experiment = Experiment(
            folder, args.steps, args.seed, ["--threads", args.threads] if args.threads else []
        )
        if args.part == "speed":
            speed()
        elif args.part == "folds":
            experiment.folds(args.circuits)
        elif args.part == "links":
            experiment.links()
        else:
            experiment.dummies()


if __name__ == "__main__":
    main()
