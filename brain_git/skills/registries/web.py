"""An `api` registry: a manifest or an index, and files or archives, on any web server."""

import hashlib
import io
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from brain_git.errors import BrainError, FormatError, errors_in
from brain_git.formats import skill
from brain_git.formats.sources import Source, without_credentials
from brain_git.formats.text import decode
from brain_git.formats.yaml_read import as_bool, as_text
from brain_git.git import cache, transport
from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK
from brain_git.git.repository import Repository
from brain_git.git.transport import Network
from brain_git.git.trees import File
from brain_git.skills.formats import manifest
from brain_git.skills.formats.manifest import MANIFEST
from brain_git.skills.registries import discovery, download, http
from brain_git.skills.registries.download import check_limits
from brain_git.skills.registries.files import DownloadedFiles
from brain_git.skills.registries.offers import TELL_OWNER, Listing, Offer, safe_folder

_INDEX = "index.json"
_MAX_TAR_HEADER = 1_000_000


class WebRegistry:
    """A web server that publishes skills. What it sends is kept in the user's cache."""

    def __init__(self, source: Source, network: Network, repo: Repository) -> None:
        self._source = source
        self._network = network
        self._file = _INDEX if source.url.endswith(f"/{_INDEX}") else MANIFEST
        self._base = source.url.removesuffix(self._file).rstrip("/") + "/"
        self._client = http.Client(source.location, network, repo)

    def listing(self) -> Listing:
        """The skills that the server's manifest or index lists."""
        url = self._base + self._file
        data = self._get(url, manifest.MAX_BYTES)
        with errors_in(url):
            manifest.check_size(len(data), url)
            text = decode(data)
            entries = manifest.parse_index(text) if self._file == _INDEX else manifest.parse(text)
        if entries is None:
            raise FormatError("there is no `skills` mapping", "check the address", path=url)
        return discovery.from_entries(entries, text, self._file, self._source, None)

    def archive(self) -> DownloadedFiles:
        """The files of a source that is one archive. A single folder around them is dropped."""
        name = self._source.url
        data = self._get(self._source.location, download.MAX_BYTES, self._source.digest)
        check_limits(name, 0, len(data))
        files = _unpack(name, data)
        tops = {path.partition("/")[0] for path in files}
        if len(tops) == 1 and not tops & {*files, ".claude-plugin", "skills", "commands", "agents"}:
            files = {path.partition("/")[2]: file for path, file in files.items()}
        return DownloadedFiles(files)

    def fetch(self, offer: Offer) -> Offer:
        """The offer with its files, downloaded as one archive or one by one."""
        fields = offer.header.fields
        archive = as_text(fields.get("archive"))
        if archive:
            digest = as_text(fields.get("sha256"))
            if not digest:
                raise BrainError(f"the archive of {offer.name} has no sha256", TELL_OWNER)
            data = self._get(archive, download.MAX_BYTES, digest)
            check_limits(offer.name, 0, len(data))
            files = _unpack(offer.name, data)
            return download.pack(offer, DownloadedFiles(files), _skill_folder(offer, files))
        listed = fields.get("files")
        if not isinstance(listed, list):
            raise BrainError(f"{offer.name} has neither an `archive` nor `files`", TELL_OWNER)
        return download.pack(offer, self._download(offer, listed), "")

    def _download(self, offer: Offer, listed: list[Any]) -> DownloadedFiles:
        """Download each file that a manifest lists for a skill, within the limits."""
        check_limits(offer.name, len(listed))
        files = {}
        total = 0
        for item in listed:
            fields = item if isinstance(item, dict) else {"path": item}
            path = safe_folder(as_text(fields.get("path")))
            if not path:
                raise BrainError(f"a file of {offer.name} has no path", TELL_OWNER)
            url = as_text(fields.get("url")) or quote(posixpath.join(offer.path, path))
            data = self._get(url, download.MAX_BYTES - total, as_text(fields.get("sha256")))
            total += len(data)
            check_limits(offer.name, 0, total)
            mode = EXECUTABLE if as_bool(fields.get("executable")) else FILE
            files[path] = File.of(mode, data)
        return DownloadedFiles(files)

    def _get(self, link: str, limit: int, digest: str = "") -> bytes:
        """A file, cut just past `limit`. One that is known by its digest is downloaded once."""
        digest = digest.strip().lower()
        try:
            url = urljoin(self._base, link)
        except ValueError:
            raise BrainError(f"{without_credentials(link)} is not a URL", TELL_OWNER) from None
        cached = cache.place("web", digest or without_credentials(url))
        if cached.is_file() and (digest or self._network.offline):
            data = cached.read_bytes()
            if not digest or hashlib.sha256(data).hexdigest() == digest:
                return data
        if self._network.offline:
            raise transport.not_cached(url)
        data = self._client.get(url, limit)
        if len(data) > limit:
            return data
        if digest and hashlib.sha256(data).hexdigest() != digest:
            problem = f"{without_credentials(url)} does not have the sha256 that the manifest gives"
            raise BrainError(problem, TELL_OWNER)
        cache.write(cached, data)
        return data


