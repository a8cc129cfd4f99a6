"""Upkeep that goes on after the command has ended, as git's own `gc --auto` does."""

import subprocess
import sys
from pathlib import Path

from brain_git.git.repository import Repository


def is_allowed(repo: Repository) -> bool:
    """Whether the user lets git do its upkeep unasked."""
    return repo.config.get("gc.auto") != "0" and repo.flag("maintenance.auto", True)


def start(module: str, *args: str) -> None:
    """Run one of our modules in a process of its own, and do not wait for it."""
    subprocess.Popen(
        [sys.executable, "-m", module, *args],
        # Python looks for modules here first, so this must not be a folder of the user's.
        cwd=Path(__file__).parents[2],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
