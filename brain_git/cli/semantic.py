"""`doctor semantic`: list clutter, fix it, or ask about each finding on a terminal."""

import sys
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import click

from brain_git.audit.semantic.api import Attempt, Fixes, Semantic
from brain_git.audit.semantic.issues import CATEGORIES, SKIP, Action, Issue
from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.findings import Report
from brain_git.formats.plain import plain_data, writer_data
from brain_git.formats.text import count, unbroken

_SHOWN = 5
_KEYS = {"s": "skip", "a": "fix all", "n": "next category", "q": "quit"}
_PAST = {
    "absorb": "merged",
    "rewrite": "rewritten",
    "split": "split",
    "done": "marked as done",
    "close": "marked as done",
    "drop": "dropped",
    "tag": "tagged",
    "skip": "skipped",
}


@options.writer("semantic")
@click.option("--only", metavar="CATEGORY", help="Look at one category.")
@click.option("--list", "listing", is_flag=True, help="List every finding and ask nothing.")
@click.option("--skipped", is_flag=True, help="Include the findings that were skipped.")
@click.option("--fix", metavar="CATEGORY", help="Take the recommended action on each finding.")
@click.option("--path", help="With --fix: only the finding at this path.")
@click.option("--action", metavar="VERB", help="With --fix: this action instead, or skip.")
@click.option("--to", metavar="TARGET", help="With --fix: the path, kind, name, page or date.")
@click.option("--text", metavar="TEXT|-", help="With --fix: the text or the tags to add.")
@click.option("--yes", "-y", is_flag=True, help="With --fix: agree to deletions and merges.")
def semantic(
    brain: Brain,
    only: str | None,
    listing: bool,
    skipped: bool,
    fix: str | None,
    path: str | None,
    action: str | None,
    to: str | None,
    text: str | None,
    yes: bool,
) -> int:
    """Find duplicates, stubs and other clutter, and tidy up.

    The categories are duplicate, misplaced, stale, rogue, merge, stub, orphan, bloat and naming. On
    a terminal it asks what to do about each finding. Each action is a commit. In a vault,
    orphan and bloat need --only.
    """
    if to is not None and text is not None:
        raise UsageError("an action takes one answer", "give --to or --text, not both")
    answer = to
    if text is not None:
        answer = options.text_or_stdin(text, "text")
    if fix is not None:
        if only is not None or listing or skipped:
            raise UsageError(
                "--only, --list and --skipped only show findings",
                "leave them out, or leave out --fix",
            )
        fixes = brain.semantic.fix(
            fix, path=path, action=action, answer=answer, delete=yes, merge=yes
        )
        _print_fixes(fixes)
        return 0 if fixes.ok else 1
    if yes or any(value is not None for value in (path, action, answer)):
        raise UsageError("those flags say how to fix something", "add --fix CATEGORY")
    issues = brain.semantic.scan(only, skipped=skipped)
    if output.mode.json:
        output.json(Report(list(issues)))
    elif issues and not listing and options.can_ask() and sys.stdout.isatty():
        return Dialogue(brain.semantic, skipped=skipped).run(issues, only)
    elif listing or only:
        _print_issues(issues, limit=None)
    else:
        _print_issues(issues, limit=_SHOWN)
    return 0


class Dialogue:
    """Asks on a terminal what to do about each finding, and does it."""

    def __init__(self, semantic: Semantic, *, skipped: bool) -> None:
        self._semantic = semantic
        self._with_skipped = skipped
        self._steps: list[Attempt] = []
        self._skips: list[Issue] = []

    def run(self, issues: list[Issue], only: str | None) -> int:
        """Go through the findings by category, print a summary, and return the exit status."""
        output.line(_tally(issues))
        categories = [issues[0].check] if only else self._semantic.categories()
        try:
            for category in categories:
                # An action may settle other findings, or move their files.
                if self._steps:
                    issues = self._semantic.scan(category, skipped=self._with_skipped)
                self._go_through([issue for issue in issues if issue.check == category])
        except click.Abort:
            output.line()
        if self._skips:
            self._record_skips()
        _print_summary(self._steps)
        return 0 if all(step.result for step in self._steps) else 1

    def _record_skips(self) -> None:
        """Remember all the skipped findings, in one commit."""
        result = self._semantic.skip(self._skips)
        output.result(result)
        for issue in self._skips:
            self._steps.append(Attempt(issue.check, issue.path, SKIP.verb, result))

    def _go_through(self, issues: list[Issue]) -> None:
        """Ask about each finding of one category. Quitting raises `click.Abort`."""
        if issues:
            output.line()
            _print_heading(issues[0].check, len(issues))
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
            key = _ask_key(numbers)
            if key == "s":
                self._skips.append(issue)
            if key in _KEYS:
                return key
            if key not in numbers:
                output.line("  Type one of those keys, then Enter.")
                continue
            if self._try_action(issue, issue.actions[int(key) - 1]):
                return key

    def _try_action(self, issue: Issue, chosen: Action) -> bool:
        """Take an action, after asking for what it needs. Returns whether it was done."""
        action = _answered(chosen)
        if not action:
            return False
        if action.verb == "delete" and not _agrees(f"{issue.path}: {action.label}?"):
            return False
        step = self._semantic.attempt(issue, action)
        _print_step(step)
        if step.result:
            self._steps.append(step)
        return bool(step.result)

    def _fix_all(self, issues: list[Issue]) -> None:
        """Take each finding's recommended action, asking for any answer or yes that it needs."""
        output.line(f"  Fixing {count(len(issues), 'finding')}.")
        for issue in issues:
            if issue.actions[0].asks:
                output.line("  ", Styled(unbroken(issue.path), "bold"))
            action = _answered(issue.actions[0])
            if not action:
                continue
            is_free = not self._semantic.needs_consent(issue, action)
            if is_free or _agrees(f"{issue.path}: {action.label}?"):
                self._steps.append(self._semantic.attempt(issue, action))
                _print_step(self._steps[-1])


