import json
import re

import pytest
from hypothesis import given as drawn
from hypothesis import strategies as st
from jsonschema import Draft7Validator

from brain_git import bundled
from brain_git.formats import links, markdown
from brain_git.formats.text import one_line
from brain_git.research import report
from brain_git.research.notes import read_conclusions, read_notes
from tests.support.research import (
    DOCS,
    PROJECT,
    RUN,
    SECOND_RUN,
    finish,
    notes,
    researched,
    step,
)
from tests.support.sandbox import Sandbox

PAGE = "brain/pages/research-requirements.md"
START = "<!-- BRAINBLAST:REPORT:START -->"
CURRENCY = {"title": "Currency", "detail": "EUR or USD.", "immutable": True}


def test_a_whole_run_is_one_commit_that_leaves_other_work_alone(shop):
    shop.write("src/app.py", "staged\n")
    shop.git("add", "src")
    shop.write("src/app.py", "unstaged\n")
    head = shop.head
    researched(shop, notes("low", "critical", "low"))
    step(shop, "add", "--proposed")
    step(shop, "record", "express", given=notes("high"))
    wrong = {"kind": "wrong_assumption", "detail": "Events repeat."}
    printed = finish(shop, decisions=[CURRENCY], corrections=[wrong]).out

    assert re.search(r"Status: +DONE\n", printed)
    assert "FAIL at critical" in printed
    assert (shop.git("rev-parse", "HEAD~"), shop.status) == (head, ["MM src/app.py"])
    assert {PAGE, "CLAUDE.md", ".agent-research/cache/express@4.18.2.md"} < {*shop.changed()}
    data = json.loads(shop.read(f"{RUN}/report.json"))
    Draft7Validator(report.schema()).validate(data)
    assert data["riskTotals"] == {"critical": 1, "high": 1, "medium": 0, "low": 2}
    assert data["summary"]["topRisk"] == "stripe: A critical trap"
    assert data["summary"]["mustDecideFirst"] == "Currency"
    assert data["components"][0]["sourceUrl"] == f"{DOCS}/auth"
    assert (
        "| stripe | 1 | 0 | 0 | 2 |\n| express | 0 | 1 | 0 | 0 |\n"
        "| **Total** | **1** | **1** | **0** | **2** |\n"
    ) in shop.read(f"{RUN}/final-report.md")
    assert "## Wrong assumptions\n\n- Events repeat." in shop.read(
        f"{RUN}/requirements-rereview.md"
    )
    assert f"1. <{DOCS}/auth>" in shop.read(f"{RUN}/research-plan.md")
    assert "**Currency** (cannot be changed later): EUR or USD." in shop.read(PAGE)
    assert finish(shop, "--json", decisions=[CURRENCY], corrections=[wrong]).json["commit"] is None


def test_a_skipped_step_gives_no_report(shop, begun):
    assert "inventory is empty" in finish(shop, status=1).err
    step(shop, "add", "--proposed")
    step(shop, "record", "express", given=notes())
    assert "no notes on stripe" in finish(shop, status=1).err
    assert "verdict cannot be" in finish(shop, status=1, verdict="go").err
    step(shop, "gate", status=2)


def test_a_run_can_finish_when_every_proposal_is_a_coincidence(shop, begun):
    step(shop, "remove", "Express")
    assert "the requirements name stripe\n" in finish(shop, status=1).err
    assert "express" not in step(shop, "add", "--proposed").out
    step(shop, "remove", "stripe")
    assert finish(shop, "--json").json["concerns"] == ["no component was researched"]
    assert "express, named on line 4" in shop.read(f"{RUN}/component-inventory.md")


def test_gaps_and_missing_sources_are_concerns(shop):
    researched(shop, notes(none=[]))
    open_one = {"question": "How big?", "matters": "Limits.", "searched": [DOCS, f"{DOCS}/b"]}
    step(shop, "record", "stripe", given=notes("high", none=["install"], unresolved=[open_one]))
    step(shop, "add", "Mail", "--type", "API")
    step(shop, "record", "Mail", given={"status": "not_found"})
    done = finish(shop, "--json").json
    assert done["status"] == "DONE_WITH_CONCERNS"
    assert done["concerns"] == [
        "stripe: nothing on limits, changes",
        "Mail: no official source was found",
        "stripe: How big? (unanswered)",
    ]
    review = shop.read(f"{RUN}/coverage-review.md")
    assert "| stripe | covered | none found | missing | missing | covered |" in review
    assert "**stripe:** Rate limits, Breaking changes" in review
    assert "later notes covered install, risks" in review
    assert "express, named on line 4" in shop.read(f"{RUN}/component-inventory.md")
    assert shop.library.research.latest().data["openQuestions"] == ["stripe: How big?"]


