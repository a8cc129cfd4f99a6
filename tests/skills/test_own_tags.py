import shlex

import pytest

from tests.support.skills import skill


@pytest.mark.parametrize("mode", ["public", "hidden"])
def test_an_update_goes_back_to_one_of_the_brains_tags(repo, team, mode):
    repo.git("config", "brain.tags", mode)
    [first] = repo.run("install", "alpha", "--json").json["tags"]
    team.change("alpha", "step 2\n", "better\n")
    repo.run("update")
    repo.run("install", "beta")

    refusal = repo.run("update", "beta", "--to", first, status=1).err
    assert f"beta was not installed at {first}" in refusal
    _git, *listing = shlex.split(refusal.split("`")[1])
    assert first in repo.git(*listing).split()

    repo.run("update", "alpha", "--to", first)
    assert repo.read(".claude/skills/alpha/SKILL.md") == skill("alpha")
