"""What a reviewer looks at first: stale pages, overturned claims, and the rules in force."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from brain_git.code import pattern_rules, pattern_survey, stale
from brain_git.code.pattern_survey import RuleStanding
from brain_git.site.censor import Censor
from brain_git.site.documents import Document
from brain_git.site.sharing import Sharing

_MOST_COMMITS = 3
_UNQUOTED = "something that it names is no longer in the code that it covers"


class ShownCause(NamedTuple):
    """A commit that changed a page's code."""

    commit: str
    author: str
    time: datetime
    subject: str


class Drifted(NamedTuple):
    """A page whose code has changed since it was written or confirmed."""

    doubts: list[str]
    """Why it is likely wrong. Empty if its code merely changed."""
    code: list[str]
    """The files that changed or, where history does not tell, the anchors."""
    commits: list[ShownCause]
    """The latest few, newest first."""
    earlier_commits: int
    has_uncommitted: bool


class Overturned(NamedTuple):
    document: Document
    claim: str
    """Empty if the reversal quotes none."""
    why: str
    time: datetime | None


class ShownRule(NamedTuple):
    """A rule in force. The code's own lines are never shown, since a site may be published."""

    path: str
    kind: str
    pattern: str
    anchors: list[str]
    breaches: list[str]
    """Each as `FILE:LINE`."""
    breach_count: int
    """With those in files that are left out."""
    problem: str
    """Why it is unmet or cannot be checked."""

    @property
    def is_broken(self) -> bool:
        return bool(self.breach_count or self.problem)


def drifted(brain: Censor, home: Censor, tip: str) -> dict[str, Drifted]:
    """The stale pages that the site shows, by path, those that are likely wrong first.

    `home` is the repository of the code, and `tip` the revision from which its history is read.
    """
    whole = brain.sharing.whole
    drifts = [drift for drift in stale.stale(whole) if brain.sharing.shows(drift.path)]
    pages = stale.explain(whole, tip, drifts)
    wanted = {cause.commit for page in pages for cause in page.commits[:_MOST_COMMITS]}
    subjects = home.subjects(wanted)
    by_path = {}
    for page in pages:
        files = home.nameable(page.files)
        doubts = page.doubts
        is_partly_hidden = brain.sharing.is_cut(page.path) or files != page.files
        if doubts and is_partly_hidden:  # A doubt quotes the page and its code.
            doubts = [_UNQUOTED]
        commits = []
        for cause in page.commits[:_MOST_COMMITS]:
            subject = brain.unless_telling(subjects[cause.commit])
            time = datetime.fromisoformat(cause.time)
            commits.append(ShownCause(cause.commit, cause.author, time, subject))
        earlier = len(page.commits) - len(commits)
        code = files or page.anchors
        by_path[page.path] = Drifted(doubts, code, commits, earlier, page.has_uncommitted)
    return by_path


def overturned(documents: Iterable[Document]) -> list[Overturned]:
    """The reversals that still stand, newest first."""
    reversals = []
    for document in documents:
        for event in document.events:
            if event.is_overturning:
                claim = event.reverses.striptags()
                reversals.append(Overturned(document, claim, event.summary.striptags(), event.time))
    return sorted(reversals, key=lambda one: one.time.timestamp() if one.time else 0, reverse=True)


def rules(brain: Sharing, home: Censor) -> list[ShownRule]:
    """The rules of the pages that the site shows, the broken ones first."""
    if not brain.shown.catalog.pages_that_may_have_rules():
        return []
    in_force = pattern_rules.in_force(brain.shown)
    standings = [RuleStanding(one.rule, one.anchors) for one in in_force]
    pattern_survey.fill(brain.whole, standings)
    shown = []
    for page_rule, standing in zip(in_force, standings, strict=True):
        files = set(home.nameable(sorted({place.path for place in standing.breaches})))
        rule = ShownRule(
            path=page_rule.path,
            kind=page_rule.rule.kind,
            pattern=page_rule.rule.pattern,
            anchors=list(page_rule.anchors),
            breaches=[str(place) for place in standing.breaches if place.path in files],
            breach_count=len(standing.breaches),
            problem=_problem(standing),
        )
        shown.append(rule)
    return sorted(shown, key=lambda rule: not rule.is_broken)


def _problem(standing: RuleStanding) -> str:
    """A few words on a rule that is unmet or unchecked. Health has the details."""
    if standing.problem:
        return "cannot match"
    if standing.is_unmet:
        return "not met"
    if standing.unsearched:
        return "checked in part"
    return ""
