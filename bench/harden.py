"""What `harden` and its locks buy: audits beside plain locks, growth, and placement."""

import argparse
import random
import re
import statistics
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from common import BUILD, DATA, ROOT, Word, abc, keylens, require_shared, run

ORIGINALS = {
    "b14": DATA / "mapped/b14.bench",
    "b15": DATA / "mapped/b15.bench",
    "c7552": DATA / "original/iscas85/c7552.bench",
    "c6288": DATA / "original/iscas85/c6288.bench",
    "des": DATA / "original/mcnc/des.bench",
    "fir": DATA / "original/openabc/fir.bench",
    "aes": DATA / "original/openabc/aes.bench",
}
OVERHEAD = 25
PARTS = ["harden", "audit", "plain", "growth", "placement", "masking"]
UNTUNED = """iscas85/c1908 iscas85/c2670 iscas85/c6288 iscas89/s5378 iscas89/s9234 itc99/b12_opt_C
mcnc/dalu mcnc/des""".split()
RETRAINING = {
    "rate": 0.002, "least_scale": 20, "most_scale": 40, "last_window": 4000,
    "gates": 45, "wires": 45, "unified": 10, "near": 0, "xor": 0, "mux": 0,
}  # fmt: skip


def figures(result: Any) -> str:
    if not result or result["error_rate"] is None:
        return "no result"
    if result["equivalent"]:
        return "proved equivalent"
    return f"error rate {result['error_rate']:.1%}, distance {result['hamming_distance']:.3%}"


