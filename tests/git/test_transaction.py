"""A write commits its own paths, in any kind of checkout, and leaves all else alone."""

import shutil
import subprocess
import sys

import pytest

from brain_git import BrainError
from brain_git.git import locks
from brain_git.git.change import Change, Owner, Tag
from brain_git.git.entries import EXECUTABLE, SYMLINK, Entry
from brain_git.workspace import Options, Workspace
from tests.support.sandbox import Sandbox

PAGE = "brain/pages/queue.md"
NOTE = ["append-timeline", "--id", "queue", "--kind", "note", "--summary", "Seen"]


@pytest.fixture
def queue(brain):
    brain.create_page("queue")
    return brain


def land(sandbox, fill, **options):
    """Run a change that `fill(change, view)` describes."""

    def operation(view):
        change = Change("test")
        fill(change, view)
        return change

    return Workspace(sandbox.path, Options(**options)).write(operation)


def tagged(change, _view):
    change.write("skill/SKILL.md", "Text.\n")
    change.tags.append(Tag("skill", "1.0 beta..lock", "Install"))


def half_stage(sandbox):
    sandbox.write("src/app.py", "ONE\ntwo\nthree\n")
    sandbox.git("add", "src/app.py")
    sandbox.write("src/app.py", "ONE\ntwo\nTHREE\n")
    sandbox.write(".env", "KEY=value\n")
    sandbox.write("src/later.py", "later\n")
    sandbox.git("add", "--intent-to-add", "src/later.py")
    return users_work(sandbox)


def users_work(sandbox):
    return sandbox.status, sandbox.git("diff"), sandbox.git("diff", "--cached")


