"""Public brains, copied into scratch repositories, and the questions in `questions/`.

A corpus is a folder with:

    brains/frasi-squisite/brain   from super-e/frasi-squisite at 521d7df
    brains/qwrt/brain             from adam-ikari/qwrt at 6f0701f0
    brainbench/pages.jsonl        gbrain-evals' world-v1 (`slug`, `type`, `title`, `truth`,
                                  `timeline`)
    brainbench/queries.jsonl      its queries (`query`, and the `relevant` slugs)
    leakcanary/questions.jsonl    issue titles from square/leakcanary (`query`, `commit`)
"""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks import scratch
from benchmarks.processes import git
from brain_git import Brain

NAMES = ("frasi-squisite", "qwrt", "brainbench")
QUESTIONS = Path(__file__).parent / "questions"


class Question(NamedTuple):
    page: str | None
    """The id of the page that answers it."""
    text: str


def brain(corpus, name, parent):
    """Copy the brain of this name into a new repository, `parent / name`."""
    folder = parent / name
    if name == "brainbench":
        _write_wiki(folder, read_json_lines(corpus / name / "pages.jsonl"))
    else:
        shutil.copytree(corpus / "brains" / name, folder, copy_function=shutil.copyfile)
    git(folder, "init", "-q")
    return Brain(folder)


def _write_wiki(folder, pages):
    files = {"boot/brain.md": "# Brain\n"}
    for page in pages:
        files[f"wiki/{page['slug']}.md"] = (
            f"---\ntype: {page['type']}\ntitle: {json.dumps(page['title'])}\n---\n\n"
            f"{page['truth']}\n\n## Timeline\n\n{page['timeline']}\n"
        )
    scratch.write_files(folder, files)


def read_json_lines(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def read_yaml(name):
    """A file of `questions/`. Every value is text, even a commit's id of digits alone."""
    return yaml.load((QUESTIONS / name).read_text("utf-8"), yaml.BaseLoader)


def questions(name):
    """The questions in a text file of `questions/`, by heading."""
    found = {}
    for line in (QUESTIONS / name).read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
            found[heading] = []
        elif line and not line.startswith("#"):
            page, text = line.split("  ", 1)
            found[heading].append(Question(page, text.replace("\\n", "\n")))
    return found


def score(results):
    """Say how many results are true, with the count for the held-out half in brackets.

    Of every four questions, the middle two were held out from tuning.
    """
    held_out = [result for number, result in enumerate(results) if number % 4 in (1, 2)]
    return f"{sum(results)} of {len(results)} ({sum(held_out)} of {len(held_out)})"
