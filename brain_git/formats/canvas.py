"""Obsidian's canvases, which are JSON, and name the files on them by path."""

import json
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress

SUFFIX = ".canvas"
_FILE = re.compile(r'("file"\s*:\s*)("(?:[^"\\]|\\.)*")')


def cards(text: str, vault: str) -> set[str]:
    """The paths of the files on a canvas."""
    found = set()
    for card in _FILE.finditer(text):
        with suppress(ValueError):
            found.add(posixpath.join(vault, json.loads(card[2])))
    return found


def with_moves(text: str, moves: Mapping[str, str], vault: str) -> str:
    """A canvas whose cards follow moved files. Every other byte stays."""

    def follow(card: re.Match[str]) -> str:
        try:
            target = moves[posixpath.join(vault, json.loads(card[2]))]
        except (KeyError, ValueError):
            return card[0]
        return card[1] + json.dumps(target.removeprefix(f"{vault}/"), ensure_ascii=False)

    return _FILE.sub(follow, text)
