"""`research accept`: record that a risk is accepted or mitigated, so that the gate passes it."""

from brain_git.errors import NotFoundError, UsageError, suggest
from brain_git.formats import records
from brain_git.formats.text import fold, one_line, some
from brain_git.formats.trailers import Record
from brain_git.research.risks import RecordedRisk, current_risks
from brain_git.research.settled import Settlement, State
from brain_git.store.change import Change, Owner
from brain_git.store.view import View


def accept(view: View, title: str, reason: str, state: State, component: str | None) -> Change:
    """The change that settles one of the risks that the gate counts."""
    reason = one_line(reason)
    if not reason:
        raise UsageError("the reason is empty", "say why the work may go ahead")
    risks = current_risks(view.snapshot)
    if component:
        risks = _of_component(risks, component)
    found = _named(risks, title)
    risk = found.risk
    day = view.now.date().isoformat()
    settlement = Settlement(
        found.component, found.version, risk.severity, risk.title, state, reason, day
    )
    subject = one_line(f"{state} risk in {found.component}: {risk.title}")
    change = Change(subject, reason, record=Record("research accept"))
    change.write(settlement.path, records.render(records.dump(settlement)), Owner.GENERATED)
    return change


def _of_component(risks: list[RecordedRisk], component: str) -> list[RecordedRisk]:
    """The risks of one component. Raises if it has none."""
    found = [each for each in risks if fold(each.component) == fold(component)]
    if not found:
        names = [each.component for each in risks]
        hint = suggest(component, names, "`git brain research gate` names them")
        raise NotFoundError(f"no component {component!r} has a risk", hint)
    return found


def _named(risks: list[RecordedRisk], title: str) -> RecordedRisk:
    """The one risk that has this title, or else these words in its title."""
    typed = fold(one_line(title))
    matches = [each for each in risks if fold(one_line(each.risk.title)) == typed]
    if typed and not matches:
        matches = [each for each in risks if typed in fold(one_line(each.risk.title))]
    if not matches:
        titles = [each.risk.title for each in risks]
        hint = suggest(title, titles, "`git brain research gate --fail-on low` lists them all")
        raise NotFoundError(f"there is no risk {title!r}", hint)
    distinct = {each.key: each for each in matches}
    if len(distinct) > 1:
        listed = some([f"{each.risk.title} ({each.component})" for each in distinct.values()], 5)
        hint = "give more of the title, or --component NAME"
        raise UsageError(f"{title!r} fits several risks: {listed}", hint)
    return matches[0]
