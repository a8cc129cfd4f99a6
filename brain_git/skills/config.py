"""A skill's parameters, which belong to the brain and outlive updates."""

from collections.abc import Mapping
from typing import Any

from brain_git.errors import UsageError, errors_in
from brain_git.formats import frontmatter, yaml_read, yaml_write
from brain_git.formats.skill import Parameter, SkillHeader
from brain_git.formats.yaml_write import flow, typed
from brain_git.skills import edits
from brain_git.skills.inventory import Inventory
from brain_git.store.change import Change
from brain_git.store.view import View


def path_of(view: View, name: str) -> str:
    """The path of a skill's config: `NAME.yaml`, or the `NAME.md` that some brains keep."""
    stem = f"{view.layout.skill_configs}/{name}"
    is_markdown = view.snapshot.exists(f"{stem}.md") and not view.snapshot.exists(f"{stem}.yaml")
    return f"{stem}.md" if is_markdown else f"{stem}.yaml"


def values(view: View, name: str) -> dict[str, Any]:
    """What a skill's config sets. Empty if it has none."""
    path = path_of(view, name)
    with errors_in(path):
        return yaml_read.load_mapping(_split(path, view.text(path) or "")[1])


def missing(header: SkillHeader, given: Mapping[str, Any]) -> list[Parameter]:
    """The required parameters that have neither a value nor a default."""
    needed = [each for each in header.parameters if each.required and not each.default]
    return [each for each in needed if given.get(each.name, "") in ("", "null", "~")]


def template(name: str, header: SkillHeader, given: Mapping[str, str]) -> str:
    """A first config: each parameter with its description, and its value or default."""
    lines = [f"# Parameters of the skill {name}. Updates leave this file alone."]
    declared = {parameter.name: parameter for parameter in header.parameters}
    for key in {**declared, **given}:
        parameter = declared.get(key, Parameter(key))
        about = parameter.description
        if parameter.required:
            about += " (required)"
        value = flow(given.get(key, parameter.default or ""))
        lines.append("")
        if about.strip():
            lines.append(f"# {about.strip()}")
        lines.append(f"{yaml_write.scalar(key)}: {value}")
    return "\n".join(lines) + "\n"


def edited(view: View, name: str, changes: Mapping[str, str | None]) -> str:
    """The config's text with values set, or removed where they are None."""
    from brain_git.formats import yaml_edit

    path = path_of(view, name)
    present = values(view, name)
    before, source, after = _split(path, view.text(path) or "")
    for key, value in changes.items():
        if value is not None and present.get(key) != value:
            source = yaml_edit.put(source, [key], typed(value))
        elif value is None and key in present:
            source = yaml_edit.remove(source, [key])
    return before + source + after


def configure(view: View, name: str, values: Mapping[str, str | None]) -> Change:
    """Set parameters, or remove those given as None. Comments are kept."""
    found = Inventory(view).find(name)
    if any(not key.strip() or not key.isprintable() for key in values):
        raise UsageError("a parameter needs a name on one line", "give one, such as `tone`")
    change = edits.new_change("config", [found.name])
    change.subject = f"configure {found.name}: {', '.join(values)}"
    path = path_of(view, found.name)
    text = edited(view, found.name, values)
    if text or view.snapshot.exists(path):
        change.write(path, text)
    return change


def parameters(view: View, name: str) -> dict[str, Any]:
    """A skill's parameters: what its config sets, and its defaults for the rest."""
    found = Inventory(view).find(name)
    declared = found.header.parameters if found.header else ()
    defaults = {parameter.name: parameter.default or "" for parameter in declared}
    return defaults | values(view, found.name)


def existing_files(view: View, *names: str) -> list[str]:
    """The configs that these skills have."""
    inventory = Inventory(view)
    paths = (path_of(view, inventory.find(name).name) for name in names)
    return [path for path in paths if view.snapshot.exists(path)]


def _split(path: str, text: str) -> tuple[str, str, str]:
    """What comes before the YAML of a config, the YAML, and what comes after."""
    if path.endswith(".yaml"):
        return "", text, ""
    header = frontmatter.parse(text)
    if header.error:
        raise header.error
    if header.span is None:
        return f"{text[: header.body_start]}---\n", "", f"---\n\n{text[header.body_start :]}"
    start, end = header.span
    return text[:start], text[start:end], text[end:]
