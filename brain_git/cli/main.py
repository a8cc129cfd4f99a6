"""`git-brain`: find the command, run it, and turn any error into a cause and a next step."""

from importlib import import_module

import click

from brain_git.cli import output
from brain_git.errors import BrainError, UsageError, suggest

SECTIONS = (
    "Set-up",
    "Pages",
    "Recall",
    "Skills",
    "Checks",
    "History and teams",
    "Diary and wiki",
    "Research",
)
_DAILY = {
    "Recall": "context search why read-page list-pages",
    "Record": "create-page update-truth append-timeline",
    "Keep it true": "check stale confirm undo doctor",
    "Skills": "install",
}
# Each file in this folder, and its commands. A run imports only the file of its command.
_COMMANDS = {
    "pages": (
        "create-page update-truth append-timeline set-tags rename-page archive-page "
        "update-root batch read-page read-root list-pages reindex lint-links"
    ),
    "search": "search why links timeline",
    "stale": "stale confirm",
    "agents": "wire context mcp",
    "hooks": "install-hooks uninstall-hooks hook",
    "setup": "init setup uninit completion",
    "status": "status brain-dir",
    "do": "do",
    "skills": "list info diff config enable disable",
    "install": "install update pin unpin uninstall",
    "registries": "registry whats-new",
    "capabilities": "capabilities score feedback",
    "check": "check",
    "doctor": "doctor",
    "ci": "ci",
    "review": "review",
    "guard": "verify commit redact",
    "history": "log undo sync resolve",
    "merge_driver": "merge-driver",
    "diary": "diary agenda project",
    "wiki": "wiki",
    "research": "research",
    "site": "view",
}


def _files_by_command() -> dict[str, str]:
    files = {}
    for file, names in _COMMANDS.items():
        for name in names.split():
            files[name] = file
    return files


_FILE_OF = _files_by_command()


class Program(click.Group):
    """The top command, which loads each subcommand only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_FILE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import the file of a command, and return the command. None for an unknown name."""
        if cmd_name not in _FILE_OF:
            return None
        module = import_module(f"brain_git.cli.{_FILE_OF[cmd_name]}")
        commands = {}
        for variable, value in vars(module).items():
            if isinstance(value, click.Command) and not variable.startswith("_"):
                commands[value.name] = value
        return commands[cmd_name]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Find the command that the first word names. `help COMMAND` means `COMMAND -h`."""
        if args[0] == "help" and not ctx.resilient_parsing:
            if args[1:] in ([], ["--all"], ["-a"]):
                ctx.meta["all"] = bool(args[1:])
                output.line(ctx.get_help())
                ctx.exit()
            args = [*args[1:], "-h"]
        if not ctx.resilient_parsing and not self.get_command(ctx, args[0]):
            hint = suggest(args[0], self.list_commands(ctx), "see `git brain -h`")
            raise UsageError(f"unknown command {args[0]!r}", hint)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands of daily work in the help, or all of them."""
        if ctx.meta.get("all"):
            sections = self._all_sections(ctx)
        else:
            sections = {section: names.split() for section, names in _DAILY.items()}
        for section, names in sections.items():
            rows = []
            for name in names:
                command = self.get_command(ctx, name)
                if command and not command.hidden:
                    rows.append((name.ljust(15), command.get_short_help_str(60)))
            with formatter.section(section):
                formatter.write_dl(rows)

    def _all_sections(self, ctx: click.Context) -> dict[str, list[str]]:
        """The names of the commands under each heading of the help."""
        sections: dict[str, list[str]] = {section: [] for section in SECTIONS}
        for name in self.list_commands(ctx):
            section = getattr(self.get_command(ctx, name), "section", "")
            if section in sections:
                sections[section].append(name)
        return sections


@click.group(
    "git brain",
    cls=Program,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`git brain init` makes a brain. `git brain help --all` lists every command, and "
    "`git brain COMMAND -h` explains one. Each takes --json.",
)
@click.option("--json", "as_json", is_flag=True, hidden=True)
@click.option("--global", "-g", "is_global", is_flag=True, help="Use your own brain.")
@click.version_option(package_name="brain-git", message="git brain %(version)s")
@click.pass_context
def program(ctx: click.Context, as_json: bool, is_global: bool) -> None:
    """A coding agent's knowledge and skills as Markdown in git. Every operation is a commit."""
    output.mode.json = as_json
    output.mode.is_global = is_global
    if ctx.invoked_subcommand is None:
        status = program.get_command(ctx, "status")
        assert status
        with status.make_context("status", [], parent=ctx) as inner:
            status.invoke(inner)


def main(args: list[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        return _run(args)
    finally:
        output.reset()  # The mask would keep the brain, and its git processes, alive.


def _run(args: list[str]) -> int:
    """Run the command, and print any error as a cause and a next step. Returns the exit status."""
    try:
        _require_utf8(args)
        status = program.main(args, "git brain", "_GIT_BRAIN_COMPLETE", standalone_mode=False)
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "git brain"
        problem: BrainError = UsageError(_in_our_style(error.format_message()), f"see `{where} -h`")
    except click.Abort:
        output.error(BrainError("interrupted", "run the command again to finish"))
        return 130
    except BrainError as error:
        problem = error
    except MemoryError:
        problem = BrainError("there is not enough memory", "look for a very large file or commit")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        problem = BrainError(
            f"{place}{error.strerror or error}", "check the free space and the permissions there"
        )
    else:
        return status if isinstance(status, int) else 0
    # A usage error can come before --json has been parsed.
    output.mode.json = output.mode.json or "--json" in args
    output.error(problem)
    return 2 if isinstance(problem, UsageError) else 1


def _require_utf8(args: list[str]) -> None:
    try:
        "".join(args).encode()
    except UnicodeEncodeError:
        raise UsageError("an argument is not UTF-8", "check the terminal's encoding") from None


def _in_our_style(message: str) -> str:
    """Click's message on one line, with no capital and no full stop."""
    line = " ".join(message.split()).removesuffix(".")
    return line[:1].lower() + line[1:]
