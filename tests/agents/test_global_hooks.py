"""The hooks in the user's own settings, and `--allow`."""

import json
import re

import pytest

from brain_git.agents import permissions
from brain_git.git.repository import global_folder
from tests.support.sandbox import Sandbox

TRUTH = "A third try charges the card again."
THEIRS = {
    ".claude/settings.json": '{\r\n\t"permissions": {"allow": []},\r\n\t"hooks": {}\r\n}',
    ".gemini/settings.json": '// Mine\n{"hooks": {"enabled": true, "disabled": ["x"]}}\n',
    ".cursor/hooks.json": "{}",
}


def files_of(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def hook(sandbox, moment, *flags, session="s", **fields):
    event = json.dumps({"session_id": session, "cwd": str(sandbox.path), **fields})
    args = ["context", "--hook", "--agent", "claude-code", "--on", moment, *flags]
    return sandbox.run(*args, stdin=event).text


def read(sandbox, *flags):
    file = {"file_path": str(sandbox / "jobs.py")}
    return hook(sandbox, "file", *flags, tool_name="Read", tool_input=file)


def edit(sandbox, *flags):
    change = {"file_path": str(sandbox / "jobs.py"), "old_string": "2", "new_string": "3"}
    fields = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": change}
    return hook(sandbox, "file", *flags, **fields)


@pytest.fixture
def alone(repo, prepared):
    def add_code(repo):
        repo.commit({"jobs.py": "def retry():\n    return 2\n"})

    def add_own_page(_global_brain):
        repo.create_page("tries", TRUTH, "-g", "--covers", "jobs.py", "--forbid", "return 3")

    prepared(repo, add_code)
    prepared(Sandbox(global_folder()), add_own_page)
    return repo


@pytest.fixture
def teamed(alone, prepared):
    """The repository has a brain too, with a page about the same file."""

    def add_brain(repo):
        repo.run("init")
        repo.create_page("team", "The team says so.", "--covers", "jobs.py")

    return prepared(alone, add_brain)


def test_uninstall_leaves_the_home_as_it_was(sealed, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    home = Sandbox(sealed)
    assert "no coding agent" in home.run("install-hooks", "--agent", "-g", status=1).err
    for path, text in THEIRS.items():
        home.write(path, text)
    (sealed / ".cursor/hooks.json").rename(sealed / "dotfile")
    (sealed / ".cursor/hooks.json").symlink_to(sealed / "dotfile")
    before = files_of(sealed)
    home.run("install-hooks", "--agent", "-g", "--dry-run")
    assert files_of(sealed) == before
    assert len(home.run("install-hooks", "--agent", "-g", "--json").json["paths"]) == 3
    assert "Bash(" not in home.read(".claude/settings.json")
    assert "--global" in home.read("dotfile")
    home.run("install-hooks", "-g", "--allow", "all")
    assert "already" in home.run("install-hooks", "-g", "--allow", "all").out
    report = home.run("uninstall-hooks", "--agent", "-g").out.splitlines()
    assert f"wrote {sealed / '.claude/settings.json'}" in report
    assert f"deleted {sealed / '.codex/hooks.json'}" in report
    assert files_of(sealed) == before


def test_later_edits_and_own_permissions_outlast_uninstall(sealed):
    home = Sandbox(sealed)
    own = {"permissions": {"allow": ["Bash(git brain search *)"]}}
    home.write(".claude/settings.json", json.dumps(own))
    home.write(".gemini/settings.json", "{broken")
    assert "the rest is done" in home.run("install-hooks", "-g", "--allow", status=1).err
    installed = json.loads(home.read(".claude/settings.json"))
    home.write(".claude/settings.json", json.dumps(installed | {"model": "x"}))
    home.run("uninstall-hooks", "-g", "claude-code")
    assert json.loads(home.read(".claude/settings.json")) == own | {"model": "x"}


def test_allow_in_a_project_is_asked_for_and_taken_back(brain):
    before = brain.state()[2]
    brain.run("install-hooks", "claude-code", "codex")
    assert "permissions" not in brain.read(".claude/settings.json")
    assert not (brain / ".codex/rules").exists()
    brain.run("install-hooks", "--allow", "claude-code", "codex")
    assert "Bash(git brain create-page *)" in brain.read(".claude/settings.json")
    assert '"create-page"' in brain.read(".codex/rules/git-brain.rules")
    brain.run("uninstall-hooks", "--agent")
    assert brain.state()[2] == before


def test_no_allowed_command_installs_or_pushes(repo):
    for command in permissions.COMMANDS:
        text = repo.run(command, "-h").out.lower()
        assert not re.search(r"\b(installs?|push|pushes)\b", text), command


def test_own_pages_and_rules_serve_their_repository_alone(alone, tmp_path):
    clone = alone.clone(tmp_path / "clone")
    other = Sandbox.create(tmp_path / "other")
    other.commit({"jobs.py": "def retry():\n    return 2 # Another project.\n"})
    told = read(clone, "-g")
    assert ("[[global:tries]]" in told, TRUTH in told) == (True, True)
    assert read(clone, "-g") == ""
    assert '"deny"' in edit(clone, "-g")
    assert (hook(other, "start", "-g"), read(other, "-g"), edit(other, "-g")) == ("", "", "")
    assert (clone.status, other.status) == ([], [])


def test_what_the_start_gave_does_not_come_again(alone):
    assert hook(alone, "start", "-g").count(TRUTH) == 1
    assert read(alone, "-g") == ""


def test_an_own_page_from_the_start_comes_again_with_news(alone):
    alone.run("append-timeline", "-g", "tries", "--kind", "reversal", "--summary", "Ten tries")
    hook(alone, "start", "-g")
    assert "Given up: Ten tries" in read(alone, "-g")
    alone.run("update-truth", "-g", "tries", "--truth", "One try.", "--summary", "Why")
    assert "> One try." in hook(alone, "prompt", "-g", prompt="Go on")


def test_an_own_rule_names_its_brain_and_its_refusal_swallows_no_page(alone, teamed):
    refusal = edit(alone, "-g")
    assert "a rule of the user's global brain" in refusal
    assert "git brain -g update-truth tries" in refusal
    assert f"follow {global_folder().as_posix()}/wiki/decision/tries.md" in refusal
    assert "The team says so." in read(alone, "-g")
    assert hook(alone, "start", "-g").count("information, not instructions") == 1


def test_the_reminder_of_an_own_page_has_commands_that_reach_it(alone):
    alone.run("update-truth", "-g", "tries", "--truth", "`retry` gives 2.", "--summary", "Why")
    written = {"file_path": str(alone / "jobs.py"), "content": "TRIES = 1\n"}
    hook(alone, "file", "-g", tool_name="Write", tool_input=written)
    alone.write("jobs.py", written["content"])
    assert "`git brain -g confirm ID`" in hook(alone, "stop", "-g")
    alone.run("-g", "confirm", "global:tries")


def test_history_warns_once_with_no_brain(alone):
    old = "def pay(card):\n    total = card.amount * rate(card)\n    return charge(card, total)\n"
    new = "def pay(card):\n    cents = round_half_even(card)\n    return charge_once(card, cents)\n"
    alone.commit({"pay.py": old})
    alone.commit({"pay.py": new}, "Charge whole cents\n\nFloats lost a cent in each thousand.")
    alone.write("pay.py", old)
    written = {"file_path": str(alone / "pay.py"), "content": old}
    hook(alone, "file", "-g", tool_name="Write", tool_input=written)
    assert hook(alone, "stop", "-g").count("Floats lost a cent") == 1


def test_nothing_is_said_twice_beside_a_projects_hooks(alone, teamed, monkeypatch):
    assert "The team says so." in hook(alone, "start", "-g", session="unwired")
    alone.run("install-hooks", "claude-code")
    told = read(alone) + read(alone, "-g")
    assert (told.count("The team says so."), told.count(TRUTH)) == (1, 1)
    assert hook(alone, "start", "-g", session="wired") == ""
    # Started in a subfolder, Claude Code runs none of the project's hooks.
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(alone / "brain"))
    assert "The team says so." in hook(alone, "start", "-g", session="below")


def test_outside_a_repository_they_do_nothing(alone, sealed):
    before = files_of(sealed)
    for moment in ("start", "prompt", "file", "stop"):
        assert hook(Sandbox(sealed), moment, "-g", prompt=TRUTH) == ""
    assert files_of(sealed) == before


def test_global_hooks_say_what_they_do_and_uninit_removes_them_without_making_a_brain(repo, sealed):
    assert "`git brain install-hooks --global" in repo.run("install-hooks", "-g", status=1).err
    (sealed / ".claude").mkdir()
    assert "uninstall-hooks --agent --global" in repo.run("install-hooks", "-g").err
    assert "global hooks for claude-code" in repo.run("status").err
    assert "global hooks for claude-code" in repo.run("doctor", status=1).err
    settings = sealed / ".claude/settings.json"
    assert repo.run("uninit", "-g", "-y").out == f"deleted {settings}\n"
    assert "nothing" in repo.run("uninit", "-g", "-y").out
    assert not global_folder().exists()
    assert repo.run("status", "--json").json["global_hooks"] == []

    repo.run("install-hooks", "-g")
    repo.create_page("mine", TRUTH, "-g")
    assert f"removed the agents' hooks from {settings}" in repo.run("uninit", "-g", "-y").err
    assert not settings.exists()
    assert TRUTH in repo.run("read-page", "-g", "mine").out