def _show(issue: Issue, position: str) -> None:
    """Print a finding with its numbered actions, and the keys that can be typed."""
    output.line("\n", Styled(f"{position} ", "dim"), Styled(unbroken(issue.path), "bold"))
    output.line(f"  Why: {unbroken(issue.message)}.")
    for number, action in enumerate(issue.actions[:-1], 1):
        advice = Styled(" (recommended)" if number == 1 else "", "green")
        output.line(Styled(f"  {number} ", "cyan"), unbroken(action.label), advice)
    legend: list[output.Piece] = []
    for key, word in _KEYS.items():
        legend += [Styled(f"  {key} ", "cyan"), word]
    output.line(*legend)


def _ask_key(numbers: list[str]) -> str:
    """Ask for a number or a key. A key's word, such as `skip`, counts as the key."""
    typed = _ask(f"  [{'/'.join([*numbers, *_KEYS])}]").lower()
    for key, word in _KEYS.items():
        if typed == word:
            return key
    return typed


def _answered(action: Action) -> Action | None:
    """The action with its question answered; None if the user gave no answer."""
    if not action.asks:
        return action
    answer = _ask(f"  {action.asks} (empty to leave it)")
    if not answer:
        return None
    return action._replace(to=answer, asks=None)


def _ask(question: str) -> str:
    """Ask the user a question, and return the answer, which may be empty."""
    answer: str = click.prompt(
        output.mask().text(question), "", show_default=False, prompt_suffix=" "
    )
    return answer.strip()


def _agrees(question: str) -> bool:
    return click.confirm(f"  {unbroken(output.mask().text(question))}", prompt_suffix=" ")


def _print_heading(category: str, findings: int) -> None:
    output.line(Styled(category.upper(), "yellow"), f" ({findings:,}): {CATEGORIES[category]}")


def _tally(issues: Sequence[Issue]) -> str:
    """A line that counts the findings, in all and by category."""
    counts = Counter(issue.check for issue in issues)
    parts = ", ".join(f"{number:,} {category}" for category, number in counts.items())
    return f"{count(len(issues), 'finding')}: {parts}"


def _print_issues(issues: Sequence[Issue], limit: int | None) -> None:
    """Print the findings by category, at most `limit` of each."""
    if not issues:
        output.line("doctor semantic: OK (no findings)")
        return
    for category, group in groupby(issues, lambda issue: issue.check):
        members = list(group)
        _print_heading(category, len(members))
        for issue in members[:limit]:
            _print_issue(issue)
        if limit and len(members) > limit:
            rest = len(members) - limit
            output.line(Styled(f"  and {rest:,} more; --only {category} lists them", "dim"))
        output.line()
    output.line(_tally(issues))
    output.note("`git brain doctor semantic --fix CATEGORY` applies a category's fixes")


def _print_issue(issue: Issue) -> None:
    """Print a finding, its recommended fix, and the verbs of its other actions."""
    output.line("  ", Styled(unbroken(issue.path), "bold"), f": {unbroken(issue.message)}")
    _recommended, *others = dict.fromkeys(action.verb for action in issue.actions)
    output.line(Styled(f"    fix: {unbroken(issue.hint)} (or {', '.join(others)})", "dim"))


def _print_step(step: Attempt) -> None:
    """Print an action's commit, or why it failed."""
    if step.result:
        output.result(step.result)
    else:
        output.failure(unbroken(f"{step.path}: {step.error}"), step.hint or "")


def _print_fixes(fixes: Fixes) -> None:
    """Print what `--fix` did: each step, and a summary if there were several."""
    if output.mode.json:
        output.written(plain_data(fixes) | {"steps": [_step_json(step) for step in fixes.steps]})
        return
    if not fixes.steps:
        output.line("nothing to fix")
    elif fixes.steps[0].verb == "skip":
        _print_step(fixes.steps[0])  # All the skips share one commit.
    else:
        for step in fixes.steps:
            _print_step(step)
    if len(fixes.steps) > 1:
        _print_summary(fixes.steps)


def _step_json(step: Attempt) -> dict[str, object]:
    result = writer_data(step.result) if step.result else None
    return step._asdict() | {"result": result}


def _print_summary(steps: Sequence[Attempt]) -> None:
    """Print how often each action was done, how many failed, and how many commits were made."""
    results = [step.result for step in steps if step.result]
    counts = Counter(_past_tense(step.verb) for step in steps if step.result)
    if len(results) < len(steps):
        counts["not done"] = len(steps) - len(results)
    parts = ", ".join(f"{number:,} {what}" for what, number in counts.items())
    is_dry = any(result.diff is not None for result in results)
    title = "Summary of a dry run: " if is_dry else "Summary: "
    output.line("\n", Styled(title, "bold"), parts or "nothing was changed")
    commits = {result.commit for result in results if result.commit}
    if commits:
        undo = "`git brain undo` takes back the last"
        output.line(f"{count(len(commits), 'commit')}; {undo}. Next: `git brain doctor`")


def _past_tense(verb: str) -> str:
    return _PAST.get(verb, f"{verb.removesuffix('e')}ed")
