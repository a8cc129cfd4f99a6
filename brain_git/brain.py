"""The library's front door. Each part is imported on first use, so that a command starts fast."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from brain_git.write.workspace import Options, Workspace

if TYPE_CHECKING:
    from brain_git.audit.api import Checks, Guard
    from brain_git.audit.semantic.api import Semantic
    from brain_git.capabilities.api import Capabilities
    from brain_git.findings import Finding
    from brain_git.formats.mask import Mask
    from brain_git.git.entries import Difference
    from brain_git.history.api import History
    from brain_git.pages.api import Pages
    from brain_git.pages.diary.api import Diary
    from brain_git.pages.wiki.api import Wiki
    from brain_git.recall.api import Recall
    from brain_git.research.api import Research
    from brain_git.setup.api import Setup
    from brain_git.site.api import Site
    from brain_git.skills.api import Skills
    from brain_git.store.view import View


class Location(NamedTuple):
    """Where a brain is, or would be."""

    path: Path
    kind: str
    """`project` or `personal`."""
    source: str
    """`brainRoot` if the preferences file names the place, else `default`."""
    exists: bool
    populated: bool


class Brain:
    """The brain of the repository that holds `path`. It does all that the command line does.

    Every read sees the present, and every write is one commit, so one instance can be kept for
    long. Give each thread its own.

    Args:
        dry_run: Writers change nothing and return their diff.
        commit: False writes the files only. None follows the `brain.commit` setting.
        stage: Writers stage their files for the user's next commit, and make none.
        verify: False skips the checks on a write.
        at: A revision or a date. Readers see the brain as it was then, and writers refuse.
        is_global: Work on the user's own brain, wherever `path` is. The first write makes it.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        dry_run: bool = False,
        commit: bool | None = None,
        stage: bool = False,
        verify: bool = True,
        at: str | None = None,
        is_global: bool = False,
    ) -> None:
        if stage:
            commit = None
        options = Options(dry_run=dry_run, commit=commit, verify=verify, at=at, stage=stage)
        if not is_global:
            self._workspace = Workspace(Path(path), options)
        self._is_global = is_global or self._workspace.layout.implies_global
        if self._is_global:
            from brain_git.setup.global_brain import GlobalWorkspace

            self._workspace = GlobalWorkspace(Path(path), options)
        self._workspace.for_skills = _judge_skills

    def take_notes(self) -> list[str]:
        """The notes that reading methods have left since the last call, such as a file skipped."""
        notes = list(dict.fromkeys(self._workspace.notes))
        self._workspace.notes.clear()
        return self.mask().data(notes) if notes else []

    def mask(self) -> "Mask":
        """What hides secrets in output. Use it to show a page, which `read` gives as it is."""
        from brain_git.write import quoting

        return quoting.mask(self._workspace)

    def location(self) -> Location:
        """Where the brain is or would be, of which kind it is, and whether it has content."""
        view = self._workspace.view()
        return Location(
            path=view.folder,
            kind=view.layout.label,
            source="brainRoot" if view.layout.redirected else "default",
            exists=view.folder.is_dir(),
            populated=view.is_populated(),
        )

    @cached_property
    def pages(self) -> "Pages":
        from brain_git.pages.api import Pages

        return Pages(self._workspace)

    @cached_property
    def checks(self) -> "Checks":
        from brain_git.audit.api import Checks

        return Checks(self._workspace)

    @cached_property
    def setup(self) -> "Setup":
        from brain_git.setup.api import Setup

        return Setup(self._workspace)

    @cached_property
    def skills(self) -> "Skills":
        from brain_git.skills.api import Skills

        if self._is_global:
            from brain_git.setup.global_adoption import GlobalSkills

            return GlobalSkills(self._workspace)
        return Skills(self._workspace)

    @cached_property
    def history(self) -> "History":
        from brain_git.history.api import History

        return History(self._workspace)

    @cached_property
    def recall(self) -> "Recall":
        from brain_git.recall.api import Recall

        return Recall(self._workspace)

    @cached_property
    def diary(self) -> "Diary":
        from brain_git.pages.diary.api import Diary

        return Diary(self._workspace)

    @cached_property
    def wiki(self) -> "Wiki":
        from brain_git.pages.wiki.api import Wiki

        return Wiki(self._workspace)

    @cached_property
    def semantic(self) -> "Semantic":
        from brain_git.audit.semantic.api import Semantic

        return Semantic(self._workspace)

    @cached_property
    def capabilities(self) -> "Capabilities":
        from brain_git.capabilities.api import Capabilities

        return Capabilities(self._workspace)

    @cached_property
    def research(self) -> "Research":
        from brain_git.research.api import Research

        return Research(self._workspace)

    @cached_property
    def site(self) -> "Site":
        from brain_git.site.api import Site

        return Site(self._workspace)

    @cached_property
    def guard(self) -> "Guard":
        from brain_git.audit.api import Guard

        return Guard(self._workspace)


def _judge_skills(before: "View", after: "View", changed: "Difference") -> "list[Finding]":
    """The gate's check of changed skills against the policy. Imported on first use."""
    from brain_git.skills import policy

    return policy.judge(before, after, changed)
