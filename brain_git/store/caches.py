"""Erasing the copies of the brain's text that this clone has made: its caches and its sites."""

import html
import os
import re
from contextlib import suppress
from pathlib import Path

from brain_git.formats import redaction
from brain_git.git import cache
from brain_git.git.entries import read_disk
from brain_git.git.repository import Repository

SITE_MANIFEST = ".git-brain-site"
"""In a site's folder, a heading and then the name of each file that `view` wrote."""

_TAG = re.compile(r"<[^<>]*>")


def erase_databases(repo: Repository) -> list[str]:
    """Delete the databases of every release and work tree. Returns a note for each that stays.

    Deleting rows would leave their words in the full-text index, and their meaning in the vectors.
    """
    notes = []
    for folder in private_folders(repo):
        for file in folder.glob("*.sqlite*"):
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                notes.append(f"{file} may still hold the text ({error.strerror}); delete it")
    return notes


def erase_sites(repo: Repository, unwanted: re.Pattern[str]) -> list[str]:
    """Delete each site that shows a text, and return a note for each."""
    notes = []
    for site in _sites(repo):
        try:
            files = _files_of(site)
            if any(_shows(file, unwanted) for file in files):
                _delete(files)
                notes.append(f"deleted the site in {site}; `git brain view` builds it anew")
        except OSError as error:
            notes.append(f"the site in {site} may still hold the text ({error.strerror})")
    return notes


def _sites(repo: Repository) -> list[Path]:
    """Every folder in which this clone may have built a site."""
    sites = [folder / "site" for folder in private_folders(repo)]
    for git_dir in (repo.common_dir, *repo.common_dir.glob("worktrees/*")):
        sites.append(cache.place("sites", str(git_dir.resolve())))  # Built while it was read-only.
    listed = read_disk(repo.common_dir / "brain" / "sites") or b""
    sites += [Path(os.fsdecode(line)) for line in listed.splitlines() if line]
    return list(dict.fromkeys(sites))


def private_folders(repo: Repository) -> list[Path]:
    """Our folder in the git directory of the clone, and of each of its other work trees."""
    return [repo.common_dir / "brain", *repo.common_dir.glob("worktrees/*/brain")]


def _files_of(site: Path) -> list[Path]:
    """The files that `view` wrote. A name that leads out of the folder is not one of them."""
    manifest = read_disk(site / SITE_MANIFEST) or b""
    names = manifest.decode(errors="replace").splitlines()[1:]
    files = [site / name for name in names if name]
    return [file for file in files if file.parent.resolve().is_relative_to(site.resolve())]


def _shows(file: Path, unwanted: re.Pattern[str]) -> bool:
    """Whether a file of a site holds the text, in its source or with the tags taken out."""
    source = (read_disk(file) or b"").decode(errors="replace")
    for text in (html.unescape(source), html.unescape(_TAG.sub("", source))):
        if redaction.in_prose(text, unwanted) != text:
            return True
    return False


def _delete(files: list[Path]) -> None:
    """Delete a site's files and emptied folders. The manifest stays, for the next build."""
    for file in files:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            file.parent.rmdir()
