"""The `undoing` check, on real histories."""

from dataclasses import replace

import pytest

from brain_git.check import changes, undoing
from brain_git.code import undo_index
from brain_git.code import undoing as engine
from tests.support.hooks import TOKEN, workspace

TWO = """import queue


def retry(job):
    job.prepare()
    job.run(queue.default(), attempts=2)
    job.finish()
"""
TEN = TWO.replace("attempts=2", "attempts=10")
GUARDED = TWO.replace("    job.finish", "    job.release_lock()\n    job.finish")
OTHER_WORK = "\n\ndef cancel(job):\n    job.stop()\n    job.log()\n    return job.state\n"
REASON = "Each retry charged the card again."


def check(repo, files, **changed):
    """The findings and the notes on the work tree, once it has these files."""
    for path, text in files.items():
        repo.write(path, text)
    diff = replace(changes.uncommitted(workspace(repo)), **changed)
    return undoing.find(diff), diff.notes


def messages(repo, files):
    return [finding.message for finding in check(repo, files)[0]]


@pytest.fixture
def fix(repo, prepared):
    """A history whose last commit lowers the attempts, and says why."""

    def lower_attempts(repo):
        repo.commit({"jobs.py": TEN}, "Add jobs")
        repo.commit({"jobs.py": TWO}, f"Try only twice\n\n{REASON}\n\nSigned-off-by: A <a@b.c>")

    return prepared(repo, lower_attempts).head


def test_it_names_the_commit_and_its_reason_on_the_changed_line(repo, fix):
    [finding], notes = check(repo, {"jobs.py": TEN.replace("queue\n", "queue, os\n") + OTHER_WORK})
    assert (finding.severity, finding.place, notes) == ("warn", "jobs.py:6", [])
    assert finding.message.startswith(f'takes back {fix[:7]} "Try only twice" (')
    assert finding.message.endswith(f"): {REASON}")
    assert messages(repo, {"jobs.py": TWO.replace("=2", "=100")}) == []


def test_it_sees_through_layout_comments_and_renames(repo, fix):
    def wrapped(text):
        text = text.replace("run(", "run(  # Again.\n\t").replace("(), ", "(),\n\t")
        return text.replace("=2)", "=2,\n)").replace("=10)", "=10,\n)")

    repo.git("mv", "jobs.py", 'wörk "x".py')
    repo.commit(message="Rename")
    repo.commit({'wörk "x".py': wrapped(TWO)}, "Lay out")
    [finding], _ = check(repo, {'wörk "x".py': "\ufeff" + wrapped(TEN).replace("\n", "\r\n")})
    assert (finding.line, finding.message[:18]) == (8, f"takes back {fix[:7]}")
    repo.git("mv", 'wörk "x".py', "tasks.py")
    assert fix[:7] in messages(repo, {"tasks.py": TEN})[0]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_change_that_comes_back_is_told_why_it_went(repo, by_hand):
    repo.commit({"jobs.py": TWO})
    tried = repo.commit({"jobs.py": TEN}, "Try ten times")
    if by_hand:
        revert = repo.commit({"jobs.py": TWO + OTHER_WORK}, f"Cancel jobs\n\n{REASON}")
    else:
        said = f'Revert "Try ten times"\n\nThis reverts commit {tried}.\n\n{REASON}'
        revert = repo.commit({"jobs.py": TWO}, said)
    [message] = messages(repo, {"jobs.py": repo.read("jobs.py").replace("=2", "=10")})
    assert message.startswith(f'brings back {tried[:7]} "Try ten times", which {revert[:7]} took')
    assert message.endswith(REASON)
    home = workspace(repo).home
    history = engine.Ancestry(home, revert, 10)
    assert (history.undoer_of(tried), history.undoer_of(revert)) == (revert, None)
    reverting = changes.between(workspace(repo), tried, revert)
    assert [found.undone.id for found in undoing.undoings(reverting)] == [tried]


def test_code_that_only_goes_counts_if_it_is_most_of_the_change(repo):
    repo.commit({"jobs.py": TWO})
    guard = repo.commit({"jobs.py": GUARDED}, "Release the lock")
    assert guard[:7] in messages(repo, {"jobs.py": TWO})[0]
    assert messages(repo, {"jobs.py": GUARDED.replace("release_lock", "unlock")}) == []


def test_what_is_a_comment_elsewhere_may_be_code(repo):
    repo.commit({"size.py": "def half(total):\n    return total // 3\n"})
    fixed = repo.commit({"size.py": "def half(total):\n    return total // 2\n"})
    assert fixed[:7] in messages(repo, {"size.py": "def half(total):\n    return total // 3\n"})[0]


def test_it_is_silent_for_an_announced_revert(repo, fix):
    repo.git("revert", "--no-commit", fix)
    assert messages(repo, {}) == []
    for said, count in (("Undo the limit on attempts", 0), ("Tidy up", 1)):
        repo.git("reset", "--hard", fix)
        tip = repo.commit({"jobs.py": TEN}, said)
        assert len(undoing.find(changes.between(workspace(repo), fix, tip))) == count


def test_only_the_authors_own_unmerged_commits_are_drafts(repo):
    repo.commit({"jobs.py": TEN})
    repo.git("switch", "-c", "topic")
    repo.commit({"jobs.py": TWO})
    assert messages(repo, {"jobs.py": TEN}) == []
    repo.git("commit", "--amend", "--no-edit", "--author=Other <other@example.com>")
    assert len(messages(repo, {})) == 1


