"""Declaring a command. The flags that all readers or all writers share are defined once, here."""

import sys
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, BinaryIO

import click

from brain_git.brain import Brain
from brain_git.cli import output
from brain_git.errors import BrainError, UsageError
from brain_git.formats.text import BOM, decode
from brain_git.git.repository import NoWorkTreeError

Callback = Callable[..., int | None]
"""A command's function. It returns its exit status, or None for success."""
_MAX_JSON_BYTES = 100_000_000


class Command(click.Command):
    section: str | None = None
    """Its heading in `git brain -h`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Accept a page's id both as `--id` and by position, since brain.md uses both."""
        for param in self.params:
            if param.name == "id":
                args = self._with_id_as(param, args)
        return super().parse_args(ctx, args)

    def _with_id_as(self, declared: click.Parameter, args: list[str]) -> list[str]:
        """The arguments with the id spelled as this command declares it: a flag or a position."""
        place = self._place_of_id(args)
        if place is None:
            return args
        before = args[:place]
        word, *after = args[place:]
        if isinstance(declared, click.Argument) and word == "--id":
            return [*before, *after]
        if isinstance(declared, click.Argument) and word.startswith("--id="):
            return [*before, word.removeprefix("--id="), *after]
        needs_flag = declared.opts == ["--id"] and declared.required
        if needs_flag and not any(map(_is_id_flag, args)):
            return [*before, "--id", word, *after]
        return args

    def _place_of_id(self, args: list[str]) -> int | None:
        """Where `--id` stands, or else the first word that is neither a flag nor a flag's value."""
        with_value: set[str] = set()
        for param in self.params:
            if isinstance(param, click.Option) and not param.is_flag:
                with_value.update(param.opts)
        place = 0
        while place < len(args) and args[place] != "--":
            if _is_id_flag(args[place]) or not args[place].startswith("-"):
                return place
            place += 2 if args[place] in with_value else 1
        return None


def _is_id_flag(word: str) -> bool:
    return word.partition("=")[0] == "--id"


