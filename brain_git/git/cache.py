"""The user's cache folder: copies of registries, downloads, and versions that were installed.

Everything in it may be deleted at any time.
"""

import hashlib
import os
import shutil
import stat
import time
import uuid
from contextlib import suppress
from pathlib import Path

KEPT_DAYS = {"git": 90, "web": 90, "skills": 365}
"""How long each kind of item stays after its last use."""
MAX_PACKS = 200
"""Each fetch adds a pack to a registry's copy. Past this many, the copy starts afresh."""


def place(kind: str, key: str) -> Path:
    """Where an item is, or would be. Asking counts as using it."""
    name = hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()[:32]
    path = root() / kind / name
    with suppress(OSError):
        os.utime(path)
    return path


def write(file: Path, data: bytes) -> None:
    """Write a file, so that another process sees all of it or none."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = file.with_suffix(f".{uuid.uuid4().hex}")
    partial.write_bytes(data)
    partial.replace(file)


def prune() -> None:
    """Delete the items that have not been used for long, and copies with too many packs."""
    for kind, days in KEPT_DAYS.items():
        oldest = time.time() - days * 86_400
        for item in root().glob(f"{kind}/*"):
            with suppress(OSError):
                packs = list(item.glob(".git/objects/pack/*.pack"))
                if item.stat().st_mtime < oldest or len(packs) > MAX_PACKS:
                    remove(item)


def remove(item: Path) -> None:
    """Delete a file, a link, or a folder with all that is in it."""
    if not item.is_dir() or item.is_symlink():
        item.unlink(missing_ok=True)
        return
    # Git makes its packs read-only, and Windows refuses to delete such files.
    for file in item.glob("**/objects/*/*"):
        file.chmod(stat.S_IRWXU)
    shutil.rmtree(item)


def root() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("git-brain")
