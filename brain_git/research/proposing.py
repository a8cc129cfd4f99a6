"""Which dependencies the requirements name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from brain_git.formats.text import line_at, slug
from brain_git.research.dependencies import Dependency, distinct
from brain_git.research.run import Proposal

_AFFIXES = frozenset(
    {"api", "client", "core", "go", "js", "lib", "node", "php", "py", "python", "rb", "rs"}
    | {"ruby", "rust", "sdk", "ts", "binary", "io", "com", "org"}
)


def propose(requirements: str, dependencies: Sequence[Dependency]) -> tuple[Proposal, ...]:
    """In the order of their first mention."""
    text = "\n".join(f" {' '.join(_words(line))} " for line in requirements.split("\n"))
    found = []
    for package in distinct(dependencies):
        for number, words in enumerate(_spellings(package)):
            if words and (at := text.find(f" {' '.join(words)} ")) >= 0:
                found.append((line_at(text, at), number, package))
                break
    found.sort(key=lambda match: (match[0], match[1], match[2].name))
    names = _distinct_names([package for _, _, package in found])
    return tuple(
        Proposal(name, "medium" if number else "high", line, package)
        for name, (line, number, package) in zip(names, found, strict=True)
    )


def _words(text: str) -> list[str]:
    """Package names are ASCII, so any other script parts words as a space does."""
    return re.findall(r"[a-z0-9]+", text.lower())


def _spellings(package: Dependency) -> Iterator[list[str]]:
    """The full name, then the names that prose has for it: Stripe for `stripe/stripe-php`."""
    if package.name.startswith("@types/"):
        return
    yield _words(package.name)
    parts = re.sub(r"[/.]v\d+$", "", package.name).split("/")
    if package.ecosystem == "go":
        shorter = parts[-1:]
    elif package.ecosystem == "composer" or parts[1:]:
        # `@vendor/react` is the vendor's, and no mention of React names it.
        shorter = parts[:1] if package.ecosystem == "npm" else [parts[-1], parts[0]]
    else:
        shorter = parts
        yield ["".join(_words(package.name)) + "js"] if package.ecosystem == "npm" else []
    for name in shorter:
        words = [word for word in _words(name) if word not in _AFFIXES]
        if len("".join(words)) > 2:
            yield words


def _distinct_names(packages: list[Dependency]) -> list[str]:
    """A name is a file's name too, so two packages cannot share one."""
    names = [package.name for package in packages]
    for detail in ("ecosystem", "manifest", "version"):
        uses = Counter(map(slug, names))
        names = [
            f"{package.name} ({getattr(package, detail)})" if uses[slug(name)] > 1 else name
            for name, package in zip(names, packages, strict=True)
        ]
    return names
