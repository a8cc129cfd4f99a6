"""What git does not tell a hook of the commit that it judges: `--amend`, and the text of `-m`."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath

_SPELLINGS = {"--am", "--ame", "--amen", "--amend"}
_MESSAGE_FLAG = r"--message=?|-[aenqsv]*m"


def is_under_way() -> bool:
    """Whether the `git commit` that has started this process has `--amend` on its command line."""
    return not _SPELLINGS.isdisjoint(_command_line())


def typed_message() -> str:
    """The message on the command line of the `git commit` that has started this process, if any."""
    paragraphs = []
    for word, following in pairwise([*_command_line(), ""]):
        flag = re.match(_MESSAGE_FLAG, word)
        if flag:
            paragraphs.append(word[flag.end() :] or following)
    return "\n\n".join(paragraphs)


def _command_line() -> list[str]:
    """The words of the nearest `git commit` among this process's parents."""
    import psutil

    with suppress(psutil.Error):
        for parent in psutil.Process().parents():
            words = parent.cmdline()
            if words and PurePath(words[0]).stem == "git" and "commit" in words:
                return words
    return []
