"""What `install`, `update`, `pin` and `uninstall` print."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from brain_git.cli import abilities, output, skill_output
from brain_git.cli.output import Styled
from brain_git.formats.text import count, one_line, some

if TYPE_CHECKING:
    from brain_git.skills.info import UpdateCheck
    from brain_git.skills.results import SkillReport, SkillsResult
    from brain_git.store.change import Result

_EXECUTABLES_SHOWN = 8
_DIFF_LINES_SHOWN = 100
_ROWS_SHOWN = 20
_SKILLS_IN_DETAIL = 3


def print_what_can_run(reports: "list[SkillReport]") -> None:
    """Print what can run in the arriving skills, before they are written.

    With --json it is in the result instead.
    """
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
        for text in skill_output.run_lines(report.runs):
            yield f"{report.name}: {text}"


def print_result(done: "SkillsResult", nothing: str, *, full: bool) -> int:
    """Print an install or an update, or `nothing` if it changed none. Returns the exit status."""
    has_conflicts = any(report.conflicts for report in done.skills)
    ok = not done.skipped and not has_conflicts
    only_failed = done.skipped and not done.skills and not done.paths
    if output.mode.json:
        notes = [*_what_runs(done.skills), *done.notes]
        output.result(replace(done, notes=notes), nothing, ok=ok)
    elif only_failed:
        output.remarks(done)
    else:
        print_write(done, nothing, ok=ok, full=full)
    if done.diff is None and not output.mode.json:
        _print_reports(done.skills, full=full)
    for report in done.skills:
        for warning in _warnings(report):
            output.line(Styled("warning: ", "yellow"), output.runnable(warning), err=True)
    skill_output.print_problems(done.skipped)
    return 0 if ok else 1


def print_write(done: "Result", nothing: str, *, ok: bool, full: bool) -> None:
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


def print_check(check: "UpdateCheck") -> int:
    """Print what `update --check` found, and return the exit status."""
    if output.mode.json:
        output.json(check._asdict() | {"updates": skill_output.updates_json(check.updates)})
    elif check.updates:
        skill_output.print_updates(check.updates)
    elif check.ok:
        output.line(f"nothing new for {count(check.installed_count, 'skill')}")
    skill_output.print_problems(check.problems)
    return 0 if check.ok and not check.problems else 1


def _print_reports(reports: "Sequence[SkillReport]", *, full: bool) -> None:
    """Print what happened to each skill. Of many, those with nothing to add are only counted."""
    passed_over = 0
    for number, report in enumerate(reports):
        has_more = report.postinstall or any(_details(report, brief=True).values())
        if full or has_more or number < _ROWS_SHOWN:
            _print_report(report, brief=len(reports) > _SKILLS_IN_DETAIL)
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
    version = skill_output.version_text(report.version)
    if report.previous_version not in (None, report.version):
        return f"{skill_output.version_text(report.previous_version)} -> {version or 'no version'}"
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
