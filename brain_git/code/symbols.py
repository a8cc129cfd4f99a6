"""The functions, methods, classes, types and constants that a source file defines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import TYPE_CHECKING

from brain_git.formats.text import clean

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_BYTES = 5_000_000
MAX_TOKENS = 500_000
MAX_DEPTH = 500
"""A file with more bytes, more words and signs, or more open brackets has no symbols."""

_TOKEN = re.compile(r"\w+|\S")
_STEPS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}

_ENDINGS = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "c": "c",
    "cpp": "h cc cpp cxx c++ hh hpp hxx h++ ipp inl tpp",
    "csharp": "cs",
    "ruby": "rb rake gemspec",
    "php": "php phtml",
}
_LANGUAGES = {end: language for language, ends in _ENDINGS.items() for end in ends.split()}
_INTERPRETERS = {b"python": "python", b"node": "javascript", b"ruby": "ruby", b"php": "php"}

# The kinds of node that matter, in all the grammars at once.
_FUNCTION = re.compile(
    r"(generator_)?function_(definition|declaration|item|signature|signature_item)"
    r"|(abstract_|singleton_)?method(_definition|_declaration|_signature|_elem)?"
    r"|(compact_)?(constructor|destructor)_declaration|secondary_constructor"
    r"|(conversion_)?operator_declaration|indexer_declaration|local_function_statement"
    r"|annotation_type_element_declaration|macro_definition|preproc_function_def"
)
_TYPE = re.compile(
    r"(abstract_)?class(_definition|_declaration)?|module|internal_module|namespace_definition"
    r"|(interface|enum|record|struct|trait|object|annotation_type|namespace|delegate)_declaration"
    r"|(struct|enum|union|trait|type|mod)_item|(class|struct|union|enum)_specifier"
    r"|type_alias(_declaration|_statement)?|type_spec|alias_declaration|associated_type"
    r"|concept_definition|type_definition"
)
_VALUE = re.compile(
    r"assignment(_expression)?|variable_declarator|(const|var)_spec|(const|static)_item|pair"
    r"|(public_)?field_definition|property_(declaration|signature|element)|const_element"
    r"|enum(erator|_constant|_entry|_case|_variant|_assignment|_member_declaration)"
    r"|(field_)?declaration|preproc_def|event_declaration"
)
_LAMBDA = re.compile(r"arrow_function|function_expression|generator_function")
_OPAQUE = re.compile(r".*(string|comment|parameters|parameter_list|import).*")
_WRAPPER = re.compile(r"decorated_definition|export_statement|(template|ambient)_declaration")
_GROUP = re.compile(r"(lexical|variable|field|constant|const|var|type|property)_declaration")
_LEADING = re.compile(r"attribute_item|decorator|.*comment")
_HEADING = re.compile(r"file_scoped_namespace_declaration|package_(declaration|header|clause)")
_SPACE = re.compile(r".*(name|identifier)")
_COUNTED = ("const_spec", "enumerator", "enum_member_declaration")
_NAME = re.compile(r"[\w$#~]+([.:\\]+[\w$#~]+)*")


@dataclass
class Symbol:
    name: str
    """With the names of what it is inside, joined by dots: `Option.consume_value`."""
    node: "SgNode"

    @cached_property
    def nodes(self) -> tuple["SgNode", ...]:
        """Found on request, since a member of a long enum has all that come before it."""
        return _extent(self.node)

    @property
    def is_value(self) -> bool:
        """Whether it is a variable, a field or a constant, and no function or type."""
        return role_of(self.node.kind()) == "value" and not _is_function_value(self.node)

    @property
    def first(self) -> int:
        """Its first line, counted from 1. Decorators and attributes are inside."""
        return self.nodes[0].range().start.line + 1

    @property
    def last(self) -> int:
        end = self.nodes[-1].range().end
        return end.line + (end.column > 0)


class Source:
    """A parsed file. Of one with syntax errors, it has what the parser could make out."""

    def __init__(self, text: str, language: str) -> None:
        from ast_grep_py import SgRoot

        self.text, self.language = text, language
        self.root = SgRoot(text, language).root()

    @cached_property
    def symbols(self) -> list[Symbol]:
        """In the file's order, each before those inside it."""
        found = self._declared
        defined = {symbol.name for symbol in found if not _is_prototype(symbol)}
        return [s for s in found if not (s.name in defined and _is_prototype(s))]

    @cached_property
    def _declared(self) -> list[Symbol]:
        return list(_walk(self.root, self.language))

    @cached_property
    def prototypes(self) -> list[Symbol]:
        return list(filter(_is_prototype, self._declared))

    @cached_property
    def errors(self) -> list["SgNode"]:
        """What the parser could not place, and the empty tokens that it made up to go on."""
        empty = [node for node in self.root.find_all(regex=r"\A\z") if node.is_leaf()]
        made_up = [node for node in empty if not node.is_named() or "identifier" in node.kind()]
        return [*self.root.find_all(kind="ERROR"), *made_up]

    def mentions(self, word: str) -> list["SgNode"]:
        """The tokens that spell a name, also as Ruby's `@name`."""
        if not re.fullmatch(r"[\w$#]+", word):
            return []
        found = self.root.find_all(regex=rf"\A@*{re.escape(word)}\z")
        return [node for node in found if node.is_leaf()]

    @property
    def has_errors(self) -> bool:
        return self.root.find(kind="ERROR") is not None

    def named(self, name: str) -> list[Symbol]:
        """Every definition of a name, so overloads too. The outer names may be left out."""
        name = dotted(name.replace("$", "") if self.language == "php" else name)
        alike = self._by_last_name.get(name.rpartition(".")[2], [])
        exact = [symbol for symbol in alike if symbol.name == name]
        inner = [symbol for symbol in alike if symbol.name.endswith(f".{name}")]
        return exact or inner or [s for s in alike if self._in_full(s).endswith(f".{name}")]

    def _in_full(self, symbol: Symbol) -> str:
        """Its name after a dot and the namespace or package that a line above it has declared."""
        space = ""
        for node in self.root.named_children():
            is_bare = node.kind() == "namespace_definition" and not node.field("body")
            if (is_bare or _HEADING.fullmatch(node.kind())) and (
                node.range().start.index < symbol.nodes[0].range().start.index
            ):
                names = (one for one in node.named_children() if _SPACE.fullmatch(one.kind()))
                space = "".join(dotted(one.text()) for one in names)
        return f".{space}.{symbol.name}"

    @cached_property
    def _by_last_name(self) -> dict[str, list[Symbol]]:
        found = defaultdict(list)
        for symbol in self.symbols:
            found[symbol.name.rpartition(".")[2]].append(symbol)
        return found


