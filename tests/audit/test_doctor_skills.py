"""What the hook, `doctor` and `ci` make of an installed skill that was edited here."""

import pytest

from tests.support.hooks import commit, install
from tests.support.sandbox import Sandbox
from tests.support.skills import skill

FOLDER = ".claude/skills/alpha"
EXAMPLE = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
UPSTREAM = "file:///registries/upstream"
"""An address that is the same in every test, so that a repository which names it can be copied."""


@pytest.fixture
def upstream(tmp_path, sealed, prepared):
    def publish(made):
        files = {"SKILL.md": skill("alpha"), "run.sh": "one\n", "example.md": EXAMPLE}
        Sandbox.create(made.path).commit(files)

    made = Sandbox(tmp_path / "upstream")
    with (sealed / ".gitconfig").open("a") as config:
        config.write(f'[url "{made.path.as_uri()}"]\ninsteadOf = {UPSTREAM}\n')
    return prepared(made, publish)


@pytest.fixture
def installed(started, upstream, prepared):
    def install_alpha(repo):
        repo.run("install", "alpha", "--from", UPSTREAM)
        install(repo)

    return prepared(started, install_alpha)


def test_the_markers_of_an_update_fail_everywhere(installed, upstream, tmp_path):
    installed.commit({f"{FOLDER}/run.sh": "mine\n"})
    upstream.commit({"run.sh": "theirs\n"})
    installed.run("update", "alpha", "--markers", status=None)
    said = f"{FOLDER}/run.sh:1: fail: conflict markers"
    installed.git("add", "-A")
    assert said in commit(installed, status=1).err
    commit(installed, "--no-verify")
    clone = installed.clone(tmp_path / "clone", "--no-local")
    for sandbox in (installed, clone):
        found = sandbox.library.checks.doctor(offline=True).findings
        assert [item.place for item in found if item.severity == "fail"] == [f"{FOLDER}/run.sh:1"]
    assert said in clone.run("ci", status=1).text


def test_the_markers_of_a_merge_fail_unless_upstream_shows_some_there(installed):
    installed.write(f"{FOLDER}/example.md", f"{EXAMPLE}More.\n")
    assert installed.library.checks.doctor(offline=True).ok
    installed.write(f"{FOLDER}/run.sh", EXAMPLE)
    assert "run.sh:1: conflict markers" in installed.run("doctor", "--offline", status=1).out


def test_an_edit_is_a_warning_that_asks_for_nothing(installed):
    installed.write(f"{FOLDER}/run.sh", "mine\n")
    assert "differs" not in commit(installed, "-a").text
    assert "differs" not in installed.run("hook", "doctor").text
    out = installed.run("doctor", "--offline", "--strict").out
    assert "WARN  Skills and the lock disagree" in out
    assert "updates keep the edits" in out and "--force" not in out
    installed.run("ci", "--strict")
