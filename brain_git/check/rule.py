"""The check `rule`: a change may not add what a page forbids, nor remove what one requires."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from brain_git.check.diff import Diff
from brain_git.check.rule_breaches import RuleBreach, Search
from brain_git.check.rule_edits import RuledFile
from brain_git.code import covers, moves, pattern_rules, patterns
from brain_git.code.pattern_files import ALLOW, UnsearchableError
from brain_git.code.pattern_rules import PageRule
from brain_git.errors import FormatError, UsageError
from brain_git.findings import Finding
from brain_git.formats.page import Page
from brain_git.formats.page_rules import FORBID
from brain_git.formats.text import one_line
from brain_git.search import global_pages
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

CHECK = "rule"
_REASON_WIDTH = 500


def find(diff: Diff) -> list[Finding]:
    """A failure for each breach that a change brings in. A warning where that cannot be told."""
    pages = _ChangedPages(diff)
    problems: list[FormatError] = []
    rules = pattern_rules.declared(diff.brain, problems) + pages.unexplained_rules()
    findings = [_misread(diff.brain, problem) for problem in problems]
    if not rules:
        return findings
    scopes = _Scopes(diff, pages)
    findings_by_rule = {}
    for rule in dict.fromkeys(rules):
        of_rule = list(_judge(diff, rule, pages, scopes))
        if of_rule:
            findings_by_rule[rule] = of_rule
    # It is slow to learn whether a page is superseded, so that is asked last, and of few.
    for rule in pattern_rules.without_superseded(diff.brain, list(findings_by_rule)):
        findings += findings_by_rule[rule]
    return list(dict.fromkeys(findings))


def find_global(workspace: Workspace, diff: Diff) -> list[Finding]:
    """Judge a change by the rules of the user's global brain, unless `uninit` has ended its use."""
    view = global_pages.view_beside(workspace)
    if view:
        from brain_git.clone import use

        with global_pages.forgiven(workspace.notes):
            findings = find(replace(diff, brain_before=view, brain=view))
            if findings and not use.is_taken_out(view):
                return findings
    return []


class _ChangedPages:
    """What a change does to the pages that had rules."""

    def __init__(self, diff: Diff) -> None:
        before = diff.brain_before
        after = diff.brain
        self._rules: dict[str, list[PageRule]] = {}
        """The rules that each changed page had before."""
        self._old: dict[str, Page] = {}
        self._new: dict[str, Page] = {}
        changed = after.snapshot.changes_since(before.snapshot, *after.layout.folders)
        if not changed:
            return
        from brain_git.rules import append_only  # Most commits of code change no page.

        self._old = append_only.pages_at(before, changed)
        for path, page in self._old.items():
            self._rules[path] = pattern_rules.of_page(before, path, page)
        if any(self._rules.values()):
            self._new = append_only.pages_at(after, changed)

    def unexplained_rules(self) -> list[PageRule]:
        """The old rules of each page that was deleted or edited with no entry. They still hold."""
        if not any(self._rules.values()):
            return []
        from brain_git.rules import append_only

        rules = []
        for breach in append_only.compare(self._old, self._new):
            if breach.unexplained or not breach.after:
                rules += self._rules[breach.old_path]
        return rules

    def former_anchors(self, rule: PageRule) -> tuple[str, ...]:
        """Where a rule held before the change, if the change edits its page."""
        for old in self._rules.get(rule.path, ()):
            if old.rule == rule.rule:
                return old.anchors
        return ()

    def has_new_truth(self, rule: PageRule) -> bool:
        """Whether the change keeps a rule, and rewrites its page's truth with an entry."""
        from brain_git.formats import sameness

        old = self._old.get(rule.path)
        new = self._new.get(rule.path)
        had_the_rule = bool(self.former_anchors(rule))
        if not (old and new and had_the_rule) or sameness.same_truth(old, new):
            return False
        new_entries = sameness.tally(new) - sameness.tally(old)
        return bool(new_entries)


