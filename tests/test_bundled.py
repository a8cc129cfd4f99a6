"""What the bundled skills and templates tell an agent to run must exist."""

import re

import click
import pytest

from brain_git import bundled
from brain_git.cli.main import program
from brain_git.formats import skill

DOCUMENTS = sorted(
    file for file in bundled.FOLDER.rglob("*") if file.suffix in (".md", ".yaml", ".yml")
)
FENCE = re.compile(r"^[ \t]*```.*?^[ \t]*```", re.M | re.S)
QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
FLAG = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
CONTEXT = click.Context(program)


def flags_of(command):
    return {"-h", "--help", *(flag for p in command.params for flag in p.opts + p.secondary_opts)}


def every_flag(command=program):
    names = command.list_commands(CONTEXT) if isinstance(command, click.Group) else []
    return flags_of(command).union(*(every_flag(command.get_command(CONTEXT, n)) for n in names))


def code_in(text):
    """The lines of code blocks, and the code spans."""
    lines = "\n".join(FENCE.findall(text)).replace("\\\n", " ").split("\n")
    spans = re.findall(r"`([^`]+)`", FENCE.sub("", text))
    return lines + [" ".join(span.split()) for span in spans]


def faults_in_call(arguments):
    command, words = program, arguments.removeprefix("help --all").split()
    while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if not (command := command.get_command(CONTEXT, words.pop(0))):
            return [f"no such command: {arguments}"]
    used = FLAG.findall(" ".join(words).partition(" -- ")[0])
    return [f"{command.name} has no {flag}" for flag in used if flag not in flags_of(command)]


def faults(text):
    found = []
    for code in code_in(text):
        for call in re.findall(r"git brain +([^#;&<>]*?)(?= \||[#;&<>]|$)", QUOTED.sub("X", code)):
            found += faults_in_call(call)
        if code.startswith("--") and (flags := FLAG.findall(QUOTED.sub("X", code))):
            found += [f"no command has {flag}" for flag in set(flags) - every_flag()]
    return found


@pytest.mark.parametrize("file", DOCUMENTS, ids=lambda f: f.relative_to(bundled.FOLDER).as_posix())
def test_every_command_and_flag_exists(file):
    assert faults(file.read_text("utf-8")) == []


def test_the_check_finds_each_kind_of_fault():
    text = (
        "Run `git brain serch x`, `git brain diary\nfinish` or `git brain links --history`, with\n"
        "`--nonsense`.\n```sh\ngit brain search '--quoted' \\\n  --limt 3 | head --lines 1\n```\n"
    )
    assert faults(text) == [
        "search has no --limt",
        "no such command: serch x",
        "no such command: diary finish",
        "links has no --history",
        "no command has --nonsense",
    ]


@pytest.mark.parametrize("name", ["git-brain-setup", "git-brain-bootstrap", "git-brain-ingest"])
def test_a_skill_has_a_header_that_agents_can_choose_it_by(name):
    header = skill.parse((bundled.SKILLS / name / skill.FILE).read_bytes())
    assert header.name == name
    assert "Use it when" in header.description


@pytest.mark.parametrize("folder", sorted(bundled.SKILLS.iterdir()), ids=lambda f: f.name)
def test_a_header_has_only_what_the_agent_skills_standard_allows(folder):
    header = skill.parse((folder / skill.FILE).read_bytes())
    assert set(header.fields) == {"name", "description", "metadata"}
    assert (header.name, bool(header.version)) == (folder.name, True)
    assert len(header.description) <= 1024


def test_the_examples_that_write_run_as_they_stand(brain):
    for name in ("git-brain-bootstrap", "git-brain-ingest"):
        text = (bundled.SKILLS / name / skill.FILE).read_text("utf-8")
        for block in re.findall(r"```sh\n(.*?)```", text, re.S):
            if "<<" in block:
                brain.write("brain/background.md", "# Project background\n")
                brain.process("sh", "-ec", block)
    assert [page.id for page in brain.library.pages.list()] == ["job-retries", "queue-choice"]
