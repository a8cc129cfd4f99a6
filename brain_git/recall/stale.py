"""`stale`: the pages whose covered code has changed. It reads no history; `stale_causes` does."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from brain_git.formats import yaml_read
from brain_git.knowledge.pages import covers
from brain_git.knowledge.pages.anchors import Code
from brain_git.knowledge.pages.confirmations import Verdict, judge
from brain_git.knowledge.pages.read import info
from brain_git.store.rows import ListedPage, Row
from brain_git.store.view import View


@dataclass(frozen=True)
class Covering(ListedPage):
    """A page, and those of the files asked about that it covers."""

    files: list[str]


@dataclass(frozen=True)
class Drift(ListedPage):
    """A page with an anchor that has changed since it was vouched for, or that matches nothing."""

    verdict: Verdict
    code: Code

    @property
    def anchors(self) -> list[str]:
        at_fault = {*self.verdict.changed, *self.verdict.unmatched}
        return [anchor for anchor in self.verdict.record.anchors if anchor in at_fault]


def claims(view: View, pages: Collection[str] | None = None) -> dict[Row, list[str]]:
    """The pages that cover code, each with its anchors. An archived page covers nothing."""
    rows = view.catalog.pages_that_may_cover(pages)
    declared = {row: covers.declared(yaml_read.as_list(row.fields.get("covers"))) for row in rows}
    return {row: anchors for row, anchors in declared.items() if anchors}


def covering(view: View, paths: Iterable[str]) -> list[Covering]:
    """The pages whose `covers` match any of these files."""
    code = sorted({path for path in paths if covers.is_code(view, path)})
    return [
        Covering(*info(row), files)
        for row, globs in claims(view).items()
        if (files := covers.select(globs, code))
    ]


def stale(
    view: View, pages: Collection[str] | None = None, notes: list[str] | None = None
) -> list[Drift]:
    """The stale pages among those at these paths, or among all.

    `notes` gains a line for each page that cannot be judged.
    """
    if not (rows := list(claims(view, pages))):
        return []
    code, verdicts = judge(view, {row.path: view.page(row.path) for row in rows})
    if notes is not None:
        notes += [
            f"{row.id} covers code but was never checked against it: "
            f"if it holds, run `git brain confirm {row.id}`"
            for row in rows
            if not verdicts[row.path].record.is_checked
        ]
    return [Drift(*info(r), verdicts[r.path], code) for r in rows if verdicts[r.path].is_stale]
