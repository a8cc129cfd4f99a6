"""`doctor --fix`: the repairs that need no judgement."""

import posixpath
from contextlib import suppress

from brain_git.agents import settings
from brain_git.audit import doctor_clone
from brain_git.audit.doctor_skills import SkillChecks
from brain_git.clone import hooks, machine_file, managers, merge_driver
from brain_git.errors import FormatError
from brain_git.formats import frontmatter, listing, lock
from brain_git.formats.trailers import Record
from brain_git.rules import conventions
from brain_git.skills import agents
from brain_git.store.agents import AGENTS
from brain_git.store.change import Change, Result
from brain_git.store.view import View
from brain_git.write.workspace import Workspace


def fix(workspace: Workspace) -> Result:
    """Repair what needs no judgement: the files in one commit, then this clone's set-up."""
    result = workspace.write(_repairs, reindex=True)
    result.notes.extend(machine_file.settle(workspace))
    view = workspace.view()
    if not workspace.options.dry_run and doctor_clone.needs_tools(view):
        if hooks.problem(view.repo, view.layout):
            result.notes.extend(hooks.install(view.repo, view.layout))
        result.notes.extend(merge_driver.install(view.repo))
    return result


def _repairs(view: View) -> Change:
    """Every repair of files as one change. Each repair returns its lines of the message."""
    view.require_brain()
    change = Change("doctor --fix", record=Record("doctor"))
    done = []
    for repair in (_undot, _add_indexes, _mend_links, _join_manager, _renew_agents):
        done += repair(view.after(change), change)
    change.body = "\n".join(done)
    return change


def _undot(view: View, change: Change) -> list[str]:
    """Rename each dotted index file to its plain name, where that is free."""
    done = []
    for path, plain in conventions.dotted(view).items():
        entry = None if view.snapshot.exists(plain) else view.snapshot.entry(path)
        if entry:
            change.write(plain, view.snapshot.read(path) or b"", mode=entry.mode)
            change.delete(path)
            done.append(f"Rename {path} to {posixpath.basename(plain)}.")
    return done


def _add_indexes(view: View, change: Change) -> list[str]:
    """Give each wiki folder without an index an empty one. The commit fills in its list."""
    layout = view.layout
    done = []
    for folder in conventions.unindexed_folders(view):
        if folder == layout.skill_configs:
            change.write(layout.lock, lock.render(lock.Lock()))
        elif posixpath.dirname(folder) == layout.wiki:
            heading = listing.escape(posixpath.basename(folder))
            text = f"{frontmatter.render({'type': 'index'})}\n# {heading}\n"
            change.write(layout.index_of(folder), text)
        else:
            continue
        done.append(f"Add an index to {folder}.")
    return done


def _mend_links(view: View, change: Change) -> list[str]:
    """Remove dangling links to skills, and add those that an agent lacks."""
    checks = SkillChecks(view)
    done = []
    # An unreadable lock stops only this repair, and the examination afterwards names it.
    with suppress(FormatError):
        for place in checks.spare_links():
            view.snapshot.read(place)  # A write may delete only what it has read.
            change.delete(place)
            done.append(f"Remove the dangling link {place}.")
        for name in checks.unlinked():
            agents.link(checks.inventory, change, name, checks.inventory.files(name))
            done.append(f"Link {name} for every agent.")
    return done


def _join_manager(view: View, change: Change) -> list[str]:
    """Add our check to the settings of the project's hook manager, if git does not run it yet."""
    if not doctor_clone.needs_tools(view) or not hooks.problem(view.repo, view.layout):
        return []
    joined = managers.join(view)
    change.include(joined)
    return [f"Run the brain's check from {path}." for path in joined.edits]


def _renew_agents(view: View, change: Change) -> list[str]:
    """Bring the agents' hooks that an earlier release wrote to today's form."""
    done = []
    for agent in AGENTS.values():
        with suppress(FormatError):  # The examination afterwards names unreadable settings.
            if settings.has_hooks(view, agent) and settings.has_outdated_hooks(view, agent):
                change.include(settings.add_hooks(view, agent))
                done.append(f"Renew the hooks of {agent.title}.")
    return done
