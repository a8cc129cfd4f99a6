"""The dialogue, on a pseudo-terminal."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.clutter import EVERYTHING, PLANTED, note, prose

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals")


def converse(box, *lines):
    """Type the lines ahead, then end the input. Returns the screen."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "brain_git", "doctor", "semantic"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = os.environ | {"NO_COLOR": "1"}
    with subprocess.Popen(command, cwd=box.path, env=env, **streams) as child:
        os.close(theirs)
        os.write(ours, "".join(f"{line}\n" for line in lines).encode() + b"\x04")
        screen = b""
        with suppress(OSError):  # Linux reports the far end's closing as an error.
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert child.returncode == 0, screen
    return screen.decode()


def test_each_category_gets_its_turn_and_a_summary_ends_it(tidy):
    tidy.commit(EVERYTHING | {"wiki/projects/Tool_Shed.md": note("Tool shed")})
    screen = converse(
        tidy,
        *["1", "1", "what?", "2"],  # Duplicate, misplaced, stale.
        *["3", "n", "3", "y"],  # Rogue: think better of deleting, then do it.
        *["1", "1", prose("news")],  # Merge, stub.
        *["s", "s", "n", "fix all"],  # Two orphans, bloat, naming.
    )
    headings = [screen.index(f"\n{category.upper()} (") for category in PLANTED]
    assert headings == sorted(headings)
    summary = "2 merged, 1 moved, 1 marked as done, 1 deleted, 1 enriched, 2 renamed, 2 skipped"
    assert f"Summary: {summary}" in screen
    assert [issue.check for issue in tidy.library.semantic.scan()] == ["bloat"]
    assert tidy.status == []


def test_leaving_early_keeps_what_was_skipped(tidy):
    tidy.commit(PLANTED["stub"] | PLANTED["naming"])
    assert "Summary: 1 skipped" in converse(tidy, "s")
    assert [issue.check for issue in tidy.library.semantic.scan()] == ["naming"]


def test_fix_all_asks_before_each_merge(tidy):
    tidy.commit(PLANTED["duplicate"])
    assert "Summary: nothing was changed" in converse(tidy, "a", "n")
