"""The hooks in work trees, submodules, subagents and sandboxes, and whom they hold to an edit."""

import time

import pytest

from tests.agents.test_moments import send, told, touch

CODE = "def retry(job):\n    return 2\n"


@pytest.fixture
def jobs(brain, prepared):
    def add_retry(brain):
        brain.commit({"src/jobs.py": CODE})
        brain.create_page("retry", "Webhook retries stop at `2`.", "--covers", "src/jobs.py::retry")

    return prepared(brain, add_retry)


def command(box, text, **fields):
    return told(box, "file", tool_name="Bash", tool_input={"command": text}, **fields)


def break_page(box):
    box.replace("src/jobs.py", "return 2", "return 3")


def test_a_file_gets_its_own_work_trees_page_and_a_subagents_edit_there_is_recalled(jobs, tmp_path):
    other = tmp_path / "other"
    jobs.git("worktree", "add", other)
    jobs.run("update-truth", "retry", "--truth", "Only on main.", "--summary", "Why")
    assert "stop at `2`" in touch(jobs, path=other / "src/jobs.py")
    assert "Only on main." in touch(jobs)

    edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/jobs.py"}}
    told(jobs, "file", agent_id="sub", cwd=str(other), **edit)
    (other / "src/jobs.py").write_text(CODE.replace("2", "3"))
    assert send(jobs, "stop", agent_id="sub", cwd=str(other)) is None
    reminder = told(jobs, "stop")
    assert "[[retry]]" in reminder
    assert f"in {other}" in reminder


def test_a_shell_that_has_left_the_project_keeps_its_hooks(jobs, tmp_path, monkeypatch):
    stranger = tmp_path / "stranger"
    jobs.git("init", stranger)
    (stranger / "a.py").write_text("")
    assert touch(jobs, path=stranger / "a.py") == ""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(jobs.path))
    for folder in (tmp_path, stranger):
        assert "[[retry]]" in told(jobs, "start", cwd=str(folder))
    assert not (stranger / ".git/brain").exists()


def test_an_agent_answers_only_for_what_it_changed(jobs):
    jobs.git("switch", "-c", "theirs")
    jobs.commit({"src/jobs.py": CODE.replace("2", "3")})
    jobs.git("switch", "-")
    command(jobs, "git switch theirs")
    jobs.git("switch", "theirs")
    assert told(jobs, "stop") == ""
    jobs.git("switch", "-")

    command(jobs, "git status && ls | head", session="reader")
    command(jobs, "make", session="builder")
    touch(jobs, "Edit", session="editor")
    break_page(jobs)
    assert told(jobs, "stop", session="reader") == told(jobs, "stop", session="builder") == ""
    assert "[[retry]]" in told(jobs, "stop", session="editor")


def test_a_commands_edit_counts_after_another_prompt_and_after_a_commit(jobs, monkeypatch):
    command(jobs, "make format")
    break_page(jobs)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 1} +0000")
    jobs.git("commit", "-am", "Try thrice", "--no-verify")
    told(jobs, "prompt", prompt="The build ended.")
    assert "[[retry]]" in told(jobs, "stop")


def test_a_page_comes_again_once_it_says_something_else(jobs):
    assert touch(jobs)
    jobs.run("append-timeline", "retry", "--kind", "note", "--summary", "Seen again")
    assert touch(jobs) == told(jobs, "prompt", prompt="Go on") == ""
    jobs.run("update-truth", "retry", "--truth", "Never retry.", "--summary", "Why")
    assert "(changed since you had it)\n> Never retry." in touch(jobs)
    jobs.run("update-truth", "retry", "--truth", "Retry once.", "--summary", "Why")
    assert "> Retry once." in told(jobs, "prompt", prompt="Go on")
    assert touch(jobs) == ""
    jobs.run("archive-page", "retry")
    assert "no longer holds" in told(jobs, "prompt", prompt="Go on")
    assert told(jobs, "prompt", prompt="Go on") == ""