class TestUsersWork:
    def test_staged_unstaged_and_untracked_work_stays_as_it_was(self, queue):
        before = half_stage(queue)
        queue.run(*NOTE)
        assert queue.changed() == [PAGE]
        assert users_work(queue) == before

    def test_eight_processes_lose_no_entry(self, queue):
        before = half_stage(queue)
        script = (
            "import sys, brain_git\n"
            "for n in range(10):\n"
            "    summary = f'entry {sys.argv[1]}-{n}.'\n"
            "    brain_git.Brain().pages.append_timeline('queue', kind='note', summary=summary)"
        )
        writers = [
            subprocess.Popen([sys.executable, "-c", script, str(n)], cwd=queue.path)
            for n in range(8)
        ]
        assert [writer.wait() for writer in writers] == [0] * 8
        text = queue.git("show", f"HEAD:{PAGE}")
        assert all(text.count(f"entry {w}-{n}.") == 1 for w in range(8) for n in range(10))
        assert users_work(queue) == before

    def test_edits_to_the_rewritten_page_join_the_commit_and_others_stay_out(self, queue):
        queue.create_page("cache")
        queue.replace(PAGE, "title: Queue", "title: Mine")
        queue.replace("brain/pages/cache.md", "title: Cache", "title: Unsaid")
        assert "had uncommitted edits" in queue.run(*NOTE).err
        assert "title: Mine" in queue.git("show", f"HEAD:{PAGE}")
        assert queue.status == [" M brain/pages/cache.md"]
        assert "Unsaid" not in queue.read("brain/index.md")

    def test_a_replaced_uncommitted_truth_can_be_had_back(self, queue):
        queue.replace(PAGE, "It holds.", "A draft of mine.")
        said = queue.run("update-truth", "--id", "queue", stdin="New.").err
        blob = said.split("git show ")[1].split("`")[0]
        assert "A draft of mine." in queue.git("show", blob)

    def test_a_write_without_a_commit_keeps_a_copy_too(self, queue):
        queue.replace(PAGE, "It holds.", "A draft of mine.")
        said = queue.run("update-truth", "--id", "queue", "--no-commit", stdin="New.").err
        assert "A draft of mine." in queue.git("show", said.split("git show ")[1][:10])

    def test_a_hand_written_index_can_be_had_back(self, queue):
        queue.write("brain/index.md", "# My own list\n")
        said = queue.run("reindex").err
        assert "written by hand" in said
        assert queue.git("show", said.split("git show ")[1][:10]) == "# My own list"

    def test_a_superseded_staged_version_is_named(self, queue):
        queue.replace(PAGE, "title: Queue", "title: First")
        queue.git("add", PAGE)
        queue.replace(PAGE, "title: First", "title: Second")
        assert "title: First" in queue.git("show", queue.run(*NOTE).err.split("git show ")[2][:10])

    def test_repeating_an_uncommitted_write_says_that_it_is_still_uncommitted(self, queue):
        queue.run(*NOTE, "--no-commit")
        assert "git brain commit" in queue.run(*NOTE).err

    def test_uncommitted_writes_stack_up(self, queue):
        queue.run(*NOTE, "--no-commit")
        queue.run(*NOTE[:-1], "Again", "--no-commit")
        queue.run("set-tags", "--id", "queue", "--tags", "a")
        assert queue.git("show", f"HEAD:{PAGE}").count("- time:") == 3
        assert queue.status == []

    def test_a_link_to_an_uncommitted_page_points_to_commit(self, queue):
        queue.create_page("draft", "Soon.", "--no-commit")
        refused = queue.run("update-truth", "--id", "queue", stdin="[[draft]]", status=1)
        assert "git brain commit" in refused.err

    def test_a_users_file_with_edits_is_changed_on_disk_only(self, queue):
        queue.commit({"NOTES.md": "theirs\n"})
        queue.write("NOTES.md", "theirs, edited\n")
        done = land(
            queue, lambda c, v: c.write("NOTES.md", v.text("NOTES.md") + "ours\n", Owner.USER)
        )
        assert done.commit is None
        assert "not committed" in done.notes[0]
        assert queue.read("NOTES.md") == "theirs, edited\nours\n"

    def test_an_ignored_file_is_written_and_never_committed(self, queue):
        queue.git("rm", "-q", "--cached", "brain/index.md")
        queue.commit({".gitignore": "index.md\n"})
        queue.create_page("cache")
        assert queue.changed() == ["brain/pages/cache.md"]
        assert "[cache]" in queue.read("brain/index.md")

    def test_a_wholly_ignored_brain_works_on_disk(self, repo):
        repo.commit({".gitignore": "brain/\n", "brain/index.md": ""})
        head = repo.head
        repo.create_page("queue")
        repo.create_page("cache", "See [[queue]].")
        assert repo.head == head
        assert "[queue]" in repo.read("brain/index.md")
        repo.run("update-truth", "--id", "queue", stdin="[[missing]]", status=1)

    def test_a_kept_brain_follows_a_changed_setting(self, queue):
        pages = queue.library.pages
        assert pages.set_tags("queue", ["a"]).commit
        queue.git("config", "brain.commit", "false")
        assert pages.set_tags("queue", ["b"]).commit is None

    def test_an_edit_made_while_computing_is_not_overwritten(self, queue):
        queue.commit({"log.txt": "a\n"})
        attempts = []

        def append(change, view):
            change.write("log.txt", view.text("log.txt") + "ours\n")
            if not attempts:
                queue.write("log.txt", "a\ntheirs\n")
            attempts.append(1)

        land(queue, append)
        assert queue.git("show", "HEAD:log.txt") == "a\ntheirs\nours"

    def test_a_commit_made_while_computing_is_built_upon(self, queue):
        theirs = []

        def write(change, _view):
            change.write("ours.txt", "ours\n")
            if not theirs:
                theirs.append(queue.commit({"theirs.txt": "theirs\n"}))

        land(queue, write)
        assert [queue.git("rev-parse", "HEAD^")] == theirs
        assert (queue.changed(), queue.status) == (["ours.txt"], [])


