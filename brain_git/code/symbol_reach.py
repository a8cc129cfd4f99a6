"""What decides a symbol's meaning, beside the tokens of its definition.

That is the later changes to it, the conditions around it, directives, the ends of statements that
cannot be left out, and the code that a confused parser has cut off.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from brain_git.code.symbol_changes import changes, function_around
from brain_git.code.symbol_cutoff import lines_cut_off
from brain_git.code.symbol_names import last_name
from brain_git.code.symbols import ParsedFile, Symbol
from brain_git.code.syntax import contains, is_comment, last_line, role_of, start_of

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
_TELLING_PROTOTYPE = re.compile(r"=|\[\[|__attribute|__declspec|\bstatic\b")
"""What a prototype may say that the definition need not repeat: defaults, attributes, linkage."""
_CONTROL = re.compile(
    r"(if|elif|else|else_if|for|for_in|foreach|while|with|try|except|catch|switch|match|case|when)"
    r"(_statement|_clause|_expression|_entry|_arm)?|unless|elsif|(switch|expression)_case"
    r"|preproc_(if|el)\w*"
)
_BODY = re.compile(r"(\w+_)?(block|body|statement|definition|declaration|comment)|then|preproc_\w+")
_HAS_BODY = re.compile(r"(for|while|if|else|do|with|labeled|control_structure)_\w+")
_SEQUENCE = re.compile(r"statement_block|statements|statement_list|block|switch_case")


class ReachedCode(NamedTuple):
    """Some code that bears on a symbol."""

    nodes: tuple["SgNode", ...]
    fact: str = ""
    """What matters about it that its tokens do not say."""


class SymbolReach(NamedTuple):
    """What bears on a symbol from outside its definitions."""

    parts: list[ReachedCode]
    """Their order matters."""
    in_functions: list[ReachedCode]
    """Changes that functions make. Moving a function changes nothing, so they have no order."""
    cut_off: list[range]
    """The lines, counted from 0, that may belong to the symbol though the parser left them out."""


def reach(source: ParsedFile, name: str) -> SymbolReach:
    """All the code outside a name's definitions that bears on what it means."""
    source = source.reading_of(name)
    parts: list[ReachedCode] = []
    in_functions: list[ReachedCode] = []
    cut_off: list[range] = []
    definitions = source.named(name)
    for symbol in definitions:
        if len(definitions) > 1 or symbol.is_value or source.language in _PREPROCESSED:
            parts += _conditions(symbol.node)
        parts += _directives(source, symbol)
        parts += _modifiers(source, symbol)
        parts += _meaningful_semicolons(source, symbol)
        cut_off += lines_cut_off(source, symbol)
    for statement in _outside_changes(source, definitions):
        change = [*_conditions(statement), ReachedCode((statement, *_trailing(statement)))]
        if function_around(statement):
            in_functions += change
        else:
            earlier = [one for one in definitions if start_of(one.node) < start_of(statement)]
            parts += [*change, ReachedCode((), f"after {len(earlier)}")]
    return SymbolReach(parts, in_functions, cut_off)


def _outside_changes(source: ParsedFile, definitions: list[Symbol]) -> Iterator["SgNode"]:
    """The statements that change these symbols, and are not within any of them."""
    last_by_name = {symbol.name: symbol for symbol in definitions}
    for symbol in last_by_name.values():
        for statement in changes(source, symbol):
            if not any(contains(one.node, statement) for one in definitions):
                yield statement


def lines(source: ParsedFile, name: str) -> list[int]:
    """The numbers, from 0, of all the lines that are watched for a name."""
    around = reach(source, name)
    numbers: set[int] = set()
    numbers.update(*around.cut_off)
    for symbol in source.named(name):
        numbers.update(range(symbol.first - 1, symbol.last))
    for part in (*around.parts, *around.in_functions):
        for node in part.nodes:
            numbers.update(range(node.range().start.line, last_line(node)))
    return sorted(numbers)


def parse_error(source: ParsedFile, name: str) -> int | None:
    """The line, from 1, at which the parser lost its way in a symbol."""
    source = source.reading_of(name)
    for symbol in source.named(name):
        for error in source.errors:
            if contains(symbol.node, error):
                return error.range().start.line + 1
        if lines_cut_off(source, symbol):
            return symbol.last
    return None


