"""The secrets that `.env` files name, and the mask that hides them in all that we print."""

from collections.abc import Callable, Iterable
from pathlib import Path

from brain_git.errors import BrainError
from brain_git.formats import secret_shapes
from brain_git.formats.mask import Mask
from brain_git.formats.secret_shapes import Secret
from brain_git.formats.text import legible
from brain_git.git.repository import Repository, global_folder
from brain_git.store.layout import Layout

_LONG_LINE = 32
_EXAMPLES = frozenset({".example", ".sample", ".template", ".dist", ".defaults", ".test"})


def mask(
    home: Repository, repo: Repository, layout: Layout, is_allowed: Callable[[Secret], bool]
) -> Mask:
    """The mask for what is quoted from a brain. `is_allowed` is asked of each secret it finds."""

    def allows(secret: Secret) -> bool:
        try:
            return is_allowed(secret)
        except (BrainError, OSError):  # The mask also covers the message about this very error.
            return False

    folders = {*env_folders(home, repo, layout), global_folder()}
    known = env_values(folders, _loose_text)
    # A value of several lines may be quoted or wrapped, so each long line counts by itself.
    for value, key in list(known.items()):
        lines = (line.strip() for line in value.splitlines())
        known |= {line: key for line in lines if len(line) >= _LONG_LINE}
    return Mask(known, allows)


def env_folders(home: Repository, repo: Repository, layout: Layout) -> set[Path]:
    """The folders whose `.env` counts, with the main work tree, as a linked one has no copy."""
    folders = {home.top, repo.top, repo.top / layout.root}
    if home.common_dir.name == ".git":
        folders.add(home.common_dir.parent)
    return folders


def env_values(folders: Iterable[Path], read: Callable[[Path], str]) -> dict[str, str]:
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
    """A folder's `.env`, then its `.env.*` files."""
    try:
        files = [folder / ".env", *sorted(folder.glob(".env.*"))]
        return [file for file in files if file.is_file()]
    except PermissionError:  # Such as the global brain's place in another user's home.
        return []


def _loose_text(file: Path) -> str:
    """As much of a file as can be read."""
    try:
        data = file.read_bytes() if file.is_file() else b""
    except OSError:
        return ""
    return legible(data)
