"""What an agent's hooks are told: at the start, on a file, on a prompt, and as a turn ends."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from brain_git.agents import events
from brain_git.agents.conversation import Conversation, forget_old, remembered
from brain_git.agents.events import Event, Touch
from brain_git.code import anchors, covers, stale
from brain_git.formats.text import clean, one_line, printable, some
from brain_git.recall.budget import GAP, QUOTE_NOTE, Piece, prefix, quote, size
from brain_git.rules import secrets
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent, Hook, Moment
from brain_git.store.rows import Row, prose_and_afterword
from brain_git.store.view import View
from brain_git.write.workspace import Options, Workspace

Matches = dict[Row, dict[str, list[str]]]
"""For each page, the touched files that it covers, each with the anchors that say so."""

FILE_BUDGET = 2000
_TRUTHS, _NAMED = 5, 10
"""In one event: the most truths, and further pages by id."""
_ROOM_FOR_NAMES, _WORTH_A_CUT = 150, 300
_REMINDER = "Your edits changed code that these pages of the brain are about"
_MAX_FILES = 20
_MANY_FILES = 2000
"""Asking git about each file of a larger brain would be most of what a file event costs."""
_MAX_NARROWED_BYTES = 2_000_000


def answer(agent: Agent, moment: Moment, sent: str, budget: int | None = None) -> str:
    """The JSON for a hook to print, given what it was sent. Empty if there is nothing to say."""
    event = events.parse(sent)
    workspace = Workspace(event.folder if event.folder.is_dir() else Path(), Options())
    view = workspace.view(recover=False)
    if moment not in agent.hooks or _is_guest(view, agent, event):
        return ""
    with remembered(view.repo, f"{agent.name} {event.conversation}") as conversation:
        if moment == "file":
            text = _on_file(view, event, conversation)
        elif moment == "stop":
            text = _on_stop(view, event, conversation)
        elif moment == "compact":
            conversation.told, conversation.needs_briefing, text = [], True, ""
        elif moment == "start" or conversation.needs_briefing:
            text = _on_start(workspace, agent, event, conversation, budget)
        else:
            text = _on_prompt(workspace, event, conversation)
        if moment == "prompt":
            conversation.turn_began = time.time()
    if not text:
        return ""
    return json.dumps(_reply(agent.hooks[moment], secrets.mask(view).text(text)))


def _reply(hook: Hook, text: str) -> dict[str, Any]:
    outer, _, inner = hook.reply.partition(".")
    return {**hook.beside, outer: {"hookEventName": hook.event, inner: text} if inner else text}


def _is_guest(view: View, agent: Agent, event: Event) -> bool:
    """Whether another agent is running Claude Code's hook, and has one of its own as well."""
    guests = [other for other in AGENTS.values() if other.guest_key in event.fields]
    if agent is not CLAUDE_CODE or not guests:
        return False
    files = (view.home.top / (guest.project.hooks or "") for guest in guests)
    return any(file.is_file() and b"git-brain context" in file.read_bytes() for file in files)


def _on_start(
    workspace: Workspace, agent: Agent, event: Event, conversation: Conversation, budget: int | None
) -> str:
    from brain_git.recall.context import BUDGET, brief, global_section

    forget_old(workspace.repo)
    conversation.needs_briefing = False
    if not event.is_resumed:
        conversation.told = []
    view, room, most = workspace.view(recover=False), budget or BUDGET, agent.takes_at_most
    while True:
        beside = global_section(workspace, "", room, quoted=True)
        start = workspace.start
        briefing, pages = brief(view, None, room, [], start=start, quoted=True, beside=beside)
        text = briefing.text
        if not most or len(text.encode()) <= most:
            break
        room = size(text) * most // len(text.encode()) - _WORTH_A_CUT
    # A page that was cut shorter than a file event would cut it still has more to give.
    given = [path for path, page in pages.items() if (page.text + GAP)[:FILE_BUDGET] in text]
    conversation.told += [f"briefed {path}" for path in given]
    return text


