"""The logs under `state/log`, and each skill's record in the eval log.

The logs only grow, and a damaged line never stops a reader.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from statistics import fmean
from typing import Any, NamedTuple

from brain_git.findings import Finding
from brain_git.formats import dates, yaml_read
from brain_git.formats.text import BOM, fold, in_style_of
from brain_git.store.change import Change
from brain_git.store.view import View

CAPABILITIES = "state/log/capabilities.ndjson"
EVALS = "state/log/evals.ndjson"
PENDING = "state/log/pending-eval.ndjson"
FEEDBACK = "state/log/loader-feedback.log"
WINDOW = timedelta(days=7)


def stamp(time: datetime, precision: str = "milliseconds") -> str:
    """A time as the logs have it: in UTC, so that stamps from any machine sort as text."""
    return time.astimezone(UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def lines(view: View, log: str) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number."""
    content = (view.snapshot.read(view.layout.path(log)) or b"").removeprefix(BOM.encode())
    for number, line in enumerate(content.splitlines(), 1):
        if line.strip():
            yield number, line


def parse(line: bytes) -> dict[str, Any] | None:
    """The object on one line of a log. None if the line is damaged."""
    try:
        row = json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def append_rows(view: View, change: Change, log: str, rows: Iterable[dict[str, Any]]) -> None:
    append(view, change, log, (json.dumps(row, ensure_ascii=False) for row in rows))


def append(view: View, change: Change, log: str, new: Iterable[str]) -> None:
    """Append lines and keep every existing byte. An unfinished last line is ended first."""
    added = "".join(f"{line}\n" for line in new)
    if not added:
        return
    path = view.layout.path(log)
    old = view.snapshot.read(path) or b""
    text = old.decode(errors="surrogateescape")
    if text.removeprefix(BOM) and not text.endswith("\n"):
        added = "\n" + added
    change.write(path, old + in_style_of(text, added).encode(errors="replace"))


class Eval(NamedTuple):
    time: datetime
    score: float
    stamp: str
    """The time as the log has it."""


class RunFigures(NamedTuple):
    runs: int
    mean: float | None
    last_run: str | None
    """Of all time, not only of the window."""


class Evals:
    """Each skill's runs: the scored ones of the eval log, and those that hooks saw."""

    def __init__(self, view: View, seen: Mapping[str, list[datetime]]) -> None:
        """Read the eval log. `seen` has the times of the runs that hooks saw, by folded name."""
        self._now = view.now
        self._runs: dict[str, list[Eval]] = defaultdict(list)
        self._seen = seen
        self._scanned = _last_runs_scanned(view)
        self.damaged: list[Finding] = []
        path = view.layout.path(EVALS)
        for number, line in lines(view, EVALS):
            problem = self._enter(parse(line))
            if problem:
                hint = "mend that line; until then it is left out of the figures"
                self.damaged.append(Finding("evals", "warn", path, number, problem, hint))

    def figures(self, *names: str) -> RunFigures:
        """The figures of a skill that goes by any of these names.

        A run may be both seen and scored, so the number of runs is the larger of the two counts.
        """
        scored: list[Eval] = []
        seen: list[datetime] = []
        stamps: dict[datetime, str] = {}
        for name in set(map(fold, names)):
            scored += self._runs[name]
            seen += self._seen.get(name, [])
            stamps |= self._scanned.get(name, {})
        stamps |= {time: stamp(time) for time in seen}
        stamps |= {run.time: run.stamp for run in scored}
        scores = [run.score for run in scored if self._is_recent(run.time)]
        runs = max(len(scores), sum(map(self._is_recent, seen)))
        mean = round(fmean(scores), 3) if scores else None
        return RunFigures(runs, mean, self._latest(stamps))

    def _latest(self, stamps: Mapping[datetime, str]) -> str | None:
        """The stamp of the latest of these times that is not in the future."""
        past = [time for time in stamps if time.replace(microsecond=0) <= self._now]
        return stamps[max(past)] if past else None

    def _is_recent(self, time: datetime) -> bool:
        return self._now - WINDOW <= time.replace(microsecond=0) <= self._now

    def _enter(self, row: dict[str, Any] | None) -> str | None:
        """Take in a row, or say what is wrong with it."""
        if row is None:
            return "the line is not a JSON object"
        name = row.get("skill") or row.get("verb")
        if not isinstance(name, str):
            return "the row has no `skill` or `verb`"
        stamp = yaml_read.as_text(row.get("ts"))
        time = dates.parse_time(stamp, self._now.tzinfo)
        if not time:
            return "the row's `ts` is not a time like 2026-06-22T10:00:00Z"
        score = _score(row.get("score"))
        if score is None:
            return "the row's `score` is not a number from 0 to 1"
        # The clock counts whole seconds, so a row from this very second is not in the future.
        self._runs[fold(name.strip())].append(Eval(time.replace(microsecond=0), score, stamp))
        return None


def _last_runs_scanned(view: View) -> dict[str, dict[datetime, str]]:
    """Each skill's last run as the latest scan logged it, which may be from another clone."""
    found = {}
    for row in _latest_scan(view):
        logged = yaml_read.as_text(row.get("last_run_ts"))
        time = dates.parse_time(logged, view.now.tzinfo)
        if time:
            found[fold(str(row.get("skill")))] = {time: logged}
    return found


def _latest_scan(view: View) -> Iterator[dict[str, Any]]:
    """The rows of the latest scan, from the last one back. They all have the same time."""
    latest = None
    for _, line in reversed(list(lines(view, CAPABILITIES))):
        row = parse(line) or {}
        latest = latest or row.get("ts")
        if row.get("ts") != latest:
            return
        yield row


def _score(value: Any) -> float | None:
    """A value as a number from 0 to 1. None if it is not one."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number <= 1 else None
