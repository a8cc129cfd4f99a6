"""A personal brain's first files, and the onboarding answers that fill them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain_git import bundled
from brain_git.errors import UsageError, errors_in, one_of
from brain_git.formats import listing, machine, yaml_edit, yaml_read
from brain_git.formats.markdown import Block
from brain_git.formats.plugs import Plug, attached, section
from brain_git.formats.text import clean, fold, one_line
from brain_git.pages import create
from brain_git.pages.wiki import kinds
from brain_git.store.change import Change, Owner
from brain_git.store.layout import CLAUDE_SKILLS
from brain_git.store.view import View

BOOT = ("brain.md", "soul.md", "user.md", "domain.md", "local.yaml", "skills.yaml")
ANSWERS = Block("<!-- BEGIN git-brain setup -->", "<!-- END git-brain setup -->")
STARTER_KINDS = {
    "projects": "Work that outlasts one conversation: its goal, where it stands, and links to the "
    "people and things involved.",
    "people": "One person to a page: who they are, how to reach them, and what to remember.",
}


class Question(NamedTuple):
    key: str
    prompt: str
    default: str
    file: str
    """The file in `boot/` that takes the answer."""
    label: str
    """What the answer is called there."""


QUESTIONS = (
    Question("name", "What should the assistant call you?", "", "user.md", "Name"),
    Question("language", "Which language do you write in?", "", "user.md", "Language"),
    Question("about", "What do you do?", "", "user.md", "About"),
    Question("level", "How technical should answers be?", "", "user.md", "Technical level"),
    Question("assistant", "What is the assistant called?", "", "soul.md", "Name"),
    Question("tone", "How should it talk?", "", "soul.md", "Tone"),
    Question("purpose", "What is this brain for?", "", "domain.md", "Purpose"),
    Question("machine", "Where does it run (laptop, server)?", "", "local.yaml", "platform"),
    Question(
        "capabilities", "What can it use there (email, browser)?", "", "local.yaml", "capabilities"
    ),
    Question("plugs", "Which plugs are attached (storage=s3)?", "", "local.yaml", "plugs"),
)


def scaffold(view: View, answers: Mapping[str, str]) -> Change:
    """Make what a personal brain lacks, and write down the answers that are not empty."""
    keys = [question.key for question in QUESTIONS]
    given = {one_of("question", key, keys): one_line(text) for key, text in answers.items()}
    change = _missing(view)
    for question in QUESTIONS:
        answer = given.get(question.key)
        if answer:
            path = f"{view.layout.boot}/{question.file}"
            text = view.after(change).text(path) or ""
            put = _put_setting if path == view.layout.machine else _put_line
            with errors_in(path):
                change.write(path, put(text, question.label, answer), _owner(view, path))
    return change


def plugs(view: View) -> list[Plug]:
    """The plugs that `local.yaml` says are attached."""
    with errors_in(view.layout.machine):
        fields = machine.parse(view.text(view.layout.machine) or "").fields
    return attached(fields)


def _missing(view: View) -> Change:
    """The boot files, starter kinds and empty folders that a personal brain does not have yet."""
    layout = view.layout
    change = Change()
    for name in BOOT:
        path = f"{layout.boot}/{name}"
        if not view.snapshot.exists(path):
            change.write(path, bundled.template(f"personal/{name}"), _owner(view, path))
    change.include(_starter_kinds(view))
    if not layout.rules.files_by_kind:
        return change  # Its owner makes the folders, and its skills stay out of their sight.
    if not view.catalog.has_files_in(layout.diary):
        change.write(f"{layout.diary}/.gitkeep", "")
    # A second folder for skills would hide those that an older brain has.
    if not view.snapshot.paths(layout.path("skills"), layout.path(CLAUDE_SKILLS)):
        change.write(layout.path("skills/.gitkeep"), "")
    return change


def _starter_kinds(view: View) -> Change:
    """Describe the starter kinds, unless the brain has invented its own in their place."""
    layout = view.layout
    change = Change()
    known = create.kinds(view)
    has_own_kinds = bool(known) and layout.rules.files_by_kind
    for kind, description in STARTER_KINDS.items():
        if has_own_kinds and kind not in known:
            continue
        if not view.snapshot.exists(layout.index_of(f"{layout.wiki}/{kind}")):
            change.include(Change(edits=kinds.add_kind(view, kind, description).edits))
    return change


def _owner(view: View, path: str) -> Owner:
    """Whose a boot file is. The one that describes this machine is not committed."""
    is_local = path == view.layout.machine and not view.snapshot.is_tracked(path)
    return Owner.LOCAL if is_local else Owner.BRAIN


def _put_line(text: str, label: str, answer: str) -> str:
    """Put an answer in the marked block of answers, leaving the user's own text alone."""
    span = ANSWERS.span(text)
    lines = []
    if span:
        start, end = span
        lines = clean(text[start:end]).split("\n")[1:-1]  # Without the two markers.
    new_line = f"- {label}: {listing.escape(answer)}"
    lines = [new_line if line.startswith(f"- {label}:") else line for line in lines]
    if new_line not in lines:
        lines.append(new_line)
    return ANSWERS.put(text, "\n".join(lines))


def _put_setting(text: str, key: str, answer: str) -> str:
    """Put an answer in the machine's settings: the platform, or more plugs or capabilities."""
    if key == "platform":
        return yaml_edit.put(text, [key], answer)
    for item in yaml_read.as_list(answer):
        settings = machine.parse(text)
        if key == "plugs":
            text = _put_plug(text, settings.fields, item)
        elif not settings.has(item):
            text = _add_item(text, key, settings.fields.get(key), item)
    return text


def _add_item(text: str, key: str, old: object, item: str) -> str:
    """Add an item to a setting, whether its `old` value is a mapping, a text or a list."""
    if isinstance(old, dict):
        return yaml_edit.put(text, [key, item], True)
    if isinstance(old, str) and old:
        return yaml_edit.put(text, [key], [*yaml_read.as_list(old), item])
    return yaml_edit.append(text, key, item)


def _put_plug(text: str, fields: Mapping[str, Any], item: str) -> str:
    """Attach the plug that `NAME=DRIVER` names, in the form that the file's plugs have."""
    pair = re.fullmatch(r"([\w-]+) *[=:] *(\S.*)", item)
    if not pair:
        raise UsageError(f"the plug {item!r} has no driver", "write it like storage=s3")
    key = section(fields)
    old = fields.get(key)
    plug = Plug(fold(pair[1]), pair[2])
    if plug in attached(fields):
        return text
    if isinstance(old, list) and old:
        return yaml_edit.append(text, key, {"name": plug.name, "driver": plug.driver})
    return yaml_edit.put(text, [key, plug.name, "driver"], plug.driver)
