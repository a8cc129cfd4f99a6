import json

import pytest

from brain_git.git.entries import FILE
from brain_git.git.trees import File
from brain_git.skills import autorun
from brain_git.skills.formats.plugin import MANIFEST

HOOK = {"Stop": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo hi"}]}]}
SERVER = {"db": {"command": "npx", "args": ["db", "--all"], "env": {"A": "1"}}}


def files(texts):
    data = {p: text if isinstance(text, str) else json.dumps(text) for p, text in texts.items()}
    return {path: File.of(FILE, text.encode()) for path, text in data.items()}


@pytest.mark.parametrize(
    ("manifest", "others", "detail"),
    [
        ({}, {"hooks/hooks.json": {"description": "x", "hooks": HOOK}}, "Stop (Bash): echo hi"),
        ({}, {"Hooks/hooks.json": f"\ufeff{json.dumps(HOOK)}\r\n"}, "Stop (Bash): echo hi"),
        ({"hooks": HOOK}, {}, "Stop (Bash): echo hi"),
        ({"hooks": ["./more.json"]}, {"more.json": {"hooks": HOOK}}, "Stop (Bash): echo hi"),
        ({}, {".mcp.json": {"mcpServers": SERVER}}, "db: A=1 npx db --all"),
        ({"mcpServers": {"w": {"url": "https://x.invalid"}}}, {}, "w: https://x.invalid"),
        ({"lspServers": SERVER}, {}, "db: A=1 npx db --all"),
        ({"experimental": {"monitors": [{"name": "m", "command": "tail"}]}}, {}, "m: tail"),
        ({}, {".mcp.json": "{oops"}, "whatever .mcp.json holds, which could not be read"),
    ],
)
def test_a_plugins_own_parts_are_found_and_switched(manifest, others, detail):
    on = files({MANIFEST: {"name": "p", **manifest}, **others})
    off = autorun.switched_off(on)
    [part] = autorun.parts(on)
    assert (part.detail, part.is_switchable, part.is_off) == (detail, True, False)
    assert autorun.parts(off) == [part._replace(is_off=True)]
    assert json.loads(off[MANIFEST].read()) == {"name": "p"}
    assert autorun.switched_on(off) == on


@pytest.mark.parametrize("more", ["[" * 100_000 + "]" * 100_000, "1" * 5000], ids=["deep", "long"])
def test_a_manifest_that_cannot_be_read_may_have_hooks(more):
    on = files({MANIFEST: f'{{"hooks": {json.dumps(HOOK)}, "more": {more}}}'})
    assert [(part.is_switchable, part.is_off) for part in autorun.parts(on)] == [(True, False)]
    assert [part.is_off for part in autorun.parts(autorun.switched_off(on))] == [True]


def test_what_a_skill_runs_when_it_is_used():
    header = f"allowed-tools: Read, Bash(git add:*) Grep\nhooks: {json.dumps(HOOK)}"
    text = f"---\n{header}\n---\nOn !`git branch`, see `#REF!` or `x`.\n```!\nls\n```\n"
    found = autorun.parts(files({"SKILL.md": text, "notes.md": "!`date`", ".mcp.json": SERVER}))
    assert [(part.kind, part.detail) for part in found] == [
        ("hook", "Stop (Bash): echo hi"),
        ("allowed-tools", "Read"),
        ("allowed-tools", "Bash(git add:*)"),
        ("allowed-tools", "Grep"),
        ("inline command", "git branch"),
        ("inline command", "ls"),
    ]
