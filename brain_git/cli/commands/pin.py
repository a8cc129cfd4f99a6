import click

from brain_git.brain import Brain
from brain_git.cli import options
from brain_git.cli.render import skills as render


@options.writer("pin", "Skills")
@click.argument("name")
@click.argument("ref", required=False)
@render.allow_hidden
@render.offline
def command(brain: Brain, name: str, ref: str | None, allow_hidden: bool, offline: bool) -> int:
    """Hold a skill where it is, or at REF, against updates."""
    name, _, attached = name.partition("@")
    if ref := ref or attached:
        done = brain.skills.update(
            name, to=ref, allow_hidden=allow_hidden, offline=offline, review=render.review
        )
        return render.result(done, f"{name} is already pinned to {ref}")
    return render.result(brain.skills.pin(name), f"{name} is already pinned")
