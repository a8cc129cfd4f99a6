import pytest

from tests.support.guarding import (
    PAGE,
    POSTGRES,
    REDIS,
    drop_entry,
    gate_findings,
    gate_says,
    note,
    update,
    verify_says,
)

UNEXPLAINED = "the truth changed with no new timeline entry"
DROPPED = "the timeline entry of 2026-06-23T12:00:00+02:00 (note) was dropped"
ALTERED = DROPPED.replace("dropped", "altered")
CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
ENTRY = "\n- time: 2026-06-25T12:00:00\n  kind: note\n  summary: {}\n"


def line_of(sandbox, finding):
    return sandbox.read(finding.path).split("\n")[finding.line - 1]


def test_a_hand_edited_truth_is_named_with_its_line_and_the_way_through(queue):
    update(queue, f"First.\n\n{REDIS}\n\nLast.")
    queue.replace(PAGE, REDIS, POSTGRES)
    [finding] = gate_findings(queue)
    assert (finding.message, line_of(queue, finding)) == (UNEXPLAINED, POSTGRES)
    assert "git brain commit -m WHY" in finding.hint
    queue.write(PAGE, queue.read(PAGE) + ENTRY.format("By hand"))
    assert gate_says(queue) == []


def test_a_dropped_entry_is_not_paid_for_by_a_new_one(queue):
    drop_entry(queue, "Load is low")
    queue.write(PAGE, queue.read(PAGE) + ENTRY.format("Another"))
    assert gate_says(queue) == [DROPPED]


@pytest.mark.parametrize(
    "edit", ["Load is high", "Load is low, mostly", "Load is low\n  source: guess", "[REDACTED]"]
)
def test_an_altered_entry_is_refused(queue, edit):
    queue.replace(PAGE, "Load is low", edit)
    [finding] = gate_findings(queue)
    assert finding.message == ALTERED
    assert line_of(queue, finding) == "- time: 2026-06-23T12:00:00+02:00"


def test_words_added_to_the_last_entry_are_no_append(queue):
    queue.write(PAGE, queue.read(PAGE) + "  source: afterthought\n" + ENTRY.format("New"))
    assert gate_says(queue) == [ALTERED.replace("06-23", "06-24")]


@pytest.mark.parametrize(
    ("redacted", "findings"), [("Load is [REDACTED]", []), ("Load was [REDACTED]", [ALTERED])]
)
def test_a_redaction_that_an_entry_announces_may_change_nothing_else(queue, redacted, findings):
    queue.replace(PAGE, "Load is low", redacted)
    queue.write(PAGE, queue.read(PAGE) + ENTRY.format("Redacted a figure"))
    assert gate_says(queue) == findings


def test_only_an_archived_page_may_be_deleted(queue):
    (queue / PAGE).unlink()
    assert gate_says(queue) == ["the page was deleted with 3 timeline entries"]
    queue.git("reset", "-q", "--hard")
    queue.run("archive-page", "--id", "queue")
    (queue / PAGE).unlink()
    assert gate_says(queue) == []


def test_a_write_does_not_carry_a_hand_edit_past_the_rule(queue):
    queue.replace(PAGE, REDIS, POSTGRES)
    before = queue.state()
    assert UNEXPLAINED in queue.run("set-tags", "--id", "queue", "--tags", "a", status=1).err
    assert queue.state() == before


def test_two_updates_with_the_same_entry_both_pass(queue):
    update(queue, "One.")
    update(queue, "Two.")
    assert verify_says(queue) == []


def test_harmless_edits_raise_no_alarm(queue):
    queue.create_page("a")
    queue.create_page("b")
    update(queue, "Redis holds the jobs, see [[a|this]] and [that](a.md).")
    text = queue.read(PAGE)
    for edited in (
        "\ufeff" + text.replace("\n", "\r\n"),
        text.replace("\n", "  \n").rstrip(),
        text.replace("<!-- compiled_truth -->", "## compiled_truth"),
        text.replace("## Timeline", "<!-- timeline -->"),
        text.replace("## Timeline", "## timeline\n\n## Timeline"),
        text.replace("jobs, see", "jobs,\nsee"),
        text.replace("[[a|", "[[b|").replace("(a.md)", "(b.md)"),
        text.replace("summary: Load is low", 'summary: "Load is low"'),
        text.replace("\n\n- time", "\n- time"),
        text.replace("status: active", "status: draft"),
    ):
        assert edited != text
        queue.write(PAGE, edited)
        assert gate_says(queue) == [], edited


def test_what_only_looks_like_a_link_target_is_part_of_the_truth(queue):
    update(queue, "Run `[[ -f a ]]`, as [the manual](https://example.invalid/a) says.")
    text = queue.read(PAGE)
    for old, new in (("-f a", "-d a"), ("invalid/a", "invalid/b"), ("the manual", "a blog")):
        queue.write(PAGE, text.replace(old, new))
        assert gate_says(queue) == [UNEXPLAINED]


@pytest.mark.parametrize("likeness", ["Summary\n=======", f"```\n{CONFLICT}```"])
def test_what_only_looks_like_a_conflict_frees_no_truth(queue, likeness):
    update(queue, f"{likeness}\n\n{REDIS}")
    queue.replace(PAGE, REDIS, POSTGRES)
    assert gate_says(queue) == [UNEXPLAINED]


@pytest.mark.parametrize("left", [CONFLICT, "b\n>>>>>>> topic\n"])
def test_clearing_committed_markers_owes_no_entry(queue, left):
    queue.commit({PAGE: queue.read(PAGE).replace(f"{REDIS}\n", left)})
    queue.replace(PAGE, left, "b\n")
    assert gate_says(queue) == []


