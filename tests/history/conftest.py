import re

import pytest

from brain_git.clone import merge_driver
from brain_git.store.layout import ProjectLayout
from tests.support.sandbox import Sandbox
from tests.support.teams import Team, note, with_driver


class PreparedTeam(Team):
    """A team whose repositories are copies of those that an earlier test cloned."""

    def __init__(self, source, folder, prepared):
        def clone_bare(hub):
            source.clone(hub.path, "--bare")

        def clone_hub(member):
            self.hub.clone(member.path)

        self.folder = folder
        self.hub = prepared(Sandbox(folder / "hub.git"), clone_bare)
        self.editor = prepared(Sandbox(folder / "editor"), clone_hub)
        self.reviewer = prepared(Sandbox(folder / "reviewer"), clone_hub)
        for member in (self.editor, self.reviewer):
            config = member.read(".git/config")
            member.write(".git/config", re.sub("file://.*", self.hub.path.as_uri(), config))


@pytest.fixture
def shared(brain, prepared):
    """A brain with the page `queue`, whose attributes ask for a driver that is not set up."""

    def add_queue(brain):
        lines = merge_driver.attributes(ProjectLayout("brain"))
        brain.commit({".gitattributes": "\n".join(lines) + "\n"}, "Ask for the driver")
        brain.create_page("queue", "First.\n\nSecond.\n\nThird.", "--tags", "jobs,old")

    return prepared(brain, add_queue)


@pytest.fixture
def driven(shared, prepared):
    return prepared(shared, with_driver)


@pytest.fixture
def team(shared, tmp_path, prepared):
    return PreparedTeam(shared, tmp_path, prepared)


@pytest.fixture
def ahead(team, prepared):
    """The team's editor has the unpushed entry `Mine`."""
    prepared(team.editor, lambda editor: note(editor, "Mine"))
