"""A wiki entity should have the fields that its kind's `index.md` asks for."""

import re
from collections.abc import Collection
from functools import cache

from brain_git.findings import Finding
from brain_git.formats import yaml_read
from brain_git.formats.text import slug
from brain_git.store.rows import Row, is_entity
from brain_git.store.view import View

CHECK = "kinds"
_LABEL = re.compile(r"^[ \t]*+(?:[-*+] ++)?[*_]*+([^:*\n]{1,60})[*_]*+:[*_:]*+[ \t]*+\S", re.M)


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The entities, among these files or among all, that lack a field."""
    layout = view.layout
    if paths is None:
        rows = view.catalog.with_role(["page"])
    else:
        in_wiki = [path for path in paths if layout.kind(path)]
        rows = view.catalog.at(in_wiki) if in_wiki else []
    wanted = cache(lambda collection: _fields_of(view, collection))
    findings = []
    for row in rows:
        if not row.collection or row.collection == layout.pages or row.broken:
            continue
        if row.retired or not is_entity(layout, row.path):
            continue
        kind = layout.kind(row.path)
        for field in _missing(view, row, wanted(row.collection)):
            message = f"no {field}, which {kind} should have"
            hint = f"run `git brain wiki set {kind}/{row.id} {field}=VALUE`"
            findings.append(Finding(CHECK, "warn", row.path, 1, message, hint))
    return findings


def fields(guide: Row) -> list[str]:
    """The fields that a kind's index names: a list, or a map from each to its meaning."""
    return yaml_read.as_list(guide.fields.get("fields"))


def _fields_of(view: View, collection: str) -> list[str]:
    """The fields that the index of this kind asks for."""
    guides = view.catalog.at([view.layout.index_of(collection)])
    return fields(guides[0]) if guides else []


def _missing(view: View, row: Row, wanted: list[str]) -> list[str]:
    """The wanted fields that are neither in a page's header nor on a `Field: value` line."""
    if not wanted:
        return []
    present = {slug(key) for key, value in row.fields.items() if value}
    if any(slug(field) not in present for field in wanted):
        present.update(map(slug, _LABEL.findall(view.page(row.path).truth)))
    return [field for field in wanted if slug(field) not in present]
