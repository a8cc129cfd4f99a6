"""A claim that a timeline has reversed stays out of every truth, until it is reinstated."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.findings import Finding, Severity
from brain_git.formats import claims
from brain_git.formats.claims import ClaimEvent
from brain_git.formats.dates import parse_time
from brain_git.formats.page import Page
from brain_git.formats.text import line_at, one_line
from brain_git.store.layout import Role, page_id
from brain_git.store.view import View

CHECK = "claims"
NEAR = 85
"""The similarity, out of 100, from which a sentence draws a warning."""

_ROLES: tuple[Role, ...] = ("page", "root")
_SHORTEST_PART = 12
_RULE_OUT_UP_TO = 5000
_HINT = "take it out, or pass --reinstate WHY to `git brain update-truth` or `git brain commit`"


class Recorded(NamedTuple):
    """A reversal or a reinstatement, and its place among those of its page."""

    event: ClaimEvent
    path: str
    position: int


def judge(before: View, after: View, changed: Collection[str]) -> list[Finding]:
    """The overturned claims that a change adds to a truth, or comes close to adding."""
    step = _Step(_pages(before, changed), _pages(after, changed))
    edited = [path for path in step.new if step.edits(path)]
    if not edited:
        return []
    reversals = overturned(after)
    if not reversals:
        return []
    findings = []
    for path in edited:
        findings += step.judge_page(path, reversals, may_fail=after.layout.role(path) == "page")
    return findings


class _Step:
    """The pages of a change, before and after it."""

    def __init__(self, old: dict[str, Page], new: dict[str, Page]) -> None:
        self.old = old
        self.new = new
        self.fresh = _events(new.values()) - _events(old.values())
        """The reversals and reinstatements that the change adds."""

    def edits(self, path: str) -> bool:
        """Whether a page is new, has another truth, or has gained an event."""
        page = self.new[path]
        if path not in self.old or self.old[path].truth != page.truth:
            return True
        return bool(self.fresh and self.fresh & _events([page]))

    def judge_page(self, path: str, reversals: list[Recorded], *, may_fail: bool) -> list[Finding]:
        """The overturned claims that one page now states, or comes close to stating."""
        page = self.new[path]
        was = self._said_before(path)
        now = claims.key(page.truth)
        # A reinstatement on this page counts even if its writer's clock is behind.
        own_events = _events([page]) & self.fresh
        lifted = {event.key for event in own_events if event.field == "reinstates"}
        findings = []
        absent = []
        for reversal in reversals:
            key = reversal.event.key
            if key in lifted:
                continue
            is_fresh = reversal.event in self.fresh
            if key not in now:
                if not is_fresh:  # The sentence that replaces a claim is bound to resemble it.
                    absent.append(reversal)
            elif key not in was:
                # A brain that is committed for the first time brings its reversals with it.
                is_imported = is_fresh and reversal.path not in self.old
                fails = may_fail and not is_imported
                findings.append(_held(path, page, reversal, "fail" if fails else "warn"))
            elif is_fresh:
                findings.append(_held(path, page, reversal, "warn"))
        added = set(now.split()) - set(was.split())
        return [*findings, *_near(path, page, added, absent)]

    def _said_before(self, path: str) -> str:
        """The key of all that a page may say without it being news."""
        truth = self.old[path].truth if path in self.old else ""
        return self._said_by_deleted + claims.key(truth)

    @cached_property
    def _said_by_deleted(self) -> str:
        """The key of the deleted pages' truths, which may move in a rename or a merge of pages."""
        deleted = self.old.keys() - self.new.keys()
        return "".join(claims.key(self.old[path].truth) for path in deleted)


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The live pages, of these or of all, that state an overturned claim."""
    reversals = overturned(view)
    if not reversals:
        return []
    rows = view.catalog.with_role(_ROLES) if paths is None else view.catalog.at(paths)
    live = [row.path for row in rows if not row.retired]
    by_opening = defaultdict(list)
    for reversal in reversals:
        by_opening[reversal.event.key.split()[0]].append(reversal)
    findings = []
    for name in progress.track(live, "Looking for overturned claims", len(live)):
        for path, page in _pages(view, [name]).items():
            now = claims.key(page.truth)
            for sentence in dict.fromkeys(now.split()):
                stated = [each for each in by_opening[sentence] if each.event.key in now]
                findings += [_held(path, page, reversal, "warn") for reversal in stated]
    return findings


def returning(view: View, old_truth: str, truth: str) -> list[str]:
    """The overturned claims that a truth adds or, if it adds none, those that it still holds."""
    was, now = claims.key(old_truth), claims.key(truth)
    held = [reversal.event for reversal in overturned(view) if reversal.event.key in now]
    added = [event for event in held if event.key not in was]
    return [event.claim for event in added or held]


def overturned(view: View) -> list[Recorded]:
    """For each claim that is given up, the reversal that says so."""
    rows = view.catalog.reversals()
    by_claim = defaultdict(list)
    for path, recorded in rows:
        for position, event in enumerate(claims.events(recorded)):
            if event.key and view.layout.role(path) == "page":
                by_claim[event.key].append(Recorded(event, path, position))
    latest = []
    for related in by_claim.values():
        standing = [each for each in related if _stands(view, each, related)]
        if standing:
            latest.append(standing[-1])
    return latest


def _stands(view: View, reversal: Recorded, related: list[Recorded]) -> bool:
    """Whether an event is a reversal that no reinstatement of its claim has followed."""
    if reversal.event.field != "reverses":
        return False
    reinstatements = [other for other in related if other.event.field == "reinstates"]
    return not any(_follows(view, other, reversal) for other in reinstatements)


def _follows(view: View, later: Recorded, earlier: Recorded) -> bool:
    """Whether one event comes after another: by position on one page, and else by time."""
    if later.path == earlier.path:
        return later.position > earlier.position
    first = parse_time(earlier.event.time, view.now.tzinfo)
    second = parse_time(later.event.time, view.now.tzinfo)
    if not first or not second:
        return True
    return second >= first


def _pages(view: View, paths: Collection[str]) -> dict[str, Page]:
    """The readable pages and root pages among these paths."""
    pages = {}
    for path in sorted(paths):
        if view.layout.role(path) in _ROLES and view.snapshot.exists(path):
            try:
                pages[path] = view.page(path)
            except FormatError:
                continue  # The structure check names it.
    return pages


def _events(pages: Iterable[Page]) -> set[ClaimEvent]:
    """The reversals and reinstatements in these pages' timelines."""
    events: set[ClaimEvent] = set()
    for page in pages:
        events.update(claims.events(claims.record(page)))
    return events


