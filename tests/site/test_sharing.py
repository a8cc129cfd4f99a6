import json

import pytest

from brain_git.formats import privacy
from brain_git.site import comments
from tests.site import vault
from tests.support.sandbox import Sandbox

TOKEN = "ghp_" + "aB3dE6gH9jK2" * 3
PRIVATE = "---\npublish: false\n---\n"


def everything(brain, *flags):
    said = brain.run("view", *flags).err
    site = brain / ".git/brain/site"
    files = [file for file in site.rglob("*") if file.is_file()]
    return said, "".join(f"{file.name} {file.read_text(errors='replace')}" for file in files)


@pytest.mark.parametrize(
    ("header", "is_private"),
    [
        ("---\nPublish: 'No'\n---\n", True),
        ("\ufeff---\r\ndg-publish: false # yet\r\n---\r\n", True),
        ("---\rdraft: true\r---\r", True),
        ("+++\ndraft = true\n+++\n", True),
        ("---\npublished: false\n\nNever closed.", True),
        ("---\npublish: false\npublish: true\n---\n", True),
        ("---\nvisibility: [private]\n---\n", True),
        ("---\nbuild:\n  render: never\n---\n", True),
        ("---\npublished:\ndraft: false\nstatus: draft\n---\n", False),
        ("---\npublished: 2020-01-02\n---\npublish: false\n", False),
    ],
)
def test_the_marks_of_a_private_note(header, is_private):
    assert privacy.is_private(header.encode()) == is_private
    assert privacy.is_private(header.encode("utf-16")) == is_private


@pytest.mark.parametrize(
    ("text", "in_vault", "elsewhere"),
    [
        ("a %%\n- x\n\nx %% b", "a  b", None),
        ("a %% x\n\nx", "a ", None),
        ("a\n%% x %%\nb", "a\nb", "a\nb"),
        ("[[a|b %%x%%]]", "[[a|b ]]", "[[a|b ]]"),
        ("a <!-- x\n\nx --> b", "a  b", "a  b"),
        ("`%%` a `%%` \\%% <!-- b", None, None),
        ("```\n%% a\n```\n%%x%%b", "```\n%% a\n```\nb", "```\n%% a\n```\nb"),
        ("%%\n```\n%%\na %%x%%", "a ", "a "),
        ("- a\n\n    b %%x%%", "- a\n\n    b ", "- a\n\n    b "),
        ("a\n\n\t%% x %%\n", "a\n\n", "a\n\n"),
        ("a `b\nc` %%x%% and `d`", "a `b\nc`  and `d`", "a `b\nc`  and `d`"),
        ("a `b\n%%c%%` d", None, None),
        ("- a `\n- %%x%% `b`", "- a `\n-  `b`", "- a `\n-  `b`"),
        ("a|b|c\n-|-|-\n`|%%x%%|`", "a|b|c\n-|-|-\n`||`", "a|b|c\n-|-|-\n`||`"),
        ("---\na: |\n  b %%x\n\n  x%%\n---\n", "---\na: |\n  b \n---\n", "---\na: |\n  b \n---\n"),
        ("---\na: 1%%\nb: 2%%\n---\n", None, None),
        ("C:\\%%x%% a D:\\%%x%% b", "C:\\ a D:\\ b", "C:\\ a D:\\ b"),
        ("1\\%% a %%x%% b", "1\\%% a  b", "1\\%% a  b"),
        ("<!-- x\n<!-- timeline -->", "<!-- timeline -->", "<!-- timeline -->"),
    ],
)
def test_where_comments_are(text, in_vault, elsewhere):
    for in_obsidian, expected in ((True, in_vault), (False, elsewhere)):
        found = comments.spans(text, in_obsidian=in_obsidian)
        assert comments.without(text, found) == (expected or text)


def test_what_is_private_is_on_no_screen(tmp_path):
    files = {
        ".obsidian/app.json": json.dumps({"userIgnoreFilters": ["diary/", "/(?<a>\\.gif)$/"]}),
        ".obsidian/publish.json": '{"excluded": ["Letters"]}',
        "diary/2026/2026-06-01-hush-task.md": "- [ ] hush [[Open]]",
        "diary/face.png": vault.PIXEL,
        "face.gif": vault.PIXEL,
        "Letters/hush-letter.md": "hush",
        "Forced/hush-forced.md": "hush",
        "Salary.md": f"{PRIVATE}# hush\n\n[[Open]] [[hush-unwritten]] #hush",
        "hush-pay.md": PRIVATE,
        "call-hush-test.md": "# Call %%hush test%%\n",
        "Open.md": "# Open %%hush%%\n\n![[Salary]] "
        "![[face.png]] ![[face.gif]] [[Salary|a %%hush%%]]"
        f"\n\n[[ush-pay]] {TOKEN}\n\n<details><pre>%%hush%%</pre></details>\n\n"
        "Shown. %% [[hush-link]]\n\n#hush",
        f"{TOKEN}.md": "Named.",
    }
    brain = vault.adopt(Sandbox.create(tmp_path / "vault"), files)
    for step, text in enumerate(["Open at first.", PRIVATE]):
        brain.write("Gone.md", text)
        brain.git("add", "Gone.md")
        brain.git("commit", "-m", f"hush {step}")
    brain.git("rm", "Gone.md")
    brain.git("commit", "-m", "hush at last")
    brain.write(".gitignore", "Forced/\n")
    for flags in ([], ["--at", "HEAD"]):
        said, site = everything(brain, *flags)
        assert "--private: Letters/hush-letter.md and 5 more" in said
        assert "--private: 4 %% comments" in said
        assert "--ignored: Forced/hush-forced.md" in said
        assert "Shown." in site
        for hidden in ("hush", "pictures/", TOKEN, TOKEN[4:].lower()):
            assert hidden not in site

    brain.write(".obsidian/publish.json", '{"excluded": "Letters"}')
    assert ".obsidian/publish.json" in brain.run("view", status=1).err
    said, site = everything(brain, "--private")
    for shown in ("hush-task", "hush-letter", "hush-unwritten", "%%hush%%", "pictures/"):
        assert shown in site
    assert TOKEN not in site


def test_text_around_a_timeline_is_shown(tmp_path, built):
    files = {
        "a.md": "## Timeline\n\n- Time: 10am\n- Kind: casual\n\n## Budget\n\nCake.\n",
        "b.md": "```\n## Timeline\n- time: 1\n  kind: note\n```\n\nCake.\n",
        "c.md": "Cake.\n\n<!-- compiled_truth -->\nA.\n\n## Timeline\n\nCake.\n\n"
        "- time: 2026-01-01\n  summary: Began\n\n## Budget\n\nCake.\n",
    }
    site = built(vault.adopt(Sandbox.create(tmp_path / "vault"), files))
    assert [site(f"pages/{name}.html").count("<p>Cake.</p>") for name in "abc"] == [1, 1, 3]
    assert "Time: 10am" in site("pages/a.html")
    assert 'class="timeline"' not in site("pages/a.html") + site("pages/b.html")
