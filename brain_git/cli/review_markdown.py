"""A review as Markdown, for a pull request and for the Action's summary."""

import re
from collections.abc import Sequence
from difflib import unified_diff

from brain_git.audit.affected import Covered
from brain_git.audit.review import Belief, Review
from brain_git.code import covers
from brain_git.findings import Finding
from brain_git.formats.markdown import fenced
from brain_git.formats.text import one_line, printable

# GitHub drops a summary of over 1 MiB.
_MAX_ROWS = 100
_MAX_CELL_LENGTH = 300
_MAX_DIFFS = 40
_MAX_DIFF_LENGTH = 4000
LESSONS = "Lessons that no page holds"
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#:!]|(?<=www)\.")


def markdown(changes: Review) -> list[str]:
    """A review as lines of Markdown: findings, beliefs, skills, and pages that cover code."""
    beliefs = [(belief.id, belief.change, "; ".join(belief.why)) for belief in changes.beliefs]
    lines = table("Beliefs that changed", ("Page", "Change", "Why"), beliefs)
    lines += _diff_sections(changes.beliefs)
    lines += table("Skills that changed", ("Skill", "Change", "From", "To"), changes.skills)
    if not lines:
        lines += ["No belief or skill changed.", ""]
    lines += _covered_table(changes.covered)
    lessons = [(lesson.message, lesson.hint) for lesson in changes.lessons]
    lines += table(LESSONS, ("What happened", "To write it down"), lessons)
    return findings_table(changes.findings) + lines + _truth_sections(changes.covered)


def findings_table(findings: Sequence[Finding]) -> list[str]:
    """The lines of a table of findings, failures first."""
    rows = []
    for finding in sorted(findings, key=lambda finding: finding.severity):
        rows.append((finding.severity.upper(), finding.place, finding.message, finding.hint))
    return table("Findings", ("", "Where", "Problem", "Fix"), rows)


def _covered_table(pages: Sequence[Covered]) -> list[str]:
    """The lines of a table of the pages whose code changed."""
    rows = []
    for page in pages:
        code = ", ".join(_changed_code(page.files, page.anchors))
        state = "; ".join([state_of(page), *page.doubts])
        rows.append((page.id, code, state))
    return table("Pages that cover the changed code", ("Page", "Code", "State"), rows)


def _diff_sections(beliefs: Sequence[Belief]) -> list[str]:
    """A heading and a fenced diff for each of the first beliefs whose text changed."""
    changed = []
    for belief in beliefs:
        patch = "\n".join(truth_diff(belief))
        if patch:
            changed.append((belief.id, patch))
    lines = []
    for name, patch in changed[:_MAX_DIFFS]:
        lines += [f"#### {escaped(name)}", "", fenced(shortened(patch), "diff"), ""]
    if len(changed) > _MAX_DIFFS:
        lines += [f"`git brain review` shows {len(changed) - _MAX_DIFFS:,} more.", ""]
    return lines


def _truth_sections(pages: Sequence[Covered]) -> list[str]:
    """For each of the first pages about changed code: a heading, its truth, and the change."""
    quotable = [page for page in pages if page.truth]
    lines = []
    for page in quotable[:_MAX_DIFFS]:
        lines += [f"#### {escaped(page.id)}", "", fenced(shortened(page.truth or ""), "text"), ""]
        if page.diff:
            lines += [fenced(shortened(page.diff.rstrip()), "diff"), ""]
    if len(quotable) > _MAX_DIFFS:
        lines += [f"`git brain review` shows {len(quotable) - _MAX_DIFFS:,} more.", ""]
    return lines


def state_of(page: Covered) -> str:
    """How a page stands against the changed code, in a word or two."""
    if page.stale:
        return "likely wrong" if page.doubts else "left stale"
    if all(map(covers.is_only_shown, page.anchors)):
        return "applies"
    return "vouched for"


def truth_diff(belief: Belief) -> list[str]:
    """The lines of the truth that changed, with a few around them."""
    old = (belief.old_truth or "").splitlines()
    new = (belief.new_truth or "").splitlines()
    patch = list(unified_diff(old, new, lineterm=""))
    lines = []
    for line in patch[3:]:  # After the two file names and the first hunk's header.
        if line.startswith("@"):
            lines.append("  ...")
        else:
            lines.append(f"{line[0]} {line[1:]}")
    return lines


def shortened(text: str) -> str:
    """The start of a long text, without control characters."""
    start = printable(text[:_MAX_DIFF_LENGTH])
    return start + "\n  ..." if len(text) > _MAX_DIFF_LENGTH else start


def _changed_code(files: Sequence[str], anchors: Sequence[str]) -> list[str]:
    """The symbols among the anchors, then the files in which no symbol is named."""
    symbols = [anchor for anchor in anchors if covers.symbol_of(anchor)]
    files_with_symbols = {covers.glob_of(symbol) for symbol in symbols}
    return symbols + [file for file in files if file not in files_with_symbols]


def table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The lines of a Markdown table of the first rows, under its title. Empty if there are none."""
    if not rows:
        return []
    lines = []
    if title:
        lines += [f"### {title}", ""]
    lines += [_table_row(heads), _table_row(["---"] * len(heads))]
    for row in rows[:_MAX_ROWS]:
        lines.append(_table_row([escaped(cell) for cell in row]))
    lines.append("")
    if len(rows) > _MAX_ROWS:
        lines += [f"And {len(rows) - _MAX_ROWS:,} more.", ""]
    return lines


def _table_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def escaped(text: str) -> str:
    """Text on one short line, in which GitHub finds no markup, link or mention."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text, _MAX_CELL_LENGTH))
