"""Secrets stay out of the brain, and out of everything that we print."""

import codecs
import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

from brain_git import progress
from brain_git.errors import BrainError, FormatError
from brain_git.findings import Finding
from brain_git.formats import secret_shapes
from brain_git.formats.mask import HIDDEN, Mask
from brain_git.formats.mask import hide as hide
from brain_git.formats.sameness import REDACTED
from brain_git.formats.secret_shapes import Secret
from brain_git.formats.text import clean, decode, digest, line_at
from brain_git.git import entries
from brain_git.git.repository import Repository, global_folder
from brain_git.git.snapshot import Snapshot
from brain_git.store import places
from brain_git.store.change import Change, Result
from brain_git.store.layout import AUTHORED, Layout
from brain_git.store.view import View, committed

CHECK = "secrets"

_BINARY_WITHIN = 8000
_READ_ALL_UP_TO = 50
_LONG_LINE = 32
_EXAMPLES = frozenset({".example", ".sample", ".template", ".dist", ".defaults", ".test"})
_LEAVE_OUT = "name it and leave its value out"


class Scanner:
    """Finds known token shapes and the values in `.env`, except what the allow-list names."""

    def __init__(self, view: View) -> None:
        self._view = view

    def in_text(self, text: str, path: str = "") -> list[Secret]:
        return [s for s in secret_shapes.in_text(text, self._known) if not self._allows(s, path)]

    def in_file(self, snapshot: Snapshot, path: str) -> list[Secret]:
        return self.in_text(text_of(snapshot, path), path)

    def allows_anywhere(self, secret: Secret) -> bool:
        """Whether the allow-list names a secret, or a file that holds it."""
        return self._allows(secret, "") or secret.text in self._in_allowed_files

    @cached_property
    def _in_allowed_files(self) -> set[str]:
        view = self._view
        paths = filter(self._lists, searched(view) if self._allowed else [])
        texts = (text_of(view.snapshot, path) for path in paths)
        return {secret.text for text in texts for secret in secret_shapes.in_text(text, {})}

    @cached_property
    def _known(self) -> dict[str, str]:
        view = self._view
        return _env_values(_env_folders(view.home, view.repo, view.layout), self._env_text)

    def _env_text(self, file: Path) -> str:
        """A `.env` that cannot be decoded is an error, since its secrets would go unnoticed."""
        top = self._view.repo.top
        path = file.relative_to(top).as_posix() if file.is_relative_to(top) else file.as_posix()
        try:
            return decode(file.read_bytes(), path)
        except FormatError as error:
            if self._lists(path) or (file.is_relative_to(top) and self._is_opaque(path)):
                return ""
            hint = (
                f"{error.hint}, so that its secrets can be kept out of the brain; if it is "
                f"encrypted, add the line {path} to {places.allow_list(self._view.layout)}"
            )
            raise FormatError(error.problem, hint, error.line, path) from None

    def _is_opaque(self, path: str) -> bool:
        return bool(self._view.repo.filters.opaque([path]))

    @cached_property
    def _allowed(self) -> list[str]:
        """The copy on disk counts too, so that a line works before it is committed."""
        path = places.allow_list(self._view.layout)
        copies = (self._view.snapshot.read(path), entries.read_disk(self._view.repo.top / path))
        text = "\n".join(clean(copy.decode(errors="replace")) for copy in copies if copy)
        return [item for line in text.split("\n") if (item := line.partition("#")[0].strip())]

    def _allows(self, secret: Secret, path: str) -> bool:
        return self._lists(path, (secret.key or "").lower(), _fingerprint(secret))

    def _lists(self, path: str, *names: str) -> bool:
        return any(
            item.lower() in names or fnmatchcase(path, item) or path.startswith(f"{item}/")
            for item in (item.removeprefix("./").rstrip("/") for item in self._allowed)
            if item
        )


