"""`check`: judge a change to code."""

import click

from brain_git.brain import Brain
from brain_git.check.run import Check
from brain_git.cli import options, output
from brain_git.formats.text import count


@options.reader("check", "Checks", past=False)
@click.argument("range", required=False)
@click.option("--staged", "--cached", is_flag=True, help="Judge what the next commit would hold.")
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too.")
def check(brain: Brain, range: str | None, staged: bool, strict: bool) -> int:
    """Stop a known mistake in a change to code.

    It fails a change that breaks a page's rule. It warns of one that takes back an earlier commit,
    brings back a reverted one, or removes a name that a page or an agent's instructions still use.
    It needs no `init`, and writes nothing.

    By default it judges the uncommitted work, new files included. RANGE is A..B for what B has
    changed since it left A, A^! for one commit, or A for this branch with its uncommitted work.
    """
    done = brain.checks.check(range, staged=staged, strict=strict)
    if output.mode.json:
        output.json(done)
    else:
        output.findings(done.findings)
        output.line(
            "check: ", _verdict(done), f" ({done.change}: {count(done.file_count, 'file')})"
        )
    return 0 if done.ok else 1


def _verdict(done: Check) -> output.Piece:
    """`OK`, or how many problems and warnings there are."""
    failures = sum(finding.severity == "fail" for finding in done.findings)
    warnings = len(done.findings) - failures
    parts = []
    if failures:
        parts.append(count(failures, "problem"))
    if warnings:
        parts.append(count(warnings, "warning"))
    if not parts:
        return "OK"
    return output.Styled(", ".join(parts), "yellow" if done.ok else "red")
