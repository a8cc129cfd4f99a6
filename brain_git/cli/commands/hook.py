import click

from brain_git.brain import Brain
from brain_git.cli import options, output


@options.plain("hook", hidden=True)
@click.argument("name")
def command(name: str) -> int:
    """Judge what is staged.

    NAME is pre-commit for the native hook, or reindex, lint-links or doctor for the hooks of the
    pre-commit framework.
    """
    verdict = Brain().checks.hook(name)
    if output.mode.json:
        output.json(verdict)
    else:
        output.findings(verdict.findings, err=True)
        if not verdict.ok and name == "pre-commit":
            output.line("git brain: the commit was stopped", err=True)
        for path in verdict.rewritten if verdict.ok else ():
            output.line(f"git brain: {path} was made anew and joins the commit", err=True)
    return 0 if verdict.ok else 1
