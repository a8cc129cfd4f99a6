"""Bringing skills in and out: `install`, `update`, `pin`, `unpin` and `uninstall`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import click

from brain_git.brain import Brain
from brain_git.cli import abilities, options, output, skills
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.formats.skill import Parameter
from brain_git.formats.text import count, one_line, some

if TYPE_CHECKING:
    from brain_git.skills.autorun import Part
    from brain_git.skills.info import UpdateCheck
    from brain_git.skills.results import SkillReport, SkillsResult
    from brain_git.store.change import Result

Question = TypeVar("Question")
_EXECUTABLES_SHOWN = 8
_DIFF_LINES_SHOWN = 100
_ROWS_SHOWN = 20

_full = click.option("--full", is_flag=True, help="Print all of a long diff or report.")


@options.writer("install", "Skills")
@click.argument("specs", nargs=-1, metavar="[SPEC]...")
@skills.source
@click.option("--all", "everything", is_flag=True, help="Every skill that is on offer.")
@click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="Set a parameter.")
@click.option("--adopt", is_flag=True, help="Take over what is there, keeping its edits.")
@click.option("--plugin", is_flag=True, help="The whole plugin, even if the skill works alone.")
@click.option("--as", "alias", metavar="NAME", help="Install it under another name.")
@click.option("--frozen", is_flag=True, help="Restore exactly what the lock records, or fail.")
@skills.allow_run
@skills.allow_hidden
@skills.offline
@_full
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
        review=_review,
        ask=_on_a_terminal(_ask),
        plugin=plugin,
        alias=alias,
        allow_run=allow_run,
        consent=_on_a_terminal(_consent),
    )
    if done.unchanged:
        return _print_result(done, f"already installed: {', '.join(done.unchanged)}", full=full)
    return _print_result(done, "nothing to install", full=full)


def _restore(brain: Brain, *, offline: bool, frozen: bool, full: bool) -> int:
    """Put the locked skills in place, and unless `frozen` the clone's hook and merge driver too."""
    if frozen:
        done = brain.skills.restore(offline=offline, frozen=True)
        return _print_result(
            done, f"{count(len(done.unchanged), 'skill')} as in the lock", full=full
        )
    notes = brain.setup.ready_clone()
    done = brain.skills.restore(offline=offline)
    nothing = f"this clone is ready ({count(len(done.unchanged), 'skill')} in the lock)"
    return _print_result(replace(done, notes=notes + done.notes), nothing, full=full)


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


def _consent(name: str, parts: "list[Part]") -> bool:
    """Show what of a skill would run by itself, and ask the user whether it may."""
    output.line(f"{name} would run by itself:", err=True)
    for text in skills.run_lines(parts):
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
@skills.allow_run
@skills.allow_hidden
@skills.offline
@_full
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
        return _print_check(brain.skills.check_updates(*names, offline=offline))
    if finish:
        return _print_result(brain.skills.finish_update(*names), "nothing to commit", full=full)
    if abort:
        return _print_result(brain.skills.abort_update(*names), "nothing to change", full=full)
    done = brain.skills.update(
        *names,
        to=to,
        follow=follow,
        conflicts=chosen[0] if chosen else "refuse",
        force=force,
        allow_hidden=allow_hidden,
        offline=offline,
        review=_review,
        allow_run=allow_run,
        consent=_on_a_terminal(_consent),
    )
    return _print_result(done, f"nothing to update: {_why_unchanged(done)}", full=full)


def _why_unchanged(done: "SkillsResult") -> str:
    """How many of the skills that an update passed over are up to date, and how many pinned."""
    reasons = []
    up_to_date = len(done.unchanged) - len(done.pinned)
    if up_to_date:
        reasons.append(f"{count(up_to_date, 'skill')} up to date")
    if done.pinned:
        reasons.append(f"{len(done.pinned)} pinned")
    return ", ".join(reasons) or "no skill is installed"


def _print_check(check: "UpdateCheck") -> int:
    """Print what `update --check` found, and return the exit status."""
    if output.mode.json:
        output.json(check._asdict() | {"updates": skills.updates_json(check.updates)})
    elif check.updates:
        skills.print_updates(check.updates)
    elif check.ok:
        output.line(f"nothing new for {count(check.installed_count, 'skill')}")
    skills.print_problems(check.problems)
    return 0 if check.ok and not check.problems else 1


@options.writer("pin", "Skills")
@click.argument("name")
@click.argument("ref", required=False)
@skills.allow_run
@skills.allow_hidden
@skills.offline
@_full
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
            review=_review,
            allow_run=allow_run,
            consent=_on_a_terminal(_consent),
        )
        return _print_result(done, f"{name} is already pinned to {ref}", full=full)
    return _print_result(brain.skills.pin(name), f"{name} is already pinned", full=full)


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
@_full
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
    _print_write(done, "nothing to change", ok=True, full=full)


def _review(reports: "list[SkillReport]") -> None:
    """Name all that can run before it is written. With --json it is in the result."""
    if output.mode.json:
        return
    for text in _what_runs(reports):
        output.note(text)
    for text in abilities.before_writing(reports):
        output.line(text, err=True)


def _what_runs(reports: "list[SkillReport]") -> Iterator[str]:
    """A line for each skill's executables, and for each part that runs by itself."""
    for report in reports:
        if report.executables:
            shown = one_line(some(report.executables, _EXECUTABLES_SHOWN))
            yield f"{report.name} brings {count(len(report.executables), 'executable')}: {shown}"
        for text in skills.run_lines(report.runs):
            yield f"{report.name}: {text}"


