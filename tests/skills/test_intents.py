import re
import shlex

import click
import pytest

from brain_git import bundled
from brain_git.cli.main import program
from brain_git.skills.intents import interpret
from tests.support.skills import LOCK, locked

PHRASES = {
    "": "list",
    "list my skills": "list",
    "list --available": "list --available",
    "elenca tutte le skill": "list --available",
    "installa brain": "setup",
    "let's start": "setup",
    "che skill nuove ci sono?": "whats-new",
    "What’s new?": "whats-new",
    "what is new": "whats-new",
    "cose nuove": "whats-new",
    "deep check": "doctor semantic",
    "novita": "whats-new",
    "cosa c'è": "whats-new",
    "check for updates": "whats-new",
    "please install the pdf skill": "install pdf",
    "aggiungi telegram e discord": "install telegram discord",
    "install new-relic": "install new-relic",
    "install Acme/Tools/pdf@v1.2": "install Acme/Tools/pdf@v1.2",
    "add pdf from acme/tools": "install pdf --from acme/tools",
    "install everything": "install --all",
    "install the brain skill": "install brain",
    "uninstall telegram": "uninstall telegram",
    "disinstalla telegram": "uninstall telegram",
    "aggiorna tutto": "update",
    "update ai": "update ai",
    "remove pdf and just": "uninstall pdf just",
    "update pdf.": "update pdf",
    "cos'è telegram?": "info telegram",
    "cose telegram": "info telegram",
    "info update": "info update",
    "stato": "doctor",
    "doctor deep": "doctor semantic",
    "check contenuti": "doctor semantic",
    "riordina": "doctor semantic",
    "differenze di pdf": "diff pdf",
    "/brain diff": "diff",
    "newsletter": "install newsletter",
    "checklist": "install checklist",
}


@pytest.mark.parametrize(("words", "command"), PHRASES.items())
def test_a_phrase_becomes_its_command(words, command):
    assert interpret(words).args == command.split()


@pytest.mark.parametrize("words", ["make me a sandwich", "remove", "update pdf --force"])
def test_words_that_are_not_understood_run_nothing(repo, words):
    repo.run("do", "--yes", "--", words, status=2)


def test_a_request_has_a_limit(repo):
    assert "at most 1,000" in repo.run("do", "install", *["alpha"] * 200, status=2).err


def test_a_write_needs_a_yes_and_a_read_does_not(repo, team):
    assert "git brain install alpha" in repo.run("do", "installa", "alpha", status=1).out
    assert not (repo / LOCK).exists()
    repo.run("do", "--yes", "installa alpha")
    assert list(locked(repo)) == ["alpha"]
    assert repo.run("do", "--json", "lista").json[0]["name"] == "alpha"


def test_the_agents_manual_names_only_real_commands_and_flags():
    files = (bundled.SKILLS / "git-brain").rglob("*.md")
    manual = "".join(file.read_text() for file in files).replace("\\\n", "")
    lines = re.findall(r"git brain ([a-z][^`\n]*)", manual)
    assert len(lines) > 40
    for line in lines:
        command, words = program, shlex.split(line)
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        flags = {flag for param in command.params for flag in param.opts}
        assert {word for word in words if re.match(r"--?\w", word)} <= flags, line


@pytest.mark.parametrize(
    "words", ["don't remove pdf", "update all except pdf", "Non rimuovere, rimuovi pdf"]
)
def test_a_negated_write_is_refused(repo, words):
    assert "opposite" in repo.run("do", words, "--yes", status=2).err
