import shutil

import pytest
import yaml

from brain_git.cli import options
from brain_git.skills import builtin
from tests.support.skills import LOCK, MACHINE, SETTINGS, locked, skill, tree

ALPHA = ".claude/skills/alpha"
PARAMETERS = """\
parameters:
  - {name: channel, description: Where to post, required: true}
  - {name: tone, default: "no"}
  - {name: retries, default: 3}
"""


def test_a_file_that_is_only_an_lfs_pointer_is_named(repo, team):
    team.publish("alpha", **{"model.bin": "version https://git-lfs.github.com/spec/v1\n"})
    assert "no content, for model.bin" in repo.run("install", "alpha").err


def test_an_install_is_one_tagged_commit_with_upstreams_tree(repo, team):
    team.write("skills/alpha/run.sh", "#!/bin/sh\n")
    (team / "skills/alpha/run.sh").chmod(0o755)
    (team / "skills/alpha/same.md").symlink_to("SKILL.md")
    commit = team.publish("alpha", **{"logo.png": b"\x89\0\r\n", "dos.txt": "a\r\nb\r\n"})
    repo.git("config", "core.autocrlf", "true")
    before = repo.head

    run = repo.run("install", "alpha", "--json")

    assert repo.git("rev-parse", "HEAD^") == before
    assert tree(repo, ALPHA) == tree(team, "skills/alpha") == locked(repo)["alpha"]["tree"]
    assert run.json["tags"] == repo.git("tag").split() == [f"brain/alpha/1.0.0-{repo.head[:7]}"]
    assert f"Brain-Source: {team.url}@{commit}" in repo.git("log", "-1", "--format=%B")
    assert "alpha brings 1 executable: run.sh" in run.err
    assert repo.status == []
    assert repo.run("list", "--json").json[0]["states"] == []


def test_installing_twice_changes_nothing(repo, team, install_once):
    install_once(repo, "alpha")
    before = repo.state()
    assert "already installed" in repo.run("install", "ALPHA").out
    repo.run("install", "team/alpha")
    assert repo.state() == before


def test_with_no_init_only_the_skill_its_config_and_the_lock_are_made(repo, make_registry):
    make_registry("acme/tools.git", "alpha")
    repo.run("install", "acme/tools/alpha")
    assert repo.changed() == [f"{ALPHA}/SKILL.md", "brain/wiki/skills/alpha.yaml", LOCK]
    assert locked(repo)["alpha"]["source"] == "acme/tools"


def test_with_no_registry_the_error_shows_an_example(repo):
    assert "--from anthropics/skills" in repo.run("install", "pdf", status=1).err


def test_an_unknown_skill_lists_the_nearest_and_what_is_available(repo, team):
    err = repo.run("install", "beta", "alpah", status=1).err
    assert "did you mean alpha" in err
    assert "available: alpha, beta, gamma" in err
    assert not (repo / LOCK).exists()


@pytest.mark.parametrize("spec", ["../x", "/x", "a/b/c/d", "x@", "index", ".git", "x@--all"])
def test_a_spec_that_is_no_name_is_wrong_usage(repo, team, spec):
    repo.run("install", spec.replace("x@", "alpha@"), status=2)


