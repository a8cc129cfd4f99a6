"""Making commits and tags, and packing them. Identity, clock and signing are git's own."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from brain_git.errors import BrainError, GitError
from brain_git.git import process
from brain_git.git.repository import Repository

PACK_EVERY = 100
_TAG_SETTINGS = ("user.", "committer.", "gpg.", "tag.", "core.sharedrepository", "core.fsync")


def create_commit(
    repo: Repository, tree: str, parents: Sequence[str], text: str, env: process.Env | None = None
) -> str:
    args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree]
    args += [arg for parent in parents for arg in ("-p", parent)]
    args += ["-S"] if repo.flag("commit.gpgSign") else []
    try:
        return repo.git(*args, stdin=text.encode(), env=env).decode().strip()
    except GitError as error:
        if "identity unknown" in error.message or "empty ident" in error.message:
            raise BrainError(
                "git does not know who you are, so it cannot commit",
                "run `git config --global user.name NAME`, and the same for `user.email`",
            ) from None
        raise


def create_tags(repo: Repository, commit: str, messages: Mapping[str, str]) -> dict[str, str]:
    """Store an annotated tag of a commit for each name, and return their ids. No ref is made.

    `git tag` always makes a ref, so it runs in a throwaway repository that shares our objects.
    """
    wanted = {key: value for key, value in repo.config.items() if key.startswith(_TAG_SETTINGS)}
    with tempfile.TemporaryDirectory() as folder:
        scratch = process.Git(Path(folder))
        scratch.git("init", "-q", "--bare", "--template=", f"--object-format={repo.algorithm}")
        env = {"GIT_DIR": folder, "GIT_OBJECT_DIRECTORY": str(repo.common_dir / "objects")}
        tag = [*process.settings(wanted), "tag", "--annotate", "--cleanup=verbatim", "--file=-"]
        tag += ["--sign"] if repo.flag("tag.gpgSign") else []
        for name, text in messages.items():
            repo.git(*tag, name, commit, stdin=text.encode(errors="surrogateescape"), env=env)
        made = repo.line("for-each-ref", "--format=%(refname:strip=2) %(objectname)", env=env)
    ids = dict(line.rsplit(" ", 1) for line in made.split("\n"))
    return {name: ids[name] for name in messages}


def tag_names(repo: Repository) -> list[str]:
    return repo.line("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").splitlines()


def has_hidden_tags(repo: Repository) -> bool:
    return bool(repo.line("for-each-ref", "--count=1", "refs/brain"))


def delete_tags(repo: Repository, folders: list[str]) -> None:
    """Delete the tags whose names are below these, be they public or hidden."""
    patterns = [f"{root}/{folder}" for root in ("refs/tags", "refs") for folder in folders]
    orders = repo.git("for-each-ref", "--format=delete %(refname)", *patterns)
    repo.git("update-ref", "--stdin", stdin=orders)


def pack_now_and_then(repo: Repository) -> None:
    """Every so many commits, pack in the background, unless the user turned that off for git.

    Each commit stores the tree of all pages anew. Git's own `gc --auto` counts objects, not bytes,
    and would let hundreds of megabytes of those pile up.
    """
    if repo.config.get("gc.auto") == "0" or not repo.flag("maintenance.auto", True):
        return
    tally = repo.private_dir / "unpacked"
    # The commit has landed: nothing that goes wrong here may be reported as its failure.
    with suppress(OSError):
        with tally.open("ab") as file:
            file.write(b".")
        repo.share(tally)
        if tally.stat().st_size >= PACK_EVERY:
            tally.unlink()
            both = "alias.brain-pack=!git repack -d -l -q && git gc --auto -q"
            repo.start(["-c", both, "brain-pack"], detach=True)
