"""The logs under `state/log`. They only grow, and a damaged line never stops a reader."""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from brain_git.formats.text import BOM, in_style_of
from brain_git.store.change import Change
from brain_git.store.view import View

CAPABILITIES = "state/log/capabilities.ndjson"
EVALS = "state/log/evals.ndjson"
PENDING = "state/log/pending-eval.ndjson"
FEEDBACK = "state/log/loader-feedback.log"


def stamp(time: datetime, precision: str = "milliseconds") -> str:
    """In UTC, so that stamps from different machines sort as text."""
    return time.astimezone(UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def lines(view: View, log: str) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number."""
    content = (view.snapshot.read(view.layout.path(log)) or b"").removeprefix(BOM.encode())
    return ((n, line) for n, line in enumerate(content.splitlines(), 1) if line.strip())


def parse(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def append_rows(view: View, change: Change, log: str, rows: Iterable[dict[str, Any]]) -> None:
    append(view, change, log, (json.dumps(row, ensure_ascii=False) for row in rows))


def append(view: View, change: Change, log: str, new: Iterable[str]) -> None:
    """Append lines and keep every existing byte. An unfinished last line is ended first."""
    path = view.layout.path(log)
    if added := "".join(f"{line}\n" for line in new):
        old = view.snapshot.read(path) or b""
        text = old.decode(errors="surrogateescape")
        gap = "\n" if text.removeprefix(BOM) and not text.endswith("\n") else ""
        change.write(path, old + in_style_of(text, gap + added).encode(errors="replace"))
