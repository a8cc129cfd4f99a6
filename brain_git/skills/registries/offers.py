"""A skill or a plugin as a registry has it, and all that one registry offers."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from brain_git.errors import BrainError
from brain_git.formats import skill
from brain_git.formats.lock import LockEntry
from brain_git.formats.skill import SkillHeader
from brain_git.formats.sources import Source
from brain_git.formats.text import fold
from brain_git.formats.yaml_read import as_list, is_flat
from brain_git.git import trees
from brain_git.git.entries import check_path
from brain_git.git.trees import File, Files
from brain_git.skills import autorun, trust
from brain_git.skills.formats import plugin
from brain_git.skills.formats.manifest import Plugin
from brain_git.skills.registries.files import RegistryFiles

TELL_OWNER = "ask the registry's owner to mend it"
LEFT_OUT = "left_out"
"""In a lock entry: what its tree lacks of the plugin, so that no later rule changes a restore."""


@dataclass(frozen=True)
class Offer:
    """A skill or a whole plugin."""

    name: str
    header: SkillHeader
    """What the registry says of it. Fetching adds what the skill's own header says."""
    path: str
    registry: Source
    home: Source
    """Where its files are, which a marketplace may put in another repository."""
    contents: RegistryFiles | None
    """All the files there. None for a web server, which has only downloads."""
    files: Files = field(default_factory=dict, compare=False)
    """Empty until `Fetcher.fetch` has been called."""
    plugin: str = ""
    """For a whole plugin, its name in the marketplace."""
    declares: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """What the marketplace adds to that plugin's manifest."""
    kinds: tuple[str, ...] = ()
    """The kinds of part that the plugin has."""
    former_names: tuple[str, ...] = ()
    within: "Offer | None" = None
    """The plugin that a skill belongs to."""
    group: str = ""
    """What tells a skill from others of its name: its plugin, or the folder that it is in."""
    is_listed: bool = True
    """False for what is only installed when it is asked for by name."""
    original: str = ""
    is_off: bool = False
    known_commit: str = ""
    left_out: tuple[str, ...] = ()
    """The registry's folders and files that a plugin was fetched without."""

    @classmethod
    def of(cls, name: str, locked: LockEntry, registry: Source, home: Source) -> "Offer":
        """What the lock says of an offer. It has neither contents nor files."""
        left_out = locked.other.get(LEFT_OUT, [])
        return cls(
            name,
            SkillHeader(),
            safe_folder(locked.path),
            registry,
            home,
            None,
            plugin=locked.plugin,
            declares=plugin.fields(locked.declares.encode()),
            original=locked.original,
            left_out=tuple(as_list(left_out) if is_flat(left_out) else ()),
        )

    @property
    def commit(self) -> str:
        """The commit that its files are from. Empty if its registry is not git."""
        if self.contents:
            return self.contents.commit
        return self.known_commit

    @property
    def spec(self) -> str:
        """The name that leaves no doubt."""
        return f"{self.group}:{self.name}" if self.group else self.name

    @property
    def main_file(self) -> str:
        return plugin.main_file(self.files) or skill.FILE

    @cached_property
    def tree(self) -> str:
        """The id that the lock records for its files."""
        return trees.tree_id(self.files)

    @cached_property
    def own_header(self) -> SkillHeader:
        """What its own main file says, whatever the registry does."""
        return plugin.header(self.main_file, self.files[self.main_file].read())

    def named(self, name: str) -> "Offer":
        """The offer under another name. That goes into its header too, as agents go by it."""
        old = self.own_header.name or self.name
        return replace(self, name=name, original=old, files=renamed(self.files, old, name))

    def switched_off(self) -> "Offer":
        """The offer with its hooks and servers set aside, if it has any."""
        files = autorun.switched_off(self.files)
        if files == self.files:
            return self
        return replace(self, files=files, is_off=True)

    def like(self, name: str, locked: LockEntry) -> "Offer":
        """The offer, renamed and switched off as the installed version is."""
        named = self.named(name) if locked.original else replace(self, name=name)
        return named.switched_off() if locked.switched_off else named

    def lock_entry(self, pin: str = "") -> LockEntry:
        """What the lock records of this offer, once it has its files."""
        registry = self.registry
        home = self.home
        added = self.header.requires.without(self.own_header.requires).as_fields()
        hidden = sorted({found.digest for found in trust.hidden_text(self.files)})
        other = {"requires": added, trust.ACCEPTED: hidden, LEFT_OUT: list(self.left_out)}
        return LockEntry(
            source=registry.label,
            version=self.header.version,
            commit=self.commit,
            tree=self.tree,
            ref=pin,
            type="" if self.commit else home.type,
            via="" if home.url == registry.url else registry.url,
            follows=registry.ref,
            url=home.url,
            path=self.path or ".",
            other={key: value for key, value in other.items() if value},
            switched_off=self.is_off,
            original=self.original,
            plugin=self.plugin,
            declares=json.dumps(self.declares) if self.declares else "",
        )


@dataclass
class Listing:
    """All that one registry offers."""

    offers: list[Offer] = field(default_factory=list)
    """Of several with one name, the one that the bare name means comes first."""
    broken: dict[str, BrainError] = field(default_factory=dict)
    """By folded name."""
    pointers: list[Plugin] = field(default_factory=list)
    """Plugins in other repositories, which are fetched only when they may matter."""
    goes_by_name: bool = False
    """Whether a manifest says which skill is which, wherever their files move."""

    def named(self, name: str) -> list[Offer]:
        return self._by_name.get(fold(name), [])

    @cached_property
    def _by_name(self) -> dict[str, list[Offer]]:
        found: dict[str, list[Offer]] = {}
        for offer in self.offers:
            found.setdefault(fold(offer.name), []).append(offer)
        return found


def renamed(files: Files, old: str, new: str) -> Files:
    """A skill's files with another name in their headers."""
    result = dict(files)
    for path in plugin.MAIN_FILES:
        if path in files:
            file = files[path]
            result[path] = File.of(file.mode, plugin.renamed(path, file.read(), old, new))
    return result


def safe_folder(path: str) -> str:
    """A path from a registry as a folder inside it; empty for its root."""
    parts = [part for part in path.strip().split("/") if part not in ("", ".")]
    if re.match(r"[/\\~]|[A-Za-z]:", path.strip()):
        raise BrainError(f"{path!r} is not a safe path", TELL_OWNER)
    return check_path("/".join(parts)) if parts else ""
