"""The manual must match the program."""

import re
from pathlib import Path

import pytest

from brain_git.formats import links
from docs import generate
from tests.support.sandbox import Sandbox

TOP = Path(__file__).parent.parent
PAGES = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (TOP / page).read_text(), re.M | re.S)


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{7}\b", "ID", text)


@pytest.mark.parametrize("name", generate.OUTPUTS)
def test_the_reference_is_current(name):
    assert (TOP / "docs" / name).read_text() == generate.OUTPUTS[name](), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = [link.target for link in links.find(page.read_text())]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_tutorial_runs_as_shown(tmp_path):
    place = Sandbox(tmp_path)
    for step in re.split(r"^\$ ", "".join(blocks("docs/tutorial.md", "console")), flags=re.M)[1:]:
        command, *shown = step.splitlines()
        fails = any(line.startswith(("error:", "fail:")) for line in shown)
        run = place.process("sh", "-c", command, status=int(fails))
        for line in shown:
            assert without_ids(line) in without_ids(run.text), command
        if command.endswith("cd shop"):
            place = Sandbox(tmp_path / "shop")


def test_the_library_example_runs(brain, monkeypatch, capsys):
    monkeypatch.chdir(brain.path)
    exec(blocks("docs/library.md", "python")[0], {})
    assert capsys.readouterr().out.splitlines()[1:] == [
        "brain/pages/queue.md:12 broken link [[nowhere]]",
        "Redis.",
        "['queue']",
    ]


def test_the_demo_ends_with_a_tagged_install_and_a_changed_belief(tmp_path):
    shown = Sandbox(tmp_path).process("sh", TOP / "docs/demo.sh", env={"TMPDIR": str(tmp_path)}).out
    assert "brain/stack.md:11: fail: broken link [[load-forecast]]" in shown
    assert "(tag: brain/release-notes/1.0.0-ID) brain: install" in without_ids(shown)
    assert "(HEAD -> main) brain: update queue: One fewer service to run" in shown
