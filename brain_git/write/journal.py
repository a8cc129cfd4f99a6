"""The journal: what is needed to finish or take back a write. It is saved before anything changes.

Files reach the disk by `git read-tree -mu BEFORE AFTER` on a private index. For a write of ours the
two trees and that index hold only its files, so the cost follows the change. For a move to a
finished commit they are whole, so sparse patterns and new attributes apply as in `git pull`.

Git removes a file before it writes it again, and an agent that reads the page meanwhile finds none.
So a file that our write only edits is checked out beside the journal, and renamed into place.

The write's moves, which git has no part in, come before and after the checkout.
"""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from brain_git.errors import BrainError
from brain_git.git import entries
from brain_git.git.entries import SUBMODULE, SYMLINK, Difference, Entry
from brain_git.git.index import Index
from brain_git.git.process import CommandError
from brain_git.git.refs import RaceError
from brain_git.git.repository import Repository
from brain_git.git.snapshot import Snapshot
from brain_git.store.change import Move
from brain_git.write import disk, moves, uncommitted
from brain_git.write.disk import Stamps
from brain_git.write.draft import Draft

_FILE = "write.json"
_CHECKED_OUT = "checked-out.json"
_OLDER_FILE = "journal.json"
_REFUSAL = "not uptodate|would be (?:overwritten|removed)|would lose untracked"


@dataclass
class WriteIntent:
    """What the journal's file holds."""

    subject: str
    ref: str
    old: str | None
    """The commit that HEAD is at before the write."""
    new: str | None
    """None when the write makes no commit."""
    tags: dict[str, str]
    whole: bool
    """Whether this is a move to a finished commit, with the whole index."""
    stamps: Stamps
    """How each file that moves was before."""
    staged: Difference = field(default_factory=dict)
    """The commit's changes, for the index."""
    before: str = ""
    after: str = ""
    """Trees that have the write's files as they were, and as they will be."""
    renamed: list[str] = field(default_factory=list)
    """The files that are renamed into place."""
    moves: list[Move] = field(default_factory=list)
    early_moves: int = 0
    """How many of the moves come before the checkout."""

    @classmethod
    def from_json(cls, text: bytes) -> "WriteIntent":
        """Read a saved intent, in which JSON has turned each record into a list."""
        intent = cls(**json.loads(text))
        intent.stamps = disk.from_json(intent.stamps)
        intent.moves = [Move(*step) for step in intent.moves]
        for path, entry in intent.staged.items():
            intent.staged[path] = Entry(*entry) if entry else None
        return intent

    @property
    def writes_index(self) -> bool:
        return bool(self.new or self.staged)

    @property
    def renames_all(self) -> bool:
        """Whether every file is renamed into place, so that git checks none out itself."""
        return not self.whole and len(self.renamed) == len(self.stamps)


