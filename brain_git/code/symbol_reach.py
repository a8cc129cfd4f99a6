"""What decides a symbol's meaning, beside the tokens of its definition.

That is the later changes to it, the conditions around it, directives, the ends of statements that
cannot be left out, and the code that a confused parser has cut off.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code.symbol_changes import changes, contains, function_around
from brain_git.code.symbols import Source, Symbol, role_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

OPTIONAL_SEMICOLONS = ("javascript", "typescript", "tsx", "go", "kotlin")
_PREPROCESSED = ("c", "cpp", "csharp")

_DIRECTIVE = re.compile(
    r"^//(go:(?!generate)\w|export |extern |line )|^// ?\+\w|[@#]__[A-Z_]+__|@vite-ignore"
    r"|\bwebpack[A-Z]\w+:|@ngInject|^#\s*type:(?!\s*ignore)"
)
_PHP_ANNOTATION = re.compile(r"@[A-Z][\w\\]*")
_FILE_COMMENT = re.compile(
    r"^//go:(build|debug) |^// \+build |#cgo |@jsx\w* "
    r"|^#.*\b(frozen.string.literal|shareable_constant_value|cython|coding)[:=]"
)
_FILE_STATEMENT = re.compile(
    r"""["']use [\w ]+["'];?$|declare\s*\(|from __future__ |@file:(?!Suppress)"""
    r"|#!\[(?!allow|warn|deny|forbid|doc)|#\s*nullable|_Pragma"
    r"|#\s*pragma\s+(?!once|mark|(end)?region|warning|\w+ diagnostic)"
)
_RUBY_VISIBILITY = ("private", "protected", "public", "module_function")
_RUBY_MODIFIER = re.compile(
    r"(private|protected|public)\w*|module_function|alias_method|ruby2_keywords|memoize"
    r"|(remove|undef|define)_method|remove_const"
)
_CONTROL = re.compile(
    r"(if|elif|else|else_if|for|for_in|foreach|while|with|try|except|catch|switch|match|case|when)"
    r"(_statement|_clause|_expression|_entry|_arm)?|unless|elsif|(switch|expression)_case"
    r"|preproc_(if|el)\w*"
)
_BODY = re.compile(r"(\w+_)?(block|body|statement|definition|declaration|comment)|then|preproc_\w+")
_HAS_BODY = re.compile(r"(for|while|if|else|do|with|labeled|control_structure)_\w+")
_SEQUENCE = re.compile(r"statement_block|statements|statement_list|block|switch_case")
_NO_CODE = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""")


class Part(NamedTuple):
    """Some code that bears on a symbol."""

    nodes: tuple["SgNode", ...]
    fact: str = ""
    """What matters about it that its tokens do not say."""


class Reach(NamedTuple):
    parts: list[Part]
    """Their order matters."""
    in_functions: list[Part]
    """Changes that functions make. Moving a function changes nothing, so they have no order."""
    cut_off: list[range]
    """The lines, counted from 0, that may belong to the symbol though the parser left them out."""


def reach(source: Source, name: str) -> Reach:
    found = Reach([], [], [])
    symbols = source.named(name)
    for symbol in symbols:
        if symbols[1:] or symbol.is_value or source.language in _PREPROCESSED:
            found.parts.extend(_conditions(symbol.node))
        found.parts.extend(_directives(source, symbol))
        found.parts.extend(_modifiers(source, symbol))
        found.parts.extend(_unspoken(source, symbol))
        found.cut_off.extend(_cut_off(source, symbol))
    for symbol in {symbol.name: symbol for symbol in symbols}.values():
        for statement in changes(source, symbol):
            if any(contains(one.node, statement) for one in symbols):
                continue
            parts = [*_conditions(statement), Part((statement, *_trailing(statement)))]
            if function_around(statement):
                found.in_functions.extend(parts)
            else:
                earlier = [one for one in symbols if _start(one.node) < _start(statement)]
                found.parts.extend([*parts, Part((), f"after {len(earlier)}")])
    return found


def lines(source: Source, name: str) -> list[int]:
    """The numbers, from 0, of all the lines that are watched for a name."""
    found = reach(source, name)
    numbers = {number for span in found.cut_off for number in span}
    for symbol in source.named(name):
        numbers.update(range(symbol.first - 1, symbol.last))
    for part in (*found.parts, *found.in_functions):
        for node in part.nodes:
            end = node.range().end
            numbers.update(range(node.range().start.line, end.line + (end.column > 0)))
    return sorted(numbers)


def parse_error(source: Source, name: str) -> int | None:
    """The line, from 1, at which the parser lost its way in a symbol."""
    for symbol in source.named(name):
        for error in source.errors:
            if contains(symbol.node, error):
                return error.range().start.line + 1
        if _cut_off(source, symbol):
            return symbol.last
    return None


def _start(node: "SgNode") -> int:
    return node.range().start.index


def _descendants(node: "SgNode") -> Iterator["SgNode"]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.named_children())


def _conditions(node: "SgNode") -> Iterator[Part]:
    """The heads of the branches and loops around some code, up to its function."""
    function = function_around(node)
    for outer in node.ancestors():
        if outer == function:
            return
        if outer.kind().endswith("_modifier"):
            yield Part((outer,))
        elif outer.kind().startswith("preproc_") and _CONTROL.fullmatch(outer.kind()):
            condition = outer.field("condition") or outer.field("name")
            yield Part((condition,) if condition else (), outer.children()[0].text())
        elif _CONTROL.fullmatch(outer.kind()):
            before = [child for child in outer.children() if _start(child) < _start(node)]
            head = [c for c in before if not (contains(c, node) or _BODY.fullmatch(c.kind()))]
            yield Part(tuple(head))
        if outer.kind() in ("except_clause", "catch_clause") and not function:
            yield Part(tuple(outer.prev_all()))  # What is tried decides whether this runs.


def _trailing(node: "SgNode") -> list["SgNode"]:
    """The bodies of here-documents, and Kotlin's accessors, which follow what they belong to."""
    found = []
    for after in node.next_all():
        if after.kind() in ("heredoc_body", "getter", "setter"):
            found.append(after)
        elif "comment" not in after.kind():
            break
    return found


