"""`Brain.checks` and `Brain.guard`. Each method imports its command when it runs."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from brain_git.findings import Report
from brain_git.rules import index, links, secrets
from brain_git.store.change import Result
from brain_git.write.quoting import masked
from brain_git.write.workspace import Part

if TYPE_CHECKING:
    from brain_git.audit.ci import Run
    from brain_git.audit.commit_hook import Verdict
    from brain_git.audit.examination import Examination
    from brain_git.audit.review import Review
    from brain_git.audit.verify import Verification


class Checks(Part):
    def links(self) -> Report:
        """The broken links in current text."""
        view = self._workspace.view()
        view.require_brain()
        return Report(secrets.mask_findings(view, links.check(view.skimmed())))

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
        from brain_git.audit import doctor_clone
        from brain_git.audit.doctor import examine

        view = self._workspace.view(recover=False)
        view.require_brain()
        present = self._workspace.options.at is None
        history = partial(doctor_clone.unpushed, self._workspace)
        return examine(view, machine=present, network=not offline, strict=strict, history=history)

    def fix(self) -> Result:
        """Repair what needs no judgement: the files in one commit, then this clone's set-up."""
        from brain_git.audit import doctor_fix

        return doctor_fix.fix(self._workspace)

    @masked
    def ci(
        self,
        event: str | os.PathLike[str] | None = None,
        *,
        range: str | None = None,
        strict: bool = False,
        research_gate: str | None = None,
    ) -> "Run":
        """Every check that gives the same answer in any clone, and what changed.

        It fetches from `origin` whatever history the checkout lacks.

        Args:
            event: The file with a GitHub event's payload. With none, all since `init` is verified.
            range: The commits to verify, as `A..B`, in place of the event's.
            research_gate: Also fail on a risk of this level or above in the latest report.
        """
        from brain_git.audit import ci

        file = Path(event) if event else None
        return ci.run(self._workspace, file, range, strict=strict, research_gate=research_gate)

    @masked
    def review(self, base: str | None = None) -> "Review":
        """What this branch changes in the brain since it left `base`, or else the main branch."""
        from brain_git.audit.review import review

        return review(self._workspace, base)

    def hook(self, name: str) -> "Verdict":
        """Judge what is staged, as `pre-commit`, `reindex`, `lint-links` or `doctor` does."""
        from brain_git.audit import commit_hook

        return commit_hook.run(self._workspace, name)


class Guard(Part):
    """Keeping history honest: verifying it, and mending it after a hand edit."""

    def verify(self, range: str | None = None) -> "Verification":
        """Find the commits of `A..B` that broke a rule and were not mended.

        With no range: what is unpushed or, if nothing is, everything since `init`.
        """
        from brain_git.audit.verify import verify_named

        return verify_named(self._workspace, range)

    def commit(
        self,
        why: str,
        paths: Sequence[str] = (),
        *,
        source: str | None = None,
        since: str | None = None,
        reinstate: str | None = None,
    ) -> Result:
        """Commit hand edits with the entries that they owe, and restore those that they dropped.

        Unpushed commits are mended too, or with `since` all those after that one. `paths` are
        pages, or files and folders relative to the path that the brain was opened with.
        """
        from brain_git.audit.commit import commit

        start, names = self._workspace.start, [paths] if isinstance(paths, str) else paths
        return self._workspace.write(
            lambda view: commit(
                view, start, why, names, source=source, since=since, reinstate=reinstate
            )
        )

    def redact(self, text: str, *, why: str | None = None) -> Result:
        """Replace a text by `[REDACTED]` throughout the brain. Git's history keeps it."""
        from brain_git.audit.redact import redact

        return redact(self._workspace, text, why=why)

    def redact_found(self, *, why: str | None = None) -> Result:
        """Redact every secret that `doctor` reports."""
        from brain_git.audit.redact import redact_found

        return redact_found(self._workspace, why=why)
