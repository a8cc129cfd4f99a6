"""Writes under git's filters. What is encrypted in git reaches no commit in plain text."""

import codecs
import shutil

import pytest

from brain_git import BrainError
from tests.write.writes import NOTE, land

ROT13 = "tr A-Za-z N-ZA-Mn-za-m"
PRIVATE = "brain/pages/private.md"
CREATE = ["create-page", "--id", "private", "--category", "person", "--title", "Hidden title"]
CREATE += ["--truth", "Hidden truth.", "--source", "Hidden source"]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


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


@pytest.mark.parametrize("kind", ["rot13", pytest.param("git-crypt", marks=needs("git-crypt"))])
def test_no_object_holds_an_encrypted_pages_text(queue, kind):
    encrypt(queue, kind).run(*CREATE)
    queue.replace(PRIVATE, "Hidden truth.", "Hidden draft.")
    said = queue.run("update-truth", "private", "--summary", "Hidden why", stdin="Hidden news.").err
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


def test_a_rename_out_of_the_filter_is_refused_and_one_within_it_is_not(queue):
    encrypt(queue).run(*CREATE)
    assert (
        "is encrypted" in queue.run("rename-page", "private", "open", "--no-verify", status=1).err
    )
    queue.run("rename-page", "private", "private-too")
    assert "Hidden" not in every_object(queue)


def test_a_copy_out_of_the_filter_is_refused(queue):
    encrypt(queue).run(*CREATE)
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


@needs("git-lfs")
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