def _env_folders(home: Repository, repo: Repository, layout: Layout) -> set[Path]:
    """Where a `.env` counts. A linked work tree seldom has a copy, so the main one's does too."""
    folders = {home.top, repo.top, repo.top / layout.root}
    if home.common_dir.name == ".git":
        folders.add(home.common_dir.parent)
    return folders


def _env_values(folders: Iterable[Path], read: Callable[[Path], str]) -> dict[str, str]:
    """The secret values of `.env`, which `read` decodes, and of its like, such as `.env.local`."""
    known: dict[str, str] = {}
    for folder in sorted(folders):
        files = _env_files(folder)
        if not files:
            continue
        from brain_git.formats import env

        examples = [file for file in files if _EXAMPLES.intersection(file.suffixes)]
        samples = set(env.assignments("\n".join(map(_loose_text, examples)), loose=True))
        for file in files:
            text = read(file) if file.name == ".env" else _loose_text(file)
            # A value that a later line overrides, or that is badly quoted, is still a secret.
            for key, value in env.assignments(text, loose=True):
                if (key, value) not in samples:
                    known |= secret_shapes.of_env({key: value})
    return known


def _env_files(folder: Path) -> list[Path]:
    try:
        files = [folder / ".env", *sorted(folder.glob(".env.*"))]
        return [file for file in files if file.is_file()]
    except PermissionError:  # Such as the global brain's place in another user's home.
        return []


def _loose_text(file: Path) -> str:
    """As much of a file as can be read. PowerShell's `>` writes UTF-16."""
    try:
        data = file.read_bytes() if file.is_file() else b""
    except OSError:
        return ""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8", "replace")


def mask(view: View) -> Mask:
    """The mask for whatever is quoted from this brain, its documents or its history."""
    return mask_for(view.home, view.repo, view.layout, lambda: view)


def mask_for(home: Repository, repo: Repository, layout: Layout, view: Callable[[], View]) -> Mask:
    """The same mask, for a caller with no view yet. One is made only once a secret is found."""
    scanner = cache(lambda: Scanner(view()))

    def allows(secret: Secret) -> bool:
        try:
            return scanner().allows_anywhere(secret)
        except (BrainError, OSError):  # The mask also covers the message about this very error.
            return False

    folders = {*_env_folders(home, repo, layout), global_folder()}
    known = _env_values(folders, _loose_text)
    # A value of several lines may be quoted or wrapped, so each long line counts by itself.
    for value, key in list(known.items()):
        lines = (line.strip() for line in value.splitlines())
        known |= {line: key for line in lines if len(line) >= _LONG_LINE}
    return Mask(known, allows)


def judge(before: View, after: View, changed: Collection[str]) -> list[Finding]:
    """The secrets that a change adds to these files. One that only moved does not count."""
    scanner = Scanner(after)
    findings = list(_written_back(before, after, changed))
    found = found_in(after, changed, scanner)
    if not found:
        return findings
    old = Counter(s.text for path in changed for s in scanner.in_file(before.snapshot, path))
    new = Counter(secret.text for secrets in found.values() for secret in secrets) - old
    for path, secrets in found.items():
        had = Counter(secret.text for secret in scanner.in_file(before.snapshot, path))
        added = []
        for secret in secrets:
            had[secret.text] -= 1
            if had[secret.text] < 0 and secret.text in new:
                added.append(secret)
        findings += _findings(after, path, added, _LEAVE_OUT)
    return mask_findings(after, findings)


def _written_back(before: View, after: View, changed: Collection[str]) -> Iterator[Finding]:
    """A finding for each file in which the mask's marker would replace the text that it hid."""
    for path in changed:
        new = (
            text_of(after.snapshot, path) if places.has_role(after.layout, path, *AUTHORED) else ""
        )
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
    found = found_in(view, searched(view) if paths is None else paths, Scanner(view))
    advice = "revoke it, then run `git brain redact --found`"
    findings = [each for path in found for each in _findings(view, path, found[path], advice)]
    return mask_findings(view, findings)


