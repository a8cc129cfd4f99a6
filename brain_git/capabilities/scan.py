"""The scan: log a row for each skill, check the count against the disk, and write the page."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from brain_git.capabilities import logs, survey, usable
from brain_git.capabilities.families import FAMILIES, OWN_KEYWORDS, UNCLASSIFIED
from brain_git.capabilities.survey import Capability
from brain_git.findings import Finding
from brain_git.formats import markdown, skill
from brain_git.formats.text import count, one_line
from brain_git.formats.trailers import Record
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change, Owner, Result
from brain_git.store.layout import CAPABILITIES_PAGE
from brain_git.store.view import View

SCANNER = "git-brain-capabilities"
"""The name under which the scan records its own eval."""
_COLUMNS = ("Skill", "What it does", "Graduation", "Runs, 7 days", "Mean score", "Last run")


@dataclass(frozen=True)
class Scan(Result):
    ok: bool = True
    """Whether the log grew by as many rows as there are skills on disk."""
    ts: str = ""
    capabilities: list[Capability] = field(default_factory=list)
    damaged_lines: int = 0
    """Of the eval log. `findings` names them."""


def scan(view: View, *, markdown: bool) -> tuple[Change, Scan]:
    """The change that logs a row for each skill, and what the scan found."""
    view.require_brain()
    inventory = Inventory(view)
    found, findings, damaged = survey.survey(view, inventory)
    view.repo.filters.refuse_opaque(one.path for one in found)
    before = [line for _, line in logs.lines(view, logs.CAPABILITIES)]
    stamp = _unused_stamp(view, before)
    change = Change(
        f"scan capabilities: {count(len(found), 'skill')}", record=Record("capabilities")
    )
    shared = _shared(inventory, found, change)
    logs.append_rows(view, change, logs.CAPABILITIES, (_row(stamp, one) for one in shared))
    _queue_unclassified(view, change, stamp, shared)
    if markdown:
        change.write(view.layout.path(CAPABILITIES_PAGE), _page(shared, stamp), Owner.GENERATED)

    grown = sum(1 for _ in logs.lines(view.after(change), logs.CAPABILITIES)) - len(before)
    on_disk = _files_on_disk(view, inventory.folder)
    ok = grown == len(on_disk)
    if not ok:
        findings.append(_miscount(grown, on_disk, found))
    audit = {"ts": stamp, "skill": SCANNER, "score": float(ok), "skills": len(on_disk)}
    logs.append_rows(view, change, logs.EVALS, [audit | {"rows": grown, "damaged": damaged}])
    change.notes += [
        f"left out {name}: it is {why}" for name, why in survey.idle(inventory).items()
    ]
    return change, Scan(
        findings=findings, ok=ok, ts=stamp, capabilities=found, damaged_lines=damaged
    )


def _shared(inventory: Inventory, found: list[Capability], change: Change) -> list[Capability]:
    """Blank the text of skills that git ignores or encrypts, because the logs are committed."""
    folders = tuple(f"{inventory.folder_of(name)}/" for name in inventory.lock.installed)
    installed = {one.path for one in found if one.path.startswith(folders)}
    repo = inventory.view.repo
    paths = [one.path for one in found]
    private = (repo.ignored(paths) - installed) | repo.filters.encrypted(paths)
    names = [one.skill for one in found if one.path in private]
    if names:
        change.notes.append(
            f"ignored or encrypted by git, so logged with no text: {', '.join(names)}"
        )
    shared = []
    for one in found:
        if one.path in private:
            one = one._replace(description="", sample_input="", sample_output_hint="")
        shared.append(one)
    return shared


def _row(stamp: str, capability: Capability) -> dict[str, Any]:
    """A skill's row in the log of capabilities."""
    fields = capability._asdict()
    del fields["keyword"], fields["path"]
    return {"ts": stamp, **fields}


