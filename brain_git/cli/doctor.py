"""`doctor`: the checks, printed as PASS, WARN and FAIL lines and a score."""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import click

from brain_git.audit.examination import CheckResult, Examination
from brain_git.brain import Brain
from brain_git.cli import options, output, semantic
from brain_git.cli.output import Piece, Styled
from brain_git.errors import UsageError
from brain_git.findings import Finding
from brain_git.formats.plain import writer_data
from brain_git.formats.text import count, some, unbroken

_TWO_SCREENS = 48
_PARTICULARS = re.compile(r"\[\[.*\]\]|\(.*\)|(?<!\w)['\"`].*['\"`]|\S*[/\d]\S*")
"""The names, paths and numbers in a message."""
_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "skip": "dim"}
_PASS = Styled("PASS", _STYLES["pass"])


@options.writer("doctor")
@click.option("--offline", is_flag=True, help="Do not try to reach the registries.")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@click.option("--fix", is_flag=True, help="First repair what needs no judgement, in one commit.")
@click.option("--all", "everything", is_flag=True, help="List every finding, however many.")
@click.option("--at", metavar="REV|DATE", help="Read the brain as it was then.")
def _doctor(brain: Brain, offline: bool, strict: bool, fix: bool, everything: bool) -> int:
    """Check the health of the brain and of this clone.

    FAIL means broken, and exits 1. WARN means worth mending.
    """
    fixed = brain.checks.fix() if fix else None
    result = brain.checks.doctor(offline=offline, strict=strict)
    if output.mode.json:
        repairs = writer_data(fixed) if fixed else {}
        output.json(repairs | examination_json(result))
    else:
        if fixed:
            output.result(fixed, nothing="no file needs a mechanical repair")
            output.line()
        _print_examination(result, everything)
    return 0 if result.ok else 1


@click.pass_context
def _unless_subcommand(ctx: click.Context, /, **values: object) -> object:
    """Run `doctor` itself, unless a subcommand follows. That one takes its flags after it."""
    name = ctx.invoked_subcommand
    if not name:
        return ctx.invoke(_doctor, **values)
    # Dropping a --dry-run in silence would let the subcommand write.
    if any(values.values()):
        raise UsageError(
            f"a flag comes before `{name}`", f"put it after: `git brain doctor {name} …`"
        )
    return None


doctor = options.Group("doctor", "Checks", _doctor.help or "")
doctor.params, doctor.callback = _doctor.params, _unless_subcommand
doctor.invoke_without_command = True
doctor.subcommand_metavar = "[semantic]"
doctor.add_command(semantic.semantic)


def status_label(outcome: CheckResult) -> Styled:
    """PASS, WARN, FAIL or SKIP, in its colour."""
    return Styled(outcome.status.upper(), _STYLES[outcome.status])


def examination_json(result: Examination) -> dict[str, Any]:
    """The result of `doctor` or `ci` as its JSON has it."""
    return output.renamed(result, score="check_counts")


Line = list[Piece]
Repeats = list[Finding]
"""Findings with the same message."""
Kind = list[Repeats]
"""Findings whose messages differ only in a name or a number."""


class _Detail(NamedTuple):
    """How many kinds of finding to show of a check, and how many examples of each kind."""

    kinds: int
    examples: int


_RICHEST = _Detail(10, 10)
_RICH = _Detail(5, 3)
_LEAST = _Detail(1, 1)


def _print_examination(result: Examination, everything: bool) -> None:
    """Print the checks with all their findings, or with as many as fit, and then the score."""
    lines = _full_report(result) if everything else _BriefReport(result).fullest_that_fits()
    for line in lines:
        output.line(*line)
    passed, total, warnings = result.score
    output.line()
    for text in result.start_texts:
        instructions = text.instruction_characters
        briefing = text.briefing_characters
        output.line(
            f"{text.agent} starts with {instructions + briefing:,} characters: "
            f"{instructions:,} of instructions, {briefing:,} of briefing"
        )
    output.line(f"Score: {passed}/{total} checks, {count(warnings, 'warning')}")


def _full_report(result: Examination) -> list[Line]:
    """A line for each check, with each of its findings below it."""
    lines = []
    for outcome in result.checks:
        lines.append(_check_line(outcome))
        lines += _finding_lines([[finding] for finding in _findings_of(result, outcome)])
    return lines


