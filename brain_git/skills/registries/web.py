"""An `api` registry: a manifest and files on any web server."""

import hashlib
import os
import posixpath
import threading
from typing import Any
from urllib.parse import quote, urljoin

from brain_git.errors import BrainError, FormatError
from brain_git.formats import manifest
from brain_git.formats.manifest import MANIFEST
from brain_git.formats.sources import Source, without_credentials
from brain_git.formats.text import decode
from brain_git.formats.yaml_read import as_bool, as_text
from brain_git.git import transport
from brain_git.git.entries import EXECUTABLE, FILE
from brain_git.git.mirror import cache_folder
from brain_git.git.repository import Repository
from brain_git.git.transport import Network
from brain_git.skills.registries import archives, http, offers, package
from brain_git.skills.registries.offers import TELL_OWNER, Listing, Offer
from brain_git.skills.registries.package import Package
from brain_git.skills.registries.shelves import Download


class Server:
    def __init__(self, source: Source, network: Network, repo: Repository) -> None:
        self._source = source
        self._network = network
        self._base = source.url.removesuffix(MANIFEST).rstrip("/") + "/"
        self._client = http.Client(source.location, network, repo)

    def listing(self) -> Listing:
        url = self._base + MANIFEST
        data = self._get(url, manifest.MAX_BYTES)
        try:
            manifest.check_size(len(data), url)
            listing = offers.from_manifest(decode(data), self._source, None)
        except FormatError as error:
            raise error.at(url) from None
        if listing is None:
            raise FormatError("there is no `skills` mapping", "check the address", path=url)
        return listing

    def package(self, offer: Offer) -> Package:
        fields = offer.header.fields
        if archive := as_text(fields.get("archive")):
            if not (digest := as_text(fields.get("sha256"))):
                raise BrainError(f"the archive of {offer.name} has no sha256", TELL_OWNER)
            data = self._get(archive, package.MAX_BYTES, digest)
            package.check_limits(offer.name, 0, len(data))
            return package.pack(offer, *archives.unpack(offer, data))
        if not isinstance(listed := fields.get("files"), list):
            raise BrainError(f"{offer.name} has neither an `archive` nor `files`", TELL_OWNER)
        return package.pack(offer, self._download(offer, listed), "")

    def _download(self, offer: Offer, listed: list[Any]) -> Download:
        package.check_limits(offer.name, len(listed))
        files, total = {}, 0
        for item in listed:
            fields = item if isinstance(item, dict) else {"path": item}
            if not (path := offers.safe_folder(as_text(fields.get("path")))):
                raise BrainError(f"a file of {offer.name} has no path", TELL_OWNER)
            url = quote(posixpath.join(offer.path, path))
            data = self._get(url, package.MAX_BYTES - total, as_text(fields.get("sha256")))
            package.check_limits(offer.name, 0, total := total + len(data))
            files[path] = EXECUTABLE if as_bool(fields.get("executable")) else FILE, data
        return Download(files)

    def _get(self, link: str, limit: int, digest: str = "") -> bytes:
        """A file, cut just past `limit`. One that is known by its digest is downloaded once."""
        digest = digest.strip().lower()
        try:
            url = urljoin(self._base, link)
        except ValueError:
            raise BrainError(f"{without_credentials(link)} is not a URL", TELL_OWNER) from None
        cached = cache_folder("web", digest or without_credentials(url))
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
        cached.parent.mkdir(parents=True, exist_ok=True)
        fresh = cached.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
        fresh.write_bytes(data)
        fresh.replace(cached)
        return data
