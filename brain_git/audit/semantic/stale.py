"""STALE: tasks and projects that say one thing while the rest of the brain says another."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.survey import ARCHIVE, DELETE, ENRICH, REWRITE, BrainSurvey
from brain_git.formats import dates, diary, markdown
from brain_git.formats.page import OVER, TOUCHED, UNDER_WAY, Page
from brain_git.formats.text import fold, slug
from brain_git.git import log
from brain_git.pages.diary.entries import PENDING, DiaryEntry
from brain_git.store.layout import page_id
from brain_git.store.rows import Row, home

LATE_DAYS = 30
QUIET_DAYS = 180

_DONE = Action("done", "mark it as done")
_DROP = Action("drop", "drop it")
_POSTPONE = Action("postpone", "postpone it", asks="To when?")
_NEXT_WEEK = Action("postpone", "look at it again in a week", "+7d")
_CLOSE = Action("close", "mark it as done")


def stale(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the tasks and projects that are open, though they seem done or given up."""
    finished = defaultdict(list)
    for entry in survey.diary:
        if entry.state == "done":
            finished[slug(entry.title)].append(entry)
    verdicts = []
    for entry in survey.diary:
        if entry.state in PENDING:
            verdicts.append(_task(survey, entry, finished[slug(entry.title)]))
    for path, page in survey.outside(survey.layout.path("todo")).items():
        verdicts.append(_todo(survey, path, page, finished[slug(page.title)]))
    yield from filter(None, verdicts)
    yield from _quiet_projects(survey)


def _task(survey: BrainSurvey, entry: DiaryEntry, namesakes: list[DiaryEntry]) -> Issue | None:
    """Judge an open task of the diary, given the finished entries with the same title."""
    # One that closed before this fell due is an earlier turn of a chore that recurs.
    for done in namesakes:
        if entry.state == "late" and done.date >= entry.date and done.project == entry.project:
            why = f"it is still open, but {done.path} records the same thing as done"
            return issue("stale", entry.path, why, [_DONE, _DROP, _POSTPONE], done.path)
    project = survey.projects.get(fold(entry.project or ""))
    if project and project.status in OVER:
        why = f"it is still open, but its project {project.id} is {project.status}"
        return issue("stale", entry.path, why, [_DROP, _DONE, _POSTPONE], project.path)
    days_late = (survey.today - entry.date).days
    if days_late > LATE_DAYS:
        why = f"it was due {days_late:,} days ago, and has been neither done, postponed nor dropped"
        return issue("stale", entry.path, why, [_NEXT_WEEK, _DONE, _DROP, _POSTPONE])
    return None


def _todo(survey: BrainSurvey, path: str, page: Page, namesakes: list[DiaryEntry]) -> Issue | None:
    """Judge a task in an older brain's `todo/`, given the finished entries with its title."""
    if page.get("status").lower() not in UNDER_WAY:
        return None
    born = diary.split_name(page_id(path))[0] or diary.born(page)
    for done in namesakes:
        if not born or done.date >= born:
            why = f"its status is {page.status}, but {done.path} records the same thing as done"
            return issue("stale", path, why, [_CLOSE, DELETE], done.path)
    if markdown.boxes(page.text) and not markdown.unticked(page.text):
        why = f"its status is {page.status}, but every box in it is ticked"
        return issue("stale", path, why, [_CLOSE, DELETE])
    stamps = [page.get(field) for field in ("due", *TOUCHED)]
    last = _latest(stamps, born)
    if last and (survey.today - last).days > QUIET_DAYS:
        why = f"its status is {page.status}, but it has not been touched since {last}"
        return issue("stale", path, why, [ENRICH, _CLOSE, DELETE])
    return None


def _quiet_projects(survey: BrainSurvey) -> Iterator[Issue]:
    """Find the projects that are under way, and whose page and diary have long stood still."""
    last_entry = {fold(entry.project or ""): entry.date for entry in survey.diary}
    quiet: dict[Row, date] = {}
    for name, row in _idle_projects(survey).items():
        page = survey.page(row)
        if not survey.rules.needs_headers and not page.get("status"):
            continue  # It does not claim to be under way.
        stamps = [page.get(field) for field in TOUCHED]
        stamps += [entry.get("time") for entry in page.entries]
        last = _latest(stamps, last_entry.get(name))
        if last and (survey.today - last).days > QUIET_DAYS:
            quiet[row] = last
    if not quiet:
        return
    edited = _edited_lately(survey)
    for row, last in quiet.items():
        if home(row.path) not in edited:
            why = f"it is {row.status}, but neither its page nor its diary has moved since {last}"
            yield issue("stale", row.path, why, [ARCHIVE, ENRICH, REWRITE])


def _idle_projects(survey: BrainSurvey) -> dict[str, Row]:
    """The wiki's projects that are under way and have no open task, by folded id."""
    # An open task is raised by itself, and settling it moves the project.
    busy = {fold(entry.project or "") for entry in survey.diary if entry.state in PENDING}
    idle = {}
    for name, row in survey.projects.items():
        if row.status not in UNDER_WAY or name in busy or row.broken:
            continue
        # Beside code, a page is stale when the code moves: see `git brain stale`.
        if row.collection != survey.layout.pages and row.path in survey.paths:
            idle[name] = row
    return idle


def _latest(stamps: list[str], day: date | None) -> date | None:
    """The latest of a day and the days of those stamps that can be read."""
    days = [time.date() for time in map(dates.parse_time, stamps) if time]
    if day:
        days.append(day)
    return max(days, default=None)


def _edited_lately(survey: BrainSurvey) -> set[str]:
    """The pages that git has seen edited by hand, which stamps no header, and their folders."""
    since = survey.view.now - timedelta(days=QUIET_DAYS)
    folders = survey.layout.freeform_folders
    paths: set[str] = set()
    for commit in log.commits(survey.view.repo, paths=folders, since=since, changes="modified"):
        if not commit.operation:
            paths.update(commit.paths)
    return paths | {path.rpartition("/")[0] for path in paths}
