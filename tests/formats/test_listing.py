import subprocess

import pytest

from brain_git.formats import listing


@pytest.mark.parametrize(
    ("truth", "summary"),
    [
        ("## Heading\n\nVersion 1.2 is in. More.", "Version 1.2 is in."),
        (
            "It commits with its\n[[ledger|ledger]] and\n`jobs` rows.",
            "It commits with its ledger and `jobs` rows.",
        ),
        ("- First point\n- Second point", "First point"),
        ("召回很重要。其余", "召回很重要。"),
        ("<!-- nothing yet -->", ""),
    ],
)
def test_a_summary_is_the_first_sentence_of_prose(truth, summary):
    assert listing.summary(truth) == summary


def test_an_entry_holds_no_link_or_html_of_the_users():
    entry = listing.entry("a", "a (1).md", ["[[x]] <b>\n- [y](z)", ""])
    assert entry == r"- [a](a%20%281%29.md) — \[\[x\]\] \<b> - \[y\](z)"


@pytest.mark.parametrize("edited", ["b", "d"])
@pytest.mark.parametrize("new", ["a", "c", "e"])
def test_git_merges_an_edit_and_a_new_page_beside_it(tmp_path, edited, new):
    def index(name, **changes):
        pages = {"b": "Same.", "d": "Same."} | changes
        entries = [listing.entry(page, f"{page}.md", [pages[page]]) for page in sorted(pages)]
        (tmp_path / name).write_text(listing.document("Index", listing.body(entries)))
        return tmp_path / name

    sides = [index("ours", **{edited: "Edited."}), index("base"), index("theirs", **{new: "Same."})]
    subprocess.run(["git", "merge-file", *sides], check=True)
    assert sides[0].read_text() == index("both", **{edited: "Edited.", new: "Same."}).read_text()
