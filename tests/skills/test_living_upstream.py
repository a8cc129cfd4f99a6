import json
import shutil

import pytest

from brain_git.git.entries import FILE as MODE
from brain_git.git.trees import File
from brain_git.skills import lfs, merging
from tests.support.skills import locked, skill

FILE = ".claude/skills/alpha/SKILL.md"
RULE = "\nOur rule.\n"


def draft(name, rewritten):
    """A skill of twenty lines, of which the first few say something else."""
    lines = [f"Ask reviewer {number} about wave {number}.\n" for number in range(rewritten)]
    lines += [f"Write part {number} of the plan down.\n" for number in range(rewritten, 20)]
    return f"---\nname: {name}\ndescription: Plans\n---\n\n" + "".join(lines)


def rewrite_and_move(registry, old, new):
    """Rewrite a skill in steps that git can follow, with a rename after the second."""
    folder = old
    for rewritten in (5, 10, 15, 20):
        if rewritten == 15:
            registry.git("mv", old, new)
            folder = new
        registry.commit({f"{folder}/SKILL.md": draft(folder.rpartition("/")[2], rewritten)})


def test_a_rewritten_skill_is_followed_through_a_merged_branch(repo, team, sealed):
    team.commit({"skills/alpha/SKILL.md": draft("alpha", 0)})
    repo.run("install", "alpha")
    repo.commit({FILE: draft("alpha", 0) + RULE})
    team.git("switch", "-qc", "work")
    rewrite_and_move(team, "skills/alpha", "skills/plan")
    team.git("switch", "-q", "-")
    team.git("merge", "-q", "--no-ff", "-m", "Merge", "work")
    team.git("mv", "skills/plan", "plan")
    team.git("mv", "plan", "skills/roadmap")
    team.commit()
    shutil.rmtree(sealed / ".cache")

    news = repo.run("whats-new", "--json").json
    assert [row["name"] for row in news["updates"]] == ["alpha"]
    assert "plan" not in [row["name"] for row in news["new"]]
    assert "both were kept" in repo.run("update").err
    assert repo.read(FILE) == draft("plan", 20).replace("name: plan", "name: alpha") + RULE
    assert locked(repo)["alpha"]["path"] == "skills/roadmap"
    offers = repo.run("list", "--available", "--json").json
    assert [row["name"] for row in offers if row["installed"]] == ["plan"]


def test_the_user_names_the_successor_that_history_cannot(repo, team, install_once):
    install_once(repo, "alpha")
    repo.commit({FILE: skill("alpha") + RULE})
    team.git("rm", "-rq", "skills/alpha")
    team.commit({"skills/plan/SKILL.md": draft("plan", 0)})
    assert "update alpha --follow NAME" in repo.run("update", status=1).err
    repo.run("update", "alpha", "--follow", "plan")
    team.commit({"skills/plan/SKILL.md": draft("plan", 1)})
    repo.run("update")
    assert repo.read(FILE) == draft("plan", 1).replace("name: plan", "name: alpha") + RULE


def test_edits_follow_a_renamed_plugin_and_its_renamed_skill(repo, team):
    team.commit(
        {
            "kit/.claude-plugin/plugin.json": json.dumps({"name": "kit"}),
            "kit/agents/helper.md": "Help.\n",
            "kit/skills/old/SKILL.md": draft("old", 0),
        }
    )
    repo.run("install", "kit")
    skills = ".claude/skills/kit/skills"
    repo.commit({f"{skills}/old/SKILL.md": draft("old", 0) + RULE, f"{skills}/old/my.md": "Mine\n"})
    rewrite_and_move(team, "kit/skills/old", "kit/skills/new")
    team.git("mv", "kit", "box")
    team.commit({"box/.claude-plugin/plugin.json": json.dumps({"name": "box"})})
    repo.run("update")
    assert repo.read(f"{skills}/new/SKILL.md") == draft("new", 20) + RULE
    assert repo.read(f"{skills}/new/my.md") == "Mine\n"
    assert not (repo / skills / "old").exists()
    assert repo.status == []


def files(texts):
    return {path: File.of(MODE, text.encode()) for path, text in texts.items()}


def test_ours_keeps_a_dropped_skill_of_a_plugin_whole():
    base = {"skills/a/SKILL.md": "A\n", "skills/a/run.sh": "run\n"}
    local = files(base | {"skills/a/SKILL.md": "Mine\n"})
    assert merging.merge_skill(files(base), local, {}, "ours").files == local
    assert merging.merge_skill(files(base), local, {}, "theirs").files == {}


