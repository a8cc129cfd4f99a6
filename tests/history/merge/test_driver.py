import shutil
from functools import partial

import pytest

from brain_git.clone import merge_driver
from brain_git.formats import listing
from brain_git.git.repository import Repository
from brain_git.store.layout import PersonalLayout, ProjectLayout
from tests.support.teams import (
    assert_sound,
    believe,
    diverge,
    note,
    page_of,
    summaries,
    with_driver,
)


@pytest.fixture
def noted_on_both(driven, prepared):
    """The branch `side` has the entry A, and `main` the entry B."""

    def write(driven):
        diverge(driven, partial(note, driven, "A"), partial(note, driven, "B"))

    prepared(driven, write)


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
@pytest.mark.usefixtures("noted_on_both")
def test_two_branches_that_write_to_one_page_combine(driven, command):
    driven.git(command, "side")
    assert summaries(driven) == ["A", "B"]
    assert_sound(driven)


def test_a_stashed_write_pops_onto_a_newer_one(driven):
    driven.run(
        "append-timeline", "--id", "queue", "--kind", "note", "--summary", "A", "--no-commit"
    )
    driven.git("stash", "-q")
    note(driven, "B")
    driven.git("stash", "pop", "-q")
    assert summaries(driven) == ["A", "B"]


def test_it_asks_for_a_reindex_when_an_edited_page_leaves_its_shard(driven):
    kept, moved = "- [a](../pages/a.md) — A.\n", "- [b](../pages/b.md) — B.\n"
    for edited, asks in ((moved, True), (kept, False)):
        both = kept + moved
        sides = {"base": both, "ours": kept, "theirs": both.replace(edited, edited[:-2] + "!\n")}
        for name, text in sides.items():
            driven.write(name, listing.document("Index, part 07", text))
        said = driven.process("git-brain", "merge-driver", *sides, "7", "brain/index/07.md").err
        assert ("git brain reindex" in said) == asks


def test_the_index_comes_out_as_reindex_would_make_it(driven):
    def side():
        driven.create_page("alpha")
        driven.library.pages.set_tags("queue", ["jobs", "new"])

    def main():
        driven.create_page("beta")
        believe(driven, "Changed | again.\n\nSecond.\n\nThird.")
        driven.library.pages.archive("queue")

    diverge(driven, side, main)
    driven.git("merge", "side")
    assert page_of(driven).get_list("tags") == ["jobs", "new"]
    assert_sound(driven)


def test_a_kinds_list_and_the_prose_around_it_both_merge(personal):
    lines = merge_driver.attributes(PersonalLayout(""))
    with_driver(personal).commit({".gitattributes": "\n".join(lines)})

    def main():
        personal.commit({"wiki/people/index.md": personal.read("wiki/people/index.md") + "More.\n"})
        personal.create_page("reviewer", category="people")

    diverge(personal, partial(personal.create_page, "editor", category="people"), main)
    personal.git("merge", "side")
    assert "More." in personal.read("wiki/people/index.md")
    assert_sound(personal)


def test_a_disagreement_stops_the_merge_with_markers_in_the_truth(driven):
    diverge(driven, partial(believe, driven, "Redis."), partial(believe, driven, "Kafka."))
    driven.git("merge", "side", status=1)
    assert driven.git("diff", "--name-only", "--diff-filter=U") == "brain/pages/queue.md"
    assert page_of(driven).truth == "<<<<<<< ours\nKafka.\n=======\nRedis.\n>>>>>>> theirs"


@pytest.mark.parametrize("program", [None, "#!/bin/sh\nexit 1\n"], ids=["missing", "broken"])
@pytest.mark.usefixtures("noted_on_both")
def test_without_a_working_program_a_conflict_still_has_markers(driven, tmp_path, program):
    (tools := tmp_path / "bin").mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    if program:
        (tools / "git-brain").write_text(program)
        (tools / "git-brain").chmod(0o755)
    driven.git("merge", "side", status=1, env={"PATH": str(tools)})
    assert "<<<<<<< ours\n  summary: B\n=======\n  summary: A\n" in page_of(driven).text


def test_without_the_driver_edits_to_neighbouring_pages_merge_as_text(shared):
    shared.create_page("redis")
    diverge(shared, partial(believe, shared, "New."), partial(believe, shared, "New.", "redis"))
    shared.git("merge", "side")
    assert_sound(shared)


def test_install_and_uninstall_can_be_repeated(repo):
    opened = Repository(repo.path)
    assert [bool(merge_driver.install(opened)) for _ in range(2)] == [True, False]
    assert [bool(merge_driver.uninstall(opened)) for _ in range(2)] == [True, False]
    assert "merge" not in repo.read(".git/config")


@pytest.mark.parametrize("root", ["brain", "team notes/[x]", ""])
def test_attributes_select_the_brains_files_alone(repo, root):
    layout = ProjectLayout(root)
    repo.write(".gitattributes", "\n".join(merge_driver.attributes(layout)))
    own = [layout.lock, *map(layout.path, ["index.md", "pages/a.md", "state/log/evals.ndjson"])]
    others = ["README.md", "src/index.md", layout.path("pages/a.png")]
    found = repo.git("check-attr", "-z", "merge", "--", *own, *others).split("\0")[2::3]
    assert found == ["brain"] * len(own) + ["unspecified"] * len(others)


def test_branches_that_install_different_skills_merge(driven, tmp_path):
    def install(name):
        (folder := tmp_path / name).mkdir()
        (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: A skill\n---\n")
        driven.run("install", name, "--from", folder)

    diverge(driven, partial(install, "lint"), partial(install, "deploy"))
    driven.git("merge", "side")
    assert [row["name"] for row in driven.run("list", "--json").json] == ["deploy", "lint"]
    driven.git("reset", "-q", "--hard", "HEAD~")
    merge_driver.uninstall(Repository(driven.path))
    driven.git("merge", "side", status=1)
    driven.run("resolve")
    assert driven.git("diff", "HEAD@{2}") == ""
