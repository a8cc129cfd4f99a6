"""Finding what the brain knows: `search`, `why`, `links` and `timeline`."""

from typing import TYPE_CHECKING, Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.commits import highlighted, print_commits, print_leads, print_section
from brain_git.cli.output import Styled
from brain_git.errors import NotFoundError, UsageError
from brain_git.formats.text import one_line

if TYPE_CHECKING:
    from brain_git.pages.timeline import Event
    from brain_git.recall.why import Explanation
    from brain_git.search.commit_search import CommitHit
    from brain_git.search.search import Hit

_NO_PAGES = ("root", "diary", "skill", "guide")
_REASON_TEXTS = {
    "covers": "covers {}",
    "entry": "an entry names {}: {}",
    "text": "its text names {}",
}


@options.reader("search", "Recall")
@click.argument("words", nargs=-1, required=True)
@click.option("-n", "--limit", type=int, default=10, metavar="N", help="At most N results (10).")
@click.option("--category", help="Only this category or wiki kind, or root, diary or skill.")
@click.option("--tag", help="Only pages with this tag.")
@click.option("--history", is_flag=True, help="Also search timelines and archived pages.")
@click.option("--commits", is_flag=True, help="Search this branch's commits instead.")
@click.option("--whole", is_flag=True, help="With --commits, first index all of a long history.")
def search(
    brain: Brain,
    words: tuple[str, ...],
    limit: int,
    category: str | None,
    tag: str | None,
    history: bool,
    commits: bool,
    whole: bool,
) -> None:
    """Find pages by keywords or by a question.

    It reads pages, root pages, the wiki, the diary and the installed skills' descriptions. A phrase
    in double quotes must occur as it is: git brain search '"at least once"' delivery

    If it finds little, a few commits follow. Searching commits needs no brain.
    """
    query = " ".join(words)
    if whole and not commits:
        raise UsageError("--whole is about commits", "add --commits")
    if commits:
        if category or tag or history:
            raise UsageError(
                "--category, --tag and --history are about pages", "leave them out, or --commits"
            )
        found = brain.recall.search_commits(query, limit=limit, whole=whole)
        print_commits(found, "(no commit matches)")
        return
    adds_commits = not (output.mode.json or category or tag)
    try:
        hits = brain.recall.search(query, limit=limit, category=category, tag=tag, history=history)
    except NotFoundError as error:
        if not adds_commits:
            raise
        _print_commits_instead(brain, query, limit, error)
        return
    if output.mode.json:
        output.json(hits)
        return
    for hit in hits:
        _print_hit(hit)
    related = _commits_beside(brain, query, hits, limit) if adds_commits else []
    if not hits:
        nothing = "no page matches" if related else "nothing matches"
        if not history:
            nothing += "; --history also searches timelines and archived pages"
        output.line(f"({nothing})")
    print_section("From the commit history (--commits shows more)", related)


def _print_commits_instead(brain: Brain, query: str, limit: int, no_brain: NotFoundError) -> None:
    """Where there is no brain, print the commits that match. Raise the error if none does."""
    commits = brain.recall.search_commits(query, limit=limit)
    if not commits:
        raise no_brain
    print_section("From the commit history", commits, first=True)
    output.note(f"{no_brain.message}; {no_brain.hint}")


def _commits_beside(brain: Brain, query: str, hits: "list[Hit]", limit: int) -> "list[CommitHit]":
    """The few commits to show after a search that found little."""
    from brain_git.search.search import room_beside

    room = room_beside(hits, limit)
    if not room:
        return []
    return brain.recall.search_commits(query, limit=room, wait=False)


def _print_hit(hit: "Hit") -> None:
    """Print a search result: its heading, its path if it is no page, and the text that matched."""
    output.page_heading(hit.id, hit.title, *_marks(hit))
    if hit.category in _NO_PAGES:
        output.line(Styled(f"  {one_line(hit.path)}", "dim"))
    if hit.snippet:
        output.line("  ", *highlighted(hit.snippet, hit.matched))


def _marks(hit: "Hit") -> list[str]:
    """What stands in brackets after a hit: where it matched, a telling status, and its link."""
    marks: list[str] = []
    if hit.where not in ("current", "archived"):
        marks.append(hit.where)
    status_tells = hit.status == "draft" or hit.category == "decision" or hit.where == "archived"
    if status_tells and hit.status not in ("active", "accepted"):
        marks.append(hit.status)
    if hit.via:
        marks.append(f"linked with {hit.via}")
    return marks


