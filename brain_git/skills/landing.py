"""A skill that is ready to land, and the one way in which skills enter a change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.lock import Locked
from brain_git.formats.skill import SkillHeader
from brain_git.formats.text import clean, count
from brain_git.git import trees
from brain_git.git.trees import Files
from brain_git.skills import agents, config, merge, placing, trust, unfinished
from brain_git.skills.inventory import Inventory
from brain_git.skills.needs import Needs
from brain_git.skills.registries import locating
from brain_git.skills.registries.package import Package
from brain_git.skills.results import Arrival
from brain_git.store.change import Change
from brain_git.store.view import View

_NAMED_IN_SUBJECT = 3
_OUR_FIELDS = ("requires", unfinished.BEFORE)


@dataclass
class Landing:
    """Worked out with the network and the user at hand, before the brain is locked."""

    name: str
    package: Package
    action: str = "installed"
    pin: str = ""
    needed_by: str = ""
    was: Locked | None = None
    base: Files = field(default_factory=dict)
    """What upstream had when the skill was last installed."""
    old_header: SkillHeader = field(default_factory=SkillHeader)
    local: Files = field(default_factory=dict)
    merged: Files | None = None
    """The files to end up with, if they are not simply upstream's."""
    conflicts: Mapping[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> Files:
        return self.package.files if self.merged is None else self.merged

    @property
    def incoming(self) -> Files:
        """The files of upstream's that are new to this brain."""
        return {path: e for path, e in self.package.files.items() if self.base.get(path) != e}

    @property
    def demands(self) -> SkillHeader:
        """The header, less the requirements that were accepted when the skill was installed."""
        header = self.package.header
        return header._replace(requires=header.requires.without(self.old_header.requires))

    def vet(self, needs: Needs, *, allow_hidden: bool) -> None:
        needs.refuse_unmet(self.name, self.demands)
        if not allow_hidden:
            trust.refuse_hidden_text(self.package, self.incoming)

    def arrival(self, view: View, needs: Needs) -> Arrival:
        package, header, demands = self.package, self.package.header, self.demands.requires
        given = {**(config.values(view, self.name) if header.parameters else {}), **self.values}
        is_update = self.action == "updated"
        known = {parameter.name for parameter in self.old_header.parameters}
        notice = package.read(skill.POSTINSTALL) if skill.POSTINSTALL in self.incoming else b""
        return Arrival(
            name=self.name,
            action=self.action,
            version=header.version or None,
            source=package.offer.registry.title,
            config=config.path_of(view, self.name),
            commit=package.shelf.commit or None,
            previous_version=(self.was and self.was.version) or None,
            previous_commit=(self.was and self.was.commit) or None,
            needed_by=self.needed_by or None,
            executables=trust.executables(self.incoming, package.read),
            postinstall=clean(notice.decode(errors="replace")) or None,
            packages=list(demands.packages),
            new_requirements=[name for names in demands[:4] for name in names if is_update],
            new_parameters=[p.name for p in header.parameters if is_update and p.name not in known],
            missing_env=needs.env(header),
            missing_parameters=[parameter.name for parameter in config.missing(header, given)],
            local_edits=trees.differing(package.files, self.files),
            conflicts=sorted(self.conflicts),
        )


def change_for(view: View, operation: str, landings: Sequence[Landing]) -> Change:
    """One change for all the skills, whose packages are stored already."""
    inventory, entries = Inventory(view), {}
    change = Change(trailers=[("Brain-Op", operation)])
    for landing in landings:
        name, was = landing.name, inventory.lock.installed.get(landing.name)
        locked = landing.package.locked(view.now.date().isoformat(), landing.pin)
        if was and was != landing.was and was.tree == locked.tree:
            continue  # Another process has just done the same.
        if was != landing.was or inventory.files(name, landing.base) != landing.local:
            raise BrainError(f"{name} changed while it was being fetched", "run the command again")
        if was:
            foreign = {key: value for key, value in was.other.items() if key not in _OUR_FIELDS}
            locked = replace(locked, disabled=was.disabled, other={**foreign, **locked.other})
        if any(each.conflicts for each in landings):
            before = merge.stored_tree(inventory, name, landing.local)
            locked = replace(locked, other={**locked.other, unfinished.BEFORE: before})
        entries[name] = locked
        _place(inventory, change, landing, locked)
        placing.record(change, operation, name, locked)
        change.notes += _remarks(landing)
    if entries:
        placing.write_lock(inventory, change, entries)
    describe(change, operation, entries)
    return change


def describe(change: Change, operation: str, entries: Mapping[str, Locked]) -> None:
    lines = {name: f"{name} {entry.version}".strip() for name, entry in entries.items()}
    change.subject = subject(operation, list(lines.values() if len(lines) == 1 else lines))
    change.body = "\n".join(f"- {lines[name]} from {e.source}" for name, e in entries.items())


def subject(operation: str, names: Sequence[str]) -> str:
    few = len(names) <= _NAMED_IN_SUBJECT
    return f"{operation} {', '.join(names) if few else count(len(names), 'skill')}"


def _place(inventory: Inventory, change: Change, landing: Landing, locked: Locked) -> None:
    view, name, files = inventory.view, landing.name, landing.files
    folder = inventory.folder_of(name)
    content = placing.unstored(inventory, files) if landing.merged is not None else {}
    # An uncommitted edit to a file that upstream left alone is still the user's to commit.
    apart = {
        path
        for path in landing.base.keys() | landing.local.keys()
        if landing.action == "updated"
        and files.get(path) == landing.local.get(path) != landing.package.files.get(path)
        and landing.base.get(path) == landing.package.files.get(path)
    }
    old, new = (
        {p: e for p, e in side.items() if p not in apart} for side in (landing.local, files)
    )
    dropped = {path: e for path, e in landing.base.items() if path not in files.keys() | apart}
    placing.put_files(inventory, change, folder, dropped | old, new, content)
    if landing.merged is None and landing.local not in ({}, landing.base):
        placing.discard_edits(change, folder)
    if not locked.disabled:
        agents.link(inventory, change, name, files, content)
    # Only git can give an old version again, so the next merge's base is otherwise kept here.
    keeps_base = not locked.commit and files != landing.package.files
    kept = placing.base_folder(view, name)
    base = landing.package.files if keeps_base else {}
    placing.put_files(inventory, change, kept, inventory.everything_in(kept), base)
    path = config.path_of(view, name)
    if not view.snapshot.exists(path) and landing.action != "updated":
        change.write(path, config.template(name, landing.package.header, landing.values))
    elif landing.values:
        change.write(path, config.edited(view, name, landing.values))


def _remarks(landing: Landing) -> list[str]:
    own, name = landing.package.own_header, landing.name
    folder = landing.package.offer.path.rpartition("/")[2] or name
    remarks = []
    if own.error and skill.FILE in landing.incoming:
        remarks.append(f"{name}: {own.error.at(skill.FILE).message}; what could be read was used")
    if landing.action != "updated" and own.name and not own.name == name == folder:
        remarks.append(
            f"{name}: its folder is {folder!r} upstream, and its header says {own.name!r}"
        )
    if landing.action == "adopted" and landing.files != landing.package.files:
        remarks.append(
            f"what differs in {name} now counts as your edits, and no update replaces it; "
            f"if the copy is only old, run `git brain update {name} --force`"
        )
    was, url = landing.was and landing.was.url, landing.package.offer.home.url
    if was and not locating.same_place(was, url):
        remarks.append(f"{name} now comes from {url}, not from {was}")
    return remarks
