"""Public brains, copied into scratch repositories, and the questions in `questions/` about them.

A corpus is a folder with:

    brains/frasi-squisite/brain   from super-e/frasi-squisite at 521d7df
    brains/qwrt/brain             from adam-ikari/qwrt at 6f0701f0
    brainbench                    gbrain-evals' world-v1, as `benchmarks.recall` reads it
    leakcanary/questions.jsonl    issue titles from square/leakcanary (`query`, `commit`)
"""

import shutil
from pathlib import Path

from benchmarks import recall
from benchmarks.generate import git
from brain_git import Brain

NAMES = ("frasi-squisite", "qwrt", "brainbench")


def brain(corpus, name, parent):
    """The brain of this name, in a repository under `parent`."""
    folder = parent / name
    folder.mkdir(parents=True, exist_ok=True)
    if name == "brainbench":
        return recall.build(folder, recall.read(corpus / name / "pages.jsonl"))
    git(folder, "init", "-q")
    for file in (corpus / "brains" / name).rglob("*.md"):
        copy = folder / file.relative_to(corpus / "brains" / name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return Brain(folder)


def questions(name):
    """The page id and the text of each question in a file, by heading."""
    found = {}
    for line in (Path(__file__).parent / "questions" / name).read_text("utf-8").splitlines():
        if line.startswith("["):
            section = found[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            page, text = line.split("  ", 1)
            section.append((page, text.replace("\\n", "\n")))
    return found


def part(items, name):
    """`tuning`, `held-out` or `all`. Pairs take turns to lead, so that neither gets one kind."""
    if name == "all":
        return items
    return [item for n, item in enumerate(items) if (n % 4 in (0, 3)) == (name == "tuning")]
