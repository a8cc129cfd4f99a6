import json
import os
import sys

import pytest

from brain_git.clone import hooks
from tests.clone.test_managers import without_the_program
from tests.support.hooks import PROJECT, commit, install, new_page, script, uninstall, workspace
from tests.support.sandbox import Sandbox

HOOK = ".git/hooks/pre-commit"
CONFIG = "repos:\n- repo: x\n  rev: y\n  hooks: [{id: brain-doctor}]\n"


def stage_a_broken_link(sandbox):
    sandbox.write("brain/pages/a.md", new_page("a", "[[nowhere]]"))
    sandbox.git("add", "brain")


def released_script(file, release="0.1.0"):
    stored = json.loads((PROJECT / f"tests/released/brains/{release}/project.json").read_text())
    [lines] = [part[HOOK] for part in stored.values() if isinstance(part, dict) and HOOK in part]
    script(file, "").write_text("".join(lines))


def hooks_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_users_hook_keeps_its_name_and_comes_back_as_it_was(brain):
    folder = ".git/hooks"
    script(brain / folder / "pre-commit", "echo earlier ran >&2")
    before, config = hooks_in(brain / folder), brain.read(".git/config")
    assert "still runs" in install(brain)[0]
    assert install(brain) == []
    assert "earlier ran" in brain.read(f"{folder}/pre-commit")
    stage_a_broken_link(brain)
    said = commit(brain, status=1).err
    assert said.count("earlier ran") == 1
    assert "broken link" in said
    uninstall(brain)
    assert (hooks_in(brain / folder), brain.read(".git/config")) == (before, config)


@pytest.mark.parametrize(
    ("shebang", "body"),
    [
        ("#!/bin/sh -e", "false\ntrue"),
        ("#!/usr/bin/env sh", '[ "$(basename "$0")" != pre-commit ]'),
        ("#!/bin/sh", '[ -n "$AGAIN" ] && exit 1\nAGAIN=1 exec sh "$0"'),
        ("#!/usr/bin/env bash", '[[ "${BASH_SOURCE[0]}" != "$0" ]]'),
        ("", "exit 1"),
        (f"#!{sys.executable}", "raise SystemExit(1)"),
    ],
)
def test_an_earlier_hook_of_any_style_can_still_refuse(brain, shebang, body):
    script(brain / HOOK, body, shebang)
    commit(brain, "--allow-empty", status=1)
    install(brain)
    assert commit(brain, "--allow-empty", status=1).text == ""


@pytest.mark.parametrize(
    "text",
    [
        "#!/bin/sh\necho mine",
        "#!/bin/sh\nexec echo mine\n",
        "#!/bin/bash\necho mine\n[ -f x ] || exit 0\n",
        "#!/bin/sh\ncd / && echo mine # caf\udce9\n",
        f"#!{sys.executable}\nprint('mine')\n",
        "link",
    ],
)
def test_the_check_runs_however_the_users_hook_ends(brain, text):
    if text == "link":
        (brain / HOOK).symlink_to(script(brain / "../elsewhere", "echo mine"))
    else:
        script(brain / HOOK, "").write_bytes(text.encode(errors="surrogateescape"))
    before = hooks_in(brain / ".git/hooks")
    install(brain)
    assert "mine" in commit(brain, "--allow-empty").err
    stage_a_broken_link(brain)
    assert "broken link" in commit(brain, status=1).err
    uninstall(brain)
    assert hooks_in(brain / ".git/hooks") == before


def test_the_check_sees_what_the_users_formatter_staged(brain):
    body = (
        "if false; then\nexit 1\nfi\n: pnpm exec lint . src\nmv ../a.md brain/pages; git add brain"
    )
    script(brain / HOOK, body)
    brain.write("../a.md", new_page("a", "[[nowhere]]"))
    (brain / "brain/pages").mkdir()
    assert install(brain)[-1] == "installed the pre-commit hook"
    assert "broken link" in commit(brain, "--allow-empty", status=1).err


def test_hooks_that_cannot_be_joined_are_named_and_left_alone(brain):
    for name in ("pre-commit", "commit-msg"):
        script(brain / ".git/hooks" / name, "pass", f"#!{sys.executable}")
    before = hooks_in(brain / ".git/hooks")
    assert "run `git-brain hook pre-commit`" in install(brain)[-1]
    assert hooks_in(brain / ".git/hooks") == before


def test_a_full_disk_leaves_the_users_hook_as_it_was(brain):
    script(brain / HOOK, "echo mine\n" + "# padding\n" * 2000)
    before = (brain / HOOK).read_bytes()
    for blocks in (0, 8):  # No room for anything, and room for all but the hook.
        # Python would leave its bytecode files cut short.
        command = f"ulimit -f {blocks}; PYTHONDONTWRITEBYTECODE=1 git-brain install-hooks --git"
        assert "too large" in brain.process("sh", "-c", command, status=1).err
        assert (brain / HOOK).read_bytes() == before and os.access(brain / HOOK, os.X_OK)


@pytest.mark.parametrize("act", [install, uninstall])
def test_a_hook_that_the_release_moved_aside_gets_its_name_back(brain, act):
    released_script(brain / HOOK)
    script(brain / f"{HOOK}.before-git-brain", "echo mine")
    act(brain)
    assert "echo mine" in brain.read(HOOK)
    assert not (brain / f"{HOOK}.before-git-brain").exists()


