"""Bringing skills in and out: `install`, `update`, `pin`, `unpin` and `uninstall`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from brain_git.brain import Brain
from brain_git.cli import options, output, skills
from brain_git.cli.output import Styled
from brain_git.errors import UsageError
from brain_git.formats.skill import Parameter
from brain_git.formats.text import count, one_line, some

if TYPE_CHECKING:
    from brain_git.skills.autorun import Part
    from brain_git.skills.info import UpdateCheck
    from brain_git.skills.results import SkillReport, SkillsResult

_EXECUTABLES_SHOWN = 8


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
) -> int:
    """Install skills and plugins, or with no name ready a fresh clone.

    SPEC is NAME, REGISTRY/NAME, OWNER/REPO/NAME or an address; @REF after a name pins it. NAME may
    be PLUGIN:SKILL. With no SPEC, the git hook, the merge driver and any locked skill that is
    missing are put in place; --adopt then takes over all that `npx skills` installed.
    """
    is_bare = not (specs or everything or source or pairs or adopt or plugin or alias or allow_run)
    if frozen and not is_bare:
        raise UsageError("--frozen installs the lock, and nothing else", "give it alone")
    if frozen:
        done = brain.skills.restore(offline=offline, frozen=True)
        return _print_result(done, f"{count(len(done.unchanged), 'skill')} as in the lock")
    if is_bare:
        notes = brain.setup.ready_clone()
        done = brain.skills.restore(offline=offline)
        nothing = f"this clone is ready ({count(len(done.unchanged), 'skill')} in the lock)"
        return _print_result(replace(done, notes=notes + done.notes), nothing)
    if not all(pair.partition("=")[0].strip() and "=" in pair for pair in pairs):
        raise UsageError("--set takes KEY=VALUE", "write it like --set tone=formal")
    done = brain.skills.install(
        *specs,
        source=source,
        all=everything,
        values={key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)},
        adopt=adopt,
        allow_hidden=allow_hidden,
        offline=offline,
        review=_review,
        ask=_ask if options.can_ask() else None,
        plugin=plugin,
        alias=alias,
        allow_run=allow_run,
        consent=_consent if options.can_ask() else None,
    )
    kept = ", ".join(done.unchanged)
    return _print_result(done, f"already installed: {kept}" if kept else "nothing to install")


def _consent(name: str, parts: "list[Part]") -> bool:
    output.line(f"{name} would run by itself:", err=True)
    for text in skills.run_lines(parts):
        output.line(f"  {text}", err=True)
    return click.confirm("Allow that?", default=False, err=True)


def _ask(skill: str, parameter: Parameter) -> str:
    about = f" ({parameter.description})" if parameter.description else ""
    question = one_line(f"{skill} needs {parameter.name}{about}; Enter skips it")
    answer: str = click.prompt(question, default="", show_default=False, err=True)
    return answer.strip()


@options.writer("update", "Skills")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--to", metavar="REF", help="Move to a tag, branch or commit, and pin there.")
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
def update(
    brain: Brain,
    names: tuple[str, ...],
    to: str | None,
    finish: bool,
    abort: bool,
    force: bool,
    check: bool,
    allow_run: bool,
    allow_hidden: bool,
    offline: bool,
    **ways: bool,
) -> int:
    """Update skills, keeping your edits to them."""
    chosen = [way for way, wanted in ways.items() if wanted]
    if len(chosen) + finish + abort + force > 1 or ((finish or abort) and to):
        raise UsageError(
            "--ours, --theirs, --markers, --continue, --abort and --force exclude each other",
            "give one",
        )
    if check and (chosen or finish or abort or force or to):
        raise UsageError("--check only looks, so it takes no way to update", "give it alone")
    if check:
        return _print_check(brain.skills.check_updates(*names, offline=offline))
    if finish:
        return _print_result(brain.skills.finish_update(*names), "nothing to commit")
    if abort:
        return _print_result(brain.skills.abort_update(*names), "nothing to change")
    done = brain.skills.update(
        *names,
        to=to,
        conflicts=chosen[0] if chosen else "refuse",
        force=force,
        allow_hidden=allow_hidden,
        offline=offline,
        review=_review,
        allow_run=allow_run,
        consent=_consent if options.can_ask() else None,
    )
    current = len(done.unchanged) - len(done.pinned)
    parts = [f"{count(current, 'skill')} up to date"] if current else []
    parts += [f"{len(done.pinned)} pinned"] if done.pinned else []
    return _print_result(done, f"nothing to update: {', '.join(parts) or 'no skill is installed'}")


def _print_check(found: "UpdateCheck") -> int:
    if output.mode.json:
        updates = [output.renamed(update, pinned="is_pinned") for update in found.updates]
        output.json(found._asdict() | {"updates": updates})
    elif found.updates:
        skills.print_updates(found.updates)
    elif found.ok:
        output.line(f"nothing new for {count(found.installed_count, 'skill')}")
    return skills.print_problems(found.problems) or int(not found.ok)


@options.writer("pin", "Skills")
@click.argument("name")
@click.argument("ref", required=False)
@skills.allow_run
@skills.allow_hidden
@skills.offline
def pin(
    brain: Brain, name: str, ref: str | None, allow_run: bool, allow_hidden: bool, offline: bool
) -> int:
    """Hold a skill where it is, or at REF, against updates."""
    name, _, attached = name.partition("@")
    if ref := ref or attached:
        done = brain.skills.update(
            name,
            to=ref,
            allow_hidden=allow_hidden,
            offline=offline,
            review=_review,
            allow_run=allow_run,
            consent=_consent if options.can_ask() else None,
        )
        return _print_result(done, f"{name} is already pinned to {ref}")
    return _print_result(brain.skills.pin(name), f"{name} is already pinned")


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
def uninstall(
    brain: Brain, names: tuple[str, ...], keep_config: bool, purge: bool, force: bool
) -> None:
    """Remove skills, with their links and lock entries.

    With no terminal to ask on, the config is kept.
    """
    if keep_config and purge:
        raise UsageError("--keep-config and --purge exclude each other", "give one")
    asks = not (keep_config or purge) and options.can_ask()
    if asks and (configs := brain.skills.config_files(*names)):
        purge = not click.confirm(f"Keep the config in {', '.join(configs)}?", True, err=True)
    output.result(brain.skills.uninstall(*names, purge=purge, force=force))


def _review(reports: "list[SkillReport]") -> None:
    """Name all that can run before it is written. With --json it is in the result."""
    for text in () if output.mode.json else _what_runs(reports):
        output.note(text)


def _what_runs(reports: "list[SkillReport]") -> Iterator[str]:
    for report in reports:
        if report.executables:
            shown = one_line(some(report.executables, _EXECUTABLES_SHOWN))
            yield f"{report.name} brings {count(len(report.executables), 'executable')}: {shown}"
        yield from (f"{report.name}: {text}" for text in skills.run_lines(report.runs))


def _print_result(done: "SkillsResult", nothing: str) -> int:
    """Print an install or an update, and return the exit status."""
    unsettled = any(report.conflicts for report in done.skills)
    if output.mode.json:
        done = replace(done, notes=[*_what_runs(done.skills), *done.notes])
    if done.skills or done.paths or not done.skipped or output.mode.json:
        output.result(done, nothing, ok=not (done.skipped or unsettled))
    else:
        output.remarks(done)
    if done.diff is None and not output.mode.json:
        for report in done.skills:
            _print_report(report, brief=len(done.skills) > 3)
    for report in done.skills:
        _print_warnings(report)
    return skills.print_problems(done.skipped) or int(unsettled)


def _print_report(report: "SkillReport", *, brief: bool) -> None:
    versions = skills.version_text(report.version)
    if report.previous_version not in (None, report.version):
        versions = f"{skills.version_text(report.previous_version)} -> {versions or 'no version'}"
    elif report.commit and report.previous_commit and report.commit != report.previous_commit:
        versions = f"{versions} ({report.previous_commit[:7]} -> {report.commit[:7]})".lstrip()
    why = f", for {report.needed_by}" if report.needed_by else ""
    verb = "Merged with conflicts" if report.conflicts else report.action.capitalize()
    origin = f" {versions} from {report.source}{why}" if versions else f" from {report.source}{why}"
    output.line(f"{verb}: ", Styled(report.name, "bold"), origin)
    is_new = report.action in ("installed", "adopted") and not brief
    details = {
        "Config": [report.config] if is_new else [],
        "Use": [f"/{report.name}"] if is_new and not report.parts else [],
        "Plugin with": report.parts if report.action != "updated" else [],
        "Your edits, kept": report.local_edits,
        "Conflicts": report.conflicts,
        "Packages that it uses (not installed)": report.packages,
        "New requirements": report.new_requirements,
        "New parameters": report.new_parameters,
    }
    for label, items in details.items():
        if items:
            output.line(f"  {label}: {one_line(', '.join(items))}")
    if report.postinstall and report.postinstall.strip():
        changed = " has changed" if report.action == "updated" else ""
        output.line(Styled(f"  POSTINSTALL.md{changed} (nothing in it was run):", "bold"))
        for text in report.postinstall.strip().split("\n"):
            output.line(f"  | {text}".rstrip())


def _print_warnings(report: "SkillReport") -> None:
    name = report.name
    texts = [f"{key} is not set in .env, so {name} may not work" for key in report.missing_env]
    texts += [
        f"{name} needs its parameter {key}: run `git brain config {name} {key} VALUE`"
        for key in report.missing_parameters
    ]
    texts += [
        f"{agent} cannot use the {', '.join(kinds)} of {name}"
        for agent, kinds in report.unusable.items()
    ]
    if any(part.is_off for part in report.runs):
        cure = f"; to turn them on, run `git brain install {name} --allow-run`"
        why = cure if report.may_run else ", as the policy requires"
        texts.append(f"the hooks and servers of {name} are off{why}")
    if report.conflicts:
        texts.append(f"edit the files in conflict, then run `git brain update {name} --continue`")
    for text in texts:
        output.line(Styled("warning: ", "yellow"), output.runnable(text), err=True)
