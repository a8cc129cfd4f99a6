import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render import diary
from brain_git.formats.text import one_line
from brain_git.knowledge.diary.projects import Project, ProjectInfo


@options.reader("project", "Diary and wiki")
@click.argument("id", required=False)
def command(brain: Brain, id: str | None) -> None:
    """Show a project with its entities and its diary.

    With no ID, list the projects.
    """
    found = brain.diary.projects() if id is None else brain.diary.project(id)
    if output.mode.json and isinstance(found, Project):
        output.json(found.page._asdict() | {"entities": found.entities, "diary": found.diary})
    elif output.mode.json:
        output.json(found)
    elif isinstance(found, Project):
        _show(found)
    elif found:
        output.table([info.id, info.title, info.status, _due(info)] for info in found)
    else:
        output.line("(no projects yet)")


def _due(info: ProjectInfo) -> str:
    return f"{info.open_count} open, next on {info.next_date}" if info.open_count else ""


def _show(project: Project) -> None:
    page = project.page
    output.line(
        Styled(one_line(page.title), "bold"), Styled(f"  {page.status}, {page.path}", "dim")
    )
    output.line("\n", page.truth)
    if project.entities:
        output.line("\n", Styled("Entities", "bold"))
        output.table(["", entity.category, entity.id, entity.title] for entity in project.entities)
    if project.diary:
        output.line("\n", Styled("Diary", "bold"))
        diary.history(project.diary, indent=True, project=False)
