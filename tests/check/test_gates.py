"""The same check in the commit hook and in CI."""

import json

import pytest

from brain_git.git.repository import global_folder
from tests.support.hooks import commit, install
from tests.support.sandbox import Sandbox

REASON = "A sleeping job holds its lock."
TWICE = "def retry(job):\n    return attempt(job, times=2)\n"
TEN_TIMES = TWICE.replace("2", "10")


@pytest.fixture
def ruled(brain, prepared):
    def add_rule(brain):
        brain.commit({"src/jobs.py": TWICE})
        brain.create_page("no-sleep", REASON, "--forbid", "sleep($$$)")

    return prepared(brain, add_rule)


def test_the_hook_stops_a_broken_rule_and_warns_of_an_unannounced_revert(ruled):
    install(ruled)
    ruled.write("src/jobs.py", TWICE + "sleep(1)\n")
    for no_time in ("0.000001", "soon"):
        ruled.git("config", "brain.checkSeconds", no_time)
        said = commit(ruled, "-a", status=1).err
        assert "src/jobs.py:3: fail" in said and REASON in said
    ruled.git("config", "brain.checkSeconds", "60")
    ruled.commit({"src/jobs.py": TEN_TIMES}, "Try ten times")
    ruled.write("src/jobs.py", TWICE)
    assert "Try ten times" in commit(ruled, "-a").err
    ruled.git("reset", "-q", "HEAD~")
    assert ruled.process("git", "commit", "-qam", "Revert the ten tries").err == ""


def test_a_pull_request_answers_to_a_rule_that_its_base_has_gained(brain, tmp_path, monkeypatch):
    brain.git("switch", "-qc", "side")
    head = brain.commit({"src/jobs.py": TWICE + "sleep(1)\n"})
    brain.git("switch", "-q", "main")
    brain.create_page("no-sleep", REASON, "--forbid", "sleep($$$)")
    event = {"pull_request": {"base": {"sha": brain.head}, "head": {"sha": head}}}
    brain.git("merge", "-q", "--no-edit", "side")
    brain.run("ci")  # With no event, the code is not judged.
    (tmp_path / "event.json").write_text(json.dumps(event))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    said = brain.run("ci", status=1).out
    assert "::error file=src/jobs.py,line=3,title=git brain%3A rule::" in said
    for flags in ([], ["--markdown"], ["--json"]):
        assert REASON in brain.run("review", "HEAD^1", *flags).out


def test_strict_fails_a_warning(repo):
    repo.commit({"jobs.py": TWICE})
    repo.commit({"jobs.py": TEN_TIMES}, "Try ten times")
    repo.write("jobs.py", TWICE)
    assert repo.run("check").out.endswith("check: 1 warning (uncommitted work: 1 file)\n")
    assert not repo.run("check", "--strict", "--json", status=1).json["ok"]
    assert not (repo / ".git/brain").exists()


@pytest.fixture
def own_rule(brain, prepared):
    """The user's global brain forbids `sleep`."""

    def add_rule(_global_brain):
        brain.create_page("no-sleep", REASON, "--forbid", "sleep($$$)", "--global")

    prepared(Sandbox(global_folder()), add_rule)


@pytest.mark.parametrize("broken", ["regex:(", '"]'])
@pytest.mark.usefixtures("own_rule")
def test_a_broken_rule_of_the_users_own_only_warns_and_says_where_it_is(brain, sealed, broken):
    [page] = sealed.rglob("no-sleep.md")
    page.write_text(page.read_text().replace("sleep($$$)", broken))
    brain.write("src/app.py", "sleep(1)\n")
    [finding] = brain.run("check", "--json").json["findings"]
    assert (finding["severity"], finding["path"]) == ("warn", page.resolve().as_posix())


@pytest.mark.usefixtures("own_rule")
def test_the_users_own_rules_hold_in_check_and_the_hook_but_not_in_ci(brain):
    install(brain)
    brain.write("src/app.py", "sleep(1)\n")
    said = brain.run("check", status=1).out
    assert said.count(REASON) == 1 and "`git brain -g update-truth no-sleep" in said
    assert brain.run("check", "--global", status=1).out == said
    assert REASON in commit(brain, "-a", status=1).err
    brain.commit()
    assert REASON in brain.run("check", "HEAD^!", status=1).out
    assert REASON not in brain.run("ci", "--range", "HEAD~..HEAD").text
    assert REASON not in brain.run("review", "HEAD~").text
    brain.git("config", "brain.globalPages", "false")
    brain.run("check", "HEAD^!")
    brain.git("config", "brain.globalPages", "true")
    brain.run("check", "HEAD^!", status=1)
    brain.run("uninit", "--global", "--yes")
    brain.run("check", "HEAD^!")
