"""A write that cannot land says why and changes nothing."""

import pytest

from brain_git import BrainError
from brain_git.git import locks
from brain_git.store.change import Change
from tests.support.sandbox import Sandbox
from tests.write.writes import NOTE, land, tagged


def refuses(sandbox, words, *command):
    before = sandbox.state()
    assert words in sandbox.run(*(command or NOTE), status=1).err
    assert sandbox.state() == before


def test_a_refused_write_stores_nothing(queue):
    before = queue.git("count-objects")
    queue.run("update-truth", "--id", "queue", stdin="[[missing]]", status=1)
    assert queue.git("count-objects") == before


def test_no_repository(tmp_path):
    assert "git init" in Sandbox(tmp_path).run("list-pages", status=1).err


def test_no_brain(repo):
    refuses(repo, "git brain init")


def test_no_identity(queue, sealed):
    (sealed / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    refuses(queue, "user.name")


def test_a_merge_in_progress(queue):
    queue.git("switch", "-qc", "side")
    queue.commit({"side.txt": "x"})
    queue.git("switch", "-q", "main")
    queue.git("merge", "--no-ff", "--no-commit", "side")
    refuses(queue, "--no-commit")
    queue.run(*NOTE, "--no-commit")


def test_a_bisect_in_progress(queue):
    queue.git("bisect", "start")
    refuses(queue, "bisect")


def test_a_git_dir_that_is_another_repository(queue, tmp_path):
    other = Sandbox.create(tmp_path / "other") / ".git"
    assert "--git-dir" in queue.process("git", "--git-dir", other, "brain", *NOTE, status=2).err


def test_an_argument_that_is_not_utf8(queue):
    assert "not UTF-8" in queue.run(*NOTE[:-1], "caf\udce9", status=2).err


def test_inside_a_commit_hook(queue, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    refuses(queue, "commit hook")


def test_someone_elses_index_lock_is_left_alone(queue, monkeypatch):
    monkeypatch.setattr(locks, "INDEX_SECONDS", 0.05)
    (queue / ".git/index.lock").touch()
    refuses(queue, "index.lock")
    assert (queue / ".git/index.lock").exists()


def test_a_file_where_a_folder_must_go(brain):
    brain.write("brain/pages", "mine\n")
    create = ["create-page", "--category", "concept", "--title", "T"]
    refuses(brain, "brain/pages is in the way", *create)


@pytest.mark.parametrize("checked_out", [True, False])
def test_a_submodule_is_never_replaced(queue, checked_out):
    if checked_out:
        Sandbox.create(queue / "skill").commit()
    queue.git("update-index", "--add", "--cacheinfo", f"160000,{queue.head},skill")
    queue.git("commit", "-qm", "Add a submodule")
    head = queue.head
    with pytest.raises(BrainError, match="submodule"):
        land(queue, tagged)
    assert queue.head == head


def test_a_filter_that_this_clone_lacks(queue):
    queue.commit({".gitattributes": "brain/** filter=cipher\n"})
    refuses(queue, "filter 'cipher'")


@pytest.mark.parametrize("how", ["untracked", "ignored", "edited", "staged"])
def test_work_that_the_operation_never_read(queue, how):
    queue.commit({".gitignore": "skill/\n" if how == "ignored" else ""})
    if how in ("edited", "staged"):
        queue.commit({"skill/SKILL.md": "old\n"})
    queue.write("skill/SKILL.md", "mine\n")
    if how == "staged":
        queue.git("add", "skill")
        queue.write("skill/SKILL.md", "old\n")
    before = queue.state()
    with pytest.raises(BrainError, match="in the way"):
        land(queue, tagged)
    assert queue.state() == before


def test_a_folder_that_is_a_link_to_elsewhere(queue, tmp_path):
    (tmp_path / "outside").mkdir()
    (queue / "skill").symlink_to(tmp_path / "outside")
    with pytest.raises(BrainError, match="in the way"):
        land(queue, tagged)
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize("path", ["../x", "/x", "a/.GIT/x", "a/.git./x", "a\\..\\x", "a//b"])
def test_an_unsafe_path(path):
    with pytest.raises(BrainError, match="not a safe path"):
        Change().write(path, "")


def test_between_the_picks_of_a_cherry_pick(queue):
    queue.git("switch", "-qc", "side")
    for text in ("one\n", "two\n"):
        queue.commit({"src/app.py": text})
    queue.git("switch", "-q", "main")
    queue.commit({"src/app.py": "mine\n"})
    queue.git("cherry-pick", "main..side", status=1)
    queue.commit({"src/app.py": "one\n"})
    refuses(queue, "cherry-pick")


def test_a_rebase_that_begins_while_the_write_is_computed(queue):
    def write(change, _view):
        change.write("ours.txt", "ours\n")
        editor = {"GIT_SEQUENCE_EDITOR": "sed -i.old s/^pick/edit/"}
        queue.git("rebase", "-qi", "HEAD^", env=editor)

    head = queue.head
    with pytest.raises(BrainError, match="rebase is in progress"):
        land(queue, write)
    assert (queue.head, queue.status) == (head, [])
    queue.git("rebase", "--abort")


def test_a_write_refused_for_staged_work_stores_nothing(queue):
    queue.commit({"skill/SKILL.md": "old\n"})
    queue.write("skill/SKILL.md", "mine\n")
    queue.git("add", "skill")
    queue.write("skill/SKILL.md", "old\n")
    before = queue.git("count-objects")
    with pytest.raises(BrainError, match="staged"):
        land(queue, tagged)
    assert queue.git("count-objects") == before


@pytest.mark.parametrize(
    ("paths", "words"),
    [
        (["aux.md"], "device"),
        (["a/CON/b.md"], "device"),
        (["a:b?.md"], "no ':'"),
        (["notes./a"], "dot or space"),
        (["README.md", "readme.md"], "one file"),
        (["SRC/other.py"], "one file"),
    ],
)
def test_names_that_another_system_cannot_check_out(repo, paths, words):
    with pytest.raises(BrainError, match=words):
        land(repo, lambda change, _: [change.write(path, "x") for path in paths])


def test_a_name_that_the_user_chose_may_move_and_a_name_may_change_its_case(repo):
    repo.commit({"a/Why?.md": "x", "b/low.md": "y"})

    def move(change, _view):
        for old, new in {"a/Why?.md": "c/Why?.md", "b/low.md": "b/Low.md"}.items():
            change.delete(old)
            change.write(new, "z")

    assert land(repo, move).commit


def test_an_expected_file_may_be_replaced_until_it_changes(repo):
    repo.write("draft.txt", "mine\n")
    expected = []

    def replace(change, view):
        expected.append(view.snapshot.entry("draft.txt"))
        change.expect("draft.txt", expected[0])
        change.write("draft.txt", "ours\n", exact=True)

    assert land(repo, replace, dry_run=True).paths == ["draft.txt"]
    repo.write("draft.txt", "mine, and more\n")
    with pytest.raises(BrainError, match="in the way"):
        land(repo, replace)
