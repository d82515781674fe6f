"""Ends every command badly: by a signal, a full disk or a cap on memory.

    endings.py PROGRAM signals|disks|memory [COMMAND...]

Each ending must give a message and a documented exit code, and leave no process, no temporary file
and no part of a file. The sanitizers cannot run under a cap, so `memory` needs a plain build.
"""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

PROGRAM = str(Path(sys.argv[1]).resolve())
ALU = Path(__file__).resolve().parent.parent / "examples" / "alu.v"
MEGABYTE = 1 << 20
PATIENCE_SECONDS = 60

# Short jobs that write into out/.
JOBS = [
    "info xor.bench",
    "convert alu.v -o out/alu.blif.gz",
    "lock alu.v --scheme xor --bits 16 -o out/locked.v",
    "lock alu.v --scheme xor --bits 16 --resynthesize -o out/locked.bench",
    "verify xor.bench --oracle alu.v --key @xor.bench.key",
    "attack camo.bench --attack gnn --key-out out/found.key --recovered-out out/found.v",
    "audit xor.bench --oracle alu.v --recovered-out out/found.v --report out/audit.html",
    "predict xor.bench",
    "recommend alu.v --estimate",
    "recommend alu.v --estimate --model cola",
    "recommend alu.v --time 0.5 -o out/best.v --report out/ranking.html",
    "harden alu.v --max-overhead 30 --time 0.5 -o out/best.v --evidence out/evidence.json",
    "train gnn adder.bench --steps 2 --set rounds=1 --set layers=1 -o out/model",
    "study quick.json -o out/results.db --export out/rows.json",
]

# Jobs that would go on for long, with what they print on a first interrupt.
SEARCHES = {
    "attack needle.bench --oracle-cmd ./zeros --attack sat --time 600": "key=",
    "audit needle.bench --oracle-cmd ./zeros --time 600": "verdict: ",
    "recommend adder.bench --time 600 -o out/best.v": "key bits",
    "harden adder.bench --max-overhead 50 --time 600 -o out/best.v --evidence out/why.json": "lock",
    "train gnn adder.bench --steps 1000000 --set rounds=1 --set layers=1 -o out/model": "--resume",
    "study slow.json -o out/results.db": "pending",
}


@dataclass
class Ending:
    code: int
    output: str
    errors: str


def fail(job: str, why: str, ending: Ending | None = None) -> None:
    sys.exit(f"keylens {job}: {why}\n{ending or ''}")


