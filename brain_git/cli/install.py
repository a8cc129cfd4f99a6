"""Bringing skills in and out: `install`, `update`, `pin`, `unpin` and `uninstall`."""

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import click

from brain_git.brain import Brain
from brain_git.cli import install_output, options, output, skill_options, skill_output
from brain_git.errors import UsageError
from brain_git.formats.skill import Parameter
from brain_git.formats.text import count, one_line

if TYPE_CHECKING:
    from brain_git.skills.autorun import AutorunPart
    from brain_git.skills.results import SkillsResult

Question = TypeVar("Question")


@options.writer("install", "Skills")
@click.argument("specs", nargs=-1, metavar="[SPEC]...")
@skill_options.source
@click.option("--all", "everything", is_flag=True, help="Every skill that is on offer.")
@click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="Set a parameter.")
@click.option("--adopt", is_flag=True, help="Take over what is there, keeping its edits.")
@click.option("--plugin", is_flag=True, help="The whole plugin, even if the skill works alone.")
@click.option("--as", "alias", metavar="NAME", help="Install it under another name.")
@click.option("--frozen", is_flag=True, help="Restore exactly what the lock records, or fail.")
@skill_options.allow_run
@skill_options.allow_hidden
@skill_options.offline
@skill_options.full
def install(
    brain: Brain,
    specs: tuple[str, ...],
    source: str | None,
    everything: bool,
    pairs: tuple[str, ...],
    adopt: bool,
    plugin: bool,
    alias: str | None,
    frozen: bool,
    allow_run: bool,
    allow_hidden: bool,
    offline: bool,
    full: bool,
) -> int:
    """Install skills and plugins, or ready a fresh clone.

    SPEC is NAME, REGISTRY/NAME, OWNER/REPO/NAME or an address; @REF after a name pins it. NAME may
    be PLUGIN:SKILL. With no SPEC, the git hook, the merge driver and any locked skill that is
    missing are put in place; --adopt then takes over all that `npx skills` installed.
    """
    if not any((specs, everything, source, pairs, adopt, plugin, alias, allow_run)):
        return _restore(brain, offline=offline, frozen=frozen, full=full)
    if frozen:
        raise UsageError("--frozen installs the lock, and nothing else", "give it alone")
    done = brain.skills.install(
        *specs,
        source=source,
        all=everything,
        values=_parameter_values(pairs),
        adopt=adopt,
        allow_hidden=allow_hidden,
        offline=offline,
        review=install_output.print_what_can_run,
        ask=_on_a_terminal(_ask),
        plugin=plugin,
        alias=alias,
        allow_run=allow_run,
        consent=_on_a_terminal(_consent),
    )
    nothing = "nothing to install"
    if done.unchanged:
        nothing = f"already installed: {', '.join(done.unchanged)}"
    return install_output.print_result(done, nothing, full=full)


def _restore(brain: Brain, *, offline: bool, frozen: bool, full: bool) -> int:
    """Put the locked skills in place, and unless `frozen` the clone's hook and merge driver too."""
    if frozen:
        done = brain.skills.restore(offline=offline, frozen=True)
        nothing = f"{count(len(done.unchanged), 'skill')} as in the lock"
        return install_output.print_result(done, nothing, full=full)
    notes = brain.setup.ready_clone()
    done = brain.skills.restore(offline=offline)
    nothing = f"this clone is ready ({count(len(done.unchanged), 'skill')} in the lock)"
    return install_output.print_result(replace(done, notes=notes + done.notes), nothing, full=full)


def _parameter_values(pairs: tuple[str, ...]) -> dict[str, str]:
    """The values that `--set KEY=VALUE` gives, by key."""
    values = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise UsageError("--set takes KEY=VALUE", "write it like --set tone=formal")
        values[key.strip()] = value
    return values


def _on_a_terminal(question: Question) -> Question | None:
    """The function that asks a question, or None if there is no person to answer."""
    return question if options.can_ask() else None


def _consent(name: str, parts: "list[AutorunPart]") -> bool:
    """Show what of a skill would run by itself, and ask the user whether it may."""
    output.line(f"{name} would run by itself:", err=True)
    for text in skill_output.run_lines(parts):
        output.line(f"  {text}", err=True)
    return click.confirm("Allow that?", default=False, err=True)


def _ask(skill: str, parameter: Parameter) -> str:
    """Ask the user for the value of a skill's parameter."""
    about = f" ({parameter.description})" if parameter.description else ""
    question = one_line(f"{skill} needs {parameter.name}{about}; Enter skips it")
    answer: str = click.prompt(question, default="", show_default=False, err=True)
    return answer.strip()


