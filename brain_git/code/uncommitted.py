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
    edited = code.view.code.outline(code.folders, ignored=False)
    copies = {}
    for anchor in its_anchors:
        paths = [path for path in code.now[anchor] if path in edited]
        texts = _uncommitted_texts(code, paths[:_MOST_FILES])
        if texts:
            digest = anchors.digest({anchor: code.on_disk[anchor]})
            copies[_key(digest)] = json.dumps(texts)
    if copies:
        memos.save(code.view.home, copies)


def _uncommitted_texts(code: Code, paths: list[str]) -> dict[str, str]:
    """The text of each of these files that differs from the last commit, and may be copied."""
    repo = code.view.home
    committed = Snapshot(repo, code.view.code.tree)
    texts = {}
    # A filter may be what keeps a file's text off the disk.
    for path in set(paths) - repo.filters.filtered(paths):
        entry = code.files[path]
        data = code.content(path, entry)
        if entry != committed.entry(path) and len(data) <= _MAX_BYTES:
            texts[path] = data.decode(errors="replace")
    return texts


def vouched(code: Code, voucher: Voucher) -> dict[str, bytes]:
    """The copies that `keep` made of the files which were uncommitted at a voucher's time."""
    files = {}
    keys = [_key(digest) for digest in voucher.digests]
    for copy in memos.load(code.view.home, keys).values():
        for path, text in json.loads(copy).items():
            files[path] = text.encode()
    return files


def _key(digest: str) -> str:
    """The key of the memo with the files of an anchor that had this digest."""
    return f"uncommitted {digest}"
