"""Time one `batch` that makes many pages, each with a link to the next.

python -m benchmarks.batch [PAGES]
"""

import argparse
import json

from benchmarks import scratch, timing
from benchmarks.processes import brain, git


def operation(number, pages):
    return {
        "op": "create-page",
        "id": f"page-{number}",
        "title": f"Page {number}",
        "category": "concept",
        "truth": f"See [[page-{(number + 1) % pages}]].",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=1000)
    pages = parser.parse_args().pages
    lines = [json.dumps(operation(number, pages)) for number in range(pages)]
    with scratch.folder() as top:
        git(top, "init", "-q", "repo")
        brain(top / "repo", "init")
        run = brain(top / "repo", "batch", stdin="\n".join(lines))
    print(f"a batch of {pages:,} pages: {timing.median([run])}")


if __name__ == "__main__":
    main()
