"""Printing what a skill can do, in `info` and before an install or an update."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from brain_git.formats.text import one_line

if TYPE_CHECKING:
    from brain_git.skills.abilities import Ability
    from brain_git.skills.results import SkillReport

_LABELS = {
    "host": "Hosts",
    "key": "Keys",
    "file": "Outside files",
    "program": "Programs",
    "binary": "Binaries",
    "archive": "Archives",
    "unread": "Too large to read",
}
_ROWS_OF_A_KIND = 4
_NAMES_IN_A_ROW = 8
_SKILLS_IN_DETAIL = 2
_LONGEST_NAME = 100
_LONGEST_NAME_IN_A_LIST = 60


def lines(abilities: "Sequence[Ability]", *, rows_of_a_kind: int = _ROWS_OF_A_KIND) -> list[str]:
    """The rows that show what a skill can do, grouped by kind.

    The first `rows_of_a_kind` facts of each kind get a row with their file and line. One more row
    names the rest.
    """
    width = max((len(_LABELS[ability.kind]) for ability in abilities), default=0)
    rows = []
    for kind, label in _LABELS.items():
        of_kind = [ability for ability in abilities if ability.kind == kind]
        texts = [_with_place(ability) for ability in of_kind[:rows_of_a_kind]]
        rest = of_kind[rows_of_a_kind:]
        if rest:
            texts.append(_names_only(rest))
        for text in texts:
            rows.append(f"  {label:<{width}}  {text}")
            label = ""  # Only a kind's first row has it.
    return rows


def _names_only(abilities: "Sequence[Ability]") -> str:
    """The names of the first few facts, and how many more there are."""
    shown = abilities[:_NAMES_IN_A_ROW]
    names = [one_line(ability.name, _LONGEST_NAME_IN_A_LIST) for ability in shown]
    if len(abilities) > len(shown):
        names.append(f"and {len(abilities) - len(shown)} more")
    return ", ".join(names)


def of_one_skill(name: str, abilities: "Sequence[Ability]", *, full: bool) -> list[str]:
    """The rows for `info`. Unless `full`, they fit on a screen and say how to get the rest."""
    if full:
        return lines(abilities, rows_of_a_kind=len(abilities))
    if _is_cut(abilities, _ROWS_OF_A_KIND):
        return [*lines(abilities), f"  Add --full for all that {name} can do, with files and lines"]
    return lines(abilities)


def _is_cut(abilities: "Sequence[Ability]", rows_of_a_kind: int) -> bool:
    """Whether any kind has more facts than the rows that are shown of it."""
    kinds = [ability.kind for ability in abilities]
    return any(kinds.count(kind) > rows_of_a_kind for kind in _LABELS)


def before_writing(reports: "Sequence[SkillReport]") -> Iterator[str]:
    """Lines on what the arriving skills can do, or what their updates add.

    For more than a few skills, the facts are named without their files and lines.
    """
    able = [report for report in reports if report.abilities]
    rows_of_a_kind = _ROWS_OF_A_KIND if len(able) <= _SKILLS_IN_DETAIL else 0
    # A report has None for its abilities if the skill's scripts were not read.
    has_more = any(report.abilities is None and report.executables for report in reports)
    for report in able:
        abilities = report.abilities or []
        if report.action == "updated":
            yield f"The update adds to what {report.name} can do:"
        else:
            yield f"What {report.name} can do:"
        yield from lines(abilities, rows_of_a_kind=rows_of_a_kind)
        has_more = has_more or _is_cut(abilities, rows_of_a_kind)
    if has_more:
        yield "For all that a skill can do, with files and lines: git brain info NAME --full"


def _with_place(ability: "Ability") -> str:
    """A fact with its file and line, or only the file if that is itself the fact."""
    if ability.line is None:
        return one_line(ability.path)
    name = one_line(ability.name, _LONGEST_NAME)
    return f"{name:<28}  {one_line(ability.path)}:{ability.line}"
