"""`confirm`: record that a page still holds."""

from collections.abc import Sequence

from brain_git.errors import BrainError
from brain_git.formats.timeline import Entry
from brain_git.knowledge.pages import beliefs, edit, lookup
from brain_git.knowledge.pages.covers import covered, declared, normalise
from brain_git.recall import stale
from brain_git.store.change import Change
from brain_git.store.layout import page_id
from brain_git.store.view import View


def confirm(
    view: View,
    id: str,
    *,
    summary: str | None = None,
    source: str | None = None,
    covers: Sequence[str] | None = None,
) -> Change:
    """Record that a page holds for the code as it is now. `covers` replaces its globs."""
    path, summary = lookup.find(view, id), (summary or "").strip()
    page, name = edit.open_page(view, path), page_id(path)
    if page.status == "archived":
        raise BrainError(
            f"{name} is archived, so it is no longer believed",
            "write what holds now on a new page with `git brain create-page`",
        )
    old = declared(page.get_list("covers"))
    new = old if covers is None else normalise(covers)
    if covers is None and old and not covered(view, old):
        # After a rename, confirming the old globs would keep the page fresh for ever.
        raise BrainError(
            f"no file is left of what {name} covers: {', '.join(old)}",
            "name the files with --covers GLOB, or cover none with --covers ''",
        )
    change = edit.change_for("confirm", path, f"confirm {name}", summary, source or "")
    code = beliefs.code_digest(view, new, change)
    entry = Entry.new(
        view.now,
        "evidence",
        summary or "Checked, and it still holds",
        source=source or "git brain confirm",
        affects=[name],
        code=code,
    )
    last = stale.last_vouched(page)
    current = code and not summary and last and last.get("code") == code
    if new == old and (current or beliefs.repeats(page.last_entry, entry)):
        return Change(notes=change.notes)
    fields: dict[str, list[str] | None] = {} if new == old else {"covers": new or None}
    return edit.save(view, path, page.with_entries([entry]), change, **fields)
