from brain_git.store import catalog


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
    parsed, describe = [], catalog.describe
    monkeypatch.setattr(catalog, "describe", lambda *a: parsed.append(a[1]) or describe(*a))
    brain.run("update-truth", "--id", "p7", stdin="See [[p8]].")
    assert set(parsed) == {"brain/pages/p7.md"}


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
