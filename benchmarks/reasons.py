"""Print each question of `questions/reasons.txt` with its true answer and what is on screen.

    python -m benchmarks.reasons CLONES [--half tune|held] [--program git-brain]

CLONES is a folder with clones named `click` and `hono`. A reader judges each answer.
"""

import argparse
import subprocess
from pathlib import Path

QUESTIONS = Path(__file__).parent / "questions" / "reasons.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--half", choices=["tune", "held"])
    parser.add_argument("--program", default="git-brain")
    options = parser.parse_args()
    for line in QUESTIONS.read_text().splitlines():
        if line.startswith("#"):
            continue
        half, repository, typed, answer = line.split(" | ")
        if options.half in (None, half):
            print(f"\n=== {repository}: {typed}\n=== true: {answer}", flush=True)
            command = [options.program, *typed.split(), "-n", "3"]
            subprocess.run(command, cwd=options.clones / repository, check=True)


if __name__ == "__main__":
    main()
