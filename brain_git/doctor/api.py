"""`Brain.checks`."""

from brain_git.checks import index, links
from brain_git.findings import Report
from brain_git.workspace import Part


class Checks(Part):
    def links(self) -> Report:
        """The broken links in current text."""
        view = self._workspace.view()
        view.require_brain()
        return Report(links.check(view))

    def index(self) -> Report:
        """The indexes that are out of date."""
        view = self._workspace.view()
        view.require_brain()
        return Report(index.check(view))
