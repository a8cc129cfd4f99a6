"""How an anchor names its repository, in a brain that serves several.

The name is `ADDRESS@ROOT`: where the repository is hosted, and its first commit. A shallow clone
lacks the one, and a clone of a folder the other, so either can tell.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from brain_git.formats.pointers import forge_at
from brain_git.git import revisions
from brain_git.git.repository import Repository

_ROOT_DIGITS = 12


class RepositoryName(NamedTuple):
    address: str
    """Like `github.com/acme/api`. For a repository that no forge hosts, the name of its folder."""
    root: str
    """The start of its first commit's id. Empty if that was not known."""

    @classmethod
    def parse(cls, spelled: str) -> "RepositoryName":
        address, _, root = spelled.lower().partition("@")
        return cls(address, root)

    def __str__(self) -> str:
        return f"{self.address}@{self.root}" if self.root else self.address


def name_of(repo: Repository) -> RepositoryName:
    """The name that a new anchor gives a repository."""
    address = _addresses(repo)[0]
    if revisions.is_shallow(repo) or not repo.head().commit:
        return RepositoryName(address, "")
    root = repo.line("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    return RepositoryName(address, root[:_ROOT_DIGITS])


@lru_cache(maxsize=256)
def is_called(repo: Repository, name: RepositoryName) -> bool:
    """Whether a name means this repository: a clone of it, a work tree or a fork.

    Projects that were started from one template share a first commit. Their addresses differ.
    """
    addresses = _addresses(repo)
    hosted = [address for address in addresses if _is_hosted(address)]
    if name.address in hosted:
        return True
    is_namesake = _last_part(name.address) in map(_last_part, addresses)
    are_both_hosted = bool(hosted) and _is_hosted(name.address)
    if are_both_hosted and not is_namesake:
        return False
    if name.root and repo.resolve(name.root):
        return True
    cannot_tell_by_root = not name.root or revisions.is_shallow(repo)
    return is_namesake and cannot_tell_by_root and not are_both_hosted


def _addresses(repo: Repository) -> list[str]:
    """The address of each remote, `upstream` and `origin` first, and last the clone's folder."""
    keys = [key for key in repo.config if key.startswith("remote.") and key.endswith(".url")]
    keys.sort(key=lambda key: (key != "remote.upstream.url", key != "remote.origin.url"))
    folder = repo.common_dir.as_posix().removesuffix("/.git")
    urls = [repo.config[key] for key in keys]
    return [_address(url) for url in [*urls, folder]]


def _address(url: str) -> str:
    """A remote's host and project, or else the last part of its path. It never has a password."""
    forge = forge_at(url)
    if forge:
        address = f"{forge.host.partition(':')[0]}/{forge.project}"
    else:
        path = url.replace("\\", "/").rstrip("/").removesuffix("/.git")
        address = _last_part(path).rpartition(":")[2].removesuffix(".git")
    return re.sub(r"[^\w./-]|\.(?=\.)", "-", address.lower()) or "repository"


def _is_hosted(address: str) -> bool:
    """Whether an address is that of a forge, and not just a folder's name."""
    return "/" in address


def _last_part(address: str) -> str:
    return address.rpartition("/")[2]
