"""What `init` and `setup` share."""

from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output

_FLAGS = (
    click.option("--no-wire", is_flag=True, help="Leave CLAUDE.md and AGENTS.md alone."),
    options.agents,
    click.option(
        "--replace-manual/--keep-manual",
        default=None,
        help="Write BRAIN.md anew, or keep one that points at brain.md's program.",
    ),
    click.option("--github", is_flag=True, help="Add a workflow that runs the checks on push."),
    click.option("--pre-commit", is_flag=True, help="Add the hooks to .pre-commit-config.yaml."),
    click.option("--source", metavar="URL[@REF]", help="This program's repository, for those two."),
)


def flags(function: options.Callback) -> options.Callback:
    for flag in reversed(_FLAGS):
        function = flag(function)
    return function


def run(
    brain: Brain, no_wire: bool, agents: tuple[str, ...], replace_manual: bool | None, **more: Any
) -> None:
    if replace_manual is None and options.can_ask() and brain.setup.manual_is_outdated():
        question = "BRAIN.md tells agents to run brain.md's Node program. Replace it?"
        replace_manual = click.confirm(question, default=True, err=True)
    done = brain.setup.init(
        wire=not no_wire,
        agents=options.commas(",".join(agents)),
        replace_manual=bool(replace_manual),
        **more,
    )
    output.result(done, nothing="the brain is set up; nothing to commit")
    if done.commit and not output.mode.json:
        output.line("Next: `git brain` shows its state, and BRAIN.md how to use it.")
