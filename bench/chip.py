"""A BENCH netlist behind the --oracle-cmd protocol, simulated by the shared folder's own code."""

import importlib
import sys
from pathlib import Path

from common import SHARED


def serve(path: Path) -> None:
    sys.path.insert(0, str(SHARED / "tools"))
    score = importlib.import_module("score")
    circuit = importlib.import_module("bench").read(path)
    order = circuit.live_order()
    circuit.live_order = lambda: order
    batch: list[str] = []
    for line in sys.stdin:
        if line.strip():
            batch.append(line.strip())
            continue
        vars(score)["PATTERNS"] = len(batch)
        words = [int("".join(column), 2) for column in zip(*batch, strict=True)]
        columns = [f"{word:0{len(batch)}b}" for word in score.simulate(circuit, words)]
        print("\n".join(map("".join, zip(*columns, strict=True))), flush=True)
        batch = []


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
