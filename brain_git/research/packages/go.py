"""go.mod, which is its own lock: go.sum also lists versions that the build does not use."""

from collections.abc import Iterator

from brain_git.research.packages.ecosystem import Declared, Ecosystem, LockedPackage


def _go_manifest(text: str) -> Iterator[Declared]:
    for name, version, direct in _modules(text):
        if direct and version:
            yield Declared(name, version)


def _go_lock(text: str) -> Iterator[LockedPackage]:
    return (LockedPackage(name, version) for name, version, _ in _modules(text))


def _modules(text: str) -> Iterator[tuple[str, str | None, bool]]:
    """Each required module, its version once replaced (None by a folder), and if it is direct."""
    directives = list(_directives(text))
    replaced: dict[tuple[str, ...], list[str]] = {
        tuple(words[: words.index("=>")]): words[words.index("=>") + 1 :]
        for verb, words, _ in directives
        if verb == "replace" and "=>" in words
    }
    for verb, words, comment in directives:
        if verb == "require" and len(words) == 2:
            target = replaced.get(tuple(words)) or replaced.get((words[0],)) or words
            yield words[0], target[1] if target[1:] else None, not comment.startswith("indirect")


def _directives(text: str) -> Iterator[tuple[str, list[str], str]]:
    block = ""
    for line in text.split("\n"):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
        elif words:
            yield block or words[0], words if block else words[1:], comment.strip()


GO = Ecosystem("go", {"go.mod": _go_manifest}, {"go.mod": _go_lock})
