"""`predict`: the time from file to label, and the accuracy of its model and of plainer ones."""

import argparse
import json
import random
import sqlite3
import statistics
import tempfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

from common import BUILD, DATA, Word, keylens, require_shared

TARGET_MILLISECONDS = 10
VERDICTS = ["unsafe", "semi-safe", "resisted"]
LOCKS = [
    ("ble", "--bits", 32),
    ("xor", "--bits", 128),
    ("rnd-cycle", "--scale", 10),
    ("lut", "--scale", 10),
    ("camo-unified", "--scale", 10),
    ("lut", "--scale", 50),
    ("camo-gate", "--scale", 50),
]
MODELS: dict[str, list[str]] = {
    "forest": [],
    "balanced": ["--set", "balanced=1"],
    "tree": ["--set", "trees=1"],
    "paper": ["--set", "trees=1", "--set", "functional=0"],
}


def print_times(folder: Path) -> None:
    print(f"c6288 from process start to exit, median of 31; the target is {TARGET_MILLISECONDS} ms")
    original, locked = DATA / "original/iscas85/c6288.bench", folder / "locked.bench"
    for scheme, unit, size in LOCKS:
        keylens("lock", original, "--scheme", scheme, unit, size, "--seed", 1, "-o", locked)
        runs = [keylens("predict", locked) for _ in range(31)]
        answer = runs[0].json
        print(
            f"{scheme:13}{answer['features']['key_bits']:6.0f} key bits"
            f"{answer['features']['gates']:7.0f} gates"
            f"{1000 * statistics.median(run.seconds for run in runs):7.1f} ms"
            f"{1000 * statistics.median(run.cpu_seconds for run in runs):7.1f} of CPU"
            f"  {answer['label']}"
        )


def is_sealed(family: str) -> bool:
    """About a quarter of the families, kept from the choice of features and settings."""
    return zlib.crc32(family.encode()) % 4 == 0


def copy_families(results: Path, copy: Path, sealed: bool) -> Path:
    with closing(sqlite3.connect(results)) as source, closing(sqlite3.connect(copy)) as part:
        source.backup(part)
        for circuit, family in part.execute("SELECT circuit, family FROM circuits").fetchall():
            if is_sealed(family) != sealed:
                part.execute("DELETE FROM runs WHERE circuit = ?", (circuit,))
        part.commit()
    return copy


def print_exams(exams: list[dict[str, Any]]) -> None:
    for exam in exams:
        if exam["cases"]:
            print(
                f"{exam['protocol']:9}{exam['left_out'] or exam['task']:13}{exam['cases']:5} cases"
                f"{exam['accuracy']:7.1%} right, balanced{exam['balanced_accuracy']:7.1%};"
                f" majority{exam['baseline']:7.1%},{exam['balanced_baseline']:7.1%}"
                f"  {exam['confusion']}"
            )


def print_accuracies(results: Path, models: list[str], folder: Path) -> None:
    print("\nA matrix has a row for each true label: unsafe, semi-safe, safe.")
    rest = copy_families(results, folder / "rest.db", sealed=False)
    sealed = copy_families(results, folder / "sealed.db", sealed=True)
    for model in models:
        print(f"\n{model}", flush=True)
        options = ["-o", str(folder / f"{model}.safetensors"), *MODELS[model]]
        print_exams(keylens("train", "madeline", results, *options).json["exams"])
        options = ["-o", str(folder / "rest.safetensors"), *MODELS[model], "--protocol", "none"]
        checked = keylens("train", "madeline", rest, *options, "--validate", sealed)
        print_exams(checked.json["exams"][:1])


def print_second_opinions(results: Path, seconds: float, count: int, folder: Path) -> None:
    """No predictor can agree with the labels much more often than the audit itself does."""
    print(f"\n{count} cases of each label, audited again for {seconds:g} s under another seed")
    parts = json.loads(results.with_suffix(".json").read_text())["parts"]
    files = {Path(c["file"]).stem: results.parent / c["file"] for c in parts[0]["circuits"]}
    with closing(sqlite3.connect(results)) as database:
        cases = database.execute(
            "SELECT verdict, circuit, lock, size, seed FROM results WHERE size GLOB '*%'"
            " GROUP BY circuit, lock, size, seed HAVING count(*) = 1 AND attack = 'audit'"
        ).fetchall()
    locked = folder / "again.bench"
    for label in VERDICTS:
        verdicts = []
        drawn = random.Random(1).sample([case for case in cases if case[0] == label], count)
        for _, circuit, lock, size, seed in drawn:
            scheme, *flags = lock.split()
            how = ["--scheme", scheme, "--scale", size, *(f"--{flag}" for flag in flags)]
            keylens("lock", files[circuit], *how, "--seed", seed, "-o", locked)
            budget: list[Word] = ["--time", seconds, "--threads", 1, "--seed", 1000]
            audit = keylens("audit", locked, "--oracle", files[circuit], *budget)
            verdicts.append(audit.json["verdict"])
        print(f"{label:10}", [verdicts.count(verdict) for verdict in VERDICTS], flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=BUILD / "labels/labels.db")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--again", type=float, metavar="S", help="only audit some cases again")
    parser.add_argument("--count", type=int, default=40, help="of those cases, for each label")
    arguments = parser.parse_args()
    require_shared()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.again:
            print_second_opinions(arguments.results, arguments.again, arguments.count, Path(folder))
            return
        print_times(Path(folder))
        if arguments.results.exists():
            print_accuracies(arguments.results, arguments.models, Path(folder))
        else:
            print(f"Accuracy: skipped, since {arguments.results} is absent; scripts/label makes it")


if __name__ == "__main__":
    main()