class Group(click.Group):
    """Subcommands, listed in the order in which they are added."""

    def __init__(self, name: str, section: str, help: str) -> None:
        super().__init__(name, help=help, params=[_json_flag()], no_args_is_help=False)
        self.section = section
        global_flag(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            raise UsageError(f"unknown subcommand {args[0]!r}", self._choices())
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the arguments, and list the subcommands if a needed one is missing."""
        needs_subcommand = not (self.invoke_without_command or ctx.resilient_parsing)
        if needs_subcommand and set(args) <= {"--json"}:
            raise UsageError(f"`{ctx.command_path}` needs a subcommand", self._choices())
        return super().parse_args(ctx, args)

    def _choices(self) -> str:
        return f"use one of: {', '.join(self.commands)}"


def plain(
    name: str, section: str | None = None, *, hidden: bool = False
) -> Callable[[Callback], Command]:
    """Declare a command that needs no brain."""

    def declare(function: Callback) -> Command:
        command = click.command(name, cls=Command, hidden=hidden)(function)
        command.section = section
        command.params.append(_json_flag())
        return command

    return declare


def reader(
    name: str, section: str | None = None, *, past: bool = True
) -> Callable[[Callback], Command]:
    """Declare a command that reads. Its function takes the brain first. `past` gives it --at."""
    at = click.Option(["--at"], metavar="REV|DATE", help="Read the brain as it was then.")
    return _with_brain(name, section, [at] if past else [])


def writer(name: str, section: str | None = None) -> Callable[[Callback], Command]:
    """Declare a command that writes. Its function takes the brain first."""
    flags = [
        click.Option(["--dry-run"], is_flag=True, help="Show the diff and change nothing."),
        click.Option(["--no-commit"], is_flag=True, help="Write the files and make no commit."),
        click.Option(["--stage"], is_flag=True, help="Stage the files for your next commit."),
        click.Option(["--no-verify"], is_flag=True, help="Skip the checks."),
    ]
    return _with_brain(name, section, flags)


def _with_brain(
    name: str, section: str | None, flags: list[click.Option]
) -> Callable[[Callback], Command]:
    """Declare a command whose function gets the brain that `flags` choose.

    The brain's notes are printed after it, also when it fails.
    """

    def declare(function: Callback) -> Command:
        @wraps(function)
        def callback(**values: Any) -> int | None:
            can_read_past = "at" in values
            open_brain = partial(
                Brain,
                dry_run=values.pop("dry_run", False),
                commit=False if values.pop("no_commit", False) else None,
                stage=values.pop("stage", False),
                verify=not values.pop("no_verify", False),
                at=values.pop("at", None),
                is_global=output.mode.is_global,
            )
            try:
                brain = open_brain()
            except NoWorkTreeError:
                if not can_read_past:
                    raise
                brain = open_brain(at="HEAD")
            output.use_mask_of(brain)
            try:
                return function(brain, **values)
            finally:
                for note in brain.take_notes():
                    output.note(note)

        command = plain(name, section)(callback)
        global_flag(command)
        command.params += flags
        return command

    return declare


def _json_flag() -> click.Option:
    return click.Option(
        ["--json"],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_note_json,
        help="Print JSON.",
    )


def _note_json(_ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    output.mode.json = output.mode.json or wanted


def _note_global(_ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    output.mode.is_global = output.mode.is_global or wanted


global_flag = click.option(
    "--global",
    "-g",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_note_global,
    help="Use your own brain, which serves every repository.",
)


def commas(value: str | None) -> list[str]:
    """The items of an `a,b` flag."""
    from brain_git.formats import lists

    return lists.items(value or "")


def read_json(stream: BinaryIO, where: str) -> str:
    """The text of a stream of JSON, unless it is too large. `where` names it in errors."""
    data = stream.read(_MAX_JSON_BYTES + 1)
    if len(data) > _MAX_JSON_BYTES:
        raise UsageError(f"{where} holds over {_MAX_JSON_BYTES // 10**6} MB of JSON", "split it")
    return decode(data, where)


def _read_page(stream: BinaryIO, where: str) -> str:
    from brain_git.formats.page import MAX_BYTES, check_size

    data = stream.read(MAX_BYTES + 1)
    check_size(len(data), where)
    return decode(data, where)


def read_stdin(what: str, read: Callable[[BinaryIO, str], str] = _read_page) -> str:
    """The text that is piped in, which must not be blank. `what` names it in messages."""
    if sys.stdin.isatty():
        output.note(f"type the {what}, then Ctrl-D")
    text = read(sys.stdin.buffer, "standard input").removeprefix(BOM)
    if not text.strip():
        raise UsageError(f"the {what} is read from standard input, which was empty", "pipe it in")
    return text


def text_or_stdin(value: str | None, what: str) -> str | None:
    """The value of a `TEXT|-` flag."""
    return read_stdin(what) if value == "-" else value


def can_ask() -> bool:
    """Whether there is a person to put a question to."""
    return sys.stdin.isatty() and sys.stderr.isatty() and not output.mode.json


def complete_page(_ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    """The page ids that start with what is typed, for the shell's completion."""
    try:
        return [page.id for page in Brain().pages.list() if page.id.startswith(typed)]
    except BrainError:
        return []


page_id = click.option("--id", "id", required=True, help="The page.", shell_complete=complete_page)
source = click.option("--source", help="Where this comes from.")
reverses = click.option("--reverses", metavar="CLAIM", help="The claim that is given up.")
reinstate = click.option("--reinstate", metavar="WHY", help="Bring back a reversed claim.")
covers = click.option(
    "--covers", metavar="GLOB[::NAME]", multiple=True, help="Files or a symbol that it is about."
)
agents = click.option(
    "--agent",
    "agents",
    metavar="NAME",
    multiple=True,
    help="claude-code, codex, copilot, cursor, gemini, opencode, pi or all. Default: those in use.",
)
