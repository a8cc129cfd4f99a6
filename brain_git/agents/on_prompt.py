"""What an agent is told on a prompt: the pages that clearly fit it, and where to remember."""

from brain_git.agents import lessons, news
from brain_git.agents.conversation import MAIN, Conversation
from brain_git.agents.events import HookEvent
from brain_git.agents.on_stop import AFTER_TURN, REMINDER
from brain_git.agents.truths import id_prefix, page_name
from brain_git.code import stale
from brain_git.formats.text import one_line
from brain_git.recall.api import Recall
from brain_git.recall.budget import QUOTE_NOTE
from brain_git.store.agents import Agent
from brain_git.write.workspace import Workspace

_OPENING = "The brain has pages that may bear on this; `git brain read-page ID` prints one."
_SUMMARY_WIDTH = 200


def on_prompt(
    workspace: Workspace,
    agent: Agent,
    event: HookEvent,
    conversation: Conversation,
    budget: int | None,
) -> str:
    """A briefing if one is due, the pages that changed since the agent had them, and new ones."""
    if event.reader:  # What a subagent hears, its parent has not heard.
        return _about_prompt(workspace, event, Conversation())
    conversation.begin_turn()
    briefing = ""
    if conversation.needs_briefing:
        from brain_git.agents.on_start import on_start

        briefing = on_start(workspace, agent, event, conversation, budget).rstrip()
    view = workspace.view(recover=False)
    rewritten = news.rewritten(view, conversation)
    named_before = len(conversation.named)
    about_prompt = _about_prompt(workspace, event, conversation)
    just_named = conversation.named[named_before:]
    dead_ends = news.dead_ends_of_named(view, conversation, just_named)
    return "\n\n".join(filter(None, [briefing, rewritten, about_prompt, dead_ends]))


def _about_prompt(workspace: Workspace, event: HookEvent, conversation: Conversation) -> str:
    """Lines on the pages that fit a prompt, and a request for a page if it says to remember."""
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
    view = workspace.view(recover=False)
    stale_paths = {drift.path for drift in stale.doubted(view, paths)}
    lines = [f"{_OPENING} {QUOTE_NOTE}"]
    for page in pages:
        name = page_name(id_prefix(view) + page.id, page.title)
        if page.path in stale_paths:
            name += " (STALE)"
        lines.append(f"> {name}: {one_line(page.summary, _SUMMARY_WIDTH)}")
    return "\n".join(lines)
