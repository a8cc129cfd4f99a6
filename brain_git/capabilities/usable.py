"""Which skills an agent can use: those in the skills folder, in its plugins, and the brain's."""

import posixpath
from collections.abc import Collection, Iterator

from brain_git.formats import skill
from brain_git.skills.formats import plugin
from brain_git.skills.inventory import Inventory
from brain_git.store.view import View

OWN_SKILLS = "state/skills"


def skill_files(view: View, inventory: Inventory) -> Iterator[tuple[str, str]]:
    """The name and file of each skill that an agent can use. A plugin's are `PLUGIN:SKILL`."""
    yield from _in_skills_folder(view, inventory)
    yield from _in_brain(view)


def _in_skills_folder(view: View, inventory: Inventory) -> Iterator[tuple[str, str]]:
    """The name and file of each enabled skill, and of each skill in an enabled plugin."""
    for one in inventory.all():
        if not one.is_enabled or one.name.startswith("_"):
            continue
        if one.file == skill.FILE:
            yield one.name, f"{one.folder}/{skill.FILE}"
        manifest = view.snapshot.read(f"{one.folder}/{plugin.MANIFEST}")
        if manifest is not None:
            for path in of_plugin(manifest, inventory.everything_in(one.folder)):
                name = posixpath.basename(posixpath.dirname(path))
                yield f"{one.name}:{name}", f"{one.folder}/{path}"


def _in_brain(view: View) -> Iterator[tuple[str, str]]:
    """The name and file of each skill in `OWN_SKILLS`, which is a folder or a single page."""
    folder = view.layout.path(OWN_SKILLS)
    for path in view.snapshot.paths(folder):
        name, _, rest = path.removeprefix(f"{folder}/").partition("/")
        if rest == skill.FILE and not name.startswith(("_", ".")):
            yield name, path
        elif not rest and is_skill_page(name):
            yield name.removesuffix(".md"), path


def of_plugin(manifest: bytes, paths: Collection[str]) -> list[str]:
    """The skill files among a plugin's paths: in `skills/`, and where its manifest says."""
    declared = plugin.places(plugin.fields(manifest), "skills")
    places = {"skills", *map(posixpath.normpath, declared)}
    found = []
    for path in sorted(paths):
        folder, name = posixpath.split(path)
        is_in_place = folder in places or (posixpath.dirname(folder) or ".") in places
        if name == skill.FILE and folder and is_in_place:
            found.append(path)
    return found


def is_skill_page(file_name: str) -> bool:
    """Whether a Markdown file is a skill, and not a template, a loader or a README."""
    return (
        file_name.endswith(".md")
        and not file_name.startswith(("_", "."))
        and not file_name.endswith("AGENTS.md")
        and file_name.lower() not in ("readme.md", "index.md")
    )
