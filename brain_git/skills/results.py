"""What the commands that change skills return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats.skill import Parameter
from brain_git.skills.abilities import Ability
from brain_git.skills.autorun import AutorunPart
from brain_git.store.change import Result


class Problem(NamedTuple):
    """A skill or a registry that could not be dealt with."""

    name: str
    message: str
    hint: str

    @classmethod
    def of(cls, name: str, error: BrainError) -> "Problem":
        return cls(name, error.message, error.hint)


@dataclass(frozen=True)
class SkillReport:
    """What a command did, or is about to do, to one skill."""

    name: str
    action: str
    """`installed`, `adopted`, `updated` or `restored`."""
    version: str | None
    source: str
    config: str
    commit: str | None = None
    previous_version: str | None = None
    previous_commit: str | None = None
    needed_by: str | None = None
    """The skill that depends on it, if it was not asked for."""
    executables: list[str] = field(default_factory=list)
    """Programs and scripts; for an update, those that are new or changed."""
    postinstall: str | None = None
    """The text of `POSTINSTALL.md`; for an update, only if that changed."""
    packages: list[str] = field(default_factory=list)
    new_requirements: list[str] = field(default_factory=list)
    new_parameters: list[str] = field(default_factory=list)
    missing_env: list[str] = field(default_factory=list)
    missing_parameters: list[str] = field(default_factory=list)
    local_edits: list[str] = field(default_factory=list)
    """The files in which the result differs from upstream."""
    conflicts: list[str] = field(default_factory=list)
    """The files that are left to be settled by hand."""
    parts: list[str] = field(default_factory=list)
    """The kinds of part that a plugin has. Empty for a skill."""
    runs: list[AutorunPart] = field(default_factory=list)
    """What runs by itself; for an update, what is new of that."""
    unusable: dict[str, list[str]] = field(default_factory=dict)
    """For each configured agent, the kinds of part that it cannot use."""
    may_run: bool = True
    """Whether the team's policy lets a plugin's hooks and servers be turned on."""
    abilities: list[Ability] | None = None
    """What it can do; for an update, what is new of that. None where all skills were asked for."""


@dataclass(frozen=True)
class SkillsResult(Result):
    skills: list[SkillReport] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    """Skills that were already installed, up to date or pinned."""
    pinned: list[str] = field(default_factory=list)
    """Those of them that were not compared with upstream, because they are pinned."""
    skipped: list[Problem] = field(default_factory=list)
    """What could not be done. The rest was."""


Review = Callable[[list[SkillReport]], None]
"""Sees what is about to be installed, and may raise to stop it."""

Consent = Callable[[str, list[AutorunPart]], bool]
"""Says whether these parts of a skill or plugin may run by themselves."""

Ask = Callable[[str, Parameter], str]
"""Gives the value of a skill's required parameter, or nothing to leave it unset."""
