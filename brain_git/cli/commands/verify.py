import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.formats.text import count


@options.reader("verify", "Checks", past=False)
@click.argument("range", required=False)
def command(brain: Brain, range: str | None) -> int:
    """Find commits that rewrote the brain's history.

    It catches what went past the hook: a truth changed with no entry, an entry altered or dropped,
    a secret, an overturned claim. What a later commit has mended passes.

    RANGE is A..B, or A for A..HEAD. By default it is what is unpushed or, if nothing is,
    everything since init.
    """
    done = brain.guard.verify(range)
    if output.mode.json:
        output.json(output.renamed(done, commits="commit_count"))
        return int(not done.ok)
    clean = f"OK ({done.range}: {count(done.commits, 'commit')} to the brain)"
    return output.report("verify", done, clean)