class Experiment:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.folder: Path = arguments.folder
        self.circuits: list[str] = arguments.circuits or list(ORIGINALS)
        self.threads: list[Word] = ["--threads", arguments.threads]

    def harden(self) -> None:
        for name in self.circuits:
            locked = self.folder / f"{name}.bench"
            limits: list[Word] = ["--max-overhead", OVERHEAD, "--time", self.arguments.harden_time]
            done = keylens("harden", ORIGINALS[name], *limits, "-o", locked, *self.threads)
            found = done.json
            keylens("convert", locked, "--key", f"@{locked}.key", "-o", self.folder / "open.blif")
            keylens("convert", ORIGINALS[name], "-o", self.folder / "original.blif")
            proved = "are equivalent" in abc("cec original.blif open.blif", self.folder).output
            print(
                f"{name}: {found['scheme']}, {found['key_bits']} bits,"
                f" area {found['area_overhead']:+.1%}, depth {found['depth_overhead']:+.1%},"
                f" in {done.seconds:.0f} s ({done.cpu_seconds:.0f} s of CPU time);"
                f" ABC {'proves' if proved else 'DOES NOT PROVE'} the key;"
                f" {found['verdict']}, {figures(found)};"
                f" with no netlist {figures(found['ceiling'])}"
            )

    def report_audit(self, label: str, name: str, locked: Path, seconds: float) -> None:
        choices: list[Word] = ["--time", seconds, "--seed", random.getrandbits(32), *self.threads]
        done = keylens("audit", locked, "--oracle", ORIGINALS[name], *choices)
        found = done.json
        judged = [a for a in found["attacks"] if a["error_rate"] is not None]
        keys = [a for a in judged if not a["keyless"]]
        key = min(keys, key=lambda a: (not a["equivalent"], a["hamming_distance"]))
        print(
            f"{label}: {found['verdict']} after {done.seconds:.1f} s"
            f" ({done.cpu_seconds:.1f} s of CPU time); best circuit {figures(found)};"
            f" best key, by {key['attack']}, {figures(key)}"
        )

    def audit(self) -> None:
        for name in self.circuits:
            self.report_audit(name, name, self.folder / f"{name}.bench", self.arguments.time)

    def lock(self, original: Path, scheme: str, *options: Word) -> tuple[Path, Any]:
        locked = self.folder / "trial.bench"
        choices: list[Word] = ["--scheme", scheme, *options, "--seed", 1, *self.threads]
        return locked, keylens("lock", original, *choices, "-o", locked).json

    def plain(self) -> None:
        """Each scheme as large as the same overhead allows."""
        for name in self.circuits:
            for scheme in self.arguments.schemes:
                scale, area = 5.0, 0.0
                while not 0.96 * OVERHEAD <= area <= OVERHEAD:
                    locked, made = self.lock(ORIGINALS[name], scheme, "--scale", scale)
                    area = 100 * made["area_overhead"]
                    scale *= random.uniform(0.96, 1) * OVERHEAD / area
                label = f"{name} {scheme}, {made['key_bits']} bits, area +{area:.1f}%"
                self.report_audit(label, name, locked, self.arguments.time)

    def growth(self) -> None:
        name = self.circuits[0]
        for bits in self.arguments.bits:
            locked, made = self.lock(ORIGINALS[name], "redact", "--bits", bits)
            print(f"{name} redact, {bits} bits, area {made['area_overhead']:+.1%}")
            for attack in ["sat", "refine", "relearn"]:
                choices: list[Word] = ["--attack", attack, "--time", self.arguments.time]
                done = keylens(
                    "attack", locked, "--oracle", ORIGINALS[name], *choices, "--threads", 1
                )
                print(f"  {attack}: {done.cpu_seconds:.2f} s of CPU time, {figures(done.json)}")

    def retrain(self, aware: int) -> Path:
        model, corpus = self.folder / f"aware{aware}.safetensors", self.folder / "corpus"
        if not model.exists():
            run(sys.executable, "-B", ROOT / "scripts/training/gnn_corpus.py", corpus, "--small")
            steps = self.arguments.steps
            settings = RETRAINING | {"aware": aware, "validate_every": steps}
            choices: list[Word] = [f"--set={key}={value}" for key, value in settings.items()]
            choices += ["--model", ROOT / "models/gnn.safetensors", "--steps", steps, "-o", model]
            data: list[Word] = [corpus / "training", "--validate", corpus / "validation"]
            keylens("train", "gnn", *data, *choices, *self.threads)
        return model

    def guess(self, original: Path, locked: Path, *model: Word) -> Any:
        key = self.folder / "guess.key"
        keylens("attack", locked, "--attack", "gnn", "--key-out", key, *model, *self.threads)
        keys: list[Word] = ["--key", f"@{key}", "--true-key", f"@{locked}.key"]
        return keylens("verify", locked, "--oracle", original, *keys).json

    def placement(self) -> None:
        """The networks saw no circuit of these families."""
        names = self.arguments.circuits or ["b14", "b15", "b17", "b20", "b21", "b22"]
        models = {"random": self.retrain(0), "attack-aware": self.retrain(100)}
        print("Percent: trivial baseline, shipped, retrained; the last one's Hamming distance")
        for scheme in ["camo-gate", "camo-wire", "camo-unified"]:
            for placement, model in models.items():
                rows = []
                for original in (DATA / f"mapped/{name}.bench" for name in names):
                    locked, _ = self.lock(original, scheme, "--scale", 30, "--placement", placement)
                    shipped = self.guess(original, locked)["precision"]
                    last = self.guess(original, locked, "--model", model)
                    trivial = baseline(locked)
                    rows.append((trivial, shipped, last["precision"], last["hamming_distance"]))
                means = [100 * statistics.mean(column) for column in zip(*rows, strict=True)]
                lead = means[2] - means[0]
                print(scheme, placement, *(f"{mean:.1f}" for mean in means), f"lead {lead:.1f}")

    def masking(self) -> None:
        """On circuits that had no part in the design of the placement."""
        print("Each attack for 5 s on one thread: the circuits that it leaves, and their distances")
        for scheme, scale in [("xor", 25), ("lut", 10)]:
            for placement in ["random", "fault-impact", "masking"]:
                left: dict[str, list[float]] = {"refine": [], "audit": []}
                for original in (DATA / f"original/{name}.bench" for name in UNTUNED):
                    locked, _ = self.lock(
                        original, scheme, "--scale", scale, "--placement", placement
                    )
                    target: list[Word] = [locked, "--oracle", original, "--time", 5, "--threads", 1]
                    for name, distances in left.items():
                        command = ["audit"] if name == "audit" else ["attack", "--attack", name]
                        distances.append(keylens(*command, *target).json["hamming_distance"])
                for name, distances in left.items():
                    print(
                        f"{scheme} {scale}%, {placement}, {name}:"
                        f" {sum(distance >= 0.001 for distance in distances)} at 0.1% or more,"
                        f" mean {statistics.mean(distances):.2%};",
                        *(f"{distance:.2%}" for distance in distances),
                    )


