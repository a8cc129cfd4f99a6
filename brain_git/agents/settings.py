"""Our hooks in each agent's settings, and the way to take them out again."""

import re
from functools import partial

from brain_git import bundled
from brain_git.errors import FormatError
from brain_git.formats.text import clean, in_style_of
from brain_git.store import settings_files
from brain_git.store.agents import Agent, Hook, Moment
from brain_git.store.change import Change
from brain_git.store.settings_files import Data
from brain_git.store.user_files import real_path
from brain_git.store.view import View

_IN_SH = "eval 'if ! hash git-brain 2>&-; then exit 0; fi'; "
"""Where the program is missing, this ends sh without a word. PowerShell has no `eval`."""
_IN_POWERSHELL = "; exit 0; trap { continue }"
"""PowerShell applies a trap to the whole line, and skips a missing command without a word."""
_OUR_COMMAND = re.compile(rf"(?:{re.escape(_IN_SH)})?git[ -]brain context\b")
_FIRST_COMMAND = "git brain context --hook"
_SH_ONLY_COMMAND = re.compile(r"(git-brain context [\w =-]+?) 2>/dev/null \|\| true")
"""What earlier releases stored in agents' settings. Only `_renewed` knows these two forms."""
_SCRIPT_MARK = "// Written by `git brain install-hooks`"
_SCRIPT_REVISION = "// Revision 3."
_START_SECONDS = 60
_SECONDS = 15
"""After these the agent goes on without the hook. The start may have to read every page."""
_FLAT_HEADER = {"version": 1}


def command(agent: Agent, moment: Moment, *, is_global: bool = False) -> str:
    """A hook's command. Any status but 0 can make an agent refuse the tool that it was to run."""
    call = agent.hook_call(moment)
    return _for_any_shell(f"{call} --global" if is_global else call)


def _for_any_shell(call: str) -> str:
    """A line for both sh and PowerShell that exits 0, and is silent without the program."""
    return _IN_SH + call + _IN_POWERSHELL


def _renewed(stored: str, usual: str) -> str:
    """Today's form of a stored command, with its flags. The very first form becomes `usual`."""
    if stored == _FIRST_COMMAND:
        return usual
    earlier = _SH_ONLY_COMMAND.fullmatch(stored)
    return _for_any_shell(earlier[1]) if earlier else stored


def add_hooks(view: View, agent: Agent) -> Change:
    """Give an agent each of our hooks that it lacks, and renew those that it has."""
    return settings_files.rewrite(view, agent.project.hooks, partial(with_hooks, agent))


def remove_hooks(view: View, agent: Agent) -> Change:
    """Take our hooks out of an agent's settings."""
    return settings_files.rewrite(view, agent.project.hooks, partial(without_hooks, agent))


def with_hooks(agent: Agent, path: str, text: str, *, is_global: bool = False) -> str:
    """The text of an agent's file of hooks, with ours. `is_global` says that it is the user's."""
    if agent.hook_file == "script":
        return _script(agent, path, text, is_global=is_global)

    def add(settings: Data) -> None:
        if agent.hook_file == "flat":
            for key, value in _FLAT_HEADER.items():
                settings.setdefault(key, value)
        for moment, hook in agent.hooks.items():
            listed = settings.setdefault("hooks", {}).setdefault(hook.event, [])
            _add_or_renew(listed, agent, moment, is_global=is_global)

    return settings_files.edited(path, text, add)


def _add_or_renew(listed: list[Data], agent: Agent, moment: Moment, *, is_global: bool) -> None:
    """Put our hook for a moment into its event's list, or bring up to date the one that it has."""
    hook = agent.hooks[moment]
    usual = command(agent, moment, is_global=is_global)
    ours = _our_entries(listed)
    for entry in ours:
        entry["command"] = _renewed(entry["command"], usual)
    for item in _items_lacking_tools(listed, hook):
        tools = f"{hook.matcher}|{item['matcher']}".split("|")
        item["matcher"] = "|".join(dict.fromkeys(tools))
    if not ours:
        listed.append(_new_item(agent, moment, usual))


