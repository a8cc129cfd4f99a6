"""What an agent's hook on a file takes, beside `read-page`.

    python -m benchmarks.file_event [--pages 10000] [--covering 1000] [--rounds 21]

Each covering page is about a source file of its own.
"""

import argparse
import itertools
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks import generate, program

HOOK = ["context", "--hook", "--agent", "claude-code", "--on", "file"]


def prepare(folder, pages, covering):
    generate.generate(folder, pages)
    for number in range(covering):
        source = folder / f"src/part{number // 20}/module{number}.py"
        source.parent.mkdir(exist_ok=True)
        source.write_text(f"def work():\n    return {number}\n")
        page = folder / f"brain/pages/{generate.page_id(number)}.md"
        anchor = f"covers: [{source.relative_to(folder).as_posix()}]\nstatus:"
        page.write_text(page.read_text().replace("status:", anchor, 1))
    generate.git(folder, "add", "-A")
    generate.git(folder, "commit", "-qm", "Cover the code")
    program.run(folder, "init")
    program.run(folder, "confirm", generate.page_id(0))
    generate.git(folder, "status")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--covering", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    sessions = itertools.count()
    first, plain = generate.page_id(0), generate.page_id(arguments.pages - 1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "brain"
        prepare(folder, arguments.pages, arguments.covering)

        def event(path, is_covered):
            fields = {"session_id": f"s{next(sessions)}", "tool_name": "Read"}
            sent = json.dumps(fields | {"tool_input": {"file_path": path}})
            run = program.run(folder, *HOOK, stdin=sent)
            assert (first in run.output) == is_covered
            return run

        cases = {
            "read-page": lambda: program.run(folder, "read-page", plain),
            "the same, of a page that covers": lambda: program.run(folder, "read-page", first),
            "a file with no page": lambda: event("src/app.py", False),
            "a file with a page": lambda: event("src/part0/module0.py", True),
        }
        rounds = [[case() for case in cases.values()] for _ in range(arguments.rounds)]
    print(f"{arguments.pages:,} pages: median seconds and CPU seconds, and times read-page's")
    medians = [
        [statistics.median(getattr(run, kind) for run in runs) for kind in ("seconds", "cpu")]
        for runs in zip(*rounds, strict=True)
    ]
    for name, (seconds, cpu) in zip(cases, medians, strict=True):
        ratios = f"{seconds / medians[0][0]:.2f}x {cpu / medians[0][1]:.2f}x"
        print(f"{name:32} {seconds:.3f} {cpu:.3f} {ratios}")


if __name__ == "__main__":
    main()
