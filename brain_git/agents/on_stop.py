"""What an agent is told as a turn ends: what `check` finds, and the pages that it made wrong."""

from brain_git.agents import authorship, truths
from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent
from brain_git.agents.truths import MOST_NAMED, page_name
from brain_git.code import stale
from brain_git.formats.text import one_line
from brain_git.rules import secrets
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

AFTER_TURN = "git brain checked your edits"
REMINDER = "Your edits changed code that these pages of the brain are about"
_ADVICE = (
    "Read each with `{command} read-page ID --truth`. If it still holds, run "
    "`{command} confirm ID`. If not, run "
    "`{command} update-truth --id ID --summary WHY --truth TEXT`."
)
_DOUBTS_WIDTH = 300


def on_stop(workspace: Workspace, event: HookEvent, conversation: Conversation) -> str:
    """What there is to say of this turn's edits, or nothing. It never speaks twice in a turn."""
    if event.is_forced or event.is_cut_short:
        return ""
    conversation.begin_turn()
    view = workspace.view(recover=False)
    work = conversation.work.pop(str(view.home.top), None)
    if not work:
        return ""
    turn = authorship.turn_of(view, work)
    if not turn.edited:
        return ""
    from brain_git.agents import turn_lessons, verdicts

    reminder = _reminder(view, turn.edited, conversation)
    outcome = verdicts.after_turn(workspace, turn, conversation)
    checked = f"{AFTER_TURN}.\n{outcome.text}" if outcome.text else ""
    request = turn_lessons.after_turn(workspace, turn, outcome.undone, conversation)
    return "\n\n".join(filter(None, [checked, reminder, request]))


def _reminder(view: View, edited: list[str], conversation: Conversation) -> str:
    """A reminder of the pages that edits to these files have made doubtful, or nothing.

    A page is named again only after it has been rewritten or confirmed.
    """
    pages = [page.path for page in stale.covering(view, edited)]
    if not pages:
        return ""
    blobs = {row.path: row.blob for row in view.catalog.at(pages)}
    prefix = truths.id_prefix(view)
    unheard = {}
    for drift in stale.doubted(view, pages):
        # A new truth changes the blob, and a confirmation adds a time.
        version = f"{blobs[drift.path]} {len(drift.verdict.record.times)}"
        if version not in conversation.reminded:
            doubts = one_line(secrets.mask(view).text("; ".join(drift.doubts)), _DOUBTS_WIDTH)
            unheard[version] = f"{page_name(prefix + drift.id, drift.title)}: {doubts}"
    if not unheard:
        return ""
    conversation.reminded.extend(unheard)
    lines = [f"> {name}" for name in unheard.values()][:MOST_NAMED]
    if len(unheard) > MOST_NAMED:
        lines.append(f"and {len(unheard) - MOST_NAMED:,} more, which `git brain stale` lists")
    advice = _ADVICE.format(command=view.layout.reach.command)
    return "\n".join([f"{REMINDER}:", *lines, "", advice])
