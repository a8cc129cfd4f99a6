import pytest

from brain_git.formats import decisions
from brain_git.formats.page import Page


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Status\n\nAccepted\n\nAmended by [9. Help](9.md)\n", ("accepted", False, "")),
        ("## Status\n\nAccepted\n\nSupercedes [1. A](1.md)\n", ("accepted", False, "")),
        (
            "## STATUS\nAccepted\nSuperseded by [2. B](2.md)\n",
            ("superseded by 2. b", True, "[2. B](2.md)"),
        ),
        (
            "## Status\n\n2020-01-01 Accepted\n\n2021-02-02 Superseded by 7\n",
            ("2021-02-02 superseded by 7", True, "7"),
        ),
        ("A\n===\n\nStatus\n------\nRejected\n\nContext\n-------\n\nB\n", ("rejected", True, "")),
        ("Status\n======\n\nAccepted\n\nRejected ideas\n======\n", ("accepted", False, "")),
        ("## Status\n\nRejected\n---\n", ("rejected", True, "")),
        ("  ## 1. **Status** ##\n\nRejected\n", ("rejected", True, "")),
        ("Status: 2021-02-02: Rejected\n", ("2021-02-02: rejected", True, "")),
        ("Status: Accepted, superseded by 7\n", ("accepted, superseded by 7", True, "7")),
        ("Status: Accepted, superseded 3\n", ("accepted, superseded 3", False, "")),
        ("Status: Superseded in part by 7\n", ("superseded in part by 7", False, "")),
        ("## Status\n\n~~Accepted~~ **Rejected**\n", ("rejected", True, "")),
        ("# A\n\n* Status: deprecated <!-- optional -->\n", ("deprecated", True, "")),
        ("# A\n\n**Status:** Superseded by ADR-7.\n", ("superseded by adr-7", True, "ADR-7")),
        ("---\nstatus: On hold\n---\n", ("on hold", False, "")),
        ("---\nstatus: accepted\nsuperseded-by: b\n---\n", ("superseded by b", True, "b")),
        ("---\nsuperseded_by: null\n---\n", ("active", False, "")),
        (
            "| Status | Date |\n|--|--|\n| Superseded by 7 | 2020 |\n",
            ("superseded by 7", True, "7"),
        ),
        ("| Status | Date |\n|--|--|\n| Accepted | 2020 |\n", ("accepted", False, "")),
        ("| Status | Rejected |\n|--|--|\n| Date | 2020 |\n", ("rejected", True, "")),
        ("| | |\n|--|--|\n| **Status** | Obsolete |\n", ("obsolete", True, "")),
        (
            "## Status\n\nDate | Status\n--|--\n2020 | Accepted\n2021 | Replaced\n",
            ("replaced", True, ""),
        ),
        ("| Option | Status |\n|--|--|\n| A | Rejected |\n", ("active", False, "")),
        ("# A\n\n## Status: Superseded\n", ("superseded", True, "")),
        ("# A\n\n> **Status:** :x: Deprecated\n", (":x: deprecated", True, "")),
        ("## Status\n\n- [x] Accepted\n- [ ] Superseded\n", ("accepted", False, "")),
        ("# [Superseded] A\n", ("superseded", True, "")),
        ("# Drop the (deprecated) API\n", ("active", False, "")),
        ("---\nStatus: [Superseded]\n---\n", ("superseded", True, "")),
        (
            "Status: accepted\n\n## Links\n\n* Superseded by ADR-7\n",
            ("superseded by adr-7", True, "ADR-7"),
        ),
        ("> This ADR has been superseded by [[b]].\n", ("superseded by b", True, "[[b]]")),
        ("Status: accepted\nSuperseded by: n/a\n", ("accepted", False, "")),
        ("# A\n\n```\n## Status\n\nRejected\n```\n", ("active", False, "")),
    ],
)
def test_a_records_standing(text, expected, line_end):
    page = Page(f"{text}\n## Decision\n\nWe use:\n\n* this\n\nMore.\n".replace("\n", line_end))
    assert decisions.is_record("notes/0001-a.md", page)
    assert decisions.standing(page, is_record=True, is_belief=False)[:3] == expected
    assert decisions.decision(page) == "We use: this"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("* Supersedes [ADR 3](3.md), ADR-4 and 5.", ("[ADR 3](3.md)", "ADR-4", "5")),
        ("Status: Accepted (supersedes ADR-3)", ("ADR-3",)),
        ("This decision replaces [[old]], which was slow.", ("[[old]]",)),
        ("---\nsupersedes: [old, 3]\n---", ("old", "3")),
        ("Status: proposed\n\nSupersedes ADR-3", ()),
        ("Supersedes ADR-3 for performance reasons", ("ADR-3",)),
        ("Supersedes ADR-3 because it only runs on Linux", ("ADR-3",)),
        ("Supersedes ADR-3, which is no longer part of the design", ("ADR-3",)),
        ("Supersedes ADR-3 for mobile clients", ()),
        ("Supersedes ADR-3 in part, because it is slow", ()),
        ("Supersedes ADR-3 in part", ()),
        ("Partly supersedes ADR-3", ()),
        ("Replaces 3 servers", ()),
        ("---\nsupersedes: none\n---", ()),
    ],
)
def test_what_a_record_supersedes(text, names):
    assert decisions.standing(Page(f"{text}\n"), is_record=True, is_belief=True).supersedes == names