def _directives(source: Source, symbol: Symbol) -> Iterator[Part]:
    """The comments and pragmas that a compiler, a bundler or a framework obeys."""
    for part in _file_directives(source):
        if _start(part.nodes[0]) < _start(symbol.node):
            yield part
    comments = [one for one in _descendants(symbol.node) if "comment" in one.kind()]
    if source.language == "go":  # This directive names its symbol, and may stand anywhere.
        linked = f"//go:linkname {symbol.name} "
        comments += [one for one in source.root.children() if one.text().startswith(linked)]
    for node in (symbol.node, *symbol.node.ancestors()):
        is_own = node.range().start.line >= symbol.nodes[0].range().start.line
        if is_own or (node.kind().endswith("_declaration") and source.language == "go"):
            comments += _comments_before(node)
            after = node.next()
            if after and after.range().start.line == node.range().end.line:
                comments += [after] if "comment" in after.kind() else []
    for comment in comments:
        text = comment.text()
        is_annotation = source.language == "php" and _PHP_ANNOTATION.search(text)
        if is_annotation:
            yield Part((comment,), re.sub(r"\n\s*\*|\s", "", text[is_annotation.start() :]))
        elif _DIRECTIVE.search(text):
            yield Part((comment,), " ".join(text.split()))


def _comments_before(node: "SgNode") -> Iterator["SgNode"]:
    before = node.prev()
    while before and ("comment" in before.kind() or not before.text().strip()):
        yield before
        before = before.prev()


@lru_cache(maxsize=8)
def _file_directives(source: Source) -> list[Part]:
    """The directives that hold for all the code after them."""
    found = []
    waiting = list(reversed(source.root.named_children()))
    while waiting:
        node = waiting.pop()
        if "comment" in node.kind():
            if _FILE_COMMENT.search(node.text()):
                found.append(Part((node,), " ".join(node.text().split())))
        elif _FILE_STATEMENT.match(node.text()):
            found.append(Part((node,)))
        elif source.language in _PREPROCESSED and role_of(node.kind()) != "function":
            waiting += reversed(node.named_children())
    return found


def _modifiers(source: Source, symbol: Symbol) -> Iterator[Part]:
    """What modifies a definition from outside its own node."""
    node, language = symbol.node, source.language
    name = symbol.name.rpartition(".")[2]
    trailing = [one for one in _trailing(node) if one not in symbol.nodes]
    if trailing:
        yield Part(tuple(trailing))
    if language == "ruby":
        yield from _ruby_modifiers(node, name)
    elif language == "rust":
        yield from _outer_attributes(node)
    elif language == "kotlin":
        before = node.prev()
        if before and before.text().startswith("@") and not role_of(before.kind()):
            yield Part((before,))
    elif language in ("c", "cpp"):
        yield from _c_modifiers(source, node, name)
    elif language == "python" and symbol.is_value and "." not in symbol.name:
        for star in source.root.find_all(kind="wildcard_import"):
            if _start(star) > _start(node):
                yield Part(tuple(star.ancestors()[:1]))
    is_counted = (
        node.kind() in ("enum_variant", "property_identifier") and node.text().isidentifier()
    )
    if is_counted:
        yield Part(tuple(one for one in node.prev_all() if one.is_named()))


