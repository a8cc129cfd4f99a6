"""The semantic doctor's findings, and what was done about them."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from brain_git.audit.semantic.api import Fixes, Step
from brain_git.audit.semantic.issues import CATEGORIES, Issue
from brain_git.cli import output
from brain_git.cli.output import Styled
from brain_git.formats.plain import plain_data, writer_data
from brain_git.formats.text import count, one_line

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


def heading(category: str, findings: int) -> None:
    output.line(Styled(category.upper(), "yellow"), f" ({findings:,}): {CATEGORIES[category]}")


def tally(issues: Sequence[Issue]) -> str:
    counts = Counter(issue.check for issue in issues)
    parts = ", ".join(f"{number:,} {category}" for category, number in counts.items())
    return f"{count(len(issues), 'finding')}: {parts}"


def listing(issues: Sequence[Issue]) -> None:
    if not issues:
        output.line("doctor semantic: OK (no findings)")
        return
    for category, group in groupby(issues, lambda issue: issue.check):
        found = list(group)
        heading(category, len(found))
        for issue in found:
            output.line("  ", Styled(one_line(issue.path), "bold"), f": {one_line(issue.message)}")
            others = dict.fromkeys(action.verb for action in issue.actions)
            del others[issue.actions[0].verb]
            output.line(Styled(f"    fix: {one_line(issue.hint)} (or {', '.join(others)})", "dim"))
        output.line()
    output.line(tally(issues))
    output.note("`git brain doctor semantic --fix CATEGORY` applies a category's fixes")


def step(done: Step) -> None:
    if done.result:
        output.result(done.result)
    else:
        output.failure(one_line(f"{done.path}: {done.error}"), done.hint or "")


def fixes(outcome: Fixes) -> None:
    if output.mode.json:
        steps = [
            done._asdict() | {"result": done.result and writer_data(done.result)}
            for done in outcome.steps
        ]
        output.written(plain_data(outcome) | {"steps": steps})
    elif not outcome.steps:
        output.line("nothing to fix")
    else:
        is_skip = outcome.steps[0].verb == "skip"
        for done in outcome.steps[:1] if is_skip else outcome.steps:
            step(done)
        if len(outcome.steps) > 1:
            summary(outcome.steps)


def summary(steps: Sequence[Step]) -> None:
    results = [(done.verb, done.result) for done in steps if done.result]
    counts = Counter(_PAST.get(verb, f"{verb.removesuffix('e')}ed") for verb, _ in results)
    if failures := len(steps) - len(results):
        counts["not done"] = failures
    parts = ", ".join(f"{number:,} {what}" for what, number in counts.items())
    is_dry = any(result.diff is not None for _, result in results)
    title = "Summary of a dry run: " if is_dry else "Summary: "
    output.line("\n", Styled(title, "bold"), parts or "nothing was changed")
    if commits := len({result.commit for _, result in results if result.commit}):
        undo = "`git brain undo` takes back the last"
        output.line(f"{count(commits, 'commit')}; {undo}. Next: `git brain doctor`")
