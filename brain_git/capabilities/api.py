"""`Brain.capabilities`."""

import builtins
from dataclasses import replace

from brain_git.capabilities import feedback, scan, survey
from brain_git.capabilities.scan import Scan
from brain_git.capabilities.survey import Capability
from brain_git.methods import operation
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change
from brain_git.store.view import View
from brain_git.write.workspace import Part


class Capabilities(Part):
    """What the brain's skills can do, and how well they have been doing it."""

    def list(self) -> builtins.list[Capability]:
        """The rows that a scan would log. Nothing is written."""
        view = self._workspace.view()
        view.require_brain()
        found = survey.survey(view, Inventory(view))
        self._workspace.notes += [f"{one.place}: {one.message}" for one in found.findings]
        return found.capabilities

    def scan(self, *, markdown: bool = False) -> Scan:
        """Log a row for each skill. With `markdown`, also rewrite the page that lists them."""
        self._workspace.require_repository()
        found = Scan()

        def log_rows(view: View) -> Change:
            nonlocal found
            change, found = scan.scan(view, markdown=markdown)
            return change

        done = self._workspace.write(log_rows)
        return replace(found, **{**vars(done), "findings": found.findings + done.findings})

    score = operation(feedback.score)
    feedback = operation(feedback.feedback)
