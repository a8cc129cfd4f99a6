"""BRAIN.md, which teaches an agent the commands."""

from string import Template

from brain_git import bundled
from brain_git.store.change import Change, Owner
from brain_git.store.layout import MANUAL, Layout
from brain_git.store.view import View


def manual_is_outdated(view: View) -> bool:
    """Whether the manual tells agents to run brain.md's program, which makes no commits."""
    return "brain.mjs" in (view.text(MANUAL) or "")


def write_manual(view: View, layout: Layout, root: str, *, replace: bool) -> Change:
    """The change that writes the manual if it is missing, or with `replace` in any case."""
    change = Change()
    outdated = manual_is_outdated(view)
    if outdated and not replace:
        change.notes.append(
            f"{MANUAL} tells agents to run brain.md's Node program; "
            "`git brain init --replace-manual` replaces it"
        )
    elif replace or not view.snapshot.exists(MANUAL):
        text = Template(bundled.template(MANUAL)).substitute(
            root=root,
            category=layout.example_category,
            kind=bundled.template(f"BRAIN-{layout.label}.md").rstrip(),
        )
        change.write(MANUAL, text, Owner.BRAIN)
    return change
