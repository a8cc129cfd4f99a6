"""`git brain doctor semantic`."""

import sys

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import UsageError
from brain_git.findings import Report


@options.writer("semantic")
@click.option("--only", metavar="CATEGORY", help="Look at one category.")
@click.option("--list", "listing", is_flag=True, help="List the findings and ask nothing.")
@click.option("--skipped", is_flag=True, help="Include the findings that were skipped.")
@click.option("--fix", metavar="CATEGORY", help="Take the recommended action on each finding.")
@click.option("--path", help="With --fix: only the finding at this path.")
@click.option("--action", metavar="VERB", help="With --fix: this action instead, or skip.")
@click.option("--to", metavar="TARGET", help="With --fix: the path, kind, name, page or date.")
@click.option("--text", metavar="TEXT|-", help="With --fix: the text or the tags to add.")
@click.option("--yes", "-y", is_flag=True, help="With --fix: agree to deletions.")
def command(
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
    a terminal it asks what to do about each finding. Each action is a commit.
    """
    # `doctor` mounts this command, and must not pay for its imports.
    from brain_git.cli.dialogue import Dialogue
    from brain_git.cli.render import semantic as render

    if to is not None and text is not None:
        raise UsageError("an action takes one answer", "give --to or --text, not both")
    answer = options.text_or_stdin(text, "text") if to is None else to
    if fix is not None:
        if only is not None or listing or skipped:
            raise UsageError(
                "--only, --list and --skipped only show findings",
                "leave them out, or leave out --fix",
            )
        fixes = brain.semantic.fix(fix, path=path, action=action, answer=answer, delete=yes)
        render.fixes(fixes)
        return 0 if fixes.ok else 1
    if yes or any(value is not None for value in (path, action, answer)):
        raise UsageError("those flags say how to fix something", "add --fix CATEGORY")
    issues = brain.semantic.scan(only, skipped=skipped)
    if output.mode.json:
        output.json(Report(list(issues)))
    elif issues and not listing and options.can_ask() and sys.stdout.isatty():
        return Dialogue(brain.semantic, skipped=skipped).run(issues, only)
    else:
        render.listing(issues)
    return 0