@lru_cache(maxsize=8)
def parse(path: str, data: bytes) -> Source | None:
    """None for a language that has no parser here, and for a file that is too large."""
    name = path.rpartition("/")[2]
    language = _LANGUAGES.get(name.rpartition(".")[2].lower()) if "." in name else None
    if not language and (shebang := re.match(rb"#!.*\b(python|node|ruby|php)", data)):
        language = _INTERPRETERS[shebang[1]]
    if not language or len(data) > MAX_BYTES:
        return None
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return None if _is_too_complex(text) else Source(clean(text), language)


def _is_too_complex(text: str) -> bool:
    """A syntax tree takes memory for each token, and reading it takes time for each level."""
    if len(text) > MAX_TOKENS and any(islice(_TOKEN.finditer(text), MAX_TOKENS, None)):
        return True
    steps = (_STEPS[bracket] for bracket in re.findall(r"[()\[\]{}]", text))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))


def dotted(name: str) -> str:
    """A name however its language spells it: `A::f`, `A#f`, `(*A).f` and `A<T>.f()` are `A.f`."""
    name, operator, sign = name.strip().partition("operator")
    name = re.sub(r"<.*>(?=::|\.|$)|\[\w[^\]]*\]|^\(\*?|\)(?=\.)|\(\)$", "", name)
    name = re.sub(r"::|->|\\|(?<=\w)#|\.prototype\.", ".", name)
    return "".join((name + operator + sign).split()).lstrip(".")


def last_name(name: str) -> str:
    """A dotted name without the names of what it is inside."""
    return name.rpartition(".")[2]


def _walk(root: "SgNode", language: str) -> Iterator[Symbol]:
    waiting = [(node, "", False) for node in reversed(root.named_children())]
    while waiting:
        node, scope, is_local = waiting.pop()
        role = role_of(node.kind())
        if role == "opaque":
            continue
        if role == "value" and _is_function_value(node):
            role = "function"
        elif node.kind() == "property_identifier" and _is_enum_member(node):
            role = "value"
        names = _names(node, language) if role and not (is_local and role == "value") else []
        yield from (Symbol(scope + name, node) for name in names)
        if node.kind() == "impl_item" and (implemented := node.field("type")):
            scope += _type_name(implemented) + "."
        elif names and node.kind() not in ("declaration", "field_declaration", "type_definition"):
            scope += names[0] + "."
        is_local = is_local or role in ("function", "lambda")
        is_local = is_local and not (role == "type" and names)
        waiting += [(child, scope, is_local) for child in reversed(node.named_children())]


