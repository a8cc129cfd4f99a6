import click

from brain_git.brain import Brain
from brain_git.cli import options, output
from brain_git.errors import NotFoundError, UsageError, suggest
from brain_git.formats.yaml_write import shown


@options.writer("config", "Skills")
@click.argument("name")
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Remove KEY.")
def command(brain: Brain, name: str, key: str | None, value: str | None, unset: bool) -> None:
    """Read or set a skill's parameters.

    Secrets do not belong here: put them in .env.
    """
    if unset and (key is None or value is not None):
        raise UsageError(
            "--unset takes a KEY and no VALUE", f"run `git brain config {name} KEY --unset`"
        )
    if key is not None and (unset or value is not None):
        output.result(brain.skills.configure(name, {key: value}))
        return
    values = brain.skills.config(name)
    if key is not None and key not in values:
        hint = suggest(key, values, f"`git brain config {name}` shows what it has")
        raise NotFoundError(f"{name} has no parameter {key!r}", hint)
    if output.mode.json:
        output.json({"name": name, "values": values if key is None else {key: values[key]}})
    elif key is not None:
        output.line(shown(values[key]))
    elif values:
        output.table([label, shown(item)] for label, item in values.items())
    else:
        output.line(f"{name} has no parameters")
