"""The plugs in `boot/local.yaml`: what is attached to a brain, and with which driver."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git.formats import yaml_read


class Plug(NamedTuple):
    name: str
    driver: str
    """Empty if `local.yaml` names none."""


def attached(fields: Mapping[str, Any]) -> list[Plug]:
    """The plugs that the fields of `local.yaml` name."""
    return _plugs(fields.get(section(fields)))


def section(fields: Mapping[str, Any]) -> str:
    """The key that lists the plugs. Older brains call it `drivers`."""
    return "drivers" if fields.get("drivers") and not fields.get("plugs") else "plugs"


def _plugs(value: Any) -> list[Plug]:
    """Read plugs from a map of names to drivers or to settings, or from a list of either."""
    if isinstance(value, list):
        by_name = {}
        for item in value:
            for plug in _plugs(item):
                by_name[plug.name] = plug
        return list(by_name.values())
    if not isinstance(value, dict):
        return [Plug(name, "") for name in yaml_read.as_list(value)]
    if isinstance(value.get("name"), str):
        return [Plug(value["name"], yaml_read.as_text(value.get("driver")))]
    plugs = []
    for name, setting in value.items():
        if setting and not yaml_read.as_bool(setting):  # It is switched off.
            continue
        driver = setting.get("driver") if isinstance(setting, dict) else setting
        plugs.append(Plug(name, yaml_read.as_text(driver)))
    return plugs