def _on_prompt(workspace: Workspace, event: Event, conversation: Conversation) -> str:
    from brain_git.recall.api import Recall

    told = {key.removeprefix("named").lstrip() for key in conversation.told}
    # Some agents send the reminder at the end of a turn back as a prompt.
    fits = [] if event.prompt.startswith(_REMINDER) else Recall(workspace).fitting(event.prompt)
    if not (fits := [page for page in fits if page.path not in told]):
        return ""
    conversation.told += [f"named {page.path}" for page in fits]
    view = workspace.view(recover=False)
    drifted = {drift.path for drift in stale.stale(view, [page.path for page in fits])}
    lines = [
        f"> {_name(page.id, page.title)}{' (STALE)' * (page.path in drifted)}: "
        + one_line(page.summary, 200)
        for page in fits
    ]
    opening = "The brain has pages that may bear on this; `git brain read-page ID` prints one."
    return "\n".join([f"{opening} {QUOTE_NOTE}", *lines])


def _on_file(view: View, event: Event, conversation: Conversation) -> str:
    named = event.touches()
    touches = dict(_in_code(view, named))
    edited = [path for path, touch in touches.items() if touch.is_edit]
    conversation.edited = list(dict.fromkeys([*conversation.edited, *edited]))
    conversation.ran_commands |= event.runs_a_command
    if touches:
        if not conversation.touched_brain:
            view.catalog.overlook_hand_edits(_MANY_FILES)
        conversation.touched_brain = False
    conversation.touched_brain |= len(touches) < len(named)
    mark = f"{event.reader} "
    told = {key.removeprefix(mark) for key in conversation.told}
    if not event.reader:
        told |= {key.removeprefix("briefed ") for key in conversation.told}
    if not (found := _covering(view, touches, told)):
        return ""
    text, shown = _truths(view, found)
    conversation.told += [mark + row.path for row in shown]
    return text


def _covering(view: View, touches: dict[str, Touch], told: set[str]) -> Matches:
    found: Matches = {}
    for path, touch in list(touches.items())[:_MAX_FILES]:
        pages = [page for page in _candidates(view, path) if page not in told]
        claimed = stale.claims(view, pages) if pages else {}
        data, lines = _place(touch) if claimed else (None, None)
        for row, declared in claimed.items():
            if matched := anchors.matching(declared, path, data, lines):
                found.setdefault(row, {})[path] = matched
    return found


