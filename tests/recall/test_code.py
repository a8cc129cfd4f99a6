"""Beliefs tied to code: `why`, `stale` and `confirm`."""

import json

import pytest

from brain_git.knowledge.pages import covers
from tests.support.sandbox import Sandbox

LONG = "".join(f"line {n}\n" for n in range(30))


@pytest.fixture
def tied(brain):
    brain.commit({"src/jobs/queue.py": LONG, ".gitignore": "*.pyc\n"}, "Add the queue")
    brain.create_page("queue", "Jobs are rows.", "--covers", "src/jobs/**")
    return brain


def stale(brain):
    return {page.id: [c.subject for c in page.commits] for page in brain.library.recall.stale()}


def why(brain, *args, **how):
    return [page["id"] for page in brain.run("why", "--json", *args, **how).json]


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("src", ["src/[id].py", "src/a.py", "src/b/c.py"]),
        ("src/*.py", ["src/[id].py", "src/a.py"]),
        ("src/[id].py", ["src/[id].py"]),
        ("**/c.py", ["c.py", "src/b/c.py"]),
        ("src/{a,b/c}.py", ["src/a.py", "src/b/c.py"]),
        ("{src{,2}/a,c}.py", ["c.py", "src/a.py", "src2/a.py"]),
        ("c.py, src/{a, z}.py,", ["c.py", "src/a.py"]),
        ("./", ["c.py", "src/[id].py", "src/a.py", "src/b/c.py", "src2/a.py"]),
        ("src?/a.py", ["src2/a.py"]),
        (".\\src\\b\\", ["src/b/c.py"]),
        (".", ["c.py", "src/[id].py", "src/a.py", "src/b/c.py", "src2/a.py"]),
    ],
)
def test_globs(glob, matched):
    paths = ["c.py", "src/[id].py", "src/a.py", "src/b/c.py", "src2/a.py"]
    assert covers.select(covers.normalise([glob]), paths) == matched
    assert covers.normalise(glob) == covers.normalise(glob.split(",")) == covers.normalise([glob])


def test_braces_without_a_choice_are_part_of_a_name():
    assert covers.normalise("{{name}}/a.py,b{,c") == ["{{name}}/a.py", "b{", "c"]


def test_covers_may_hold_braces_or_be_one_string(tied):
    tied.create_page("both", "Both.", "--covers", "src/{app.py,jobs/**}")
    assert "covers: [src/app.py, " in tied.read("brain/pages/both.md")
    tied.library.recall.confirm("queue", covers="src/app.py")
    tied.write("brain/pages/hand.md", "---\ncovers: src/{app,cli}.py, ../other\n---\nBy hand.\n")
    assert (why(tied, "src/app.py"), why(tied, "src/jobs")) == (["both", "hand", "queue"], ["both"])
    tied.run("confirm", "hand", "--covers", "src")
    assert "../other" not in tied.read("brain/pages/hand.md")
    assert "leaves the repository" in tied.run("confirm", "hand", "--covers", "../x", status=2).err
    assert "at most 1,000" in tied.run("confirm", "hand", "--covers", "{a,b}" * 40, status=2).err


def test_a_change_makes_a_page_stale_and_confirm_clears_it(tied):
    tied.write("src/jobs/queue.pyc", "ignored")
    tied.commit({"src/app.py": "elsewhere"})
    assert tied.run("stale", "--check").out == "(no page is stale)\n"
    commit = tied.commit({"src/jobs/queue.py": "new"}, "Rewrite the queue")
    tied.run("append-timeline", "--id", "queue", "--kind", "note", "--summary", "No check")
    assert tied.run("stale").out.splitlines() == [
        "queue  Queue",
        "  changed since 2026-06-22: src/jobs/queue.py",
        f"  {commit[:7]} Rewrite the queue (Test)",
    ]
    assert (
        tied.run("stale", "--check", "--json", status=1).json[0]["path"] == "brain/pages/queue.md"
    )
    done = tied.run("confirm", "queue", "--json").json
    assert (done["commit"], tied.changed()) == (tied.head, ["brain/pages/queue.md"])
    assert "Brain-Op: confirm" in tied.git("log", "-1", "--format=%B")
    assert stale(tied) == {}
    assert tied.run("confirm", "queue", "--json").json["commit"] is None
    [then] = tied.run("stale", "--at", "HEAD~1", "--json").json
    assert [cause["commit"] for cause in then["commits"]] == [commit]


def test_uncommitted_code_counts_and_committing_it_changes_nothing(tied):
    tied.write("src/jobs/worker.py", "new")
    [page] = tied.library.recall.stale()
    assert (page.files, page.commits, page.has_uncommitted) == (["src/jobs/worker.py"], [], True)
    tied.run("update-truth", "--id", "queue", stdin="Workers take the rows.")
    assert (stale(tied), tied.status) == ({}, ["?? src/jobs/worker.py"])
    tied.commit()
    assert stale(tied) == {}


def test_both_verdicts_survive_a_rebase_a_squash_and_a_shallow_clone(tied, tmp_path):
    tied.create_page("other", "It holds.", "--covers", "src/jobs/queue.py")
    tied.git("switch", "-qc", "side")
    tied.commit({"src/jobs/queue.py": "new"}, "Rewrite")
    tied.run("confirm", "queue")
    tied.git("switch", "-q", "main")
    tied.commit({"README": "moved on"})
    tied.git("rebase", "-q", "main", "side")
    assert stale(tied) == {"other": ["Rewrite"]}
    tied.git("switch", "-q", "main")
    tied.git("merge", "-q", "--squash", "side")
    tied.commit(message="Squashed")
    assert stale(tied) == {"other": ["Squashed"]}
    shallow = tied.clone(tmp_path / "shallow", "--depth", "1")
    assert stale(shallow) == {"other": []}
    assert "does not show by which commit" in shallow.run("stale").out


