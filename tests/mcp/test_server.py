"""The server as a process of its own, with the SDK's client on real standard input and output."""

import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from brain_git.git import locks
from brain_git.git.repository import Repository

READERS = {"search", "context", "read_page", "list_pages", "timeline", "links", "why", "stale"}


def client(sandbox, *flags):
    args = ["brain", "mcp", *flags]
    return Client(
        StdioServerParameters(command="git", args=args, cwd=sandbox.path, env=dict(os.environ))
    )


async def call(session, tool, *, fails=False, **arguments):
    result = await session.call_tool(tool, arguments)
    text = result.content[0].text
    assert result.is_error == fails, text
    return text if fails or tool == "context" else json.loads(text)


async def tools(session):
    return {tool.name: tool for tool in (await session.list_tools()).tools}


def test_an_agent_can_recall_and_write(repo):
    async def work():
        async with client(repo) as session:
            offered = await tools(session)
            assert {n for n, tool in offered.items() if tool.annotations.read_only_hint} == READERS
            for tool in offered.values():
                assert tool.description
                assert all(p["description"] for p in tool.input_schema["properties"].values())
            assert "Unknown tool" in await call(session, "install_skill", fails=True, name="x")
            assert "git brain init" in await call(session, "search", fails=True, query="jobs")
            repo.commit({"brain/pages/first.md": "First.\n"})
            await write(session)
            await read(session)
            await fail(session)
            await follow_the_settings(session)

    async def write(session):
        repo.write("src/other.py", "the user's own work")
        page = {"title": "Queue", "category": "project", "covers": ["src/app.py"]}
        done = await call(session, "create_page", truth="Jobs use Redis.", tags=["null"], **page)
        assert (done["commit"], repo.status) == (repo.head, ["?? src/other.py"])
        assert "Brain-Op: create-page" in repo.git("log", "-1", "--format=%B")
        blob = (await call(session, "read_page", id="queue"))["blob"]
        change = {"id": "queue", "summary": "[1]", "expect": blob, "kind": "evidence"}
        await call(session, "update_truth", truth="Postgres, as in [[first]].", **change)
        assert "has changed" in await call(session, "update_truth", fails=True, truth="x", **change)
        await call(session, "update_root", slug="stack", text="Tea. " * 5000)
        await call(session, "add_diary_entry", title="Tune it", project="queue", due="today")
        assert await say_stale(session) == []
        repo.write("src/app.py", "changed")
        assert await say_stale(session) == ["search", "list_pages", "read_page"]
        assert [page["id"] for page in await call(session, "stale")] == ["queue"]
        await call(session, "confirm", id=["queue", "first"], summary="Read it", source="A review")
        assert await say_stale(session) == []
        await call(session, "archive_page", id="first", reversal_summary="Done with")

    async def say_stale(session):
        """The readers whose answer says that the page `queue` is stale."""
        asked = {"search": {"query": "postgres"}, "list_pages": {}, "read_page": {"id": "queue"}}
        saying = []
        for tool, arguments in asked.items():
            text = "".join(b.text for b in (await session.call_tool(tool, arguments)).content)
            assert '"id": "queue"' in text
            if "note: stale: queue;" in text or '"stale": true' in text:
                saying.append(tool)
        return saying

    async def read(session):
        assert [hit["id"] for hit in await call(session, "search", query="postgres")] == ["queue"]
        repo.replace("brain/pages/queue.md", "Postgres", "SQLite")
        assert await call(session, "search", query="postgres") == []
        entries = await call(session, "timeline", id="queue", limit=2)
        assert [entry["summary"] for entry in entries] == ["[1]", "Read it"]
        assert (entries[0]["kind"], entries[1]["source"]) == ("evidence", "A review")
        assert (await call(session, "links", id="first"))["incoming"][0]["id"] == "queue"
        assert (await call(session, "why", path="src/app.py"))[0]["stale"] is False
        assert "Tune it" in await call(session, "context", query="tune")
        fix = repo.commit({"src/net.py": "wait = 90\n"}, "Wait for the slow mirror")
        blocks = (await session.call_tool("why", {"path": "src/net.py:1"})).content
        [hit] = await call(session, "search", query="mirror", commits=True)
        assert json.loads(blocks[1].text)["commits"][0]["commit"] == hit["commit"] == fix
        [task] = await call(session, "search", query="tune")
        assert "Tune it" in (await call(session, "read_page", id=task["id"]))["truth"]
        listed = await call(session, "list_pages", limit=1)
        assert (listed["total"], len(listed["pages"]), listed["next_offset"]) == (2, 1, 1)
        start = await call(session, "read_page", id="stack")
        rest = await call(session, "read_page", id="stack", offset=start["next_offset"])
        assert start["truth"] + rest["truth"] == repo.library.pages.read_root("stack").truth

    async def fail(session):
        repo.write("brain/boot/local.yaml", "machine: laptop")
        before = repo.state()
        assert "no page" in await call(session, "read_page", fails=True, id="local.yaml")
        assert "did you mean queue" in await call(session, "read_page", fails=True, id="qeueu")
        page = {"title": "New", "category": "decision", "fails": True}
        assert "broken link [[gone]]" in await call(
            session, "create_page", truth="[[gone]]", **page
        )
        assert "'dry_run'" in await call(session, "create_page", truth="x", dry_run=True, **page)
        assert repo.state() == before

    async def follow_the_settings(session):
        note = {"id": "queue", "kind": "note"}
        repo.git("config", "brain.subjectPrefix", "docs:")
        await call(session, "append_timeline", summary="One", **note)
        assert repo.git("log", "-1", "--format=%s").startswith("docs: ")
        repo.git("config", "brain.commit", "false")
        assert (await call(session, "append_timeline", summary="Two", **note))["commit"] is None

    asyncio.run(work())


