"""`review`, and its report as text."""

from collections.abc import Sequence
from typing import Any

import click

from brain_git.audit.affected import Covered
from brain_git.audit.review import Belief, Review
from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.review_markdown import LESSONS, markdown, shortened, state_of, truth_diff
from brain_git.errors import UsageError
from brain_git.formats.text import one_line

_DIFF_COLOURS = {"+": "green", "-": "red"}


@options.reader("review", "History and teams")
@click.argument("base", required=False)
@click.option("--markdown", "as_markdown", is_flag=True, help="Print it for a pull request.")
def review(brain: Brain, base: str | None, as_markdown: bool) -> None:
    """Show what this branch changes in the brain.

    That is each old and new truth with its reason, the skills that changed, and each truth
    whose code changed beside that change, confirmed or not. It starts from where the branch left
    BASE, by default the main branch, and includes uncommitted work. BASE...OTHER reviews another
    branch. What `check` finds in the code comes first. Last comes what the branch takes back or
    fixes again, where no page says why.
    """
    if as_markdown and output.mode.json:
        raise UsageError("--markdown and --json exclude each other", "give one of them")
    changes = brain.checks.review(base)
    if output.mode.json:
        output.json(output.renamed(changes) | {"beliefs": beliefs_json(changes.beliefs)})
    elif as_markdown:
        output.line("\n".join(markdown(changes)).rstrip())
    else:
        _print_review(changes)


def beliefs_json(beliefs: Sequence[Belief]) -> list[dict[str, Any]]:
    return [output.renamed(belief, why="summaries") for belief in beliefs]


def _print_review(changes: Review) -> None:
    """Print what `check` finds, what changed in the brain, and the pages about the changed code."""
    output.findings(changes.findings)
    for belief in changes.beliefs:
        _print_belief(belief)
    for skill in changes.skills:
        output.page_heading(skill.name, skill.name, f"skill {skill.change}")
        versions = [version for version in dict.fromkeys([skill.before, skill.after]) if version]
        if versions:
            output.line(f"  {one_line(' -> '.join(versions))}")
    if not (changes.beliefs or changes.skills):
        output.line("(no belief or skill changed)")
    for page in changes.covered:
        _print_covered(page)
    if changes.lessons:
        output.line("\n", Styled(LESSONS, "bold"))
    for lesson in changes.lessons:
        output.line(f"  {one_line(lesson.message)}")
        output.line(f"    {one_line(lesson.hint)}")


def _print_belief(belief: Belief) -> None:
    """Print why a belief changed, and the diff of its truth."""
    output.page_heading(belief.id, belief.id, belief.change)
    for why in belief.why:
        output.line(f"  why: {one_line(why)}")
    for line in truth_diff(belief):
        output.line(Styled(f"  {line}".rstrip(), _DIFF_COLOURS.get(line[0], "")))


def _print_covered(page: Covered) -> None:
    """Print a page's truth, and below it the change to its code."""
    output.page_heading(page.id, page.id, state_of(page))
    output.line(f"  changed: {', '.join(output.first_few(page.anchors))}")
    for doubt in page.doubts:
        output.line(f"  {one_line(doubt)}")
    for line in (page.truth or "").splitlines():
        output.line(f"  > {line}".rstrip())
    if page.diff:
        output.diff(shortened(page.diff).rstrip() + "\n")
