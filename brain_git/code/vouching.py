"""What a new entry records of the code that its page covers."""

from collections.abc import Sequence

from brain_git.code import covers, uncommitted
from brain_git.code.anchors import Code, digest
from brain_git.store.change import Change
from brain_git.store.view import View


def entry_fields(view: View, anchors: Sequence[str], change: Change) -> dict[str, str | list[str]]:
    """The fields by which a new entry vouches for the code.

    The change gains a note for each anchor that matches nothing, or is watched loosely.
    """
    anchors = covers.here(view, anchors)
    code = Code(view, anchors)
    change.notes += map(str, code.unmatched(anchors))
    for anchor in anchors:
        if code.followed(anchor) != anchor:
            change.notes.append(f"{anchor} is now {code.followed(anchor)}, which the page follows")
    anchors = covers.depended_on(anchors)
    if not anchors:
        return {}
    uncommitted.keep(code, anchors)
    change.notes += code.cautions(anchors)
    one_by_one = []
    if len(anchors) > 1:
        one_by_one = [digest({anchor: code.on_disk[anchor]}) for anchor in anchors]
    return {"code": digest(code.on_disk), "anchors": one_by_one, **code.untracked_fields(anchors)}
