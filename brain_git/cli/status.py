"""Where the brain is and how it stands: `status` and `brain-dir`."""

from typing import TYPE_CHECKING

from brain_git.agents import global_hooks
from brain_git.brain import Brain
from brain_git.cli import diary, options, output
from brain_git.cli.output import Styled
from brain_git.formats.text import count, some
from brain_git.store.layout import PREFERENCES

if TYPE_CHECKING:
    from brain_git.setup.status import Status

_SHOWN = 5
_NONE_SEEN = "none seen; `git brain doctor` checks more"


@options.reader("status", "Set-up")
def show_status(brain: Brain) -> None:
    """Show the brain, its skills, and what needs attention.

    `git brain` alone does the same.
    """
    status = brain.setup.status()
    if output.mode.json:
        output.json(output.renamed(status, pages="page_counts", skills="skill_names"))
        return
    if status.kind is None:
        output.line(
            output.aimed(f"There is no {output.mode.reach.name} yet. `git brain init` makes one.")
        )
        if status.global_hooks:
            output.note(global_hooks.without_a_brain(status.global_hooks))
        return
    facts = _facts(status)
    output.table([Styled(label, "bold"), text] for label, text in facts.items() if text)
    if status.due:
        output.line("\n", Styled("Due", "bold"))
        diary.print_entries(status.due[:_SHOWN], indent=True)
        _print_rest(len(status.due), "task", "agenda")
    if status.findings:
        output.line("\n", Styled("Problems", "bold"))
        output.findings(status.findings[:_SHOWN])
        _print_rest(len(status.findings), "problem", "doctor")


def _facts(status: "Status") -> dict[str, str]:
    """The lines of the summary, by label. A line with nothing to say is empty."""
    plugs = [f"{name} ({driver or 'no driver'})" for name, driver in status.plugs]
    return {
        "Brain": f"{status.path} ({status.kind})",
        "Pages": _page_counts(status.pages),
        "Skills": some(status.skills, 8) or "none",
        "Plugs": some(plugs, 8),
        "Global hooks": ", ".join(status.global_hooks),
        "Uncommitted": some(status.uncommitted, 3),
        "Problems": "" if status.findings else output.aimed(_NONE_SEEN),
    }


def _page_counts(by_status: dict[str, int]) -> str:
    """The number of pages, and in brackets how many have each status but `active`."""
    text = f"{sum(by_status.values()):,}"
    others = [f"{by_status[state]:,} {state}" for state in sorted(by_status) if state != "active"]
    if others:
        text += f" ({', '.join(others)})"
    return text


def _print_rest(total: int, noun: str, command: str) -> None:
    """Say how many items were not shown, if any, and which command lists them."""
    if total > _SHOWN:
        more = count(total - _SHOWN, f"more {noun}")
        output.line(output.aimed(f"  and {more}: see `git brain {command}`"))


@options.reader("brain-dir", "Set-up")
def brain_dir(brain: Brain) -> None:
    """Print where the brain is."""
    place = brain.location()
    if output.mode.json:
        output.json(place)
        return
    output.line(str(place.path))
    if place.source == "brainRoot":
        output.line(f"(from brainRoot in ./{PREFERENCES})")
    elif place.kind == "project":
        output.line("(default ./brain)")
    else:
        output.line("(a personal brain)")
    output.line(f"source: {place.source}")
    output.line(f"exists: {str(place.exists).lower()}")
    output.line(f"populated: {str(place.populated).lower()}")
