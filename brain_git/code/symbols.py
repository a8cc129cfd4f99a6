"""The functions, methods, classes, types and constants that a source file defines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Literal

from brain_git.code import rereading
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
_WRAPPER = re.compile(r"decorated_definition|export_statement|(template|ambient)_declaration")
_GROUP = re.compile(r"(lexical|variable|field|constant|const|var|type|property)_declaration")
_LEADING = re.compile(r"attribute_item|decorator|.*comment")
_HEADING = re.compile(r"file_scoped_namespace_declaration|package_(declaration|header|clause)")
_SPACE = re.compile(r".*(name|identifier)")
_COUNTED = ("const_spec", "enumerator", "enum_member_declaration")
_NAME = re.compile(r"[\w$#~]+([.:\\]+[\w$#~]+)*")

Role = Literal["function", "type", "value", "lambda", "opaque"]
"""What a node defines. Nothing within an opaque one, such as a string, is a symbol."""

_ROLES: dict[Role, re.Pattern[str]] = {
    "function": _FUNCTION,
    "type": _TYPE,
    "value": _VALUE,
    "lambda": _LAMBDA,
    "opaque": _OPAQUE,
}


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
        """Its last line, counted from 1."""
        return last_line(self.nodes[-1])


class Source:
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

    def reading_of(self, name: str) -> "Source":
        """This reading of the file or, if only that defines a name, one that looks harder.

        Pages store digests of what a name means, so a name that is found here must stay as it is.
        """
        if self._named(name) or not self._reread:
            return self
        other = self._reread.reading_of(name)
        return other if other._named(name) else self

    @cached_property
    def _reread(self) -> "Source | None":
        """The file without the macros that hide definitions, and with the actions of stores."""
        text = rereading.without_macros(self.text, self.language, self.root)
        may_have_actions = self.language in ("javascript", "typescript", "tsx")
        if text != self.text or (may_have_actions and not self._is_reread):
            return Source(text, self.language, is_reread=True)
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
            is_heading = _is_bare_namespace(node) or _HEADING.fullmatch(node.kind())
            if is_heading and start_of(node) < start_of(symbol.nodes[0]):
                names = [one for one in node.named_children() if _SPACE.fullmatch(one.kind())]
                namespace = "".join(dotted(name.text()) for name in names)
        return f".{namespace}.{symbol.name}"

    @cached_property
    def _by_last_name(self) -> dict[str, list[Symbol]]:
        namesakes = defaultdict(list)
        for symbol in self.symbols:
            namesakes[last_name(symbol.name)].append(symbol)
        return namesakes


@lru_cache(maxsize=8)
def parse(path: str, data: bytes) -> Source | None:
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
    return Source(text, language)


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


def dotted(name: str) -> str:
    """A name however its language spells it: `A::f`, `A#f`, `(*A).f` and `A<T>.f()` are `A.f`."""
    name, operator, sign = name.strip().partition("operator")
    name = re.sub(r"<.*>(?=::|\.|$)|\[\w[^\]]*\]|^\(\*?|\)(?=\.)|\(\)$", "", name)
    name = re.sub(r"::|->|\\|(?<=\w)#|\.prototype\.", ".", name)
    return "".join((name + operator + sign).split()).lstrip(".")


def last_name(name: str) -> str:
    """A dotted name without the names of what it is inside."""
    return name.rpartition(".")[2]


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
    return "comment" in node.kind()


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
            names = _names(node, language)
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
            return _type_name(implemented) + "."
    if names and node.kind() not in ("declaration", "field_declaration", "type_definition"):
        return names[0] + "."
    return ""


@lru_cache(maxsize=1024)
def role_of(kind: str) -> Role | None:
    """What a kind of node defines, in any of the grammars."""
    for role, kinds in _ROLES.items():
        if kinds.fullmatch(kind):
            return role
    return None


def _role_in_context(node: "SgNode") -> Role | None:
    """What a node defines, also where its kind alone does not tell."""
    if _is_function_value(node):
        return "function"
    if node.kind() == "property_identifier" and _is_enum_member(node):
        return "value"
    return role_of(node.kind())


def _is_bare_namespace(node: "SgNode") -> bool:
    """Whether a node is a `namespace A;`, which has no body."""
    return node.kind() == "namespace_definition" and not node.field("body")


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
            return f"{outer}.{_type_name(child)}.{name}"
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


def _names(node: "SgNode", language: str) -> list[str]:
    """The names that a node defines."""
    kind = node.kind()
    only_mentions_a_type = kind.endswith("_specifier") and not node.field("body")
    if role_of(kind) == "lambda" or only_mentions_a_type or _is_bare_namespace(node):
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
            qualified += [f"{_type_name(owner)}.{name}" for name in names]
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


def _type_name(node: "SgNode") -> str:
    """`S`, from `*S[T]` or `&'a mut m::S<T>`."""
    words = re.findall(r"\w+", re.split(r"(?<=\w)[<\[]", node.text())[0])
    return str(words[-1]) if words else "impl"


def _extent(node: "SgNode") -> tuple["SgNode", ...]:
    """A definition with all that belongs to it, such as its decorators, `export` and `const`."""
    nodes = [node]
    if _is_counted(node):
        earlier_members = [one for one in reversed(node.prev_all()) if one.is_named()]
        nodes = earlier_members + nodes
    outer = node
    for parent in node.ancestors():
        is_around = _WRAPPER.fullmatch(parent.kind()) or _GROUP.fullmatch(parent.kind())
        if not is_around or outer.kind().endswith("_specifier"):
            if parent.kind() == "template_declaration":
                nodes = [parent]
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
