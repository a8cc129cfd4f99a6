"""The other ways to spell what a code pattern means.

ast-grep compares syntax trees, so by itself `f("x")` misses `f('x')`, and `a.f()` misses `a?.f()`.
"""

import re

_SCRIPTS = ("javascript", "typescript", "tsx")
_EITHER_QUOTE = ("python", "ruby", "php", *_SCRIPTS)
_SAFE_CALLS = {"ruby": "&.", "kotlin": "?.", "csharp": "?.", **dict.fromkeys(_SCRIPTS, "?.")}
_TYPE_ARGUMENTS = ("typescript", "tsx", "kotlin", "csharp", "cpp", "rust")

_MORE_ITEMS = re.compile(r",\s*\$\$\$\w*")
CALL = re.compile(r"(?P<callee>[\w$.:!?&]*[\w!?])\s*\((?P<arguments>.*)\)", re.S)
_RUBY_COMMAND = re.compile(r"(?P<callee>[\w$.:!?]+) +(?P<arguments>[\w$:'\"].*)", re.S)


def spellings(code: str, language: str) -> list[str]:
    """A pattern and its other spellings in a language. Some of them may not be valid there."""
    found = _with_empty_lists(code)
    for respell in (_other_quotes, _safe_calls, _other_calls, _longer_imports):
        for spelling in list(found):
            found += respell(spelling, language)
    return list(dict.fromkeys(found))


def _with_empty_lists(code: str) -> list[str]:
    """The pattern with and without each `, $$$`, whose comma is absent when no item follows."""
    more = _MORE_ITEMS.search(code)
    if not more:
        return [code]
    found = []
    for rest in _with_empty_lists(code[more.end() :]):
        found += [code[: more.end()] + rest, code[: more.start()] + rest]
    return found


def _other_quotes(code: str, language: str) -> list[str]:
    """The pattern with all its strings in single quotes, and with all in double quotes."""
    if language not in _EITHER_QUOTE:
        return []
    return [code.replace('"', "'"), code.replace("'", '"')]


def _safe_calls(code: str, language: str) -> list[str]:
    """`a?.f()` for `a.f()`."""
    call = CALL.fullmatch(code)
    if not call or language not in _SAFE_CALLS or "." not in call["callee"]:
        return []
    owner, _, name = call["callee"].rpartition(".")
    return [f"{owner}{_SAFE_CALLS[language]}{name}({call['arguments']})"]


def _other_calls(code: str, language: str) -> list[str]:
    """A call with type arguments or, in Ruby, with and without its parentheses."""
    call = CALL.fullmatch(code)
    if call and language in _TYPE_ARGUMENTS:
        types = "::<$$$>" if language == "rust" else "<$$$>"
        return [f"{call['callee']}{types}({call['arguments']})"]
    if language != "ruby":
        return []
    call = call or _RUBY_COMMAND.fullmatch(code)
    if not call:
        return []
    callee, arguments = call.groups()
    found = [f"{callee}({arguments})", f"{callee} {arguments}".strip()]
    if arguments == "$$$" and "." in callee:
        found.append(callee)
    return found


def _longer_imports(code: str, language: str) -> list[str]:
    """`import a, b` for Python's `import b`, and likewise after a `from`."""
    imported = re.fullmatch(r"((?:from \S+ )?import) ([\w.]+)", code)
    if not imported or language != "python":
        return []
    start, name = imported.groups()
    return [f"{start} $$$, {name}", f"{start} {name} as $_"]