def test_a_dead_end_comes_once_by_whichever_way(jobs):
    jobs.run("append-timeline", "retry", "--kind", "reversal", "--summary", "Backoff held a lock")
    dead_end = "> Given up: Backoff held a lock"
    assert dead_end in touch(jobs)
    assert dead_end in told(jobs, "prompt", session="two", prompt="When do webhook retries stop?")
    assert dead_end not in touch(jobs, session="two")
    jobs.run("set-tags", "retry", "--tags", "pinned")
    told(jobs, "start", session="three")
    assert touch(jobs, session="three").endswith(f"[[retry]] Retry\n{dead_end}")
    assert touch(jobs, session="three") == ""


def test_a_subagent_starts_with_the_pinned_pages(jobs):
    assert send(jobs, "subagent", agent_id="sub") is None
    jobs.run("set-tags", "retry", "--tags", "pinned")
    assert "> Webhook retries" in told(jobs, "subagent", agent_id="sub")
    assert command(jobs, "cat src/jobs.py", agent_id="sub") == ""
    assert command(jobs, "cat src/jobs.py")


def test_files_are_found_in_odd_commands_and_only_edits_count_as_edits(jobs):
    commands = ["cat <<'EOF' >x\nit's here\nEOF\ncat src/jobs.py", "type src\\jobs.py"]
    for text in commands:
        assert "[[retry]]" in command(jobs, text, session=text)
    lines = {"filePath": "src/jobs.py", "startLine": 9, "endLine": 9}
    assert told(jobs, "file", tool_name="read_file", tool_input=lines) == ""
    touch(jobs, "grep_search")
    break_page(jobs)
    assert told(jobs, "stop") == ""


@pytest.mark.parametrize("agent", ["copilot", "claude-code"])
def test_copilot_is_answered_for_its_terminal_and_its_editor(jobs, agent):
    jobs.create_page("no-third", "It charges again.", "--forbid", "return 3", "--covers", "src")
    edit = {"filePath": "src/jobs.py", "oldString": "return 2", "newString": "return 3"}
    call = {"tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": [edit]}}
    moment = "edit" if agent == "copilot" else "file"
    refusal = send(jobs, moment, agent, timestamp="1", hook_event_name="PreToolUse", **call)
    for fields in (refusal, refusal["hookSpecificOutput"]):
        assert fields["permissionDecision"] == "deny"
    start = send(jobs, "start", agent, timestamp="1", hook_event_name="SessionStart")
    assert start["additionalContext"] == start["hookSpecificOutput"]["additionalContext"]


def test_a_conversation_is_remembered_where_git_has_no_room_for_it(jobs):
    jobs.write(".git/brain/conversations", "A file is in the way.")
    assert [bool(touch(jobs)) for _ in range(2)] == [True, False]


@pytest.mark.slow
def test_a_write_in_a_sandbox_says_how_to_get_out(jobs):
    mount = 'mount --bind .git .git && mount -o remount,bind,ro .git && "$@" 2>&1; true'
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "-"]
    said = jobs.process(*inside, "git", "brain", "set-tags", "retry", "--tags", "a").text
    assert "read-only, so nothing was written" in said
    assert "install-hooks --agent --allow" in said


@pytest.mark.parametrize(
    ("own", "header", "source"),
    [
        (".ruler/AGENTS.md", "", ".ruler/git-brain.md"),
        (".rulesync/rules/main.md", "---\nroot: true\n---\n", ".rulesync/rules/main.md"),
    ],
)
def test_the_block_goes_into_a_generators_source(repo, own, header, source):
    output = "<!-- Source: .ruler/AGENTS.md -->\nRun make.\n"
    repo.commit({own: f"{header}Run make.\n", "CLAUDE.md": output, "GEMINI.md": "By hand.\n"})
    assert f"passes {source} on" in repo.run("init", "--agent", "claude,codex,gemini").text
    assert repo.git("grep", "-l", "BEGIN brain.md").split() == [source, "GEMINI.md"]
    assert "with Claude Code among its agents" in repo.run("doctor").text
    repo.run("uninit", "--yes")
    assert repo.read(own) == f"{header}Run make.\n"
    assert (repo / source).exists() == (source == own)
