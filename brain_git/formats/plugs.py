"""The plugs in `boot/local.yaml`: what is attached to a brain, and with which driver."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git.formats import yaml_read


class Plug(NamedTuple):
    name: str
    driver: str
    """Empty if `local.yaml` names none."""


def attached(fields: Mapping[str, Any]) -> list[Plug]:
    return _plugs(fields.get(section(fields)))


def section(fields: Mapping[str, Any]) -> str:
    """The key that lists the plugs. Older brains call it `drivers`."""
    return "drivers" if fields.get("drivers") and not fields.get("plugs") else "plugs"


def _plugs(value: Any) -> list[Plug]:
    """People write a map of names to drivers or to settings, or a list of either."""
    if isinstance(value, list):
        return list({plug.name: plug for item in value for plug in _plugs(item)}.values())
    if not isinstance(value, dict):
        return [Plug(name, "") for name in yaml_read.as_list(value)]
    if isinstance(value.get("name"), str):
        return [Plug(value["name"], yaml_read.as_text(value.get("driver")))]
    return [
        Plug(name, yaml_read.as_text(how.get("driver") if isinstance(how, dict) else how))
        for name, how in value.items()
        if not how or yaml_read.as_bool(how)
    ]
