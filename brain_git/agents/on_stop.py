"""What an agent is told as a turn ends: the pages that its edits have made stale."""

import time
from itertools import chain
from pathlib import Path

from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent
from brain_git.agents.truths import MOST_NAMED, page_name
from brain_git.code import covers, stale
from brain_git.store.view import View

REMINDER = "Your edits changed code that these pages of the brain are about"
_ADVICE = (
    "Read each with `git brain read-page ID --truth`. If it still holds, run "
    "`git brain confirm ID`. If not, run "
    "`git brain update-truth --id ID --summary WHY --truth TEXT`."
)


def on_stop(view: View, event: HookEvent, conversation: Conversation) -> str:
    """A reminder of the stale pages about this turn's edits, or nothing.

    A page comes up again only after it was rewritten or confirmed, and never twice in a turn.
    """
    if event.is_forced or event.is_cut_short:
        return ""
    edited = _end_turn(view, conversation)
    if not edited:
        return ""
    pages = [page.path for page in stale.covering(view, edited)]
    if not pages:
        return ""
    blobs = {row.path: row.blob for row in view.catalog.at(pages)}
    unheard = {}
    for drift in stale.stale(view, pages):
        # A new truth changes the blob, and a confirmation adds a time.
        version = f"{blobs[drift.path]} {len(drift.verdict.record.times)}"
        if version not in conversation.reminded:
            unheard[version] = page_name(drift.id, drift.title)
    if not unheard:
        return ""
    conversation.reminded.extend(unheard)
    lines = [f"> {name}" for name in unheard.values()][:MOST_NAMED]
    if len(unheard) > MOST_NAMED:
        lines.append(f"and {len(unheard) - MOST_NAMED:,} more, which `git brain stale` lists")
    return "\n".join([f"{REMINDER}:", *lines, "", _ADVICE])


def _end_turn(view: View, conversation: Conversation) -> list[str]:
    """Begin the conversation's next turn, and return the files that the last one edited."""
    edited = conversation.edited
    if conversation.ran_commands:
        edited += _changed_since(view, conversation.turn_began)
    conversation.edited = []
    conversation.ran_commands = False
    conversation.turn_began = time.time()
    return edited


def _changed_since(view: View, moment: float) -> list[str]:
    """The covered files that are gone, or were written since. No event names a command's files."""
    declared = sorted(set(chain.from_iterable(stale.claims(view).values())))
    if not declared:
        return []
    folders = covers.folders(declared)
    paths = {*view.code.paths(*folders, ignored=False), *view.code.outline(folders, ignored=False)}
    covered = covers.select(declared, sorted(paths))
    return [path for path in covered if _last_written(view.home.top / path) >= moment]


def _last_written(file: Path) -> float:
    """When a file was written. For a deleted one, the time of the nearest folder above it."""
    while not file.exists():
        file = file.parent
    return file.stat().st_mtime