class Journal:
    """A write's intent and private indexes, in the pending folder, and the steps that land it."""

    def __init__(self, repo: Repository, intent: WriteIntent) -> None:
        self.repo = repo
        self.intent = intent
        self._folder = repo.pending_dir
        self._real_index = repo.git_dir / "index"
        self._next_index = Index(repo, self._folder / "index")
        """A copy of the real index, which takes its place."""
        self._scratch = Index.scratch(repo, self._folder / "files", repo.filters.strict)
        self._files = self._next_index if intent.whole else self._scratch
        """The index through which the files are checked out."""
        self._mover = moves.Mover(self._folder, intent.moves)

    @classmethod
    def prepare(
        cls, draft: Draft, subject: str, new: str | None, tags: dict[str, str]
    ) -> "Journal":
        """Make the journal of a draft, without saving it yet.

        Git takes note of the files as they are, so that it overwrites no later edit.
        """
        repo = draft.repo
        intent = WriteIntent(
            subject=subject,
            ref=draft.head.ref,
            old=draft.head.commit,
            new=new,
            tags=tags,
            whole=draft.change.commit is not None,
            stamps=disk.stamps(repo.top, draft.written),
            staged={path: edit.entry for path, edit in draft.committed.items()},
            moves=_moves_of(draft, new),
            early_moves=len(draft.change.moves.before),
        )
        journal = cls(repo, intent)
        repo.make_folder(journal._folder)
        if intent.writes_index:
            journal._copy_index(draft.next_index())
        if intent.whole:
            journal._prepare_whole(draft)
        else:
            journal._prepare_own(draft)
        return journal

    def _prepare_own(self, draft: Draft) -> None:
        """Choose the files to rename into place, and the trees before and after a write of ours."""
        repo = self.repo
        intent = self.intent
        intent.renamed = self._on_same_device(draft.edited())
        if draft.tree and intent.renames_all and draft.is_as_committed():
            # Git checks nothing out, so the two commits' own trees will do.
            intent.before = draft.head.tree
            intent.after = draft.tree
            return
        on_disk = [path for path in draft.written if draft.is_on_disk(path)]
        files = {path: edit.entry for path, edit in draft.written.items() if edit.entry}
        if on_disk == intent.renamed and draft.is_as_committed():
            # Git has the old files already, and will overwrite none of them itself.
            old_files = {path: draft.base.entry(path) for path in on_disk}
            trees = repo.objects.edit_trees(repo.empty_tree, [old_files, files])
            intent.before, intent.after = trees
            return
        self._scratch.add(on_disk)
        intent.before = self._scratch.write_tree()
        intent.after = repo.objects.edit_tree(repo.empty_tree, files)

    def _on_same_device(self, paths: list[str]) -> list[str]:
        """Those of the files that are on the journal's disk. No rename crosses to another."""
        device = self._folder.stat().st_dev
        return [path for path in paths if (self.repo.top / path).stat().st_dev == device]

    def _prepare_whole(self, draft: Draft) -> None:
        """Find the trees before and after a move to a finished commit, and try the checkout dry.

        The draft allows some uncommitted files to be replaced. Git is told that they are old.
        """
        repo = self.repo
        intent = self.intent
        allowed = draft.replaceable()
        self._files.set(dict.fromkeys(allowed))
        self._files.add([path for path in allowed if draft.is_on_disk(path)])
        self._files.refresh()
        intent.before = draft.head.tree
        if allowed:
            differing = self._files.changes_since(draft.head.tree)
            as_found = {path: differing[path] for path in allowed if path in differing}
            intent.before = repo.objects.edit_tree(draft.head.tree, as_found)
        intent.after = repo.resolve(str(intent.new), "tree") or repo.empty_tree
        try:
            self._files.read_tree(intent.before, intent.after, dry_run=True)
        except CommandError as error:
            raise _as_race(error) from None

    @classmethod
    def load(cls, repo: Repository) -> "Journal | None":
        """The journal that a dead process left. One that is cut short was never acted on."""
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return cls(repo, WriteIntent.from_json((repo.pending_dir / _FILE).read_bytes()))
        return None

    @staticmethod
    def refuse_older(repo: Repository) -> None:
        """Set aside a journal that release 0.1 left, and raise.

        That release kept the files themselves beside its journal, so they must not be cleared.
        """
        if (repo.pending_dir / _OLDER_FILE).exists():
            kept = repo.pending_dir.rename(repo.private_dir / f"interrupted-{os.getpid()}")
            raise BrainError(
                "an older git brain was interrupted in a write",
                f"`git status` shows what it had written, and {kept} has the old and the new "
                "files; repeat that command",
            )

    def save(self) -> None:
        """Write the journal's file. From here on, a crash is rolled forward."""
        (self._folder / _FILE).write_text(json.dumps(asdict(self.intent)), encoding="utf-8")

    @property
    def saved_at(self) -> float:
        return (self._folder / _FILE).stat().st_mtime

    @staticmethod
    def discard(repo: Repository) -> None:
        """Delete the journal. It never fails, since recovery clears whatever is left."""
        with suppress(OSError):
            (repo.pending_dir / _FILE).unlink()
        shutil.rmtree(repo.pending_dir, ignore_errors=True)

    def check_out(self, *, resumed: bool) -> None:
        """Bring the work tree to the new state. When `resumed`, part of it is there already."""
        intent = self.intent
        if resumed:
            self._start_again()
        if self._mover.has_passed(intent.early_moves):  # The checkout was complete.
            if intent.whole:
                self._files.set(self.intent.staged)
                self._files.refresh()
            return
        self._mover.advance(intent.early_moves)
        source = self._index_with_renamed()
        if not intent.renames_all:
            try:
                self._files.read_tree(intent.before, intent.after, force=resumed)
            except CommandError as error:
                raise _as_race(error) from None
        self._rename_into_place(source, resumed=resumed)
        stamps = disk.stamps(self.repo.top, intent.stamps)
        (self._folder / _CHECKED_OUT).write_text(json.dumps(stamps), encoding="utf-8")

    def finish_moves(self) -> None:
        """Make the moves that come after the checkout."""
        self._mover.advance(len(self.intent.moves))

    def take_back_moves(self) -> None:
        """Undo the moves of a write of which git has checked out nothing."""
        self._mover.retreat(0)

    def abandon_moves(self) -> Path | None:
        """Undo the moves of a write that cannot be finished, as far as its files allow.

        Returns the folder in which anything is kept that could not go back.
        """
        self._mover.settle(self.intent.early_moves)
        self._mover.retreat(0 if self.has_left_no_trace() else self.intent.early_moves)
        if not any(self._mover.aside.glob("[0-9]*")):
            return None
        kept = Path(mkdtemp(prefix="interrupted-", dir=self.repo.private_dir))
        for step in self.intent.moves[: self.intent.early_moves]:
            if os.path.lexists(self._mover.aside / step.target):
                name = f"{step.target}-{Path(step.source).name}"
                (self._mover.aside / step.target).rename(kept / name)
        return kept

    def replace_index(self) -> None:
        """Put the index that has the commit's changes in place of the real one."""
        if not self.intent.whole:
            self._next_index.refresh(list(entries.present(self.intent.staged)))
        if self._next_index.file.exists():
            disk.rename(self._next_index.file, self._real_index)

    def take_back(self) -> None:
        """Undo what was done so far, but leave any file that someone has written since."""
        was_renamed = not self._next_index.file.exists()
        if self.intent.writes_index and was_renamed:
            self._restore_index()
        self._mover.retreat(self.intent.early_moves)
        self._restore_files([path for path in self._touched() if self._is_ours(path)])
        self.take_back_moves()

    def _restore_index(self) -> None:
        """Put back the index that git had before the write, or none if it had none."""
        old = self._folder / "old-index"
        if old.exists():
            disk.rename(old, self._real_index)
        else:
            self._real_index.unlink(missing_ok=True)

    def _restore_files(self, paths: list[str]) -> None:
        """Make these files what they were before the write, and delete those that it made."""
        before = Snapshot(self.repo, self.intent.before)
        restored = {}
        for path in paths:
            entry = before.entry(path)
            if not entry:
                disk.remove(self.repo.top, path)
            elif self.intent.stamps[path]:
                restored[path] = entry
        index = Index.scratch(self.repo, self._folder / "taken-back", self.repo.filters.strict)
        index.set(restored)
        index.check_out(list(restored))
        for path in restored:
            disk.keep_permissions(self.repo.top / path, self.intent.stamps[path])

    def changed_since(self) -> list[str]:
        """The write's files that someone else has written or deleted since it was cut short."""
        if self._mover.has_passed(self.intent.early_moves):
            return []  # Git's part is done, and the moves may have replaced its files.
        with suppress(FileNotFoundError, json.JSONDecodeError):
            stamps = disk.from_json(json.loads((self._folder / _CHECKED_OUT).read_bytes()))
            return self._written_since(stamps)
        touched = self._touched()
        return [path for path in touched if self._is_as_before(path) or not self._is_ours(path)]

    def has_left_no_trace(self) -> bool:
        """Whether every file of the write says what it said before."""
        return all(map(self._is_as_before, self._touched()))

    @cached_property
    def _renamed(self) -> set[str]:
        return set(self.intent.renamed)

    def _touched(self) -> list[str]:
        """The write's files that have been written since the journal was made, by anyone."""
        return self._written_since(self.intent.stamps)

    def _written_since(self, stamps: Stamps) -> list[str]:
        """The files that no longer have these stamps."""
        now = disk.stamps(self.repo.top, stamps)
        return [path for path in stamps if now[path] != stamps[path]]

    def _is_as_before(self, path: str) -> bool:
        """Whether a file says what it said before the write."""
        return disk.read(self.repo.top, path) == self._checked_out(self.intent.before, path)

    def _is_ours(self, path: str) -> bool:
        """Whether a touched file holds what the write put there, and no one else's edit.

        Git removes a file and then writes it, so one that is not renamed may be cut short.
        """
        on_disk = disk.read(self.repo.top, path)
        if path in self._renamed:
            return on_disk == self._checked_out(self.intent.after, path)
        if on_disk is None:
            return True
        wanted = self._checked_out(self.intent.after, path)
        return wanted is not None and wanted.startswith(on_disk)

    def _checked_out(self, tree: str, path: str) -> bytes | None:
        """The bytes that a checkout of a tree would put at a path, if any."""
        entry = self._entry(tree, path)
        if not entry or entry.mode == SUBMODULE:
            return None
        if entry.mode == SYMLINK:
            return self.repo.objects.read(entry.oid)
        return next(self.repo.filters.smudge([(path, entry.oid)]))

    def _copy_index(self, ready: Index | None = None) -> None:
        """Save a copy of the real index, and make the next one, unless it is given as `ready`."""
        real = Index(self.repo, self._real_index)
        real.copy_to(self._folder / "old-index")
        if ready:
            ready.file.replace(self._next_index.file)
            return
        real.copy_to(self._next_index.file)
        if not self.intent.whole:
            self._next_index.set(self.intent.staged)

    def _start_again(self) -> None:
        """Rebuild the private indexes after a crash, since the user may have staged more."""
        for file in self._folder.iterdir():
            if file.name in (_FILE, moves.ASIDE, moves.PROGRESS):
                continue
            if file.is_dir():
                shutil.rmtree(file)
            else:
                file.unlink()
        if self.intent.writes_index:
            self._copy_index()
        before = Snapshot(self.repo, self.intent.before)
        if self.intent.whole:
            # Entries that differ from the old tree are set back to it, so that git moves them all.
            differing = self._files.changes_since(self.intent.before)
            paths = [path for path in self.intent.staged if path in differing]
            self._files.set({path: before.entry(path) for path in paths})
        else:
            old_entries = {path: before.entry(path) for path in self.intent.stamps}
            self._files.set(entries.present(old_entries))

    def _index_with_renamed(self) -> Index:
        """An index that has the new entries of the files that are renamed into place."""
        intent = self.intent
        if intent.renames_all and self._renamed.issubset(intent.staged):
            return Index.scratch(self.repo, self._next_index.file, self.repo.filters.strict)
        # `read-tree` then passes over these files, since their entries are new already.
        self._scratch.set({path: self._entry(intent.after, path) for path in intent.renamed})
        return self._scratch

    def _rename_into_place(self, source: Index, *, resumed: bool) -> None:
        """Check the edited files out beside the journal, and rename each over the old one."""
        ready = self._folder / "new"
        source.check_out(self.intent.renamed, into=ready)
        for path in self.intent.renamed:
            file = self.repo.top / path
            was = self.intent.stamps[path]
            disk.keep_permissions(ready / path, was)
            if not resumed and entries.stamp(file) != was:
                raise RaceError(f"{path} keeps changing", "close what is writing it and try again")
            disk.rename(ready / path, file)

    def _entry(self, tree: str, path: str) -> Entry | None:
        """The file at a path in a tree. The intent knows the committed ones without git."""
        committed = self.intent.staged.get(path)
        if committed and tree == self.intent.after:
            return committed
        return Snapshot(self.repo, tree).entry(path)