def in_message(view: View, change: Change) -> list[Finding]:
    parts = [change.subject, change.body, *(value for _, value in change.trailers)]
    found = Scanner(view).in_text("\n".join([*parts, *(tag.message for tag in change.tags)]))
    return [
        Finding(
            CHECK, "fail", None, None, f"the message holds {s.name}", _hint(view, s, _LEAVE_OUT)
        )
        for s in {secret.text: secret for secret in found}.values()
    ]


def found_in(view: View, paths: Collection[str], scanner: Scanner) -> dict[str, list[Secret]]:
    """The secrets in these files, by path. Unedited skills and private files are exempt."""
    if len(paths) > _READ_ALL_UP_TO:
        paths = set(paths) - places.in_intact_skills(view, paths)
    found = {}
    for path in progress.track(sorted(paths), "Looking for secrets", len(paths)):
        if secrets := scanner.in_file(view.snapshot, path):
            found[path] = secrets
    if not found:
        return {}
    exempt = places.as_upstream_has_them(view, found) | private(view, found)
    # An index only repeats its pages.
    exempt |= {path for path in found if places.is_index(view.layout, path)}
    return {path: secrets for path, secrets in found.items() if path not in exempt}


def searched(view: View) -> list[str]:
    """The brain's files but for the private ones, which may be large and need no reading."""
    files = places.files(view)
    return sorted(set(files) - private(view, files))


def private(view: View, paths: Iterable[str]) -> set[str]:
    """The ignored files that are not documents. Secrets belong in such files."""
    return view.repo.ignored(
        [path for path in paths if not places.has_role(view.layout, path, *AUTHORED)]
    )


def text_of(snapshot: Snapshot, path: str) -> str:
    """A file's text; empty if it is missing or binary."""
    data = snapshot.read(path) or b""
    return "" if b"\0" in data[:_BINARY_WITHIN] else data.decode(errors="surrogateescape")


def _fingerprint(secret: Secret) -> str:
    """Names a token in the allow-list without giving it away."""
    return digest("".join(secret.text.split()).encode(errors="replace"))[:12]


def mask_findings(view: View, findings: list[Finding]) -> list[Finding]:
    """Hide the secrets in findings, which may quote the files that they are about."""
    if not findings:
        return []
    said = "\n".join(f"{f.path}\n{f.message}\n{f.hint}" for f in findings)
    hidden = [secret.text for secret in Scanner(view).in_text(said)]
    return [
        replace(
            finding,
            path=finding.path and hide(finding.path, hidden),
            message=hide(finding.message, hidden),
            hint=hide(finding.hint, hidden),
        )
        for finding in findings
    ]


def mask_result(view: View, result: Result) -> Result:
    """Hide the secrets in a dry run's diff. It may show part of one, so whole files are read."""
    scanner = Scanner(view)
    found = scanner.in_text(f"{result.subject}\n{result.diff}")
    for snapshot in (view.snapshot, committed(view).snapshot):
        found += [secret for path in result.paths for secret in scanner.in_file(snapshot, path)]
    hidden = [secret.text for secret in found]
    diff = result.diff and hide(result.diff, hidden)
    return replace(result, subject=hide(result.subject, hidden), diff=diff)


def _findings(view: View, path: str, secrets: list[Secret], advice: str) -> Iterator[Finding]:
    if posixpath.basename(path) == ".env":
        advice = "keep the file out of git: `git rm --cached` it and add it to .gitignore"
    text, line, counted = text_of(view.snapshot, path), 1, 0
    for secret in sorted(secrets, key=lambda secret: secret.start):
        line += text.count("\n", counted, secret.start)
        counted = secret.start
        hint = _hint(view, secret, advice)
        yield Finding(CHECK, "fail", path, line, f"this is {secret.name}", hint)


def _hint(view: View, secret: Secret, advice: str) -> str:
    """A short value could be guessed from its fingerprint, so one from `.env` goes by its key."""
    name, file = secret.key or _fingerprint(secret), places.allow_list(view.layout)
    return f"{advice}; if it is no secret, add the line {name} to {file}"
