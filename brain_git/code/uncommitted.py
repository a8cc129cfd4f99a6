"""Copies of the uncommitted code that a page was written or confirmed for.

If it is edited again before a commit, history never has it, and could not tell which words left.
"""

import json
from collections.abc import Iterable

from brain_git.code import anchors, memos
from brain_git.code.anchors import Code, Voucher
from brain_git.git.snapshot import Snapshot

_MOST_FILES = 20
_MAX_BYTES = 500_000


def keep(code: Code, its_anchors: Iterable[str]) -> None:
    """Keep each anchor's files that differ from the last commit, under the anchor's digest."""
    repo = code.view.home
    committed = Snapshot(repo, code.view.code.tree)
    edited = code.view.code.outline(code.folders, ignored=False)
    copies = {}
    for anchor in its_anchors:
        paths = [path for path in code.now[anchor] if path in edited][:_MOST_FILES]
        texts = {}
        # A filter may be what keeps a file's text off the disk.
        for path in set(paths) - repo.filters.filtered(paths):
            entry = code.files[path]
            data = code.content(path, entry)
            if entry != committed.entry(path) and len(data) <= _MAX_BYTES:
                texts[path] = data.decode(errors="replace")
        if texts:
            copies[_key(anchors.digest({anchor: code.on_disk[anchor]}))] = json.dumps(texts)
    if copies:
        memos.save(repo, copies)


def vouched(code: Code, voucher: Voucher) -> dict[str, bytes]:
    """The copies that `keep` made of the files which were uncommitted at a voucher's time."""
    files = {}
    for copy in memos.load(code.view.home, [_key(digest) for digest in voucher.digests]).values():
        for path, text in json.loads(copy).items():
            files[path] = text.encode()
    return files


def _key(digest: str) -> str:
    """The key of the memo with the files of an anchor that had this digest."""
    return f"uncommitted {digest}"