def _items_lacking_tools(listed: list[Data], hook: Hook) -> list[Data]:
    """The items of an event's list that hold only our hook, and name too few tools for it."""
    needed = set(hook.matcher.split("|")) if hook.matcher else set()
    items = []
    for item in listed:
        is_ours_alone = bool(_entries(item)) and all(map(_is_ours, _entries(item)))
        matcher = item.get("matcher", "")
        is_list_of_tools = re.fullmatch(r"[\w|]+", matcher)
        if is_ours_alone and is_list_of_tools and not needed.issubset(matcher.split("|")):
            items.append(item)
    return items


def _new_item(agent: Agent, moment: Moment, line: str) -> Data:
    """Our hook for a moment, as an item of its event's list in the agent's settings."""
    seconds = _START_SECONDS if moment == "start" else _SECONDS
    timeout = seconds * agent.ticks_per_second
    entry = {"type": "command", "command": line, "timeout": timeout}
    item: Data = {}
    if agent.hooks[moment].matcher:
        item["matcher"] = agent.hooks[moment].matcher
    if agent.hook_file == "flat":
        return item | entry
    return item | {"hooks": [entry]}


def without_hooks(agent: Agent, path: str, text: str) -> str:
    """The text of an agent's file of hooks, without ours and any key that they leave empty."""
    if agent.hook_file == "script":
        return "" if _is_our_script(text) else text

    def remove(settings: Data) -> None:
        events = settings.get("hooks", {})
        hooked = [event for event, listed in _lists(events).items() if _our_entries(listed)]
        for event in hooked:
            events[event] = _without_ours(events[event])
            if not events[event]:
                del events[event]
        if hooked and not events:
            del settings["hooks"]
            if settings == _FLAT_HEADER:
                settings.clear()

    return settings_files.edited(path, text, remove)


def _lists(events: Data) -> dict[str, list[Data]]:
    """The list of hooks of each event. Gemini CLI keeps switches and lists of names beside them."""
    lists = {}
    for event, listed in events.items():
        if isinstance(listed, list) and all(isinstance(item, dict) for item in listed):
            lists[event] = listed
    return lists


def has_hooks(view: View, agent: Agent) -> bool:
    """Whether an agent's settings have any of our hooks."""
    return bool(remove_hooks(view, agent).edits)


def has_outdated_hooks(view: View, agent: Agent) -> bool:
    """Whether an agent that has our hooks lacks one, or has one in an earlier release's form."""
    path = agent.project.hooks or ""
    if agent.hook_file == "script":
        return _SCRIPT_REVISION not in (view.text(real_path(view, path)) or "")
    events = settings_files.read(view, path).get("hooks", {})
    for hook in agent.hooks.values():
        listed = events.get(hook.event, [])
        if not _our_entries(listed) or _items_lacking_tools(listed, hook):
            return True
    for listed in _lists(events).values():
        for entry in _our_entries(listed):
            if _renewed(entry["command"], usual="") != entry["command"]:
                return True
    return False


def _entries(item: Data) -> list[Data]:
    """The hooks in one item of an event's list: those that it groups, or the item itself."""
    return list(item.get("hooks", [item]))


def _our_entries(listed: list[Data]) -> list[Data]:
    """Our hooks in an event's list."""
    ours: list[Data] = []
    for item in listed:
        ours += filter(_is_ours, _entries(item))
    return ours


def _without_ours(listed: list[Data]) -> list[Data]:
    """An event's list without our hooks, and without the groups that held nothing else."""
    kept = []
    for item in listed:
        others = [entry for entry in _entries(item) if not _is_ours(entry)]
        if others == _entries(item):
            kept.append(item)
        elif others:
            kept.append(item | {"hooks": others})
    return kept


def _is_ours(entry: Data) -> bool:
    return bool(_OUR_COMMAND.match(str(entry.get("command", ""))))


def _script(agent: Agent, path: str, text: str, *, is_global: bool) -> str:
    """The script that serves as an agent's hooks. Raises if the file's `text` is not ours."""
    if text and not _is_our_script(text):
        raise FormatError("git brain did not write it", "give it another name", path=path)
    script = bundled.template(f"{agent.name}.js")
    if is_global:
        script = script.replace('"--hook",', '"--hook", "--global",')
    return in_style_of(text, script)


def _is_our_script(text: str) -> bool:
    return clean(text).startswith(_SCRIPT_MARK)
