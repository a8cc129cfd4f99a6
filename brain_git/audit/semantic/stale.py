"""STALE: tasks and projects that say one thing while the rest of the brain says another."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from brain_git.audit.semantic.issues import Action, Issue, issue
from brain_git.audit.semantic.survey import ARCHIVE, DELETE, ENRICH, REWRITE, Survey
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


def stale(survey: Survey) -> Iterator[Issue]:
    finished = defaultdict(list)
    for entry in survey.diary:
        if entry.state == "done":
            finished[slug(entry.title)].append(entry)
    for entry in survey.diary:
        if entry.state in PENDING and (found := _task(survey, entry, finished[slug(entry.title)])):
            yield found
    for path, page in survey.outside(survey.layout.path("todo")).items():
        if found := _todo(survey, path, page, finished[slug(page.title)]):
            yield found
    yield from _projects(survey)


def _task(survey: Survey, entry: DiaryEntry, namesakes: list[DiaryEntry]) -> Issue | None:
    # One that closed before this fell due is an earlier turn of a chore that recurs.
    for done in namesakes:
        if entry.state == "late" and done.date >= entry.date and done.project == entry.project:
            why = f"it is still open, but {done.path} records the same thing as done"
            return issue("stale", entry.path, why, [_DONE, _DROP, _POSTPONE], done.path)
    project = survey.projects.get(fold(entry.project or ""))
    if project and project.status in OVER:
        why = f"it is still open, but its project {project.id} is {project.status}"
        return issue("stale", entry.path, why, [_DROP, _DONE, _POSTPONE], project.path)
    if (days := (survey.today - entry.date).days) > LATE_DAYS:
        why = f"it was due {days:,} days ago, and has been neither done, postponed nor dropped"
        return issue("stale", entry.path, why, [_NEXT_WEEK, _DONE, _DROP, _POSTPONE])
    return None


def _todo(survey: Survey, path: str, page: Page, namesakes: list[DiaryEntry]) -> Issue | None:
    """Older brains keep tasks in `todo/`, with a status."""
    if page.get("status").lower() not in UNDER_WAY:
        return None
    born = diary.split_name(page_id(path))[0] or diary.born(page)
    if done := next((entry for entry in namesakes if not born or entry.date >= born), None):
        why = f"its status is {page.status}, but {done.path} records the same thing as done"
        return issue("stale", path, why, [_CLOSE, DELETE], done.path)
    if markdown.boxes(page.text) and not markdown.unticked(page.text):
        why = f"its status is {page.status}, but every box in it is ticked"
        return issue("stale", path, why, [_CLOSE, DELETE])
    last = max(filter(None, (born, _latest(page, ("due", *TOUCHED)))), default=survey.today)
    if (survey.today - last).days > QUIET_DAYS:
        why = f"its status is {page.status}, but it has not been touched since {last}"
        return issue("stale", path, why, [ENRICH, _CLOSE, DELETE])
    return None


def _projects(survey: Survey) -> Iterator[Issue]:
    last_entry = {fold(entry.project or ""): entry.date for entry in survey.diary}
    # An open task is raised by itself, and settling it moves the project.
    busy = {fold(entry.project or "") for entry in survey.diary if entry.state in PENDING}
    quiet: list[tuple[Row, date]] = []
    for name, row in survey.projects.items():
        if row.status not in UNDER_WAY or name in busy or row.broken:
            continue
        if row.collection == survey.layout.pages or row.path not in survey.paths:
            continue  # Beside code, a page is stale when the code moves: see `git brain stale`.
        page = survey.page(row)
        if not survey.rules.needs_headers and not page.get("status"):
            continue  # It does not claim to be under way.
        said = [dates.parse_time(entry.get("time")) for entry in page.entries]
        days = [last_entry.get(name), _latest(page, TOUCHED), *(t.date() for t in said if t)]
        last = max(filter(None, days), default=None)
        if last and (survey.today - last).days > QUIET_DAYS:
            quiet.append((row, last))
    edited = _edited_lately(survey) if quiet else set()
    for row, last in quiet:
        if home(row.path) not in edited:
            why = f"it is {row.status}, but neither its page nor its diary has moved since {last}"
            yield issue("stale", row.path, why, [ARCHIVE, ENRICH, REWRITE])


def _latest(page: Page, fields: tuple[str, ...]) -> date | None:
    times = (dates.parse_time(page.get(field)) for field in fields)
    return max((time.date() for time in times if time), default=None)


def _edited_lately(survey: Survey) -> set[str]:
    """The pages that git has seen change, with their folders. Hand edits stamp no header."""
    view, layout = survey.view, survey.layout
    folders = list(layout.freeform_folders)
    since = view.now - timedelta(days=QUIET_DAYS)
    commits = log.commits(view.repo, paths=folders, since=since, changes="modified")
    paths = {path for commit in commits if not commit.operation for path in commit.paths}
    return paths | {path.rpartition("/")[0] for path in paths}
