import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from brain_git.cli import options
from brain_git.formats import lock
from tests.support.skills import LOCK, SETTINGS, locked, tree

ALPHA = ".claude/skills/alpha"
CONFIG = "brain/wiki/skills/alpha.yaml"


@pytest.fixture
def installed(repo, team, prepared, install_once):
    settings = repo.read(SETTINGS) + "agents: [claude, codex]\n"
    prepared(repo, lambda repo: repo.commit({SETTINGS: settings}))
    prepared(team, lambda team: team.publish("beta", "depends: [alpha]"))
    return install_once(repo, "beta")


def test_uninstall_warns_of_dependants_and_keeps_the_config_unasked(installed):
    installed.write(f"{ALPHA}/__pycache__/a.pyc", "cache")
    assert "beta depends on alpha" in installed.run("uninstall", "alpha").err
    assert not (installed / ALPHA).exists()
    assert (installed / CONFIG).exists()
    assert (list(locked(installed)), installed.status) == (["beta"], [])


def test_uninstall_asks_about_the_config(installed, monkeypatch):
    monkeypatch.setattr(options, "can_ask", lambda: True)
    installed.run("uninstall", "alpha", stdin="n\n")
    assert not (installed / CONFIG).exists()


def test_uninstall_cleans_up_after_a_folder_deleted_by_hand(installed):
    shutil.rmtree(installed / ALPHA)
    assert installed.run("list", "--json").json[0]["states"] == ["missing"]
    installed.run("uninstall", "alpha")
    assert not (installed / ".agents/skills/alpha").is_symlink()
    assert (list(locked(installed)), installed.status) == (["beta"], [])


def test_uninstall_does_not_lose_uncommitted_work(installed):
    installed.write(f"{ALPHA}/mine.md", "mine\n")
    assert "mine.md would be lost" in installed.run("uninstall", "alpha", status=1).err
    installed.run("uninstall", "alpha", "--force")
    assert not (installed / ALPHA).exists()


def test_a_disabled_skill_is_hidden_updated_and_comes_back_with_its_edits(installed, team):
    installed.replace(f"{ALPHA}/SKILL.md", "step 1\n", "mine\n")
    installed.run("disable", "alpha")
    assert not (installed / ALPHA).exists()
    assert not (installed / ".agents/skills/alpha").is_symlink()
    team.change("alpha", "step 12\n", "theirs\n")
    installed.run("update")
    installed.run("install")
    assert not (installed / ALPHA).exists()
    assert installed.run("info", "alpha", "--json").json["states"] == ["edited", "disabled"]

    installed.run("enable", "alpha")

    text = installed.read(".agents/skills/alpha/SKILL.md")
    assert ("mine\n" in text, "theirs\n" in text, installed.status) == (True, True, [])


def test_config_changes_one_value_and_nothing_else(installed):
    before = "\ufeff# Ours\r\ntone:   dry  # why\r\nempty: null\r\nlist: [a,  b]\r\n"
    installed.write(CONFIG, before)
    installed.run("config", "alpha", "port", "8080")
    assert installed.read(CONFIG) == before + "port: 8080\r\n"
    installed.run("config", "alpha", "tone", "1.10")
    assert installed.run("config", "alpha", "tone").out == "1.10\n"
    assert "# why" in installed.read(CONFIG)
    installed.run("config", "alpha", "port", "--unset")
    installed.run("config", "alpha", "port", status=1)


def test_a_markdown_config_is_used_where_it_exists(repo, team):
    path = "brain/wiki/skills/alpha.md"
    repo.commit({path: "---\ntone: dry\n---\n\nSamples.\n"})
    repo.run("install", "alpha", "--set", "tone=warm")
    assert repo.read(path) == "---\ntone: warm\n---\n\nSamples.\n"
    assert not (repo / CONFIG).exists()


@given(st.text(), st.sampled_from(["no", "1.10", "null", "007", "召回"]))
def test_any_text_survives_the_lock(text, name):
    entries = {name: lock.LockEntry(source=text, version=name, other={"note": [text]})}
    rendered = lock.render(lock.Lock(entries))
    assert lock.parse(rendered).installed == entries
    assert yaml.safe_load(rendered)["installed"][name]["version"] == name


def test_branches_that_touch_neighbouring_skills_merge_as_text(installed, team):
    team.publish("alpha2")
    team.change("alpha", "step 1\n", "new\n")
    team.change("beta", "step 1\n", "new\n")
    steps = {"a": ["update", "alpha"], "b": ["install", "alpha2"], "c": ["update", "beta"]}
    for branch, args in steps.items():
        installed.git("switch", "-qc", branch, "main")
        installed.run(*args)
    for branch in "ab":
        installed.git("merge", "-q", "--no-edit", branch)
    trees = {name: entry["tree"] for name, entry in locked(installed).items()}
    assert trees == {name: tree(team, f"skills/{name}") for name in ("alpha", "alpha2", "beta")}


@pytest.mark.parametrize("driver", [True, False])
def test_two_installs_into_one_gap_merge_or_resolve(installed, team, driver):
    team.publish("delta")
    if driver:
        installed.run("init")
    for name in ("gamma", "delta"):
        installed.git("switch", "-qc", name, "main")
        installed.run("install", name)
    installed.git("merge", "--no-edit", "gamma", status=0 if driver else 1)
    if not driver:
        assert "git brain resolve" in installed.run("list", status=1).err
        installed.run("resolve")
    assert {"alpha", "beta", "delta", "gamma"} <= locked(installed).keys()


def test_a_newer_lock_is_refused(installed):
    installed.replace(LOCK, "format: 1", "format: 2")
    assert "upgrade git-brain" in installed.run("update", status=1).err


def test_uninstalling_a_disabled_skill_names_the_secrets_left_behind(repo, install_once):
    install_once(repo, "alpha")
    repo.write(".claude/skills/alpha/.env", "KEY=secret\n")
    repo.run("disable", "alpha")
    assert ".claude/skills/alpha/.env" in repo.run("uninstall", "alpha").err


def test_uninstall_removes_a_link_whose_target_has_backslashes(repo, team):
    repo.commit({SETTINGS: repo.read(SETTINGS) + "agents: [codex]\n"})
    repo.run("install", "alpha")
    link = repo / ".agents/skills/alpha"
    target = str(link.readlink()).replace("/", "\\")
    link.unlink()
    link.symlink_to(target)
    repo.run("uninstall", "alpha")
    assert (link.is_symlink(), repo.status) == (False, [])
