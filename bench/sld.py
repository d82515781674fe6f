"""The `sat` attack on one thread beside the recorded times of `sld`, scaled to this machine."""

import statistics
import tempfile
from pathlib import Path

from common import DATA, SHARED, abc, geometric_mean, keylens, require_shared, table

SLD_LIMIT = 60.0


def machine_factor() -> float:
    recorded = table(SHARED / "baselines/calibration.tsv")[0]
    with tempfile.TemporaryDirectory() as folder:
        times = [abc(recorded["abc_command"], Path(folder)).cpu_seconds for _ in range(5)]
    return statistics.median(times) / float(recorded["cpu_s"])


def main() -> None:
    require_shared()
    factor = machine_factor()
    print(f"This machine takes {factor:.2f} times as long as the recorded one.")
    print(f"{'case':28}{'sld s':>9}{'keylens s':>11}{'ratio':>9}  outcome")
    ratios, proved = [], 0
    rows = table(SHARED / "baselines/sld-host15.tsv")
    for row in rows:
        original = DATA / "original/host15" / f"{row['case'].split('_')[0]}.bench"
        locked = DATA / "locked/host15" / row["set"] / row["case"]
        run = keylens("attack", locked, "--oracle", original, "--attack", "sat", "--threads", 1)
        finished = row["sld_cpu_s"] != "timeout"
        theirs = factor * (float(row["sld_cpu_s"]) if finished else SLD_LIMIT)
        ratio = theirs / run.cpu_seconds
        if finished:
            ratios.append(ratio)
        proved += run.json["outcome"] == "proved" and run.json["equivalent"]
        name, bound = f"{row['set']}/{locked.stem}", "" if finished else ">"
        print(
            f"{name:28}{bound + f'{theirs:.2f}':>9}{run.cpu_seconds:11.3f}"
            f"{bound + f'{ratio:.0f}':>9}  {run.json['outcome']}"
        )
    print(f"Proved {proved} of {len(rows)}; sld solved {len(ratios)}.")
    print(f"On those, {geometric_mean(ratios):.0f}x less CPU time (geometric mean; target 10x).")


if __name__ == "__main__":
    main()
