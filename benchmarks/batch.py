"""Time one `batch` that makes many pages, each with a link to the next.

python -m benchmarks.batch [PAGES]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.stress import new_brain, seal


def operation(number, pages):
    fields = {"id": f"page-{number}", "title": f"Page {number}", "category": "concept"}
    return {"op": "create-page", **fields, "truth": f"See [[page-{(number + 1) % pages}]]."}


def measure(top, pages):
    seal(top)
    repo = new_brain(top / "repo")
    lines = "".join(f"{json.dumps(operation(number, pages))}\n" for number in range(pages))
    before, started = os.times(), time.monotonic()
    subprocess.run(["git", "brain", "batch"], cwd=repo, input=lines, text=True, check=True)
    elapsed, after = time.monotonic() - started, os.times()
    used = sum(after[2:4]) - sum(before[2:4])
    print(f"{pages:,} pages in {elapsed:.2f} s, {used:.2f} s of it on a processor")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", type=int, nargs="?", default=1000)
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), parser.parse_args().pages)
