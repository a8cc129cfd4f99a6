import shutil

import pytest

from brain_git.clone import merge_driver
from brain_git.store.layout import ProjectLayout
from tests.support.sandbox import Sandbox
from tests.support.teams import Team, with_driver


@pytest.fixture
def shared(request, tmp_path, tmp_path_factory):
    """A brain with the page `queue`, whose attributes ask for a driver that is not set up."""
    template = tmp_path_factory.getbasetemp() / "shared-brain"
    if not template.exists():
        brain = request.getfixturevalue("brain")
        lines = merge_driver.attributes(ProjectLayout("brain"))
        brain.commit({".gitattributes": "\n".join(lines) + "\n"}, "Ask for the driver")
        brain.create_page("queue", "First.\n\nSecond.\n\nThird.", "--tags", "jobs,old")
        shutil.copytree(brain.path, template)
    copy = Sandbox(shutil.copytree(template, tmp_path / "shared"))
    copy.git("update-index", "--refresh")
    return copy


@pytest.fixture
def driven(shared):
    return with_driver(shared)


@pytest.fixture
def team(shared, tmp_path):
    return Team(shared, tmp_path)
