"""Time the adoption of an Obsidian vault, and a week of its edits, committed with git.

    python -m benchmarks.vault [--notes 10000]
    python -m benchmarks.vault REPOSITORY

A repository is cloned first, and left as it is. The script fails if adoption changes a note, or if
the hook refuses a commit.
"""

import argparse
import json
import random
import re
import sys
from pathlib import Path

from benchmarks import generate, scratch
from benchmarks.processes import brain, brain_json, git, run
from benchmarks.scratch import append

WIRING = {".gitattributes", ".gitignore", ".prettierignore", "AGENTS.md", "CLAUDE.md"}


def make_vault(folder, notes):
    """Notes of 150 to 300 words in 50 folders, each with properties, a tag and five links."""
    rng = random.Random(notes)
    names = [f"{generate.words(rng, 2).title()} {number}" for number in range(notes)]
    for number, name in enumerate(names):
        up, *others = rng.choices(names, k=4)
        links = ", ".join(f"[[{other}]]" for other in [*others, f"Unwritten {number}"])
        file = folder / f"Area {number % 5}" / f"Topic {number % 50}" / f"{name}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            f'---\naliases: [{generate.words(rng, 2)}]\nup: "[[{up}]]"\n---\n# {name}\n\n'
            f"{generate.words(rng, rng.randint(150, 300))} #{generate.words(rng, 1)}\n\n{links}\n"
        )
    scratch.write_files(folder, {".obsidian/app.json": "{}"})
    scratch.commit_all(folder, "Notes")


def rename(note, notes):
    """Rename a note and the links to it, as Obsidian does. Returns its new path."""
    link = rb"(?<=\[\[)" + re.escape(note.stem.encode()) + rb"(?=[\]|#])"
    for other in notes:
        text, count = re.subn(link, rb"\g<0> (renamed)", other.read_bytes())
        if count:
            other.write_bytes(text)
    return note.rename(note.with_name(f"{note.stem} (renamed).md"))


def week(folder, notes):
    """Make each day's edits, and yield what they were."""
    first, second, third, fourth = notes[:4]
    append(
        folder / "Daily notes/2026-06-22.md", f"- [ ] Read [[{first.stem}]]\n[[Not written yet]]\n"
    )
    append(folder / "Untitled.md", "")
    yield "a daily note that links to an unwritten one, and an empty note"
    append(
        first, "\nA thought. #idea/new ==Marked== %% aside %% ^block-1\n![[Pasted image 1.png]]\n"
    )
    (folder / "Pasted image 1.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    yield "an edit with a tag, a block id and a pasted picture"
    append(
        folder / "💡 Ideas & plans (2026).md",
        '---\nup: "[[Nowhere]]"\nmade: {{date}}: x\n---\nHm.\n',
    )
    yield "emoji in a name, and properties that a template left broken"
    renamed = rename(second, notes)
    yield "a rename, with the links to it"
    (folder / "Filed away").mkdir()
    third.rename(folder / "Filed away" / third.name)
    yield "a move"
    (folder / ".trash").mkdir(exist_ok=True)
    fourth.rename(folder / ".trash" / fourth.name)
    renamed.unlink()
    yield "two notes deleted, one into the trash"
    card = {"id": "1", "type": "file", "file": first.relative_to(folder).as_posix()}
    append(folder / "Week.canvas", json.dumps({"nodes": [card], "edges": []}))
    append(first, "\n## Timeline\n\n- 2026-06-28: started\n")
    yield "a canvas, and a list of dates under a Timeline heading"


def adopt(folder):
    """Time `init --vault`, which may change no note."""
    before = git(folder, "rev-parse", "HEAD")
    adoption = brain(folder, "init", "--vault")
    changed = git(folder, "diff", "--name-only", "--diff-filter=a", before).splitlines()
    notes = sorted(set(changed) - WIRING)
    if notes:
        sys.exit(f"adoption changed {', '.join(notes)}")
    return adoption


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", nargs="?", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    args = parser.parse_args()
    with scratch.folder() as top:
        folder = top / "vault"
        if args.repository:
            scratch.clone(args.repository, folder)
        else:
            make_vault(folder, args.notes)
        adoption = adopt(folder)
        notes = [folder / page["path"] for page in brain_json(folder, "list-pages")]
        print(f"adopting {len(notes):,} notes: {adoption.seconds:.1f} s")
        random.Random(1).shuffle(notes)
        for message in week(folder, notes):
            git(folder, "add", "-A")
            commit = run(folder, "git", "commit", "-qm", message)
            print(f"{commit.seconds:5.2f} s  {message}")
            print(commit.errors, end="")


if __name__ == "__main__":
    main()
