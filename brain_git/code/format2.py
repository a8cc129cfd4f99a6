"""Reads the digests of symbols that format 2 stored, which were of the definitions alone.

Such a digest cannot show a change to a later `+=` or to a directive. So history is asked what the
code was when the digest was stored, and that is compared. Where it cannot tell, the digest holds.
"""

from collections.abc import Iterator

from brain_git.code import anchors, covers
from brain_git.code.anchors import Code, State, Voucher
from brain_git.formats import dates, text
from brain_git.git import log
from brain_git.git.entries import Entry, list_tree
from brain_git.git.revisions import is_shallow
from brain_git.store.view import View

MAX_LATER_COMMITS = 20
"""A page may be committed before its code. This many commits to its files are tried after it."""


def holds(code: Code, voucher: Voucher, anchor: str, state: State) -> bool:
    """Whether a voucher of format 2 is for this state of a symbol."""
    if anchors.digest({anchor: code.in_format_2(state)}) not in voucher.digests:
        return False
    then = _remembered(code, voucher, anchor)
    return then is None or then == anchors.digest({anchor: state})


def _remembered(code: Code, voucher: Voucher, anchor: str) -> str | None:
    """The answer of `_digest_then`, which is kept as a memo once history has given it for good."""
    from brain_git.code import memos

    home = code.view.home
    key = text.digest(ascii(("format 2", voucher.path, voucher.text, anchor)).encode())
    then = memos.load(home, [key]).get(key)
    if not then:
        then = _digest_then(code, voucher, anchor)
        if then and not is_shallow(home):
            memos.save(home, {key: then})
    return then


def _digest_then(code: Code, voucher: Voucher, anchor: str) -> str | None:
    """Today's digest of the committed code that a voucher was for. None if no commit has it."""
    for tree in _trees_since(code.view, voucher, anchor):
        files = list_tree(code.view.home, tree, covers.folders([anchor]))
        code_files = {path: files[path] for path in covers.code_paths(code.view, files)}
        state = code.states([anchor], code_files)[anchor]
        if anchors.digest({anchor: code.in_format_2(state)}) in voucher.digests:
            return anchors.digest({anchor: state})
    return None


def _trees_since(view: View, voucher: Voucher, anchor: str) -> Iterator[str]:
    """The code when a voucher was committed, and then after each change to the anchor's files."""
    folders = covers.folders([anchor])
    if view.home is view.repo:
        start = _arrival(view, "HEAD", voucher.path, voucher.text.encode())
    else:
        start = _last_before(view, voucher.time, folders)
    if not start:
        return
    yield start.tree
    later = log.commits(view.home, f"{start.id}..HEAD", paths=folders, oldest_first=True)
    trees = [commit.tree for commit in later if covers.select([anchor], sorted(commit.changes))]
    yield from trees[:MAX_LATER_COMMITS]


def _arrival(view: View, tip: str, path: str, words: bytes) -> log.Commit | None:
    """The commit that brought some words into a file of the brain, through any renames."""

    def has_words(path: str, entry: Entry | None) -> bool:
        """Whether a version of a file holds the words."""
        if not entry:
            return False
        return words in view.snapshot.content(path, entry.oid).replace(b"\r\n", b"\n")

    for commit in list(log.commits(view.repo, tip, paths=[path], changes="everywhere")):
        step = commit.changes.get(path)
        if not step or has_words(path, step.old) or not has_words(path, step.new):
            continue
        for former_path, (old, new) in commit.changes.items():
            if not new and view.layout.holds(former_path) and has_words(former_path, old):
                return _arrival(view, f"{commit.id}^", former_path, words)
        return commit
    return None


def _last_before(view: View, time: str, folders: list[str]) -> log.Commit | None:
    """The code's last commit at a time, for a brain that is in another repository."""
    moment = dates.parse_time(time, view.now.tzinfo)
    if not moment:
        return None
    for commit in list(log.commits(view.home, paths=folders, merges="as one change")):
        if commit.time <= moment:
            return commit
    return None
