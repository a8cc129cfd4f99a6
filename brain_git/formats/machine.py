"""`boot/local.yaml`: what the machine that runs a brain can do."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

from brain_git.formats import yaml_read
from brain_git.formats.text import fold


class Machine(NamedTuple):
    capabilities: tuple[str, ...] = ()
    services: tuple[str, ...] = ()
    fields: Mapping[str, Any] = {}
    """The whole file, with lower-case keys."""

    def has(self, name: str) -> bool:
        """Whether the machine has a capability or a service of this name."""
        return fold(name) in map(fold, self.capabilities + self.services)


def parse(text: str) -> Machine:
    fields = {key.lower(): value for key, value in yaml_read.load_mapping(text).items()}
    return Machine(_enabled(fields.get("capabilities")), _enabled(fields.get("services")), fields)


def _enabled(value: Any) -> tuple[str, ...]:
    """The names in a list or a mapping, but for those switched off. A bare `name:` is on."""
    if isinstance(value, dict):
        named = yaml_read.as_text(value.get("name"))
        switches = {named: value} if named else value
        return tuple(name for name, switch in switches.items() if _is_on(switch))
    if isinstance(value, list):
        return tuple(chain.from_iterable(map(_enabled, value)))
    return tuple(yaml_read.as_list(value))


def _is_on(switch: Any) -> bool:
    """Whether what stands after a name leaves it on: nothing, a yes, or such a mapping."""
    if isinstance(switch, dict):
        return _is_on(switch.get("enabled")) and not yaml_read.as_bool(switch.get("disabled"))
    return not switch or yaml_read.as_bool(switch)
