"""Showing and configuring skills, and the flags and printing that all skill commands share."""

import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import BrainError, NotFoundError, UsageError, suggest
from brain_git.formats.text import one_line
from brain_git.formats.yaml_write import shown
from brain_git.skills.results import Problem

if TYPE_CHECKING:
    from brain_git.skills.autorun import Part
    from brain_git.skills.info import SkillRow, Update

offline = click.option("--offline", is_flag=True, help="Use the cache, and no network.")
source = click.option(
    "--from", "source", metavar="SOURCE", help="A git URL, OWNER/REPO, a folder or a registry."
)
allow_hidden = click.option(
    "--allow-hidden", is_flag=True, help="Accept bidirectional controls and tag characters."
)
allow_run = click.option(
    "--allow-run", is_flag=True, help="Accept hooks, servers and all else that runs by itself."
)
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
@source
@offline
def list_skills(
    brain: Brain, words: tuple[str, ...], available: bool, source: str | None, offline: bool
) -> int:
    """List the installed skills, or those on offer.

    With WORDs, only those on offer that have them all in their name or description.
    """
    if words and not (available or source):
        raise UsageError("words search what is on offer", "add --available")
    if available or source:
        rows, problems = brain.skills.available(source=source, offline=offline, words=words)
    else:
        rows, problems = brain.skills.list(), []
    if output.mode.json:
        output.json(list(map(skill_json, rows)))
    elif words and not rows:
        output.line(one_line(f"nothing on offer matches: {' '.join(words)}"))
    elif available or source:
        _on_offer(rows, with_source=not source)
    elif rows:
        head = [Styled(title, "bold") for title in ("Skill", "Version", "Source", "Installed", "")]
        body = (
            [_title(r), r.version or "-", r.source or "", r.installed_at or "", ", ".join(r.state)]
            for r in rows
        )
        output.table([head, *body])
    else:
        nothing = "no skill is installed; `git brain list --available` shows what can be"
        output.line(output.aimed(nothing))
    return print_problems(problems)


def _title(row: "SkillRow") -> str:
    if row.kind == "plugin":
        return f"{row.name} (plugin)"
    is_shown = row.plugin and row.plugin != row.name
    return row.spec or (f"{row.name} (in {row.plugin})" if is_shown else row.name)


def _on_offer(rows: "list[SkillRow]", *, with_source: bool) -> None:
    cells = [(_title(row), row.version or "-", *[row.source or ""] * with_source) for row in rows]
    used = sum(max(map(len, column)) + 2 for column in zip(*cells, strict=True)) + 4
    output.table(
        [Styled("✓" * row.installed, "green"), *start, short_description(row.description, used)]
        for row, start in zip(rows, cells, strict=True)
    )


@options.reader("info", "Skills")
@click.argument("name")
@source
@offline
def info(brain: Brain, name: str, source: str | None, offline: bool) -> None:
    """Show a skill's source, needs and parameters.

    One that is not installed is looked up in the registries.
    """
    info = brain.skills.info(name, source=source, offline=offline)
    if output.mode.json:
        output.json(skill_json(info))
        return
    output.line(Styled(info.name, "bold"), f" {version_text(info.version)}".rstrip())
    output.line(info.description or "(no description)", "\n")
    needs, unmet = info.requires, info.unmet
    when = info.installed_at or ("yes" if info.source else "by hand") if info.installed else "no"
    facts = {
        "Installed": ", ".join([when, *info.state]),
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
        "Executables": ", ".join(info.executables),
        "Plugin with": ", ".join(info.parts),
    }
    output.table([Styled(label, "dim"), value] for label, value in facts.items() if value)
    if info.runs:
        output.line(Styled("\nRuns by itself", "bold"))
        for text in run_lines(info.runs):
            output.line(f"  {text}")
    about = {parameter.name: parameter.description for parameter in info.parameters}
    values = {parameter.name: parameter.default for parameter in info.parameters} | info.values
    if values:
        output.line(Styled("\nParameters", "bold"))
        unset = dict.fromkeys(unmet.parameters, "(required, not set)")
        output.table(
            ["", key, unset.get(key) or shown(value or "-"), Styled(about.get(key, ""), "dim")]
            for key, value in values.items()
        )


def run_lines(parts: "Sequence[Part]") -> list[str]:
    """One line for each part, but one for all the tools that a file may use."""
    lines: dict[tuple[str, str], list[str]] = {}
    for part in parts:
        where = "" if part.is_switchable else f" in {part.path}"
        label = f"{part.kind}{where}{' (off)' * part.is_off}"
        lines.setdefault((label, part.detail * (part.kind != "allowed-tools")), []).append(
            part.detail
        )
    return [one_line(f"{label}: {', '.join(details)}") for (label, _), details in lines.items()]


