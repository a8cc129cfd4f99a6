"""`Brain.research`."""

import os
from pathlib import Path

from brain_git.errors import NotFoundError
from brain_git.git.snapshot import Snapshot, WorkTree
from brain_git.research import gate
from brain_git.research import report as reports
from brain_git.research.gate import Decision
from brain_git.research.report import Published
from brain_git.workspace import Part


class Research(Part):
    """The deterministic steps of research before coding, and its gate."""

    def latest(self) -> Published | None:
        """The newest report, or None. One that is damaged or miscounted raises."""
        return reports.latest(self._snapshot())

    def gate(
        self,
        report: str | os.PathLike[str] | None = None,
        *,
        fail_on: str = "critical",
        strict: bool = False,
    ) -> Decision:
        """Judge a report, by default the newest. If there is no usable one, it raises."""
        gate.threshold(fail_on)
        if report is None:
            published = self.latest()
        else:
            published = gate.read_file(self._workspace.start / report, Path(report).as_posix())
        if not published:
            raise NotFoundError(
                f"there is no report in {reports.FOLDER}",
                "give the path of one, or begin with `git brain research start`",
            )
        return gate.judge(published, fail_on, strict=strict)

    def _snapshot(self) -> Snapshot:
        workspace = self._workspace
        here = workspace.repo is workspace.home
        return workspace.view().snapshot if here else WorkTree(workspace.home)
