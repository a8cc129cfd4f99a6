import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render.recall import heading, some
from brain_git.formats.text import one_line


@options.reader("stale", "Recall")
@click.option("--check", is_flag=True, help="Exit 1 if any page is stale.")
def command(brain: Brain, check: bool) -> int:
    """List the pages whose code has moved on.

    A page is stale when the files that it covers differ from what they were when its truth was
    last written or confirmed.
    """
    pages = brain.recall.stale()
    if output.mode.json:
        output.json(pages)
        return int(check and bool(pages))
    for page in pages:
        heading(page.id, page.title)
        changed = ", ".join(some(page.files or page.covers))
        output.line(f"  changed since {one_line(page.since[:10])}: {changed}")
        causes = ["not committed yet"] if page.has_uncommitted else []
        causes += [f"{c.commit[:7]} {c.subject} ({c.author})" for c in page.commits]
        for cause in some(causes or ["this clone's history does not show by which commit"]):
            output.line(Styled(f"  {cause}", "dim"))
    if pages:
        output.note(
            "mend each with `git brain update-truth`, or `git brain confirm ID` if it holds"
        )
    else:
        output.line("(no page is stale)")
    return int(check and bool(pages))
