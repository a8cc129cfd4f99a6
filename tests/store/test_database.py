import sqlite3
from contextlib import closing

import pytest

from brain_git.store.database import FILE_NAME
from tests.support.sandbox import Sandbox

WRONG_ROWS = [
    "DROP TABLE files",
    "DROP TABLE sections",
    "UPDATE files SET header = '{'",
    "UPDATE files SET reverses = '['",
    "UPDATE meta SET value = '[' WHERE key IN ('state', 'overlay')",
    "DELETE FROM meta WHERE key IN ('state', 'tree')",
    "DELETE FROM documents; UPDATE meta SET value = '0' WHERE key = 'search version'",
    "DELETE FROM totals",
    "DELETE FROM sections",
    "UPDATE sections SET text = NULL",
    "UPDATE documents SET title_terms = 7",
    "UPDATE postings_data SET block = x'ff' WHERE id > 10",
    "UPDATE timelines SET entries = '['",
    "UPDATE timelines SET entries = '[[]]'",
    "UPDATE files SET blob = 'gone'",
]


def answers(brain):
    library = brain.library
    recall = library.recall
    found = recall.search("alpha"), recall.timeline(), recall.links("one"), recall.context()
    return *found, recall.stale(), library.pages.list(), brain.run("lint-links")


@pytest.mark.slow
def test_a_damaged_catalog_is_made_anew(brain):
    brain.create_page("two")
    brain.create_page("one", "Alpha, and [[two]].", "--covers", "src")
    right = answers(brain)
    file = brain / ".git/brain" / FILE_NAME
    whole = file.read_bytes()
    for data in (b"", b"garbage" * 999, whole[:5000], whole[: len(whole) // 2]):
        file.write_bytes(data)
        assert answers(brain) == right
    for sql in WRONG_ROWS:
        file.write_bytes(whole)
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(sql)
        assert answers(brain) == right, sql
    for path in (file, file.with_name(f"{FILE_NAME}-journal")):
        path.unlink(missing_ok=True)
        (path / "inner").mkdir(parents=True)
        assert answers(brain) == right
        assert file.is_file()
        assert not path.is_dir()


def test_where_no_catalog_can_be_kept_memory_serves(brain):
    brain.write("brain/pages/one.md", "Alpha.")
    brain.write(".git/brain", "A file in the folder's place.")
    assert [hit.id for hit in brain.library.recall.search("alpha")] == ["one"]


def test_in_a_shared_repository_the_group_may_write_the_catalog(tmp_path):
    brain = Sandbox.create(tmp_path / "repo", "--shared=group")
    brain.write("brain/pages/one.md", "Alpha.")
    brain.run("list-pages")
    folder = brain / ".git/brain"
    assert folder.stat().st_mode & 0o070 == 0o070
    assert (folder / FILE_NAME).stat().st_mode & 0o060 == 0o060
