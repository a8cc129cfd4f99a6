"""The doctor's check that pages and instruction files name only code that exists."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brain_git.code import name_history, prose
from brain_git.code.name_history import Removal
from brain_git.code.names import Names
from brain_git.findings import Finding
from brain_git.formats.mentions import Mention, Name, is_file_name
from brain_git.store.rows import Row
from brain_git.store.view import View

CHECK = "vanished"

_MOST_TRACED = 200
"""How many missing names are looked for in the history."""
_PLACEHOLDER = (
    r"(?i)(?:\b|_)(?:foo|bar|baz|x+|my|your|some|example|name|path/to|n{3,}|y{4})(?:\b|_)"
)
_COMPOUND = r"[a-z\d]_[a-z]|[a-z\d][A-Z]|[A-Z]_[A-Z]"
_AS_CODE = (
    r"(?i)\b(?:calls?|class|constant|function|helper|method|see|struct|through|type|uses?"
    r"|(?:done|defined|implemented|handled|lives?) (?:in|by)|\w+ed by) NAME"
    r"|NAME (?:class|constant|function|helper|method|struct|type|in|(?:is|=) \d+)\b|^NAME \w+s\b"
)
"""Wordings that speak of a name as a piece of code."""
_PROPER_NOUN = r"[a-z,] [A-Z][a-z]"
_INCLUDE_OR_PATTERN_RULE = rb"(?m)^(?:-?include |\.DEFAULT:|[^\s#:=]*(?:%|\$\()[^=\n]*:(?!=))"


class _Use(NamedTuple):
    text: prose.ProseFile
    mention: Mention


def check(view: View) -> Iterator[Finding]:
    """A warning for each name that has gone since it was written, or that a page made up."""
    code = Names(view.code, view.layout)
    texts = prose.texts(view, code, prose.page_files(view))
    for text in texts:
        if text.is_too_large:
            yield Finding(CHECK, "warn", text.path, None, prose.TOO_LARGE, "shorten it")
    uses = _uses_of_missing_names(view, code, texts)
    if not uses:
        return
    rows = {row.path: row for row in view.catalog.at({use.text.path for use in uses})}
    claimed = [use for use in uses if _page_claims(view, code, use, rows.get(use.text.path))]
    claimed_first = [use.mention.name for use in claimed + uses]  # Only the first are traced.
    removals = _removals(view, code, claimed_first)
    claims = {(use.text.path, use.mention) for use in claimed}
    seen = set()
    for text, mention in uses:
        removal = removals.get(mention.name)
        is_wrong = removal or (text.path, mention) in claims
        if is_wrong and (text.path, mention.name) not in seen:
            seen.add((text.path, mention.name))
            yield _finding(text, mention, removal)


def _uses_of_missing_names(view: View, code: Names, texts: list[prose.ProseFile]) -> list[_Use]:
    """Each place where a current page or an instruction file names what the code lacks."""
    retired = view.catalog.retired_paths()
    uses = []
    for text in texts:
        if text.path not in retired:
            uses += [_Use(text, mention) for mention in text.mentions()]
    missing = code.missing({use.mention.name for use in uses})
    # A missing boot file has a check of its own.
    missing = {name for name in missing if view.layout.role(name.text) != "boot"}
    return [use for use in uses if use.mention.name in missing]


def _removals(view: View, code: Names, names: list[Name]) -> dict[Name, Removal]:
    """Find in the history what removed each name that the code had when it was written down."""
    traced = list(dict.fromkeys(names))[:_MOST_TRACED]
    prose_paths = {"AGENTS.md", "CLAUDE.md", *(text.path for text in prose.instructions(code))}
    if view.repo is code.snapshot.repo:
        prose_paths.update(view.layout.knowledge)
    return name_history.removals(code, traced, sorted(prose_paths))


def _page_claims(view: View, code: Names, use: _Use, row: Row | None) -> bool:
    """Whether a page says that this repository has a name, so that a missing one is a mistake.

    A draft, the roadmap and a page on another subject may name what is planned, or is elsewhere.
    """
    mention = use.mention
    if not row or not use.text.is_page or row.status == "draft" or row.id == "roadmap":
        return False
    is_anchored = bool(row.fields.get("covers"))
    is_on_the_project = row.role == "root" or row.path.startswith(f"{view.layout.pages}/")
    is_on_other_subject = not is_on_the_project or row.category in ("person", "reference")
    if is_on_other_subject and not is_anchored:
        return False
    return is_claim(code, mention, is_anchored=is_anchored)


def is_claim(code: Names, mention: Mention, *, is_anchored: bool) -> bool:
    """Whether a sentence speaks of a name as this repository's own, and not as an example.

    `is_anchored` says that the sentence is on a page which covers code.
    """
    name = mention.name
    if mention.is_unsure or re.search(_PLACEHOLDER, name.text):
        return False
    if name.kind == "path":
        is_in_a_command = " " in mention.written
        return _starts_at_top(code, name.text) and is_file_name(name.text) and not is_in_a_command
    if name.kind == "make":
        return "Makefile" in code.files and not _has_hidden_targets(code)
    if name.kind == "npm":
        return "package.json" in code.files and f" run {name.text}" in mention.written
    return _is_own_symbol(code, mention, is_anchored=is_anchored)


def _starts_at_top(code: Names, path: str) -> bool:
    """Whether a path starts with a folder at the top of the repository, and no hidden one."""
    top, slash, _ = path.partition("/")
    return bool(slash) and top in code.paths_ending(top) and not top.startswith(".")


def _is_own_symbol(code: Names, mention: Mention, *, is_anchored: bool) -> bool:
    """Whether a symbol must be this repository's, and no library's, by the sentence around it."""
    word = mention.name.text
    files = list(filter(is_file_name, re.findall(r"[\w./-]+\w", mention.sentence)))
    if not all(map(code.paths_ending, files)):
        return False  # The sentence is about a file that is not here.
    starts_with_file = mention.written.startswith(tuple(files))
    owner = re.search(rf"(\w+)(?:\.|::|#|->){word}\b", mention.written)
    if owner and not starts_with_file:
        return _has_class_or_module(code, owner[1])
    if not re.search(_COMPOUND, word):
        return False  # It may be a plain word.
    if re.search(_PROPER_NOUN, mention.sentence):
        return False  # The sentence may be about another product.
    is_call = "(" in mention.written
    if is_call or starts_with_file:
        return True
    if not is_anchored and not files:
        return False
    wording = _AS_CODE.replace("NAME", re.escape(f"`{mention.written}`"))
    return bool(re.search(wording, mention.sentence))


def _has_class_or_module(code: Names, name: str) -> bool:
    """Whether the code has what stands before the dot of `Queue.push` or `jobs.push`."""
    if name[0].isupper():
        return bool(code.homes(Name("symbol", name)))
    return bool(code.paths_ending(f"{name}.py"))


def _has_hidden_targets(code: Names) -> bool:
    """Whether the makefile at the top has targets that it does not spell out."""
    text = code.snapshot.read("Makefile") or b""
    return bool(re.search(_INCLUDE_OR_PATTERN_RULE, text))


def _finding(text: prose.ProseFile, mention: Mention, removal: Removal | None) -> Finding:
    """The warning on a missing name, which says what became of it."""
    hint = "correct the sentence, or say that it is about the past"
    if not removal:
        fate = "does not exist in the code"
        hint = "correct the name; if it is a plan, an example or another project's, say so"
    elif not removal.commit:
        fate = "is no longer in the code"
    elif removal.new_name:
        fate = f"became `{removal.new_name}` in {removal.commit.label}"
    else:
        fate = f"was removed in {removal.commit.label}"
    return Finding(CHECK, "warn", text.path, mention.line, f"{mention.name} {fate}", hint)
