import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.writer("wire", "Set-up")
@options.agents
@click.option("--mcp", is_flag=True, help="Also add the MCP server to .mcp.json.")
def command(brain: Brain, agents: tuple[str, ...], mcp: bool) -> None:
    """Point coding agents at the brain.

    Writes one marked block in CLAUDE.md and AGENTS.md, and leaves the rest of them alone.
    """
    done = brain.setup.wire(options.commas(",".join(agents)), mcp=mcp)
    output.result(done, nothing="the agents are wired already")
