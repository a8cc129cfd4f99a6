"""`Brain.checks` and `Brain.guard`. Each method imports its command when it is first used."""

from typing import TYPE_CHECKING

from brain_git.findings import Report, Verdict
from brain_git.methods import Unloaded, action
from brain_git.write.workspace import Part

if TYPE_CHECKING:
    from brain_git.audit import ci as _ci
    from brain_git.audit import commit as _commit
    from brain_git.audit import doctor as _doctor
    from brain_git.audit import doctor_fix
    from brain_git.audit import redact as _redact
    from brain_git.audit import review as _review
    from brain_git.audit import verify as _verify
    from brain_git.check import run as _check
else:
    _check = Unloaded("brain_git.check.run")
    _ci = Unloaded("brain_git.audit.ci")
    _commit = Unloaded("brain_git.audit.commit")
    _doctor = Unloaded("brain_git.audit.doctor")
    doctor_fix = Unloaded("brain_git.audit.doctor_fix")
    _redact = Unloaded("brain_git.audit.redact")
    _review = Unloaded("brain_git.audit.review")
    _verify = Unloaded("brain_git.audit.verify")


class Checks(Part):
    """The checks of the brain's files, of this clone, of a branch, and of a change to code."""

    check = action(_check.check, masked=True)
    doctor = action(_doctor.doctor)
    fix = action(doctor_fix.fix)
    ci = action(_ci.ci, masked=True)
    review = action(_review.review, masked=True)

    def hook(self, name: str) -> Verdict:
        """Judge what is staged, as `pre-commit`, `reindex`, `lint-links`, `doctor` or `check`."""
        from brain_git.clone import use

        if use.lets_all_pass(self._workspace):
            return Verdict()
        if name == "check":  # Every commit of code waits for this, so it loads none of the others.
            from brain_git.check import on_commit

            return Verdict(on_commit.findings(self._workspace))
        from brain_git.audit import commit_hook

        return commit_hook.run(self._workspace, name)

    def links(self) -> Report:
        """The broken links in current text."""
        from brain_git.rules import links, secrets

        view = self._workspace.view()
        view.require_brain()
        return Report(secrets.mask_findings(view, links.check(view.skimmed())))

    def index(self) -> Report:
        """The indexes that are out of date."""
        from brain_git.rules import index

        view = self._workspace.view()
        view.require_brain()
        return Report(index.check(view))


class Guard(Part):
    """Keeping history honest: verifying it, and mending it after a hand edit."""

    verify = action(_verify.verify_named)
    commit = action(_commit.commit)
    redact = action(_redact.redact)
    redact_found = action(_redact.redact_found)
