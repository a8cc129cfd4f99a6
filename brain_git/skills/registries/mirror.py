"""The user's copy of a registry's repository: shallow, and with only the blobs asked for."""

import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice, product
from typing import NamedTuple, TypeVar

from brain_git.errors import BrainError, GitError, NotFoundError, UsageError
from brain_git.formats.sources import without_credentials
from brain_git.formats.text import digest
from brain_git.git import cache, entries, locks, process, transport
from brain_git.git.entries import SUBMODULE, Entry
from brain_git.git.objects import Objects
from brain_git.git.transport import BLOBLESS, REMOTE, Network, UnreachableError
from brain_git.git.trees import File, Files

T = TypeVar("T")

_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-auto-gc")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_ABBREVIATED = re.compile(r"[0-9a-f]{4,64}")
_REF = re.compile(r"(?![-+/])(?!.*\.\.)[^\x00-\x20\x7f~^:?*\[\\]+")
_MAX_VERSIONS = 300
_FIRST_DEEPENING = 64


class FolderVersion(NamedTuple):
    """A folder as one commit has it."""

    commit: str
    folder: str
    files: Files


class Mirror:
    """A registry's repository in the user's cache.

    An empty `ref` means the registry's default branch. A damaged copy is fetched again.
    """

    def __init__(self, address: str, network: Network) -> None:
        self._address = address
        self._url = without_credentials(address)
        self._network = network
        self._folder = cache.place("git", self._url)
        self._git_dir = self._folder / ".git"
        self._git = process.Git(self._git_dir)
        self._objects = Objects(self._git)
        self._advertised: dict[str, str] | None = None
        self._turn = threading.RLock()
        # What this command has had from the copy, which a rebuilt copy must have again.
        self._commits: set[str] = set()
        self._blobs: set[str] = set()
        self._has_history = False

    def tip(self, ref: str) -> str | None:
        """The commit that a branch or tag names now. One request answers for all of them."""
        if _COMMIT.fullmatch(ref):
            return ref
        if self._network.offline:
            return self._resolve(_slot(ref))
        refs = self._remote_refs()
        tag = f"refs/tags/{ref}"
        for name in (f"{ref}^{{}}", ref or "HEAD", f"{tag}^{{}}", tag, f"refs/heads/{ref}"):
            if name in refs:
                return refs[name]
        return None

    def has_branch(self, name: str) -> bool:
        return not self._network.offline and f"refs/heads/{name}" in self._remote_refs()

    def versions(self, folders: Sequence[str]) -> list[FolderVersion]:
        """Each state of these folders on any branch or tag, the newest first, with its blobs."""
        return self._rebuilding(lambda: self._versions(folders))

    def _versions(self, folders: Sequence[str]) -> list[FolderVersion]:
        """Fetch the history, and then the blobs of these folders' newest states."""
        if not self._network.offline:
            self._fetch_history()
        known: dict[Entry, File] = {}  # Versions share their files, so that each is read once.
        versions = []
        for tree, (commit, folder) in islice(self._trees_of(folders).items(), _MAX_VERSIONS):
            files = {}
            for path, entry in self.files(tree).items():
                if entry.mode != SUBMODULE:
                    file = File(entry.mode, partial(self.read, entry.oid), entry.oid)
                    files[path] = known.setdefault(entry, file)
            versions.append(FolderVersion(commit, folder, files))
        self.load({entry.oid for entry in known})
        return versions

    def _trees_of(self, folders: Sequence[str]) -> dict[str, tuple[str, str]]:
        """Each tree that these folders have been, newest first, and where it first was."""
        paths = [folder or "." for folder in folders]
        commits = self._git.line(
            "rev-list", "--all", "--date-order", "--full-history", "--", *paths
        )
        places = list(product(commits.split(), folders))
        names = _lines([f"{commit}:{folder}" for commit, folder in places])
        check = "--batch-check=%(objecttype) %(objectname)"
        answers = self._git.git("cat-file", check, stdin=names).decode().splitlines()
        trees = {}
        for answer, place in zip(answers, places, strict=True):
            kind, _, oid = answer.partition(" ")
            if kind == "tree":
                trees[oid] = place
        return trees

    def commit(self, ref: str, *, whole: bool = False) -> str:
        """Fetch the commit that `ref` names, unless it is here. `whole` brings its blobs too."""
        if ref and not _REF.fullmatch(ref):
            raise UsageError(f"{ref!r} is not a branch, a tag or a commit", "check its spelling")
        found = self._rebuilding(lambda: self._commit(ref, whole=whole))
        self._commits.add(found)
        return found

    def connect(self, old: str, new: str) -> bool:
        """Fetch history back from `new` until it reaches `old`. Returns whether it does.

        That brings commits and trees, and no blobs. Both commits must have been fetched.
        """
        return self._rebuilding(lambda: self._connect(old, new))

    def _connect(self, old: str, new: str) -> bool:
        """Deepen the shallow copy by ever longer steps, until it has all between two commits."""
        shallow = self._git_dir / "shallow"
        step = _FIRST_DEEPENING
        cuts: set[str] = set()  # The commits between the two whose parents are not fetched.
        while shallow.exists():
            between = self._git.line("rev-list", new, f"^{old}", "--").split()
            previous = cuts
            cuts = set(shallow.read_text("ascii").split()).intersection(between)
            if cuts == previous or not cuts:
                break
            self._fetch(BLOBLESS, f"--deepen={step}", REMOTE, new)
            step *= 2
        return self._git.line("merge-base", old, new, ok=(0, 1)) == old

    def ask(self, *args: str) -> bytes:
        """The output of a git command that only reads what has been fetched."""
        return self._rebuilding(lambda: self._git.git(*args))

    def files(self, commit: str) -> dict[str, Entry]:
        """The entries of a commit or a tree that has been fetched."""
        return self._rebuilding(lambda: entries.list_tree(self._git, commit))

    def load(self, oids: Collection[str]) -> dict[str, int]:
        """Fetch those of the blobs that are missing, in one go, and return the size of each."""
        sizes = self._rebuilding(lambda: self._load(oids))
        self._blobs.update(oids)
        return sizes

    def read(self, oid: str) -> bytes:
        """A blob that has been loaded."""
        return self._rebuilding(lambda: self._objects.read(oid))

    def read_all(self, oids: Sequence[str]) -> list[bytes]:
        """Many blobs that have been loaded, in order."""
        return self._rebuilding(lambda: list(self._objects.read_all(oids)))

    def _rebuilding(self, action: Callable[[], T]) -> T:
        """Run an action. If it fails and the copy is damaged, make a new copy and run it again."""
        with self._turn:
            try:
                return action()
            except BrainError:
                if not self._is_damaged():
                    raise
            if self._network.offline:
                raise UnreachableError(
                    f"the cached copy of {self._url} is damaged",
                    "run the command once without --offline, which fetches it again",
                )
            # A new reader, since the old one holds the packs open.
            self._objects = Objects(self._git)
            with self._locked():
                if self._is_damaged():  # Another process may have been quicker.
                    cache.remove(self._git_dir)
            self._has_history = False
            for commit in self._commits:
                self._commit(commit)
            self._load(self._blobs)
            return action()

    def _is_damaged(self) -> bool:
        """Whether git cannot read the copy, or it has another hash kind than the registry.

        This reads every pack, so it is asked only after something has failed.
        """
        if not self._git_dir.is_dir():
            return self._git_dir.exists()
        packs = {
            str(file.with_suffix(".pack")) for file in self._git_dir.glob("objects/pack/pack-*")
        }
        try:
            kind = self._git.line("rev-parse", "--show-object-format")
            for commit in self._git.line("rev-list", "--all", *self._commits, "--").split()[:50]:
                entries.list_tree(self._git, commit)
            if packs:
                self._git.git("verify-pack", *packs)
        except GitError:
            return True
        return bool(self._advertised) and kind != self._remote_hash()

    def _commit(self, ref: str, *, whole: bool = False) -> str:
        """The id of the commit that `ref` names. It is fetched unless the copy has it."""
        if _ABBREVIATED.fullmatch(ref) and len(ref) >= 7:
            known = self._resolve(ref)
            if known:
                return known
        known = self._resolve(_slot(ref))
        if known and known == self.tip(ref):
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

    def _load(self, oids: Collection[str]) -> dict[str, int]:
        """Fetch the blobs that the copy lacks, and return the size of each."""
        sizes = self._sizes(oids)
        missing = [oid for oid in oids if oid not in sizes]
        if missing:
            self._fetch(BLOBLESS, "--stdin", REMOTE, wanted=missing)
            sizes |= self._sizes(missing)
        if any(oid not in sizes for oid in missing):
            raise UnreachableError(f"{self._url} did not send all files", "try again")
        return sizes

    def _remote_refs(self) -> dict[str, str]:
        """The id of each of the registry's refs. It is asked once."""
        if self._advertised is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            # This needs no repository, and naming one that is not there keeps git from seeking one.
            git = process.Git(self._folder / "none", self._folder)
            # The oldest protocol lists the refs in its first answer; version 2 needs a second.
            args = ["-c", "protocol.version=0", "ls-remote", REMOTE]
            output = transport.talk(args, git, self._address, self._network)
            rows = (line.partition("\t") for line in output.decode(errors="replace").splitlines())
            self._advertised = {name: oid for oid, _, name in rows}
        return self._advertised

    def _remote_hash(self) -> str:
        """The registry's hash kind, going by the length of its ids."""
        if any(len(oid) == 64 for oid in self._remote_refs().values()):
            return "sha256"
        return "sha1"

    def _search_history(self, ref: str) -> str:
        """Find a commit by its id.

        A server takes no short id and may refuse a full one, so look in all its history.
        """
        if _ABBREVIATED.fullmatch(ref):
            self._fetch_history()
            found = self._resolve(ref)
            if found:
                return found
        what = f"branch, tag or commit {ref!r}" if ref else "default branch"
        raise NotFoundError(f"{self._url} has no {what}", f"`git ls-remote {self._url}` lists them")

    def _fetch_history(self) -> None:
        """Fetch all branches and tags in full depth, once for each command."""
        if self._has_history:
            return
        self._commit("")
        deep = []
        if (self._git_dir / "shallow").exists():
            deep = ["--unshallow"]
        specs = [f"+refs/{kind}/*:refs/all/{kind}/*" for kind in ("heads", "tags")]
        blobs = []
        if any(self._git_dir.glob("objects/pack/*.promisor")):
            blobs = [BLOBLESS]
        self._fetch(*blobs, *deep, REMOTE, *specs)
        self._has_history = True

    def _fetch_shallow(self, blobs: str, refspec: str) -> None:
        """Fetch one commit, or its whole history from a server that cannot send less."""
        try:
            self._fetch(blobs, "--depth=1", REMOTE, refspec)
        except UnreachableError as error:
            if "not support shallow" not in error.message:
                raise
            self._fetch("--no-filter", REMOTE, refspec)

    def _fetch(self, *args: str, wanted: Collection[str] = ()) -> None:
        """Run `git fetch` in the copy, under its lock. `wanted` are the ids of single blobs."""
        if self._network.offline:
            raise transport.not_cached(self._address)
        self._create()
        # Telling the server of our commits would make it think that we have their blobs.
        options = []
        if wanted:
            options = ["-c", "fetch.negotiationAlgorithm=noop"]
        with self._locked() as lock:
            transport.talk(
                [*options, *_FETCH, "--recurse-submodules=no", *args],
                self._git,
                self._address,
                self._network,
                stdin=_lines(wanted) if wanted else None,
                inherit=[lock],
            )

    @contextmanager
    def _locked(self) -> Iterator[int]:
        """Hold the copy's lock, and remove git's stale ones.

        Git inherits our lock, so any lock of its own that we find is a dead process's.
        """
        with locks.exclusive(self._folder / "lock") as lock:
            for stale in [*self._git_dir.glob("*.lock"), *self._git_dir.glob("refs/**/*.lock")]:
                stale.unlink()
            yield lock

    def _create(self) -> None:
        """Make the bare repository, unless it is there."""
        if (self._git_dir / "HEAD").exists():
            return
        kind = self._remote_hash()
        with self._locked():
            self._git_dir.mkdir(exist_ok=True)
            self._git.git("init", "-q", "--bare", "--template=", f"--object-format={kind}")

    def _resolve(self, name: str) -> str | None:
        """The commit that a name means in the copy, if any."""
        if not self._git_dir.is_dir():
            return None
        args = ["rev-parse", "-q", "--verify", f"{name}^{{commit}}"]
        return self._git.line(*args, ok=(0, 1, 128)) or None

    def _sizes(self, oids: Collection[str]) -> dict[str, int]:
        """The size of each of these objects that the copy has."""
        if not oids:
            return {}
        args = ["cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)"]
        lines = self._git.git(*args, stdin=_lines(oids)).decode().splitlines()
        return {oid: int(size) for oid, size in map(str.split, lines) if size.isdigit()}


def _slot(ref: str) -> str:
    """Where the cache remembers what a ref last named."""
    return f"refs/tips/{digest(ref.encode(errors='surrogateescape'))}"


def _lines(items: Collection[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
