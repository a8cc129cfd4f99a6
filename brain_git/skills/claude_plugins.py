"""Claude Code's own records: what `claude plugin` installed, and what its settings switch off."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from brain_git.errors import errors_in
from brain_git.formats import jsonc
from brain_git.formats.skill import SkillHeader
from brain_git.formats.text import decode
from brain_git.git.repository import Repository
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.user_folders import shown
from brain_git.store.agents import CLAUDE_CODE

ENABLED = "enabledPlugins"
INSTALLED = "plugins"


class Installed(NamedTuple):
    """One plugin that `claude plugin install` has put on this machine."""

    id: str
    """`NAME@MARKETPLACE`."""
    record: dict[str, Any]

    @property
    def name(self) -> str:
        return self.id.rpartition("@")[0]

    @property
    def marketplace(self) -> str:
        return self.id.rpartition("@")[2]

    @property
    def scope(self) -> str:
        """`user`, `project`, `local` or `managed`."""
        return str(self.record.get("scope", "user"))

    @property
    def folder(self) -> Path:
        return Path(self.record["installPath"])

    @property
    def uninstall_command(self) -> str:
        command = f"claude plugin uninstall {self.id}"
        return command if self.scope == "user" else f"{command} --scope {self.scope}"


class Obstacle(NamedTuple):
    """Why Claude Code does not load a plugin, and how to mend that."""

    problem: str
    hint: str


class ClaudePlugins:
    """The records as Claude Code reads them in a project, or outside any if there is none."""

    def __init__(self, project: Repository | None) -> None:
        self._project = project
        self.record_file = CLAUDE_CODE.at_home(".claude/plugins/installed_plugins.json")
        self.settings_files = {"user": CLAUDE_CODE.at_home(".claude/settings.json")}
        """By scope. A later one overrides an earlier one."""
        if project:
            self.settings_files["project"] = project.top / ".claude/settings.json"
            self.settings_files["local"] = project.top / ".claude/settings.local.json"

    @classmethod
    def of(cls, inventory: Inventory) -> "ClaudePlugins":
        """The records that apply where this brain's skills are loaded."""
        return cls(None if inventory.is_user_wide else inventory.view.repo)

    @cached_property
    def installed(self) -> list[Installed]:
        """The plugins that apply here, enabled or not."""
        found = []
        for plugin_id, records in table(self.record_file, INSTALLED).items():
            if isinstance(records, list):
                found += [Installed(plugin_id, each) for each in records if self._applies(each)]
        return found

    def is_enabled(self, found: Installed) -> bool:
        return bool(self._enabled.get(found.id))

    def marketplace(self, found: Installed) -> dict[str, Any]:
        """Where a plugin's marketplace is: a `repo`, a `url` or a `path`, and maybe a `ref`."""
        known = table(self.record_file.with_name("known_marketplaces.json"), found.marketplace)
        source = known.get("source")
        return source if isinstance(source, dict) else {}

    def override(self, skill: str) -> str:
        """How the settings have a skill listed: `on`, `name-only`, `off` or the like."""
        return str(self._overrides.get(skill, "on"))

    def why_unloaded(self, manifest: SkillHeader, *, is_in_project: bool) -> Obstacle | None:
        """What keeps Claude Code from loading a plugin in a skills folder, with a hint."""
        flaw = _flaw(manifest)
        if flaw:
            return Obstacle(flaw, f"mend {plugin.MANIFEST}; `claude plugin validate` checks it")
        plugin_id = f"{manifest.name}@skills-dir"
        if self._enabled.get(plugin_id, manifest.fields.get("defaultEnabled")) is False:
            return Obstacle("its settings disable it", f"run `claude plugin enable {plugin_id}`")
        for needed in _dependencies(manifest):
            if not self._has_plugin(needed):
                return Obstacle(f"it depends on the plugin {needed}", "install that plugin too")
        if is_in_project and not self._is_trusted:
            hint = "start `claude` here, and trust the folder"
            return Obstacle("this folder is not trusted yet", hint)
        return None

    def _has_plugin(self, name: str) -> bool:
        """Whether a plugin is installed, or lies in a skills folder."""
        if any(each.name == name for each in self.installed):
            return True
        skills_folders = [file.with_name("skills") for file in self.settings_files.values()]
        return any((folder / name).is_dir() for folder in skills_folders)

    def _applies(self, record: Any) -> bool:
        """Whether a record is for all projects, or for this one."""
        if not isinstance(record, dict) or not isinstance(record.get("installPath"), str):
            return False
        path = record.get("projectPath")
        if not path:
            return True
        return self._project is not None and Path(str(path)).resolve() == self._project.top

    @cached_property
    def _is_trusted(self) -> bool:
        """Whether the user has trusted the project. True if Claude Code has never run here."""
        file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json").expanduser()
        if not self._project or not file.is_file():
            return True
        projects = table(file, "projects")
        top = self._project.top
        main_work_tree = self._project.common_dir.parent
        for folder in (top, *top.parents, main_work_tree):
            state = projects.get(folder.as_posix())
            if isinstance(state, dict) and state.get("hasTrustDialogAccepted"):
                return True
        return False

    @cached_property
    def _enabled(self) -> dict[str, Any]:
        return self._setting(ENABLED)

    @cached_property
    def _overrides(self) -> dict[str, Any]:
        return self._setting("skillOverrides")

    def _setting(self, key: str) -> dict[str, Any]:
        """One table of the settings, merged over all scopes."""
        merged: dict[str, Any] = {}
        for file in self.settings_files.values():
            merged |= table(file, key)
        return merged


def _flaw(manifest: SkillHeader) -> str:
    """What makes Claude Code reject a manifest. Empty if nothing is known to."""
    fields = manifest.fields
    if manifest.error:
        return "its manifest is not JSON"
    if not manifest.name or " " in manifest.name:
        return "its manifest needs a name without spaces"
    if not isinstance(fields.get("version", ""), str):
        return "its manifest's version is not a string"
    for key in ("skills", "commands", "agents"):
        for path in plugin.places(fields, key):
            if path != "." and not path.startswith("./"):
                return f"its manifest's {key} must start with ./"
            if key == "agents" and not path.endswith(".md"):
                return "its manifest's agents must be .md files"
    return ""


def _dependencies(manifest: SkillHeader) -> list[str]:
    """The names of the plugins that a manifest depends on."""
    listed = manifest.fields.get("dependencies")
    if not isinstance(listed, list):
        return []
    names = []
    for item in listed:
        spec = item.get("name") if isinstance(item, dict) else item
        if isinstance(spec, str):
            names.append(spec.partition("@")[0])
    return names


def table(file: Path, key: str) -> dict[str, Any]:
    """The object under a key of a JSON file. Empty if there is none."""
    if not file.is_file():
        return {}
    with errors_in(shown(file)):
        data = jsonc.load(decode(file.read_bytes()).strip() or "{}")
    if isinstance(data, dict) and isinstance(data.get(key), dict):
        return dict(data[key])
    return {}
