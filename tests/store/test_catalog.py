import pytest

from brain_git.git import entries
from brain_git.git.objects import Objects
from brain_git.store import describe as describing
from brain_git.store.database import FILE_NAME


def ids(sandbox):
    return [page.id for page in sandbox.library.pages.list()]


def pages(count):
    return {f"brain/pages/p{n}.md": f"---\ntitle: Page {n}\n---\nText {n}.\n" for n in range(count)}


def test_it_follows_edits_branches_and_the_past(brain):
    brain.create_page("a")
    brain.git("switch", "-qc", "side")
    brain.create_page("b")
    brain.write("brain/pages/c.md", "Untracked.\n")
    assert ids(brain) == ["a", "b", "c"]
    assert brain.run("list-pages", "--at", "main").out == "a\tA\tdecision\tactive\n"
    (brain / "brain/pages/c.md").unlink()
    assert ids(brain) == ["a", "b"]
    brain.git("switch", "-q", "main")
    assert ids(brain) == ["a"]


def test_a_write_parses_only_what_it_changes(brain, monkeypatch):
    brain.commit(pages(50))
    brain.run("reindex")
    ids(brain)
    parsed, describe = [], describing.describe
    monkeypatch.setattr(describing, "describe", lambda *a: parsed.append(a[1]) or describe(*a))
    brain.run("update-truth", "--id", "p7", stdin="See [[p8]].")
    assert set(parsed) == {"brain/pages/p7.md", "brain/index.md"}
    parsed.clear()
    assert len(ids(brain)) == 50
    assert not parsed, "the write has left the catalog at its commit"


def test_above_a_thousand_pages_a_write_touches_one_shard(brain):
    brain.commit(pages(1000))
    brain.run("reindex")
    single = brain.read("brain/index.md")
    brain.create_page("one-more")
    assert "(index/00.md)" in brain.read("brain/index.md")
    shards = "".join(file.read_text() for file in (brain / "brain/index").iterdir())
    assert shards.count("](../pages/") == 1001
    brain.run("update-truth", "--id", "p7", stdin="Changed.")
    shard, page = brain.changed()
    assert (shard[:12], page) == ("brain/index/", "brain/pages/p7.md")
    brain.run("reindex", "--check")
    (brain / "brain/pages/one-more.md").unlink()
    brain.commit()
    brain.run("reindex", "--check", status=1)
    brain.run("reindex")
    assert not (brain / "brain/index").exists()
    assert brain.read("brain/index.md") == single.replace("Text 7.", "Changed.")


def test_no_reader_opens_an_uncommitted_or_ignored_attachment(brain, monkeypatch):
    brain.create_page("a", "Alpha.", "--covers", "**/*.py")
    brain.write(".git/info/exclude", "ignored.mp4\n")
    for path in ("brain/pages/ignored.mp4", "brain/pages/untracked.mp4", "src/untracked.mp4"):
        brain.write(path, b"\0")
    opened, read_disk = [], entries.read_disk
    monkeypatch.setattr(entries, "read_disk", lambda f: opened.append(f.name) or read_disk(f))
    monkeypatch.setattr(Objects, "identify_file", lambda _, path: opened.append(path))
    commands = "list-pages, search alpha, context, timeline, links a, stale, why src/app.py, "
    commands += "lint-links, agenda, status, reindex, confirm a"
    for command in commands.split(", "):
        brain.run(*command.split())
        assert [name for name in opened if name.endswith(".mp4")] == [], command
    assert "a.md" in opened
    # These two search an untracked file for secrets, since it may be committed next.
    brain.run("doctor", status=None)
    brain.run("view")
    assert "ignored.mp4" not in opened


@pytest.mark.slow
def test_it_follows_git_crypt_and_keeps_no_text_once_locked(brain, tmp_path):
    brain.process("git-crypt", "init")
    brain.process("git-crypt", "export-key", tmp_path / "key")
    brain.commit({".gitattributes": "brain/pages/* filter=git-crypt\n"})
    brain.create_page("a", "Zanzibar.")
    clone = brain.clone(tmp_path / "clone")
    recall = clone.library.recall
    assert recall.search("zanzibar") == []
    clone.process("git-crypt", "unlock", tmp_path / "key")
    assert [hit.id for hit in recall.search("zanzibar")] == ["a"]
    assert len(recall.timeline()) == 1
    clone.process("git-crypt", "lock")
    assert clone.run("list-pages").out == "a\ta\t\tactive\n"
    assert b"zanzibar" not in (clone / ".git/brain" / FILE_NAME).read_bytes().lower()
    assert recall.search("zanzibar") == []


@pytest.mark.parametrize("file", [".gitattributes", "brain/pages/.gitattributes"])
def test_it_follows_attributes_that_arrive_after_the_pages(brain, file):
    for step in ("clean", "smudge"):
        brain.git("config", f"filter.rot.{step}", "tr a-z n-za-m")
    brain.commit({"brain/pages/a.md": "nycun\n"})
    assert brain.library.recall.search("alpha") == []
    brain.write(file, "a.md filter=rot\n")
    (brain / "brain/pages/a.md").unlink()
    brain.git("restore", "brain/pages/a.md")
    assert [hit.id for hit in brain.library.recall.search("alpha")] == ["a"]