def test_it_is_silent_for_versions_and_generated_files(repo):
    old = {
        "pyproject.toml": '[project]\nversion = "1.2"\ndependencies = ["click>=8.1"]\n',
        "setup.py": 'NAME = "jobs"\nRELEASE = "1.2.3"\n',
        "yarn.lock": TEN,
        "client.py": f"# Code generated by a tool. DO NOT EDIT.\n{TEN}",
        "schema.py": TEN,
    }
    repo.commit({**old, ".gitattributes": "schema.py linguist-generated\n"})
    for path, text in old.items():
        repo.commit({path: text.replace("1.2", "1.3").replace("8.1", "8.2").replace("=10", "=2")})
    assert messages(repo, old) == []


def test_a_long_history_is_answered_from_the_index_or_says_that_it_was_cut(repo, fix, monkeypatch):
    monkeypatch.setattr(engine, "SHORT_HISTORY", 1)
    repo.git("config", "maintenance.auto", "false")
    repo.git("mv", "jobs.py", "tasks.py")
    tip = repo.commit(message="Rename")
    findings, [note] = check(repo, {"tasks.py": TEN}, history_seconds=0)
    assert (findings, "no time" in note) == ([], True)
    undo_index.build(workspace(repo).home, tip, 100)
    [finding], notes = check(repo, {}, history_seconds=0)
    assert (fix[:7] in finding.message, notes) == (True, [])
    (repo / ".git/brain" / undo_index.FILE_NAME).write_text("damaged")
    assert check(repo, {})[0] == [finding]


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_a_clone_that_lacks_history_says_so_and_fetches_nothing(repo, fix, tmp_path, flag):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", flag, repo.path.as_uri(), str(tmp_path / "clone"))
    clone = type(repo)(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")
    findings, [note] = check(clone, {"jobs.py": TEN})
    assert (findings, note[:16]) == ([], "this clone lacks")
    assert clone.git("count-objects", "-v") == objects


@pytest.mark.parametrize(
    ("subject", "count"),
    [("Drop an undocumented limit", 1), ("Send back output", 1), ("Undo the limit", 0)],
)
def test_only_a_whole_word_announces_an_undoing(repo, fix, subject, count):
    assert len(check(repo, {"jobs.py": TEN}, messages=[subject])[0]) == count


def test_the_reason_has_no_subjects_of_drafts_and_no_half_of_a_secret(repo):
    repo.commit({"jobs.py": TEN})
    drafts = f"* wip\n\n* lower it\n\n{REASON}\n\n* Revert wip\n\nThis reverts commit 1234567."
    repo.commit({"jobs.py": TWO}, f"Try only twice\n\n{drafts}")
    assert messages(repo, {"jobs.py": TEN})[0].endswith(f"): {REASON}")
    repo.commit(message="Try more")
    repo.commit({"jobs.py": TWO}, f"Twice\n\n{'word ' * 76}key={TOKEN}")
    assert TOKEN[:12] not in messages(repo, {"jobs.py": TEN})[0]


def test_a_fix_that_wrapped_its_line_is_undone_by_an_edit_within_the_wrapping(repo):
    flat = "def due(jobs):\n    return [job for job in jobs if job.is_due]\n"
    wrapped = "def due(jobs):\n    return [\n\tjob\n\tfor job in jobs\n\tif job.is_due\n    ]\n"
    repo.commit({"jobs.py": flat})
    fixed = wrapped.replace("is_due", "is_due and not job.is_taken")
    repo.commit({"jobs.py": fixed}, "Skip taken jobs\n\nBased on #12 by Ann.\n\nCloses #11")
    [message] = messages(repo, {"jobs.py": wrapped})
    assert "Skip taken jobs" in message and message.endswith("): Based on #12 by Ann.")
    assert messages(repo, {"jobs.py": fixed.replace("is_taken", "is_done")}) == []


@pytest.mark.parametrize("is_indexed", [False, True])
def test_one_stale_file_takes_back_part_of_a_commit(repo, is_indexed):
    stale = TEN.replace("prepare", "warm_up")
    repo.commit({"jobs.py": stale, "mail.py": TWO})
    long_lines = "".join(f"LIMIT_{name * 40} = 2\n" for name in "UVWXYZ")
    fix = repo.commit({"jobs.py": TWO, "limits.py": long_lines}, "Try only twice")
    if is_indexed:
        undo_index.build(workspace(repo).home, fix, 100)
    [finding], _ = check(repo, {"jobs.py": stale, "mail.py": TWO + OTHER_WORK})
    assert finding.place == "jobs.py:5"
    assert finding.message.startswith(f'takes back part of {fix[:7]} "Try only twice"')
    assert check(repo, {}, messages=["Tidy\n\n" + finding.hint.split('"')[1]])[0] == []
    assert messages(repo, {"jobs.py": stale + OTHER_WORK}) == []
    repo.git("reset", "--hard")
    repo.commit({"mail.py": GUARDED, "cancel.py": OTHER_WORK, "jobs.py": GUARDED})
    repo.git("rm", "cancel.py")
    assert messages(repo, {}) == []


def test_it_points_at_code_that_moves_back_and_not_at_a_helper_that_goes(repo):
    late = GUARDED.replace("    job.prepare()\n", "").replace("lock()", "lock()\n    job.prepare()")
    repo.commit({"jobs.py": late, "helpers.py": "import os\n"})
    fixed = {"jobs.py": GUARDED + "    cancel(job)\n", "helpers.py": "import os\n" + OTHER_WORK}
    repo.commit(fixed, "Prepare first")
    [partial], _ = check(repo, {"jobs.py": late})
    [whole], _ = check(repo, {"helpers.py": "import os\n"})
    assert (partial.place, whole.place) == ("jobs.py:7", "jobs.py:7")
    assert ("part of" in partial.message, "part of" in whole.message) == (True, False)
