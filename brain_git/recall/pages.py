"""Questions about pages that are known by name: their text, links, timelines and staleness."""

from dataclasses import replace

from brain_git.code import stale as staleness
from brain_git.code.stale import StalePage
from brain_git.formats.text import count
from brain_git.pages import lookup
from brain_git.pages import read as reading
from brain_git.pages import timeline as timelines
from brain_git.pages.links import Links, find_document, links_of
from brain_git.pages.read import PageContent, stale_note, unreadable
from brain_git.pages.timeline import Event
from brain_git.recall.asking import brain_tip, code_tip
from brain_git.rules import secrets
from brain_git.rules.redacted import Redacted
from brain_git.store.view import View
from brain_git.write.quoting import mask
from brain_git.write.workspace import Workspace


def read(workspace: Workspace, id: str) -> PageContent:
    """The page, root page or diary entry that a search found, by its id or its path."""
    view = workspace.holder(id).view()
    content = reading.read(view, find_document(view, id).path)
    return lookup.labelled(workspace, view, content)


def links(workspace: Workspace, id: str) -> Links:
    """What a page's current text links to, and what links to it."""
    view = workspace.holder(id).view()
    page_links = links_of(view, id)
    ends = [end.path for end in (*page_links.outgoing, *page_links.incoming) if end.path]
    workspace.notes += stale_note(view, {page_links.path, *ends})
    return page_links


def timeline(
    workspace: Workspace,
    id: str | None = None,
    *,
    kind: str | None = None,
    since: str | None = None,
    until: str | None = None,
    limit: int | None = None,
) -> list[Event]:
    """The entries of one page or of all, oldest first. `limit` keeps the latest."""
    holder = workspace.holder(id)
    view = holder.view()
    events, undated = timelines.timeline(view, brain_tip(holder), id, kind, since, until, limit)
    if not id:
        holder.notes += unreadable(view)
    holder.notes += stale_note(view, {event.path for event in events})
    if undated:
        left_out = count(undated, "entry", "entries")
        holder.notes.append(f"left out for want of a readable time: {left_out}")
    if holder is not workspace:
        return mask(holder).data(events)  # The global brain has secrets of its own.
    return events


def stale(workspace: Workspace, *ids: str, diff: bool = False) -> list[StalePage]:
    """The pages whose covered code has changed since they were last written or confirmed.

    `ids` asks about these pages alone. `diff` adds each truth, and how its code has changed.
    """
    workspace = workspace.with_code()
    view = workspace.view()
    view.require_brain()
    workspace.notes += unreadable(view)
    paths = [lookup.find(view, id) for id in ids]
    is_present = workspace.options.at is None
    drifts = staleness.stale(view, paths or None, workspace.notes, shown=is_present)
    pages = staleness.explain(view, code_tip(workspace), drifts, diff=diff)
    if not pages:
        return []
    redacted = Redacted(view)
    return [_quotable(view, redacted, page) for page in pages]


def _quotable(view: View, redacted: Redacted, page: StalePage) -> StalePage:
    """A stale page without redacted text, and without the lines of a key that its diff cuts."""
    causes = [cause._replace(subject=redacted.hide(cause.subject)) for cause in page.commits]
    if not page.diff:
        return replace(page, commits=causes)
    code = "\n".join(secrets.text_of(view.code, path) for path in page.files)
    return replace(page, commits=causes, diff=secrets.mask(view).part(page.diff, code))
