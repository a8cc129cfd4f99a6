import re
from html.parser import HTMLParser

import pytest

from brain_git.site import lists


def prose(html):
    return html.partition('<div class="prose" dir="auto">')[2].partition("</article>")[0]


def backlinks(html):
    section = html.partition('id="backlinks"')[2].partition("</section>")[0]
    return re.findall(r'href="\.\./pages/(.*?)\.html"', section)


class Addresses(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.found += [value for name, value in attrs if name in ("href", "src")]


@pytest.mark.usefixtures("filled")
def test_every_address_in_the_site_leads_to_a_file(brain):
    top = brain.library.site.build().path.parent
    targets = {
        (file.parent / re.split("[#?]", address)[0]).resolve()
        for file in top.rglob("*.html")
        for address in Addresses(file.read_text()).found
        if not address.startswith(("#", "https:"))
    }
    assert [target for target in targets if not target.is_file()] == []
    assert set(top.rglob("*.html")) <= targets


MARKDOWN = [
    ("[[target]]", '<a href="target.html">Target</a>'),
    ("[[TARGET#A part|label]]", '<a href="target.html#h-a-part">label</a>'),
    (
        "| a |\n|--:|\n| [[target\\|x]] |",
        '<td style="text-align:right"><a href="target.html">x</a>',
    ),
    ("[words](target.md#a-part)", '<a href="target.html#h-a-part">words</a>'),
    ("[[#Own]]\n\n## Own", '<a href="#h-own">Own</a></p>\n<h2 id="h-own">'),
    ("[[absent]]", '<span class="missing" title="No such page">absent</span>'),
    ("`[[target]]`", "<code>[[target]]</code>"),
    ("a<!-- b -->%% c %%d<br>e", "<p>ad<br>e</p>"),
    ("a\n\n<!-- b\n\nc -->\n\nd", "<p>a</p>\n<p>d</p>"),
    ("100%% and <!-- open", "<p>100%% and &lt;!-- open</p>"),
    ("- [x] done", 'aria-label="Done" checked="">done'),
    ("<b>bold</b> <name> <script>", "<b>bold</b> &lt;name&gt; &lt;script&gt;"),
    (
        '<a href="target.md">https://a.invalid</a>',
        '<a href="target.html">https://a.invalid</a>',
    ),
    ("<figure markdown>\n*a*\n</figure>", "<em>a</em>"),
    ("| a | b |\n|-|-|\n| [[target|x]] | y |", '">x</a></td>\n<td>y</td>'),
    ("[[target#A part]]", ">Target › A part</a>"),
    ("![[target#A part]]", "It has no part called “A part”."),
    ("## [[target|x]]\n\n![[#target x]]", '</a></p><a class="anchor"></a><h2>'),
    ("| a |\n|-|\n| b |\n^id", '<a class="anchor" id="b-id"></a><div class="scroll"'),
    ('??? tip "Why"\n\n    So.', '<summary class="title">Why</summary>\n<p>So.</p>'),
    (':material-home:[a](target.md){:width="5"}', '<p><a href="target.html">a</a></p>'),
    ("A $$x$$^law", 'id="b-law"></a><p>A <span'),
    ("!!! what a day", "<p>!!! what a day</p>"),
    ("> [!NOTE]\n> a", '<p class="title">Note</p>'),
    ("x==1 or y==2, a == b == c, 这是==重点==", "x==1 or y==2, a == b == c, 这是<mark>重点"),
    ("$5 or $6, $7-$8", "<p>$5 or $6, $7-$8</p>"),
    ("5$/6$", "<p>5$/6$</p>"),
    (r"61$^2$", '61<span class="formula">'),
    ("$HOME/$USER", "<p>$HOME/$USER</p>"),
    (r"\(x^2\) \[see\]", "</msup></math></span> [see]"),
    ("a\n$$\nb\n- c\n$$", "<mi>b</mi><mo>−</mo>"),
    (r"$\nothing{<}$", r'cannot be drawn">\nothing{&lt;}</code>'),
    ("$" + r"\frac{" * 20_000 + "$", "cannot be drawn"),
    ("```mermaid\nnonsense\n```", '<code class="language-mermaid">nonsense'),
    ("[x](javascript:alert(1))", "<p>[x](javascript:alert(1))</p>"),
    ("[code](../../src/app.py)", '<a class="unlinked" title="../../src/app.py">code</a>'),
    ("![far](https://example.invalid/a.png)", 'invalid/a.png">Image: far</a>'),
]


def test_markdown_becomes_html(brain, built):
    brain.write("brain/pages/target.md", "# Target\n")
    for number, (markdown, _) in enumerate(MARKDOWN):
        brain.write(f"brain/pages/{number}.md", markdown)
    site = built(brain)
    for number, (markdown, html) in enumerate(MARKDOWN):
        assert html in prose(site(f"pages/{number}.html")), markdown


def test_backlinks_come_from_current_prose_alone(brain, built):
    brain.create_page("target", "See [[target]].")
    brain.create_page("linking", "See [[target]] and [[target]].")
    brain.create_page("quoting", "Type `[[target]]`. <!-- [[target]] -->")
    brain.run("append-timeline", "--id", "quoting", "--kind", "note", "--summary", "[[target]]")
    site = built(brain)
    assert backlinks(site("pages/target.html")) == ["linking"]
    timeline = site("pages/quoting.html").partition("Timeline")[2]
    assert timeline.index('href="target.html"') < timeline.index(">decision<")


def test_pictures_in_the_brain_are_copied_but_links_are_not_followed(brain, built):
    brain.write("brain/pages/a b.png", "picture")
    (brain / "brain/pages/link.png").symlink_to(brain / "src/app.py")
    brain.write("brain/pages/one.md", "![[a b.png]] ![alt](a%20b.png) ![alt](link.png)")
    site = built(brain)
    first, second = re.findall(r'<img src="\.\./(.*?)"', site("pages/one.html"))
    assert first == second and site(first) == "picture"


def test_names_that_clash_or_use_other_scripts_stay_apart(personal):
    names = ["people/qa", "projects/qa", "people/召回", "people/+++", "people/" + "é" * 100]
    for name in names:
        personal.write(f"wiki/{name}.md", f"Of {name}.")
    pages = personal.library.site.build().path.parent / "pages"
    texts = [prose(file.read_text()) for file in pages.iterdir()]
    assert [sum(f"Of {name}." in text for text in texts) for name in names] == [1] * len(names)


def test_a_page_saved_on_windows_looks_the_same(brain, built):
    brain.create_page("one", "A\n\n- b\n\n```\nc\n```")
    clean = built(brain)("pages/one.html")
    text = brain.read("brain/pages/one.md")
    brain.write("brain/pages/one.md", "\ufeff" + text.replace("\n", "\r\n"))
    assert built(brain)("pages/one.html") == clean


def test_a_broken_page_says_why_and_spoils_no_other(brain, built):
    brain.create_page("good")
    brain.write("brain/pages/header.md", "---\ntitle: [\n---\nStill here.\n")
    brain.write("brain/pages/bytes.md", b"caf\xe9")
    assert "bytes.md:1" in brain.run("view").err
    site = built(brain)
    assert "not valid YAML" in site("pages/header.html") and "Still" in site("pages/header.html")
    assert "not UTF-8" in site("pages/bytes.html")
    assert "It holds." in site("pages/good.html")


def test_a_long_list_is_split_and_loses_no_page(brain, built, monkeypatch):
    monkeypatch.setattr(lists, "PAGE_LENGTH", 2)
    for name in "abcde":
        brain.write(f"brain/pages/{name}.md", "Text.")
    site = built(brain)
    parts = [site(f"lists/all_pages{part}.html") for part in ("", "_2", "_3")]
    assert [re.findall(r"pages/(\w)\.html", part) for part in parts] == [[*"ab"], [*"cd"], ["e"]]
    assert "lists/all_pages_3.html" in parts[0]
