"""go.mod, which is its own lock: go.sum also lists versions that the build does not use."""

from collections.abc import Iterator
from typing import NamedTuple

from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage


def _go_manifest(text: str) -> Iterator[Declared]:
    """The modules that a go.mod requires directly, without local ones."""
    for module in _modules(text):
        if module.is_direct and module.version:
            yield Declared(module.name, module.version)


def _go_lock(text: str) -> Iterator[LockedPackage]:
    """Every module that a go.mod requires, directly or not."""
    for module in _modules(text):
        yield LockedPackage(module.name, module.version)


class _Module(NamedTuple):
    name: str
    version: str | None
    """After any `replace`. None if a folder replaces it."""
    is_direct: bool


class _Directive(NamedTuple):
    verb: str
    words: list[str]
    comment: str


def _modules(text: str) -> Iterator[_Module]:
    """Each module that a go.mod requires."""
    directives = list(_directives(text))
    replaced = {}
    for verb, words, _ in directives:
        if verb == "replace" and "=>" in words:
            arrow = words.index("=>")
            replaced[tuple(words[:arrow])] = words[arrow + 1 :]
    for verb, words, comment in directives:
        if verb == "require" and len(words) == 2:
            target = replaced.get(tuple(words)) or replaced.get((words[0],)) or words
            version = target[1] if len(target) > 1 else None
            yield _Module(words[0], version, is_direct=not comment.startswith("indirect"))


def _directives(text: str) -> Iterator[_Directive]:
    """Each line of a go.mod. One inside `require ( … )` takes the verb of its block."""
    block = ""
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if not words:
            continue
        if words[-1] == "(":
            block = words[0]
        elif words[-1] == ")":
            block = ""
        elif block:
            yield _Directive(block, words, comment.strip())
        else:
            yield _Directive(words[0], words[1:], comment.strip())


GO = Ecosystem("go", {"go.mod": _go_manifest}, {"go.mod": _go_lock})
