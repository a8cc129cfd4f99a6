"""What the agent hands in: the notes on a component, and the conclusions of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from brain_git.errors import FormatError
from brain_git.formats import records
from brain_git.formats.records import Url
from brain_git.research.report import Severity, Verdict

Topic = Literal["auth", "install", "limits", "changes"]
Area = Literal["auth", "install", "limits", "changes", "risks"]
AREAS: tuple[Area, ...] = get_args(Area)
"""What the coverage review asks of every component."""

MAX_CHARACTERS = 1_000_000

_NO_SOURCE = {"fix": "give the URL of the page that says so, or move it to assumptions"}


@dataclass(frozen=True)
class Citation:
    url: Url
    title: str = ""


@dataclass(frozen=True)
class Fact:
    text: str
    url: Url = field(metadata=_NO_SOURCE)
    topic: Topic | None = None


@dataclass(frozen=True)
class Inference:
    text: str
    facts: tuple[int, ...]
    """The facts that it follows from, counted from 1."""


@dataclass(frozen=True)
class Risk:
    severity: Severity
    title: str
    detail: str
    url: Url | None = None


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str = field(metadata={"fix": "fetch the answer, or move the question to unresolved"})
    url: Url = field(metadata=_NO_SOURCE)


@dataclass(frozen=True)
class Unresolved:
    question: str
    searched: tuple[Url, ...]
    matters: str


@dataclass(frozen=True)
class Flagged:
    """Fetched text that tries to instruct its reader."""

    quote: str
    url: Url


@dataclass(frozen=True)
class Notes:
    status: Literal["verified", "partial", "not_found"] = "verified"
    sources: tuple[Citation, ...] = ()
    facts: tuple[Fact, ...] = ()
    assumptions: tuple[str, ...] = ()
    inferences: tuple[Inference, ...] = ()
    risks: tuple[Risk, ...] = ()
    answered: tuple[Answer, ...] = ()
    unresolved: tuple[Unresolved, ...] = ()
    flagged: tuple[Flagged, ...] = ()
    none: tuple[Area, ...] = ()
    """Where the agent looked, and confirms that there is nothing."""

    @property
    def all_sources(self) -> list[Citation]:
        """Those that are listed, then any other page that is cited."""
        cited = [*(fact.url for fact in self.facts), *(each.url for each in self.answered)]
        cited += [risk.url for risk in self.risks if risk.url]
        listed = {source.url: source for source in self.sources}
        return [listed.get(url, Citation(url)) for url in dict.fromkeys([*listed, *cited])]

    @property
    def main_source(self) -> Url | None:
        sources = [] if self.status == "not_found" else self.all_sources
        return sources[0].url if sources else None

    @property
    def coverage(self) -> dict[Area, str]:
        """For each area: `covered`, `none found` or `missing`."""
        covered: set[str | None] = {fact.topic for fact in self.facts}
        if any(risk.severity in ("critical", "high") for risk in self.risks):
            covered.add("risks")
        states = {}
        for area in AREAS:
            if area in covered:
                states[area] = "covered"
            elif area in self.none:
                states[area] = "none found"
            else:
                states[area] = "missing"
        return states

    @property
    def gaps(self) -> list[Area]:
        return [area for area, state in self.coverage.items() if state == "missing"]


@dataclass(frozen=True)
class Choice:
    title: str
    detail: str
    immutable: bool = False


@dataclass(frozen=True)
class Correction:
    kind: Literal["missing_constraint", "wrong_assumption", "underspecified", "immutable_choice"]
    detail: str


@dataclass(frozen=True)
class Conclusions:
    building: str
    verdict: Verdict
    why: str
    top_risk: str | None = None
    watch_out_for: str | None = None
    must_know: tuple[str, ...] = ()
    decisions: tuple[Choice, ...] = ()
    corrections: tuple[Correction, ...] = ()
    sound: tuple[str, ...] = ()
    prevents: tuple[str, ...] = ()


def read_notes(given: str | Mapping[str, Any]) -> Notes:
    """Read an agent's notes on a component, and refuse them with every problem at once."""
    notes = records.load(Notes, _data(given), "the notes")
    problems = []
    if not notes.facts and notes.status != "not_found":
        fix = 'give at least one, or "status": "not_found" if there is no official source'
        problems.append(("facts is empty", fix))
    for index, inference in enumerate(notes.inferences):
        if not inference.facts or not all(1 <= n <= len(notes.facts) for n in inference.facts):
            fix = f"list the facts that it follows from, by numbers from 1 to {len(notes.facts)}"
            problems.append((f"inferences[{index}].facts cannot be {[*inference.facts]}", fix))
    for index, question in enumerate(notes.unresolved):
        if len(set(question.searched)) < 2:
            fix = "look in two sources at least before giving a question up"
            problems.append((f"unresolved[{index}].searched has under two URLs", fix))
    records.refuse("the notes", problems)
    return notes


def read_conclusions(given: str | Mapping[str, Any]) -> Conclusions:
    return records.load(Conclusions, _data(given), "the conclusions")


def _data(given: str | Mapping[str, Any]) -> dict[str, Any]:
    """The object that was handed in, as a mapping or as JSON text within the limit."""
    if not isinstance(given, str):
        return dict(given)
    if len(given) > MAX_CHARACTERS:
        hint = "sum the pages up; do not copy them"
        raise FormatError(f"the JSON is over {MAX_CHARACTERS:,} characters long", hint)
    return records.parse(given)
