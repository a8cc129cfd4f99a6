import json
import re
from pathlib import Path

import pytest

from brain_git import FormatError
from brain_git.skills.formats import skill_policy
from brain_git.skills.registries.locations import is_below
from tests.support import hooks
from tests.support.sandbox import Sandbox
from tests.support.skills import LOCK, SETTINGS, locked, skill, tree

ALPHA = ".claude/skills/alpha"
HIDDEN = "\U000e0041"


def set_policy(repo, *rules, commit=True):
    before = repo.read(SETTINGS).partition("policy:")[0]
    repo.write(SETTINGS, before + "policy:\n" + "".join(f"  {rule}\n" for rule in rules))
    if commit:
        repo.commit()


@pytest.fixture
def accepted(brain, team, prepared, install_once):
    """Gives `brain` the skill alpha, with hidden Unicode that was allowed."""
    prepared(team, lambda team: team.publish("alpha", **{"notes.md": f"accepted {HIDDEN}\n"}))
    install_once(brain, "alpha", "--allow-hidden")


def staged(repo, status):
    """What the commit hook says of everything on disk."""
    repo.git("add", "-A")
    return repo.run("hook", "pre-commit", status=status).text


def failures(repo, *command):
    found = repo.run(*command, "--json", status=None).json["findings"]
    return [(f["check"], f["message"]) for f in found if f["severity"] == "fail"]


@pytest.mark.parametrize(
    ("allowed", "address", "expected"),
    [
        ("acme/*", "git@github.com:Acme/Skills.git", True),
        ("acme/skills", "ssh://git@ssh.github.com:22/acme/skills/", True),
        ("git@git.example.invalid:a/b.git", "https://me:pw@GIT.example.invalid/a/b", True),
        ("github.com/acme", "https://github.com/acme/x.git", True),
        ("acme/skills-*", "https://github.com/acme/skills-web.git", True),
        ("./vendor", "vendor/skills", True),
        ("/srv/skills.git", "file:///srv/skills", True),
        ("github.com/acme", "https://github.com/acme-evil/x.git", False),
        ("acme/skills", "https://github.com/acme/skills-evil.git", False),
        ("acme/*", "https://github.com/acme/%2e%2e/evil/x", False),
        ("acme/*", "https://github.com.example.invalid/acme/x", False),
        ("acme/*", "https://github.com@example.invalid/acme/x", False),
        ("acme/*", "https://example.invalid?@github.com/acme/x", False),
        ("acme/*", "ssh://example.invalid%2f@github.com/acme/x", False),
        ("acme/*", "https://github.com:8443/acme/x", False),
        ("acme/*", "github.com/acme/x", False),
        ("./vendor", "vendor/../other", False),
        ("./", "", False),
        ("./" + "*a" * 30 + "b", "a" * 60, False),
    ],
)
def test_a_source_is_known_however_it_is_spelled(allowed, address, expected):
    [place] = skill_policy.parse(f"policy:\n  sources:\n    - {allowed}\n").sources
    assert is_below(address, place, Path("/top")) is expected


@pytest.mark.parametrize(
    "text",
    [
        "polcy:\n  sources: [a/b]",
        "policy:\nallow_run: false",
        "registries:\n- name: a\n  repo: a/b\n  policy: {}",
        "rules:\n  require_pins: true",
        "policy: strict",
        pytest.param("policy:\n  sources: [" + "a/b, " * 1001 + "]", id="too many sources"),
        "policy:\n  require_pin: true",
        "policy:\n  allow_run: flase",
        "policy:\n  allow_run:",
        "policy:\n  allow_run: no\n  Allow-Run: yes",
        "policy:\n  sources:",
        "policy:\n  sources: [acme]",
        "policy:\n  sources: [a/b c/d]",
        "policy:\n  sources:\n  - repo: a/b",
    ],
)
def test_a_mistake_is_an_error_with_a_line(text):
    with pytest.raises(FormatError) as refusal:
        skill_policy.parse(text)
    assert refusal.value.line


def test_a_policy_is_read_as_people_type_it():
    text = "\ufeffPolicy:\r\n  Require-Pins: Yes\r\n  allow edits: 'off'\r\n  sources: a/b, c/*\r\n"
    sources = ("https://github.com/a/b", "https://github.com/c/*")
    assert skill_policy.parse(text) == (sources, True, False, True)


def test_a_policy_with_a_typo_stops_skills_and_nothing_else(brain, install_once):
    install_once(brain, "alpha")
    set_policy(brain, "allow_edit: false", commit=False)
    assert "allow_edits" in staged(brain, 1)
    brain.commit()
    for command in ("install beta", "install", "update", "update --check", "doctor", "ci"):
        assert "no rule 'allow_edit'" in brain.run(*command.split(), status=1).text
    brain.create_page("queue")
    brain.replace(f"{ALPHA}/SKILL.md", "step 1\n", "mine\n")
    assert "no rule" in staged(brain, 1)


