"""`Brain.semantic`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from brain_git import progress
from brain_git.audit.semantic import actions, duplicates, names, orphans, placement, sizes, stale
from brain_git.audit.semantic.issues import CATEGORIES, SKIP, Action, Issue, record_skips, unskipped
from brain_git.audit.semantic.measures import Measure
from brain_git.audit.semantic.survey import BrainSurvey
from brain_git.errors import (
    BrainError,
    NotFoundError,
    RefusedError,
    UsageError,
    one_of,
    suggest,
)
from brain_git.findings import Finding
from brain_git.store.change import Result
from brain_git.write.workspace import Part

_DETECTORS: dict[str, Callable[[BrainSurvey], Iterable[Issue]]] = {
    "duplicate": duplicates.duplicate,
    "misplaced": placement.misplaced,
    "stale": stale.stale,
    "rogue": placement.rogue,
    "merge": duplicates.merge,
    "stub": sizes.stub,
    "orphan": orphans.orphan,
    "bloat": sizes.bloat,
    "naming": names.naming,
}
_ONE_AT_A_TIME = ("enrich", "rewrite", "rename", "merge", "absorb")


class Attempt(NamedTuple):
    """What became of one finding."""

    check: str
    """Its category."""
    path: str
    verb: str
    result: Result | None
    """None if it could not be carried out."""
    error: str | None = None
    hint: str | None = None


@dataclass(frozen=True)
class Fixes(Result):
    """Several actions, each a commit. `commit` and `subject` are those of the last."""

    ok: bool = True
    steps: list[Attempt] = field(default_factory=list)


class Semantic(Part):
    """The semantic doctor: findings about content, and the actions that settle them."""

    def scan(self, category: str | None = None, *, skipped: bool = False) -> list[Issue]:
        """The findings of one category or of the usual ones. `skipped` includes those too."""
        if self._workspace.options.at is not None:
            raise UsageError("the semantic doctor looks only at the present", "leave out `at`")
        if category is None:
            asked = self.categories()
        else:
            asked = [one_of("category", category, [*CATEGORIES])]
        view = self._workspace.view()
        view.require_brain()
        view.layout.require_readable_settings()
        survey = BrainSurvey(view, self._measured)
        issues: list[Issue] = []
        for name in asked:
            issues += _DETECTORS[name](survey)
        return issues if skipped else unskipped(view, issues)

    def categories(self) -> list[str]:
        """The categories that are looked at unless one is asked for."""
        rules = self._workspace.view().layout.rules
        categories = list(CATEGORIES)
        if not rules.needs_links:
            categories.remove("orphan")
        if rules.allows_any_size:
            categories.remove("bloat")
        return categories

    def apply(self, issue: Issue, action: Action) -> Result:
        """Carry out one of a finding's actions, as one commit. It asks nobody."""
        if action.verb == SKIP.verb:
            return self.skip([issue])
        return self._workspace.write(lambda view: actions.fix(view, issue, action))

    def skip(self, issues: Sequence[Issue]) -> Result:
        """Do not raise these findings again until their files change."""
        return self._workspace.write(lambda view: record_skips(view, issues))

    def attempt(self, issue: Issue, action: Action) -> Attempt:
        """Like `apply`, but a refusal is returned, so that the next finding gets its turn."""
        try:
            return Attempt(issue.check, issue.path, action.verb, self.apply(issue, action))
        except BrainError as error:
            return _failed(issue, action.verb, error)

    def fix(
        self,
        category: str,
        *,
        path: str | None = None,
        action: str | None = None,
        answer: str | None = None,
        delete: bool = False,
        merge: bool = False,
    ) -> Fixes:
        """Settle every finding of a category, or the one at `path`.

        Args:
            action: A verb that the findings offer. By default, each one's recommended action.
            answer: The target or the text, for an action that asks for one.
            delete: Consent to deletions. Without it they are left undone.
            merge: Consent to merges. One needs none if a page is wholly inside the other, or if
                `path` and `action` ask for that very merge.
        """
        verb = None if action is None else one_of("action", action, actions.VERBS)
        issues = self.scan(category, skipped=path is not None)
        if path is not None:
            issues = [_issue_at(issues, category, path)]
        if answer is not None and len(issues) > 1:
            _require_shareable([verb or issue.actions[0].verb for issue in issues])
        if verb == SKIP.verb:
            result = self.skip(issues)
            return _summed([Attempt(issue.check, issue.path, verb, result) for issue in issues])
        tracked = progress.track(issues, "Fixing", len(issues))
        agreed = {"delete"} if delete else set()
        if merge or (path is not None and verb in actions.MERGES):
            agreed.update(actions.MERGES)
        return _summed([self._settle(issue, verb, answer, agreed) for issue in tracked])

    def needs_consent(self, issue: Issue, action: Action) -> bool:
        """Whether an action deletes, or merges two pages of which each says something more."""
        return actions.needs_consent(self._workspace.view(), issue, action)

    def _settle(
        self, issue: Issue, verb: str | None, answer: str | None, agreed: set[str]
    ) -> Attempt:
        """Carry out one finding's action, unless it needs a consent that is not in `agreed`."""
        try:
            action = actions.choose(issue, verb, answer)
            is_free = action.verb in agreed or self._workspace.options.dry_run
            if not is_free and self.needs_consent(issue, action):
                raise BrainError(f"it needs a yes to {action.label}", "pass --yes")
        except BrainError as error:
            return _failed(issue, verb or issue.actions[0].verb, error)
        return self.attempt(issue, action)

    @cached_property
    def _measured(self) -> dict[str, Measure]:
        """The measures of the pages read so far, by blob id. Later scans reuse them."""
        return {}


