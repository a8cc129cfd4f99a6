from dataclasses import replace

import click

from brain_git.brain import Brain
from brain_git.cli import options
from brain_git.cli.render import skills as render
from brain_git.errors import UsageError
from brain_git.formats.skill import Parameter
from brain_git.formats.text import count, one_line


@options.writer("install", "Skills")
@click.argument("specs", nargs=-1, metavar="[SPEC]...")
@render.source
@click.option("--all", "everything", is_flag=True, help="Every skill that is on offer.")
@click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="Set a parameter.")
@click.option("--adopt", is_flag=True, help="Take over a folder that is there, keeping its edits.")
@render.allow_hidden
@render.offline
def command(
    brain: Brain,
    specs: tuple[str, ...],
    source: str | None,
    everything: bool,
    pairs: tuple[str, ...],
    adopt: bool,
    allow_hidden: bool,
    offline: bool,
) -> int:
    """Install skills, or with no name ready a fresh clone.

    SPEC is NAME, REGISTRY/NAME or OWNER/REPO/NAME; @REF after it pins the skill. With no SPEC, the
    git hook, the merge driver and any locked skill that is missing are put in place.
    """
    if not (specs or everything or source or pairs or adopt):
        notes = brain.setup.ready_clone()
        done = brain.skills.restore(offline=offline)
        nothing = f"this clone is ready ({count(len(done.unchanged), 'skill')} in the lock)"
        return render.result(replace(done, notes=notes + done.notes), nothing)
    if not all(pair.partition("=")[0].strip() and "=" in pair for pair in pairs):
        raise UsageError("--set takes KEY=VALUE", "write it like --set tone=formal")
    done = brain.skills.install(
        *specs,
        source=source,
        all=everything,
        values={key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)},
        adopt=adopt,
        allow_hidden=allow_hidden,
        offline=offline,
        review=render.review,
        ask=_ask if options.can_ask() else None,
    )
    return render.result(done, f"already installed: {', '.join(done.unchanged)}")


def _ask(skill: str, parameter: Parameter) -> str:
    about = f" ({parameter.description})" if parameter.description else ""
    question = one_line(f"{skill} needs {parameter.name}{about}; Enter skips it")
    answer: str = click.prompt(question, default="", show_default=False, err=True)
    return answer.strip()