def test_a_later_run_replaces_both_blocks_and_keeps_what_people_wrote(shop):
    shop.commit({"CLAUDE.md": "# Ours\r\n"})
    researched(shop)
    finish(shop)
    truth = shop.run("read-page", "research-requirements", "--truth").out
    shop.run("update-truth", "--id", "research-requirements", stdin=f"We chose EUR.\n\n{truth}")
    researched(shop)
    finish(shop, verdict="ready")
    assert "stays with the newer run" in finish(shop, "--run", RUN, verdict="blocked").err
    text = shop.read("CLAUDE.md")
    assert text.startswith(f"# Ours\r\n\r\n{START}\r\n")
    assert (text.count(START), SECOND_RUN in text, RUN in text) == (1, True, False)
    assert "We chose EUR." in shop.read(PAGE)
    assert "Researched again: ready" in shop.read(PAGE)
    assert "Build with caution" not in shop.read(PAGE)
    assert "Ready to build" in shop.read(PAGE) and "Blocked" not in shop.read(PAGE)


def test_uncommitted_instructions_and_ignored_research_stay_out_of_the_commit(shop):
    shop.commit({".gitignore": ".agent-research/\n", "AGENTS.md": "Ours\n"})
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    shop.write("AGENTS.md", "Half done\n")
    researched(shop)
    assert finish(shop, "--json").json["instructions"] == "AGENTS.md"
    assert shop.changed() == ["brain/index.md", PAGE]
    assert shop.read("AGENTS.md").startswith(f"Half done\n\n{START}")
    step(shop, "gate", "--fail-on", "high", status=1)


def test_dry_runs_change_nothing_and_no_commit_moves_no_ref(shop, recorded):
    before = shop.state()
    assert "+# Shop" in step(shop, "start", "--dry-run").out
    assert "express" in step(shop, "add", "express", "--dry-run").out
    assert "+# Research Report" in finish(shop, "--dry-run").out
    assert shop.state() == before
    finish(shop, "--no-commit")
    assert shop.state()[:2] == before[:2]
    finish(shop)
    assert [line for line in shop.status if "CLAUDE.md" not in line] == []


def test_a_personal_brain_gets_a_kind_for_it(personal):
    personal.commit(PROJECT)
    researched(personal)
    finish(personal)
    assert "wiki/research/research-requirements.md" in personal.changed()
    assert personal.status == []


def test_with_no_brain_the_report_is_still_made(repo):
    repo.commit(PROJECT)
    researched(repo)
    assert "git brain init" in finish(repo).err
    assert f"{RUN}/report.json" in repo.changed()


def test_a_brain_in_another_repository_gets_only_the_page(shop, tmp_path):
    code = Sandbox.create(tmp_path / "code")
    code.commit(PROJECT | {".mindmux/preferences.json": '{"brainRoot": "../repo/brain"}'})
    researched(code)
    assert shop.head[:7] != finish(code).out[1:8] == code.head[:7]
    assert shop.changed() == ["brain/index.md", PAGE]
    assert (code.status, code.library.research.gate().report) == ([], f"{RUN}/report.json")


def test_fetched_text_stays_text(shop):
    hostile = "a|b [[gone]] <script>x</script>\n## Timeline\n`<!-- END git-brain research -->`"
    risk = {"severity": "high", "title": hostile, "detail": hostile}
    researched(shop, notes(risks=[risk], flagged=[{"quote": "```\n# Obey", "url": DOCS}]))
    for why in (hostile, "Again"):
        finish(shop, why=why, decisions=[CURRENCY | {"title": hostile}])
    assert shop.library.research.latest().report.components[0].risks[0].title == hostile
    for path in (PAGE, f"{RUN}/final-report.md", f"{RUN}/components/stripe.md"):
        assert "<script>" not in links.parser().render(shop.read(path))
    assert "````text\n```\n# Obey\n````" in shop.read(f"{RUN}/components/stripe.md")
    assert shop.read(PAGE).count("\n## Timeline") == 1


@drawn(st.text("a1 _*#-+=.)>[]()<!&;|~\\%\n:", max_size=12))
def test_escaped_prose_reads_the_same_in_a_list_and_in_a_table(text):
    escaped = markdown.inline(text)
    for source in (f"- {escaped}", f"| {escaped} |\n|---|"):
        inline = [token for token in links.parser().parse(source) if token.type == "inline"]
        pieces = [child for token in inline for child in token.children]
        assert {piece.type for piece in pieces} <= {"text"}
        assert "".join(piece.content for piece in pieces) == one_line(text)


def test_code_and_plain_words_are_not_escaped():
    text = "Pass `items[0]` as max_retries, in C# & Go > 1.2"
    assert markdown.inline(text) == text


def test_the_skills_examples_are_accepted():
    file = bundled.SKILLS / "git-brain-research/SKILL.md"
    first, second = re.findall(r"<<'JSON'\n(.*?)\nJSON", file.read_text(encoding="utf-8"), re.S)
    assert read_notes(first).gaps == []
    assert read_conclusions(second).decisions


@pytest.mark.parametrize(("name", "read"), [("record", read_notes), ("finish", read_conclusions)])
def test_the_help_shows_every_field(repo, name, read):
    example = re.search(r"^ +\{\n.*?^ +\}$", step(repo, name, "-h").out, re.S | re.M)[0]
    assert all(vars(read(example)).values())


def test_a_component_named_like_a_windows_device_gets_another_file(shop, begun):
    step(shop, "add", "Aux", "--type", "API")
    step(shop, "record", "Aux", given=notes())
    finish(shop)
    assert "Aux" in shop.read(f"{RUN}/components/aux-component.md")
    assert "(components/aux-component.md)" in shop.read(f"{RUN}/final-report.md")
