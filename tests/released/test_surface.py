"""All that the last release offered is still offered. Additions pass; see surface.py."""

import os
from pathlib import Path

import pytest

from tests.released import surface

FILE = Path(__file__).with_name("surface.txt")
AREAS = {
    "action": lambda folder: surface.action(),
    "command": lambda folder: surface.commands(),
    "hook": lambda folder: surface.hooks(),
    "json": lambda folder: surface.json_keys(),
    "mcp": surface.mcp_tools,
    "python": surface.library,
}


@pytest.mark.parametrize("area", AREAS)
def test_what_was_released_is_still_offered(area, repo):
    today, prefix = set(AREAS[area](repo.path)), f"{area} | "
    lines = FILE.read_text().splitlines()
    released = {line.removeprefix(prefix) for line in lines if line.startswith(prefix)}
    lost = surface.broken(released, today)
    assert not lost, "\n".join(["no longer true:", *lost])
    if os.environ.get("WRITE_SURFACE"):
        others = [line for line in lines if not line.startswith(prefix)]
        FILE.write_text("\n".join(sorted(others + [prefix + fact for fact in today])) + "\n")
    else:
        assert released


@pytest.mark.parametrize(
    ("released", "today", "holds"),
    [
        ("a --b takes no value", "a --c takes no value", False),
        ('a needs at most: ["b"]', 'a needs at most: ["b", "c"]', False),
        ('a needs at most: ["b"]', "a needs at most: []", True),
        ("a needs at most: []", "b needs at most: []", False),
        ("a --b accepts x", "a --b accepts anything", True),
        ("a --b accepts anything", "a --b accepts x", False),
    ],
)
def test_a_promise_may_be_widened_and_never_narrowed(released, today, holds):
    assert surface.broken({released}, {today, "an addition"}) == ([] if holds else [released])


def test_a_page_is_named_by_position_or_by_flag(repo, started):
    """These spellings are not among the parameters that click lists."""
    repo.create_page("queue", "Redis.")
    repo.run("set-tags", "queue", "--tags", "jobs")
    for words in (["queue"], ["--id", "queue"], ["--id=queue"]):
        assert repo.run("read-page", *words, "--json").json["tags"] == ["jobs"]


def test_help_is_a_command_too(repo):
    assert repo.run("help", "read-page").out == repo.run("read-page", "-h").out
