import json
import os

import pytest

from brain_git.git import cache
from brain_git.skills.formats import npx_lock
from tests.support.skills import locked, skill, tree

SHARED, ALPHA = ".agents/skills/alpha", ".claude/skills/alpha"


def as_npx_skills_leaves_it(repo, source, text, **fields):
    entry = {"source": source, "sourceType": "github", "skillPath": "skills/alpha/SKILL.md"}
    lock = json.dumps({"version": 1, "skills": {"alpha": entry | fields}}, indent=2)
    (repo / ".claude/skills").mkdir(parents=True, exist_ok=True)
    (repo / ALPHA).symlink_to(f"../../{SHARED}")
    saved = "\ufeff" + lock.replace("\n", "\r\n")
    repo.commit({f"{SHARED}/SKILL.md": text, "skills-lock.json": saved, ".gitignore": ".env\n"})


@pytest.mark.parametrize("after_init", [False, True])
def test_one_command_moves_in_and_updates_keep_the_real_edit(repo, make_registry, after_init):
    up = make_registry("acme/tools.git")
    old = up.publish("alpha", **{"metadata.json": "{}"})
    up.git("tag", "v1")
    up.change("alpha", "step 12\n", "upstream\n")
    edited = skill("alpha").replace("step 1\n", "mine\n")
    as_npx_skills_leaves_it(repo, "acme/tools", edited, ref="v1")
    repo.write(f"{SHARED}/.env", "KEY=1\n")
    if after_init:
        repo.run("init")

    [report] = repo.run("install", "--adopt", "--json").json["skills"]

    assert (report["commit"], report["local_edits"]) == (old, ["SKILL.md"])
    assert repo.status == []
    assert repo.read(f"{ALPHA}/.env") == "KEY=1\n"
    assert ".env" not in repo.git("ls-files")
    assert repo.run("install", "--adopt", "--json").json["skills"] == []
    repo.run("update")
    for place in (ALPHA, SHARED):
        assert repo.read(f"{place}/SKILL.md") == edited.replace("step 12\n", "upstream\n")


def test_the_other_tools_digest_settles_which_version_was_edited(repo, make_registry):
    up = make_registry("acme/tools.git", "alpha")
    first = up.head
    up.change("alpha", "step 1\n", "same\n")
    digest = npx_lock.digest({"SKILL.md": skill("alpha").encode()})
    text = skill("alpha").replace("step 1\n", "same\n") + "mine\n"
    as_npx_skills_leaves_it(repo, "acme/tools", text, computedHash=digest)
    repo.commit({".windsurf/skills/alpha/SKILL.md": text})
    before = repo.git("rev-parse", "HEAD^{tree}")
    repo.run("install", "--adopt")
    assert locked(repo)["alpha"]["commit"] == first

    repo.run("undo")
    assert (repo.git("rev-parse", "HEAD^{tree}"), repo.status) == (before, [])


@pytest.mark.parametrize("how", ["committed", "untracked", "ignored"])
def test_undo_gives_the_folder_back_as_it_was(repo, make_registry, prepared, how):
    make_registry("acme/tools.git", "alpha")
    prepared(repo, lambda repo: as_npx_skills_leaves_it(repo, "acme/tools", skill("alpha")))
    if how != "committed":
        repo.git("rm", "-qr", "--cached", SHARED, ALPHA)
        repo.git("commit", "-qm", "Untrack")
    text = skill("alpha") + "mine\n" * (how != "ignored")
    repo.write(f"{SHARED}/SKILL.md", text)
    repo.write(f"{SHARED}/.env", "KEY=1\n")
    repo.write(".gitignore", ".env\n" + ".agents/\n.claude/skills/\n" * (how == "ignored"))
    before = repo.status
    repo.run("install", "--adopt")
    assert bool(repo.git("ls-files", ".agents", ".claude")) == (how != "ignored")

    assert f"alpha is back in {SHARED}" in repo.run("undo").err

    assert ((repo / ALPHA).resolve(), repo.status) == (repo / SHARED, before)
    assert (repo.read(f"{SHARED}/SKILL.md"), repo.read(f"{SHARED}/.env")) == (text, "KEY=1\n")


def objects(repo):
    return repo.git("cat-file", "--batch-all-objects", "--batch-check")


