"""`uninit`: take the program out of a repository, and leave the pages.

A file that only set-up commands have changed goes back to the blob that it had. From any other,
each piece is taken out, so that the user's edits stay.
"""

import posixpath
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator

from brain_git.clone import ci_files, framework, managers, use
from brain_git.errors import BrainError, errors_in
from brain_git.formats import yaml_read
from brain_git.formats.sources import BUILTIN
from brain_git.formats.text import clean, count
from brain_git.formats.trailers import Record
from brain_git.git import cache, commits, log
from brain_git.git.entries import Entry, within
from brain_git.git.repository import Repository
from brain_git.setup import home_files, hooks, ignore_rules, manual, user_hooks, wire
from brain_git.skills import builtin
from brain_git.skills.inventory import Inventory
from brain_git.skills.uninstall import uninstall
from brain_git.store.caches import private_folders
from brain_git.store.change import Change, Owner, Result
from brain_git.store.layout import MANUAL, UPDATES_WORKFLOW, WORKFLOW, Layout, ProjectLayout
from brain_git.store.view import View
from brain_git.write.workspace import Workspace

_SET_UP = ("init", "wire", "install-hooks", "uninstall-hooks")
_TAG_FOLDERS = ("refs/brain", "refs/tags/brain")
_LISTS = (".gitattributes", ".gitignore", ".prettierignore")
_OUR_HEADING = re.compile(r"# git brain\b")
_NAMES_US = re.compile(rb'git[ -]brain|brain-doctor|"brain"')
_SAYS_NOTHING = (b"", b"{}", b"@AGENTS.md", b"repos:", b"repos: []")


def uninit(workspace: Workspace) -> Result:
    """Take the program out. For the global brain, the hooks in the user's settings go too."""
    if not workspace.layout.implies_global:
        return _leave_repositories(workspace)
    unhooked = user_hooks.uninstall(workspace, [])
    if not workspace.options.dry_run:
        home_files.forget_all()
    if not workspace.view().has_brain():  # A write would make it.
        return unhooked
    done = _leave_repositories(workspace)
    notes = [f"your pages and skills stay in {workspace.repo.top}, as do the links to those skills"]
    if done.commit and unhooked.paths:
        notes.insert(0, f"removed the agents' hooks from {', '.join(unhooked.paths)}")
    return hooks.together(unhooked, done, notes)


def _leave_repositories(workspace: Workspace) -> Result:
    """Take the program out of the brain's repository, the user's own, and the clone."""
    root = wire.root_from_home(workspace)
    home = workspace.at_home()
    done = workspace.write(lambda view: _removal(view, workspace.layout, root))
    beside = Result()
    if home is not workspace:
        beside = home.write(lambda view: _removal(view, workspace.layout, root))
    notes = _leave_clone(workspace)
    if notes or done.commit:
        notes += _what_stays(workspace.view(), has_committed=bool(done.commit))
    return hooks.together(beside, done, notes)


def _what_stays(view: View, *, has_committed: bool) -> list[str]:
    """Notes on what `uninit` leaves: other clones' hooks, the lock, our tags, and the cache."""
    repo = view.repo
    notes = []
    if has_committed and any(key.startswith("remote.") for key in repo.config):
        notes.append(
            "in other clones the hook checks nothing once they have this commit, "
            "and `git brain uninit` there removes it"
        )
    if view.snapshot.exists(view.layout.lock):
        notes.append(
            f"{posixpath.dirname(view.layout.lock)}/ stays with your skills: it has their sources "
            "and parameters, which only git brain needs to update them"
        )
    for folder in _TAG_FOLDERS:
        tags = repo.git("for-each-ref", folder).splitlines()
        if tags:
            notes.append(
                f"{folder}/ still has {count(len(tags), 'tag')}, since only the built-in skills' "
                "are deleted, and only in this clone; "
                f"`git for-each-ref {folder}` lists them, and `git update-ref -d NAME` deletes one"
            )
    if cache.root().is_dir():
        notes.append(f"the cache in {cache.root()} serves all your repositories; you may delete it")
    return notes


