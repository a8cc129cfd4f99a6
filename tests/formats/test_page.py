from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from brain_git.errors import FormatError
from brain_git.formats.page import Page, trim
from brain_git.formats.timeline import TimelineEntry

NOW = datetime(2026, 6, 22, tzinfo=UTC)
FIRST = TimelineEntry.new(NOW, "decision", "First")
PAGE = Page.new({"id": "a", "title": "A"}, "Truth.", FIRST)
AWKWARD = [
    *("yes", "1.10", "null", "- x", "--force is bad", "a: b", "a #b", "'", '"', "\\", "[x", "召回"),
    *("\n", "\r\n", "\r", "\n\n", " ", "\t", "---", "## Timeline", "<!-- timeline -->", "\u2028"),
    *("<!-- compiled_truth -->", "## compiled_truth", "- time: 2020-01-01", "\ufeff", PAGE.text),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=8).map("".join)


@given(title=texts, truth=texts, summary=texts, later=texts, crlf=st.booleans())
def test_any_text_round_trips(title, truth, summary, later, crlf):
    page = Page(PAGE.text.replace("\n", "\r\n")) if crlf else PAGE
    page = page.with_fields(title=title, tags=[summary])
    page = page.with_entries([TimelineEntry.new(NOW, "note", summary)]).with_truth(truth)
    page = Page(page.with_entries([TimelineEntry.new(NOW, "note", later)]).text)
    assert (page.get("title"), page.truth) == (title, trim(truth))
    assert [entry.get("summary") for entry in page.entries] == ["First", summary, later]
    # Any other YAML reader must find the same text.
    assert yaml.safe_load(page.text[slice(*page.header.span)])["tags"] == [summary]
    assert yaml.safe_load(page.text[page.timeline_marker[1] :])[1]["summary"] == summary


@given(texts)
def test_appending_to_any_file_keeps_its_entries(text):
    page = Page("Start.\n" + text)
    added = TimelineEntry.new(NOW, "note", "Added")
    keys = [entry.key for entry in page.entries]
    assert [entry.key for entry in page.with_entries([added]).entries] == [*keys, added.key]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: "\n" + text.rstrip(),
        lambda text: text.replace("title:", "Title:").replace("Timeline", "TIMELINE"),
        lambda text: text.replace("<!-- compiled_truth -->", "## compiled_truth"),
        lambda text: text.replace("## Timeline", "<!-- timeline -->"),
    ],
)
def test_a_page_reads_the_same_however_it_was_saved(saved):
    page = Page(saved(PAGE.text))
    assert (page.title, page.truth, page.entries[0].fields) == ("A", "Truth.", FIRST.fields)
    edited = page.with_fields(title="B").with_entries([FIRST]).with_truth("New.")
    assert (edited.title, edited.truth, len(edited.entries)) == ("B", "New.", 2)
    assert edited.text.count("---") == 2
    assert edited.text.startswith("\ufeff") == page.text.startswith("\ufeff")
    assert edited.text.count("\r\n") in (0, edited.text.count("\n"))


@pytest.mark.parametrize(
    ("written", "read"),
    [("- x", "- x"), (r'"C:\qa"', r"C:\qa"), ('"one\n\n- two"', "one\n- two")],
)
def test_an_entry_that_is_not_yaml_is_kept_and_read(written, read):
    text = f"- time: 2026-01-01T10:00:00\n  kind: note\n  summary: {written}\n  affects: [a]"
    page = Page(f"{PAGE.text}\n{text}\n").with_entries([FIRST])
    assert page.entries[1].text == text
    assert (page.entries[1].get("summary"), page.entries[1].affects) == (read, ["a"])
    assert len(page.entries) == 3


@pytest.mark.parametrize("tail", ["\n<!-- timeline -->\n", "\n## Notes\n\nMore.\n"])
def test_text_after_the_timeline_stays_after_it(tail):
    page = Page(PAGE.text + tail).with_entries([FIRST])
    assert (page.truth, [entry.text for entry in page.entries]) == ("Truth.", [FIRST.text] * 2)
    assert page.text.endswith(tail)


def test_untyped_entries_are_notes():
    page = Page("---\ntype: person\n---\nEdits.\n\n## Timeline\n- **2026-04-07** | Joined\n")
    [entry] = page.entries
    assert (entry.get("time"), entry.kind, entry.get("summary")) == ("2026-04-07", "note", "Joined")
    assert page.truth == "Edits."


def test_a_plain_page_gains_its_sections():
    page = Page("# Plan\n\n## Timeline\n\nSpring.\n")
    assert page.entries == []
    page = page.with_entries([FIRST])
    assert page.truth_marker
    assert (page.truth, len(page.entries)) == ("# Plan\n\n## Timeline\n\nSpring.", 1)


def test_a_header_edit_changes_only_its_field():
    header = "---\n# ours\ntags:\n  - a\n  - b\nstatus: draft  # for now\nextra: {x: 1}\n---\n"
    page = Page(header).with_fields(tags=["c"], status="active", extra=None, added="no")
    assert page.text == '---\n# ours\ntags: [c]\nstatus: active  # for now\nadded: "no"\n---\n'


@pytest.mark.parametrize(
    ("text", "line"),
    [("---\na: 1\n", 1), ("---\na: 1\nb: [x\nc: 2\n---\n", 3), ("---\na: 1\na: 2\n---\n", 3)],
)
def test_a_broken_header_names_its_line_and_cannot_be_edited(text, line):
    with pytest.raises(FormatError) as caught:
        Page(text).with_fields(a="3")
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("data", "cause"),
    [(PAGE.text.replace("\n", "\r").encode(), "CR alone"), (PAGE.text.encode("utf-16"), "UTF-8")],
)
def test_a_file_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        Page.from_bytes(data, "a.md")


def test_a_new_entry_does_not_swallow_the_prose_under_an_empty_timeline():
    page = Page("<!-- compiled_truth -->\nA.\n## Timeline\nNothing yet.\n").with_entries([FIRST])
    assert [entry.text for entry in page.entries] == [FIRST.text]


def test_a_marker_in_a_code_block_is_an_example():
    text = "Write:\n\n```\n<!-- compiled_truth -->\n```"
    assert Page(text).truth == text


def test_null_is_no_tag_and_no_status_but_may_be_a_title():
    page = Page("---\ntitle: null\ntags: null\nstatus: ~\n---\n")
    assert (page.title, page.get_list("tags"), page.status) == ("null", [], "active")
    assert page.with_fields(tags=["null"]).get_list("tags") == ["null"]
