"""Installing, removing and running the hooks."""

from typing import NamedTuple

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import UsageError
from brain_git.git.repository import global_folder
from brain_git.store.change import Result

_BROKEN_RULE = 3
"""The hook's script stops code on this status alone. A program that cannot start gives 1 or 2."""


class _Hooks(NamedTuple):
    """The hooks that a command line means."""

    git: bool
    agent: bool
    agents: list[str]
    """Empty for those that are in use."""


@options.writer("install-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only the git hook and the merge driver.")
@click.option("--agent", is_flag=True, help="Only the coding agents' hooks.")
@click.option("--allow", is_flag=True, help="Let agents read and write pages without asking.")
@click.argument("agents", nargs=-1)
def install_hooks(
    brain: Brain, git: bool, agent: bool, allow: bool, agents: tuple[str, ...]
) -> None:
    """Install the git hook, merge driver and agents' hooks.

    AGENTS are names as for `wire --agent`. Without any, it is the agents that are in use. With
    --global the agents' hooks go into your own settings, and serve every repository with no `init`.
    """
    chosen = _chosen_hooks(git, agent, agents)
    if allow and not chosen.agent:
        raise UsageError("--allow is about coding agents", "add --agent")
    if _is_for_user(chosen, has_git_flag=git):
        done = brain.setup.install_global_hooks(chosen.agents, allow=allow)
        print_user_files(done, "your own settings have the hooks already")
    else:
        done = brain.setup.install_hooks(**chosen._asdict(), allow=allow)
        output.result(done, nothing="nothing to commit")


@options.writer("uninstall-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only the git hook and the merge driver.")
@click.option("--agent", is_flag=True, help="Only the coding agents' hooks.")
@click.argument("agents", nargs=-1)
def uninstall_hooks(brain: Brain, git: bool, agent: bool, agents: tuple[str, ...]) -> None:
    """Remove the hooks, and leave your own as they were.

    It also takes back what `install-hooks --allow` allowed.
    """
    chosen = _chosen_hooks(git, agent, agents)
    if _is_for_user(chosen, has_git_flag=git):
        done = brain.setup.uninstall_global_hooks(chosen.agents)
        print_user_files(done, "your own settings have none of the hooks")
    else:
        output.result(brain.setup.uninstall_hooks(**chosen._asdict()), nothing="nothing to commit")


def _chosen_hooks(git: bool, agent: bool, agents: tuple[str, ...]) -> _Hooks:
    """Read the flags and the agents' names. With neither, both kinds of hook are meant."""
    if agents:
        agent = True
    if not git and not agent:
        git = agent = True
    return _Hooks(git, agent, options.commas(",".join(agents)))


def _is_for_user(chosen: _Hooks, *, has_git_flag: bool) -> bool:
    """Whether the user's own settings are meant. `--global --git` is for the global brain."""
    if not (output.mode.is_global and chosen.agent):
        return False
    if has_git_flag:
        raise UsageError("with --global, --git and --agent exclude each other", "give one")
    return True


def print_user_files(done: Result, nothing: str) -> None:
    """Print which of the user's own files were written or deleted. No commit shows them."""
    if output.mode.json or done.diff is not None or not done.paths:
        output.result(done, nothing=nothing)
        return
    for path in done.paths:
        verb = "wrote" if (global_folder() / path).exists() else "deleted"
        output.line(f"{verb} {path}")
    output.remarks(done)


@options.plain("hook", hidden=True)
@click.argument("name")
def hook(name: str) -> int:
    """Judge what is staged.

    NAME is pre-commit or commit-msg for the native hook, or reindex, lint-links, doctor or check
    for the hooks of the pre-commit framework. `check` judges the code alone, and fails with 3.
    """
    brain = Brain()
    output.use_mask_of(brain)
    verdict = brain.checks.hook(name)
    for note in brain.take_notes():
        output.note(note)
    if output.mode.json:
        output.json(verdict)
    else:
        output.findings(verdict.findings, err=True)
        if verdict.ok:
            for path in verdict.rewritten:
                output.line(f"git brain: {path} was made anew and joins the commit", err=True)
        elif name in ("pre-commit", "commit-msg", "check"):
            output.line("git brain: the commit was stopped", err=True)
    if verdict.ok:
        return 0
    return _BROKEN_RULE if name == "check" else 1
