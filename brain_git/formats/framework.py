"""`.pre-commit-config.yaml`, the configuration of the pre-commit framework."""

from typing import Any

from brain_git.errors import FormatError
from brain_git.formats import yaml_read, yaml_write
from brain_git.formats.text import decode, in_style_of

CONFIG = ".pre-commit-config.yaml"
REINDEX, LINT_LINKS, DOCTOR = GATES = ("brain-reindex", "brain-lint-links", "brain-doctor")


def gates_in(data: bytes | None) -> set[str]:
    """Those of our gates that a configuration runs. One that cannot be read runs none."""
    if not data or b"brain-" not in data:
        return set()
    try:
        repos = _repos(decode(data))
    except FormatError:
        return set()
    hooks = (hook for repo in _maps(repos) for hook in _maps(repo.get("hooks")))
    return {yaml_read.as_text(hook.get("id")) for hook in hooks}.intersection(GATES)


def with_repo(text: str, repo: dict[str, str], hooks: list[dict[str, str]]) -> str:
    """The configuration with one more item at the end of `repos`. Every other byte stays."""
    lines = _item(repo) + ["  hooks:"] + [f"    {line}" for hook in hooks for line in _item(hook)]
    repos = _repos(text)
    start, end = yaml_read.value_span(text, "repos") or (len(text), len(text))
    if start == len(text) and not text.endswith("repos:"):
        before, after = text + ("\n" if text.strip() and not text.endswith("\n") else ""), ""
        addition = "repos:\n" + _indented(lines, "  ")
    else:
        line_end = (text + "\n").index("\n", end) + 1
        kept = text[:end] if repos else text[:start]
        before, after = kept + text[end:line_end], text[line_end:]
        gap = "" if before.endswith("\n") else "\n"
        addition = gap + _indented(lines, _indent_of(text[start:end]))
    edited = before + in_style_of(text, addition) + after
    try:
        if _repos(edited) == [*repos, {**repo, "hooks": hooks}]:
            return edited
    except FormatError:
        pass
    raise FormatError(
        "`repos` is in a form that cannot be edited safely", "write it as a list of `- repo:` items"
    )


def _repos(text: str) -> list[Any]:
    repos = yaml_read.load_mapping(text).get("repos") or []
    if not isinstance(repos, list):
        raise FormatError("`repos` is not a list", "write it as a list of `- repo:` items")
    return repos


def _maps(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _item(fields: dict[str, str]) -> list[str]:
    pairs = [
        f"{key}: {value if value in ('true', 'false') else yaml_write.scalar(value)}"
        for key, value in fields.items()
    ]
    return [f"- {pairs[0]}", *(f"  {pair}" for pair in pairs[1:])]


def _indent_of(items: str) -> str:
    first = next((line for line in items.split("\n") if line.lstrip().startswith("-")), "  -")
    return first[: first.index("-")]


def _indented(lines: list[str], indent: str) -> str:
    return "".join(f"{indent}{line}\n" for line in lines)
