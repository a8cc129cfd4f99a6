"""Showing and configuring skills: `list`, `info`, `diff`, `config`, `enable` and `disable`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from brain_git.brain import Brain
from brain_git.cli import abilities, options, output, skill_options, skill_output
from brain_git.cli.output import Styled
from brain_git.errors import BrainError, NotFoundError, UsageError, suggest
from brain_git.formats.text import one_line, some
from brain_git.formats.yaml_write import shown
from brain_git.skills.results import Problem

if TYPE_CHECKING:
    from brain_git.skills.diff import Comparison
    from brain_git.skills.info import SkillInfo, SkillRow

_BEST_OFFERS = 10
_FIRST_OFFERS = 50
_SIDES = {
    "both": "- is yours, + is upstream's",
    "local": "- is as installed, + is yours",
    "upstream": "- is as installed, + is upstream's",
}
_COLOURS = {
    "up to date": "green",
    "edited": "cyan",
    "changed": "yellow",
    "not in registry": "dim",
    "failed": "red",
}


@options.reader("list", "Skills")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--available", is_flag=True, help="What the registries offer; ✓ marks the installed.")
@skill_options.source
@skill_options.offline
@click.option("--full", is_flag=True, help="Print every row; with --json, every source.")
def list_skills(
    brain: Brain,
    words: tuple[str, ...],
    available: bool,
    source: str | None,
    offline: bool,
    full: bool,
) -> int:
    """List the skills that each agent loads, or those on offer.

    WORDs say what you need: the offers that fit it best come first.
    """
    is_about_offers = available or source
    if words and not is_about_offers:
        raise UsageError("words search what is on offer", "add --available")
    if not is_about_offers:
        _list_installed(brain, full=full)
        return 0
    rows, problems = brain.skills.available(source=source, offline=offline, words=words)
    if output.mode.json:
        output.json([skill_output.skill_json(row) for row in rows])
    elif words and not rows:
        output.line(one_line(f"nothing on offer matches: {' '.join(words)}"))
    else:
        visible = rows if full else _screenful(rows, is_ranked=bool(words))
        _print_offers(visible, with_source=not source)
        if len(visible) < len(rows):
            output.line(f"and {len(rows) - len(visible):,} more; add --full to print them")
    return skill_output.print_problems(problems)


def _list_installed(brain: Brain, *, full: bool) -> None:
    """Print the skills that are here, with what each agent does with them."""
    from brain_git.cli import loading

    rows = brain.skills.list()
    loaded = brain.skills.loading()
    if output.mode.json:
        output.json(loading.as_json(rows, loaded, full=full))
    else:
        loading.show(rows, loaded, full=full)


def _title(row: "SkillRow") -> str:
    """A skill's name in a list. It says if the skill is a plugin, or part of one."""
    if row.kind == "plugin":
        return f"{row.name} (plugin)"
    if row.spec:
        return row.spec
    if row.plugin and row.plugin != row.name:
        return f"{row.name} (in {row.plugin})"
    return row.name


def _screenful(rows: "list[SkillRow]", *, is_ranked: bool) -> "list[SkillRow]":
    """The best of a search's offers, or the first of all. A pipe gets a whole list."""
    if is_ranked:
        return rows[:_BEST_OFFERS]
    return rows[:_FIRST_OFFERS] if sys.stdout.isatty() else rows


def _print_offers(rows: "list[SkillRow]", *, with_source: bool) -> None:
    """Print a table of skills on offer. Their descriptions get the room that is left."""
    leading_cells = []
    for row in rows:
        cells = [_title(row), row.version or "-"]
        if with_source:
            cells.append(row.source or "")
        leading_cells.append(cells)
    taken = 4  # The tick, and the margins.
    for column in zip(*leading_cells, strict=True):
        taken += max(map(len, column)) + 2
    table: list[list[output.Piece]] = []
    for row, cells in zip(rows, leading_cells, strict=True):
        tick = Styled("✓" if row.installed else "", "green")
        table.append([tick, *cells, skill_output.short_description(row.description, taken)])
    output.table(table)


