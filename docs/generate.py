"""Write the parts of the reference that the program itself holds, and the man page.

python -m docs.generate
"""

import asyncio
import inspect
from pathlib import Path

import click

from brain_git.cli.main import SECTIONS, program
from brain_git.mcp.server import build
from brain_git.store.agents import AGENTS

WRITE_FLAGS = {
    "--dry-run": "Show the diff and change nothing.",
    "--no-commit": "Write the files and make no commit.",
    "--stage": "Stage the files for your next commit.",
    "--no-verify": "Skip the checks.",
}
SHARED = {
    "--json": "Print only JSON on standard output, also for an error. Every command takes it.",
    "-g, --global": "Use your global brain. Every command that uses a brain takes it.",
    "--at REV|DATE": "Read the brain as it was at a commit or on a date.",
    **{flag: f"{meaning} One of the WRITE-FLAGS." for flag, meaning in WRITE_FLAGS.items()},
}
EXIT = "0 for success, 1 for a refusal, a failure or a failed check, and 2 for wrong usage."
GENERATED = "<!-- Written by `make docs`. Change the program, not this page. -->"


def walk(command, context):
    """Each visible command from this one down that does something, with its context."""
    is_group = isinstance(command, click.Group)
    if command.hidden:
        return
    if not is_group or command.invoke_without_command:
        yield command, context
    for name in command.list_commands(context) if is_group else ():
        child = command.get_command(context, name)
        yield from walk(child, click.Context(child, context, name))


def describe(command, context):
    """Its usage line, its paragraphs, and the options that it does not share with others."""
    records = [p.get_help_record(context) for p in command.params if isinstance(p, click.Option)]
    options = dict(filter(None, records))
    usage = [piece for p in command.params for piece in p.get_usage_pieces(context)]
    if options.pop("--at REV|DATE", None):
        usage.append("[--at REV|DATE]")
    if WRITE_FLAGS.items() <= options.items():
        usage.append("[WRITE-FLAGS]")
        options = {flag: text for flag, text in options.items() if flag not in WRITE_FLAGS}
    own = [row for row in options.items() if row[0] not in ("--json", "-g, --global")]
    return " ".join([context.command_path, *usage]), paragraphs_of(command.help), own


def paragraphs_of(text):
    return inspect.cleandoc(text).split("\n\n")


def sections():
    top = click.Context(program, info_name="git brain", **program.context_settings)
    commands = {name: program.get_command(top, name) for name in program.list_commands(top)}
    for section in SECTIONS:
        members = [(n, c) for n, c in commands.items() if getattr(c, "section", None) == section]
        found = [pair for n, c in members for pair in walk(c, click.Context(c, top, n))]
        yield section, [describe(*pair) for pair in found]


def table(heads, rows):
    """The first column is set as code."""
    lines = [heads, ["---"] * len(heads), *([f"`{first}`", *rest] for first, *rest in rows)]
    cells = ([cell.replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def page(title, *parts):
    return "\n\n".join([f"# {title}", GENERATED, *parts]) + "\n"


def code(*texts):
    return ", ".join(f"`{text}`" for text in texts if text)


def commands():
    parts = [
        f"The exit status is {EXIT} `git brain --help` opens this page as a man page, if your "
        "installer put it in place. `uv tool` does not.",
        "These flags are shared. A command's heading shows whether it takes `--at` or the "
        "WRITE-FLAGS.",
        table(("Flag", "Meaning"), SHARED.items()),
    ]
    for section, members in sections():
        parts.append(f"## {section}")
        for usage, paragraphs, options in members:
            parts.append(f"### `{usage}`")
            parts += [f"```\n{p[2:]}\n```" if p.startswith("\b") else p for p in paragraphs]
            parts += [table(("Flag", "Meaning"), options)] if options else []
    return page("Commands", *parts)


def mcp_tools():
    parts = ["[Agents](agents.md#the-mcp-server) says how to run the server, and its limits."]
    for tool in asyncio.run(build(Path(), write=True, install=True).list_tools()):
        hints, schema = tool.annotations, tool.input_schema
        effect = "reads" if hints.read_only_hint else "writes"
        effect += ", marked as destructive" if hints.destructive_hint else ""
        rows = [
            (name, "yes" if name in schema.get("required", ()) else "", about["description"])
            for name, about in schema["properties"].items()
        ]
        parts += [f"## `{tool.name}` ({effect})", *paragraphs_of(tool.description)]
        parts.append(table(("Argument", "Required", "Meaning"), rows))
    return page("MCP tools", *parts)


def agent_files():
    files = [
        (name, *map(code, (paths.instructions, paths.skills[0], paths.mcp, paths.hooks)))
        for name, agent in AGENTS.items()
        for paths in [agent.project]
    ]
    at_home = [(name, code(f"~/{agent.user.skills[0]}")) for name, agent in AGENTS.items()]
    moments = ("start", "subagent", "compact", "edit", "file", "prompt", "stop")
    events = [
        (name, *(code(agent.hooks[m].event) if m in agent.hooks else "" for m in moments))
        for name, agent in AGENTS.items()
        if agent.hooks
    ]
    facts = [
        (name, code(*agent.project.signs), ", ".join(agent.plugin_parts), agent.approval or "")
        for name, agent in AGENTS.items()
    ]
    heads = ("Agent", "Counts as in use if there is", "Loads from a plugin", "Each user must")
    return page(
        "Each agent's files",
        "An empty cell means that there is none. [Agents](agents.md) says what goes in the files.",
        "## In a repository",
        table(("Agent", "Instructions", "Skills", "MCP server", "Hooks"), files),
        "## In your home folder, for the global brain",
        table(("Agent", "Skills"), at_home),
        "## The hook for each moment",
        table(("Agent", *(moment.title() for moment in moments)), events),
        "## Other differences",
        table(heads, facts),
    )


def roff(text):
    escaped = text.replace("\\", "\\e").replace("-", "\\-")
    return "\n".join("\\&" + line if line[:1] in ".'" else line for line in escaped.split("\n"))


def items(rows):
    return [f".TP\n\\fB{roff(flag)}\\fR\n{roff(meaning)}" for flag, meaning in rows]


def man():
    parts = ['.TH GIT-BRAIN 1 "" "git brain" "Git Brain Manual"', ".SH NAME"]
    parts += [r"git\-brain \- a coding agent's knowledge and skills as Markdown in git"]
    parts += [".SH SYNOPSIS", r"\fBgit brain\fR [\fICOMMAND\fR] [\fIOPTIONS\fR]"]
    parts += [".SH DESCRIPTION", roff(program.help), ".SH OPTIONS", *items(SHARED.items())]
    for section, members in sections():
        parts.append(f'.SH "{section.upper()}"')
        for usage, paragraphs, options in members:
            parts.append(f'.SS "{roff(usage)}"')
            for text in paragraphs:
                literal = text.startswith("\b")
                parts.append(
                    f".PP\n.nf\n{roff(text[2:])}\n.fi" if literal else f".PP\n{roff(text)}"
                )
            parts += items(options)
    return "\n".join([*parts, '.SH "EXIT STATUS"', EXIT]) + "\n"


OUTPUTS = {
    "reference/commands.md": commands,
    "reference/mcp.md": mcp_tools,
    "reference/agent-files.md": agent_files,
    "git-brain.1": man,
}

if __name__ == "__main__":
    for path, render in OUTPUTS.items():
        (Path(__file__).parent / path).write_text(render(), encoding="utf-8", newline="\n")
