"""The code that `stale` last showed for each page, so that `confirm` vouches for no other.

A look belongs to one work tree, and lapses once its page is confirmed or gets a new truth.
"""

import json
from collections.abc import Mapping
from typing import NamedTuple

from brain_git.code import anchors, memos
from brain_git.code.anchors import Code
from brain_git.code.verdicts import PageVerdict
from brain_git.formats import text
from brain_git.store.view import View


class Look(NamedTuple):
    """What `stale` showed of one page."""

    record: str
    """A digest of what vouched for the page then."""
    code: str
    was_stale: bool


def remember(view: View, code: Code, verdicts: Mapping[str, PageVerdict]) -> None:
    """Note that the user has seen these verdicts on this code."""
    looks = {}
    for path, verdict in verdicts.items():
        looks[_key(view, path)] = json.dumps(look(code, verdict))
    memos.save(view.home, looks)


def changed_since(
    view: View, code: Code, verdicts: Mapping[str, PageVerdict], *, all: bool
) -> set[str]:
    """The paths of the pages whose code has changed again since `stale` showed them.

    A page that `stale` found fresh counts only with `all`, and only while another that it listed
    is still unconfirmed.
    """
    looks = _standing_looks(view, code, verdicts)
    follows_a_list = all and any(seen.was_stale for seen in looks.values())
    changed = set()
    for path, seen in looks.items():
        is_binding = seen.was_stale or follows_a_list
        if is_binding and seen.code != look(code, verdicts[path]).code:
            changed.add(path)
    return changed


def _standing_looks(view: View, code: Code, verdicts: Mapping[str, PageVerdict]) -> dict[str, Look]:
    """The last look at each page whose code has changed, unless that look has lapsed."""
    stored = memos.load(view.home, [_key(view, path) for path in verdicts])
    looks = {}
    for path, verdict in verdicts.items():
        memo = stored.get(_key(view, path))
        if memo and verdict.changed:
            seen = Look(*json.loads(memo))
            if seen.record == look(code, verdict).record:
                looks[path] = seen
    return looks


def look(code: Code, verdict: PageVerdict) -> Look:
    """The digests of what vouches for a page and of its code, as they are now."""
    record = verdict.record
    texts = [voucher.text for voucher in record.vouchers()]
    record_digest = text.digest(ascii([record.anchors, *texts]).encode())
    states = {anchor: code.now[anchor] for anchor in record.anchors}
    return Look(record_digest, anchors.digest(states), verdict.is_stale)


def _key(view: View, path: str) -> str:
    """The key of the memo for a page in this work tree."""
    return text.digest(ascii(("look", str(view.home.top), path)).encode())
