"""`doctor`: every check, over the whole brain."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from brain_git.checks import hygiene, index, links, structure
from brain_git.doctor import clone, documents
from brain_git.doctor.examination import Examination, Outcome, score
from brain_git.errors import FormatError
from brain_git.findings import Finding
from brain_git.git.snapshot import Staged, WorkTree
from brain_git.view import View


class Check(NamedTuple):
    name: str
    passed: str
    """What its line says when it finds nothing."""
    failed: str
    run: Callable[[View], Iterable[Finding]]
    needs: Literal["files", "machine", "network"] = "files"


def examine(
    view: View, *, machine: bool = True, network: bool = False, strict: bool = False
) -> Examination:
    """Run the checks. Without `machine`, only those that give the same answer in every clone."""
    allowed = {"files": True, "machine": machine, "network": machine and network}
    findings, outcomes = [], []
    for check in _checks(view):
        if not allowed[check.needs]:
            outcomes.append(Outcome(check.name, "skip", f"{check.passed}: not checked"))
            continue
        try:
            found = list(check.run(view))
        except FormatError as error:
            found = [error.finding(check.name)]
        findings += found
        outcomes.append(_outcome(check, found))
    return Examination(findings, outcomes, score(outcomes), strict)


def _outcome(check: Check, found: list[Finding]) -> Outcome:
    if not found:
        return Outcome(check.name, "pass", check.passed)
    broken = any(finding.severity == "fail" for finding in found)
    return Outcome(check.name, "fail" if broken else "warn", f"{check.failed} ({len(found):,})")


def _checks(view: View) -> Iterator[Check]:
    pages = structure.check(view)

    def of_pages(name: str) -> list[Finding]:
        return [finding for finding in pages if finding.check == name]

    what, total = (
        "Boot files" if view.layout.personal else "Root pages",
        documents.count_documents(view),
    )
    yield Check(documents.BOOT, f"{what} complete", f"{what} missing", documents.boot_files)
    yield Check(
        structure.HEADERS,
        f"Frontmatter valid ({total:,}/{total:,} files)",
        "Frontmatter problems",
        lambda view: [*of_pages(structure.HEADERS), *documents.conventions(view)],
    )
    yield Check(
        structure.SECTIONS,
        "Pages have their truth and timeline",
        "Pages with a section missing",
        lambda _: of_pages(structure.SECTIONS),
    )
    yield from _CHECKS


def _stale_indexes(view: View) -> list[Finding]:
    """A wiki kind with no index at all has a check of its own."""
    absent = {f"{folder}/index.md" for folder in documents.unindexed_folders(view)}
    return [finding for finding in index.check(view) if finding.path not in absent]


def _tracked_env(view: View) -> list[Finding]:
    if isinstance(view.snapshot, WorkTree):
        view = view.of(Staged(view.repo, view.snapshot.tree))
    return hygiene.env_file(view)


_CHECKS = (
    Check(
        documents.FOLDERS,
        "Every wiki folder has an index",
        "Wiki folders without an index",
        documents.folder_indexes,
    ),
    Check(
        documents.PROJECTS,
        "Diary entries name their project",
        "Diary entries without a project",
        documents.diary_projects,
    ),
    Check(documents.DOTTED, "No dotted index files", "Dotted index files", documents.dotted_files),
    Check(links.CHECK, "Links resolve", "Bad links", links.check),
    Check(index.CHECK, "Indexes are up to date", "Stale indexes", _stale_indexes),
    Check(
        hygiene.CONFLICTS, "No conflict markers", "Files with conflict markers", hygiene.conflicts
    ),
    Check(hygiene.ENV_FILE, "No .env in git", "A .env is in git", _tracked_env),
    Check(
        clone.TRANSACTION,
        "No interrupted write",
        "An interrupted write",
        clone.interrupted,
        "machine",
    ),
    Check(clone.HOOKS, "Commit hook installed", "Commit hook missing", clone.hooks, "machine"),
    Check(
        clone.DRIVER,
        "Merge driver installed",
        "Merge driver missing",
        clone.merge_driver,
        "machine",
    ),
)
