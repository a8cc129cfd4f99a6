"""The plan of an install or update: one step for each skill and each dependency.

It is made before the brain is locked, since it may use the network and ask the user.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from brain_git.errors import BrainError, RefusedError, UsageError
from brain_git.findings import Finding
from brain_git.formats.text import fold, some
from brain_git.git import trees
from brain_git.skills import config, placement, references, user_folders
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


class SkillPlan:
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
        """A `strict` plan is all or nothing. Any other sets aside what fails, and goes on."""
        self.inventory = inventory
        self.fetcher = fetcher
        self.outside = outside
        """The folders and links in the agents' user folders that may be adopted, by skill."""
        self.needs = Needs(inventory)
        self.registries = inventory.registries
        _ = inventory.policy  # One that cannot be read stops everything.
        self.steps: dict[str, Step] = {}
        self.unchanged: list[str] = []
        self.pinned: list[str] = []
        self.skipped: list[Problem] = []
        self.notes: list[str] = []
        self.findings: list[Finding] = []
        self._strict = strict
        self._allow_hidden = allow_hidden
        self._allow_run = allow_run

    def spelled(self, name: str) -> str:
        """A skill's name in the letter case that this brain already has it in."""
        return self.inventory.spelled(name) or name

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        try:
            yield
        except BrainError as error:
            if self._strict:
                raise
            self.skipped.append(Problem.of(name, error))
            self.findings += error.findings if isinstance(error, RefusedError) else []

    def add(self, wanted: Step) -> None:
        """Take a skill with all that it depends on, or raise and take none of them."""
        group, queue, notes = {fold(wanted.name): wanted}, [wanted], []
        for current in queue:
            with _on_behalf_of(current.needed_by, current.name):
                notes += current.obey(self.inventory, allow_run=self._allow_run)
                current.vet(self.needs, allow_hidden=self._allow_hidden)
            for spec in current.demands.requires.skills:
                key = fold(skill_name(spec))
                if key not in group and key not in self.steps and self._lacks(current, key):
                    with _on_behalf_of(current.name, spec):
                        needed = self._dependency(current, spec)
                    if needed and fold(needed.name) not in {**group, **self.steps}:
                        group[fold(needed.name)] = needed
                        queue.append(needed)
        self.steps |= group
        self.notes += notes

    def seek_consent(self, consent: Consent | None) -> None:
        """Without it, a new plugin's hooks are off, and an update may add nothing that runs."""
        for key, step in list(self.steps.items()):
            is_update = step.action == "updated"
            asked = [p for p in step.runs if not p.is_off and (is_update or p.is_switchable)]
            if not asked or (consent and consent(step.name, asked)):
                continue
            if not is_update:
                step.switch_off()
                continue
            with self.trying(step.name):
                del self.steps[key]
                added = some([f"{part.kind} {part.detail}" for part in asked], len(asked))
                raise BrainError(
                    f"{step.name} was not updated, since it would newly run: {added}",
                    f"if you trust that, run the update of {step.name} again with --allow-run",
                )
        # What only a refused update needed is not installed either.
        for key, step in list(self.steps.items()):
            wanted = (skill_name(s) for o in self.steps.values() for s in o.demands.requires.skills)
            if (
                step.needed_by
                and fold(step.needed_by) not in self.steps
                and key not in map(fold, wanted)
            ):
                del self.steps[key]

    def usable(self, offer: Offer) -> Offer:
        """The offer with its files, or its plugin if the skill cannot work without that."""
        found, whole = self.fetcher.fetch(offer), offer.within
        if not whole or not (contents := offer.contents) or whole.path == offer.path:
            return found
        need = references.need_of_plugin(
            found.files,
            offer.path,
            whole.path,
            whole.name,
            lambda path: path in contents.modes or bool(contents.under(path)),
        )
        if not need:
            return found
        self.notes.append(f"{offer.name} uses {need}, so it comes with its plugin {whole.name}")
        return self.fetcher.fetch(replace(whole, registry=offer.registry))

    def fresh(self, wanted: Step) -> Step:
        """A first install, once it is sure that nothing is in its place."""
        folder = self.inventory.folder_of(wanted.name)
        self.refuse_odd_folder(wanted.name)
        if self.inventory.view.repo.is_global:
            user_folders.refuse_taken(self.inventory, wanted.name)
        if self.inventory.files(wanted.name):
            raise BrainError(
                f"{folder} is already there, so {wanted.name} of "
                f"{wanted.offer.registry.title} would overwrite it",
                "pass --adopt to take it over and keep its differences as local edits, or move it",
            )
        return wanted

    def refuse_odd_folder(self, name: str) -> None:
        """Refuse a file, a link or a repository in the skill's place: none can be adopted."""
        view, folder = self.inventory.view, self.inventory.folder_of(name)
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
        extra: Sequence[tuple[str, dict[str, str]]] = (),
    ) -> SkillsResult:
        """Write it all as one commit. `extra` sets parameters of skills that are installed."""
        steps = list(self.steps.values())
        reports = [each.report(self.inventory, self.needs) for each in steps]
        done = SkillsResult()
        if review and reports:
            review(reports)

        def write(view: View) -> Change:
            change = placement.change_for(view, operation, steps)
            for name, values in extra:
                change.write(config.path_of(view, name), config.edited(view, name, values))
                change.subject = change.subject if steps else f"configure {name}"
            return change

        if steps or extra:
            for step in steps:
                trees.remember(step.offer.tree, step.offer.files)
            self._save_local_files(workspace, write)
            done = SkillsResult(**vars(workspace.write(write)))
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

    def _save_local_files(self, workspace: Workspace, write: Operation) -> None:
        """Leave a way back to the edits that `--force` drops or `--markers` rewrites."""
        steps, repo = self.steps.values(), workspace.repo
        has_markers = any(step.conflicts for step in steps)
        at_risk = [step for step in steps if has_markers or step.drops_edits]
        if workspace.options.dry_run:
            self.notes += [
                f"your edits to {step.name} would be dropped" for step in steps if step.drops_edits
            ]
            return
        if at_risk:
            # A write that is refused must store nothing, so try it first.
            workspace.with_options(workspace.options._replace(dry_run=True)).write(write)
        for step in at_risk:
            folder = self.inventory.folder_of(step.name)
            step.saved = trees.save(repo, folder, step.local)
            if step.drops_edits:
                command = trees.command_to_print(repo, folder, step.local, step.saved)
                self.notes.append(
                    f"your edits to {step.name} were dropped (`{command}` prints what was there)"
                )

    def _lacks(self, dependant: Step, key: str) -> bool:
        if not (name := self.inventory.spelled(key)):
            return key not in map(fold, self.outside)
        found = self.inventory.get(name)
        if found.disabled or not found.header:
            state, cure = (
                ("disabled", f"enable {found.name}") if found.disabled else ("missing", "install")
            )
            self.notes.append(
                f"{dependant.name} depends on {found.name}, which is {state}: "
                f"run `git brain {cure}`"
            )
        return False

    def _dependency(self, dependant: Step, text: str) -> Step | None:
        """Look in the skill's own registry first. None if it is in a plugin that is installed."""
        spec, own = locations.parse_spec(text, self.inventory.settings), dependant.offer
        offer = None
        if not spec.source and not spec.ref:
            source = own.home if dependant.pin else own.registry
            offer = search.lookup(self.fetcher, source, spec, self.notes)
            offer = offer and replace(offer, registry=own.registry)
        order = [own.registry, *self.registries]
        offer = offer or search.find(self.fetcher, spec, order, self.notes)
        found = self.usable(offer)
        if found.plugin and found.name in self.inventory.lock.installed:
            return None
        return self.fresh(Step(found.name, found, pin=spec.ref, needed_by=dependant.name))


@contextmanager
def _on_behalf_of(dependant: str, dependency: str) -> Iterator[None]:
    """Say why a skill that no one asked for is the one that failed."""
    try:
        yield
    except BrainError as error:
        if not dependant:
            raise
        hint = (
            "ask the skill's author to mend that" if isinstance(error, UsageError) else error.hint
        )
        raise BrainError(f"{dependant} depends on {dependency}: {error.message}", hint) from None
