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

    @cached_property
    def installed(self) -> list[Installed]:
        """The plugins that apply here, enabled or not."""
        found = []
        for plugin_id, records in table(self.record_file, INSTALLED).items():
            if isinstance(records, list):
                found += [Installed(plugin_id, each) for each in records if self._applies(each)]
        return found

    def is_enabled(self, plugin: Installed) -> bool:
        return bool(self._enabled.get(plugin.id))

    def marketplace(self, plugin: Installed) -> dict[str, Any]:
        """Where a plugin's marketplace is: a `repo`, a `url` or a `path`, and maybe a `ref`."""
        known = table(self.record_file.with_name("known_marketplaces.json"), plugin.marketplace)
        source = known.get("source")
        return source if isinstance(source, dict) else {}

    def override(self, skill: str) -> str:
        """How the settings have a skill listed: `on`, `name-only`, `off` or the like."""
        return str(self._overrides.get(skill, "on"))

    def why_unloaded(self, manifest: SkillHeader, *, is_in_project: bool) -> tuple[str, str] | None:
        """What keeps Claude Code from loading a plugin in a skills folder, with a hint."""
        flaw = _flaw(manifest)
        if flaw:
            return flaw, "mend .claude-plugin/plugin.json; `claude plugin validate` checks it"
        plugin_id = f"{manifest.name}@skills-dir"
        if self._enabled.get(plugin_id, manifest.fields.get("defaultEnabled")) is False:
            return "its settings disable it", f"run `claude plugin enable {plugin_id}`"
        for needed in _dependencies(manifest):
            if not self._has(needed):
                return f"it depends on the plugin {needed}", "install that plugin too"
        if is_in_project and not self._is_trusted:
            return "this folder is not trusted yet", "start `claude` here, and trust the folder"
        return None

    def _has(self, name: str) -> bool:
        """Whether a plugin is installed, or lies in a skills folder."""
        folders = [file.with_name("skills") / name for file in self.settings_files.values()]
        return any(each.name == name for each in self.installed) or any(map(Path.is_dir, folders))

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
        for folder in (top, *top.parents, self._project.common_dir.parent):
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
        for path in paths(manifest, key):
            if path != "." and not path.startswith("./"):
                return f"its manifest's {key} must start with ./"
            if key == "agents" and not path.endswith(".md"):
                return "its manifest's agents must be .md files"
    return ""


def paths(manifest: SkillHeader, key: str) -> list[str]:
    """The paths under a key of a manifest, which has one or a list."""
    value = manifest.fields.get(key)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def _dependencies(manifest: SkillHeader) -> list[str]:
    """The names of the plugins that a manifest depends on."""
    listed = manifest.fields.get("dependencies")
    if not isinstance(listed, list):
        return []
    specs = [each.get("name") if isinstance(each, dict) else each for each in listed]
    return [spec.partition("@")[0] for spec in specs if isinstance(spec, str)]


def table(file: Path, key: str) -> dict[str, Any]:
    """The object under a key of a JSON file. Empty if there is none."""
    if not file.is_file():
        return {}
    with errors_in(shown(file)):
        data = jsonc.load(decode(file.read_bytes()).strip() or "{}")
    if isinstance(data, dict) and isinstance(data.get(key), dict):
        return dict(data[key])
    return {}
