"""Files that ship with the program: templates, and the built-in registry's skills."""

from pathlib import Path

FOLDER = Path(__file__).parent
SKILLS = FOLDER / "skills"


def template(name: str) -> str:
    return (FOLDER / "templates" / name).read_text(encoding="utf-8")
