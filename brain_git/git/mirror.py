"""The per-user copy of a registry's repository: shallow, and with only the blobs asked for."""

import hashlib
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.errors import NotFoundError, UsageError
from brain_git.formats.sources import without_credentials
from brain_git.git import entries, locks, process, transport
from brain_git.git.repository import Repository
from brain_git.git.transport import BLOBLESS, REMOTE, Network, UnreachableError
from brain_git.git.trees import Files

if TYPE_CHECKING:
    from brain_git.git.objects import Objects

_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-auto-gc")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_ABBREVIATED = re.compile(r"[0-9a-f]{4,40}")
_REF = re.compile(r"(?![-+/])(?!.*\.\.)[^\x00-\x20\x7f~^:?*\[\\]+")
_PACK_ABOVE = 100


def cache_folder(kind: str, key: str) -> Path:
    import platformdirs

    digest = hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()[:32]
    return platformdirs.user_cache_path("git-brain") / kind / digest


class Mirror:
    """An empty `ref` means the remote's own default branch."""

    def __init__(self, address: str, network: Network, meanwhile: Callable[[], None]) -> None:
        """`meanwhile` is called as a fetch begins, to start work that need not wait for it."""
        self._meanwhile = meanwhile
        self._address = address
        self._url = without_credentials(address)
        self._network = network
        self._folder = cache_folder("git", self._url)
        self._git_dir = self._folder / ".git"
        self._advertised: dict[str, str] | None = None

    @cached_property
    def objects(self) -> "Objects":
        from brain_git.git.objects import Objects

        return Objects(process.Git(self._git_dir), self._git_dir / "objects")

    def tip(self, ref: str) -> str | None:
        """The commit that a branch or tag names now. One request answers for all of them."""
        if _COMMIT.fullmatch(ref):
            return ref
        if self._network.offline:
            return self._resolve(_slot(ref))
        if self._advertised is None:
            self._create()
            # The oldest protocol lists the refs in its first answer; version 2 needs a second.
            args = ["-c", "protocol.version=0", "ls-remote", REMOTE]
            output = transport.talk(args, self._folder, self._address, self._network)
            rows = (line.partition("\t") for line in output.decode(errors="replace").splitlines())
            self._advertised = {name: oid for oid, _, name in rows}
        names = (f"{ref}^{{}}", ref or "HEAD", f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}")
        return next(filter(None, map(self._advertised.get, (*names, f"refs/heads/{ref}"))), None)

    def commit(self, ref: str, *, whole: bool = False) -> str:
        """Fetch the commit that `ref` names, unless it is here. `whole` expects to need it all."""
        if ref and not _REF.fullmatch(ref):
            raise UsageError(f"{ref!r} is not a branch, a tag or a commit", "check its spelling")
        if _ABBREVIATED.fullmatch(ref) and len(ref) >= 7 and (known := self._resolve(ref)):
            return known
        if (known := self._resolve(_slot(ref))) and known == self.tip(ref):
            return known
        is_new = not any(self._git_dir.glob("objects/pack/*.pack"))
        try:
            blobs = "--no-filter" if whole and is_new else BLOBLESS
            self._fetch_shallow(blobs, f"+{ref or 'HEAD'}:{_slot(ref)}")
        except UnreachableError as error:
            if not re.search("find remote ref|not our ref|unadvertised object", error.message):
                raise
            return self._search_history(ref)
        return self._resolve(_slot(ref)) or self._search_history(ref)

    def files(self, commit: str) -> Files:
        return entries.list_tree(self._folder, commit)

    def load(self, oids: Collection[str]) -> dict[str, int]:
        """Fetch those of the blobs that are missing, in one go, and return the size of each."""
        sizes = self._sizes(oids)
        if missing := [oid for oid in oids if oid not in sizes]:
            self._fetch(BLOBLESS, "--stdin", REMOTE, wanted=missing)
            sizes |= self._sizes(missing)
        if any(oid not in sizes for oid in missing):
            raise UnreachableError(f"{self._url} did not send all files", "try again")
        return sizes

    def copy(self, oids: Collection[str], repo: Repository) -> None:
        """Put loaded blobs into a repository. Many go as a pack, which is not compressed again."""
        if len(oids) <= _PACK_ABOVE:
            for oid in oids:
                repo.objects.write(self.objects.read(oid))
            return
        source = str(self._git_dir / "objects").replace("\\", "\\\\").replace('"', '\\"')
        repo.git(
            *("pack-objects", "-q", "--window=0", str(repo.common_dir / "objects/pack/pack")),
            stdin=_lines(oids),
            env={"GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{source}"'},
        )

    def _search_history(self, ref: str) -> str:
        """A server takes no short id and may refuse a full one, so look in all its history."""
        if _ABBREVIATED.fullmatch(ref):
            self.commit("")
            deep = ["--unshallow"] if (self._git_dir / "shallow").exists() else []
            specs = [f"+refs/{kind}/*:refs/all/{kind}/*" for kind in ("heads", "tags")]
            blobs = [BLOBLESS] if any(self._git_dir.glob("objects/pack/*.promisor")) else []
            self._fetch(*blobs, *deep, REMOTE, *specs)
            if found := self._resolve(ref):
                return found
        what = f"branch, tag or commit {ref!r}" if ref else "default branch"
        raise NotFoundError(f"{self._url} has no {what}", f"`git ls-remote {self._url}` lists them")

    def _fetch_shallow(self, blobs: str, refspec: str) -> None:
        try:
            self._fetch(blobs, "--depth=1", REMOTE, refspec)
        except UnreachableError as error:
            if "not support shallow" not in error.message:
                raise
            self._fetch("--no-filter", REMOTE, refspec)

    def _fetch(self, *args: str, wanted: Collection[str] = ()) -> None:
        if self._network.offline:
            raise transport.not_cached(self._address)
        self._create()
        self._meanwhile()
        # Telling the server of our commits would make it think that we have their blobs.
        options = ["-c", "fetch.negotiationAlgorithm=noop"] if wanted else []
        with self._locked() as lock:
            transport.talk(
                [*options, *_FETCH, "--recurse-submodules=no", *args],
                self._folder,
                self._address,
                self._network,
                stdin=_lines(wanted) if wanted else None,
                inherit=[lock],
            )

    @contextmanager
    def _locked(self) -> Iterator[int]:
        """Git inherits our lock, so any lock of its own that we find is a dead process's."""
        with locks.exclusive(self._folder / "lock") as lock:
            for stale in [*self._git_dir.glob("*.lock"), *self._git_dir.glob("refs/**/*.lock")]:
                stale.unlink()
            yield lock

    def _create(self) -> None:
        if not self._exists():
            with self._locked():
                process.run(["init", "-q", "--template=", "--object-format=sha1"], self._folder)

    def _exists(self) -> bool:
        return all((self._git_dir / part).exists() for part in ("HEAD", "objects/pack", "refs"))

    def _resolve(self, name: str) -> str | None:
        if not self._exists():
            return None
        args = ["rev-parse", "-q", "--verify", f"{name}^{{commit}}"]
        return process.run(args, self._folder, ok=(0, 1, 128)).decode().strip() or None

    def _sizes(self, oids: Collection[str]) -> dict[str, int]:
        if not oids:
            return {}
        args = ["cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)"]
        lines = process.run(args, self._folder, stdin=_lines(oids)).decode().splitlines()
        return {oid: int(size) for oid, size in map(str.split, lines) if size.isdigit()}


def _slot(ref: str) -> str:
    """Where the cache remembers what a ref last named."""
    return f"refs/tips/{entries.blob_id(ref.encode(errors='surrogateescape'))}"


def _lines(items: Collection[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
