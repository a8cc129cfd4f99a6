"""The commit hooks. They judge what is staged, and only what that brings in."""

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from brain_git.audit.examination import LOCK, is_skill_edit
from brain_git.clone import framework, hooks, managers
from brain_git.errors import BrainError, one_of
from brain_git.findings import Finding, Report
from brain_git.git.entries import within
from brain_git.git.index import commit_index, stage, write
from brain_git.git.snapshot import Snapshot, Staged, WorkTree
from brain_git.rules import append_only, gate, hygiene, index, links, secrets
from brain_git.store import indexes
from brain_git.store.change import Edit
from brain_git.store.layout import PREFERENCES, Layout, locate
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


@dataclass(frozen=True)
class Verdict(Report):
    """What a hook made of a commit."""

    rewritten: list[str] = field(default_factory=list)
    """The indexes that it made anew."""


class _StagedCommit:
    """The commit that is being made."""

    def __init__(self, workspace: Workspace) -> None:
        self.repo = repo = workspace.repo
        head = Snapshot(repo, repo.head().tree)
        self.staged = Staged(repo, head.tree, commit_index())
        self.changed = self.staged.overlay()
        former = copy(workspace)
        former.layout = self._layout_at(head) or workspace.layout
        self._head, self.view = former.view_of(head), workspace.view_of(self.staged)
        if former.layout is not workspace.layout and not self.view.has_brain():
            self.view = former.view_of(self.staged)  # Removing a brain does not end its rules.
        self.layout = self.view.layout
        self._for_skills = workspace.for_skills
        self.on_disk = self.view.of(WorkTree(repo, head.tree))

    def _layout_at(self, head: Snapshot) -> Layout | None:
        """Where the brain was, if this commit may move it or take away the signs of it."""
        signs = (PREFERENCES, "boot")
        if hooks.guest_layout(self.repo) or not any(within(path, signs) for path in self.changed):
            return None
        try:
            repo, layout = locate(self.repo, head)
        except BrainError:
            return None  # This may be the commit that mends the redirect.
        return layout if repo is self.repo else None

    @property
    def is_sweep(self) -> bool:
        """Whether a hook was run by hand with nothing staged, to check the whole brain."""
        return not self.changed and not commit_index()

    def findings(self) -> list[Finding]:
        also = [hygiene.env_file, *([_setup] if any(map(self._is_setup, self.changed)) else [])]
        parents = gate.pending_parents(self.repo)
        append_only.name_reverted(self._head)
        found = gate.judge(self._head, self.view, self.changed, parents, also, self._for_skills)
        # Settings that cannot be read stop two checks, and are named once.
        return list({replace(finding, check=""): finding for finding in found}.values())

    def stale_indexes(self) -> dict[str, Edit]:
        """The edits that the commit's indexes need."""
        paths = self._paths
        if not paths or not self.view.has_brain():
            return {}
        change = indexes.regenerate(self.view, paths)
        stale = indexes.outdated(self.view, change)
        ignored = self.repo.ignored([path for path in stale if not self.staged.exists(path)])
        return {path: change.edits[path] for path in stale if path not in ignored}

    def write_indexes(self, stale: dict[str, Edit]) -> None:
        """Bring the work tree's copies in line, and keep unstaged prose around a list."""
        if stale:
            edits = indexes.regenerate(self.view, self._paths, prose=self.on_disk).edits
            write(self.repo, {path: edits[path] for path in stale if path in edits})

    def _is_setup(self, path: str) -> bool:
        """Whether a file may be a boot file or part of a skill. Most commits have neither."""
        return within(path, [self.layout.boot]) or "skills/" in path or path.endswith("/SKILL.md")

    @property
    def _paths(self) -> list[str]:
        return [path for path in self.changed if self.layout.holds(path)]


def run(workspace: Workspace, name: str) -> Verdict:
    """Run the native hook, which is `pre-commit` or `commit-msg`, or one of the framework's."""
    named = {"pre-commit": _native, "commit-msg": _late}
    named |= {"reindex": _reindex, "lint-links": _links, "doctor": _doctor}
    chosen = named[one_of("hook", name, list(named))]
    if workspace.repo.top != workspace.home.top:
        return Verdict()  # The brain is in another repository, so this commit cannot change it.
    own = copy(workspace)
    own.layout = hooks.guest_layout(own.repo) or own.layout
    verdict = chosen(_StagedCommit(own))
    return replace(verdict, findings=list(filterfalse(is_skill_edit, verdict.findings)))


def _setup(view: View, _paths: Collection[str] | None) -> list[Finding]:
    from brain_git.audit import doctor, doctor_skills
    from brain_git.rules import conventions

    broken = [finding for finding in conventions.boot_files(view) if finding.severity == "fail"]
    own = doctor_skills.SkillChecks(view)
    return broken + doctor.attempt(LOCK, own.lock) + own.conflicts()


def _native(commit: _StagedCommit) -> Verdict:
    """The native hook: judge the commit, then fold the indexes into it."""
    if PREFERENCES in commit.changed or commit.layout.settings in commit.changed:
        hooks.configure(commit.repo, commit.layout)
    verdict = Verdict(commit.findings())
    if not verdict.ok:
        return verdict
    if stale := commit.stale_indexes():
        commit.write_indexes(stale)
        stage(commit.staged, stale)
    return replace(verdict, rewritten=sorted(stale))


def _late(commit: _StagedCommit) -> Verdict:
    """In `commit-msg` it is too late to add to the commit. Git runs it for a clean merge too."""
    verdict = Verdict(commit.findings())
    return _reindex(commit) if verdict.ok and not gate.pending_parents(commit.repo) else verdict


def _reindex(commit: _StagedCommit) -> Verdict:
    """Rewrite stale indexes and fail. Staging them under the framework could lose unstaged work."""
    view = commit.on_disk if commit.is_sweep else commit.view
    if not (commit.is_sweep or any(map(commit.layout.holds, commit.changed))):
        return Verdict()
    paths = None if commit.is_sweep else commit.changed
    found = index.check(view, paths) if view.has_brain() else []
    stale = {finding.path for finding in found if finding.message == index.STALE}
    if not stale:
        return Verdict(found)
    edits = indexes.regenerate(view, paths, prose=commit.on_disk).edits
    write(commit.repo, {path: edit for path, edit in edits.items() if path in stale})
    hint = "it has been rewritten: stage it with `git add`, and commit again"
    found = [replace(item, hint=hint) if item.path in stale else item for item in found]
    return Verdict(found, sorted(filter(None, stale)))


def _links(commit: _StagedCommit) -> Verdict:
    if commit.is_sweep:
        return Verdict(secrets.mask_findings(commit.on_disk, links.check(commit.on_disk)))
    # The gate stops at a new secret without checking links, so that must fail this hook too.
    return Verdict(
        [item for item in commit.findings() if item.check in (links.CHECK, secrets.CHECK)]
    )


def _doctor(commit: _StagedCommit) -> Verdict:
    """Everything that the framework's other hooks are not there to report."""
    if commit.is_sweep:
        from brain_git.audit.doctor import examine

        found = examine(commit.on_disk, machine=False).findings
    else:
        found = commit.findings()
        if any(map(commit.layout.holds, commit.changed)) and commit.view.has_brain():
            found += index.check(commit.view, commit.changed)
    reported = {framework.REINDEX: index.CHECK, framework.LINT_LINKS: links.CHECK}
    elsewhere = {reported.get(name) for name in managers.framework_gates(commit.repo)}
    return Verdict([finding for finding in found if finding.check not in elsewhere])
