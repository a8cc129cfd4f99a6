"""The runs of skills that the agents' hooks have seen.

They are kept inside `.git`, for all work trees of the clone, so a run makes no commit. Only a
skill's name and the time are kept, and nothing of the prompt.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from brain_git.capabilities import logs, usable
from brain_git.formats import dates
from brain_git.formats.text import digest, fold
from brain_git.git.entries import read_disk
from brain_git.skills.inventory import Inventory
from brain_git.store.view import View

_CALL = r"(?:\A\s*/(?:skill:)?|(?<!\S)\$)([\w-]+(?::[\w-]+)?)(?![\w/-])"
"""A prompt begins with `/NAME` or `/skill:NAME`, or has `$NAME` anywhere."""


class _SeenRun(NamedTuple):
    """One line of the file of runs."""

    skill: str
    """The folded name."""
    time: datetime
    conversation: str
    is_call: bool
    """Whether the skill was called. Otherwise its file was read."""


def count(view: View, conversation: str, *, prompt: str, called: str, read: Sequence[Path]) -> None:
    """Record a run of each skill that the `prompt` calls, a tool has `called`, or was `read`."""
    names = [called.removeprefix("/"), *re.findall(_CALL, prompt)]
    asked = {fold(name) for name in names if name}
    if not asked and not read:
        return
    read_files = set(map(os.path.realpath, read))
    skills = dict(usable.skill_files(view, Inventory(view)))
    rows = []
    for name, path in skills.items():
        row = {"ts": logs.stamp(view.now), "skill": name, "in": digest(conversation.encode())}
        short_name = name.rpartition(":")[2]  # Without its plugin's.
        is_asked_in_short = fold(short_name) in asked and short_name not in skills
        if fold(name) in asked or is_asked_in_short:
            rows.append(row | {"by": "call"})
        elif os.path.realpath(view.repo.top / path) in read_files:
            rows.append(row | {"by": "reading"})
    if rows:
        _append(view, "".join(f"{json.dumps(row)}\n" for row in rows))


def runs(view: View) -> dict[str, list[datetime]]:
    """The times of each skill's runs, by its folded name.

    Reading a skill is a run only if the conversation has not used it yet, since agents read in
    pieces, and read what a prompt has called.
    """
    times = defaultdict(list)
    used = set()
    for run in _read(view):
        if run.is_call or (run.skill, run.conversation) not in used:
            times[run.skill].append(run.time)
        used.add((run.skill, run.conversation))
    return dict(times)


def _read(view: View) -> Iterator[_SeenRun]:
    """Each run in the file. A damaged line is passed over."""
    for line in (read_disk(_file(view)) or b"").splitlines():
        row = logs.parse(line) or {}
        time = dates.parse_time(str(row.get("ts")), view.now.tzinfo)
        if time:
            name = fold(str(row.get("skill")))
            yield _SeenRun(name, time, str(row.get("in")), is_call=row.get("by") == "call")


def _append(view: View, text: str) -> None:
    """Add lines with one write, so that hooks which run side by side lose none."""
    file = _file(view)
    view.repo.make_folder(file.parent)
    is_new = not file.exists()
    with file.open("ab", buffering=0) as stream:
        stream.write(text.encode())
    if is_new:
        view.repo.share(file)


def _file(view: View) -> Path:
    return view.repo.common_dir / "brain" / "skill-runs.ndjson"
