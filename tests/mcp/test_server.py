"""The server as a process of its own, with the SDK's client on real standard input and output."""

import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.types import ListRootsResult, Root

from brain_git.git import locks
from brain_git.git.repository import Repository
from brain_git.mcp.server import build
from tests.support.guarding import TOKEN

READERS = {"search", "context", "read_page", "list_pages", "timeline", "links", "why", "stale"}
READERS.add("check")


def client(sandbox, *flags):
    args = ["brain", "mcp", *flags]
    server = StdioServerParameters(command="git", args=args, cwd=sandbox.path, env=dict(os.environ))
    return Client(stdio_client(server))


def in_process(folder, roots=None, **how):
    """A client of a server in this process. It answers with the folders that `roots` has then."""

    async def list_roots(_context):
        return ListRootsResult(roots=[Root(uri=root.as_uri()) for root in roots])

    server = build(folder, write=True, install=False)
    return Client(server, list_roots_callback=None if roots is None else list_roots, **how)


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
        assert (await call(session, "check", range=""))["change"] == "uncommitted work"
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


def test_no_write_replaces_text_that_the_client_has_not_read(brain):
    brain.create_page("queue", "Redis.")
    brain.create_page("rules", "A rule. " * 6000)
    pages = brain.library.pages
    pages.update_root("roadmap", "Soon.\n\n## Timeline\n\n- **2026-04-07** | Launch")
    new = {"truth": "Mine.", "summary": "Why"}

    async def work():
        async with in_process(brain.path) as session:

            async def refusal(id, **more):
                return await call(session, "update_truth", fails=True, id=id, **new, **more)

            assert "have not read queue" in await refusal("queue")
            await call(session, "read_page", id="queue")
            pages.update_truth("queue", "Redis. Jobs expire.")
            assert "has changed since" in await refusal("queue")
            await call(session, "read_page", id="queue")
            pages.append_timeline("queue", kind="note", summary="The truth stays")
            for truth in ("One.", "Two."):
                await call(session, "update_truth", id="queue", truth=truth, summary="Why")
            pages.update_truth("queue", "Theirs.")
            await call(session, "update_truth", id="queue", expect=pages.read("queue").blob, **new)

            blob = (await call(session, "read_page", id="rules"))["blob"]
            await call(session, "read_page", id="rules", offset=40_000)
            assert "offset 20000" in await refusal("rules", expect=blob)
            await call(session, "read_page", id="rules", offset=20_000)
            await call(session, "update_truth", id="rules", **new)

            root = {"slug": "roadmap", "text": "Later."}
            assert "have not read" in await call(session, "update_root", fails=True, **root)
            assert "Launch" in (await call(session, "read_page", id="roadmap"))["truth"]
            await call(session, "update_root", **root)

    asyncio.run(work())


def test_empty_arguments_are_left_out_and_wrong_ones_explained(brain):
    brain.commit({"src/app.py": "one"})

    async def work():
        async with in_process(brain.path) as session:

            async def covers():
                return (await call(session, "read_page", id="queue"))["covers"]

            page = {"title": "Queue", "category": "decision", "truth": "Redis."}
            await call(session, "create_page", **page, id="", tags="a, b", covers="src/app.py")
            [listed] = (await call(session, "list_pages", limit=None, tag=" ", status=[]))["pages"]
            assert listed["tags"] == ["a", "b"]
            for number, empty in enumerate([[], "", None, [""], "[]", "null"]):
                change = {"id": "queue", "summary": "Why", "covers": empty}
                await call(session, "update_truth", truth=f"Take {number}.", title="", **change)
                await call(session, "confirm", **change)
            assert await covers() == ["src/app.py"]
            await call(session, "confirm", id="queue", clear_covers=True)
            assert await covers() == []
            for tool, sent, said in [
                ("search", {}, "search needs 'query'"),
                ("search", {"query": "a", "limit": 0}, "'limit' must be at least 1"),
                ("create_page", page | {"tags": [1]}, "'tags' must be a list of strings"),
                ("create_page", page | {"title": "x" * 1001}, "a title may have at most 1,000"),
            ]:
                assert (await call(session, tool, fails=True, **sent)).startswith(said)

    asyncio.run(work())


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_each_call_goes_to_the_work_tree_that_the_client_is_in(brain, tmp_path, mode):
    linked, other, outside = (tmp_path / name for name in ("the féature", "other", "outside"))
    brain.git("worktree", "add", "-qb", "feature", str(linked))
    brain.git("init", "-q", str(other))
    outside.mkdir()
    roots = []

    async def create(session, id, *folders):
        roots[:] = folders
        await call(session, "create_page", title=id, category="concept", truth="Tea.")
        return sorted(hit["id"] for hit in await call(session, "search", query="tea"))

    async def work():
        async with in_process(brain.path, roots, mode=mode) as session:
            assert await create(session, "a", brain.path) == ["a"]
            assert await create(session, "b", other, linked) == ["b"]
            assert await create(session, "c", other) == ["a", "c"]
        async with in_process(outside, roots, mode=mode) as session:
            assert await create(session, "d", other, linked / "brain") == ["b", "d"]
            roots[:] = [brain.path, linked]
            assert "several work trees" in await call(session, "list_pages", fails=True)

    asyncio.run(work())
    assert [page.id for page in brain.library.pages.list()] == ["a", "c"]


def test_long_answers_are_masked_and_then_cut(brain):
    brain.commit({"brain/pages/key.md": f"{'x' * 19_990} {TOKEN}\n"})
    brain.create_page("log")
    pages = brain.library.pages
    pages.append_timeline("log", kind="note", summary="word " * 20_000)

    async def work():
        async with in_process(brain.path) as session:
            first = await call(session, "read_page", id="key")
            assert first["truth"].endswith(" [HIDDEN]")
            [entry] = await call(session, "timeline", id="log", limit=1)
            assert "98,000 more characters" in entry["summary"]
            notes = [{"kind": "note", "summary": f"{n} {'a' * 2000}"} for n in range(30)]
            brain.library.history.batch({"op": "append-timeline", "id": "log"} | n for n in notes)
            assert "lower the limit" in await call(session, "timeline", fails=True)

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
