"""Each index must list the pages as they are."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.formats import listing
from brain_git.formats.text import clean
from brain_git.store import indexes
from brain_git.store.view import View

CHECK = "index"
_HINT = "run `git brain reindex`, with --no-commit if the pages are not committed yet"


@dataclass
class Faults:
    """What is wrong with the indexes of a view."""

    stale: dict[str, bytes | None] = field(default_factory=dict)
    """What each stale index should hold, by its path. None if it should be deleted."""
    others: list[Finding] = field(default_factory=list)
    """An index is in an older layout, or a page cannot be read."""

    def findings(self, hint: str = _HINT) -> list[Finding]:
        """The other findings, and a failure with this hint for each stale index."""
        return self.others + [_stale(path, hint) for path in self.stale]


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The findings for all indexes, or for those that these paths affect."""
    return survey(view, paths).findings()


def survey(view: View, paths: Collection[str] | None = None) -> Faults:
    """Compare the indexes with their pages: all of them, or those that these paths affect."""
    try:
        wanted = indexes.regenerate(view, paths)
        outdated = indexes.outdated(view, wanted)
    except FormatError as error:
        return Faults(others=[error.finding(CHECK)])
    found = Faults()
    excused = set()
    collections = {view.layout.collection_indexed_by(path) or "" for path in outdated}
    for collection in sorted(collections):
        index = view.layout.index_of(collection)
        if view.repo.ignored([index]):
            excused.add(collection)
            continue
        reason = _older_layout(view, index)
        if reason:
            excused.add(collection)
            hint = "run `git brain reindex`"
            found.others.append(Finding(CHECK, "warn", index, None, reason, hint))
    for path in outdated:
        if view.layout.collection_indexed_by(path) not in excused:
            found.stale[path] = wanted.edits[path].data
    return found


def for_hand_edits(view: View, findings: list[Finding]) -> list[Finding]:
    """Reword the findings of `check` for someone who may not have the program.

    An index that still lists the right pages is only a warning. For another, the hint has the edit.
    """
    if not findings:
        return []
    eased = {}
    for path, wanted in survey(view).stale.items():
        present = _entries(view.snapshot.read(path))
        eased[path] = _by_hand(_stale(path, _HINT), present, _entries(wanted))
    return [eased.get(finding.path or "", finding) for finding in findings]


def _stale(path: str, hint: str) -> Finding:
    """The failure for an index that does not list its pages as they are."""
    return Finding(CHECK, "fail", path, None, "the index is out of date", hint)


def _entries(index: bytes | None) -> dict[str, str]:
    """The lines of an index that describe a page, each by its link."""
    return listing.described(clean((index or b"").decode(errors="replace")))


def _by_hand(finding: Finding, present: dict[str, str], wanted: dict[str, str]) -> Finding:
    """The finding for a stale index, given the entries that it has and those that it should."""
    missing = [line for link, line in wanted.items() if link not in present]
    spare = [link for link in present if link not in wanted]
    if missing:
        edit = f"add this line in its order, with a blank line on each side: {missing[0]}"
    elif spare:
        edit = f"delete the line that starts `{spare[0]}`, and a blank line beside it"
    elif present != wanted:
        hint = "it lists the right pages, so this can wait for the next `git brain reindex`"
        return replace(finding, severity="warn", hint=hint)
    else:
        return finding
    return replace(finding, hint=f"{finding.hint}; without git brain, {edit}")


def _older_layout(view: View, index: str) -> str | None:
    """Why an index is in an older layout, if it is. That is a warning and no failure."""
    text = (view.snapshot.read(index) or b"").decode(errors="replace")
    if view.layout.role(index) == "guide":
        if listing.BLOCK.is_in(text):
            return None
        return "this kind has no list of its entries"
    if not text:
        return "there is no index"
    return "the index is in brain.md's form" if listing.is_foreign(text) else None
