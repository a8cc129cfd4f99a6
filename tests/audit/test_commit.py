import re

import pytest

from brain_git.formats import sameness
from tests.support.guarding import (
    PAGE,
    POSTGRES,
    REDIS,
    TOKEN,
    drop_entry,
    note,
    summaries,
    update,
    verify_says,
)
from tests.support.sandbox import Sandbox

HISTORY = ["Created this page: Queue", "Load is low", "Memory is tight"]


def test_a_hand_edit_lands_with_its_entry_and_the_index(queue):
    queue.replace(PAGE, REDIS, POSTGRES)
    queue.git("add", PAGE)
    queue.run("commit", "-m", "One fewer service", "--source", "review")
    assert queue.read(PAGE).endswith(
        "- time: 2026-06-25T12:00:00+02:00\n  kind: decision\n  summary: One fewer service\n"
        "  source: review\n  affects: [queue]\n"
    )
    assert queue.git("log", "-1", "--format=%B").strip() == (
        "brain: edit queue: One fewer service\n\n"
        "Brain-Op: commit\nBrain-Source: review\nBrain-Page: queue\nBrain-Uncommitted: 1 file"
    )
    assert (queue.changed(), queue.status) == (["brain/index.md", PAGE], [])
    assert verify_says(queue) == []
    assert queue.run("commit", "-m", "Again").out == "nothing to commit or mend\n"


def test_other_work_stays_as_it_was(queue):
    queue.commit({".gitignore": "*.tmp\n"})
    for path in ("src/app.py", "brain/.env", "brain/scratch.tmp", ".claude/skills/own/SKILL.md"):
        queue.write(path, "edited\n")
    queue.git("add", "src/app.py")
    before = queue.status
    queue.replace(PAGE, REDIS, POSTGRES)
    queue.run("commit", "-m", "Why")
    assert (queue.changed(), queue.status) == (["brain/index.md", PAGE], before)


def test_an_edit_that_owes_nothing_is_committed_as_it_is(queue):
    queue.replace(PAGE, "title: Queue", "title: The queue")
    queue.write("brain/stack.md", "# Tech stack\n\nPython.\n")
    text = queue.read(PAGE)
    queue.run("commit", "-m", "Tidy")
    assert (queue.read(PAGE), queue.status) == (text, [])


@pytest.mark.parametrize("committed", [False, True])
class TestMending:
    def mend(self, sandbox, committed):
        if committed:
            sandbox.commit()
            assert verify_says(sandbox)
        done = sandbox.run("commit", "-m", "Why")
        assert (verify_says(sandbox), sandbox.status) == ([], [])
        return done

    def test_a_dropped_entry_returns_to_its_place(self, queue, committed):
        drop_entry(queue, "Load is low")
        queue.write(PAGE, queue.read(PAGE).replace("\n", "\r\n"))
        assert "restored 1 timeline entry of queue" in self.mend(queue, committed).err
        assert summaries(queue) == [*HISTORY, "Why"]
        assert not re.search(r"(?<!\r)\n", queue.read(PAGE))

    def test_an_altered_entry_keeps_both_wordings(self, queue, committed):
        queue.replace(PAGE, "Load is low", "Load is high")
        self.mend(queue, committed)
        assert summaries(queue) == [*HISTORY[:2], "Load is high", HISTORY[2], "Why"]

    def test_a_page_overwritten_with_plain_text_gets_its_timeline_back(self, queue, committed):
        queue.write(PAGE, f"{POSTGRES}\n")
        self.mend(queue, committed)
        assert summaries(queue) == [*HISTORY, "Why"]
        assert queue.run("read-page", "queue", "--truth").out == f"{POSTGRES}\n"

    def test_a_deleted_page_comes_back_archived(self, queue, committed):
        queue.git("rm", "-q", PAGE)
        self.mend(queue, committed)
        assert summaries(queue) == [*HISTORY, "Why"]
        assert [page.status for page in queue.library.pages.list()] == ["archived"]

    def test_a_redaction_by_hand_is_announced_and_not_undone(self, queue, committed):
        queue.replace(PAGE, "Load is low", "Load is [REDACTED]")
        self.mend(queue, committed)
        assert summaries(queue)[1:] == ["Load is [REDACTED]", HISTORY[2], "Why (text was redacted)"]

    def test_an_entry_dropped_for_its_secret_returns_without_it(self, queue, committed):
        note(queue, TOKEN, "--no-verify")
        drop_entry(queue, TOKEN)
        assert TOKEN not in self.mend(queue, committed).text + queue.read(PAGE)
        assert summaries(queue) == [*HISTORY, "[REDACTED]", "Why (text was redacted)"]


def test_a_commit_that_silently_reverted_a_write_is_mended(queue):
    update(queue, POSTGRES)
    queue.git("checkout", "HEAD~", "--", "brain")
    queue.commit({"src/app.py": "four\n"}, "Unrelated work, on a stale index")
    queue.run("verify", status=1)
    queue.run("commit", "-m", "Back to Redis")
    assert summaries(queue) == [*HISTORY, "Second thoughts", "Back to Redis"]
    assert verify_says(queue) == []


@pytest.fixture
def other_page(queue, prepared):
    prepared(queue, lambda queue: queue.create_page("other"))


