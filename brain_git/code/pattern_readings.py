"""Turning a code pattern into rules for ast-grep, in one language.

Parsed alone, a fragment may be taken for something else, and then matches nothing without an
error: `strcpy($$$)` is a type to C's parser. So a pattern is parsed within some code. A reading
counts only if it has no syntax error, and matches the pattern's own text.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from brain_git.code.pattern_spellings import CALL, spellings
from brain_git.code.symbols import ParsedFile
from brain_git.code.syntax import is_comment, start_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

WILDCARD = re.compile(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$[A-Z_][A-Z0-9_]*(?!\w)")
PHP_GLOBAL = re.compile(r"\$(_(?:GET|POST|REQUEST|COOKIE|FILES|SERVER|SESSION|ENV)|GLOBALS)\b")
"""Variables that look like wildcards."""

_STAND_IN = "µ"
"""A letter that takes the place of a wildcard's `$`, so that any parser reads it as a name."""
_HOLE = "…"
_SCRIPT = ["x = …", "…", "try {} …", "x = {…}", "class C {…}", "… class C {}", "x = <a … />"]
_C = ["void f() { x = …; }", "void f() { …; }", "…;", "…\n"]
_JAVA = [
    "class C { void f() { x = …; } }",
    "class C { void f() { …; } }",
    "class C { void f() { try {} … } }",
    "…;",
    "…",
    "class C { … }",
    "class C { …; }",
    "… class C {}",
]
_CONTEXTS = {
    "python": ["…", "try: pass\n…", "…\ndef f(): pass", "{…}", "f(…)"],
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "go": ["func f() { x = … }", "func f() { … }", "…\n", "var x = T{…}"],
    "rust": ["fn f() { x = …; }", "fn f() { …; }", "…", "… fn f() {}", "fn f() { T { … } }"],
    "java": _JAVA,
    "kotlin": ["…\n", "fun f() { try {} … }", "… class C"],
    "c": _C,
    "cpp": [*_C, "void f() { try {} … }"],
    "csharp": _JAVA,
    "ruby": ["begin\n…\nend", "…", "f(…)"],
    "php": ["<?php …;", "<?php …", "<?php class C { … }", "<?php try {} …", "<?php [ … ];"],
}
"""Where a pattern may stand. The first place in which it is valid decides what it is."""

_SCRIPT_VALUES = "variable_declarator assignment_pattern object_assignment_pattern"
_TYPED_VALUES = f"{_SCRIPT_VALUES} public_field_definition required_parameter enum_assignment"
_VALUE_KINDS = {
    "python": "assignment keyword_argument default_parameter typed_default_parameter",
    "javascript": f"{_SCRIPT_VALUES} field_definition jsx_attribute",
    "typescript": _TYPED_VALUES,
    "tsx": f"{_TYPED_VALUES} jsx_attribute",
    "go": "const_spec var_spec short_var_declaration",
    "rust": "let_declaration const_item static_item",
    "java": "variable_declarator element_value_pair",
    "kotlin": "property_declaration value_argument class_parameter",
    "c": "init_declarator enumerator",
    "cpp": "init_declarator enumerator field_declaration",
    "csharp": "variable_declarator property_declaration parameter",
    "ruby": "optional_parameter",
    "php": "const_element property_element simple_parameter",
}
"""The kinds of node that `NAME = VALUE` stands for, whatever types and modifiers they have."""
_PAIR_KINDS = {
    **dict.fromkeys(["python", "javascript", "typescript", "tsx"], "pair"),
    "ruby": "pair keyword_parameter",
    "go": "keyed_element",
    "rust": "field_initializer",
    "csharp": "argument",
    "php": "argument",
}
"""The same for `NAME: VALUE`."""
_SETTING = re.compile(r"(?P<name>\$?\w+)\s*(?P<sign>=(?![=>~])|:(?![:=]))\s*(?P<value>.+)", re.S)
_WORD = re.compile(r"[\w.]+")
_STATEMENT_LISTS = ("statement_list", "statements", "body_statement")


class PatternReading(NamedTuple):
    """One shape of code that a pattern stands for."""

    kind: str
    """The kind of node that it can match."""
    rule: dict[str, Any]

    def matches(self, node: "SgNode") -> bool:
        return node.matches(**self.rule)


@cache
def readings(code: str, language: str) -> list[PatternReading]:
    """All that a pattern stands for in a language. Empty if it is not valid there."""
    code = code.rstrip("; \n")
    found: list[PatternReading | None] = [*_settings(code, language)]
    if _first_reading(code, language):
        found += [_first_reading(spelling, language) for spelling in spellings(code, language)]
    if _CONTEXTS[language] is _SCRIPT and re.match(r"(async )?function\b|class\b", code):
        found.append(_reading(code, _HOLE, language))  # As a declaration, and not only as a value.
    if language == "python":
        found.append(_call_of_generator(code))
    if language == "go":
        found.append(_grouped_import(code))
    return [reading for reading in found if reading]


@cache
def _first_reading(code: str, language: str) -> PatternReading | None:
    """The pattern as it reads in the first place where it is valid."""
    for context in _CONTEXTS[language]:
        reading = _reading(code, context, language)
        if reading:
            return reading
    return None


