"""What a subagent is told at its start: the pinned pages."""

from brain_git.agents import truths
from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent
from brain_git.pages.read import current_pages
from brain_git.recall.budget import GAP, QUOTE_NOTE, fill
from brain_git.recall.pieces import pinned_paths
from brain_git.search import global_pages
from brain_git.write.workspace import Workspace

_OPENING = "These pages are pinned in the brain, and hold for all work here."
_BUDGET = 8000


def on_subagent(workspace: Workspace, event: HookEvent, conversation: Conversation) -> str:
    """The truths of the pinned pages, or nothing if there are none."""
    view = workspace.view(recover=False)
    for_other_repositories = global_pages.for_elsewhere(view)
    pinned = pinned_paths(current_pages(view))
    rows = view.catalog.at([path for path in pinned if path not in for_other_repositories])
    pieces = [truths.piece(view, row) for row in rows]
    texts = fill(_BUDGET, pieces)
    if not texts:
        return ""
    for row, piece, text in zip(rows, pieces, texts, strict=False):
        is_uncut = text == piece.text
        if event.reader and is_uncut:
            truths.note_given(view, row, conversation, event.reader)
    return GAP.join([f"{_OPENING} {QUOTE_NOTE}", *texts])
