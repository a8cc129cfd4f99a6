import sqlite3
from contextlib import closing

import pytest

from brain_git import Brain
from brain_git.git import patches
from brain_git.search import commit_index, commit_tables, commit_terms, discussions

TEMPLATE = """Retry failed jobs

## Description
<!-- Please describe your kumquat -->
Workers crashed, because the broker restarts at night.

- [x] I have read the kumquat guidelines

Signed-off-by: Kumquat <k@example.invalid>"""


def found(box, *words):
    return [hit["commit"] for hit in box.run("search", "--commits", "--json", *words).json]


def test_commits_are_found_by_message_path_name_and_merge_without_a_brain(repo, monkeypatch):
    retry = repo.commit({"src/worker.py": "def parseBackoff(): pass\n"}, TEMPLATE)
    repo.git("switch", "-qc", "side")
    side = repo.commit({"src/été.py": "x = 1\n"}, "wip \x1b[2J")
    repo.git("switch", "-q", "main")
    merge = "Merge pull request #7 from a/side\n\nStop the clock from drifting"
    repo.git("merge", "-q", "--no-ff", "-m", merge, "side")
    repo.commit({"a": "1"}, "brain: broker\n\nBrain-Op: create-page")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "dependabot[bot]")
    repo.commit({"b": "1"}, "Bump the broker")
    before = repo.state()
    for words in ("why does the broker restart", "worker.py", "backoff", '"failed jobs" drift'):
        assert found(repo, words) == [retry]
    assert found(repo, "drifting") == found(repo, "#7") == found(repo, "ete") == [side]
    assert found(repo, "the brokre") == found(repo, "bakcoff") == [retry]
    assert "similar spellings" in repo.run("search", "--commits", "brokre").err
    assert found(repo, '"brokre"') == []
    assert found(repo, "kumquat") == found(repo, '"jobs failed"') == []
    assert repo.run("search", "--commits", "retries").out == (
        f"{retry[:7]}  Retry failed jobs\n"
        "  Workers crashed, because the broker restarts at night.\n"
        "  2026-06-22 Test · src/worker.py\n"
    )
    shown = repo.run("search", "clock")
    assert "Merged with: Stop the clock" in shown.out
    assert "\x1b" not in shown.out
    assert "git brain init" in shown.err
    assert "git brain init" in repo.run("search", "kumquat", status=1).err
    repo.run("search", "--commits", "--tag", "x", "jobs", status=2)
    assert repo.state() == before


def test_a_search_that_finds_little_adds_commits_to_its_text_only(brain):
    commit = brain.commit({"src/a.py": "a\n"}, "Drop Redis")
    assert f"(--commits shows more)\n{commit[:7]}  Drop Redis" in brain.run("search", "redis").out
    assert brain.run("search", "redis", "--json").json == []
    brain.commit({f"brain/pages/p{n}.md": "Redis.\n" for n in range(3)})
    assert "Drop Redis" not in brain.run("search", "redis").out


def test_a_commit_is_marked_while_its_revert_stands(repo):
    def marks():
        hits = repo.library.recall.search_commits("cache")
        return {hit.commit: hit.reverted_by for hit in hits if hit.reverted_by}

    cache = repo.commit({"c.py": "c\n"}, "Add a cache (#4)")
    repo.git("revert", "--no-edit", cache)
    revert = repo.head
    assert marks() == {cache: revert}
    repo.git("revert", "--no-edit", revert)
    assert marks() == {revert: repo.head}
    rebased = repo.commit({}, f'Revert "Add a cache" (#9)\n\nThis reverts commit {"a" * 40}.')
    assert marks()[cache] == rebased


def test_the_index_follows_the_branch_by_what_changed(repo, monkeypatch):
    first = repo.commit({"a.py": "a\n"}, "Tune the pool")
    assert found(repo, "pool") == [first]
    read, real = [], commit_terms.CommitReader.read
    monkeypatch.setattr(
        commit_terms.CommitReader, "read", lambda self, ids: read.extend(ids) or real(self, ids)
    )
    repo.git("commit", "-q", "--amend", "-m", "Shrink the pool")
    amended = repo.head
    assert (found(repo, "pool"), found(repo, "tune"), read) == ([amended], [], [amended])
    repo.git("switch", "-q", "--detach", "HEAD~")
    assert (found(repo, "pool"), read) == ([], [amended])
    repo.git("switch", "-q", "main")
    next((repo / ".git/brain").glob("commits-*")).write_bytes(b"damaged" * 999)
    assert found(repo, "pool") == [amended]
    repo.git("config", "brain.maxCommits", "1")
    cut = repo.run("search", "--commits", "start")
    assert (cut.out, "brain.maxCommits 2" in cut.err) == ("(no commit matches)\n", True)
    repo.git("config", "brain.maxCommits", "many")
    assert "not a number" in repo.run("search", "--commits", "pool", status=2).err
    repo.git("switch", "-q", "--orphan", "empty")
    assert found(repo, "pool") == []


