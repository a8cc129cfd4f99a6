"""Run the `console` blocks of a page, and put what the commands print into it.

    python -m docs.replay [PAGE...]

Each page starts in a new copy of the sample repository, and its blocks run in order. A line that
starts with `$ ` is a command. Output that is still right is left as it is: commit ids may differ,
and `…` stands for any text. A block that starts with "```console online" is not run.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("guides/*.md"))]
NOW = "2026-06-22T12:00:00+00:00"

BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.M | re.S)
# A command goes on after a backslash, and to the end of a here-document.
STEP = re.compile(r"^\$ (.*<<'EOF'\n(?:.*\n)*?EOF\n|(?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.M)
FAILURE = re.compile(r"\b(?:error:|fail:|FAIL|CONFLICT)|^conflict ", re.M)


def matches(shown, printed):
    def plain(text):
        return re.sub(r"\b[0-9a-f]{7,40}\b", "ID", text)

    pattern = ".*".join(map(re.escape, re.split(r"…\n?", plain(shown))))
    return re.fullmatch(pattern, plain(printed), re.S) is not None


class Terminal:
    """A shell in the sample repository, with a home folder and a clock of its own."""

    def __init__(self, home):
        self.home = self.folder = home.resolve()
        config = "[user]\nname = You\nemail = you@example.invalid\n[init]\ndefaultBranch = main\n"
        (home / ".gitconfig").write_text(config)
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PYTHONPATH": str(DOCS.parent.resolve()),
            "HOME": str(self.home),
            "PYTHONUNBUFFERED": "1",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_DATE": NOW,
            "GIT_COMMITTER_DATE": NOW,
        }
        self.run(f"sh '{DOCS.resolve()}/sample.sh' . && cd shop")

    def run(self, command):
        """What it prints. It must fail if that reports a failure, and only then."""
        done = subprocess.run(
            ["bash", "-c", f"trap 'pwd > ~/.folder' EXIT\n{command}"],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if bool(done.returncode) != bool(FAILURE.search(done.stdout)):
            raise RuntimeError(f"exit {done.returncode} from {command}{done.stdout}")
        self.folder = (self.home / ".folder").read_text().strip()
        lines = done.stdout.replace(str(self.home), "/home/you").splitlines()
        return "".join(f"{line.rstrip()}\n" for line in lines)


def replay(text, home):
    """The page, with the real output wherever the output that it shows is wrong."""
    terminal = Terminal(home)

    def step(found):
        command, shown = found.groups()
        printed = terminal.run(command)
        return f"$ {command}{shown if matches(shown, printed) else printed}"

    return BLOCK.sub(lambda block: STEP.sub(step, block[0]), text)


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or PAGES):
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(replay(page.read_text("utf-8"), Path(scratch)), "utf-8")
