"""Time an agent's hook on a file, beside `read-page`.

    python -m benchmarks.file_event [--pages 10000] [--covering 1000] [--rounds 21]

Each covering page is about a source file of its own.
"""

import argparse
import json
import uuid

from benchmarks import generate, scratch, timing
from benchmarks.processes import brain

HOOK = ["context", "--hook", "--agent", "claude-code", "--on", "file"]
FIRST_PAGE = generate.page_id(0)


def event(session, path):
    """What Claude Code sends to its hook when it reads a file."""
    fields = {"session_id": session, "tool_name": "Read", "tool_input": {"file_path": path}}
    return json.dumps(fields)


def source_path(number):
    return f"src/part{number // 20}/module{number}.py"


def prepare(folder, pages, covering):
    generate.generate(folder, pages)
    for number in range(covering):
        scratch.write_files(folder, {source_path(number): f"def work():\n    return {number}\n"})
        page = folder / generate.page_path(number)
        with_anchor = f"covers: [{source_path(number)}]\nstatus:"
        page.write_text(page.read_text().replace("status:", with_anchor, 1))
    scratch.commit_all(folder, "Cover the code")
    brain(folder, "init")
    brain(folder, "confirm", FIRST_PAGE)
    scratch.age(folder)


def run_hook(folder, path, *, is_covered):
    """Run the hook in a new conversation, since a page is shown only once in each."""
    run = brain(folder, *HOOK, stdin=event(uuid.uuid4().hex, path))
    assert (FIRST_PAGE in run.output) == is_covered
    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--covering", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    with scratch.folder() as top:
        folder = top / "repo"
        prepare(folder, args.pages, args.covering)
        jobs = {
            "read-page": lambda: brain(folder, "read-page", generate.page_id(args.pages - 1)),
            "read-page, of a page that covers": lambda: brain(folder, "read-page", FIRST_PAGE),
            "a file with no page": lambda: run_hook(folder, "src/app.py", is_covered=False),
            "a file with a page": lambda: run_hook(folder, source_path(0), is_covered=True),
        }
        costs = timing.in_turn(args.rounds, *jobs.values())
    print(f"{args.pages:,} pages")
    for label, cost in zip(jobs, costs, strict=True):
        print(f"{label}: {cost}")


if __name__ == "__main__":
    main()
