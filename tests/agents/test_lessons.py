"""Asking for what was learned to be written down, and the short start."""

import re
import shlex
import time
from unittest.mock import Mock

import pytest

from brain_git.agents import shell
from brain_git.check import undoing
from brain_git.recall.budget import size
from tests.agents.test_moments import send, told, touch

PLAIN = "def retry(job):\n    return run(job)\n\n\ndef add(job):\n    return 1\n"
SLEEPY = PLAIN.replace("    return run", "    time.sleep(backoff(job))\n    return run")
NOTE = "---\nname: n\ndescription: {}\nmetadata:\n  type: {}\n---\n{}\n"


@pytest.fixture
def fixed(brain, prepared):
    def fix_once(brain):
        brain.commit({"src/jobs.py": PLAIN})
        brain.commit({"src/jobs.py": SLEEPY}, "fix(jobs): wait before a retry (#7)")

    return prepared(brain, fix_once)


def test_only_an_outright_order_to_remember_is_answered_and_only_once(fixed):
    orders = [
        "Remember that deploys need the VPN",
        "Thanks. Please remember: no Redis.",
        "Use pnpm, and remember this for next time",
        "Can you remember that staging is shared?",
    ]
    others = [
        "Always use tabs, never spaces",
        "Do you remember that bug?",
        "I don't remember the name",
        "Remember me is broken on the login form",
        'Change the label to "Sure. Remember this device"',
        "```\nremember that\n```",
    ]
    for prompt in orders:
        assert "git brain create-page" in told(fixed, "prompt", prompt=prompt), prompt
    for prompt in [*others, orders[0]]:
        assert told(fixed, "prompt", prompt=prompt) == "", prompt


def test_an_agents_notes_on_the_project_are_leads_until_a_page_holds_them(fixed, monkeypatch):
    home = fixed.path.parent / "claude"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))
    folder = home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(fixed.path)) / "memory"
    folder.mkdir(parents=True)
    notes = {
        "vpn": NOTE.format("Deploys need the VPN", "project", "The host is not public."),
        "mocks": NOTE.format("No mocks", "feedback", "Never mock src/jobs.py."),
        "ann": NOTE.format("Ann is new", "user", "Explain src/jobs.py slowly."),
        "terse": NOTE.format("Be terse", "feedback", "Ann dislikes summaries."),
        "MEMORY": "- [vpn](vpn.md) src/jobs.py\n",
    }
    asked = []
    for name, text in notes.items():
        for _ in range(2):
            if "create-page" in touch(fixed, "Write", folder / f"{name}.md", content=text):
                asked.append(name)
        (folder / f"{name}.md").write_text(text)
    assert asked == ["vpn", "mocks"]
    assert "Deploys need the VPN" in fixed.run("why", "--leads").out
    fixed.create_page("vpn", "Connect first.")
    assert [note["id"] for note in fixed.run("why", "--leads", "--json").json["memories"]] == [
        "mocks"
    ]


def test_a_second_fix_to_a_function_is_asked_about_once(fixed):
    def turn(prompt, session, text):
        told(fixed, "prompt", session=session, prompt=prompt)
        touch(fixed, "Write", session=session, content=text)
        (fixed / "src/jobs.py").write_text(text)
        return told(fixed, "stop", session=session)

    again = SLEEPY.replace("run(job)", "run(job, once=True)")
    assert turn("Let a job run once", "feature", again) == ""
    assert turn("Fix adding", "other", SLEEPY.replace("return 1", "return 2")) == ""
    request = turn("Fix the double run", "one", again)
    assert "src/jobs.py::retry is fixed again" in request
    assert "wait before a retry" in request
    assert turn("Fix it properly", "one", again.replace("True", "1")) == ""
    fixed.create_page("once", "A retry runs once.", "--covers", "src/jobs.py::retry")
    assert turn("Fix the double run", "later", again) == ""


