"""The global brain's pages, as a project shows them."""

import json

import pytest

from brain_git.formats.plain import plain_data
from brain_git.mcp import tools
from tests.support.sandbox import Sandbox

TRUTH = "I retry webhooks by zeppelin."


@pytest.fixture
def mine(brain, sealed, prepared):
    def add_own_page(_global_brain):
        brain.create_page("retries", TRUTH, "-g")

    def add_teams_page(brain):
        brain.create_page("retries", "We retry webhooks twice.")

    prepared(brain, add_teams_page)
    return prepared(Sandbox(sealed / ".local/share/git-brain"), add_own_page)


def test_they_are_shown_labelled_and_can_be_read(brain, mine, tmp_path):
    hits = brain.run("search", "webhooks", "--json").json
    assert [(hit["id"], hit["is_global"]) for hit in hits] == [
        ("retries", False),
        ("global:retries", True),
    ]
    assert hits[1]["path"] == str(mine / "wiki/decision/retries.md")
    assert plain_data(tools.search(brain.library, "zeppelin", tag=None).pages)[0]["is_global"]
    assert brain.run("read-page", "global:retries", "--truth").out == TRUTH + "\n"
    page = tools.read_page(brain.library, "global:retries")
    assert (page.about["id"], page.texts["truth"]) == ("global:retries", TRUTH)
    assert brain.run("timeline", "global:retries", "--json").json[0]["commit"] == mine.head
    assert brain.run("search", "zeppelin", "--at", "HEAD", "--json").json == []

    for words in ([], ["webhooks"]):
        briefing = brain.run("context", *words, "--json").json
        assert briefing["page_ids"] == ["retries", "global:retries"]
        assert TRUTH in briefing["text"].partition("## From the user's global brain")[2]
    assert all(len(brain.run("context", "--budget", n).out) <= n for n in (90, 700, 900))
    reply = json.loads(brain.run("context", "--agent", "claude-code", stdin="{}").out)
    start = reply["hookSpecificOutput"]["additionalContext"]
    assert f"[[global:retries]] Retries\n> {TRUTH}" in start

    bare = Sandbox.create(tmp_path / "bare")
    assert TRUTH in bare.run("context").out
    assert "global:retries" in bare.run("search", "zeppelin").out
    brain.git("config", "brain.globalPages", "false")
    assert "zeppelin" not in brain.run("context").out


def test_they_never_reach_the_project(brain, mine, tmp_path):
    edit = ["update-truth", "global:retries", "--truth", "By zeppelin.", "--summary", "Why"]
    assert "--global" in brain.run(*edit, status=1).err
    brain.run(*edit, "-g")
    link = ["update-truth", "retries", "--truth", "See [[global:retries]].", "--summary", "Why"]
    brain.run(*link, status=1)
    brain.run("context", "zeppelin")
    brain.run("reindex")
    brain.run("view", "--out", tmp_path / "site")
    files = [file for file in (tmp_path / "site").rglob("*") if file.is_file()]
    published = "".join(file.read_text(errors="replace") for file in files)
    published += brain.git("log", "-p", "--all") + brain.run("ci", "--json", status=None).out
    assert ("twice" in published, "zeppelin" in published, brain.status) == (True, False, [])


def test_a_broken_global_brain_costs_a_project_only_a_note(brain, mine):
    (mine / ".git/HEAD").unlink()
    for command in ("search", "context"):
        run = brain.run(command, "webhooks")
        assert ("twice" in run.out, "global brain was left out" in run.err) == (True, True)
