"""What the agents load from every source, the user's own skills, and plugins of `claude plugin`."""

import json

import pytest

from tests.support.skills import LOCK, SETTINGS, locked, skill

MANIFEST = ".claude-plugin/plugin.json"
HOOKS = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})


def put(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content if isinstance(content, str) else json.dumps(content))


def listed(repo, *words):
    return repo.run("list", "--json", *words).json


def warnings(repo, check="skill-loading"):
    found = repo.library.checks.doctor(offline=True).findings
    return [finding.message for finding in found if finding.check == check]


def test_a_global_skill_takes_the_projects_place_in_claude_code_alone(repo, team):
    repo.run("init", "--agent", "claude,codex,gemini")
    repo.run("install", "-g", "alpha", "--from", team.url)
    assert "loads your user-wide alpha in place" in repo.run("install", "alpha").err
    assert warnings(repo) == []  # The two are alike.
    repo.replace(".claude/skills/alpha/SKILL.md", "step 1\n", "never on a Friday\n")
    rows = [row for row in listed(repo, "--full") if row["name"] == "alpha"]
    assert {row["scope"]: [load["is_loaded"] for load in row["agents"]] for row in rows} == {
        "project": [False, True, True],
        "global": [True, True, False],
    }
    assert [load["tokens"] for load in rows[0]["agents"]] == [0, 10, 5]
    assert {row["scope"] for row in listed(repo)} == {"project"}
    assert warnings(repo) == [
        "Claude Code does not load alpha: the global brain's alpha takes its place, and differs",
        "Codex loads alpha: the global brain's alpha is listed too, and differs",
    ]
    assert "git brain -g disable alpha" in repo.run("list").out


@pytest.mark.parametrize(
    ("manifest", "at_home", "why"),
    [
        ('{"name":', {}, "its manifest is not JSON"),
        ('{"name": "kit", "skills": "skills"}', {}, "its manifest's skills must start with ./"),
        ('{"name": "kit", "dependencies": ["base"]}', {}, "it depends on the plugin base"),
        ('{"name": "a kit"}', {}, "its manifest needs a name without spaces"),
        ('{"name": "kit"}', {".claude.json": {"projects": {}}}, "this folder is not trusted yet"),
        (
            '{"name": "kit"}',
            {".claude/settings.json": {"enabledPlugins": {"kit@skills-dir": False}}},
            "its settings disable it",
        ),
    ],
)
def test_a_plugin_that_claude_code_passes_over_is_not_healthy(repo, sealed, manifest, at_home, why):
    repo.run("init")
    repo.commit({f".claude/skills/kit/{MANIFEST}": manifest})
    put(sealed, at_home)
    assert warnings(repo) == [f"Claude Code does not load kit: {why}"]


def test_a_long_list_is_cut_but_keeps_what_is_wrong(repo, sealed):
    names = [f"skill-{number:02}" for number in range(60)]
    repo.commit({f".claude/skills/{name}/SKILL.md": skill(name) for name in names})
    put(sealed, {".claude/skills/skill-59/SKILL.md": skill("other")})
    lines = repo.run("list").out.splitlines()
    assert len(lines) < 30
    assert any(line.startswith("skill-59") and "not loaded" in line for line in lines)
    assert "and 40 more; to see them all: git brain list --full" in lines
    assert len(repo.run("list", "--full").out.splitlines()) > 60


@pytest.mark.parametrize("state", ["committed", "edited", "untracked"])
def test_your_own_skill_is_disabled_and_undone_and_loses_nothing(repo, state):
    repo.run("init", "--agent", "claude,codex")
    file = ".claude/skills/mine/SKILL.md"
    if state != "untracked":
        repo.commit({file: skill("mine")})
    if state != "committed":
        repo.write(file, skill("mine") + "more\n")
    text = repo.read(file)
    before = repo.git("status", "--porcelain")
    assert warnings(repo, "agent-links") == []
    repo.run("disable", "mine")
    assert not (repo / file).exists()
    [row] = [row for row in listed(repo) if row["name"] == "mine"]
    assert (row["source"], row["states"]) == (None, ["disabled"])
    repo.run("undo")
    assert (repo.read(file), repo.git("status", "--porcelain")) == (text, before)
    if state != "committed":
        assert "would be lost" in repo.run("uninstall", "mine", status=1).err
    for words in (["disable", "mine"], ["enable", "mine"], ["doctor", "--strict", "--offline"]):
        repo.run(*words)
    repo.run("uninstall", "mine")
    assert not (repo / file).exists()
    repo.run("undo")
    assert repo.read(file) == text
    assert "mine" not in repo.read(LOCK)


