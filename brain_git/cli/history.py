"""The brain's commits: `log`, `undo`, `sync` and `resolve`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.findings import Finding
from brain_git.formats.text import count, one_line, some

if TYPE_CHECKING:
    from brain_git.history.log import LoggedCommit
    from brain_git.history.resolve import Resolution
    from brain_git.history.sync import Synced

_NAME_UP_TO = 3
_SETTLE = (
    "settle what is left and run `git brain resolve` again; "
    "--ours or --theirs chooses between two texts of a page"
)


@options.reader("log", "History and teams")
@click.argument("name", metavar="[PAGE|SKILL]", required=False)
@click.option("-n", "--limit", type=int, metavar="N", help="Only the last N.")
def log(brain: Brain, name: str | None, limit: int | None) -> None:
    """Show the brain's history, or a page's or a skill's.

    Commits made by hand are included, and a page is followed through its renames.
    """
    records = brain.history.log(name, limit=limit)
    if output.mode.json:
        output.json(records)
    else:
        _print_log(records)


@options.writer("undo", "History and teams")
@click.argument("commit", required=False)
def undo(brain: Brain, commit: str | None) -> None:
    """Take back an operation with a new commit.

    With no COMMIT it takes the last one, and each repeat goes further back. No timeline entry is
    removed: a page gets its text back with a reversal, and a new page is archived.
    """
    output.result(brain.history.undo(commit), nothing="nothing to change: its effect is gone")


@options.writer("sync", "History and teams")
@click.option("--branch", metavar="NAME", help="Push only the brain's changes, to this branch.")
@click.option(
    "--onto", metavar="BASE", help="With --branch, put them on top of this remote branch."
)
def sync(brain: Brain, branch: str | None, onto: str | None) -> None:
    """Fetch, merge and push the brain.

    Uncommitted work in other files is no obstacle. It never forces, and it stops rather than
    publish your unpushed code.
    """
    _print_sync(brain.history.sync(branch=branch, onto=onto))


@options.writer("resolve", "History and teams")
@click.option("--ours", is_flag=True, help="Settle real disagreements for the first marked side.")
@click.option("--theirs", is_flag=True, help="Settle them for the second.")
def resolve(brain: Brain, ours: bool, theirs: bool) -> int:
    """Finish a merge that git stopped in the brain's files.

    It merges timelines, headers, indexes, logs and the lock. If nothing is left, it commits the
    merge or continues the rebase; with --no-commit it only stages the files.
    """
    if ours and theirs:
        raise UsageError("--ours and --theirs exclude each other", "give one")
    if ours:
        done = brain.history.resolve(prefer="ours")
    elif theirs:
        done = brain.history.resolve(prefer="theirs")
    else:
        done = brain.history.resolve()
    _print_resolution(done)
    return 1 if done.conflicts else 0


def _print_log(records: Sequence["LoggedCommit"]) -> None:
    """Print a table of commits: id, time, author and summary."""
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


def _print_sync(done: "Synced") -> None:
    """Print a sync's notes, any diff, and a line on what it did."""
    output.remarks(done)
    if output.mode.json:
        output.written(done)
        return
    output.preview(done)
    output.line(f"{done.upstream}: {_sync_summary(done)}")


def _sync_summary(done: "Synced") -> str:
    """What a sync did, or in a dry run would do."""
    took_in, pushed = ("take in", "push") if done.dry_run else ("took in", "pushed")
    deeds = []
    if done.received:
        deeds.append(f"{took_in} {count(done.received, 'commit')}")
    if done.sent:
        deeds.append(f"{pushed} {count(done.sent, 'commit')}")
    if done.sent_tags:
        deeds.append(f"pushed {count(len(done.sent_tags), 'tag')}")
    if deeds and done.dry_run:
        return f"would {', '.join(deeds)}"
    if deeds:
        return ", ".join(deeds)
    if done.branch_exists:
        return "up to date"
    return "not made, as there is nothing to put on it"


def _print_resolution(done: "Resolution") -> None:
    """Print which files were resolved, which are left, and what became of the merge or rebase."""
    output.remarks(done)
    if output.mode.json:
        output.written(_resolution_json(done), ok=not done.conflicts)
        return
    output.preview(done)
    verb = "resolved" if done.diff is None else "would resolve"
    for path in done.resolved:
        output.line(f"{verb} {one_line(path)}")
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


def _resolution_json(done: "Resolution") -> dict[str, Any]:
    """A resolution as plain data, with a finding for each conflict that is left."""
    findings = list(done.findings)
    for path, why in done.conflicts.items():
        findings.append(Finding("conflicts", "fail", path, None, why, _SETTLE))
    data = output.renamed(done, finished="finished_operation")
    return data | {"conflicts": list(done.conflicts), "findings": findings}


def _summary(record: "LoggedCommit") -> str:
    """A commit's subject. For one made by hand, add the pages or skills that it touched."""
    if record.op:
        return record.summary
    names = [*record.page_ids, *record.skill_names] or record.paths
    return f"{record.subject} (by hand: {some(names, _NAME_UP_TO)})"
