from brain_git.site import targets
from tests.site.test_embeds import make

ENDLESS = """```mermaid
gantt
tickInterval 1millisecond
excludes weekends
a :2000-01-01, 99999999d
```"""


def test_a_formula_that_crashes_the_converter_stays_tex(tmp_path):
    deep = r"\def\q{" + r"\hat" * 500 + r"\q}\q"
    brain = make(tmp_path, {"a.md": f"$${deep}$$\n\n$y^2$"})
    assert "a.md: a formula or diagram is too complex to draw" in brain.run("view").err
    page = (brain / ".git/brain/site/pages/a.html").read_text(encoding="utf-8")
    assert f"{deep}</code>" in page and "<mi>y</mi>" in page


def test_a_page_has_only_so_long_for_its_figures(tmp_path, built, monkeypatch):
    monkeypatch.setattr(targets, "PAGE_SECONDS", 1)
    site = built(make(tmp_path, {"a.md": f"{ENDLESS}\n\n$x^2$", "b.md": "$y^2$"}))
    assert "99999999d\n</code>" in site("pages/a.html") and "x^2</code>" in site("pages/a.html")
    assert "<mi>y</mi>" in site("pages/b.html")


def test_svg_pictures_stop_at_a_size(tmp_path, built, monkeypatch):
    monkeypatch.setattr(targets, "PAGE_DRAWINGS", 2_000)
    monkeypatch.setattr(targets, "SITE_DRAWINGS", 3_000)
    files = dict.fromkeys(["a.md", "b.md"], "![[c.svg]] " * 5) | {"c.svg": "<svg/>".ljust(750)}
    site = built(make(tmp_path, files))
    assert sorted(site(f"pages/{name}.html").count("base64") for name in "ab") == [1, 2]
