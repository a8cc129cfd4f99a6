"""Writes under git's filters. What is encrypted in git reaches no commit in plain text."""

import codecs

import pytest

from brain_git import BrainError
from tests.support.teams import Team, use_filters
from tests.write.writes import NOTE, land

ROT13 = "tr A-Za-z N-ZA-Mn-za-m"
PRIVATE = "brain/pages/private.md"
CREATE = ["create-page", "--id", "private", "--category", "person", "--title", "Hidden title"]
CREATE += ["--truth", "Hidden truth.", "--source", "Hidden source"]


def encrypt(sandbox, kind="rot13"):
    if kind == "git-crypt":
        sandbox.git("crypt", "init")
    else:
        sandbox.git("config", "filter.rot13.clean", ROT13)
        sandbox.git("config", "filter.rot13.smudge", ROT13)
    sandbox.commit({".gitattributes": f"brain/pages/private* filter={kind}\n"})
    return sandbox


def every_object(sandbox):
    return sandbox.git("cat-file", "--batch-all-objects", "--batch")


@pytest.fixture
def private_page(queue, prepared):
    """The page `private` is committed, under the filter `rot13`."""
    prepared(queue, lambda queue: encrypt(queue).run(*CREATE))


@pytest.mark.parametrize("kind", ["rot13", pytest.param("git-crypt", marks=pytest.mark.slow)])
def test_no_object_holds_an_encrypted_pages_text(queue, kind):
    encrypt(queue, kind).run(*CREATE)
    queue.replace(PRIVATE, "Hidden truth.", "Hidden draft.")
    seen = ["--expect", queue.run("read-page", "private", "--json").json["blob"]]
    why = ["--summary", "Hidden why"]
    said = queue.run("update-truth", "private", *why, *seen, stdin="Hidden news.").err
    assert "Hidden" not in every_object(queue)
    assert queue.git("log", "-1", "--format=%s") == "brain: update-truth private"
    assert "- [private](pages/private.md)\n" in queue.read("brain/index.md")
    assert queue.status == []
    assert queue.run("read-page", "private", "--truth", "--at", "HEAD^").out == "Hidden truth.\n"
    assert "Hidden draft." in queue.git(*said.split("`git ")[1].split("`")[0].split())


def test_an_index_that_is_encrypted_too_lists_titles(queue):
    encrypt(queue).commit({".gitattributes": "brain/** filter=rot13\n"})
    queue.git("add", "--renormalize", "brain")
    queue.commit()
    queue.run(*CREATE)
    assert "Hidden title" in queue.read("brain/index.md")
    assert codecs.encode("Hidden title", "rot13") in queue.git("show", "HEAD:brain/index.md")


@pytest.mark.usefixtures("private_page")
def test_a_rename_out_of_the_filter_is_refused_and_one_within_it_is_not(queue):
    assert (
        "is encrypted" in queue.run("rename-page", "private", "open", "--no-verify", status=1).err
    )
    queue.run("rename-page", "private", "private-too")
    assert "Hidden" not in every_object(queue)


@pytest.mark.usefixtures("private_page")
def test_a_copy_out_of_the_filter_is_refused(queue):
    with pytest.raises(BrainError, match="is encrypted"):
        land(queue, lambda change, view: change.write("copy.md", view.text(PRIVATE)))


def test_a_filter_that_fails_stores_nothing(queue):
    encrypt(queue).git("config", "filter.rot13.clean", "false")
    assert "filter" in queue.run(*CREATE, status=1).err
    assert "Hidden" not in every_object(queue)


def test_attributes_that_a_sparse_checkout_hides(queue):
    encrypt(queue).commit({"brain/.gitattributes": "pages/* filter=rot13\n", ".gitattributes": ""})
    queue.git("sparse-checkout", "set", "--cone", "src")
    assert "git sparse-checkout add brain" in queue.run(*CREATE, status=1).err


@pytest.mark.slow
def test_a_page_under_lfs(queue):
    queue.git("lfs", "install")
    queue.commit({".gitattributes": "brain/pages/private* filter=lfs\n"})
    queue.run(*CREATE[:-4], "--truth", "See [[nowhere]].", status=1)
    assert not [file for file in (queue / ".git").glob("lfs/objects/**/*") if file.is_file()]
    queue.run(*CREATE)
    assert queue.git("show", f"HEAD:{PRIVATE}").startswith("version https://git-lfs")
    assert "Hidden title" in queue.read(PRIVATE)
    assert "Hidden title" in queue.read("brain/index.md")
    assert queue.status == []


def test_a_page_with_an_ident_keyword(queue):
    queue.commit({".gitattributes": "brain/pages/* ident\n"})
    queue.run("update-truth", "queue", stdin="Version $Id$.")
    assert queue.run(*NOTE).err == ""
    assert "$Id$" in queue.git("show", "HEAD:brain/pages/queue.md")
    assert queue.status == []


@pytest.mark.usefixtures("private_page")
def test_a_write_without_a_commit_may_not_leak_either(queue):
    assert "encrypted" in queue.run("rename-page", "private", "open", "--no-commit", status=1).err
    (queue / PRIVATE).rename(queue / "brain/pages/open.md")
    assert "encrypted" in queue.run("commit", "-m", "Moved", status=1).err


def test_research_and_capabilities_copy_no_encrypted_text(queue):
    rules = "spec.md filter=rot13\n.claude/skills/** filter=rot13\n"
    skill = "---\nname: own\ndescription: Hidden purpose\n---\n"
    files = {
        ".gitattributes": rules,
        "spec.md": "Hidden plan\n",
        ".claude/skills/own/SKILL.md": skill,
    }
    encrypt(queue).commit(files)
    assert "encrypted" in queue.run("research", "start", "spec.md", status=1).err
    queue.run("capabilities", "--markdown")
    assert "Hidden" not in every_object(queue)
    queue.git("config", "--remove-section", "filter.rot13")
    assert "not set up" in queue.run("capabilities", status=1).err


@pytest.mark.slow
def test_sync_publishes_nothing_in_plain_text_that_the_team_has_since_encrypted(queue, tmp_path):
    team = Team(queue, tmp_path)
    use_filters(queue)
    encrypt(team.editor).git("push", "-q")
    team.reviewer.run(*CREATE)
    said = team.reviewer.run("sync", status=1).err
    team.reviewer.git(*said.split("`git ")[1].split("`")[0].split())
    team.reviewer.run("commit", "-m", "Encrypt it")
    team.reviewer.run("sync")
    assert PRIVATE in team.hub.git("ls-tree", "-r", "--name-only", "main")
    assert "Hidden" not in every_object(team.hub)


def test_a_smudge_filter_that_fails_changes_nothing(queue):
    encrypt(queue).git("config", "filter.rot13.smudge", "false")
    before = queue.state()
    assert "filter" in queue.run(*CREATE, status=1).err
    assert queue.state() == before