@pytest.mark.parametrize("rule", [".agents/skills/*/.auth/", ".agents/"])
def test_what_git_ignored_stays_ignored_and_unstored(repo, team, rule):
    team.publish("alpha", **{".env": "KEY=\n"})
    private = {".auth/my state[1].json": "cookie\n", ".env": "KEY=mine\n"}
    private |= {"SKILL.md": skill("alpha") + "mine\n"} if rule == ".agents/" else {}
    for path, text in {"SKILL.md": skill("alpha"), **private}.items():
        repo.write(f"{SHARED}/{path}", text)
    repo.commit({".gitignore": f"{rule}\n{SHARED}/.env\n"})
    (repo / SHARED / ".env").chmod(0o600)
    ids = [repo.git("hash-object", f"{SHARED}/{path}") for path in private]

    for command, folder in (("install --adopt", ALPHA), ("undo", SHARED)):
        repo.run(*command.split())
        assert not (repo / folder).is_symlink()
        assert {path: repo.read(f"{folder}/{path}") for path in private} == private
        assert os.name != "posix" or (repo / folder / ".env").stat().st_mode & 0o777 == 0o600
        repo.write(f"{folder}/.auth/later", "cookie\n")
        assert repo.status == []
        stored = objects(repo)
        assert [oid for oid in ids if oid in stored] == []


def test_an_ignore_pattern_still_covers_files_made_after_the_move(repo, team):
    repo.commit(
        {
            f"{SHARED}/SKILL.md": skill("alpha"),
            ".gitignore": f"\ufeff/{SHARED}/*.key \r\n!/{SHARED}/public.key\r\n/other/*.md\r\n",
            ".agents/.gitignore": "*.log\nskills/**/out/\n",
        }
    )
    repo.write(f"{SHARED}/a.key", "secret\n")
    repo.run("install", "--adopt")

    shown = ["deep/c.key", "notes.md", "public.key"]
    for path in ["b.key", "deep/run.log", "deep/out/file", *shown]:
        repo.write(f"{ALPHA}/{path}", "later\n")
    untracked = repo.git("ls-files", "--others", "--exclude-standard").split()
    assert untracked == [f"{ALPHA}/{path}" for path in shown]


def test_a_forced_uninstall_stores_no_private_file(repo, install_once):
    install_once(repo, "alpha")
    repo.write(f"{ALPHA}/.auth/.env", "KEY=mine\n")
    private = repo.git("hash-object", f"{ALPHA}/.auth/.env")
    repo.run("uninstall", "alpha", "--force")
    assert ((repo / ALPHA).exists(), private in objects(repo)) == (False, False)


def test_an_ignored_copy_does_not_hide_a_committed_skill(repo, team):
    for folder in (SHARED, ".windsurf/skills/alpha"):
        repo.write(f"{folder}/SKILL.md", skill("alpha"))
        repo.write(f"{folder}/.env", "KEY=1\n")
    repo.commit({".gitignore": ".windsurf/\n.env\n"})
    repo.run("install", "--adopt")
    assert repo.git("ls-files", ".claude") == f"{ALPHA}/SKILL.md"
    assert repo.read(".windsurf/skills/alpha/.env") == "KEY=1\n"


def test_an_ignored_skill_stays_ignored_while_it_is_disabled(repo, team):
    repo.commit({".gitignore": f"{ALPHA}/\n"})
    repo.run("install", "alpha")
    for command in ("disable", "enable"):
        repo.run(command, "alpha")
        assert ("SKILL.md" in repo.git("ls-files"), repo.status) == (False, [])


@pytest.mark.parametrize("sign", ["AGENTS.md", ".codex/config.toml"])
def test_codex_is_served_without_init(repo, sign, install_once):
    install_once(repo, "alpha")
    repo.commit({sign: ""})
    assert "cannot see alpha" in repo.run("doctor").out
    repo.run("install", "beta")
    assert repo.read(".agents/skills/beta/SKILL.md") == skill("beta")


def test_a_half_made_cache_is_made_anew(repo, team, sealed):
    repo.write(f"{SHARED}/SKILL.md", skill("alpha") + "mine\n")
    repo.run("install", "--adopt", "--dry-run")
    [stored] = sealed.glob("**/git-brain/git/*/.git/objects")
    cache.remove(stored)
    assert repo.run("install", "--adopt", "--json").json["commit"]


def test_an_old_copy_is_no_edit_and_ones_own_skill_is_left(repo, team):
    team.change("alpha", "step 1\n", "new\n")
    repo.commit({f"{ALPHA}/SKILL.md": skill("alpha"), ".claude/skills/own/SKILL.md": skill("own")})
    assert "no known source has them: own" in repo.run("install", "--adopt").err
    repo.run("update")
    assert tree(repo, ALPHA) == tree(team, "skills/alpha")


def test_nothing_to_adopt_and_a_broken_lock_are_named(repo):
    assert "nothing to adopt" in repo.run("install", "--adopt", status=1).err
    repo.write("skills-lock.json", '{"skills": ')
    assert "skills-lock.json:1" in repo.run("install", "--adopt", status=1).err
