"""What an agent is told when it reads or edits a file: the truths of the pages that cover it.

This runs on every tool call, and mostly has nothing to say. What reads anchors and truths is
loaded only once a page may cover the file.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from brain_git.agents import shell
from brain_git.agents.conversation import MAIN, Conversation
from brain_git.agents.events import HookEvent, Touch
from brain_git.code import covers, strays
from brain_git.store.agents import Agent
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_CLOCK_LAG = 0.02
"""Seconds by which the time that a file is given may be behind the clock."""
_MANY_FILES = 2000
"""Asking git about each file of a larger brain would be most of what a file event costs."""


def on_file(
    workspace: Workspace, agent: Agent, event: HookEvent, conversation: Conversation
) -> str:
    """A warning from before the edit, the pages about the files, and a request to share a note."""
    view = workspace.view(recover=False)
    texts = [conversation.unsaid, _note_and_tell(view, agent, event, conversation)]
    conversation.unsaid = ""
    if event.file and event.file.parent.name == "memory":
        from brain_git.agents.lessons import on_note

        texts.append(on_note(view, event, conversation))
    return "\n\n".join(filter(None, texts))


def _note_and_tell(view: View, agent: Agent, event: HookEvent, conversation: Conversation) -> str:
    """Note what the tool call changes, and return the truths about its files that are news."""
    all_touches = event.touches()
    touches = in_code(view, all_touches)
    _note_edits(view.home.top, touches, conversation)
    if event.runs_a_command:
        is_before_tool = bool(agent.hooks["file"].refusal)
        _note_command(view.home.top, event.command, conversation, is_before_tool)
    touches_more_than_code = len(touches) < len(all_touches)
    if not touches:
        if touches_more_than_code:
            conversation.touched_brain = True
        return ""
    trust_catalog(view, conversation)
    conversation.touched_brain = touches_more_than_code
    return _unheard_truths(view, touches, conversation, event.reader)


def _unheard_truths(
    view: View, touches: dict[str, Touch], conversation: Conversation, reader: str
) -> str:
    """The truths of the pages that cover the touched places, unless a reader has had them."""
    fields = view.catalog.covers_fields()
    if not fields:
        return ""
    candidates = {path: _candidates(view, fields, path) for path in touches}
    all_candidates = set[str]().union(*candidates.values())
    known = _known(view, all_candidates, conversation, reader)
    for path, pages in candidates.items():
        candidates[path] = [page for page in pages if page not in known]
    if not any(candidates.values()):
        return ""
    from brain_git.agents import covering, truths

    matches = covering.pages(view, touches, candidates)
    if not matches:
        return ""
    return truths.tell(view, matches, conversation, reader)


def _note_edits(top: Path, touches: dict[str, Touch], conversation: Conversation) -> None:
    """Keep the files that a tool edits for the end of the turn."""
    for path, touch in touches.items():
        if not touch.is_edit:
            continue
        conversation.edit_times[str(top / path)] = time.time()
        work = conversation.work_in(top)
        if path not in work.edited:
            work.edited.append(path)


def _note_command(
    top: Path, command: str, conversation: Conversation, is_before_tool: bool
) -> None:
    """If this is the turn's first command that may write files, keep the earliest time it could."""
    work = conversation.work_in(top)
    if work.commands_since is not None or shell.only_reads(command):
        return
    work.commands_since = conversation.turn_began
    if is_before_tool:
        work.commands_since = time.time() - _CLOCK_LAG


def _known(view: View, pages: set[str], conversation: Conversation, reader: str) -> set[str]:
    """Those of the pages whose present truth and dead ends a reader has had already."""
    known = pages & conversation.known_to(reader)
    if not known:
        return known
    blobs = conversation.blobs.get(reader, {})
    edited = [row for row in view.catalog.at(known) if row.blob != blobs.get(row.path)]
    if edited:
        from brain_git.agents import truths

        known -= {row.path for row in truths.changed(view, edited, conversation, reader)}
    if reader == MAIN:
        known -= {page for page, is_told in conversation.told_dead_ends.items() if not is_told}
    return known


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


def _candidates(view: View, fields: list[tuple[str, str]], path: str) -> list[str]:
    """The pages that may cover a file: by the look of their anchors, or because code has moved.

    `fields` has each page's path and its `covers` as text. Parsing them all is too slow for a hook.
    """
    pattern = _anchor_pattern(path)
    by_look = [page for page, spelled in fields if pattern.search(spelled)]
    by_move = strays.pages(view.home.top, fields, path)
    return list(dict.fromkeys(by_look + by_move))


def _anchor_pattern(path: str) -> re.Pattern[str]:
    """A pattern that finds every anchor which could match a path, and some that do not.

    Such an anchor has a wildcard in its first name; or it has one of the path's names, and there it
    ends or goes on to a wildcard.
    """
    names = [re.escape(name) for name in re.split(r'[/",\\]', path) if name]
    any_name = "|".join([*names, r"\."])
    wildcard = r'[^/\\",]*[*?{]'
    starts_wild = rf'(?:^|[",])[\s/\\]*{wildcard}'
    has_a_name = rf'(?:{any_name})[/\\]*(?:[\s",:}}]|$|{wildcard})'
    return re.compile(f"{starts_wild}|{has_a_name}")
