from functools import partial

import pytest

from tests.support.teams import assert_sound, believe, diverge, note, page_of, summaries

PAGE = "brain/pages/queue.md"


@pytest.fixture
def colliding(shared, prepared):
    """Two commits on each branch, whose insertions meet in a timeline and in the index."""

    def work(name):
        note(shared, name)
        shared.create_page(name.lower())

    prepared(shared, lambda _: diverge(shared, partial(work, "Alpha"), partial(work, "Beta")))


@pytest.fixture
def disagreeing(shared, prepared):
    def stop_in_a_merge(shared):
        redis, kafka = (partial(believe, shared, f"{x}.", summary=x) for x in ("Redis", "Kafka"))
        diverge(shared, redis, kafka)
        shared.git("merge", "side", status=1)

    return prepared(shared, stop_in_a_merge)


@pytest.mark.parametrize(
    ("command", "style"),
    [("merge side", "merge"), ("rebase side", "diff3"), ("cherry-pick main..side", "merge")],
)
@pytest.mark.usefixtures("colliding")
def test_one_resolve_finishes_what_git_stopped(shared, command, style):
    shared.git("-c", f"merge.conflictStyle={style}", *command.split(), status=1)
    done = shared.run("resolve", "--json").json
    assert (done["commit"], done["finished_operation"]) == (shared.head, command.split()[0])
    assert summaries(shared) == ["Alpha", "Beta"]
    assert ["git brain install" in text for text in done["notes"]] == [True]
    assert "#" not in shared.git("log", "-1", "--format=%B")
    assert_sound(shared)


@pytest.mark.usefixtures("colliding")
def test_a_dry_run_changes_nothing_and_no_commit_only_stages(shared):
    shared.git("merge", "side", status=1)
    before, head = shared.state(), shared.head
    shown = shared.run("resolve", "--dry-run").out
    assert f"would resolve {PAGE}" in shown and "would continue the merge" in shown
    assert shared.state() == before
    shared.run("resolve", "--no-commit")
    assert (shared.head, shared.git("ls-files", "-u")) == (head, "")


@pytest.mark.usefixtures("colliding")
def test_unrelated_and_untracked_files_stay_out_of_the_merge(shared):
    shared.write("src/app.py", "unfinished\n")
    shared.write("brain/pages/draft.md", "# Draft\n")
    shared.git("merge", "side", status=1)
    shared.run("resolve")
    assert shared.status == [" M src/app.py", "?? brain/pages/draft.md"]
    assert "draft" not in shared.git("show", "HEAD:brain/index.md")


def test_a_disagreement_is_narrowed_to_the_truth_and_waits_for_a_person(disagreeing):
    assert f"conflict {PAGE}" in disagreeing.run("resolve", status=1).out
    assert summaries(disagreeing) == ["Kafka", "Redis"]
    disagreeing.replace(PAGE, page_of(disagreeing).truth, "Both.")
    disagreeing.run("resolve")
    assert page_of(disagreeing).truth == "Both."
    assert_sound(disagreeing)


def test_an_edit_made_before_resolve_is_kept(disagreeing):
    disagreeing.replace(PAGE, "<<<<<<< HEAD\nKafka.\n=======\nRedis.\n>>>>>>> side\n", "Both.\n")
    disagreeing.run("resolve")
    assert (page_of(disagreeing).truth, summaries(disagreeing)) == ("Both.", ["Kafka", "Redis"])


def test_half_a_conflict_is_not_taken_for_a_decision(disagreeing):
    disagreeing.run("resolve", status=1)
    disagreeing.replace(PAGE, "=======\n", "")
    assert "marker is left" in disagreeing.run("resolve", status=1).out


@pytest.mark.parametrize(("flag", "truth"), [("--ours", "Kafka."), ("--theirs", "Redis.")])
def test_a_side_can_be_chosen_and_both_reasons_stay(disagreeing, flag, truth):
    disagreeing.run("resolve", flag)
    assert (page_of(disagreeing).truth, summaries(disagreeing)) == (truth, ["Kafka", "Redis"])
    assert_sound(disagreeing)


def test_checking_out_one_side_loses_none_of_the_others_entries(disagreeing):
    disagreeing.git("checkout", "--ours", PAGE)
    disagreeing.run("resolve")
    assert (page_of(disagreeing).truth, summaries(disagreeing)) == ("Kafka.", ["Kafka", "Redis"])


