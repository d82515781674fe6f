"""Random simulation on one thread beside ABC's `&sim`, at the block size that suits ABC best."""

import tempfile
from pathlib import Path

from common import BUILD, DATA, abc, keylens, require_shared, run

PATTERNS = 1 << 22


def abc_seconds(folder: Path, words: int) -> float:
    """ABC's words hold 32 patterns; the time to load the circuit is taken off."""
    load = "read circuit.bench; strash; &get"
    whole = abc(f"{load}; &sim -W {words} -F {PATTERNS // 32 // words} -T 1000", folder)
    assert "Error" not in whole.output, whole.output
    return whole.cpu_seconds - abc(load, folder).cpu_seconds


def main() -> None:
    require_shared()
    for name in ["b14", "b17"]:
        circuit = DATA / f"mapped/{name}.bench"
        work = keylens("info", circuit).json["gates"] * PATTERNS / 1e9
        ours = min(run(BUILD / "bench_simulation", circuit, PATTERNS).json for _ in range(3))
        with tempfile.TemporaryDirectory() as folder:
            # `&sim` refuses a circuit with no flip-flop.
            flop = "OUTPUT(spare_q)\nINPUT(spare_d)\nspare_q = DFF(spare_d)\n"
            Path(folder, "circuit.bench").write_text(circuit.read_text() + flop)
            theirs = min(abc_seconds(Path(folder), words) for words in [8, 32, 128])
        print(
            f"{name}: keylens {work / ours:.0f}, ABC {work / theirs:.0f} G gate-patterns/s: "
            f"{theirs / ours:.1f}x (target 2x)"
        )


if __name__ == "__main__":
    main()
