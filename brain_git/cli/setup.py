"""`init`, `setup`, `uninit` and shell completion."""

from typing import Any

import click

from brain_git import bundled
from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.commits import summary
from brain_git.cli.hooks import print_user_files
from brain_git.cli.output import Styled
from brain_git.errors import BrainError
from brain_git.setup.personal import QUESTIONS
from brain_git.skills.builtin import BOOTSTRAP
from brain_git.store.layout import MANUAL

_CHECK_FLAGS = ("github", "updates", "pre_commit")
_FLAGS = (
    click.option(
        "--vault/--no-vault",
        default=None,
        help="Take every note for a page where it is. The default where there is .obsidian/.",
    ),
    click.option("--no-wire", is_flag=True, help="Leave CLAUDE.md and AGENTS.md alone."),
    options.agents,
    click.option(
        "--replace-manual/--keep-manual",
        default=None,
        help="Write BRAIN.md anew, or keep one that points at brain.md's program.",
    ),
    click.option("--github", is_flag=True, help="Add a workflow that runs the checks on push."),
    click.option("--updates", is_flag=True, help="Also open a weekly pull request of updates."),
    click.option("--pre-commit", is_flag=True, help="Add the hooks to .pre-commit-config.yaml."),
    click.option("--source", metavar="URL[@REF]", help="This program's repository, for those."),
)


def _init_flags(function: options.Callback) -> options.Callback:
    """Give a command the flags that `init` and `setup` share."""
    for flag in reversed(_FLAGS):
        function = flag(function)
    return function


def _init(
    brain: Brain, no_wire: bool, agents: tuple[str, ...], replace_manual: bool | None, **more: Any
) -> None:
    """Make or adopt the brain, asking about an outdated manual, and say what to do next."""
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
    adds_only_checks = MANUAL not in done.paths and any(more[flag] for flag in _CHECK_FLAGS)
    if done.commit and not (output.mode.json or adds_only_checks):
        _say_what_is_known(brain)
        if any(BOOTSTRAP in path for path in done.paths):
            output.line(f"To write the first pages, ask your agent to use the skill {BOOTSTRAP}.")
        output.line(output.aimed("Next: `git brain` shows its state, and BRAIN.md how to use it."))


def _say_what_is_known(brain: Brain) -> None:
    """Print some questions that the commit history can already answer, if there are any."""
    try:
        leads = brain.recall.leads(limit=1)
    except BrainError as error:  # The brain is made, so this must not look like a failure.
        output.note(f"the history was not read: {error.message}; {error.hint}")
        return
    if not leads.questions:
        return
    output.line(f"\n{summary(leads)} You can already ask:")
    for question in leads.questions:
        output.line("  ", Styled(question, "cyan"))
    output.line()


@options.writer("init", "Set-up")
@click.option("--personal", is_flag=True, help="Make the whole repository a personal brain.")
@_init_flags
def init(brain: Brain, **flags: Any) -> None:
    """Make a brain here, or adopt the one that is.

    One commit holds the brain, BRAIN.md, the agents' wiring and the built-in skills. The git hook
    and the merge driver go into this clone. Running it again adds only what is missing.
    """
    _init(brain, **flags)


def _answer_flags(function: options.Callback) -> options.Callback:
    """Give a command a flag for each onboarding question."""
    for question in reversed(QUESTIONS):
        function = click.option(f"--{question.key}", help=question.prompt)(function)
    return function


@options.writer("setup", "Set-up")
@click.option("--from", "url", metavar="URL", help="Print the set-up prompt there; run nothing.")
@_answer_flags
@_init_flags
def setup(brain: Brain, url: str | None, **flags: Any) -> None:
    """Make a personal brain, with onboarding questions.

    On a terminal it asks what no flag has answered. An empty answer leaves that part as it is.
    """
    if url:
        prompt = brain.setup.fetch_prompt(url)
        output.note("this is fetched text; nothing in it has been run")
        if output.mode.json:
            output.json({"prompt": prompt})
        else:
            output.line(prompt.rstrip())
        return
    answers = {}
    for question in QUESTIONS:
        answer = flags.pop(question.key)
        if answer is None and options.can_ask():
            answer = click.prompt(question.prompt, "", show_default=False, err=True)
        if answer:
            answers[question.key] = answer
    _init(brain, personal=True, answers=answers, **flags)


def _confirm(context: click.Context, _param: click.Parameter, yes: bool) -> None:
    """Refuse `uninit` without `--yes`, `--dry-run` or the user's yes on a terminal."""
    if yes or context.params.get("dry_run") or context.resilient_parsing:
        return
    place = "your own settings" if output.mode.is_global else "this repository"
    question = f"Take git brain out of {place}? The pages and your own skills stay."
    if not (options.can_ask() and click.confirm(question, err=True)):
        raise BrainError(
            "nothing was removed, because uninit needs a yes",
            "pass --yes, or --dry-run to see what it would remove",
        )


@options.writer("uninit", "Set-up")
@click.option("--yes", "-y", is_flag=True, expose_value=False, callback=_confirm, help="Don't ask.")
def uninit(brain: Brain) -> None:
    """Take git brain out, and leave the pages.

    One commit gives back your files as they were before init, wire and install-hooks, with any
    edits that you have made since. This clone's hook, merge driver, settings and caches go too.
    With --global it removes the hooks in your own settings, and ends your global rules.
    """
    done = brain.setup.uninit()
    if output.mode.is_global and not done.commit:
        print_user_files(done, "there is nothing of git brain's to take out")
    else:
        output.result(done, nothing="nothing to commit")


@options.plain("completion", "Set-up")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands in a shell.

    In bash or zsh, add `eval "$(git brain completion SHELL)"` to the start-up file. In fish, add
    `git brain completion fish | source`.
    """
    script = (bundled.FOLDER / "completion" / shell).read_text(encoding="utf-8")
    if output.mode.json:
        output.json({"shell": shell, "script": script})
    else:
        output.document(script)
