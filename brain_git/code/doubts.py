"""Whether a stale page is likely wrong, and why.

It is if an anchor or all of its code is gone, if a word of its truth has left that code, or if a
list that it spells out has changed.
History says what the code was. The answer is kept as a memo, since hooks ask for it often.
"""

import json
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code import covers, looks, memos, uncommitted
from brain_git.code.anchors import Code
from brain_git.code.verdicts import PageVerdict
from brain_git.formats import text
from brain_git.git.revisions import is_shallow

if TYPE_CHECKING:
    from brain_git.code.causes import CoveredFile, OldFiles
    from brain_git.code.wording import Said

    OldCode = dict[CoveredFile, bytes]

_METHOD = 4
"""Part of each memo's key. Raise it when the same code and truth can get another answer."""
_MOST_WORDS = 5
_LIST_WIDTH = 100


class _Edit(NamedTuple):
    """What a change did to the words of one covered file or symbol."""

    before: Counter[str]
    after: Counter[str]
    replaced: set[str]
    """The numbers that gave way to others."""


def of_pages(code: Code, verdicts: Mapping[str, PageVerdict], tip: str) -> dict[str, list[str]]:
    """The reasons to doubt each of these stale pages, by its path. Most have none."""
    sentences = _remembered_sentences(code, verdicts, tip)
    reasons = {}
    for path, verdict in verdicts.items():
        gone = [f"{anchor} is gone" for anchor in verdict.unmatched]
        reasons[path] = gone + sentences[path]
    return reasons


def _remembered_sentences(
    code: Code, verdicts: Mapping[str, PageVerdict], tip: str
) -> dict[str, list[str]]:
    """What `_words_that_left` says of each page, from a memo where there is one."""
    view = code.view
    keys = {path: _key(code, path, verdict) for path, verdict in verdicts.items()}
    known = memos.load(view.home, list(keys.values()))
    unknown = {path: verdicts[path] for path in verdicts if keys[path] not in known}
    if unknown:
        found = _words_that_left(code, unknown, tip)
        known |= {keys[path]: json.dumps(found[path]) for path in found}
        # A memo would keep an encrypted page's words in the clear, and a shallow clone may deepen.
        lasting = found.keys() - view.repo.filters.encrypted(list(found))
        if not is_shallow(view.home):
            memos.save(view.home, {keys[path]: known[keys[path]] for path in lasting})
    return {path: json.loads(known[key]) for path, key in keys.items()}


def _key(code: Code, path: str, verdict: PageVerdict) -> str:
    """The key of the memo for this truth beside this code."""
    truth = code.view.page_or_blank(path).truth
    return text.digest(ascii(("doubt", _METHOD, truth, looks.look(code, verdict))).encode())


def _words_that_left(
    code: Code, verdicts: Mapping[str, PageVerdict], tip: str
) -> dict[str, list[str]]:
    """For each page, the sentences of `lost_words`, by its code as it was last vouched for."""
    from brain_git.code import causes

    anchors = [anchor for verdict in verdicts.values() for anchor in verdict.record.anchors]
    history = causes.CoveredHistory(code, tip, anchors)
    sentences = {}
    for path, verdict in verdicts.items():
        truth = code.view.page_or_blank(path).truth
        old_files = causes.Tracer(history, verdict).trace().old_files
        old_code = read(code, old_files) | _never_committed(code, verdict)
        sentences[path] = lost_words(code, verdict.record.anchors, truth, old_code)
    return sentences


def read(code: Code, old_files: "OldFiles") -> "OldCode":
    """What each of some covered files said."""
    return {covered: code.content(covered.path, old) for covered, old in old_files.items()}


def _never_committed(code: Code, verdict: PageVerdict) -> "OldCode":
    """The old code of the changed anchors, if it was uncommitted when last vouched for."""
    from brain_git.code.causes import CoveredFile

    vouchers = list(verdict.record.vouchers())
    if not vouchers:
        return {}
    files = uncommitted.vouched(code, vouchers[-1])
    old_code = {}
    for anchor in verdict.changed:
        for path in covers.select(code.watched([anchor]), sorted(files)):
            old_code[CoveredFile(anchor, path)] = files[path]
    return old_code


def lost_words(code: Code, anchors: list[str], truth: str, old_code: "OldCode") -> list[str]:
    """A sentence for each anchor whose change since `old_code` puts a page's truth in doubt.

    It has lost words of the truth, or all its code, or has changed a list that the truth has.
    """
    from brain_git.code import wording

    said = wording.said(truth)
    sentences = []
    for anchor in anchors:
        if not code.now[anchor]:
            continue
        doubt = _doubt(code, anchors, anchor, said, old_code)
        if doubt:
            sentences.append(f"{code.followed(anchor)} {doubt}")
    return sentences


