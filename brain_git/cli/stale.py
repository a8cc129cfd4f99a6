"""Pages whose code has changed: `stale` and `confirm`."""

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.code.covers import select
from brain_git.code.stale import StalePage
from brain_git.formats.text import one_line
from brain_git.pages.confirm import STAYS_STALE


@options.reader("stale", "Recall")
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=options.complete_page)
@click.option("--check", is_flag=True, help="Exit 1 if any page is stale.")
@click.option("--diff", is_flag=True, help="Show each truth, and how its code has changed.")
def stale(brain: Brain, ids: tuple[str, ...], check: bool, diff: bool) -> int:
    """List the pages whose code has moved on.

    A page is stale when a file or symbol that it covers is not as it was when its truth was written
    or confirmed, or matches nothing.
    """
    pages = brain.recall.stale(*ids, diff=diff)
    if output.mode.json:
        output.json(pages)
        return int(check and bool(pages))
    for page in pages:
        _print(page)
    if pages:
        output.note(
            "if a page is wrong, run `git brain update-truth ID`; if not, `git brain confirm ID`"
        )
    else:
        output.line("(no page is stale)" if not ids else "(not stale)")
    return int(check and bool(pages))


def _print(page: StalePage) -> None:
    output.page_heading(page.id, page.title)
    lost = {one.anchor for one in page.unmatched}
    changed = [anchor for anchor in page.anchors if anchor not in lost]
    if changed:
        # A glob is named by those of its files that changed, where history tells them.
        names = [n for a in changed for n in ("::" not in a and select([a], page.files)) or [a]]
        named = ", ".join(output.first_few(list(dict.fromkeys(names))))
        output.line(f"  changed since {one_line(page.since[:10])}: {named}")
    for problem in output.first_few(list(map(str, page.unmatched))):
        output.line(f"  {problem}")
    causes = ["not committed yet"] if page.has_uncommitted else []
    causes += [f"{c.commit[:7]} {c.subject} ({c.author})" for c in page.commits]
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
    summary: str | None,
    source: str | None,
    covers: tuple[str, ...],
) -> int:
    """Record that pages still hold.

    Each is no longer stale until the code that it covers changes again. The record is a new file
    and no edit to the page, so branches that confirm the same page merge cleanly. --covers replaces
    a page's anchors, as after a rename.
    """
    ids = [] if id is None else [id, *more]
    done = brain.recall.confirm(
        ids, all=every, summary=summary, source=source, covers=covers or None
    )
    ok = not (every and any(STAYS_STALE in note for note in done.notes))
    nothing = (
        "nothing to change: already confirmed as things stand" if ok else "nothing was changed"
    )
    output.result(done, nothing=nothing, ok=ok)
    return 0 if ok else 1
