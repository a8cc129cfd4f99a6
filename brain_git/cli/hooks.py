"""Installing, removing and running the hooks."""

from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output

_BROKEN_RULE = 3
"""The hook's script stops code on this status alone. A program that cannot start gives 1 or 2."""


@options.writer("install-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only the git hook and the merge driver.")
@click.option("--agent", is_flag=True, help="Only the coding agents' hooks.")
@click.argument("agents", nargs=-1)
def install_hooks(brain: Brain, git: bool, agent: bool, agents: tuple[str, ...]) -> None:
    """Install the git hook, merge driver and agents' hooks.

    AGENTS are names as for `wire --agent`. Without any, it is the agents that are in use.
    """
    done = brain.setup.install_hooks(**_chosen_hooks(git, agent, agents))
    output.result(done, nothing="nothing to commit")


@options.writer("uninstall-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only the git hook and the merge driver.")
@click.option("--agent", is_flag=True, help="Only the coding agents' hooks.")
@click.argument("agents", nargs=-1)
def uninstall_hooks(brain: Brain, git: bool, agent: bool, agents: tuple[str, ...]) -> None:
    """Remove the hooks, and leave your own as they were."""
    done = brain.setup.uninstall_hooks(**_chosen_hooks(git, agent, agents))
    output.result(done, nothing="nothing to commit")


def _chosen_hooks(git: bool, agent: bool, agents: tuple[str, ...]) -> dict[str, Any]:
    """The library's arguments for these flags. With no flag, both kinds of hook are meant."""
    if agents:
        agent = True
    if not git and not agent:
        git = agent = True
    return {"git": git, "agent": agent, "agents": options.commas(",".join(agents))}


@options.plain("hook", hidden=True)
@click.argument("name")
def hook(name: str) -> int:
    """Judge what is staged.

    NAME is pre-commit or commit-msg for the native hook, or reindex, lint-links, doctor or check
    for the hooks of the pre-commit framework. `check` judges the code alone, and fails with 3.
    """
    brain = Brain()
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
