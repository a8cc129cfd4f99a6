"""A tidy personal brain, and one case of each kind of clutter to plant in it."""

import random


def prose(seed, words=40):
    """Text that shares no word with that of another seed."""
    rng = random.Random(seed)
    vocabulary = ["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(200)]
    return " ".join(rng.choices(vocabulary, k=words)) + "."


def note(title, text=None, **fields):
    header = "".join(f"{key}: {value}\n" for key, value in {"title": title, **fields}.items())
    return f"---\n{header}---\n\n{prose(title) if text is None else text}\n"


def task(title, box=" "):
    return note(title, f"- [{box}] {title}", project="kitchen")


TIDY = {
    "wiki/projects/kitchen.md": note("Kitchen", f"{prose('k')} With [[head-plumber]]."),
    "wiki/people/head-plumber.md": note("Head plumber"),
}
PLANTED = {
    "duplicate": {"wiki/people/plumber-head.md": note("Plumber, head", project="kitchen")},
    "misplaced": {"wiki/projects/tiler.md": note("Tiler", type="person")},
    "stale": {"diary/2026/2026-01-05-order-tiles.md": task("Order tiles")},
    "rogue": {"scraps/idea.md": note("Idea")},
    "merge": {"wiki/projects/kitchen-notes.md": note("Kitchen notes")},
    "stub": {"wiki/people/painter.md": note("Painter", "TODO", project="kitchen")},
    "orphan": {"wiki/people/old-neighbour.md": note("Old neighbour")},
    "bloat": {
        "wiki/projects/house.md": note(
            "House",
            f"Intro.\n\n## Roof\n\n{prose(1, 1600)}[^1]\n\n"
            f"## Cellar\n\n{prose(2, 1600)}\n\n[^1]: Slate.",
        )
    },
    "naming": {"wiki/projects/Garden_Shed.md": note("Garden shed")},
}
EVERYTHING = {path: text for files in PLANTED.values() for path, text in files.items()}