@pytest.mark.usefixtures("other_page")
def test_a_pushed_breach_does_not_take_the_reason_of_another_edit(queue, push):
    queue.replace(PAGE, REDIS, POSTGRES)
    queue.commit()
    push(queue)
    hint = queue.library.guard.verify().findings[0].hint
    queue.replace("brain/pages/other.md", "It holds.", "It held.")
    queue.run("commit", "-m", "Tense")
    assert summaries(queue) == HISTORY
    queue.run(*re.search("`git brain (.*?)`", hint)[1].split())
    assert summaries(queue) == [*HISTORY, "WHY"]
    assert verify_says(queue, "HEAD") == []


def test_with_nothing_else_to_do_pushed_commits_are_mended(queue, push):
    queue.replace(PAGE, REDIS, POSTGRES)
    queue.commit()
    push(queue)
    queue.run("commit", "-m", "Why")
    assert verify_says(queue, "HEAD") == []


@pytest.mark.parametrize(("cwd", "name"), [("", PAGE), ("src", f"../{PAGE}"), ("src", "queue")])
@pytest.mark.usefixtures("other_page")
def test_paths_limit_what_is_committed(queue, cwd, name):
    queue.replace("brain/pages/other.md", "It holds.", "It held.")
    queue.replace(PAGE, REDIS, POSTGRES)
    queue.run("commit", "-m", "Why", name, cwd=cwd)
    assert queue.status == [" M brain/pages/other.md"]
    queue.write("src/app.py", "edited\n")
    queue.run("commit", "-m", "Why", ".")
    assert queue.status == [" M src/app.py"]


def test_bad_arguments_change_nothing(queue):
    queue.replace(PAGE, REDIS, POSTGRES)
    before = queue.state()
    for args, status, message in (
        (["-m", " "], 2, "the reason is empty"),
        (["-m", "Why", "src/app.py"], 2, "not in the brain"),
        (["-m", "Why", "../elsewhere"], 2, "not in the brain"),
        (["-m", "Why", "quue"], 1, "did you mean queue"),
        (["-m", "Why", "--since", "nowhere"], 1, "not a commit"),
        (["-m", "Why", "--reinstate", "Because"], 2, "leave out --reinstate"),
        (["-m", "Why", "--dry-run"], 0, "+  summary: Why"),
    ):
        assert message in queue.run("commit", *args, status=status).text
    assert queue.state() == before


def test_no_commit_adds_the_entry_once(queue):
    head = queue.head
    queue.replace(PAGE, REDIS, POSTGRES)
    queue.run("commit", "-m", "Why", "--no-commit")
    assert queue.head == head
    queue.run("commit", "-m", "Now for real")
    assert (summaries(queue), queue.status) == ([*HISTORY, "Why"], [])


def test_a_new_page_gets_its_first_entry_even_on_an_unborn_branch(tmp_path):
    fresh = Sandbox.create(tmp_path / "fresh")
    header = "---\ntitle: Queue\ncategory: decision\n---\n"
    fresh.write(PAGE, f"{header}\n<!-- compiled_truth -->\n\n{REDIS}\n\n## Timeline\n")
    fresh.run("verify")
    fresh.run("commit", "-m", "Written by hand")
    assert (summaries(fresh), fresh.status) == (["Written by hand"], [])


def test_a_conflict_that_a_stash_left_is_neither_committed_nor_taken_for_a_deletion(queue):
    queue.replace(PAGE, REDIS, "SQS holds the jobs.")
    queue.git("stash")
    update(queue, POSTGRES)
    queue.git("stash", "pop", status=1)
    before = queue.state()
    assert "conflict markers" in queue.run("commit", "-m", "Both", status=1).err
    assert queue.state() == before
    found = queue.library.checks.doctor().findings
    assert "timeline" not in {finding.check for finding in found}


def test_edits_that_were_meant_to_be_committed_draw_no_remark(queue):
    queue.replace(PAGE, REDIS, POSTGRES)
    assert queue.run("commit", "-m", "One fewer service").err == ""


def test_a_page_moved_by_hand_is_never_committed_at_both_places(queue):
    moved = "brain/pages/old/queue.md"
    (queue / "brain/pages/old").mkdir()
    queue.git("mv", PAGE, moved)
    before = queue.state()
    refused = queue.run("set-tags", "--id", "queue", "--tags", "x", status=1)
    assert f"{PAGE} was moved to {moved}" in refused.err
    assert queue.state() == before

    queue.run("commit", "-m", "Tidy up")
    queue.run("set-tags", "--id", "queue", "--tags", "x")
    assert (queue.changed(), queue.status) == (["brain/index.md", moved], [])


@pytest.mark.parametrize("time", ["2025-01-01T00:{:02}:{:02}", "2025-01-01"])
@pytest.mark.parametrize("redacting", [False, True])
def test_matching_altered_entries_costs_a_few_comparisons_each(queue, monkeypatch, time, redacting):
    size, compared, fits = 200, [], sameness._fits
    entries = (
        f"\n- time: {time.format(*divmod(n, 60))}\n  summary: [REDACTED] leaked {n} [REDACTED]\n"
        for n in range(size)
    )
    queue.commit({PAGE: queue.read(PAGE) + "".join(entries)})
    queue.replace(PAGE, "leaked", "[REDACTED]" if redacting else "left")
    monkeypatch.setattr(sameness, "_fits", lambda *pair: compared.append(pair) or fits(*pair))
    queue.run("commit", "-m", "Reword")
    assert queue.read(PAGE).count("leaked") == (0 if redacting else size)
    assert verify_says(queue) == []
    assert len(compared) <= 10 * size
