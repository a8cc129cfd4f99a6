"""A personal brain in an Obsidian vault, where every note is a page where it is."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from brain_git.formats.vault import FORMATS, Vault
from brain_git.git.entries import within
from brain_git.git.snapshot import Snapshot
from brain_git.store.layout.base import Layout
from brain_git.store.layout.names import CLAUDE_SKILLS, Role, is_hidden, is_markdown
from brain_git.store.layout.personal import PersonalLayout
from brain_git.store.layout.rules import VAULT

_DIARY_ENTRY = re.compile(r"/\d{4}/\d{4}-\d\d-\d\d-[^/]+")


@dataclass(frozen=True)
class VaultLayout(PersonalLayout):
    obsidian: Vault = field(kw_only=True)
    """Obsidian's own settings."""

    rules = VAULT
    unlisted_suffixes = (".base", ".canvas", ".md")

    def skills_folder(self, snapshot: Snapshot) -> str:
        """The brain's `skills/` only if that is known to hold skills, since it may hold notes."""
        folder = self.path("skills")
        return folder if self.named_skills_folder == folder else CLAUDE_SKILLS

    @cached_property
    def folders(self) -> tuple[str, ...]:
        if not self.obsidian.folder:
            return (".",)
        return (*self.laid_out, self.obsidian.folder)

    @property
    def freeform_folders(self) -> tuple[str, ...]:
        return self.folders

    @property
    def names_at_root(self) -> frozenset[str] | None:
        return None

    def holds(self, path: str) -> bool:
        """Whether a file is in git brain's folders, or is one that Obsidian opens."""
        if within(path, self.laid_out):
            return True
        return self._is_in_vault(path) and path.lower().endswith(FORMATS)

    def is_foreign(self, path: str) -> bool:
        """Whether a file is not the brain's. A vault shares its folder with settings and code."""
        return not self.holds(path)

    def lists(self, path: str) -> bool:
        return self._is_in_vault(path) or super().lists(path)

    @property
    def reads_in_place(self) -> bool:
        return True

    def is_note(self, path: str) -> bool:
        return not self._is_laid_out(path) and self.is_page(path)

    @property
    def link_root(self) -> str:
        return self.obsidian.folder

    def from_link_root(self, path: str) -> str | None:
        return self.obsidian.inside(path)

    @property
    def daily_notes(self) -> str:
        return self.obsidian.daily_notes

    @property
    def keeps_line_breaks(self) -> bool:
        return not self.obsidian.strict_line_breaks

    def is_template(self, path: str) -> bool:
        return self.obsidian.is_template(path)

    def is_excluded(self, path: str) -> bool:
        return self.obsidian.is_excluded(path)

    def is_private(self, path: str) -> bool:
        return self.obsidian.is_private(path)

    def with_excluded_notes(self) -> Layout:
        return replace(self, obsidian=self.obsidian._replace(excluded=()))

    @property
    def editor_folders(self) -> tuple[str, ...]:
        return (self.obsidian.folder,)

    @property
    def unreadable_settings(self) -> tuple[str, ...]:
        return self.obsidian.broken

    def require_readable_settings(self) -> None:
        self.obsidian.require_readable()

    def bare(self) -> Layout:
        return PersonalLayout(self.root, redirected=self.redirected, reach=self.reach)

    @property
    def key(self) -> tuple[object, ...]:
        return (*super().key, self.obsidian)

    def _is_laid_out(self, path: str) -> bool:
        """Whether a file is one of ours, and not a template or a daily note in our folders."""
        if not within(path, self.laid_out):
            return False
        if within(path, [self.diary]) and (self._shares_diary or self.is_excluded(path)):
            return bool(_DIARY_ENTRY.fullmatch(path.removeprefix(self.diary)))
        return not self.is_template(path)

    @cached_property
    def _shares_diary(self) -> bool:
        """Whether the vault's owner keeps notes of their own in the diary's folder."""
        return self.diary_name != "diary" or within(self.daily_notes, [self.diary])

    def _pillar(self, name: str) -> str:
        return name.lower()

    def _role_in_place(self, path: str) -> Role:
        """A note is a page, unless it is a template or is excluded."""
        if not self._is_in_vault(path):
            return super()._role_in_place(path)
        if not is_markdown(path) or self.is_template(path) or self.is_excluded(path):
            return "asset"
        return "page"

    def _is_in_vault(self, path: str) -> bool:
        """Whether Obsidian shows a file, and it is neither a document nor kept for agents."""
        inside = self.obsidian.inside(path)
        if inside is None or is_hidden(inside):
            return False
        return not self._is_in_documents(path) and not self.is_machinery(path)
