from brain_git.brain import Brain
from brain_git.cli import options, output


@options.reader("lint-links", "Checks")
def command(brain: Brain) -> int:
    """Find broken links in current text.

    Timelines are history and are not checked.
    """
    return output.report("lint-links", brain.checks.links(), clean="OK (no broken links)")
