"""Reading and writing hooks on disk, where git does not track them."""

import os
import stat
import tempfile
from pathlib import Path

from brain_git.clone import hook_script
from brain_git.git.entries import read_disk

BRAIN_MD_HOOK = "pre-commit.brain-md"
"""Where brain.md's hook is kept while ours has its place."""

_EXECUTABLE = 0o755


def read(file: Path) -> str:
    """A hook's text, whatever its encoding. One that is missing has none."""
    if not file.is_file():
        return ""
    return file.read_bytes().decode(errors="surrogateescape")


def content(file: Path) -> bytes:
    """A hook's bytes with plain line ends. One that is missing has none."""
    if not file.is_file():
        return b""
    return file.read_bytes().replace(b"\r\n", b"\n")


def is_unedited(file: Path) -> bool:
    """Whether a hook is our script and no more. With lines of the user's, it is theirs."""
    return content(file) == _script()


def write_script(file: Path) -> None:
    write(file, _script())


def rewrite(file: Path, text: str) -> None:
    """Replace a hook's text, and keep its permissions."""
    mode = _mode(file) if file.exists() else _EXECUTABLE
    write(file, text.encode(errors="surrogateescape"), mode)


def write(file: Path, data: bytes, mode: int = _EXECUTABLE) -> None:
    """Write all of a file or none of it, so that a full disk leaves the old hook working."""
    if read_disk(file) == data and _mode(file) == mode:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
        new = Path(scratch, file.name)
        with new.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        new.chmod(mode)
        new.replace(file)


def put_back(hook: Path, name: str) -> bool:
    """Replace a hook with the one that is kept beside it under a name. Returns whether it did."""
    kept = hook.with_name(name)
    if not os.path.lexists(kept):
        return False
    if hook.suffix and hook_script.is_framework(read(kept)):
        kept.unlink()  # The framework has written it again, and fails if it finds itself twice.
        return False
    kept.replace(hook)
    return True


def _mode(file: Path) -> int:
    return stat.S_IMODE(file.stat().st_mode)


def _script() -> bytes:
    """Our pre-commit script. A wheel has it inside the package, and a checkout beside that."""
    package = Path(__file__).parent.parent
    folder = package / "hooks" if (package / "hooks").is_dir() else package.parent / "hooks"
    return (folder / "pre-commit").read_bytes().replace(b"\r\n", b"\n")
