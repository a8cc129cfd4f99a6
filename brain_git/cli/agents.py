"""Connecting coding agents to the brain: `wire`, `context` and `mcp`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import BrainError, NotFoundError, UsageError, needs_extra
from brain_git.store.agents import AGENTS, Moment


@options.writer("wire", "Set-up")
@options.agents
@click.option("--mcp", is_flag=True, help="Also add the MCP server to their settings.")
def wire(brain: Brain, agents: tuple[str, ...], mcp: bool) -> None:
    """Point coding agents at the brain.

    Writes one marked block in each agent's instructions, and links the skills where it looks.
    """
    done = brain.setup.wire(options.commas(",".join(agents)), mcp=mcp)
    output.result(done, nothing="the agents are wired already")


@options.plain("context", "Recall")
@click.argument("words", nargs=-1)
@click.option("--budget", type=int, metavar="CHARS", help="At most this many characters (10,000).")
@click.option("--hook", is_flag=True, help="Print nothing, and exit 0, where there is no brain.")
@click.option("--agent", type=click.Choice(list(AGENTS)), help="Answer this agent's hook.")
@click.option("--on", type=click.Choice(get_args(Moment)), help="The moment of that hook.")
@click.option("--at", metavar="REV|DATE", help="Read the brain as it was then.")
@options.global_flag
def context(
    words: tuple[str, ...],
    budget: int | None,
    hook: bool,
    agent: str | None,
    on: Moment | None,
    at: str | None,
) -> None:
    """Print what an agent should read first.

    Pinned pages, the boot files or root pages, what is due, and the pages that matter most: those
    that match WORDS, else those about this folder and the files that this branch changes, else
    recent ones. With --agent it reads a hook's event on standard input, and answers in JSON.
    """
    if on and not agent:
        raise UsageError("--on needs --agent", "`git brain install-hooks --agent` sets both up")
    if agent:
        _answer_hook(agent, on or "start", budget)
        return
    try:
        brain = Brain(at=at, is_global=output.mode.is_global)
        output.use_mask_of(brain)
        briefing = brain.recall.context(" ".join(words), budget=budget, quoted=hook)
    except NotFoundError:
        if hook:
            return
        raise
    if output.mode.json:
        output.json(briefing)
    else:
        output.document(briefing.text)
    for note in brain.take_notes():
        output.note(note)


def _answer_hook(agent: str, moment: Moment, budget: int | None) -> None:
    """Read a hook's event from standard input, and print the reply if there is one.

    Exit status 2 would stop the agent's work, so a failure is only a note.
    """
    from brain_git.agents.moments import answer

    event = ""
    if not sys.stdin.isatty():
        event = sys.stdin.buffer.read().decode(errors="replace")
    try:
        reply = answer(AGENTS[agent], moment, event, budget, is_global=output.mode.is_global)
        if reply:
            output.exact(reply + "\n")
    except NotFoundError:
        return
    except (BrainError, OSError) as error:
        output.note(str(error))


@options.plain("mcp", "Recall")
@click.option("--read-only", is_flag=True, help="Offer no tool that writes.")
@click.option("--allow-install", is_flag=True, help="Also offer a tool that installs skills.")
def mcp(read_only: bool, allow_install: bool) -> None:
    """Serve the brain to an agent over MCP.

    It speaks on standard input and output, and ends when its input closes. `git brain wire --mcp`
    adds it to the agents' settings.
    """
    if read_only and allow_install:
        raise UsageError("--read-only and --allow-install exclude each other", "give one")
    if output.mode.is_global:
        raise UsageError(
            "the server has the global pages beside the project's", "leave out --global"
        )
    if not find_spec("mcp"):
        raise BrainError("the MCP SDK is not installed", needs_extra("mcp"))
    from brain_git.git import signals
    from brain_git.mcp.server import build

    signals.wait_for_threads_on_exit()  # The SDK runs each write in a thread.
    build(Path.cwd(), write=not read_only, install=allow_install).run("stdio")