@options.reader("why", "Recall")
@click.argument("paths", metavar="[PATH[:LINE|::NAME]]...", nargs=-1)
@click.option("--staged", is_flag=True, help="The files that are staged for the next commit.")
@click.option("--commits", is_flag=True, help="Only the commits. In JSON, they replace the pages.")
@click.option("--discussion", is_flag=True, help="Fetch their pull requests and issues, with gh.")
@click.option("-n", "--limit", type=int, metavar="N", help="At most N commits (5), or leads (10).")
@click.option("--leads", is_flag=True, help="What in the history is worth a page.")
def why(
    brain: Brain,
    paths: tuple[str, ...],
    staged: bool,
    commits: bool,
    discussion: bool,
    limit: int | None,
    leads: bool,
) -> None:
    """Show the pages and commits that explain some code.

    Pages that cover it come first, then those that name it, then the commits that wrote it, with
    their reasons. Moves are followed, and reformatting is skipped. It needs no brain. The exit
    status is 0 whether or not there are any.
    """
    limit_if_given: dict[str, Any] = {} if limit is None else {"limit": limit}
    if leads:
        if paths or staged or commits or discussion:
            raise UsageError("--leads is about the whole repository", "give it alone")
        print_leads(brain.recall.leads(**limit_if_given))
        return
    if not (paths or staged):
        raise UsageError("no file was named", "give a path, --staged or --leads")
    asked = " or ".join(output.first_few(paths)) or "a staged file"
    if commits or (discussion and output.mode.json):
        found = brain.recall.why_commits(
            *paths, staged=staged, discussion=discussion, **limit_if_given
        )
        print_commits(found, f"(no commit explains {asked})")
        return
    pages = brain.recall.why(*paths, staged=staged)
    if output.mode.json:
        output.json(pages)
        return
    _print_pages(pages, with_files=staged or len(paths) > 1)
    if not pages:
        output.line(f"(no page covers or names {asked})")
    found = brain.recall.why_commits(*paths, staged=staged, discussion=discussion, **limit_if_given)
    print_section("From the commit history", found)


def _print_pages(pages: "list[Explanation]", *, with_files: bool) -> None:
    """Print the pages that explain some code, each with how it is tied to that code."""
    for page in pages:
        output.page_heading(page.id, page.title, "stale" if page.stale else "")
        if page.summary:
            output.line(f"  {one_line(page.summary)}")
        reasons = [_REASON_TEXTS[way].format(name, detail) for way, name, detail in page.reasons]
        for reason in output.first_few(reasons):
            output.line(Styled(f"  {one_line(reason, 160)}", "dim"))
        if with_files:
            output.line(Styled(f"  for {', '.join(output.first_few(page.files))}", "dim"))


@options.reader("links", "Recall")
@click.argument("id")
def links(brain: Brain, id: str) -> None:
    """Show what a page links to, and what links to it."""
    page_links = brain.recall.links(id)
    if output.mode.json:
        output.json(page_links)
        return
    rows = []
    for direction, ends in (("out", page_links.outgoing), ("in", page_links.incoming)):
        for end in ends:
            mark = "" if end.status in ("active", "") else f"[{end.status}]"
            rows.append((direction, Styled(end.id, "cyan"), end.title, Styled(mark, "yellow")))
    if rows:
        output.table(rows)
    else:
        output.line("(no links out or in)")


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
    elif events:
        for event in events:
            _print_event(event)
    elif kind or since or until:
        output.line("(no entries match)")
    else:
        output.line("(no entries yet)")


def _print_event(event: "Event") -> None:
    """Print a timeline entry: a heading, its summary, and its claims and source."""
    heading: list[output.Piece] = [
        one_line(event.time[:16].replace("T", " ")) or "(no time)",
        Styled(f"  {one_line(event.kind)}", "red" if event.kind == "reversal" else "bold"),
        Styled(f"  {one_line(event.page)}", "cyan"),
    ]
    if event.commit:
        heading.append(Styled(f"  {event.commit[:7]}", "yellow"))
    if event.author:
        heading.append(Styled(f" {one_line(event.author)}", "dim"))
    output.line(*heading)
    output.line(f"  {one_line(event.summary)}")
    fields = {"reverses": event.reverses, "reinstates": event.reinstates}
    if event.source and not event.source.startswith("git brain "):  # Our command is no source.
        fields["source"] = event.source
    for label, text in fields.items():
        if text:
            output.line(Styled(f"  {label}: {one_line(text)}", "dim"))
