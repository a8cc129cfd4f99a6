"""Brains as earlier releases stored them open, and take new work. stored.py says what was done."""

import json

import pytest

from tests.released import stored
from tests.support.sandbox import Sandbox
from tests.support.skills import BODY, Registry, skill

RUN = "20260624-090000"
FIRST, SECOND = "2026-06-22T12:00:00+02:00", "2026-06-23T09:00:00+02:00"
THIRD, TODAY = "2026-06-24T09:00:00+02:00", "2026-06-25T09:00:00+02:00"
SKILLS = {"project": ".claude/skills", "personal": "skills"}
PAGE = {"project": "queue", "personal": "tiles"}


@pytest.fixture(autouse=True)
def the_day_after(sealed, clock):
    clock(TODAY)


@pytest.fixture(params=["0.1.0", "format-2"])
def release(request):
    return request.param


@pytest.fixture
def restore(tmp_path, prepared):
    """Restores a repository that a release stored. Later tests get a copy."""

    def restore_once(release, name):
        def step(_box):
            stored.restore(release, name, tmp_path)

        step.__qualname__ += repr((release, name))
        return prepared(Sandbox(tmp_path / name), step)

    return restore_once


@pytest.fixture
def anchored(restore):
    return restore("format-2", "anchored")


@pytest.fixture
def project(release, restore):
    return restore(release, "project")


@pytest.fixture
def personal(release, restore):
    return restore(release, "personal")


@pytest.fixture(params=["project", "personal"])
def either(request, release):
    return request.getfixturevalue(request.param)


def ask(box, *words):
    return box.run(*words, "--json").json