def _descendants(node: "SgNode") -> Iterator["SgNode"]:
    """A node and all the named nodes within it, in the file's order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.named_children())


def _conditions(node: "SgNode") -> Iterator[ReachedCode]:
    """The heads of the branches and loops around some code, up to its function."""
    function = function_around(node)
    for outer in node.ancestors():
        if outer == function:
            return
        if outer.kind().endswith("_modifier"):
            yield ReachedCode((outer,))
        elif outer.kind().startswith("preproc_") and _CONTROL.fullmatch(outer.kind()):
            condition = outer.field("condition") or outer.field("name")
            yield ReachedCode((condition,) if condition else (), outer.children()[0].text())
        elif _CONTROL.fullmatch(outer.kind()):
            yield ReachedCode(tuple(_head(outer, node)))
        if outer.kind() in ("except_clause", "catch_clause") and not function:
            yield ReachedCode(tuple(outer.prev_all()))  # What is tried decides whether this runs.


def _head(control: "SgNode", inside: "SgNode") -> Iterator["SgNode"]:
    """The keywords and conditions of a branch or a loop, up to a node inside it."""
    for child in control.children():
        is_body = contains(child, inside) or _BODY.fullmatch(child.kind())
        if start_of(child) < start_of(inside) and not is_body:
            yield child


def _trailing(node: "SgNode") -> Iterator["SgNode"]:
    """The bodies of here-documents, and Kotlin's accessors, which follow what they belong to."""
    for after in node.next_all():
        if after.kind() in ("heredoc_body", "getter", "setter"):
            yield after
        elif not is_comment(after):
            return


def _directives(source: ParsedFile, symbol: Symbol) -> Iterator[ReachedCode]:
    """The comments and pragmas that a compiler, a bundler or a framework obeys."""
    for part in _file_directives(source):
        if start_of(part.nodes[0]) < start_of(symbol.node):
            yield part
    for comment in _comments_of(source, symbol):
        text = comment.text()
        annotation = _PHP_ANNOTATION.search(text)
        if annotation and source.language == "php":
            yield ReachedCode((comment,), re.sub(r"\n\s*\*|\s", "", text[annotation.start() :]))
        elif _DIRECTIVE.search(text):
            yield ReachedCode((comment,), " ".join(text.split()))


def _comments_of(source: ParsedFile, symbol: Symbol) -> list["SgNode"]:
    """The comments within a definition, just above it, and at the end of its last line."""
    is_go = source.language == "go"
    comments = list(filter(is_comment, _descendants(symbol.node)))
    if is_go:  # This directive names its symbol, and may stand anywhere.
        linked = f"//go:linkname {symbol.name} "
        comments += [one for one in source.root.children() if one.text().startswith(linked)]
    for node in (symbol.node, *symbol.node.ancestors()):
        starts_with_symbol = node.range().start.line >= symbol.nodes[0].range().start.line
        is_go_group = is_go and node.kind().endswith("_declaration")
        if starts_with_symbol or is_go_group:
            comments += _comments_before(node)
            after = node.next()
            if after and is_comment(after) and after.range().start.line == node.range().end.line:
                comments.append(after)
    return comments


def _comments_before(node: "SgNode") -> Iterator["SgNode"]:
    """The comments and blank nodes just above a node, nearest first."""
    before = node.prev()
    while before and (is_comment(before) or not before.text().strip()):
        yield before
        before = before.prev()


@lru_cache(maxsize=8)
def _file_directives(source: ParsedFile) -> list[ReachedCode]:
    """The directives that hold for all the code after them."""
    found = []
    waiting = list(reversed(source.root.named_children()))
    while waiting:
        node = waiting.pop()
        if is_comment(node):
            if _FILE_COMMENT.search(node.text()):
                found.append(ReachedCode((node,), " ".join(node.text().split())))
        elif _FILE_STATEMENT.match(node.text()):
            found.append(ReachedCode((node,)))
        elif source.language in _PREPROCESSED and role_of(node.kind()) != "function":
            waiting += reversed(node.named_children())
    return found


def _modifiers(source: ParsedFile, symbol: Symbol) -> Iterator[ReachedCode]:
    """What modifies a definition from outside its own node."""
    node = symbol.node
    trailing = [one for one in _trailing(node) if one not in symbol.nodes]
    if trailing:
        yield ReachedCode(tuple(trailing))
    if source.language == "ruby":
        yield from _ruby_modifiers(node, last_name(symbol.name))
    elif source.language == "rust":
        yield from _outer_attributes(node)
    elif source.language == "kotlin":
        yield from _kotlin_annotation(node)
    elif source.language in ("c", "cpp"):
        yield from _c_modifiers(source, node, last_name(symbol.name))
    elif source.language == "python":
        yield from _later_star_imports(source, symbol)
    is_enum_member = node.kind() in ("enum_variant", "property_identifier")
    if is_enum_member and node.text().isidentifier():
        # It is given no value, so it is numbered by the members before it.
        yield ReachedCode(tuple(one for one in node.prev_all() if one.is_named()))


