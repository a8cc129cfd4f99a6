from functools import partial

import pytest
from jinja2 import Environment, FileSystemBytecodeCache

from brain_git.site import build
from tests.site import sample


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))


@pytest.fixture(autouse=True)
def compile_templates_once(compiled_templates, monkeypatch):
    """Compiling them is the dearest step in the build of a small site."""
    monkeypatch.setattr(
        build, "Environment", partial(Environment, bytecode_cache=compiled_templates)
    )


@pytest.fixture
def filled(brain, clock, prepared):
    """The sample brain, which has something for every screen."""
    prepared(brain, lambda brain: sample.fill(brain, clock))
    clock("2026-06-22T12:00:00+02:00")
    return brain


class Built:
    """A site that has just been built. Call it with a file's name to read that."""

    def __init__(self, sandbox, *flags):
        self.notes = sandbox.run("view", *flags).err
        self._folder = sandbox / ".git/brain/site"

    def __call__(self, name):
        return (self._folder / name).read_text(encoding="utf-8")


@pytest.fixture
def built():
    """Call it with a sandbox and flags to build its site."""
    return Built
