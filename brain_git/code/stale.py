"""Which pages cover some code, which of them are stale or likely wrong, and why.

The verdict comes from `verdicts.judge`. History is read only to explain it. Both are imported
late, since most pages cover no code and few are stale.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code import covers, moves
from brain_git.code.anchors import Code
from brain_git.code.unmatched import Unmatched
from brain_git.formats import yaml_read
from brain_git.store.rows import ListedPage, Row
from brain_git.store.view import View

if TYPE_CHECKING:
    from brain_git.code.causes import Trace
    from brain_git.code.verdicts import PageVerdict


@dataclass(frozen=True)
class Covering(ListedPage):
    """A page, and those of the files asked about that it covers."""

    files: list[str]


@dataclass(frozen=True)
class Drift(ListedPage):
    """A page with an anchor that has changed since it was vouched for, or that matches nothing."""

    verdict: "PageVerdict"
    code: Code
    doubts: Sequence[str] = ()
    """Why the page is likely wrong, once `weighed` has looked. Empty if its code merely changed."""

    @property
    def anchors(self) -> list[str]:
        """The anchors at fault, in the page's order."""
        at_fault = {*self.verdict.changed, *self.verdict.unmatched}
        return [anchor for anchor in self.verdict.record.anchors if anchor in at_fault]


class Cause(NamedTuple):
    """A commit that made a page stale."""

    commit: str
    author: str
    time: str
    subject: str


@dataclass(frozen=True)
class StalePage(ListedPage):
    """A page whose covered code has changed since its truth was last written or confirmed."""

    covers: list[str]
    since: str
    """When it was last written or confirmed."""
    files: list[str]
    """The covered files that changed, as far as this clone's history tells."""
    commits: list[Cause]
    """Newest first."""
    has_uncommitted: bool
    """Whether some of the change is not committed."""
    anchors: list[str]
    """Those of `covers` that changed or match nothing."""
    unmatched: list[Unmatched]
    doubts: list[str]
    """Why the page is likely wrong. Empty if its code merely changed."""
    moved: dict[str, str]
    """What each anchor whose code was renamed or moved is called now."""
    truth: str | None = None
    diff: str | None = None
    """What the page believes, and how its code has changed. Both come only when asked for."""


def claims(view: View, pages: Iterable[str] | None = None) -> dict[Row, list[str]]:
    """The pages that cover code, each with its anchors as their code is called now."""
    written = as_written(view, pages)
    anchors = sorted(set[str]().union(*written.values()))
    current = dict(zip(anchors, moves.followed(view, anchors), strict=True))
    claimed = {}
    for row, its_anchors in written.items():
        claimed[row] = [current[anchor] for anchor in its_anchors]
    return claimed


def as_written(view: View, pages: Iterable[str] | None = None) -> dict[Row, list[str]]:
    """The pages that cover code and are not retired, each with its anchors for this repository."""
    claimed = {}
    for row in view.catalog.pages_that_may_cover(pages):
        anchors = covers.here(view, covers.declared(yaml_read.as_list(row.fields.get("covers"))))
        if anchors:
            claimed[row] = anchors
    return claimed


def covering(view: View, paths: Iterable[str]) -> list[Covering]:
    """The pages whose `covers` match any of these files."""
    code_paths = covers.code_paths(view, paths)
    pages = []
    for row, anchors in claims(view).items():
        files = covers.select(anchors, code_paths)
        if files:
            pages.append(Covering(*_listed(row), files))
    return pages


def dependent(view: View, pages: Iterable[str] | None = None) -> list[Row]:
    """The pages that can go stale: those that are not merely shown for their code."""
    return [row for row, anchors in as_written(view, pages).items() if covers.depended_on(anchors)]


def stale(
    view: View,
    pages: Iterable[str] | None = None,
    notes: list[str] | None = None,
    *,
    shown: bool = False,
) -> list[Drift]:
    """The stale pages among those at these paths, or among all.

    `notes` gains a line for each page that cannot be judged, or not exactly. `shown` says that the
    user sees the answer, and `confirm` is then held to the code as it is now.
    """
    rows = dependent(view, pages)
    if not rows:
        return []
    from brain_git.code.verdicts import judge

    code, verdicts = judge(view, {row.path: view.page_or_blank(row.path) for row in rows})
    if notes is not None:
        notes += _cautions(code, rows, verdicts)
    if shown:
        from brain_git.code import looks

        looks.remember(view, code, verdicts)
    stale_rows = [row for row in rows if verdicts[row.path].is_stale]
    return [Drift(*_listed(row), verdicts[row.path], code) for row in stale_rows]