@pytest.mark.parametrize(
    ("path", "around", "ours", "theirs", "both"),
    [
        ("a.md", "A\n{}B\n", "- mine\n", "- new\n", "- new\n- mine\n"),
        ("a.md", "A\r\n{}", "mine\r\n", "new\r\n", "new\r\nmine\r\n"),
        ("a.md", "A{}", "\nmine", "\nnew", "\nnew\nmine\n"),
        ("a.md", "A\n{}", "- mine\n", "\n# New\n", "- mine\n\n# New\n"),
        ("a.md", "A\n{}", "\n# Mine\n", "- new\n", "- new\n\n# Mine\n"),
        ("a.md", "A\n{}", "mine\n", "new\nmine\nmore\n", "new\nmine\nmore\n"),
        ("a.md", "---\nname: a\n{}---\nA\n", "model: x\n", "model: y\n", None),
        ("a.md", "{}A\n", "---\na: x\n---\n", "---\na: y\n---\n", None),
        ("a.md", "```\ncd a\n{}```\n", "cd b\n", "rm *\n", None),
        ("a.sh", "cd a\n{}", "cd b\n", "rm *\n", None),
    ],
)
def test_two_additions_are_kept_only_in_prose(path, around, ours, theirs, both):
    sides = [files({path: around.format(added)}) for added in ("", ours, theirs)]
    outcome = merging.merge_skill(*sides, None)
    assert bool(outcome.conflicts) == (both is None)
    if both:
        assert outcome.files[path].read().decode() == around.format(both)


def test_what_a_skill_calls_comes_along_or_is_named(repo, team):
    team.commit(
        {
            "kit/.claude-plugin/plugin.json": json.dumps({"name": "kit"}),
            "kit/agents/review/checker.md": "Check.\n",
            "kit/skills/ask/SKILL.md": skill("ask") + "Run /beta, then the `checker` agent. gamma",
            "kit/skills/spawn/SKILL.md": skill("spawn") + "Spawn kit:review:checker.",
        }
    )
    err = repo.run("install", "ask").err
    assert "called by ask: run `git brain install beta`" in err
    assert "called by ask: the agent checker" in err
    assert "comes with its plugin kit" in repo.run("install", "spawn").err


def test_long_output_is_cut_and_says_how_to_get_the_rest(repo, team):
    team.commit({f"skills/s{number}/SKILL.md": skill(f"s{number}") for number in range(40)})
    for command, way in ("whats-new", "list --available"), ("install --all --dry-run", "--full"):
        out = repo.run(*command.split()).out
        assert out.count("\n") < 30
        assert way in out
    assert "+name: s39" in repo.run("install", "--all", "--dry-run", "--full").out


def test_a_skill_that_is_too_deep_is_refused(repo, team):
    team.publish("alpha", **{"d/" * 51 + "f": "x"})
    assert "limit of 50 folders" in repo.run("install", "alpha", status=1).err


def test_lfs_is_kept_from_a_pointer(repo, team):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{1:064}\nsize 5\n"
    published = {".gitattributes": "*.bin filter=lfs", "a [1].bin": pointer}
    team.publish("alpha", **published)
    repo.run("install", "alpha")
    assert repo.git("check-attr", "filter", ".claude/skills/alpha/a [1].bin").endswith("specified")
    assert lfs.as_published(lfs.exempted(files(published), published)) == files(published)


@pytest.mark.parametrize(("folder", "status"), [("skills", 0), ("others", 1)])
def test_a_rewritten_skill_is_followed_only_to_where_its_siblings_went(
    brain, tmp_path, folder, status
):
    def publish(parent, name, body):
        file = tmp_path / "plain" / parent / name / "SKILL.md"
        file.parent.mkdir(parents=True)
        file.write_text(f"---\nname: {name}\ndescription: Helps.\n---\n{body}\n")

    publish("old/skills", "branch", "Name it well.")
    publish("old/skills", "commit", "Say why.")
    brain.run("install", "branch", "commit", "--from", tmp_path / "plain")
    shutil.rmtree(tmp_path / "plain/old")
    publish("skills", "branch", "Name it well.")
    publish(folder, "commit", "All new words.")
    brain.run("update", status=status)
    assert ("All new" in brain.read(".claude/skills/commit/SKILL.md")) == (status == 0)
