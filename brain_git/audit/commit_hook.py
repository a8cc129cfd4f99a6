"""The commit hooks. They judge what is staged, and only what that brings in."""

from collections.abc import Collection
from dataclasses import replace

from brain_git.audit.examination import LOCK, is_skill_edit
from brain_git.check import on_commit
from brain_git.clone import framework, hooks, managers
from brain_git.errors import BrainError, one_of
from brain_git.findings import Finding, Verdict
from brain_git.git.entries import within
from brain_git.git.hook_edits import stage, write
from brain_git.git.index import commit_index
from brain_git.git.snapshot import Snapshot, Staged, WorkTree
from brain_git.rules import commit_breaches, gate, hygiene, index, links, secrets
from brain_git.store import indexes
from brain_git.store.change import Edit
from brain_git.store.layout import PREFERENCES, Layout, locate
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


class _StagedCommit:
    """The commit that is being made."""

    def __init__(self, workspace: Workspace) -> None:
        self.repo = workspace.repo
        head = Snapshot(self.repo, self.repo.head().tree)
        self.staged = Staged(self.repo, head.tree, commit_index())
        self.changed = self.staged.overlay()
        layout = hooks.guest_layout(self.repo) or workspace.layout
        former_layout = self._layout_at(head) or layout
        self._head = workspace.view_of(head).with_layout(former_layout)
        self.view = workspace.view_of(self.staged).with_layout(layout)
        if former_layout is not layout and not self.view.has_brain():
            self.view = self._head.of(self.staged)  # Removing a brain does not end its rules.
        self.layout = self.view.layout
        self._for_skills = workspace.for_skills
        self.on_disk = self.view.of(WorkTree(self.repo, head.tree))

    def _layout_at(self, head: Snapshot) -> Layout | None:
        """The brain's layout at HEAD, if this commit changes a file by which the brain is found."""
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
        """What the gate finds wrong with the staged changes."""
        extra_checks = [hygiene.env_file]
        if any(map(self._is_setup, self.changed)):
            extra_checks.append(_check_setup)
        parents = gate.pending_parents(self.repo)
        commit_breaches.name_reverted(self._head)
        findings = gate.judge(
            self._head, self.view, self.changed, parents, extra_checks, self._for_skills
        )
        # Settings that cannot be read stop two checks, and are named once.
        distinct = {replace(finding, check=""): finding for finding in findings}
        return list(distinct.values())

    def stale_indexes(self) -> dict[str, Edit]:
        """The edits that the commit's indexes need."""
        paths = self.brain_paths
        if not paths or not self.view.has_brain():
            return {}
        change = indexes.regenerate(self.view, paths)
        stale = indexes.outdated(self.view, change)
        ignored = self.repo.ignored([path for path in stale if not self.staged.exists(path)])
        return {path: change.edits[path] for path in stale if path not in ignored}

    def write_indexes(self, stale: dict[str, Edit]) -> None:
        """Bring the work tree's copies in line, and keep unstaged prose around a list."""
        if stale:
            edits = indexes.regenerate(self.view, self.brain_paths, prose=self.on_disk).edits
            write(self.repo, {path: edits[path] for path in stale if path in edits})

    def _is_setup(self, path: str) -> bool:
        """Whether a file may be a boot file or part of a skill. Most commits have neither."""
        return within(path, [self.layout.boot]) or "skills/" in path or path.endswith("/SKILL.md")

    @property
    def brain_paths(self) -> list[str]:
        """The changed files that are the brain's."""
        return [path for path in self.changed if self.layout.holds(path)]


def run(workspace: Workspace, name: str) -> Verdict:
    """Judge what is staged, as `pre-commit`, `reindex`, `lint-links`, `doctor` or `check` does."""
    by_name = {
        "pre-commit": _native,
        "commit-msg": _late,
        "reindex": _reindex,
        "lint-links": _links,
        "doctor": _doctor,
    }
    name = one_of("hook", name, [*by_name, "check"])
    verdict = Verdict()
    # If the brain is in another repository, this commit cannot change it.
    if name in by_name and workspace.repo.top == workspace.home.top:
        verdict = by_name[name](_StagedCommit(workspace))
    findings = [finding for finding in verdict.findings if not is_skill_edit(finding)]
    if verdict.ok and _checks_code(workspace, name):
        findings += on_commit.findings(workspace)
    return replace(verdict, findings=findings)


