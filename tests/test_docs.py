"""The manual must match the program."""

import re
from pathlib import Path

import pytest

from docs import generate, replay
from tests.support.sandbox import Sandbox

TOP = Path(__file__).parent.parent
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/**/*.md")])


def read(page):
    return (TOP / page).read_text(encoding="utf-8")


def name(page):
    return page.relative_to(TOP).as_posix()


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", read(page), flags=re.M | re.S)


def leads_somewhere(page, link):
    path, _, heading = link.partition("#")
    target = page.parent / path if path else page
    if not (heading and target.exists()):
        return target.exists()
    titles = re.findall(r"^#+ (.*)", prose(target), re.M)
    return heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("path", generate.OUTPUTS)
def test_the_generated_pages_are_current(path):
    assert read(f"docs/{path}") == generate.OUTPUTS[path](), "run `make docs`"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        (name(page), link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https:)(\S+?)\)", re.sub(r"`.*?`", "", prose(page)))
        if not leads_somewhere(page, link)
    ]
    assert broken == []


def test_the_reference_lists_each_of_its_pages():
    listed = re.findall(r"\]\(([\w-]+\.md)\)", read("docs/reference/README.md"))
    assert {*listed, "README.md"} == {page.name for page in TOP.glob("docs/reference/*.md")}


def test_the_reference_has_every_check_of_the_doctor(brain):
    checks = brain.run("doctor", "--offline", "--json").json["checks"]
    tables = read("docs/reference/doctor.md").partition("\n## Repairs\n")[0]
    rows = re.findall(r"^\| `([a-z-]+)` \|", tables, re.M)
    assert sorted(rows) == sorted(check["check"] for check in checks)


@pytest.mark.slow
@pytest.mark.parametrize("page", replay.PAGES, ids=name)
def test_a_guide_shows_what_its_commands_print(page, tmp_path):
    assert replay.replay(read(page), tmp_path) == read(page), "run `make docs`"


@pytest.mark.slow
def test_output_that_is_wrong_is_replaced(tmp_path):
    page = "```console\n$ seq 3\n1\n…\n$ echo right\n{}\n```\n"
    assert replay.replay(page.format("wrong"), tmp_path) == page.format("right")


def test_the_demo_shows_the_example_of_the_readme(tmp_path):
    env = {"TMPDIR": str(tmp_path)}
    printed = Sandbox(tmp_path).process("sh", TOP / "docs/demo.sh", env=env).out
    steps = replay.STEP.findall("".join(replay.BLOCK.findall(read("README.md"))))
    assert steps
    assert replay.matches("…".join(["", *(f"$ {a}{b}" for a, b in steps), ""]), printed)


def test_the_library_example_runs(brain, monkeypatch, capsys):
    monkeypatch.chdir(brain.path)
    exec(re.search(r"```python\n(.*?)```", read("docs/reference/scripting.md"), re.S)[1], {})
    assert capsys.readouterr().out.splitlines()[1:] == [
        "brain/pages/queue.md:12 broken link [[nowhere]]",
        "Redis.",
        "['queue']",
    ]
