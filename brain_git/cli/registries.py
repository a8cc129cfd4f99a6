"""Where skills come from: `registry` and `whats-new`."""

import click

from brain_git.brain import Brain
from brain_git.cli import options, output, skills
from brain_git.cli.output import Styled
from brain_git.formats.text import count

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
@skills.offline
def whats_new(brain: Brain, offline: bool) -> int:
    """Show new skills and updates in the registries."""
    news = brain.skills.whats_new(offline=offline)
    if output.mode.json:
        updates = [output.renamed(update, pinned="is_pinned") for update in news.updates]
        output.json(
            news._asdict() | {"new": list(map(skills.skill_json, news.new)), "updates": updates}
        )
        return skills.print_problems(news.problems)
    if news.new:
        output.line(Styled(f"New skills available ({len(news.new)}):", "bold"))
        used = (
            max(len(row.name) for row in news.new) + max(len(r.source or "") for r in news.new) + 9
        )
        output.table(
            ["", row.name, skills.short_description(row.description, used), f"[{row.source}]"]
            for row in news.new
        )
        output.line(output.aimed("To install one: git brain install NAME"))
    if news.updates:
        if news.new:
            output.line()
        skills.print_updates(news.updates)
    if not (news.new or news.updates or news.problems):
        output.line(
            f"All up to date: {count(news.installed_count, 'skill')} installed, nothing new"
        )
    return skills.print_problems(news.problems)
