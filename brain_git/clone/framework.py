"""`.pre-commit-config.yaml`, the configuration of the pre-commit framework and of prek."""

from typing import Any

from brain_git.errors import FormatError
from brain_git.formats import yaml_read
from brain_git.formats.text import clean, decode

CONFIG = ".pre-commit-config.yaml"
PREK_CONFIG = "prek.toml"
"""The same structure in TOML. Where both are present, prek reads this one."""
REINDEX, LINT_LINKS, DOCTOR = GATES = ("brain-reindex", "brain-lint-links", "brain-doctor")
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
    if not data or b"brain-" not in data:
        return []
    try:
        repos = _repos(decode(data)) if path == CONFIG else _toml_repos(decode(data))
    except (FormatError, ValueError):
        return []
    return [hook for repo in _maps(repos) for hook in _maps(repo.get("hooks"))]


def sources_in(text: str) -> set[tuple[str, str]]:
    """The address and the revision of each repository that a configuration names."""
    repos = _maps(_repos(text))
    return {(yaml_read.as_text(r.get("repo")), yaml_read.as_text(r.get("rev"))) for r in repos}


def with_repo(text: str, repo: dict[str, Any]) -> str:
    """The configuration with one more item at the end of `repos`."""
    from brain_git.formats import yaml_edit

    _repos(text)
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
    repos = yaml_read.load_mapping(text).get("repos") or []
    if not isinstance(repos, list):
        raise FormatError("`repos` is not a list", "write it as a list of `- repo:` items")
    return repos


def _maps(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
