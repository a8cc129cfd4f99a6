"""`--stage`, and `brain.signoff`."""

from brain_git import Brain
from tests.support.guarding import summaries, update
from tests.write.writes import NOTE, PAGE, half_stage


def test_staged_writes_stack_up_and_pass_the_hook_with_the_code(queue):
    queue.run("install-hooks")
    half_stage(queue)
    head, theirs = queue.head, queue.status
    queue.write("brain/pages/draft.md", "# Not ready\n")
    assert "staged 2 files" in queue.create_page("tabels", "Rows.", "--stage").out
    assert update(queue, "See [[tabels]].", "--stage", "--json").json["staged"]
    update(queue, "Do see [[tabels]].", "--stage", summary="Again")
    Brain(queue.path, stage=True).pages.rename("tabels", "tables")
    queue.git("config", "brain.commit", "stage")
    queue.run(*NOTE)
    assert queue.head == head
    ours = ["M  brain/index.md", f"M  {PAGE}", "A  brain/pages/tables.md"]
    assert set(queue.status) == {*theirs, *ours, "?? brain/pages/draft.md"}
    assert "draft" not in queue.read("brain/index.md")
    assert queue.process("git", "commit", "-qm", "Move the queue").text == ""
    assert queue.changed() == ["brain/index.md", PAGE, "brain/pages/tables.md", "src/app.py"]
    assert summaries(queue)[1:] == ["Second thoughts", "Again", "Seen"]
    queue.run("verify")


def test_a_staged_write_is_checked_against_what_is_staged(queue):
    queue.write("brain/pages/draft.md", "# Not ready\n")
    state = queue.state()
    update(queue, "See [[draft]].", "--stage", status=1)
    update(queue, "New.", "--stage", "--dry-run")
    queue.process("git-brain", *NOTE, "--stage", env={"GIT_INDEX_FILE": ".git/index"}, status=1)
    assert queue.state() == state


def test_commit_stages_the_entry_that_a_staged_hand_edit_owes(queue):
    queue.replace(PAGE, "It holds.", "By hand.")
    queue.git("add", PAGE)
    queue.run("commit", "-m", "Why", "--stage")
    assert queue.status == ["M  brain/index.md", f"M  {PAGE}"]
    queue.run("hook", "pre-commit")


def test_a_staged_write_loses_nothing_that_only_the_index_has(queue):
    note = ("append-timeline", "queue", "--kind", "note", "--summary", "Seen", "--stage")
    queue.run("set-tags", "queue", "--tags", "mine", "--stage")
    staged = queue.git("rev-parse", f":{PAGE}")
    queue.git("restore", "--source=HEAD", PAGE)
    assert "has staged changes" in queue.run(*note, status=1).err
    queue.replace(PAGE, "status: active", "status: draft")
    assert f"`git show {staged[:10]}`" in queue.run(*note).err


def test_a_staged_undo_replaces_no_staged_write(queue):
    update(queue, "New.")
    for write in (("set-tags", "queue", "--tags", "jobs"), ("rename-page", "queue", "jobs")):
        queue.run(*write, "--stage")
        state = queue.state()
        assert "has staged changes" in queue.run("undo", "--stage", status=1).err
        assert queue.state() == state
        queue.git("reset", "-q", "--hard")
    queue.run("undo", "--stage")
    assert "New." not in queue.git("show", f":{PAGE}")


def test_init_stages_no_unstaged_edit_of_the_users(repo):
    repo.commit({".gitignore": "build\n"})
    repo.write(".gitignore", "build\nmine\n")
    assert "not staged" in repo.run("init", "--stage").err
    assert [line for line in repo.status if line[1] != " "] == [" M .gitignore"]
    repo.git("commit", "-qm", "Add a brain")
    repo.run("doctor", "--offline")


def test_sign_off(queue):
    queue.git("config", "brain.signoff", "true")
    queue.run(*NOTE)
    signed = queue.git("log", "-1", "--format=%(trailers:key=Signed-off-by,valueonly)")
    assert signed == queue.git("log", "-1", "--format=%an <%ae>")
    assert queue.library.history.log(limit=1)[0].op == "append-timeline"
