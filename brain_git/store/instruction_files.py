"""Which instruction files an agent loads, and where a block can go without hiding one.

Some agents read the first of several names that they find. A new `CLAUDE.md` keeps Claude Code from
every `AGENTS.md`, and a new `AGENTS.md` keeps OpenCode from `CLAUDE.md`.
"""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from brain_git.errors import BrainError
from brain_git.formats.markdown import Block
from brain_git.formats.text import clean
from brain_git.git import log
from brain_git.store import settings_files
from brain_git.store.agents import AGENTS, CLAUDE_CODE, Agent
from brain_git.store.change import Change
from brain_git.store.user_files import AGENTS_MD, CLAUDE_MD, put_block, real_path
from brain_git.store.view import View, at_each, committed

BLOCK = Block("<!-- BEGIN brain.md -->", "<!-- END brain.md -->")
POINTER = Block("<!-- BRAINBLAST:REPORT:START -->", "<!-- BRAINBLAST:REPORT:END -->")
IMPORT = f"@{AGENTS_MD}"
"""Earlier releases began a new `CLAUDE.md` with this line."""
_PERSONAL = "CLAUDE.local.md"


def file_for(view: View, agent: Agent) -> str:
    """The file for an agent's block: its own, unless a new one would hide what it reads now."""
    own = agent.project.instructions or AGENTS_MD
    if view.snapshot.exists(own):
        return own
    read_now = {posixpath.basename(path) for path in _fallen_back_on(view, agent)}
    if agent is CLAUDE_CODE:
        return AGENTS_MD if read_now else own
    if CLAUDE_MD in read_now and file_for(view, CLAUDE_CODE) == CLAUDE_MD:
        return CLAUDE_MD
    return own


def pointer_files(view: View) -> list[str]:
    """The files that point to a research report: Claude Code's, and any that other agents have."""
    paths = [file_for(view, CLAUDE_CODE)]
    for agent in AGENTS.values():
        for path in (file_for(view, agent), agent.override):
            if path and text_of(view, path):
                paths.append(path)
    return list(dict.fromkeys(real_path(view, path) for path in paths))


def put_pointer(view: View, change: Change, body: str) -> None:
    """Point the agents to a research report."""
    pointer = Change()
    for path in pointer_files(view):
        put_block(view, pointer, path, POINTER, body)
    pointer.include(keep_loaded(view.after(pointer), []))
    change.include(pointer)


def hidden(view: View, agent: Agent, *, is_in_use: bool) -> list[str]:
    """The team's files that an agent does not load, because of a file that we made.

    Those that were written after ours count only for an agent in use.
    """
    found: list[str] = []
    for name in _names(agent)[:-1]:  # The agent's last choice hides no other.
        if not view.snapshot.exists(name):
            continue
        is_new = not committed(view).snapshot.exists(name)
        if (is_in_use or is_new) and _is_ours(view, name):
            found += _behind(view, agent, name)
            continue
        arrival = _arrival(view, name)
        if arrival:
            then = view.earlier(arrival)
            found += filter(view.snapshot.exists, _behind(then, agent, name))
    return [path for path in dict.fromkeys(found) if not _is_named(view, agent, path)]


def keep_loaded(view: View, in_use: Sequence[Agent]) -> Change:
    """List the files that ours would hide in the settings of each agent that has such a list."""
    change = Change()
    for agent in AGENTS.values():
        if not agent.listing_key:
            continue
        paths = hidden(view, agent, is_in_use=agent in in_use)
        names = sorted({posixpath.basename(path) for path in paths})
        if names:
            add = partial(_add_names, agent.listing_key, names)
            change.include(settings_files.edit(view, agent.project.mcp, add))
    return change


def unlist(view: View, agent: Agent) -> Change:
    """Take out what `keep_loaded` listed, once the file of ours that called for it is gone."""
    own = _names(agent)[0]
    key = agent.listing_key
    if not key or view.snapshot.exists(own):
        return Change()
    arrival = _arrival(view, own)
    if not arrival:
        return Change()
    ours = set(agent.fallbacks).intersection(_listed(view, agent))
    for before in at_each(view, arrival.parents):
        ours.difference_update(_listed(before, agent))
    if not ours:
        return Change()

    def remove(settings: settings_files.Data) -> None:
        settings[key] = [name for name in settings[key] if str(name) not in ours]
        if not settings[key]:
            del settings[key]

    return settings_files.edit(view, agent.project.mcp, remove)


def is_replaceable(view: View) -> bool:
    """Whether `CLAUDE.md` holds nothing but our blocks, and hides files from Claude Code."""
    return _is_ours(view, CLAUDE_MD) and bool(hidden(view, CLAUDE_CODE, is_in_use=True))


def has_only_claude_md(view: View) -> bool:
    """Whether the team's rules at the top are in `CLAUDE.md`, with no `AGENTS.md` of theirs."""
    return _first(view, AGENTS["pi"], "", [AGENTS_MD, CLAUDE_MD]) == [CLAUDE_MD]


