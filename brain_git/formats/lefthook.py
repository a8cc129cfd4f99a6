"""lefthook's configuration, in YAML, TOML or JSON, and our command in it."""

from collections.abc import Mapping
from typing import Any

from brain_git.errors import FormatError
from brain_git.formats import hook_script, jsonc, yaml_read
from brain_git.formats.text import clean, in_style_of, saved_like

CONFIGS = [
    f"{start}lefthook{local}.{kind}"
    for local in ("", "-local")
    for start in ("", ".", ".config/")
    for kind in ("yml", "yaml", "toml", "json", "jsonc")
]
# lefthook runs commands in the order of their names, and this one should follow the formatters.
_KEYS = ("pre-commit", "commands", "verify-brain")
_HINT = "mend it; `lefthook validate` says how"


def has_command(text: str, path: str) -> bool:
    return _KEYS[-1] in text and _at(_load(text, path), _KEYS) is not None


def with_command(text: str, path: str) -> str:
    data = _load(text, path)
    if any(not isinstance(_at(data, _KEYS[:depth]) or {}, Mapping) for depth in (0, 1, 2)):
        raise FormatError("`pre-commit` and its `commands` must be mappings", _HINT)
    command = {"run": "; ".join(hook_script.call("pre-commit", for_team=True))}
    if _is_yaml(path):
        from brain_git.formats import yaml_edit

        return yaml_edit.put(text, _KEYS, command)
    if path.endswith(".toml"):
        table = f"\n[{'.'.join(_KEYS)}]\nrun = '{command['run']}'\n"
        edited = text + in_style_of(text, table if text.endswith("\n") else f"\n{table}")
        _load(edited, path)  # An inline table cannot be added to.
        return edited
    data.setdefault(_KEYS[0], {}).setdefault(_KEYS[1], {})[_KEYS[2]] = command
    return jsonc.edited(text, data)


def without_command(text: str, path: str) -> str:
    """The mappings that held nothing else go too."""
    if not has_command(text, path):
        return text
    data, keys = _load(text, path), list(_KEYS)
    while keys[1:] and len(_at(data, keys[:-1])) == 1:
        keys.pop()
    if _is_yaml(path):
        from brain_git.formats import yaml_edit

        return yaml_edit.remove(text, keys)
    del _at(data, keys[:-1])[keys[-1]]
    if path.endswith(".toml"):
        rest = data.as_string().rstrip("\n") + "\n"
        return saved_like(text, rest)
    return jsonc.edited(text, data)


def _is_yaml(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def _load(text: str, path: str) -> Any:
    if _is_yaml(path):
        return yaml_read.load_mapping(text)
    if path.endswith(".toml"):
        import tomlkit

        try:
            return tomlkit.parse(clean(text))
        except tomlkit.exceptions.TOMLKitError as error:
            raise FormatError(f"not valid TOML: {error}", _HINT) from None
    return jsonc.load(text)


def _at(data: Any, keys: tuple[str, ...] | list[str]) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data
