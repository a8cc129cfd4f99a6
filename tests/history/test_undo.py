import pytest

from tests.support.sandbox import Sandbox
from tests.support.teams import assert_sound, believe, note, page_of, summaries


def tree(sandbox):
    return sandbox.git("rev-parse", "HEAD^{tree}")


def test_a_truth_comes_back_with_a_reversal_and_no_entry_goes(shared):
    before = page_of(shared).truth
    believe(shared, "Redis.", summary="Faster")
    undone = shared.head
    shared.run("undo")
    assert (page_of(shared).truth, page_of(shared).last_entry.kind) == (before, "reversal")
    assert summaries(shared) == ["Faster", f"Undid {undone[:7]}: update queue: Faster"]
    assert_sound(shared)


def test_each_repeat_goes_further_back_and_a_new_page_is_archived(shared):
    believe(shared, "One.")
    shared.library.pages.set_tags("queue", ["other"])
    believe(shared, "Two.")
    shared.commit({"src/app.py": "code\n"})
    seen = []
    for _ in range(4):
        shared.run("undo")
        page = page_of(shared)
        seen.append((page.truth[:3], page.get_list("tags")[0], page.status))
    assert seen == [
        ("One", "other", "active"),
        ("One", "jobs", "active"),
        ("Fir", "jobs", "active"),
        ("Fir", "jobs", "archived"),
    ]
    assert "no operation left" in shared.run("undo", status=1).err
    assert_sound(shared)


def test_an_undo_can_be_undone_and_then_done_again(shared):
    believe(shared, "Redis.")
    update = shared.head
    shared.run("undo")
    assert "already been undone" in shared.run("undo", update, status=1).err
    shared.run("undo", "HEAD")
    assert page_of(shared).truth == "Redis."
    shared.run("undo")
    assert page_of(shared).truth.startswith("First.")


def test_a_rebase_does_not_make_it_forget_what_it_undid(shared, monkeypatch):
    believe(shared, "One.", summary="One")
    believe(shared, "Two.", summary="Two")
    shared.run("undo")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-08-01T00:00:00Z")
    shared.git("rebase", "-qf", "HEAD~3")
    shared.run("undo")
    assert page_of(shared).truth.startswith("First.")


def test_an_older_operation_is_undone_through_later_edits_and_a_rename(shared):
    believe(shared, "Changed.\n\nSecond.\n\nThird.")
    target = shared.head
    believe(shared, "Changed.\n\nSecond.\n\nLater.")
    shared.library.pages.rename("queue", "jobs")
    shared.run("undo", target)
    assert page_of(shared, "jobs").truth == "First.\n\nSecond.\n\nLater."
    assert_sound(shared)


def test_undoing_a_rename_brings_back_the_name_and_the_links(shared):
    shared.create_page("retries", "See [[queue]].")
    linking = shared.read("brain/pages/retries.md")
    shared.library.pages.rename("queue", "jobs")
    rename = shared.head
    note(shared, "Later", "jobs")
    shared.run("undo", rename)
    assert (page_of(shared).get("id"), shared.read("brain/pages/retries.md")) == ("queue", linking)
    assert summaries(shared)[:2] == ["Renamed from queue to jobs", "Later"]
    assert not (shared / "brain/pages/jobs.md").exists()
    assert_sound(shared)


@pytest.fixture
def changed_twice(shared, prepared):
    def believe_twice(shared):
        believe(shared, "One.")
        believe(shared, "Two.")

    prepared(shared, believe_twice)


@pytest.mark.parametrize("target", ["HEAD~", "HEAD~2"], ids=["update", "creation"])
@pytest.mark.usefixtures("changed_twice")
def test_it_refuses_when_a_later_truth_depends_on_it(shared, target):
    before = shared.state()
    refused = shared.run("undo", target, status=1).err
    assert "later changes to brain/pages/queue.md" in refused and shared.head[:7] in refused
    assert shared.state() == before


def test_it_refuses_to_break_a_later_link(shared):
    shared.library.pages.rename("queue", "jobs")
    shared.create_page("retries", "See [[jobs]].")
    assert "broken link [[jobs]]" in shared.run("undo", "HEAD~", status=1).err


def test_it_does_not_mix_up_two_pages_that_had_one_name(shared):
    rename = {"op": "rename-page", "old": "queue", "new": "jobs"}
    create = {"op": "create-page", "id": "queue", "title": "Waiting lines", "category": "concept"}
    shared.library.history.batch([rename, create])
    assert "made another page there" in shared.run("undo", status=1).err


def test_an_uncommitted_edit_is_in_the_way(shared):
    believe(shared, "Redis.")
    shared.replace("brain/pages/queue.md", "Redis.", "Unsaved.")
    assert "in the way" in shared.run("undo", status=1).err
    assert page_of(shared).truth == "Unsaved."


def test_undoing_a_reversal_lets_the_claim_stand_again(shared):
    believe(shared, "Other.", reverses="First.")
    shared.run("undo")
    assert page_of(shared).last_entry.get("reinstates") == "First."
    shared.create_page("echo", "First.")