def read_bench(path: Path) -> tuple[list[str], list[str], dict[str, tuple[str, list[str]]]]:
    """The inputs, the outputs, and each gate's kind and fan-ins, after those."""
    text = path.read_text()
    gates = {
        net: (kind.upper(), re.findall(r"[^\s(),]+", pins))
        for net, kind, pins in re.findall(r"(?m)^(\S+) = (\w+)(.*)", text)
    }
    order = TopologicalSorter({net: pins for net, (_, pins) in gates.items()}).static_order()
    inputs, outputs = (re.findall(rf"(?m)^{word}\((.*)\)", text) for word in ("INPUT", "OUTPUT"))
    return inputs, outputs, {net: gates[net] for net in order if net in gates}


def baseline(locked: Path) -> float:
    """The precision of the commonest visible gate and of the deepest driver that is no tie."""
    inputs, _, gates = read_bench(locked)
    names = [net for net in inputs if net.startswith("keyinput")]
    key = dict(zip(names, Path(f"{locked}.key").read_text().strip(), strict=True))
    depth = dict.fromkeys(inputs, 0)
    for net, (kind, pins) in gates.items():
        depth[net] = max(depth[pin] for pin in pins) + (kind != "MUX") if pins else -1
    muxes = {net: pins for net, (kind, pins) in gates.items() if kind == "MUX"}
    read = {pin for pins in muxes.values() for pin in pins}
    kinds = [kind for net, (kind, _) in gates.items() if net not in read]
    counts = {kind: kinds.count(kind) for kind in set(kinds)}
    layers: dict[str, list[str]] = {}
    for net, pins in muxes.items():
        layers.setdefault(pins[0], []).append(net)
    right = []
    for root in (nets[0] for nets in layers.values() if len(nets) == 1):
        options, true = [root], root
        while all(net in muxes for net in options) and sorted(set(options)) == sorted(
            layers[muxes[options[0]][0]]
        ):
            options = [pin for net in options for pin in muxes[net][1:]]
            true = muxes[true][1 + int(key[muxes[true][0]])]
        wired = any(depth[net] < 0 for net in options)
        merits = [depth[net] if wired else counts.get(gates[net][0], 0) for net in options]
        best = [net for net, merit in zip(options, merits, strict=True) if merit == max(merits)]
        right.append(best.count(true) / len(best))
    return statistics.mean(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default: all")
    parser.add_argument("--circuits", nargs="+")
    parser.add_argument("--folder", type=Path, default=BUILD / "hardened", help="keeps the files")
    parser.add_argument("--time", type=float, default=600, help="of each audit or attack")
    parser.add_argument("--harden-time", type=float, default=180)
    parser.add_argument("--schemes", nargs="+", default=["xor", "lut", "camo-unified", "redact"])
    parser.add_argument("--bits", nargs="+", type=int, default=[32, 48, 64, 80, 96, 128, 430])
    parser.add_argument("--steps", type=int, default=600, help="of each retraining")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    require_shared()
    arguments.folder = arguments.folder.resolve()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts or PARTS:
        print(f"\n{part}", flush=True)
        getattr(Experiment(arguments), part)()


if __name__ == "__main__":
    main()
