"""Reading speed and memory beside ABC and Yosys. Arguments choose among STYLES; with `yosys`,
Yosys gets the million gates too, which takes it minutes."""

import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from common import DATA, Run, abc, keylens, run

INPUTS = 1000
STYLES = ("cells", "primitives", "assigns", "chain")
LIBRARY = "/usr/share/qflow/tech/osu035/osu035_stdcells.lib"
CELLS = {"and": "AND2X1", "nand": "NAND2X1", "or": "OR2X1", "nor": "NOR2X1", "xor": "XOR2X1"}
SYMBOLS = {
    "and": "{} & {}",
    "nand": "~{} & {}",
    "or": "{} | {}",
    "nor": "~{} & ~{}",
    "xor": "{} ^ {}",
}


def lines(gates: int, style: str) -> Iterator[str]:
    """Layers of 1,000 gates, each also reading any earlier net; or one chain. No gate is dead."""
    rng = random.Random(1)
    step = 1 if style == "chain" else INPUTS
    nets = range(INPUTS + gates)
    yield f"module big ({', '.join(f'n{net}' for net in [*nets[:INPUTS], *nets[-step:]])});\n"
    for net in nets:
        role = "input" if net < INPUTS else "wire" if net < len(nets) - step else "output"
        yield f"  {role} n{net};\n"
    for net in nets[INPUTS:]:
        kind = rng.choice(list(CELLS))
        a, b = f"n{net - step}", f"n{rng.randrange(net - step + 1)}"
        if style == "cells":
            yield f"  {CELLS[kind]} U{net} (.A({a}), .B({b}), .Y(n{net}));\n"
        elif style == "assigns":
            yield f"  assign n{net} = {SYMBOLS[kind].format(a, b)};\n"
        else:
            yield f"  {kind} (n{net}, {a}, {b});\n"
    yield "endmodule\n"


def fastest(measure: Callable[[], Run], repeats: int) -> Run:
    return min((measure() for _ in range(repeats)), key=lambda done: done.cpu_seconds)


def figures(done: Run) -> str:
    return (
        f"{done.cpu_seconds:7.3f} s {done.megabytes:5.0f} MB"
        if not done.code
        else "          failed "
    )


def compare(path: Path, gates: int, style: str) -> bool:
    with path.open("w") as file:
        file.writelines(lines(gates, style))
    cells = style == "cells"
    ours = fastest(partial(keylens, "info", path, *(["--liberty", LIBRARY] if cells else [])), 2)
    assert ours.json["gates"] >= gates
    script = f"read_lib -w {LIBRARY}; read_verilog -m {path}" if cells else f"read_verilog {path}"
    peer = abc(f"{script}; print_stats")
    peer.code = peer.code or int("i/o" not in peer.output)
    row = f"{style:10} {gates:9,} | {figures(ours)} | {figures(peer)}"
    if gates < 10**6 and cells or "yosys" in sys.argv:
        row += f" | {figures(run('yosys', '-q', '-p', f'read_verilog {path}'))}"
    print(row, flush=True)
    return (
        ours.cpu_seconds <= 2
        and ours.megabytes <= 500
        and (bool(peer.code) or 2 * ours.cpu_seconds <= peer.cpu_seconds)
    )


def main() -> None:
    print(f"{'CPU time, peak memory':20} | {'keylens info':18} | {'ABC':18} | Yosys")
    with tempfile.TemporaryDirectory() as folder:
        met = [
            compare(Path(folder) / "big.v", gates, style)
            for style in [s for s in STYLES if s in sys.argv] or STYLES
            for gates in (10**5, 10**6)
        ]
    source = DATA / "mapped/b17.bench"
    if source.exists():
        ours, peer = (
            fastest(partial(keylens, "info", source), 5),
            fastest(partial(abc, f"read {source}"), 5),
        )
        start = fastest(partial(abc, "quit"), 5)
        row = f"{'b17.bench':20} | {figures(ours)} | {figures(peer)}"
        print(f"{row}, of which {start.cpu_seconds:.3f} s to start")
        met.append(ours.cpu_seconds <= peer.cpu_seconds)
    print("targets met" if all(met) else "a target is MISSED")


if __name__ == "__main__":
    main()
