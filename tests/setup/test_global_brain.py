"""`--global`: the user's own brain, and its links in the agents' user folders."""

import json
import shutil

import pytest

from brain_git.setup.global_brain import GlobalWorkspace
from brain_git.write.workspace import Options
from tests.support.sandbox import Sandbox
from tests.support.skills import Registry, skill

PLACE = ".local/share/git-brain"
FOLDERS = (".agents/skills", ".claude/skills")


@pytest.fixture
def home(sealed):
    """The user's home, which is no repository."""
    return Sandbox(sealed)


@pytest.fixture
def team(tmp_path, prepared):
    def publish(registry):
        skills = {f"skills/{name}/SKILL.md": skill(name) for name in ("alpha", "beta")}
        Registry.create(registry.path).commit(skills)

    made = prepared(Registry(tmp_path / "team"), publish)
    made.url = made.path.as_uri()
    return made


@pytest.fixture
def founded(home, prepared):
    """The global brain is there already, with nothing in it."""
    prepared(Sandbox(home / PLACE), lambda _: GlobalWorkspace(home.path, Options()).make())


def linked(home, place=PLACE):
    """The skills that every agent finds, once it is sure that nothing else is there."""
    first, second = (sorted(item.name for item in (home / each).glob("*")) for each in FOLDERS)
    assert first == second
    for link in (home / folder / name for folder in FOLDERS for name in first):
        assert link.resolve(strict=True) == home / place / "skills" / link.name
    return first


def test_only_a_write_with_work_to_do_makes_the_brain(home, team):
    home.git("init", "-q")  # As for dotfiles. It is not the global brain.
    assert home.run("list", "-g", "--json").json == []
    assert home.run("do", "-g", "--dry-run", "install pdf").out == "git brain -g install pdf\n"
    assert home.run("-g", "brain-dir", "--json").json["path"] == str(home / PLACE)
    assert "alpha" in home.run("list", "-g", "--from", team.url).out
    assert "+step 1" in home.run("install", "-g", "alpha", "--from", team.url, "--dry-run").out
    home.run("update", "-g")
    assert "`git brain -g install nope" in home.run("install", "-g", "nope", status=1).err
    for command in ("sync", "install", "doctor", "capabilities", "commit -m Why"):
        assert "no global brain yet" in home.run(*command.split(), "-g", status=1).err
    assert {item.name for item in home.path.iterdir()} <= {".cache", ".git", ".gitconfig"}


def test_the_links_follow_the_brain_on_two_machines(home, team, tmp_path, monkeypatch):
    done = home.run("install", "-g", "alpha", "beta", "--from", team.url, "--json").json
    assert (len(done["tags"]), linked(home)) == (2, ["alpha", "beta"])
    assert home.run("doctor", "-g", "--json").json["findings"] == []
    assert f"`git -C {home / PLACE} remote add" in home.run("sync", "-g", status=1).err
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    home.git("-C", PLACE, "remote", "add", "origin", remote.path)
    home.run("sync", "-g")

    desk = Sandbox(tmp_path / "desk")
    remote.clone(desk / PLACE)
    shutil.copy(home / ".gitconfig", desk.path)
    monkeypatch.setenv("HOME", str(desk.path))
    assert "no link at ~/.claude/skills/alpha" in desk.run("doctor", "-g").out
    desk.run("install", "-g")
    desk.replace(".claude/skills/alpha/SKILL.md", "step 12", "my step")
    assert "edits to skills stay here" in desk.run("sync", "-g").err
    desk.run("commit", "-g", "-m", "My way")
    desk.run("disable", "-g", "beta")
    assert linked(desk) == ["alpha"]
    desk.run("sync", "-g")

    monkeypatch.setenv("HOME", str(home.path))
    home.run("sync", "-g")
    assert linked(home) == ["alpha"]
    assert "my step" in home.read(".agents/skills/alpha/SKILL.md")
    home.run("undo", "-g")
    assert linked(home) == ["alpha", "beta"]
    home.run("uninstall", "alpha", cwd=PLACE)
    assert linked(home) == ["beta"]
    (home / PLACE).rename(home / "moved")
    monkeypatch.setenv("GIT_BRAIN_GLOBAL", "~/moved")
    home.run("install", "-g")
    assert linked(home, "moved") == ["beta"]


def test_what_others_made_is_never_replaced(home, team, monkeypatch):
    home.write(f"{PLACE}/notes.txt", "Mine.")
    assert "in the way" in home.run("install", "-g", "alpha", "--from", team.url, status=1).err
    shutil.rmtree(home / PLACE)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    home.write("work/skills/alpha/SKILL.md", "Mine.")
    assert "--adopt" in home.run("install", "-g", "alpha", "--from", team.url, status=1).err
    home.run("install", "-g", "beta", "--from", team.url)
    home.run("disable", "-g", "beta")
    (home / "work/skills/beta").symlink_to("alpha")
    assert "~/work/skills/beta hides the global skill" in home.run("enable", "-g", "beta").err
    home.run("uninstall", "-g", "beta")
    assert home.read("work/skills/alpha/SKILL.md") == home.read("work/skills/beta/SKILL.md")
    assert home.read("work/skills/beta/SKILL.md") == "Mine."


def test_it_works_inside_a_projects_commit_hook(home, repo, team, monkeypatch):
    before = repo.state()
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(repo / ".git"))
        hook.setenv("GIT_INDEX_FILE", ".git/index")
        repo.run("install", "-g", "alpha", "--from", "../team")
        hook.setenv("GIT_INDEX_FILE", str(home / PLACE / ".git/index"))
        assert "commit hook" in repo.run("disable", "-g", "alpha", status=1).err
    assert (linked(home), repo.state()) == (["alpha"], before)


