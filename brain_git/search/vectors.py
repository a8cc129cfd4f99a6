"""The vectors of search by meaning, each under the digest of the text that it was made from.

They have a file of their own, so that making them never keeps a write or a hook waiting.
"""

from collections.abc import Collection, Mapping
from sqlite3 import Connection

from brain_git.git.repository import Repository
from brain_git.store.database import IN_LIST, Database, as_list

FILE_NAME = "vectors-1.sqlite"
_SCHEMA = ("CREATE TABLE vectors (model, kind, key, data, PRIMARY KEY (model, kind, key))",)


class Vectors:
    """One model's vectors for one kind of text."""

    def __init__(self, repo: Repository, model: str, kind: str) -> None:
        self._database = Database(repo, FILE_NAME, _SCHEMA)
        self._model = model
        self._kind = kind

    def read(self, keys: Collection[str]) -> dict[str, bytes]:
        """The stored vectors of those of these keys that have any."""
        sql = f"SELECT key, data FROM vectors WHERE model = ? AND kind = ? AND key {IN_LIST}"
        parameters = [self._model, self._kind, as_list(keys)]
        return self._database.run(lambda connection: dict(connection.execute(sql, parameters)))

    def write(self, vectors: Mapping[str, bytes]) -> None:
        rows = [(self._model, self._kind, key, data) for key, data in vectors.items()]
        self._database.run(
            lambda connection: connection.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows
            )
        )

    def prune(self, used: Collection[str]) -> None:
        """Drop unused vectors once they are the majority. Until then a branch may want them."""

        def prune(connection: Connection) -> None:
            sql = "SELECT count(*) FROM vectors WHERE kind = ?"
            [(stored,)] = connection.execute(sql, [self._kind])
            if stored > 2 * len(used):
                sql = f"DELETE FROM vectors WHERE (model != ?1 OR key NOT {IN_LIST}) AND kind = ?"
                connection.execute(sql, [self._model, as_list(used), self._kind])

        self._database.run(prune)
