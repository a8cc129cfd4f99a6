"""Secrets are planted in every source, and looked for in what every command, tool and site shows.

The commands and tools come from the program itself. A new one is run with the values below, and
fails the test if it needs an argument that has none.
"""

import asyncio
import json
import re

import click
import pytest
from mcp import Client

from brain_git.cli.main import program
from brain_git.formats.mask import HIDDEN
from brain_git.mcp.server import build
from brain_git.store.agents import AGENTS
from docs.generate import walk
from tests.support import research
from tests.support.skills import Registry

MARK = "Zq7Kx"
"""Every secret is this over and over, so any stretch of nine characters gives one away."""
TOKEN = f"ghp_{MARK * 8}"
PASSWORD = f'{MARK * 2}_{MARK * 2}"{MARK * 2}'
KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *[MARK * 12] * 20, "-----END PRIVATE KEY-----"])
PRIVATE = "Quillfeather"
"""No secret by its shape. It stands only in files that a site must leave out."""

LINE = f"The deploy login {TOKEN} has the password {PASSWORD} for now"
# Each title and excerpt is cut at some width. One of these secrets lies across it.
LONG = f"Deploy {TOKEN} {PASSWORD} " * 30
TEXT = f"{LINE}.\n\n{LONG}\n\nThe deploy key:\n\n```\n{KEY}\n```\n"

VALUES = {
    "--category": "decision",
    "--description": "Firms",
    "--kind": "note",
    "--message": "Tidy",
    "--project": "deploy",
    "--reason": "Rare",
    "--summary": "Checked",
    "--tags": "deploy",
    "--title": "Other",
    "body": "Nothing new.",
    "category": "decision",
    "date": "tomorrow",
    "id": "deploy",
    "kind": "note",
    "marker_size": "7",
    "name": "alpha",
    "names": "alpha",
    "new": "renamed",
    "old": "deploy",
    "pairs": "city=Bari",
    "path": "src/app.py",
    "paths": "src/app.py",
    "project": "deploy",
    "query": "deploy",
    "shell": "bash",
    "slug": "stack",
    "source": "deploy",
    "summary": "Checked",
    "target": "deploy",
    "text": "A gap",
    "title": "Other",
    "truth": "Nothing new.",
    "value": "0.5",
    "words": "deploy",
}
VALUES["risk"] = "trap"
VALUES["--id"] = VALUES["id"]
LINES = {
    "doctor": ["doctor --offline", "doctor --offline --all", "doctor --offline --fix --dry-run"],
    "diff": ["diff", "diff alpha", "diff alpha --local", "diff alpha --for-upstream"],
    "do": ["do --dry-run list"],
    "hook": ["hook pre-commit", "hook doctor"],
    "log": ["log", "log deploy"],
    "merge-driver": ["merge-driver side.md side.md side.md 7 brain/pages/deploy.md"],
    "review": ["review HEAD~3", "review HEAD~3 --markdown"],
    "search": [
        f"search {flag} {word}"
        for flag in ("", "--history", "--commits")
        for word in ("deploy", "password", "Zq7", MARK[:3] + "*", "END")
    ],
    "why": ["why src/app.py", "why --commits src/app.py", "why --leads"],
    "mcp": [],  # Its tools have their own test.
    "view": [],  # So has the site.
}
"""The command lines of the commands for which the values alone make no telling one."""


def plant(box):
    registry = Registry.create(box.path.with_name("registry"))
    registry.publish("alpha")
    settings = f"registries:\n  - name: team\n    type: local\n    path: {registry.path}\n"
    files = {"brain/boot/skills.yaml": settings, "docs/runbook.md": "# Runbook\n"}
    box.commit(files | research.PROJECT)
    box.run("init")
    box.run("install", "alpha")
    box.write(".env", f"DB_PASSWORD='{PASSWORD}'\n")
    page = ["create-page", "--no-verify", "--category", "project", "--id", "deploy"]
    box.run(*page, "--title", f"{LINE}, {LINE}", "--truth", TEXT, "--covers", "src/app.py")
    box.run("append-timeline", "deploy", "--no-verify", "--kind", "note", "--summary", LONG)
    box.run("update-root", "stack", "--no-verify", stdin=f"{TEXT}\nSee [[{TOKEN}]].")
    box.write(".gitignore", box.read(".gitignore") + "\nscratch.md\n")
    private = f"# Deploy\n\n{PRIVATE}. {TEXT}"
    files = {
        "docs/runbook.md": f"# {LINE}\n\n{TEXT}",
        "docs/scratch.md": private,
        "brain/pages/scratch.md": private,
        "brain/pages/mine.md": f"---\ntitle: Mine\npublish: false\n---\n{private}",
        "side.md": TEXT,
        "src/app.py": f"one\n{TEXT}",
        ".claude/skills/alpha/SKILL.md": box.read(".claude/skills/alpha/SKILL.md") + TEXT,
    }
    box.commit(files, f"{LONG}\n\nIt failed because the old one expired. {TEXT}")
    box.git("revert", "--no-edit", box.commit({"src/lib.py": "two\n"}, f"{LINE}\n\n{TEXT}"))


