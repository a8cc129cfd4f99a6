"""The plan of an install or update: one step for each skill and each dependency.

It is made before the brain is locked, since it may use the network and ask the user.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from brain_git.errors import BrainError, RefusedError, UsageError
from brain_git.findings import Finding
from brain_git.formats.text import fold, some
from brain_git.git import trees
from brain_git.skills import calls, config, placement, references, user_folders
from brain_git.skills.inventory import Inventory
from brain_git.skills.needs import Needs, skill_name
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.offers import Offer
from brain_git.skills.results import Consent, Problem, Review, SkillsResult
from brain_git.skills.step import Step
from brain_git.store.change import Change
from brain_git.store.view import View
from brain_git.write.workspace import Operation, Workspace


class NewValues(NamedTuple):
    """Values for the parameters of a skill that is installed already."""

    name: str
    values: dict[str, str]


class SkillPlan:
    """The steps of one install or update, with all that was skipped or left unchanged."""

    def __init__(
        self,
        inventory: Inventory,
        fetcher: Fetcher,
        *,
        strict: bool,
        allow_hidden: bool,
        allow_run: bool = False,
        outside: Mapping[str, Sequence[Path]] = {},
    ) -> None:
        """Start an empty plan.

        A `strict` one is all or nothing; any other sets aside what fails, and goes on.
        """
        self.inventory = inventory
        self.fetcher = fetcher
        self.outside = outside
        """The folders and links in the agents' user folders that may be adopted, by skill."""
        self.needs = Needs(inventory)
        self.registries = inventory.registries
        inventory.require_readable_policy()
        self.steps: dict[str, Step] = {}
        self.unchanged: list[str] = []
        self.pinned: list[str] = []
        self.skipped: list[Problem] = []
        self.notes: list[str] = []
        self.findings: list[Finding] = []
        self._brought: set[str] = set()
        """The plugins that come for the sake of one of their skills."""
        self._strict = strict
        self._allow_hidden = allow_hidden
        self._allow_run = allow_run

    def spelled(self, name: str) -> str:
        """A skill's name in the letter case that this brain already has it in."""
        return self.inventory.spelled(name) or name

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        """Record an error in the block as a skipped skill, unless the plan is strict."""
        try:
            yield
        except BrainError as error:
            if self._strict:
                raise
            self.skipped.append(Problem.of(name, error))
            if isinstance(error, RefusedError):
                self.findings += error.findings

    def add(self, wanted: Step) -> None:
        """Take a skill with all that it depends on, or raise and take none of them."""
        group = {fold(wanted.name): wanted}
        queue = [wanted]
        notes = []

        def is_planned(name: str) -> bool:
            return fold(name) in group or fold(name) in self.steps

        while queue:
            current = queue.pop(0)
            with _on_behalf_of(current.needed_by, current.name):
                notes += current.obey(self.inventory, allow_run=self._allow_run)
                current.vet(self.needs, allow_hidden=self._allow_hidden)
            for spec in current.demands.requires.skills:
                name = fold(skill_name(spec))
                if is_planned(name):
                    continue
                if self._is_on_hand(name):
                    self._note_if_inactive(current, name)
                    continue
                with _on_behalf_of(current.name, spec):
                    needed = self._dependency(current, spec)
                if needed and not is_planned(needed.name):
                    group[fold(needed.name)] = needed
                    queue.append(needed)
        self.steps |= group
        self.notes += notes

    def seek_consent(self, consent: Consent | None) -> None:
        """Ask whether each step's new hooks and servers may run.

        Without consent, a new plugin arrives with them off, and an update is refused.
        """
        for key, step in list(self.steps.items()):
            parts = step.needing_consent
            if not parts:
                continue
            if consent and consent(step.name, parts):
                continue
            if step.action != "updated":
                step.switch_off()
                continue
            del self.steps[key]
            added = some([f"{part.kind} {part.detail}" for part in parts], len(parts))
            with self.trying(step.name):
                raise BrainError(
                    f"{step.name} was not updated, since it would newly run: {added}",
                    f"if you trust that, run the update of {step.name} again with --allow-run",
                )
        self._drop_unneeded()

    def _drop_unneeded(self) -> None:
        """Drop the dependencies that only a refused update needed."""
        for key, step in list(self.steps.items()):
            is_orphan = step.needed_by and fold(step.needed_by) not in self.steps
            if is_orphan and not any(other.requires(key) for other in self.steps.values()):
                del self.steps[key]

    def usable(self, offer: Offer) -> Offer:
        """The offer with its files, or its plugin if the skill cannot work without that."""
        fetched = self.fetcher.fetch(offer)
        whole = offer.within
        if not whole or not offer.contents or whole.path == offer.path:
            return fetched
        need = references.need_of_plugin(
            fetched.files, offer.path, whole.path, whole.name, offer.contents.has
        )
        if not need:
            return fetched
        if whole.name not in self._brought:
            self._brought.add(whole.name)
            self.notes.append(f"{offer.name} uses {need}, so it comes with its plugin {whole.name}")
        return self.fetcher.fetch(replace(whole, registry=offer.registry))

    def refuse_occupied(self, wanted: Step) -> None:
        """Raise if anything is in the place where a new skill would go."""
        folder = self.inventory.folder_of(wanted.name)
        self.refuse_odd_folder(wanted.name)
        if self.inventory.is_user_wide:
            user_folders.refuse_taken(self.inventory, wanted.name)
        if self.inventory.files(wanted.name):
            raise BrainError(
                f"{folder} is already there, so {wanted.name} of "
                f"{wanted.offer.registry.title} would overwrite it",
                "pass --adopt to take it over and keep its differences as local edits, or move it",
            )

    def refuse_odd_folder(self, name: str) -> None:
        """Refuse a file, a link or a repository in the skill's place: none can be adopted."""
        view = self.inventory.view
        folder = self.inventory.folder_of(name)
        if view.snapshot.exists(folder):
            raise BrainError(
                f"{folder} is already there, as a file or a link",
                "move it; or pass --adopt, if it links to another agent's folder of that skill",
            )
        if (view.repo.top / folder / ".git").exists():
            raise BrainError(
                f"{folder} is already there, as a git repository of its own",
                "move its .git folder away, then pass --adopt to keep what differs as local edits",
            )

    def apply(
        self,
        workspace: Workspace,
        operation: str,
        review: Review | None,
        extra: Sequence[NewValues] = (),
    ) -> SkillsResult:
        """Write it all as one commit. `extra` sets parameters of skills that are installed."""
        steps = list(self.steps.values())
        reports = [each.report(self.inventory, self.needs, is_named=self._strict) for each in steps]
        self._note_joined()
        self.notes += calls.missing(self.inventory, self.fetcher, steps)
        done = SkillsResult()
        if review and reports:
            review(reports)

        def write(view: View) -> Change:
            change = placement.change_for(view, operation, steps)
            for name, values in extra:
                change.write(config.path_of(view, name), config.edited(view, name, values))
                if not steps:
                    change.subject = f"configure {name}"
            return change

        if steps or extra:
            self._remember_upstream(workspace)
            self._save_local_files(workspace, write)
            done = SkillsResult(**vars(workspace.write(write)))
        if done.commit:
            self._note_edits_committed(done.paths)
        notes = list(dict.fromkeys(self.notes + done.notes))
        return replace(
            done,
            notes=notes,
            findings=self.findings + done.findings,
            skills=reports,
            unchanged=self.unchanged,
            pinned=self.pinned,
            skipped=self.skipped,
        )

    def _remember_upstream(self, workspace: Workspace) -> None:
        """Keep upstream's files in the user's cache, as the base of a later merge.

        That is needless for a skill of a git registry whose files the commit will have unchanged.
        """
        paths = {}
        for step in self.steps.values():
            folder = self.inventory.folder_of(step.name)
            paths[step.name] = [f"{folder}/{path}" for path in step.files]
        ignored = workspace.repo.ignored(list(chain.from_iterable(paths.values())))
        for step in self.steps.values():
            is_unchanged = step.merged is None and ignored.isdisjoint(paths[step.name])
            is_kept_by_git = step.offer.commit and workspace.commits and is_unchanged
            if not is_kept_by_git:
                trees.remember(step.offer.tree, step.offer.files)

    def _note_joined(self) -> None:
        """Name the files in which the user's text and upstream's now stand side by side."""
        paths = []
        for step in self.steps.values():
            paths += [f"{step.name}/{path}" for path in step.joined]
        if paths:
            self.notes.append(
                f"upstream changed the place where you added text in {some(paths, 5)}; "
                "both were kept, so check that they agree"
            )

    def _note_edits_committed(self, written: Sequence[str]) -> None:
        """Name those of the written files in which an update has committed the user's edits."""
        paths = []
        for step in self.steps.values():
            if step.action != "updated" or not step.merged:
                continue
            folder = self.inventory.folder_of(step.name)
            committed = self.inventory.committed.everything_in(folder)
            for path in trees.differing(committed, step.local):
                has_edits = step.merged.get(path) != step.offer.files.get(path)
                if has_edits and f"{folder}/{path}" in written:
                    paths.append(f"{folder}/{path}")
        taken_in = sorted(set(paths) - self.inventory.view.repo.ignored(paths))
        if taken_in:
            self.notes.append(
                f"your uncommitted edits to {some(taken_in, 5)} were merged with upstream's, "
                "and are now part of this commit"
            )

    def _save_local_files(self, workspace: Workspace, write: Operation) -> None:
        """Store the edits that `--force` drops or `--markers` rewrites, as a way back."""
        steps = self.steps.values()
        if workspace.options.dry_run:
            for step in steps:
                if step.drops_edits:
                    self.notes.append(f"your edits to {step.name} would be dropped")
            return
        has_markers = any(step.conflicts for step in steps)
        at_risk = [step for step in steps if has_markers or step.drops_edits]
        if at_risk:
            # A write that is refused must store nothing, so try it first.
            workspace.with_options(workspace.options._replace(dry_run=True)).write(write)
        for step in at_risk:
            folder = self.inventory.folder_of(step.name)
            step.saved = trees.save(workspace.repo, folder, step.local)
            if step.drops_edits:
                command = trees.command_to_print(workspace.repo, folder, step.local, step.saved)
                self.notes.append(
                    f"your edits to {step.name} were dropped (`{command}` prints what was there)"
                )

    def _is_on_hand(self, name: str) -> bool:
        """Whether the brain has a skill of this name, or may adopt one from outside."""
        return bool(self.inventory.spelled(name)) or fold(name) in map(fold, self.outside)

    def _note_if_inactive(self, dependant: Step, name: str) -> None:
        """Tell the user if a dependency that the brain has is disabled or missing."""
        spelled = self.inventory.spelled(name)
        if not spelled:
            return
        needed = self.inventory.get(spelled)
        start = f"{dependant.name} depends on {needed.name}, which is"
        if needed.disabled:
            self.notes.append(f"{start} disabled: run `git brain enable {needed.name}`")
        elif not needed.header:
            self.notes.append(f"{start} missing: run `git brain install`")

    def _dependency(self, dependant: Step, text: str) -> Step | None:
        """The step that installs a dependency. None if it is in a plugin that is installed."""
        spec = locations.parse_spec(text, self.inventory.settings)
        offer = self.usable(self._find_dependency(dependant, spec))
        if offer.plugin and offer.name in self.inventory.lock.installed:
            return None
        step = Step(offer.name, offer, pin=spec.ref, needed_by=dependant.name)
        self.refuse_occupied(step)
        return step

    def _find_dependency(self, dependant: Step, spec: locations.Spec) -> Offer:
        """The offer of a dependency, from the dependant's own registry if that has it."""
        registry = dependant.offer.registry
        if not spec.source and not spec.ref:
            source = dependant.offer.home if dependant.pin else registry
            offer = search.lookup(self.fetcher, source, spec, self.notes)
            if offer:
                return replace(offer, registry=registry)
        return search.find(self.fetcher, spec, [registry, *self.registries], self.notes)


@contextmanager
def _on_behalf_of(dependant: str, dependency: str) -> Iterator[None]:
    """Reword an error in the block to say which skill needed the one that failed."""
    try:
        yield
    except BrainError as error:
        if not dependant:
            raise
        hint = error.hint
        if isinstance(error, UsageError):
            hint = "ask the skill's author to mend that"
        raise BrainError(f"{dependant} depends on {dependency}: {error.message}", hint) from None
