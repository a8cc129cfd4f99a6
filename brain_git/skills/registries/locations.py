"""Where a skill comes from, going by what the user typed or what the lock records."""

import glob
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from brain_git.errors import NotFoundError, UsageError, suggest
from brain_git.formats import sources
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import is_legal_name
from brain_git.formats.skill_settings import Settings
from brain_git.formats.sources import Source, without_credentials
from brain_git.git.folders import is_bare_repository
from brain_git.skills.formats.manifest import WELL_KNOWN

_PAGE = re.compile(
    rf"(?:({re.escape(sources.GITHUB)}[^/]+/[^/]+)|(https?://.+?)/-)/(?:tree|blob)/([^?#]+).*"
)
_WELL_KNOWN = re.compile(r"(https?://.*/\.well-known/(?:agent-)?skills)(?:/[^?#]*)?(\?.*)?")
_RAW = re.compile(r"^https://raw\.githubusercontent\.com/([^/]+/[^/]+)/(?:refs/(?:heads|tags)/)?")
_SHORT_FORMS = {
    "gitlab:": sources.GITLAB,
    "gitlab.com/": sources.GITLAB,
    "github.com/": sources.GITHUB,
    "https://www.github.com/": sources.GITHUB,
}
_PORTS = {"https": 443, "http": 80, "ssh": 22, "git+ssh": 22, "git": 9418}


class Spec(NamedTuple):
    """A skill as a user or a dependency names it."""

    name: str
    source: Source | None = None
    """None searches the registries in order."""
    ref: str = ""
    group: str = ""
    """The plugin or the folder that has the skill."""
    whole: bool = False
    """Whether only a plugin will do."""


def parse_spec(text: str, settings: Settings, source: Source | None = None) -> Spec:
    """Read `NAME`, `REGISTRY/NAME` or `OWNER/REPO/NAME`, with an optional `@REF`.

    NAME may be `PLUGIN:SKILL`. `OWNER/REPO@NAME` is how `npx skills` spells the third.
    """
    body, at, ref = text.strip().partition("@")
    if ref and sources.OWNER_REPO.fullmatch(body) and not settings.registry(body.split("/")[0]):
        body = f"{body}/{ref}"
        at = ref = ""
    where, _, last = body.rpartition("/")
    group, colon, name = last.rpartition(":")
    is_path = "/" in body and not (is_legal_name(where) or sources.OWNER_REPO.fullmatch(where))
    is_legal = is_legal_name(name) and (not colon or is_legal_name(group))
    if "://" in text or is_path or not is_legal or (at and not ref):
        raise UsageError(
            f"{without_credentials(text)!r} does not name a skill",
            "write NAME, REGISTRY/NAME or OWNER/REPO/NAME; a URL or a folder goes after --from",
        )
    if "/" in where:
        source = as_configured(Source("github", where), settings)
    elif where:
        source = settings.registry(where)
        if not source:
            otherwise = f"for a GitHub repository run `git brain install --all --from {body}`"
            known = [registry.name for registry in settings.registries]
            raise NotFoundError(f"there is no registry {where!r}", suggest(where, known, otherwise))
    return Spec(name, source, ref, group)


def is_address(text: str) -> bool:
    """Whether this is a pasted address, and so no skill's name."""
    return bool(re.match(r"[\w+]+://|git@[\w-]+\.[\w.-]+:", _spelled_out(text.strip())))


def _spelled_out(text: str) -> str:
    """An address with its short form, or its raw-file host, turned into the usual URL."""
    for short, long in _SHORT_FORMS.items():
        if text.startswith(short):
            text = long + text.removeprefix(short)
    return _RAW.sub(rf"{sources.GITHUB}\1/blob/", text)


def parse_source(text: str, start: Path, top: Path) -> Source:
    """Read a git URL, a folder or `OWNER/REPO`. A folder that exists wins over a repository.

    A web page of a repository has all that follows `tree/` as its `folder`, for `Fetcher.settled`.
    """
    text = text.strip()
    if text.startswith("-") or not text.isprintable() or not text:
        raise UsageError(f"{text!r} is not a source", "give a git URL, OWNER/REPO or a folder")
    folder = folder_of(text, start)
    if not sources.is_url(text) and folder.is_dir():
        if is_bare_repository(folder):
            return Source("git", str(folder))
        if folder.is_relative_to(top):
            return Source("local", folder.relative_to(top).as_posix())
        return Source("local", str(folder))
    text = _spelled_out(text)
    page = _PAGE.fullmatch(text)
    if page:
        on_github, on_gitlab, rest = page.groups()
        address = on_github or f"{on_gitlab.removesuffix('.git')}.git"
        return parse_source(address, start, top)._replace(folder=unquote(rest).strip("/"))
    return _parse_address(text)


def _parse_address(text: str) -> Source:
    """The source at a site's index, a manifest's URL or a repository's, which may end in `#REF`."""
    site = _WELL_KNOWN.fullmatch(text)
    if site:
        return Source("api", f"{site[1]}/index.json{site[2] or ''}")
    text, _, ref = text.partition("#")
    ref = "" if ref == "readme" else unquote(ref)
    repo = sources.github_repo(text.partition("?")[0])
    if repo:
        return Source("github", repo, ref=ref)
    if without_credentials(text).endswith("/manifest.yaml") and text.startswith("http"):
        return Source("api", text.replace("/manifest.yaml", ""))
    if sources.is_url(text):
        return Source("git", text, ref=ref)
    raise NotFoundError(f"there is no folder {text}", "give a git URL, OWNER/REPO or a folder")