def _held(path: str, page: Page, reversal: Recorded, severity: Severity) -> Finding:
    """The finding that a page's truth states a reversed claim."""
    line = _line(page, reversal.event.key.split()[0])
    return Finding(CHECK, severity, path, line, f"the truth states {_quote(reversal)}", _HINT)


def _near(
    path: str, page: Page, sentences: set[str], reversals: list[Recorded]
) -> Iterator[Finding]:
    """A warning for each reversed claim that one of these sentences contains or resembles."""
    added = sorted(sentences)
    for reversal in reversals:
        claim = "".join(reversal.event.key.split())
        sentence = _containing(claim, added) or _nearest(claim, added, len(reversals))
        if sentence:
            message = f"this is close to {_quote(reversal)}"
            hint = "make sure that it does not bring the claim back"
            yield Finding(CHECK, "warn", path, _line(page, sentence), message, hint)


def _containing(claim: str, sentences: list[str]) -> str | None:
    """The first sentence that has the claim in it, unless the claim is too short to tell."""
    if len(claim) < _SHORTEST_PART:
        return None
    for sentence in sentences:
        if claim in sentence:
            return sentence
    return None


def _nearest(claim: str, sentences: list[str], claim_count: int) -> str | None:
    """The sentence most like the claim, if any is near it.

    With few sentences and claims to compare, a cheap bound spares importing rapidfuzz.
    """
    is_small = len(sentences) * claim_count < _RULE_OUT_UP_TO
    if is_small and not any(_may_be_near(claim, sentence) for sentence in sentences):
        return None
    from rapidfuzz import fuzz, process

    best = process.extractOne(claim, sentences, scorer=fuzz.ratio, score_cutoff=NEAR)
    return best[0] if best else None


def _may_be_near(claim: str, sentence: str) -> bool:
    """Whether two texts could be as similar as `NEAR`. It never wrongly says no.

    Texts that are so similar share many letter pairs, since an edit splits at most one pair.
    """
    total = len(claim) + len(sentence)
    fewest_kept = total * NEAR / 200
    most_edits = total * (100 - NEAR) / 100
    if min(len(claim), len(sentence)) < fewest_kept:
        return False
    shared_pairs = sum(first + second in sentence for first, second in pairwise(claim))
    return shared_pairs >= fewest_kept - 1 - most_edits


def _quote(reversal: Recorded) -> str:
    """Words for a finding: the claim, and which page reversed it, when and why."""
    event = reversal.event
    where = f"{page_id(reversal.path)} reversed on {event.time[:10] or 'an unknown day'}"
    return f'"{one_line(event.claim)}", which {where}: {one_line(event.summary)}'


def _line(page: Page, sentence: str) -> int:
    """The line on which a sentence starts or, if it is wrapped, on which its paragraph does."""
    start, end = page.truth_span
    text = page.text[start:end].replace("\r", "")
    first = line_at(page.text, start)
    for paragraph in text.split("\n\n"):
        if sentence in claims.sentences(paragraph):
            lines = paragraph.split("\n")
            for offset, line in enumerate(lines):
                if sentence in claims.sentences(line):
                    return first + offset
            return first if lines[0] else first + 1
        first += paragraph.count("\n") + 2
    return line_at(page.text, start)