def test_no_route_brings_in_a_forbidden_source(brain, team, make_registry):
    other = make_registry("team-evil", "delta")
    team.publish("beta", "depends: [evil/delta]")
    brain.run("registry", "add", "evil", other.url)
    brain.run("install", "delta")
    brain.run("uninstall", "delta")
    removal = brain.head
    set_policy(brain, "sources: [team]")
    before = brain.state()
    for command in ("install delta", "install delta --adopt --no-verify", "install beta"):
        assert "does not allow" in brain.run(*command.split(), status=1).err
    assert "does not allow" in brain.run("undo", removal, status=1).text
    assert brain.state() == before
    done = brain.run("install", "--all", "--json", status=1).json
    assert [each["name"] for each in done["skills"]] == ["alpha", "gamma"]


def test_a_stricter_policy_names_what_to_mend_and_each_cure_lands(brain, team, install_once):
    install_once(brain, "alpha", "beta")
    brain.replace(f"{ALPHA}/SKILL.md", "step 1\n", "mine\n")
    brain.commit()
    set_policy(brain, "require_pins: true", "allow_edits: false", commit=False)
    said = staged(brain, 1)
    assert all(text in said for text in ("alpha has local edits", "pin alpha", "pin beta"))
    brain.commit()
    assert len(failures(brain, "ci")) == 3
    brain.run("disable", "alpha")
    brain.run("enable", "alpha")
    team.change("alpha", "step 12\n", "theirs\n")
    assert "allows none" in brain.run("update", "alpha", status=1).err
    brain.run("update", "alpha", "--force")
    brain.run("pin", "beta")
    brain.run("install", "gamma")
    assert locked(brain)["alpha"]["ref"] == locked(brain)["gamma"]["ref"] == team.head
    assert "requires pins" in brain.run("unpin", "beta", status=1).text
    assert failures(brain, "ci") == []


def test_what_runs_by_itself_is_refused_or_off(repo, team):
    hook = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo"}]}]}}
    manifest = "plugins/loop/.claude-plugin/plugin.json"
    team.commit({manifest: '{"name": "loop"}', "plugins/loop/hooks/hooks.json": json.dumps(hook)})
    set_policy(repo, "allow_run: false")
    assert "hook Stop: echo" in repo.run("install", "loop", "--allow-run", status=1).err
    assert "off, as the policy requires" in repo.run("install", "loop", "alpha").err
    repo.run("install", "loop", "--allow-run", status=1)
    team.publish("alpha", "allowed-tools: Bash")
    assert "allowed-tools Bash" in repo.run("update", "--allow-run", status=1).err
    repo.git("mv", *(f".claude/skills/loop/hooks/hooks.json{end}" for end in (".off", "")))
    assert "loop runs by itself" in staged(repo, 1)


@pytest.mark.parametrize("folder", [".claude/skills/own", ".cursor/skills/own", "vendor/own"])
def test_a_hand_made_skill_comes_from_its_folder(brain, team, folder, install_once):
    install_once(brain, "alpha")
    hooks.install(brain)
    set_policy(brain, "sources: [team]")
    brain.write(f"{folder}/SKILL.md", skill("own"))
    if folder.startswith("vendor"):
        (brain / ".claude/skills/own").symlink_to("../../vendor/own")
    brain.git("add", "-A")
    assert f"add ./{folder} to" in hooks.commit(brain, status=1).text
    set_policy(brain, f"sources: [team, ./{folder}]", commit=False)
    staged(brain, 0)


def test_a_lock_that_lies_fails(brain, team):
    set_policy(brain, "sources: [team]", "allow_edits: false")
    brain.run("install", "alpha")
    base, old = brain.head, tree(brain, ALPHA)
    brain.replace(f"{ALPHA}/SKILL.md", "step 1\n", "mine\n")
    assert "local edits" in staged(brain, 1)
    brain.replace(LOCK, old, brain.git("write-tree", f"--prefix={ALPHA}"))
    assert "changed by hand" in staged(brain, 1)
    brain.commit()
    [(_, message)] = failures(brain, "ci", "--range", f"{base}..HEAD")
    assert "does not have alpha as the lock records it" in message
    team.path.rename(team.path.with_name("gone"))
    brain.replace(LOCK, f'"{team.url}"', f'"{team.url}-evil"')
    assert "does not allow" in staged(brain, 1)


