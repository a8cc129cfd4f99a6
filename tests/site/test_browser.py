"""The site as a reader meets it. Every tab also fails on a console message or a network request."""

import json

import pytest
from playwright.sync_api import expect

from brain_git.store.layout import ROOT_PAGES
from tests.site import sample
from tests.support import browser

pytestmark = pytest.mark.skipif(not browser.PROGRAM, reason="there is no chromium on PATH")

SCREENS = ["index", "graph", "agenda", "skills", "health", "risks", "history", "lists/_all"]
PHONE = {"viewport": {"width": 360, "height": 740}}
MARKUP = "</script><img src=x onerror=alert(1)>\"'&amp;{{7*7}}"


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as running:
        yield running


@pytest.fixture
def tab(chromium):
    with browser.tab(chromium) as page:
        yield page


@pytest.fixture
def site(brain, clock):
    sample.fill(brain, clock)
    return address_of(brain)


def address_of(sandbox):
    return sandbox.library.site.build().path.parent.as_uri()


def test_no_screen_is_wider_than_a_phone(chromium, brain, clock):
    sample.fill(brain, clock)
    wide = "w" * 200
    brain.create_page("wide", f"{wide}\n\n```\n{wide}\n```\n\n| {wide} |\n|---|\n", "--tags", wide)
    site = address_of(brain)
    with browser.tab(chromium, **PHONE) as tab:
        for screen in [*SCREENS, "pages/ledger", "pages/wide"]:
            tab.goto(f"{site}/{screen}.html")
            assert tab.evaluate("document.documentElement.scrollWidth") == 360, screen
            expect(tab.get_by_role("link", name="History", exact=True)).to_be_in_viewport()


def test_search_works_from_the_keyboard(tab, site):
    tab.goto(f"{site}/pages/outbox.html")
    tab.keyboard.press("Tab")
    expect(tab.get_by_text("Skip to the content")).to_be_in_viewport()
    tab.keyboard.type("/LEDGER")
    results = tab.locator("[role=option] .name")
    expect(results.first).to_have_text("The ledger only grows")
    second = results.nth(1).inner_text()
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text(second)


def test_search_knows_phrases_tags_accents_and_chinese(tab, brain):
    brain.create_page("recall", "提高召回率的办法", "--tags", "two words")
    brain.create_page("cafe", "The CAFÉ opens late.")
    brain.create_page("late", "Late opens the bar.")
    brain.run("archive-page", "--id", "late")
    tab.goto(f"{address_of(brain)}/pages/recall.html")
    tab.get_by_role("button", name="#two words").click()
    results = tab.locator("[role=option] .name")
    expect(results).to_have_text(["Recall"])
    for query, titles in (
        ("late opens", ["Cafe", "Late"]),
        ("召回", ["Recall"]),
        ('"opens late"', ["Cafe"]),
        ("late .*", []),
        ('"the cafe"', ["Cafe"]),
    ):
        tab.get_by_role("combobox").fill(query)
        expect(results).to_have_text(titles)
    expect(tab.locator("mark")).to_have_text("The CAFÉ")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("dialog")).to_be_hidden()


def test_the_graph_filters_moves_and_leads_to_pages(tab, site):
    tab.goto(f"{site}/graph.html")
    nodes = tab.locator(".graph a")
    expect(nodes).to_have_count(len(sample.PAGES) + len(sample.TASKS) + len(ROOT_PAGES))
    for group in ("diary", "foundation"):
        tab.get_by_role("button", name=group).click()
    expect(nodes).to_have_count(len(sample.PAGES))
    nodes.first.focus()
    before = nodes.first.bounding_box()["x"]
    tab.keyboard.press("ArrowLeft")
    assert nodes.first.bounding_box()["x"] == pytest.approx(before + 60, abs=1)
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("The ledger only grows")

    tab.goto(f"{site}/pages/signed-tickets.html")
    tab.get_by_text("See it in the graph").click()
    expect(nodes).to_have_count(5)
    tab.get_by_role("link", name="Key rotation").click()
    expect(tab.locator("h1")).to_have_text("Key rotation")


def test_the_theme_follows_the_system_until_one_is_chosen(chromium, brain):
    site = address_of(brain)
    with browser.tab(chromium, color_scheme="dark") as tab:
        tab.goto(f"{site}/index.html")
        expect(tab.locator("body")).to_have_css("background-color", "rgb(20, 21, 23)")
        tab.get_by_role("button", name="light and dark").click()
        for screen in SCREENS:
            tab.goto(f"{site}/{screen}.html")
            expect(tab.locator("body")).to_have_css("background-color", "rgb(250, 248, 244)")


def test_text_from_the_brain_stays_text(tab, brain):
    quoted = json.dumps(MARKUP)
    header = "".join(f"{key}: {quoted}\n" for key in ("title", "category", "status", "project"))
    entry = "".join(f"  {key}: {quoted}\n" for key in ("kind", "summary", "source", "reverses"))
    report = sample.report()
    report["summary"]["building"] = report["components"][0]["name"] = MARKUP
    files = {
        "brain/pages/odd.md": f"---\n{header}tags: [{quoted}]\n---\n<!-- compiled_truth -->\n"
        f"{MARKUP} [[other]] [[{MARKUP}]] ![{MARKUP}](https://example.invalid/a.png)\n"
        f"## {MARKUP}\n## Timeline\n- time: {quoted}\n{entry}",
        "brain/pages/other.md": f"[[odd]] [[odd#{MARKUP}|{MARKUP}]]",
        "brain/diary/2026/2026-06-22-task.md": f"---\n{header}---\n- [ ] Do it\n",
        "brain/state/skills/odd.md": f"---\ndescription: {quoted}\n---\n```\n{MARKUP}\n```\n",
        ".agent-research/runs/1/report.json": json.dumps(report),
    }
    brain.commit(files, MARKUP)
    site = address_of(brain)
    for screen in [*SCREENS, "pages/other", "pages/odd"]:
        tab.goto(f"{site}/{screen}.html")
        expect(tab.locator("main")).to_contain_text(MARKUP)
        expect(tab.locator("img, body script")).to_have_count(0)
    tab.keyboard.type("/onerror")
    expect(tab.locator("[role=option] .name").first).to_have_text(MARKUP)
    expect(tab.locator("img")).to_have_count(0)