def _leave_clone(workspace: Workspace) -> list[str]:
    """Remove what the clone's work trees share, unless another one needs it. Returns notes."""
    if workspace.options.dry_run:
        return []
    others = use.other_users(workspace.repo)
    if others:
        return [
            f"the commit hook and the merge driver stay, since {others[0]} still has its brain; "
            "`uninit` in the last such work tree removes them"
        ]
    notes = hooks.clear_clone(workspace)
    for repo in {workspace.repo, workspace.home}:
        notes += _forget(repo)
    return notes


def _removal(view: View, brain: Layout, root: str) -> Change:
    """The change that takes all our pieces out of one repository."""
    change = Change("take git brain out", record=Record("uninit"))
    skills = _remove_skills(view, change)
    _rewind(view, change, skills)
    rewound = view.after(change)
    pieces = Change()
    for step in (_unwire, managers.leave, _leave_framework, _trim_lists, _drop_settings):
        pieces.include(step(rewound.after(pieces)))
    pieces.include(_delete_whole_files(rewound, brain, root))
    pieces.include(wire.restore_loading(rewound.after(pieces)))
    for path in list(pieces.edits):
        _restore_ending(view, pieces, path)
    change.include(pieces)
    ignore_rules.keep_needed(view, change)
    return change


def _remove_skills(view: View, change: Change) -> list[str]:
    """Uninstall the skills that teach this program. Returns the folders of those that must stay."""
    inventory = Inventory(view)
    kept = []
    for name, locked in inventory.lock.installed.items():
        if locked.type != BUILTIN.type:
            continue
        try:
            removal = uninstall(view.after(change), [name], purge=True, force=False)
        except BrainError as error:
            change.notes.append(f"the skill {name} stays, since {error.message}")
            kept.append(inventory.folder_of(name))
        else:
            removal.record = Record()
            change.include(removal)
    return kept


def _rewind(view: View, change: Change, spared: list[str]) -> None:
    """Undo the set-up commits on each file, newest first, until one meets another's edit."""
    steps = defaultdict(list)
    for commit in _set_up_commits(view.repo):
        # `init` may have taken in pages, and the brain may have been pointed elsewhere since.
        brains = [view.layout, *_brains_in(commit.paths)]
        for path, step in commit.changes.items():
            is_spared = spared and within(path, spared)
            if not is_spared and not any(layout.holds(path) for layout in brains):
                steps[path].append(step)
    for path in steps.keys() - change.edits.keys():
        current = view.snapshot.entry(path)
        entry = current
        for step in steps[path]:
            if step.new != entry:
                break
            entry = step.old
        if entry != current:
            change.expect(path, current)
            if entry:
                change.graft(path, entry, Owner.USER)
            else:
                change.delete(path, Owner.USER)


def _set_up_commits(repo: Repository) -> Iterator[log.Commit]:
    """The commits of set-up commands since the last `uninit`, newest first."""
    for commit in log.commits(repo, order="topo", operation=".*", changes=False):
        if commit.operation == "uninit":
            return
        if commit.operation in _SET_UP:
            yield log.read(repo, commit.id)


def _brains_in(paths: list[str]) -> list[Layout]:
    """The project brains whose locks are among these paths."""
    lock = "/" + ProjectLayout("").lock
    return [ProjectLayout(path.removesuffix(lock)) for path in paths if path.endswith(lock)]


def _unwire(view: View) -> Change:
    """Take out the agents' blocks and settings, but not brain.md's, which has our markers."""
    change = wire.unwire(view)
    for path in list(change.edits):
        if not _NAMES_US.search(view.snapshot.read(path) or b""):
            del change.edits[path]
    return change


def _leave_framework(view: View) -> Change:
    """Take our hooks out of `.pre-commit-config.yaml`."""
    change = Change()
    if framework.gates_in(view.snapshot.read(framework.CONFIG)):
        with errors_in(framework.CONFIG):
            rest = framework.without_gates(view.text(framework.CONFIG) or "")
        _put(change, framework.CONFIG, rest)
    return change


def _trim_lists(view: View) -> Change:
    """Take our lines out of the attributes file and the ignore files."""
    change = Change()
    for path in _LISTS:
        text = (view.snapshot.read(path) or b"").decode(errors="surrogateescape")
        rest = _without_our_lines(text, view.layout)
        if rest != text:
            _put(change, path, rest)
    return change