@pytest.mark.slow
def test_two_servers_and_the_command_line_work_at_once(brain):
    brain.create_page("log")

    async def note(session, word):
        await call(session, "append_timeline", id="log", kind="note", summary=word)
        assert await call(session, "search", query=word, history=True)

    def note_by_hand(word):
        brain.git("brain", "append-timeline", "--id", "log", "--kind", "note", "--summary", word)

    async def work():
        async with client(brain) as one, client(brain) as two:
            await asyncio.gather(
                *(note(one, f"a{n}") for n in range(4)),
                *(note(two, f"b{n}") for n in range(4)),
                *(asyncio.to_thread(note_by_hand, f"c{n}") for n in range(4)),
            )

    asyncio.run(work())
    notes = [event.summary for event in brain.library.recall.timeline(kind="note")]
    assert sorted(notes) == [f"{who}{n}" for who in "abc" for n in range(4)]
    assert brain.status == []


@pytest.mark.slow
def test_a_call_that_is_cancelled_while_it_waits_writes_nothing(brain):
    async def work():
        async with client(brain) as session:
            asking = {
                n for n, t in (await tools(session)).items() if t.annotations.destructive_hint
            }
            assert asking == {"update_truth", "update_root", "archive_page"}
            page = {"category": "decision", "truth": "Yes."}
            with locks.of_brain(Repository(brain.path)):
                waiting = asyncio.create_task(call(session, "create_page", title="No", **page))
                await call(session, "list_pages")
                waiting.cancel()
                for _ in range(2):
                    await call(session, "list_pages")
            await call(session, "create_page", title="Wanted", **page)

    asyncio.run(work())
    assert [page.id for page in brain.library.pages.list()] == ["wanted"]


@pytest.mark.slow
def test_flags_decide_what_is_offered(brain):
    async def work():
        async with client(brain, "--read-only") as session:
            assert set(await tools(session)) == READERS
        async with client(brain, "--allow-install") as session:
            done = await call(session, "install_skill", name="git-brain-ingest")
            assert (done["ok"], done["commit"]) == (True, brain.head)

    asyncio.run(work())
    assert (brain / ".claude/skills/git-brain-ingest/SKILL.md").is_file()


@pytest.mark.slow
def test_a_list_that_is_too_long_can_be_cut_as_the_hint_says(brain):
    for id in "ab":
        brain.create_page(id, "It holds.", "--covers", "src/*", "--tags", id * 40_000)
    brain.write("src/app.py", "changed")

    async def work():
        async with client(brain) as session:
            for tool, asked in (("stale", {}), ("why", {"path": "src/app.py"})):
                assert "lower the limit" in await call(session, tool, fails=True, **asked)
                assert [row["id"] for row in await call(session, tool, limit=1, **asked)] == ["a"]

    asyncio.run(work())


def test_the_server_exits_when_its_input_closes(brain):
    assert brain.process("git", "brain", "mcp").text == ""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["TERM", "HUP"])
def test_a_signal_lets_a_write_that_is_landing_finish(brain, name):
    command = [sys.executable, "-m", "brain_git", "mcp"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def heed_hangups():
        """Under `nohup` the server would inherit an ignored SIGHUP."""
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(
        command, cwd=brain.path, text=True, preexec_fn=heed_hangups, **pipes
    ) as server:
        # Git runs this hook in the middle of the write, with its locks held.
        hook = ".git/hooks/reference-transaction"
        signal_it = f"kill -{name} {server.pid}; sleep 0.3"
        brain.write(hook, f'#!/bin/sh\nif [ "$1" = prepared ]; then {signal_it}; fi\n')
        (brain / hook).chmod(0o755)

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        hello = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "test", "version": "1"}}
        send(id=1, method="initialize", params=hello | {"capabilities": {}})
        server.stdout.readline()
        send(method="notifications/initialized")
        page = {"title": "Queue", "category": "decision", "truth": "Postgres."}
        send(id=2, method="tools/call", params={"name": "create_page", "arguments": page})
        assert server.wait(60) == -signal.Signals[f"SIG{name}"]
    assert not [*(brain / ".git").glob("*.lock"), *(brain / ".git/refs").rglob("*.lock")]
    assert ("brain/pages/queue.md" in brain.changed(), brain.status) == (True, [])


def test_without_the_sdk_it_says_what_to_install(brain, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert ".[mcp]" in brain.run("mcp", status=1).err
