"""`recommend` at its default budget: what it measures in the time, and what wins."""

from collections import Counter

from common import DATA, keylens, require_shared

require_shared()
for name in ("iscas85/c7552.bench", "itc99/b17_opt_C.bench"):
    run = keylens("recommend", DATA / "original" / name)
    ranking = run.json["ranking"]
    verdicts = Counter(row["verdict"] or "not measured" for row in ranking)
    print(f"{name}: {run.seconds:.1f} s, {run.megabytes:.0f} MB, {dict(verdicts)}")
    print(f"  {run.json['summary']}.")
