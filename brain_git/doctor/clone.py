"""The checks on this clone, which no commit can mend."""

from collections.abc import Iterator

from brain_git.clone import driver, hook
from brain_git.findings import Finding
from brain_git.git import transaction
from brain_git.view import View

TRANSACTION, HOOKS, DRIVER = "transaction", "hooks", "merge-driver"


def interrupted(view: View) -> Iterator[Finding]:
    if transaction.is_interrupted(view.repo):
        place, hint = (
            hook.shown(view.repo, view.repo.pending_dir),
            "`git brain doctor --fix` finishes it",
        )
        yield Finding(TRANSACTION, "fail", place, None, "a write was cut short", hint)


def hooks(view: View) -> Iterator[Finding]:
    if needs_tools(view) and (problem := hook.problem(view.repo, view.layout)):
        yield Finding(
            HOOKS, "warn", hook.shown(view.repo, hook.location(view.repo)), None, *problem
        )


def merge_driver(view: View) -> Iterator[Finding]:
    if needs_tools(view) and not driver.is_installed(view.repo):
        place = hook.shown(view.repo, view.repo.common_dir / "config")
        message = "the merge driver is not installed, so git merges pages as plain text"
        yield Finding(DRIVER, "warn", place, None, message, "run `git brain install-hooks --git`")


def needs_tools(view: View) -> bool:
    """A brain of nothing but skills has no pages to guard or to merge."""
    sql = "SELECT 1 FROM files WHERE role NOT IN ('config', 'asset') LIMIT 1"
    return bool(view.catalog.query(sql))