def _kotlin_annotation(node: "SgNode") -> Iterator[ReachedCode]:
    """An annotation that Kotlin's grammar has parsed apart from the definition below it."""
    before = node.prev()
    if before and before.text().startswith("@") and not role_of(before.kind()):
        yield ReachedCode((before,))


def _later_star_imports(source: ParsedFile, symbol: Symbol) -> Iterator[ReachedCode]:
    """Each `from x import *` below a module's variable, which may replace it."""
    if not symbol.is_value or "." in symbol.name:
        return
    for star in source.root.find_all(kind="wildcard_import"):
        if start_of(star) > start_of(symbol.node):
            yield ReachedCode(tuple(star.ancestors()[:1]))


def _outer_attributes(node: "SgNode") -> Iterator[ReachedCode]:
    """The heads and attributes of the `impl` and the modules around a Rust item."""
    for outer in node.ancestors():
        if outer.kind() not in ("impl_item", "mod_item", "foreign_mod_item"):
            continue
        trait = outer.field("trait")
        if trait:
            yield ReachedCode((trait,))
        for child in outer.children():
            if child.kind() in ("type_parameters", "where_clause"):
                yield ReachedCode((child,))
        for before in outer.prev_all():
            if before.kind() == "attribute_item":
                yield ReachedCode((before,))
            elif not is_comment(before):
                break


def _ruby_modifiers(node: "SgNode", name: str) -> Iterator[ReachedCode]:
    """The `private`, `sig`, `alias_method` and the like that apply to a Ruby definition."""
    parent = node.parent()
    if parent and parent.kind() == "argument_list":  # `private def f`
        yield ReachedCode(tuple(parent.ancestors()[:1]))
    before = node.prev()
    if before and re.match(r"sig\s*(\{|do\b)", before.text()):
        yield ReachedCode((before,))
    sections = [one for one in node.prev_all() if one.text() in _RUBY_VISIBILITY]
    if sections and role_of(node.kind()) == "function":
        yield ReachedCode((sections[0],))
    for after in node.next_all():
        method = after.field("method")
        if after.kind() != "call" or not method or not _RUBY_MODIFIER.fullmatch(method.text()):
            continue
        if re.search(rf"[:'\"]{re.escape(name)}(?!\w)", after.text()):
            yield ReachedCode((after,))


def _c_modifiers(source: ParsedFile, node: "SgNode", name: str) -> Iterator[ReachedCode]:
    """The `private:`, `extern "C"`, `#undef` and prototypes that apply to a C or C++ definition."""
    sections = [one for one in node.prev_all() if one.kind() == "access_specifier"]
    if sections:
        yield ReachedCode((sections[0],))
    for outer in node.ancestors():
        if outer.kind() == "linkage_specification":
            yield ReachedCode(tuple(outer.children()[:2]))
    value = node.field("value")
    if node.kind() == "preproc_def" and value and value.text().lstrip().startswith("("):
        yield ReachedCode((), "takes no arguments")
    for call in source.root.find_all(kind="preproc_call"):
        if re.match(rf"#\s*undef\s+{re.escape(name)}\b", call.text()):
            yield from [*_conditions(call), ReachedCode((call,))]
    for prototype in source.prototypes:
        if last_name(prototype.name) == name and _TELLING_PROTOTYPE.search(prototype.node.text()):
            yield ReachedCode((prototype.node,))


def _meaningful_semicolons(source: ParsedFile, symbol: Symbol) -> Iterator[ReachedCode]:
    """The places where a semicolon matters, in a language whose tokens leave them out."""
    if source.language not in OPTIONAL_SEMICOLONS:
        return
    for node in _descendants(symbol.node):
        if _HAS_BODY.fullmatch(node.kind()):
            code = [child for child in node.children() if not is_comment(child)]
            places = [str(n) for n, child in enumerate(code) if child.text() == ";"]
            if places:
                yield ReachedCode((node,), f"empty at {' '.join(places)}")
        elif _SEQUENCE.fullmatch(node.kind()):
            code = [one for one in node.named_children() if not is_comment(one)]
            for statement in code[1:]:
                # Without the end of the statement before it, this one would continue that.
                if statement.text().startswith(tuple("([{`+-*/&<")):
                    yield ReachedCode((statement,), "starts a statement")
