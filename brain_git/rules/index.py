"""Each index must list the pages as they are."""

from collections.abc import Collection

from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.formats import listing
from brain_git.store import indexes
from brain_git.store.view import View

CHECK = "index"
STALE = "the index is out of date"
_HINT = "run `git brain reindex`, with --no-commit if the pages are not committed yet"


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The stale indexes, of all or of those that these paths affect."""
    try:
        stale = indexes.outdated(view, indexes.regenerate(view, paths))
    except FormatError as error:
        return [error.finding(CHECK)]
    findings = []
    excused = set()
    for collection in sorted({view.layout.collection_indexed_by(path) or "" for path in stale}):
        index = view.layout.index_of(collection)
        if view.repo.ignored([index]):
            excused.add(collection)
            continue
        reason = _not_ours_yet(view, index)
        if reason:
            excused.add(collection)
            findings.append(Finding(CHECK, "warn", index, None, reason, "run `git brain reindex`"))
    for path in stale:
        if view.layout.collection_indexed_by(path) not in excused:
            findings.append(Finding(CHECK, "fail", path, None, STALE, _HINT))
    return findings


def _not_ours_yet(view: View, index: str) -> str | None:
    """Why an index is in an older layout, if it is. That is a warning and no failure."""
    text = (view.snapshot.read(index) or b"").decode(errors="replace")
    if view.layout.role(index) == "guide":
        if listing.BLOCK.is_in(text):
            return None
        return "this kind has no list of its entries"
    if not text:
        return "there is no index"
    return "the index is in brain.md's form" if listing.is_foreign(text) else None
