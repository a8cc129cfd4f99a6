"""The work tree as a snapshot."""

from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree


def test_a_folder_differs_alike_whether_or_not_a_wider_one_was_listed_first(repo):
    repo.commit({"a/b/kept": "1", "a/b/edited": "1", "a/bb/edited": "1", ".gitignore": "*.log\n"})
    for path in ("a/b/edited", "a/bb/edited", "a/b/new", "a/b/run.log", "top"):
        repo.write(path, "2")
    opened = Repository(repo.path)
    listed = WorkTree(opened)
    listed.differing(["a"])
    assert sorted(listed.differing(["a/b"])) == ["a/b/edited", "a/b/new", "a/b/run.log"]
    assert sorted(listed.differing(["a/b"], ignored=False)) == ["a/b/edited", "a/b/new"]
    assert listed.differing() == WorkTree(opened).differing()
    assert "top" in listed.differing()
