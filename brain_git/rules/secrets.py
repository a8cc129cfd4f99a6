"""Secrets stay out of the brain, and out of everything that we print."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain
from pathlib import Path

from brain_git import progress
from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.formats import secret_shapes
from brain_git.formats.mask import HIDDEN, Mask
from brain_git.formats.mask import hide as hide
from brain_git.formats.sameness import REDACTED
from brain_git.formats.secret_shapes import Secret
from brain_git.formats.text import clean, decode, digest, is_binary, line_at
from brain_git.formats.trailers import Key
from brain_git.git import entries
from brain_git.git.snapshot import Snapshot
from brain_git.rules import known_secrets
from brain_git.store import places
from brain_git.store.change import Change, Result
from brain_git.store.layout import AUTHORED
from brain_git.store.view import View, committed

CHECK = "secrets"

_READ_ALL_UP_TO = 50
_LEAVE_OUT = "name it and leave its value out"


class Scanner:
    """Finds known token shapes and the values in `.env`, except what the allow-list names."""

    def __init__(self, view: View) -> None:
        self._view = view

    def in_text(self, text: str, path: str = "") -> list[Secret]:
        """The secrets in a text. `path` is its file, which the allow-list may name."""
        found = secret_shapes.in_text(text, self._known)
        return [secret for secret in found if not self._allows(secret, path)]

    def in_file(self, snapshot: Snapshot, path: str) -> list[Secret]:
        return self.in_text(text_of(snapshot, path), path)

    def allows_anywhere(self, secret: Secret) -> bool:
        """Whether the allow-list names a secret, or a file that holds it."""
        return self._allows(secret, "") or secret.text in self._in_allowed_files

    @cached_property
    def _in_allowed_files(self) -> set[str]:
        """The tokens in the files that the allow-list names."""
        if not self._allowed:
            return set()
        tokens: set[str] = set()
        for path in filter(self._lists, searched(self._view)):
            text = text_of(self._view.snapshot, path)
            tokens.update(secret.text for secret in secret_shapes.in_text(text, {}))
        return tokens

    @cached_property
    def _known(self) -> dict[str, str]:
        """The secret values of the `.env` files, each with its key."""
        view = self._view
        folders = known_secrets.env_folders(view.home, view.repo, view.layout)
        return known_secrets.env_values(folders, self._env_text)

    def _env_text(self, file: Path) -> str:
        """Read a `.env`. One that cannot be decoded is an error: its secrets would go unseen."""
        top = self._view.repo.top
        is_here = file.is_relative_to(top)
        shown = file.relative_to(top) if is_here else file
        path = shown.as_posix()
        try:
            return decode(file.read_bytes(), path)
        except FormatError as error:
            if self._lists(path) or (is_here and self._is_opaque(path)):
                return ""
            hint = (
                f"{error.hint}, so that its secrets can be kept out of the brain; if it is "
                f"encrypted, add the line {path} to {self._view.layout.allow_list}"
            )
            raise FormatError(error.problem, hint, error.line, path) from None

    def _is_opaque(self, path: str) -> bool:
        return bool(self._view.repo.filters.opaque([path]))

    @cached_property
    def _allowed(self) -> list[str]:
        """The allow-list's items. The copy on disk counts too, so a line works uncommitted."""
        path = self._view.layout.allow_list
        copies = (self._view.snapshot.read(path), entries.read_disk(self._view.repo.top / path))
        text = "\n".join(clean(copy.decode(errors="replace")) for copy in copies if copy)
        items = []
        for line in text.split("\n"):
            item = line.partition("#")[0].strip().removeprefix("./").rstrip("/")
            if item:
                items.append(item)
        return items

    def _allows(self, secret: Secret, path: str) -> bool:
        """Whether the allow-list has a secret's key or fingerprint, or the file that it is in."""
        return self._lists(path, (secret.key or "").lower(), _fingerprint(secret))

    def _lists(self, path: str, *names: str) -> bool:
        """Whether an item of the allow-list is one of these names, or covers this path."""
        for item in self._allowed:
            if item.lower() in names or fnmatchcase(path, item) or path.startswith(f"{item}/"):
                return True
        return False


def mask(view: View) -> Mask:
    """The mask for whatever is quoted from this brain, its documents or its history.

    A commit may be older than a `redact`, so for a view of one it takes that text out too.
    """
    known = known_secrets.mask(view.home, view.repo, view.layout, Scanner(view).allows_anywhere)
    is_of_a_commit = type(view.snapshot) is Snapshot  # The index and the work tree are subclasses.
    if not is_of_a_commit or not view.has_brain():
        return known
    from brain_git.rules import redacted

    return redacted.added_to(known, view)


def judge(before: View, after: View, changed: Collection[str]) -> list[Finding]:
    """The secrets that a change adds to these files. One that only moved does not count."""
    scanner = Scanner(after)
    findings = list(_written_back(before, after, changed))
    found = found_in(after, changed, scanner)
    if not found:
        return findings
    old = {path: _tally(scanner.in_file(before.snapshot, path)) for path in changed}
    new = _tally(chain.from_iterable(found.values()))
    for tally in old.values():
        new.subtract(tally)
    for path, secrets in found.items():
        had = old[path]
        added = []
        for secret in secrets:
            had[secret.text] -= 1
            if had[secret.text] < 0 and new[secret.text] > 0:
                added.append(secret)
        findings += _findings(after, path, added, _LEAVE_OUT)
    return mask_findings(after, findings)


def _tally(secrets: Iterable[Secret]) -> Counter[str]:
    return Counter(secret.text for secret in secrets)


