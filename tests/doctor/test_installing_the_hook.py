import sys

import pytest

from tests.support.hooks import commit, install, new_page, script, uninstall
from tests.support.sandbox import Sandbox

HOOK = ".git/hooks/pre-commit"
CONFIG = "repos:\n- repo: x\n  rev: y\n  hooks: [{id: brain-doctor}]\n"


def stage_a_broken_link(sandbox):
    sandbox.write("brain/pages/a.md", new_page("a", "[[nowhere]]"))
    sandbox.git("add", "brain")


def hooks_in(folder):
    return {file.name: file.read_bytes() for file in folder.glob("pre-commit*")}


@pytest.mark.parametrize("folder", [".git/hooks", ".githooks", "../shared hooks"])
def test_the_earlier_hook_still_runs_and_comes_back(brain, folder):
    if folder != ".git/hooks":
        brain.git("config", "core.hooksPath", folder)
    script(brain / folder / "pre-commit", "echo earlier ran >&2")
    before, config = hooks_in(brain / folder), brain.read(".git/config")
    assert "still runs" in install(brain)[0]
    assert install(brain) == []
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


def test_no_hook_is_lost_when_a_tool_overwrites_ours(brain):
    script(brain / HOOK, "echo first")
    install(brain)
    script(brain / HOOK, "echo second")
    install(brain)
    assert "echo second" in brain.read(f"{HOOK}.before-git-brain")
    assert "echo first" in brain.read(f"{HOOK}.before-git-brain.1")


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


def test_our_ids_in_the_framework_leave_no_native_hook(brain):
    install(brain)
    brain.write(".pre-commit-config.yaml", CONFIG)
    assert "pre-commit install" in install(brain)[0]
    assert not (brain / HOOK).exists()
