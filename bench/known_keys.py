"""`verify` on every key in the shared KEYS.tsv."""

from common import DATA, keylens, require_shared, table


def main() -> None:
    require_shared()
    originals = {row["path"]: row["original"] for row in table(DATA / "MANIFEST.tsv")}
    seconds = []
    rows = [row for row in table(DATA / "KEYS.tsv") if row["path"].endswith(".bench")]
    for row in rows:
        original = DATA / originals[row["path"]]
        run = keylens("verify", DATA / row["path"], "--oracle", original, "--key", row["key"])
        if run.code == 0:
            seconds.append(run.seconds)
        else:
            print(f"not proved: {row['path']}")
    print(f"Proved {len(seconds)} of {len(rows)} BENCH keys; longest {max(seconds):.2f} s.")


if __name__ == "__main__":
    main()
