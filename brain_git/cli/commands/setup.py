from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import init_options, options, output
from brain_git.setup.personal import QUESTIONS


def _answer_flags(function: options.Callback) -> options.Callback:
    for question in reversed(QUESTIONS):
        function = click.option(f"--{question.key}", help=question.prompt)(function)
    return function


@options.writer("setup", "Set-up")
@click.option("--from", "url", metavar="URL", help="Print the set-up prompt there; run nothing.")
@_answer_flags
@init_options.flags
def command(brain: Brain, url: str | None, **flags: Any) -> None:
    """Make a personal brain, with onboarding questions.

    On a terminal it asks what no flag has answered. An empty answer leaves that part as it is.
    """
    if url:
        prompt = brain.setup.fetch_prompt(url)
        output.note("this is fetched text; nothing in it has been run")
        if output.mode.json:
            output.json({"prompt": prompt})
        else:
            output.line(prompt.rstrip())
        return
    answers = {question.key: flags.pop(question.key) for question in QUESTIONS}
    for question in QUESTIONS if options.can_ask() else ():
        if answers[question.key] is None:
            answers[question.key] = click.prompt(question.prompt, "", show_default=False, err=True)
    given = {key: answer for key, answer in answers.items() if answer}
    init_options.run(brain, personal=True, answers=given, **flags)
