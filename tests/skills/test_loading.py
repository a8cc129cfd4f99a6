"""What the agents load from every source, and the user's own skills."""

import pytest

from tests.skills.loaded import listed, put, warnings
from tests.support.skills import LOCK, SETTINGS, skill

MANIFEST = ".claude-plugin/plugin.json"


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
def test_a_plugin_that_claude_code_passes_over_is_not_healthy(
    repo, started, sealed, manifest, at_home, why
):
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
def test_your_own_skill_is_disabled_and_undone_and_loses_nothing(repo, prepared, state):
    prepared(repo, lambda repo: repo.run("init", "--agent", "claude,codex"))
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
