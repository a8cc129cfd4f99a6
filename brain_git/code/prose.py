"""The texts that tell agents about the code: pages, root pages and instruction files."""

import posixpath
import re
from typing import NamedTuple

from brain_git.code.names import Names, as_text
from brain_git.errors import GitError
from brain_git.formats import mentions
from brain_git.formats.mentions import Mention
from brain_git.git.entries import SYMLINK, list_tree, present
from brain_git.store import rows
from brain_git.store.view import View

_INSTRUCTIONS = (
    r"(?i)(?:^|/)(?:"
    r"(?-i:(?:AGENTS?|CLAUDE|CRUSH|GEMINI|QWEN|WARP)(?:\.local|\.override)?\.md)"
    r"|\.(?:cursor|windsurf|cline|roo)rules|\.rules|\.goosehints|\.junie/guidelines\.md"
    r"|\.github/(?:copilot-instructions|instructions/.+)\.md|\.(?:clinerules|kiro/steering)/.+\.md"
    r"|\.(?:agents?|amazonq|augment|claude|continue|cursor|roo|windsurf)/rules/.+\.mdc?"
    r")$|^(?:agents|claude|(?-i:CONTEXT))\.md$"
)
_IMPORT = r"(?m)(?:^|\s)@([\w./-]+\.md)\b"
_MAX_INSTRUCTION_BYTES = 1_000_000
TOO_LARGE = "it is over 1 MB, so the names in it were not checked"


class ProseFile(NamedTuple):
    path: str
    text: str
    """With LF line ends."""
    is_page: bool
    is_too_large: bool = False
    """Whether it is an instruction file that is past the limit. Its text is then empty."""

    def mentions(self) -> list[Mention]:
        """What it names. Of a page, only the truth counts."""
        if not mentions.may_name(self.text):
            return []
        if not self.is_page:
            return list(mentions.find(self.text))
        found: list[Mention] = []
        for start, end in rows.linkable(rows.page_or_blank(self.text.encode())):
            blank_lines = "\n" * self.text.count("\n", 0, start)  # They keep the line numbers.
            found += mentions.find(blank_lines + self.text[start:end])
        return found


def is_instructions(path: str) -> bool:
    """Whether some agent takes its instructions from a file at this path."""
    return bool(re.search(_INSTRUCTIONS, path))


def instructions(code: Names) -> list[ProseFile]:
    """Every agent's instruction files, with those that they link to or import with `@`."""
    waiting = list(filter(is_instructions, code.files))
    seen = set()
    texts = []
    while waiting:
        path = waiting.pop()
        if path in seen or path not in code.files:
            continue
        seen.add(path)
        try:
            file = _instruction_file(code, path)
        except GitError:  # A partial clone has left it on a remote that is out of reach.
            continue
        if code.files[path].mode == SYMLINK and not file.is_too_large:
            targets = [file.text]
        else:
            targets = re.findall(_IMPORT, file.text)
            texts.append(file)
        folder = posixpath.dirname(path)
        waiting += [posixpath.normpath(posixpath.join(folder, target)) for target in targets]
    return sorted(texts)


def _instruction_file(code: Names, path: str) -> ProseFile:
    """Read an instruction file, unless it is too large. The text of a link is its target."""
    [size] = code.snapshot.sizes([(path, code.files[path].oid)])
    if size > _MAX_INSTRUCTION_BYTES:
        return ProseFile(path, "", is_page=False, is_too_large=True)
    return ProseFile(path, as_text(code.snapshot.read(path)), is_page=False)


def page_files(view: View) -> list[tuple[str, str]]:
    """The path and blob of each page and root page, retired ones too. It needs no catalog."""
    folders = view.layout.folders
    stored = list_tree(view.repo, view.snapshot.tree, folders)
    files = []
    for path, entry in sorted(present(stored | view.snapshot.outline(folders)).items()):
        if entry.mode != SYMLINK and view.layout.role(path) in ("page", "root"):
            files.append((path, entry.oid))
    return files


def texts(view: View, code: Names, pages: list[tuple[str, str]]) -> list[ProseFile]:
    """The instruction files, and then these pages, which `page_files` has listed."""
    found = [text for text in instructions(code) if not view.layout.holds(text.path)]
    for (path, _), data in zip(pages, view.snapshot.current(pages), strict=True):
        found.append(ProseFile(path, as_text(data), is_page=True))
    return found
