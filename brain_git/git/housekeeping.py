"""Packing what our commits leave loose.

Each commit stores the tree of all pages anew. Git's own `gc --auto` counts objects, not bytes, and
would let hundreds of megabytes of those pile up.
"""

from contextlib import suppress

from brain_git.git import process
from brain_git.git.repository import Repository

PACK_EVERY = 100


def after_commit(repo: Repository) -> None:
    """Every so many commits, pack in the background, unless the user turned that off for git."""
    if repo.config.get("gc.auto") == "0" or not repo.flag("maintenance.auto", True):
        return
    tally = repo.private_dir / "unpacked"
    # The commit has landed: nothing that goes wrong here may be reported as its failure.
    with suppress(OSError):
        with tally.open("ab") as file:
            file.write(b".")
        if tally.stat().st_size >= PACK_EVERY:
            tally.unlink()
            both = "alias.brain-pack=!git repack -d -l -q && git gc --auto -q"
            process.start(["-c", both, "brain-pack"], repo.top, detach=True)
