"""Commit and tag objects. Identity, clock and signing are git's own."""

import re
from collections.abc import Sequence

from brain_git.errors import BrainError, GitError, one_of
from brain_git.formats.text import one_line
from brain_git.git import process
from brain_git.git.repository import Repository
from brain_git.store.change import Change, Tag

_VERSION_FROM_TAGS = re.compile(
    rb"setuptools[-_]scm|hatch-vcs|dynamic-versioning|versioneer|versioningit|dunamai"
    rb"""|git-versioning|source\s*=\s*["'](?:vcs|scm)"""
)


def subject(repo: Repository, change: Change) -> str:
    prefix = _prefix(repo)
    return one_line(f"{prefix} {change.subject}", 100)


def unprefixed(repo: Repository, subject: str) -> str:
    """A commit's subject without the prefix that ours have."""
    return subject.removeprefix(_prefix(repo)).strip()


def _prefix(repo: Repository) -> str:
    return repo.config.get("brain.subjectprefix", "brain:").strip()


def message(repo: Repository, change: Change) -> str:
    """Our trailers form the last paragraph, and user text is kept from looking like one."""
    body = [one_line(line) for line in change.body.splitlines()]
    quoted = [f"> {line}" if re.match(r"[\w-]+ *:|---|#", line) else line for line in body]
    trailers = dict.fromkeys(f"{key}: {one_line(value)}" for key, value in change.trailers if value)
    paragraphs = [subject(repo, change), "\n".join(quoted).strip(), "\n".join(trailers)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def create_commit(
    repo: Repository, tree: str, parents: Sequence[str], text: str, env: process.Env | None = None
) -> str:
    args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree]
    args += [arg for parent in parents for arg in ("-p", parent)]
    args += ["-S"] if repo.flag("commit.gpgSign") else []
    try:
        return repo.git(*args, stdin=text.encode(), env=env).decode().strip()
    except GitError as error:
        if "identity unknown" in error.message or "empty ident" in error.message:
            raise BrainError(
                "git does not know who you are, so it cannot commit",
                "run `git config --global user.name NAME`, and the same for `user.email`",
            ) from None
        raise


def tag_namespace(repo: Repository) -> tuple[str | None, str | None]:
    """Where tags go, if anywhere, and a note when that was decided for the user."""
    modes = ("auto", "public", "hidden", "off")
    mode = one_of("brain.tags setting", repo.config.get("brain.tags", "auto"), modes)
    if mode != "auto":
        return {"public": "refs/tags/", "hidden": "refs/", "off": None}[mode], None
    names = repo.line("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").splitlines()
    project = repo.top / "pyproject.toml"
    if any(not name.startswith("brain/") for name in names) or (
        project.is_file() and _VERSION_FROM_TAGS.search(project.read_bytes())
    ):
        return "refs/", (
            "this repository takes versions from tags, so the tag went under refs/brain/, "
            "out of the way of `git describe` (see the brain.tags setting)"
        )
    return "refs/tags/", None


def create_tags(
    repo: Repository, tags: Sequence[Tag], commit: str, namespace: str
) -> dict[str, str]:
    """Write annotated tag objects, and return them by the refs that should point to them."""
    tagger = repo.line("var", "GIT_COMMITTER_IDENT")
    made = {}
    for tag in tags:
        version = f"{_ref_safe(tag.version)}-" if tag.version else ""
        name = f"brain/{_ref_safe(tag.name)}/{version}{commit[:7]}"
        text = one_line(tag.message) + "\n"
        if repo.flag("tag.gpgSign"):
            made[name] = _signed_tag(repo, name, commit, text)
        else:
            raw = f"object {commit}\ntype commit\ntag {name}\ntagger {tagger}\n\n{text}"
            made[name] = repo.objects.write(raw.encode(errors="surrogateescape"), "tag")
    return {namespace + name: oid for name, oid in made.items()}


def _ref_safe(text: str) -> str:
    safe = re.sub(r"[^\w.+-]+|\.{2,}", "-", text[:64]).strip(".-")
    return re.sub(r"\.lock$", "-lock", safe) or "x"


def _signed_tag(repo: Repository, name: str, commit: str, text: str) -> str:
    """Only `git tag` signs, and it also makes a ref: let it do so in a throwaway repository."""
    import tempfile

    signing = [key for key in repo.config if key.startswith(("user.", "committer.", "gpg."))]
    settings = [arg for key in signing for arg in ("-c", f"{key}={repo.config[key]}")]
    with tempfile.TemporaryDirectory() as scratch:
        process.run(["init", "-q", "--bare", "--template=", scratch], repo.top)
        env = {"GIT_DIR": scratch, "GIT_OBJECT_DIRECTORY": str(repo.common_dir / "objects")}
        repo.git(*settings, "tag", "-s", "-F", "-", name, commit, stdin=text.encode(), env=env)
        return repo.line("rev-parse", f"refs/tags/{name}", env=env)
