import os
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK, Entry
from brain_git.git.objects import Objects
from brain_git.git.repository import EMPTY_TREE

# These names sort differently as files and as folders.
names = st.sampled_from(["a", "a.b", "a-", "a0", "é", "x 100644 a"])
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
steps = st.lists(st.tuples(paths, st.sampled_from([FILE, EXECUTABLE, SYMLINK, None])), max_size=12)


@settings(max_examples=40)
@given(steps)
def test_edited_trees_are_the_ones_git_would_write(repo, edits):
    objects, tree, files = Objects(repo / ".git"), EMPTY_TREE, {}
    blob = objects.write(b"text\n")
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


def test_a_write_survives_a_repack_that_removes_its_folder(repo, monkeypatch):
    replace = Path.replace

    def after_a_repack(source, target):
        monkeypatch.setattr(Path, "replace", replace)
        repo.git("repack", "-adq")
        assert not target.parent.exists()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", after_a_repack)
    assert repo.git("cat-file", "blob", Objects(repo / ".git").write(b"raced\n")) == "raced"