@options.writer("update", "Skills")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--to", metavar="REF", help="Move to a tag, branch or commit, and pin there.")
@click.option("--follow", metavar="SPEC", help="Say which skill upstream has made of it.")
@click.option("--ours", is_flag=True, help="Where edits conflict, keep yours.")
@click.option("--theirs", is_flag=True, help="Where edits conflict, take upstream's.")
@click.option("--markers", is_flag=True, help="Write conflicts into the files, uncommitted.")
@click.option("--continue", "finish", is_flag=True, help="Commit the conflicts that you settled.")
@click.option("--abort", is_flag=True, help="Go back to how it was before --markers.")
@click.option("--force", is_flag=True, help="Drop all local edits.")
@click.option("--check", is_flag=True, help="Change nothing; exit with 1 if something is new.")
@skill_options.allow_run
@skill_options.allow_hidden
@skill_options.offline
@skill_options.full
def update(
    brain: Brain,
    names: tuple[str, ...],
    to: str | None,
    follow: str | None,
    finish: bool,
    abort: bool,
    force: bool,
    check: bool,
    allow_run: bool,
    allow_hidden: bool,
    offline: bool,
    full: bool,
    **ways: bool,
) -> int:
    """Update skills, keeping your edits to them."""
    chosen = [way for way, wanted in ways.items() if wanted]
    mode_count = len(chosen) + [finish, abort, force].count(True)
    ends_an_update = finish or abort
    if mode_count > 1 or (ends_an_update and (to or follow)):
        raise UsageError(
            "--ours, --theirs, --markers, --continue, --abort and --force exclude each other",
            "give one",
        )
    if check and (mode_count or to or follow):
        raise UsageError("--check only looks, so it takes no way to update", "give it alone")
    if check:
        return install_output.print_check(brain.skills.check_updates(*names, offline=offline))
    if finish:
        done = brain.skills.finish_update(*names)
        return install_output.print_result(done, "nothing to commit", full=full)
    if abort:
        done = brain.skills.abort_update(*names)
        return install_output.print_result(done, "nothing to change", full=full)
    done = brain.skills.update(
        *names,
        to=to,
        follow=follow,
        conflicts=chosen[0] if chosen else "refuse",
        force=force,
        allow_hidden=allow_hidden,
        offline=offline,
        review=install_output.print_what_can_run,
        allow_run=allow_run,
        consent=_on_a_terminal(_consent),
    )
    nothing = f"nothing to update: {_why_unchanged(done)}"
    return install_output.print_result(done, nothing, full=full)


def _why_unchanged(done: "SkillsResult") -> str:
    """How many of the skills that an update passed over are up to date, and how many pinned."""
    reasons = []
    up_to_date = len(done.unchanged) - len(done.pinned)
    if up_to_date:
        reasons.append(f"{count(up_to_date, 'skill')} up to date")
    if done.pinned:
        reasons.append(f"{len(done.pinned)} pinned")
    return ", ".join(reasons) or "no skill is installed"


@options.writer("pin", "Skills")
@click.argument("name")
@click.argument("ref", required=False)
@skill_options.allow_run
@skill_options.allow_hidden
@skill_options.offline
@skill_options.full
def pin(
    brain: Brain,
    name: str,
    ref: str | None,
    allow_run: bool,
    allow_hidden: bool,
    offline: bool,
    full: bool,
) -> int:
    """Hold a skill where it is, or at REF, against updates."""
    name, _, attached = name.partition("@")
    ref = ref or attached
    if ref:
        done = brain.skills.update(
            name,
            to=ref,
            allow_hidden=allow_hidden,
            offline=offline,
            review=install_output.print_what_can_run,
            allow_run=allow_run,
            consent=_on_a_terminal(_consent),
        )
        return install_output.print_result(done, f"{name} is already pinned to {ref}", full=full)
    done = brain.skills.pin(name)
    return install_output.print_result(done, f"{name} is already pinned", full=full)


@options.writer("unpin", "Skills")
@click.argument("name")
def unpin(brain: Brain, name: str) -> None:
    """Let a pinned skill follow its registry again."""
    output.result(brain.skills.unpin(name), f"{name} is not pinned")


@options.writer("uninstall", "Skills")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--keep-config", is_flag=True, help="Keep its parameters, without asking.")
@click.option("--purge", is_flag=True, help="Remove its parameters too.")
@click.option("--force", is_flag=True, help="Delete edits that were never committed.")
@skill_options.full
def uninstall(
    brain: Brain, names: tuple[str, ...], keep_config: bool, purge: bool, force: bool, full: bool
) -> None:
    """Remove skills, with their links and lock entries.

    With no terminal to ask on, the config is kept.
    """
    if keep_config and purge:
        raise UsageError("--keep-config and --purge exclude each other", "give one")
    if not keep_config and not purge and options.can_ask():
        configs = brain.skills.config_files(*names)
        if configs:
            purge = not click.confirm(f"Keep the config in {', '.join(configs)}?", True, err=True)
    done = brain.skills.uninstall(*names, purge=purge, force=force)
    install_output.print_write(done, "nothing to change", ok=True, full=full)
