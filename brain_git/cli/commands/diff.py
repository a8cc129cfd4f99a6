import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render import skills as render
from brain_git.errors import UsageError
from brain_git.skills.registries.search import Problem

_COLOURS = {
    "up to date": "green",
    "edited": "cyan",
    "changed": "yellow",
    "not in registry": "dim",
    "failed": "red",
}


@options.reader("diff", "Skills")
@click.argument("name", required=False)
@click.option("--local", is_flag=True, help="Only your edits since the install.")
@click.option("--upstream", is_flag=True, help="Only upstream's changes since the install.")
@render.offline
def command(brain: Brain, name: str | None, local: bool, upstream: bool, offline: bool) -> int:
    """Compare skills with upstream.

    With no NAME it prints a table. For one skill it prints the patch from your files to upstream's.
    """
    if local and upstream:
        raise UsageError("--local and --upstream exclude each other", "give one")
    side = "local" if local else "upstream" if upstream else "both"
    found = brain.skills.diff(name, side=side, offline=offline)
    if output.mode.json:
        names = {"local": "local_edits", "upstream": "upstream_edits", "patch": "diff"}
        output.json([output.renamed(row, **names) for row in found])
    elif name and found[0].patch:
        output.note(f"{found[0].name}: {found[0].detail}")
        output.diff(found[0].patch)
    elif found:
        output.table(
            [
                row.name,
                Styled(row.status.upper(), _COLOURS[row.status]),
                "" if row.status == "failed" else row.detail or render.version(row.version),
            ]
            for row in found
        )
    else:
        output.line("no skill is installed")
    failed = (row for row in found if row.status == "failed")
    return render.problems([Problem(row.name, row.detail or "", row.hint or "") for row in failed])
