from importlib.util import find_spec
from pathlib import Path

import click

from brain_git.cli import options
from brain_git.errors import BrainError, UsageError


@options.plain("mcp", "Recall")
@click.option("--read-only", is_flag=True, help="Offer no tool that writes.")
@click.option("--allow-install", is_flag=True, help="Also offer a tool that installs skills.")
def command(read_only: bool, allow_install: bool) -> None:
    """Serve the brain to an agent over MCP.

    It speaks on standard input and output, and ends when its input closes. `git brain wire --mcp`
    adds it to .mcp.json.
    """
    if read_only and allow_install:
        raise UsageError("--read-only and --allow-install exclude each other", "give one")
    if not find_spec("mcp"):
        raise BrainError("the MCP SDK is not installed", "run `pip install 'brain-git[mcp]'`")
    from brain_git.mcp.server import build

    build(Path.cwd(), write=not read_only, install=allow_install).run("stdio")
