"""Refusing an agent's edit that would break a page's rule, before it is made.

This runs before every edit. The check is loaded only once a rule may hold for the file.
"""

from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent
from brain_git.agents.on_file import in_code, trust_catalog
from brain_git.check.rule_scope import may_apply
from brain_git.write.workspace import Workspace


def on_edit(workspace: Workspace, event: HookEvent, conversation: Conversation) -> str:
    """The reason to refuse the edit, or nothing. A warning is kept for the file event."""
    view = workspace.view(recover=False)
    edits = [touch for touch in event.touches() if touch.is_edit]
    paths = list(in_code(view, edits))
    if not paths:
        return ""
    trust_catalog(view, conversation)
    if not may_apply(view, paths):
        return ""
    from brain_git.agents import verdicts

    return verdicts.before_edit(workspace, event, conversation)
