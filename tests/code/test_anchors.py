"""Pages that cover symbols, through `stale` and `doctor`."""

import re

import pytest

from brain_git.formats.page import Page

CODE = """\
class Option:
    def consume_value(self):
        return 1

    def other(self):
        return 2
"""
ANCHOR = "src/core.py::Option.consume_value"


@pytest.fixture
def tied(brain, prepared):
    def add_page(brain):
        brain.commit({"src/core.py": CODE})
        brain.create_page("p", "It is one.", "--covers", ANCHOR, "--covers", "src/app.py")

    return prepared(brain, add_page)


def test_only_a_change_to_the_symbol_counts_and_is_shown(tied, tmp_path):
    moved = "import os\n" + CODE.replace("2", "3").replace("1", "(1)  # Why not")
    tied.commit({"src/core.py": moved}, "Neighbours")
    tied.run("stale", "--check")
    commit = tied.commit({"src/core.py": moved.replace("(1)", "5")}, "Five")
    tied.commit({"src/core.py": moved.replace("(1)", "5").replace("3", "4")}, "Neighbours again")
    assert tied.run("stale", "p", "--diff").out.splitlines() == [
        "p  P",
        f"  changed since 2026-06-22: {ANCHOR}",
        f"  {commit[:7]} Five (Test)",
        "",
        "  > It is one.",
        "",
        "diff --git a/src/core.py b/src/core.py",
        "--- a/src/core.py",
        "+++ b/src/core.py",
        "@@ -3,2 +3,2 @@ Option.consume_value",
        "     def consume_value(self):",
        "-        return (1)  # Why not",
        "+        return 5  # Why not",
    ]
    shallow = tied.clone(tmp_path / "shallow", "--depth", "1", "-c", "core.autocrlf=true")
    assert shallow.run("stale", "--json").json[0]["anchors"] == [ANCHOR]
    shallow.run("stale", "--check", "--at", "HEAD", status=1)


def test_an_anchor_that_matches_nothing_is_reported_with_the_nearest(tied):
    nearest = {
        "src/core.py::Option.consume_valeu": ANCHOR,
        "src/core.py::Opt.consume_value": ANCHOR,
        "src/app.py::Option.consume_value": ANCHOR,
        "src/cor.py::Option.consume_value": ANCHOR,
        "src/core.py:Option.consume_value": ANCHOR,
        "src/core.py#Option.consume_value": ANCHOR,
        "scr/core.py": "src/core.py",
        "scr/**": "src/**",
        "src/core.py::zzz": None,
    }
    made = tied.create_page("typo", "It holds.", "--covers", ",".join(nearest))
    assert re.findall(r"did you mean (.*)\?", made.err) == list(filter(None, nearest.values()))
    [page] = tied.run("stale", "--check", "--json", status=1).json
    assert {one["anchor"]: one["nearest"] for one in page["unmatched"]} == nearest
    tied.run("confirm", "typo", status=1)


def test_a_later_change_counts_and_is_shown(brain):
    brain.commit({"a.py": "APPS = [1]\n"})
    brain.create_page("p", "It is one.", "--covers", "a.py::APPS")
    brain.commit({"a.py": "APPS = [1]\nOTHER = 0\nAPPS += [2]\n"})
    assert brain.run("stale", "--diff").out.endswith(" APPS = [1]\n+APPS += [2]\n")


def test_a_parse_error_in_a_symbol_is_mentioned(brain):
    brain.commit({"a.py": "def f():\n    a = = 1\n"})
    made = brain.create_page("p", "It is one.", "--covers", "a.py::f")
    assert "a.py:2: parse error in f" in made.err


def test_a_full_path_is_kept_from_the_top_of_the_repository(tied):
    def covers():
        return Page(tied.read("brain/pages/q.md")).get_list("covers")

    top = tied.path.resolve()
    tied.create_page("q", "It holds.", "--covers", f"{top}/{ANCHOR}, {top}/src/app.py")
    assert covers() == [ANCHOR, "src/app.py"]
    tied.run("update-truth", "--id", "q", "--covers", f"{top}/src", stdin="It still holds.")
    assert covers() == ["src"]
    tied.run("confirm", "q", "--covers", f'["{top}/{ANCHOR}", "/src/app.py"]')
    assert covers() == [ANCHOR, "src/app.py"]


def test_doctor_reports_a_symbol_that_is_gone(tied):
    tied.commit({"src/core.py": "class Option:\n    def consume(self): ...\n"})
    [found] = [f for f in tied.library.checks.doctor(offline=True).findings if f.check == "anchors"]
    assert (found.path, found.severity) == ("brain/pages/p.md", "warn")
    assert "did you mean src/core.py::Option.consume?" in found.message
    tied.run("confirm", "p", "--covers", "src/core.py::Option.consume")
    tied.run("stale", "--check")
