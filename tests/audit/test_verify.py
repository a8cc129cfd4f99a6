import pytest

from tests.support.guarding import PAGE, POSTGRES, REDIS, drop_entry, note, update, verify_says

UNEXPLAINED = "the truth changed with no new timeline entry"


def force_edit(sandbox, old=REDIS, new=POSTGRES, message="By hand"):
    sandbox.replace(PAGE, old, new)
    return sandbox.commit(message=message)


def test_a_clean_history_says_what_was_checked(queue):
    assert queue.run("verify").out == "verify: OK (all history: 4 commits to the brain)\n"
    assert queue.run("verify", "HEAD~2", "--json").json == {
        "ok": True,
        "findings": [],
        "range": "HEAD~2..HEAD",
        "commit_count": 2,
    }


def test_the_commit_at_fault_is_named(queue):
    culprit = force_edit(queue)
    queue.create_page("other")
    [finding] = queue.run("verify", "--json", status=1).json["findings"]
    assert (finding["check"], finding["path"], finding["line"]) == ("timeline", PAGE, 12)
    assert finding["message"] == f"{UNEXPLAINED} (commit {culprit[:7]})"
    assert verify_says(queue, "HEAD") == verify_says(queue, "HEAD~2...HEAD~") == [UNEXPLAINED]
    assert verify_says(queue, f"{culprit}..") == []


def test_an_unannounced_revert_is_caught_although_the_range_ends_as_it_began(queue):
    start = queue.head
    update(queue, POSTGRES)
    queue.git("revert", "--no-commit", "HEAD")
    queue.git("commit", "-qm", "Tidy up")
    assert verify_says(queue, start) == [
        UNEXPLAINED,
        "the timeline entry of 2026-06-25T12:00:00+02:00 (decision) was dropped",
    ]
    queue.git("revert", "--no-edit", "HEAD")
    assert verify_says(queue, start) == []


@pytest.mark.parametrize("edit", [(REDIS, POSTGRES), ("Load is low", "Load is high")])
def test_reverting_a_bad_commit_mends_it(queue, edit):
    force_edit(queue, *edit)
    assert len(verify_says(queue)) == 1
    queue.git("revert", "--no-edit", "HEAD")
    assert verify_says(queue) == []


def test_several_hand_edits_are_one_finding_that_a_later_entry_mends(queue):
    first, second = force_edit(queue), force_edit(queue, "Postgres", "SQS")
    assert f"(commits {first[:7]}, {second[:7]})" in queue.run("verify", status=1).out
    note(queue, "We moved to SQS")
    assert verify_says(queue) == []
    force_edit(queue, "SQS holds", "Kafka holds")
    assert verify_says(queue) == [UNEXPLAINED]


def test_an_entry_written_by_hand_may_come_one_commit_before_its_truth(queue):
    queue.commit({PAGE: queue.read(PAGE) + "\n- time: 2026-06-25\n  summary: Moving on\n"})
    force_edit(queue)
    assert verify_says(queue) == []
    force_edit(queue, "Postgres", "SQS")
    assert verify_says(queue) == [UNEXPLAINED]


def test_a_breach_follows_its_page_through_a_rename(queue):
    force_edit(queue)
    queue.git("mv", PAGE, "brain/pages/jobs.md")
    queue.commit()
    assert [f.path for f in queue.library.guard.verify().findings] == ["brain/pages/jobs.md"]


def test_a_breach_ends_when_its_page_is_archived_and_deleted(queue):
    drop_entry(queue, "Load is low")
    queue.commit()
    queue.run("archive-page", "--id", "queue")
    (queue / PAGE).unlink()
    queue.commit()
    assert verify_says(queue) == []


@pytest.mark.parametrize("later", [False, True])
def test_an_override_turns_earlier_breaches_into_warnings(queue, later):
    overriding = "Tidy\n\nBrain-Override: imported by mistake"
    drop_entry(queue, "Load is low")
    queue.commit(message="Tidy" if later else overriding)
    if later:
        queue.commit(message=overriding)
    [finding] = queue.run("verify", "--json").json["findings"]
    assert finding["severity"] == "warn" and "imported by mistake" in finding["hint"]
    assert queue.run("commit", "-m", "Why").out == "nothing to commit or mend\n"
    force_edit(queue)
    assert [f.severity for f in queue.library.guard.verify().findings] == ["warn", "fail"]


def test_an_override_needs_a_reason(queue):
    force_edit(queue, message="Tidy\n\nBrain-Override:")
    queue.run("verify", status=1)


def test_the_default_range_is_what_is_unpushed_and_else_all_since_init(queue, push):
    drop_entry(queue, "Load is low")
    queue.commit()
    queue.commit(message="brain: init\n\nBrain-Op: init")
    force_edit(queue)
    queue.commit(message="brain: init again\n\nBrain-Op: init")
    push(queue)
    queue.commit({"src/app.py": "changed\n"})
    assert verify_says(queue) == [UNEXPLAINED]
    queue.create_page("other")
    assert queue.run("verify").out == "verify: OK (what is unpushed: 1 commit to the brain)\n"


def test_a_shallow_clone_says_what_it_could_not_check(queue, tmp_path):
    force_edit(queue)
    clone = queue.clone(tmp_path / "shallow", "--depth", "1")
    assert "went unchecked" in clone.run("verify").out
    assert "git fetch --unshallow" in clone.run("verify", "HEAD~1..HEAD", status=1).err


def test_a_range_that_is_none_is_an_error(queue):
    for bad in ("nowhere", "HEAD..nowhere", "--all", "HEAD:brain", ""):
        assert "is not a commit" in queue.run("verify", "--", bad, status=1).err


def test_there_must_be_a_brain(repo):
    assert "git brain init" in repo.run("verify", status=1).err
