"""Retire the records that another record says it supersedes.

A row is made from one file, so this is done in the catalog, each time that its rows have changed.
"""

import sqlite3

from brain_git.store.resolver import Resolver
from brain_git.store.rows import COLUMNS, Row

_RESTORE = """UPDATE files SET status = own_status, own_status = '', retired = 0, successor = ''
    WHERE own_status != ''"""
_RETIRE = """UPDATE files SET own_status = status, status = ?, retired = 1, successor = ?
    WHERE path = ? AND NOT retired"""


def settle(connection: sqlite3.Connection, resolver: Resolver) -> None:
    """Give every row its own status back, then retire those that are superseded now."""
    connection.execute(_RESTORE)
    claims = _claims(connection, resolver)
    pairs = {(new.path, old.path) for new, old in claims}
    replaced = {old.path for _, old in claims}
    for new, old in claims:
        if (old.path, new.path) in pairs:
            continue  # Each names the other, so nothing says which of them holds.
        if new.retired and not new.successor and new.path not in replaced:
            continue  # It was given up, or undone, and nothing took its place.
        connection.execute(_RETIRE, [f"superseded by {new.id.lower()}", new.path, old.path])


def _claims(connection: sqlite3.Connection, resolver: Resolver) -> list[tuple[Row, Row]]:
    """Each record that says it supersedes another, with that other."""
    sql = f"SELECT {COLUMNS} FROM files WHERE supersedes != ''"
    rows = [Row._make(values) for values in connection.execute(sql)]
    claims = []
    for new in sorted(rows, key=lambda row: row.path):
        for name in new.supersedes.split("\n"):
            old = resolver.record(new.path, name)
            if old and old.role in ("page", "document"):
                claims.append((new, old))
    return claims
