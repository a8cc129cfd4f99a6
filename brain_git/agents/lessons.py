"""Asking an agent to write down what was just learned. Nothing here writes a page.

It is asked at three events, once each: the user says to remember something, it saves a note in its
own memory, or its work takes something back or fixes it again.
"""

import re
from pathlib import Path

from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent, text_of
from brain_git.formats import message
from brain_git.formats.text import clean, digest
from brain_git.store.view import View

REQUEST = "This work may have taught something that no page of the brain says"
"""How the request at the end of a turn begins."""

_MAX_PROMPT = 20_000
_QUOTED = r"(?ms)^```.*?(?:^```|\Z)|^[ \t]*>[^\n]*|`[^`\n]*`|\"[^\"\n]*\""
_REMEMBER = r"""(?imx)(?:^|[.!?;][ ]|,[ ](?=and|but|so|please))[ *-]*
    (?:(?:and|also|but|so|now|ok|okay|please|always|(?:can|could|will|would)[ ]you
        |I[ ](?:want|need)[ ]you[ ]to|from[ ]now[ ]on|for[ ](?:the[ ]future|next[ ]time)),?[ ])*
    (?:remember(?:[:,]|[ ](?!me\b|when\b|how\b|what\b|where\b|why\b)(?=\w))
      |memori[sz]e[ ]th(?:is|at)
      |make[ ]a[ ]note[ ](?:that|of[ ]this)
      |(?:add|save|commit)[ ](?:this|that|it)[ ](?:to|in)[ ](?:your[ ]memory|the[ ]brain)
    )[^\n.!?]*[.!?]?"""
_PRIVATE = "What is about the user, or only this task, stays out of the brain."


def on_prompt(view: View, event: HookEvent, conversation: Conversation) -> str:
    """A request for a page if the user says outright to remember something. Mostly empty."""
    prompt = event.prompt[:_MAX_PROMPT]
    first_line = prompt.strip().partition("\n")[0]
    conversation.is_fixing = message.is_fix(first_line)
    conversation.is_remembering = False
    order = _order_to_remember(prompt)
    is_to_subagent = bool(event.reader)
    if not order or is_to_subagent or not may_ask(view):
        return ""
    if not is_first_request(conversation, order):
        return ""
    conversation.is_remembering = True
    return (
        "The user asks you to remember something. If it is a lasting fact about this project, put "
        f"it where the team's agents find it: `{_command(view)}`, or `git brain update-truth` "
        f"if a page has the subject. {_PRIVATE}"
    )


def _order_to_remember(prompt: str) -> str:
    """The sentence that says to remember, outside code and quotations. A question is no order."""
    unquoted = re.sub(_QUOTED, "_", clean(prompt))
    for match in re.finditer(_REMEMBER, unquoted):
        sentence = match[0].lower()
        is_polite_order = re.search(r"\byou (?:please )?remember", sentence)
        if is_polite_order or not sentence.endswith("?"):
            return sentence
    return ""


def on_note(view: View, event: HookEvent, conversation: Conversation) -> str:
    """How to share a note about the project that the agent is saving in its own memory."""
    from brain_git.recall import memories

    file = event.file
    if not file or not event.may_edit or conversation.is_remembering or not may_ask(view):
        return ""
    if file.parent.resolve() not in map(Path.resolve, memories.folders(view.home)):
        return ""
    text = clean(text_of(event.arguments, "content")) or memories.read(file)
    memory = memories.to_share(view, file, text)
    if not memory or not is_first_request(conversation, memory.path):
        return ""
    return (
        "This note stays on this machine, and only you read it. If the team needs it too, share "
        f"it: `{_command(view)} --id {memory.id}`. {_PRIVATE}"
    )


def may_ask(view: View) -> bool:
    """Whether to ask for a page: there is a brain, and not the global one seen from a project."""
    return view.has_brain() and not view.is_visiting


def _command(view: View) -> str:
    """The command that makes a page, with words to fill in."""
    category = view.layout.example_category
    return f"git brain create-page --category {category} --title TITLE --truth TEXT"


def is_first_request(conversation: Conversation, subject: str) -> bool:
    """Note that the agent is asked about a subject. Returns whether that is the first time."""
    key = digest(subject.encode(errors="replace"))
    if key in conversation.asked:
        return False
    conversation.asked.append(key)
    return True
