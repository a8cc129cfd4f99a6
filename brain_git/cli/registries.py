"""Where skills come from: `registry` and `whats-new`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from brain_git.brain import Brain
from brain_git.cli import options, output, skill_options, skill_output
from brain_git.cli.output import Styled
from brain_git.formats.text import count

if TYPE_CHECKING:
    from brain_git.skills.info import SkillRow

_GAPS_AND_BRACKETS = 9
_NEW_SHOWN = 20

registry = options.Group("registry", "Skills", "Add, list, remove or publish registries of skills.")


@options.writer("add")
@click.argument("name")
@click.argument("source")
@click.option("--type", "kind", help="github, git, local or api. By default SOURCE decides.")
@click.option("--ref", help="The branch or tag to follow, in place of the default branch.")
def add(brain: Brain, name: str, source: str, kind: str | None, ref: str | None) -> None:
    """Add a registry, to be searched after the others.

    SOURCE is OWNER/REPO, a git URL, a folder, or the URL of a manifest.yaml.
    """
    done = brain.skills.add_registry(name, source, type=kind, ref=ref)
    output.result(done, f"{name} is already a registry")


@options.writer("remove")
@click.argument("name")
def remove(brain: Brain, name: str) -> None:
    """Remove a registry. The skills that came from it stay."""
    output.result(brain.skills.remove_registry(name))


@options.reader("list")
def show(brain: Brain) -> None:
    """List the registries in the order in which they are searched."""
    registries = brain.skills.registries()
    if output.mode.json:
        output.json(registries)
    else:
        output.table(
            [each.name, each.type, each.source or "", each.ref or ""] for each in registries
        )


@options.writer("build")
@click.argument("folder", required=False)
@click.option("--files", is_flag=True, help="List each file, so that a web server can publish it.")
def build(brain: Brain, folder: str | None, files: bool) -> None:
    """Write manifest.yaml from the skills in this repository, or in FOLDER."""
    output.result(brain.skills.build_registry(folder, files=files), "the manifest is up to date")


for subcommand in (add, remove, show, build):
    registry.add_command(subcommand)


@options.reader("whats-new", "Skills")
@skill_options.offline
def whats_new(brain: Brain, offline: bool) -> int:
    """Show new skills and updates in the registries."""
    news = brain.skills.whats_new(offline=offline)
    if output.mode.json:
        new = [skill_output.skill_json(row) for row in news.new]
        output.json(
            news._asdict() | {"new": new, "updates": skill_output.updates_json(news.updates)}
        )
        return skill_output.print_problems(news.problems)
    if news.new:
        _print_new_skills(news.new)
    if news.new and news.updates:
        output.line()
    if news.updates:
        skill_output.print_updates(news.updates)
    if not (news.new or news.updates or news.problems):
        installed = count(news.installed_count, "skill")
        output.line(f"All up to date: {installed} installed, nothing new")
    return skill_output.print_problems(news.problems)


def _print_new_skills(rows: "Sequence[SkillRow]") -> None:
    """Print a table of the skills that are on offer and not installed."""
    output.line(Styled(f"New skills available ({len(rows)}):", "bold"))
    more = len(rows) - _NEW_SHOWN
    rows = rows[:_NEW_SHOWN]
    name_width = max(len(row.name) for row in rows)
    source_width = max(len(row.source or "") for row in rows)
    taken = name_width + source_width + _GAPS_AND_BRACKETS
    output.table(
        ["", row.name, skill_output.short_description(row.description, taken), f"[{row.source}]"]
        for row in rows
    )
    if more > 0:
        output.line(output.aimed(f"To see the other {more:,}: git brain list --available"))
    output.line(output.aimed("To install one: git brain install NAME"))
