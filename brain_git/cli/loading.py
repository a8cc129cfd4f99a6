"""What `list` prints of the skills that are here: each copy, and what each agent does with it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from brain_git.cli import output, skill_output
from brain_git.cli.output import Styled
from brain_git.formats.text import one_line
from brain_git.skills.info import SkillRow
from brain_git.skills.loading import FoundSkill, Load, Loading

_ROWS_SHOWN = 20
_PROBLEMS_SHOWN = 8


class _Listed(NamedTuple):
    """A skill of this brain's or of another source."""

    row: SkillRow
    scope: str
    place: str | None
    loads: dict[str, Load]

    @property
    def needs_mending(self) -> bool:
        return any(load.hint for load in self.loads.values())

    @property
    def tokens(self) -> int:
        return sum(load.tokens for load in self.loads.values())


def as_json(rows: Sequence[SkillRow], loading: Loading, *, full: bool) -> list[dict[str, Any]]:
    """The brain's skills in JSON, and with `full` those of the other sources too."""
    lines = _ours(rows, loading)
    if full:
        lines += _others(loading)
    found = []
    for line in lines:
        loads = [load._asdict() for load in line.loads.values()]
        added = {"scope": line.scope, "place": line.place, "agents": loads}
        found.append(skill_output.skill_json(line.row) | added)
    return found


def show(rows: Sequence[SkillRow], loading: Loading, *, full: bool) -> None:
    """Print a table of the skills, then why any is not loaded, then each agent's total."""
    ours = _ours(rows, loading)
    others = _others(loading)
    if not ours:
        nothing = "no skill is installed; `git brain list --available` shows what can be"
        output.line(output.aimed(nothing))
    lines = ours + others
    if not lines:
        return
    if not full:
        lines = _most_telling(ours) + _most_telling(others)
    _print_table(lines, loading)
    _print_left_out(len(ours) + len(others) - len(lines))
    if loading.agents:
        output.line(f"\nTokens at every start, about: {loading.costs()}")
    _print_problems(ours + others, loading, full=full)


def _ours(rows: Sequence[SkillRow], loading: Loading) -> list[_Listed]:
    """This brain's skills, each with what the agents do with it."""
    copies = {copy.name: copy for copy in loading.copies if copy.is_ours}
    lines = []
    for row in rows:
        copy = copies.get(row.name)
        if copy:
            lines.append(_Listed(row, loading.scope, copy.place, copy.loads))
        else:
            lines.append(_Listed(row, loading.scope, None, {}))
    return lines


def _others(loading: Loading) -> list[_Listed]:
    """The skills that the agents find outside this brain, by scope and name."""
    copies = [copy for copy in loading.copies if not copy.is_ours]
    copies.sort(key=lambda copy: (copy.scope, copy.name))
    return [_Listed(_row(copy), copy.scope, copy.place, copy.loads) for copy in copies]


def _row(copy: FoundSkill) -> SkillRow:
    """The row of a copy that is not this brain's."""
    return SkillRow(
        name=copy.name,
        version=copy.header.version or None,
        source=None,
        installed=False,
        installed_at=None,
        description=copy.header.description or None,
        state=[],
        kind="plugin" if copy.is_plugin else "skill",
    )


def _most_telling(lines: list[_Listed]) -> list[_Listed]:
    """Choose the lines that fit on a screen, and keep their order.

    Those with a fault are chosen first, then those with a state, then the costliest.
    """

    def rank(line: _Listed) -> tuple[bool, bool, int]:
        return not line.needs_mending, not line.row.state, -line.tokens

    chosen = sorted(lines, key=rank)[:_ROWS_SHOWN]
    return [line for line in lines if line in chosen]


def _print_table(lines: Sequence[_Listed], loading: Loading) -> None:
    """Print a row for each skill, with a column for what it costs each agent."""
    titles = ["Skill", "Version", "Source", "Installed"]
    titles += [agent.title for agent in loading.agents]
    table: list[Sequence[output.Piece]] = [[Styled(title, "bold") for title in [*titles, ""]]]
    for line in lines:
        row = line.row
        title = f"{row.name} (plugin)" if row.kind == "plugin" else row.name
        cells = [one_line(title), row.version or "-", _source(line), row.installed_at or "-"]
        cells += [_cell(line.loads.get(agent.name)) for agent in loading.agents]
        table.append([*cells, ", ".join(row.state)])
    output.table(table)


def _source(line: _Listed) -> str:
    """Where a skill comes from: its registry, the global brain, `claude plugin` or a folder."""
    if line.row.installed:
        return line.row.source or "your own"
    if line.scope == "global":
        return "global brain"
    if line.scope == "claude plugin":
        return line.scope
    return one_line((line.place or "").rpartition("/")[0])


def _cell(load: Load | None) -> str:
    """What a skill costs an agent, or that the agent does not load it."""
    if load is None:
        return "-"
    return f"{load.tokens:,} tokens" if load.is_loaded else "not loaded"


def _print_problems(lines: Sequence[_Listed], loading: Loading, *, full: bool) -> None:
    """Print a line for each reason why an agent does not load a skill, or loads two."""
    titles = {agent.name: agent.title for agent in loading.agents}
    texts = []
    for line in sorted(lines, key=lambda line: not line.needs_mending):
        texts += _problems_of(line, titles)
    shown = texts if full else texts[:_PROBLEMS_SHOWN]
    for text in shown:
        output.line(text)
    _print_left_out(len(texts) - len(shown))


def _problems_of(line: _Listed, agent_titles: dict[str, str]) -> list[str]:
    """A sentence for each problem of one skill, which names the agents that have it."""
    by_problem: dict[str, list[str]] = {}
    for load in line.loads.values():
        repeats_another = load.rival and load.is_loaded and not line.row.installed
        if load.problem and not repeats_another:
            problem = f"{load.problem}; {load.hint}" if load.hint else load.problem
            by_problem.setdefault(problem, []).append(agent_titles[load.agent])
    name = line.row.name if line.row.installed else line.place
    texts = []
    for problem, agents in by_problem.items():
        texts.append(one_line(f"{name} in {', '.join(agents)}: {problem}"))
    return texts


def _print_left_out(number: int) -> None:
    """Say how many lines were left out, if any, and how to see them."""
    if number:
        output.line(output.aimed(f"and {number:,} more; to see them all: git brain list --full"))
