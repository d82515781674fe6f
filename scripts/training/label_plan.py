"""Writes FOLDER/labels.json: the study that the shipped `predict` and `recommend` learn from.

Where FOLDER/labels.db has results, the plan also gives their most promising locks a longer audit.
"""

import csv
import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

SHARED = Path(os.environ.get("KEYLENS_SHARED", Path(__file__).resolve().parents[3] / "shared"))
DATA = SHARED.resolve() / "data"
AUDIT_SECONDS, LONG_AUDIT_SECONDS, ATTACK_SECONDS = 5, 30, 1
CANDIDATE_SIZES = ["5%", "10%", "25%"]

TABLE_1 = """apex2 apex4 c432 c499 c880 c1908 c2670 c3540 c5315 dalu des ex5 i4 i7 i8 i9 k2 seq"""
CIRCUITS = {
    "host15": TABLE_1 + " c1355 c7552 ex1010",
    "iscas85": "c6288",
    "mcnc": "apex1 bc0 i10",
    "iscas89": "s298 s344 s382 s386 s510 s526 s641 s820 s838 s953 s1196 s1423 s1488 s5378",
    "itc99": " ".join(f"b{n:02}_opt_C" for n in (3, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15)),
    "epfl": "adder bar ctrl dec int2float max priority",
    "openabc": "sasc simple_spi ss_pcm usb_phy",
}
LARGE_CIRCUITS = {"iscas89": "s9234 s13207 s15850", "openabc": "des3_area fir spi wb_dma"}
HARDEST = "c1908 c2670 c3540 c5315 c6288 c7552 des i10 max mul12 s5378 b14_opt_C"
HARD = " adder b11_opt_C b12_opt_C b15_opt_C bar bc0 c880 dalu i8 mul10 priority simple_spi"
MIDDLING = """apex1 b04_opt_C b05_opt_C b07_opt_C c1355 c432 i4 i7 i9 k2 s510 s641 s838 s1196 s1423
sasc seq ss_pcm usb_phy"""
MULTIPLIER_WIDTHS = (6, 8, 10, 12)
SCHEMES = """and-or antisat ble cac camo-gate camo-unified camo-wire dmux lut mux rd-cycle redact
rnd-cycle sarlock sfll-hd ttlock unsail xor""".split()
ATTACKS = "sat appsat double-dip hill cycsat besat refine gnn structural random".split()
# The published sets behind Table 1, by the scheme that each resembles.
PUBLISHED = {
    "host15/rnd/{}_enc05.bench": "xor",
    "host15/dac12/{}_enc05.bench": "xor",
    "host15/toc13mux/{}_enc05.bench": "mux",
    "host15/iolts14/{}_enc05.bench": "and-or",
    "host15/dtc10lut/{}_enc.bench": "lut",
    "cyclic/rnd_cycle/{}.amin.bench": "rnd-cycle",
    "cyclic/rd_cycle/{}.amin.bench": "rd-cycle",
}

Entry = dict[str, Any]


def multiplier(width: int) -> str:
    """An array multiplier as BENCH."""
    gates: list[str] = []

    def gate(kind: str, a: str, b: str) -> str:
        gates.append(f"n{len(gates)} = {kind}({a}, {b})")
        return f"n{len(gates) - 1}"

    columns: list[list[str]] = [[] for _ in range(2 * width + 1)]
    for i in range(width):
        for j in range(width):
            columns[i + j].append(gate("AND", f"a{i}", f"b{j}"))
    for column, carries in zip(columns, columns[1:], strict=False):
        while len(column) > 1:
            a, b = column.pop(0), column.pop(0)
            total, carry = gate("XOR", a, b), gate("AND", a, b)
            if column:
                c = column.pop(0)
                total, carry = gate("XOR", total, c), gate("OR", carry, gate("AND", total, c))
            column.append(total)
            carries.append(carry)
    inputs = [f"INPUT({word}{i})" for word in "ab" for i in range(width)]
    outputs = [f"OUTPUT({column[0]})" for column in columns[: 2 * width]]
    return "\n".join(inputs + outputs + gates) + "\n"


def public_circuits(suites: dict[str, str]) -> dict[str, Entry]:
    with (DATA / "MANIFEST.tsv").open() as file:
        families = {row["path"]: row["family"] for row in csv.DictReader(file, delimiter="\t")}
    found = {}
    for suite, names in suites.items():
        for name in names.split():
            path = f"original/{suite}/{name}.{'aig' if suite == 'epfl' else 'bench'}"
            found[name] = {"file": str(DATA / path), "family": families[path]}
    return found


def multipliers(folder: Path) -> dict[str, Entry]:
    found = {}
    for width in MULTIPLIER_WIDTHS:
        (folder / f"mul{width}.bench").write_text(multiplier(width))
        # c6288 is an array multiplier too.
        found[f"mul{width}"] = {"file": f"mul{width}.bench", "family": "c6288"}
    return found