@pytest.fixture
def rewritten(shared, prepared):
    """The branch `side` has renamed the page to `jobs`, and kept none of its truth."""

    def rewrite(shared):
        shared.git("switch", "-qc", "side")
        shared.library.pages.rename("queue", "jobs")
        believe(shared, "Nothing like it was.\n" * 100, "jobs")
        shared.git("switch", "-q", "main")

    prepared(shared, rewrite)


@pytest.mark.parametrize("disputed", [False, True])
@pytest.mark.usefixtures("rewritten")
def test_an_entry_follows_a_rename_that_git_cannot_see(shared, disputed):
    late = partial(believe, truth="Other.") if disputed else note
    late(shared, summary="Late")
    assert "modify/delete" in shared.git("merge", "side", status=1)
    if disputed:
        assert "moved it to brain/pages/jobs.md" in shared.run("resolve", status=1).out
    shared.run("resolve", *["--theirs"] * disputed)
    assert "Late" in summaries(shared, "jobs") and not (shared / PAGE).exists()
    assert page_of(shared, "jobs").truth.startswith("Nothing")
    assert_sound(shared)


@pytest.fixture
def renamed_on_both(shared, prepared):
    """The page is `jobs` on the branch `side` and `tasks` on `main`, with a new entry on each."""

    def rename(to):
        shared.library.pages.rename("queue", to)
        note(shared, to, to)

    def rename_twice(shared):
        believe(shared, "Long enough for git to follow.\n" * 30)
        diverge(shared, partial(rename, "jobs"), partial(rename, "tasks"))

    prepared(shared, rename_twice)


@pytest.mark.parametrize(("flag", "name"), [("--ours", "tasks"), ("--theirs", "jobs")])
@pytest.mark.usefixtures("renamed_on_both")
def test_of_two_new_names_one_is_chosen_and_gets_every_entry(shared, flag, name):
    shared.git("merge", "side", status=1)
    shared.run("resolve", flag)
    assert shared.git("ls-files", "brain/pages") == f"brain/pages/{name}.md"
    assert {"jobs", "tasks"} <= set(summaries(shared, name))
    assert page_of(shared, name).get("id") == name
    assert "<<<" not in page_of(shared, name).text
    assert_sound(shared)


def test_choosing_a_side_does_not_delete_the_others_new_entries(shared):
    def delete():
        (shared / PAGE).unlink()
        shared.commit()

    diverge(shared, delete, partial(note, shared, "Late"))
    shared.git("merge", "side", status=1)
    assert "added entries" in shared.run("resolve", "--theirs", status=1).out
    shared.run("resolve", "--ours")
    assert summaries(shared) == ["Late"]


def test_a_bisect_is_left_alone(shared):
    shared.git("bisect", "start")
    assert shared.run("resolve").out == "nothing to resolve\n"


def test_a_conflict_in_code_is_left_alone(shared):
    def work(name):
        note(shared, name)
        shared.commit({"src/app.py": name})

    diverge(shared, partial(work, "A"), partial(work, "B"))
    shared.git("merge", "side", status=1)
    code = shared.read("src/app.py")
    left = shared.run("resolve", "--json", "--ours", status=1).json
    assert left["conflicts"] == [finding["path"] for finding in left["findings"]] == ["src/app.py"]
    assert (shared.read("src/app.py"), summaries(shared)) == (code, ["A", "B"])


def test_markers_that_were_committed_in_the_lock_are_mended(shared):
    def install(name):
        lock = f"format: 1\ninstalled:\n\n  {name}:\n    source: team\n"
        shared.commit({"brain/wiki/skills/index.yaml": lock})

    diverge(shared, partial(install, "lint"), partial(install, "deploy"))
    shared.git("merge", "side", status=1)
    shared.commit()
    shared.run("resolve")
    both = "installed:\n\n  deploy:\n    source: team\n\n  lint:\n    source: team\n"
    assert shared.read("brain/wiki/skills/index.yaml").endswith(both)
    assert shared.status == []


def test_a_page_that_explains_conflicts_is_not_one(shared):
    believe(shared, "```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n```")
    before = shared.state()
    assert shared.run("resolve").out == "nothing to resolve\n"
    assert shared.state() == before


def test_a_kinds_list_is_made_anew_around_its_prose(personal):
    personal.create_page("editor", category="people")

    def side():
        personal.create_page("author", category="people")
        believe(personal, "Changed.", "editor")

    def main():
        personal.create_page("agent", category="people")
        personal.library.pages.rename("editor", "publisher")

    diverge(personal, side, main)
    personal.git("merge", "side", status=1)
    personal.run("resolve")
    assert "Our people." in personal.read("wiki/people/index.md")
    assert_sound(personal)
