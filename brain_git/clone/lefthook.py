"""lefthook's configuration, in YAML, TOML or JSON, and our command in it."""

from collections.abc import Mapping
from typing import Any

from brain_git.clone import hook_script
from brain_git.errors import FormatError
from brain_git.formats import jsonc, yaml_read
from brain_git.formats.text import clean, in_style_of, saved_like


def _names(stem: str) -> list[str]:
    """The paths at which lefthook looks for the file of this name, in its order."""
    names = []
    for start in ("", ".", ".config/"):
        for suffix in ("yml", "yaml", "toml", "json", "jsonc"):
            names.append(f"{start}{stem}.{suffix}")
    return names


LOCAL_CONFIGS = _names("lefthook-local")
"""One clone's own settings, which lefthook lays over the team's."""
CONFIGS = _names("lefthook") + LOCAL_CONFIGS
# lefthook runs commands in the order of their names, and this one should follow the formatters.
_NAME = "verify-brain"
_FILTERS = {
    "pre-commit": ("exclude", "files", "skip", "only"),
    "commit-msg": ("files", "skip", "only"),
}
"""The keys of a hook by which lefthook skips all of its commands for some commits."""
_HINT = "mend it; `lefthook validate` says how"


def has_hook(text: str, path: str, stage: str) -> bool:
    """Whether the configuration says anything of this hook."""
    return _at(_load(text, path), [stage]) is not None


def has_command(text: str, path: str, stage: str) -> bool:
    """Whether the configuration has our command in this hook."""
    return _NAME in text and _at(_load(text, path), _keys(stage)) is not None


def may_skip(text: str, path: str, stage: str) -> bool:
    """Whether a file's settings may keep lefthook from running our command for some commit."""
    data = _load(text, path)
    # Settings that are taken from elsewhere may hold a filter too.
    if stage == "pre-commit" and (_at(data, ["extends"]) or _at(data, ["remotes"])):
        return True
    if _NAME in yaml_read.as_list(_at(data, [stage, "exclude_tags"])):
        return True
    for key in _FILTERS[stage]:
        if _is_set(_at(data, [stage, key])) or _is_set(_at(data, [*_keys(stage), key])):
            return True
    return False


def with_command(text: str, path: str, stage: str) -> str:
    """The configuration with our command added to a hook."""
    data = _load(text, path)
    keys = _keys(stage)
    for parent in (data, _at(data, [stage]), _at(data, [stage, "commands"])):
        if parent and not isinstance(parent, Mapping):
            raise FormatError(f"`{stage}` and its `commands` must be mappings", _HINT)
    command = {"run": "; ".join(hook_script.call(stage, for_team=True))}
    if _is_yaml(path):
        from brain_git.formats import yaml_edit

        return yaml_edit.put(text, keys, command)
    if path.endswith(".toml"):
        table = f"\n[{'.'.join(keys)}]\nrun = '{command['run']}'\n"
        if not text.endswith("\n"):
            table = f"\n{table}"
        edited = text + in_style_of(text, table)
        _load(edited, path)  # An inline table cannot be added to.
        return edited
    data.setdefault(stage, {}).setdefault("commands", {})[_NAME] = command
    return jsonc.edited(text, data)


def without_command(text: str, path: str, stage: str) -> str:
    """The configuration without our command, and without the mappings that held nothing else."""
    if not has_command(text, path, stage):
        return text
    data = _load(text, path)
    keys = _keys(stage)
    while len(keys) > 1 and len(_at(data, keys[:-1])) == 1:
        keys.pop()
    if _is_yaml(path):
        from brain_git.formats import yaml_edit

        return yaml_edit.remove(text, keys)
    del _at(data, keys[:-1])[keys[-1]]
    if path.endswith(".toml"):
        rest = data.as_string().rstrip("\n") + "\n"
        return saved_like(text, rest)
    return jsonc.edited(text, data)


def _keys(stage: str) -> list[str]:
    """The keys that lead to our command in a hook."""
    return [stage, "commands", _NAME]


def _is_set(value: Any) -> bool:
    """Whether a filter is on. YAML's `false` arrives as text."""
    return bool(value) and str(value).lower() != "false"


def _is_yaml(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def _load(text: str, path: str) -> Any:
    """Parse a configuration in the format that its file's name says."""
    if _is_yaml(path):
        return yaml_read.load_mapping(text)
    if path.endswith(".toml"):
        import tomlkit

        try:
            return tomlkit.parse(clean(text))
        except tomlkit.exceptions.TOMLKitError as error:
            raise FormatError(f"not valid TOML: {error}", _HINT) from None
    return jsonc.load(text)


def _at(data: Any, keys: list[str]) -> Any:
    """The value that these keys lead to, or None."""
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data
