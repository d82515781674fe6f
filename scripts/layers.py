"""Checks that each folder of src/ includes only those above it in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = "docs/architecture.md"


def stated_order() -> list[str]:
    """The first column of the page's table of folders."""
    return re.findall(r"^\| `src/(\w+)` \|", (ROOT / PAGE).read_text(), re.MULTILINE)


def faults(order: list[str]) -> Iterator[str]:
    folders = {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
    for folder in sorted(folders.symmetric_difference(order)):
        yield f"{PAGE}: src/{folder} is in only one of the table and the tree"
    for place, folder in enumerate(order):
        for path in sorted((ROOT / "src" / folder).rglob("*.[ch]*")):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                used = re.match(r'#include "([^"/]+)/', line)
                if used and used[1] in ["..", *order[place + 1 :]]:
                    yield f"{path.relative_to(ROOT)}:{number}: {folder} may not use {used[1]}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(stated_order())) or None)
