"""The statements outside a symbol's definition that change it: `+=`, `.append()` and the like.

Only the symbol's own file is read, and names are matched without types. In doubt, it counts.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from brain_git.code.symbol_names import last_name
from brain_git.code.symbols import ParsedFile, Symbol
from brain_git.code.syntax import contains, role_of, start_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# The kinds of node that matter, in all the grammars at once.
_NAME = re.compile(r".*(identifier|identifier_pattern)|name|constant|(\w+_)?variable(_name)?")
_MEMBER = re.compile(
    r"attribute|(member|selector|field|navigation|member_access|scoped_property_access)_expression"
    r"|field_access|(scoped|qualified)_identifier|scope_resolution|navigation_suffix"
    r"|directly_assignable_expression"
)
_ELEMENT = re.compile(
    r"subscript|(subscript|index|indexing|element_access|slice|non_null)_expression"
    r"|array_access|element_reference"
)
_CALL = re.compile(r"call|.*(call|invocation)_expression|method_invocation")
_AROUND = re.compile(
    r"(expression|pattern|left_assignment)_list|(tuple|list|array|object|pair|rest|list_splat)_pattern"
    r"|(parenthesized|tuple|pointer|unary|await|try|as)_expression"
    r"|list_literal|variable_name|await"
)
_ASSIGNMENT = re.compile(r".*assignment.*|named_expression|for(_in)?_statement|field_initializer")
_STEP = re.compile(r"(inc|dec|delete|unset)_statement|as_pattern_target|undef")
_STEP_SIGN = re.compile(r"(\+\+|--|delete\b|&|ref\b|out\b).*|.*(\+\+|--)", re.DOTALL)
_SIGNED = re.compile(r"(\w*unary|update|prefix|postfix|pointer|reference)_expression|argument")
_ARGUMENTS = re.compile(r"(value_)?arguments?|argument_list|call_suffix")
_STATEMENTS = re.compile(
    r"expression_statement|(\w+_)?statements?|program|source_file|module|(\w+_)?(block|body)"
    r"|then|else|begin|\w+_modifier"
)
_BLOCK = re.compile(r"(\w+_)?block|compound_statement|statements|for_statement")
_DECLARATION = re.compile(
    r"\w*parameter\w*|(variable|init)_declarator|(let|short_var|variable)_declaration"
    r"|var_spec|declaration"
)
_CLOSURE = re.compile(r"lambda(_expression|_literal)?|func_literal|closure_expression")

_CHANGING_VERB = re.compile(
    r"(_|array_|fetch_|heap|mem|strn?|try_?)?"
    r"(sn?printf|add|append|assign|clear|compute|concat|copy|cpy|cat|define"
    r"|del|delete|discard|drain|emplace|enqueue|erase|extend|fill|freeze|increment|decrement"
    r"|insert|merge|offer|pop|prepend|push|put|register|remove|replace|reset|resize|retain"
    r"|reverse|set|shift|shuffle|sort|splice|store|swap|truncate|unshift|update|write).*|.*!",
    re.IGNORECASE,
)
_LIBRARY_FUNCTION = re.compile(r"(([A-Z]\w*|std|heapq|random|sort|slices|maps|atomic)[.:]+)?\w+")
_OWN = ("self", "this", "cls", "$this", "static", "Self")
_GLOBAL = ("exports", "module.exports", "globalThis", "window", "global", "crate", "super")
_ASSIGNING_DECLARES = ("python", "php", "ruby")


def changes(source: ParsedFile, symbol: Symbol) -> Iterator["SgNode"]:
    """The statements that change a symbol, in the file's order."""
    mentions = source.mentions(last_name(symbol.name))
    for mention in mentions:
        if not _NAME.fullmatch(mention.kind()) or contains(symbol.node, mention):
            continue
        reference = _reference(mention)
        statement = _statement(source, symbol, reference)
        if statement and _means(source, symbol, reference, mentions):
            yield statement


def function_around(node: "SgNode") -> "SgNode | None":
    """The innermost function or closure that a node is in."""
    for outer in node.ancestors():
        if role_of(outer.kind()) in ("function", "lambda") or _CLOSURE.fullmatch(outer.kind()):
            return outer
    return None


