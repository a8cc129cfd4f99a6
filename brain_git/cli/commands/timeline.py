import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.formats.text import one_line


@options.reader("timeline", "Recall")
@click.argument("id", required=False)
@click.option("--kind", help="Only decision, evidence, reversal or note entries.")
@click.option("--since", metavar="DATE", help="From this day on, like 2026-06-22, monday or 2w.")
@click.option("--until", metavar="DATE", help="Up to and including this day.")
@click.option("-n", "--limit", type=int, metavar="N", help="Only the latest N entries.")
def command(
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
