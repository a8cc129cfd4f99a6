"""The plan of an install or update: one step for each skill and each dependency.

It is made before the brain is locked, since it may use the network and ask the user.
"""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from brain_git.errors import BrainError, RefusedError, UsageError
from brain_git.findings import Finding
from brain_git.formats import plugin, skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.text import clean, fold, some
from brain_git.git import trees
from brain_git.git.entries import SYMLINK
from brain_git.git.trees import Files
from brain_git.skills import agents, autorun, config, edits, references, trust, unfinished
from brain_git.skills.inventory import Inventory
from brain_git.skills.needs import Needs, skill_name
from brain_git.skills.registries import locations, search
from brain_git.skills.registries.fetcher import Fetcher
from brain_git.skills.registries.offers import Offer
from brain_git.skills.results import Consent, Problem, Review, SkillReport, SkillsResult
from brain_git.store import agents as known_agents
from brain_git.store.change import Change, Owner
from brain_git.store.view import View
from brain_git.write.workspace import Operation, Workspace

_OUR_FIELDS = ("requires", unfinished.BEFORE)


@dataclass
class Step:
    """What is to be done to one skill."""

    name: str
    offer: Offer
    action: str = "installed"
    pin: str = ""
    needed_by: str = ""
    was: LockEntry | None = None
    base: Files = field(default_factory=dict)
    """What upstream had when the skill was last installed."""
    old_header: SkillHeader = field(default_factory=SkillHeader)
    local: Files = field(default_factory=dict)
    merged: Files | None = None
    """The files to end up with, if they are not simply upstream's."""
    conflicts: Mapping[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    moved_from: Sequence[str] = ()
    """The folders in which another tool had put it. Each becomes a link."""
    saved: str = ""
    """The tree in which `local` was stored, as a way back."""

    @property
    def drops_edits(self) -> bool:
        return self.merged is None and self.local not in ({}, self.base)

    @property
    def files(self) -> Files:
        return self.offer.files if self.merged is None else self.merged

    @property
    def incoming(self) -> Files:
        """The files of upstream's that are new to this brain."""
        return {path: e for path, e in self.offer.files.items() if self.base.get(path) != e}

    @property
    def demands(self) -> SkillHeader:
        """The header, less the requirements that were accepted when the skill was installed."""
        header = self.offer.header
        return header._replace(requires=header.requires.without(self.old_header.requires))

    @property
    def runs(self) -> list[autorun.Part]:
        """What will run by itself, and did not before."""
        known = autorun.parts(self.local or self.base)
        found = autorun.parts(self.offer.files if self.conflicts else self.files)
        return [part for part in found if part not in known]

    def vet(self, needs: Needs, *, allow_hidden: bool) -> None:
        needs.refuse_unmet(self.name, self.demands)
        if not allow_hidden:
            trust.refuse_hidden_text(self.offer, self.incoming)

    def report(self, inventory: Inventory, needs: Needs) -> SkillReport:
        view, kinds = inventory.view, plugin.kinds_in(self.files)
        offer, header, demands = self.offer, self.offer.header, self.demands.requires
        given = {**(config.values(view, self.name) if header.parameters else {}), **self.values}
        is_update = self.action == "updated"
        known = {parameter.name for parameter in self.old_header.parameters}
        incoming = self.incoming
        notice = incoming[skill.POSTINSTALL].read() if skill.POSTINSTALL in incoming else b""
        required = [*demands.capabilities, *demands.services, *demands.env, *demands.skills]
        return SkillReport(
            name=self.name,
            action=self.action,
            version=header.version or None,
            source=offer.registry.title,
            config=config.path_of(view, self.name),
            commit=offer.commit or None,
            previous_version=(self.was and self.was.version) or None,
            previous_commit=(self.was and self.was.commit) or None,
            needed_by=self.needed_by or None,
            executables=trust.executables(incoming),
            postinstall=clean(notice.decode(errors="replace")) or None,
            packages=list(demands.packages),
            new_requirements=required if is_update else [],
            new_parameters=[p.name for p in header.parameters if is_update and p.name not in known],
            missing_env=needs.env(header),
            missing_parameters=[parameter.name for parameter in config.missing(header, given)],
            local_edits=trees.differing(offer.files, self.files),
            conflicts=sorted(self.conflicts),
            parts=kinds,
            runs=self.runs,
            unusable=_unusable(inventory, kinds),
        )


class SkillPlan:
    def __init__(
        self, inventory: Inventory, fetcher: Fetcher, *, strict: bool, allow_hidden: bool
    ) -> None:
        """A `strict` plan is all or nothing. Any other sets aside what fails, and goes on."""
        self.inventory = inventory
        self.fetcher = fetcher
        self.needs = Needs(inventory)
        self.registries = inventory.registries
        self.steps: dict[str, Step] = {}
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

    def add(self, wanted: Step) -> None:
        """Take a skill with all that it depends on, or raise and take none of them."""
        group, queue = {fold(wanted.name): wanted}, [wanted]
        for current in queue:
            with _on_behalf_of(current.needed_by, current.name):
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

    def seek_consent(self, consent: Consent | None) -> None:
        """Without it, a new plugin's hooks are off, and an update may add nothing that runs."""
        for key, step in list(self.steps.items()):
            is_update = step.action == "updated"
            asked = [p for p in step.runs if not p.is_off and (is_update or p.is_switchable)]
            if not asked or (consent and consent(step.name, asked)):
                continue
            if not is_update:
                step.offer = step.offer.switched_off()
                step.merged = step.merged and autorun.switched_off(step.merged)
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
            change = _change_for(view, operation, steps)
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


def _unusable(inventory: Inventory, kinds: Sequence[str]) -> dict[str, list[str]]:
    """The kinds that the table of agents does not name are Claude Code's alone, like hooks."""
    named = {"skills": "skills", "commands": "commands", "agents": "agents", "MCP servers": "mcp"}
    found = {}
    for agent in map(known_agents.get, agents.configured(inventory)):
        if lost := [kind for kind in kinds if named.get(kind, "hooks") not in agent.plugin_parts]:
            found[agent.name] = lost
    return found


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


def _change_for(view: View, operation: str, steps: Sequence[Step]) -> Change:
    """One change for all the skills."""
    inventory, entries = Inventory(view), {}
    change = Change(trailers=[("Brain-Op", operation)])
    for step in steps:
        name, was = step.name, inventory.lock.installed.get(step.name)
        locked = step.offer.lock_entry(step.pin)
        if was and was != step.was and was.tree == locked.tree:
            continue  # Another process has just done the same.
        if was != step.was or inventory.files(name, step.base) != step.local:
            raise BrainError(f"{name} changed while it was being fetched", "run the command again")
        if was:
            foreign = {key: value for key, value in was.other.items() if key not in _OUR_FIELDS}
            locked = replace(locked, disabled=was.disabled, other={**foreign, **locked.other})
        if any(each.conflicts for each in steps):
            locked = replace(locked, other={**locked.other, unfinished.BEFORE: step.saved})
        entries[name] = locked
        _place(inventory, change, step, locked)
        edits.record(change, operation, name, locked)
        change.notes += _remarks(step)
    if entries:
        edits.write_lock(inventory, change, entries)
    edits.describe(change, operation, entries)
    return change


def _place(inventory: Inventory, change: Change, step: Step, locked: LockEntry) -> None:
    view, name, files = inventory.view, step.name, step.files
    folder = inventory.folder_of(name)
    # An uncommitted edit to a file that upstream left alone is still the user's to commit.
    left = _only_edited_here(step) if step.action == "updated" else set()
    dropped = {path: file for path, file in step.base.items() if path not in files}
    old = {path: file for path, file in {**dropped, **step.local}.items() if path not in left}
    new = {path: file for path, file in files.items() if path not in left}
    if step.moved_from and view.snapshot.exists(folder):
        change.delete(folder, Owner.GENERATED)  # The link to where the skill was.
    edits.put_files(inventory, change, folder, old, new)
    if step.drops_edits:
        edits.discard_edits(change, folder)
    if not locked.disabled:
        agents.link(inventory, change, name, files)
    for place in step.moved_from:
        _leave_link(inventory, change, step, place)
    # A registry that is not git forgets old versions, so keep the base of the next merge.
    keeps_base = not locked.commit and files != step.offer.files
    kept = inventory.base_folder(name)
    base = step.offer.files if keeps_base else {}
    if edits.left_plain(inventory, base, folder, kept):
        base = {}  # The cache has it too.
    edits.put_files(inventory, change, kept, inventory.everything_in(kept), base)
    path = config.path_of(view, name)
    if not view.snapshot.exists(path) and step.action != "updated":
        change.write(path, config.template(name, step.offer.header, step.values))
    elif step.values:
        change.write(path, config.edited(view, name, step.values))


def _leave_link(inventory: Inventory, change: Change, step: Step, place: str) -> None:
    """Put a link where another tool had the skill, so that the agents that look there go on."""
    folder, found = inventory.folder_of(step.name), inventory.everything_in(place)
    change.notes = [note for note in change.notes if not note.startswith(f"{place} ")]
    if inventory.settings.link == "copy" or not inventory.view.repo.flag("core.symlinks", True):
        return
    edits.refuse_plain_copy(inventory, found, place, folder)
    own = inventory.everything_in(folder)
    for path in found.keys() - step.files.keys() - own.keys():
        file = found[path]  # Such as `.env`: it moves along, and stays out of the commit.
        change.write(f"{folder}/{path}", file.read(), Owner.LOCAL, file.mode, exact=True)
    if clash := [p for p in found.keys() & own.keys() - step.files.keys() if found[p] != own[p]]:
        raise BrainError(f"{place}/{clash[0]} differs from {folder}/{clash[0]}", "remove one")
    edits.put_files(
        inventory, change, place, {**inventory.committed.everything_in(place), **found}, {}
    )
    edits.discard_edits(change, place)
    target = posixpath.relpath(f"/{folder}", f"/{posixpath.dirname(place)}")
    change.write(place, target, mode=SYMLINK)


def _only_edited_here(step: Step) -> set[str]:
    """The paths that the user changed, and that neither upstream nor the merge touches."""
    edited = set(trees.differing(step.base, step.local))
    by_upstream = trees.differing(step.base, step.offer.files)
    by_merge = trees.differing(step.local, step.files)
    return edited.difference(by_upstream, by_merge)


def _remarks(step: Step) -> list[str]:
    own, name = step.offer.own_header, step.name
    folder = step.offer.path.rpartition("/")[2] or name
    remarks = []
    main, is_own_name = step.offer.main_file, not (step.offer.plugin or step.offer.original)
    if own.error and main in step.incoming:
        remarks.append(f"{name}: {own.error.at(main).message}; what could be read was used")
    if step.old_header.name and own.name and step.old_header.name != own.name:
        remarks.append(f"upstream has renamed {step.old_header.name} to {own.name}")
    if step.action != "updated" and is_own_name and own.name and not own.name == name == folder:
        remarks.append(
            f"{name}: its folder is {folder!r} upstream, and its header says {own.name!r}"
        )
    was, url = step.was and step.was.url, step.offer.home.url
    if was and not locations.same_place(was, url):
        remarks.append(f"{name} now comes from {url}, not from {was}")
    return remarks
