"""The site as a reader meets it. Every tab also fails on a console message or a network request."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.site import sample, vault
from tests.support import browser
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.slow

SCREENS = ["index", "graph", "agenda", "skills", "health", "risks", "history", "lists/_all"]
PHONE = {"width": 360, "height": 740}
MARKUP = "</script><img src=x onerror=alert(1)>\"'&amp;{{7*7}}"
DOTS = ".graph a:not(.name)"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def running(request):
    if not browser.PROGRAMS[request.param]:
        pytest.skip(f"there is no {request.param} on PATH")
    with browser.launch(request.param) as launched:
        yield launched


@pytest.fixture(scope="module")
def shared_tab(running):
    with browser.tab(running, color_scheme="dark") as page:
        yield page


@pytest.fixture
def tab(shared_tab):
    shared_tab.set_viewport_size({"width": 1280, "height": 720})
    return shared_tab


@pytest.fixture(scope="module")
def addresses():
    """Each site is built by the first test that needs it, where the clock and HOME are sealed."""
    return {}


@pytest.fixture
def site(addresses, tmp_path_factory, clock):
    if "site" not in addresses:
        brain = Sandbox.create(tmp_path_factory.mktemp("site") / "repo")
        sample.fill(brain, clock)
        add_odd_pages(brain)
        addresses["site"] = address_of(brain)
    return addresses["site"]


@pytest.fixture
def note(addresses, tmp_path_factory, tab):
    """Open one of the vault's notes. The result is its text's element."""
    if "vault" not in addresses:
        brain = Sandbox.create(tmp_path_factory.mktemp("vault") / "repo")
        vault.fill(brain)
        addresses["vault"] = address_of(brain)

    def visit(name):
        tab.goto(f"{addresses['vault']}/pages/{name}.html")
        return tab.locator(".prose")

    return visit


def add_odd_pages(brain):
    wide = "w" * 200
    record = "# {}\n\n## Status\n\n{}\n\n## Decision\n\nWe use it.\n"
    files = {
        "src/app.py": "one\n",
        "brain/boot/skills.yaml": "documents: [docs]\n",
        "docs/adr/0001-ftp.md": record.format("FTP", "Superseded by [2](0002-sftp.md)"),
        "docs/adr/0002-sftp.md": record.format("SFTP", "Accepted"),
        "brain/pages/wide.md": f"---\ntags: [{wide}]\n---\n{wide}\n\n```\n{wide}\n```\n\n"
        f"| {wide} |\n|---|\n\n${wide}$\n\n$${wide}$$\n",
        "brain/pages/recall.md": "---\ntitle: Recall\ntags: [two words]\n---\n提高召回率的办法",
        "brain/pages/cafe.md": "# Cafe\n\nThe CAFÉ opens late.",
        "brain/pages/bar.md": "---\ntitle: Bar\nstatus: archived\n---\nLate opens the bar, late.",
        "brain/diary/2026/2026-06-10-fax.md": "---\ntitle: Fax\ndropped: true\n---\n- [ ] Send\n",
    }
    brain.commit(files)
    brain.create_page("app", "It holds.", "--covers", "src/*.py")
    summary = "It is **quick** in __init__.py"
    brain.run("append-timeline", "--id", "app", "--kind", "note", "--summary", summary)
    brain.commit({"src/app.py": "two\n"})


def address_of(sandbox):
    return sandbox.library.site.build().path.parent.as_uri()


def results(tab, query):
    tab.get_by_role("combobox").fill(query)
    return tab.locator("[role=option] .name")


def test_no_screen_is_wider_than_a_phone(tab, site):
    tab.set_viewport_size(PHONE)
    for screen in [*SCREENS, "pages/ledger", "pages/wide"]:
        tab.goto(f"{site}/{screen}.html")
        sizes = tab.evaluate("[document.documentElement].map(e => e.scrollWidth - e.clientWidth)")
        assert sizes == [0], screen
        expect(tab.get_by_role("link", name="History", exact=True)).to_be_in_viewport()


def test_search_works_from_the_keyboard(tab, site):
    tab.goto(f"{site}/pages/outbox.html")
    tab.keyboard.press("Tab")
    expect(tab.get_by_text("Skip to the content")).to_be_in_viewport()
    tab.keyboard.type("/LEDGER")
    found = tab.locator("[role=option] .name")
    expect(found.first).to_have_text("The ledger only grows")
    second = found.nth(1).inner_text()
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text(second)


def test_enter_waits_for_the_search_to_load(tab, site):
    tab.goto(f"{site}/index.html")
    # All in one turn of the page's event loop, so that nothing can have loaded.
    tab.get_by_role("combobox", include_hidden=True).evaluate(
        """input => {
            document.querySelector(".find").click();
            input.value = "outbox";
            input.dispatchEvent(new Event("input"));
            input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        }"""
    )
    expect(tab.locator("h1")).to_have_text("The outbox")


def test_search_knows_phrases_tags_accents_and_chinese(tab, site):
    tab.goto(f"{site}/pages/recall.html")
    tab.get_by_role("button", name="#two words").click()
    expect(tab.locator("[role=option] .name")).to_have_text(["Recall"])
    for query, titles in (
        ("late opens", ["Cafe", "Bar"]),
        ("召回", ["Recall"]),
        ("“opens late”", ["Cafe"]),
        ("late .*", []),
        ('"the cafe"', ["Cafe"]),
    ):
        expect(results(tab, query)).to_have_text(titles)
    expect(tab.locator("mark")).to_have_text("The CAFÉ")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("dialog")).to_be_hidden()


def test_a_note_is_first_for_its_own_names_and_found_by_its_tags(tab, note):
    note("bread").get_by_role("button", name="#food/baked").click()
    expect(tab.locator("[role=option] .name")).to_have_text(["Bread"])
    grains = "Hordeum and Secale cereale, as rye"
    for query, titles in (
        ("secale cereale", ["Rye", grains]),
        ("＃food", ["Bread"]),
        ("Hordeum", ["Barley", grains]),
        ("#foo", ["Bread"]),
        ("乙，甲", ["Rye"]),
    ):
        expect(results(tab, query)).to_have_text(titles)


def test_the_graph_filters_moves_and_leads_to_pages(tab, site):
    tab.goto(f"{site}/graph.html")
    nodes = tab.locator(DOTS)
    task = tab.get_by_role("link", name="Agree the refund limits")
    expect(task).to_have_count(1)
    tab.get_by_role("button", name="diary").click()
    expect(task).to_have_count(0)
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


def test_the_graph_beside_a_hub_names_its_own_neighbours_on_a_phone(tab, note):
    tab.set_viewport_size(PHONE)
    note("leaf")
    tab.get_by_text("See it in the graph").click()
    counts = f"2 neighbours, and {vault.STRANGERS + 3} pages within two links, with 3 drawn"
    expect(tab.locator("[data-graph-status]")).to_contain_text(counts)
    names = tab.locator(".graph text.shown")
    expect(names).to_have_text(["Leaf", "Hub", "Twig", "Bud"])
    names.get_by_text("Twig").click()
    expect(tab.locator("h1")).to_have_text("Twig")


def test_two_fingers_zoom_the_graph(tab, site):
    def spread():
        first, second = (tab.locator(DOTS).nth(number).bounding_box() for number in (0, 1))
        return second["x"] + second["width"] / 2 - first["x"] - first["width"] / 2

    tab.goto(f"{site}/graph.html")
    before = spread()
    for event, finger, x in (("down", 1, 400), ("down", 2, 500), ("move", 2, 600)):
        touch = {"pointerId": finger, "pointerType": "touch", "clientX": x, "clientY": 300}
        tab.locator(".graph > svg").dispatch_event(f"pointer{event}", touch)
    assert spread() == pytest.approx(2 * before, abs=2)


def test_the_theme_follows_the_system_until_one_is_chosen(running, site):
    with browser.tab(running, color_scheme="dark") as tab:
        tab.goto(f"{site}/index.html")
        expect(tab.locator("body")).to_have_css("background-color", "rgb(20, 21, 23)")
        tab.get_by_role("button", name="light and dark").click()
        expect(tab.locator("body")).to_have_css("background-color", "rgb(250, 248, 244)")
        # Firefox keeps a separate store for each file on disk.
        tab.goto(f"{site}/{'index' if running.browser_type.name == 'firefox' else 'risks'}.html")
        expect(tab.locator("body")).to_have_css("background-color", "rgb(250, 248, 244)")


def test_embeds_show_a_section_a_block_a_note_and_a_picture(tab, note):
    prose = note("embeds")
    expect(prose.locator(".embed")).to_have_text(
        [
            re.compile(r"^Bread\s*Proof\s*Let it rise.\[1\]\s*Cold\s*Overnight.\s*$"),
            re.compile(r"^Bread\s*Very hot.\s*$"),
            re.compile(r"^Bread\s*Water\s*$"),
            re.compile(r"^Barley\s*A grain.\s*$"),
        ]
    )
    expect(prose.locator("img")).to_have_js_property("naturalWidth", 1)
    expect(prose.locator("img")).to_have_css("width", "40px")
    prose.get_by_role("link", name="[1]").click()
    expect(tab.get_by_text("For an hour.")).to_be_in_viewport()


def test_links_lead_to_a_heading_a_block_a_picture_and_the_web(tab, note):
    expect(note("links").locator("a")).to_have_text(
        ["Bread › Bake", "heat", "loaf.png", "https://example.invalid/a"]
    )
    tab.get_by_role("link", name="Bread › Bake").click()
    expect(tab.locator(":target")).to_have_text("Bake")
    note("links").get_by_role("link", name="heat").click()
    expect(tab.get_by_text("Very hot.", exact=True)).to_be_in_viewport()
    tab.locator(".properties").get_by_role("link", name="Rye").click()
    expect(tab.locator("#backlinks")).to_contain_text("Bread")
    picture = note("links").get_by_role("link", name="loaf.png")
    expect(picture).to_have_attribute("href", re.compile(r"^\.\./pictures/\w+\.png$"))


def test_callouts_highlights_footnotes_breaks_and_maths_are_drawn(tab, note):
    prose = note("marks")
    expect(prose.locator(".callout .title")).to_have_text(["Mind this", "Why?"])
    expect(prose.get_by_text("Steam.")).to_be_hidden()
    prose.get_by_text("Why?").click()
    expect(prose.get_by_text("Steam.")).to_be_visible()
    expect(prose.locator("mark")).to_have_text("bright idea")
    assert "idea.[1]\nA new line" in prose.inner_text()
    above, below = (part.bounding_box() for part in prose.locator("mfrac mn").all())
    assert above["y"] + above["height"] <= below["y"]
    prose.get_by_role("link", name="[1]").click()
    expect(tab.locator(":target")).to_contain_text("The small print.")


def test_html_is_drawn_but_runs_nothing_and_loads_nothing(tab, note):
    prose = note("html")
    expect(prose).to_have_text("Red Vec<T> bold link Image: far Media: film Left open")
    expect(prose.get_by_text("Red")).to_have_css("color", "rgb(255, 0, 0)")
    expect(prose.get_by_text("Red")).to_have_css("position", "static")
    expect(prose.locator("script, iframe, img, [onclick], [href^=java], #search")).to_have_count(0)
    expect(tab.locator(".page > .rail")).to_have_count(1)


def test_mermaid_is_a_diagram(note):
    pytest.importorskip("merman")
    picture = note("diagram").locator("img")
    expect(picture).to_have_js_property("complete", True)
    assert 100 < picture.evaluate("image => image.naturalWidth") < 500


def test_a_wide_table_scrolls_on_a_phone_and_keeps_its_words(tab, note):
    tab.set_viewport_size(PHONE)
    frame = note("table").locator(".scroll")
    assert frame.evaluate("frame => frame.scrollWidth - frame.clientWidth") > 100
    assert frame.locator("td").first.bounding_box()["width"] > 60
    expect(frame).to_have_css("background-attachment", "local, local, scroll, scroll")


def test_a_task_shows_its_state_its_date_and_its_project(tab, site):
    tab.goto(f"{site}/lists/diary.html")
    expect(tab.locator(".row .pill")).to_have_text(["coming", "open", "late", "dropped"])
    expect(tab.locator(".row .end").last).to_have_text("10 Jun 2026")
    tab.get_by_role("link", name="Fax").click()
    expect(tab.locator(".heading")).to_have_text("diary dropped Fax 10 Jun 2026")
    tab.goto(f"{site}/agenda.html")
    tab.get_by_role("link", name="Load-test the waiting room").click()
    expect(tab.locator(".heading")).to_contain_text("late Load-test the waiting room Due 19 Jun")
    tab.goto(f"{site}/agenda.html")
    tab.get_by_role("link", name="Self-service refunds").click()
    expect(tab.locator("h1")).to_have_text("Self-service refunds")


def test_stale_archived_and_superseded_pages_say_so(tab, site):
    for title, pill, notice in (
        ("App", "stale", "has changed since it was last confirmed"),
        ("Bar", "archived", "no longer holds"),
        ("FTP", "superseded", "replaced by SFTP"),
    ):
        tab.goto(f"{site}/lists/_all.html")
        row = tab.locator(".row", has=tab.get_by_text(title, exact=True))
        expect(row.locator(".pill")).to_have_text(pill)
        row.click()
        expect(tab.locator(".past")).to_contain_text(notice)
    tab.locator(".past a").click()
    expect(tab.locator("h1")).to_have_text("SFTP")
    expect(tab.locator(".past")).to_have_count(0)


def test_a_timeline_summary_has_its_bold(tab, site):
    tab.goto(f"{site}/pages/app.html")
    expect(tab.locator(".timeline strong")).to_have_text("quick")
    expect(tab.locator(".timeline")).to_contain_text("It is quick in __init__.py")


def test_the_numbers_of_health_agree_with_its_lists(tab, site):
    tab.goto(f"{site}/health.html")
    marks = (".row[data-tone=good]", "header > [data-tone=warn]", "header > [data-tone=fail]")
    good, warned, failed = (tab.locator(mark).count() for mark in marks)
    total = good + warned + failed
    assert warned
    expect(tab.locator(".heading")).to_contain_text(
        f"Of {total} checks: {good} passing, {warned} with a warning, {failed} failing."
    )
    tab.goto(f"{site}/index.html")
    expect(tab.locator(".tile[href='health.html'] b")).to_have_text(f"{good}/{total}")


def test_the_heat_map_leads_to_each_components_risks(tab, site):
    tab.goto(f"{site}/index.html")
    tab.get_by_role("link", name="Wallet passes").click()
    expect(tab.locator(":target .pill")).to_have_text(sample.RISKS["Wallet passes"])
    expect(tab.locator(".heat tfoot td")).to_have_text(["1", "3", "4", "3"])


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
        "brain/pages/other.md": f"[[odd]] [[odd#{MARKUP}|{MARKUP}]] ![[odd]] ![[odd#x{MARKUP}]]",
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
