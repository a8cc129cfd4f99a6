"""The code that `stale` last showed for each page, so that `confirm` vouches for no other.

A look belongs to one work tree, and lapses once its page is confirmed or gets a new truth.
"""

import json
from collections.abc import Mapping
from typing import NamedTuple

from brain_git.code import anchors, memos
from brain_git.code.anchors import Code
from brain_git.code.confirmations import Verdict
from brain_git.formats import text
from brain_git.store.view import View


class Look(NamedTuple):
    record: str
    """A digest of what vouched for the page then."""
    code: str
    was_stale: bool


def remember(view: View, code: Code, verdicts: Mapping[str, Verdict]) -> None:
    looks = {_key(view, path): _look(code, verdict) for path, verdict in verdicts.items()}
    memos.save(view.home, {key: json.dumps(look) for key, look in looks.items()})


def changed_since(
    view: View, code: Code, verdicts: Mapping[str, Verdict], *, all: bool
) -> set[str]:
    """The stale pages whose code is not what `stale` showed.

    A page that it found fresh counts only with `all`, while some that it listed are still to do.
    """
    stored = memos.load(view.home, [_key(view, path) for path in verdicts])
    looks = {}
    for path, verdict in verdicts.items():
        if verdict.changed and _key(view, path) in stored:
            then = Look(*json.loads(stored[_key(view, path)]))
            if then.record == _look(code, verdict).record:
                looks[path] = then
    follows_a_list = all and any(look.was_stale for look in looks.values())
    return {
        path
        for path, then in looks.items()
        if (then.was_stale or follows_a_list) and then.code != _look(code, verdicts[path]).code
    }


def _key(view: View, path: str) -> str:
    return text.digest(ascii(("look", str(view.home.top), path)).encode())


def _look(code: Code, verdict: Verdict) -> Look:
    record = verdict.record
    vouchers = ascii([record.anchors, *(one.text for one in record.vouchers())])
    states = {anchor: code.now[anchor] for anchor in record.anchors}
    return Look(text.digest(vouchers.encode()), anchors.digest(states), verdict.is_stale)
