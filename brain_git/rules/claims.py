"""A claim that a timeline has reversed stays out of every truth, until it is reinstated."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.findings import Finding, Severity
from brain_git.formats import claims
from brain_git.formats.claims import Event
from brain_git.formats.dates import parse_time
from brain_git.formats.page import Page
from brain_git.formats.text import line_at, one_line
from brain_git.store import places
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
    event: Event
    path: str
    position: int


def judge(before: View, after: View, changed: Collection[str]) -> list[Finding]:
    """The overturned claims that a change adds to a truth, or comes close to adding."""
    old, new = _pages(before, changed), _pages(after, changed)
    fresh = _events(new.values()) - _events(old.values())
    edited = [
        path
        for path, page in new.items()
        if path not in old or old[path].truth != page.truth or (fresh and fresh & _events([page]))
    ]
    if not edited or not (reversals := overturned(after)):
        return []
    # What a page that is gone used to say may move, as in a rename or a merge of pages.
    moved = "".join(claims.key(old[path].truth) for path in old.keys() - new.keys())
    # A brain that is committed for the first time brings its reversals with it.
    imported = {r for r in reversals if r.event in fresh and r.path not in old}
    findings: list[Finding] = []
    for path in edited:
        page, is_page = new[path], after.layout.role(path) == "page"
        was, now = (
            moved + claims.key(old[path].truth if path in old else ""),
            claims.key(page.truth),
        )
        # A reinstatement on this page counts even if its writer's clock is behind.
        lifted = {event.key for event in _events([page]) & fresh if event.field == "reinstates"}
        others = []
        for reversal in (r for r in reversals if r.event.key not in lifted):
            key = reversal.event.key
            if key in now and key not in was:
                blocks = is_page and reversal not in imported
                findings.append(_held(path, page, reversal, "fail" if blocks else "warn"))
            elif key in now and reversal.event in fresh:
                findings.append(_held(path, page, reversal, "warn"))
            # The sentence that replaces a claim is bound to resemble it.
            elif key not in now and reversal.event not in fresh:
                others.append(reversal)
        findings += _near(path, page, set(now.split()) - set(was.split()), others)
    return findings


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The live pages, of these or of all, that state an overturned claim."""
    if not (reversals := overturned(view)):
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
            near = (r for sentence in dict.fromkeys(now.split()) for r in by_opening[sentence])
            findings += [_held(path, page, r, "warn") for r in near if r.event.key in now]
    return findings


def returning(view: View, old_truth: str, truth: str) -> list[str]:
    """The overturned claims that a truth adds or, if it adds none, those that it still holds."""
    was, now = claims.key(old_truth), claims.key(truth)
    held = [reversal.event for reversal in overturned(view) if reversal.event.key in now]
    return [event.claim for event in [e for e in held if e.key not in was] or held]


def overturned(view: View) -> list[Recorded]:
    """For each claim that is given up, the reversal that says so."""
    rows = view.catalog.reversals()
    by_claim = defaultdict(list)
    for path, recorded in rows:
        for position, event in enumerate(claims.events(recorded)):
            if event.key and view.layout.role(path) == "page":
                by_claim[event.key].append(Recorded(event, path, position))
    standing = ([r for r in group if _stands(view, r, group)] for group in by_claim.values())
    return [reversals[-1] for reversals in standing if reversals]


def _stands(view: View, reversal: Recorded, related: list[Recorded]) -> bool:
    return reversal.event.field == "reverses" and not any(
        other.event.field == "reinstates" and _follows(view, other, reversal) for other in related
    )


def _follows(view: View, later: Recorded, earlier: Recorded) -> bool:
    """Order two entries by position if they are on one page, and else by their times."""
    if later.path == earlier.path:
        return later.position > earlier.position
    first, second = (parse_time(one.event.time, view.now.tzinfo) for one in (earlier, later))
    return not first or not second or second >= first


def _pages(view: View, paths: Collection[str]) -> dict[str, Page]:
    pages = {}
    for path in sorted(paths):
        if places.has_role(view.layout, path, *_ROLES) and view.snapshot.exists(path):
            try:
                pages[path] = view.page(path)
            except FormatError:
                continue  # The structure check names it.
    return pages


def _events(pages: Iterable[Page]) -> set[Event]:
    return {event for page in pages for event in claims.events(claims.record(page))}


def _held(path: str, page: Page, reversal: Recorded, severity: Severity) -> Finding:
    line = _line(page, reversal.event.key.split()[0])
    return Finding(CHECK, severity, path, line, f"the truth states {_quote(reversal)}", _HINT)


def _near(
    path: str, page: Page, sentences: set[str], reversals: list[Recorded]
) -> Iterator[Finding]:
    added = sorted(sentences)
    for reversal in reversals:
        claim = "".join(reversal.event.key.split())
        within = (s for s in added if len(claim) >= _SHORTEST_PART and claim in s)
        if sentence := next(within, None) or _nearest(claim, added, len(reversals)):
            message = f"this is close to {_quote(reversal)}"
            hint = "make sure that it does not bring the claim back"
            yield Finding(CHECK, "warn", path, _line(page, sentence), message, hint)


def _nearest(claim: str, sentences: list[str], rounds: int) -> str | None:
    """The sentence most like the claim. A cheap bound spares most writes importing rapidfuzz."""
    if len(sentences) * rounds < _RULE_OUT_UP_TO and not any(
        _may_be_near(claim, sentence) for sentence in sentences
    ):
        return None
    from rapidfuzz import fuzz, process

    best = process.extractOne(claim, sentences, scorer=fuzz.ratio, score_cutoff=NEAR)
    return best[0] if best else None


def _may_be_near(claim: str, sentence: str) -> bool:
    """False only if the similarity is below `NEAR`.

    Texts that are so similar share many letter pairs, since an edit splits at most one pair.
    """
    total = len(claim) + len(sentence)
    kept, edits = total * NEAR / 200, total * (100 - NEAR) / 100
    pairs = (claim[start : start + 2] in sentence for start in range(len(claim) - 1))
    return min(len(claim), len(sentence)) >= kept and sum(pairs) >= kept - 1 - edits


def _quote(reversal: Recorded) -> str:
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
            own = (n for n, line in enumerate(lines) if sentence in claims.sentences(line))
            return first + next(own, int(not lines[0]))
        first += paragraph.count("\n") + 2
    return line_at(page.text, start)