def _checks_code(workspace: Workspace, name: str) -> bool:
    """Whether this hook should run `check` on the staged code.

    Under the pre-commit framework `doctor` does, unless the configuration has a `check` hook.
    """
    if name == "doctor":
        return framework.CHECK not in managers.framework_gates(workspace.home)
    return name in ("pre-commit", "commit-msg", "check")


def _check_setup(view: View, paths: Collection[str] | None = None) -> list[Finding]:
    """Check the boot files and the locked skills, whichever of their paths changed."""
    from brain_git.audit import doctor, doctor_skills
    from brain_git.rules import conventions

    broken = [finding for finding in conventions.boot_files(view) if finding.severity == "fail"]
    skills = doctor_skills.SkillChecks(view)
    return broken + doctor.attempt(LOCK, skills.lock) + skills.conflicts()


def _native(commit: _StagedCommit) -> Verdict:
    """Judge the commit, then fold the indexes into it. This is git's `pre-commit` hook."""
    if PREFERENCES in commit.changed or commit.layout.settings in commit.changed:
        hooks.configure(commit.repo, commit.layout)
    verdict = Verdict(commit.findings())
    if not verdict.ok:
        return verdict
    stale = commit.stale_indexes()
    if stale:
        commit.write_indexes(stale)
        stage(commit.staged, stale)
    return replace(verdict, rewritten=sorted(stale))


def _late(commit: _StagedCommit) -> Verdict:
    """Judge the commit in `commit-msg`, when it is too late to add the indexes to it.

    Git runs that hook for a clean merge too, whose indexes are left alone.
    """
    verdict = Verdict(commit.findings())
    if not verdict.ok or gate.pending_parents(commit.repo):
        return verdict
    return _reindex(commit)


def _reindex(commit: _StagedCommit) -> Verdict:
    """Rewrite stale indexes and fail. Staging them under the framework could lose unstaged work."""
    if commit.is_sweep:
        view = commit.on_disk
        paths = None
    elif commit.brain_paths:
        view = commit.view
        paths = commit.changed
    else:
        return Verdict()
    if not view.has_brain():
        return Verdict()
    found = index.survey(view, paths)
    if found.stale:
        edits = indexes.regenerate(view, paths, prose=commit.on_disk).edits
        write(commit.repo, {path: edit for path, edit in edits.items() if path in found.stale})
    hint = "it has been rewritten: stage it with `git add`, and commit again"
    return Verdict(found.findings(hint), sorted(found.stale))


def _links(commit: _StagedCommit) -> Verdict:
    """Report the broken links that the commit adds, or in a sweep all that there are."""
    if commit.is_sweep:
        return Verdict(secrets.mask_findings(commit.on_disk, links.check(commit.on_disk)))
    # The gate stops at a new secret without checking links, so that must fail this hook too.
    checks = (links.CHECK, secrets.CHECK)
    return Verdict([finding for finding in commit.findings() if finding.check in checks])


def _doctor(commit: _StagedCommit) -> Verdict:
    """Report everything that the framework's other hooks are not there to report."""
    if commit.is_sweep:
        from brain_git.audit.doctor import examine

        findings = examine(commit.on_disk, machine=False).findings
    else:
        findings = commit.findings()
        if commit.brain_paths and commit.view.has_brain():
            findings += index.check(commit.view, commit.changed)
    check_of_hook = {framework.REINDEX: index.CHECK, framework.LINT_LINKS: links.CHECK}
    elsewhere = {check_of_hook.get(name) for name in managers.framework_gates(commit.repo)}
    return Verdict([finding for finding in findings if finding.check not in elsewhere])
