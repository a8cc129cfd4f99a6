"""Pages whose code has changed: `stale` and `confirm`."""

from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.code.covers import select
from brain_git.code.stale import StalePage
from brain_git.formats.text import one_line


@options.reader("stale", "Recall")
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=options.complete_page)
@click.option("--check", is_flag=True, help="Exit 1 if any page is stale.")
@click.option("--diff", is_flag=True, help="Show each truth, and how its code has changed.")
def stale(brain: Brain, ids: tuple[str, ...], check: bool, diff: bool) -> int:
    """List the pages whose code has moved on.

    A page is stale when a file or symbol that it covers is not as it was when its truth was written
    or confirmed, or matches nothing. Those that are likely wrong come first: an anchor is gone, or
    words of the truth have left the code. Only they are marked for readers, or stop an agent.
    """
    pages = brain.recall.stale(*ids, diff=diff)
    if output.mode.json:
        output.json(pages)
    elif pages:
        for page in pages:
            _print_page(page)
        output.note(
            "if a page is wrong, run `git brain update-truth ID`; if not, `git brain confirm ID`"
        )
    elif ids:
        output.line("(not stale)")
    else:
        output.line("(no page is stale)")
    return 1 if check and pages else 0


def _print_page(page: StalePage) -> None:
    """Print a stale page: which of its code changed, by which commits, and any diff."""
    output.page_heading(page.id, page.title, "likely wrong" if page.doubts else "")
    # An anchor that is gone has a line of its own below, with a suggestion.
    for doubt in output.first_few(page.doubts[len(page.unmatched) :]):
        output.line(f"  {one_line(doubt)}")
    for anchor, name in page.moved.items():
        output.line(f"  {one_line(anchor)} is now {one_line(name)}")
    changed = _changed_code(page)
    if changed:
        names = ", ".join(output.first_few(changed))
        output.line(f"  changed since {one_line(page.since[:10])}: {names}")
    for problem in output.first_few([str(unmatched) for unmatched in page.unmatched]):
        output.line(f"  {problem}")
    causes = _causes(page)
    if changed and not causes:
        causes = ["this clone's history does not show by which commit"]
    for cause in output.first_few(causes):
        output.line(Styled(f"  {cause}", "dim"))
    if page.truth is not None:
        output.line()
        for line in page.truth.splitlines():
            output.line(f"  > {line}".rstrip())
        output.line()
        output.diff(page.diff or "")


def _changed_code(page: StalePage) -> list[str]:
    """The page's symbols and files that changed. A glob stands for files that history hides."""
    lost = {unmatched.anchor for unmatched in page.unmatched}
    names = []
    for anchor in page.anchors:
        if anchor in lost:
            continue
        name = page.moved.get(anchor, anchor)
        if "::" in name:
            names.append(name)
        else:
            names += select([name], page.files) or [name]
    return list(dict.fromkeys(names))


def _causes(page: StalePage) -> list[str]:
    """A line for uncommitted edits to the page's code, and one for each commit to it."""
    causes = []
    if page.has_uncommitted:
        causes.append("not committed yet")
    for cause in page.commits:
        causes.append(f"{cause.commit[:7]} {cause.subject} ({cause.author})")
    return causes


@options.writer("confirm", "Recall")
@click.argument("id", required=False, metavar="[ID]...", shell_complete=options.complete_page)
@click.argument("more", nargs=-1, metavar="", shell_complete=options.complete_page)
@click.option("--all", "every", is_flag=True, help="Every page that is stale.")
@click.option("--summary", help="What you checked.")
@options.source
@options.covers
def confirm(
    brain: Brain,
    id: str | None,
    more: tuple[str, ...],
    every: bool,
    covers: tuple[str, ...],
    **flags: Any,
) -> int:
    """Record that pages still hold.

    Each is no longer stale until the code that it covers changes again. The record is a new file
    and no edit to the page, so branches that confirm the same page merge cleanly. --covers replaces
    a page's anchors.
    """
    ids = [] if id is None else [id, *more]
    done = brain.recall.confirm(ids, all=every, covers=covers or None, **flags)
    if every and done.is_partial:
        output.result(done, nothing="nothing was changed", ok=False)
        return 1
    output.result(done, nothing="nothing to change: already confirmed as things stand")
    return 0