def _reference(mention: "SgNode") -> "SgNode":
    """A name with what qualifies it: `self.limit` for `limit`."""
    node = mention
    for outer in mention.ancestors():
        is_member = _MEMBER.fullmatch(outer.kind()) or outer.kind() == "variable_name"
        is_ruby_member = outer.field("receiver") and outer.field("method") == node
        if not (is_member or is_ruby_member) or outer.range().end.index != node.range().end.index:
            break
        node = outer
    return node


def _statement(source: ParsedFile, symbol: Symbol, reference: "SgNode") -> "SgNode | None":
    """The code that changes what a reference names. None if it is only read there."""
    node = reference
    for outer in reference.ancestors():
        if _is_written(source, outer, node):
            return _with_call(outer)
        if _SIGNED.fullmatch(outer.kind()) and _STEP_SIGN.fullmatch(outer.text()):
            is_change = symbol.is_value or outer.text().startswith("delete")
            return _with_call(outer) if is_change else None
        if _CALL.fullmatch(outer.kind()):
            has_receiver = outer.field("receiver") or outer.field("object")
            if node == reference and not has_receiver:
                return None  # The symbol itself is called.
            if _may_change(outer, symbol, is_argument=bool(_ARGUMENTS.fullmatch(node.kind()))):
                return _whole_call(outer)
        if not _passes_on(outer, node, symbol):
            return None
        node = outer
    return None


def _passes_on(outer: "SgNode", node: "SgNode", symbol: Symbol) -> bool:
    """Whether a change to `outer` may change the symbol that its child `node` leads to."""
    kind = outer.kind()
    is_first = outer.named_children()[0] == node
    if _CALL.fullmatch(kind) or _MEMBER.fullmatch(kind) or _ELEMENT.fullmatch(kind):
        return is_first
    if not _ARGUMENTS.fullmatch(kind):
        return bool(_AROUND.fullmatch(kind))
    if _CALL.fullmatch(node.kind()):
        return False
    # A function that changes an argument, such as `setattr`, takes it first.
    return is_first or (symbol.is_value and _runs_at_start(outer))


def _may_change(call: "SgNode", symbol: Symbol, *, is_argument: bool) -> bool:
    """Whether a call on a symbol, or with it, is named as a change or made only for its effect."""
    at_start = _runs_at_start(call)
    # `heappush(x, 1)` changes its argument, and `others.push(x)` does not.
    is_aimed = not is_argument or _LIBRARY_FUNCTION.fullmatch(call.text().partition("(")[0])
    if is_aimed and _CHANGING_VERB.fullmatch(_verb(call)):
        return symbol.is_value or at_start
    return at_start and _is_statement(call) and (symbol.is_value or not is_argument)


def _runs_at_start(node: "SgNode") -> bool:
    """Whether code is outside all functions but Go's `init`."""
    function = function_around(node)
    if not function:
        return True
    name = function.field("name")
    return name is not None and name.text() == "init"


def _is_written(source: ParsedFile, outer: "SgNode", node: "SgNode") -> bool:
    """Whether `outer` gives its child `node` another value, or takes it away."""
    kind = outer.kind()
    if _STEP.fullmatch(kind):
        return True
    if source.language == "python" and kind in ("dotted_name", "aliased_import"):
        return True
    if (outer.field("left") or outer.named_children()[0]) != node:
        return False
    if kind in ("binary", "additive_expression", "binary_expression"):
        return outer.children()[1].text() == "<<" and _is_statement(outer)
    return bool(_ASSIGNMENT.fullmatch(kind))


def _with_call(node: "SgNode") -> "SgNode":
    """`f(&x, 1)` for `&x`, and likewise the whole of an import or of `with a as x`."""
    for outer in node.ancestors():
        kind = outer.kind()
        if not (_ARGUMENTS.fullmatch(kind) or _CALL.fullmatch(kind) or _is_binding(kind)):
            break
        node = outer
    return node


def _is_binding(kind: str) -> bool:
    """Whether a kind of node is an import, an `as` or Ruby's binary expression."""
    return "import" in kind or kind in ("as_pattern", "binary")


