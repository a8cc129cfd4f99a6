"""What a skill asks of the machine and the brain, and which of that is lacking."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from brain_git.errors import BrainError
from brain_git.formats import env
from brain_git.formats.skill import SkillHeader
from brain_git.skills import agents, config
from brain_git.skills.inventory import Inventory

PROTOCOL = 6


class Unmet(NamedTuple):
    capabilities: list[str]
    """Capabilities and services that `boot/local.yaml` does not declare."""
    env: list[str]
    skills: list[str]
    """Dependencies that are absent or disabled."""
    parameters: list[str]


class Needs:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._layout = inventory.view.layout

    def unmet(self, name: str, header: SkillHeader) -> Unmet:
        given = config.values(self._inventory.view, name) if header.parameters else {}
        return Unmet(
            self.capabilities(header),
            self.env(header),
            [spec for spec in header.requires.skills if not self._is_active(skill_name(spec))],
            [parameter.name for parameter in config.missing(header, given)],
        )

    def capabilities(self, header: SkillHeader) -> list[str]:
        wanted = dict.fromkeys(header.requires.capabilities + header.requires.services)
        return [name for name in wanted if not self._inventory.machine.has(name)]

    def env(self, header: SkillHeader) -> list[str]:
        """A key may have a placeholder, as in `{SITE}_URL`. Any key of that shape meets it."""

        def is_set(key: str) -> bool:
            shape = re.compile(".+".join(map(re.escape, re.split(r"\{\w*\}", key, maxsplit=2))))
            return any(map(shape.fullmatch, self._env_keys))

        return [key for key in header.requires.env if not is_set(key)]

    def refuse_unmet(self, name: str, header: SkillHeader) -> None:
        """Raise if the skill cannot work here at all."""
        wanted = re.search(r"([0-9]{1,6})(?:\.([0-9]{1,6}))?", header.min_brain)
        if wanted and (int(wanted[1]), int(wanted[2] or 0)) > (PROTOCOL, 0):
            raise BrainError(
                f"{name} needs brain protocol {header.min_brain} (min_brain); this is {PROTOCOL}",
                f"upgrade git-brain, or install an older version as {name}@REF",
            )
        ours = agents.configured(self._inventory)
        if header.engines and not {*ours, "any", "all", "*"} & {*map(agents.name, header.engines)}:
            raise BrainError(
                f"{name} is for the engines {', '.join(header.engines)}, "
                f"and this brain's agents are {', '.join(ours)}",
                f"if you use one of them, add it to `agents` in {self._layout.settings}",
            )
        if lacking := self.capabilities(header):
            raise BrainError(
                f"{name} requires {', '.join(lacking)}, which {self._layout.machine} "
                "does not declare",
                f"if this machine has that, add `capabilities: [{', '.join(lacking)}]` "
                f"to {self._layout.machine} and try again",
            )

    def _is_active(self, name: str) -> bool:
        known = self._inventory.spelled(name)
        found = self._inventory.get(known) if known else None
        return bool(found and found.is_enabled)

    @cached_property
    def _env_keys(self) -> set[str]:
        """Only the names are kept, so no value can reach a message."""
        keys = {key for key, value in os.environ.items() if value}
        for path in {".env", self._layout.path(".env")}:
            if (file := self._inventory.view.repo.top / path).is_file():
                keys |= env.parse(file.read_text("utf-8", "replace")).keys()
        return keys


def skill_name(spec: str) -> str:
    """The NAME of `REGISTRY/NAME@REF`."""
    return spec.partition("@")[0].rpartition("/")[2]
