"""What a shell command shows of itself: the places that it names, and whether it may write."""

import re
import shlex
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

_MAX_WORDS = 200
_MAX_NAME = 255
_MAX_COMMAND = 20_000
"""Characters of a command that are searched for the names of files."""
_HERE_DOCUMENT = r"""(?ms)(?<!<)<<-?[ \t]*['"\\]?(\w+)['"]?([^\n]*)\n.*?^[ \t]*\1\r?$"""
_BEFORE_FOLDER = ("cd", "pushd", "-C")
_SEPARATORS = ("|", "|&", "||", "&&", ";")
_RISKY_SIGNS = ">`(#\n"
"""With one of these, a command may redirect its output, or run more than its words show."""
_READING_PROGRAMS = ("cat", "cd", "echo", "grep", "head", "ls", "nl", "pwd", "rg", "tail", "wc")
_READING_GIT = ("blame", "diff", "grep", "log", "ls-files", "show", "status")


class Named(NamedTuple):
    """The places that a command names."""

    files: list[Path]
    folders: list[Path]
    """Those in which it runs."""


def words(command: str) -> list[str]:
    """The first words of a command, without here-documents, up to any quote that is left open."""
    text = command[:_MAX_COMMAND]
    if "<<" in text:
        text = re.sub(_HERE_DOCUMENT, r"\2", text)
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    found = []
    with suppress(ValueError):
        for word in lexer:
            found.append(word)
            if len(found) == _MAX_WORDS:
                break
    return found


def named(folder: Path, command: str) -> Named:
    """The files that a command names, and the folders that it runs in.

    A backslash is tried both as sh and as PowerShell reads it.
    """
    files = []
    folders = [folder]
    for spelling in dict.fromkeys([command, command.replace("\\", "/")]):
        current = folder
        for previous, word in pairwise(["", *words(spelling)]):
            with suppress(OSError):
                if previous in _BEFORE_FOLDER and (current / word).is_dir():
                    folders.append(current / word)
                    if previous != "-C":
                        current /= word
                elif len(word) <= _MAX_NAME and (current / word).is_file():
                    files.append(current / word)
    return Named(list(dict.fromkeys(files)), folders)


def only_reads(command: str) -> bool:
    """Whether a command is made of programs that are known to change no file."""
    if any(sign in command for sign in _RISKY_SIGNS):
        return False
    found = words(command)
    if len(found) == _MAX_WORDS or "&" in found:
        return False
    for place, word in enumerate(found):
        is_program = place == 0 or found[place - 1] in _SEPARATORS
        if is_program and not _is_reader(word, found[place + 1 :]):
            return False
    return True


def _is_reader(program: str, arguments: list[str]) -> bool:
    """Whether a program is known to change no file. For git, its first argument decides."""
    if program == "git":
        return bool(arguments) and arguments[0] in _READING_GIT
    return program in _READING_PROGRAMS