def skips_agents_md(view: View) -> bool:
    """Whether a file of this user's alone keeps Claude Code from reading `AGENTS.md`."""
    personal = Path.home() / (CLAUDE_CODE.user.instructions or "")
    above = [file for file in _above(view, CLAUDE_CODE, CLAUDE_MD) if file != personal]
    return bool(above) or view.snapshot.exists(_PERSONAL)


def text_of(view: View, path: str) -> str:
    """What an agent would read in a file; nothing if it is missing or cannot be read."""
    try:
        return view.text(real_path(view, path)) or ""
    except BrainError:
        return ""


def _listed(view: View, agent: Agent) -> list[str]:
    """The further instruction files that an agent's settings tell it to read."""
    if not agent.listing_key:
        return []
    listed = settings_files.read(view, agent.project.mcp or "").get(agent.listing_key)
    return list(map(str, listed)) if isinstance(listed, list) else []


def _add_names(key: str, names: list[str], settings: settings_files.Data) -> None:
    settings[key] = settings.get(key, []) + names


def _names(agent: Agent) -> list[str]:
    """The names of the instruction files that an agent looks for, in its order."""
    return [agent.project.instructions or AGENTS_MD, *agent.fallbacks]


def _behind(view: View, agent: Agent, name: str) -> list[str]:
    """The team's instruction files that this file at the top keeps an agent from loading."""
    names = _names(agent)
    later = names[names.index(name) + 1 :]
    return [path for path in _fallen_back_on(view, agent) if posixpath.basename(path) in later]


def _fallen_back_on(view: View, agent: Agent) -> list[str]:
    """The team's files that an agent would load in place of its own, if ours were not there."""
    if not agent.fallbacks:
        return []
    names = _names(agent)
    at_top = _first(view, agent, "", names)
    if at_top:
        names = names[: names.index(posixpath.basename(at_top[0])) + 1]
    if len(names) == 1:
        return []
    found = []
    for folder in _folders(view):
        found += _first(view, agent, folder, names)
    if agent is CLAUDE_CODE:  # It goes on looking above the repository.
        found += [file.as_posix() for file in _above(view, agent, AGENTS_MD)]
    return [path for path in dict.fromkeys(found) if posixpath.basename(path) != names[0]]


def _first(view: View, agent: Agent, folder: str, names: list[str]) -> list[str]:
    """The team's files in a folder that have the first of these names to be found there."""
    for name in names:
        places = [posixpath.join(folder, place) for place in _places(agent, name)]
        found = [path for path in filter(view.snapshot.exists, places) if not _is_ours(view, path)]
        if found:
            return found
    return []


def _places(agent: Agent, name: str) -> list[str]:
    """The paths from a folder at which an agent looks for a file of this name."""
    return [name, f"{agent.also_looks_in}/{name}"] if agent.also_looks_in else [name]


def _above(view: View, agent: Agent, name: str) -> list[Path]:
    """The files of this name that an agent would find in the folders above the repository."""
    files = []
    for folder in view.repo.top.parents:
        files += [folder / place for place in _places(agent, name)]
    return [file for file in files if file.is_file()]


def _folders(view: View) -> list[str]:
    """The top, and every folder that holds a file which git does not ignore, but for skills."""
    paths = view.snapshot.paths(ignored=False)
    skills = tuple(path.removesuffix("SKILL.md") for path in paths if path.endswith("/SKILL.md"))
    direct = {posixpath.dirname(path) for path in paths if not path.startswith(skills)}
    folders = direct | {""}
    for folder in direct:
        folders.update(str(parent) for parent in PurePosixPath(folder).parents)
    return sorted(folders - {"."})


def _is_named(view: View, agent: Agent, path: str) -> bool:
    """Whether an agent's settings, an import or a link lead it to a file that is else hidden."""
    own = _names(agent)[0]
    if {path, posixpath.basename(path)}.intersection(_listed(view, agent)):
        return True
    beside = posixpath.join(posixpath.dirname(path), own)
    if beside != own and view.snapshot.exists(beside):
        return True
    words = text_of(view, own).split()
    return agent is CLAUDE_CODE and (f"@{path}" in words or f"@./{path}" in words)


def _is_ours(view: View, path: str) -> bool:
    """Whether a file at the top is there only to hold our blocks."""
    if path not in (CLAUDE_MD, AGENTS_MD):
        return False
    rest = _beside_blocks(view.snapshot.read(path))
    if rest not in ("", IMPORT):
        return False
    if not committed(view).snapshot.exists(path):
        return rest == ""
    return _arrival(view, path) is not None  # A team may have made it just so.


def _beside_blocks(data: bytes | None) -> str | None:
    """A file's text without our blocks. None if it has none, or a damaged one."""
    text = (data or b"").decode(errors="replace")
    with suppress(BrainError):
        rest = POINTER.without(BLOCK.without(text))
        if rest != text:
            return clean(rest).strip()
    return None


def _arrival(view: View, path: str) -> log.Commit | None:
    """The commit in which git brain made a file. None if someone else made it."""
    commit = view.adding_commit(path)
    if not commit:
        return None
    first_text = view.earlier(commit).snapshot.read(path)
    return commit if _beside_blocks(first_text) in ("", IMPORT) else None
