"""`.pre-commit-config.yaml`, the configuration of the pre-commit framework and of prek."""

from typing import Any

from brain_git.errors import FormatError
from brain_git.formats import yaml_read
from brain_git.formats.text import clean, decode

CONFIG = ".pre-commit-config.yaml"
PREK_CONFIG = "prek.toml"
"""The same structure in TOML. Where both are present, prek reads this one."""
REINDEX = "brain-reindex"
LINT_LINKS = "brain-lint-links"
DOCTOR = "brain-doctor"
CHECK = "brain-check"
GATES = (REINDEX, LINT_LINKS, DOCTOR, CHECK)
RESEARCH_GATE = "brain-research-gate"


def gates_in(data: bytes | None, path: str = CONFIG) -> set[str]:
    """Those of our gates that a configuration runs. One that cannot be read runs none."""
    return {yaml_read.as_text(hook.get("id")) for hook in _hooks(data, path)}.intersection(GATES)


def puts_off_doctor(data: bytes | None, path: str) -> bool:
    """Whether a configuration has `brain-doctor` only for stages other than a commit."""
    stages = set()
    for hook in _hooks(data, path):
        if hook.get("id") == DOCTOR:
            stages.update(yaml_read.as_list(hook.get("stages")) or ["pre-commit"])
    return bool(stages) and stages.isdisjoint(["pre-commit", "commit"])


def _hooks(data: bytes | None, path: str) -> list[dict[str, Any]]:
    """Every hook in a configuration. Empty if it cannot be read, or names none of ours."""
    if not data or b"brain-" not in data:
        return []
    try:
        repos = _repos(decode(data)) if path == CONFIG else _toml_repos(decode(data))
    except (FormatError, ValueError):
        return []
    hooks = []
    for repo in _maps(repos):
        hooks += _maps(repo.get("hooks"))
    return hooks


def sources_in(text: str) -> set[tuple[str, str]]:
    """The address and the revision of each repository that a configuration names."""
    sources = set()
    for repo in _maps(_repos(text)):
        address = yaml_read.as_text(repo.get("repo"))
        revision = yaml_read.as_text(repo.get("rev"))
        sources.add((address, revision))
    return sources


def with_repo(text: str, repo: dict[str, Any]) -> str:
    """The configuration with one more item at the end of `repos`."""
    from brain_git.formats import yaml_edit

    _repos(text)  # Refuse a file whose `repos` is no list.
    return yaml_edit.append(text, "repos", repo)


def without_gates(text: str) -> str:
    """The configuration without our hooks, and without any repository that had no others."""
    from brain_git.formats import yaml_edit

    for number, repo in reversed(list(enumerate(_repos(text)))):
        hooks = _maps(repo.get("hooks")) if isinstance(repo, dict) else []
        ours = [at for at, hook in enumerate(hooks) if hook.get("id") in (*GATES, RESEARCH_GATE)]
        if ours and len(ours) == len(hooks):
            text = yaml_edit.remove(text, ["repos", number])
            continue
        for at in reversed(ours):
            text = yaml_edit.remove(text, ["repos", number, "hooks", at])
    return text


def _toml_repos(text: str) -> Any:
    import tomllib

    return tomllib.loads(clean(text)).get("repos")


def _repos(text: str) -> list[Any]:
    """The `repos` of a configuration in YAML, which must be a list."""
    repos = yaml_read.load_mapping(text).get("repos") or []
    if not isinstance(repos, list):
        raise FormatError("`repos` is not a list", "write it as a list of `- repo:` items")
    return repos


def _maps(value: Any) -> list[dict[str, Any]]:
    """The mappings in a list. Any other value has none."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]
