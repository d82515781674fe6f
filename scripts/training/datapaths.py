"""Random register-transfer logic as BENCH: arithmetic, comparisons and selection over words.

The public circuits hold few datapaths that a synthesis tool has mixed with control logic.
"""

import random

Word = list[str]


class Design:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.width = self.rng.choice([8, 12, 16, 16, 24, 32])
        self.flags = self.ports(self.rng.randint(4, 12))
        self.zero = self.gate("XOR", self.flags[0], self.flags[0])
        self.one = self.gate("NOT", self.zero)
        self.words = [self.ports(self.width) for _ in range(self.rng.randint(3, 8))]
        self.registers = list(self.words)

    def ports(self, count: int) -> Word:
        nets = [f"i{len(self.lines) + index}" for index in range(count)]
        self.lines += [f"INPUT({net})" for net in nets]
        return nets

    def gate(self, kind: str, *sources: str) -> str:
        if len(sources) == 1 and kind in ("AND", "OR"):
            return sources[0]
        net = f"n{len(self.lines)}"
        self.lines.append(f"{net} = {kind}({', '.join(sources)})")
        return net

    def invert(self, word: Word) -> Word:
        return [self.gate("NOT", bit) for bit in word]

    def mux(self, select: str, low: Word, high: Word) -> Word:
        other = self.gate("NOT", select)
        return [
            self.gate("OR", self.gate("AND", other, a), self.gate("AND", select, b))
            for a, b in zip(low, high, strict=True)
        ]

    def carries(self, a: Word, b: Word, carry: str) -> Word:
        """The carry into each place and out of the last: rippled, or by a prefix tree."""
        passes = self.rng.choice(["XOR", "OR"])
        makes = [carry] + [self.gate("AND", x, y) for x, y in zip(a, b, strict=True)]
        lets = [self.zero] + [self.gate(passes, x, y) for x, y in zip(a, b, strict=True)]
        places = range(len(makes))
        if self.rng.random() < 0.75:
            joins = [(i, i - 1) for i in places[1:]]
        else:
            joins = [(i, (i >> k << k) - 1) for k in range(6) for i in places if i >> k & 1]
        for high, low in joins:
            makes[high] = self.gate("OR", makes[high], self.gate("AND", lets[high], makes[low]))
            lets[high] = self.gate("AND", lets[high], lets[low])
        return makes

    def add(self, a: Word, b: Word, carry: str) -> Word:
        carries = self.carries(a, b, carry)
        return [
            self.gate("XOR", self.gate("XOR", x, y), c)
            for x, y, c in zip(a, b, carries, strict=False)
        ]

    def constant(self) -> Word:
        value = self.rng.choice([0, 1, 1, 2, -1, self.rng.getrandbits(self.width)])
        return [self.one if value >> bit & 1 else self.zero for bit in range(self.width)]

    def shifted(self, word: Word, by: int) -> Word:
        return ([self.zero] * self.width + word + [self.zero] * self.width)[self.width - by :][
            : self.width
        ]

    def word(self) -> Word:
        return self.rng.choice(self.rng.choice([self.registers, self.words, self.words[-3:]]))

    def operand(self) -> Word:
        return self.constant() if self.rng.random() < 0.3 else self.word()

    def condition(self) -> str:
        literals = self.rng.sample(self.flags, self.rng.randint(1, 4))
        return self.gate("AND", *(self.rng.choice([n, self.gate("NOT", n)]) for n in literals))

    def select(self, words: list[Word]) -> Word:
        """A case statement, a chain of conditions, or a tree of multiplexers."""
        style = self.rng.random()
        if style < 0.5:
            code = self.rng.sample(self.flags, (len(words) - 1).bit_length())
            forms = [self.invert(code), code]
            cases = [
                self.gate("AND", *(forms[case >> bit & 1][bit] for bit in range(len(code))))
                for case in range(len(words))
            ]
            if self.rng.random() < 0.5:
                cases = [self.gate("AND", case, self.condition()) for case in cases]
            return [
                self.gate(
                    "OR", *(self.gate("AND", *term) for term in zip(cases, bits, strict=True))
                )
                for bits in zip(*words, strict=True)
            ]
        while len(words) > 1:
            merged = self.mux(self.condition(), words[0], words[1])
            words = [merged, *words[2:]] if style < 0.8 else [*words[2:], merged]
        return words[0]

    def compute(self) -> None:
        a, b = self.word(), self.operand()
        match self.rng.choices("+-<=?&>*r", [5, 4, 3, 3, 7, 1, 1, 0.4, 1])[0]:
            case "+":
                self.words.append(self.add(a, b, self.zero))
            case "-":
                self.words.append(self.add(b, self.invert(a), self.one))
            case "<":
                self.flags.append(self.carries(a, self.invert(b), self.one)[-1])
            case "=":
                same = (self.gate("XNOR", x, y) for x, y in zip(a, b, strict=True))
                self.flags.append(self.gate("AND", *same))
            case "?":
                others = [self.operand() for _ in range(self.rng.randint(1, 4))]
                self.words.append(self.select([a, *others]))
            case "&":
                kind = self.rng.choice(["AND", "OR", "XOR"])
                self.words.append([self.gate(kind, x, y) for x, y in zip(a, b, strict=True)])
            case ">":
                way = self.rng.choice([1, -1])
                for stage in range(self.rng.randint(1, 3)):
                    a = self.mux(self.rng.choice(self.flags), a, self.shifted(a, way << stage))
                self.words.append(a)
            case "*":
                total = [self.zero] * self.width
                for place, bit in enumerate(self.word()[:4]):
                    row = [self.gate("AND", bit, x) for x in self.shifted(a, place)]
                    total = self.add(total, row, self.zero)
                self.words.append(total)
            case _:
                bank = [self.ports(self.width) for _ in range(self.rng.choice([4, 4, 8]))]
                self.registers += bank
                self.words.append(self.select(bank))


def generate(seed: int, gates: int) -> str:
    design = Design(seed)
    while len(design.lines) < gates:
        design.compute()
    outputs = [design.condition() for _ in range(8)]
    for register in design.registers:
        sources = design.rng.sample(design.words, design.rng.randint(1, 3))
        outputs += design.select([*sources, register])
    ports = (f"OUTPUT(o{index})\no{index} = BUFF({net})" for index, net in enumerate(outputs))
    return "\n".join([*design.lines, *ports, ""])
