import pytest

from tests.support.teams import believe, diverge, note


def subjects(sandbox, *args):
    return [row["subject"] for row in sandbox.run("log", "--json", *args).json]


def test_the_log_has_operations_and_hand_commits_but_no_code(shared):
    shared.commit({"src/app.py": "code\n"}, "Code")
    shared.replace("brain/pages/queue.md", "jobs", "work")
    shared.commit({"src/app.py": "more\n"}, "Tidy \x1b[31m")
    assert [line[9:] for line in shared.run("log", "-n", 2).out.splitlines()] == [
        "2026-06-22 12:00  Test  Tidy \ufffd[31m (by hand: queue)",
        "2026-06-22 12:00  Test  create queue: Queue",
    ]


def test_a_pages_log_follows_renames_and_leaves_out_other_pages(shared):
    shared.create_page("other")
    shared.library.pages.rename("queue", "jobs")
    note(shared, "Later", "jobs")
    wanted = ["note on jobs: Later", "rename queue to jobs", "create queue: Queue"]
    assert subjects(shared, "jobs") == [f"brain: {subject}" for subject in wanted]
    assert len(subjects(shared, "queue")) == 2


def test_a_skills_log_outlives_the_skill(shared):
    shared.commit({".claude/skills/lint/SKILL.md": "Lint.\n"}, "Write")
    shared.commit({"brain/wiki/skills/lint.yaml": "strict: yes\n"}, "Configure")
    shared.git("rm", "-rq", ".claude")
    shared.commit(message="Remove")
    assert subjects(shared, "lint") == ["Remove", "Configure", "Write"]


def test_an_unknown_name_gets_a_suggestion(shared):
    assert "did you mean queue" in shared.run("log", "qeueu", status=1).err


def test_the_users_log_settings_change_nothing(shared):
    plain = shared.run("log").out
    for setting in ("log.showSignature", "log.follow", "diff.renames", "color.ui"):
        shared.git("config", setting, "always" if setting == "color.ui" else "true")
    assert shared.run("log").out == plain


@pytest.fixture
def aged(shared, clock, prepared):
    def believe_twice(shared):
        for day, truth in (("01", "July."), ("10", "Later.")):
            clock(f"2026-07-{day}T12:00:00+02:00")
            believe(shared, truth)

    prepared(shared, believe_twice)
    clock("2026-07-10T12:00:00+02:00")
    return shared


@pytest.mark.parametrize(
    ("moment", "truth"),
    [
        ("HEAD~", "July."),
        ("2026-07-01", "July."),
        ("2026/7/1 11:59", "First."),
        ("2026-07-01T10:00:00Z", "July."),
        ("9 July 2026", "July."),
        ("yesterday", "July."),
        ("2 weeks ago", "First."),
        ("today", "Later."),
    ],
)
def test_at_reads_the_past_and_touches_nothing(aged, moment, truth):
    before = aged.state()
    assert aged.run("read-page", "queue", "--truth", "--at", moment).out.startswith(truth)
    assert aged.state() == before


def test_at_ends_the_log_there(aged):
    assert subjects(aged, "--at", "2026-07-05") == subjects(aged)[1:]


def test_a_date_never_lands_on_a_side_branch(shared, clock):
    clock("2026-07-01T12:00:00Z")
    diverge(shared, lambda: believe(shared, "Proposed."), lambda: None)
    clock("2026-07-10T12:00:00Z")
    shared.git("merge", "--no-ff", "side")
    assert shared.run("read-page", "queue", "--truth", "--at", "2026-07-05").out.startswith("First")


def test_a_rebased_commit_counts_from_when_it_was_written(aged):
    aged.git("rebase", "-qf", "HEAD~2")
    assert aged.run("read-page", "queue", "--truth", "--at", "2026-07-05").out == "July.\n"


@pytest.mark.parametrize(
    ("moment", "status", "said"),
    [
        ("nonsense", 1, "not a revision or a date"),
        ("--all", 1, "not a revision or a date"),
        ("2020-01-01", 1, "no commit as old"),
        ("03/04/2026", 2, "ambiguous"),
    ],
)
def test_a_moment_that_names_nothing_is_explained(shared, moment, status, said):
    assert said in shared.run("list-pages", "--at", moment, status=status).err


def test_a_shallow_clone_says_what_it_lacks(aged, tmp_path):
    clone = aged.clone(tmp_path / "shallow", "--depth", "1")
    for moment in ("HEAD~", "2026-07-02", aged.git("rev-parse", "HEAD~")):
        assert "--unshallow" in clone.run("list-pages", "--at", moment, status=1).err
    assert "--unshallow" in clone.run("log").err
    assert "--unshallow" in clone.run("undo", status=1).err


def test_a_commit_with_an_impossible_time_zone_is_listed(shared):
    raw = shared.git("cat-file", "commit", "HEAD").replace("+0200", "+5180")
    odd = shared.git("hash-object", "-w", "--literally", "-t", "commit", "--stdin", stdin=raw)
    assert shared.run("log", "--at", odd, "--json").json[0]["time"] == "2026-06-22T10:00:00+00:00"


def test_with_no_brain_the_log_says_so(repo):
    assert "git brain init" in repo.run("log", status=1).err


def test_the_log_leaves_out_the_prefix_that_is_set(shared):
    shared.git("config", "brain.subjectPrefix", "docs(brain):")
    note(shared, "Fast")
    assert shared.run("log", "-n", 1).out.endswith("  Test  note on queue: Fast\n")
    [row] = shared.run("log", "-n", 1, "--json").json
    assert (row["subject"], row["page_ids"]) == ("docs(brain): note on queue: Fast", ["queue"])


def test_a_huge_limit_is_no_limit(shared):
    assert subjects(shared, "-n", 10**30) == subjects(shared)
