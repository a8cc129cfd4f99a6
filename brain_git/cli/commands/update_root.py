import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("update-root", "Pages")
@click.argument("slug", required=False)
@click.option("--slug", "flag", hidden=True)
def command(brain: Brain, slug: str | None, flag: str | None) -> None:
    """Replace a root page with standard input.

    SLUG is background, architecture, flow, mindmap, stack or roadmap.
    """
    if not (slug := slug or flag):
        raise click.UsageError("Missing argument 'SLUG'.", click.get_current_context())
    output.result(brain.pages.update_root(slug, options.read_stdin("root page")))
