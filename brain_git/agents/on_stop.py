"""What an agent is told as a turn ends: what `check` finds, and the pages that it made wrong."""

from itertools import chain

from brain_git.agents.conversation import Conversation
from brain_git.agents.events import HookEvent, last_written
from brain_git.agents.truths import MOST_NAMED, page_name
from brain_git.code import covers, stale
from brain_git.formats.text import one_line
from brain_git.rules import secrets
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

AFTER_TURN = "git brain checked your edits"
REMINDER = "Your edits changed code that these pages of the brain are about"
_ADVICE = (
    "Read each with `git brain read-page ID --truth`. If it still holds, run "
    "`git brain confirm ID`. If not, run "
    "`git brain update-truth --id ID --summary WHY --truth TEXT`."
)


def on_stop(workspace: Workspace, view: View, event: HookEvent, conversation: Conversation) -> str:
    """What there is to say of this turn's edits, or nothing. It never speaks twice in a turn."""
    if event.is_forced or event.is_cut_short:
        return ""
    edited = conversation.edited
    since = conversation.turn_began if conversation.ran_commands else None
    conversation.begin_turn()
    if not edited and since is None:
        return ""
    from brain_git.agents import verdicts

    written = [] if since is None else _changed_since(view, since)
    reminder = _reminder(view, edited + written, conversation)
    verdict = verdicts.after_turn(workspace, edited, since, conversation)
    if verdict:
        verdict = f"{AFTER_TURN}.\n{verdict}"
    return "\n\n".join(filter(None, [verdict, reminder]))


def _reminder(view: View, edited: list[str], conversation: Conversation) -> str:
    """The doubted pages about these files. One comes up again only once rewritten or confirmed."""
    if not edited:
        return ""
    pages = [page.path for page in stale.covering(view, edited)]
    if not pages:
        return ""
    blobs = {row.path: row.blob for row in view.catalog.at(pages)}
    unheard = {}
    for drift in stale.doubted(view, pages):
        # A new truth changes the blob, and a confirmation adds a time.
        version = f"{blobs[drift.path]} {len(drift.verdict.record.times)}"
        if version not in conversation.reminded:
            doubts = one_line(secrets.mask(view).text("; ".join(drift.doubts)), 300)
            unheard[version] = f"{page_name(drift.id, drift.title)}: {doubts}"
    if not unheard:
        return ""
    conversation.reminded.extend(unheard)
    lines = [f"> {name}" for name in unheard.values()][:MOST_NAMED]
    if len(unheard) > MOST_NAMED:
        lines.append(f"and {len(unheard) - MOST_NAMED:,} more, which `git brain stale` lists")
    return "\n".join([f"{REMINDER}:", *lines, "", _ADVICE])


def _changed_since(view: View, moment: float) -> list[str]:
    """The covered files that are gone, or were written since. No event names a command's files."""
    declared = sorted(set(chain.from_iterable(stale.claims(view).values())))
    if not declared:
        return []
    folders = covers.folders(declared)
    paths = {*view.code.paths(*folders, ignored=False), *view.code.outline(folders, ignored=False)}
    covered = covers.select(declared, sorted(paths))
    return [path for path in covered if last_written(view.home.top / path) >= moment]
