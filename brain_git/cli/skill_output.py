"""The printing that several skill commands share."""

import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.formats.text import one_line
from brain_git.skills.results import Problem

if TYPE_CHECKING:
    from brain_git.skills.autorun import AutorunPart
    from brain_git.skills.info import Update

_DESCRIPTION_IN_A_PIPE = 100
_SHORTEST_DESCRIPTION = 20


def run_lines(parts: "Sequence[AutorunPart]") -> list[str]:
    """A line for each part that runs by itself. The tools that one file may use share a line."""
    details_by_line: dict[tuple[str, str], list[str]] = {}
    for part in parts:
        told_apart_by = "" if part.kind == "allowed-tools" else part.detail
        details_by_line.setdefault((_label(part), told_apart_by), []).append(part.detail)
    lines = []
    for (label, _), details in details_by_line.items():
        lines.append(one_line(f"{label}: {', '.join(details)}"))
    return lines


def _label(part: "AutorunPart") -> str:
    """A part's kind, its file unless it can be switched off, and whether it is off."""
    label: str = part.kind
    if not part.is_switchable:
        label += f" in {part.path}"
    if part.is_off:
        label += " (off)"
    return label


def version_text(version: str | None) -> str:
    """A version as it is shown: with a `v` before a number, and empty if there is none."""
    if not version:
        return ""
    return f"v{version}" if version[0].isdigit() else version


def updates_json(updates: "Sequence[Update]") -> list[dict[str, Any]]:
    """The available updates, under the keys that `--json` gives them."""
    return [output.renamed(update, pinned="is_pinned") for update in updates]


def skill_json(skill: object) -> dict[str, Any]:
    """A skill's row or details, under the keys that `--json` gives them."""
    return output.renamed(skill, state="states")


def short_description(text: str | None, beside: int) -> Styled:
    """A description cut to the room on a terminal's line, of which `beside` columns are taken.

    A pipe gets the first hundred characters.
    """
    room = _DESCRIPTION_IN_A_PIPE
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - beside
    return Styled(one_line(text or "", max(room, _SHORTEST_DESCRIPTION)), "dim")


def print_updates(updates: "Sequence[Update]") -> None:
    """Print a table of the updates that are available, and how to take them."""
    output.line(Styled(f"Updates available ({len(updates)}):", "bold"))
    rows = []
    for update in updates:
        step = _version_step(update.installed_version, update.version)
        state = "pinned" if update.pinned else ""
        rows.append(["", update.name, step, f"[{update.source}]", state])
    output.table(rows)
    if not all(update.pinned for update in updates):
        output.line(output.aimed("To update all: git brain update"))
    if any(update.pinned for update in updates):
        output.line(output.aimed("To move a pinned one: git brain update NAME --to REF"))


def _version_step(old: str | None, new: str | None) -> str:
    """How an update changes a skill's version, such as `v1.0 -> v1.1`."""
    if old == new:
        return f"{version_text(old)}, new content" if old else "new content"
    return f"{version_text(old) or '-'} -> {version_text(new) or '-'}"


def print_problems(problems: Sequence[Problem]) -> int:
    """Name what failed, once for each cause, and return the exit status."""
    causes: dict[tuple[str, str], list[str]] = {}
    for problem in problems:
        causes.setdefault((problem.message, problem.hint), []).append(problem.name)
    for (message, hint), names in causes.items():
        who = ", ".join(dict.fromkeys(names))
        message_names_them = f" {who} " in f" {message}".replace(":", " ")
        if not message_names_them:
            message = f"{who}: {message}"
        output.failure(message, hint)
    return 1 if problems else 0
