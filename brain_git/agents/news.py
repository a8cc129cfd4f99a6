"""What an agent lacks of pages that it has had: a new truth, or the dead ends of the timeline."""

from brain_git.agents import truths
from brain_git.agents.conversation import MAIN, Conversation
from brain_git.formats.text import one_line, some
from brain_git.recall.budget import GAP, QUOTE_NOTE, Piece, fill
from brain_git.store.view import View

REWRITTEN = "These pages of the brain have changed since you were given them."
_DEAD_ENDS = "Their timelines record dead ends:"
_NAMES_WIDTH = 300


def note_briefing(view: View, conversation: Conversation) -> None:
    """Note the versions of the pages that the start gave, and which of them have dead ends."""
    if not conversation.briefed:
        return
    for row in view.catalog.at(conversation.briefed):
        truths.note_version(view, row, conversation, MAIN)
        if truths.dead_ends(view, row):
            conversation.told_dead_ends.setdefault(row.path, False)


def rewritten(view: View, conversation: Conversation) -> str:
    """The text of the pages rewritten, reversed or retired since the agent had them, if any."""
    paths = list(conversation.blobs.get(MAIN, {}))
    if not paths:
        return ""
    rows = truths.changed(view, view.catalog.at(paths), conversation, MAIN)
    if not rows:
        return ""
    texts = fill(truths.FILE_BUDGET, [truths.piece(view, row) for row in rows])
    for row in rows[: len(texts)]:
        truths.note_given(view, row, conversation, MAIN)
    rest = [row.id for row in rows[len(texts) :]]
    if rest:
        texts.append(one_line(f"Also changed: {some(rest, truths.MOST_NAMED)}", _NAMES_WIDTH))
    return GAP.join([f"{REWRITTEN} {QUOTE_NOTE}", *texts])


def dead_ends_of_named(view: View, conversation: Conversation, paths: list[str]) -> str:
    """The dead ends of the pages that a prompt has just named, or nothing."""
    if not paths:
        return ""
    pieces = []
    for row in view.catalog.at(paths):
        truths.note_version(view, row, conversation, MAIN)
        lines = truths.dead_ends(view, row)
        if lines and not conversation.told_dead_ends.get(row.path):
            conversation.told_dead_ends[row.path] = True
            pieces.append(Piece(truths.heading(view, row), "\n".join(lines), is_quoted=True))
    if not pieces:
        return ""
    return "\n".join([_DEAD_ENDS, *(piece.text for piece in pieces)])
