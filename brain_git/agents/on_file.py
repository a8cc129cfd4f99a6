"""What an agent is told when it reads or edits a file: the truths of the pages that cover it.

This runs on every tool call, and mostly has nothing to say. What reads anchors and truths is
loaded only once a page may cover the file.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent, Touch
from brain_git.code import covers, strays
from brain_git.store.view import View

_MAX_FILES = 20
_MANY_FILES = 2000
"""Asking git about each file of a larger brain would be most of what a file event costs."""


def on_file(view: View, event: HookEvent, conversation: Conversation) -> str:
    """The truths about the event's files that its reader has not had. It also notes the edits."""
    all_touches = event.touches()
    touches = in_code(view, all_touches)
    for path, touch in touches.items():
        if touch.is_edit and path not in conversation.edited:
            conversation.edited.append(path)
    if event.runs_a_command:
        conversation.ran_commands = True
    if touches:
        trust_catalog(view, conversation)
        conversation.touched_brain = False
    if len(touches) < len(all_touches):
        conversation.touched_brain = True

    known = conversation.known_to(event.reader)
    candidates = {}
    for path in list(touches)[:_MAX_FILES]:
        candidates[path] = [page for page in _candidates(view, path) if page not in known]
    if not any(candidates.values()):
        return ""
    from brain_git.agents import truths

    matches = truths.covering(view, touches, candidates)
    if not matches:
        return ""
    text, shown = truths.tell(view, matches)
    conversation.given.setdefault(event.reader, []).extend(row.path for row in shown)
    return text


def trust_catalog(view: View, conversation: Conversation) -> None:
    """Have a large brain's catalog look for no hand edits, unless the agent may have made one."""
    if not conversation.touched_brain:
        view.catalog.overlook_hand_edits(_MANY_FILES)


def in_code(view: View, touches: list[Touch]) -> dict[str, Touch]:
    """The touches of the repository's code, by their path from its top."""
    by_path = {}
    for touch in touches:
        with suppress(ValueError):  # It is outside the repository, or no file's name.
            path = Path(os.path.realpath(touch.file)).relative_to(view.home.top).as_posix()
            if path.isprintable() and covers.is_code(view, path):
                by_path[path] = touch
    return by_path


def _candidates(view: View, path: str) -> list[str]:
    """The pages that may cover a file. Parsing the anchors of all would be too slow for a hook.

    An anchor that matches has a wildcard in its first name; or it has one of the path's names, and
    there it ends or goes on to a wildcard. Or its code may have moved here.
    """
    names = [re.escape(name) for name in re.split(r'[/",\\]', path) if name]
    any_name = "|".join([*names, r"\."])
    wildcard = r'[^/\\",]*[*?{]'
    starts_wild = rf'(?:^|[",])[\s/\\]*{wildcard}'
    has_a_name = rf'(?:{any_name})[/\\]*(?:[\s",:}}]|$|{wildcard})'
    pattern = re.compile(f"{starts_wild}|{has_a_name}")
    fields = view.catalog.covers_fields()
    pages = [page for page, spelled in fields if pattern.search(spelled)]
    return list(dict.fromkeys(pages + strays.pages(view.home.top, fields, path)))
