import pytest

from brain_git.formats import links


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nif [[ -f x ]]; then\n```",
        "~~~\n[[x]]\n~~~",
        "Code:\n\n    [[x]]",
        "- item\n\n  ```\n  [[x]]\n  ```",
        "`[[x]]` and ``a ` [[y]]`` and [^1]",
        "<!-- [[x]] -->\n\nText <!--\n[[y]]\n-->",
        "%% [[x]]\n\n[[y]] %%",
        r"\[[x]] and [[#heading]] and [top](#top)",
        "[site](https://example.invalid/a.md), [[1]](https://example.invalid)",
        "`[a](b.md)` and f[0](x y)",
        "[version]: 1.2\n\n[^1]: notes.md\n\n[//]: # (remark)\n\n[todo]: ask about it",
        "```\n[a]: b.md\n```",
    ],
)
def test_what_is_not_a_link(text):
    assert links.find(text) == []


def test_every_form_of_link_is_found():
    text = (
        "[[a]] [[b|label]] [[dir/c#heading]] [[d#^block]] ![[e.png]] `code`\n\n"
        "| x |\n|---|\n| [[f\\|label]] |\n\n"
        '[g](g.md#top "title") ![h](<h i.png>) [j](j%20k)\n\n<div>[[l]]</div>'
    )
    targets = ["a", "b", "dir/c", "d", "e.png", "f", "g.md", "h i.png", "j k", "l"]
    assert [link.target for link in links.find(text)] == targets


LINKS = [
    ("[[CAFE\u0301]]", True),
    ("[[café#anything]]", True),
    ("[[pages/café|label]]", True),
    ("[[missing|label]]", False),
    ("[[elsewhere/café]]", False),
    ("![[plan.png]]", True),
    ("[x](caf%C3%A9.md) [y](./café) [z](../img/plan.png) [folder](../img/)", True),
    ("[x](missing.md)", False),
    ("[x]: <café.md#top> 'Title'\r\n\r\nSee [x].", True),
    ("[x]: missing\n\nSee [this][x].", False),
    ("[unused]: missing.md", False),
    ("[source](../../src/anything.py) [from the top](src/app.py) [site](/blog/feed/)", True),
    ("[[call]] [[2026-01-05-call]] [[2025-12-30-call]]", True),
    ("[[2026-01-05-café]]", False),
]


def test_what_a_link_resolves_to(brain):
    files = ("pages/café.md", "img/plan.png", "diary/2026/2026-01-05-call.md")
    for path in files:
        brain.write(f"brain/{path}", "Text.\n")
    broken = []
    for number, (link, is_fine) in enumerate(LINKS):
        source = f"brain/pages/source-{number:02}.md"
        brain.write(source, f"---\ntitle: Source {number}\n---\n\n{link}\n")
        if not is_fine:
            broken.append((source, 5))
    report = brain.run("lint-links", "--json", status=1).json
    assert [(finding["path"], finding["line"]) for finding in report["findings"]] == broken
    brain.run("list-pages")
    assert brain.run("lint-links", "--json", status=1).json == report
    for source, _ in broken:
        (brain / source).unlink()
    brain.run("lint-links")


def test_a_fresh_clone_gives_the_same_findings_without_filling_its_catalog(brain):
    timeline = "\n\n## Timeline\n\n- time: 2026-01-01\n  summary: was [[older]]\n"
    pages = {
        "a": "---\nid: a\nrelated: '[[lost]]'\n---\n[[Bee]] [[sea]] [[stack]] [[hidden]] [[cc]]",
        "b": "\ufeff---\r\nID: bee\r\n---\r\n`[[code]]` [[a]]" + timeline,
        "c": "---\n{id: c, name: Sea}\n---\n[[draft]] [[deleted]]",
        "deleted": "[[nowhere]]",
        "hidden": "[[unseen]]",
    }
    files = {f"brain/pages/{name}.md": text for name, text in pages.items()}
    brain.commit(files | {"brain/stack.md": "Python."})
    brain.git("sparse-checkout", "set", "--no-cone", "/*", "!hidden.md")
    (brain.path / "brain/pages/deleted.md").unlink()
    (brain.path / "brain/pages/draft.md").write_bytes(b"\xff [[unreadable]]")
    cold = brain.run("lint-links", "--json", status=1).json
    assert [finding["message"] for finding in cold["findings"]] == [
        "broken link [[lost]]",
        "[[stack]] is a root page",
        "broken link [[cc]]",
        "broken link [[deleted]]",
        "broken link [[unseen]]",
    ]
    [catalog] = (brain.path / ".git/brain").glob("catalog-*.sqlite")
    assert b"brain/pages" not in catalog.read_bytes()
    brain.run("list-pages")
    assert brain.run("lint-links", "--json", status=1).json == cold


def test_a_link_to_a_root_page_only_warns(brain):
    brain.run("update-root", "stack", stdin="Python.")
    assert "warn: [[stack]] is a root page" in brain.create_page("a", "[[stack]]").err


def test_a_write_with_a_broken_link_is_refused_and_names_the_nearest(brain):
    brain.create_page("load-forecast")
    before = brain.state()
    refused = brain.run("update-truth", "--id", "load-forecast", stdin="[[load-forcast]]", status=1)
    assert "brain/pages/load-forecast.md:12: fail: broken link [[load-forcast]]" in refused.err
    assert "did you mean load-forecast?" in refused.err
    assert brain.state() == before


def test_old_broken_links_block_nothing_and_timelines_are_never_linted(brain):
    brain.create_page("a", "[[gone]]", "--no-verify")
    brain.run("append-timeline", "--id", "a", "--kind", "note", "--summary", "was [[older]]")
    brain.run("update-truth", "--id", "a", stdin="Moved down.\n\n[[gone]]")
    brain.run("rename-page", "a", "b")
    [finding] = brain.library.checks.links().findings
    assert finding.message == "broken link [[gone]]"


def test_a_rename_mends_a_reference_definition(brain):
    brain.create_page("a")
    brain.create_page("source", 'See [it].\n\n[it]: a.md#why "Reasons"')
    brain.run("rename-page", "a", "b")
    truth = brain.run("read-page", "source", "--truth").out
    assert truth == 'See [it].\n\n[it]: b.md#why "Reasons"\n'
