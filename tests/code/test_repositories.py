"""Anchors that name their repository, in the global brain and in one that is shared."""

import pytest

from brain_git.code.repositories import RepositoryName, is_called, name_of
from brain_git.git.repository import Repository
from tests.support.sandbox import Sandbox

API = "https://me:hunter2@github.com/Acme/API.git"


def project(path, **files):
    sandbox = Sandbox.create(path)
    sandbox.commit({"main.py": f"def main():\n    return '{path.name}'\n", **files})
    return sandbox


def answers(sandbox, name):
    return is_called(Repository(sandbox.path), RepositoryName.parse(str(name)))


def test_a_name_holds_across_clones_work_trees_and_forks(tmp_path):
    api = project(tmp_path / "api")
    api.commit({"more.py": ""})
    unhosted = name_of(Repository(api.path))
    api.git("remote", "add", "origin", API)
    hosted = name_of(Repository(api.path))
    assert str(hosted) == f"github.com/acme/api@{api.git('rev-parse', 'HEAD^')[:12]}"
    api.git("worktree", "add", "-q", "--detach", tmp_path / "tree")
    clone = api.clone(tmp_path / "clone")
    shallow = api.clone(tmp_path / "shallow", "--depth=1")
    for same in (api, Sandbox(tmp_path / "tree"), clone, shallow):
        assert (answers(same, hosted), answers(same, unhosted)) == (True, True)
    shallow.git("remote", "set-url", "origin", "git@github.com:acme/api")
    clone.git("remote", "set-url", "origin", "https://github.com/fork/api")
    assert (answers(shallow, hosted), answers(clone, hosted)) == (True, True)

    clone.git("remote", "set-url", "origin", "https://github.com/acme/from-the-template")
    namesake = project(tmp_path / "other/api", unlike="")
    assert not answers(clone, hosted)
    assert (answers(namesake, hosted), answers(namesake, unhosted)) == (False, False)


@pytest.fixture
def sharing(brain, tmp_path):
    preferences = {".mindmux/preferences.json": f'{{"brainRoot": "{brain.path.as_posix()}/brain"}}'}
    return [project(tmp_path / name, **preferences) for name in ("api", "web")]


def test_a_shared_page_and_its_rule_are_for_their_own_repository(sharing):
    api, web = sharing
    api.create_page("start", "It returns `api`.", "--covers", "main.py", "--forbid", "eval($$$)")
    for sandbox in sharing:
        sandbox.write("main.py", "def main():\n    return eval('1')\n")
    assert [page.id for page in api.library.recall.stale()] == ["start"]
    assert web.library.recall.stale() == []
    assert [sandbox.run("check", status=None).status for sandbox in sharing] == [1, 0]


def test_new_anchors_leave_those_of_other_repositories(sharing, brain):
    api, web = sharing
    api.create_page("start", "It starts.", "--covers", "main.py::main")
    web.run("update-truth", "start", "--truth", "Both start.", "--covers", "show:*.py")
    for sandbox, anchor in ((api, "main.py::main"), (web, "show:*.py")):
        [page] = sandbox.library.recall.why("main.py")
        assert anchor in page.reasons[0]


def test_an_anchor_without_a_name_is_for_every_repository_that_shares(sharing, brain):
    brain.create_page("old", "It starts.", "--covers", "main.py")
    for sandbox in sharing:
        assert [page.id for page in sandbox.library.recall.why("main.py")] == ["old"]


def test_a_global_page_goes_stale_and_is_confirmed(tmp_path):
    api = project(tmp_path / "api")
    api.create_page("start", "It returns `api`.", "-g", "--covers", "main.py::main")
    assert "start" not in api.run("stale", "-g").out
    api.commit({"main.py": "def main():\n    return 1\n"})
    assert "start" in api.run("stale", "-g").out
    assert "start" not in project(tmp_path / "web").run("stale", "-g").out
    api.run("confirm", "-g", "start")
    api.run("stale", "-g", "--check")
