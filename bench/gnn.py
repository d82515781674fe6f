"""The gnn's precision and speed, on locks and scores from tools that share no code with keylens."""

import argparse
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import Run, Word, keylens, require_shared, tool
from titan import CIRCUITS, SCALES, baseline, mapped

TASKS = {"gate": SCALES, "wire": SCALES, "near": SCALES, "unified": [30]}
SHIPPED_TARGETS = {"gate": 80, "wire": 90, "near": 85}
FOLD_TARGETS = {"gate": 92, "wire": 93, "unified": 85}
FOLD_SETTINGS = {"gates": 60, "wires": 20, "unified": 20, "near": 0, "xor": 0, "mux": 0}


@dataclass
class Experiment:
    folder: Path
    circuits: list[str]
    seed: int
    options: list[Word]  # for every run of keylens

    def camouflage(self, name: str, task: str, scale: int) -> Path:
        locked = self.folder / f"{name}-{task}-{scale}-{self.seed}.bench"
        scheme = ["wire", "--near"] if task == "near" else [task]
        if not locked.exists():
            choices: list[Word] = ["--scheme", *scheme, "--scale", scale, "--seed", self.seed]
            tool("camouflage.py", mapped(name), *choices, "-o", locked)
        return locked

    def attack(self, locked: Path, *options: Word) -> Run:
        key: list[Word] = ["--key-out", locked.with_suffix(".guess")]
        return keylens("attack", locked, "--attack", "gnn", *key, *options, *self.options)

    def precision(self, name: str, locked: Path, *options: Word) -> float:
        self.attack(locked, *options)
        key = f"@{locked.with_suffix('.guess')}"
        return 100 * float(tool("score.py", locked, mapped(name), "--key", key).json["precision"])

    def table(self, targets: dict[str, int], options: dict[str, list[Word]]) -> None:
        """`options` holds those of the attack on each circuit."""
        for task, target in targets.items():
            print(f"\n{task}: precision (trivial baseline) at", *(f"{s}%" for s in TASKS[task]))
            results = []
            for name in self.circuits:
                locks = [self.camouflage(name, task, scale) for scale in TASKS[task]]
                row = [(self.precision(name, f, *options[name]), 100 * baseline(f)) for f in locks]
                print(name, *(f"{found:6.1f} ({rule:.1f})" for found, rule in row), flush=True)
                results += row
            found, rule = map(statistics.mean, zip(*results, strict=True))
            print(f"mean {found:5.1f} ({rule:.1f}); target {target or 'none'}")

    def shipped(self) -> None:
        print("The shipped weights, which saw no circuit of these families")
        self.table(SHIPPED_TARGETS | {"unified": 0}, {name: [] for name in self.circuits})

    def train_without(self, name: str, steps: int) -> Path:
        model = self.folder / f"without-{name}-{steps}.safetensors"
        if not model.exists():
            others = [mapped(other) for other in CIRCUITS if other != name]
            settings = [f"--set={key}={value}" for key, value in FOLD_SETTINGS.items()]
            settings += ["--set=first_window=1000", "--set=last_window=4000", "--set=rate=0.007"]
            settings += [f"--set=validate_every={steps}", f"--steps={steps}"]
            done = keylens("train", "gnn", *others, *settings, "-o", model, *self.options)
            print(f"trained without {name} in {done.cpu_seconds:.0f} s of CPU time", flush=True)
        return model

    def folds(self, steps: int) -> None:
        print("The paper's protocol: trained from random weights on the other five circuits")
        models = {name: self.train_without(name, steps) for name in self.circuits}
        self.table(FOLD_TARGETS, {name: ["--model", model] for name, model in models.items()})

    def adaptation(self, seconds: float) -> None:
        print(f"case                one pass  with --time {seconds:g}")
        for name in self.circuits:
            for task in ("gate", "wire"):
                locked = self.camouflage(name, task, 30)
                plain = self.precision(name, locked)
                adapted = self.precision(name, locked, "--time", seconds)
                print(f"{name} {task} 30% {plain:15.1f} {adapted:9.1f}", flush=True)

    def speed(self) -> None:
        locked = self.camouflage("b17", "wire", 50)
        best = min((self.attack(locked) for _ in range(3)), key=lambda run: run.seconds)
        print(
            f"b17, 50% of the wires, file to key: {best.seconds:.2f} s (target 2), "
            f"{best.cpu_seconds:.2f} s of CPU time, {best.megabytes:.0f} MB (target 1024)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["speed", "shipped", "folds", "adaptation"]
    parser.add_argument("part", nargs="?", choices=parts, help="default: speed and shipped")
    parser.add_argument("--circuits", nargs="+", choices=CIRCUITS, default=CIRCUITS)
    parser.add_argument("--steps", type=int, default=800, help="of each fold's training")
    parser.add_argument("--time", type=float, default=15, help="seconds to adapt")
    parser.add_argument("--seed", type=int, default=7, help="of the camouflage under attack")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--keep", type=Path, help="a folder that keeps locks and models")
    args = parser.parse_args()
    require_shared()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        options: list[Word] = ["--threads", args.threads] if args.threads else []
        experiment = Experiment(folder, args.circuits, args.seed, options)
        if args.part in (None, "speed"):
            experiment.speed()
        if args.part in (None, "shipped"):
            experiment.shipped()
        if args.part == "folds":
            experiment.folds(args.steps)
        if args.part == "adaptation":
            experiment.adaptation(args.time)


if __name__ == "__main__":
    main()
