"""`rename-page --share`: move a page of the global brain into the project's, with its timeline.

It takes two commits in two repositories. The project's comes first, and the private page is then
archived, never deleted; one that covers other repositories too stays for those.
If the second is missing, running it again makes only that.
"""

import posixpath
from dataclasses import replace
from functools import partial

from brain_git.code import covers
from brain_git.code.confirmations import Confirmations
from brain_git.errors import BrainError, UsageError
from brain_git.formats import sameness
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry
from brain_git.git.repository import no_global_brain
from brain_git.pages import create, edit, lookup
from brain_git.store.change import Change, Result
from brain_git.store.layout import page_id
from brain_git.store.rows import home
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

SOURCE = "git brain rename-page --share"


def share(workspace: Workspace, id: str, new: str | None = None) -> Result:
    """Move a page of the global brain into this project's brain, with its timeline.

    Args:
        new: Its id there, if that is to be another.
    """
    if workspace.layout.implies_global:
        raise UsageError(
            "a page is shared from the global brain to a project's",
            "run it in the project, and leave out --global",
        )
    private = workspace.global_brain()
    if not private:
        raise no_global_brain()
    workspace.view().require_brain()
    view = private.view()
    path = lookup.find(view, id)
    page = edit.open_page(view, path)
    name = create.check_id(new or page_id(path))
    _refuse_unmovable(view, path, page)
    done = workspace.write(partial(_arrival, view, path, page, name))
    if workspace.options.dry_run:
        return done
    # The private page must stop speaking, however this clone's own writes land.
    private = private.with_options(private.options._replace(commit=True, stage=False))
    try:
        left = private.write(partial(_departure, path, page, name))
    except BrainError as error:
        raise BrainError(
            f"the project has {name}, but your own page is not archived yet: {error.message}",
            f"{error.hint}; then run this command again",
        ) from None
    fate = "is archived in the global brain"
    if _anchors_elsewhere(view, page):
        fate = "stays, for the other repositories that it covers"
    notes = [*done.notes, f"your own {page_id(path)} {fate}"]
    if not done.paths:  # An earlier run made the project's commit.
        return replace(left, notes=notes)
    return replace(done, notes=notes)


def _refuse_unmovable(view: View, path: str, page: Page) -> None:
    """Raise for a page that is retired, or that would not arrive whole."""
    name = page_id(path)
    if view.catalog.is_retired(path):
        raise BrainError(
            f"global:{name} is retired, or was shared already",
            f"`git brain timeline global:{name}` tells which",
        )
    if _anchors_elsewhere(view, page) and not _anchors_here(view, page):
        raise BrainError(
            f"global:{name} covers code in other repositories, and none in this one",
            f"share it from one of those, or first run `git brain -g confirm {name} --covers PATH`",
        )
    if not (page.truth_marker and page.timeline_marker):
        raise BrainError(
            f"global:{name} is a plain note, with no timeline",
            "make a page of its text with `git brain create-page`",
        )
    if home(path) != path and len(view.snapshot.files(home(path))) > 1:
        raise BrainError(
            f"global:{name} is a folder with other files, which would be left behind",
            "make a page of its text with `git brain create-page`",
        )


def _arrival(private: View, source: str, page: Page, name: str, view: View) -> Change:
    """The change that gives the project the page. It is empty if the project has it already."""
    category = page.get("category") or page.get("type") or private.layout.kind(source) or ""
    folder, category = create.folder_for(view, category)
    target = f"{folder}/{name}.md"
    if view.snapshot.exists(target) and _has_all_of(view.page(target), page):
        return Change()
    if view.snapshot.exists(target):
        raise BrainError(
            f"the project has a page {name} that is not this one as it is now",
            f"give another id: `git brain rename-page --share {page_id(source)} NEW`",
        )
    target = create.free_path(view, folder, name)
    change = edit.change_for("rename-page", target, f"share {name}", page.title)
    summary = "Moved here from its author's own brain"
    entry = TimelineEntry.new(view.now, "note", summary, source=SOURCE, affects=[name])
    anchors = _anchors_here(view, page)
    moved = page.with_entries([entry])
    edit.save(view, target, moved, change, id=name, category=category, covers=anchors or None)
    _copy_confirmations(private, source, page, view, change)
    return change


def _copy_confirmations(private: View, source: str, page: Page, view: View, change: Change) -> None:
    """Add to the project's change a copy of each confirmation that the private page has."""
    confirmations = Confirmations(private)
    for confirmation in confirmations.of(source, page):
        relative = posixpath.relpath(confirmation.path, confirmations.folder)
        copy = view.layout.path(f"{covers.CONFIRMATIONS}/{relative}")
        change.write(copy, private.text(confirmation.path) or "")


def _has_all_of(shared: Page, page: Page) -> bool:
    """Whether a page has the truth and every entry of another."""
    lacking = sameness.tally(page) - sameness.tally(shared)
    return sameness.same_truth(page, shared) and not lacking


def _anchors_here(view: View, page: Page) -> list[str]:
    """A page's anchors in this repository, as the project's brain spells them."""
    anchors = []
    for anchor in covers.declared(page.get_list("covers")):
        if not covers.here(view, [anchor]):
            continue
        if view.home is view.repo:
            anchor = covers.without_repository(anchor)
        anchors.append(anchor)
    return anchors


def _anchors_elsewhere(view: View, page: Page) -> list[str]:
    """A page's anchors in other repositories, which must not reach this project's brain."""
    anchors = covers.declared(page.get_list("covers"))
    return [anchor for anchor in anchors if not covers.here(view, [anchor])]


def _departure(path: str, shared: Page, name: str, view: View) -> Change:
    """The change that archives the private page, or leaves it to its other repositories."""
    page = edit.open_page(view, path)
    if page.text != shared.text:
        raise BrainError("it was edited in the meantime", "bring the project's page up to date")
    old = page_id(path)
    summary = f"Moved to the brain of {view.home.top.name}, as {name}"
    entry = TimelineEntry.new(view.now, "note", summary, source=SOURCE, affects=[old])
    elsewhere = _anchors_elsewhere(view, page)
    if elsewhere:
        change = edit.change_for("rename-page", path, f"share {old}", summary)
        return edit.save(view, path, page.with_entries([entry]), change, covers=elsewhere)
    change = edit.change_for("archive-page", path, f"archive {old}", summary)
    return edit.save(view, path, page.with_entries([entry]), change, status="archived")
