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
    """Compares what skills require with what this brain and machine have."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._layout = inventory.view.layout

    def unmet(self, name: str, header: SkillHeader) -> Unmet:
        """All that an installed skill requires and does not have."""
        given = {}
        if header.parameters:
            given = config.values(self._inventory.view, name)
        return Unmet(
            self.capabilities(header),
            self.env(header),
            [spec for spec in header.requires.skills if not self._is_active(skill_name(spec))],
            [parameter.name for parameter in config.missing(header, given)],
        )

    def capabilities(self, header: SkillHeader) -> list[str]:
        """The required capabilities and services that this machine does not declare."""
        wanted = dict.fromkeys(header.requires.capabilities + header.requires.services)
        return [name for name in wanted if not self._inventory.machine.has(name)]

    def env(self, header: SkillHeader) -> list[str]:
        """The required environment keys that are not set.

        A key may have a placeholder, as in `{SITE}_URL`. Any key of that shape meets it.
        """

        def is_set(key: str) -> bool:
            fixed_parts = re.split(r"\{\w*\}", key, maxsplit=2)
            pattern = ".+".join(map(re.escape, fixed_parts))
            return any(re.fullmatch(pattern, name) for name in self._env_keys)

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
        engines = set(map(agents.name, header.engines))
        if engines and engines.isdisjoint([*ours, "any", "all", "*"]):
            raise BrainError(
                f"{name} is for the engines {', '.join(header.engines)}, "
                f"and this brain's agents are {', '.join(ours)}",
                f"if you use one of them, add it to `agents` in {self._layout.settings}",
            )
        lacking = self.capabilities(header)
        if lacking:
            raise BrainError(
                f"{name} requires {', '.join(lacking)}, which {self._layout.machine} "
                "does not declare",
                f"if this machine has that, add `capabilities: [{', '.join(lacking)}]` "
                f"to {self._layout.machine} and try again",
            )

    def _is_active(self, name: str) -> bool:
        """Whether the brain has this skill, and agents see it."""
        spelled = self._inventory.spelled(name)
        return spelled is not None and self._inventory.get(spelled).is_enabled

    @cached_property
    def _env_keys(self) -> set[str]:
        """The keys that the environment or a `.env` sets.

        Only the names are kept, so no value can reach a message.
        """
        keys = {key for key, value in os.environ.items() if value}
        for path in {".env", self._layout.path(".env")}:
            file = self._inventory.view.repo.top / path
            if file.is_file():
                keys |= env.parse(file.read_text("utf-8", "replace")).keys()
        return keys


def skill_name(spec: str) -> str:
    """The NAME of `REGISTRY/NAME@REF`."""
    return spec.partition("@")[0].rpartition("/")[2]
