import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.doctor import findings_of
from tests.support.hooks import commit, new_page, script
from tests.support.programs import npm

BAD, GOOD = new_page("a", "[[nowhere]]"), new_page("a")
LINT = "pre-commit:\n  commands:\n    lint: {run: echo TEAM-LINT}  # ours\n"
LINT_JSON = {"pre-commit": {"commands": {"lint": {"run": "echo TEAM-LINT"}}}}
FRAMEWORK = """\
default_stages: [pre-push]
repos:
  - repo: local
    hooks:
      - {id: lint, name: TEAM-LINT, entry: "true", language: system, always_run: true,
         stages: [pre-commit]}
"""


def hook_findings(box):
    return [finding.message for finding in findings_of(box, "hooks")]


def assert_guarded(box):
    box.write("brain/pages/a.md", BAD)
    box.git("add", "brain")
    assert commit(box, status=1).text.count("broken link") == 1
    box.git("reset", "-q", "--hard")
    box.write("src/app.py", box.head)
    assert commit(box, "-a").text.count("TEAM-LINT") >= 1
    assert hook_findings(box) == []


def without_the_program():
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "git-brain").exists()]
    return {"PATH": os.pathsep.join(folders)}


def live_together(repo, tmp_path, switch_on, team_file):
    """The manager is switched on before and after `init`, then in a teammate's clone."""
    switch_on(repo)
    repo.commit()
    before = repo.read(team_file)
    repo.run("init")
    assert team_file in repo.changed() and repo.status == []
    switch_on(repo)
    assert_guarded(repo)
    repo.write("brain/pages/a.md", GOOD)
    repo.git("add", "brain")
    commit(repo)
    assert repo.changed() == ["brain/index.md", "brain/pages/a.md"]

    mate = repo.clone(tmp_path / "mate")
    switch_on(mate)
    mate.write("brain/pages/a.md", BAD)
    assert "broken link" in commit(mate, "-a", status=1).text
    assert "TEAM-LINT" in commit(mate, "-a", env=without_the_program()).text

    repo.run("uninstall-hooks")
    assert (repo.read(team_file), repo.status) == (before, [])
    assert len(hook_findings(repo)) == 1
    repo.run("doctor", "--fix")
    assert (hook_findings(repo), repo.status) == ([], [])


def test_a_tracked_hooks_folder(repo, tmp_path):
    script(repo / ".githooks/pre-commit", "echo TEAM-LINT\nexit 0")

    def switch_on(box):
        box.git("config", "core.hooksPath", ".githooks")

    live_together(repo, tmp_path, switch_on, ".githooks/pre-commit")


def test_a_manager_that_is_not_switched_on_yet_leaves_no_gap(repo):
    repo.commit({".husky/pre-commit": "npm test\n"})
    repo.run("init")
    assert ".husky/pre-commit" in repo.changed()
    repo.write("brain/pages/a.md", BAD)
    repo.git("add", "brain")
    assert "broken link" in commit(repo, status=1).err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.yml", "\ufeff" + LINT.replace("\n", "\r\n")),
        (".lefthook.yaml", "# Later\npre-push:\n  jobs:\n    - run: make\n"),
        (".config/lefthook.toml", '# Ours\n[pre-commit.commands.lint]\nrun = "make"\n'),
        ("lefthook.jsonc", '{\n\t// Ours\n\t"pre-commit": {"parallel": true}\n}\n'),
    ],
)
def test_lefthooks_configuration_comes_back_as_it_was(brain, name, text):
    brain.commit({name: text})
    brain.run("install-hooks", "--git")
    assert "verify-brain" in brain.git("show", f"HEAD:{name}")
    brain.run("uninstall-hooks", "--git")
    assert (brain.read(name), brain.status) == (text, [])


def test_a_tracked_hook_that_the_release_moved_comes_back(brain):
    script(brain / ".githooks/pre-commit", "# git brain's pre-commit hook.")
    mine = script(brain / ".githooks/pre-commit.before-git-brain", "echo mine").read_text()
    brain.commit()
    brain.git("config", "core.hooksPath", ".githooks")
    brain.run("uninstall-hooks", "--git")
    assert [file.read_text() for file in (brain / ".githooks").iterdir()] == [mine]
    assert "mine" in commit(brain, "--allow-empty").err and brain.status == []


@pytest.mark.slow
@pytest.mark.parametrize("version", ["8.0.3", "9.1.7"])
def test_husky(repo, tmp_path, version):
    program = npm(f"husky@{version}") / "node_modules/.bin/husky"
    repo.process(program, "install")
    if version < "9":
        repo.process(program, "add", ".husky/pre-commit", "echo TEAM-LINT")
    else:
        repo.write(".husky/pre-commit", "echo TEAM-LINT")
    live_together(repo, tmp_path, lambda box: box.process(program, "install"), ".husky/pre-commit")


@pytest.fixture
def lefthook():
    return npm("lefthook@2.3.3") / "node_modules/.bin/lefthook"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.yml", LINT),
        ("lefthook.toml", '[[pre-commit.jobs]]\nrun = "echo TEAM-LINT"\n'),
        (".lefthook.json", json.dumps(LINT_JSON, indent=2)),
    ],
)
def test_lefthook(repo, tmp_path, lefthook, name, text):
    repo.write(name, text)
    live_together(repo, tmp_path, lambda box: box.process(lefthook, "install"), name)


@pytest.mark.slow
def test_lefthook_installed_later_gives_back_the_unstaged_work_that_it_hid(repo, lefthook):
    repo.commit({"lefthook.yml": LINT})
    repo.run("init")
    repo.process(lefthook, "install")
    assert_guarded(repo)
    repo.write("brain/pages/a.md", GOOD)
    repo.write("src/app.py", "staged\n")
    repo.write("brain/index.md", repo.read("brain/index.md") + "\nStaged prose.\n")
    repo.git("add", "-A")
    repo.write("src/app.py", "staged\nunstaged\n")
    repo.write("brain/index.md", repo.read("brain/index.md") + "Unstaged prose.\n")
    said = commit(repo, status=None).text
    assert repo.read("src/app.py") == "staged\nunstaged\n", said
    assert "Unstaged prose." in repo.read("brain/index.md"), said
    repo.run("uninstall-hooks")
    assert not (repo / ".git/hooks/pre-commit.old").exists()


@pytest.mark.slow
@pytest.mark.parametrize("program", ["prek", "pre-commit"])
def test_a_framework(repo, tmp_path, monkeypatch, program):
    program = shutil.which(program)
    repo.commit({".pre-commit-config.yaml": FRAMEWORK})
    repo.process(program, "install")
    repo.run("init")
    repo.process(program, "install")
    assert_guarded(repo)

    monkeypatch.setattr("brain_git.clone.ci_files._installed", lambda: None)  # As from a wheel.
    repo.run("init", "--pre-commit")
    assert not (repo / ".git/hooks/pre-commit.legacy").exists()
    assert_guarded(repo)
    mate = repo.clone(tmp_path / "mate")
    mate.process(program, "install")
    mate.write("brain/pages/a.md", BAD)
    mate.git("add", "brain")
    commit(mate, env=without_the_program())
