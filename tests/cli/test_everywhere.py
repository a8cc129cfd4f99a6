"""Every command and MCP tool from a subfolder, from a linked work tree, and with `.git` read-only.

The commands are those of the tour, which must leave out none. A tool needs a line in `ARGUMENTS`.
"""

import asyncio
import contextlib
import os
import shutil
import stat

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from tests.cli import tour
from tests.cli.test_json import COMMANDS, command_of
from tests.support.sandbox import Sandbox
from tests.support.skills import Registry

pytestmark = pytest.mark.slow

SUBFOLDER = "deep/down"
ARGUMENTS = {
    "create_page": {"title": "Queue", "category": "project", "truth": "Jobs use Redis."},
    "read_page": {"id": "queue"},
    "update_truth": {"id": "queue", "truth": "Jobs use Postgres.", "summary": "Simpler"},
    "append_timeline": {"id": "queue", "kind": "note", "summary": "Fast"},
    "confirm": {"id": ["app"]},
    "update_root": {"slug": "stack", "text": "Postgres."},
    "add_diary_entry": {"title": "Tune it", "project": "queue"},
    "install_skill": {"name": "alpha"},
    "search": {"query": "jobs"},
    "context": {},
    "list_pages": {},
    "timeline": {},
    "links": {"id": "queue"},
    "why": {"path": "src/app.py"},
    "stale": {},
    "check": {},
    "archive_page": {"id": "queue"},
}


def is_reader(words):
    """Whether a command line only reads. Every command that writes offers a dry run."""
    command = COMMANDS.get(" ".join(words[:2])) or COMMANDS.get(words[0])
    if not command:
        return False
    if words[0] == "doctor":
        return "--fix" not in words
    return all("--dry-run" not in option.opts for option in command.params)


@contextlib.contextmanager
def read_only(folder):
    """Take the write permission off a folder and all in it. Gives the words to start a program.

    Permissions do not bind root, so its programs are started without that privilege.
    """
    paths = [path for path in (folder, *folder.rglob("*")) if not path.is_symlink()]
    modes = {path: path.stat().st_mode for path in paths}
    for path, mode in modes.items():
        path.chmod(stat.S_IMODE(mode) & ~0o222)
    start = ["env"]
    if os.geteuid() == 0:
        start = ["setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"]
    try:
        Sandbox(folder).process(*start, "touch", "probe", status=1)
        yield start
    finally:
        for path, mode in modes.items():
            path.chmod(stat.S_IMODE(mode))


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def comparable(words, data):
    """An answer, without the one thing that depends on the git directory: where the site is."""
    if words[0] == "view":
        return data | {"path": None, "url": None}
    return data


def linked(main, path):
    """Move the branch of a repository into a linked work tree."""
    main.git("checkout", "-q", "--detach")
    main.git("worktree", "add", "-q", path, "main")
    return Sandbox(path)


class FromTheTop(tour.Tour):
    def enter(self, path):
        super().enter(path)
        self.box.commit({f"{SUBFOLDER}/kept.txt": "kept\n"})


class FromASubfolderOfALinkedWorkTree(FromTheTop):
    to_top = "../../"

    def enter(self, path):
        super().enter(path.with_name(f"{path.name}-main"))
        self.main, self.box = self.box, linked(self.box, path)

    def run(self, words, stdin, status):
        done = self.box.run(*words, stdin=stdin, status=status, cwd=SUBFOLDER)
        assert names_in(self.box / SUBFOLDER) == {"kept.txt"}, words
        assert names_in(self.main.path) == {".git", "deep"}, words
        return done


class WithGitReadOnly(FromTheTop):
    """Each reader runs read-only first, while the caches are still missing or behind."""

    def run(self, words, stdin, status):
        if not is_reader(words):
            return super().run(words, stdin, status)
        with read_only(self.box / ".git") as start:
            locked = self.box.process(*start, "git-brain", *words, stdin=stdin, status=None)
        done = super().run(words, stdin, status)
        assert locked.status == done.status, (words, locked.text)
        assert comparable(words, locked.json) == comparable(words, done.json), words
        return done


def toured(folder, guide):
    """What each command answered. The folder is left free, so that every tour has its paths."""
    folder.mkdir()
    answers = tour.answers(folder, guide)
    shutil.rmtree(folder)
    done = {command_of(each.words) for each in answers if "error" not in each.data}
    assert done == COMMANDS.keys() - {"mcp"}
    return answers


def test_every_command_answers_alike_wherever_it_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    expected = toured(tmp_path / "tour", WithGitReadOnly())
    elsewhere = toured(tmp_path / "tour", FromASubfolderOfALinkedWorkTree())
    for (words, _, data), usual in zip(elsewhere, expected, strict=True):
        assert comparable(words, data) == comparable(words, usual.data), words


async def call_tools(folder, start=("env",), *, only_readers=False):
    """Call each tool that the server offers, and give the readers' answers."""
    args = [*start[1:], "git-brain", "mcp", "--allow-install"]
    server = StdioServerParameters(command=start[0], args=args, cwd=folder, env=dict(os.environ))
    answers = {}
    async with Client(stdio_client(server)) as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
        assert tools.keys() == ARGUMENTS.keys()
        for name, arguments in ARGUMENTS.items():
            reads = tools[name].annotations.read_only_hint
            if only_readers and not reads:
                continue
            result = await session.call_tool(name, arguments)
            assert not result.is_error, (name, result.content)
            if reads:
                answers[name] = result.content[0].text
    return answers


def test_every_tool_works_wherever_the_server_runs(brain, tmp_path):
    registry = Registry.create(tmp_path / "registry")
    registry.publish("alpha")
    settings = f"registries:\n  - name: team\n    type: local\n    path: {registry.path}\n"
    brain.commit({"brain/boot/skills.yaml": settings, f"{SUBFOLDER}/kept.txt": "kept\n"})
    brain.create_page("app", "It counts.", "--covers", "src/app.py")
    box = linked(brain, tmp_path / "linked")
    folder = box / SUBFOLDER
    box.commit({"src/app.py": "changed\n"})
    asyncio.run(call_tools(folder))
    assert "Jobs use Postgres." in box.git("show", "main:brain/pages/queue.md")
    assert box.status == brain.status == []
    shutil.rmtree(brain / ".git/brain")
    with read_only(brain / ".git") as start:
        locked = asyncio.run(call_tools(folder, start, only_readers=True))
    assert locked == asyncio.run(call_tools(folder, only_readers=True))
