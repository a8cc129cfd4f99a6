"""Taking an adopted plugin out of Claude Code's records, in the write that installs it."""

from pathlib import Path

from brain_git.errors import FormatError
from brain_git.formats import jsonc
from brain_git.formats.text import fold
from brain_git.skills import claude_plugins
from brain_git.skills.claude_plugins import ENABLED, INSTALLED, ClaudePlugins, Installed
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.skills.step import Step
from brain_git.store.change import Change, Owner


def adoptable(inventory: Inventory) -> dict[str, Installed]:
    """The plugins of `claude plugin` that this brain may take over, by folded name.

    For the global brain those are the user's, and for a project its own.
    """
    scopes = ("user",) if inventory.is_user_wide else ("project", "local")
    installed = ClaudePlugins.of(inventory).installed
    return {fold(each.name): each for each in installed if each.scope in scopes}


def release(inventory: Inventory, change: Change, steps: list[Step]) -> None:
    """Take the adopted plugins out of Claude Code's records.

    One that stays there and shares its name with a plugin of the steps gets a note.
    """
    plugins = {fold(step.name): step for step in steps if plugin.MANIFEST in step.files}
    if not plugins:
        return
    claude = ClaudePlugins.of(inventory)
    try:
        installed = claude.installed
    except FormatError:
        return  # `doctor` reports it. Nothing can have been adopted from there.
    adoptable_by_name = adoptable(inventory)
    for found in installed:
        step = plugins.get(fold(found.name))
        if not step:
            continue
        if step.action == "adopted" and found == adoptable_by_name.get(fold(found.name)):
            change.moves.unset(claude.record_file, [INSTALLED, found.id], [found.record])
            _forget_setting(inventory, change, claude.settings_files[found.scope], found)
            change.notes.append(f"{found.id} is no longer installed by `claude plugin`")
            change.notes += _obstacle_notes(claude, found, step)
        else:
            change.notes.append(rival_note(found))


def _obstacle_notes(claude: ClaudePlugins, found: Installed, step: Step) -> list[str]:
    """A note if Claude Code will not load an adopted plugin from its new place."""
    manifest = plugin.header(plugin.MANIFEST, step.files[plugin.MANIFEST].read())
    obstacle = claude.why_unloaded(manifest, is_in_project=found.scope != "user")
    if not obstacle:
        return []
    return [f"Claude Code does not load {step.name}: {obstacle.problem}; {obstacle.hint}"]


def _forget_setting(inventory: Inventory, change: Change, file: Path, found: Installed) -> None:
    """Take a plugin out of `enabledPlugins` in a settings file.

    The edit joins the commit if the file is the project's and has no uncommitted changes.
    Otherwise it is only made on disk.
    """
    enabled = claude_plugins.table(file, ENABLED)
    if found.id not in enabled:
        return
    keys = [ENABLED, found.id]
    value = enabled[found.id]
    view = inventory.view
    if found.scope == "project" and not file.is_symlink():
        path = file.relative_to(view.repo.top).as_posix()
        if inventory.committed.view.text(path) == view.text(path):
            text = view.after(change).text(path) or ""
            change.write(path, jsonc.without(text, keys, value), Owner.USER)
            return
    change.moves.unset(file, keys, value)


def rival_note(found: Installed) -> str:
    """The note that a plugin of `claude plugin` hides any other of its name."""
    return (
        f"Claude Code loads no other plugin called {found.name} while it has {found.id}; "
        f"`{found.uninstall_command}` removes that"
    )
