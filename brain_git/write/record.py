"""What a write leaves in git's history beside its files: the commit message and the tags."""

import re
from dataclasses import replace

from brain_git.errors import one_of
from brain_git.formats.text import one_line
from brain_git.formats.trailers import Key
from brain_git.git import commits, revisions
from brain_git.git.repository import Repository
from brain_git.store.change import Change

_VERSION_FROM_TAGS = re.compile(
    rb"setuptools[-_]scm|hatch-vcs|dynamic-versioning|versioneer|versioningit|dunamai"
    rb"""|git-versioning|source\s*=\s*["'](?:vcs|scm)"""
)
_LOOKS_SPECIAL = re.compile(r"[\w-]+ *:|---|#")
"""A line that git would take for a trailer, the start of a patch, or a comment."""


def subject(repo: Repository, change: Change) -> str:
    """The first line of the change's commit message."""
    return one_line(f"{_prefix(repo)} {change.subject}", 100)


def unprefixed(repo: Repository, subject: str) -> str:
    """A commit's subject without the prefix that ours have."""
    return subject.removeprefix(_prefix(repo)).strip()


def _prefix(repo: Repository) -> str:
    return repo.config.get("brain.subjectprefix", "brain:").strip()


def message(repo: Repository, change: Change) -> str:
    """The whole commit message: the subject, the body, and last the trailers."""
    trailers = change.record.lines()
    signature = sign_off(repo)
    if signature:
        trailers.append(signature)
    paragraphs = [subject(repo, change), _quoted(change.body), "\n".join(trailers)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _quoted(body: str) -> str:
    """The body with `> ` before each line that git would not take for plain text."""
    lines = []
    for line in map(one_line, body.splitlines()):
        lines.append(f"> {line}" if _LOOKS_SPECIAL.match(line) else line)
    return "\n".join(lines).strip()


def sign_off(repo: Repository) -> str | None:
    """The line that `git commit --signoff` adds, if the `brain.signoff` setting asks for it."""
    if not repo.flag("brain.signoff"):
        return None
    return f"Signed-off-by: {one_line(revisions.committer(repo))}"


def discreet(change: Change) -> Change:
    """The change with a message that only names it. No filter encrypts a commit's message."""
    record = change.record.without(Key.SOURCE)
    operation = record.operation or "write"
    names = ", ".join(dict.fromkeys(record.values(Key.PAGE, Key.SKILL)))
    return replace(change, subject=f"{operation} {names}", body="", record=record)


def create_tags(repo: Repository, change: Change, commit: str) -> dict[str, str]:
    """Store the change's tags, and return them by the refs that should point to them."""
    if not change.tags:
        return {}
    namespace = _namespace(repo, change)
    if not namespace:
        return {}
    messages = {}
    for tag in change.tags:
        version = f"{_ref_safe(tag.version)}-" if tag.version else ""
        name = f"brain/{_ref_safe(tag.name)}/{version}{commit[:7]}"
        messages[name] = f"{one_line(tag.message)}\n"
    made = commits.create_tags(repo, commit, messages)
    return {namespace + name: oid for name, oid in made.items()}


def _namespace(repo: Repository, change: Change) -> str | None:
    """The prefix of the refs for our tags, or None if tags are off.

    The first time that they are hidden without being asked, the change gets a note that says so.
    """
    modes = ("auto", "public", "hidden", "off")
    mode = one_of("brain.tags setting", repo.config.get("brain.tags", "auto"), modes)
    if mode != "auto":
        return {"public": "refs/tags/", "hidden": "refs/", "off": None}[mode]
    if not _project_uses_tags(repo):
        return "refs/tags/"
    if not commits.has_hidden_tags(repo):
        change.notes.append(
            "git brain tags each version of a skill; here those tags go under refs/brain/, "
            "so that `git tag` and `git describe` show only yours (setting: brain.tags)"
        )
    return "refs/"


def _project_uses_tags(repo: Repository) -> bool:
    """Whether the project has tags of its own, or its build takes the version from tags."""
    if any(not name.startswith("brain/") for name in commits.tag_names(repo)):
        return True
    project = repo.top / "pyproject.toml"
    return project.is_file() and bool(_VERSION_FROM_TAGS.search(project.read_bytes()))


def _ref_safe(text: str) -> str:
    """The text as a part of a ref's name, with a dash for whatever git forbids there."""
    safe = re.sub(r"[^\w.+-]+|\.{2,}", "-", text[:64]).strip(".-")
    return re.sub(r"\.lock$", "-lock", safe) or "x"