def may_be_site(source: Source) -> bool:
    """Whether an address could as well be that of a web site with an index of skills."""
    is_web = source.type == "git" and source.url.startswith(("http://", "https://"))
    return is_web and not source.ref and not source.url.rstrip("/").endswith(".git")


def indexes_of(site: Source) -> list[Source]:
    """Where a site's index may be: below the address, or at the top of its host."""
    parts = urlsplit(site.location)
    indexes = []
    for path in dict.fromkeys([parts.path.rstrip("/"), ""]):
        for index in WELL_KNOWN:
            indexes.append(Source("api", parts._replace(path=f"{path}/{index}").geturl()))
    return indexes


def as_type(source: Source, kind: str) -> Source:
    """The same place, read as another type of registry."""
    if kind == source.type:
        return source
    is_web = source.address.startswith(("http://", "https://"))
    if kind == "git" or (kind == "api" and is_web):
        return Source(kind, source.address)
    raise UsageError(f"{source.title} cannot be a {kind} registry", "leave out --type")


def folder_of(location: str, start: Path) -> Path:
    """The real folder that a path names, from `start` or, with `~`, from the home folder."""
    if location == "~" or location.startswith("~/"):
        return (Path.home() / location[2:]).resolve()
    return (start / location).resolve()


def as_configured(source: Source, settings: Settings) -> Source:
    """The registry at this place, if the settings list one. A login that was given is kept."""
    for known in settings.registries:
        if same_place(known.url, source.url) and not (source.ref or source.folder):
            has_login = source.address != source.url
            if has_login:
                return source._replace(name=known.name, ref=known.ref)
            return known
    return source


def same_place(first: str, second: str) -> bool:
    """Whether two addresses differ at most in a final slash or `.git`."""
    return first.rstrip("/").removesuffix(".git") == second.rstrip("/").removesuffix(".git")


def is_below(address: str, allowed: str, top: Path) -> bool:
    """Whether a source is at or below a place, however each is spelled. `*` stays in one part."""
    parts = _parts(address, top)
    wanted = _parts(allowed, top)
    if not wanted or len(wanted) > len(parts):
        return False
    patterns = ["*".join(map(glob.escape, part.split("*"))) for part in wanted]
    return all(map(fnmatchcase, parts, patterns))


def _parts(address: str, top: Path) -> list[str]:
    """An address as parts to compare, after the word `folder` or `server`. Empty if in doubt."""
    if not address:
        return []
    if address.startswith("file://") or not sources.is_url(address):
        return _folder_parts(address, top)
    return _server_parts(address)


def _folder_parts(address: str, top: Path) -> list[str]:
    """`folder`, and then each name in a folder's real path, without `.git`."""
    folder = unquote(address.removeprefix("file://")) if "://" in address else address
    if not folder.isprintable():
        return []
    names = [name.removesuffix(".git") for name in folder_of(folder, top).parts if name != ".git"]
    return ["folder", *names]


def _server_parts(address: str) -> list[str]:
    """`server`, the host and each name in a URL's path. Empty if git might read it otherwise."""
    if re.match(r"[\w+.-]+::", address):
        return []  # A remote helper may do anything with the rest.
    if "://" not in address:
        address = "ssh://" + address.replace(":", "/", 1)
    # Git decodes an address before it looks for the host, unless it hands it to curl.
    is_for_curl = address.lower().startswith("http")
    try:
        url = urlsplit(address if is_for_curl else unquote(address))
        port = "" if url.port in (None, _PORTS.get(url.scheme)) else f":{url.port}"
    except ValueError:
        return []
    path = [part for part in unquote(url.path).lower().split("/") if part not in ("", ".")]
    if url.scheme not in _PORTS or ".." in path or "\\" in unquote(address):
        return []
    if path:
        path[-1] = path[-1].removesuffix(".git")
    host = re.sub(r"^(?:www|ssh)\.(?=github\.com$)", "", (url.hostname or "").rstrip("."))
    return ["server", host + port, *path]


def origin(locked: LockEntry, settings: Settings) -> Source | None:
    """Where to look for a newer version. None if an old entry does not say."""
    first, _, rest = locked.source.partition("/")
    known = settings.registry(first)
    was_named = locked.source not in (locked.url, locked.via) and not sources.is_url(locked.source)
    if known and was_named and (not rest or "/" in rest):
        return known._replace(folder="")
    if locked.via:
        kind = "git" if sources.is_url(locked.via) or locked.via.endswith(".git") else "local"
        return _unlisted(kind, locked.via, locked.follows)
    if locked.url:
        return home(locked)._replace(ref=locked.follows)
    repo = sources.github_repo(rest if "/" in rest else locked.source)
    return Source("github", repo) if repo else None


def home(locked: LockEntry) -> Source:
    """Where an installed skill's own files came from."""
    if locked.type == sources.BUILTIN.type:
        return sources.BUILTIN
    return _unlisted(locked.type or "git", locked.url, "")


def _unlisted(kind: str, url: str, ref: str) -> Source:
    """The source at an address that the settings do not list."""
    repo = None
    if url.startswith(sources.GITHUB):
        repo = sources.github_repo(url)
    if repo:
        return Source("github", repo, ref=ref)
    return Source(kind, url, ref=ref)