def test_a_merge_is_explained_by_the_commits_that_it_brought(tied):
    tied.git("switch", "-qc", "side")
    tied.commit({"src/jobs/queue.py": "new"}, "Rewrite")
    tied.commit({"src/app.py": "x"}, "Unrelated")
    tied.git("switch", "-q", "main")
    tied.commit({"src/jobs/worker.py": "x"}, "Add a worker")
    tied.git("merge", "-q", "--no-edit", "side")
    assert stale(tied) == {"queue": ["Rewrite", "Add a worker"]}


def test_code_that_no_commit_ever_held_is_explained_by_time(tied, clock):
    clock("2026-07-01T12:00:00+02:00")
    tied.write("src/jobs/queue.py", "a draft")
    tied.run("confirm", "queue")
    clock("2026-07-02T12:00:00+02:00")
    tied.commit({"src/jobs/queue.py": "final"}, "Finish")
    assert stale(tied) == {"queue": ["Finish"]}


def test_line_ends_of_a_checkout_do_not_make_a_page_stale(tied, tmp_path):
    windows = tied.clone(tmp_path / "windows", "-c", "core.autocrlf=true")
    assert "\r\n" in windows.read("src/jobs/queue.py")
    assert stale(windows) == {}


def test_pages_that_cannot_be_judged_are_named_and_archived_ones_left_out(tied):
    tied.commit({"brain/pages/hand.md": "---\nCovers: src/app.py, README\n---\nBy hand.\n"})
    tied.commit({"src/jobs/queue.py": "new"})
    tied.run("archive-page", "--id", "queue")
    run = tied.run("stale", "--json")
    assert run.json == []
    assert "hand covers code but was never checked" in run.err
    assert "archived" in tied.run("confirm", "queue", status=1).err
    assert "no file matches README" in tied.run("confirm", "hand").err
    tied.write("src/app.py", "new")
    assert stale(tied) == {"hand": []}
    assert why(tied, "src/jobs/queue.py") == []


def test_a_brain_in_another_repository_follows_the_code_here(repo, tmp_path):
    store = Sandbox.create(tmp_path / "store")
    store.commit({"notes/pages/first.md": "First.\n"})
    repo.commit({".mindmux/preferences.json": json.dumps({"brainRoot": str(store / "notes")})})
    repo.create_page("app", "Three lines.", "--covers", "src")
    repo.commit({"src/app.py": "one"}, "Shorten")
    assert (stale(repo), why(repo, "src/app.py")) == ({"app": ["Shorten"]}, ["app"])
    assert "(STALE)" in repo.run("context").out


def test_why_gives_covering_pages_then_those_that_name_the_file(tied):
    tied.create_page("all", "The source.", "--covers", "src")
    tied.create_page("prose", "The loop is in `queue.py`.")
    tied.create_page("near", "See lib/src/jobs/queue.py and src/jobs/queue.pyc.")
    tied.create_page("incident")
    entry = ["--kind", "evidence", "--summary", "It hung", "--affects", "src/jobs/queue.py"]
    tied.run("append-timeline", "--id", "incident", *entry)
    expected = ["queue", "all", "incident", "prose"]
    assert why(tied, "src/jobs/queue.py") == expected
    assert why(tied, "./queue.py:12", cwd="src/jobs") == expected
    assert why(tied, "src/jobs/queue.py#L3-L9", cwd="brain") == expected
    assert why(tied, tied / "src/jobs/queue.py") == expected
    assert why(tied, "src/jobs/")[:2] == why(tied, "src/jobs/planned.py") == ["queue", "all"]
    assert "an entry names src/jobs/queue.py: 2026-06-22 It hung" in tied.run("why", "src").out
    nothing = tied.run("why", "README")
    assert nothing.out == "(no page covers or names README)\n"
    assert "there is no README in the work tree" in nothing.err
    assert "outside the repository" in tied.run("why", "../elsewhere", status=2).err
    assert "--staged" in tied.run("why", status=2).err


def test_why_follows_renames_both_ways(tied):
    tied.git("mv", "src/jobs/queue.py", "src/tasks.py")
    assert why(tied, "src/tasks.py") == ["queue"]
    tied.commit()
    tied.git("mv", "src/tasks.py", "src/work [1].py")
    tied.commit()
    assert tied.run("why", "src/work [1].py").out.splitlines()[0] == "queue  Queue  [stale]"
    assert "no file is left" in tied.run("confirm", "queue", status=1).err
    tied.run("confirm", "queue", "--covers", "src/work [1].py", "--summary", " ")
    assert tied.library.recall.timeline("queue")[-1].summary == "Checked, and it still holds"
    assert (stale(tied), why(tied, "src/jobs/queue.py")) == ({}, ["queue"])


def test_why_staged_names_pages_and_never_blocks(tied):
    tied.create_page("app", "Three lines.", "--covers", "src/app.py")
    assert why(tied, "--staged") == []
    tied.write("src/app.py", "not staged")
    tied.git("rm", "-q", "src/jobs/queue.py")
    [page] = tied.run("why", "--staged", "--json").json
    assert (page["id"], page["files"], page["stale"]) == ("queue", ["src/jobs/queue.py"], True)


def test_a_brain_that_is_kept_warm_sees_changed_code(tied):
    recall = tied.library.recall
    recall.stay_warm()
    recall.search("jobs")
    assert [page.stale for page in recall.why("src/jobs")] == [False]
    tied.write("src/jobs/queue.py", "new")
    assert [page.stale for page in recall.why("src/jobs")] == [True]