def _unused_stamp(view: View, earlier: list[bytes]) -> str:
    """The time as a stamp that no earlier scan has. Readers take the rows with the latest."""
    taken = {line[:40] for line in earlier}
    time = view.now
    while any(logs.stamp(time).encode() in start for start in taken):
        time += timedelta(milliseconds=1)
    return logs.stamp(time)


def _queue_unclassified(view: View, change: Change, stamp: str, found: list[Capability]) -> None:
    """Queue each unclassified skill for a spot check, unless it is queued already."""
    rows = (logs.parse(line) for _, line in logs.lines(view, logs.PENDING))
    queued = [row.get("skill") for row in rows if row]
    new = [one for one in found if one.verb_family == UNCLASSIFIED and one.skill not in queued]
    logs.append_rows(
        view,
        change,
        logs.PENDING,
        ({"ts": stamp, "skill": one.skill, "description": one.description} for one in new),
    )
    if new:
        change.notes.append(
            f"the keywords settle no family for {', '.join(one.skill for one in new)}; "
            f"add some to {view.layout.path(OWN_KEYWORDS)}"
        )


def _files_on_disk(view: View, skills_folder: str) -> list[str]:
    """List the skills from the file system alone, to cross-check the lock and git."""
    top = view.repo.top
    own = top / view.layout.path(usable.OWN_SKILLS)
    files = [
        *(top / skills_folder).glob(f"[!_]*/{skill.FILE}"),
        *own.glob(f"[!_.]*/{skill.FILE}"),
        *(file for file in own.glob("*") if usable.is_skill_page(file.name) and file.is_file()),
    ]
    for manifest in (top / skills_folder).glob(f"[!_.]*/{plugin.MANIFEST}"):
        folder = manifest.parents[1]
        inside = [file.relative_to(folder).as_posix() for file in folder.rglob(skill.FILE)]
        files += [folder / path for path in usable.of_plugin(manifest.read_bytes(), inside)]
    return [file.relative_to(top).as_posix() for file in files]


def _miscount(grown: int, on_disk: list[str], found: list[Capability]) -> Finding:
    """The failure for a log that grew by another number than the disk has skills."""
    odd = min({one.path for one in found}.symmetric_difference(on_disk), default=None)
    return Finding(
        "capabilities",
        "fail",
        odd,
        None,
        f"the log grew by {count(grown, 'row')}, but the disk has {count(len(on_disk), 'skill')}",
        "git and the disk disagree: look for a nested repository or a sparse checkout there",
    )


def by_family(capabilities: list[Capability]) -> dict[str, list[Capability]]:
    """The skills grouped by family, without the families that have none."""
    groups = {name: [one for one in capabilities if one.verb_family == name] for name in FAMILIES}
    return {name: members for name, members in groups.items() if members}


def score_text(mean: float | None) -> str:
    return "" if mean is None else f"{mean:.2f}"


def _page(capabilities: list[Capability], stamp: str) -> str:
    """The Markdown page that lists the skills, with a table for each family."""
    lines = [
        "# Brain capabilities",
        "",
        "<!-- Generated by `git brain capabilities --markdown`. Edits are overwritten. -->",
        "",
        f"{count(len(capabilities), 'skill')} as of {stamp}.",
    ]
    for family, members in by_family(capabilities).items():
        lines += ["", f"## {family}", "", f"{FAMILIES[family]}: {count(len(members), 'skill')}."]
        lines += ["", _table_row(*_COLUMNS), "|---|---|---|--:|--:|---|"]
        lines += [
            _table_row(
                one.skill,
                one_line(one.description, 160),
                one.graduation,
                str(one.runs_7d),
                score_text(one.mean_score_7d),
                one.last_run_ts or "",
            )
            for one in members
        ]
    return "\n".join(lines) + "\n"


def _table_row(*cells: str) -> str:
    return "| " + " | ".join(map(markdown.inline, cells)) + " |"