def test_a_restored_truth_is_as_stale_as_it_was(shared):
    believe(shared, "About the app.", covers=["src/app.py"])
    digest = page_of(shared).last_entry.get("code")
    shared.commit({"src/app.py": "changed\n"})
    believe(shared, "About the new app.")
    shared.run("undo")
    assert page_of(shared).last_entry.get("code") == digest


def test_a_hand_commit_is_undone_by_name_and_its_code_stays(shared):
    before = shared.read("brain/pages/queue.md")
    (shared / "brain/pages/queue.md").unlink()
    shared.commit({"src/app.py": "code\n"})
    assert "only the brain's files" in shared.run("undo", "HEAD").err
    assert (shared.read("brain/pages/queue.md"), shared.read("src/app.py")) == (before, "code\n")


def test_diary_and_root_page_operations_give_back_the_same_tree(shared):
    shared.create_page("shed", category="project")
    trees = []
    for command in (
        "update-root stack",
        "diary add Paint --project shed --due tomorrow --body -",
        "diary postpone paint 2026-07-01",
        "diary done paint",
    ):
        trees.append(tree(shared))
        shared.run(*command.split(), stdin="Python.")
    while trees:
        shared.run("undo")
        assert tree(shared) == trees.pop()


def test_a_page_that_was_merged_away_comes_back(personal):
    for name in ("editor", "reviewer"):
        personal.create_page(name, f"The {name}.", category="people")
    before = personal.read("wiki/people/reviewer.md")
    personal.run("wiki", "merge", "reviewer", "editor")
    personal.run("undo")
    assert personal.read("wiki/people/reviewer.md") == before
    assert personal.run("read-page", "editor", "--truth").out == "The editor.\n"
    assert_sound(personal)


@pytest.mark.parametrize("fix", ["duplicate --yes", "stub --action delete --yes"])
def test_the_semantic_doctors_merges_and_deletions_are_taken_back(personal, fix):
    twins = {f"wiki/people/{name}.md": f"# Editor\n\n{name}\n" for name in ("editor", "editor-2")}
    start = personal.commit(twins)
    personal.run("doctor", "semantic", "--fix", *fix.split())
    assert not all((personal / path).exists() for path in twins)
    for _ in personal.git("rev-list", f"{start}..").split():
        personal.run("undo")
    for path, text in twins.items():
        assert personal.run("read-page", path, "--truth").out == text
    assert_sound(personal)


def test_it_does_not_assume_that_a_teammates_work_is_meant(team):
    team.editor.git("config", "user.name", "Editor")
    note(team.editor, "Theirs")
    team.editor.run("sync")
    note(team.reviewer, "Mine")
    team.reviewer.run("sync")
    assert "Mine" in team.reviewer.run("undo").out
    assert "is by Editor" in team.reviewer.run("undo", status=1).err


def test_what_cannot_be_undone_is_explained(started):
    founding = started.head
    started.create_page("queue", "The word is swordfish.")
    started.run("redact", stdin="swordfish")
    assert "bring back what it redacted" in started.run("undo", status=1).err
    assert "made the brain" in started.run("undo", founding, status=1).err
    assert "not a commit" in started.run("undo", "nonsense", status=1).err
    for span in ("HEAD~2..HEAD", "^HEAD"):
        assert "is a range" in started.run("undo", span, status=2).err
    assert "git revert" in started.run("undo", f"{founding}~", status=1).err


def test_an_undo_does_not_quote_what_has_been_redacted(shared):
    note(shared, "The word is swordfish")
    shared.run("redact", stdin="swordfish")
    shared.run("undo", "HEAD~")
    assert page_of(shared).last_entry.kind == "reversal"
    assert "swordfish" not in page_of(shared).text + shared.git("log", "-1")


def test_an_undo_does_not_bring_back_what_has_been_redacted(shared):
    believe(shared, "The word is swordfish.", summary="Chose swordfish")
    believe(shared, "There is no word.")
    shared.run("redact", stdin="swordfish")
    assert "would bring back" in shared.run("undo", "HEAD~", status=1).err


def test_an_operation_that_was_reverted_by_hand_does_not_block_the_way(shared):
    note(shared, "Earlier")
    shared.run("update-root", "stack", stdin="Python.")
    shared.git("revert", "--no-edit", "HEAD")
    done = shared.run("undo")
    assert "Earlier" in done.out and "passed over" in done.err


class Registry(Sandbox):
    def publish(self, name, text, header="", **more):
        files = {"SKILL.md": f"---\nname: {name}\ndescription: A skill\n{header}---\n\n{text}\n"}
        self.commit({f"{name}/{path}": content for path, content in (files | more).items()})


@pytest.fixture
def registry(tmp_path, prepared):
    def publish_lint(source):
        Registry.create(source.path).publish("lint", "One.")

    return prepared(Registry(tmp_path / "registry"), publish_lint)


def install(sandbox, registry, name):
    sandbox.run("install", name, "--from", registry.path.as_uri())
    return sandbox.head