def _without_our_lines(text: str, layout: Layout) -> str:
    """A list of patterns without our headings, our rules right below them, and our attribute."""
    kept: list[str] = []
    is_below_heading = False
    for line in text.splitlines(keepends=True):
        rule = clean(line).strip()
        if _OUR_HEADING.match(rule):
            is_below_heading = True
            if kept and not kept[-1].strip():
                kept.pop()  # The blank line that we put before it.
            continue
        if rule.endswith(" merge=brain") or (is_below_heading and _is_our_rule(rule, layout)):
            continue
        kept.append(line)
        is_below_heading = False
    return "".join(kept)


def _is_our_rule(rule: str, layout: Layout) -> bool:
    """Whether an ignore rule is one that `init` writes: for `.env`, or for a path in the brain."""
    if rule == ".env":
        return True
    path = rule.replace("\\", "").strip('"/')
    return rule.startswith("/") and within(path, (*layout.folders, layout.state, MANUAL))


def _drop_settings(view: View) -> Change:
    """Delete the team's settings, unless they say more than `init` does or are a boot file."""
    change = Change()
    layout = view.layout
    if not view.snapshot.exists(f"{layout.boot}/brain.md"):
        keys = yaml_read.load_mapping(view.text(layout.settings) or "").keys()
        if keys and keys <= {"agents", "documents", "vault"}:
            change.delete(layout.settings, Owner.USER)
    return change


def _delete_whole_files(view: View, brain: Layout, root: str) -> Change:
    """Delete the manual and the workflows, if they say only what we wrote."""
    change = Change()
    written = manual.write_manual(view, brain, root, replace=True).edits[MANUAL].data or b""
    tests = {
        MANUAL: lambda text: clean(text) == written.decode(),
        WORKFLOW: ci_files.is_generated_workflow,
        UPDATES_WORKFLOW: ci_files.is_generated_workflow,
    }
    for path, is_unedited in tests.items():
        text = view.text(path) or ""
        if is_unedited(text):
            _put(change, path, "")
        elif _NAMES_US.search(text.encode()):
            change.notes.append(f"{path} has edits of yours, so it stays; it still names git brain")
    return change


def _put(change: Change, path: str, text: str) -> None:
    """Write what is left of a user's file, or delete the file if that says nothing."""
    if clean(text).strip().encode(errors="surrogateescape") in _SAYS_NOTHING:
        change.delete(path, Owner.USER)
    else:
        change.write(path, text, Owner.USER)


def _restore_ending(view: View, change: Change, path: str) -> None:
    """Have an edited file end as it did before we came, and stay if it was there though empty."""
    original = _last_version_without_us(view, path)
    if not original:
        return
    edit = change.edits[path]
    before = view.snapshot.content(path, original.oid)
    after = (edit.data or b"").rstrip(b"\r\n")
    is_same = after.replace(b"\r\n", b"\n") == before.rstrip(b"\r\n").replace(b"\r\n", b"\n")
    is_wrongly_deleted = not edit.entry and (path == MANUAL or before.strip() in _SAYS_NOTHING)
    unended_line = before.split(b"\n")[-1]
    ends_in_that_line = bool(before) and after.endswith(b"\n" + unended_line)
    if is_same or is_wrongly_deleted:
        change.graft(path, original, Owner.USER)
    elif edit.entry and ends_in_that_line:  # The last line end came with our text.
        change.write(path, after, Owner.USER, edit.entry.mode)


def _last_version_without_us(view: View, path: str) -> Entry | None:
    """The newest committed version of a file that does not name git brain, if it had one."""
    for commit in log.commits(view.repo, paths=[path]):
        if not commit.changes:
            continue
        entry = commit.changes[path].new
        if not entry or not _NAMES_US.search(view.snapshot.content(path, entry.oid)):
            return entry
    return None


def _forget(repo: Repository) -> list[str]:
    """Remove what this clone alone has: settings, the built-in skills' tags, and caches."""
    for key in [key for key in repo.config if key.startswith("brain.")]:
        repo.set_config(key, None)
    commits.delete_tags(repo, [f"brain/{name}" for name in builtin.names()])
    notes = []
    for folder in private_folders(repo):
        rescued = [path.name for path in folder.glob("interrupted-*")]
        if rescued:
            notes.append(f"{folder} stays, since {rescued[0]} holds files of an unfinished write")
        elif folder.is_dir():
            shutil.rmtree(folder)
    return notes
