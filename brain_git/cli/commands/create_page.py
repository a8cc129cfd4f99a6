import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("create-page", "Pages")
@click.option("--id", "id", help="Lower-case words and hyphens. By default, made from the title.")
@click.option(
    "--category",
    required=True,
    help="project, concept, decision, person, reference or a wiki kind.",
)
@click.option("--title", required=True, help="What the page is about.")
@click.option("--tags", metavar="A,B", help="Its tags.")
@click.option("--status", default="active", help="active (the default), draft or archived.")
@options.source
@click.option("--truth", metavar="TEXT|-", help="What is believed; - reads standard input.")
@options.covers
@options.reinstate
def command(
    brain: Brain,
    id: str | None,
    category: str,
    title: str,
    tags: str | None,
    status: str,
    source: str | None,
    truth: str | None,
    covers: tuple[str, ...],
    reinstate: str | None,
) -> None:
    """Make a page."""
    done = brain.pages.create(
        title=title,
        category=category,
        id=id,
        tags=options.commas(tags),
        status=status,
        source=source,
        truth=options.text_or_stdin(truth, "truth"),
        covers=covers,
        reinstate=reinstate,
    )
    output.result(done)
