"""The functions, methods, classes, types and constants that a source file defines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import TYPE_CHECKING

from brain_git.code import rereading
from brain_git.code.symbol_extent import extent
from brain_git.code.symbol_names import defined_by, dotted, last_name, type_name
from brain_git.code.syntax import Role, is_bare_namespace, last_line, role_of, start_of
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
    "swift": "swift",
}
_INTERPRETERS = {b"python": "python", b"node": "javascript", b"ruby": "ruby", b"php": "php"}

_HEADING = re.compile(r"file_scoped_namespace_declaration|package_(declaration|header|clause)")
_SPACE = re.compile(r".*(name|identifier)")


@dataclass
class Symbol:
    """One definition in a source file."""

    name: str
    """With the names of what it is inside, joined by dots: `Option.consume_value`."""
    node: "SgNode"

    @cached_property
    def nodes(self) -> tuple["SgNode", ...]:
        """The definition's node, with those that belong to it, such as its decorators.

        They are found on request, since a member of a long enum has all that come before it.
        """
        return extent(self.node)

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
        """Its last line, counted from 1."""
        return last_line(self.nodes[-1])


class ParsedFile:
    """A parsed file. Of one with syntax errors, it has what the parser could make out."""

    def __init__(self, text: str, language: str, *, is_reread: bool = False) -> None:
        from ast_grep_py import SgRoot

        self._is_reread = is_reread
        self.text = text
        self.language = language
        self.root = SgRoot(text, language).root()

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The definitions, in the file's order. A prototype counts only if its body is missing."""
        defined = {symbol.name for symbol in self._declared if not _is_prototype(symbol)}
        return [one for one in self._declared if not (one.name in defined and _is_prototype(one))]

    @cached_property
    def _declared(self) -> list[Symbol]:
        return list(_walk(self.root, self.language, with_actions=self._is_reread))

    @cached_property
    def prototypes(self) -> list[Symbol]:
        """The C functions that are declared without a body."""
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
        return self.reading_of(name)._named(name)

    def reading_of(self, name: str) -> "ParsedFile":
        """The parse that defines a name: this one, or else a second that sees past macros.

        This one comes first, since pages store digests of what it found.
        """
        if self._named(name) or not self._reread:
            return self
        other = self._reread.reading_of(name)
        return other if other._named(name) else self

    @cached_property
    def _reread(self) -> "ParsedFile | None":
        """The file without the macros that hide definitions, and with the actions of stores."""
        text = rereading.without_macros(self.text, self.language, self.root)
        may_have_actions = self.language in ("javascript", "typescript", "tsx")
        if text != self.text or (may_have_actions and not self._is_reread):
            return ParsedFile(text, self.language, is_reread=True)
        return None

    def _named(self, name: str) -> list[Symbol]:
        """The definitions of a name in this reading."""
        if self.language == "php":
            name = name.replace("$", "")
        name = dotted(name)
        namesakes = self._by_last_name.get(last_name(name), [])
        exact = [symbol for symbol in namesakes if symbol.name == name]
        if exact:
            return exact
        inner = [symbol for symbol in namesakes if symbol.name.endswith(f".{name}")]
        if inner:
            return inner
        in_full = [symbol for symbol in namesakes if self._in_full(symbol).endswith(f".{name}")]
        if in_full:
            return in_full
        return [symbol for symbol in namesakes if _with_receiver(symbol).endswith(f".{name}")]

    def _in_full(self, symbol: Symbol) -> str:
        """`.NAMESPACE.NAME`, with the namespace or package that a line above the symbol sets."""
        namespace = ""
        for node in self.root.named_children():
            is_heading = is_bare_namespace(node) or _HEADING.fullmatch(node.kind())
            if is_heading and start_of(node) < start_of(symbol.nodes[0]):
                names = [one for one in node.named_children() if _SPACE.fullmatch(one.kind())]
                namespace = "".join(dotted(name.text()) for name in names)
        return f".{namespace}.{symbol.name}"

    @cached_property
    def _by_last_name(self) -> dict[str, list[Symbol]]:
        """The symbols by the last part of their names."""
        namesakes = defaultdict(list)
        for symbol in self.symbols:
            namesakes[last_name(symbol.name)].append(symbol)
        return namesakes


