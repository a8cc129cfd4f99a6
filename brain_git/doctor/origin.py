"""Where this program's source is, for the files that tell another machine to install it."""

import json
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from brain_git.errors import BrainError, UsageError
from brain_git.formats.sources import without_credentials
from brain_git.git.repository import Repository

UNPINNED = "HEAD"

_HOST = re.compile(r"[a-z+]+://[^/]*|[^/:]+:(?=[^\\])|")
_GITHUB = re.compile(r"(?:\w+://(?:git@)?|git@)github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?", re.I)
_SHORTHAND = re.compile(r"\w[\w-]*/[\w.-]+")
_REF = re.compile(r"\w[\w./+-]*")
_HINT = "pass --source URL[@REF], naming a git repository that holds git brain"


class Origin(NamedTuple):
    url: str
    ref: str

    @property
    def github(self) -> str | None:
        """`OWNER/REPO`, if it is on GitHub."""
        match = _GITHUB.fullmatch(self.url)
        return match[1] if match else None

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:") or Path(self.url).is_absolute()


def find(source: str | None) -> Origin | None:
    """The repository that `URL[@REF]` names, or else the one that this program came from."""
    return _installed() if source is None else _parse(source.strip())


def require(source: str | None) -> Origin:
    if origin := find(source):
        return origin
    raise BrainError("git brain was installed from a package, which names no repository", _HINT)


def _parse(source: str) -> Origin:
    source = source.removeprefix("git+")
    host = match[0] if (match := _HOST.match(source)) else ""
    path, _, ref = source[len(host) :].partition("@")
    if not path or not source.isprintable() or "${{" in source or source.startswith("-"):
        raise UsageError(f"{source!r} is not the address of a repository", _HINT)
    if ref and not _REF.fullmatch(ref):
        raise UsageError(f"{ref!r} is not a tag, a branch or a commit", _HINT)
    if host:
        return Origin(without_credentials(host + path), ref or UNPINNED)
    folder = Path(path).expanduser()
    if not folder.is_dir() and _SHORTHAND.fullmatch(path):
        return Origin(f"https://github.com/{path}", ref or UNPINNED)
    if not (folder / ".git").exists() and not (folder / "HEAD").is_file():
        raise UsageError(f"there is no git repository at {folder}", _HINT)
    checkout = _checkout(folder)
    return Origin(str(folder.resolve()), ref or (checkout and checkout.head().commit) or UNPINNED)


def _installed() -> Origin | None:
    """Installers record where a package came from in `direct_url.json` (PEP 610)."""
    from importlib.metadata import distribution
    from urllib.request import url2pathname

    record = json.loads(distribution("brain-git").read_text("direct_url.json") or "{}")
    if "vcs_info" in record:
        return Origin(without_credentials(record["url"]), record["vcs_info"]["commit_id"])
    if "dir_info" not in record:
        return None
    checkout = _checkout(Path(url2pathname(urlsplit(record["url"]).path)))
    if not checkout or not (commit := checkout.head().commit):
        return None
    # A remote is of use only at a commit that it has.
    shared = checkout.line("merge-base", "HEAD", "@{upstream}", ok=(0, 1, 128))
    remote = checkout.line("ls-remote", "--get-url", ok=(0, 128)) if shared else ""
    if remote and (match := _HOST.match(remote)) and match[0]:
        return Origin(without_credentials(remote), shared)
    return Origin(str(checkout.top), commit)


def _checkout(folder: Path) -> Repository | None:
    return Repository(folder) if (folder / ".git").exists() else None
