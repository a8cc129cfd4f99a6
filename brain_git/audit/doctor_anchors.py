"""The doctor's check that every anchor of a page matches some code."""

from collections.abc import Iterator
from itertools import chain

from brain_git.code.anchors import Code
from brain_git.code.stale import as_written
from brain_git.findings import Finding
from brain_git.formats.yaml_write import key_line
from brain_git.store.view import View

CHECK = "anchors"


def check(view: View) -> Iterator[Finding]:
    """A warning for each anchor that matches nothing, and whose code has not just moved."""
    claimed = as_written(view)
    if not claimed:
        return
    code = Code(view, set(chain.from_iterable(claimed.values())))
    for row, anchors in claimed.items():
        for lost in code.unmatched(anchors):
            hint = f"name all that it covers with `git brain confirm {row.id} --covers ...`"
            line = key_line(view.page(row.path).text, "covers")
            yield Finding(CHECK, "warn", row.path, line, str(lost), hint)
