"""Formulas and diagrams. They are drawn as the site is built, so a reader runs no script."""

import json
import subprocess
import sys
from base64 import b64encode
from contextlib import suppress
from typing import Literal

from brain_git.site import converter

Kind = Literal["inline", "display", "diagram"]


class Figures:
    """Runs `converter.py` when it is first needed, and again after a figure has ended it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._drawn: dict[tuple[Kind, str], str | None] = {}

    def draw(self, kind: Kind, source: str, seconds: float) -> str | None:
        """MathML or SVG, or None if the source cannot be read.

        Raises ChildProcessError if it crashed the converter or took too long.
        """
        if (kind, source) not in self._drawn:
            answer = self._ask(json.dumps([kind, source, seconds]))
            if not answer.endswith(b"\n"):
                self.close()
                raise ChildProcessError
            self._drawn[kind, source] = json.loads(answer)
        return self._drawn[kind, source]

    def _ask(self, request: str) -> bytes:
        """Send the converter one line, and return its answer. That is cut short if it has ended."""
        if not self._process:
            self._process = subprocess.Popen(
                [sys.executable, "-P", converter.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.write(f"{request}\n".encode())
            self._process.stdin.flush()
        return self._process.stdout.readline()

    def close(self) -> None:
        """End the converter, if it is running."""
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


def data_address(svg: bytes) -> str:
    """An address that holds an SVG. As a file, it could be opened as a page and run its scripts."""
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
