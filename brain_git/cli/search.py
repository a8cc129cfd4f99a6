"""Finding what the brain knows: `search`, `why`, `links` and `timeline`."""

from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.commits import highlighted, print_commits, print_leads, print_section
from brain_git.cli.output import Styled
from brain_git.errors import NotFoundError, UsageError
from brain_git.formats.text import one_line
from brain_git.recall.why import Explanation
from brain_git.search.commit_search import room_beside
from brain_git.search.search import Hit

_NO_PAGES = ("root", "diary", "skill", "guide")
_SAYS = {"covers": "covers {}", "entry": "an entry names {}: {}", "text": "its text names {}"}


@options.reader("search", "Recall")
@click.argument("words", nargs=-1, required=True)
@click.option("-n", "--limit", type=int, default=10, metavar="N", help="At most N results (10).")
@click.option("--category", help="Only this category or wiki kind, or root, diary or skill.")
@click.option("--tag", help="Only pages with this tag.")
@click.option("--history", is_flag=True, help="Also search timelines and archived pages.")
@click.option("--commits", is_flag=True, help="Search this branch's commits instead.")
def search(
    brain: Brain,
    words: tuple[str, ...],
    limit: int,
    category: str | None,
    tag: str | None,
    history: bool,
    commits: bool,
) -> None:
    """Find pages by keywords or by a question.

    It reads pages, root pages, the wiki, the diary and the installed skills' descriptions. A phrase
    in double quotes must occur as it is: git brain search '"at least once"' delivery

    If it finds little, a few commits follow. Searching commits needs no brain.
    """
    query = " ".join(words)
    if commits:
        if category or tag or history:
            raise UsageError(
                "--category, --tag and --history are about pages", "leave them out, or --commits"
            )
        print_commits(brain.recall.search_commits(query, limit=limit), "(no commit matches)")
        return
    adds_commits = not (output.mode.json or category or tag)
    try:
        hits = brain.recall.search(query, limit=limit, category=category, tag=tag, history=history)
    except NotFoundError as error:
        if not (adds_commits and (found := brain.recall.search_commits(query, limit=limit))):
            raise
        print_section("From the commit history", found, first=True)
        output.note(f"{error.message}; {error.hint}")
        return
    if output.mode.json:
        output.json(hits)
        return
    _print_hits(hits)
    found = []
    if adds_commits and (room := room_beside(hits, limit)):
        found = brain.recall.search_commits(query, limit=room, wait=False)
    if not hits:
        more = "" if history else "; --history also searches timelines and archived pages"
        output.line(f"({'no page' if found else 'nothing'} matches{more})")
    print_section("From the commit history (--commits shows more)", found)


def _print_hits(hits: list[Hit]) -> None:
    for hit in hits:
        where = "" if hit.where == "current" else hit.where
        is_telling = hit.status == "draft" or hit.category == "decision" or where == "archived"
        status = hit.status if is_telling and hit.status not in ("active", "accepted") else ""
        where = "" if where == "archived" else where
        output.page_heading(
            hit.id, hit.title, where, status, f"linked with {hit.via}" if hit.via else ""
        )
        if hit.category in _NO_PAGES:
            output.line(Styled(f"  {one_line(hit.path)}", "dim"))
        if hit.snippet:
            output.line("  ", *highlighted(hit.snippet, hit.matched))


