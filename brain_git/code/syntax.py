"""Nodes of a syntax tree, in any of the grammars: where one is, and what its kind defines."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# The kinds of node that matter, in all the grammars at once.
_FUNCTION = re.compile(
    r"(generator_)?function_(definition|declaration|item|signature|signature_item)"
    r"|(abstract_|singleton_)?method(_definition|_declaration|_signature|_elem)?"
    r"|(compact_)?(constructor|destructor)_declaration|secondary_constructor"
    r"|(conversion_)?operator_declaration|indexer_declaration|local_function_statement"
    r"|annotation_type_element_declaration|macro_definition|preproc_function_def"
    r"|(de)?init_declaration|protocol_function_declaration"
)
_TYPE = re.compile(
    r"(abstract_)?class(_definition|_declaration)?|module|internal_module|namespace_definition"
    r"|(interface|enum|record|struct|trait|object|annotation_type|namespace|delegate)_declaration"
    r"|(struct|enum|union|trait|type|mod)_item|(class|struct|union|enum)_specifier"
    r"|type_alias(_declaration|_statement)?|type_spec|alias_declaration|associated_type"
    r"|concept_definition|type_definition|(protocol|typealias)_declaration"
)
_VALUE = re.compile(
    r"assignment(_expression)?|variable_declarator|(const|var)_spec|(const|static)_item|pair"
    r"|(public_)?field_definition|property_(declaration|signature|element)|const_element"
    r"|enum(erator|_constant|_entry|_case|_variant|_assignment|_member_declaration)"
    r"|(field_)?declaration|preproc_def|event_declaration"
)
_LAMBDA = re.compile(r"arrow_function|function_expression|generator_function")
_OPAQUE = re.compile(r".*(string|comment|parameters|parameter_list|import).*")

Role = Literal["function", "type", "value", "lambda", "opaque"]
"""What a node defines. Nothing within an opaque one, such as a string, is a symbol."""

_ROLES: dict[Role, re.Pattern[str]] = {
    "function": _FUNCTION,
    "type": _TYPE,
    "value": _VALUE,
    "lambda": _LAMBDA,
    "opaque": _OPAQUE,
}


@lru_cache(maxsize=1024)
def role_of(kind: str) -> Role | None:
    """What a kind of node defines, in any of the grammars."""
    for role, kinds in _ROLES.items():
        if kinds.fullmatch(kind):
            return role
    return None


def is_bare_namespace(node: "SgNode") -> bool:
    """Whether a node is a `namespace A;`, which has no body."""
    return node.kind() == "namespace_definition" and not node.field("body")


def start_of(node: "SgNode") -> int:
    """The place in the file's text at which a node starts."""
    return node.range().start.index


def last_line(node: "SgNode") -> int:
    """The last line, counted from 1, that has any of a node's text."""
    end = node.range().end
    return end.line + 1 if end.column else end.line


def contains(outer: "SgNode", inner: "SgNode") -> bool:
    """Whether one node's text lies within another's."""
    starts_inside = start_of(outer) <= start_of(inner)
    return starts_inside and inner.range().end.index <= outer.range().end.index


def is_comment(node: "SgNode") -> bool:
    """Whether a node is a comment of any kind."""
    return "comment" in node.kind()
