"""A finished run's summary, its `report.json` and its Markdown.

Whatever a template prints is escaped, since it was read on the web.
"""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from brain_git import bundled
from brain_git.errors import BrainError
from brain_git.formats import markdown
from brain_git.formats.text import printable
from brain_git.research.notes import Conclusions, Notes, Risk
from brain_git.research.report import SCHEMA_VERSION, SEVERITIES, Counts
from brain_git.research.runs import Component, Run

if TYPE_CHECKING:
    from jinja2 import Environment
BEFOREHAND = ("component-inventory.md", "research-plan.md")
"""These need no conclusions, so each step writes them."""
OF_A_RUN = (
    *BEFOREHAND,
    "coverage-review.md",
    "requirements-rereview.md",
    "final-report.md",
)
_WORDS = {
    "areas": {
        "auth": "Auth",
        "install": "Install/version",
        "limits": "Rate limits",
        "changes": "Breaking changes",
        "risks": "Risks",
    },
    "corrections": {
        "missing_constraint": "Missing constraints",
        "wrong_assumption": "Wrong assumptions",
        "underspecified": "Underspecified decisions",
        "immutable_choice": "Immutable choices",
    },
    "statuses": {
        "fresh": "Fresh this run",
        "cached": "Reused from cache",
        "partial": "Partially verified",
        "not_found": "Official source not found",
    },
    "to_find": {
        "API": "the reference, authentication, rate limits, versioning and the changelog",
        "SDK": "the docs, the registry's page, the README and the release notes",
        "Auth": "the sign-in flow, how tokens expire and are refreshed, and the changelog",
        "Database": "the docs, connection and size limits, and the release notes",
        "Infra": "the docs, quotas and prices, regions, and the changelog",
        "Blockchain": "program addresses, the networks that it is on, accounts, and the changelog",
        "Other": "the official docs and the changelog",
    },
    "verdicts": {"ready": "Ready to build", "caution": "Build with caution", "blocked": "Blocked"},
}


