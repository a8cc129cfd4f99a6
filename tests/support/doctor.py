"""Some of the doctor's checks, for a test that has no use for the others."""

from brain_git.audit import doctor
from brain_git.write.workspace import Options, Workspace


def findings_of(sandbox, *checks):
    """What `doctor --offline` finds under these names. The other checks are skipped."""
    view = Workspace(sandbox.path, Options()).view(recover=False)
    view.require_brain()
    names = {check.name for check in doctor._checks(view, history=list)}
    assert names.issuperset(checks)
    found = doctor.examine(view, skip=names.difference(checks)).findings
    return [finding for finding in found if finding.check in checks]
