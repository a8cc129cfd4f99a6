"""What an agent is told on a prompt: the pages that clearly fit it, and where to remember."""

from brain_git.agents import lessons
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
    """What there is to say of a prompt. Mostly empty."""
    if event.prompt.startswith((AFTER_TURN, REMINDER, lessons.REQUEST)):
        return ""  # Some agents send the reminder at the end of a turn back as a prompt.
    request = lessons.on_prompt(workspace.view(recover=False), event, conversation)
    return "\n\n".join(filter(None, [_fitting(workspace, event, conversation), request]))


def _fitting(workspace: Workspace, event: HookEvent, conversation: Conversation) -> str:
    """A line for each fitting page that the agent has not been given or told of yet."""
    told = {*conversation.named, *conversation.known_to(MAIN)}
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
