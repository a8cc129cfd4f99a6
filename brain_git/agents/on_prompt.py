"""What an agent is told on a prompt: a line for each page that clearly fits it."""

from brain_git.agents.conversation import MAIN, Conversation
from brain_git.agents.events import HookEvent
from brain_git.agents.on_stop import AFTER_TURN, REMINDER
from brain_git.agents.truths import page_name
from brain_git.code import stale
from brain_git.formats.text import one_line
from brain_git.recall.api import Recall
from brain_git.recall.budget import QUOTE_NOTE
from brain_git.write.workspace import Workspace

_OPENING = "The brain has pages that may bear on this; `git brain read-page ID` prints one."


def on_prompt(workspace: Workspace, event: HookEvent, conversation: Conversation) -> str:
    """The fitting pages that no prompt or file event has brought up yet. Mostly empty."""
    if event.prompt.startswith((AFTER_TURN, REMINDER)):
        return ""  # Some agents send the reminder at the end of a turn back as a prompt.
    told = {*conversation.named, *conversation.given.get(MAIN, [])}
    pages = [page for page in Recall(workspace).fitting(event.prompt) if page.path not in told]
    if not pages:
        return ""
    paths = [page.path for page in pages]
    conversation.named += paths
    stale_paths = {drift.path for drift in stale.doubted(workspace.view(recover=False), paths)}
    lines = [f"{_OPENING} {QUOTE_NOTE}"]
    for page in pages:
        name = page_name(workspace.layout.reach.id_prefix + page.id, page.title)
        if page.path in stale_paths:
            name += " (STALE)"
        lines.append(f"> {name}: {one_line(page.summary, 200)}")
    return "\n".join(lines)
