"""`boot/local.yaml` stays on its machine, also in a brain that has had it in git."""

import pytest

from tests.support.sandbox import Sandbox

FILE = "boot/local.yaml"
SHARED, SERVERS = "capabilities: [email]\n", "capabilities: [gpu]\n"


@pytest.fixture
def machines(personal, tmp_path):
    """Two clones of a brain that tracks the file."""
    personal.commit({FILE: SHARED})
    remote = personal.clone(tmp_path / "remote.git", "--bare")
    return remote.clone(tmp_path / "laptop"), remote.clone(tmp_path / "server")


def warnings(box):
    found = box.run("doctor", "--offline", "--json", status=None).json["findings"]
    return [finding["message"] for finding in found if finding["path"] == FILE]


def test_a_new_brain_never_commits_it(tmp_path):
    box = Sandbox.create(tmp_path / "fresh")
    box.run("setup", "--name", "A", "--capabilities", "email")
    box.run("setup", "--capabilities", "gpu")
    assert "email" in box.read(FILE) and "gpu" in box.read(FILE)
    assert (box.git("log", "--all", "--", FILE), box.status) == ("", [])


@pytest.mark.parametrize("edit", ["uncommitted", "committed", "pushed"])
def test_each_machine_keeps_its_own_through_sync(machines, edit):
    laptop, server = machines
    server.write(FILE, SERVERS)
    if edit != "uncommitted":
        server.commit()
    if edit == "pushed":
        server.git("push", "-q")
    for box in (laptop, server, laptop):
        box.run("sync")
    assert (laptop.read(FILE), server.read(FILE)) == (SHARED, SERVERS)
    for box in machines:
        assert (box.git("ls-files", FILE), box.status) == ("", [])


def test_what_a_plain_pull_deletes_comes_back_on_that_machine_alone(machines, tmp_path):
    laptop, server = machines
    assert warnings(laptop) == ["git carries it to other machines"]
    laptop.run("setup", "--capabilities", "browser")
    assert "browser" in laptop.read(FILE) and "browser" not in laptop.git("log", "-p", "--", FILE)
    laptop.git("push", "-q")
    server.git("pull", "-q")
    assert warnings(server) == ["git deleted it when it was untracked"]
    server.run("install")
    assert (server.read(FILE), server.status, warnings(server)) == (SHARED, [], [])

    new = laptop.clone(tmp_path / "new")
    (server / FILE).unlink()
    for box in (new, server):
        box.run("install")
        assert not (box / FILE).exists()


def test_it_stays_in_git_if_gitignore_asks_for_that(personal):
    personal.commit({FILE: SHARED, ".gitignore": f"!/{FILE}\n"})
    personal.run("setup", "--capabilities", "gpu")
    assert "gpu" in personal.git("show", f"HEAD:{FILE}")
