from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.cli.output import Styled
from brain_git.cli.render import skills as render
from brain_git.formats.text import count


@options.reader("whats-new", "Skills")
@render.offline
def command(brain: Brain, offline: bool) -> int:
    """Show new skills and updates in the registries."""
    news = brain.skills.whats_new(offline=offline)
    if output.mode.json:
        updates = [output.renamed(update, pinned="is_pinned") for update in news.updates]
        output.json(news._asdict() | {"new": list(map(render.row, news.new)), "updates": updates})
        return render.problems(news.problems)
    if news.new:
        output.line(Styled(f"New skills available ({len(news.new)}):", "bold"))
        used = (
            max(len(row.name) for row in news.new) + max(len(r.source or "") for r in news.new) + 9
        )
        output.table(
            ["", row.name, render.description(row.description, used), f"[{row.source}]"]
            for row in news.new
        )
        output.line("To install one: git brain install NAME")
    if news.updates:
        output.line(
            Styled("\n" * bool(news.new) + f"Updates available ({len(news.updates)}):", "bold")
        )
        output.table(
            [
                "",
                u.name,
                _step(u.installed_version, u.version),
                f"[{u.source}]",
                "pinned" * u.pinned,
            ]
            for u in news.updates
        )
        output.line("To update all: git brain update")
    if not (news.new or news.updates or news.problems):
        output.line(
            f"All up to date: {count(news.installed_count, 'skill')} installed, nothing new"
        )
    return render.problems(news.problems)


def _step(old: str | None, new: str | None) -> str:
    if old == new:
        return f"{render.version(old)}, new content" if old else "new content"
    return f"{render.version(old) or '-'} -> {render.version(new) or '-'}"