def test_a_capability_blocks_until_declared_and_dependencies_join_the_commit(repo, team):
    team.publish("alpha", "depends: [beta]\nrequires:\n  capabilities: [web]")
    team.publish("beta", "requires:\n  skills: [gamma, alpha]\n  services: [tmux]")
    before = repo.state()
    assert f"`capabilities: [web]` to {MACHINE}" in repo.run("install", "alpha", status=1).err
    assert repo.state() == before

    repo.write(MACHINE, "capabilities: [web]\nservices:\n  tmux: false\n")
    assert "alpha depends on beta: beta requires tmux" in repo.run("install", "alpha", status=1).err

    repo.replace(MACHINE, "false", "true")
    assert len(repo.run("install", "alpha", "--json").json["tags"]) == 3
    assert list(locked(repo)) == ["alpha", "beta", "gamma"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"], ids=["crlf", "cr"])
def test_a_header_counts_however_it_was_saved(repo, team, newline):
    text = "\ufeff\n" + skill("alpha", "Requires:\n  Capabilities: web, docker")
    team.commit({"skills/alpha/SKILL.md": text.replace("\n", newline)})
    assert "requires web, docker" in repo.run("install", "alpha", status=1).err


def test_a_missing_env_key_warns_and_no_value_is_printed(repo, team):
    team.publish("alpha", 'requires:\n  env: [SET_KEY, EMPTY_KEY, NO_KEY, "{SITE}_URL"]')
    repo.write(".env", "\ufeffexport SET_KEY=hunter2\r\nEMPTY_KEY=\r\n# NO_KEY=1\r\nBLOG_URL=x\r\n")
    run = repo.run("install", "alpha", "--json")
    assert run.json["skills"][0]["missing_env"] == ["EMPTY_KEY", "NO_KEY"]
    assert "NO_KEY is not set" in run.err
    assert "hunter2" not in run.text + repo.run("info", "alpha").text


def test_all_installs_what_it_can_and_names_the_rest(repo, team):
    team.publish("alpha", 'min_brain: "7.0"')
    team.publish("beta", "engines: [cursor]")
    team.publish("delta", "depends: [alpha]")
    team.publish("gamma", 'min_brain: "5.10"\nengines: [Claude Code]')
    repo.run("install", "gamma", "beta", status=1)
    assert not (repo / LOCK).exists()

    run = repo.run("install", "--all", "--json", status=1)

    assert [problem["name"] for problem in run.json["skipped"]] == ["alpha", "beta", "delta"]
    assert "protocol 7.0" in run.err
    assert list(locked(repo)) == ["gamma"]


def test_parameters_get_defaults_and_required_ones_are_reported(repo, team):
    team.publish("alpha", PARAMETERS, **{"POSTINSTALL.md": "Run \x1b[2J`touch ran`\n"})
    run = repo.run("install", "alpha")
    config = yaml.safe_load(repo.read("brain/wiki/skills/alpha.yaml"))
    assert config == {"channel": "", "tone": "no", "retries": 3}
    assert "git brain config alpha channel VALUE" in run.err
    assert "`touch ran`" in run.out
    assert "\x1b" not in run.out


def test_required_parameters_are_given_or_asked_for(repo, team, monkeypatch):
    team.publish("alpha", PARAMETERS)
    team.publish("beta", PARAMETERS)
    monkeypatch.setattr(options, "can_ask", lambda: True)
    repo.run("install", "alpha", "beta", "--set", "alpha.channel=#a: b=c", stdin="general\n")
    assert repo.library.skills.config("alpha")["channel"] == "#a: b=c"
    assert repo.library.skills.config("beta")["channel"] == "general"


def test_a_name_in_two_registries_overwrites_nothing(repo, team, make_registry):
    other = make_registry("other", "alpha")
    other.change("alpha", "step 1\n", "other\n")
    repo.run("registry", "add", "other", other.url)
    assert "taken from team, not other" in repo.run("install", "alpha").err
    err = repo.run("install", "other/alpha", status=1).err
    assert "from team, so other's is not" in err
    assert tree(repo, ALPHA) == tree(team, "skills/alpha")


def test_a_hand_written_folder_is_kept_and_can_be_adopted(repo, team):
    mine = skill("alpha").replace("step 1\n", "mine\n")
    repo.write(f"{ALPHA}/SKILL.md", mine)
    err = repo.run("install", "alpha", status=1).err
    assert f"{ALPHA} is already there, so alpha of team" in err

    repo.run("install", "alpha", "--adopt")
    assert (repo.read(f"{ALPHA}/SKILL.md"), repo.status) == (mine, [])
    team.change("alpha", "step 12", "theirs")
    repo.run("update")
    assert repo.read(f"{ALPHA}/SKILL.md") == mine.replace("step 12", "theirs")


def test_another_tools_entry_is_adopted_with_its_other_keys(repo, team):
    old = "type: index\ninstalled:\n  alpha:\n    source: team\n    version: 1.10\n    by: editor\n"
    repo.commit({LOCK: old, f"{ALPHA}/SKILL.md": skill("alpha", version="0.9")})
    assert repo.run("list", "--json").json[0]["version"] == "1.10"
    assert "--adopt" in repo.run("update", status=1).err
    repo.run("install", "alpha", "--adopt")
    assert locked(repo)["alpha"]["by"] == "editor"
    assert "type: index" in repo.read(LOCK)


@pytest.mark.parametrize("link", ["symlink", "copy"])
def test_each_agent_sees_the_skill_until_it_is_uninstalled(repo, team, link):
    repo.commit({SETTINGS: repo.read(SETTINGS) + f"agents: [claude, codex]\nlink: {link}\n"})
    before = tree(repo, "")
    repo.run("install", "alpha")
    team.change("alpha", "step 1\n", "new\n")
    repo.run("update")
    assert "new\n" in repo.read(".agents/skills/alpha/SKILL.md")
    assert (repo / ".agents/skills/alpha").is_symlink() == (link == "symlink")
    repo.run("uninstall", "alpha", "--purge")
    assert (tree(repo, ""), repo.status) == (before, [])


def test_a_personal_brain_keeps_skills_in_its_own_folder(personal, make_registry):
    personal.commit({"skills/README.md": "Ours\n"})
    personal.run("install", "alpha", "--from", make_registry("team", "alpha").url)
    assert str((personal / ALPHA).readlink()) == "../../skills/alpha"
    assert "wiki/skills/index.yaml" in personal.changed()


def test_bare_install_restores_ignored_skills_at_the_locked_commit(repo, team, sealed, tmp_path):
    repo.commit({".gitignore": ".claude/\n"})
    assert repo.run("install", "alpha", "--json").json["tags"]
    assert f"{ALPHA}/SKILL.md" not in repo.changed()
    team.change("alpha", "step 1\n", "later\n")
    clone = repo.clone(tmp_path / "clone")
    shutil.rmtree(sealed / ".cache")

    clone.run("install")

    assert clone.read(f"{ALPHA}/SKILL.md") == skill("alpha")
    assert (clone.head, clone.status) == (repo.head, [])
    assert (clone / ".git/hooks/pre-commit").exists()


def test_a_file_that_git_ignores_is_restored_and_is_no_local_deletion(repo, team, tmp_path):
    repo.commit({".gitignore": "*.pdf\n"})
    team.publish("alpha", **{"guide.pdf": "one"})
    repo.run("install", "alpha")
    clone = repo.clone(tmp_path / "clone")
    assert "UP TO DATE" in clone.run("diff").out
    clone.run("install")
    assert clone.read(f"{ALPHA}/guide.pdf") == "one"


@pytest.mark.parametrize("flag", ["--dry-run", "--no-commit"])
def test_refs_stay_put_when_asked(repo, team, flag):
    refs = repo.state()[0]
    repo.run("install", "alpha", flag)
    assert repo.state()[0] == refs
    assert (repo / ALPHA).exists() == (flag == "--no-commit")


def test_a_built_in_skill_installs_once_and_as_the_command_would(repo):
    repo.commit({SETTINGS: "agents: [codex]\n"})
    workspace = repo.library._workspace
    commits = [
        workspace.write(lambda view: builtin.install_change(view, "git-brain")).commit
        for _ in range(2)
    ]
    assert commits == [repo.head, None]
    assert (repo / ".agents/skills/git-brain/SKILL.md").is_file()
    first = tree(repo, "")
    repo.run("uninstall", "git-brain", "--purge")
    repo.run("install", "git-brain", "--offline")
    assert tree(repo, "") == first


def test_a_killed_install_is_finished_by_the_next_command(repo, team):
    team.publish("alpha", **{f"{number}.md": str(number) for number in range(5)})
    # Git runs this filter halfway through the checkout. It kills the install, and that git.
    repo.git("config", "filter.kill.smudge", '[ -z "$INSTALL" ] || kill -9 $INSTALL $PPID; cat')
    repo.git("config", "filter.kill.clean", "cat")
    repo.commit({".gitattributes": "3.md filter=kill\n"})
    script = """\
import os, brain_git
os.environ["INSTALL"] = str(os.getpid())
brain_git.Brain().skills.install("alpha")
"""
    repo.process("python", "-c", script, status=-9)
    assert ((repo / ALPHA / "2.md").exists(), (repo / ALPHA / "4.md").exists()) == (True, False)
    repo.run("install", "alpha")
    assert repo.run("list", "--json").json[0]["states"] == []
    assert (tree(repo, ALPHA), repo.status) == (tree(team, "skills/alpha"), [])


@pytest.mark.parametrize("flags", [[], ["--adopt"]])
def test_what_cannot_be_adopted_is_named_with_the_way_out(repo, team, flags):
    repo.write(".agents/skills/alpha/SKILL.md", skill("alpha"))
    repo.git("init", "-q", ".claude/skills/beta")
    (repo / ".claude/skills/alpha").symlink_to("../../.agents/skills/alpha")

    assert "pass --adopt" in repo.run("install", "alpha", status=1).err
    assert "move its .git folder" in repo.run("install", "beta", *flags, status=1).err


def test_adopting_a_copy_that_differs_says_how_to_take_upstreams(repo, team):
    repo.write(".claude/skills/alpha/SKILL.md", skill("alpha", version="0.9.0"))
    assert "update alpha --force" in repo.run("install", "alpha", "--adopt").err


def test_a_source_alone_points_to_its_listing(repo, team):
    team.publish("alpha")
    team.publish("beta")
    refused = repo.run("install", "--from", str(team / "."), status=2).err
    assert "alpha, beta" in refused
    assert "git brain list --from SOURCE" in refused
