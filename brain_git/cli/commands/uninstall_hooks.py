import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("uninstall-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only this clone's pre-commit hook and merge driver.")
@click.option("--agent", is_flag=True, help="Only Claude Code's start hook.")
def command(brain: Brain, git: bool, agent: bool) -> None:
    """Remove the hooks, and bring back any earlier one."""
    done = brain.setup.uninstall_hooks(git=git or not agent, agent=agent or not git)
    output.result(done, nothing="nothing to commit")
