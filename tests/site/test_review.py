"""What the site tells a reviewer, and what it keeps from one."""

from tests.site.test_panels import words
from tests.site.test_sharing import everything


def test_a_page_is_marked_only_once_it_is_likely_wrong(brain, built):
    brain.commit({"src/app.py": "TRIES = 3\n"})
    brain.create_page("one", "It makes 3 tries.", "--covers", "src")
    brain.create_page("other", "See [[one]].")
    brain.commit({"src/app.py": "TRIES = 3\nWAIT = 1\n"}, "Wait between them")
    site = built(brain)
    assert "confirmed. Changed: src/app.py" in words(site("pages/one.html"))
    assert "Wait between them" in site("index.html")
    assert "likely wrong" not in site("pages/other.html") + site("lists/all_pages.html")

    brain.run("confirm", "one", "--summary", "Counted again")
    brain.commit({"src/app.py": "TRIES = 5\nWAIT = 1\n"}, "Try harder")
    site = built(brain)
    page = words(site("pages/one.html"))
    assert "likely wrong" in page and "Try harder" in page and "Wait between" not in page
    assert page.index("Counted again") < page.index("Timeline") + 80
    assert 'data-state="likely wrong"' in site("pages/other.html")
    assert "1 page is likely wrong" in site("health.html")


def test_a_claim_that_is_true_again_is_not_overturned(brain, built):
    brain.create_page("one", "It is red.")
    update = ("update-truth", "--id", "one", "--summary")
    brain.run(*update, "We looked", "--reverses", "It is red.", stdin="It is blue.")
    assert "It is red. We looked" in words(built(brain)("review.html"))
    brain.run(*update, "Painted", "--reinstate", "Painted back", stdin="It is red.")
    assert "Nothing needs review" in built(brain)("review.html")


def test_a_link_in_a_timeline_leads_to_the_page_that_had_the_name(brain, built, clock):
    clock("2026-06-01T09:00:00+02:00")
    brain.create_page("old")
    brain.create_page("log")
    brain.commit({"brain/pages/plain.md": "Written by hand.\n"})
    brain.run("append-timeline", "--id", "log", "--kind", "note", "--summary", "[[old]] [[plain]]")
    clock("2026-06-02T09:00:00+02:00")
    brain.run("rename-page", "old", "new")
    brain.create_page("old", "Another page.")
    for old, new in (("plain", "moved"), ("moved", "again")):
        brain.git("mv", f"brain/pages/{old}.md", f"brain/pages/{new}.md")
        brain.git("commit", "-m", "Move it")
    timeline = built(brain)("pages/log.html").partition("Timeline")[2]
    assert 'href="new.html"' in timeline and 'href="again.html"' in timeline
    assert "old.html" not in timeline


def test_review_tells_nothing_of_what_is_left_out(brain):
    files = {"src/a.py": "TRIES = 3\nhushed = eval(1)\n", "src/hush.py": "eval(2)\n"}
    brain.commit(files)
    covers = ("--covers", "src", "--forbid", "eval($$$)")
    brain.create_page("open", "It makes 3 tries. %%`hushed` too%%", *covers)
    brain.create_page("shut", "It makes 3 hush tries.", *covers)
    brain.run("update-truth", "shut", "--summary", "hush", "--reverses", "hush.", stdin="3 tries.")
    text = brain.read("brain/pages/shut.md")
    brain.write("brain/pages/shut.md", text.replace("---\n", "---\npublish: false\n", 1))
    brain.run("reindex")
    brain.git("add", "brain")
    brain.commit({".gitignore": "hush.py\n", "src/a.py": "TRIES = 4\neval(1)\n"}, "hush first")
    brain.run("confirm", "open", "--summary", "Counted %%hush%%")
    brain.write("src/hush.py", "eval(3)\n")
    brain.git("commit", "-am", "hush second")
    brain.commit({"src/a.py": "TRIES = 5\neval(1)\n"}, "Try harder %%hush%%")
    _, site = everything(brain)
    for shown in ("Try harder", "Counted", "2 breaches", "src/a.py:2"):
        assert shown in site
    assert "hush" not in site
