"""A folder as a flat mapping of paths to entries, and the tree that git would make of it."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from brain_git.git import entries
from brain_git.git.entries import TREE, Entry
from brain_git.git.objects import tree_bytes
from brain_git.git.repository import Repository

Files = Mapping[str, Entry]


def tree_id(files: Files, store: Callable[[bytes, str], str] | None = None) -> str:
    """The id of the tree that holds these files. With `store`, the trees are written too."""
    here: dict[str, Entry] = {}
    below: dict[str, dict[str, Entry]] = defaultdict(dict)
    for path, entry in files.items():
        name, slash, rest = path.partition("/")
        if slash:
            below[name][rest] = entry
        else:
            here[name] = entry
    here |= {name: Entry(TREE, tree_id(inner, store)) for name, inner in below.items()}
    return (store or entries.object_id)(tree_bytes(here), "tree")


def stored_files(repo: Repository, tree: str) -> Files | None:
    """The files of a tree, if the repository has it."""
    return entries.list_tree(repo.top, tree) if tree and tree in repo.objects else None


def committed_bytes(repo: Repository, path: str) -> bytes:
    """A file as HEAD has it, or nothing, for the price of one process and no import."""
    return repo.git("cat-file", "blob", f"HEAD:{path}", ok=(0, 128))


def last_in_step(repo: Repository, copy: str, original: str) -> str | None:
    """The tree of a copied folder, if the commit that last changed it had the original the same."""
    commit = repo.line("rev-list", "-1", "--ignore-missing", "HEAD", "--", copy)
    if not commit:
        return None
    args = ["rev-parse", f"{commit}:{copy}", f"{commit}:{original}"]
    found = repo.line(*args, ok=(0, 128)).split()
    return found[0] if len(found) == 2 and found[0] == found[1] else None


def below(files: Files, folder: str) -> dict[str, Entry]:
    """The files in a folder, by their paths inside it."""
    prefix = f"{folder}/" if folder else ""
    return {path[len(prefix) :]: entry for path, entry in files.items() if path.startswith(prefix)}


def differing(old: Files, new: Files) -> list[str]:
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
