"""The attributes that a stored tree gives its files. `filters.py` has those of the work tree."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from brain_git.git import process

_WHOLE_INDEX = {"core.fsmonitor": "", "core.sparseCheckout": "false", "core.splitIndex": "false"}


def filters_in(git: process.Git, tree: str, paths: Sequence[str]) -> dict[str, str]:
    """The `filter` attribute of each path, by the `.gitattributes` files of that tree."""
    settings = process.settings(_WHOLE_INDEX)
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git.git(*settings, "read-tree", tree, env=env)
        args = ["check-attr", "--cached", "-z", "--stdin", "filter"]
        output = git.git(*settings, *args, stdin=process.listing(paths), env=env)
    return dict(zip(paths, process.fields(output)[2::3], strict=True))