class _Scopes:
    """Where rules hold in a change. Anchors follow code that has moved, in it or before it."""

    def __init__(self, diff: Diff, pages: _ChangedPages) -> None:
        self._views = (diff.brain_before, diff.brain)
        self._pages = pages
        self._renamed = sorted(file.old_path or "" for file in diff.files if file.is_renamed)
        self._names: dict[str, list[str]] = {}
        self.edits = [RuledFile(changed) for changed in diff.files]

    def anchors(self, rule: PageRule) -> list[str]:
        """A rule's anchors under each name that they have before the change or after it."""
        anchors = list(rule.anchors)
        for former in self._pages.former_anchors(rule):
            if covers.select([former], self._renamed):
                anchors.append(former)
        # Following a symbol means parsing its file, which is in vain if nothing matches.
        if any(map(covers.symbol_of, anchors)) and not self._may_match(rule):
            return anchors
        names = []
        for anchor in anchors:
            names += self._names_of(anchor)
        return list(dict.fromkeys(names))

    def _names_of(self, anchor: str) -> list[str]:
        """An anchor as it is written, and as its code is called before and after the change."""
        if anchor not in self._names:
            followed = [moves.followed(view, [anchor])[0] for view in self._views]
            self._names[anchor] = [anchor, *followed]
        return self._names[anchor]

    def _may_match(self, rule: PageRule) -> bool:
        """Whether a rule's pattern matches around any hunk, within its anchors or not."""
        pattern = patterns.parse(rule.rule.pattern)
        for edit in self.edits:
            with suppress(UnsearchableError):
                if pattern.find(edit.new if rule.rule.kind == FORBID else edit.old):
                    return True
        return False


def _judge(diff: Diff, rule: PageRule, pages: _ChangedPages, scopes: _Scopes) -> Iterator[Finding]:
    """The findings for one rule: its breaches, and what could not be checked."""
    try:
        search = Search(diff.brain, rule.rule, scopes.anchors(rule), scopes.edits)
    except UsageError as error:
        message = f"the rule {rule.rule.quoted} of {rule.id} cannot be used: {error.message}"
        yield Finding(CHECK, "warn", _page_path(diff.brain, rule.path), None, message, error.hint)
        return
    breaches = search.breaches()
    if breaches:
        message = _message(diff, rule)
        is_updated = pages.has_new_truth(rule)
        for breach in breaches:
            yield _finding(diff.brain, rule, breach, message, is_updated=is_updated)
    for path, reason in search.unsearched.items():
        message = f"this file was not checked against the rules: {reason}"
        hint = "if people write this file, read the change against the pages that have rules"
        yield Finding(CHECK, "warn", path, None, message, hint)


def _misread(brain: View, problem: FormatError) -> Finding:
    """The warning that some of a page's rules may not have been applied."""
    message = f"this page's rules may not all hold: {problem.problem}"
    page = _page_path(brain, problem.path) if problem.path else None
    return Finding(CHECK, "warn", page, problem.line, message, problem.hint)


def _page_path(brain: View, path: str) -> str:
    """A page's path, which is absolute if the brain is in another repository than the code."""
    if brain.home is brain.repo:
        return path
    return (brain.repo.top / path).as_posix()


def _message(diff: Diff, rule: PageRule) -> str:
    """Word what a rule demands, with its page's title and truth as the reason."""
    from brain_git.rules import secrets

    words = ". ".join(filter(None, [rule.title.rstrip("."), rule.reason]))
    # Secrets go before the cut, since half of one would not be known.
    reason = one_line(secrets.mask(diff.brain).text(words), _REASON_WIDTH)
    if rule.rule.kind == FORBID:
        return f"{rule.id} {rule.rule}: {reason}"
    return f"{rule.id} {rule.rule}, which this removes: {reason}"


def _finding(
    brain: View, rule: PageRule, breach: RuleBreach, message: str, *, is_updated: bool
) -> Finding:
    """The finding for a breach. It only warns if the change has updated the rule's page."""
    command = brain.layout.reach.command
    drop = f"`{command} update-truth {rule.id} --drop-rule PATTERN --summary WHY`"
    if is_updated:
        hint = f"this change updates the page and keeps its rule; {drop} drops that"
        return Finding(CHECK, "warn", breach.path, breach.line, message, hint)
    page = _page_path(brain, rule.path)
    hint = (
        f"follow {page}. For an exception, add a comment `{ALLOW} REASON` on the line. "
        f"If the decision has changed, update the page in the same change: {drop}"
    )
    return Finding(CHECK, "fail", breach.path, breach.line, message, hint)
