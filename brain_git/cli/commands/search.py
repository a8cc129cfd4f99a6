import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render.recall import heading, highlighted
from brain_git.formats.text import one_line

_NO_PAGES = ("root", "diary", "skill", "guide")


@options.reader("search", "Recall")
@click.argument("words", nargs=-1, required=True)
@click.option("-n", "--limit", type=int, default=10, metavar="N", help="At most N results (10).")
@click.option("--category", help="Only this category or wiki kind, or root, diary or skill.")
@click.option("--tag", help="Only pages with this tag.")
@click.option("--history", is_flag=True, help="Also search timelines and archived pages.")
def command(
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
        draft = "draft" if hit.status == "draft" else ""
        heading(hit.id, hit.title, where, draft, f"linked with {hit.via}" if hit.via else "")
        if hit.category in _NO_PAGES:
            output.line(Styled(f"  {one_line(hit.path)}", "dim"))
        if hit.snippet:
            output.line("  ", *highlighted(hit.snippet, hit.matched))
    if not hits:
        more = "" if history else "; --history also searches timelines and archived pages"
        output.line(f"(nothing matches{more})")
