"""`Brain.skills`. A method that may use the network imports its command when it is called.

`offline` answers from the cache and touches no network. A `source` is a registry's name, a git
URL, `OWNER/REPO` or a folder.
"""

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from brain_git.errors import NotFoundError, UsageError, one_of
from brain_git.formats import sources
from brain_git.methods import operation, reader
from brain_git.skills import config, unfinished, uninstall
from brain_git.skills.inventory import Inventory
from brain_git.skills.results import SkillsResult
from brain_git.store.change import Result
from brain_git.write.workspace import Operation, Part

if TYPE_CHECKING:
    from brain_git.skills.diff import Comparison
    from brain_git.skills.info import Available, SkillInfo, SkillRow, UpdateCheck, WhatsNew
    from brain_git.skills.intents import Intent
    from brain_git.skills.loading import Loading
    from brain_git.skills.registries.fetcher import Fetcher
    from brain_git.skills.results import Ask, Consent, Review
    from brain_git.store.change import Change
    from brain_git.store.view import View


class Registry(NamedTuple):
    name: str
    type: str
    source: str | None
    ref: str | None


class Skills(Part):
    """Skills: registries, the lock, and the operations of a package manager."""

    _outside: Mapping[str, Sequence[Path]] = {}
    """What `adopt` may take from outside the repository."""

    def install(
        self,
        *specs: str,
        source: str | None = None,
        all: bool = False,
        values: Mapping[str, str] | None = None,
        adopt: bool = False,
        allow_hidden: bool = False,
        offline: bool = False,
        review: Review | None = None,
        ask: Ask | None = None,
        plugin: bool = False,
        alias: str | None = None,
        allow_run: bool = False,
        consent: Consent | None = None,
    ) -> SkillsResult:
        """Install skills or plugins and what they depend on, as one commit.

        If one named skill fails, none is installed. With `all`, failures are listed in `skipped`.
        A spec is `NAME`, `REGISTRY/NAME` or `OWNER/REPO/NAME`; `@REF` after it pins the skill.
        NAME may be `PLUGIN:SKILL`. With no spec, `adopt` takes over all that it can find.

        A plugin's hooks and servers arrive switched off, unless `allow_run` or `consent` says yes.
        `plugin` takes a skill's whole plugin, and `alias` installs one skill under another name.
        """
        from brain_git.skills import adoption, install, restore
        from brain_git.skills.plan import SkillPlan
        from brain_git.skills.registries import locations

        if source is None and len(specs) == 1 and locations.is_address(specs[0]):
            source = specs[0]
            specs = ()
        takes_many = all or (adopt and not specs)
        if alias and takes_many:
            raise UsageError("--as takes one new name, for one skill", "name that skill")
        asks_for_nothing = not (specs or takes_many or source)
        if asks_for_nothing or (specs and all):
            raise UsageError("name the skills to install, or ask for --all", "give one of the two")
        inventory = self._inventory()
        fetcher = self._fetcher(offline, whole=all)
        unfinished.refuse(inventory, commits=self._workspace.commits)
        where = self._source(inventory, fetcher, source)
        plan = SkillPlan(
            inventory,
            fetcher,
            strict=not takes_many,
            allow_hidden=allow_hidden,
            allow_run=allow_run,
            outside=self._outside,
        )
        if all:
            install.plan_all(plan, where, adopt=adopt, whole=plugin)
        elif adopt and not specs:
            adoption.plan_everything(plan, where)
        else:
            parsed = install.parse_specs(plan, specs, where, whole=plugin)
            install.plan_named(plan, parsed, adopt=adopt, alias=alias or "")
        if allow_run:
            install.switch_on(plan)
        else:
            plan.seek_consent(consent)
        extra = install.fill_parameters(plan, values or {}, ask)
        if not plan.steps and not extra:
            done = restore.restore(self._workspace, fetcher, plan.unchanged)
            return replace(done, skipped=plan.skipped + done.skipped, notes=plan.notes + done.notes)
        return plan.apply(self._workspace, "install", review, extra)

    def restore(self, *, offline: bool = False, frozen: bool = False) -> SkillsResult:
        """Put back the locked skills, and the agents' links, that this clone lacks.

        With `frozen` it commits nothing, and raises unless each skill is then exactly as locked.
        """
        from brain_git.skills import restore

        return restore.restore(self._workspace, self._fetcher(offline), frozen=frozen)

    def update(
        self,
        *names: str,
        to: str | None = None,
        conflicts: str = "refuse",
        force: bool = False,
        allow_hidden: bool = False,
        offline: bool = False,
        review: Review | None = None,
        allow_run: bool = False,
        consent: Consent | None = None,
        follow: str | None = None,
    ) -> SkillsResult:
        """Merge upstream's changes with local edits, as one commit.

        Named skills are updated all or none; with no name, all that can be. `to` moves to a ref,
        forwards or back, and pins there. `conflicts` is `refuse`, `ours`, `theirs`, or `markers`
        to write the files uncommitted for `finish_update`. `force` drops all local edits.
        An update that adds something that runs by itself needs `allow_run` or `consent`.
        `follow` names the offer that one skill has become, where history cannot tell.
        """
        from brain_git.skills import update
        from brain_git.skills.plan import SkillPlan

        if to is not None and not (names and to):
            raise UsageError("--to needs a ref, and the name of a skill", "give both")
        if follow is not None and (len(names) != 1 or to):
            hint = "run `git brain update OLD --follow NEW`"
            raise UsageError("--follow takes one installed skill, and no --to", hint)
        inventory = self._inventory()
        workspace = self._workspace
        chosen = inventory.managed_names(names) or sorted(inventory.lock.installed)
        unfinished.refuse(inventory, commits=workspace.commits, but=chosen if force else ())
        plan = SkillPlan(
            inventory, self._fetcher(offline), strict=bool(names), allow_hidden=allow_hidden
        )
        choice = one_of("way to settle conflicts", conflicts, update.CHOICES)
        if follow is None:
            update.plan_update(plan, chosen, to or "", choice, force=force)
        else:
            update.plan_follow(plan, chosen[0], follow, choice, force=force)
        if not allow_run:
            plan.seek_consent(consent)
        if any(step.conflicts for step in plan.steps.values()):
            workspace = workspace.with_options(workspace.options._replace(commit=False))
        return plan.apply(workspace, "update", review)

    def check_updates(self, *names: str, offline: bool = False) -> UpdateCheck:
        """Which of these skills, or of all, upstream has changed. Nothing is written."""
        from brain_git.skills import info

        inventory = self._inventory()
        chosen = sorted(inventory.managed_names(names) or inventory.lock.installed)
        return info.check_updates(inventory, self._fetcher(offline), chosen)

    def finish_update(self, *names: str) -> SkillsResult:
        """Commit and tag an update whose conflicts have been settled by hand."""
        reports = unfinished.reports(self._inventory())
        done = self._workspace.write(lambda view: unfinished.finish(view, names))
        return SkillsResult(**vars(done), skills=reports)

    def abort_update(self, *names: str) -> SkillsResult:
        """Take back an update that wrote conflict markers. It makes no commit."""
        return SkillsResult(**vars(unfinished.abort(self._workspace, names)))

    def uninstall(self, *names: str, purge: bool = False, force: bool = False) -> Result:
        """Remove skills; with `purge`, their configs too. `force` deletes uncommitted edits."""
        return self._write_lock(
            lambda view: uninstall.uninstall(view, names, purge=purge, force=force), but=names
        )

    def pin(self, name: str) -> SkillsResult:
        """Hold a skill where it is: `update` passes over it."""
        from brain_git.skills import update

        done = self._write_lock(lambda view: update.pin(view, name, pinned=True))
        return SkillsResult(**vars(done))

    def unpin(self, name: str) -> Result:
        """Let a pinned skill follow its registry again."""
        from brain_git.skills import update

        return self._write_lock(lambda view: update.pin(view, name, pinned=False))

    def disable(self, name: str) -> Result:
        """Hide a skill from the agents. Its files, edits and config are kept."""
        return self._write_lock(lambda view: uninstall.switch(view, name, disabled=True))

    def enable(self, name: str) -> Result:
        return self._write_lock(lambda view: uninstall.switch(view, name, disabled=False))

    config_files = reader(config.existing_files)
    configure = operation(config.configure)
    config = reader(config.parameters)

    def list(self) -> builtins.list[SkillRow]:
        """The brain's skills. One that the user wrote has no `source`."""
        from brain_git.skills import info

        return info.installed(self._inventory())

    def loading(self) -> Loading:
        """Every copy of a skill that the agents find on this machine, and which they load."""
        from brain_git.skills import loading

        found = loading.survey(self._inventory())
        for error in found.unreadable:
            self._workspace.notes.append(f"cannot tell what an agent loads: {error.message}")
        return found

    def available(
        self, *, source: str | None = None, offline: bool = False, words: Sequence[str] = ()
    ) -> Available:
        """What the registries offer, or one source, and what of that could not be read.

        With `words`, what fits them by its name or description, the best first.
        """
        from brain_git.skills import info

        inventory = self._inventory()
        fetcher = self._fetcher(offline)
        where = self._source(inventory, fetcher, source)
        registries = [where] if where else inventory.registries
        return info.available(inventory, fetcher, registries, words, self._workspace.notes)

    def whats_new(self, *, offline: bool = False) -> WhatsNew:
        """Skills that are not installed, and installed ones that have changed upstream."""
        from brain_git.skills import info

        return info.whats_new(self._inventory(), self._fetcher(offline), self._workspace.notes)

    def info(self, spec: str, *, source: str | None = None, offline: bool = False) -> SkillInfo:
        """An installed skill, or else one that a registry offers or that is at an address."""
        from brain_git.skills import info, install
        from brain_git.skills.registries import locations

        inventory = self._inventory()
        fetcher = self._fetcher(offline)
        is_address = source is None and locations.is_address(spec)
        where = self._source(inventory, fetcher, spec if is_address else source)
        if where and is_address:
            parsed = install.only_offer(fetcher, where)
        else:
            parsed = locations.parse_spec(spec, inventory.settings, where)
        is_bare_name = not (parsed.source or parsed.ref or parsed.group)
        name = inventory.spelled(parsed.name) if is_bare_name else None
        if name:
            return info.info(inventory, inventory.get(name))
        return info.preview(inventory, fetcher, parsed, self._workspace.notes)

    def diff(
        self, name: str | None = None, *, side: str = "both", offline: bool = False
    ) -> builtins.list[Comparison]:
        """Compare one skill, or all, with upstream.

        The side `local` shows only the edits made here since the install, `upstream` only theirs.
        `for-upstream` is `local` as a patch that `git apply` takes in upstream's repository.
        """
        from brain_git.skills import diff

        inventory = self._inventory()
        names = [inventory.find(name).name] if name else inventory.names
        side = one_of("side", side, ("both", "local", "upstream", "for-upstream"))
        return diff.compare(inventory, self._fetcher(offline), names, side)

    def registries(self) -> builtins.list[Registry]:
        """The registries, in the order in which they are searched."""
        rows = []
        for source in self._inventory().registries:
            location = sources.without_credentials(source.location)
            rows.append(Registry(source.name, source.type, location or None, source.ref or None))
        return rows

    def add_registry(
        self, name: str, source: str, *, type: str | None = None, ref: str | None = None
    ) -> Result:
        """Add a registry after the others. Its type follows from the source, unless given."""
        from brain_git.skills.registries import locations, manage

        found = locations.parse_source(source, self._workspace.start, self._workspace.repo.top)
        if found.folder or not type:
            found = self._fetcher(offline=False).settled(found)
        found = locations.as_type(found, one_of("type", type or found.type, list(sources.TYPES)))
        named = found._replace(name=name, ref=ref or found.ref)
        return self._workspace.write(lambda view: manage.add(view, named))

    def remove_registry(self, name: str) -> Result:
        """Remove a registry from the settings. The skills that came from it stay."""
        from brain_git.skills.registries import manage

        return self._workspace.write(lambda view: manage.remove(view, name))

    def build_registry(self, folder: str | None = None, *, files: bool = False) -> Result:
        """Write the `manifest.yaml` of the skills in this repository, or in a folder of it.

        With `files` it lists every file and its digest, which any web server can then publish.
        """
        from brain_git.skills.registries import manage

        top = self._workspace.repo.top
        root = (self._workspace.start / folder).resolve() if folder else top
        if not root.is_dir() or not root.is_relative_to(top):
            raise NotFoundError(f"this repository has no folder {folder}", "name one that it has")
        inside = "/".join(root.relative_to(top).parts)
        return self._workspace.write(lambda view: manage.build(view, inside, files=files))

    @staticmethod
    def interpret(words: str) -> Intent:
        """The command that a request in plain English or Italian asks for. It is not run."""
        from brain_git.skills import intents

        return intents.interpret(words)

    def _inventory(self) -> Inventory:
        return Inventory(self._workspace.view())

    def _write_lock(self, write: Operation, but: Sequence[str] = ()) -> Result:
        """Land a write to the lock, unless an update waits of a skill that is not in `but`."""

        def checked(view: View) -> Change:
            unfinished.refuse(Inventory(view), commits=self._workspace.commits, but=but)
            return write(view)

        return self._workspace.write(checked)

    def _fetcher(self, offline: bool, *, whole: bool = False) -> Fetcher:
        """A fetcher for one command. Being offline gets a note."""
        from brain_git.skills.registries.fetcher import Fetcher

        if offline:
            self._workspace.notes.append("offline: registries are as they were last fetched")
        return Fetcher(self._workspace.repo, offline=offline, whole=whole)

    def _source(
        self, inventory: Inventory, fetcher: Fetcher, text: str | None
    ) -> sources.Source | None:
        """The source that a registry's name, an address or a folder means."""
        from brain_git.skills.registries import locations

        if text is None:
            return None
        settings = inventory.settings
        found = settings.registry(text)
        if not found:
            parsed = locations.parse_source(text, self._workspace.start, self._workspace.repo.top)
            found = locations.as_configured(parsed, settings)
        if found.name:
            return found
        return locations.as_configured(fetcher.settled(found), settings)