class _Member(NamedTuple):
    """One item of an archive. It is read only once its size is found acceptable."""

    name: str
    mode: int
    """Zero for a folder."""
    size: int
    read: Callable[[], bytes]


_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)


def _skill_folder(offer: Offer, paths: Iterable[str]) -> str:
    """The folder of an archive that is the skill: the one at the offer's path, or the shortest."""
    roots = [posixpath.dirname(path) for path in paths if posixpath.basename(path) == skill.FILE]
    at_path = [root for root in roots if f"/{root}".endswith(f"/{offer.path}")]
    return min(at_path or roots, key=len, default="")


def _unpack(owner: str, data: bytes) -> dict[str, File]:
    """The files of a zip or tar archive. `owner` names it in errors."""
    files = {}
    total = 0
    try:
        members = _zip_members(data) if data.startswith(b"PK") else _tar_members(data)
        for count, member in enumerate(members, 1):
            total += member.size
            check_limits(owner, count, total)
            path = safe_folder(member.name) if member.mode else ""
            if path:
                files[path] = File.of(member.mode, member.read())
    except (*_DAMAGE, RuntimeError, KeyError) as error:
        problem = f"the archive of {owner} cannot be read: {error}"
        raise BrainError(problem.splitlines()[0], TELL_OWNER) from None
    unpacked = DownloadedFiles(files)
    for path in files:
        if unpacked.under(path):
            raise BrainError(f"the archive of {owner} has files inside {path}", TELL_OWNER)
    return files


def _git_mode(permissions: int, *, is_link: bool) -> int:
    """The mode that git would give an archive's member."""
    if is_link:
        return SYMLINK
    return EXECUTABLE if permissions & stat.S_IXUSR else FILE


def _zip_members(data: bytes) -> Iterator[_Member]:
    """The files and links of a zip archive."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for item in archive.infolist():
            if item.is_dir():
                continue
            bits = item.external_attr >> 16
            mode = _git_mode(bits, is_link=stat.S_ISLNK(bits))
            yield _Member(item.filename, mode, item.file_size, partial(archive.read, item))


class _TarHeader(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """Refuse an oversized header.

        A header of long names is read whole, before the size of any file is known.
        """
        if not self.isfile() and self.size > _MAX_TAR_HEADER:
            raise tarfile.TarError("one of its headers is too large")
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


def _tar_members(data: bytes) -> Iterator[_Member]:
    """The items of a tar archive. Reading a device or a hard link raises."""
    with tarfile.open(fileobj=io.BytesIO(data), tarinfo=_TarHeader) as archive:

        def content(item: tarfile.TarInfo) -> bytes:
            if item.issym():
                return item.linkname.encode(errors="surrogateescape")
            stream = archive.extractfile(item) if item.isfile() else None
            if not stream:
                raise tarfile.TarError(f"{item.name} is neither a file nor a symbolic link")
            return stream.read()

        for item in archive:
            mode = 0 if item.isdir() else _git_mode(item.mode, is_link=item.issym())
            yield _Member(item.name, mode, item.size, partial(content, item))
