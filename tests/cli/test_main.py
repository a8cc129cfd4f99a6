"""What holds for every command."""

import re
import shutil
import sys

import click
import pytest

from brain_git import bundled
from brain_git.cli.main import SECTIONS, program
from docs.generate import walk

HEAVY = {"dotenv", "jinja2", "jsonschema", "markdown_it", "mcp", "rapidfuzz", "ruamel", "yaml"}
HEAVY |= {"pygit2", "sqlite3"}


def test_every_command_has_a_section_help_and_json():
    top = click.Context(program, info_name="git brain")
    for command, context in list(walk(program, top))[1:]:
        assert command.help, context.command_path
        assert any("--json" in option.opts for option in command.params), context.command_path
        assert context.parent is not top or command.section in SECTIONS, context.command_path


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["reed-page"], "did you mean read-page"),
        (["list-pages", "--nope"], "see `git brain list-pages -h`"),
        (["list-pages", "--nope"], "error: no such option"),
        (["completion"], "bash, zsh, fish\n"),
        (["registry"], "needs a subcommand\nhint: use one of: add, remove, list, build\n"),
        (["diary", "lst"], "unknown subcommand 'lst'\nhint: use one of: add, postpone"),
        (["agenda", "--days", "-1"], "less than 0"),
        (["set-tags", "a", "--id", "b", "--tags", "x"], "unexpected extra argument (a)"),
        (["update-truth", "--id", "a"], "standard input, which was empty"),
        (["append-timeline", "--id", "a", "--kind", "x", "--summary", "s"], "decision, evidence"),
    ],
)
def test_wrong_usage_exits_2_with_a_next_step(brain, args, words):
    run = brain.run(*args, status=2)
    assert words in run.err
    assert run.out == ""
    answer = brain.run(*args, "--json", status=2).json
    assert run.err == f"error: {answer['error']}\nhint: {answer['hint']}\n"


def test_json_may_be_asked_for_at_any_level(brain):
    lines = ["--json wiki kinds", "wiki --json kinds", "wiki kinds --json"]
    assert [brain.run(*line.split()).json for line in lines] == [[], [], []]


def test_a_page_cannot_steer_the_terminal(brain):
    brain.run("create-page", "--id", "a", "--category", "concept", "--title", "x\x1b[2J\ty\nz")
    assert brain.run("list-pages").out == "a\tx\ufffd[2J y z\tconcept\tactive\n"


def test_a_closed_pipe_is_no_error(brain):
    brain.create_page("a", "word " * 200_000)
    assert brain.process("sh", "-c", "git brain read-page a | head -c 3").text == "---"


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("read-page a", set()),
        ("list-pages", {"sqlite3"}),
        ("lint-links", {"sqlite3"}),
        ("update-truth --id a --summary Why", {"sqlite3", "yaml"}),
    ],
)
def test_the_hot_commands_import_only_what_they_need(brain, command, allowed):
    brain.create_page("a")
    brain.run("list-pages")
    python = [sys.executable, "-X", "importtime", "-m", "brain_git"]
    report = brain.process(*python, *command.split(), stdin="See [[a]].").err
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert imported & HEAVY == allowed


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "completed"),
    [("git brain update-t", "update-truth"), ("git -C . brain read-page qu", "queue")],
)
def test_completion_works_after_git_brain(brain, typed, completed):
    brain.create_page("queue")
    script = (
        f'eval "$(git brain completion bash)"; COMP_WORDS=({typed}); '
        f"COMP_CWORD={typed.count(' ')}; _git_brain; echo ${{COMPREPLY[@]}}"
    )
    assert brain.process("bash", "-c", script).out.split() == [completed]


def test_a_page_is_named_by_flag_or_by_position_alike(brain):
    brain.create_page("a")
    brain.run("update-truth", "a", "--truth", "Given.", "--summary", "Why")
    assert brain.run("read-page", "--id", "a", "--truth").out == "Given.\n"
    brain.run("update-truth", "--summary", "Why", "--json", "a", "--truth", "Later.")
    assert brain.run("read-page", "--at", "HEAD", "--id=a", "--truth").out == "Later.\n"


def test_help_shows_the_daily_commands_and_the_way_to_all(brain):
    short, full = (brain.run(*words).out for words in (["-h"], ["help", "--all"]))
    daily, every = (set(re.findall(r"(?m)^  ([a-z][a-z-]+)  ", text)) for text in (short, full))
    assert (len(daily), "help --all" in " ".join(short.split())) == (14, True)
    assert {"check", "install"} < daily | {"init", "sync"} < every
    for file in ("templates/BRAIN.md", "skills/git-brain/SKILL.md"):
        text = (bundled.FOLDER / file).read_text()
        # Installing is the user's choice, so agents are not taught it.
        assert all(f"git brain {name}" in text for name in daily - {"install"})


def test_help_is_a_command_too(brain):
    assert brain.run("help").out == brain.run("-h").out
    assert brain.run("help", "sync").out == brain.run("sync", "-h").out


def test_what_is_left_out_of_a_write_is_said(brain):
    assert "no truth yet" in brain.run("create-page", "--category", "concept", "--title", "A").err
    assert "no reason" in brain.run("update-truth", "a", stdin="Piped.").err


@pytest.mark.parametrize("moment", ["HEAD~1..HEAD", "^HEAD"])
def test_a_range_is_no_moment(brain, moment):
    assert "git " not in brain.run("list-pages", "--at", moment, status=None).err.split("\n")[0]