def _truths(view: View, found: Matches) -> tuple[str, list[Row]]:
    """The text, and the pages that had room in it. The others come with a later event."""
    rows = sorted(found, key=lambda row: _closeness(found[row]), reverse=True)
    files = some(list(dict.fromkeys(path for row in rows for path in found[row])), 3)
    drifted = {drift.path for drift in stale.stale(view, [row.path for row in rows[:_TRUTHS]])}
    opening = f"The brain has this on {one_line(files, 200)}. {QUOTE_NOTE}"
    if drifted:
        opening += " The code of a STALE page has changed since it was written."
    room, texts = FILE_BUDGET - size(opening) - (_ROOM_FOR_NAMES if rows[1:] else 0), list[str]()
    for row in rows[:_TRUTHS]:
        piece = _truth(view, row, row.path in drifted)
        if texts and room < min(piece.cost, piece.least + _WORTH_A_CUT):
            break
        # A long truth leaves a third of the room to those that follow it.
        piece = piece.within(room if row is rows[-1] else max(room * 2 // 3, piece.least))
        texts.append(piece.text)
        room -= piece.cost
    shown = rows[: len(texts)]
    if rest := [row.id for row in rows[len(texts) :]]:
        texts.append(one_line(f"`git brain why PATH` has the rest: {some(rest, _NAMED)}", 140))
    return prefix(GAP.join([opening, *texts]), FILE_BUDGET), shown


def _candidates(view: View, path: str) -> list[str]:
    """The pages that may cover a file. Parsing the anchors of all would be too slow for a hook.

    An anchor that matches has a wildcard in its first name; or it has one of the path's names, and
    there it ends or goes on to a wildcard.
    """
    name = "|".join(re.escape(part) for part in [*re.split(r'[/",\\]', path), "."] if part)
    wild = r'[^/\\",]*[*?{]'
    fits = re.compile(rf'(?:^|[",])[\s/\\]*{wild}|(?:{name})[/\\]*(?:[\s",:}}]|$|{wild})').search
    return [page for page, spelled in view.catalog.covers_fields() if fits(spelled)]


def _in_code(view: View, touches: list[Touch]) -> Iterator[tuple[str, Touch]]:
    top = view.home.top
    for touch in touches:
        with suppress(ValueError):  # It is outside the repository, or no file's name.
            path = Path(os.path.realpath(touch.file)).relative_to(top).as_posix()
            if path.isprintable() and covers.is_code(view, path):
                yield path, touch


def _place(touch: Touch) -> tuple[bytes | None, list[tuple[int, int]] | None]:
    """A file's content and the lines that are touched, or nothing if the event does not tell."""
    is_small = touch.file.is_file() and touch.file.stat().st_size <= _MAX_NARROWED_BYTES
    if not (is_small and (touch.lines or touch.excerpts)):
        return None, None
    data = touch.file.read_bytes()
    text, lines = clean(data.decode(errors="replace")), [touch.lines] if touch.lines else []
    for excerpt in filter(None, (clean(excerpt).strip() for excerpt in touch.excerpts)):
        first, (*befores, _) = 1, text.split(excerpt)
        for before in befores:
            first += before.count("\n")
            lines.append((first, first := first + excerpt.count("\n")))
    return (data, lines) if lines else (None, None)


def _closeness(matched: dict[str, list[str]]) -> tuple[bool, int]:
    """A symbol says more than its file, and a file more than its folder."""
    each = (anchor for listed in matched.values() for anchor in listed)
    return max((bool(covers.split(anchor)[1]), len(covers.stem(anchor))) for anchor in each)


def _truth(view: View, row: Row, is_stale: bool) -> Piece:
    marks = " (draft)" * (row.status == "draft") + " (STALE)" * is_stale
    text = printable(prose_and_afterword(view.page_or_blank(row.path))).strip()
    mask = secrets.mask(view)  # A secret that the budget has cut in two would not be known.
    return quote(row, _name(row.id, mask.text(row.title)) + marks, mask.text(text))


def _name(page_id: str, title: str) -> str:
    return f"[[{one_line(page_id, 100)}]] {one_line(title, 100)}"


def _on_stop(view: View, event: Event, conversation: Conversation) -> str:
    """A page comes up again only after it was confirmed, and never twice in a turn."""
    if event.is_forced or event.is_cut_short:
        return ""
    edited, conversation.edited = conversation.edited, []
    if conversation.ran_commands:
        edited += _changed_since(view, conversation.turn_began)
    conversation.ran_commands, conversation.turn_began = False, time.time()
    pages = [page.path for page in stale.covering(view, edited)] if edited else []
    blobs = {row.path: row.blob for row in view.catalog.at(pages)} if pages else {}
    # A new truth changes the blob, and a confirmation adds a time.
    drifts = {
        f"{blobs[drift.path]} {len(drift.verdict.record.times)}": drift
        for drift in (stale.stale(view, pages) if pages else ())
    }
    if not (new := [drift for key, drift in drifts.items() if key not in conversation.reminded]):
        return ""
    conversation.reminded += drifts.keys() - conversation.reminded
    lines = [f"> {_name(drift.id, drift.title)}" for drift in new[:_NAMED]]
    more = [f"and {len(new) - _NAMED:,} more, which `git brain stale` lists"] * (len(new) > _NAMED)
    advice = (
        "Read each with `git brain read-page ID --truth`. If it still holds, run "
        "`git brain confirm ID`. If not, run "
        "`git brain update-truth --id ID --summary WHY --truth TEXT`."
    )
    return "\n".join([f"{_REMINDER}:", *lines, *more, "", advice])


def _changed_since(view: View, moment: float) -> list[str]:
    """The covered files that are gone, or were written since. No event names a command's files."""
    declared = sorted({anchor for anchors in stale.claims(view).values() for anchor in anchors})
    if not declared:
        return []
    folders = covers.folders(declared)
    paths = {*view.code.paths(*folders, ignored=False), *view.code.outline(folders, ignored=False)}

    def written(path: str) -> float:
        """Deleting a file changes the time of the folder above it."""
        file = view.home.top / path
        return next(place for place in (file, *file.parents) if place.exists()).stat().st_mtime

    return [path for path in covers.select(declared, sorted(paths)) if written(path) >= moment]
