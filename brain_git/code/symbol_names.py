"""The names of symbols: their one spelling, and those that a node of a syntax tree defines."""

import re
from typing import TYPE_CHECKING

from brain_git.code.syntax import is_bare_namespace, role_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_NAME = re.compile(r"[\w$#~]+([.:\\]+[\w$#~]+)*")


def dotted(name: str) -> str:
    """A name however its language spells it: `A::f`, `A#f`, `(*A).f` and `A<T>.f()` are `A.f`."""
    name, operator, sign = name.strip().partition("operator")
    name = re.sub(r"<.*>(?=::|\.|$)|\[\w[^\]]*\]|^\(\*?|\)(?=\.)|\(\)$", "", name)
    name = re.sub(r"::|->|\\|(?<=\w)#|\.prototype\.", ".", name)
    return "".join((name + operator + sign).split()).lstrip(".")


def last_name(name: str) -> str:
    """A dotted name without the names of what it is inside."""
    return name.rpartition(".")[2]


def defined_by(node: "SgNode", language: str) -> list[str]:
    """The names that a node defines."""
    kind = node.kind()
    only_mentions_a_type = kind.endswith("_specifier") and not node.field("body")
    if role_of(kind) == "lambda" or only_mentions_a_type or is_bare_namespace(node):
        return []
    declarators = node.field_children("declarator")
    if declarators and language in ("c", "cpp"):
        return [dotted(_declared(declarator)) for declarator in declarators]
    target = node.field("left") or node.field("key") or node.field("property")
    if target:
        return _assigned(target, language)
    if kind == "indexer_declaration":
        return ["this"]
    if kind in ("operator_declaration", "conversion_operator_declaration"):
        sign = node.field("operator") or node.field("type")
        return [f"operator{sign.text()}" if sign else "this"]
    if kind == "secondary_constructor":
        return ["constructor"]
    return _written_names(node, language)


def _written_names(node: "SgNode", language: str) -> list[str]:
    """The names that a definition spells out, without quotes. A Go method's follows its type."""
    labelled = [name.text() for name in node.field_children("name") if name.is_named()]
    if language == "swift" and role_of(node.kind()) != "value":
        # Its grammar also labels a return type as a name, and leaves the keyword `init` unnamed.
        labelled = [name.text() for name in node.field_children("name")[:1]]
    names = labelled or _unlabelled(node)
    receiver = node.field("receiver")
    if receiver and language == "go":
        return _method_names(receiver, names)
    names = [name.strip("'\"`") for name in names]
    if language == "php":
        names = [name.removeprefix("$") for name in names]
    prefix = "~" if node.kind() == "destructor_declaration" else ""
    return [prefix + dotted(name) for name in names]


def _method_names(receiver: "SgNode", names: list[str]) -> list[str]:
    """A Go method's names, each after the type of its receiver."""
    qualified = []
    for parameter in receiver.named_children():
        owner = parameter.field("type")
        if owner:
            qualified += [f"{type_name(owner)}.{name}" for name in names]
    return qualified


def _unlabelled(node: "SgNode") -> list[str]:
    """The name that a node defines, in a grammar that does not label it: Kotlin's, and PHP's."""
    if node.is_leaf():
        return [node.text()]
    for child in node.named_children():
        if child.kind() in ("simple_identifier", "type_identifier", "name"):
            return [] if child == node.field("type") else [child.text()]
        if child.kind() == "variable_declaration" and node.kind() == "property_declaration":
            return _unlabelled(child)
    return []


def _declared(declarator: "SgNode") -> str:
    """The name at the heart of a C declarator such as `*A::f(void)`."""
    while declarator.kind().endswith("_declarator") and declarator.named_children():
        declarator = declarator.field("declarator") or declarator.named_children()[-1]
    return re.sub(r"(?<!operator)\(.*", "", declarator.text(), flags=re.S)


def _assigned(target: "SgNode", language: str) -> list[str]:
    """The names that the left side of an assignment defines."""
    if target.kind() in ("pattern_list", "tuple_pattern", "left_assignment_list"):
        return [part.text() for part in target.named_children() if part.text().isidentifier()]
    text = target.text().strip("'\"")
    if target.kind() == "type":
        text = text.partition("[")[0]
    if not _NAME.fullmatch(text) or (language == "python" and "." in text):
        return []
    return [dotted(re.sub(r"^(module\.)?exports\.", "", text))]


def type_name(node: "SgNode") -> str:
    """`S`, from `*S[T]` or `&'a mut m::S<T>`."""
    words = re.findall(r"\w+", re.split(r"(?<=\w)[<\[]", node.text())[0])
    return str(words[-1]) if words else "impl"