@options.reader("info", "Skills")
@click.argument("name")
@skill_options.source
@skill_options.offline
@click.option("--full", is_flag=True, help="Print all that it can do, however long.")
def info(brain: Brain, name: str, source: str | None, offline: bool, full: bool) -> None:
    """Show a skill's source, needs and parameters, and what it can do.

    One that is not installed is looked up in the registries.
    """
    info = brain.skills.info(name, source=source, offline=offline)
    if output.mode.json:
        output.json(skill_output.skill_json(info))
        return
    output.line(Styled(info.name, "bold"), f" {skill_output.version_text(info.version)}".rstrip())
    output.line(info.description or "(no description)", "\n")
    _print_facts(info, full=full)
    if info.abilities:
        output.line(Styled("\nWhat it can do", "bold"))
        for text in abilities.of_one_skill(info.name, info.abilities, full=full):
            output.line(text)
    if info.runs:
        output.line(Styled("\nRuns by itself", "bold"))
        for text in skill_output.run_lines(info.runs):
            output.line(f"  {text}")
    _print_parameters(info)


def _print_facts(info: "SkillInfo", *, full: bool) -> None:
    """Print a table of where a skill is from, where it is, and what it needs."""
    needs = info.requires
    unmet = info.unmet
    facts = {
        "Installed": ", ".join([_installed_when(info), *info.state]),
        "Source": info.source,
        "URL": info.url if info.url != info.source else "",
        "Commit": info.commit,
        "Pinned to": info.ref,
        "Folder": info.folder,
        "Config": info.config,
        "Capabilities": _marked(needs.capabilities + needs.services, unmet.capabilities),
        "Env keys": _marked(needs.env, unmet.env),
        "Depends on": _marked(needs.skills, unmet.skills),
        "Packages": ", ".join(needs.packages),
        "Executables": some(info.executables, len(info.executables) if full else 8),
        "Plugin with": ", ".join(info.parts),
    }
    output.table([Styled(label, "dim"), value] for label, value in facts.items() if value)


def _installed_when(info: "SkillInfo") -> str:
    """The day on which a skill was installed, or else `yes`, `by hand` or `no`."""
    if not info.installed:
        return "no"
    if info.installed_at:
        return info.installed_at
    return "yes" if info.source else "by hand"


def _print_parameters(info: "SkillInfo") -> None:
    """Print a table of a skill's parameters with their values, if it has any."""
    descriptions = {parameter.name: parameter.description for parameter in info.parameters}
    defaults = {parameter.name: parameter.default for parameter in info.parameters}
    rows: list[list[output.Piece]] = []
    for key, value in (defaults | info.values).items():
        text = shown(value or "-")
        if key in info.unmet.parameters:
            text = "(required, not set)"
        rows.append(["", key, text, Styled(descriptions.get(key, ""), "dim")])
    if rows:
        output.line(Styled("\nParameters", "bold"))
        output.table(rows)


def _marked(names: Sequence[str], missing: Sequence[str]) -> str:
    """The names in a list with commas, with `(missing)` after those that are."""
    return ", ".join(f"{name} (missing)" if name in missing else name for name in names)