def _issue_at(issues: list[Issue], category: str, path: str) -> Issue:
    """The finding at a path, or an error that suggests a near one."""
    wanted = path.removeprefix("./").rstrip("/")
    for issue in issues:
        if issue.path == wanted:
            return issue
    hint = suggest(wanted, [issue.path for issue in issues], "see `git brain doctor semantic`")
    raise NotFoundError(f"there is no {category.upper()} finding at {path}", hint)


def _require_shareable(verbs: list[str]) -> None:
    """Refuse one text, name or merge target for many findings. A date, tag or kind may suit all."""
    for verb in verbs:
        if verb in _ONE_AT_A_TIME:
            raise UsageError(
                f"one answer to {verb} cannot serve {len(verbs):,} findings", "name one with --path"
            )


def _failed(issue: Issue, verb: str, error: BrainError) -> Attempt:
    """The attempt that an error ended. For a refusal, it names the first failed check."""
    if not isinstance(error, RefusedError):
        return Attempt(issue.check, issue.path, verb, None, error.message, error.hint)
    first = next(finding for finding in error.findings if finding.severity == "fail")
    message = f"it would fail a check: {first.place}: {first.message}"
    return Attempt(issue.check, issue.path, verb, None, message, first.hint)


def _summed(steps: list[Attempt]) -> Fixes:
    """The results of several attempts as one."""
    results = [step.result for step in steps if step.result]
    commit = None
    subject = Result().subject
    paths: set[str] = set()
    notes: list[str] = []
    findings: list[Finding] = []
    for result in results:
        commit = result.commit or commit
        if result.paths:
            subject = result.subject
        paths.update(result.paths)
        notes += result.notes
        findings += result.findings
    # Findings that are skipped together share one result.
    diffs = dict.fromkeys(result.diff for result in results if result.diff)
    return Fixes(
        commit=commit,
        paths=sorted(paths),
        subject=subject,
        notes=list(dict.fromkeys(notes)),
        findings=list(dict.fromkeys(findings)),
        diff="".join(diffs) or None,
        ok=len(results) == len(steps),
        steps=steps,
    )
