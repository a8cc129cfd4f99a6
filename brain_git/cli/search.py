"""Finding what the brain knows: `search`, `why`, `links` and `timeline`."""

import re
from collections.abc import Sequence

import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Piece, Styled
from brain_git.errors import UsageError
from brain_git.formats.text import one_line

_NO_PAGES = ("root", "diary", "skill", "guide")
_SAYS = {"covers": "covers {}", "entry": "an entry names {}: {}", "text": "its text names {}"}


@options.reader("search", "Recall")
@click.argument("words", nargs=-1, required=True)
@click.option("-n", "--limit", type=int, default=10, metavar="N", help="At most N results (10).")
@click.option("--category", help="Only this category or wiki kind, or root, diary or skill.")
@click.option("--tag", help="Only pages with this tag.")
@click.option("--history", is_flag=True, help="Also search timelines and archived pages.")
def search(
    brain: Brain,
    words: tuple[str, ...],
    limit: int,
    category: str | None,
    tag: str | None,
    history: bool,
) -> None:
    """Find pages by keywords or by a question.

    It reads pages, root pages, the wiki, the diary and the installed skills' descriptions. A phrase
    in double quotes must occur as it is: git brain search '"at least once"' delivery
    """
    query = " ".join(words)
    hits = brain.recall.search(query, limit=limit, category=category, tag=tag, history=history)
    if output.mode.json:
        output.json(hits)
        return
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
            output.line("  ", *_highlighted(hit.snippet, hit.matched))
    if not hits:
        more = "" if history else "; --history also searches timelines and archived pages"
        output.line(f"(nothing matches{more})")


@options.reader("why", "Recall")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--staged", is_flag=True, help="The files that are staged for the next commit.")
def why(brain: Brain, paths: tuple[str, ...], staged: bool) -> None:
    """Show the pages that explain a source file.

    Those that cover it come first, then those that name it. Renames are followed. The exit status
    is 0 whether or not there are any.
    """
    if not (paths or staged):
        raise UsageError("no file was named", "give a path, or --staged")
    pages = brain.recall.why(*paths, staged=staged)
    if output.mode.json:
        output.json(pages)
        return
    for page in pages:
        output.page_heading(page.id, page.title, "stale" if page.stale else "")
        if page.summary:
            output.line(f"  {one_line(page.summary)}")
        for reason in output.first_few(
            [_SAYS[way].format(name, detail) for way, name, detail in page.reasons]
        ):
            output.line(Styled(f"  {one_line(reason, 160)}", "dim"))
        if staged or paths[1:]:
            output.line(Styled(f"  for {', '.join(output.first_few(page.files))}", "dim"))
    if not pages:
        output.line(
            f"(no page covers or names {' or '.join(output.first_few(paths)) or 'a staged file'})"
        )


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


def _highlighted(text: str, words: Sequence[str]) -> list[Piece]:
    if not words:
        return [text]
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    parts = re.split(f"({either})", text)
    return [Styled(part, "green") if n % 2 else part for n, part in enumerate(parts)]
