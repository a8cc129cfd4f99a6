"""Rank offers for needs in plain words, or sort labelled skills into families.

    python -m benchmarks.choosing rank|classify REGISTRY...

Each REGISTRY is a clone of a repository of skills, which is not changed. questions/skills.yaml has
the labels, and names the registries. For a need that seems unmet, the first five offers are
printed: if one of them does fit, add it to the labels.
"""

import argparse
import shutil
from pathlib import Path

from benchmarks import corpus, scratch
from benchmarks.processes import brain, brain_json, git

QUESTIONS = corpus.read_yaml("skills.yaml")
TOP = 5


def offers(project, *words):
    rows = brain_json(project, "list", "--available", "--offline", *words)
    return [row["name"] for row in rows]


def rank(project, registries):
    for number, registry in enumerate(registries):
        brain(project, "registry", "add", f"r{number}", registry, "--no-commit")
    needs = QUESTIONS["needs"]
    met = 0
    for need, fitting in needs.items():
        best = offers(project, *need.split())[:TOP]
        if set(best) & set(fitting):
            met += 1
        else:
            print(f"unmet: {need}: {', '.join(best)}")
    print(f"{met} of {len(needs)} needs met in the first {TOP} of {len(offers(project))} offers")


def copy_labelled(project, registries):
    """Copy the labelled skills into a project. Returns the families that fit each, by its name."""
    labels = {}
    for folder, families in QUESTIONS["families"].items():
        name = Path(folder).name
        for registry in registries:
            if (registry / folder / "SKILL.md").is_file():
                target = project / ".claude/skills" / name
                target.mkdir(parents=True, exist_ok=True)
                shutil.copy(registry / folder / "SKILL.md", target)
                labels[name] = families
    return labels


def classify(project, registries):
    labels = copy_labelled(project, registries)
    rows = brain_json(project, "capabilities", "--dry-run")["capabilities"]
    found = {row["skill"]: row["verb_family"] for row in rows}
    unclassified = []
    wrong = []
    for name, families in labels.items():
        if found[name] == "unclassified":
            unclassified.append(name)
        elif found[name] not in families:
            wrong.append(f"{name} ({found[name]})")
    print(f"of {len(labels)} skills, {len(unclassified)} unclassified: {', '.join(unclassified)}")
    print(f"{len(wrong)} wrong: {', '.join(wrong)}")


def main():
    measures = {"rank": rank, "classify": classify}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("registries", nargs="+", type=Path)
    args = parser.parse_args()
    with scratch.folder() as top:
        git(top, "init", "-q", "project")
        brain(top / "project", "init", "--no-commit")
        measures[args.measure](top / "project", [path.resolve() for path in args.registries])


if __name__ == "__main__":
    main()
