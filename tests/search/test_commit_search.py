import pytest

from brain_git.git import patches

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
    read, real = [], patches.read
    monkeypatch.setattr(
        patches, "read", lambda repo, ids, **how: read.extend(ids) or real(repo, ids, **how)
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
    stored = b"".join(file.read_bytes() for file in (repo / ".git/brain").glob("commits-*"))
    assert b"broker" in stored
    assert token[4:24].lower().encode() not in stored.lower()
