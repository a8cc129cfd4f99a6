import os
from pathlib import Path

import pytest

from tests.support.guarding import push, queue  # noqa: F401

# Read as the tests are collected, before any of them has sealed the home folder.
_HOME = Path.home()
_PIP = {name: value for name, value in os.environ.items() if name == "XDG_CONFIG_DIRS"} | {
    "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(_HOME / ".config")),
    "PIP_CACHE_DIR": os.environ.get("PIP_CACHE_DIR", str(_HOME / ".cache/pip")),
}


@pytest.fixture
def pip_settings(sealed):
    """The environment in which pip is set up as on this machine, and git stays sealed."""
    (sealed / ".config").mkdir(exist_ok=True)
    (sealed / ".config/pip").symlink_to(Path(_PIP["XDG_CONFIG_HOME"], "pip"))
    (sealed / ".pip").symlink_to(_HOME / ".pip")
    return {name: value for name, value in _PIP.items() if name != "XDG_CONFIG_HOME"}
