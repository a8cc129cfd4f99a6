import re
import sys

import pytest

from brain_git.formats import claims
from brain_git.rules import claims as check
from brain_git.write.workspace import Options, Workspace
from tests.support.guarding import PAGE, POSTGRES, REDIS, gate_findings, gate_says, note, update

QUOTE = 'the truth states "Redis holds the jobs.", which queue reversed on 2026-06-25: It lost jobs'


@pytest.fixture
def reversed_(queue, prepared):
    def reverse(queue):
        done = update(queue, POSTGRES, "--reverses", REDIS, summary="It lost jobs")
        assert done.err == f"note: taken out of queue:\n  {REDIS}\n"

    return prepared(queue, reverse)


@pytest.mark.parametrize(
    "truth",
    [
        "redis  HOLDS the\r\njobs",
        "First. **Redis** holds `the` _jobs_! Last.",
        "(An aside.) Redis holds the jobs.",
        "# Queue\nRedis holds the jobs.",
        "## Redis holds the jobs",
        "Facts:\n\n- one\n- [x] Redis holds the jobs\n- three",
        "1. [[redis|Redis]] holds [the jobs](https://example.invalid/a.b).",
        "> [[Redis]] holds\n> the jobs.[^1] More.",
        "| a | Redis holds the jobs |",
        "<p><b>Redis</b> holds the jobs.</p>",
        "“Ｒｅｄｉｓ holds the jobs.”",
        "好。Redis holds the jobs。对",
    ],
)
def test_case_spacing_and_markup_do_not_disguise_a_sentence(truth):
    assert claims.key(REDIS) in claims.key(truth)


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        (REDIS, "It is false that\nRedis holds the jobs."),
        (REDIS, "Redis holds the jobs no longer."),
        (REDIS, "Redis holds the jobs?"),
        ("We use C.", "We use C++. We use C#."),
        ("Wait 15 s.", "Wait 1.5 s."),
        ("Keep n < 5 and m > 2.", "Keep n > 5 and m < 2."),
        ("It is fast. It is safe.", "It is fast. It is not safe."),
    ],
)
def test_another_sentence_is_not_the_claim(claim, truth):
    assert claims.key(claim) not in claims.key(truth)


def test_every_writer_refuses_the_claim_and_quotes_the_reversal(reversed_):
    before = reversed_.state()
    create = ["create-page", "--title", "Other", "--category", "concept", "--truth", REDIS]
    assert QUOTE in reversed_.run(*create, status=1).err
    for flags in ([], ["--no-commit"], ["--dry-run"]):
        refusal = update(reversed_, f"{POSTGRES}\n\n- a\n- {REDIS}", *flags, status=1).err
        assert f"{PAGE}:15: fail: {QUOTE}" in refusal
    assert reversed_.state() == before


def test_a_hand_edit_is_refused_until_it_is_reinstated(reversed_):
    reversed_.replace(PAGE, POSTGRES, REDIS)
    assert QUOTE in gate_says(reversed_)
    assert QUOTE in reversed_.run("commit", "-m", "Back", status=1).err
    reversed_.run("commit", "-m", "Back", "--reinstate", "It has a log now")
    assert f"summary: It has a log now\n  reinstates: {REDIS}\n" in reversed_.read(PAGE)
    reversed_.run("verify")


def test_a_reinstated_claim_is_free_everywhere_until_it_is_reversed_again(reversed_):
    reversed_.create_page("other", REDIS, "--reinstate", "It has a log now")
    reversed_.create_page("third", REDIS)
    done = note(reversed_, "Lost again", "--reverses", REDIS, id="other")
    assert "warn: the truth states" in done.err
    assert "which other reversed" in update(reversed_, REDIS, status=1).err


def test_a_reinstatement_may_be_retried_and_needs_no_good_clock(reversed_, clock):
    update(reversed_, REDIS, "--reinstate", "Fixed")
    assert update(reversed_, REDIS, "--reinstate", "Fixed").out == "nothing to change\n"
    update(reversed_, POSTGRES, "--reverses", REDIS)
    clock("2020-01-01T00:00:00Z")
    reversed_.create_page("other", REDIS, "--reinstate", "Fixed")


def test_a_near_match_only_warns(reversed_):
    for near in ("Redis holds all the jobs.", "Decision: Redis holds the jobs."):
        [finding] = update(reversed_, near, "--json").json["findings"]
        assert (finding["severity"], finding["line"]) == ("warn", 12)
    assert "warn" not in update(reversed_, "The jobs live in a key-value store.").err


def test_an_everyday_write_loads_no_heavy_library(reversed_):
    command = [sys.executable, "-X", "importtime", "-m", "brain_git", "update-truth"]
    loaded = reversed_.process(*command, "--id", "queue", stdin="One database is enough.").err
    assert "brain_git.rules.claims" in loaded
    assert not re.search(r"\| +(ruamel|dotenv|rapidfuzz|markdown_it)\b", loaded)


def test_a_page_that_said_it_before_can_still_be_edited_and_renamed(queue):
    queue.create_page("other", REDIS)
    update(queue, POSTGRES, "--reverses", REDIS)
    update(queue, f"More. {REDIS}", id="other")
    queue.run("rename-page", "other", "older")
    queue.run("verify")
    found = check.check(Workspace(queue.path, Options()).view())
    assert [(f.path, f.severity) for f in found] == [("brain/pages/older.md", "warn")]


def test_a_reversal_that_leaves_its_claim_in_the_truth_warns(queue):
    assert "warn: the truth states" in update(queue, f"{REDIS} No.", "--reverses", REDIS).err


def test_a_root_page_warns_since_it_has_no_timeline_to_reinstate_in(reversed_):
    assert f"warn: {QUOTE}" in reversed_.run("update-root", "stack", stdin=REDIS).err


@pytest.mark.parametrize("way", ["commit", "update-truth"])
def test_a_claim_that_was_forced_in_fails_verify_until_it_is_reinstated(reversed_, way):
    update(reversed_, REDIS, "--no-verify")
    assert f"{QUOTE} (commit {reversed_.head[:7]})" in reversed_.run("verify", status=1).out
    args = ["-m", "Why"] if way == "commit" else ["--id", "queue"]
    reversed_.run(way, *args, "--reinstate", "Fixed", stdin=REDIS)
    reversed_.run("verify")


def test_a_brain_committed_for_the_first_time_only_warns(brain):
    brain.create_page("queue", REDIS, "--no-commit")
    note(brain, "No", "--reverses", REDIS, "--no-commit")
    assert [finding.severity for finding in gate_findings(brain)] == ["warn"]


def test_flags_with_nothing_behind_them_are_usage_errors(reversed_):
    assert "no claim" in update(reversed_, "New.", "--reverses", " ... ", status=2).err
    assert "no reversed claim" in update(reversed_, "New.", "--reinstate", "Why", status=2).err
    assert "empty" in update(reversed_, REDIS, "--reinstate", "", status=2).err
