"""How well the skills work: `capabilities`, `score` and `feedback`."""

from dataclasses import replace

import click

from brain_git.brain import Brain
from brain_git.capabilities.scan import Scan, by_family, score_text
from brain_git.capabilities.survey import Capability
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.formats.text import count, one_line

_NAMED_UP_TO = 10


@options.writer("capabilities", "Skills")
@click.option("--markdown", is_flag=True, help="Also rewrite state/docs/brain-capabilities.md.")
def capabilities(brain: Brain, markdown: bool) -> int:
    """Log what each skill can do, how often it has run and how it has scored.

    It appends a row for each skill to state/log/capabilities.ndjson, and exits 1 if a second
    count of the skills disagrees.
    """
    scan = brain.capabilities.scan(markdown=markdown)
    if output.mode.json:
        output.result(scan)
    else:
        _print_families(scan)
        output.result(_with_few_damaged_lines(scan))
    if scan.damaged_lines:
        note = f"skipped {count(scan.damaged_lines, 'damaged line')} of the eval log"
        if scan.damaged_lines > _NAMED_UP_TO:
            note += "; --json names them all"
        output.note(note)
    return 0 if scan.ok else 1


def _print_families(scan: Scan) -> None:
    """Print a table of the skills, with each family's name beside its first member."""
    rows = []
    for family, members in by_family(scan.capabilities).items():
        label = family
        for member in members:
            runs = _runs_text(member)
            mean = Styled(score_text(member.mean_score_7d), "green")
            description = Styled(one_line(member.description, 50), "dim")
            rows.append((Styled(label, "bold"), member.skill, runs, mean, description))
            label = ""
    output.table(rows)


def _runs_text(skill: Capability) -> str:
    """A skill's runs in the last week; without any, the day of its last."""
    if skill.runs_7d:
        return count(skill.runs_7d, "run")
    if skill.last_run_ts:
        return f"last {skill.last_run_ts[:10]}"
    return "no run yet"


def _with_few_damaged_lines(scan: Scan) -> Scan:
    """The scan with only the first few findings on the eval log's damaged lines, which lead."""
    damaged = scan.findings[: scan.damaged_lines]
    others = scan.findings[scan.damaged_lines :]
    return replace(scan, findings=damaged[:_NAMED_UP_TO] + others)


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
