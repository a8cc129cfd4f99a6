"""The `policy` of `boot/skills.yaml`. A mistake in it is an error, never a rule switched off."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from brain_git.errors import FormatError, suggest
from brain_git.formats import skill_settings, sources, yaml_read
from brain_git.formats.yaml_write import key_line

KEY = "policy"
MAX_SOURCES = 1_000
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_HOSTS = {"github:": sources.GITHUB, "gitlab:": sources.GITLAB}
_SOURCES = "list a registry's name, OWNER/REPO, OWNER/*, a host, a URL or a ./FOLDER on each line"


class Policy(NamedTuple):
    """What a team allows of its skills."""

    sources: tuple[str, ...] | None = None
    """URLs and folders, each of which allows all that is below it. None allows every source."""
    require_pins: bool = False
    allow_edits: bool = True
    allow_run: bool = True


NO_POLICY = Policy()


def parse(text: str) -> Policy:
    """The policy in the text of `boot/skills.yaml`. Raises `FormatError` for any mistake."""
    data = yaml_read.load_mapping(text)
    spellings = [key for key in data if _plain(key) == KEY]
    key = spellings[0] if spellings else KEY
    rules = data.pop(key, "")
    for stray in _strays(data):
        hint = f"write one `{KEY}:` at the left margin, and indent its rules below it"
        raise FormatError(f"`{stray}` is not read as the policy", hint, key_line(text, stray))
    if rules == "":
        return NO_POLICY
    known = f"its rules are: {', '.join(Policy._fields)}"
    if not isinstance(rules, dict):
        raise FormatError("the policy is not `rule: value` lines", known, key_line(text, key))
    found: dict[str, Any] = {}
    for key, value in rules.items():
        rule = _plain(key)
        line = key_line(text, key)
        if rule not in Policy._fields:
            hint = suggest(key, Policy._fields, known)
            raise FormatError(f"the policy has no rule {key!r}", hint, line)
        if rule in found:
            raise FormatError(f"the policy has {rule} twice", "keep one of them", line)
        if rule == "sources":
            found[rule] = _sources(value, text, line)
        else:
            found[rule] = _switch(key, value, line)
    return Policy(**found)


def _switch(key: str, value: Any, line: int | None) -> bool:
    """Read a rule that is true or false."""
    word = yaml_read.as_text(value).strip().lower()
    if word not in _SWITCH:
        raise FormatError(f"{key} is neither true nor false", "write one of the two", line)
    return _SWITCH[word]


def _plain(key: str) -> str:
    """A key in lower case, with `_` for its hyphens and spaces."""
    return re.sub(r"[-\s]+", "_", key.strip().lower())


def _strays(data: Any, *, is_top: bool = True) -> Iterator[str]:
    """The keys that look like a policy that was misspelled or wrongly indented."""
    names = [KEY, "policies", *Policy._fields]
    if isinstance(data, list):
        for item in data:
            yield from _strays(item, is_top=False)
    elif isinstance(data, dict):
        for key, value in data.items():
            is_near = is_top and get_close_matches(_plain(key), names, cutoff=0.8)
            if is_near or _plain(key) in names:
                yield key
            yield from _strays(value, is_top=False)


def _sources(value: Any, text: str, line: int | None) -> tuple[str, ...]:
    """Read the rule `sources` as URLs and folders."""
    items = yaml_read.as_list(value)
    is_whole = len(items) == len(value) if isinstance(value, list) else bool(items)
    if isinstance(value, dict) or not is_whole:
        raise FormatError("the policy's `sources` is not a list of sources", _SOURCES, line)
    if len(items) > MAX_SOURCES:
        problem = f"the policy lists over {MAX_SOURCES:,} sources"
        raise FormatError(problem, "allow several at once, as OWNER/* does", line)
    settings = skill_settings.parse(text)
    return tuple(_address(item, settings, line) for item in items if item.lower() != "builtin")


def _address(item: str, settings: skill_settings.Settings, line: int | None) -> str:
    """One item of `sources` as a URL, or as a folder that cannot be taken for one."""
    if item.startswith((".", "/", "~")):
        return item
    registry = settings.registry(item)
    if registry and "/" not in item:
        return registry.url
    for short, long in _HOSTS.items():
        if item.lower().startswith(short):
            item = long + item[len(short) :]
    first = item.partition("/")[0]
    shown = sources.without_credentials(item)
    if re.search(r"[\s#,;]", item) or not item.isprintable():
        raise FormatError(f"{shown!r} is not one source with no ref", _SOURCES, line)
    if sources.is_url(item):
        return shown
    if "." in first:
        return f"https://{item}"
    if first != item:
        return sources.GITHUB + item
    hint = f"for an owner on GitHub write {item}/*, and for a folder ./{item}"
    raise FormatError(f"the policy allows {item!r}, but there is no such registry", hint, line)