@options.reader("why", "Recall")
@click.argument("paths", metavar="[PATH[:LINE|::NAME]]...", nargs=-1)
@click.option("--staged", is_flag=True, help="The files that are staged for the next commit.")
@click.option("--commits", is_flag=True, help="Only the commits. In JSON, they replace the pages.")
@click.option("-n", "--limit", type=int, metavar="N", help="At most N commits (5), or leads (10).")
@click.option("--leads", is_flag=True, help="What in the history is worth a page.")
def why(
    brain: Brain,
    paths: tuple[str, ...],
    staged: bool,
    commits: bool,
    limit: int | None,
    leads: bool,
) -> None:
    """Show the pages and commits that explain some code.

    Pages that cover it come first, then those that name it, then the commits that wrote it, with
    their reasons. Moves are followed, and reformatting is skipped. It needs no brain. The exit
    status is 0 whether or not there are any.
    """
    most: dict[str, Any] = {} if limit is None else {"limit": limit}
    if leads:
        if paths or staged or commits:
            raise UsageError("--leads is about the whole repository", "give it alone")
        print_leads(brain.recall.leads(**most))
        return
    if not (paths or staged):
        raise UsageError("no file was named", "give a path, --staged or --leads")
    asked = " or ".join(output.first_few(paths)) or "a staged file"
    if commits:
        found = brain.recall.why_commits(*paths, staged=staged, **most)
        print_commits(found, f"(no commit explains {asked})")
        return
    pages = brain.recall.why(*paths, staged=staged)
    if output.mode.json:
        output.json(pages)
        return
    _print_pages(pages, with_files=staged or len(paths) > 1)
    if not pages:
        output.line(f"(no page covers or names {asked})")
    print_section("From the commit history", brain.recall.why_commits(*paths, **most))


def _print_pages(pages: list[Explanation], *, with_files: bool) -> None:
    for page in pages:
        output.page_heading(page.id, page.title, "stale" if page.stale else "")
        if page.summary:
            output.line(f"  {one_line(page.summary)}")
        for reason in output.first_few(
            [_SAYS[way].format(name, detail) for way, name, detail in page.reasons]
        ):
            output.line(Styled(f"  {one_line(reason, 160)}", "dim"))
        if with_files:
            output.line(Styled(f"  for {', '.join(output.first_few(page.files))}", "dim"))


@options.reader("links", "Recall")
@click.argument("id")
def links(brain: Brain, id: str) -> None:
    """Show what a page links to, and what links to it."""
    found = brain.recall.links(id)
    if output.mode.json:
        output.json(found)
    elif not (found.outgoing or found.incoming):
        output.line("(no links out or in)")
    else:
        output.table(
            (way, Styled(end.id, "cyan"), end.title, Styled(_mark(end.status), "yellow"))
            for way, ends in (("out", found.outgoing), ("in", found.incoming))
            for end in ends
        )


def _mark(status: str) -> str:
    return "" if status in ("active", "") else f"[{status}]"


@options.reader("timeline", "Recall")
@click.argument("id", required=False)
@click.option("--kind", help="Only decision, evidence, reversal or note entries.")
@click.option("--since", metavar="DATE", help="From this day on, like 2026-06-22, monday or 2w.")
@click.option("--until", metavar="DATE", help="Up to and including this day.")
@click.option("-n", "--limit", type=int, metavar="N", help="Only the latest N entries.")
def timeline(
    brain: Brain,
    id: str | None,
    kind: str | None,
    since: str | None,
    until: str | None,
    limit: int | None,
) -> None:
    """Show how beliefs changed, when and by whom.

    The entries of one page, or of all, oldest first, each with the commit that brought it in.
    """
    events = brain.recall.timeline(id, kind=kind, since=since, until=until, limit=limit)
    if output.mode.json:
        output.json(events)
        return
    for event in events:
        output.line(
            one_line(event.time[:16].replace("T", " ")) or "(no time)",
            Styled(f"  {one_line(event.kind)}", "red" if event.kind == "reversal" else "bold"),
            Styled(f"  {one_line(event.page)}", "cyan"),
            Styled(f"  {event.commit[:7]}" if event.commit else "", "yellow"),
            Styled(f" {one_line(event.author)}" if event.author else "", "dim"),
        )
        output.line(f"  {one_line(event.summary)}")
        for label in ("reverses", "reinstates", "source"):
            if (text := getattr(event, label)) and not text.startswith("git brain "):
                output.line(Styled(f"  {label}: {one_line(text)}", "dim"))
    if not events:
        output.line("(no entries match)" if kind or since or until else "(no entries yet)")