@pytest.fixture
def planted(repo, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    plant(repo)
    return repo


def leaks(text):
    """The places that show a secret. JSON and HTML may have put escapes or tags inside one."""
    bare = re.sub(r"<[^<>]*>", "", text)
    return re.findall(rf"(?i).{{0,60}}(?:{MARK}{MARK[:2]}|{MARK[-2:]}{MARK}).{{0,10}}", bare)


def command_lines():
    """Each command that runs: a writer as a dry run, a reader alone and with each of its flags."""
    top = click.Context(program, info_name="", **program.context_settings)
    yield []
    for command, context in list(walk(program, top))[1:]:
        name = context.command_path.strip()
        if name in LINES:
            yield from (line.split() for line in LINES[name])
            continue
        if isinstance(command, click.Group):
            continue
        words = name.split()
        for param in command.params:
            if isinstance(param, click.Option) and param.required:
                words += [param.opts[-1], VALUES[param.opts[-1]]]
            elif isinstance(param, click.Argument) and param.required:
                words.append(VALUES[param.name])
        flags = [param.opts[0] for param in command.params if getattr(param, "is_flag", False)]
        if "--dry-run" in flags:
            yield [*words, "--dry-run"]
            continue
        yield words
        yield from ([*words, flag] for flag in flags if flag not in ("--json", "--global"))


@pytest.mark.slow
def test_no_command_shows_a_secret(planted, tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    found, quoting = {}, set()
    for words in command_lines():
        for face in ([], ["--json"]):
            run = planted.run(*words, *face, stdin=LINE, status=None)
            if face and run.out and "--hook" not in words:
                json.loads(run.out)
            if leaks(run.text):
                found[" ".join(words + face)] = leaks(run.text)[0]
            if HIDDEN in run.text:
                quoting.update(words[:1])
    assert not found, json.dumps(found, indent=0)
    assert leaks(summary.read_text()) == []
    # The secrets did reach the commands that quote.
    readers = {"read-page", "list-pages", "search", "why", "stale", "context", "timeline", "log"}
    assert readers | {"review", "diff", "lint-links", "ci"} <= quoting


def test_no_tool_hook_method_or_site_shows_a_secret(planted, tmp_path):
    shown = {**from_tools(planted), **from_hooks(planted), **from_library(planted)}
    site = tmp_path / "site"
    shown["view"] = planted.run("view", "--out", site).text
    files = [file for file in site.rglob("*") if file.is_file()]
    pages = {str(file.relative_to(site)): file.read_text(errors="replace") for file in files}
    shown |= pages | {"names": "\n".join(pages)}
    found = {name: leaks(text)[0] for name, text in shown.items() if leaks(text)}
    assert not found, json.dumps(found, indent=0)
    assert [name for name, text in pages.items() if PRIVATE.lower() in text.lower()] == []
    for name in ("tool read_page", "tool why", "hook claude-code start", "library", "index.html"):
        assert HIDDEN in shown[name], name


def from_tools(box):
    async def call_each():
        answers = {}
        async with Client(build(box.path, write=True, install=True)) as session:
            for tool in (await session.list_tools()).tools:
                needed = tool.input_schema.get("required", [])
                result = await session.call_tool(tool.name, {name: VALUES[name] for name in needed})
                answers[f"tool {tool.name}"] = "\n".join(part.text for part in result.content)
        return answers

    start = box.head
    answers = asyncio.run(call_each())
    box.git("reset", "-q", "--hard", start)
    return answers


def from_hooks(box):
    answers = {}
    for agent in AGENTS:
        for moment in ("start", "prompt", "file"):
            event = {
                "session_id": f"{agent} {moment}",
                "cwd": str(box.path),
                "prompt": "Which deploy login has the password?",
                "tool_name": "Read",
                "tool_input": {"file_path": str(box / "src/app.py")},
            }
            run = box.run("context", "--agent", agent, "--on", moment, stdin=json.dumps(event))
            answers[f"hook {agent} {moment}"] = run.text
    return answers


def from_library(box):
    brain = box.library
    recall = brain.recall
    answers = [
        recall.search("deploy", history=True),
        recall.search_commits("deploy"),
        recall.why("src/app.py"),
        recall.why_commits("src/app.py"),
        recall.leads(),
        recall.stale(diff=True),
        recall.timeline(),
        recall.context(),
        brain.history.log(),
        brain.checks.review("HEAD~3"),
    ]
    return {"library": repr(answers)}
