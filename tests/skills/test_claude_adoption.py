"""Taking over the plugins of `claude plugin`, and giving them back."""

import json

import pytest

from tests.skills.loaded import listed, put, warnings
from tests.support.skills import skill

MANIFEST = ".claude-plugin/plugin.json"
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})
KIT = {
    MANIFEST: '{"name": "kit"}',
    "skills/alpha/SKILL.md": skill("alpha"),
    "hooks/hooks.json": HOOKS,
}


@pytest.fixture
def shop(make_registry, prepared):
    """A marketplace whose plugin has moved on since the commit `old`."""

    def publish(shop):
        market = {"name": "shop", "plugins": [{"name": "kit", "source": "./kit"}]}
        files = {f"kit/{path}": text for path, text in KIT.items()}
        shop.commit(files | {".claude-plugin/marketplace.json": json.dumps(market)})
        shop.commit({"kit/skills/beta/SKILL.md": skill("beta")})

    made = prepared(make_registry("shop"), publish)
    made.old = made.git("rev-parse", "HEAD~")
    return made


def claude_installs(home, shop, **where):
    """Write the records of `claude plugin install kit@shop`, and return their file."""
    cache = home / ".claude/plugins/cache/shop/kit/1"
    put(cache, KIT | {"skills/alpha/SKILL.md": skill("alpha") + "mine\n"})
    ours = {"installPath": str(cache), "gitCommitSha": shop.old, **where}
    elsewhere = {"installPath": str(cache), "scope": "project", "projectPath": str(home / "other")}
    records = {
        "installed_plugins.json": {"version": 2, "plugins": {"kit@shop": [elsewhere, ours]}},
        "known_marketplaces.json": {"shop": {"source": {"source": "git", "url": shop.url}}},
    }
    put(home / ".claude/plugins", records)
    return home / ".claude/plugins/installed_plugins.json"


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_plugin_is_adopted_from_claude_plugin_and_given_back(repo, sealed, shop, scope):
    enabled = json.dumps({"enabledPlugins": {"kit@shop": True}, "model": "opus"})
    if scope == "user":
        record = claude_installs(sealed, shop, scope=scope)
        flags, top = ["-g"], sealed
        put(sealed, {".claude/settings.json": enabled})
        (sealed / ".claude/settings.json").chmod(0o600)
    else:
        record = claude_installs(sealed, shop, scope=scope, projectPath=str(repo.path))
        flags, top = [], repo.path
        repo.commit({".claude/settings.json": enabled})
    settings = top / ".claude/settings.json"

    def state():
        return (
            json.loads(record.read_text()),
            json.loads(settings.read_text()),
            settings.stat().st_mode,
        )

    before = state()
    repo.run("install", "--adopt", "--dry-run", *flags)
    assert state() == before
    repo.run("install", "--adopt", *flags)
    kit = top / ".claude/skills/kit"
    assert (kit / "skills/alpha/SKILL.md").read_text().endswith("mine\n")
    assert ((kit / "hooks/hooks.json").exists(), (kit / "skills/beta").exists()) == (True, False)
    adopted = state()
    assert len(adopted[0]["plugins"]["kit@shop"]) == 1
    assert adopted[1:] == ({"enabledPlugins": {}, "model": "opus"}, before[2])
    assert repo.git("status", "--porcelain") == ""
    repo.run("undo", *flags)
    assert (state(), kit.exists()) == (before, False)
    repo.run("install", "kit", "--adopt", *flags)
    assert state() == adopted
    repo.run("update", "kit", *flags)
    assert (kit / "skills/beta/SKILL.md").exists()


def test_an_adoption_that_fails_midway_changes_nothing(repo, sealed, shop):
    record = claude_installs(sealed, shop, scope="user")
    put(sealed, {".claude/settings.json": {"enabledPlugins": {"kit@shop": True}}})
    put(sealed, {".claude/skills": "A file, so that no link can be made below it."})
    before = json.loads(record.read_text())
    repo.run("install", "-g", "--adopt", status=1)
    assert json.loads(record.read_text()) == before
    assert "kit@shop" in (sealed / ".claude/settings.json").read_text()
    assert listed(repo, "-g") == []


def test_a_users_plugin_keeps_its_name_from_the_projects(repo, started, sealed, shop):
    record = claude_installs(sealed, shop, scope="user")
    before = record.read_text()
    done = repo.run("install", "kit", "--adopt", "--from", shop.url)
    assert "`claude plugin uninstall kit@shop`" in done.err
    assert record.read_text() == before
    assert warnings(repo) == [
        "Claude Code does not load kit: kit@shop of `claude plugin` takes its place"
    ]
