"""The nodes that belong to a definition, such as its decorators and its `export`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from brain_git.code.syntax import is_comment

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_WRAPPER = re.compile(r"decorated_definition|export_statement|(template|ambient)_declaration")
_GROUP = re.compile(r"(lexical|variable|field|constant|const|var|type|property)_declaration")
_LEADING = re.compile(r"attribute_item|decorator|.*comment")
_COUNTED = ("const_spec", "enumerator", "enum_member_declaration")


def extent(node: "SgNode") -> tuple["SgNode", ...]:
    """A definition with all that belongs to it, such as its decorators, `export` and `const`."""
    nodes = [node]
    if _is_counted(node):
        earlier_members = [one for one in reversed(node.prev_all()) if one.is_named()]
        nodes = earlier_members + nodes
    outer = node
    for parent in node.ancestors():
        is_around = _WRAPPER.fullmatch(parent.kind()) or _GROUP.fullmatch(parent.kind())
        is_c_type = outer.kind().endswith("_specifier")  # A `struct`, `class`, `union` or `enum`.
        if is_c_type and parent.kind() == "template_declaration":
            nodes = [parent]
        if is_c_type or not is_around:
            break
        nodes = [*_before_first(parent, outer.kind()), *nodes]
        outer = parent
    nodes = _attributes_before(outer) + nodes
    after = node.next()
    if after and after.kind() in ("heredoc_body", "getter", "setter"):
        nodes.append(after)
    return tuple(nodes)


def _is_counted(node: "SgNode") -> bool:
    """Whether a node is a member of an enum whose value is its place in the list."""
    return node.kind() in _COUNTED and not re.search(r"=(?!.*\biota\b)", node.text())


def _attributes_before(node: "SgNode") -> list["SgNode"]:
    """The decorators and attributes just above a node, without the comments among them."""
    attributes: list[SgNode] = []
    before = node.prev()
    while before and _LEADING.fullmatch(before.kind()):
        if not is_comment(before):
            attributes.insert(0, before)
        before = before.prev()
    return attributes


def _before_first(parent: "SgNode", kind: str) -> Iterator["SgNode"]:
    """The children before the first of a kind: what `a` and `b` share in `const a = 1, b = 2`."""
    for child in parent.children():
        if child.kind() == kind or child.kind() == "(":
            return
        yield child
