import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("install-hooks", "Set-up")
@click.option("--git", is_flag=True, help="Only this clone's pre-commit hook and merge driver.")
@click.option("--agent", is_flag=True, help="Only Claude Code's start hook.")
def command(brain: Brain, git: bool, agent: bool) -> None:
    """Install the git hook, merge driver and agent hook."""
    done = brain.setup.install_hooks(git=git or not agent, agent=agent or not git)
    output.result(done, nothing="nothing to commit")