@pytest.mark.parametrize(
    ("status", "successor"),
    [
        ("Accepted on 3 March 2021, superseded by ADR-20", "ADR-20"),
        ("Accepted, 2021. Superseded in 2023 by ADR-20", "ADR-20"),
        ("No longer valid, replaced by [[b]]", "[[b]]"),
        ("Amended and superseded by ADR-20", "ADR-20"),
        ("Accepted in March, partly superseded by ADR-20", ""),
        ("Accepted in March. ADR-3 is superseded by this one", ""),
        ("Accepted. The old API is removed and replaced by gRPC", ""),
    ],
)
def test_a_status_may_tell_its_history_first(status, successor):
    standing = decisions.standing(Page(f"## Status\n\n{status}\n"), is_record=True, is_belief=True)
    assert (standing.retired, standing.successor) == (bool(successor), successor)


def test_a_page_is_retired_for_as_long_as_another_supersedes_it(brain):
    old = "---\nstatus: accepted\ntags: [pinned]\ncovers: [src/]\n---\n# Redis\n\nJobs.\n"
    new = "# Pg\n\nStatus: {}\n\nJobs.\n\nSupersedes ADR-1\n"
    brain.write("brain/pages/0001-redis.md", old)
    for status, holds in (("proposed", True), ("accepted", False), ("rejected", True)):
        brain.commit({"brain/pages/0002-pg.md": new.format(status)})
        for reader in (["context"], ["search", "jobs"], ["why", "src/app.py"]):
            assert ("Redis" in brain.run(*reader, status=None).out) == holds, (status, reader)
        said = "accepted" if holds else "superseded by 0002-pg"
        assert brain.library.pages.read("0001-redis").status == said
        assert brain.run("search", "redis", "--history", "--json").out.count(f'"{said}"') == 1


def test_a_template_and_a_rejected_application_are_no_records():
    page = Page("---\nstatus: rejected\n---\n")
    assert not decisions.is_record("Jobs/2024 Application.md", page)
    assert not decisions.is_record("adr/0000-template.md", page)
    assert not decisions.standing(page, is_record=False, is_belief=False).retired


def test_among_the_pages_a_superseded_one_is_not_current(brain):
    old = "---\nstatus: Superseded by ADR-0002\ncovers: [src/]\n---\n# Redis\n\nJobs.\n"
    brain.commit({"brain/pages/0001-redis.md": old, "brain/pages/0002-pg.md": "# Pg\n\nJobs.\n"})
    assert "Redis" not in brain.run("context").out + brain.run("context", "jobs").out
    assert brain.library.recall.why("src/app.py") == []
    assert "superseded by 0002-pg" in brain.run("search", "redis", "--history").out
    assert [page.id for page in brain.library.pages.list(status="superseded")] == ["0001-redis"]


@pytest.mark.parametrize("line", ["---", "--------"])
def test_underlined_headings_alone_make_a_record(line):
    page = Page(f"Status\n{line}\n\nAccepted\n\nDecision\n{line}\nUse it\n\nAfter\n{line}\nB.\n")
    assert decisions.is_record("notes/a.md", page)
    assert decisions.decision(page) == "Use it"
