"""A run's Markdown. Whatever a template prints is escaped, since it was read on the web."""

from functools import cache
from typing import TYPE_CHECKING

from brain_git import bundled
from brain_git.formats import markdown
from brain_git.formats.text import printable
from brain_git.research.outcome import Outcome
from brain_git.research.run import Component

if TYPE_CHECKING:
    from jinja2 import Environment

OF_A_RUN = (
    "component-inventory.md",
    "research-plan.md",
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
    "verdicts": {"ready": "Ready to build", "caution": "Build with caution", "blocked": "Blocked"},
}


class _Markdown(str):
    """Text that is safe as it is."""


def component(component: Component) -> str:
    return _render("component.md", component=component, notes=component.notes)


def of_run(name: str, outcome: Outcome) -> str:
    return _render(name, outcome=outcome, run=outcome.run, said=outcome.conclusions)


def _render(name: str, **values: object) -> str:
    template = _environment().get_template(f"research/{name}.jinja")
    return template.render(values, words=_WORDS).rstrip() + "\n"


@cache
def _environment() -> "Environment":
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
