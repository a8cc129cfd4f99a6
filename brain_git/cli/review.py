"""`review`, as text and as the Markdown that the Action's summary also uses."""

import re
from collections.abc import Sequence
from difflib import unified_diff

import click

from brain_git.audit.review import Belief, Review
from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.formats.markdown import fenced
from brain_git.formats.text import one_line, printable

# GitHub drops a summary of over 1 MiB.
_ROWS, _CELL, _DIFFS, _DIFF = 100, 300, 40, 4000
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#:!]|(?<=www)\.")
_NOTHING = "No belief or skill changed."


@options.reader("review", "History and teams")
@click.argument("base", required=False)
@click.option("--markdown", "as_markdown", is_flag=True, help="Print it for a pull request.")
def review(brain: Brain, base: str | None, as_markdown: bool) -> None:
    """Show what this branch changes in the brain.

    That is each old and new truth with its reason, the skills that changed, and the pages that the
    branch's code leaves stale. It starts from where the branch left BASE, by default the main
    branch, and includes uncommitted work. BASE...OTHER reviews another branch.
    """
    if as_markdown and output.mode.json:
        raise UsageError("--markdown and --json exclude each other", "give one of them")
    found = brain.checks.review(base)
    if output.mode.json:
        beliefs = [output.renamed(belief, why="summaries") for belief in found.beliefs]
        output.json(output.renamed(found) | {"beliefs": beliefs})
    elif as_markdown:
        output.line("\n".join(markdown(found)).rstrip())
    else:
        _print(found)


def _print(found: Review) -> None:
    for belief in found.beliefs:
        output.page_heading(belief.id, belief.id, belief.change)
        for why in belief.why:
            output.line(f"  why: {one_line(why)}")
        for line in _diff(belief):
            output.line(Styled(f"  {line}".rstrip(), {"+": "green", "-": "red"}.get(line[0], "")))
    for skill in found.skills:
        output.page_heading(skill.name, skill.name, f"skill {skill.change}")
        if versions := " -> ".join(dict.fromkeys(filter(None, (skill.before, skill.after)))):
            output.line(f"  {one_line(versions)}")
    if not (found.beliefs or found.skills):
        output.line("(no belief or skill changed)")
    for page in (page for page in found.covered if page.stale):
        output.page_heading(page.id, page.id, "left stale")
        output.line(f"  changed: {', '.join(output.first_few(page.anchors))}")


def _diff(belief: Belief) -> list[str]:
    """The lines of the truth that changed, with a few around them."""
    old, new = ((truth or "").splitlines() for truth in (belief.old_truth, belief.new_truth))
    lines = list(unified_diff(old, new, lineterm=""))[3:]
    return ["  ..." if line[0] == "@" else f"{line[0]} {line[1:]}" for line in lines]


def markdown(found: Review) -> list[str]:
    beliefs = [(item.id, item.change, "; ".join(item.why)) for item in found.beliefs]
    lines = table("Beliefs that changed", ("Page", "Change", "Why"), beliefs)
    diffs = [(item.id, "\n".join(diff)) for item in found.beliefs if (diff := _diff(item))]
    for name, patch in diffs[:_DIFFS]:
        text = printable(patch[:_DIFF]) + "\n  ..." * (len(patch) > _DIFF)
        lines += [f"#### {escaped(name)}", "", fenced(text, "diff"), ""]
    if diffs[_DIFFS:]:
        lines += [f"`git brain review` shows {len(diffs) - _DIFFS:,} more.", ""]
    lines += table("Skills that changed", ("Skill", "Change", "From", "To"), found.skills)
    if not lines:
        lines += [_NOTHING, ""]
    covered = [
        (
            page.id,
            ", ".join(
                [a for a in page.anchors if "::" in a] + _whole_files(page.files, page.anchors)
            ),
            "may be out of date" if page.stale else "",
        )
        for page in sorted(found.covered, key=lambda page: not page.stale)
    ]
    return lines + table("Pages that cover the changed code", ("Page", "Code", "State"), covered)


def _whole_files(files: Sequence[str], anchors: Sequence[str]) -> list[str]:
    return [file for file in files if not any(a.startswith(f"{file}::") for a in anchors)]


def table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    if not rows:
        return []
    cells = [heads, ["---"] * len(heads), *(list(map(escaped, row)) for row in rows[:_ROWS])]
    return [
        *([f"### {title}", ""] if title else []),
        *(f"| {' | '.join(row)} |" for row in cells),
        "",
        *([f"And {len(rows) - _ROWS:,} more.", ""] if rows[_ROWS:] else []),
    ]


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text, _CELL))
