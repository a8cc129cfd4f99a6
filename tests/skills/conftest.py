import pytest

from tests.support.servers import Server
from tests.support.skills import SETTINGS, Registry, skill


@pytest.fixture(autouse=True)
def loopback_only(sealed, tmp_path, monkeypatch):
    """GitHub's address leads to a folder, and no proxy stands before the tests' own servers."""
    with (sealed / ".gitconfig").open("a") as config:
        config.write(f'[url "{(tmp_path / "served").as_uri()}/"]\n')
        config.write("insteadOf = https://github.com/\n")
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "served", git=True) as running:
        yield running


@pytest.fixture
def website(tmp_path):
    """Serves the same folder as plain files."""
    with Server(tmp_path / "served", git=False) as running:
        yield running


@pytest.fixture
def make_registry(tmp_path):
    """Makes a repository with these skills, which `server` also serves."""

    def make(name, *skills):
        made = Registry.create(tmp_path / "served" / name)
        made.url = made.path.as_uri()
        made.commit({f"skills/{each}/SKILL.md": skill(each) for each in skills})
        return made

    return make


@pytest.fixture
def team(repo, make_registry):
    """The registry `team` of `repo`, with the skills alpha, beta and gamma."""
    made = make_registry("team", "alpha", "beta", "gamma")
    repo.commit({SETTINGS: f"registries:\n  - name: team\n    type: git\n    url: {made.url}\n"})
    return made