def test_hidden_unicode_by_hand_fails_with_no_policy(brain, accepted):
    brain.write(f"{ALPHA}/notes.md", f"mine\naccepted {HIDDEN}\n")
    staged(brain, 0)
    base = brain.commit()
    assert failures(brain, "ci") == []
    old = locked(brain)["alpha"]["tree"]
    brain.write(f"{ALPHA}/notes.md", f"mine {HIDDEN}\naccepted {HIDDEN}\n")
    assert "notes.md:1" in staged(brain, 1)
    brain.commit()
    message = "alpha holds hidden Unicode: U+E0041 TAG LATIN CAPITAL LETTER A"
    expected = [("hidden-unicode", message)]
    assert failures(brain, "doctor") == failures(brain, "ci") == expected
    brain.replace(LOCK, old, tree(brain, ALPHA))
    brain.commit()
    assert failures(brain, "ci", "--range", f"{base}..HEAD") == expected


def test_hidden_unicode_that_the_lock_does_not_record_may_be_upstreams(brain, accepted):
    brain.write(LOCK, re.sub(r" +hidden_text:.*\n( +- .*\n)*", "", brain.read(LOCK)))
    brain.commit()
    assert "hidden_text" not in locked(brain)["alpha"]
    assert failures(brain, "ci") == []


def test_a_skill_of_the_teams_own_may_embed_right_to_left_text(brain):
    path, text = ".claude/skills/mine/SKILL.md", skill("mine") + "\u202b\u05d0\u202c\n"
    brain.commit({path: text})
    assert failures(brain, "ci") == []
    brain.commit({path: f"{text}\u202b{HIDDEN}\n"})
    assert [check for check, _ in failures(brain, "doctor")] == ["hidden-unicode"]


def test_a_policy_at_the_top_of_a_project_is_named_and_hides_no_brain(brain, install_once):
    install_once(brain, "alpha")
    brain.commit({"boot/skills.yaml": "policy:\n  allow_run: false\n"})
    assert ("skill-policy", "a policy is not read from here") in failures(brain, "ci")
    assert f"move it to {SETTINGS}" in brain.run("install", "beta", status=1).err


def test_a_commit_that_broke_the_lock_can_be_undone(brain, install_once):
    install_once(brain, "alpha")
    sound = brain.read(LOCK)
    brain.commit({LOCK: f"{sound} : [\n"})
    brain.run("undo", "HEAD")
    assert (brain.read(LOCK), brain.status) == (sound, [])


def test_frozen_restores_all_of_the_lock_or_nothing(repo, team, tmp_path):
    assert "no lock" in repo.run("install", "--frozen", status=1).err
    repo.commit({".gitignore": ".claude/\n"})
    repo.run("install", "alpha", "beta")
    team.change("alpha", "step 1\n", "newer\n")
    clone = repo.clone(tmp_path / "clone")
    clone.write(".claude/skills/beta/SKILL.md", "mine\n")
    before = clone.state()
    assert "beta differs from the lock" in clone.run("install", "--frozen", status=1).text
    assert clone.state() == before
    (clone / ".claude/skills/beta/SKILL.md").unlink()
    set_policy(clone, "sources: []", commit=False)
    for flags in ([], ["--frozen"]):
        assert "does not allow" in clone.run("install", *flags, status=1).text
    clone.git("checkout", SETTINGS)
    clone.run("install", "--frozen")
    assert clone.read(f"{ALPHA}/SKILL.md") == skill("alpha")
    assert (clone.head, clone.status) == (repo.head, [])


def test_check_fails_on_news_when_the_policy_pins_everything(repo, team):
    set_policy(repo, "require_pins: true")
    repo.run("install", "alpha")
    repo.run("update", "--check")
    team.change("alpha", "step 1\n", "newer\n")
    assert "--to REF" in repo.run("update", "--check", status=1).out


def test_sync_pushes_no_skill_that_the_merged_policy_forbids(brain, team, tmp_path):
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    brain.git("remote", "add", "origin", remote.path)
    brain.git("push", "-qu", "origin", "HEAD")
    clone = remote.clone(tmp_path / "clone")
    set_policy(brain, "sources: [acme/*]")
    brain.git("push", "-q")
    clone.run("install", "alpha")
    assert "the policy does not allow" in clone.run("sync", status=1).text
    assert remote.head == brain.head


def test_check_changes_nothing_and_fails_on_news(repo, team, install_once):
    install_once(repo, "alpha", "beta")
    repo.run("pin", "beta")
    team.change("beta", "step 1\n", "newer\n")
    assert "pinned" in repo.run("update", "--check").out
    team.change("alpha", "step 1\n", "newer\n")
    before = repo.state()
    found = repo.run("update", "--check", "alpha", "--json", status=1).json
    assert [update["name"] for update in found["updates"]] == ["alpha"]
    assert repo.state() == before
    repo.run("update")
    team.path.rename(team.path.with_name("gone"))
    assert "cannot fetch" in repo.run("update", "--check", status=1).err