def _outer_attributes(node: "SgNode") -> Iterator[Part]:
    """The heads and attributes of the `impl` and the modules around a Rust item."""
    for outer in node.ancestors():
        if outer.kind() not in ("impl_item", "mod_item", "foreign_mod_item"):
            continue
        bounds = [
            one for one in outer.children() if one.kind() in ("type_parameters", "where_clause")
        ]
        for head in filter(None, (outer.field("trait"), *bounds)):
            yield Part((head,))
        for before in outer.prev_all():
            if before.kind() == "attribute_item":
                yield Part((before,))
            elif "comment" not in before.kind():
                break


def _ruby_modifiers(node: "SgNode", name: str) -> Iterator[Part]:
    parent = node.parent()
    if parent and parent.kind() == "argument_list":  # `private def f`
        yield Part(tuple(parent.ancestors()[:1]))
    before = node.prev()
    if before and re.match(r"sig\s*(\{|do\b)", before.text()):
        yield Part((before,))
    sections = [one for one in node.prev_all() if one.text() in _RUBY_VISIBILITY]
    if sections and role_of(node.kind()) == "function":
        yield Part((sections[0],))
    for after in node.next_all():
        method = after.field("method") if after.kind() == "call" else None
        is_named = re.search(rf"[:'\"]{re.escape(name)}(?!\w)", after.text()) if method else None
        if method and is_named and _RUBY_MODIFIER.fullmatch(method.text()):
            yield Part((after,))


def _c_modifiers(source: Source, node: "SgNode", name: str) -> Iterator[Part]:
    sections = [one for one in node.prev_all() if one.kind() == "access_specifier"]
    if sections:
        yield Part((sections[0],))
    for outer in node.ancestors():
        if outer.kind() == "linkage_specification":
            yield Part(tuple(outer.children()[:2]))
    value = node.field("value")
    if node.kind() == "preproc_def" and value and value.text().lstrip().startswith("("):
        yield Part((), "takes no arguments")
    for call in source.root.find_all(kind="preproc_call"):
        if re.match(rf"#\s*undef\s+{re.escape(name)}\b", call.text()):
            yield from [*_conditions(call), Part((call,))]
    for prototype in source.prototypes:
        is_own = prototype.name.rpartition(".")[2] == name
        if is_own and re.search(r"=|\[\[|__attribute|__declspec|\bstatic\b", prototype.node.text()):
            yield Part((prototype.node,))


def _unspoken(source: Source, symbol: Symbol) -> Iterator[Part]:
    """The places where a semicolon matters, in a language whose tokens leave them out."""
    if source.language not in OPTIONAL_SEMICOLONS:
        return
    for node in _descendants(symbol.node):
        if _HAS_BODY.fullmatch(node.kind()):
            code = [child for child in node.children() if "comment" not in child.kind()]
            places = [str(n) for n, child in enumerate(code) if child.text() == ";"]
            if places:
                yield Part((node,), f"empty at {' '.join(places)}")
        elif _SEQUENCE.fullmatch(node.kind()):
            code = [one for one in node.named_children() if "comment" not in one.kind()]
            for statement in code[1:]:
                # Without the end of the statement before it, this one would continue that.
                if statement.text()[:1] in tuple("([{`+-*/&<"):
                    yield Part((statement,), "starts a statement")


def _cut_off(source: Source, symbol: Symbol) -> list[range]:
    """In a file with errors, the lines around a symbol that its brackets or indents give it."""
    if not source.errors:
        return []
    code = _bare_lines(source)
    first, last = symbol.node.range().start.line, symbol.last
    margin = _indent(code[first])
    depth = sum(map(_opened, code[first:last]))
    end = last
    for number in range(last, len(code)):
        line = code[number].strip()
        if not line or (depth <= 0 and re.match(r"#|\w+:$", line)):
            continue
        is_inside = _indent(code[number]) > margin
        is_bracket = _indent(code[number]) == margin and line[0] in "{})]"
        # A `}` at the margin of a whole symbol closes something around it.
        if not (depth > 0 or is_inside or (is_bracket and (end > last or line[0] == "{"))):
            break
        depth += _opened(line)
        end = number + 1
    start = symbol.first - 1
    error_lines = {error.range().end.line for error in source.errors}
    while start - 1 in error_lines and not code[start - 1].rstrip().endswith((";", "}")):
        start -= 1
    return [span for span in (range(start, symbol.first - 1), range(last, end)) if span]


@lru_cache(maxsize=8)
def _bare_lines(source: Source) -> list[str]:
    """The file's lines without comments and the content of strings, where brackets mean nothing."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n") if found[0].startswith("/") else '""'

    return _NO_CODE.sub(blank, source.text).split("\n")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _opened(line: str) -> int:
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