def _doubt(code: Code, anchors: list[str], anchor: str, said: "Said", old_code: "OldCode") -> str:
    """What has happened to one of a page's anchors that puts the truth in doubt. Often nothing."""
    lost = _words_lost_by(code, anchors, anchor, said, old_code)
    if lost:
        named = text.some([f"`{word}`" for word in sorted(lost)], _MOST_WORDS)
        return f"no longer has {named}"
    if _is_replaced(code, anchor, old_code):
        return "has none of its old code left"
    lists = _changed_lists(code, anchor, said, old_code)
    if lists:
        return f"has changed the list {lists[0][:_LIST_WIDTH]}"
    return ""


def _is_replaced(code: Code, anchor: str, old_code: "OldCode") -> bool:
    """Whether an anchor covers one whole file, and that has not one word of its old code left."""
    from brain_git.code import wording

    if len(code.now[anchor]) != 1 or covers.symbol_of(anchor):
        return False
    (path,) = code.now[anchor]
    for covered, old in old_code.items():
        if covered.anchor == anchor and covered.path == path:
            before = wording.in_code(path, old)
            after = wording.in_code(path, code.content(path, code.files[path]))
            return bool(before) and before.keys().isdisjoint(after)
    return False


def _changed_lists(code: Code, anchor: str, said: "Said", old_code: "OldCode") -> list[str]:
    """The lists in an anchor's code that a truth spells out, and that now have other items."""
    from brain_git.code import wording

    changed = []
    for (its_anchor, path), old in old_code.items():
        if its_anchor == anchor:
            new = code.content(path, code.files.get(path))
            old_lines = wording.lines_of(path, old, code.name_in(anchor, path, old))
            new_lines = wording.lines_of(path, new, code.name_in(anchor, path, new))
            changed += wording.changed_lists(said, old_lines, new_lines)
    return changed


def _words_lost_by(
    code: Code, anchors: list[str], anchor: str, said: "Said", old_code: "OldCode"
) -> set[str]:
    """The words of a truth that one anchor has lost, and that no other of its page's has.

    A number that gave way to another always counts, since it may be elsewhere by chance.
    """
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    replaced_numbers: set[str] = set()
    for covered, old in old_code.items():
        if covered.anchor == anchor:
            edit = _edit(code, anchor, covered.path, old, said)
            before += edit.before
            after += edit.after
            replaced_numbers |= edit.replaced
    now_rarer = said.among(before - after)
    missing = now_rarer - after.keys()
    if missing:
        present = _words_now(code, anchors, missing) | after.keys()
        missing = _absent(missing, said, present)
    return missing | (now_rarer & replaced_numbers)


def _edit(code: Code, anchor: str, path: str, old: bytes, said: "Said") -> _Edit:
    """Compare the words that an anchor had in a file with those that it has now."""
    from brain_git.code import wording

    new = code.content(path, code.files.get(path))
    old_name = code.name_in(anchor, path, old)
    new_name = code.name_in(anchor, path, new)
    old_lines = set(wording.lines_of(path, old, old_name))
    new_lines = set(wording.lines_of(path, new, new_name))
    on_changed_lines = wording.in_text("\n".join(old_lines ^ new_lines))
    if not said.among(on_changed_lines):  # The file need not be split into tokens.
        return _Edit(Counter(), Counter(), set())
    before = wording.in_code(path, old, old_name)
    after = wording.in_code(path, new, new_name)
    if old_name and old and new:
        # What the rest of the file has gained was moved there, as into a helper.
        rest_before = wording.in_code(path, old) - before
        rest_after = wording.in_code(path, new) - after
        after += rest_after - rest_before
    return _Edit(before, after, wording.replaced_numbers(old_lines, new_lines))


def _words_now(code: Code, anchors: list[str], sought: set[str]) -> set[str]:
    """The words of a page's code, from those of its files that have some of the sought ones."""
    from brain_git.code import wording

    found: set[str] = set()
    for anchor in anchors:
        name = covers.symbol_of(code.followed(anchor))
        for path in code.now[anchor]:
            data = code.content(path, code.files[path])
            if any(word.encode() in data for word in sought - found):
                found.update(wording.in_code(path, data, name))
    return found


def _absent(sought: set[str], said: "Said", present: set[str]) -> set[str]:
    """The sought words that the code lacks. A plain word counts in any form."""
    from brain_git.code import wording

    stems = wording.stems(present)
    absent = set()
    for word in sought - present:
        if word in said.exact or not wording.stems([word]) <= stems:
            absent.add(word)
    return absent