def test_the_script_of_the_release_is_renewed_or_removed(brain):
    released_script(brain / HOOK)
    install(brain)
    assert brain.read(HOOK) == (PROJECT / "hooks/pre-commit").read_text()
    released_script(brain / HOOK)
    assert "removed the pre-commit hook" in uninstall(brain)
    assert not (brain / HOOK).exists()


@pytest.mark.parametrize("place", [HOOK, ".git/hooks/git-brain"])
def test_doctor_renews_a_script_that_checks_no_code(brain, place):
    if place != HOOK:
        script(brain / HOOK, "echo mine")
    install(brain)
    released_script(brain / place, "format-2")
    assert "checks no code" in brain.run("doctor", "--offline").out
    brain.run("doctor", "--offline", "--fix")
    assert brain.read(place) == (PROJECT / "hooks/pre-commit").read_text()


def test_prek_that_the_release_moved_aside_and_that_came_back_is_mended(brain):
    for name in (HOOK, f"{HOOK}.before-git-brain"):
        script(brain / name, "# File generated by prek: a stand-in")
    released_script(brain / f"{HOOK}.legacy")
    opened = workspace(brain)
    assert "second time" in hooks.problem(opened.repo, opened.layout)[0]
    install(brain)
    assert not (brain / f"{HOOK}.before-git-brain").exists()


def test_lines_that_the_user_put_in_our_script_are_never_erased(brain):
    install(brain)
    brain.replace(HOOK, "\nstage=", "\necho mine\nstage=")
    install(brain)
    assert "edits of yours" in uninstall(brain)[0]
    stage_a_broken_link(brain)
    assert commit(brain).err == "mine\n"


def test_the_hook_of_brain_md_is_replaced_and_kept(brain):
    script(brain / HOOK, "# brain.md pre-commit hook\nexit 1")
    assert "pre-commit.brain-md" in install(brain)[0]
    commit(brain, "--allow-empty")
    uninstall(brain)
    commit(brain, "--allow-empty", status=1)


def test_a_shared_folder_leaves_other_repositories_alone(brain, tmp_path):
    brain.git("config", "--global", "core.hooksPath", tmp_path / "hooks")
    install(brain)
    other = Sandbox.create(tmp_path / "other")
    stage_a_broken_link(other)
    commit(other)


def test_uninstalling_from_a_shared_folder_leaves_other_repositories_guarded(brain, tmp_path):
    brain.git("config", "--global", "core.hooksPath", tmp_path / "shared hooks")
    script(tmp_path / "shared hooks/pre-commit", "echo earlier ran >&2")
    other = brain.clone(tmp_path / "other")
    for box in (brain, other):
        install(box)
        stage_a_broken_link(box)
    uninstall(brain)
    assert commit(brain).err == "earlier ran\n"
    assert "broken link" in commit(other, status=1).err


@pytest.mark.parametrize("framework_first", [True, False])
def test_it_runs_beside_a_framework_that_has_none_of_our_hooks(brain, framework_first):
    brain.commit({".pre-commit-config.yaml": "repos: []\n# - id: brain-doctor\n"})
    script(brain / HOOK, "echo earlier ran >&2")
    if not framework_first:
        install(brain)
    brain.process("pre-commit", "install")
    install(brain)
    stage_a_broken_link(brain)
    said = commit(brain, status=1).err
    assert (said.count("earlier ran"), said.count("broken link")) == (1, 1)
    uninstall(brain)
    assert commit(brain).err.count("earlier ran") == 1


def test_the_native_hook_stays_until_the_framework_takes_over(brain):
    brain.write(".pre-commit-config.yaml", CONFIG)
    assert "pre-commit install" in install(brain)[-1]
    assert not (brain / HOOK).exists()
    brain.git("config", "core.hooksPath", ".git/hooks")  # The framework refuses to install.
    install(brain)
    brain.git("config", "--unset", "core.hooksPath")
    install(brain)
    stage_a_broken_link(brain)
    assert "broken link" in commit(brain, status=1).err
    brain.process("pre-commit", "install")
    install(brain)
    assert not (brain / f"{HOOK}.legacy").exists()


def test_each_change_to_the_hook_is_reported_once(brain):
    assert [install(brain), install(brain)] == [["installed the pre-commit hook"], []]
    brain.git("config", "--unset", "brain.hook.watch")
    assert install(brain) == ["installed the pre-commit hook"]
    assert [uninstall(brain), uninstall(brain)] == [["removed the pre-commit hook"], []]


def test_a_framework_without_the_guard_is_a_problem(brain):
    script(brain / HOOK, "# File generated by pre-commit: a stand-in")
    opened = workspace(brain)
    brain.write(".pre-commit-config.yaml", CONFIG)
    assert hooks.problem(opened.repo, opened.layout) is None
    brain.replace(".pre-commit-config.yaml", "brain-doctor", "brain-doctor, stages: [manual]")
    assert "does not run at a commit" in hooks.problem(opened.repo, opened.layout)[0]
    brain.replace(".pre-commit-config.yaml", "brain-doctor", "brain-reindex")
    assert "without brain-doctor" in hooks.problem(opened.repo, opened.layout)[0]


def test_code_passes_in_silence_once_the_package_is_uninstalled(brain, tmp_path):
    install(brain)
    python = script(tmp_path / "python", "echo No module named brain_git >&2; exit 1")
    brain.git("config", "brain.hook.python", python)
    assert commit(brain, "--allow-empty", env=without_the_program()).text == ""
    stage_a_broken_link(brain)
    said = commit(brain, status=1, env=without_the_program()).err
    assert ("--unset brain.hook.watch" in said, "No module" in said) == (True, False)
