"""A vault's notes read as they do in Obsidian: no markup shows, and nothing runs or loads."""

import re

import pytest

from benchmarks.markup import Prose, leaks
from tests.site import vault
from tests.support.sandbox import Sandbox

SAMPLES = {
    "button": ('<button onclick="go()" formaction="https://a.invalid">Buy</button>now', "Buy now"),
    "form": ('<form action="x">\n<label for="a">Name</label><input id="a">\n</form>', "Name"),
    "svg": ('<svg viewBox="0 0 1 1">\n\n<image href="https://a.invalid"/>\n</svg>\nIcon', "Icon"),
    "custom": ('<my-card kind="a">Card</my-card> of Vec<T>', "Card of Vec<T>"),
    "attributes": ('<span title="a"style="color: red";>Red</span>', "Red"),
    "block": ("- Call ^call\n%% later %%\n  soon\n- Write ^write %% why %%", "Call soon Write"),
    "embed": ("![[block#^call]]", "Call soon"),
    "tag": ("<b>see #idea</b> #todo<br>next #a[[Rye]]", "see #idea #todo next #aRye"),
    "spaces": ("![x](a b.png) [rye](Far/Stranger 1.md) f[0](a b)", "rye f[0](a b)"),
    "file": ("[Plan](<file:///My plan.pdf>)", "Plan"),
    "bold": (
        "中文**加粗。**继续==「亮」==了 **Note:**this **and **2 ** 3",
        "中文加粗。继续「亮」了 Note:this and 2 ** 3",
    ),
    "boxes": ("- [/] Begun\n- [-] Off\n- [i] Idea\n- [x] Done", "Begun Off Idea Done"),
    "emoji": ("## 🔥\nHot\n## 📌\nPinned", "🔥 Hot 📌 Pinned"),
    "section": ("![[emoji#📌]]", "📌 Pinned"),
    "admonition": (
        "````ad-tip\ntitle: ## *Why*\ncollapse: open\n- **A** [[Rye]] %% hush %%\n"
        "```ad-note\nInner\n```\n```\n**code**\n```\nLast\n````\nOut\n\n~~~ad-bug\nUnclosed",
        "Why A Rye Note Inner ·· Last Out Bug Unclosed",
    ),
    "unpaired": ("```ad-note\nAll 100%% hush\n```\nOut %% hush %% now", "Note All 100 Out now"),
    "indented": ("- A\n\t```ad-note\n\tB %% hush %%\n\t```", "A Note B"),
    "footnote": ("Quoted.[^7] Not [^a-z].", "Quoted.7 Not [^a-z]."),
}


def test_no_markup_shows_in_a_vault_and_nothing_runs_or_loads(tmp_path, built):
    files = {f"{name}.md": text for name, (text, _) in SAMPLES.items()}
    brain = vault.adopt(Sandbox.create(tmp_path / "vault"), files | {"a b.png": vault.PIXEL})
    vault.fill(brain)
    site = built(brain)
    for page in (brain / ".git/brain/site/pages").iterdir():
        assert leaks(page.read_text(encoding="utf-8")) == {}, page.name
    for name, (_, words) in SAMPLES.items():
        html = site(f"pages/{name}.html")
        assert " ".join("".join(Prose(html).pieces).split()).endswith(words)
        assert not re.search(r'onclick|a\.invalid|href="file', html)
    assert "hush" not in site("pages/admonition.html") + site("data/texts.js")
    assert "Last</p>\n</details>" in site("pages/admonition.html")
    assert "Hot" not in site("pages/section.html")
    assert '<img src="../pictures/' in site("pages/spaces.html")
    assert "<strong>加粗。</strong>" in site("pages/bold.html")
    assert site("pages/boxes.html").count(" checked") == 1


@pytest.mark.parametrize("raw", ["&lt;/button&gt;", "Call ^call", "**bold**", "![x](a b.png)"])
def test_the_scan_sees_markup_but_not_in_code(raw):
    assert leaks(f'<div class="prose"><p>{raw}</p></div>')
    assert not leaks(f'<div class="prose"><code>{raw}</code></div>')


def test_outside_a_vault_a_placeholder_in_angle_brackets_is_text(brain, built):
    brain.write("brain/pages/use.md", "# Use\n\nRun cat <input>, then <button>Go</button>.\n")
    assert "cat &lt;input&gt;, then Go" in built(brain)("pages/use.html")
