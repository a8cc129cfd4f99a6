"""Keeping the brain's history honest: `verify`, `commit` and `redact`."""

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.formats.text import count


@options.reader("verify", "Checks", past=False)
@click.argument("range", required=False)
def verify(brain: Brain, range: str | None) -> int:
    """Find commits that rewrote the brain's history.

    It catches what went past the hook: a truth changed with no entry, an entry altered or dropped,
    a secret, an overturned claim. What a later commit has mended passes.

    RANGE is A..B, or A for A..HEAD. By default it is what is unpushed or, if nothing is,
    everything since init.
    """
    done = brain.guard.verify(range)
    if output.mode.json:
        output.json(output.renamed(done, commits="commit_count"))
        return 0 if done.ok else 1
    clean = f"OK ({done.range}: {count(done.commits, 'commit')} to the brain)"
    return output.report("verify", done, clean)


@options.writer("commit", "Pages")
@click.option("-m", "--message", "why", metavar="WHY", required=True, help="Why the edit was made.")
@options.source
@click.option("--since", metavar="REV", help="Also mend the commits after this one, pushed or not.")
@options.reinstate
@click.argument("paths", nargs=-1, metavar="[PATH]...")
def commit(brain: Brain, why: str, paths: tuple[str, ...], **details: str | None) -> None:
    """Commit hand edits, with the entries that they owe.

    A changed truth gets a timeline entry that says WHY, and a dropped or altered entry is restored.
    Unpushed commits that broke those rules are mended the same way, in one new commit.

    A PATH is a file, a folder or a page's id. With none, all of the brain is committed. Edits to a
    project's skills are left for plain `git commit`.
    """
    output.result(brain.guard.commit(why, paths, **details), "nothing to commit or mend")


@options.writer("redact", "Pages")
@click.option("-m", "--message", "why", metavar="WHY", help="Why, for the timeline.")
@click.option("--found", is_flag=True, help="Redact every secret that `doctor` reports.")
def redact(brain: Brain, why: str | None, found: bool) -> None:
    """Replace a secret by [REDACTED], timelines included.

    The text comes from standard input, which keeps it out of the shell's history. Git's history
    still holds it, so revoke a credential all the same.
    """
    if found:
        output.result(brain.guard.redact_found(why=why), "no secret was found")
    else:
        output.result(brain.guard.redact(options.read_stdin("text to redact"), why=why))
