"""Gathering what will land: the skills asked for, all that they depend on, and nothing unfit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from brain_git.errors import BrainError, RefusedError, UsageError
from brain_git.findings import Finding
from brain_git.formats.text import fold
from brain_git.skills import config, landing
from brain_git.skills.inventory import Inventory
from brain_git.skills.landing import Landing
from brain_git.skills.needs import Needs, skill_name
from brain_git.skills.registries import locating, package, search
from brain_git.skills.registries.hub import Hub
from brain_git.skills.registries.search import Problem
from brain_git.skills.results import Review, SkillsResult
from brain_git.store.change import Change
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


class Plan:
    def __init__(self, inventory: Inventory, hub: Hub, *, strict: bool, allow_hidden: bool) -> None:
        """A `strict` plan is all or nothing. Any other sets aside what fails, and goes on."""
        self.inventory = inventory
        self.hub = hub
        self.needs = Needs(inventory)
        self.registries = inventory.registries
        self.landings: dict[str, Landing] = {}
        self.unchanged: list[str] = []
        self.pinned: list[str] = []
        self.skipped: list[Problem] = []
        self.notes: list[str] = []
        self.findings: list[Finding] = []
        self._strict = strict
        self._allow_hidden = allow_hidden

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

    def add(self, wanted: Landing) -> None:
        """Take a skill with all that it depends on, or raise and take none of them."""
        group, queue = {fold(wanted.name): wanted}, [wanted]
        for current in queue:
            with _on_behalf_of(current.needed_by, current.name):
                current.vet(self.needs, allow_hidden=self._allow_hidden)
            for spec in current.demands.requires.skills:
                key = fold(skill_name(spec))
                if key not in group and key not in self.landings and self._lacks(current, key):
                    with _on_behalf_of(current.name, spec):
                        group[key] = self._dependency(current, spec)
                    queue.append(group[key])
        self.landings |= group

    def fresh(self, wanted: Landing) -> Landing:
        """A first install, once it is sure that nothing is in its place."""
        folder = self.inventory.folder_of(wanted.name)
        self.refuse_odd_folder(wanted.name)
        if self.inventory.files(wanted.name):
            raise BrainError(
                f"{folder} is already there, so {wanted.name} of "
                f"{wanted.package.offer.registry.title} would overwrite it",
                "pass --adopt to take it over and keep its differences as local edits, or move it",
            )
        return wanted

    def refuse_odd_folder(self, name: str) -> None:
        """What stands in a skill's place and could not be adopted either."""
        view, folder = self.inventory.view, self.inventory.folder_of(name)
        if view.snapshot.exists(folder):
            raise BrainError(
                f"{folder} is already there, as a file or a link",
                f"move it; or, to adopt the folder that it links to, set `skills_dir` in "
                f"{view.layout.settings} to that folder's parent",
            )
        if (view.repo.top / folder / ".git").exists():
            raise BrainError(
                f"{folder} is already there, as a git repository of its own",
                "move its .git folder away, then pass --adopt to keep what differs as local edits",
            )

    def land(
        self,
        workspace: Workspace,
        operation: str,
        review: Review | None,
        extra: Sequence[tuple[str, dict[str, str]]] = (),
    ) -> SkillsResult:
        """Write it all as one commit. `extra` sets parameters of skills that are installed."""
        landings = list(self.landings.values())
        arrivals = [each.arrival(self.inventory.view, self.needs) for each in landings]
        done = SkillsResult()
        if review and arrivals:
            review(arrivals)

        def write(view: View) -> Change:
            change = landing.change_for(view, operation, landings)
            for name, values in extra:
                change.write(config.path_of(view, name), config.edited(view, name, values))
                change.subject = change.subject if landings else f"configure {name}"
            return change

        if landings or extra:
            package.store([each.package for each in landings], workspace.repo)
            done = SkillsResult(**vars(workspace.write(write)))
        notes = list(dict.fromkeys(self.notes + done.notes))
        return replace(
            done,
            notes=notes,
            findings=self.findings + done.findings,
            skills=arrivals,
            unchanged=self.unchanged,
            pinned=self.pinned,
            skipped=self.skipped,
        )

    def _lacks(self, dependant: Landing, key: str) -> bool:
        if not (name := self.inventory.spelled(key)):
            return True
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

    def _dependency(self, dependant: Landing, text: str) -> Landing:
        """A skill's own registry is asked first: its author meant the neighbour."""
        spec, own = locating.parse_spec(text, self.inventory.settings), dependant.package.offer
        offer = None
        if not spec.source and not spec.ref:
            source = own.home if dependant.pin else own.registry
            offer = search.lookup(self.hub, source, spec.name)
            offer = offer and offer._replace(registry=own.registry)
        order = [own.registry, *self.registries]
        offer = offer or search.find(self.hub, spec, order, self.notes)
        found = self.hub.package(offer)
        return self.fresh(Landing(offer.name, found, pin=spec.ref, needed_by=dependant.name))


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
