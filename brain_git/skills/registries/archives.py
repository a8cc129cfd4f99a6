"""Reading a skill out of a tar or zip archive, in memory and within the limits."""

import io
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK
from brain_git.skills.registries.offers import TELL_OWNER, Offer, safe_folder
from brain_git.skills.registries.package import check_limits
from brain_git.skills.registries.shelves import Download

Member = tuple[str, int, int, Callable[[], bytes]]
"""A name, a mode and a size, and the call that unpacks it once those are found acceptable."""

_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)


def unpack(offer: Offer, data: bytes) -> tuple[Download, str]:
    """An archive's files, and the folder among them that is the skill."""
    files, total = {}, 0
    try:
        members = _zip_members(data) if data.startswith(b"PK") else _tar_members(data)
        for count, (name, mode, size, read) in enumerate(members, 1):
            total += size
            check_limits(offer.name, count, total)
            if mode and (path := safe_folder(name)):
                files[path] = mode, read()
    except (*_DAMAGE, RuntimeError, KeyError) as error:
        problem = f"the archive of {offer.name} cannot be read: {error}"
        raise BrainError(problem.splitlines()[0], TELL_OWNER) from None
    shelf = Download(files)
    if clash := next((path for path in files if shelf.under(path)), None):
        raise BrainError(f"the archive of {offer.name} has files inside {clash}", TELL_OWNER)
    roots = [posixpath.dirname(path) for path in files if posixpath.basename(path) == skill.FILE]
    roots.sort(key=lambda root: (not f"/{root}".endswith(f"/{offer.path}"), len(root)))
    return shelf, roots[0] if roots else ""


def _zip_members(data: bytes) -> Iterator[Member]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for item in (item for item in archive.infolist() if not item.is_dir()):
            bits = item.external_attr >> 16
            mode = SYMLINK if stat.S_ISLNK(bits) else EXECUTABLE if bits & 0o100 else FILE
            yield item.filename, mode, item.file_size, partial(archive.read, item)


def _tar_members(data: bytes) -> Iterator[Member]:
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:

        def content(item: tarfile.TarInfo) -> bytes:
            if item.issym():
                return item.linkname.encode(errors="surrogateescape")
            if not item.isfile() or not (stream := archive.extractfile(item)):
                raise tarfile.TarError(f"{item.name} is neither a file nor a symbolic link")
            return stream.read()

        for item in archive:
            mode = SYMLINK if item.issym() else EXECUTABLE if item.mode & 0o100 else FILE
            yield item.name, 0 if item.isdir() else mode, item.size, partial(content, item)
