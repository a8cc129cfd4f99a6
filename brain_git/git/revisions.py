"""Turning what the user calls a moment into the tree that the repository had then."""

from brain_git.errors import NotFoundError
from brain_git.git.repository import Repository


def tree_at(repo: Repository, moment: str) -> str:
    if tree := repo.resolve(moment, "tree"):
        return tree
    raise NotFoundError(f"{moment!r} is not a revision", "give a commit, a branch or a tag")