@options.reader("diff", "Skills")
@click.argument("name", required=False)
@click.option("--local", is_flag=True, help="Only your edits since the install.")
@click.option("--upstream", is_flag=True, help="Only upstream's changes since the install.")
@click.option(
    "--for-upstream", is_flag=True, help="With --local: a patch for upstream's repository."
)
@skill_options.offline
def diff(
    brain: Brain, name: str | None, local: bool, upstream: bool, for_upstream: bool, offline: bool
) -> int:
    """Compare skills with upstream.

    With no NAME it prints a table. For one skill it prints your edits, or if upstream has changed,
    the patch from your files to upstream's.
    """
    if for_upstream and not name:
        raise UsageError("--for-upstream needs the name of a skill", "give one")
    if (local or for_upstream) and upstream:
        raise UsageError("--local and --upstream exclude each other", "give one")
    side = _chosen_side(local=local, upstream=upstream, for_upstream=for_upstream)
    rows = brain.skills.diff(name, side=side, offline=offline)
    if output.mode.json:
        names = {"local": "local_edits", "upstream": "upstream_edits", "patch": "diff"}
        output.json([output.renamed(row, **names) for row in rows])
    elif for_upstream:
        output.note(f"{rows[0].name}: {rows[0].detail or 'you have no edits'}")
        _print_patch(rows[0].patch or "")
    elif name and rows[0].patch:
        if side == "both" and rows[0].status == "edited":
            side = "local"  # Nothing is new upstream, so the user's lines are the added ones.
            rows = brain.skills.diff(name, side=side, offline=offline)
        output.note(f"{rows[0].name}: {rows[0].detail}; {_SIDES[side]}")
        output.diff(rows[0].patch or "")
    else:
        _print_comparisons(rows)
    failed = [row for row in rows if row.status == "failed"]
    return skill_output.print_problems(
        [Problem(row.name, row.detail or "", row.hint or "") for row in failed]
    )


def _chosen_side(*, local: bool, upstream: bool, for_upstream: bool) -> str:
    """The side whose changes the flags of `diff` ask for."""
    if for_upstream:
        return "for-upstream"
    if local:
        return "local"
    return "upstream" if upstream else "both"


def _print_comparisons(rows: "Sequence[Comparison]") -> None:
    """Print a table of how each skill stands against upstream."""
    if not rows:
        output.line("no skill is installed")
    table = []
    for row in rows:
        detail = row.detail or skill_output.version_text(row.version)
        if row.status == "failed":
            detail = ""  # It is printed as an error, below the table.
        table.append((row.name, Styled(row.status.upper(), _COLOURS[row.status]), detail))
    output.table(table)


@options.writer("config", "Skills")
@click.argument("name")
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Remove KEY.")
def config(brain: Brain, name: str, key: str | None, value: str | None, unset: bool) -> None:
    """Read or set a skill's parameters.

    Secrets do not belong here: put them in .env.
    """
    if unset and (key is None or value is not None):
        raise UsageError(
            "--unset takes a KEY and no VALUE", f"run `git brain config {name} KEY --unset`"
        )
    if key is not None and (unset or value is not None):
        output.result(brain.skills.configure(name, {key: value}))
        return
    values = brain.skills.config(name)
    if key is not None and key not in values:
        hint = suggest(key, values, f"`git brain config {name}` shows what it has")
        raise NotFoundError(f"{name} has no parameter {key!r}", hint)
    if key is not None:
        values = {key: values[key]}
    if output.mode.json:
        output.json({"name": name, "values": values})
    elif key is not None:
        output.line(shown(values[key]))
    elif values:
        output.table([label, shown(item)] for label, item in values.items())
    else:
        output.line(f"{name} has no parameters")


@options.writer("enable", "Skills")
@click.argument("name")
def enable(brain: Brain, name: str) -> None:
    """Show a disabled skill to the agents again."""
    output.result(brain.skills.enable(name), f"{name} is not disabled")


@options.writer("disable", "Skills")
@click.argument("name")
def disable(brain: Brain, name: str) -> None:
    """Hide a skill from the agents, keeping its files and config."""
    output.result(brain.skills.disable(name), f"{name} is already disabled")


def _print_patch(patch: str) -> None:
    """Print a patch byte for byte. It cannot be masked, so one that adds a secret is refused."""
    added = "\n".join(line[1:] for line in patch.split("\n") if line.startswith("+"))
    secrets = list(output.mask().secrets(added))
    if secrets:
        raise BrainError(
            f"your edits hold {secrets[0].name}, which the patch would publish",
            "take it out of the skill; `git brain doctor` shows where it is",
        )
    click.echo(patch.encode(errors="surrogateescape"), nl=False)
