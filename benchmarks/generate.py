"""Generate a repository with a project brain of any size.

    python -m benchmarks.generate FOLDER PAGES

Each page has 150 to 300 words, 3 links and 3 to 8 timeline entries. The same size always gives
the same pages.
"""

import argparse
import itertools
import random
from pathlib import Path

from benchmarks.processes import git

CATEGORIES = ("project", "concept", "decision", "person", "reference")
KINDS = ("decision", "evidence", "reversal", "note")
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
WORDS = [first + second for first in SYLLABLES for second in SYLLABLES]
# Word frequencies follow Zipf's law, as in real text.
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def page_id(number):
    return f"page-{number:06d}"


def page_path(number):
    return f"brain/pages/{page_id(number)}.md"


def words(rng, count):
    return " ".join(rng.choices(WORDS, cum_weights=WEIGHTS, k=count))


def truth(rng, pages):
    sentences = [words(rng, 15).capitalize() + "." for _ in range(rng.randint(10, 20))]
    links = ", ".join(f"[[{page_id(rng.randrange(pages))}]]" for _ in range(3))
    return f"{' '.join(sentences[:5])}\n\n{' '.join(sentences[5:])}\n\nSee {links}."


def page(rng, number, pages):
    name = page_id(number)
    entries = "\n\n".join(
        f"- time: 2026-01-{day + 1:02d}T12:00:00\n  kind: {rng.choice(KINDS)}\n"
        f"  summary: {words(rng, 8)}\n  source: {words(rng, 2)}\n  affects: [{name}]"
        for day in range(rng.randint(3, 8))
    )
    return (
        f"---\nid: {name}\ntitle: {words(rng, 4).capitalize()}\n"
        f"category: {rng.choice(CATEGORIES)}\nstatus: active\n"
        f"tags: [{rng.choice(WORDS[:40])}, {rng.choice(WORDS[40:400])}]\n"
        'created: "2026-01-01T12:00:00"\nupdated: "2026-01-08T12:00:00"\n---\n\n'
        f"<!-- compiled_truth -->\n\n{truth(rng, pages)}\n\n## Timeline\n\n{entries}\n"
    )


def entry(summary):
    """A timeline entry, to append to a page."""
    return f"\n- time: 2026-02-01T12:00:00\n  kind: note\n  summary: {summary}\n"


def generate(folder, pages):
    """Make the repository: one commit, packed and checked out, with no index of pages yet."""
    rng = random.Random(pages)
    files = {page_path(number): page(rng, number, pages) for number in range(pages)}
    files["src/app.py"] = "print()\n"
    stream = ["commit refs/heads/main\ncommitter Benchmark <> 1767225600 +0000\ndata 5\nPages\n"]
    for path, text in files.items():
        stream.append(f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "fast-import", "--quiet", stdin="".join(stream))
    git(folder, "reset", "-q", "--hard")
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("pages", type=int)
    arguments = parser.parse_args()
    generate(arguments.folder, arguments.pages)
