import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_git.recall.budget import Piece, PieceGroup, fit, size
from tests.support.sandbox import Sandbox


def test_it_holds_the_outline_what_is_due_recent_pages_and_the_way_to_more(brain, clock):
    brain.run("update-root", "background", stdin="A shop for tea.\n\n## Goals\n\nSell it.")
    brain.write("brain/roadmap.md", "# Roadmap\n\n<!-- Not written yet. -->\n")
    brain.create_page("older", "An older belief.", category="project")
    brain.run("diary", "add", "Renew the lease", "--project", "older", "--due", "tomorrow")
    brain.run("diary", "add", "Far off", "--project", "older", "--due", "+30d")
    brain.create_page("retired", "No longer.")
    clock("2026-06-25T12:00:00+02:00")
    brain.run("archive-page", "--id", "retired")
    brain.create_page("younger", "A younger belief.", "--status", "draft")
    text, more = brain.run("context").out.split("## To get more\n")
    assert text.split("\n\n") == [
        "# The brain in brain/ (3 pages)",
        "## Project background (brain/background.md)\nA shop for tea.",
        "#### Goals",
        "Sell it.",
        "## Due",
        "1 task; `git brain agenda` lists them.\n"
        "- late, 2026-06-23: Renew the lease (renew-the-lease)",
        "## Recent pages",
        "### [[younger]] Younger (draft)\nA younger belief.",
        "### [[older]] Older\nAn older belief.",
        "",
    ]
    assert "git brain search" in more


def test_words_then_the_branch_decide_which_pages_matter(brain, clock):
    brain.create_page("app", "Three lines.", "--covers", "src/app.py")
    clock("2026-06-25T12:00:00+02:00")
    brain.create_page("tea", "Oolong is brewed hot.")
    recall = brain.library.recall
    assert recall.context()[1:] == ("recent", ["tea", "app"], [])
    brain.git("switch", "-qc", "side")
    brain.write("src/app.py", "one line")
    assert recall.context()[1:] == ("branch", ["app", "tea"], ["app"])
    brain.commit()
    assert recall.context()[1:] == ("branch", ["app", "tea"], ["app"])
    assert brain.run("context", "--at", "HEAD", "--json").json["basis"] == "recent"
    assert "### [[app]] App (STALE)" in recall.context().text
    assert brain.run("context", "how", "to", "brew", "--json").json["page_ids"] == ["tea"]
    assert "Nothing matches" in recall.context("coffee").text


def test_a_cut_keeps_the_place_that_matched_and_the_start_of_a_diagram(brain):
    brain.write("brain/flow.md", "# Key flows\n\n```mermaid\n" + "cart --> till\n" * 500 + "```\n")
    chat = "# Chat\n\n" + "How are you? " * 500 + "I brew oolong hot."
    brain.write("brain/diary/2026/2026-06-01-chat.md", chat)
    text = brain.run("context", "oolong", "--budget", "1000").out
    assert "cart --> till\n```\n[…]" in text
    assert "Chat (brain/diary/2026/2026-06-01-chat.md)\n> I brew oolong hot.\n\nHow are" in text


def test_a_personal_brain_starts_with_its_boot_files(personal):
    personal.write("boot/brain.md", "# Protocol\n" + "A long rule. " * 2000)
    personal.write("boot/user.md", "# User\nWrites in Italian.")
    personal.write("boot/local.yaml", "token: not for agents")
    personal.write("wiki/people/editor.md", "Edits.")
    text = personal.run("context", "--budget", "1500").out
    assert 1300 < len(text) <= 1500
    assert text.index("Writes in Italian.") < text.index("A long rule. […]") < text.index("Edits.")
    assert "not for agents" not in text


pieces = st.lists(
    st.builds(Piece, st.text("h😀", min_size=1), st.text("ab .\n😀`", max_size=400), st.booleans())
)


@given(st.integers(1, 2000), pieces, pieces)
def test_the_budget_holds(budget, first, second):
    blocks, shown = fit(budget, [PieceGroup(3, "", first), PieceGroup(1, "## More", second)])
    text = "".join(f"{block}\n\n" for block in blocks)
    assert len(text) <= size(text) <= budget
    assert all(piece.head in text for piece in shown)


