"""Where skills come from, and how such a place is written without its credentials."""

import re
from typing import NamedTuple

TYPES = {"github": "repo", "git": "url", "local": "path", "api": "url"}
"""Each type of registry, with the key that gives its location in the settings."""

GITHUB = "https://github.com/"
GITLAB = "https://gitlab.com/"
OWNER_REPO = re.compile(r"[A-Za-z0-9][\w-]*/(?!\.+$)[\w.-]+", re.ASCII)

_WEB_LOGIN = re.compile(r"(?i)\b((?:https?|ftps?)://)[^/\s]*@")
_PASSWORD = re.compile(r"(://[^/\s:@]*):[^/\s]*@")
_QUERY = re.compile(r"""(://[^\s?'"]*)\?[^\s'"]*""")


class Source(NamedTuple):
    """A registry, or another place that skills come from."""

    type: str
    location: str
    """As it was given, so it may hold a credential. Show and store `url` or `label`."""
    name: str = ""
    """Empty unless the settings list it."""
    ref: str = ""
    folder: str = ""
    """The only part of a repository in which to look."""
    digest: str = ""
    """The SHA-256 that an `archive` must have."""

    @property
    def address(self) -> str:
        """What to connect to."""
        return f"{GITHUB}{self.location}.git" if self.type == "github" else self.location

    @property
    def url(self) -> str:
        """The address without a login, which is safe to show and to store."""
        return without_credentials(self.address)

    @property
    def title(self) -> str:
        """What messages call it: its name, or else its location."""
        return self.name or without_credentials(self.location)

    @property
    def label(self) -> str:
        """The lock's `source`."""
        return f"{self.name}/{self.location}" if self.name and self.type == "github" else self.title


BUILTIN = Source("builtin", "", "builtin")


def without_credentials(text: str) -> str:
    """The text with the login and query of every URL in it removed. An ssh user name stays."""
    return _QUERY.sub(r"\1", _PASSWORD.sub(r"\1@", _WEB_LOGIN.sub(r"\1", text)))


def is_url(text: str) -> bool:
    """Whether git would take this for a URL, in the form `host:path` too."""
    return "://" in text or bool(re.match(r"[^/\\:]{2,}:", text))


def github_repo(text: str) -> str | None:
    """`OWNER/REPO`, from that or from the repository's address."""
    repo = text.removeprefix(GITHUB).removeprefix("github:").rstrip("/").removesuffix(".git")
    return repo if OWNER_REPO.fullmatch(repo) else None
