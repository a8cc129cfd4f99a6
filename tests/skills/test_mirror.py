"""The cached copy of a registry: damage, pruning and slow servers."""

import os
import time

import pytest

from brain_git.git import process, transport
from tests.support.sandbox import Sandbox
from tests.support.skills import Registry


def truncate_packs(git_dir):
    for pack in git_dir.glob("objects/pack/*.pack"):
        pack.chmod(0o600)
        pack.write_bytes(pack.read_bytes()[:40])


DAMAGE = {
    "empty HEAD": lambda git_dir: (git_dir / "HEAD").write_text(""),
    "bad config": lambda git_dir: (git_dir / "config").write_text("[core\n"),
    "no refs": lambda git_dir: (git_dir / "refs").rename(git_dir / "gone"),
    "bad shallow": lambda git_dir: (git_dir / "shallow").write_text("nonsense\n"),
    "truncated packs": truncate_packs,
}


@pytest.fixture
def team(repo, tmp_path):
    made = Registry.create(tmp_path / "team")
    made.git("config", "uploadpack.allowFilter", "true")
    made.publish("alpha")
    repo.run("install", "alpha", "--from", made.path.as_uri())
    return made


@pytest.mark.slow
def test_a_damaged_copy_is_rebuilt_and_the_repository_around_it_is_untouched(repo, team, sealed):
    home = Sandbox(sealed)
    home.git("init", "-q")
    (git_dir,) = sealed.glob(".cache/git-brain/git/*/.git")
    for number, damage in enumerate(DAMAGE.values(), 1):
        damage(git_dir)
        assert "alpha" in repo.run("list", "--available", "--from", team.path.as_uri()).out
        damage(git_dir)
        team.change("alpha", f"step {number}\n", f"new {number}\n")
        repo.run("update")
        assert f"new {number}" in repo.read(".claude/skills/alpha/SKILL.md")
    assert home.git("cat-file", "--batch-all-objects", "--batch-check") == ""
    truncate_packs(git_dir)
    assert (
        "is damaged"
        in repo.run("update", "--offline", "--force", "alpha", "--to", team.head, status=1).err
    )


def test_what_has_not_been_used_for_long_is_pruned(repo, team, sealed):
    assert not (sealed / ".cache/git-brain/skills").exists()  # The commit has all of alpha.
    team.publish("beta")
    repo.run("install", "beta", "--from", team.path.as_uri(), "--no-commit")
    cache = sealed / ".cache/git-brain"
    then = time.time() - 91 * 86_400
    for item in cache.glob("*/*"):
        os.utime(item, (then, then))
    repo.run("list", "--available", "--offline")
    assert sorted(item.parent.name for item in cache.glob("*/*")) == ["git", "skills"]
    repo.run("list", "--available")
    assert [item.parent.name for item in cache.glob("*/*")] == ["skills"]


def test_a_slow_transfer_that_reports_progress_outlasts_the_timeout(repo):
    slow = "alias.slow=!for n in 1 2 3 4 5 6 7 8; do echo . >&2; sleep 0.2; done; cat"
    git, network = process.Git(repo / ".git", repo.path), transport.Network(False, 1)
    assert transport.talk(["-c", slow, "slow"], git, "nowhere", network, stdin=b"sent") == b"sent"