@lru_cache(maxsize=1024)
def role_of(kind: str) -> str | None:
    """What a kind of node defines, in any of the grammars."""
    roles = {
        "function": _FUNCTION,
        "type": _TYPE,
        "value": _VALUE,
        "lambda": _LAMBDA,
        "opaque": _OPAQUE,
    }
    return next((role for role, kinds in roles.items() if kinds.fullmatch(kind)), None)


def _is_function_value(node: "SgNode") -> bool:
    value = node.field("value") if node.kind() == "variable_declarator" else None
    return value is not None and role_of(value.kind()) == "lambda"


def _is_enum_member(node: "SgNode") -> bool:
    parent = node.parent()
    return parent is not None and parent.kind() == "enum_body"


def _is_prototype(symbol: Symbol) -> bool:
    node = symbol.node
    if node.kind() != "declaration" or not node.text().endswith(");"):
        return False
    return symbol.nodes[-1].kind() == "declaration"


def _names(node: "SgNode", language: str) -> list[str]:
    """The names that a node defines."""
    kind = node.kind()
    if role_of(kind) == "lambda" or (kind.endswith("_specifier") and not node.field("body")):
        return []
    if kind == "namespace_definition" and not node.field("body"):
        return []
    if language in ("c", "cpp") and (declarators := node.field_children("declarator")):
        return [dotted(_declared(declarator)) for declarator in declarators]
    if target := node.field("left") or node.field("key") or node.field("property"):
        return _assigned(target, language)
    if kind in ("operator_declaration", "conversion_operator_declaration", "indexer_declaration"):
        sign = node.field("operator") or node.field("type")
        return ["this" if kind == "indexer_declaration" or not sign else f"operator{sign.text()}"]
    if kind == "secondary_constructor":
        return ["constructor"]
    names = [name.text() for name in node.field_children("name") if name.is_named()]
    names = names or _unlabelled(node)
    if language == "go" and (receiver := node.field("receiver")):
        owners = [one.field("type") for one in receiver.named_children()]
        return [f"{_type_name(owner)}.{name}" for owner in owners if owner for name in names]
    prefix = "~" if kind == "destructor_declaration" else ""
    return [
        prefix + dotted(name.strip("'\"`").removeprefix("$" * (language == "php")))
        for name in names
    ]


def _unlabelled(node: "SgNode") -> list[str]:
    """Kotlin's grammar, and some of PHP's, do not say which child is the name."""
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
    if target.kind() in ("pattern_list", "tuple_pattern", "left_assignment_list"):
        return [part.text() for part in target.named_children() if part.text().isidentifier()]
    text = target.text().strip("'\"")
    if target.kind() == "type":
        text = text.partition("[")[0]
    if not _NAME.fullmatch(text) or (language == "python" and "." in text):
        return []
    return [dotted(re.sub(r"^(module\.)?exports\.", "", text))]


def _type_name(node: "SgNode") -> str:
    """`S`, from `*S[T]` or `&'a mut m::S<T>`."""
    words = re.findall(r"\w+", re.split(r"(?<=\w)[<\[]", node.text())[0])
    return str(words[-1]) if words else "impl"


def _extent(node: "SgNode") -> tuple["SgNode", ...]:
    """A definition with all that belongs to it, such as its decorators, `export` and `const`."""
    nodes, outer = [node], node
    if node.kind() in _COUNTED and not re.search(r"=(?!.*\biota\b)", node.text()):
        # Its value is its place in the list.
        nodes = [*(one for one in reversed(node.prev_all()) if one.is_named()), node]
    while (parent := outer.parent()) and not outer.kind().endswith("_specifier"):
        if not (_WRAPPER.fullmatch(parent.kind()) or _GROUP.fullmatch(parent.kind())):
            break
        nodes, outer = [*_before_first(parent, outer.kind()), *nodes], parent
    if (parent := outer.parent()) and parent.kind() == "template_declaration":
        nodes = [parent]
    while (before := outer.prev()) and _LEADING.fullmatch(before.kind()):
        outer = before
        if "comment" not in before.kind():
            nodes.insert(0, before)
    if (after := node.next()) and after.kind() in ("heredoc_body", "getter", "setter"):
        nodes.append(after)
    return tuple(nodes)


def _before_first(parent: "SgNode", kind: str) -> Iterator["SgNode"]:
    """What `a` and `b` share in `const a = 1, b = 2`."""
    for child in parent.children():
        if child.kind() == kind or child.kind() == "(":
            return
        yield child
