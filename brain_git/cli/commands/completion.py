import click

from brain_git import bundled
from brain_git.cli import options, output


@options.plain("completion", "Set-up")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that completes commands in a shell.

    In bash or zsh, add `eval "$(git brain completion SHELL)"` to the start-up file. In fish, add
    `git brain completion fish | source`.
    """
    script = (bundled.FOLDER / "completion" / shell).read_text(encoding="utf-8")
    if output.mode.json:
        output.json({"shell": shell, "script": script})
    else:
        output.document(script)
