"""The symbols and scripts that one file defines, and what became of one that it lost."""

import json
import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from brain_git.formats.mentions import Kind, Name

_MAKEFILE = r"(?i)(?:gnu)?makefile(?:\..*)?|.*\.(?:mk|mak)"
_RULE = r"(?m)^([^\s#:=][^#:=\n]*+)::?(?![:=]).*(?:\n\t.*)*"
_KEYWORD = (
    r"(?m)^[ \t]*+(?:\w++ ){0,3}?"
    r"(?:(?:class|const|defp?|enum|fn|func|function|interface|message|protocol|struct|sub) (\w++)"
    r"|(\w++)\(\) *\{).*"
)
_UNPARSED = r".*\.(?:astro|bash|dart|exs?|lua|p[lm]|proto|scala|sh|svelte|zig|zsh)"
_ALIKE = 0.6
_WORDS_COMPARED = 300


class Definition(NamedTuple):
    line: int
    text: str


Definitions = dict[Name, Definition]


def kind_in(path: str) -> Kind:
    """The kind of name that a file can define."""
    file_name = posixpath.basename(path)
    if file_name == "package.json":
        return "npm"
    return "make" if re.fullmatch(_MAKEFILE, file_name) else "symbol"


def read(path: str, text: str) -> Definitions:
    """What a file defines. A Python file also defines its module."""
    kind = kind_in(path)
    if kind == "npm":
        found = _scripts(text)
    elif kind == "make":
        found = _targets(text)
    elif re.fullmatch(_UNPARSED, path):
        found = _after_keywords(text)
    else:
        found = _symbols(path, text)
    return {Name(kind, word): definition for word, definition in found}


def new_name(name: Name, old: Definitions, new: Definitions) -> str | None:
    """The new definition that reads most like a lost one, if any comes near."""
    lost = _words(old[name], name)
    best = None
    best_score = _ALIKE
    for other in sorted(new.keys() - old.keys()):
        score = SequenceMatcher(None, lost, _words(new[other], other), autojunk=False).ratio()
        if score > best_score:
            best = other.text
            best_score = score
    return best


def _words(definition: Definition, name: Name) -> list[str]:
    """The first words of a definition, with its own name made anonymous."""
    text = re.sub(rf"\b{re.escape(name.text)}\b", "_", definition.text)
    return re.findall(r"\w+", text)[:_WORDS_COMPARED]


def _at(text: str, offset: int, body: str) -> Definition:
    """The definition with this body that starts at an offset in a file's text."""
    return Definition(text.count("\n", 0, offset) + 1, body)


def _scripts(text: str) -> Iterator[tuple[str, Definition]]:
    """The scripts of a `package.json`. One that is not valid JSON is taken to have all its keys."""
    try:
        scripts = dict(json.loads(text).get("scripts", {}))
    except (ValueError, TypeError, AttributeError, RecursionError):
        scripts = dict.fromkeys(re.findall(r'"([^"\n]++)"\s*+:', text), "")
    section = _offset_of_key(text, "scripts", 0)
    for script, command in scripts.items():
        offset = _offset_of_key(text, script, section)
        yield script, _at(text, offset, str(command))


def _offset_of_key(text: str, key: str, start: int) -> int:
    """Where a JSON text first has a key, from `start` on. 0 if it is not found as spelled."""
    return max(text.find(f'"{key}"', start), 0)


def _targets(text: str) -> Iterator[tuple[str, Definition]]:
    """The targets of a makefile's rules."""
    for rule in re.finditer(_RULE, text):
        for target in rule[1].split():
            yield target, _at(text, rule.start(), rule[0])


def _after_keywords(text: str) -> Iterator[tuple[str, Definition]]:
    """The symbols of a language that has no parser here, by words such as `func`."""
    for found in re.finditer(_KEYWORD, text):
        yield found[1] or found[2], _at(text, found.start(), found[0])


def _symbols(path: str, text: str) -> Iterator[tuple[str, Definition]]:
    """The symbols of a source file, each by the last part of its name."""
    from brain_git.code import symbol_names, symbols

    if text and path.endswith(".py"):
        yield posixpath.basename(path).removesuffix(".py"), Definition(1, text)
    source = symbols.parse(path, text.encode(errors="replace"))
    if not source:
        return
    for symbol in source.symbols:
        line = symbol.node.range().start.line + 1
        yield symbol_names.last_name(symbol.name), Definition(line, symbol.node.text())