class TestCheckouts:
    def test_a_subfolder(self, queue):
        assert queue.run(*NOTE, "--json", cwd="src").json["paths"] == [PAGE]

    def test_a_detached_head(self, queue):
        queue.git("switch", "-q", "--detach")
        queue.run(*NOTE)
        assert queue.git("rev-parse", "HEAD^") == queue.git("rev-parse", "main")

    def test_an_unborn_branch(self, tmp_path):
        fresh = Sandbox.create(tmp_path / "fresh")
        fresh.write("staged.txt", "mine\n")
        fresh.git("add", "staged.txt")
        land(fresh, tagged)
        assert (fresh.changed(), fresh.status) == (["skill/SKILL.md"], ["A  staged.txt"])

    def test_a_linked_work_tree(self, queue, tmp_path):
        main = queue.head
        queue.git("worktree", "add", "-q", tmp_path / "linked")
        linked = Sandbox(tmp_path / "linked")
        linked.run(*NOTE)
        assert (queue.head, linked.git("rev-parse", "HEAD^")) == (main, main)
        assert queue.status == linked.status == []

    def test_autocrlf(self, queue, tmp_path):
        clone = queue.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
        assert (
            clone.run("update-truth", "--id", "queue", "--summary", "Why", stdin="One.\nTwo.\n").err
            == ""
        )
        assert "\n" not in clone.read(PAGE).replace("\r\n", "")
        assert "\r" not in clone.git("show", f"HEAD:{PAGE}", "HEAD:brain/index.md")
        assert clone.status == []
        clone.run("reindex", "--check")

    @pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
    def test_a_sparse_checkout_without_the_brain(self, queue, index):
        queue.create_page("cache")
        queue.git("sparse-checkout", "set", "--cone", index, "src")
        assert not (queue / "brain").exists()
        queue.run("update-truth", "--id", "queue", stdin="See [[cache]].")
        assert queue.changed() == ["brain/index.md", PAGE]
        assert queue.status == []
        assert [page.id for page in queue.library.pages.list()] == ["cache", "queue"]

    def test_a_split_index(self, queue):
        queue.git("config", "core.splitIndex", "true")
        before = half_stage(queue)
        queue.run(*NOTE)
        assert users_work(queue) == before

    def test_a_partial_clone(self, queue, tmp_path):
        queue.run("update-truth", "--id", "queue", stdin="Newer.")
        queue.git("config", "uploadpack.allowFilter", "true")
        clone = queue.clone(tmp_path / "clone", "--filter=blob:none")
        assert clone.run("read-page", "queue", "--truth", "--at", "HEAD^").out == "It holds.\n"

    def test_reftable(self, tmp_path):
        fresh = Sandbox(tmp_path)
        if fresh.process("git", "init", "--ref-format=reftable", status=None).status:
            pytest.skip("this git has no reftable")
        fresh.commit({"brain/index.md": ""})
        fresh.create_page("queue")
        done = land(fresh, tagged)
        assert fresh.git("tag") == done.tags[0]
        assert fresh.status == []

    def test_modes_links_and_a_folder_that_becomes_a_file(self, queue):
        queue.commit({"a/inner": "x\n", "b": "y\n"})

        def swap(change, view):
            write = view.repo.objects.write
            change.delete("a/inner")
            change.delete("b")
            change.graft("a", Entry(EXECUTABLE, write(b"#!/bin/sh\n")))
            change.graft("b/link", Entry(SYMLINK, write(b"../a")))

        land(queue, swap)
        assert (queue / "b/link").read_text() == "#!/bin/sh\n"
        assert queue.git("ls-tree", "HEAD", "a").startswith("100755")
        assert queue.status == []


