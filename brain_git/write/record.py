"""What a write leaves in git's history beside its files: the commit message and the tags."""

import re
from dataclasses import replace

from brain_git.errors import one_of
from brain_git.formats.text import one_line
from brain_git.git import commits, revisions
from brain_git.git.repository import Repository
from brain_git.store.change import Change

_VERSION_FROM_TAGS = re.compile(
    rb"setuptools[-_]scm|hatch-vcs|dynamic-versioning|versioneer|versioningit|dunamai"
    rb"""|git-versioning|source\s*=\s*["'](?:vcs|scm)"""
)


def subject(repo: Repository, change: Change) -> str:
    return one_line(f"{_prefix(repo)} {change.subject}", 100)


def unprefixed(repo: Repository, subject: str) -> str:
    """A commit's subject without the prefix that ours have."""
    return subject.removeprefix(_prefix(repo)).strip()


def _prefix(repo: Repository) -> str:
    return repo.config.get("brain.subjectprefix", "brain:").strip()


def message(repo: Repository, change: Change) -> str:
    """Our trailers form the last paragraph, and user text is kept from looking like one."""
    body = [one_line(line) for line in change.body.splitlines()]
    quoted = [f"> {line}" if re.match(r"[\w-]+ *:|---|#", line) else line for line in body]
    pairs = [*change.trailers, *sign_off(repo)]
    trailers = dict.fromkeys(f"{key}: {one_line(value)}" for key, value in pairs if value)
    paragraphs = [subject(repo, change), "\n".join(quoted).strip(), "\n".join(trailers)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def sign_off(repo: Repository) -> list[tuple[str, str]]:
    """The trailer of `git commit --signoff`, if the `brain.signoff` setting asks for it."""
    return [("Signed-off-by", revisions.committer(repo))] if repo.flag("brain.signoff") else []


def discreet(change: Change) -> Change:
    """The change with a message that only names it. No filter encrypts a commit's message."""
    kept = [(key, value) for key, value in change.trailers if value and key != "Brain-Source"]
    operations = [value for key, value in kept if key == "Brain-Op"]
    names = dict.fromkeys(value for key, value in kept if key in ("Brain-Page", "Brain-Skill"))
    words = [*(operations[:1] or ["write"]), ", ".join(names)]
    return replace(change, subject=" ".join(words), body="", trailers=kept)


def create_tags(repo: Repository, change: Change, commit: str) -> dict[str, str]:
    """Store the change's tags, and return them by the refs that should point to them."""
    if not change.tags or not (namespace := _namespace(repo, change)):
        return {}
    messages = {}
    for tag in change.tags:
        version = f"{_ref_safe(tag.version)}-" if tag.version else ""
        messages[f"brain/{_ref_safe(tag.name)}/{version}{commit[:7]}"] = (
            f"{one_line(tag.message)}\n"
        )
    made = commits.create_tags(repo, commit, messages)
    return {namespace + name: oid for name, oid in made.items()}


def _namespace(repo: Repository, change: Change) -> str | None:
    """Where tags go, if anywhere. The first change for which that is decided gets a note."""
    modes = ("auto", "public", "hidden", "off")
    mode = one_of("brain.tags setting", repo.config.get("brain.tags", "auto"), modes)
    if mode != "auto":
        return {"public": "refs/tags/", "hidden": "refs/", "off": None}[mode]
    project = repo.top / "pyproject.toml"
    if any(not name.startswith("brain/") for name in commits.tag_names(repo)) or (
        project.is_file() and _VERSION_FROM_TAGS.search(project.read_bytes())
    ):
        if not commits.has_hidden_tags(repo):
            change.notes.append(
                "git brain tags each version of a skill; here those tags go under refs/brain/, "
                "so that `git tag` and `git describe` show only yours (setting: brain.tags)"
            )
        return "refs/"
    return "refs/tags/"


def _ref_safe(text: str) -> str:
    safe = re.sub(r"[^\w.+-]+|\.{2,}", "-", text[:64]).strip(".-")
    return re.sub(r"\.lock$", "-lock", safe) or "x"
