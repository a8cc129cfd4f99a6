"""Adopting an Obsidian vault, and a week of edits as Obsidian makes them, committed with git.

    python -m benchmarks.vault [--notes 10000]
    python -m benchmarks.vault REPOSITORY

A repository is cloned first, and left as it is. The script fails if adoption changes a note, or if
the hook refuses a commit.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import generate, program
from benchmarks.generate import git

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
    (folder / ".obsidian").mkdir()
    (folder / ".obsidian/app.json").write_text("{}")
    git(folder, "init", "-q")
    git(folder, "add", "-A", env=program.ENV)
    git(folder, "commit", "-qm", "Notes", env=program.ENV)


def append(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as stream:
        stream.write(text)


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
    renamed = second.rename(second.with_name(f"{second.stem} (renamed).md"))
    for note in (note for note in notes if note != second):
        pattern = rb"(?<=\[\[)" + re.escape(second.stem.encode()) + rb"(?=[\]|#])"
        new = re.sub(pattern, rb"\g<0> (renamed)", note.read_bytes())
        if new != note.read_bytes():
            note.write_bytes(new)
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


def commit(folder, message):
    git(folder, "add", "-A", env=program.ENV)
    start = time.perf_counter()
    command = ["git", "commit", "-qm", message]
    done = subprocess.run(command, cwd=folder, env=program.ENV, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"refused: {message}\n{done.stdout}{done.stderr}")
    print(
        f"{time.perf_counter() - start:5.2f} s  {message}",
        done.stderr,
        sep="\n" * bool(done.stderr),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repository", nargs="?", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "vault"
        if arguments.repository:
            git(scratch, "clone", "-q", arguments.repository.resolve(), folder)
        else:
            make_vault(folder, arguments.notes)
        before = git(folder, "rev-parse", "HEAD", text=True).stdout.strip()
        adoption = program.run(folder, "init", "--vault")
        altered = git(folder, "diff", "--name-only", "--diff-filter=a", before, text=True).stdout
        altered = set(altered.splitlines()) - WIRING
        if altered:
            sys.exit(f"adoption changed {', '.join(sorted(altered))}")
        pages = json.loads(program.run(folder, "list-pages", "--json").output)
        print(f"{len(pages):,} notes in {adoption.seconds:.1f} s ({adoption.cpu:.1f} s of CPU)")
        notes = [folder / page["path"] for page in pages]
        random.Random(1).shuffle(notes)
        for message in week(folder, notes):
            commit(folder, message)


if __name__ == "__main__":
    main()
