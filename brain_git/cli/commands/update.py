import click

from brain_git.brain import Brain
from brain_git.cli import options
from brain_git.cli.render import skills as render
from brain_git.errors import UsageError
from brain_git.formats.text import count


@options.writer("update", "Skills")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--to", metavar="REF", help="Move to a tag, branch or commit, and pin there.")
@click.option("--ours", is_flag=True, help="Where edits conflict, keep yours.")
@click.option("--theirs", is_flag=True, help="Where edits conflict, take upstream's.")
@click.option("--markers", is_flag=True, help="Write conflicts into the files, uncommitted.")
@click.option("--continue", "finish", is_flag=True, help="Commit the conflicts that you settled.")
@click.option("--abort", is_flag=True, help="Go back to how it was before --markers.")
@click.option("--force", is_flag=True, help="Drop all local edits.")
@render.allow_hidden
@render.offline
def command(
    brain: Brain,
    names: tuple[str, ...],
    to: str | None,
    finish: bool,
    abort: bool,
    force: bool,
    allow_hidden: bool,
    offline: bool,
    **ways: bool,
) -> int:
    """Update skills, keeping your edits to them."""
    chosen = [way for way, wanted in ways.items() if wanted]
    if len(chosen) + finish + abort + force > 1 or ((finish or abort) and to):
        raise UsageError(
            "--ours, --theirs, --markers, --continue, --abort and --force exclude each other",
            "give one",
        )
    if finish:
        return render.result(brain.skills.finish_update(*names), "nothing to commit")
    if abort:
        return render.result(brain.skills.abort_update(*names), "nothing to change")
    done = brain.skills.update(
        *names,
        to=to,
        conflicts=chosen[0] if chosen else "refuse",
        force=force,
        allow_hidden=allow_hidden,
        offline=offline,
        review=render.review,
    )
    current = len(done.unchanged) - len(done.pinned)
    parts = [f"{count(current, 'skill')} up to date"] if current else []
    parts += [f"{len(done.pinned)} pinned"] if done.pinned else []
    return render.result(done, f"nothing to update: {', '.join(parts) or 'no skill is installed'}")
