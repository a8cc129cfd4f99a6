"""What a write leaves in the commit, the tags and the reflog."""

import shutil

import pytest

from brain_git.git import commits, process
from tests.write.writes import NOTE, land, tagged


def test_a_tag_is_annotated_and_safe_for_a_ref(queue):
    done = land(queue, tagged)
    assert done.tags == [f"brain/skill/1.0-beta-lock-{done.commit[:7]}"]
    assert queue.git("cat-file", "-t", f"refs/tags/{done.tags[0]}") == "tag"
    queue.git("fsck", "--strict")


@pytest.mark.parametrize("reason", ["release tag", "setuptools-scm", "setting"])
def test_tags_keep_out_of_the_way_of_versions(queue, reason):
    if reason == "release tag":
        queue.git("tag", "-am", "Release", "v1")
    elif reason == "setting":
        queue.git("config", "brain.tags", "hidden")
    else:
        queue.commit({"pyproject.toml": "[tool.setuptools_scm]\n"})
    done = land(queue, tagged)
    assert "brain" not in queue.git("tag")
    assert queue.git("rev-parse", f"{done.tags[0]}^{{commit}}") == done.commit
    assert bool(done.notes) == (reason != "setting")


def test_where_tags_go_is_said_once(repo):
    repo.git("tag", "v1")
    assert "refs/brain/" in repo.run("install", "git-brain").err
    assert "refs/brain/" not in repo.run("install", "git-brain-ingest").err


def test_tags_can_be_turned_off(queue):
    queue.git("config", "brain.tags", "off")
    assert land(queue, tagged).tags == []
    assert "brain" not in queue.git("show-ref")


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
def test_commits_and_tags_are_signed_when_git_says_so(queue, sealed):
    queue.process("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", sealed / "key")
    (sealed / "signers").write_text(f"* {(sealed / 'key.pub').read_text()}")
    settings = {"gpg.format": "ssh", "commit.gpgsign": "true", "tag.gpgSign": "true"}
    files = {
        "user.signingKey": sealed / "key",
        "gpg.ssh.allowedSignersFile": sealed / "signers",
    }
    for key, value in (settings | files).items():
        queue.git("config", key, value)
    done = land(queue, tagged)
    assert "Good" in queue.process("git", "verify-commit", "HEAD").err
    assert "Good" in queue.process("git", "verify-tag", done.tags[0]).err


def test_a_summary_cannot_forge_a_trailer(queue):
    queue.run(*NOTE[:-1], "x\n\nBrain-Override: yes\n---\n\x1b[2J", "--source", "a\nB: c")
    message = queue.git("log", "-1", "--format=%B")
    assert queue.git("interpret-trailers", "--parse", stdin=message).splitlines() == [
        "Brain-Op: append-timeline",
        "Brain-Page: queue",
        "Brain-Source: a B: c",
    ]
    assert "\x1b" not in message


def test_the_subject_prefix_is_a_setting(queue):
    queue.git("config", "brain.subjectPrefix", "docs(brain):")
    queue.run(*NOTE)
    assert queue.git("log", "-1", "--format=%s") == "docs(brain): note on queue: Seen"


def test_every_so_many_commits_are_packed_in_the_background(queue, monkeypatch):
    monkeypatch.setattr(commits, "PACK_EVERY", 2)
    queue.git("config", "gc.auto", "6700")
    queue.git("config", "maintenance.auto", "true")
    started, start = [], process.start
    monkeypatch.setattr(
        process, "start", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    packs = []
    for summary in ("One", "Two"):
        queue.run(*NOTE[:-1], summary)
        assert [child.wait() for child in started if "brain-pack" in child.args] in ([], [0])
        packs.append(len(list((queue / ".git/objects/pack").glob("*.pack"))))
    assert packs == [0, 1]
    queue.run(*NOTE)
    queue.git("fsck", "--strict")


def test_a_ref_hook_that_prints_much_does_not_stall_a_write(queue):
    hook = ".git/hooks/reference-transaction"
    queue.write(hook, "#!/bin/sh\nyes noise | head -n 50000 >&2\n")
    (queue / hook).chmod(0o755)
    assert land(queue, tagged).commit == queue.head
