import sys

from brain_git.site import embeds
from tests.site import vault
from tests.support.sandbox import Sandbox


def make(tmp_path, files):
    return vault.adopt(Sandbox.create(tmp_path / "vault"), files)


def test_embeds_stop_at_a_cycle_a_depth_and_a_size(tmp_path, built, monkeypatch):
    monkeypatch.setattr(embeds, "PAGE_EMBEDS", 100_000)
    files = {"a.md": "Alpha ![[b]] ![[#Own]]\n# Own\nMine ![[a#Own]]", "b.md": "Beta ![[a]]"}
    files |= {f"deep{n}.md": f"Level{n} ![[deep{n + 1}]]" for n in range(7)}
    files |= {f"wide{n}.md": f"Leaf{n} " + f"![[wide{n + 1}]]" * 30 for n in range(5)}
    brain = make(tmp_path, files)
    site = built(brain)
    assert "some embeds are only links" in site.notes
    assert [site("pages/a.html").count(word) for word in ("Alpha", "Beta", "Mine")] == [1, 1, 3]
    assert "Level4" in site("pages/deep0.html") and "Level5" not in site("pages/deep0.html")
    assert len(site("pages/wide0.html")) < 100_000


def test_an_embed_shows_nothing_that_the_site_leaves_out(tmp_path, built):
    hidden = ["ignored.md", "ignored.svg", "locked.md", "Private/excluded.md", "docs/ignored2.md"]
    files = dict.fromkeys(hidden, "hush ^part") | {
        "host.md": "".join(f"![[{name}]] ![[{name}#^part]] ![]({name})\n" for name in hidden),
        ".gitignore": "ignored*\n",
        ".gitattributes": "locked.md filter=crypt\n",
        ".obsidian/app.json": '{"userIgnoreFilters": ["Private/"]}',
        "boot/skills.yaml": "vault: true\ndocuments: [docs]\n",
    }
    brain = make(tmp_path, files)
    brain.git("config", "filter.crypt.clean", "cat")
    brain.git("config", "filter.crypt.smudge", "cat")
    assert "--ignored: docs/ignored2.md and 1 more" in brain.run("view").err
    texts = [file.read_text() for file in (brain / ".git/brain/site").rglob("*.*")]
    assert not any("hush" in text or "base64" in text for text in texts)
    assert built(brain, "--ignored", "--encrypted")("pages/host.html").count("hush") == 9


def test_line_breaks_follow_the_vaults_setting(tmp_path, built):
    brain = make(tmp_path, {"a.md": "One\ntwo"})
    assert "One<br>" in built(brain)("pages/a.html")
    brain.write(".obsidian/app.json", '{"strictLineBreaks": true}')
    assert "One\ntwo" in built(brain)("pages/a.html")


def test_mermaid_stays_source_without_the_extra(brain, built, monkeypatch):
    monkeypatch.setitem(sys.modules, "merman", None)
    brain.write("brain/pages/one.md", vault.NOTES["Diagram"])
    site = built(brain)
    assert ".[diagrams]" in site.notes
    assert "flowchart LR" in site("pages/one.html").partition("<pre>")[2]


def test_a_comment_is_nowhere_in_the_site(tmp_path, built):
    text = (
        "One\n\n## Part %%hush%% <!-- hush -->\n\n%%\nhush\n\nhush\n%% Two\n\n"
        "> <!-- hush\n>\n> hush --> Three\n\n"
        "```mermaid\nflowchart LR\n%% hush\nA --> B\n```\n\n%% hush\n\nhush\n"
    )
    brain = make(tmp_path, {"a.md": text})
    page = built(brain)("pages/a.html")
    assert all(part in page for part in ('id="h-part"', "<p>Two</p>", "<p>Three</p>"))
    assert not any(b"hush" in f.read_bytes() for f in (brain / ".git/brain/site").rglob("*.*"))
