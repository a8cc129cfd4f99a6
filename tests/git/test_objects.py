import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_git import BrainError
from brain_git.git import commits
from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK, Entry
from brain_git.git.repository import Repository

# These names sort differently as files and as folders.
names = st.sampled_from(["a", "a.b", "a-", "a0", "é", "x 100644 a"])
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
steps = st.lists(st.tuples(paths, st.sampled_from([FILE, EXECUTABLE, SYMLINK, None])), max_size=12)


@settings(max_examples=20)
@given(steps)
def test_edited_trees_are_the_ones_git_would_write(repo, edits):
    objects = Repository(repo.path).objects
    tree, files, blob = objects.empty_tree, {}, objects.store("file", b"text\n")
    for path, mode in edits:
        clashing = [
            old for old in files if f"{old}/".startswith(f"{path}/") or path.startswith(f"{old}/")
        ]
        change = dict.fromkeys(clashing) | {path: mode and Entry(mode, blob)}
        tree = objects.edit_tree(tree, change)
        files = {name: entry for name, entry in (files | change).items() if entry}
    index = repo / ".git/scratch-index"
    index.unlink(missing_ok=True)
    env = {"GIT_INDEX_FILE": os.fspath(index)}
    listing = "".join(f"{mode:o} {oid}\t{path}\0" for path, (mode, oid) in files.items())
    repo.git("update-index", "-z", "--index-info", stdin=listing, env=env)
    assert tree == repo.git("write-tree", env=env)
    assert {path: objects.entry(tree, path) for path in files} == files
    assert repo.git("cat-file", "blob", blob) == "text"


def test_a_large_lot_of_blobs_comes_back_in_order(repo):
    objects = Repository(repo.path).objects
    contents = [b"%d" % number * 900_000 for number in (1, 2, 1, 3, 4)]
    assert [objects.read(oid) for oid in objects.store_plain(contents)] == contents


def test_many_objects_are_read_in_order_up_to_a_missing_one(repo):
    objects = Repository(repo.path).objects
    contents = [b"line\n" * 1000 * number for number in range(40)]
    read = objects.read_all([*objects.store_plain(contents), "1" * 40])
    assert [next(read) for _ in contents] == contents
    with pytest.raises(BrainError, match="cannot read the object 1111"):
        next(read)


def test_stored_tags_are_the_ones_git_tag_would_make(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-01-02T03:04:05-03:30")
    repo.commit({"file": "text\n"})
    messages = {"brain/one/1": "First\n", "brain/caffè/2": "# Perché\n"}
    stored = commits.create_tags(Repository(repo.path), repo.head, messages)
    assert not repo.git("tag")
    for name, message in messages.items():
        repo.git("tag", "--annotate", "--cleanup=verbatim", "--file=-", name, stdin=message)
        assert repo.git("rev-parse", name) == stored[name]