def test_the_users_skills_move_in(home, team):
    entry = {"sourceType": "git", "sourceUrl": team.url, "skillPath": "skills/alpha/SKILL.md"}
    home.write(".agents/.skill-lock.json", json.dumps({"skills": {"alpha": entry, "gone": entry}}))
    home.write(".agents/skills/alpha/SKILL.md", skill("alpha").replace("step 12", "my step"))
    home.write(".agents/skills/alpha/.env", "KEY=1\n")
    for folder in (".claude/skills", ".cursor/skills"):
        home.write(f"{folder}/own/SKILL.md", skill("own"))
    home.write(".copilot/skills/own/SKILL.md", "Another.")
    (home / ".claude/skills/alpha").symlink_to("../../.agents/skills/alpha")
    team.change("alpha", "step 1\n", "step one\n")

    home.run("install", "-g", "alpha", "own", "--adopt", status=1)  # No source has `own`.
    assert (home / ".claude/skills/alpha").resolve(strict=True) == home / ".agents/skills/alpha"
    assert home.read(".cursor/skills/own/SKILL.md") == skill("own")

    home.run("install", "-g", "--adopt")
    home.run("update", "-g")
    assert linked(home) == ["alpha", "own"]
    merged = home.read(".claude/skills/alpha/SKILL.md")
    assert ("step one" in merged, "my step" in merged) == (True, True)
    assert home.read(".claude/skills/alpha/.env") == "KEY=1\n"
    assert home.read(".copilot/skills/own/SKILL.md") == "Another."
    brain = Sandbox(home / PLACE)
    assert (brain.status, brain.git("ls-files", "*.env")) == ([], "")


def test_undo_moves_the_users_skills_back_out(home, team, founded):
    entry = {"sourceType": "git", "sourceUrl": team.url, "skillPath": "skills/alpha/SKILL.md"}
    home.write(".agents/.skill-lock.json", json.dumps({"skills": {"alpha": entry}}))
    files = {
        ".agents/skills/alpha/SKILL.md": skill("alpha") + "mine\n",
        ".agents/skills/alpha/.env": "KEY=1\n",
        ".claude/skills/own/SKILL.md": skill("own"),
    }
    for path, text in files.items():
        home.write(path, text)
    (home / ".claude/skills/alpha").symlink_to("../../.agents/skills/alpha")
    home.run("install", "-g", "--adopt")

    assert "own is back in ~/.claude/skills/own" in home.run("undo", "-g").err
    home.run("undo", "-g")

    assert {path: home.read(path) for path in files} == files
    assert (home / ".claude/skills/alpha").resolve() == home / ".agents/skills/alpha"
    assert [item.name for item in (home / PLACE / "skills").iterdir()] == [".gitkeep"]


def test_what_was_ignored_in_a_user_folder_stays_out_of_git(home, founded):
    home.git("init", "-q")  # As for dotfiles.
    home.write(".gitignore", "session.json\n")
    private = {"session.json": "one\n", "cache/token": "two\n", ".env": "three\n"}
    for path, text in {"SKILL.md": skill("own"), ".gitignore": "cache/\n", **private}.items():
        home.write(f".claude/skills/own/{path}", text)
    home.run("install", "-g", "--adopt")
    brain = Sandbox(home / PLACE)
    stored = brain.git("cat-file", "--batch-all-objects", "--batch-check")
    assert (linked(home), brain.status) == (["own"], [])
    for path, text in private.items():
        assert home.read(f".agents/skills/own/{path}") == text
        assert brain.git("hash-object", f"skills/own/{path}") not in stored


def test_a_copy_of_what_the_brain_has_gives_way_to_a_link(home, team, founded):
    home.run("install", "-g", "alpha", "--from", team.url)
    (home / ".claude/skills/alpha").unlink()
    home.write(".claude/skills/alpha/SKILL.md", skill("alpha"))
    home.write(".claude/skills/alpha/.env", "KEY=1\n")
    assert "hides" not in home.run("install", "-g", "--adopt").err
    assert (linked(home), home.read(".agents/skills/alpha/.env")) == (["alpha"], "KEY=1\n")


def test_a_link_that_cannot_be_made_leaves_nothing_installed(home, team, founded):
    home.run("install", "-g", "alpha", "--from", team.url)
    before = Sandbox(home / PLACE).state()
    shutil.rmtree(home / ".claude/skills")
    home.write(".claude/skills", "A file.")
    assert "cannot link" in home.run("install", "-g", "beta", "--from", team.url, status=1).err
    assert Sandbox(home / PLACE).state() == before
    assert [item.name for item in (home / ".agents/skills").iterdir()] == ["alpha"]


def test_a_move_neither_starts_hooks_nor_breaks_links(home, founded):
    home.write(".agents/skills/tool/.claude-plugin/plugin.json", '{"name": "tool"}')
    home.write(".agents/skills/tool/.mcp.json", '{"db": {"command": "serve"}}')
    home.write(".agents/skills/own/SKILL.md", skill("own"))
    (home / ".agents/skills/own/notes.md").symlink_to("../../notes.md")
    said = home.run("install", "-g", "--adopt", status=1).err
    assert ("--allow-run" in said, "would break (notes.md)" in said) == (True, True)
    home.run("install", "-g", "--adopt", "--allow-run")
    assert [item.name for item in (home / ".claude/skills").iterdir()] == ["tool"]