class UntouchedError(RaceError):
    """Git refused to check out, and wrote nothing."""


def _as_race(error: CommandError) -> BrainError:
    """The error for a failed checkout: a lost race if git refused to overwrite a file."""
    if not re.search(_REFUSAL, error.reason):
        return error
    return UntouchedError(f"a file is in the way: {error.reason}", "commit it, stash it or move it")


def _moves_of(draft: Draft, new: str | None) -> list[Move]:
    """The write's moves in order. `new` is its commit, if it makes one."""
    late = list(draft.change.moves.after)
    if new:
        late += _records_for_undo(draft, new)
    if late:
        # Once this step is counted, the journal knows that the checkout is complete.
        late.insert(0, Move("record", "", "checked-out"))
    return [*draft.change.moves.before, *late]


def _records_for_undo(draft: Draft, new: str) -> list[Move]:
    """The moves that write down what `undo` cannot learn from the commit `new`.

    That is where adopted skills were, the edits to other programs' JSON, and uncommitted edits.
    """
    change = draft.change
    json_edits = [step for step in change.moves.after if step.kind in moves.MEMBER_EDITS]
    records = []
    if change.former_places or json_edits:
        from brain_git.git import log

        commit = log.read(draft.repo, new)
        file = moves.record_of(draft.repo, commit)
        draft.repo.make_folder(file.parent)
        records.append(Move("record", json.dumps(change.former_places), str(file)))
        if json_edits:
            file = moves.member_edits_of(draft.repo, commit)
            records.append(Move("record", json.dumps(json_edits), str(file)))
    if draft.uncommitted:
        records.append(uncommitted.recording(draft.repo, new, draft.uncommitted))
    return records
