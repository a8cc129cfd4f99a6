import json

import pytest

from brain_git.formats import npx_lock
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
def test_undo_gives_the_folder_back_as_it_was(repo, make_registry, how):
    make_registry("acme/tools.git", "alpha")
    as_npx_skills_leaves_it(repo, "acme/tools", skill("alpha"))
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