def _written_back(before: View, after: View, changed: Collection[str]) -> Iterator[Finding]:
    """A finding for each file in which the mask's marker would replace the text that it hid."""
    for path in changed:
        if after.layout.role(path) not in AUTHORED:
            continue
        new = text_of(after.snapshot, path)
        if HIDDEN not in new:
            continue
        old = text_of(before.snapshot, path)
        if new.count(HIDDEN) <= old.count(HIDDEN):
            continue
        for secret in mask(after).secrets(old):
            if new.count(secret.text) < old.count(secret.text):
                message = f"{HIDDEN} would replace {secret.name}, which was hidden when it was read"
                hint = _hint(after, secret, f"to take the secret out, write {REDACTED} there")
                line = line_at(new, new.index(HIDDEN))
                yield Finding(
                    CHECK, "fail", path, line, message, f"{hint}, and read the page again"
                )
                break


def check(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """The secrets in these files, or in all of the brain's."""
    if paths is None:
        paths = searched(view)
    found = found_in(view, paths, Scanner(view))
    advice = "revoke it, then run `git brain redact --found`"
    findings: list[Finding] = []
    for path, secrets in found.items():
        findings += _findings(view, path, secrets, advice)
    return mask_findings(view, findings)


def in_message(view: View, change: Change) -> list[Finding]:
    """A finding for each secret in a change's commit message, or in those of its tags."""
    parts = [change.subject, change.body]
    parts += change.record.values(*Key)
    parts += [tag.message for tag in change.tags]
    distinct = {secret.text: secret for secret in Scanner(view).in_text("\n".join(parts))}
    findings = []
    for secret in distinct.values():
        message = f"the message holds {secret.name}"
        hint = _hint(view, secret, _LEAVE_OUT)
        findings.append(Finding(CHECK, "fail", None, None, message, hint))
    return findings


def found_in(view: View, paths: Collection[str], scanner: Scanner) -> dict[str, list[Secret]]:
    """The secrets in these files, by path. Unedited skills and private files are exempt."""
    if len(paths) > _READ_ALL_UP_TO:
        paths = set(paths) - places.in_intact_skills(view, paths)
    found = {}
    for path in progress.track(sorted(paths), "Looking for secrets", len(paths)):
        secrets = scanner.in_file(view.snapshot, path)
        if secrets:
            found[path] = secrets
    if not found:
        return {}
    exempt = places.as_upstream_has_them(view, found) | private(view, found)
    # An index only repeats its pages.
    exempt |= {path for path in found if view.layout.is_index(path)}
    return {path: secrets for path, secrets in found.items() if path not in exempt}


def searched(view: View) -> list[str]:
    """The brain's files but for the private ones, which may be large and need no reading."""
    files = places.files(view)
    return sorted(set(files) - private(view, files))


def private(view: View, paths: Iterable[str]) -> set[str]:
    """The ignored files that are not documents. Secrets belong in such files."""
    return view.repo.ignored([path for path in paths if view.layout.role(path) not in AUTHORED])


def text_of(snapshot: Snapshot, path: str) -> str:
    """A file's text; empty if it is missing or binary."""
    data = snapshot.read(path) or b""
    if is_binary(data):
        return ""
    return data.decode(errors="surrogateescape")


def _fingerprint(secret: Secret) -> str:
    """A short digest that names a token in the allow-list without giving it away."""
    return digest("".join(secret.text.split()).encode(errors="replace"))[:12]


def mask_findings(view: View, findings: list[Finding]) -> list[Finding]:
    """Hide the secrets in findings, which may quote the files that they are about."""
    if not findings:
        return []
    quoted = "\n".join(f"{f.path}\n{f.message}\n{f.hint}" for f in findings)
    hidden = [secret.text for secret in Scanner(view).in_text(quoted)]
    masked = []
    for finding in findings:
        path = hide(finding.path, hidden) if finding.path else finding.path
        message = hide(finding.message, hidden)
        hint = hide(finding.hint, hidden)
        masked.append(replace(finding, path=path, message=message, hint=hint))
    return masked


def mask_result(view: View, result: Result) -> Result:
    """Hide the secrets in a dry run's diff. It may show part of one, so whole files are read."""
    scanner = Scanner(view)
    found = scanner.in_text(f"{result.subject}\n{result.diff}")
    for snapshot in (view.snapshot, committed(view).snapshot):
        for path in result.paths:
            found += scanner.in_file(snapshot, path)
    hidden = [secret.text for secret in found]
    diff = result.diff and hide(result.diff, hidden)
    return replace(result, subject=hide(result.subject, hidden), diff=diff)


def _findings(view: View, path: str, secrets: list[Secret], advice: str) -> Iterator[Finding]:
    """A finding for each of these secrets in a file, with its line."""
    if posixpath.basename(path) == ".env":
        advice = "keep the file out of git: `git rm --cached` it and add it to .gitignore"
    text = text_of(view.snapshot, path)
    line = 1
    counted = 0
    for secret in sorted(secrets, key=lambda secret: secret.start):
        line += text.count("\n", counted, secret.start)
        counted = secret.start
        hint = _hint(view, secret, advice)
        yield Finding(CHECK, "fail", path, line, f"this is {secret.name}", hint)


def _hint(view: View, secret: Secret, advice: str) -> str:
    """The advice, and how to put the secret on the allow-list.

    A short value could be guessed from its fingerprint, so one from `.env` goes by its key.
    """
    name = secret.key or _fingerprint(secret)
    file = view.layout.allow_list
    return f"{advice}; if it is no secret, add the line {name} to {file}"
