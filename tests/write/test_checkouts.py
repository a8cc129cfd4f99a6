"""A write lands in any kind of checkout."""

import os
import stat
import tempfile
from pathlib import Path

import pytest

from brain_git import BrainError
from brain_git.git.entries import EXECUTABLE, SYMLINK
from tests.support.sandbox import Sandbox
from tests.write.writes import NOTE, PAGE, half_stage, land, tagged, users_work


def test_a_subfolder(queue):
    assert queue.run(*NOTE, "--json", cwd="src").json["paths"] == [PAGE]


def test_a_detached_head(queue):
    queue.git("switch", "-q", "--detach")
    queue.run(*NOTE)
    assert queue.git("rev-parse", "HEAD^") == queue.git("rev-parse", "main")


def test_an_unborn_branch(tmp_path):
    fresh = Sandbox.create(tmp_path / "fresh")
    fresh.write("staged.txt", "mine\n")
    fresh.git("add", "staged.txt")
    land(fresh, tagged)
    assert (fresh.changed(), fresh.status) == (["skill/SKILL.md"], ["A  staged.txt"])


def test_a_linked_work_tree(queue, tmp_path):
    main = queue.head
    queue.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Sandbox(tmp_path / "linked")
    linked.run(*NOTE)
    assert (queue.head, linked.git("rev-parse", "HEAD^")) == (main, main)
    assert queue.status == linked.status == []


def test_autocrlf(queue, tmp_path):
    clone = queue.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    truth = f"{clone.library.pages.read('queue').truth}\nTwo.\n"
    done = clone.run("update-truth", "--id", "queue", "--summary", "Why", stdin=truth)
    assert done.err == ""
    assert "\n" not in clone.read(PAGE).replace("\r\n", "")
    assert "\r" not in clone.git("show", f"HEAD:{PAGE}", "HEAD:brain/index.md")
    assert clone.status == []
    clone.run("reindex", "--check")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_without_the_brain(queue, index):
    queue.create_page("cache")
    queue.git("sparse-checkout", "set", "--cone", index, "src")
    assert not (queue / "brain").exists()
    queue.run("update-truth", "--id", "queue", stdin="See [[cache]].")
    assert queue.changed() == ["brain/index.md", PAGE]
    assert queue.status == []
    assert [page.id for page in queue.library.pages.list()] == ["cache", "queue"]


def test_a_split_index(queue):
    queue.git("config", "core.splitIndex", "true")
    before = half_stage(queue)
    queue.run(*NOTE)
    assert users_work(queue) == before


def test_a_partial_clone(queue, tmp_path):
    queue.run("update-truth", "--id", "queue", stdin="Newer.")
    queue.git("config", "uploadpack.allowFilter", "true")
    clone = queue.clone(tmp_path / "clone", "--filter=blob:none")
    assert clone.run("read-page", "queue", "--truth", "--at", "HEAD^").out == "It holds.\n"


def test_reftable(tmp_path):
    fresh = Sandbox(tmp_path)
    if fresh.process("git", "init", "--ref-format=reftable", status=None).status:
        pytest.skip("this git has no reftable")
    fresh.commit({"brain/index.md": ""})
    fresh.create_page("queue")
    done = land(fresh, tagged)
    assert fresh.git("tag") == done.tags[0]
    assert fresh.status == []


def test_modes_links_and_a_folder_that_becomes_a_file(queue):
    queue.commit({"a/inner": "x\n", "b": "y\n"})

    def swap(change, _view):
        change.delete("a/inner")
        change.delete("b")
        change.write("a", "#!/bin/sh\n", mode=EXECUTABLE)
        change.write("b/link", "../a", mode=SYMLINK)

    land(queue, swap)
    assert (queue / "b/link").read_text() == "#!/bin/sh\n"
    assert queue.git("ls-tree", "HEAD", "a").startswith("100755")
    assert queue.status == []


@pytest.mark.parametrize(("kind", "default"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_either_hash_kind_whatever_the_default(tmp_path, monkeypatch, kind, default):
    fresh = Sandbox.create(tmp_path / "fresh", f"--object-format={kind}")
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)
    done = land(fresh, tagged)
    fresh.commit({"brain/index.md": ""})
    fresh.create_page("queue")
    assert fresh.run(*NOTE).err == ""
    assert fresh.git("rev-parse", f"{done.tags[0]}^{{commit}}") == done.commit
    assert fresh.status == []
    fresh.git("fsck", "--strict")


def test_a_shared_repository_stays_writable_by_its_group(tmp_path):
    usual = os.umask(0o022)
    try:
        shared = Sandbox.create(tmp_path / "shared", "--shared=group")
        land(shared, tagged)
    finally:
        os.umask(usual)
    ours = [shared / ".git/index", shared / ".git/brain", *(shared / ".git/brain").rglob("*")]
    folders = [item for item in (shared / ".git/objects").iterdir() if item.is_dir()]
    assert [item for item in ours + folders if not item.stat().st_mode & stat.S_IWGRP] == []


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="needs a second file system")
def test_a_work_tree_on_another_file_system(queue):
    places = [place for place in ("/dev/shm", "/var/tmp") if Path(place).is_dir()]
    other = max(places, key=lambda place: Path(place).stat().st_dev != queue.path.stat().st_dev)
    with tempfile.TemporaryDirectory(dir=other) as folder:
        queue.git("worktree", "add", "-q", "-b", "far", folder)
        far = Sandbox(folder)
        far.run(*NOTE)
        assert (far.changed(), far.status) == ([PAGE], [])


def test_a_private_file_stays_private(queue):
    (queue / PAGE).chmod(0o600)
    queue.run(*NOTE)
    assert stat.S_IMODE((queue / PAGE).stat().st_mode) == 0o600


def test_a_kept_brain_never_turns_to_the_repository_around_a_damaged_one(repo):
    inner = Sandbox.create(repo / "inner")
    inner.commit({"brain/index.md": ""})
    pages, before = inner.library.pages, repo.git("count-objects")
    inner.write(".git/HEAD", "")
    with pytest.raises(BrainError, match="not a git repository"):
        pages.create(title="Queue", category="concept")
    assert repo.git("count-objects") == before