def columns(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_the_pages_of_a_project_read_whole(project):
    pages = [ask(project, "read-page", page["id"]) for page in ask(project, "list-pages")]
    assert [page["id"] for page in pages] == ["cache", "cron", "queue", "research-requirements"]
    assert columns(pages[:3], "title", "category", "status", "tags", "truth") == [
        ("Cache", "decision", "active", [], "A café menu is cached. See [[queue]]."),
        ("Cron", "decision", "archived", [], "Cron starts the jobs."),
        ("Queue", "decision", "active", ["jobs", "infra"], "Jobs wait in Postgres."),
    ]
    assert "Webhooks need care." in pages[3]["truth"]
    assert [page["text"] for page in pages] == [project.read(page["path"]) for page in pages]
    assert ask(project, "read-root", "stack")["truth"] == "# Tech stack\n\nPython and Postgres."
    assert columns(ask(project, "links", "queue")["incoming"], "id") == [("cache",)]
    assert {"queue", "stack"} <= {hit["id"] for hit in ask(project, "search", "postgres")}


def test_the_timelines_read_whole(project):
    entries = ask(project, "timeline")
    entries[6:] = sorted(entries[6:], key=lambda entry: entry["page"])  # Of the same second.
    assert columns(entries, "page", "time", "kind", "summary") == [
        ("cache", FIRST, "decision", "Created this page: Cache"),
        ("cron", FIRST, "decision", "Created this page: Cron"),
        ("queue", FIRST, "decision", "Created this page: Queue"),
        ("cron", SECOND, "reversal", "The queue does it"),
        ("queue", SECOND, "reversal", "One fewer service"),
        ("queue", SECOND, "evidence", "Fast enough"),
        ("queue", THIRD, "evidence", "Checked, and it still holds"),
        (
            "research-requirements",
            THIRD,
            "decision",
            "Created this page: Research on requirements.md",
        ),
    ]
    assert columns(entries[4:6], "source", "affects", "reverses", "author") == [
        ("git brain update-truth", ["queue"], "Jobs wait in Redis", "Test"),
        ("A load test", ["cache"], "", "Test"),
    ]
    before = f"{entries[4]['commit']}^"
    assert ask(project, "read-page", "queue", "--at", before)["truth"] == "Jobs wait in Redis."


def test_a_confirmation_holds_until_the_code_changes_again(project):
    [page] = ask(project, "stale")
    assert (page["id"], page["since"], page["files"]) == ("cache", FIRST, ["src/cache.py"])
    assert columns(page["commits"], "subject") == [("Change the code",)]
    project.commit({"src/queue.py": "three\n"})
    assert set(columns(ask(project, "stale"), "id", "since")) == {
        ("cache", FIRST),
        ("queue", THIRD),
    }


def stale(box):
    return {page["id"]: page["anchors"] for page in ask(box, "stale")}


def test_stored_symbols_stay_fresh_unless_history_shows_a_change(anchored, tmp_path):
    [page] = ask(anchored, "stale")
    assert (page["id"], columns(page["commits"], "subject")) == ("hosts", [("Add a host",)])
    assert stale(anchored.clone(tmp_path / "shallow", "--depth", "1")) == {}
    anchored.run("confirm", "hosts")
    anchored.commit({"settings.py": f"import os\n{stored.SETTINGS}# A comment\n"})
    assert stale(anchored) == {}


def test_a_change_that_a_stored_digest_cannot_see_is_noticed(anchored):
    anchored.replace("settings.py", '"b"', '"c"')
    anchored.replace("db.go", "one.sql", "two.sql")
    anchored.replace("early.py", "+= 1", "+= 2")
    anchored.replace("hosts.py", "2, 3", "2")
    assert stale(anchored) == {
        "apps": ["settings.py::APPS"],
        "both": ["db.go::schema"],
        "early": ["early.py::LIMIT"],
    }


def test_a_stored_plugin_keeps_its_hooks_and_takes_an_update(anchored, restore):
    registry = Registry(restore("format-2", "registry").path)
    stored.serve(registry)
    assert ask(anchored, "doctor", "--offline")["ok"]
    registry.replace("audit/skills/scan/SKILL.md", "step 1\n", "their step\n")
    registry.commit()
    anchored.run("update", "audit")
    assert "their step" in anchored.read(".claude/skills/audit/skills/scan/SKILL.md")
    assert json.loads(anchored.read(".claude/skills/audit/hooks/hooks.json")) == stored.HOOKS


def test_a_reversed_claim_cannot_return(project):
    write = ["update-truth", "queue", "--summary", "Back", "--truth", "Jobs wait in Redis."]
    project.run(*write, status=1)
    assert ask(project, *write, "--reinstate", "It was faster")["commit"] == project.head


def test_the_research_run_reads_whole(project):
    run = ask(project, "research", "status")
    assert (run["run"], run["finished"]) == (RUN, True)
    assert columns(run["components"], "name", "version", "in_cache", "fetched", "gaps") == [
        ("stripe", "14.1.0", True, "2026-06-24", [])
    ]
    gate = ask(project, "research", "gate")
    assert (gate["verdict"], gate["totals"]["high"]) == ("caution", 1)
    project.run("research", "gate", "--fail-on", "high", status=1)


def test_the_wiki_and_the_diary_read_whole(personal):
    pages = [ask(personal, "read-page", page["id"]) for page in ask(personal, "list-pages")]
    assert columns(pages, "id", "title", "category", "truth") == [
        ("tiles", "Tiles", "firms", "Sells tiles for the [[kitchen]]."),
        ("kitchen", "Kitchen", "projects", "A new floor."),
    ]
    assert "city: Bari\n" in pages[0]["text"]
    kinds = columns(ask(personal, "wiki", "kinds"), "name", "entity_count")
    assert set(kinds) == {("firms", 1), ("people", 0), ("projects", 1)}
    tasks = ask(personal, "diary", "list")
    assert columns(tasks, "id", "title", "date", "project", "state", "postponed") == [
        ("call", "Call", "2026-06-24", "kitchen", "done", 0),
        ("pay", "Pay", "2026-06-24", "kitchen", "late", 0),
        ("order", "Order", "2026-06-26", "kitchen", "coming", 1),
    ]
    personal.run("diary", "postpone", "order", "2026-07-01")
    assert columns(ask(personal, "diary", "list"), "date", "postponed")[-1] == ("2026-07-01", 2)


def test_the_skills_read_whole(either):
    assert columns(ask(either, "list"), "name", "version", "source", "installed_at", "states")[
        :3
    ] == [
        ("alpha", "1.0.0", "team", "2026-06-24", ["edited"]),
        ("beta", "1.0.0", "team", "2026-06-24", ["pinned"]),
        ("gamma", "1.0.0", "team", "2026-06-24", ["disabled"]),
    ]
    assert ask(either, "info", "git-brain")["source"] == "builtin"
    alpha = ask(either, "info", "alpha")
    assert (alpha["url"], alpha["values"]) == (stored.REGISTRY, {"tone": "dry"})
    scores = columns(ask(either, "capabilities")["capabilities"], "skill", "mean_score_7d")
    assert ("alpha", 0.5) in scores
    either.run("enable", "gamma")
    assert either.read(".claude/skills/gamma/SKILL.md") == skill("gamma")


def test_doctor_and_verify_find_no_failure(either):
    before = either.state()
    for words in (["doctor", "--offline"], ["verify"], ["lint-links"], ["reindex", "--check"]):
        answer = ask(either, *words)
        assert answer["ok"], words
        assert [found for found in answer["findings"] if found["severity"] == "fail"] == []
    assert either.state() == before


def test_a_write_and_an_undo_work_on_top(either):
    id = PAGE[either.path.name]
    before, entries = ask(either, "read-page", id), ask(either, "timeline", id)
    either.run("update-truth", id, "--truth", "It is new.", "--summary", "News")
    assert ask(either, "read-page", id)["truth"] == "It is new."
    either.run("undo")
    assert ask(either, "read-page", id)["truth"] == before["truth"]
    assert ask(either, "timeline", id)[: len(entries)] == entries
    assert (ask(either, "verify")["ok"], either.status) == (True, [])


def test_a_stored_commit_can_be_undone(project):
    [commit] = [row["commit"] for row in ask(project, "log") if row["op"] == "archive-page"]
    project.run("undo", commit)
    assert ask(project, "read-page", "cron")["status"] == "active"


def test_an_update_keeps_the_local_edit_the_setting_and_the_pin(either, release, restore):
    registry = Registry(restore(release, "registry").path)
    stored.serve(registry)
    for name in ("alpha", "beta"):
        registry.change(name, "step 1\n", "their step\n")
    done = ask(either, "update", "alpha")
    assert columns(done["skills"], "name", "local_edits", "conflicts") == [
        ("alpha", ["SKILL.md"], [])
    ]
    folder = SKILLS[either.path.name]
    merged = BODY.replace("step 1\n", "their step\n").replace("step 12\n", "our step\n")
    assert either.read(f"{folder}/alpha/SKILL.md").endswith(merged)
    assert ask(either, "config", "alpha")["values"] == {"tone": "dry"}
    assert ask(either, "update")["pinned"] == ["beta"]
    assert either.read(f"{folder}/beta/SKILL.md") == skill("beta")


def test_the_stored_hook_stops_a_bad_commit_and_lets_a_good_one_pass(either):
    path = ask(either, "read-page", PAGE[either.path.name])["path"]
    marker = "<!-- compiled_truth -->\n"
    either.replace(path, marker, f"{marker}\nSee [[nowhere]].\n")
    assert "[[nowhere]]" in either.process("git", "commit", "-am", "Bad", status=1).text
    either.git("checkout", "--", path)
    either.replace(path, "status: active", "status: draft")
    either.git("commit", "-am", "Good")
    assert path in either.changed()


def test_the_stored_merge_driver_joins_two_timelines(project):
    project.git("branch", "side")
    for branch in ("side", "main"):
        project.git("switch", "-q", branch)
        project.run("append-timeline", "queue", "--kind", "note", "--summary", f"On {branch}")
    project.git("merge", "--no-edit", "side")
    summaries = [entry["summary"] for entry in ask(project, "timeline", "queue")]
    assert sorted(summaries[4:]) == ["On main", "On side"]


def test_the_stored_agent_settings_still_lead_to_a_command(project):
    server = json.loads(project.read(".mcp.json"))["mcpServers"]["brain"]
    assert server["args"][0] == "brain"
    assert "mcp" in project.run(*server["args"][1:], "-h").out


def test_the_stored_start_hook_runs_and_is_known_as_ours(project):
    [group] = json.loads(project.read(".claude/settings.json"))["hooks"]["SessionStart"]
    assert "Queue" in project.process("sh", "-c", group["hooks"][0]["command"]).out
    project.run("uninstall-hooks")
    project.run("uninstall-hooks", "--agent")
    assert not (project / ".git/hooks/pre-commit").exists()
    assert project.git("grep", "context --hook", "--", ".claude/*.json", status=1) == ""