def test_install_update_undo_gives_back_the_first_tree(brain, registry):
    trees = [tree(brain)]
    install(brain, registry, "lint")
    trees.append(tree(brain))
    registry.publish("lint", "Two.", extra="More.")
    brain.run("update")
    assert tree(brain) not in trees
    while trees:
        brain.run("undo")
        assert (tree(brain), brain.status) == (trees.pop(), [])


def test_the_install_that_made_the_lock_is_undone_under_a_later_one(brain, registry):
    registry.publish("deploy", "Ship.")
    first = install(brain, registry, "lint")
    install(brain, registry, "deploy")
    brain.run("undo", first)
    assert [row["name"] for row in brain.run("list", "--json").json] == ["deploy"]
    assert not (brain / ".claude/skills/lint").exists()


def test_an_install_stays_while_an_update_or_another_skill_depends_on_it(brain, registry):
    registry.publish("deploy", "Ship.", "depends: [lint]\n")
    first = install(brain, registry, "lint")
    install(brain, registry, "deploy")
    assert "deploy depends on lint" in brain.run("undo", first, status=1).err
    registry.publish("lint", "Two.")
    brain.run("update", "lint")
    assert brain.head[:7] in brain.run("undo", first, status=1).err


def test_an_install_stays_once_a_file_has_been_added_to_the_skill(brain, registry):
    install(brain, registry, "lint")
    brain.commit({".claude/skills/lint/mine.md": "Mine.\n"})
    assert "mine.md was added" in brain.run("undo", status=1).err


def test_skill_files_that_git_ignores_follow_the_lock(brain, registry):
    brain.commit({".gitignore": ".claude/\n"})
    install(brain, registry, "lint")
    first, skill = brain.state()[2], ".claude/skills/lint/SKILL.md"
    registry.publish("lint", "Two.", extra="More.")
    brain.run("update")
    brain.replace(skill, "Two.", "Mine.")
    assert "edits that are in no commit" in brain.run("undo", status=1).err
    brain.replace(skill, "Mine.", "Two.")
    brain.run("undo")
    assert brain.state()[2] == first
    brain.run("undo")
    assert not (brain / skill).exists()


def test_a_plain_page_that_the_operation_took_in_is_untracked_again(shared):
    shared.write("brain/pages/draft.md", "My own words.\n")
    shared.run("set-tags", "--id", "draft", "--tags", "x")
    assert "removed" not in shared.run("undo").err
    assert shared.read("brain/pages/draft.md") == "My own words.\n"
    assert shared.status == ["?? brain/pages/draft.md"]


QUEUE = "brain/pages/queue.md"


@pytest.mark.parametrize(
    "write",
    [
        ["update-truth", "queue", "--summary", "Faster"],
        ["append-timeline", "queue", "--kind", "note", "--summary", "Seen"],
        ["rename-page", "queue", "jobs"],
        ["commit", "-m", "Why"],
    ],
    ids=lambda write: write[0],
)
def test_edits_that_a_write_took_in_come_back_uncommitted(shared, write):
    shared.replace(QUEUE, "First.", "First. By hand.")
    edited = page_of(shared).truth
    shared.run(*write, stdin=f"{edited}\n\nRedis.")
    assert "are back in the work tree" in shared.run("undo").err
    assert page_of(shared).truth == edited
    assert "By hand" not in shared.git("show", f"HEAD:{QUEUE}")
    assert shared.git("diff", "--name-only", "HEAD").split() == [QUEUE]
    assert not shared.git("diff", "--cached")
    shared.run("commit", "-m", "After all")
    assert_sound(shared)


def test_an_untracked_page_comes_back_as_it_was(shared):
    shared.create_page("cache", "It holds.", "--no-commit")
    shared.git("checkout", "--", ".")
    note(shared, "Seen", "cache")
    shared.run("undo")
    assert page_of(shared, "cache").status == "active"
    assert "status: archived" in shared.git("show", "HEAD:brain/pages/cache.md")


def test_edits_that_cannot_come_back_are_named_with_a_command(shared, tmp_path):
    shared.replace(QUEUE, "First.", "First. By hand.")
    note(shared, "Seen")
    shows = f"`git show {shared.head[:7]}` shows those"
    assert shows in shared.clone(tmp_path / "other").run("undo", "HEAD").err
    shared.git("prune", "--expire=now")
    assert shows in shared.run("undo").err


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_edits_to_a_skill_come_back_after_its_update_is_undone(brain, tmp_path, flags):
    registry = Sandbox.create(tmp_path / "registry")
    text = "---\nname: pdf\ndescription: Reads PDFs.\n---\nOne.\n\nTwo.\n\nThree.\n"
    registry.commit({"skills/pdf/SKILL.md": text})
    brain.run("install", "pdf", "--from", registry.path)
    registry.commit({"skills/pdf/SKILL.md": text.replace("One.", "First.")})
    mine = {
        ".claude/skills/pdf/SKILL.md": text + "Mine.\n",
        ".claude/skills/pdf/notes.md": "Too.\n",
    }
    for path, content in mine.items():
        brain.write(path, content)
    before = brain.status
    brain.run("update", *flags)
    brain.run("undo")
    assert {path: brain.read(path) for path in mine} == mine
    assert brain.status == before
