"""The steps of a write that git has no part in."""

import errno
from pathlib import Path

import pytest

from brain_git import BrainError
from brain_git.store.change import Change, Move
from brain_git.write.journal import Journal
from brain_git.write.moves import Mover
from brain_git.write.workspace import Options, Workspace


def test_a_move_between_two_disks_goes_there_and_back(tmp_path, monkeypatch):
    def within_a_folder(source, target):
        if source.parent != target.parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return source.replace(target)

    monkeypatch.setattr(Path, "rename", within_a_folder)
    old, new = tmp_path / "one/skill", tmp_path / "two/skill"
    old.mkdir(parents=True)
    (old / ".env").write_text("KEY=1\n")
    mover = Mover(tmp_path, [Move("move", str(old), str(new))])
    mover.advance(1)
    assert (list(old.parent.iterdir()), (new / ".env").read_text()) == ([], "KEY=1\n")
    mover.retreat(0)
    assert (list(new.parent.iterdir()), (old / ".env").read_text()) == ([], "KEY=1\n")


def test_a_write_that_cannot_be_finished_keeps_what_it_was_moving(repo, monkeypatch):
    repo.commit({"page.md": "old\n"})
    repo.write("old/.env", "KEY=1\n")

    def operation(_view):
        change = Change("move")
        change.write("page.md", "new\n")
        change.moves.bring(repo / "old/.env", repo / "new/.env")
        return change

    def fail(_journal):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as broken, pytest.raises(BrainError, match="failed halfway"):
        broken.setattr(Journal, "finish_moves", fail)
        broken.setattr(Journal, "take_back", fail)
        Workspace(repo.path, Options(verify=False)).write(operation)
    repo.write("page.md", "the user's\n")

    with pytest.raises(BrainError, match="it was moving are in"):
        repo.library.location()
    [kept] = (repo / ".git/brain").glob("interrupted-*/*.env")
    assert kept.read_text() == "KEY=1\n"
