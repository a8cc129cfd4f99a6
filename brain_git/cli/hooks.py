"""Installing, removing and running the hooks."""

import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("install-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only this clone's pre-commit hook and merge driver.")
@click.option("--agent", is_flag=True, help="Only Claude Code's start hook.")
def install_hooks(brain: Brain, git: bool, agent: bool) -> None:
    """Install the git hook, merge driver and agent hook."""
    done = brain.setup.install_hooks(git=git or not agent, agent=agent or not git)
    output.result(done, nothing="nothing to commit")


@options.writer("uninstall-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only this clone's pre-commit hook and merge driver.")
@click.option("--agent", is_flag=True, help="Only Claude Code's start hook.")
def uninstall_hooks(brain: Brain, git: bool, agent: bool) -> None:
    """Remove the hooks, and bring back any earlier one."""
    done = brain.setup.uninstall_hooks(git=git or not agent, agent=agent or not git)
    output.result(done, nothing="nothing to commit")


@options.plain("hook", hidden=True)
@click.argument("name")
def hook(name: str) -> int:
    """Judge what is staged.

    NAME is pre-commit for the native hook, or reindex, lint-links or doctor for the hooks of the
    pre-commit framework.
    """
    verdict = Brain().checks.hook(name)
    if output.mode.json:
        output.json(verdict)
    else:
        output.findings(verdict.findings, err=True)
        if not verdict.ok and name == "pre-commit":
            output.line("git brain: the commit was stopped", err=True)
        for path in verdict.rewritten if verdict.ok else ():
            output.line(f"git brain: {path} was made anew and joins the commit", err=True)
    return 0 if verdict.ok else 1
