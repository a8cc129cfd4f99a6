"""What the Agent Skills specification demands of a skill's header.

Further fields are let through, since agents have their own and ignore those of others.
"""

import unicodedata

from brain_git.errors import FormatError
from brain_git.formats.skill import SkillHeader

_LIMITS = {"name": 64, "description": 1024, "compatibility": 500}


def faults(header: SkillHeader, folder: str) -> list[FormatError]:
    """Why a tool that follows the specification would drop the skill in a folder of this name."""
    if header.error:
        return [header.error]
    if not header.fields:
        hint = "start the file with its `name` and `description`, between two lines of `---`"
        return [FormatError("there is no header, so no agent would use this skill", hint)]
    return _field_faults(header) + _name_faults(header, folder)


def _field_faults(header: SkillHeader) -> list[FormatError]:
    """A fault for each field that is missing, too long, or not text."""
    found = []
    for key, limit in _LIMITS.items():
        value = header.fields.get(key) or ""
        if not isinstance(value, str):
            found.append(_fault(f"whose `{key}` is not text", "put it in quotes"))
        elif len(value.strip()) > limit:
            hint = f"shorten it by {len(value.strip()) - limit}"
            found.append(_fault(f"whose `{key}` is over {limit:,} characters", hint))
        elif not value.strip() and key != "compatibility":
            found.append(_fault(f"with no `{key}`", "add one to the header"))
    return found


def _name_faults(header: SkillHeader, folder: str) -> list[FormatError]:
    """A fault if the header's name is ill-formed, or is not the folder's."""
    name = unicodedata.normalize("NFKC", header.name)
    if name and not _is_well_formed(name):
        hint = "use lower-case letters and digits, with single hyphens between them"
        return [_fault(f"with the name {name!r}", hint)]
    if name and folder and name != unicodedata.normalize("NFKC", folder):
        return [_fault(f"whose name {name!r} is not its folder's", "rename one of the two")]
    return []


def _fault(which: str, hint: str) -> FormatError:
    return FormatError(f"the Agent Skills specification allows no skill {which}", hint)


def _is_well_formed(name: str) -> bool:
    return name == name.lower() and all(part.isalnum() for part in name.split("-"))
