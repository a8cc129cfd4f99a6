"""The configuration of simple-git-hooks, in JSON or JavaScript, and our lines in its command."""

import json
import re
from typing import Any

from brain_git.clone import hook_script
from brain_git.errors import FormatError
from brain_git.formats import jsonc

PACKAGE = "package.json"
CONFIGS = [
    ".simple-git-hooks.cjs",
    ".simple-git-hooks.js",
    ".simple-git-hooks.mjs",
    "simple-git-hooks.cjs",
    "simple-git-hooks.js",
    "simple-git-hooks.mjs",
    ".simple-git-hooks.json",
    "simple-git-hooks.json",
    PACKAGE,
]
"""In the order in which it looks for them."""

_KEY = "simple-git-hooks"
_STAGE = "pre-commit"
_HINT = "have its pre-commit command run `git-brain hook pre-commit`"

_LINES = hook_script.block(hook_script.call(_STAGE, for_team=True))
_COMMENT = re.compile(r"^\s*(?://.*|/\*(?s:.*?)\*/)", re.M)
_BEFORE_COMMAND = re.compile(
    r"""^(?!\s*(?://|/?\*)).*?["']pre-commit["']\s*:\s*(?=["'`\[])""", re.M
)
_EXPORT = re.compile(r"^(?:module\.exports\s*=|export default)\s*\{", re.M)
_OUR_STRING = r"""["']# BEGIN git brain\b.*# END git brain\\n["']"""
_OUR_PREFIX = re.compile(rf"{_OUR_STRING}\s*\+\s*")
_OUR_ITEM = re.compile(rf"""\s*["']pre-commit["']:\s*{_OUR_STRING},""")


def is_config(text: str, path: str) -> bool:
    """Whether a file configures the hooks. Most `package.json` files do not."""
    if path != PACKAGE:
        return bool(text)
    return bool(re.search(rf'"{_KEY}"\s*:\s*\{{', text))


def has_call(text: str, path: str) -> bool:
    """Whether the configured pre-commit command calls our check."""
    if _is_json(path):
        return hook_script.calls_us(_command(_hooks(jsonc.load(text), path)))
    return hook_script.calls_us(_COMMENT.sub("", text))


def with_call(text: str, path: str) -> str:
    """The configuration with our check added to its pre-commit command."""
    if not _is_json(path):
        return _script_with_call(text)
    data = jsonc.load(text)
    hooks = _hooks(data, path)
    hooks[_STAGE] = hook_script.with_call(_command(hooks), _STAGE, for_team=True)
    return jsonc.edited(text, data)


def without_call(text: str, path: str) -> str:
    """The configuration as it was before `with_call`."""
    if "# BEGIN git brain" not in text:
        return text
    if not _is_json(path):
        return _OUR_ITEM.sub("", _OUR_PREFIX.sub("", text))
    data = jsonc.load(text)
    hooks = _hooks(data, path)
    hooks[_STAGE] = hook_script.without_call(_command(hooks))
    if not hooks[_STAGE]:
        del hooks[_STAGE]
    return jsonc.edited(text, data)


def _script_with_call(text: str) -> str:
    """Put our lines before the command's text, or make them the command if there is none."""
    ours = json.dumps(_LINES)
    command = _BEFORE_COMMAND.search(text)
    if command:
        return f"{text[: command.end()]}{ours} + {text[command.end() :]}"
    export = _EXPORT.search(text)
    code = _COMMENT.sub("", text)
    if not export or _STAGE in code or "..." in code:
        raise FormatError("its pre-commit command is computed", _HINT)
    return f'{text[: export.end()]} "{_STAGE}": {ours},{text[export.end() :]}'


def _is_json(path: str) -> bool:
    return path.endswith(".json")


def _hooks(data: Any, path: str) -> dict[str, Any]:
    """The commands by hook: the whole of a JSON file, or one key of `package.json`."""
    hooks = data.get(_KEY) if path == PACKAGE else data
    if not isinstance(hooks, dict):
        raise FormatError("the hooks are not an object", _HINT)
    return hooks


def _command(hooks: dict[str, Any]) -> str:
    """The pre-commit command, which is empty if there is none."""
    command = hooks.get(_STAGE, "")
    if not isinstance(command, str):
        raise FormatError("its pre-commit command is not a string", _HINT)
    return command