@lru_cache(maxsize=8)
def parse(path: str, data: bytes) -> ParsedFile | None:
    """Parse a source file. None if its language has no parser here, or it is too large."""
    language = language_of(path, data)
    is_component = path.lower().endswith(".vue")
    if not (language or is_component) or len(data) > MAX_BYTES:
        return None
    text = clean(_decoded(data))
    if not language:
        text, language = rereading.scripts(text)
    if _is_too_complex(text):
        return None
    return ParsedFile(text, language)


def names(path: str, data: bytes) -> set[str]:
    """The names of all that a file defines. Empty if it cannot be parsed."""
    source = parse(path, data)
    if not source:
        return set()
    return {symbol.name for symbol in source.symbols}


def language_of(path: str, data: bytes) -> str | None:
    """ast-grep's name for a file's language, by the ending of its name or else its `#!` line."""
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    for language, endings in _ENDINGS.items():
        if dot and ending.lower() in endings.split():
            return language
    shebang = re.match(rb"#!.*\b(python|node|ruby|php)", data)
    return _INTERPRETERS[shebang[1]] if shebang else None


def _decoded(data: bytes) -> str:
    """A file's text: UTF-16 if it has that byte order mark, else UTF-8, or failing that Latin-1."""
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _is_too_complex(text: str) -> bool:
    """Whether a text has too many tokens, which cost memory, or levels, which cost time."""
    tokens_over_limit = islice(_TOKEN.finditer(text), MAX_TOKENS, None)
    if len(text) > MAX_TOKENS and any(tokens_over_limit):
        return True
    steps = (_STEPS[bracket] for bracket in re.findall(r"[()\[\]{}]", text))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))


def _walk(root: "SgNode", language: str, *, with_actions: bool) -> Iterator[Symbol]:
    """Every symbol of a file, each before those inside it. Local variables are left out.

    An action is a function that is the value of a key, in an object that some function makes.
    """
    waiting = [(node, "", False) for node in reversed(root.named_children())]
    while waiting:
        node, scope, is_local = waiting.pop()
        role = _role_in_context(node)
        if role == "opaque":
            continue
        is_local_variable = is_local and role == "value"
        if with_actions and _is_action(node):
            is_local_variable = False
        names = []
        if role and not is_local_variable:
            names = defined_by(node, language)
        for name in names:
            yield Symbol(scope + name, node)
        scope += _scope_opened(node, names)
        if role in ("function", "lambda"):
            is_local = True
        elif role == "type" and names:
            is_local = False
        waiting += [(child, scope, is_local) for child in reversed(node.named_children())]


def _scope_opened(node: "SgNode", names: list[str]) -> str:
    """The `Name.` that a node with these names puts before the symbols inside it, if any."""
    if node.kind() == "impl_item":
        implemented = node.field("type")
        if implemented:
            return type_name(implemented) + "."
    if names and node.kind() not in ("declaration", "field_declaration", "type_definition"):
        return names[0] + "."
    return ""


def _role_in_context(node: "SgNode") -> Role | None:
    """What a node defines, also where its kind alone does not tell."""
    if _is_function_value(node):
        return "function"
    if node.kind() == "property_identifier" and _is_enum_member(node):
        return "value"
    return role_of(node.kind())


def _is_function_value(node: "SgNode") -> bool:
    """Whether a node gives a variable a function as its value: `const f = () => 1`."""
    value = node.field("value") if node.kind() == "variable_declarator" else None
    return value is not None and role_of(value.kind()) == "lambda"


def _is_action(node: "SgNode") -> bool:
    """Whether a node gives a key a function as its value: `add: () => 1`."""
    value = node.field("value") if node.kind() == "pair" else None
    return value is not None and role_of(value.kind()) == "lambda"


def _with_receiver(symbol: Symbol) -> str:
    """`.OUTER.TYPE.NAME` for a Kotlin extension of a type. Empty for any other symbol."""
    outer, _, name = f".{symbol.name}".rpartition(".")
    for child in symbol.node.named_children():
        if child.kind() == "receiver_type":
            return f"{outer}.{type_name(child)}.{name}"
    return ""


def _is_enum_member(node: "SgNode") -> bool:
    parent = node.parent()
    return parent is not None and parent.kind() == "enum_body"


def _is_prototype(symbol: Symbol) -> bool:
    """Whether a symbol is a C function that is declared without a body."""
    node = symbol.node
    if node.kind() != "declaration" or not node.text().endswith(");"):
        return False
    return symbol.nodes[-1].kind() == "declaration"