@dataclass(frozen=True)
class RunSummary:
    """A run with its conclusions, and the totals and concerns that follow from them."""

    run: Run
    conclusions: Conclusions

    def __post_init__(self) -> None:
        """Refuse a run with a skipped step, which must not become a report that passes."""
        pending = [each.name for each in self.run.components if not each.notes]
        if pending:
            hint = "give each to `git brain research record`, or to `git brain research remove`"
            raise BrainError(f"there are no notes on {', '.join(pending)}", hint)
        if self.run.undecided and not self.run.components:
            named = ", ".join(each.name for each in self.run.undecided)
            hint = "give each to `git brain research add`, or to `git brain research remove`"
            raise BrainError(f"the inventory is empty, yet the requirements name {named}", hint)

    @property
    def researched(self) -> list[tuple[Component, Notes]]:
        return [(each, each.notes) for each in self.run.components if each.notes]

    @property
    def heat_map(self) -> list[tuple[Component, Counts]]:
        """Each component, with how many risks it has of each severity."""
        rows = []
        for component, notes in self.researched:
            rows.append((component, Counts.of(risk.severity for risk in notes.risks)))
        return rows

    @property
    def risks(self) -> list[tuple[Component, Risk]]:
        """Every risk with its component, the worst first."""
        pairs = []
        for component, notes in self.researched:
            pairs += [(component, risk) for risk in notes.risks]
        return sorted(pairs, key=lambda pair: SEVERITIES.index(pair[1].severity))

    @property
    def serious(self) -> list[tuple[Component, Risk]]:
        return [pair for pair in self.risks if pair[1].severity in ("critical", "high")]

    @property
    def totals(self) -> Counts:
        return Counts.of(risk.severity for _, risk in self.risks)

    @property
    def top_risk(self) -> str | None:
        """The risk that the conclusions name, or else the worst serious one."""
        if self.conclusions.top_risk:
            return self.conclusions.top_risk
        if not self.serious:
            return None
        component, risk = self.serious[0]
        return f"{component.name}: {risk.title}"

    @property
    def decide_first(self) -> str | None:
        """The title of the first decision that cannot be changed later."""
        for decision in self.conclusions.decisions:
            if decision.immutable:
                return decision.title
        return None

    @property
    def open_questions(self) -> list[str]:
        """Each question that the research left unresolved, after its component's name."""
        questions = []
        for component, notes in self.researched:
            questions += [f"{component.name}: {each.question}" for each in notes.unresolved]
        return questions

    @property
    def concerns(self) -> list[str]:
        """What the research left unverified or unanswered, a line for each."""
        found = [] if self.run.components else ["no component was researched"]
        for component, notes in self.researched:
            if notes.status == "not_found":
                found.append(f"{component.name}: no official source was found")
                continue
            if notes.status == "partial":
                found.append(f"{component.name}: only partly verified")
            if notes.gaps:
                found.append(f"{component.name}: nothing on {', '.join(notes.gaps)}")
        return found + [f"{question} (unanswered)" for question in self.open_questions]

    @property
    def status(self) -> str:
        return "DONE_WITH_CONCERNS" if self.concerns else "DONE"

    def report(self) -> dict[str, Any]:
        """The data of `report.json`."""
        run = self.run
        said = self.conclusions
        return {
            "schemaVersion": SCHEMA_VERSION,
            "run": {
                "id": run.id,
                "date": run.date,
                "requirements": f"{run.requirements}: {said.building}",
                "generator": "git-brain",
            },
            "summary": {
                "building": said.building,
                "verdict": said.verdict,
                "topRisk": self.top_risk,
                "mustDecideFirst": self.decide_first,
                "watchOutFor": said.watch_out_for,
            },
            "components": [_component(*pair) for pair in self.researched],
            "riskTotals": vars(self.totals),
            "preCodingDecisions": [vars(each) for each in said.decisions],
            "requirementsCorrections": [vars(each) for each in said.corrections],
            "openQuestions": self.open_questions,
        }


def _component(component: Component, notes: Notes) -> dict[str, Any]:
    """One component as `report.json` has it."""
    return {
        "name": component.name,
        "type": component.type,
        "version": component.version,
        "sourceUrl": notes.main_source,
        "status": component.status,
        "risks": [_risk(risk) for risk in notes.risks],
    }


def _risk(risk: Risk) -> dict[str, Any]:
    """One risk as `report.json` has it. Notes give a source's address, but quote nothing of it."""
    data: dict[str, Any] = {"severity": risk.severity, "title": risk.title, "detail": risk.detail}
    if risk.url:
        data["evidence"] = {"quote": "", "url": risk.url}
    return data


class _Markdown(str):
    """Text that is safe as it is."""


def component(component: Component) -> str:
    """The Markdown of a component's notes."""
    return _render("component.md", component=component, notes=component.notes)


def beforehand(name: str, run: Run) -> str:
    """The text of one of the `BEFOREHAND` documents."""
    return _render(name, run=run)


def of_run(name: str, outcome: RunSummary) -> str:
    """The text of one of a finished run's documents, by its template's name."""
    return _render(name, outcome=outcome, run=outcome.run, said=outcome.conclusions)


def _render(name: str, **values: object) -> str:
    template = _environment().get_template(f"research/{name}.jinja")
    return template.render(values, words=_WORDS).rstrip() + "\n"


@cache
def _environment() -> "Environment":
    """The template engine, set to escape every value as Markdown."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    environment = Environment(
        loader=FunctionLoader(bundled.template),
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: (
            value if isinstance(value, _Markdown) else markdown.inline(str(value))
        ),
    )
    environment.filters["link"] = lambda url: _Markdown(markdown.address(url))
    environment.filters["fenced"] = lambda text: _Markdown(markdown.fenced(printable(text)))
    return environment