def _check_line(outcome: CheckResult) -> Line:
    return [status_label(outcome), f"  {outcome.summary}"]


class _BriefReport:
    """An examination, shortened to two screens. The PASS lines go first, then the examples."""

    def __init__(self, result: Examination) -> None:
        self._result = result
        self._kinds = {outcome: _kinds(_findings_of(result, outcome)) for outcome in result.checks}
        self._troubled = [outcome for outcome in result.checks if outcome.status != "pass"]

    def fullest_that_fits(self) -> list[Line]:
        """The longest version that fits, or else the shortest."""
        shortest: list[Line] = []
        for version in self._versions():
            if _fits(version):
                return version
            shortest = version
        return shortest

    def _versions(self) -> Iterator[list[Line]]:
        """Ever shorter versions of the report."""
        with_findings = [outcome for outcome in self._troubled if self._kinds[outcome]]
        worst_first = sorted(with_findings, key=lambda outcome: outcome.status)
        for detail in (_RICHEST, _RICH):
            yield self._lines(self._result.checks, worst_first, detail)
        passed = count(len(self._result.checks) - len(self._troubled), "other check")
        passes: Line = [_PASS, f"  {passed}"]
        for detail in (_RICH, _Detail(3, 2), _Detail(2, 1), _LEAST):
            yield [passes, *self._lines(self._troubled, worst_first, detail)]
        while len(worst_first) > 1:
            worst_first.pop()
            yield [passes, *self._lines(self._troubled, worst_first, _LEAST)]

    def _lines(
        self, checks: list[CheckResult], with_examples: list[CheckResult], detail: _Detail
    ) -> list[Line]:
        """A line for each of `checks`, examples below some, and a count of what is not shown."""
        lines = []
        not_shown = len(self._result.findings)
        for outcome in checks:
            lines.append(_check_line(outcome))
            if outcome not in with_examples:
                continue
            for kind in self._kinds[outcome][: detail.kinds]:
                examples = kind[: detail.examples]
                left_out = sum(len(repeats) for repeats in kind[detail.examples :])
                lines += _finding_lines(examples, left_out)
                not_shown -= len(examples)
        if not_shown:
            lines.append([Styled(f"\n--all lists {count(not_shown, 'more finding')}", "dim")])
        return lines


def _fits(lines: list[Line]) -> bool:
    """Whether the lines, once wrapped, fit on two screens together with the score."""
    width = shutil.get_terminal_size().columns
    height = 2  # The score, and the blank line before it.
    for line in lines:
        text = "".join(piece if isinstance(piece, str) else piece.text for piece in line)
        height += len(text) // width + 1 + text.count("\n")
    return height <= _TWO_SCREENS


def _findings_of(result: Examination, outcome: CheckResult) -> list[Finding]:
    """One check's findings, failures first."""
    findings = [finding for finding in result.findings if finding.check == outcome.check]
    return sorted(findings, key=lambda finding: finding.severity)


def _kinds(findings: list[Finding]) -> list[Kind]:
    """Group findings by kind, and within each kind by message."""
    alike = _grouped(findings, lambda one: (one.severity, _PARTICULARS.sub("", one.message)))
    return [_grouped(kind, lambda one: one.message) for kind in alike]


def _grouped(findings: list[Finding], key: Callable[[Finding], Hashable]) -> list[list[Finding]]:
    """Group findings by a key. Groups of failures come first, then the largest."""
    groups = defaultdict(list)
    for finding in findings:
        groups[key(finding)].append(finding)
    return sorted(groups.values(), key=lambda group: (group[0].severity, -len(group)))


def _finding_lines(groups: list[Repeats], left_out: int = 0) -> Iterator[Line]:
    """A line for each group of equal findings. Consecutive ones with the same fix show it once."""
    for position, group in enumerate(groups):
        first = group[0]
        place = f"{unbroken(first.place)}: " if first.place else ""
        yield ["      - ", Styled(place, "bold"), unbroken(first.message)]
        other_places = [unbroken(finding.place) for finding in group[1:] if finding.place]
        if other_places:
            yield [f"        {len(group):,} times; also in {some(other_places, 2)}"]
        is_last = position == len(groups) - 1
        if is_last and left_out:
            yield [f"      - and {left_out:,} more like it"]
        if is_last or groups[position + 1][0].hint != first.hint:
            yield [Styled(f"        fix: {unbroken(output.runnable(first.hint))}", "dim")]
