"""From an operation to a draft: run it, regenerate the indexes, and put the result to the gate."""

from collections.abc import Callable
from dataclasses import replace

from brain_git.errors import BrainError, RefusedError
from brain_git.findings import Finding
from brain_git.formats.page import check_size
from brain_git.git.snapshot import Snapshot
from brain_git.rules import append_only, gate, links, secrets
from brain_git.store import indexes
from brain_git.store.change import Change
from brain_git.store.layout import DOCUMENTS
from brain_git.store.view import View
from brain_git.write.draft import Draft
from brain_git.write.transaction import Plan


def plan(
    operation: Callable[[View], Change],
    view_of: Callable[[Snapshot], View],
    *,
    verify: bool,
    reindex: bool,
    adopt: bool,
) -> Plan:
    def fill(draft: Draft) -> list[Finding]:
        seen = view_of(draft.work)
        draft.begin(operation(seen))
        if draft.change.commit:
            return []
        if not (draft.paths or reindex):
            draft.change.notes += _still_uncommitted(draft, seen)
            return []
        for path, edit in draft.written.items():
            if edit.data and seen.layout.holds(path) and seen.layout.role(path) in DOCUMENTS:
                check_size(len(edit.data), path)
        on_disk = view_of(draft.work.with_edits(draft.written))
        before = view_of(draft.base) if draft.commits else seen
        edits = dict(draft.committed if draft.commits else draft.written)
        after = view_of(before.snapshot.with_edits(edits))
        changed = {path: edit.entry for path, edit in edits.items()}
        findings = gate.judge_write(before, after, changed, draft.change) if verify else []
        if verify and draft.commits and not adopt:
            _refuse_half_a_move(draft, before, seen)
        findings += _links_on_disk(draft, seen, on_disk) if verify and draft.commits else []
        if adopt:
            findings = [
                f if f.check == secrets.CHECK else replace(f, severity="warn") for f in findings
            ]
        if any(finding.severity == "fail" for finding in findings):
            raise RefusedError(_explain_uncommitted(findings, on_disk))
        generated = _indexes(draft, after, on_disk, everything=reindex)
        draft.change.notes += generated.notes
        draft.add(generated.edits)
        return findings

    return fill


def _refuse_half_a_move(draft: Draft, head: View, seen: View) -> None:
    """Committed without the removal of its old file, a moved page would be there twice."""
    taken = [p for p in draft.committed if draft.work.seen.get(p) and not draft.base.exists(p)]
    if not (new := append_only.pages_at(seen, taken)):
        return
    edited = draft.work.overlay(seen.layout.folders, ignored=False)
    gone = [path for path, entry in edited.items() if not entry and path not in draft.committed]
    for old, path in append_only.moves(append_only.pages_at(head, gone), new).items():
        raise BrainError(
            f"{old} was moved to {path}, and that is not committed",
            "run `git brain commit -m WHY` first",
        )


def _links_on_disk(draft: Draft, seen: View, on_disk: View) -> list[Finding]:
    """An ignored page is in no commit for the gate to judge, but its links must hold too."""
    written = {path: edit.entry for path, edit in draft.written.items() if seen.layout.holds(path)}
    if written.keys() <= draft.committed.keys():
        return []
    found = gate.new_bad_links(seen, on_disk, written)
    return [finding for finding in found if finding.path not in draft.committed]


def _still_uncommitted(draft: Draft, seen: View) -> list[str]:
    """After a `--no-commit`, the same command finds its work done, though not committed."""
    read = [path for path in draft.work.seen if draft.commits and seen.layout.holds(path)]
    edited = [path for path in read if draft.work.entry(path) != draft.base.entry(path)]
    return [
        f"{path} has edits that are not committed; `git brain commit -m WHY` commits them"
        for path in sorted(set(edited) - draft.repo.ignored(edited))
    ]


def _indexes(draft: Draft, committed: View, on_disk: View, *, everything: bool) -> Change:
    """A committed index lists what is committed; one that git ignores, what is on disk."""
    paths = None if everything else draft.paths
    change = indexes.regenerate(committed, paths, prose=on_disk)
    new = [path for path in change.edits if not draft.base.exists(path)]
    if draft.commits and (ignored := draft.repo.ignored(new)):
        local = indexes.regenerate(on_disk, paths).edits
        change.edits |= {path: edit for path, edit in local.items() if path in ignored}
    return change


def _explain_uncommitted(findings: list[Finding], on_disk: View) -> list[Finding]:
    """A link that works on disk is broken in the commit only because its target stays out."""
    paths = {finding.path for finding in findings if finding.check == links.CHECK and finding.path}
    still = {(finding.path, finding.message) for finding in links.check(on_disk, paths)}
    hint = "the other end of this link is not committed: run `git brain commit -m WHY` first"
    return [
        replace(finding, hint=hint)
        if finding.check == links.CHECK and (finding.path, finding.message) not in still
        else finding
        for finding in findings
    ]
