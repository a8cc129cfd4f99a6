"""Pages whose code has changed: `stale` and `confirm`."""

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.formats.text import one_line


@options.reader("stale", "Recall")
@click.option("--check", is_flag=True, help="Exit 1 if any page is stale.")
def stale(brain: Brain, check: bool) -> int:
    """List the pages whose code has moved on.

    A page is stale when the files that it covers differ from what they were when its truth was
    last written or confirmed.
    """
    pages = brain.recall.stale()
    if output.mode.json:
        output.json(pages)
        return int(check and bool(pages))
    for page in pages:
        output.page_heading(page.id, page.title)
        changed = ", ".join(output.first_few(page.files or page.covers))
        output.line(f"  changed since {one_line(page.since[:10])}: {changed}")
        causes = ["not committed yet"] if page.has_uncommitted else []
        causes += [f"{c.commit[:7]} {c.subject} ({c.author})" for c in page.commits]
        for cause in output.first_few(
            causes or ["this clone's history does not show by which commit"]
        ):
            output.line(Styled(f"  {cause}", "dim"))
    if pages:
        output.note(
            "mend each with `git brain update-truth`, or `git brain confirm ID` if it holds"
        )
    else:
        output.line("(no page is stale)")
    return int(check and bool(pages))


@options.writer("confirm", "Recall")
@click.argument("id")
@click.option("--summary", help="What you checked.")
@options.source
@options.covers
def confirm(
    brain: Brain, id: str, summary: str | None, source: str | None, covers: tuple[str, ...]
) -> None:
    """Record that a page still holds.

    It is no longer stale until the code that it covers changes again. --covers replaces its globs,
    as after a rename.
    """
    done = brain.recall.confirm(id, summary=summary, source=source, covers=covers or None)
    output.result(done, nothing="nothing to change: the page is already confirmed as things stand")