def test_a_shallow_clone_says_so_and_is_read_again_when_deepened(repo, tmp_path):
    last = repo.commit({"b.py": "zebra = 1\n"}, "Add b")
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    assert found(clone, "app.py") == []  # The commit at the cut did not add every file.
    for command in (["search", "--commits", "add"], ["why", "src/app.py"]):
        assert "git fetch --unshallow" in clone.run(*command).err
    assert "Add b" not in clone.run("why", "src/app.py").out
    clone.git("fetch", "-q", "--unshallow")
    assert found(clone, "zebra") == [last]


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(repo, tmp_path, left_out):
    repo.git("config", "uploadpack.allowFilter", "true")
    old = repo.commit({"src/app.py": "one\ntwo\nthree\nfour\n"}, "Count to four")
    repo.git("mv", "src/app.py", "src/main.py")
    repo.commit({"src/main.py": "one\ntwo\nthree\nfour\nfive\n"}, "Count to five")
    repo.commit({"src/main.py": "one\ntwo\nthree\nfour\nfive\nsix\n"}, "Count to six")
    clone = repo.clone(tmp_path / "clone", f"--filter={left_out}")
    before = clone.git("count-objects", "-v")
    assert found(clone, "four")[0] == old
    why = clone.run("why", "src/main.py:5")
    assert "partial clone" in why.err
    assert ("Count to five" in why.out) == (left_out == "blob:none")
    clone.run("why", "--leads")
    assert clone.git("count-objects", "-v") == before


def test_the_index_stores_no_secret_of_a_message(repo):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    commit = repo.commit({"a.py": "a\n"}, f"Rotate {token}\n\nThe broker took {token} too.")
    assert found(repo, "broker") == [commit]
    stored = stored_bytes(repo)
    assert b"broker" in stored
    assert token[4:24].lower().encode() not in stored


def stored_bytes(repo):
    files = (repo / ".git/brain").glob("commits-*")
    return b"".join(file.read_bytes() for file in files).lower()


def test_the_index_stores_no_secret_of_a_changed_line(repo):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    lines = [
        f"connect(broker, {token})",
        "MIIEvQ+wombat/ADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9",
        'db_password = "numbat quoll"',
        "url = 'postgres://app:bilby@db/app'",
        "login('dunnart-7-potoroo')",
    ]
    commit = repo.commit({"a.py": "\n".join(lines)}, "Connect")
    (repo / ".git/brain").mkdir(exist_ok=True)
    (repo / ".git/brain/commits-2.sqlite").write_text(token)
    assert found(repo, "potoroo") == [commit]
    (repo / ".env").write_text("API_SECRET=dunnart-7-potoroo\n")
    assert found(repo, "broker") == found(repo, "db_password") == [commit]
    for part in (token[4:24].lower(), "wombat", "numbat", "quoll", "bilby", "dunnart", "potoroo"):
        assert part.encode() not in stored_bytes(repo)


def test_a_long_history_is_read_in_steps_that_are_kept(repo, monkeypatch):
    old, middle, new = (repo.commit({"a.py": f"{n}\n"}, "Tune the pool") for n in range(3))
    monkeypatch.setattr(commit_index, "_BATCH", 1)
    monkeypatch.setattr(commit_index, "_SECONDS", -1)
    first = repo.run("search", "--commits", "--json", "pool")
    assert [hit["commit"] for hit in first.json] == [new]
    assert "only 1 of 4 commits" in first.err

    real = patches.read

    def stop_at_old(repo, ids, **how):
        if old in ids:
            raise KeyboardInterrupt
        return real(repo, ids, **how)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(patches, "read", stop_at_old)
        repo.library.recall.search_commits("pool", whole=True)
    with closing(sqlite3.connect(next((repo / ".git/brain").glob("commits-*")))) as writer:
        writer.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(commit_tables, "_PATIENCE_MS", 0)
        assert set(found(repo, "pool")) == {new, middle}
    whole = repo.run("search", "--commits", "--whole", "--json", "pool")
    assert (len(whole.json), whole.err) == (3, "")


def test_work_trees_share_what_was_read_and_each_sees_its_own_history(repo, tmp_path, monkeypatch):
    shared = repo.commit({"a.py": "a\n"}, "Tune the pool")
    repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "behind"))
    behind = Brain(tmp_path / "behind").recall
    alone = behind.search_commits("pool")
    repo.git("revert", "--no-edit", shared)
    assert set(found(repo, "pool")) == {shared, repo.head}
    monkeypatch.setattr(commit_terms.CommitReader, "read", lambda *_: pytest.fail("read again"))
    assert behind.search_commits("pool") == alone
    assert behind.search_commits("revert") == []
    assert found(repo, "revert") == [repo.head]


def test_words_count_for_more_in_the_order_of_a_comment_or_a_name(repo):
    ordered = repo.commit({"a.py": "# Close the idle socket early\ntemp_dir = 1\n"}, "Fix")
    repo.commit({"b.py": "# Close the socket, early idle\ndir_temp = 1\n"}, "Fix")
    assert found(repo, "idle socket")[0] == found(repo, "temp_dir")[0] == ordered


def test_a_discussion_that_is_fetched_later_is_searched(repo):
    commit = repo.commit({"a.py": "a\n"}, "Fix #7")
    assert found(repo, "deadlock") == []
    post = discussions.Post("issue", "https://example.invalid/7", "A deadlock at night.")
    discussions.keep(repo.library._workspace.home, commit, [post])
    assert found(repo, "deadlock") == found(repo, "fix") == [commit]