def wait_until(condition: Callable[[], bool], seconds: float = PATIENCE_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def processes_in(session: int) -> list[list[str]]:
    """The fields of /proc/PID/stat, from the state on, for each live process of the session."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(") ")[2].split()
            if int(fields[3]) == session and fields[0] != "Z":
                found.append(fields)
    return found


def start(job: str, limit: str = "", tools: str = "") -> subprocess.Popen[str]:
    for path in Path("out").iterdir():
        path.unlink()
    words = ["prlimit", f"--{limit}"] if limit else []
    environment = {"TMPDIR": str(Path("tmp").resolve()), "PATH": tools + os.environ["PATH"]}
    return subprocess.Popen(
        [*words, PROGRAM, *job.split()],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def is_whole(path: Path) -> bool:
    if path.suffix in (".v", ".bench", ".gz"):
        return subprocess.run([PROGRAM, "info", path], capture_output=True).returncode == 0
    if path.suffix == ".db":
        return subprocess.run([PROGRAM, "study", path], capture_output=True).returncode == 0
    data = path.read_bytes()
    if path.name.startswith("model"):
        length = int.from_bytes(data[:8], "little")
        tensors = json.loads(data[8 : 8 + length]).values()
        return bool(len(data) == 8 + length + max(t.get("data_offsets", [0])[-1] for t in tensors))
    ends = {".key": rb"^[01]+\n", ".html": rb"</html>\n?", ".json": rb"[]}]\n?"}
    return re.search(ends[path.suffix] + rb"\Z", data) is not None


def finish(job: str, child: subprocess.Popen[str]) -> Ending:
    try:
        output, errors = child.communicate(timeout=PATIENCE_SECONDS)
    finally:
        child.kill()
    ending = Ending(child.returncode, output, errors)
    if not wait_until(lambda: not processes_in(child.pid), 5):
        fail(job, "left a process", ending)
    for path in Path("tmp").iterdir():
        fail(job, f"left {path}", ending)
    for path in Path("out").iterdir():
        if str(path).removesuffix(".checkpoint").removesuffix(".key") not in job:
            fail(job, f"left {path}", ending)
        if path.is_file() and not is_whole(path):
            fail(job, f"left a part of {path}", ending)
    return ending


def is_done(job: str, ending: Ending) -> bool:
    nothing_holds = job.startswith("harden") and ending.code == 1 and "verdict: " in ending.output
    return ending.code == 0 or nothing_holds


def is_busy(child: subprocess.Popen[str]) -> bool:
    ticks = sum(int(fields[11]) for fields in processes_in(child.pid))
    return ticks > os.sysconf("SC_CLK_TCK") / 4 or child.poll() is not None


def interrupt_search(job: str, number: int) -> None:
    child = start(job)
    wait_until(lambda: is_busy(child))
    os.killpg(child.pid, number)
    ending = finish(job, child)
    if not is_done(job, ending) or SEARCHES[job] not in ending.output:
        fail(job, "an interrupt gave no result", ending)


def end_stuck(job: str, child: subprocess.Popen[str], number: int) -> None:
    """Signals, as an impatient user would, until the job ends."""
    while child.poll() is None:
        child.send_signal(number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.15)
    ending = finish(job, child)
    if ending.code != -number or (number != signal.SIGKILL and "interrupted" not in ending.errors):
        fail(job, f"signal {number} ended it wrongly", ending)


def stall_reading(job: str, number: int) -> None:
    """The first input is a pipe that never fills."""
    first = next(word for word in job.split() if Path(word).is_file())
    job = job.replace(first, "pipe", 1)
    child = start(job)
    with Path("pipe").open("w"):
        end_stuck(job, child, number)


def stall_in_tool(job: str, number: int) -> None:
    """ABC, Yosys or the oracle never answers."""
    child = start(job, tools=f"{Path('stuck').resolve()}:")
    wait_until(Path("stuck/started").exists)
    Path("stuck/started").unlink()
    end_stuck(job, child, number)


def stall_writing(number: int) -> None:
    """The netlist is written, and its key has nowhere to go."""
    job = "lock alu.v --scheme xor --bits 16 -o out/locked.v --key-out pipe"
    child = start(job)
    wait_until(lambda: "wchar: 0\n" not in Path(f"/proc/{child.pid}/io").read_text())
    end_stuck(job, child, number)
    if any(Path("out").iterdir()):
        fail(job, "left a netlist without its key")


def signals(wanted: Callable[[str], bool]) -> None:
    kinds = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    for i, job in enumerate(filter(wanted, SEARCHES)):
        interrupt_search(job, kinds[i % 2])
    for i, job in enumerate(filter(wanted, JOBS)):
        if not job.startswith("study"):
            stall_reading(job, kinds[i % 3])
    for number in (signal.SIGINT, signal.SIGKILL):
        stall_writing(number)
        stall_in_tool("lock alu.v --scheme xor --bits 16 --resynthesize -o out/locked.v", number)
        stall_in_tool("info register.v", number)
        stall_in_tool("audit xor.bench --oracle-cmd stuck/yosys", number)


def check_shortage(job: str, ending: Ending, message: str) -> None:
    if not is_done(job, ending) and (ending.code != 3 or not re.search(message, ending.errors)):
        fail(job, "a shortage ended it wrongly", ending)


@contextlib.contextmanager
def small_disk(folder: str, kilobytes: int) -> Iterator[bool]:
    mount = ["mount", "-t", "tmpfs", "-o", f"size={kilobytes}k", "tmpfs", folder]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", folder], check=True)


def disks(wanted: Callable[[str], bool]) -> None:
    for job in filter(wanted, SEARCHES):
        job = job.replace("out/", "absent/") if "out/" in job else f"{job} --key-out absent/key"
        ending = finish(job, start(job))
        if ending.code != 3 or "No such file" not in ending.errors:
            fail(job, "a missing folder was not refused at once", ending)
    message = "File too large|No space left|disk is full|disk I/O error"
    for job in filter(wanted, JOBS):
        if "out/" not in job:
            with Path("/dev/full").open("w") as full:
                run = subprocess.run([PROGRAM, *job.split()], stdout=full, stderr=subprocess.PIPE)
            if run.returncode != 3 or b"No space left" not in run.stderr:
                fail(job, f"a full stdout gave {run}")
            continue
        ending = finish(job, start(job, "fsize=500"))
        check_shortage(job, ending, message)
        if is_done(job, ending):
            fail(job, "wrote past the limit")
        folder, kilobytes = ("tmp", 12) if "--resynthesize" in job else ("out", 4)
        with small_disk(folder, kilobytes) as mounted:
            if mounted:
                check_shortage(job, finish(job, start(job)), message)
            else:
                print("skipped: only root can mount a small disk")


def memory(wanted: Callable[[str], bool]) -> None:
    """Raises each cap from where the program just starts until the job succeeds three times."""
    for kind in ("as", "data"):
        least = MEGABYTE // 4
        while finish("--version", start("--version", f"{kind}={least}")).code != 0:
            least += least // 50
        for job in filter(wanted, JOBS):
            spare, codes = MEGABYTE // 16, list[int]()
            while len(codes) < 3 or 3 in codes[-3:]:
                ending = finish(job, start(job, f"{kind}={least + spare}"))
                check_shortage(f"{job} under {least + spare} bytes", ending, "memory|thread|ABC")
                codes.append(ending.code)
                spare += spare // 4
            print(f"{kind}: {len(codes)} caps, {codes.count(3)} too low: {job}")


def write_script(name: str, text: str) -> None:
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    Path(name).chmod(0o755)


def write_circuits() -> None:
    shutil.copy(ALU, "alu.v")
    Path("register.v").write_text("module m(input a, b, output y); assign y = a * b; endmodule")
    with Path("adder.bench").open("w") as file:
        file.write("INPUT(c0)\n")
        for i in range(300):
            file.write(f"INPUT(a{i})\nINPUT(b{i})\nOUTPUT(s{i})\np{i} = XOR(a{i}, b{i})\n")
            file.write(f"s{i} = XOR(p{i}, c{i})\ng{i} = NAND(a{i}, b{i})\n")
            file.write(f"h{i} = NAND(p{i}, c{i})\nc{i + 1} = NAND(g{i}, h{i})\n")
    # Against an oracle that says 0, each query rules out one key of 2^40.
    with Path("needle.bench").open("w") as file:
        for i in range(40):
            file.write(f"INPUT(a{i})\nINPUT(keyinput{i})\nx{i} = XOR(a{i}, keyinput{i})\n")
        file.write(f"OUTPUT(y)\ny = AND({', '.join(f'x{i}' for i in range(40))})\n")


def write_inputs() -> None:
    for folder in ("out", "tmp", "stuck"):
        Path(folder).mkdir()
    os.mkfifo("pipe")
    write_circuits()
    write_script("zeros", 'while read -r line; do [ -z "$line" ] || echo 0; done')
    for tool in ("stuck/berkeley-abc", "stuck/yosys"):
        write_script(tool, f"sleep 0.05; : >'{Path.cwd()}/stuck/started'; sleep 100")
    for name, scheme, bits in (("xor", "xor", 16), ("camo", "camo-gate", 30)):
        job = f"lock alu.v --scheme {scheme} --bits {bits} --seed 1 -q -o {name}.bench"
        subprocess.run([PROGRAM, *job.split()], check=True, stdout=subprocess.DEVNULL)
    for name, scheme in (("quick", "xor"), ("slow", "sarlock")):
        plan = {"circuits": ["alu.v"], "locks": [scheme], "sizes": ["30"], "attacks": ["sat"]}
        Path(f"{name}.json").write_text(json.dumps(plan))


def main() -> None:
    check = {"signals": signals, "disks": disks, "memory": memory}[sys.argv[2]]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        check(lambda job: not sys.argv[3:] or job.split()[0] in sys.argv[3:])


if __name__ == "__main__":
    main()
