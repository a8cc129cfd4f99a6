"""Where the brain is and how it stands: `status` and `brain-dir`."""

from brain_git.brain import Brain
from brain_git.cli import diary, options, output
from brain_git.cli.output import Styled
from brain_git.formats.text import count, some
from brain_git.store.layout import PREFERENCES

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
        where = "global brain" if output.mode.is_global else "brain here"
        output.line(output.aimed(f"There is no {where} yet. `git brain init` makes one."))
        return
    others = [f"{n:,} {state}" for state, n in sorted(status.pages.items()) if state != "active"]
    facts = {
        "Brain": f"{status.path} ({status.kind})",
        "Pages": f"{sum(status.pages.values()):,}" + (f" ({', '.join(others)})" if others else ""),
        "Skills": some(status.skills, 8) or "none",
        "Plugs": some([f"{name} ({driver or 'no driver'})" for name, driver in status.plugs], 8),
        "Uncommitted": some(status.uncommitted, 3),
        "Problems": "" if status.findings else output.aimed(_NONE_SEEN),
    }
    output.table([Styled(label, "bold"), text] for label, text in facts.items() if text)
    if status.due:
        output.line("\n", Styled("Due", "bold"))
        diary.print_entries(status.due[:_SHOWN], indent=True)
        _more(len(status.due), "task", "agenda")
    if status.findings:
        output.line("\n", Styled("Problems", "bold"))
        output.findings(status.findings[:_SHOWN])
        _more(len(status.findings), "problem", "doctor")


def _more(total: int, noun: str, command: str) -> None:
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
    origin = "default ./brain" if place.kind == "project" else "a personal brain"
    output.line(str(place.path))
    output.line(
        f"(from brainRoot in ./{PREFERENCES})" if place.source == "brainRoot" else f"({origin})"
    )
    output.line(f"source: {place.source}")
    output.line(f"exists: {str(place.exists).lower()}")
    output.line(f"populated: {str(place.populated).lower()}")
