"""Making commits and tags, and packing them. Identity, clock and signing are git's own."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from brain_git.errors import BrainError
from brain_git.git import background, process, temporary
from brain_git.git.repository import Repository

PACK_EVERY = 100
_TAG_SETTINGS = ("user.", "committer.", "gpg.", "tag.", "core.sharedrepository", "core.fsync")


def create_commit(
    repo: Repository, tree: str, parents: Sequence[str], text: str, env: process.Env | None = None
) -> str:
    """Store a commit with this message, signed if git would sign, and return its id."""
    args = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree]
    for parent in parents:
        args += ["-p", parent]
    if repo.flag("commit.gpgSign"):
        args.append("-S")
    try:
        return repo.git(*args, stdin=text.encode(), env=env).decode().strip()
    except process.CommandError as error:
        if "identity unknown" in error.reason or "empty ident" in error.reason:
            raise BrainError(
                "git does not know who you are, so it cannot commit",
                "run `git config --global user.name NAME`, and the same for `user.email`",
            ) from None
        raise


def create_tags(repo: Repository, commit: str, messages: Mapping[str, str]) -> dict[str, str]:
    """Store an annotated tag of a commit for each name, and return their ids. No ref is made."""
    if repo.flag("tag.gpgSign"):
        return _create_signed_tags(repo, commit, messages)
    tagger = repo.line("var", "GIT_COMMITTER_IDENT")
    tags = {}
    for name, message in messages.items():
        text = f"object {commit}\ntype commit\ntag {name}\ntagger {tagger}\n\n{message}"
        tags[name] = text.encode(errors="surrogateescape")
    ids = repo.objects.store_raw("tag", list(tags.values()))
    return {name: ids[tag] for name, tag in tags.items()}


def _create_signed_tags(
    repo: Repository, commit: str, messages: Mapping[str, str]
) -> dict[str, str]:
    """Store a signed tag for each name, and return their ids.

    Only `git tag` signs, and it always makes a ref. So it runs in a throwaway repository that
    shares our objects.
    """
    settings = {key: value for key, value in repo.config.items() if key.startswith(_TAG_SETTINGS)}
    tag = [*process.settings(settings), "tag", "--sign", "--cleanup=verbatim", "--file=-"]
    ids = {}
    with temporary.folder() as folder:
        scratch = process.Git(folder)
        scratch.git("init", "-q", "--bare", "--template=", f"--object-format={repo.algorithm}")
        env = {"GIT_DIR": str(folder), "GIT_OBJECT_DIRECTORY": str(repo.common_dir / "objects")}
        for name, message in messages.items():
            repo.git(*tag, name, commit, stdin=message.encode(errors="surrogateescape"), env=env)
            ids[name] = repo.line("rev-parse", f"refs/tags/{name}", env=env)
    return ids


def tag_names(repo: Repository) -> list[str]:
    return repo.line("for-each-ref", "--format=%(refname:strip=2)", "refs/tags").splitlines()


def has_hidden_tags(repo: Repository) -> bool:
    return bool(repo.line("for-each-ref", "--count=1", "refs/brain"))


def delete_tags(repo: Repository, folders: list[str]) -> None:
    """Delete the tags whose names are below these, be they public or hidden."""
    patterns = []
    for folder in folders:
        patterns += [f"refs/tags/{folder}", f"refs/{folder}"]
    orders = repo.git("for-each-ref", "--format=delete %(refname)", *patterns)
    repo.git("update-ref", "--stdin", stdin=orders)


def pack_now_and_then(repo: Repository) -> None:
    """Every so many commits, pack in the background, unless the user turned that off for git.

    Each commit stores the tree of all pages anew. Git's own `gc --auto` counts objects, not bytes,
    and would let hundreds of megabytes of those pile up.
    """
    if not background.is_allowed(repo):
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
