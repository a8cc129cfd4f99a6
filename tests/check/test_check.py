"""The change that `check` judges, whatever the checks make of it."""

import pytest

from brain_git.check import changes, files, run
from brain_git.check.diff import Hunk, Line
from brain_git.findings import Finding
from tests.support.hooks import workspace

LONG = "".join(f"line {number}\n" for number in range(1, 21))


def added_lines(diff):
    """A check that objects to every new line."""
    return [
        Finding("new", "warn", file.path, line.number, line.text, "")
        for file in diff.files
        for line in file.added
    ]


def test_every_kind_of_change_gives_the_same_files(repo):
    base = repo.commit(
        {"a.py": LONG, "gone.py": "x\n", "logo.png": b"\0a", "crlf.c": "one\ntwo\nthree\n"}
    )
    repo.git("mv", "logo.png", "icon.png")
    (repo / "a.py").unlink()
    (repo / "gone.py").unlink()
    repo.write("src/ü b.py", LONG.replace("line 7\n", "diff --git old/1 new/1\n"))
    repo.write("crlf.c", "\ufeffone\r\nthree\r\n")
    repo.write("big.txt", "x" * (files.MAX_FILE_BYTES + 1))
    repo.write("latin.c", b"caf\xe9")
    (repo / "link").symlink_to("crlf.c")
    repo.git("config", "diff.interHunkContext", "9")
    found = changes.uncommitted(workspace(repo)).files
    assert [(file.old_path, file.path, file.is_deleted, file.unread) for file in found] == [
        (None, "big.txt", False, "large"),
        ("crlf.c", "crlf.c", False, None),
        ("gone.py", "gone.py", True, None),
        ("logo.png", "icon.png", False, "binary"),
        (None, "latin.c", False, None),
        (None, "link", False, "link"),
        ("a.py", "src/ü b.py", False, None),
    ]
    assert found[1].hunks == [Hunk([Line(2, "two")], [], 1)]
    assert found[-1].hunks == [Hunk([Line(7, "line 7")], [Line(7, "diff --git old/1 new/1")], 7)]
    repo.git("add", "-A")
    assert changes.staged(workspace(repo)).files == found
    ranged = changes.between(workspace(repo), base, repo.commit(message="Tidy"))
    assert (ranged.files, ranged.messages) == (found, ["Tidy\n"])
    [edited] = changes.proposed(workspace(repo), {"latin.c": "tea\n"}).files
    assert (edited.added, repo.status) == ([Line(1, "tea")], [])


def test_it_needs_no_brain_nor_commit_and_writes_nothing(repo, tmp_path):
    fresh = type(repo).create(tmp_path / "fresh")
    fresh.write("src/a.py", "x = 1\n")
    fresh.write("b.py", "y = 1\n")
    fresh.git("add", "b.py")
    before = sorted(fresh.path.rglob("*"))
    assert fresh.run("check", cwd="src").out == "check: OK (uncommitted work: 2 files)\n"
    assert fresh.run("check", "--staged", "--json").json == {
        "ok": True,
        "findings": [],
        "change": "staged work",
        "file_count": 1,
        "strict": False,
    }
    assert sorted(fresh.path.rglob("*")) == before


def test_a_range_is_what_a_branch_has_changed_since_it_forked(brain):
    brain.git("switch", "-qc", "side")
    brain.commit({"a.py": "a\n"})
    brain.commit({"b.py": "b\n"})
    brain.create_page("queue")
    brain.git("switch", "-q", "main")
    brain.commit({"main.py": "m\n"})
    brain.git("switch", "-q", "side")
    brain.write("c.py", "c\n")
    counts = {"main..": 2, "main...side": 2, "main": 3, "HEAD": 1, "HEAD~1^!": 1, "side..main": 1}
    assert {text: brain.library.checks.check(text).file_count for text in counts} == counts
    assert "'nope' is not a commit" in brain.run("check", "nope..", status=1).err
    brain.run("check", "main", "--staged", status=2)


def test_a_merge_answers_only_for_what_neither_parent_had(repo):
    repo.commit({"a.py": LONG})
    repo.git("switch", "-qc", "side")
    repo.commit({"a.py": LONG.replace("line 2\n", "theirs\n") + "end\n", "b.py": "theirs\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"a.py": LONG + "close\n"})
    repo.git("merge", "side", status=1)
    assert "still in conflict" in repo.run("check", "--staged", status=1).err
    repo.write("a.py", LONG.replace("line 2\n", "theirs\n") + "close\nend\nnew\n")
    repo.git("add", "a.py")
    for make in (changes.staged, changes.uncommitted):
        ours = make(workspace(repo))
        theirs = make(workspace(repo), "side")
        assert [file.path for file in ours.files] == ["a.py"]
        findings = run.judge(ours, [theirs].copy, [added_lines])
        assert [finding.message for finding in findings] == ["new"]


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_a_huge_change_is_refused(repo, monkeypatch, limit):
    monkeypatch.setattr(files, limit, 1)
    repo.write("a.py", "a\n")
    repo.write("b.py", "b\n")
    assert "too large to check" in repo.run("check", status=1).err