def test_a_rename_passes_but_hides_no_edit(queue):
    moved = "brain/pages/jobs.md"
    queue.git("mv", PAGE, moved)
    queue.replace(moved, "id: queue", "id: jobs")
    assert gate_says(queue) == []
    queue.replace(moved, REDIS, POSTGRES)
    drop_entry(queue, "Load is low", moved)
    assert [(f.path, f.message) for f in gate_findings(queue)] == [
        (moved, UNEXPLAINED),
        (moved, DROPPED),
    ]


@pytest.mark.parametrize("in_two_commits", [False, True])
def test_pages_may_be_merged(queue, in_two_commits):
    queue.create_page("jobs", "Jobs are small.")
    target = "brain/pages/jobs.md"
    entries = queue.read(PAGE).partition("## Timeline\n")[2]
    queue.write(target, queue.read(target).replace("small.", f"small. {REDIS}") + entries)
    if in_two_commits:
        queue.commit()
    (queue / PAGE).unlink()
    assert gate_says(queue) == []
    queue.commit()
    assert verify_says(queue) == []


def test_a_plain_wiki_page_is_anyones_to_edit(personal):
    path = "wiki/projects/shop.md"
    personal.commit({path: "# Shop\n\nOpen.\n\n## Timeline\n\n- 2026-03 launch\n"})
    personal.write(path, "# Shop\n\nClosed.\n\n## Timeline\n\n- 2026-04 launch\n")
    assert gate_says(personal) == []


def test_untyped_entries_under_a_timeline_comment_are_kept(personal):
    path = "wiki/projects/shop.md"
    text = "# Shop\n\nOpen.\n\n<!-- timeline -->\n\n- **2026-04-07** | Launch\n"
    personal.commit({path: text + "- **2026-04-08** | First order\n"})
    personal.write(path, text.replace("Open", "Closed"))
    assert gate_says(personal) == ["the timeline entry of 2026-04-08 (note) was dropped"]


class TestMerges:
    @pytest.fixture
    def side(self, queue, prepared):
        """On the branch `side`, with `main` one unrelated commit ahead of where it forked."""

        def fork(queue):
            queue.git("branch", "side")
            queue.commit({"src/other.py": "\n"})
            queue.git("switch", "-q", "side")

        return prepared(queue, fork)

    def merge(self, sandbox, *flags):
        sandbox.git("switch", "-q", "main")
        sandbox.git("merge", "--no-commit", *flags, "side", status=None)

    def test_what_the_other_side_did_is_not_the_merges_doing(self, side):
        side.replace(PAGE, REDIS, "See [[nowhere]].")
        drop_entry(side, "Load is low")
        culprit = side.commit()
        self.merge(side)
        assert gate_says(side) == []
        side.commit()
        findings = side.library.guard.verify().findings
        assert [f.message[-8:-1] for f in findings] == [culprit[:7]] * 2

    @pytest.mark.parametrize("how", ["--no-ff", "--squash"])
    def test_a_page_archived_and_deleted_on_the_other_side(self, side, how):
        side.run("archive-page", "--id", "queue")
        (side / PAGE).unlink()
        side.commit()
        self.merge(side, how)
        assert gate_says(side) == []
        side.git("commit", "-q", "--no-edit")
        assert verify_says(side) == []

    def test_an_override_survives_a_squash(self, side):
        drop_entry(side, "Load is low")
        side.commit(message="Tidy\n\nBrain-Override: imported by mistake")
        self.merge(side, "--squash")
        side.git("commit", "-q", "--no-edit")
        assert [finding.severity for finding in side.library.guard.verify().findings] == ["warn"]

    def test_a_merge_that_discards_the_other_sides_entry_is_caught(self, side):
        note(side, "From the side")
        self.merge(side, "-s", "ours")
        dropped = DROPPED.replace("06-23", "06-25")
        assert gate_says(side) == [dropped]
        side.commit()
        assert verify_says(side) == [dropped]
        side.run("commit", "-m", "Lost in a merge")
        assert "From the side" in side.read(PAGE)
        assert verify_says(side) == []

    def test_the_hint_within_a_merge_works_there(self, side):
        note(side, "From the side")
        self.merge(side, "-s", "ours")
        [finding] = gate_findings(side)
        side.run(*finding.hint.split("`")[1].split()[2:])
        assert gate_says(side) == []

    def test_a_truth_edited_within_a_merge_is_caught(self, side):
        update(side, POSTGRES)
        self.merge(side)
        side.replace(PAGE, POSTGRES, "Nothing holds the jobs.")
        assert gate_says(side) == [UNEXPLAINED]
        side.commit()
        assert verify_says(side) == [UNEXPLAINED]

    def test_a_conflict_resolved_with_both_entries_passes(self, side):
        update(side, POSTGRES, summary="Theirs")
        theirs = side.read(PAGE).rpartition("\n\n")[2]
        side.git("switch", "-q", "main")
        update(side, "SQS holds the jobs.", summary="Ours")
        ours = side.read(PAGE)
        self.merge(side)
        side.git("checkout", "--ours", "brain/index.md")
        side.write(PAGE, ours.replace("SQS holds", "SQS and Postgres hold") + f"\n{theirs}")
        assert gate_says(side) == []
        side.commit()
        assert verify_says(side) == []

    def test_squashes_and_rebases_pass(self, side):
        update(side, POSTGRES)
        side.run("rename-page", "queue", "jobs")
        side.git("rebase", "-q", "main")
        assert verify_says(side) == []
        self.merge(side, "--squash")
        assert gate_says(side) == []
        side.commit()
        assert verify_says(side) == []
