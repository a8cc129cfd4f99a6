"""Rank offers for needs in plain words, and sort labelled skills into families.

    python -m benchmarks.choosing REGISTRY...

Each REGISTRY is a clone of a repository of skills, which is not changed. The first five offers for
each need are printed, for a reader to judge. The labelled skills are those of
github/awesome-copilot, mattpocock/skills, openai/skills and ComposioHQ/awesome-claude-skills.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from benchmarks import program

QUESTIONS = yaml.safe_load((Path(__file__).parent / "questions" / "skills.yaml").read_text())


def rank(project, registries):
    for number, registry in enumerate(registries):
        program.run(project, "registry", "add", f"r{number}", str(registry), "--no-commit")
    print(len(offers(project)), "offers")
    for need in QUESTIONS["needs"]:
        print(f"{need}: {', '.join(offers(project, *need.split())[:5])}")


def offers(project, *words):
    """The names on offer, whether or not every entry of the registries could be read."""
    command = [*program.COMMAND, "list", "--available", "--offline", "--json", *words]
    done = subprocess.run(command, cwd=project, env=program.ENV, capture_output=True)
    return [row["name"] for row in json.loads(done.stdout)]


def classify(project, registries):
    labels = {}
    for folder, families in QUESTIONS["families"].items():
        name = Path(folder).name
        for registry in registries:
            if (registry / folder / "SKILL.md").is_file():
                target = project / ".claude" / "skills" / name
                target.mkdir(parents=True, exist_ok=True)
                shutil.copy(registry / folder / "SKILL.md", target)
                labels[name] = families
    scan = json.loads(program.run(project, "capabilities", "--json", "--dry-run").output)
    found = {row["skill"]: row["verb_family"] for row in scan["capabilities"]}
    unclassified = [name for name in labels if found[name] == "unclassified"]
    wrong = [name for name in labels if found[name] not in (*labels[name], "unclassified")]
    print(f"of {len(labels)} skills, {len(unclassified)} unclassified: {', '.join(unclassified)}")
    print(f"{len(wrong)} wrong:", ", ".join(f"{name} ({found[name]})" for name in wrong))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registries", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", choices=("rank", "classify"))
    arguments = parser.parse_args()
    for measure in (classify, rank):
        if arguments.only in (None, measure.__name__):
            with tempfile.TemporaryDirectory() as folder:
                subprocess.run(["git", "init", "-q", folder], env=program.ENV, check=True)
                program.run(folder, "init", "--no-commit")
                measure(Path(folder), arguments.registries)


if __name__ == "__main__":
    main()