def _whole_call(call: "SgNode") -> "SgNode":
    """A call with those that are chained to it."""
    for outer in call.ancestors():
        if not (_MEMBER.fullmatch(outer.kind()) or _CALL.fullmatch(outer.kind())):
            break
        call = outer
    return call


def _verb(call: "SgNode") -> str:
    """The last name of what a call calls."""
    callee = call.field("method") or call.field("name") or call.named_children()[0]
    return str(re.split(r"[.:>]", callee.text())[-1].strip())


def _is_statement(node: "SgNode") -> bool:
    """Whether an expression stands alone, so that nothing uses its value."""
    parent = node.parent()
    if not parent or parent.kind() == "return_statement":
        return False
    is_chained = parent.field("left") == node and parent.children()[1].text() == "<<"
    if is_chained or parent.kind() in ("await", "await_expression"):
        return _is_statement(parent)
    return bool(_STATEMENTS.fullmatch(parent.kind()))


def _means(
    source: ParsedFile, symbol: Symbol, reference: "SgNode", mentions: list["SgNode"]
) -> bool:
    """Whether a reference may be to this symbol, and not to another of its name."""
    owner, _, name = symbol.name.rpartition(".")
    qualifier = reference.text().removesuffix(name).rstrip("$@.:->? \n")
    if not qualifier and _is_local(source, symbol, reference, mentions):
        return False
    if not owner:
        return not qualifier or qualifier in _GLOBAL
    if qualifier and qualifier not in _OWN:
        names = re.split(r"\.|::|->", qualifier)
        return names[-1] in owner.split(".") or not _is_imported(source, names[0])
    types = [one for one in source.symbols if role_of(one.node.kind()) == "type"]
    types_around = [one.name for one in types if contains(one.node, reference)]
    if types_around:
        return owner in types_around
    if qualifier:
        return True
    # In these languages a bare name outside a class is never one of its members.
    return source.language not in ("python", "javascript", "typescript", "tsx")


def _is_imported(source: ParsedFile, name: str) -> bool:
    """Whether a name comes from another file, as `sys` does in `sys.stderr`."""
    for mention in source.mentions(name):
        if any("import" in outer.kind() for outer in mention.ancestors()):
            return True
    return False


def _is_local(source: ParsedFile, symbol: Symbol, use: "SgNode", mentions: list["SgNode"]) -> bool:
    """Whether a parameter or a local variable hides the symbol at this use of its name."""
    function = function_around(use)
    if not function or contains(function, symbol.node):
        return False
    nearby = [mention for mention in mentions if contains(function, mention)]
    if any(map(_is_declared_global, nearby)):
        return False
    for mention in nearby:
        if start_of(mention) > start_of(use) or not _declares(source, mention):
            continue
        if source.language in _ASSIGNING_DECLARES:
            return True  # There, a variable belongs to its whole function.
        if contains(_block_around(mention) or function, use):
            return True
    return False


def _block_around(node: "SgNode") -> "SgNode | None":
    """The innermost block that holds a node, if any does."""
    for outer in node.ancestors():
        if _BLOCK.fullmatch(outer.kind()):
            return outer
    return None


def _is_declared_global(mention: "SgNode") -> bool:
    """Whether a name stands in a `global` or `nonlocal` statement."""
    kinds = {outer.kind() for outer in mention.ancestors()[:2]}
    return bool(kinds & {"global_statement", "nonlocal_statement", "global_declaration"})


def _declares(source: ParsedFile, mention: "SgNode") -> bool:
    """Whether a mention of a name declares a variable or a parameter."""
    node = mention
    parent = node.parent()
    if parent and parent.kind() in ("expression_list", "variable_name"):
        node = parent
        parent = node.parent()
    if not parent or node in (parent.field("value"), parent.field("right")):
        return False
    if source.language in _ASSIGNING_DECLARES and _ASSIGNMENT.fullmatch(parent.kind()):
        return node.kind() in ("identifier", "variable_name")
    is_named = parent.field("name") or parent.kind() != "variable_declarator"
    return bool(_DECLARATION.fullmatch(parent.kind()) and is_named)
