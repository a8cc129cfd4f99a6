"""Write the command reference and the man page from the program's own help.

python -m docs.generate
"""

import inspect
from pathlib import Path

import click

from brain_git.cli.main import SECTIONS, program

SHARED = {
    "--json": "Every command. JSON alone on standard output, an error included.",
    "--at REV|DATE": "Readers. Read the brain as it was at a commit or on a date.",
    "--dry-run": "Writers. Show the diff and change nothing.",
    "--no-commit": "Writers. Write the files and make no commit.",
    "--no-verify": "Writers. Skip the checks.",
}
SHARED_NAMES = [flag.split()[0] for flag in SHARED]
EXIT = "0 done; 1 refused, failed or findings; 2 wrong usage."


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
    """Its usage line, paragraphs, own options, and the shared flags that it takes."""
    flags = [p for p in command.params if isinstance(p, click.Option) and not p.hidden]
    own = [p.get_help_record(context) for p in flags if p.opts[0] not in SHARED_NAMES]
    shared = [p.opts[0] for p in flags if p.opts[0] in SHARED_NAMES[1:]]
    arguments = [piece for p in command.params for piece in p.get_usage_pieces(context)]
    paragraphs = inspect.cleandoc(command.help).split("\n\n")
    return " ".join([context.command_path, *arguments]), paragraphs, own, shared


def sections():
    top = click.Context(program, info_name="git brain", **program.context_settings)
    commands = {name: program.get_command(top, name) for name in program.list_commands(top)}
    for section in SECTIONS:
        members = [(n, c) for n, c in commands.items() if getattr(c, "section", None) == section]
        found = [pair for n, c in members for pair in walk(c, click.Context(c, top, n))]
        yield section, [describe(*pair) for pair in found]


def table(rows):
    cells = [[text.replace("|", "\\|") for text in row] for row in rows]
    lines = [f"| `{flag}` | {meaning} |" for flag, meaning in cells]
    return "\n".join(["| Option | Meaning |", "|---|---|", *lines])


def markdown():
    parts = ["# Command reference", "<!-- Written by `make docs` from the program's help. -->"]
    parts += [f"Exit status: {EXIT}", table(SHARED.items())]
    for section, commands in sections():
        parts.append(f"## {section}")
        for usage, paragraphs, options, shared in commands:
            parts.append(f"### `{usage}`")
            parts += [f"```\n{p[2:]}\n```" if p.startswith("\b") else p for p in paragraphs]
            parts += [table(options)] if options else []
            parts += ["Also takes " + ", ".join(f"`{f}`" for f in shared) + "."] if shared else []
    return "\n\n".join(parts) + "\n"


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
    for section, commands in sections():
        parts.append(f'.SH "{section.upper()}"')
        for usage, paragraphs, options, _ in commands:
            parts.append(f'.SS "{roff(usage)}"')
            for text in paragraphs:
                literal = text.startswith("\b")
                parts.append(
                    f".PP\n.nf\n{roff(text[2:])}\n.fi" if literal else f".PP\n{roff(text)}"
                )
            parts += items(options)
    return "\n".join([*parts, '.SH "EXIT STATUS"', EXIT]) + "\n"


OUTPUTS = {"reference.md": markdown, "git-brain.1": man}

if __name__ == "__main__":
    for file_name, render in OUTPUTS.items():
        Path(__file__).with_name(file_name).write_text(render(), encoding="utf-8")
