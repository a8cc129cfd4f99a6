"""Measure how well search ranks, on a set of pages with questions.

    python -m benchmarks.recall FOLDER

FOLDER holds `pages.jsonl` (`slug`, `type`, `title`, `truth`, `timeline`) and `queries.jsonl`
(`query`, `relevant` slugs). The pages become the wiki of a brain in a temporary folder.
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.generate import git
from brain_git import Brain

TOP = 5


def read(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def build(folder, pages):
    git(folder, "init", "-q")
    files = {"boot/brain.md": "# Brain\n"}
    for page in pages:
        files[f"wiki/{page['slug']}.md"] = (
            f"---\ntype: {page['type']}\ntitle: {json.dumps(page['title'])}\n---\n\n"
            f"{page['truth']}\n\n## Timeline\n\n{page['timeline']}\n"
        )
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    brain = Brain(folder)
    brain.recall.stay_warm()
    return brain


def measure(brain, queries, history):
    """Recall in the top few, and the reciprocal rank of the first relevant page."""
    recalls, ranks = [], []
    for query in queries:
        relevant = {f"wiki/{slug}.md" for slug in query["relevant"]}
        found = [hit.path for hit in brain.recall.search(query["query"], history=history)]
        recalls.append(len(relevant.intersection(found[:TOP])) / len(relevant))
        ranks.append(next((1 / n for n, path in enumerate(found, 1) if path in relevant), 0))
    return mean(recalls), mean(ranks)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    data = parser.parse_args().folder
    pages, queries = read(data / "pages.jsonl"), read(data / "queries.jsonl")
    print(f"{len(pages)} pages, {len(queries)} queries")
    with tempfile.TemporaryDirectory() as folder:
        brain = build(Path(folder), pages)
        for label, history in (("with --history", True), ("current only", False)):
            recall, rank = measure(brain, queries, history)
            print(f"{label:15} recall@{TOP} {recall:.3f}   MRR@10 {rank:.3f}")


if __name__ == "__main__":
    main()
