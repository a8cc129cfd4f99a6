"""`doctor`: the checks, printed as PASS, WARN and FAIL lines and a score."""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import chain
from typing import Any

import click

from brain_git.audit.examination import CheckResult, Examination
from brain_git.brain import Brain
from brain_git.cli import options, output, semantic
from brain_git.cli.output import Piece, Styled
from brain_git.errors import UsageError
from brain_git.findings import Finding
from brain_git.formats.plain import plain_data
from brain_git.formats.text import count, some, unbroken

_TWO_SCREENS = 48
_DETAILS = ((10, 10), (5, 3), (3, 2), (2, 1), (1, 1))
"""How many kinds of finding to show of a check, and how many examples of each. Richest first."""
_PARTICULARS = re.compile(r"\[\[.*\]\]|\(.*\)|(?<!\w)['\"`].*['\"`]|\S*[/\d]\S*")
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
        output.json((plain_data(fixed) or {}) | examination_json(result))
    else:
        if fixed:
            output.result(fixed, nothing="no file needs a mechanical repair")
            output.line()
        _print_examination(result, everything)
    return 0 if result.ok else 1


@click.pass_context
def _unless_subcommand(ctx: click.Context, /, **values: object) -> object:
    if not (name := ctx.invoked_subcommand):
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
    return Styled(outcome.status.upper(), _STYLES[outcome.status])


def examination_json(result: Examination) -> dict[str, Any]:
    return output.renamed(result, score="check_counts")


Line = list[Piece]


def _print_examination(result: Examination, everything: bool) -> None:
    passed, total, warnings = result.score
    for line in _in_full(result) if everything else _in_brief(result):
        output.line(*line)
    output.line()
    output.line(f"Score: {passed}/{total} checks, {count(warnings, 'warning')}")


def _in_full(result: Examination) -> Iterator[Line]:
    for outcome in result.checks:
        yield [status_label(outcome), f"  {outcome.summary}"]
        yield from _listed([[finding] for finding in _findings_of(result, outcome)])


def _in_brief(result: Examination) -> list[Line]:
    """The fullest report that fits two screens. The PASS lines go first, then the examples."""
    kinds = {outcome: _kinds(_findings_of(result, outcome)) for outcome in result.checks}
    troubled = [outcome for outcome in result.checks if outcome.status != "pass"]
    worst_first = sorted(filter(kinds.get, troubled), key=lambda outcome: outcome.status)
    passes = count(len(result.checks) - len(troubled), "other check")

    def report(checks: list[CheckResult], detailed: list[CheckResult], *most: int) -> list[Line]:
        lines: list[Line] = [] if checks is result.checks else [[_PASS, f"  {passes}"]]
        shown = 0
        for outcome in checks:
            lines.append([status_label(outcome), f"  {outcome.summary}"])
            for kind in kinds[outcome][: most[0]] if outcome in detailed else ():
                lines += _listed(kind[: most[1]], sum(map(len, kind[most[1] :])))
                shown += len(kind[: most[1]])
        if rest := len(result.findings) - shown:
            lines.append([Styled(f"\n--all lists {count(rest, 'more finding')}", "dim")])
        return lines

    reports = chain(
        (report(result.checks, worst_first, *most) for most in _DETAILS[:2]),
        (report(troubled, worst_first, *most) for most in _DETAILS[1:]),
        (report(troubled, worst_first[:-less], 1, 1) for less in range(1, len(worst_first))),
    )
    return next(filter(_fits, reports), None) or report(troubled, worst_first[:1], 1, 1)


def _fits(lines: list[Line]) -> bool:
    """Long lines wrap, and the score takes two more."""
    width = shutil.get_terminal_size().columns
    texts = ("".join(p if isinstance(p, str) else p.text for p in line) for line in lines)
    return sum(len(text) // width + 1 + text.count("\n") for text in texts) + 2 <= _TWO_SCREENS


def _findings_of(result: Examination, outcome: CheckResult) -> list[Finding]:
    found = (finding for finding in result.findings if finding.check == outcome.check)
    return sorted(found, key=lambda finding: finding.severity)


def _kinds(found: list[Finding]) -> list[list[list[Finding]]]:
    """Findings whose messages differ only in a name or a number, and among those the equal ones."""
    alike = _grouped(found, lambda one: (one.severity, _PARTICULARS.sub("", one.message)))
    return [_grouped(kind, lambda one: one.message) for kind in alike]


def _grouped(found: list[Finding], key: Callable[[Finding], Hashable]) -> list[list[Finding]]:
    """Failures first, then the largest group."""
    groups = defaultdict(list)
    for finding in found:
        groups[key(finding)].append(finding)
    return sorted(groups.values(), key=lambda group: (group[0].severity, -len(group)))


def _listed(groups: list[list[Finding]], more: int = 0) -> Iterator[Line]:
    """A line for each group of equal findings. Consecutive ones with the same fix show it once."""
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        first = group[0]
        place = f"{unbroken(first.place)}: " if first.place else ""
        yield ["      - ", Styled(place, "bold"), unbroken(first.message)]
        if others := [unbroken(one.place) for one in group[1:] if one.place]:
            yield [f"        {len(group):,} times; also in {some(others, 2)}"]
        if more and not following:
            yield [f"      - and {more:,} more like it"]
        if not following or following[0].hint != first.hint:
            yield [Styled(f"        fix: {unbroken(output.runnable(first.hint))}", "dim")]
