"""`Brain.history`."""

from typing import TYPE_CHECKING

from brain_git.methods import Unloaded, action
from brain_git.write.workspace import Part

if TYPE_CHECKING:
    from brain_git.history import batch, log, resolve, sync
    from brain_git.history.undo import inverse
else:
    batch = Unloaded("brain_git.history.batch")
    inverse = Unloaded("brain_git.history.undo.inverse")
    log = Unloaded("brain_git.history.log")
    resolve = Unloaded("brain_git.history.resolve")
    sync = Unloaded("brain_git.history.sync")


class History(Part):
    """The brain's past and its other clones."""

    log = action(log.history, masked=True)
    undo = action(inverse.undo)
    batch = action(batch.batch)
    resolve = action(resolve.resolve)
    sync = action(sync.sync)
