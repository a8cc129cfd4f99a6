"""`git-brain`: find the command, run it, and turn any error into a cause and a next step."""

import re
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
    "Keep it true": "stale confirm undo doctor",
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
_FILE_OF = {name: file for file, names in _COMMANDS.items() for name in names.split()}


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_FILE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _FILE_OF:
            return None
        module = import_module(f"brain_git.cli.{_FILE_OF[cmd_name]}")
        public = [value for name, value in vars(module).items() if not name.startswith("_")]
        commands = {value.name: value for value in public if isinstance(value, click.Command)}
        return commands[cmd_name]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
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
        """The commands of daily work, or all of them."""
        sections = {section: names.split() for section, names in _DAILY.items()}
        if ctx.meta.get("all"):
            sections = {section: [] for section in SECTIONS}
            for name in self.list_commands(ctx):
                sections.get(getattr(self.get_command(ctx, name), "section", ""), []).append(name)
        for section, names in sections.items():
            rows = [
                (name.ljust(15), command.get_short_help_str(60))
                for name in names
                if (command := self.get_command(ctx, name)) and not command.hidden
            ]
            with formatter.section(section):
                formatter.write_dl(rows)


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
    output.mode.json, output.mode.is_global = as_json, is_global
    if ctx.invoked_subcommand is None and (status := program.get_command(ctx, "status")):
        with status.make_context("status", [], parent=ctx) as inner:
            status.invoke(inner)


def main(args: list[str]) -> int:
    """Run one command line and return its exit status."""
    output.reset()
    try:
        if re.search(r"[\ud800-\udfff]", "".join(args)):
            raise UsageError("an argument is not UTF-8", "check the terminal's encoding")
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


def _in_our_style(message: str) -> str:
    """Click's message on one line, with no capital and no full stop."""
    line = " ".join(message.split()).removesuffix(".")
    return line[:1].lower() + line[1:]