def test_a_revert_is_listed_until_its_page_is_made_whose_rule_keeps_the_change_out(fixed):
    fixed.git("switch", "-c", "topic")
    reason = "A sleeping job holds its lock, as [[ -f lock ]] shows."
    message = f'Revert "fix(jobs): wait before a retry (#7)"\n\n{reason}'
    fixed.commit({"src/jobs.py": PLAIN}, message)
    [lesson] = fixed.run("review", "main", "--json").json["lessons"]
    assert lesson["kind"] == "revert"

    made = fixed.run("create-page", "--from", "HEAD", "--id", "no-wait")
    page = fixed.run("read-page", "no-wait").out
    for part in (
        "Taken back: jobs: wait before",
        "holds its lock",
        "jobs.py::retry",
        lesson["commit"],
    ):
        assert part in page
    assert fixed.run("review", "main", "--json").json["lessons"] == []

    command = re.search(r"git brain (update-truth .*)", made.out + made.err)[1]
    assert "time.sleep($$$)" in command
    fixed.run(*shlex.split(command))
    (fixed / "src/jobs.py").write_text(SLEEPY)
    assert "forbids" in fixed.run("check", status=1).out


def test_a_project_starts_with_pinned_pages_rules_and_titles(fixed):
    fixed.create_page("vpn", "Deploys need the VPN.", "--tags", "pinned")
    fixed.create_page("no-eval", "It is unsafe.", "--forbid", "eval($$$)")
    fixed.create_page("queue", "Jobs use Postgres. " * 300)
    start = told(fixed, "start")
    for part in ("Deploys need the VPN.", "eval($$$)", "[[queue]]"):
        assert start.count(part) == 1
    assert "Postgres" not in start
    assert "Postgres" in fixed.run("context").out
    assert told(fixed, "start", source="resume") == ""

    fixed.run("install-hooks", "--agent", "claude-code")
    [text] = fixed.run("doctor", "--offline", "--json").json["start_texts"]
    assert text["briefing_characters"] == size(told(fixed, "start", session="two"))


def test_a_brain_that_fits_is_given_whole_and_not_again(fixed):
    fixed.create_page("no-eval", "It is unsafe.", "--covers", "src", "--forbid", "eval($$$)")
    start = told(fixed, "start")
    assert (start.count("> It is unsafe."), start.count("eval($$$)")) == (1, 1)
    assert touch(fixed) == ""


def test_an_order_to_remember_is_heard_with_the_briefing_after_compaction(fixed):
    send(fixed, "compact", "copilot")
    reply = send(fixed, "prompt", "copilot", prompt="Remember that jobs never sleep.")
    assert "# The brain" in reply["additionalContext"]
    assert "asks you to remember" in reply["additionalContext"]


def test_an_undoing_is_warned_of_and_asked_about_from_one_search(fixed, monkeypatch):
    old = "def pay(card):\n    total = card.amount * rate(card)\n    return charge(card, total)\n"
    new = "def pay(card):\n    cents = round_half_even(card)\n    return charge_once(card, cents)\n"
    fixed.commit({"pay.py": old})
    fixed.commit({"pay.py": new}, "Charge whole cents\n\nFloats lost a cent in each thousand.")
    search = Mock(wraps=undoing.undoings)
    monkeypatch.setattr(undoing, "undoings", search)
    touch(fixed, "Write", "pay.py", content=old)
    fixed.write("pay.py", old)
    text = told(fixed, "stop")
    assert ("warn (undoing)" in text, "this work undoes" in text) == (True, True)
    assert search.call_count == 1


@pytest.mark.parametrize("command", ["rg C# docs; rm a.py", "ls |& tee a.py"])
def test_a_write_after_a_reading_command_is_seen(command):
    assert not shell.only_reads(command)


@pytest.mark.parametrize("then", ["status", "switch -c topic"])
def test_a_revert_that_a_command_commits_is_asked_about_as_the_turn_ends(fixed, clock, then):
    told(fixed, "prompt", prompt="Take the wait out")
    told(fixed, "file", tool_name="Bash", tool_input={"command": "git revert HEAD"})
    clock(f"{int(time.time()) + 2} +0000")  # A turn is timed by the real clock.
    fixed.git("revert", "--no-edit", "HEAD")
    fixed.git(*then.split())
    assert "git brain create-page --from" in told(fixed, "stop")


def test_a_page_from_a_commit_needs_a_reason_and_its_id_ends_with_a_whole_word(fixed):
    subject = 'Revert "Wait between the attempts of every background maintenance job"'
    fixed.commit({"src/jobs.py": PLAIN}, subject)
    assert "give it with --truth" in fixed.run("create-page", "--from", "HEAD", status=2).err
    made = fixed.run("create-page", "--from", "HEAD", "--truth", "It held a lock.", "--json").json
    name = "taken-back-wait-between-the-attempts-of-every-background"
    assert f"brain/pages/{name}.md" in made["paths"]
