from collections import defaultdict

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render import diary


@options.reader("agenda", "Diary and wiki")
@click.option("--project", help="Only this project.")
@click.option("--by-project", is_flag=True, help="Group by project instead of by urgency.")
@click.option("--days", type=int, metavar="N", help="Look only N days ahead.")
def command(brain: Brain, project: str | None, by_project: bool, days: int | None) -> None:
    """Show what is late, due today and coming."""
    agenda = brain.diary.agenda(project=project, days=days)
    if output.mode.json:
        output.json(agenda)
        return
    groups = {"Late": agenda.late, "Today": agenda.today, "Coming": agenda.coming}
    if not any(groups.values()):
        output.line("(nothing is due)")
    if by_project:
        projects = defaultdict(list)
        for entry in (*agenda.late, *agenda.today, *agenda.coming):
            projects[entry.project or "(no project)"].append(entry)
        groups = dict(projects)
    diary.schedule(groups, agenda.date, project=not (by_project or project))
    if agenda.often_postponed:
        output.line("\n", Styled("Keeps being postponed", "bold"), ": do it, shrink it or drop it")
        output.table(
            ["", entry.id, f"{entry.postponed} times" + (f" since {born}" if born else "")]
            for entry in agenda.often_postponed
            for born in [entry.created_at]
        )