class TestRefusals:
    def refuses(self, sandbox, words, *command):
        before = sandbox.state()
        assert words in sandbox.run(*(command or NOTE), status=1).err
        assert sandbox.state() == before

    def test_a_refused_write_stores_nothing(self, queue):
        before = queue.git("count-objects")
        queue.run("update-truth", "--id", "queue", stdin="[[missing]]", status=1)
        assert queue.git("count-objects") == before

    def test_no_repository(self, tmp_path):
        assert "git init" in Sandbox(tmp_path).run("list-pages", status=1).err

    def test_no_brain(self, repo):
        self.refuses(repo, "git brain init")

    def test_sha256(self, tmp_path):
        self.refuses(Sandbox.create(tmp_path / "r", "--object-format=sha256"), "SHA-256")

    def test_no_identity(self, queue, sealed):
        (sealed / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
        self.refuses(queue, "user.name")

    def test_a_merge_in_progress(self, queue):
        queue.git("switch", "-qc", "side")
        queue.commit({"side.txt": "x"})
        queue.git("switch", "-q", "main")
        queue.git("merge", "--no-ff", "--no-commit", "side")
        self.refuses(queue, "--no-commit")
        queue.run(*NOTE, "--no-commit")

    def test_a_bisect_in_progress(self, queue):
        queue.git("bisect", "start")
        self.refuses(queue, "bisect")

    def test_a_git_dir_that_is_another_repository(self, queue, tmp_path):
        other = Sandbox.create(tmp_path / "other") / ".git"
        assert "--git-dir" in queue.process("git", "--git-dir", other, "brain", *NOTE, status=2).err

    def test_an_argument_that_is_not_utf8(self, queue):
        assert "not UTF-8" in queue.run(*NOTE[:-1], "caf\udce9", status=2).err

    def test_inside_a_commit_hook(self, queue, monkeypatch):
        monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
        self.refuses(queue, "commit hook")

    def test_someone_elses_index_lock_is_left_alone(self, queue, monkeypatch):
        monkeypatch.setattr(locks, "INDEX_SECONDS", 0.05)
        (queue / ".git/index.lock").touch()
        self.refuses(queue, "index.lock")
        assert (queue / ".git/index.lock").exists()

    def test_a_file_where_a_folder_must_go(self, brain):
        brain.write("brain/pages", "mine\n")
        create = ["create-page", "--category", "concept", "--title", "T"]
        self.refuses(brain, "brain/pages is in the way", *create)

    @pytest.mark.parametrize("checked_out", [True, False])
    def test_a_submodule_is_never_replaced(self, queue, checked_out):
        if checked_out:
            Sandbox.create(queue / "skill").commit()
        queue.git("update-index", "--add", "--cacheinfo", f"160000,{queue.head},skill")
        queue.git("commit", "-qm", "Add a submodule")
        head = queue.head
        with pytest.raises(BrainError, match="submodule"):
            land(queue, tagged)
        assert queue.head == head

    def test_a_clean_filter(self, queue):
        queue.commit({".gitattributes": "brain/** filter=cipher\n"})
        queue.git("config", "filter.cipher.clean", "cat")
        self.refuses(queue, "filter 'cipher'")

    @pytest.mark.parametrize("how", ["untracked", "ignored", "edited", "staged"])
    def test_work_that_the_operation_never_read(self, queue, how):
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

    def test_a_folder_that_is_a_link_to_elsewhere(self, queue, tmp_path):
        (tmp_path / "outside").mkdir()
        (queue / "skill").symlink_to(tmp_path / "outside")
        with pytest.raises(BrainError, match="in the way"):
            land(queue, tagged)
        assert not list((tmp_path / "outside").iterdir())

    @pytest.mark.parametrize("path", ["../x", "/x", "a/.GIT/x", "a/.git./x", "a\\..\\x", "a//b"])
    def test_an_unsafe_path(self, path):
        with pytest.raises(BrainError, match="not a safe path"):
            Change().write(path, "")


class TestRecord:
    def test_a_tag_is_annotated_and_safe_for_a_ref(self, queue):
        done = land(queue, tagged)
        assert done.tags == [f"brain/skill/1.0-beta-lock-{done.commit[:7]}"]
        assert queue.git("cat-file", "-t", f"refs/tags/{done.tags[0]}") == "tag"
        queue.git("fsck", "--strict")

    @pytest.mark.parametrize("reason", ["release tag", "setuptools-scm", "setting"])
    def test_tags_keep_out_of_the_way_of_versions(self, queue, reason):
        if reason == "release tag":
            queue.git("tag", "-am", "Release", "v1")
        elif reason == "setting":
            queue.git("config", "brain.tags", "hidden")
        else:
            queue.commit({"pyproject.toml": "[tool.setuptools_scm]\n"})
        done = land(queue, tagged)
        assert "brain" not in queue.git("tag")
        assert queue.git("rev-parse", f"{done.tags[0]}^{{commit}}") == done.commit
        assert bool(done.notes) == (reason != "setting")

    def test_tags_can_be_turned_off(self, queue):
        queue.git("config", "brain.tags", "off")
        assert land(queue, tagged).tags == []
        assert "brain" not in queue.git("show-ref")

    @pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
    def test_commits_and_tags_are_signed_when_git_says_so(self, queue, sealed):
        queue.process("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", sealed / "key")
        (sealed / "signers").write_text(f"* {(sealed / 'key.pub').read_text()}")
        settings = {"gpg.format": "ssh", "commit.gpgsign": "true", "tag.gpgSign": "true"}
        files = {
            "user.signingKey": sealed / "key",
            "gpg.ssh.allowedSignersFile": sealed / "signers",
        }
        for key, value in (settings | files).items():
            queue.git("config", key, value)
        done = land(queue, tagged)
        assert "Good" in queue.process("git", "verify-commit", "HEAD").err
        assert "Good" in queue.process("git", "verify-tag", done.tags[0]).err

    def test_a_summary_cannot_forge_a_trailer(self, queue):
        queue.run(*NOTE[:-1], "x\n\nBrain-Override: yes\n---\n\x1b[2J", "--source", "a\nB: c")
        message = queue.git("log", "-1", "--format=%B")
        assert queue.git("interpret-trailers", "--parse", stdin=message).splitlines() == [
            "Brain-Op: append-timeline",
            "Brain-Page: queue",
            "Brain-Source: a B: c",
        ]
        assert "\x1b" not in message

    def test_the_subject_prefix_is_a_setting(self, queue):
        queue.git("config", "brain.subjectPrefix", "docs(brain):")
        queue.run(*NOTE)
        assert queue.git("log", "-1", "--format=%s") == "docs(brain): note on queue: Seen"
