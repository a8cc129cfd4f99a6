"""What the skill commands share: their flags, and how they print."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.formats.text import count, one_line, some

if TYPE_CHECKING:
    from brain_git.skills.registries.search import Problem
    from brain_git.skills.results import Arrival, SkillsResult

_EXECUTABLES_SHOWN = 8

offline = click.option("--offline", is_flag=True, help="Use the cache, and no network.")
source = click.option(
    "--from", "source", metavar="SOURCE", help="A git URL, OWNER/REPO, a folder or a registry."
)
allow_hidden = click.option(
    "--allow-hidden", is_flag=True, help="Accept bidirectional controls and tag characters."
)


def version(text: str | None) -> str:
    return f"v{text}" if text and text[0].isdigit() else text or ""


def row(skill: object) -> dict[str, Any]:
    """A skill in JSON."""
    return output.renamed(skill, state="states")


def description(text: str | None, beside: int) -> Styled:
    """Cut to what is left of a terminal's line. A pipe gets the first hundred characters."""
    room = shutil.get_terminal_size().columns - beside if sys.stdout.isatty() else 100
    return Styled(one_line(text or "", max(room, 20)), "dim")


def review(arrivals: "list[Arrival]") -> None:
    """With --json the same notes come in the result."""
    for text in () if output.mode.json else _executables(arrivals):
        output.note(text)


def _executables(arrivals: "list[Arrival]") -> Iterator[str]:
    for arrival in (arrival for arrival in arrivals if arrival.executables):
        shown = one_line(some(arrival.executables, _EXECUTABLES_SHOWN))
        yield f"{arrival.name} brings {count(len(arrival.executables), 'executable')}: {shown}"


def problems(found: "Sequence[Problem]") -> int:
    """Name what failed, once for each cause, and return the exit status."""
    causes: dict[tuple[str, str], list[str]] = {}
    for problem in found:
        causes.setdefault((problem.message, problem.hint), []).append(problem.name)
    for (message, hint), names in causes.items():
        who = ", ".join(dict.fromkeys(names))
        text = message if f" {who} " in f" {message}".replace(":", " ") else f"{who}: {message}"
        output.failure(text, hint)
    return 1 if found else 0


def result(done: "SkillsResult", nothing: str) -> int:
    """Print an install or an update, and return the exit status."""
    unsettled = any(arrival.conflicts for arrival in done.skills)
    if output.mode.json:
        done = replace(done, notes=[*_executables(done.skills), *done.notes])
    if done.skills or done.paths or not done.skipped or output.mode.json:
        output.result(done, nothing, ok=not (done.skipped or unsettled))
    else:
        output.remarks(done)
    if done.diff is None and not output.mode.json:
        for arrival in done.skills:
            _arrival(arrival, brief=len(done.skills) > 3)
    for arrival in done.skills:
        _warnings(arrival)
    return problems(done.skipped) or int(unsettled)


def _arrival(arrival: "Arrival", *, brief: bool) -> None:
    versions = version(arrival.version)
    if arrival.previous_version not in (None, arrival.version):
        versions = f"{version(arrival.previous_version)} -> {versions or 'no version'}"
    elif arrival.commit and arrival.previous_commit and arrival.commit != arrival.previous_commit:
        versions = f"{versions} ({arrival.previous_commit[:7]} -> {arrival.commit[:7]})".lstrip()
    why = f", for {arrival.needed_by}" if arrival.needed_by else ""
    verb = "Merged with conflicts" if arrival.conflicts else arrival.action.capitalize()
    origin = (
        f" {versions} from {arrival.source}{why}" if versions else f" from {arrival.source}{why}"
    )
    output.line(f"{verb}: ", Styled(arrival.name, "bold"), origin)
    is_new = arrival.action in ("installed", "adopted") and not brief
    details = {
        "Config": [arrival.config] if is_new else [],
        "Use": [f"/{arrival.name}"] if is_new else [],
        "Your edits, kept": arrival.local_edits,
        "Conflicts": arrival.conflicts,
        "Packages that it uses (not installed)": arrival.packages,
        "New requirements": arrival.new_requirements,
        "New parameters": arrival.new_parameters,
    }
    for label, items in details.items():
        if items:
            output.line(f"  {label}: {one_line(', '.join(items))}")
    if arrival.postinstall and arrival.postinstall.strip():
        changed = " has changed" if arrival.action == "updated" else ""
        output.line(Styled(f"  POSTINSTALL.md{changed} (nothing in it was run):", "bold"))
        for text in arrival.postinstall.strip().split("\n"):
            output.line(f"  | {text}".rstrip())


def _warnings(arrival: "Arrival") -> None:
    name = arrival.name
    texts = [f"{key} is not set in .env, so {name} may not work" for key in arrival.missing_env]
    texts += [
        f"{name} needs its parameter {key}: run `git brain config {name} {key} VALUE`"
        for key in arrival.missing_parameters
    ]
    if arrival.conflicts:
        texts.append(f"edit the files in conflict, then run `git brain update {name} --continue`")
    for text in texts:
        output.line(Styled("warning: ", "yellow"), output.runnable(text), err=True)
