"""Printing the log, and what `sync` and `resolve` did."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.findings import Finding
from brain_git.formats.text import count, one_line, some

if TYPE_CHECKING:
    from brain_git.history.log import Record
    from brain_git.history.resolve import Resolution
    from brain_git.history.sync import Synced

_NAME_UP_TO = 3
_SETTLE = (
    "settle what is left and run `git brain resolve` again; "
    "--ours or --theirs chooses between two texts of a page"
)


def log(records: Sequence["Record"]) -> None:
    if not records:
        output.line("(no commits yet)")
    output.table(
        [
            Styled(record.commit[:7], "yellow"),
            Styled(f"{record.time:%Y-%m-%d %H:%M}", "dim"),
            one_line(record.author, 20),
            _summary(record),
        ]
        for record in records
    )


def synced(done: "Synced") -> None:
    output.remarks(done)
    if output.mode.json:
        output.written(done)
        return
    parts = [
        f"{'take in' if done.dry_run else 'took in'} {count(done.received, 'commit')}"
        if done.received
        else "",
        f"{'push' if done.dry_run else 'pushed'} {count(done.sent, 'commit')}" if done.sent else "",
        f"pushed {count(len(done.sent_tags), 'tag')}" if done.sent_tags else "",
    ]
    output.diff(done.diff or "")
    did = ", ".join(filter(None, parts))
    output.line(
        f"{done.upstream}: ", f"would {did}" if did and done.dry_run else did or "up to date"
    )


def resolution(done: "Resolution") -> None:
    output.remarks(done)
    if output.mode.json:
        left = [
            Finding("conflicts", "fail", path, None, why, _SETTLE)
            for path, why in done.conflicts.items()
        ]
        data = output.renamed(done, finished="finished_operation")
        data |= {"conflicts": list(done.conflicts), "findings": done.findings + left}
        output.written(data, ok=not left)
        return
    output.diff(done.diff or "")
    for path in done.resolved:
        output.line("resolved " if done.diff is None else "would resolve ", one_line(path))
    for path, why in done.conflicts.items():
        output.line(Styled("conflict ", "red"), f"{one_line(path)}: {why}")
    if done.conflicts:
        output.note(_SETTLE)
    elif done.commit:
        what = f"finished the {done.finished}" if done.finished else done.subject
        output.line(Styled(f"[{done.commit[:7]}] ", "yellow"), what)
    elif done.finished:
        output.line(f"would continue the {done.finished}")
    elif not done.resolved:
        output.line("nothing to resolve")


def _summary(record: "Record") -> str:
    """An operation's subject says what it touched. Someone's own may not."""
    if record.op:
        return record.summary
    names = [*record.page_ids, *record.skill_names] or record.paths
    return f"{record.subject} (by hand: {some(names, _NAME_UP_TO)})"
