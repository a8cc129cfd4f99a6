"""The pull requests and issues that `why --discussion` has fetched, kept in the git directory.

`redact` erases the file with the other caches.
"""

import json
from sqlite3 import Connection
from typing import NamedTuple

from brain_git.git.repository import Repository
from brain_git.store.database import Database

_FILE_NAME = "discussions-1.sqlite"
_SCHEMA = ("CREATE TABLE discussions (id TEXT PRIMARY KEY, posts TEXT NOT NULL)",)


class Post(NamedTuple):
    """The title, the description or one comment of a pull request or an issue."""

    source: str
    """`pull request` or `issue`."""
    address: str
    text: str
    """Already masked."""


def kept(repo: Repository) -> dict[str, list[Post]]:
    """The posts about each commit whose discussion was fetched, by the commit's id."""
    if not (repo.common_dir / "brain" / _FILE_NAME).exists():
        return {}

    def read(connection: Connection) -> dict[str, list[Post]]:
        posts = {}
        for id, listed in connection.execute("SELECT id, posts FROM discussions"):
            posts[id] = list(map(Post._make, json.loads(listed)))
        return posts

    return Database(repo, _FILE_NAME, _SCHEMA).run(read)


def texts(repo: Repository) -> dict[str, str]:
    """All the fetched text about each commit, by the commit's id."""
    return {id: "\n\n".join(post.text for post in posts) for id, posts in kept(repo).items()}


def keep(repo: Repository, id: str, posts: list[Post]) -> None:
    """Store the posts about a commit."""

    def write(connection: Connection) -> None:
        connection.execute("REPLACE INTO discussions VALUES (?, ?)", [id, json.dumps(posts)])

    Database(repo, _FILE_NAME, _SCHEMA).run(write)
