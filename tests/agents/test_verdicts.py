"""What `check` does to an agent: a refusal before an edit, and a word as the turn ends."""

import json
import threading
import time

import pytest

from brain_git.agents import events, proposals
from brain_git.check import rule
from tests.agents.test_moments import send, told

CODE = "def add(job):\n    return 1\n\n\ndef retry(job):\n    return 1\n"
TRIED = CODE.replace("return 1", "return attempt(job, times=10)")
REASON = "A sleeping job holds its lock."
EDIT = {"file_path": "src/jobs.py", "old_string": "return 1", "new_string": "sleep(1)"}


def patch(body):
    return {"command": f"*** Begin Patch\n{body}\n*** End Patch\n"}


@pytest.fixture
def ruled(brain, prepared):
    def add_rule(brain):
        brain.commit({"src/jobs.py": CODE, "src/old.py": "sleep(9)\n", ".gitignore": "build/\n"})
        brain.create_page("no-sleep", REASON, "--forbid", "sleep($$$)")

    return prepared(brain, add_rule)


@pytest.fixture
def reverted(ruled, prepared):
    def try_and_revert(brain):
        brain.commit({"src/jobs.py": TRIED}, "Try ten times")
        brain.git("revert", "--no-edit", "HEAD")

    return prepared(ruled, try_and_revert)


def refusal(box, tool="Edit", **arguments):
    reply = send(box, "file", tool_name=tool, tool_input=arguments) or {}
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason")


def test_each_agent_is_refused_in_its_own_form(ruled):
    hunk = patch("*** Update File: src/jobs.py\n@@\n-    return 1\n+    sleep(1)")
    whole = {"path": "src/new.py", "file_text": "sleep(1)\n"}
    calls = [
        ("claude-code", "file", "Edit", EDIT, "permissionDecision", "permissionDecisionReason"),
        ("codex", "file", "apply_patch", hunk, "permissionDecision", "permissionDecisionReason"),
        ("copilot", "edit", "create", whole, "permissionDecision", "permissionDecisionReason"),
        ("cursor", "edit", "Write", whole, "permission", "agent_message"),
        ("gemini-cli", "edit", "replace", EDIT, "decision", "reason"),
        ("opencode", "edit", "edit", EDIT, "decision", "text"),
    ]
    for agent, moment, tool, arguments, verdict, reason in calls:
        reply = send(ruled, moment, agent, tool_name=tool, tool_input=arguments)
        reply = reply.get("hookSpecificOutput", reply)
        assert (reply[verdict], REASON in reply[reason]) == ("deny", True), agent
    assert ruled.status == []


def test_only_what_an_edit_brings_in_is_refused(ruled):
    assert not refusal(ruled, **EDIT | {"new_string": "return 2  # no sleep(1)"})
    assert not refusal(ruled, **EDIT | {"old_string": "not there"})
    assert not refusal(ruled, "Write", file_path="build/x.py", content="sleep(1)\n")
    ruled.write("src/old.py", "pass\n")
    assert not refusal(ruled, "Write", file_path="src/old.py", content="sleep(9)\n")
    assert refusal(ruled, "Write", file_path="src/old.py", content="sleep(9)\nsleep(2)\n")


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Edit", EDIT | {"replace_all": True}, {"jobs.py": CODE.replace("return 1", "sleep(1)")}),
        (
            "edit",
            {"path": "src/jobs.py", "edits": [{"oldText": "add", "newText": "put"}] * 2},
            {},
        ),
        (
            "apply_patch",
            patch("*** Update File: src/jobs.py\n@@ def retry(job):\n-    return 1\n+    pass"),
            {"jobs.py": CODE.removesuffix("return 1\n") + "pass\n"},
        ),
        (
            "apply_patch",
            patch(
                "*** Update File: src/jobs.py\n*** Move to: src/b.py\n"
                "@@\n     return 1\n\n+# two\n \n"
                "*** Add File: src/c.py\n+one\n+\n*** Delete File: src/d.py"
            ),
            {
                "jobs.py": None,
                "b.py": CODE.replace("\n\n\n", "\n\n# two\n\n"),
                "c.py": "one\n\n",
                "d.py": None,
            },
        ),
        (
            "Bash",
            {
                "command": "cd src && apply_patch <<'E'\n"
                + patch("*** Add File: e.py\n+x")["command"]
            },
            {"e.py": "x\n"},
        ),
        ("Bash", {"command": "cat >x <<'E'\n" + patch("*** Add File: e.py\n+x")["command"]}, {}),
    ],
)
def test_the_text_that_a_call_would_leave(tmp_path, tool, arguments, expected):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/jobs.py").write_bytes(CODE.replace("\n", "\r\n").encode())
    sent = json.dumps({"cwd": str(tmp_path), "tool_name": tool, "tool_input": arguments})
    texts = proposals.texts(events.parse(sent))
    assert texts == {tmp_path / "src" / name: text for name, text in expected.items()}


