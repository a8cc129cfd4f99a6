"""Whether the commit that a hook judges will replace HEAD. Git tells a hook nothing of that."""

from contextlib import suppress
from pathlib import PurePath

_SPELLINGS = {"--am", "--ame", "--amen", "--amend"}


def is_under_way() -> bool:
    """Whether the `git commit` that has started this process has `--amend` on its command line."""
    import psutil

    with suppress(psutil.Error):
        for parent in psutil.Process().parents():
            words = parent.cmdline()
            if words and PurePath(words[0]).stem == "git" and "commit" in words:
                return not _SPELLINGS.isdisjoint(words)
    return False
