"""The site as a reader meets it. Every tab also fails on a console message or a network request."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect

from tests.site import sample, vault
from tests.support import browser
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.slow

PANELS = ["index", "review", "graph", "agenda", "skills", "health", "risks", "history"]
SCREENS = [*PANELS, "lists/all_pages"]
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
        add_odd_notes(brain)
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
        "brain/pages/wrap.md": "# Wrap\n\n我们把结果存入数据\n库。See [[bar]].",
        "brain/pages/cafe.md": "# Cafe\n\nThe CAFÉ opens late.",
        "brain/pages/bar.md": "---\ntitle: Bar\nstatus: archived\n---\nLate opens the bar, late.",
        "brain/diary/2026/2026-06-10-fax.md": "---\ntitle: Fax\ndropped: true\n---\n- [ ] Send\n",
    }
    brain.commit(files)
    brain.create_page("app", "It is `one`.", "--covers", "src/*.py")
    summary = "It is **quick** in __init__.py"
    brain.run("append-timeline", "--id", "app", "--kind", "note", "--summary", summary)
    brain.commit({"src/app.py": "two\n"})


def add_odd_notes(brain):
    steps = " --> ".join(f"Step{number}" for number in range(14))
    notes = {
        "Far/North/Ice": "---\ntype: place\n---\nCold.",
        "Far/North/Seal": "---\ntype: animal\n---\nFat.",
        "Far/Zebra": "",
        "Inks": '<span style="color: #000">Black</span>\n\n![[black.svg]]',
        "Wide": f"```mermaid\nflowchart LR\n  {steps}\n```\n",
    }
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>'
    brain.commit({f"{name}.md": text for name, text in notes.items()} | {"black.svg": svg})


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
        ("late opens", ["Cafe", "Bar", "The outbox"]),
        ("召回", ["Recall"]),
        ("“opens late”", ["Cafe"]),
        ("opens .* nowhere", ["Cafe", "Bar"]),
        (".*", []),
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
        ("App", "likely wrong", "Changed: src/app.py"),
        ("Bar", "archived", "no longer holds"),
        ("FTP", "superseded", "replaced by SFTP"),
    ):
        tab.goto(f"{site}/lists/all_pages.html")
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


def test_the_overview_leads_to_what_needs_attention(tab, site):
    tab.goto(f"{site}/index.html")
    expect(tab.locator("#attention")).to_contain_text("Give slow payers more time")
    expect(tab.locator("#overturned s")).to_have_text("Typos are fixed in place")
    expect(tab.locator("#rules")).to_contain_text("At src/prices.py:2")
    tab.get_by_role("link", name="See all: Likely wrong").click()
    expect(tab.locator("#stale .name")).to_have_text("Money is whole cents")


def test_links_tasks_the_graph_and_results_show_a_state(tab, site):
    tab.goto(f"{site}/pages/wrap.html")
    expect(tab.locator(".prose").get_by_role("link", name="Bar archived")).to_be_visible()
    tab.goto(f"{site}/pages/waiting-room.html")
    expect(tab.locator("#backlinks .pill")).to_have_text(["late", "likely wrong"])
    tab.get_by_text("See it in the graph").click()
    expect(tab.locator(".graph text", has_text="Seats")).to_contain_text("(likely wrong)")
    tab.keyboard.type("/seats")
    expect(tab.locator("[role=option] .pill").first).to_have_text("likely wrong")


def test_search_finds_what_the_command_finds_and_survives_back(tab, site):
    tab.goto(f"{site}/index.html")
    tab.keyboard.press("/")
    for query, title in (
        ("why no ledger api", "The ledger only grows"),
        ("rotating", "Key rotation"),
        ("retry", "Venue webhooks"),
        ("outboxes", "The outbox"),
        ("reconcilaition", "Reconciliation"),
        ("数据库", "Wrap"),
        ("为什么提高召回率", "Recall"),
        ("holds.py", "Seats are held for 8 minutes"),
        ("src/app.py", "App"),
        ("typos", "The ledger only grows"),
    ):
        expect(results(tab, query).first).to_have_text(title)
    expect(tab.locator("[role=option] .about").first).to_contain_text("No longer true: “Typos")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("The ledger only grows")
    tab.go_back()
    expect(tab.get_by_role("combobox")).to_have_value("typos")
    expect(tab.locator("[role=option]").first).to_be_visible()


def test_folders_are_a_tree_with_a_breadcrumb_and_initials(tab, note):
    note("ice")
    tab.locator(".crumbs").get_by_role("link", name="North").click()
    expect(tab.locator(".row .name")).to_have_text(["Ice", "Seal"])
    expect(tab.locator(".tree ul ul [aria-current]")).to_contain_text("North")
    tab.locator(".crumbs").get_by_role("link", name="Far").click()
    tab.locator(".initials").get_by_role("link", name="Z").click()
    expect(tab.locator(":target .name")).to_have_text("Zebra")


def test_black_text_and_pictures_can_be_seen_in_the_dark(tab, note):
    prose = note("inks")
    expect(prose.get_by_text("Black")).to_have_css("-webkit-text-fill-color", re.compile(r"\(0.8 "))
    expect(prose.locator("img")).to_have_css("background-color", "rgb(244, 242, 236)")


def test_every_neighbour_of_a_hub_can_be_tapped_on_a_phone(tab, note):
    tab.set_viewport_size({"width": 390, "height": 720})
    note("hub")
    tab.get_by_text("See it in the graph").click()
    expect(tab.locator(".branches a:visible")).to_have_count(vault.STRANGERS + 2)
    tab.get_by_role("link", name="Stranger 39").click()
    expect(tab.locator("h1")).to_have_text("Stranger 39")


def test_a_wide_diagram_can_be_enlarged(tab, note):
    pytest.importorskip("merman")
    tab.set_viewport_size(PHONE)
    note("wide").get_by_role("button", name="Enlarge").click()
    assert tab.locator(".enlarged img").bounding_box()["width"] > 1000
    tab.get_by_role("button", name="Close").click()
    expect(tab.locator(".enlarged")).to_have_count(0)


def test_risks_have_a_reason_and_sources(tab, site):
    tab.goto(f"{site}/risks.html")
    expect(tab.locator(".reasons")).to_contain_text("may be paid twice")
    source = tab.locator(".row", has_text="A critical risk").get_by_role("link")
    expect(source).to_have_attribute("href", "https://example.invalid/critical")


class HidingHandler(SimpleHTTPRequestHandler):
    """Serves files as GitHub Pages does: none whose name starts with `_` or `.`."""

    def send_head(self):
        if re.search("/[_.]", self.path):
            return self.send_error(404)
        return super().send_head()

    def log_message(self, *_):
        pass


def test_it_works_from_a_subfolder_of_a_server_that_hides_names(running, site):
    top = Path(url2pathname(urlsplit(site).path))
    assert [file.name for file in top.rglob("[_.]*")] == [".git-brain-site"]
    handler = partial(HidingHandler, directory=top.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, running.new_page() as tab:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        faults = []
        tab.on("console", lambda message: faults.append(message.text))
        tab.goto(f"http://127.0.0.1:{server.server_port}/site/")
        expect(tab.locator(DOTS).first).to_be_visible()
        tab.locator(".side").get_by_role("link", name="Pages").click()
        tab.get_by_role("button", name="Search").click()
        results(tab, "outbox").first.click()
        expect(tab.locator("h1")).to_have_text("The outbox")
        server.shutdown()
    assert not faults
