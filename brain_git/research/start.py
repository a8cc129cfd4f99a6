"""`research start`: begin a run, and propose the dependencies that the requirements name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from brain_git.findings import Finding
from brain_git.formats.text import line_at, slug
from brain_git.research import report, runs
from brain_git.research.dependencies import Dependencies, Dependency, distinct
from brain_git.research.requirements import Requirements
from brain_git.research.runs import Proposal, Run
from brain_git.store.change import Change
from brain_git.store.view import View

_ID = "%Y%m%d-%H%M%S"
_TIME = re.compile(r"[12]\d{7}-\d{6}")
_AFFIXES = frozenset(
    {"api", "client", "core", "go", "js", "lib", "node", "php", "py", "python", "rb", "rs"}
    | {"ruby", "rust", "sdk", "ts", "binary", "io", "com", "org"}
)


def start(
    view: View, requirements: Requirements, *, fresh: bool, ci: bool
) -> tuple[Change, Run, list[Finding]]:
    earlier, dependencies = report.runs(view.snapshot), Dependencies(view.snapshot)
    run = Run(
        id=_free_id(view.now, earlier),
        date=view.now.date().isoformat(),
        requirements=requirements.path,
        fresh=fresh,
        ci=ci,
        proposals=propose(requirements.text, dependencies.direct),
    )
    change = Change(f"start research {run.id}")
    change.write(f"{run.folder}/requirements.md", requirements.text)
    runs.save(run, change)
    if earlier and not report.is_finished(view.snapshot, earlier[-1]):
        change.notes.append(f"run {earlier[-1]} was never finished; what it cached still counts")
    if not requirements.inside or view.repo.ignored([requirements.path]):
        change.notes.append(f"git does not hold {requirements.path}, but `finish` commits a copy")
    return change, run, dependencies.unreadable


def _free_id(now: datetime, earlier: list[str]) -> str:
    """A run's id is the time. If an earlier run has that id or a later one, count on from it."""
    id, last = now.strftime(_ID), max(filter(_TIME.fullmatch, earlier), default="")
    if id > last:
        return id
    try:
        return (datetime.strptime(last, _ID) + timedelta(seconds=1)).strftime(_ID)
    except ValueError:
        return _free_id(now, [each for each in earlier if each != last])


def propose(requirements: str, dependencies: Sequence[Dependency]) -> tuple[Proposal, ...]:
    """The dependencies that the requirements name, in the order of their first mention."""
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
    """Package names are ASCII, so a letter of any other script counts as a space."""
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
    """Tell packages of one name apart, because each component's name becomes a file name."""
    names = [package.name for package in packages]
    for detail in ("ecosystem", "manifest", "version"):
        uses = Counter(map(slug, names))
        names = [
            f"{package.name} ({getattr(package, detail)})" if uses[slug(name)] > 1 else name
            for name, package in zip(names, packages, strict=True)
        ]
    return names
