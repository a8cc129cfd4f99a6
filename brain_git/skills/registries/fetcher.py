"""Fetching from registries. In one command each is asked once, and several at a time."""

import posixpath
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from brain_git import bundled, progress
from brain_git.errors import BrainError, NotFoundError
from brain_git.formats import sources
from brain_git.formats.sources import Source
from brain_git.git import cache
from brain_git.git.repository import Repository
from brain_git.git.transport import Network, SilenceError, UnreachableError
from brain_git.skills.formats.manifest import Plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.registries import discovery, download, locations, offers
from brain_git.skills.registries.files import CommitFiles, FolderFiles, RegistryFiles
from brain_git.skills.registries.mirror import FolderVersion, Mirror
from brain_git.skills.registries.offers import Listing, Offer

if TYPE_CHECKING:
    from brain_git.skills.registries.web import WebRegistry

T = TypeVar("T")
R = TypeVar("R")

_AT_ONCE = 8


class Fetcher:
    """Gets listings and files from registries, and remembers each answer for one command."""

    def __init__(self, repo: Repository, *, offline: bool = False, whole: bool = False) -> None:
        """`whole` says that every file will be wanted, so one fetch should bring them all."""
        self.repo = repo
        self._network = Network.of(repo, offline=offline)
        self._whole = whole
        self._known: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        if not offline:
            cache.prune()

    def tip(self, source: Source) -> str | None:
        """The commit that a git registry is at, without fetching it. None for other kinds."""
        if not _is_git(source):
            return None
        return self._once(
            ("tip", source.url, source.ref), lambda: self._mirror(source).tip(source.ref)
        )

    def files(self, source: Source) -> RegistryFiles:
        """The files of a registry, at the source's ref."""
        return self._once(
            ("contents", source.url, source.ref, source.digest), lambda: self._open(source)
        )

    def listing(self, source: Source) -> Listing:
        """All that a registry offers."""

        def read() -> Listing:
            if source.type != "api":
                return discovery.discover(self.files(source), source)
            if source.ref:
                raise _no_history(source)
            return self._server(source).listing()

        return self._once(("listing", source), read)

    def pointed_to(self, registry: Source, plugin: Plugin) -> Listing:
        """A marketplace's plugin that lives in another repository, with its skills."""

        def read() -> Listing:
            home = plugin.elsewhere
            assert home
            if _is_remote(registry.address) and not _is_remote(home.address):
                problem = (
                    f"{registry.title}: {plugin.name} points to {home.url}, which is no server"
                )
                raise BrainError(problem, offers.TELL_OWNER)
            folder = offers.safe_folder(plugin.folders[0])
            return discovery.from_folders(self.files(home), registry, home, [plugin], folder)

        return self._once(("plugin", registry, repr(plugin)), read)

    def fetch(self, offer: Offer) -> Offer:
        """The offer with its files."""

        def make() -> Offer:
            if offer.contents:
                return download.pack(offer, offer.contents, offer.path)
            return self._server(offer.home).fetch(offer)

        key = ("fetch", offer.name, offer.plugin, offer.path, offer.registry, offer.home)
        return self._once(key, make)

    def is_branch(self, source: Source) -> bool:
        """Whether the source's ref is a branch of a git registry."""
        return _is_git(source) and self._mirror(source).has_branch(source.ref)

    def versions(self, source: Source, folders: Sequence[str]) -> list[FolderVersion]:
        """Each state that these folders have had, the newest first. Empty with no history."""
        folder = locations.folder_of(source.location, self.repo.top)
        if not (_is_git(source) or (source.type == "local" and (folder / ".git").exists())):
            return []
        return self._mirror(source).versions(folders)

    def later_path(self, source: Source, path: str, since: str) -> str | None:
        """Where a git registry now has the file that was at a path in the commit `since`."""
        from brain_git.skills.registries.lineage import Lineage

        contents = self.files(source)
        if path in contents.modes:
            return path
        if not contents.commit:
            return None

        def connect() -> Lineage:
            mirror = self._mirror(source)
            return Lineage(mirror, mirror.commit(since), contents.commit)

        try:
            lineage = self._once(("lineage", source.url, since, contents.commit), connect)
        except NotFoundError:
            return None  # Upstream has rewritten its history.
        return self._once(("later", lineage, path), lambda: lineage.path_at_tip(path))

    def settled(self, source: Source) -> Source:
        """Work out what a pasted address means: a ref and a folder, or a web site's index."""
        if source.folder and not source.ref:
            return self._split_page(source)
        if not locations.may_be_site(source):
            return source
        try:
            if self.tip(source):
                return source
        except SilenceError:
            return source
        except BrainError:
            pass  # No git repository answers there, so it may be a site.
        for index in locations.indexes_of(source):
            if isinstance(attempt(partial(self.listing, index)), Listing):
                return index
        return source

    def _split_page(self, source: Source) -> Source:
        """Split the rest of a web page's address into a ref and a folder.

        A page's address runs a ref and a folder together, and both may have slashes.
        """
        parts = source.folder.split("/")
        for end in range(len(parts), 0, -1):
            there = source._replace(ref="/".join(parts[:end]), folder="/".join(parts[end:]))
            if self.tip(there):
                break
        if there.folder in self.files(there).modes:
            there = there._replace(folder=posixpath.dirname(there.folder))
        if not self.files(there).under(there.folder):
            problem = f"{source.title} has no folder {there.folder} at {there.ref}"
            raise NotFoundError(problem, "check the address")
        return there

    def prefetch(self, wanted: Sequence[Offer]) -> None:
        """Get the files of many skills with one request to each repository.

        A failure is left for `fetch` to raise, which can name the skill.
        """
        paths: dict[RegistryFiles, list[str]] = defaultdict(list)
        for offer in wanted:
            if not offer.contents:
                continue
            own = offer.contents.under(offer.path)
            if len(own) <= download.MAX_FILES:
                paths[offer.contents] += own

        def load(contents: RegistryFiles) -> None:
            sizes = contents.load(paths[contents])
            if self._whole and sum(sizes.values()) <= download.MAX_BYTES:
                contents.read_ahead(sizes)

        each(load, list(paths), "Fetching skills")
        each(self.fetch, [offer for offer in wanted if not offer.contents], "Downloading skills")

    def _open(self, source: Source) -> RegistryFiles:
        """Read or fetch a registry's files, whichever kind it is."""
        if source.type == sources.BUILTIN.type:
            if source.ref:
                raise _no_history(source)
            return FolderFiles(bundled.SKILLS, plain=True)
        if source.type == "archive":
            if source.ref:
                raise _no_history(source)
            return self._server(source).archive()
        if source.type == "local":
            folder = locations.folder_of(source.location, self.repo.top)
            if not folder.is_dir():
                problem = f"cannot read {source.location}: there is no such folder"
                raise UnreachableError(problem, "put it back, or correct the registry's path")
            if not source.ref:
                return FolderFiles(folder)
            if not (folder / ".git").exists():
                raise _no_history(source)
        mirror = self._mirror(source)
        return CommitFiles(mirror, mirror.commit(source.ref, whole=self._whole))

    def _mirror(self, source: Source) -> Mirror:
        """The cached copy of a registry's repository."""
        address = source.address
        if not sources.is_url(address):
            address = str(locations.folder_of(address, self.repo.top))
        return self._once(("mirror", source.url), lambda: Mirror(address, self._network))

    def _server(self, source: Source) -> "WebRegistry":
        """The one reader of a registry that is a web server or an archive."""
        from brain_git.skills.registries.web import WebRegistry

        return self._once(("server", source), lambda: WebRegistry(source, self._network, self.repo))

    def _once(self, key: Hashable, make: Callable[[], R]) -> R:
        """The result of `make`, which runs only the first time for a key.

        A failure is remembered too, so that a dead registry costs one wait.
        """
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = attempt(make)
        found: R | BrainError = self._known[key]
        if isinstance(found, BrainError):
            raise found
        return found


