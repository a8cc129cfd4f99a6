import gc
import os
import pkgutil
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import brain_git
from brain_git.formats import listing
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


@pytest.fixture(autouse=True)
def sealed(tmp_path_factory, git_template, monkeypatch):
    """No test sees this machine's home, git config or clock. The result is the home folder."""
    home = tmp_path_factory.mktemp("home")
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
def prepared(tmp_path_factory):
    """Call it with a sandbox and a step of set-up. Later tests get a copy of what the step left."""

    def prepare(sandbox, step):
        head = sandbox.git("rev-parse", "-q", "--verify", "HEAD", status=None)
        kept = tmp_path_factory.getbasetemp() / f"{step.__module__}.{step.__name__}-{head}"
        if not kept.exists():
            step(sandbox)
            shutil.copytree(sandbox.path, kept, symlinks=True)
            return sandbox
        sandbox.path.rename(tmp_path_factory.mktemp("replaced") / "sandbox")
        shutil.copytree(kept, sandbox.path, symlinks=True)
        sandbox.git("update-index", "--refresh")
        return sandbox

    return prepare


@pytest.fixture
def repo(tmp_path):
    """A code repository with one commit and no brain."""
    sandbox = Sandbox.create(tmp_path / "repo")
    sandbox.commit({"src/app.py": "one\ntwo\nthree\n"}, "Start")
    return sandbox


@pytest.fixture
def brain(repo):
    """The smallest project brain: an empty index, and no hooks."""
    repo.commit({"brain/index.md": listing.document("Brain index", listing.EMPTY)}, "Add a brain")
    return repo


@pytest.fixture
def tied(brain):
    """A page that covers src/jobs."""
    code = "".join(f"line {n}\n" for n in range(30))
    brain.commit({"src/jobs/queue.py": code, ".gitignore": "*.pyc\n"}, "Add the queue")
    brain.create_page("queue", "Jobs are rows.", "--covers", "src/jobs/**")
    return brain


@pytest.fixture
def personal(tmp_path):
    """A small personal brain with the kinds `people` and `projects`, and no hooks."""
    sandbox = Sandbox.create(tmp_path / "personal")
    files = {f"boot/{name}.md": f"# {name}\n" for name in ("brain", "soul", "user")}
    for kind in ("people", "projects"):
        files[f"wiki/{kind}/index.md"] = f"---\ntype: index\n---\n\n# {kind}\n\nOur {kind}.\n"
    sandbox.commit(files, "Start")
    return sandbox


@pytest.fixture
def pip_settings(sealed):
    """The environment in which pip is set up as on this machine, and git stays sealed."""
    (sealed / ".config").mkdir(exist_ok=True)
    (sealed / ".config/pip").symlink_to(Path(_PIP["XDG_CONFIG_HOME"], "pip"))
    (sealed / ".pip").symlink_to(_HOME / ".pip")
    return {name: value for name, value in _PIP.items() if name != "XDG_CONFIG_HOME"}
