"""`Brain.checks`."""

from typing import TYPE_CHECKING

from brain_git.checks import index, links
from brain_git.findings import Report
from brain_git.workspace import Part

if TYPE_CHECKING:
    from brain_git.doctor.examination import Examination
    from brain_git.doctor.gating import Verdict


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

    def doctor(self, *, offline: bool = False, strict: bool = False) -> "Examination":
        """Every check, over the whole brain and this clone.

        Args:
            offline: Leave out the one check that uses the network, that of the registries.
            strict: A warning makes the result not `ok`.
        """
        from brain_git.doctor.examining import examine

        view = self._workspace.view(recover=False)
        view.require_brain()
        present = self._workspace.options.at is None
        return examine(view, machine=present, network=not offline, strict=strict)

    def hook(self, name: str) -> "Verdict":
        """Judge what is staged, as `pre-commit`, `reindex`, `lint-links` or `doctor` does."""
        from brain_git.doctor import gating

        return gating.run(self._workspace, name)