def _reading(code: str, context: str, language: str) -> PatternReading | None:
    """The pattern as it reads in one place, if it is one valid piece of code there."""
    before, _, after = context.partition(_HOLE)
    example = _example(code, language)
    source = ParsedFile(before + example + after, language)
    if not all(map(_is_harmless, source.errors)):
        return None
    node = _node_of(source.root, len(before), example)
    if not node or is_comment(node) or node.kind() in _STATEMENT_LISTS:
        return None
    if _STAND_IN not in code and _has_partial_wildcard(node):
        return None
    rule: dict[str, Any] = {"pattern": {"context": before + code + after, "selector": node.kind()}}
    if language == "php":
        rule["all"] = [_has_variable(name) for name in PHP_GLOBAL.findall(code)]
    reading = PatternReading(node.kind(), rule)
    try:
        matches_itself = reading.matches(node)
    except RuntimeError:  # ast-grep cannot make a pattern of it.
        return None
    return reading if matches_itself else None


def _example(code: str, language: str) -> str:
    """Code that the pattern must match: itself, with a name in the place of each wildcard."""

    def name(wildcard: re.Match[str]) -> str:
        if language == "php" and PHP_GLOBAL.fullmatch(wildcard[0]):
            return wildcard[0]
        return wildcard[0].replace("$", _STAND_IN)

    return WILDCARD.sub(name, code)


def _is_harmless(error: "SgNode") -> bool:
    """Whether a syntax error is only a wildcard that stands for statements or members."""
    return error.kind() == ";" or bool(re.fullmatch(_STAND_IN * 3 + r"\w*", error.text()))


def _has_partial_wildcard(node: "SgNode") -> bool:
    """Whether a wildcard is only a part of a name or a string, where ast-grep does not see it."""
    tokens = [token.text() for token in node.find_all(regex=_STAND_IN) if token.is_leaf()]
    return not all(WILDCARD.fullmatch(token.replace(_STAND_IN, "$")) for token in tokens)


def _node_of(root: "SgNode", start: int, text: str) -> "SgNode | None":
    """The innermost node that starts at a place and has this text, with or without an ending."""
    found = None
    waiting = root.named_children()
    while waiting:
        node = waiting.pop()
        if start_of(node) == start and node.text().rstrip("; \n") == text:
            found = node
        if start_of(node) <= start:
            waiting += node.named_children()
    return found


def _has_variable(name: str) -> dict[str, Any]:
    """The rule that a node has this variable of PHP, which ast-grep takes for a wildcard."""
    return {"has": {"kind": "variable_name", "regex": rf"^\${name}$", "stopBy": "end"}}


def _call_of_generator(code: str) -> PatternReading | None:
    """`f(x for x in y)` for Python's `f($$$)`. Such a call has no list of arguments."""
    call = CALL.fullmatch(code)
    if not call or not WILDCARD.fullmatch(call["arguments"]):
        return None
    if not _first_reading(call["callee"], "python"):
        return None
    callee = {"has": {"field": "function", "pattern": call["callee"]}}
    generator = {"has": {"field": "arguments", "kind": "generator_expression"}}
    return PatternReading("call", {"kind": "call", "all": [callee, generator]})


def _grouped_import(code: str) -> PatternReading | None:
    """One line of Go's `import (...)`, for `import "PATH"`."""
    imported = re.fullmatch(r'import +("[\w./-]+")', code)
    if not imported:
        return None
    path = {"field": "path", "regex": f"^{re.escape(imported[1])}$"}
    group = {"kind": "import_spec_list"}
    return PatternReading("import_spec", {"kind": "import_spec", "has": path, "inside": group})


def _settings(code: str, language: str) -> list[PatternReading]:
    """The declarations, arguments and pairs that `NAME = VALUE` or `NAME: VALUE` stands for."""
    setting = _SETTING.fullmatch(code)
    if not setting or WILDCARD.fullmatch(setting["name"]):
        return []
    value = _value(setting["value"], language)
    if value is None:
        return []
    # The name may be quoted, a pointer's, or followed by its type.
    name = {"regex": rf"""^[*&'"]*{re.escape(setting["name"])}['"]?(\s*:[^=]*)?$"""}
    sign = {"regex": f"^:?{setting['sign']}$", "follows": {**name, "stopBy": "end"}}
    kinds = _VALUE_KINDS if setting["sign"] == "=" else _PAIR_KINDS
    value_after_sign = {"all": [value], "follows": sign}
    found = []
    for kind in kinds.get(language, "").split():
        found.append(PatternReading(kind, {"kind": kind, "has": value_after_sign}))
    if language in ("c", "cpp") and setting["sign"] == "=":
        found.append(_define(name, value))
    return found


def _define(name: dict[str, Any], value: dict[str, Any]) -> PatternReading:
    """C's `#define NAME VALUE`, from the rules for its name and its value."""
    parts = [{"has": {**name, "field": "name"}}, {"has": {"all": [value], "field": "value"}}]
    return PatternReading("preproc_def", {"kind": "preproc_def", "all": parts})


def _value(code: str, language: str) -> dict[str, Any] | None:
    """The rule for the value in a setting. None if it is not valid in the language."""
    if WILDCARD.fullmatch(code):
        return {"regex": "."}
    if _WORD.fullmatch(code):
        return {"regex": rf"^{re.escape(code)}\s*$"}
    found = [_first_reading(spelling, language) for spelling in spellings(code, language)]
    rules = [reading.rule for reading in found if reading]
    if not rules:
        return None
    if language == "go":  # Its grammar puts another node around a value.
        wrappers = [{"kind": "expression_list"}, {"kind": "literal_element"}]
        wrapped = {"has": {"any": rules, "nthChild": 1}, "any": wrappers}
        return {"any": [*rules, wrapped]}
    if language in ("javascript", "tsx") and code.startswith("{"):
        in_braces = _value(code[1:-1], language) or rules[0]
        rules.append({"kind": "jsx_expression", "has": in_braces})
    return {"any": rules}
