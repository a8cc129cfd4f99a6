import json

import pytest

from brain_git.store.layout import PersonalLayout, ProjectLayout
from tests.support.sandbox import Sandbox

PREFERENCES = ".mindmux/preferences.json"


def test_brain_dir_speaks_as_brain_md_does(brain):
    assert brain.run("brain-dir", cwd="src").out.splitlines() == [
        str(brain / "brain"),
        "(default ./brain)",
        "source: default",
        "exists: true",
        "populated: false",
    ]


def test_a_redirect_inside_the_repository(repo):
    preferences = "\ufeff" + json.dumps({"brainRoot": "./docs/brain/"}) + "\r\n"
    repo.commit({PREFERENCES: preferences, "docs/brain/index.md": ""})
    repo.create_page("a")
    assert repo.changed() == ["docs/brain/index.md", "docs/brain/pages/a.md"]


def test_a_redirect_outside_commits_to_the_repository_that_holds_it(repo, tmp_path):
    sidecar = Sandbox.create(tmp_path / "sidecar")
    sidecar.commit({"index.md": "", "README.md": "[[not-a-brain-file]]\n"})
    head = repo.commit({PREFERENCES: '{"brainRoot": "../sidecar"}'})
    repo.create_page("a")
    assert (repo.head, sidecar.changed()) == (head, ["index.md", "pages/a.md"])
    repo.run("lint-links")


@pytest.mark.parametrize("text", ["{broken", '{"brainRoot": 3}', "[]"])
def test_broken_preferences_are_an_error_and_never_a_second_brain(brain, text):
    brain.write(PREFERENCES, text)
    assert PREFERENCES in brain.run("list-pages", status=1).err


def test_a_redirect_to_no_repository_says_how_to_make_one(repo, tmp_path):
    repo.write(PREFERENCES, json.dumps({"brainRoot": str(tmp_path / "nowhere")}))
    assert "git init" in repo.run("list-pages", status=1).err


@pytest.mark.parametrize(
    ("layout", "path", "role"),
    [
        (ProjectLayout("brain"), "brain/pages/a.md", "page"),
        (ProjectLayout("brain"), "pages/a.md", "asset"),
        (ProjectLayout("brain"), "index.md", "asset"),
        (ProjectLayout(""), "pages/a.md", "page"),
        (PersonalLayout(""), "wiki/people/a.md", "page"),
        (PersonalLayout(""), "roadmap.md", "asset"),
    ],
)
def test_a_file_outside_the_brain_has_no_role_in_it(layout, path, role):
    assert layout.role(path) == role