@pytest.fixture
def shop(make_registry):
    """A marketplace whose plugin has moved on since the commit `old`."""
    made = make_registry("shop")
    made.kit = {
        MANIFEST: '{"name": "kit"}',
        "skills/alpha/SKILL.md": skill("alpha"),
        "hooks/hooks.json": HOOKS,
    }
    market = {"name": "shop", "plugins": [{"name": "kit", "source": "./kit"}]}
    files = {f"kit/{path}": text for path, text in made.kit.items()}
    made.commit(files | {".claude-plugin/marketplace.json": json.dumps(market)})
    made.old = made.git("rev-parse", "HEAD")
    made.commit({"kit/skills/beta/SKILL.md": skill("beta")})
    return made


def claude_installs(home, shop, **where):
    """Write the records of `claude plugin install kit@shop`, and return their file."""
    cache = home / ".claude/plugins/cache/shop/kit/1"
    put(cache, shop.kit | {"skills/alpha/SKILL.md": skill("alpha") + "mine\n"})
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


def test_a_users_plugin_keeps_its_name_from_the_projects(repo, sealed, shop):
    record = claude_installs(sealed, shop, scope="user")
    before = record.read_text()
    repo.run("init")
    done = repo.run("install", "kit", "--adopt", "--from", shop.url)
    assert "`claude plugin uninstall kit@shop`" in done.err
    assert record.read_text() == before
    assert warnings(repo) == [
        "Claude Code does not load kit: kit@shop of `claude plugin` takes its place"
    ]


def test_a_plugin_at_the_top_brings_what_it_needs_and_no_fixture(repo, make_registry):
    kit = make_registry("kit")
    needed = {
        MANIFEST: '{"name": "kit"}',
        "skills/kit/SKILL.md": skill("kit") + "Run `python scripts/run.py`. See docs/how.md.\n",
        "scripts/run.py": "import engine\nopen(ROOT / 'examples')\n",
        "engine/__init__.py": "",
        "docs/how.md": "How.\n",
        "examples/one.txt": "One.\n",
        "README.md": "Run tests/test_run.py.\n",
    }
    spare = {
        "tests/test_run.py": "",
        "tests/fixtures/skills/dummy/SKILL.md": skill("dummy"),
        "examples/sample/SKILL.md": skill("sample"),
        "skills/kit/tests/broken/SKILL.md": skill("broken"),
        ".github/workflows/ci.yml": "on: push\n",
        ".cursor/skills/kit/SKILL.md": skill("kit"),
    }
    kit.commit(needed | spare)
    repo.run("install", "kit", "--from", kit.url)
    files = repo.git("ls-tree", "-r", "--name-only", "HEAD:.claude/skills/kit").splitlines()
    assert (sorted(files), locked(repo)["kit"]["plugin"]) == (sorted(needed), "kit")


def test_a_clone_whose_links_are_text_is_not_ready(repo, team):
    repo.run("init", "--agent", "claude,codex")
    repo.git("config", "core.symlinks", "false")
    (repo / ".agents/skills/git-brain").unlink()
    repo.git("checkout", ".agents")
    done = repo.run("install", status=1)
    assert ("ready" in done.out, "link: copy" in done.err) == (False, True)
    repo.commit({SETTINGS: repo.read(SETTINGS) + "link: copy\n"})
    repo.run("doctor", "--fix", "--offline")
    assert "this clone is ready" in repo.run("install").out