def attempt(work: Callable[[], R]) -> R | BrainError:
    """The result of some work, or the error that it raised."""
    try:
        return work()
    except BrainError as error:
        return error


def each(work: Callable[[T], R], items: Sequence[T], label: str) -> list[R | BrainError]:
    """Work on several items at a time. One that fails gives its error and stops no other."""

    def try_one(item: T) -> R | BrainError:
        return attempt(partial(work, item))

    if len(items) < 2:
        return list(progress.track(map(try_one, items), label, len(items)))
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        return list(progress.track(pool.map(try_one, items), label, len(items)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _is_git(source: Source) -> bool:
    return source.type in ("git", "github")


def _is_remote(address: str) -> bool:
    """Whether an address is that of a server.

    A stranger's marketplace must not make us read this machine's files or run a helper.
    """
    scheme, found, _ = address.partition("://")
    if found:
        return scheme in ("http", "https", "ssh", "git")
    return sources.is_url(address) and "::" not in address


def _no_history(source: Source) -> BrainError:
    """The error for a ref that was asked of a registry that is not git."""
    return BrainError(
        f"{source.title} is not a git repository, so it has no {source.ref!r}",
        "leave out the ref; `git brain undo` takes back an update",
    )


def unreachable(inventory: Inventory) -> dict[str, BrainError]:
    """For each configured registry whose skills cannot be listed, the reason."""
    registries = inventory.settings.registries
    listings = each(Fetcher(inventory.view.repo).listing, registries, "Asking registries")
    pairs = zip(registries, listings, strict=True)
    return {source.name: found for source, found in pairs if isinstance(found, BrainError)}
