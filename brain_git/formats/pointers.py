"""Pointers to issues and pull requests, such as `#216`, and their addresses on a forge."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

_SCP_LIKE = r"(?:[^/]*@)?([^/:@]+):(.+)"
_HOST = r"[a-z0-9-]+(?:\.[a-z0-9-]+)+"
_PROJECT = r"\w[\w.-]*(?:/[\w.-]+)+"
_SSH_ALIAS = r"(?:(?:alt)?ssh\.|www\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:-[\w-]+)?"
_ROLE = r"(?::(?:issue|pr|pull|gh):|\{(?:issue|pr|pull|gh)\})`#?(\d+)`|\b(?:gh|GH)-(\d+)\b"
_POINTER = (
    r"(?a)(?<![\w&/#!.-])(?P<project>\w[\w.-]*/[\w.-]+)?(?P<sign>[#!])(?P<number>[1-9]\d{0,7})\b"
    r"|https?://(?P<host>[\w.:-]+)/(?P<linked>\w[\w.-]*/[\w.-]+)/(?:issues|pull)/(?P<at>\d{1,8})\b"
)


class Pointer(NamedTuple):
    project: str
    """Such as `acme/shop`."""
    number: int
    is_merge_request: bool = False
    """GitLab numbers these apart from issues, as `!12`."""


class Forge(NamedTuple):
    """A repository's place on the web."""

    scheme: str
    host: str
    project: str

    def pointers(self, text: str) -> list[Pointer]:
        """The issues and pull requests of this forge that a text names, each once."""
        found = []
        for match in re.finditer(_POINTER, plain(text)):
            project = match["project"] or self.project
            if match["host"] == self.host:
                found.append(Pointer(match["linked"], int(match["at"])))
            elif match["sign"] == "#":
                found.append(Pointer(project, int(match["number"])))
            elif match["sign"] == "!" and "gitlab" in self.host:
                found.append(Pointer(project, int(match["number"]), is_merge_request=True))
        return list(dict.fromkeys(found))

    def address(self, pointer: Pointer) -> str:
        """Where a pointer leads. GitHub and Gitea forward `issues/N` to a pull request."""
        folder = "issues"
        if pointer.is_merge_request:
            folder = "-/merge_requests"
        elif "gitlab" in self.host:
            folder = "-/issues"
        elif self.host == "bitbucket.org":
            folder = "pull-requests"
        return f"{self.scheme}://{self.host}/{pointer.project}/{folder}/{pointer.number}"


def forge_at(url: str) -> Forge | None:
    """The forge behind a remote's URL, without its user and password. None for a folder."""
    scp_like = re.fullmatch(_SCP_LIKE, url)
    if scp_like and "://" not in url:
        url = f"ssh://{scp_like[1]}/{scp_like[2]}"
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    host = parts.hostname or ""
    alias = re.fullmatch(_SSH_ALIAS, host)
    if alias:
        host = alias[1]
    project = parts.path.strip("/").removesuffix(".git")
    if not re.fullmatch(_HOST, host) or not re.fullmatch(_PROJECT, project):
        return None
    if parts.scheme == "file" or host.endswith((".azure.com", ".visualstudio.com")):
        return None
    if parts.scheme not in ("http", "https"):
        return Forge("https", host, project)
    if port:
        host += f":{port}"
    return Forge(parts.scheme, host, project)


def plain(text: str) -> str:
    """The text with `#12` for the other spellings of a pointer: Sphinx's roles, and `gh-12`."""
    return re.sub(_ROLE, r"#\1\2", text)
