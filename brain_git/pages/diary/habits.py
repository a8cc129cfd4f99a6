"""How a vault's owner keeps daily notes and tasks, by the settings of Obsidian's plugins."""

import json
import posixpath
import re
from datetime import date, datetime
from typing import Any, NamedTuple

from brain_git.errors import FormatError
from brain_git.formats import moment
from brain_git.formats.vault import SETTINGS
from brain_git.formats.yaml_read import as_text
from brain_git.store.view import View

_DAY = "YYYY-MM-DD"
_PLACEHOLDER = r"(?i)\{\{\s*(title|date|time)\s*(?::([^{}]*))?\}\}"
_STATES = {"DONE": "done", "CANCELLED": "dropped", "NON_TASK": ""}


class DailyNotes(NamedTuple):
    """Paths are from the top of the repository."""

    folder: str
    form: str
    """A note's name in Moment's format. It may have folders in it."""
    template: str
    """As a link would name it. Empty if there is none."""

    def path(self, day: date) -> str:
        """Where the note of a day is, or would be."""
        name = moment.spell(datetime(day.year, day.month, day.day), self.form)
        return posixpath.join(self.folder, f"{name.strip('/').removesuffix('.md')}.md")

    def day(self, path: str) -> date | None:
        """The day that a file is the note of, if any."""
        inside = posixpath.relpath(path, self.folder or ".")
        return moment.day_in(inside.removesuffix(".md"), self.form.strip("/"))

    def filled(self, template: str, time: datetime) -> str:
        """A template with its `{{title}}`, `{{date}}` and `{{time}}` filled in."""
        name = posixpath.basename(self.form)
        defaults = {"title": name, "date": name, "time": "HH:mm"}

        def value(placeholder: re.Match[str]) -> str:
            form = placeholder[2] or defaults[placeholder[1].lower()]
            return moment.spell(time, form.strip())

        return re.sub(_PLACEHOLDER, value, template)


class TaskStyle(NamedTuple):
    """The settings of the Tasks plugin."""

    closed: dict[str, str]
    """The state of each mark that is not open: `done`, `dropped`, or empty for no task at all."""
    required_word: str
    """What a checkbox must say to be seen by the plugin, such as `#task`."""
    uses_fields: bool
    """Whether it writes `[due:: DAY]` in place of `📅 DAY`."""


PLAIN_TASKS = TaskStyle({"x": "done", "X": "done", "-": "dropped"}, "", uses_fields=False)


def daily_notes(view: View) -> DailyNotes | None:
    """The settings of Periodic Notes or else of Daily notes. None if neither is set up and on."""
    if not view.layout.rules.has_tasks_in_notes:
        return None
    periodic = _object(_settings(view, "plugins/periodic-notes/data")).get("daily")
    if _object(periodic).get("enabled") and _is_on(view, "community-plugins", "periodic-notes"):
        settings = periodic
    elif _is_on(view, "core-plugins", "daily-notes"):
        settings = _settings(view, "daily-notes")
    else:
        return None
    if not isinstance(settings, dict):
        return None
    inside = as_text(settings.get("folder")).strip().removeprefix("./").strip("/")
    return DailyNotes(
        folder=posixpath.join(view.layout.link_root, inside).rstrip("/"),
        form=as_text(settings.get("format")).strip() or _DAY,
        template=as_text(settings.get("template")).strip(),
    )


def task_style(view: View) -> TaskStyle:
    """The settings of the Tasks plugin, or its defaults."""
    settings = _object(_settings(view, "plugins/obsidian-tasks-plugin/data"))
    closed = dict(PLAIN_TASKS.closed)
    statuses = _object(settings.get("statusSettings")).get("customStatuses")
    if isinstance(statuses, list):
        for status in map(_object, statuses):
            kind = as_text(status.get("type"))
            mark = as_text(status.get("symbol"))
            if kind in _STATES:
                closed[mark] = _STATES[kind]
            elif kind:
                closed.pop(mark, None)
    required_word = as_text(settings.get("globalFilter")).strip()
    return TaskStyle(closed, required_word, settings.get("taskFormat") == "dataview")


def _is_on(view: View, plugins: str, name: str) -> bool:
    """Whether the settings file `plugins` turns this plugin on. With no such file, it is on."""
    listed = _settings(view, plugins)
    if isinstance(listed, list):
        return name in listed
    return _object(listed).get(name) is not False


def _settings(view: View, name: str) -> Any:
    """The JSON of one file in `.obsidian/`. None if there is no such file."""
    path = posixpath.join(view.layout.link_root, SETTINGS, f"{name}.json")
    data = view.snapshot.read(path)
    try:
        return json.loads(data) if data else None
    except (ValueError, RecursionError):
        hint = "mend it, or save that setting again in Obsidian"
        raise FormatError("it is not JSON", hint, path=path) from None


def _object(value: Any) -> dict[str, Any]:
    """A JSON value if it is an object, and else an empty one."""
    return value if isinstance(value, dict) else {}