def test_the_shells_edits_are_checked_at_the_end_and_a_warning_comes_once(ruled, reverted):
    def turn(path, text):
        told(ruled, "prompt", prompt="Go")
        told(ruled, "file", tool_name="Bash", tool_input={"command": "./rewrite"})
        ruled.write(path, text)
        return told(ruled, "stop")

    ruled.write("src/mine.py", "sleep(5)\n")
    said = turn("src/new.py", "sleep(1)\n")
    assert ("src/new.py:1" in said, REASON in said, "mine.py" in said) == (True, True, False)
    assert "Try ten times" in turn("src/jobs.py", TRIED)
    assert turn("src/jobs.py", TRIED + "\n") == ""


def test_a_hook_that_cannot_decide_in_time_says_so_and_lets_the_edit_go(ruled, monkeypatch):
    ruled.git("config", "brain.checkSeconds", "0.000001")
    refusal = send(ruled, "edit", "gemini-cli", tool_name="replace", tool_input=EDIT)
    assert REASON in str(refusal)  # Rules have a limit of their own.
    release = threading.Event()
    monkeypatch.setattr(rule, "find", lambda diff: release.wait() and [])
    monkeypatch.setattr("brain_git.check.in_time._AGENT_RULE_SECONDS", 0.01)
    before = set(threading.enumerate())
    assert send(ruled, "edit", "gemini-cli", tool_name="replace", tool_input=EDIT) is None
    assert "not checked" in told(ruled, "file", agent="gemini-cli", tool_name="replace")
    release.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()


@pytest.mark.parametrize(
    ("then", "is_warned"),
    [
        ("status", True),
        ("switch -c topic", True),
        ("reset -q HEAD", True),
        ("reset --hard HEAD~", False),
    ],
)
def test_an_undoing_that_is_committed_in_the_turn_is_warned_of(
    ruled, reverted, clock, then, is_warned
):
    told(ruled, "prompt", prompt="Go")
    told(ruled, "file", tool_name="Bash", tool_input={"command": "./rewrite && git commit"})
    clock(f"{int(time.time()) + 2} +0000")  # A turn is timed by the real clock.
    ruled.commit({"src/jobs.py": TRIED}, "Tidy")
    ruled.git(*then.split())
    assert ("warn (undoing)" in told(ruled, "stop")) == is_warned


@pytest.mark.parametrize(
    ("then", "text", "is_warned"),
    [
        ("status", CODE, False),
        ("switch -c topic", CODE, False),
        ("rebase --force-rebase HEAD~2", CODE, False),
        ("switch -c topic", f"import os\n{TRIED}", True),
    ],
)
def test_an_undoing_is_warned_of_unless_the_same_turn_mends_it(
    reverted, clock, then, text, is_warned
):
    told(reverted, "prompt", prompt="Go")
    told(reverted, "file", tool_name="Bash", tool_input={"command": "./rewrite && git commit"})
    clock(f"{int(time.time()) + 2} +0000")
    reverted.commit({"src/jobs.py": TRIED}, "Tidy")
    reverted.create_page("aside")
    reverted.git(*then.split())
    reverted.write("src/jobs.py", text)
    said = told(reverted, "stop")
    assert ("warn (undoing)" in said) == bool(said) == is_warned
