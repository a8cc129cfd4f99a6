import gc
import os
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import brain_git
from brain_git.formats import listing
from tests.support.prepared import Effect, read_files
from tests.support.sandbox import Sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis draws on the constants of the modules loaded so far. With all of them loaded, a test
# gets the same examples whichever tests its worker ran before it.
for module in pkgutil.walk_packages(brain_git.__path__, "brain_git."):
    import_module(module.name)

NOW = "2026-06-22T12:00:00+02:00"
GIT_CONFIG = """\
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
"""
# Read as the tests are collected, before any of them has sealed the home folder.
_HOME = Path.home()
_PIP = {name: value for name, value in os.environ.items() if name == "XDG_CONFIG_DIRS"} | {
    "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(_HOME / ".config")),
    "PIP_CACHE_DIR": os.environ.get("PIP_CACHE_DIR", str(_HOME / ".cache/pip")),
}
_EFFECTS = {}
_COPIES = pytest.StashKey()
# `pytest_runtest_setup` collects cycles between tests, so Python need seldom do it within one.
gc.set_threshold(100_000)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """Collect what earlier tests left, such as a git command that a caught error still holds.

    Otherwise it is ended at a chance moment of a later test, and that fails if the test has filled
    the stack with deeply nested input. What survives is frozen, to keep the next collection quick.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def git_template(tmp_path_factory):
    """What `git init` copies. Git's own template has a dozen sample hooks, which take time."""
    folder = tmp_path_factory.mktemp("template")
    (folder / "hooks").mkdir()
    (folder / "info").mkdir()
    (folder / "info/exclude").touch()
    return folder


@pytest.fixture
def tmp_path(tmp_path_factory):
    """An empty folder. Pytest's own fixture numbers it, for which it lists all earlier ones."""
    return Path(tempfile.mkdtemp(prefix="test-", dir=tmp_path_factory.getbasetemp()))


@pytest.fixture(autouse=True)
def sealed(tmp_path_factory, git_template, monkeypatch):
    """No test sees this machine's home, git config or clock. The result is the home folder."""
    home = Path(tempfile.mkdtemp(prefix="home-", dir=tmp_path_factory.getbasetemp()))
    (home / ".gitconfig").write_text(GIT_CONFIG)
    unwanted = ("GIT_", "XDG_", "GITHUB_", "GH_", "BRAIN", "PRE_COMMIT", "NO_COLOR", "EMAIL")
    unwanted += ("PYTHONDONTWRITEBYTECODE", "CLAUDE_CONFIG_DIR")
    for name in [name for name in os.environ if name.startswith(unwanted)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_TEMPLATE_DIR", str(git_template))
    monkeypatch.setenv("GIT_AUTHOR_DATE", NOW)
    monkeypatch.setenv("GIT_COMMITTER_DATE", NOW)
    # Git must find this checkout's `git-brain`, for hooks and for the merge driver.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))
    return home


@pytest.fixture
def clock(monkeypatch):
    """Call it with a time to make that the present."""

    def set_to(moment):
        monkeypatch.setenv("GIT_AUTHOR_DATE", moment)
        monkeypatch.setenv("GIT_COMMITTER_DATE", moment)

    return set_to


@pytest.fixture
def prepared(request):
    """Call it with a sandbox and a step of set-up. Later tests get a copy of what the step left.

    The step must change only the sandbox's folder, write no path of this test into it, and do the
    same whenever the sandbox has had the same commits.
    """

    def prepare(sandbox, step):
        reflog = sandbox / ".git/logs/HEAD"
        key = step.__module__, step.__qualname__, reflog.read_bytes() if reflog.exists() else None
        if key not in _EFFECTS:
            before = read_files(sandbox.path)
            step(sandbox)
            _EFFECTS[key] = Effect(before, read_files(sandbox.path))
            return sandbox
        _EFFECTS[key].repeat(sandbox.path)
        request.node.stash.setdefault(_COPIES, {})[sandbox.path] = sandbox
        return sandbox

    return prepare


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    """Have git note the files of each copied sandbox, which it would else take for edited."""
    for sandbox in item.stash.get(_COPIES, {}).values():
        if (sandbox / ".git/index").exists():
            sandbox.git("update-index", "-q", "--unmerged", "--refresh", status=None)


@pytest.fixture
def repo(tmp_path, prepared):
    """A code repository with one commit and no brain."""

    def start(sandbox):
        Sandbox.create(sandbox.path).commit({"src/app.py": "one\ntwo\nthree\n"}, "Start")

    return prepared(Sandbox(tmp_path / "repo"), start)


@pytest.fixture
def brain(repo, prepared):
    """The smallest project brain: an empty index, and no hooks."""

    def add_index(repo):
        index = listing.document("Brain index", listing.EMPTY)
        repo.commit({"brain/index.md": index}, "Add a brain")

    return prepared(repo, add_index)


@pytest.fixture
def started(repo, prepared):
    """A repository of code after a plain `init`."""
    return prepared(repo, lambda repo: repo.run("init"))


@pytest.fixture
def tied(brain, prepared):
    """A page that covers src/jobs."""

    def add_queue(brain):
        code = "".join(f"line {n}\n" for n in range(30))
        brain.commit({"src/jobs/queue.py": code, ".gitignore": "*.pyc\n"}, "Add the queue")
        brain.create_page("queue", "Jobs are rows.", "--covers", "src/jobs/**")

    return prepared(brain, add_queue)


@pytest.fixture
def personal(tmp_path, prepared):
    """A small personal brain with the kinds `people` and `projects`, and no hooks."""

    def start(sandbox):
        files = {f"boot/{name}.md": f"# {name}\n" for name in ("brain", "soul", "user")}
        for kind in ("people", "projects"):
            index = f"---\ntype: index\n---\n\n# {kind}\n\nOur {kind}.\n"
            files[f"wiki/{kind}/index.md"] = index
        Sandbox.create(sandbox.path).commit(files, "Start")

    return prepared(Sandbox(tmp_path / "personal"), start)


@pytest.fixture
def pip_settings(sealed):
    """The environment in which pip is set up as on this machine, and git stays sealed."""
    (sealed / ".config").mkdir(exist_ok=True)
    (sealed / ".config/pip").symlink_to(Path(_PIP["XDG_CONFIG_HOME"], "pip"))
    (sealed / ".pip").symlink_to(_HOME / ".pip")
    return {name: value for name, value in _PIP.items() if name != "XDG_CONFIG_HOME"}
