"""Confirmations: files outside the page, which plain git can merge, squash and revert."""

import pytest

CODE = "def f():\n    return 1\n\n\n\n\ndef g():\n    return 2\n"


@pytest.fixture
def two(brain, prepared):
    """A page about two functions and a folder."""

    def add_page(brain):
        brain.commit({"a.py": CODE, "lib/x.txt": "1", "lib/y.txt": "1"})
        brain.create_page("p", "It holds.", "--covers", "a.py::f,a.py::g,lib")

    return prepared(brain, add_page)


def stale(brain):
    return {page.id: (page.anchors, page.files) for page in brain.library.recall.stale()}


def confirmed(brain):
    return [(e.page, e.summary) for e in brain.library.recall.timeline(kind="evidence")]


def branch(brain, name, old, new, files):
    brain.git("switch", "-qc", name, "main")
    brain.commit({"a.py": CODE.replace(old, new), **files})
    brain.run("confirm", "p", "--summary", name)


@pytest.fixture
def confirmed_on_two_branches(two, prepared):
    def confirm_twice(two):
        branch(two, "one", "1", "10", {"lib/x.txt": "2", "lib/new.txt": ""})
        branch(two, "two", "2", "20", {"lib/y.txt": "2"})

    prepared(two, confirm_twice)


@pytest.mark.parametrize("how", ["merge --no-edit", "merge --squash", "rebase"])
@pytest.mark.usefixtures("confirmed_on_two_branches")
def test_branches_that_confirm_one_page_join_with_no_driver(two, tmp_path, how):
    server = two.clone(tmp_path / "server")
    server.git(*how.split(), "origin/one")
    server.commit()
    assert stale(server) == {}
    assert sorted(confirmed(server)) == [("p", "one"), ("p", "two")]
    server.commit({"lib/y.txt": "3"})
    assert stale(server) == {"p": (["lib"], ["lib/y.txt"])}
    server.git("rm", "-q", "lib/x.txt")
    assert stale(server) == {"p": (["lib"], ["lib/x.txt", "lib/y.txt"])}


@pytest.fixture
def confirmed_on_a_branch(two, prepared):
    """The branch `one` is checked out, which changes `f` and then confirms the page."""
    prepared(two, lambda two: branch(two, "one", "1", "10", {}))


@pytest.mark.usefixtures("confirmed_on_a_branch")
def test_a_revert_or_an_undo_takes_a_confirmation_back(two):
    [event] = two.library.recall.timeline("p", kind="evidence")
    assert (event.commit, event.path) == (two.head, "brain/pages/p.md")
    two.run("undo")
    assert stale(two) == {"p": (["a.py::f"], ["a.py"])}
    two.run("confirm", "p")
    two.git("revert", "--no-edit", "HEAD~3")
    assert stale(two) == {}
    two.git("revert", "--no-edit", "HEAD~1")
    assert (stale(two), confirmed(two)) == ({}, [])
    two.run("verify")


@pytest.mark.usefixtures("confirmed_on_a_branch")
def test_a_confirmation_follows_a_rename_on_another_branch(two):
    two.git("switch", "-q", "main")
    two.run("rename-page", "p", "q")
    two.create_page("p", "Another.", "--covers", "a.py::f,a.py::g")
    two.git("merge", "--no-edit", "one")
    assert (list(stale(two)), confirmed(two)) == (["p"], [("q", "one")])


@pytest.mark.usefixtures("confirmed_on_a_branch")
def test_a_new_truth_starts_afresh_and_undoing_it_does_not(two):
    two.commit({"a.py": CODE.replace("1", "100")})
    two.run("update-truth", "--id", "p", stdin="A hundred.")
    two.commit({"a.py": CODE.replace("1", "10")})
    assert list(stale(two)) == ["p"]
    two.run("undo")
    assert stale(two) == {}


def test_a_hand_edit_does_not_vouch(two):
    two.commit({"lib/x.txt": "2"})
    two.replace("brain/pages/p.md", "It holds.", "It holds!")
    two.run("commit", "-m", "Typo")
    assert list(stale(two)) == ["p"]


def test_several_pages_in_one_commit(two):
    for name, anchor in (("q", "a.py::f"), ("r", "a.py::g"), ("s", "lib"), ("t", "lib/x.txt")):
        two.create_page(name, "It holds.", "--covers", anchor)
    two.commit({"a.py": "def f(): 0\ndef g(): 0\n", "lib/x.txt": "2"})
    two.run("confirm", "p", "q", "p")
    assert (len(two.changed()), list(stale(two))) == (2, ["t", "r", "s"])
    two.run("batch", stdin='{"op": "confirm", "id": "r"}\n{"op": "confirm", "id": ["r", "s"]}')
    assert (len(two.changed()), list(stale(two))) == (2, ["t"])
    two.run("batch", stdin='{"op": "confirm", "all": true}')
    assert stale(two) == {}
    two.commit({"a.py": "def f(): 1\n"})
    assert "r stays stale: a.py defines no g" in two.run("confirm", "--all", status=1).err
    assert list(stale(two)) == ["p", "r"]
    for wrong in ([], ["p", "--all"], ["p", "q", "--covers", "lib"]):
        two.run("confirm", *wrong, status=2)


def test_code_that_changed_after_the_look_is_not_confirmed(two):
    two.create_page("q", "It holds.", "--covers", "a.py::g")
    two.commit({"lib/x.txt": "2"})
    assert list(stale(two)) == ["p"]
    two.commit({"a.py": CODE.replace("2", "20")})
    assert "stale p --diff" in two.run("confirm", "p", status=1).err
    assert "q stays stale" in two.run("confirm", "--all", status=1).err
    assert list(stale(two)) == ["p", "q"]
    two.run("confirm", "--all")
    two.commit({"lib/x.txt": "3"})
    two.run("confirm", "p")
    assert stale(two) == {}


def test_a_staged_confirmation_is_for_the_staged_code(two):
    two.write("lib/x.txt", "2")
    assert "not staged" in two.run("confirm", "p", "--stage", status=1).err
    two.git("add", "lib")
    two.write("lib/x.txt", "3")
    assert "p stays stale" in two.run("confirm", "p", "--stage").err
    two.git("commit", "-qm", "Two")
    assert list(stale(two)) == ["p"]
    two.run("stale", "--check", "--at", "HEAD")


def test_a_retry_records_nothing_and_a_page_needs_no_code(brain):
    brain.create_page("plain")
    for _ in range(2):
        brain.run("confirm", "plain")
    assert confirmed(brain) == [("plain", "Checked, and it still holds")]


def test_every_reader_says_that_a_page_is_likely_wrong(two):
    two.run("update-truth", "--id", "p", stdin="The answer is 2.")
    two.write("lib/x.txt", "3")
    assert two.run("read-page", "p").err == ""
    two.write("a.py", CODE.replace("2", "20"))
    shown = two.run("read-page", "p")
    assert shown.out == two.read("brain/pages/p.md")
    assert "p is stale" in shown.err
    assert "p is stale" in two.run("read-page", "p", "--truth").err
    assert two.run("read-page", "p", "--json").json["stale"] is True
    for reader in (["list-pages"], ["timeline"], ["timeline", "p"], ["links", "p"]):
        assert "stale: p" in two.run(*reader).err