def _marked(names: Sequence[str], missing: Sequence[str]) -> str:
    return ", ".join(f"{name} (missing)" if name in missing else name for name in names)


@options.reader("diff", "Skills")
@click.argument("name", required=False)
@click.option("--local", is_flag=True, help="Only your edits since the install.")
@click.option("--upstream", is_flag=True, help="Only upstream's changes since the install.")
@click.option(
    "--for-upstream", is_flag=True, help="With --local: a patch for upstream's repository."
)
@offline
def diff(
    brain: Brain, name: str | None, local: bool, upstream: bool, for_upstream: bool, offline: bool
) -> int:
    """Compare skills with upstream.

    With no NAME it prints a table. For one skill it prints the patch from your files to upstream's.
    """
    if for_upstream and not name:
        raise UsageError("--for-upstream needs the name of a skill", "give one")
    if (local or for_upstream) and upstream:
        raise UsageError("--local and --upstream exclude each other", "give one")
    side = "local" if local else "upstream" if upstream else "both"
    found = brain.skills.diff(name, side="for-upstream" if for_upstream else side, offline=offline)
    if output.mode.json:
        names = {"local": "local_edits", "upstream": "upstream_edits", "patch": "diff"}
        output.json([output.renamed(row, **names) for row in found])
    elif for_upstream:
        output.note(f"{found[0].name}: {found[0].detail or 'you have no edits'}")
        _print_patch(found[0].patch or "")
    elif name and found[0].patch:
        output.note(f"{found[0].name}: {found[0].detail}")
        output.diff(found[0].patch)
    elif found:
        output.table(
            [
                row.name,
                Styled(row.status.upper(), _COLOURS[row.status]),
                "" if row.status == "failed" else row.detail or version_text(row.version),
            ]
            for row in found
        )
    else:
        output.line("no skill is installed")
    failed = (row for row in found if row.status == "failed")
    return print_problems([Problem(row.name, row.detail or "", row.hint or "") for row in failed])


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
    if output.mode.json:
        output.json({"name": name, "values": values if key is None else {key: values[key]}})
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


def version_text(text: str | None) -> str:
    return f"v{text}" if text and text[0].isdigit() else text or ""


def skill_json(skill: object) -> dict[str, Any]:
    """A skill in JSON."""
    return output.renamed(skill, state="states")


def short_description(text: str | None, beside: int) -> Styled:
    """Cut to what is left of a terminal's line. A pipe gets the first hundred characters."""
    room = shutil.get_terminal_size().columns - beside if sys.stdout.isatty() else 100
    return Styled(one_line(text or "", max(room, 20)), "dim")


def print_updates(updates: "Sequence[Update]") -> None:
    output.line(Styled(f"Updates available ({len(updates)}):", "bold"))
    output.table(
        ["", u.name, _step(u.installed_version, u.version), f"[{u.source}]", "pinned" * u.pinned]
        for u in updates
    )
    if not all(update.pinned for update in updates):
        output.line(output.aimed("To update all: git brain update"))
    if any(update.pinned for update in updates):
        output.line(output.aimed("To move a pinned one: git brain update NAME --to REF"))


def _step(old: str | None, new: str | None) -> str:
    if old == new:
        return f"{version_text(old)}, new content" if old else "new content"
    return f"{version_text(old) or '-'} -> {version_text(new) or '-'}"


def print_problems(found: Sequence[Problem]) -> int:
    """Name what failed, once for each cause, and return the exit status."""
    causes: dict[tuple[str, str], list[str]] = {}
    for problem in found:
        causes.setdefault((problem.message, problem.hint), []).append(problem.name)
    for (message, hint), names in causes.items():
        who = ", ".join(dict.fromkeys(names))
        text = message if f" {who} " in f" {message}".replace(":", " ") else f"{who}: {message}"
        output.failure(text, hint)
    return 1 if found else 0


def _print_patch(patch: str) -> None:
    """A patch must apply as it is, so one with a secret in the user's lines is refused."""
    added = "\n".join(line[1:] for line in patch.split("\n") if line.startswith("+"))
    for secret in output.mask().secrets(added):
        raise BrainError(
            f"your edits hold {secret.name}, which the patch would publish",
            "take it out of the skill; `git brain doctor` shows where it is",
        )
    click.echo(patch.encode(errors="surrogateescape"), nl=False)
