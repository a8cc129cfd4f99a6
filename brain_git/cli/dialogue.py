"""The semantic doctor on a terminal: one category at a time, one question for each finding."""

import click

from brain_git.audit.semantic.api import Semantic, Step
from brain_git.audit.semantic.issues import CATEGORIES, SKIP, Action, Issue
from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.cli.render import semantic as render
from brain_git.formats.text import count, one_line

_KEYS = {"s": "skip", "a": "fix all", "n": "next category", "q": "quit"}


class Dialogue:
    def __init__(self, semantic: Semantic, *, skipped: bool) -> None:
        self._semantic = semantic
        self._with_skipped = skipped
        self._steps: list[Step] = []
        self._skips: list[Issue] = []

    def run(self, issues: list[Issue], only: str | None) -> int:
        output.line(render.tally(issues))
        try:
            for category in [issues[0].check] if only else CATEGORIES:
                # An action may settle other findings, or move their files.
                if self._steps:
                    issues = self._semantic.scan(category, skipped=self._with_skipped)
                self._go_through([issue for issue in issues if issue.check == category])
        except click.Abort:
            output.line()
        if self._skips:
            result = self._semantic.skip(self._skips)
            output.result(result)
            self._steps += [Step(skip.check, skip.path, SKIP.verb, result) for skip in self._skips]
        render.summary(self._steps)
        return 0 if all(step.result for step in self._steps) else 1

    def _go_through(self, issues: list[Issue]) -> None:
        if issues:
            output.line()
            render.heading(issues[0].check, len(issues))
        for number, issue in enumerate(issues):
            _show(issue, f"{number + 1}/{len(issues)}")
            key = self._decide(issue)
            if key == "q":
                raise click.Abort
            if key == "a":
                self._fix_all(issues[number:])
            if key in ("a", "n"):
                return

    def _decide(self, issue: Issue) -> str:
        """Ask until the finding is settled or passed over. Returns the last key."""
        numbers = [str(number) for number in range(1, len(issue.actions))]
        while True:
            key = _ask(f"  [{'/'.join([*numbers, *_KEYS])}]").lower()
            key = next((short for short, word in _KEYS.items() if key == word), key)
            if key == "s":
                self._skips.append(issue)
            if key in _KEYS:
                return key
            if key not in numbers:
                output.line("  Type one of those keys, then Enter.")
                continue
            action = _answered(issue.actions[int(key) - 1])
            if action and (action.verb != "delete" or _agrees(f"{issue.path}: {action.label}?")):
                step = self._semantic.attempt(issue, action)
                render.step(step)
                if step.result:
                    self._steps.append(step)
                    return key

    def _fix_all(self, issues: list[Issue]) -> None:
        """No recommended action deletes. One that needs an answer still asks for it."""
        output.line(f"  Fixing {count(len(issues), 'finding')}.")
        for issue in issues:
            if issue.actions[0].asks:
                output.line("  ", Styled(one_line(issue.path), "bold"))
            if action := _answered(issue.actions[0]):
                self._steps.append(self._semantic.attempt(issue, action))
                render.step(self._steps[-1])


def _show(issue: Issue, position: str) -> None:
    output.line("\n", Styled(f"{position} ", "dim"), Styled(one_line(issue.path), "bold"))
    output.line(f"  Why: {one_line(issue.message)}.")
    for number, action in enumerate(issue.actions[:-1], 1):
        advice = Styled(" (recommended)" if number == 1 else "", "green")
        output.line(Styled(f"  {number} ", "cyan"), one_line(action.label), advice)
    output.line(
        *(part for key, word in _KEYS.items() for part in (Styled(f"  {key} ", "cyan"), word))
    )


def _answered(action: Action) -> Action | None:
    """The action with its question answered; None if the user gave no answer."""
    if not action.asks:
        return action
    answer = _ask(f"  {action.asks} (empty to leave it)")
    return action._replace(to=answer, asks=None) if answer else None


def _ask(question: str) -> str:
    answer: str = click.prompt(question, "", show_default=False, prompt_suffix=" ")
    return answer.strip()


def _agrees(question: str) -> bool:
    return click.confirm(f"  {one_line(question)}", prompt_suffix=" ")