def published(name: str, original: Entry) -> list[Entry]:
    return [
        {
            "file": str(DATA / "locked" / pattern.format(name)),
            "oracle": original["file"],
            "family": original["family"],
            "lock": f"{scheme} published={pattern.split('/')[1]}",
        }
        for pattern, scheme in PUBLISHED.items()
    ]


def resynthesised(*schemes: str) -> list[Entry]:
    return [{"scheme": scheme, "resynthesize": True} for scheme in schemes]


def second_looks(results: Path, found: dict[str, Entry]) -> list[Entry]:
    """A short audit flatters a lock, and `recommend` would learn to pick its luckiest cases."""
    if not results.exists():
        return []
    with closing(sqlite3.connect(results)) as database:
        promising = database.execute(
            "SELECT circuit, lock, size FROM results WHERE attack = 'audit' AND time_limit = ?"
            " AND size IN (?, ?, ?) AND (verdict = 'resisted' OR kcv + area_overhead < 0.95)",
            (AUDIT_SECONDS, *CANDIDATE_SIZES),
        ).fetchall()
    audit = {"attack": "audit", "time": LONG_AUDIT_SECONDS}
    return [
        {"circuits": found[name], "locks": lock, "sizes": size, "attacks": audit}
        for name, lock, size in promising
    ]


def plan(folder: Path) -> Entry:
    found = public_circuits(CIRCUITS) | multipliers(folder)
    everything = list(found.values())
    large = list(public_circuits(LARGE_CIRCUITS).values())
    hardest = [found[name] for name in HARDEST.split()]
    hard = hardest + [found[name] for name in HARD.split()]
    strong = ["lut", "camo-gate", "camo-wire", "camo-unified", "redact"]
    audit = {"attack": "audit", "time": AUDIT_SECONDS}
    each_attack = [{"attack": name, "time": ATTACK_SECONDS, "until": "unsafe"} for name in ATTACKS]
    heavy = ["lut", "camo-gate", "camo-wire", "camo-unified", "rnd-cycle", *resynthesised("xor")]
    parts: list[Entry] = [
        {
            "description": "What recommend chooses from",
            "circuits": everything + large,
            "locks": SCHEMES,
            "sizes": CANDIDATE_SIZES,
        },
        {
            "description": "The paper's unseen locks, Table 8",
            "circuits": [found[f"c{n}"] for n in (880, 1908, 2670, 3540, 5315, 6288, 7552)],
            "locks": ["unsail", *resynthesised("unsail")],
            "sizes": 128,
            "seeds": [1, 2],
        },
        {
            "description": "The paper's unseen locks, Table 9",
            "circuits": found["b14_opt_C"],
            "locks": resynthesised("cac"),
            "sizes": 64,
            "seeds": [1, 2, 3, 4, 5],
        },
        {
            "description": "Hard cases",
            "circuits": everything + large,
            "locks": heavy,
            "sizes": ["50%", "100%"],
            "until": "unsafe",
        },
        {
            "description": "Lighter locks at their heaviest, on the circuits that are hardest",
            "circuits": hardest,
            "locks": ["dmux", "rd-cycle", "unsail", *resynthesised("mux")],
            "sizes": "100%",
            "until": "unsafe",
        },
        {
            "description": "Table 1, attack by attack",
            "circuits": [found[name] for name in TABLE_1.split()],
            "locked": [entry for name in TABLE_1.split() for entry in published(name, found[name])],
            "locks": ["sarlock", "antisat", "ble"],
            "sizes": "5%",
            "attacks": [audit, *each_attack],
        },
        {
            "description": "Hard cases, attack by attack",
            "circuits": everything[::3],
            "locks": ["lut", "camo-unified"],
            "sizes": "50%",
            "attacks": each_attack,
        },
        {
            "description": "More hard cases, so that no label is rare",
            "circuits": hard,
            "locks": strong,
            "sizes": "75%",
            "until": "unsafe",
        },
        {
            "description": "The strong locks between those sizes",
            "circuits": hard + large,
            "locks": [*strong, "rnd-cycle"],
            "sizes": ["40%", "65%", "90%"],
            "seeds": 2,
            "until": "unsafe",
        },
        {
            "description": "The lighter locks again, so that no scheme's labels are all alike",
            "circuits": hardest + large,
            "locks": ["mux", "dmux", "rd-cycle", "unsail", *resynthesised("xor", "mux")],
            "sizes": ["80%", "100%"],
            "seeds": 2,
            "until": "unsafe",
        },
        {
            "description": "The strongest locks on the circuits that are only sometimes hard",
            "circuits": [found[name] for name in MIDDLING.split()],
            "locks": ["lut", "camo-unified", "redact", *resynthesised("mux")],
            "sizes": ["85%", "100%"],
            "seeds": 2,
            "until": "unsafe",
        },
    ]
    parts += second_looks(folder / "labels.db", found | public_circuits(LARGE_CIRCUITS))
    return {"attacks": audit, "until": "working", "parts": parts}


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "labels.json").write_text(json.dumps(plan(folder), indent=1) + "\n")


if __name__ == "__main__":
    main()
