import shutil

import pytest

from tests.support.servers import Server
from tests.support.skills import SETTINGS, Registry, skill

REGISTRIES = "file:///registries/"
"""An address that is the same in every test, so that a repository which names it can be copied."""


@pytest.fixture(autouse=True)
def loopback_only(sealed, tmp_path, monkeypatch):
    """GitHub and `REGISTRIES` lead to a folder, and no proxy stands before the tests' servers."""
    with (sealed / ".gitconfig").open("a") as config:
        config.write(f'[url "{(tmp_path / "served").as_uri()}/"]\n')
        config.write("insteadOf = https://github.com/\n")
        config.write(f"insteadOf = {REGISTRIES}\n")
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
def make_registry(tmp_path, prepared):
    """Makes a repository with these skills, which `server` also serves."""

    def make(name, *skills):
        def start(made):
            files = {f"skills/{each}/SKILL.md": skill(each) for each in skills}
            Registry.create(made.path).commit(files)

        start.__qualname__ += repr(skills)
        made = Registry(tmp_path / "served" / name)
        made.url = REGISTRIES + name
        return prepared(made, start)

    return make


@pytest.fixture
def team(repo, make_registry, prepared):
    """The registry `team` of `repo`, with the skills alpha, beta and gamma."""
    made = make_registry("team", "alpha", "beta", "gamma")
    settings = f"registries:\n  - name: team\n    type: git\n    url: {made.url}\n"
    prepared(repo, lambda repo: repo.commit({SETTINGS: settings}))
    return made


@pytest.fixture
def install_once(team, prepared, sealed):
    """Installs skills of `team`, and leaves the cache empty. Later tests get a copy."""

    def install(repo, *names):
        def step(repo):
            repo.run("install", *names)
            shutil.rmtree(sealed / ".cache")

        step.__qualname__ += repr((names, team.read(".git/logs/HEAD")))
        return prepared(repo, step)

    return install
