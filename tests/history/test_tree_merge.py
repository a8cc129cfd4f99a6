import pytest

from brain_git.git import merge as merging
from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK, Entry, list_tree
from brain_git.git.repository import EMPTY_TREE, Repository
from tests.support.teams import believe, diverge, note, page_of, summaries, with_driver

LONG = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def merge(repo):
    """Merge three mappings of paths to a text, or to a mode and a text."""
    opened = Repository(repo.path)

    def entry(file):
        mode, text = file if isinstance(file, tuple) else (FILE, file)
        return Entry(mode, opened.objects.write(text.encode()))

    def run(base, ours, theirs, wanted):
        *sides, expected = (
            opened.objects.edit_tree(EMPTY_TREE, {path: entry(file) for path, file in side.items()})
            for side in (base, ours, theirs, wanted)
        )
        merged = merging.merge_trees(opened, *sides)
        assert list_tree(repo.path, merged.tree) == list_tree(repo.path, expected)
        return list(merged.conflicts)

    return run


def test_an_edit_follows_a_rename_from_either_side(merge):
    moved, edited = {"b": LONG}, {"a": LONG + "more\n"}
    for sides in ((moved, edited), (edited, moved)):
        assert merge({"a": LONG}, *sides, {"b": LONG + "more\n"}) == []


def test_a_mode_and_a_text_merge(merge):
    assert merge({"a": "1"}, {"a": (EXECUTABLE, "1")}, {"a": "2"}, {"a": (EXECUTABLE, "2")}) == []


def test_what_cannot_be_merged_is_named_and_no_file_is_lost(merge):
    assert merge({"a": "1"}, {}, {"a": "2"}, {"a": "2"}) == ["a"]
    assert merge({}, {"a": "1"}, {"a/b": "2"}, {"a": "1"}) == ["a"]
    assert merge({}, {"a/b": "2"}, {"a": "1"}, {"a/b": "2"}) == ["a"]
    assert merge({"a": "\0"}, {"a": "\0x"}, {"a": "\0y"}, {"a": "\0x"}) == ["a"]
    assert merge({}, {"a": (SYMLINK, "x")}, {"a": "y"}, {"a": (SYMLINK, "x")}) == ["a"]
    assert merge({"a": LONG}, {"b": LONG}, {"c": LONG}, {"b": LONG, "c": LONG}) == ["a"]


def test_sync_merges_branches_that_have_merged_each_other(team):
    clone = with_driver(team.editor)
    diverge(clone, lambda: believe(clone, "One.", summary="A"), lambda: note(clone, "B"))
    tips = clone.git("rev-parse", "main", "side").split()
    clone.git("merge", "-q", tips[1])
    believe(clone, "Two.", summary="C")
    clone.git("switch", "-q", "side")
    clone.git("merge", "-q", tips[0])
    clone.git("push", "-q", "origin", "side:main")
    clone.git("switch", "-q", "main")
    clone.run("sync")
    assert (page_of(clone).truth, summaries(clone)) == ("Two.", ["A", "B", "C"])
