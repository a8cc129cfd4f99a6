"""`stale` and `confirm`."""

import json

import pytest

from tests.support.sandbox import Sandbox


def stale(brain):
    return {page.id: [c.subject for c in page.commits] for page in brain.library.recall.stale()}


def test_a_change_makes_a_page_stale_and_confirm_clears_it(tied):
    tied.write("src/jobs/queue.pyc", "ignored")
    tied.commit({"src/app.py": "elsewhere"})
    assert tied.run("stale", "--check").out == "(no page is stale)\n"
    commit = tied.commit({"src/jobs/queue.py": "new"}, "Rewrite the queue")
    tied.run("append-timeline", "--id", "queue", "--kind", "note", "--summary", "No check")
    assert tied.run("stale").out.splitlines() == [
        "queue  Queue  [likely wrong]",
        "  src/jobs/** has none of its old code left",
        "  changed since 2026-06-22: src/jobs/queue.py",
        f"  {commit[:7]} Rewrite the queue (Test)",
    ]
    assert (
        tied.run("stale", "--check", "--json", status=1).json[0]["path"] == "brain/pages/queue.md"
    )
    done = tied.run("confirm", "queue", "--json").json
    assert (done["commit"], tied.changed()) == (tied.head, done["paths"])
    assert [path.rpartition("/")[0] for path in done["paths"]] == [
        "brain/state/confirmations/queue"
    ]
    assert "Brain-Op: confirm" in tied.git("log", "-1", "--format=%B")
    assert stale(tied) == {}
    assert tied.run("confirm", "queue", "--json").json["commit"] is None
    [then] = tied.run("stale", "--at", "HEAD~1", "--json").json
    assert [cause["commit"] for cause in then["commits"]] == [commit]


def test_uncommitted_code_counts_and_committing_it_changes_nothing(tied):
    tied.write("src/jobs/worker.py", "new")
    tied.git("add", "src/jobs/worker.py")
    [page] = tied.library.recall.stale()
    assert (page.files, page.commits, page.has_uncommitted) == (["src/jobs/worker.py"], [], True)
    tied.run("update-truth", "--id", "queue", stdin="Workers take the rows.")
    assert (stale(tied), tied.status) == ({}, ["A  src/jobs/worker.py"])
    tied.commit()
    assert stale(tied) == {}


@pytest.mark.parametrize("write", [["confirm"], ["update-truth", "--truth", "Workers too."]])
def test_a_page_holds_whichever_of_its_untracked_files_are_committed(tied, tmp_path, write):
    tied.write("src/jobs/worker.py", "new")
    tied.write("src/jobs/scratch.txt", "mine")
    assert stale(tied) == {}
    tied.write("src/jobs/queue.py", "Uses the worker")
    tied.git("commit", "-qam", "Prepare")
    tied.run(*write, "queue")
    assert "scratch" not in tied.git("log", "-p")
    assert stale(tied.clone(tmp_path / "before")) == {}
    tied.git("add", "src/jobs/worker.py")
    tied.git("commit", "-qm", "Add a worker")
    tied.write("src/jobs/scratch.txt", "edited")
    assert stale(tied) == stale(tied.clone(tmp_path / "after")) == {}
    tied.git("rm", "-q", "src/jobs/worker.py")
    assert list(stale(tied)) == ["queue"]


def test_an_anchor_in_a_submodule_follows_the_pinned_commit(brain, tmp_path):
    lib = Sandbox.create(tmp_path / "lib")
    lib.commit({"lib.py": "x = 1\n"})
    brain.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", lib.path, "vendor/lib")
    made = brain.create_page("p", "One.", "--covers", "vendor/lib/lib.py::x,vendor/lib/*.py,vendor")
    assert "in the submodule vendor/lib" in made.err
    brain.commit()
    assert stale(brain) == stale(brain.clone(tmp_path / "bare")) == {}
    Sandbox(brain / "vendor/lib").commit({"lib.py": "x = 2\n"})
    brain.commit(message="Bump")
    [page] = brain.library.recall.stale(diff=True)
    assert (len(page.anchors), [cause.subject for cause in page.commits]) == (3, ["Bump"])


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
    assert [page["anchors"] for page in run.json] == [["README"]]
    assert "hand covers code but was never checked" in run.err
    assert "archived" in tied.run("confirm", "queue", status=1).err
    assert "no file matches README" in tied.run("confirm", "hand").err
    tied.write("src/app.py", "new")
    assert tied.run("stale", "--json").json[0]["anchors"] == ["src/app.py", "README"]
    assert tied.library.recall.why("src/jobs/queue.py") == []


def test_a_brain_in_another_repository_follows_the_code_here(repo, tmp_path):
    store = Sandbox.create(tmp_path / "store")
    store.commit({"notes/pages/first.md": "First.\n"})
    repo.commit({".mindmux/preferences.json": json.dumps({"brainRoot": str(store / "notes")})})
    repo.create_page("app", "Three lines.", "--covers", "src")
    repo.commit({"src/app.py": "one"}, "Shorten")
    assert stale(repo) == {"app": ["Shorten"]}
    assert [page["id"] for page in repo.run("why", "--json", "src/app.py").json] == ["app"]
    assert "(STALE)" in repo.run("context").out


def test_the_digest_of_covered_code_is_what_version_0_1_stored(brain):
    brain.write("src/new.py", "new\n")
    brain.create_page("a", "It holds.", "--covers", "src")
    assert "code: f455c42ebc11c5a0" in brain.read("brain/pages/a.md")
