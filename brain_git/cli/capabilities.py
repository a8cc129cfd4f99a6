"""How well the skills work: `capabilities`, `score` and `feedback`."""

from dataclasses import replace

import click

from brain_git.brain import Brain
from brain_git.capabilities.scan import by_family, score_text
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.formats.text import count, one_line

_NAMED_UP_TO = 10


@options.writer("capabilities", "Skills")
@click.option("--markdown", is_flag=True, help="Also rewrite state/docs/brain-capabilities.md.")
def capabilities(brain: Brain, markdown: bool) -> int:
    """Log what each skill can do and how it has scored.

    It appends a row for each skill to state/log/capabilities.ndjson, and exits 1 if a second
    count of the skills disagrees.
    """
    scan = brain.capabilities.scan(markdown=markdown)
    if not output.mode.json:
        output.table(
            (
                Styled("" if place else family, "bold"),
                one.skill,
                count(one.runs_7d, "run") if one.runs_7d else "",
                Styled(score_text(one.mean_score_7d), "green"),
                Styled(one_line(one.description, 50), "dim"),
            )
            for family, members in by_family(scan.capabilities).items()
            for place, one in enumerate(members)
        )
        # The eval log's damaged lines come first among the findings.
        named = min(scan.damaged_lines, _NAMED_UP_TO)
        scan = replace(scan, findings=scan.findings[:named] + scan.findings[scan.damaged_lines :])
    output.result(scan)
    if scan.damaged_lines:
        rest = "; --json names them all" if scan.damaged_lines > _NAMED_UP_TO else ""
        output.note(f"skipped {count(scan.damaged_lines, 'damaged line')} of the eval log{rest}")
    return 0 if scan.ok else 1


@options.writer("score", "Skills")
@click.argument("name")
@click.argument("value", type=float)
@click.option("--note", default="", help="What the score rests on.")
def score(brain: Brain, name: str, value: float, note: str) -> None:
    """Log how a run of a skill went, from 0 to 1."""
    output.result(brain.capabilities.score(name, value, note=note))


@options.writer("feedback", "Skills")
@click.argument("name")
@click.argument("text")
@click.option("--fixed", is_flag=True, help="You have mended the skill.")
@click.option("--logged", is_flag=True, help="The gap is still there.")
def feedback(brain: Brain, name: str, text: str, fixed: bool, logged: bool) -> None:
    """Log a gap in a skill's instructions."""
    if fixed == logged:
        raise UsageError("say whether the gap is mended", "give either --fixed or --logged")
    output.result(brain.capabilities.feedback(name, text, fixed=fixed))
