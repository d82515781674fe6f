"""CoLA's speed, and its accuracy on scripts/label's study. Arguments pick the parts."""

import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from common import BUILD, DATA, Word, keylens, require_shared, run

CIRCUIT = DATA / "original/host15/c7552.bench"
LABELS = BUILD / "labels/labels.db"
STRANGERS = """itc99/b01_opt_C.bench itc99/b06_opt_C.bench epfl/arbiter.aig epfl/voter.aig
mcnc/mainpla.bench openabc/iir.bench iscas89/s35932.bench""".split()
TRAININGS = {
    # These two have the settings of scripts/train-cola.
    "features": "--set pictures=0 --set patience=0 --steps 150 --protocol family",
    "cola": "--protocol family --protocol lock",
    # The paper's protocol rewards remembering each netlist, which takes longer.
    "cola for the paper's protocol": "--steps 3000 --set label=4 --set ablation=1 --protocol paper",
}
TARGETS = {("paper", "label"): " (target 97.3%)", ("lock", "label"): " (the paper has 80%)"}


def speed() -> None:
    for isa in ["ALL", "AVX2"]:
        command: list[Word] = ["env", f"DNNL_MAX_CPU_ISA={isa}", BUILD / "bench_cola", CIRCUIT]
        runs = [run(*command).json for _ in range(3)]
        fp32, int8 = (min(times[name] for times in runs) for name in ["fp32", "int8"])
        print(
            f"one picture, instructions {isa}: fp32 {fp32 * 1e3:.3f} ms, "
            f"int8 {int8 * 1e3:.3f} ms: {fp32 / int8:.1f}x (target 2x)"
        )
    for options in ["--model cola", "--model cola --fp32", "--model features"]:
        answers = [keylens("recommend", CIRCUIT, "--estimate", *options.split()) for _ in range(31)]
        assert all(answer.json["ranking"] for answer in answers)
        median = statistics.median(answer.seconds for answer in answers)
        print(f"c7552 from file to answer, {options}: {median * 1e3:.1f} ms (target 30)")


def overheads() -> None:
    """Estimated against true area, on circuits of families that the shipped models never saw."""
    errors: dict[str, list[float]] = {"cola": [], "features": []}
    with tempfile.TemporaryDirectory() as folder:
        for name in STRANGERS:
            circuit = DATA / "original" / name
            rankings = {
                model: keylens("recommend", circuit, "--estimate", "--model", model).json["ranking"]
                for model in errors
            }
            for scheme in ["xor", "sarlock", "lut", "camo-gate"]:
                words: list[Word] = ["--scheme", scheme, "--scale", 10, "--seed", 1]
                locked = keylens("lock", circuit, *words, "-o", Path(folder, f"{scheme}.bench"))
                for model, ranking in rankings.items():
                    row = next(r for r in ranking if (r["lock"], r["size"]) == (scheme, "10%"))
                    errors[model].append(
                        abs(row["area_overhead"] / locked.json["area_overhead"] - 1)
                    )
    for model, found in errors.items():
        print(f"{model}: the median overhead of {len(found)} is {statistics.median(found):.0%} off")


def print_confusion(exam: Any) -> None:
    rows, names = exam["confusion"], exam["classes"]
    shown = [i for i in range(len(names)) if any(rows[i]) or any(row[i] for row in rows)]
    print(f"{'':16}" + "".join(f"{names[i]:>13}" for i in shown))
    for truth in shown:
        print(f"{names[truth]:>16}" + "".join(f"{rows[truth][i]:13}" for i in shown))


def print_report(report: Any) -> None:
    for exam in report["exams"]:
        if not exam["cases"]:
            continue
        task = exam["left_out"] or exam["task"]
        print(
            f"{exam['protocol']}, {task}: {exam['accuracy']:.1%} of {exam['cases']}"
            f"{TARGETS.get((exam['protocol'], task), '')}, "
            f"balanced {exam['balanced_accuracy']:.1%}; majority {exam['baseline']:.1%}"
        )
        print_confusion(exam)
    for score in report["validation"]:
        if score["task"].startswith("unseen"):
            print(
                f"{score['task']}: {score['accuracy']:.1%} of {score['samples']} within 0.05 "
                f"(target 90%), mean excess {score['loss']:.3f}; "
                f"{score['baseline_rule']} {score['baseline']:.1%}"
            )


def accuracy() -> None:
    if not LABELS.exists():
        print("accuracy: skipped, since scripts/label has not run")
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, options in TRAININGS.items():
            words: list[Word] = ["--set", "largest=25", "--threads", 1, *options.split()]
            training = keylens("train", "cola", LABELS, *words, "-o", Path(folder, "model"))
            print(f"\n{name}, after {training.cpu_seconds:.0f} core-seconds:")
            print_report(training.json)


def main() -> None:
    require_shared()
    for part in [speed, overheads, accuracy]:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()


if __name__ == "__main__":
    main()