def doubted(view: View, pages: Iterable[str] | None = None, tip: str = "HEAD") -> list[Drift]:
    """The pages that are likely wrong, among those at these paths or among all.

    Only these are marked for their readers, and only these stop an agent.
    """
    return [drift for drift in weighed(stale(view, pages), tip) if drift.doubts]


def weighed(drifts: Sequence[Drift], tip: str = "HEAD") -> list[Drift]:
    """Fill in the `doubts` of stale pages, and sort those that have some to the front."""
    if not drifts:
        return []
    from brain_git.code import doubts

    verdicts = {drift.path: drift.verdict for drift in drifts}
    reasons = doubts.of_pages(drifts[0].code, verdicts, tip)
    with_doubts = [replace(drift, doubts=reasons[drift.path]) for drift in drifts]
    return sorted(with_doubts, key=lambda drift: not drift.doubts)


def explain(
    view: View, tip: str, drifts: Sequence[Drift], *, diff: bool = False
) -> list[StalePage]:
    """Each stale page with the files and the commits, up to `tip`, that made it so.

    Those that are likely wrong come first. `diff` adds its truth and the patch of its code.
    """
    if not drifts:
        return []
    from brain_git.code import causes

    code = drifts[0].code
    anchors = []
    for drift in drifts:
        anchors += drift.verdict.record.anchors
    history = causes.CoveredHistory(code, tip, anchors)
    pages = []
    for drift in weighed(drifts, tip):
        trace = causes.Tracer(history, drift.verdict).trace()
        page = _stale_page(drift, trace)
        if diff:
            truth = view.page(drift.path).truth
            page = replace(page, truth=truth, diff=causes.diff(code, trace.old_files))
        pages.append(page)
    return pages


def _stale_page(drift: Drift, trace: "Trace") -> StalePage:
    """A stale page as the user is shown it, without its truth and diff."""
    commits = []
    for commit in trace.commits:
        commits.append(Cause(commit.id, commit.author, commit.time.isoformat(), commit.subject))
    names = {anchor: drift.code.followed(anchor) for anchor in drift.verdict.record.anchors}
    return StalePage(
        id=drift.id,
        title=drift.title,
        category=drift.category,
        status=drift.status,
        tags=drift.tags,
        path=drift.path,
        covers=drift.verdict.record.anchors,
        since=trace.since,
        files=sorted({covered.path for covered in trace.old_files}),
        commits=commits,
        has_uncommitted=trace.has_uncommitted,
        anchors=_anchors_to_blame(drift, trace),
        unmatched=drift.code.unmatched(drift.verdict.unmatched),
        doubts=list(drift.doubts),
        moved={anchor: name for anchor, name in names.items() if name != anchor},
    )


def _anchors_to_blame(drift: Drift, trace: "Trace") -> list[str]:
    """The anchors that changed or match nothing.

    An entry of version 0.1 has one digest for all anchors, and only history tells them apart.
    """
    changed = {covered.anchor for covered in trace.old_files}
    if not changed or drift.verdict.record.tells_anchors_apart:
        return drift.anchors
    at_fault = changed.union(drift.verdict.unmatched)
    return [anchor for anchor in drift.anchors if anchor in at_fault]


def _cautions(
    code: Code, rows: Collection[Row], verdicts: Mapping[str, "PageVerdict"]
) -> list[str]:
    """A note for each page that was never checked, and each changed anchor watched loosely."""
    notes = []
    changed: set[str] = set()
    for row in rows:
        verdict = verdicts[row.path]
        changed.update(verdict.changed)
        if not verdict.record.is_checked:
            notes.append(
                f"{row.id} covers code but was never checked against it: "
                f"if it holds, run `git brain confirm {row.id}`"
            )
    return notes + code.cautions(sorted(changed))


def _listed(row: Row) -> tuple[str, str, str, str, list[str], str]:
    """The fields of `ListedPage`, in order."""
    return row.id, row.title, row.category, row.status, row.tag_list, row.path
