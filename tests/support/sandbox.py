"""A real git repository, and the program run in it."""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from brain_git import Brain
from brain_git.cli.main import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err


class Sandbox:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *init_flags):
        """A repository with an unborn branch."""
        path.mkdir(parents=True)
        sandbox = cls(path)
        sandbox.git("init", "-q", *init_flags)
        return sandbox

    def clone(self, path, *flags):
        self.git("clone", "-q", *flags, self.path.as_uri(), str(path))
        return Sandbox(path)

    def __truediv__(self, relative):
        return self.path / relative

    @property
    def library(self):
        return Brain(self.path)

    def run(self, *args, stdin="", status=0, cwd=""):
        """Run `git brain` in this process, which is far quicker. `status=None` accepts any."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        streams = [
            io.TextIOWrapper(io.BytesIO(content), "utf-8", "backslashreplace", "\n")
            for content in (data, b"", b"")
        ]
        saved = sys.stdin, sys.stdout, sys.stderr
        sys.stdin, sys.stdout, sys.stderr = streams
        try:
            with contextlib.chdir(self / cwd):
                code = main(list(map(str, args)))
        finally:
            sys.stdin, sys.stdout, sys.stderr = saved
        out, err = (stream.detach().getvalue().decode() for stream in streams[1:])
        return _expect(Run(code, out, err), status)

    def process(self, *command, stdin="", status=0, env=None):
        """Run any program as a process of its own."""
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.path,
            input=stdin.encode(),
            capture_output=True,
            env=os.environ | (env or {}),
            timeout=240,
        )
        out, err = (data.decode(errors="replace") for data in (done.stdout, done.stderr))
        return _expect(Run(done.returncode, out, err), status)

    def git(self, *args, **how):
        return self.process("git", *args, **how).out.rstrip("\n")

    def write(self, path, content):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self / path).read_bytes().decode()

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def commit(self, files=None, message="By hand"):
        """Write files, then commit everything, past any hook."""
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.head

    def create_page(self, id, truth="It holds.", *flags, category="decision"):
        args = ["--id", id, "--category", category, "--title", id.title(), "--truth", truth]
        return self.run("create-page", *args, *flags)

    @property
    def head(self):
        """HEAD's commit. Tests ask thousands of times, so the usual case starts no git."""
        branch = self / ".git/refs/heads/main"
        if branch.is_file() and self.read(".git/HEAD") == "ref: refs/heads/main\n":
            return branch.read_text().strip()
        return self.git("rev-parse", "HEAD")

    @property
    def status(self):
        return self.git("status", "--porcelain", "-uall").splitlines()

    def changed(self, commit="HEAD"):
        """The paths that a commit touched."""
        args = ["diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", commit]
        return self.git(*args).split("\0")[:-1]

    def state(self):
        """Refs, index and files: equal before and after means that nothing was changed."""
        files = {
            file.relative_to(self.path).as_posix(): file.read_bytes()
            for file in self.path.rglob("*")
            if file.is_file() and ".git" not in file.relative_to(self.path).parts
        }
        return self.git("show-ref", "--head", status=None), self.git("ls-files", "-s"), files


def _expect(run, status):
    assert status in (None, run.status), f"exit {run.status}\n{run.out}{run.err}"
    return run
