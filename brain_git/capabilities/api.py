"""`Brain.capabilities`."""

from dataclasses import replace

from brain_git.capabilities import reporting, scanning, survey
from brain_git.capabilities.scanning import Scan
from brain_git.capabilities.survey import Capability
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Part


class Capabilities(Part):
    """What the brain's skills can do, and how well they have been doing it."""

    def list(self) -> list[Capability]:
        """The rows that a scan would log. Nothing is written."""
        view = self._workspace.view()
        view.require_brain()
        found = survey.survey(view, Inventory(view))
        self._workspace.notes += [f"{one.place}: {one.message}" for one in found.findings]
        return found.capabilities

    def scan(self, *, markdown: bool = False) -> Scan:
        """Log a row for each skill. With `markdown`, also rewrite the page that lists them."""
        found = Scan()

        def operation(view: View) -> Change:
            nonlocal found
            change, found = scanning.scan(view, markdown=markdown)
            return change

        done = self._workspace.write(operation)
        return replace(found, **{**vars(done), "findings": found.findings + done.findings})

    def score(self, name: str, value: float, *, note: str = "") -> Result:
        """Log how one run of a skill went, from 0 to 1."""
        return self._workspace.write(lambda view: reporting.score(view, name, value, note))

    def feedback(self, name: str, text: str, *, fixed: bool) -> Result:
        """Log a gap in a skill's instructions, and whether it has been mended."""
        return self._workspace.write(lambda view: reporting.feedback(view, name, text, fixed=fixed))
