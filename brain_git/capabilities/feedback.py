"""`score` and `feedback`: what an agent reports after it has used a skill."""

from brain_git.capabilities import logs, usable
from brain_git.errors import UsageError, suggest
from brain_git.formats.text import fold, one_line
from brain_git.formats.trailers import Record
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change
from brain_git.store.view import View


def score(view: View, name: str, value: float, *, note: str = "") -> Change:
    """Log how one run of a skill went, from 0 to 1."""
    if not 0 <= value <= 1:
        raise UsageError(f"the score {value:g} is out of range", "give a number from 0 to 1")
    name, change = _begin(view, "score", name)
    change.subject = f"score {name}: {value:g}"
    row = {"ts": logs.stamp(view.now), "skill": name, "score": float(value)}
    if note:
        row["note"] = note
    logs.append_rows(view, change, logs.EVALS, [row])
    return change


def feedback(view: View, name: str, text: str, *, fixed: bool) -> Change:
    """Log a gap in a skill's instructions, and whether it has been mended."""
    text = one_line(text)
    if not text:
        raise UsageError("the feedback is empty", "say what the skill's instructions lacked")
    name, change = _begin(view, "feedback", name)
    change.subject = f"feedback on {name}: {text}"
    state = "FIXED" if fixed else "LOGGED"
    line = f"[{logs.stamp(view.now, 'seconds')}] {name}: {text} [{state}]"
    logs.append(view, change, logs.FEEDBACK, [line])
    return change


def _begin(view: View, operation: str, name: str) -> tuple[str, Change]:
    """The skill's name and an empty change. An unknown skill may be global, so it is allowed."""
    view.require_brain()
    name = one_line(name).removeprefix("/")
    if not name:
        raise UsageError("the skill's name is empty", "`git brain list` shows the names")
    known = {fold(other): other for other, _ in usable.skill_files(view, Inventory(view))}
    name = known.get(fold(name), name)
    change = Change(record=Record(operation, skills=[name]))
    if fold(name) not in known:
        hint = suggest(name, known.values(), "this counts once a skill of that name is here")
        change.notes.append(f"this brain has no skill {name!r}: {hint}")
    return name, change