def _print_result(done: "SkillsResult", nothing: str, *, full: bool) -> int:
    """Print an install or an update, and return the exit status."""
    has_conflicts = any(report.conflicts for report in done.skills)
    ok = not done.skipped and not has_conflicts
    only_failed = done.skipped and not done.skills and not done.paths
    if output.mode.json:
        notes = [*_what_runs(done.skills), *done.notes]
        output.result(replace(done, notes=notes), nothing, ok=ok)
    elif only_failed:
        output.remarks(done)
    else:
        _print_write(done, nothing, ok=ok, full=full)
    if done.diff is None and not output.mode.json:
        _print_reports(done.skills, full=full)
    for report in done.skills:
        for warning in _warnings(report):
            output.line(Styled("warning: ", "yellow"), output.runnable(warning), err=True)
    skills.print_problems(done.skipped)
    return 0 if ok else 1


def _print_write(done: "Result", nothing: str, *, ok: bool, full: bool) -> None:
    """Print what was written. Unless `full`, a long diff gives way to the list of its files."""
    if full or output.mode.json:
        output.result(done, nothing, ok=ok)
        return
    length = (done.diff or "").count("\n")
    if length <= _DIFF_LINES_SHOWN:
        tags = [] if len(done.tags) > _ROWS_SHOWN else done.tags
        output.result(replace(done, tags=tags), nothing, ok=ok)
        return
    for path in done.paths[:_ROWS_SHOWN]:
        output.line(one_line(path))
    if len(done.paths) > _ROWS_SHOWN:
        output.line(f"and {count(len(done.paths) - _ROWS_SHOWN, 'more file')}")
    output.line(f"The diff has {length:,} lines; add --full to print it")
    output.result(replace(done, diff=""), nothing, ok=ok)


def _print_reports(reports: "Sequence[SkillReport]", *, full: bool) -> None:
    """Print what happened to each skill. Of many, those with nothing to add are only counted."""
    passed_over = 0
    for number, report in enumerate(reports):
        has_more = report.postinstall or any(_details(report, brief=True).values())
        if full or has_more or number < _ROWS_SHOWN:
            _print_report(report, brief=len(reports) > 3)
        else:
            passed_over += 1
    if passed_over:
        output.line(output.aimed(f"and {passed_over:,} more; to see them all: git brain list"))


def _print_report(report: "SkillReport", *, brief: bool) -> None:
    """Print what happened to one skill. `brief` leaves out how to use and configure a new one."""
    verb = "Merged with conflicts" if report.conflicts else report.action.capitalize()
    origin = f"{_versions(report)} from {report.source}".lstrip()
    if report.needed_by:
        origin += f", for {report.needed_by}"
    output.line(f"{verb}: ", Styled(report.name, "bold"), f" {origin}")
    for label, items in _details(report, brief=brief).items():
        if items:
            output.line(f"  {label}: {one_line(', '.join(items))}")
    postinstall = (report.postinstall or "").strip()
    if postinstall:
        changed = " has changed" if report.action == "updated" else ""
        output.line(Styled(f"  POSTINSTALL.md{changed} (nothing in it was run):", "bold"))
        for text in postinstall.split("\n"):
            output.line(f"  | {text}".rstrip())


def _versions(report: "SkillReport") -> str:
    """A skill's version, with the step from its old version or commit if it has moved."""
    version = skills.version_text(report.version)
    if report.previous_version not in (None, report.version):
        return f"{skills.version_text(report.previous_version)} -> {version or 'no version'}"
    if report.commit and report.previous_commit and report.commit != report.previous_commit:
        return f"{version} ({report.previous_commit[:7]} -> {report.commit[:7]})".lstrip()
    return version


def _details(report: "SkillReport", *, brief: bool) -> dict[str, Sequence[str]]:
    """The lists to show under a skill's name, by label. Any of them may be empty."""
    details: dict[str, Sequence[str]] = {}
    if report.action in ("installed", "adopted") and not brief:
        details["Config"] = [report.config]
        if not report.parts:
            details["Use"] = [f"/{report.name}"]
    if report.action != "updated":
        details["Plugin with"] = report.parts
    details["Your edits, kept"] = report.local_edits
    details["Conflicts"] = report.conflicts
    details["Packages that it uses (not installed)"] = report.packages
    details["New requirements"] = report.new_requirements
    details["New parameters"] = report.new_parameters
    return details


def _warnings(report: "SkillReport") -> Iterator[str]:
    """What still keeps a skill from working, with what the user can do about it."""
    name = report.name
    for key in report.missing_env:
        yield f"{key} is not set in .env, so {name} may not work"
    for key in report.missing_parameters:
        yield f"{name} needs its parameter {key}: run `git brain config {name} {key} VALUE`"
    for agent, kinds in report.unusable.items():
        yield f"{agent} cannot use the {', '.join(kinds)} of {name}"
    if any(part.is_off for part in report.runs):
        are_off = f"the hooks and servers of {name} are off"
        if report.may_run:
            yield f"{are_off}; to turn them on, run `git brain install {name} --allow-run`"
        else:
            yield f"{are_off}, as the policy requires"
    if report.conflicts:
        yield f"edit the files in conflict, then run `git brain update {name} --continue`"
