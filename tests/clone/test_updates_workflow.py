"""The steps of the workflow that `init --updates` writes, with a remote on disk and a fake `gh`."""

import os
import sys
from pathlib import Path

import pytest
import yaml

from brain_git.store.layout import UPDATES_WORKFLOW
from tests.support.hooks import published, script
from tests.support.skills import Registry

BRANCH = "brain-updates/main"
SHELL = ("bash", "--noprofile", "--norc", "-e", "-c")
GH = """\
echo "$*" >>"$RUNNER_TEMP/calls"
if [ "$2" = list ] && grep -q '^pr create' "$RUNNER_TEMP/calls"; then echo 7; fi"""


def steps(repo, source):
    repo.run("init", "--github", "--updates", "--source", source)
    return yaml.safe_load(repo.read(UPDATES_WORKFLOW))["jobs"]["update"]["steps"][2:]


def environment(step):
    """A step's variables, as GitHub fills them in."""
    env = {key: str(value) for key, value in step["env"].items()}
    key = env["GIT_CONFIG_KEY_0"].replace("${{ github.server_url }}", "https://github.com")
    return env | {"GIT_CONFIG_KEY_0": key, "TOKEN": "the-token", "GIT_TERMINAL_PROMPT": "0"}


def test_the_clone_of_git_brain_offers_the_token_to_github_alone(repo):
    env = environment(steps(repo, "acme/tool@v1")[0])
    said = repo.git("credential", "fill", stdin=f"url={env['URL']}\n", env=env)
    assert "password=the-token" in said
    repo.git("credential", "fill", stdin="url=https://example.invalid/a\n", env=env, status=128)


def test_uninit_takes_the_workflow_away(repo):
    install, _ = steps(repo, "git@github.com:acme/tool.git@1.10")
    assert (install["env"]["URL"], install["env"]["REF"]) == (
        "https://github.com/acme/tool",
        "1.10",
    )
    repo.run("uninit", "--yes")
    assert not (repo / UPDATES_WORKFLOW).exists()


@pytest.mark.slow
def test_it_keeps_one_pull_request_of_updates(repo, tmp_path, pip_settings):
    install, update = steps(repo, str(published(tmp_path / "program").path))
    team = Registry.create(tmp_path / "team")
    team.publish("alpha")
    team.publish("beta")
    repo.run("install", "alpha", "beta", "--from", team.path.as_uri())
    remote, temp = repo.clone(tmp_path / "remote", "--bare"), tmp_path / "temp"
    script(temp / "bin/gh", GH)
    env = {"RUNNER_TEMP": str(temp), "GITHUB_PATH": str(temp / "path"), "PYTHONPATH": ""}
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    repo.process(*SHELL, install["run"], env=env | environment(install) | pip_settings)
    env["PATH"] = f"{temp}/bin:{(temp / 'path').read_text().strip()}:{os.environ['PATH']}"
    env |= {key: v.replace("${{ github.ref_name }}", "main") for key, v in update["env"].items()}

    def job(name, status=0):
        checkout = remote.clone(tmp_path / name)
        bot = {"GITHUB_REF_NAME": "main", "GIT_COMMITTER_EMAIL": env["BOT"]}
        return checkout.process(*SHELL, update["run"], env=env | bot, status=status).text

    def last_call():
        return (temp / "calls").read_text().splitlines()[-1]

    assert "nothing to update" in job("idle")
    assert not (temp / "calls").exists()

    team.publish("alpha", **{"POSTINSTALL.md": "::error::loud\r::error::louder\n"})
    assert "\n::" not in job("first")
    assert last_call().startswith(f"pr create --base main --head {BRANCH} --title brain: update")
    assert "Updated: alpha" in (temp / "body.md").read_text()
    proposed = remote.git("rev-parse", BRANCH)
    assert remote.git("rev-parse", "main") == remote.git("rev-parse", f"{BRANCH}~") == repo.head
    job("again")
    assert last_call().startswith("pr edit 7")
    assert remote.git("rev-parse", BRANCH) == proposed

    team.publish("beta", "allowed-tools: Bash")
    job("partly", 1)
    assert all(f in (temp / "body.md").read_text() for f in ("Updated: alpha", "beta was not"))

    team.publish("beta", **{"notes.md": "New\n"})
    job("more")
    assert remote.git("show", f"{BRANCH}:.claude/skills/beta/notes.md") == "New"

    desk = remote.clone(tmp_path / "desk", "--branch", BRANCH)
    mine = desk.commit({"mine.txt": "A reviewer's fix\n"})
    desk.git("push", "-q")
    assert "someone's own commits" in job("held", 1)
    assert remote.git("rev-parse", BRANCH) == mine
