"""One work tree of a git repository: its folders, config, HEAD and clock."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import BrainError, NotFoundError
from brain_git.git import process, temporary
from brain_git.git.entries import folders_of
from brain_git.git.filters import Filters
from brain_git.git.objects import Objects

GLOBAL_VARIABLE = "GIT_BRAIN_GLOBAL"

_IN_PROGRESS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}


class Head(NamedTuple):
    commit: str | None
    """None on an unborn branch."""
    tree: str
    ref: str
    """The branch's full name, or `HEAD` when detached."""


class NoWorkTreeError(NotFoundError):
    """A folder is in a bare repository, or in a git directory. Only commits can be read there."""


class Repository(process.Git):
    def __init__(self, start: Path, *, bare: bool = False) -> None:
        """Open the repository that holds the folder `start`.

        With `bare` it needs no work tree, and its git directory stands for the top.
        """
        self.is_bare = bare
        asked = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"]
        if bare:
            asked[0] = "--git-dir"
        try:
            output = process.run(["rev-parse", "--path-format=absolute", *asked], start)
        except process.CommandError as error:
            is_outside = "not a git repository" in error.reason
            if not is_outside and "work tree" not in error.reason:
                raise
            kind = NotFoundError if is_outside else NoWorkTreeError
            raise kind(
                f"{start} is not in the work tree of a git repository",
                "go into one, or make one with `git init`",
            ) from None
        answers = os.fsdecode(output).splitlines()
        if len(answers) != len(asked):
            raise BrainError("this git is too old", "upgrade to git 2.34 or newer")
        top, git_dir, self.common_dir = map(Path, answers[:3])
        super().__init__(git_dir, top)
        self.opened_from = start
        """The folder that the user is in."""
        self.algorithm = answers[3]
        """The hash kind: `sha1` or `sha256`."""
        git = process.Git(git_dir, top)  # Not `self`: see `process.BatchCommand`.
        self._config = cache(partial(_read_config, git))
        self._hooks_folder = cache(partial(_find_hooks_folder, git))
        self.filters = Filters(git, self._config)
        self.objects = Objects(git, algorithm=self.algorithm, filters=self.filters)
        self.empty_tree = self.objects.empty_tree
        self._trees: dict[str, str] = {}
        """The tree of each commit that HEAD has been seen at."""
        self.private_dir = self.git_dir / "brain"
        self.pending_dir = self.private_dir / "pending"
        self.index_token = self.private_dir / "index-token"

    @cached_property
    def is_global(self) -> bool:
        """Whether it holds the user's own brain, which serves every repository."""
        return self.top == global_folder()

    def is_in_commit_hook(self) -> bool:
        """Whether a commit hook started us. For the global brain, only its own hook counts."""
        index = os.environ.get("GIT_INDEX_FILE")
        if index is None:
            return False
        if self.is_global:
            return self.git_dir in Path(index).resolve().parents
        return True

    def has_pending_write(self) -> bool:
        """Whether a write is under way, or was when its process died."""
        return self.pending_dir.exists() or self.index_token.exists()

    @property
    def config(self) -> dict[str, str]:
        """Every setting, with section and key in lower case."""
        return self._config()

    @property
    def hooks_folder(self) -> Path:
        """Where git looks for hooks, which `core.hooksPath` may change."""
        return self._hooks_folder()

    def set_config(self, key: str, value: str | None) -> None:
        """Set or remove one of this clone's settings."""
        if value is None:
            self.git("config", "--local", "--unset-all", key, ok=(0, 5))
        else:
            self.git("config", "--local", "--replace-all", key, value)
        self.forget_config()

    def forget_config(self) -> None:
        """Have the settings and attributes read again when they are next needed."""
        self._config.cache_clear()
        self._hooks_folder.cache_clear()
        self.filters.forget()

    def share(self, path: Path) -> None:
        """Give a file or folder of ours in the git directory the permissions of git's own."""
        if self.config.get("core.sharedrepository") == "umask":
            return
        if self.flag("core.sharedRepository"):
            mode = stat.S_IMODE((self.common_dir / "objects").stat().st_mode)
            with suppress(PermissionError):  # Another user made it, and so has shared it.
                path.chmod(mode if path.is_dir() else mode & 0o666)

    def make_folder(self, folder: Path) -> None:
        """Make a folder in the git directory, unless it is there."""
        if not folder.is_dir():
            self.make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            self.share(folder)

    def flag(self, key: str, default: bool = False) -> bool:
        """Whether a setting is on."""
        value = self.config.get(key.lower())
        if value is None:
            return default
        return value.lower() not in ("false", "no", "off", "0", "")

    def is_sparse(self) -> bool:
        return (self.git_dir / "info/sparse-checkout").exists() and self.flag("core.sparseCheckout")

    def head(self) -> Head:
        """Where HEAD is now. Each call asks git."""
        args = ["rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD", "--"]
        answers = self.line(*args, ok=(0, 128)).split("\n")
        if len(answers) <= 3:  # The branch has no commit yet.
            return Head(None, self.empty_tree, self.line("symbolic-ref", "HEAD"))
        commit, tree, ref, *_ = answers
        self._trees[commit] = tree
        return Head(commit, tree, ref)

    def any_branch(self) -> str:
        """The name of a branch that a remote has, if there is one."""
        name = "--format=%(refname:lstrip=3)"
        return self.line("for-each-ref", "--count=1", "--sort=-refname", name, "refs/remotes")

    def resolve(self, revision: str, kind: str = "commit") -> str | None:
        """The id of the commit or tree that a revision names."""
        if kind == "tree" and revision in self._trees:
            return self._trees[revision]
        args = ["rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{{kind}}}"]
        oid = self.line(*args, ok=(0, 1, 128))
        return oid if oid.isalnum() else None  # A range or a negation is no single object.

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        return self.line("merge-base", ancestor, commit, ok=(0, 1, 128)) == ancestor

    def now(self) -> datetime:
        """Git's idea of the time, which `GIT_AUTHOR_DATE` sets."""
        if not os.environ.get("GIT_AUTHOR_DATE"):
            return datetime.now().astimezone().replace(microsecond=0)
        anyone = {"GIT_AUTHOR_NAME": "clock", "GIT_AUTHOR_EMAIL": "clock"}
        seconds, zone = self.line("var", "GIT_AUTHOR_IDENT", env=anyone).split()[-2:]
        offset = timedelta(hours=int(zone[1:3]), minutes=int(zone[3:]))
        if zone.startswith("-"):
            offset = -offset
        return datetime.fromtimestamp(int(seconds), timezone(offset))

    def in_progress(self) -> str | None:
        """The git operation that is waiting to be finished, if any."""
        for name, operation in _IN_PROGRESS.items():
            if (self.git_dir / name).exists():
                return operation
        if self.config.get("extensions.refstorage") == "reftable":
            for name in ("CHERRY_PICK_HEAD", "REVERT_HEAD"):
                if self.resolve(name):
                    return _IN_PROGRESS[name]
        return None

    def merge_heads(self) -> list[str]:
        """The commits that are being merged into HEAD. Empty if no merge is waiting."""
        file = self.git_dir / "MERGE_HEAD"
        return file.read_text(encoding="ascii").split() if file.is_file() else []

    def edited(self, tree: str) -> set[str]:
        """The tracked files that may differ from a tree, on disk or in the index."""
        args = ["diff-index", "-z", "--name-only", "--ignore-submodules=all", tree, "--"]
        return set(process.fields(self.git(*args)))

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Those of the paths that are untracked and ignored."""
        folders = {(self.top / path).parent for path in paths}
        linked = {folder for folder in folders if os.path.realpath(folder) != str(folder)}
        beyond_links = {path for path in paths if (self.top / path).parent in linked}
        ignored = self._check_ignore([path for path in paths if path not in beyond_links])
        if beyond_links:
            ignored |= self._ignored_beyond_links(sorted(beyond_links))
        return ignored

    def _ignored_beyond_links(self, paths: Sequence[str]) -> set[str]:
        """The ignored ones among paths that lead through a link, as one that a folder will replace.

        Git stops at such a path, so it is asked in a folder that has only the ignore files.
        """
        with temporary.folder() as copy:
            for folder in folders_of(paths):
                rules = self.top / folder / ".gitignore"
                if rules.is_file() and rules.resolve() == rules:
                    (copy / folder).mkdir(parents=True, exist_ok=True)
                    (copy / folder / ".gitignore").write_bytes(rules.read_bytes())
            options = ("-C", str(copy), f"--git-dir={self.git_dir}", f"--work-tree={copy}")
            return self._check_ignore(paths, *options)

    def _check_ignore(self, paths: Sequence[str], *options: str) -> set[str]:
        """The paths that `git check-ignore` names. The options go to git itself."""
        if not paths:
            return set()
        # check-ignore refuses literal mode; a leading "./" keeps a colon from being magic.
        output = self.git(
            *options,
            "check-ignore",
            "-z",
            "--stdin",
            stdin=process.listing([f"./{path}" for path in paths]),
            env={"GIT_LITERAL_PATHSPECS": "0"},
            ok=(0, 1, 128),
        )
        return {path.removeprefix("./") for path in process.fields(output)}


def _find_hooks_folder(git: process.Git) -> Path:
    """Ask git where it looks for hooks."""
    return Path(git.line("rev-parse", "--path-format=absolute", "--git-path", "hooks"))


def _read_config(git: process.Git) -> dict[str, str]:
    """Every setting. One that has no value is `true`, as it is to git."""
    config = {}
    for item in process.fields(git.git("config", "-z", "-l")):
        key, has_value, value = item.partition("\n")
        config[key] = value if has_value else "true"
    return config


def create(folder: Path) -> Repository:
    """Make a repository in a folder, and open it."""
    process.run(["init", "-q"], folder)
    return Repository(folder)


def global_folder() -> Path:
    """Where the global brain is, or would be. A relative path starts at the user's home."""
    data = os.environ.get("XDG_DATA_HOME") or ".local/share"
    named = os.environ.get(GLOBAL_VARIABLE) or f"{data}/git-brain"
    home = Path("~", named.removeprefix("~/"))
    # `Path.expanduser` raises for a user who has no home, as in a container.
    return Path(os.path.realpath(os.path.expanduser(home)))  # noqa: PTH111


def no_global_brain() -> NotFoundError:
    return NotFoundError(
        f"there is no global brain yet at {global_folder()}",
        "`git brain -g install NAME` makes one; or clone yours from another machine to there",
    )
