from typing import TYPE_CHECKING

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render import skills as render

if TYPE_CHECKING:
    from brain_git.skills.info import SkillRow


@options.reader("list", "Skills")
@click.option("--available", is_flag=True, help="What the registries offer; ✓ marks the installed.")
@render.source
@render.offline
def command(brain: Brain, available: bool, source: str | None, offline: bool) -> int:
    """List the installed skills, or those on offer."""
    if available or source:
        rows, problems = brain.skills.available(source=source, offline=offline)
    else:
        rows, problems = brain.skills.list(), []
    if output.mode.json:
        output.json(list(map(render.row, rows)))
    elif available or source:
        _on_offer(rows, with_source=not source)
    elif rows:
        head = [Styled(title, "bold") for title in ("Skill", "Version", "Source", "Installed", "")]
        body = (
            [r.name, r.version or "-", r.source or "", r.installed_at or "", ", ".join(r.state)]
            for r in rows
        )
        output.table([head, *body])
    else:
        output.line("no skill is installed; `git brain list --available` shows what can be")
    return render.problems(problems)


def _on_offer(rows: "list[SkillRow]", *, with_source: bool) -> None:
    cells = [(row.name, row.version or "-", *[row.source or ""] * with_source) for row in rows]
    used = sum(max(map(len, column)) + 2 for column in zip(*cells, strict=True)) + 4
    output.table(
        [Styled("✓" * row.installed, "green"), *start, render.description(row.description, used)]
        for row, start in zip(rows, cells, strict=True)
    )
