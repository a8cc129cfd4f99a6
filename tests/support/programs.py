"""Real outside programs for the slow tests, installed once into the project's own cache."""

import os
import subprocess
from pathlib import Path

from brain_git.git import locks

CACHE = Path(os.environ.get("TEST_PROGRAMS") or Path(__file__).parents[2] / ".test-programs")
# Taken before a test seals it: npm needs this machine's own settings to reach its registry.
_UNSEALED = dict(os.environ)


def npm(package):
    """The folder that has a pinned package, such as `husky@9.1.7`, in its `node_modules`."""
    folder = CACHE / package.replace("/", "+")
    with locks.exclusive(CACHE / "lock", wait=900):
        if not (folder / "ready").exists():
            folder.mkdir(exist_ok=True)
            command = ["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts"]
            subprocess.run([*command, "--prefix", folder, package], env=_UNSEALED, check=True)
            (folder / "ready").touch()
    return folder
