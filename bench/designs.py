"""Generated designs of any size, unlike those that the attacks were tuned or trained on."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

WIDTH = 32
Word = list[str]


class Design:
    """Stages of adders, selectors, comparators and random logic, written as BENCH as they grow."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.rng = random.Random(9)
        self.gates = 0
        self.flops = 0

    def gate(self, kind: str, *pins: str) -> str:
        self.gates += 1
        self.file.write(f"g{self.gates} = {kind}({', '.join(pins)})\n")
        return f"g{self.gates}"

    def register(self, word: Word) -> Iterator[str]:
        for bit in word:
            self.flops += 1
            data = self.gate("AND", bit, "running")  # one net reaches every flip-flop
            self.file.write(f"r{self.flops} = DFF({data})\n")
            yield f"r{self.flops}"

    def add(self, left: Word, right: Word, carry: str) -> Iterator[str]:
        for place, (a, b) in enumerate(zip(left, right, strict=True), 1):
            half = self.gate("XOR", a, b)
            yield self.gate("XOR", half, carry)
            if place < WIDTH:
                carry = self.gate("NAND", self.gate("NAND", a, b), self.gate("NAND", half, carry))

    def select(self, choice: str, left: Word, right: Word) -> Iterator[str]:
        other = self.gate("NOT", choice)
        for a, b in zip(left, right, strict=True):
            yield self.gate("NAND", self.gate("NAND", a, choice), self.gate("NAND", b, other))

    def less(self, left: Word, right: Word) -> str:
        result = left[0]
        for a, b in zip(left[:8], right[:8], strict=True):
            flipped = self.gate("NOT", a)
            both, either = self.gate("AND", flipped, b), self.gate("OR", flipped, b)
            result = self.gate("OR", both, self.gate("AND", either, result))
        return result

    def scramble(self, left: Word, right: Word) -> Iterator[str]:
        for bit in left:
            kind = self.rng.choice(("AND", "NAND", "OR", "NOR"))
            term = self.gate(kind, *self.rng.sample(right, self.rng.choice((2, 2, 3))))
            yield self.gate(self.rng.choice(("XOR", "XNOR")), bit, term)

    def stage(self, left: Word, right: Word) -> Word:
        total = list(self.add(left, right, self.rng.choice(right)))
        mixed = list(self.scramble(left, right))
        return list(self.select(self.less(left, right), total, mixed))


def write_design(path: Path, gates: int, deep: bool) -> None:
    """With registers after every other stage, or, if `deep`, one cone whose depth grows."""
    with path.open("w") as file:
        design = Design(file)
        words = [[f"{name}{bit}" for bit in range(WIDTH)] for name in "abcd"]
        file.writelines(f"INPUT({bit})\n" for word in words for bit in word)
        file.write("INPUT(running)\n")
        result = words[0]
        while design.gates < gates:
            for _ in range(2):
                result = design.stage(result, design.rng.choice(words[1:]))
            result = result if deep else list(design.register(result))
            words = [*words[-16:], result]
        file.writelines(f"OUTPUT({bit})\n" for bit in result)


def write_cells(source: Path, path: Path) -> None:
    """A design from above as Verilog, in the cells of the OSU libraries."""
    with source.open() as lines:
        ports = [m.groups() for line in lines if (m := re.match(r"(IN|OUT)PUT\((\w+)", line))]
    with source.open() as lines, path.open("w") as file:
        file.write(f"module top (clock, {', '.join(name for _, name in ports)});\ninput clock;\n")
        file.writelines(f"{side.lower()}put {name};\n" for side, name in ports)
        for line in lines:
            if "=" not in line:
                continue
            net, kind, *pins = re.findall(r"\w+", line)
            if kind == "DFF":
                file.write(f"DFFPOSX1 u_{net} (.CLK(clock), .D({pins[0]}), .Q({net}));\n")
                continue
            if kind in ("AND", "OR") and len(pins) == 3:
                kind = f"N{kind}"  # the libraries have no such cell, and the function is free
            cell = "INVX1" if kind == "NOT" else f"{kind}{len(pins)}X1"
            wires = "".join(f".{pin}({wire}), " for pin, wire in zip("ABC", pins, strict=False))
            file.write(f"{cell} u_{net} ({wires}.Y({net}));\n")
        file.write("endmodule\n")