def add_pages(brain, pages):
    """Each is a header and a truth. An earlier one is more recent."""
    brain.commit(
        {
            f"brain/pages/{id}.md": f"---\nupdated: {2020 - n}-01-01\n{header}\n---\n{truth}\n"
            for n, (id, (header, truth)) in enumerate(pages.items())
        }
    )


def test_pinned_pages_lead_and_no_budget_is_left_while_a_page_is(brain):
    brain.write("brain/background.md", "# Project background\n\nTea.\n")
    pages = {f"note-{n:02}": ("", "A belief that rests on [[base]]. " * 3) for n in range(40)}
    add_pages(brain, pages | {"base": ("", "Basic."), "rule": ("tags: x, Pinned", "Never sell.")})
    recall = brain.library.recall
    assert len(recall.context().page_ids) == 42
    short = recall.context(budget=3000)
    assert short.page_ids[:3] == ["rule", "note-00", "base"]
    assert short.text.index("Never sell.") < short.text.index("Tea.")
    assert 2950 < len(short.text) <= 3000
    assert f"## Other pages ({42 - len(short.page_ids)})\n- [[note-" in short.text
    assert recall.context("basic").page_ids[:2] == ["rule", "base"]
    assert recall.context(budget=200).page_ids == ["rule"]


def test_the_folder_of_the_agent_counts(brain):
    brain.write("apps/api/main.py", "")
    pages = {"web": "covers: [apps/web]", "any": "", "tagged": "tags: [api]"}
    pages |= {"api": "covers: [apps/*/main.py]", "all": "covers: ['**']"}
    add_pages(brain, {id: (header, "Yes.") for id, header in pages.items()})
    event = json.dumps({"cwd": str(brain / "apps/api")})
    for flags in ([], ["--budget", "10000"]):
        told = brain.run("context", "--agent", "opencode", *flags, stdin=event).json["text"]
        named = re.findall(r"\b(tagged|api|any|all|web)\b\]", told)
        assert list(dict.fromkeys(named)) == ["tagged", "api", "any", "all", "web"]
    assert brain.library.recall.context().page_ids == list(pages)


def test_an_empty_brain_says_how_to_fill_it(brain):
    assert "git brain install git-brain-bootstrap" in brain.run("context").out
    brain.create_page("first")
    assert "bootstrap" not in brain.run("context").out


@pytest.mark.slow
def test_the_start_hook_on_ten_thousand_pages_stays_within_its_limit(brain):
    belief = "A belief, stated at length. " * 50
    pages = "".join(f"M 644 :1 brain/pages/page-{n}.md\n" for n in range(10_000))
    commit = f"commit refs/heads/main\ncommitter Test <> 0 +0000\ndata 0\nfrom {brain.head}\n"
    brain.git("fast-import", stdin=f"blob\nmark :1\ndata {len(belief)}\n{belief}\n{commit}{pages}")
    brain.git("reset", "-q", "--hard")
    brain.write("brain/background.md", "# Project background\n\n" + "😀 A long story. " * 5000)
    text = brain.run("context", "--hook").out
    assert 9000 < size(text) <= 10_000
    assert text.count("### [[page-") == 10
    assert "git brain search" in text


def test_the_hook_is_silent_where_there_is_no_brain(repo, tmp_path):
    for place in (repo, Sandbox(tmp_path)):
        assert place.run("context", "--hook").text == ""
        assert "hint:" in place.run("context", status=1).err


def test_a_budget_of_nothing_is_refused(brain):
    assert "less than 1" in brain.run("context", "--budget", "0", status=2).err


def test_two_pages_of_one_name_are_both_shown(personal):
    personal.commit(
        {"wiki/people/mercury.md": "A singer.", "wiki/projects/mercury.md": "A spacecraft."}
    )
    text = personal.run("context").out
    assert "(wiki/people/mercury.md)\nA singer." in text
    assert "(wiki/projects/mercury.md)\nA spacecraft." in text


def test_recent_pages_go_by_the_dates_that_a_personal_brain_writes(personal):
    dated = {"a": "created_at: 2026-01-01", "b": "updated_at: 2026-05-01", "c": "date: 2026-03-01"}
    personal.commit({f"wiki/people/{id}.md": f"---\n{when}\n---\n" for id, when in dated.items()})
    assert personal.library.recall.context().page_ids == ["b", "c", "a"]


def test_a_huge_budget_shows_everything(brain):
    brain.create_page("queue")
    assert brain.run("context", "--budget", 10**400).out == brain.run("context").out
