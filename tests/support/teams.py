"""Branches and clones of one brain."""

from brain_git.clone import merge_driver
from brain_git.formats.page import Page
from brain_git.git.repository import Repository
from tests.support.sandbox import Sandbox


class Team:
    """A bare repository, and two clones of it."""

    def __init__(self, source, folder):
        self.folder = folder
        self.hub = source.clone(folder / "hub.git", "--bare")
        self.editor, self.reviewer = self.join("editor"), self.join("reviewer")

    def join(self, name, *flags) -> Sandbox:
        return self.hub.clone(self.folder / name, *flags)


def with_driver(sandbox):
    merge_driver.install(Repository(sandbox.path))
    return sandbox


def note(sandbox, summary, page="queue"):
    sandbox.library.pages.append_timeline(page, kind="note", summary=summary)


def believe(sandbox, truth, page="queue", **more):
    sandbox.library.pages.update_truth(page, truth, **more)


def page_of(sandbox, page="queue"):
    return Page(sandbox.read(f"brain/pages/{page}.md"))


def summaries(sandbox, page="queue"):
    """Of every entry but the first, which says that the page was made."""
    return [entry.get("summary") for entry in page_of(sandbox, page).entries[1:]]


def diverge(sandbox, on_side, on_main):
    """Do one thing on the new branch `side`, and another on `main`."""
    sandbox.git("switch", "-qc", "side")
    on_side()
    sandbox.git("switch", "-q", "main")
    on_main()


def assert_sound(sandbox):
    assert sandbox.status == []
    sandbox.run("reindex", "--check")
    sandbox.run("verify", sandbox.git("rev-list", "--max-parents=0", "HEAD") + "..HEAD")


def use_filters(sandbox):
    """Set up LFS and the reversible filter `rot13` for every repository of this test."""
    sandbox.git("lfs", "install", "--skip-repo")
    for step in ("clean", "smudge"):
        sandbox.git("config", "--global", f"filter.rot13.{step}", "tr a-zA-Z n-za-mN-ZA-M")
