"""The semantic doctor in an Obsidian vault, where the conventions are the owner's."""

import json

import pytest

from tests.support.clutter import note, prose
from tests.support.sandbox import Sandbox

FOOTER = f"%% {prose('hint')} %%\n\n# About\n\n{prose('footer', 60)}\n"
FORM = "Mode: dark\n\n## Features\n\nIn the store.\n\n## Settings\n\n"


def start_vault(sandbox):
    Sandbox.create(sandbox.path)
    names = [f"Idea {letter}" for letter in "ABCDEFGHIJ"]
    sandbox.commit(
        {f"Ideas/{name}.md": f"{prose(name)} [[🗂️ Ideas]]\n" for name in names}
        | {
            "Ideas/🗂️ Ideas.md": "Start at [[Idea A]].\n",
            ".obsidian/daily-notes.json": '{"folder": "Days"}',
            ".obsidian/templates.json": '{"folder": "Meta"}',
            "Meta/Person.md": f"---\nbanner: blue\n---\n# {{{{title}}}}\n\n{FOOTER}",
        }
    )
    sandbox.run("init")


@pytest.fixture
def vault(tmp_path, prepared):
    """Ten linked notes, in the style that Obsidian gives."""
    return prepared(Sandbox(tmp_path / "vault"), start_vault)


def found(box, files):
    box.commit(files)
    scan = box.library.semantic.scan
    return sorted((issue.check, issue.path) for issue in scan() + scan("orphan") + scan("bloat"))


def fix(box, *args, **how):
    return box.run("doctor", "semantic", "--fix", *args, **how)


def test_a_vaults_habits_raise_nothing(vault):
    query = f"```dataview\n{prose('query')}\n```\n"
    files = {
        "README.md": "",
        "Days/2026-06-01.md": "",
        "Top_level Note.md": prose("top"),
        "Things/Draft.md": "A current of cool air that comes in under a door.\n",
        "Things/Things.md": "",
        "Things/Card.md": "---\nrating: 7\n---\n",
        "Things/Bookmark.md": "<https://example.invalid/a>\n",
        "Things/Sketch.md": "---\nexcalidraw-plugin: parsed\n---\n",
        "Things/Essay.md": f"## A\n\n{prose(1, 2000)}\n\n## B\n\n{prose(2, 2000)}",
        "Things/Paper.md": f"## Abstract\n\n{prose(7)}\n\n## Method\n\n{prose(8, 10_100)}",
        "Things/Essay notes.md": prose(3),
        "Things/Tag page.md": note("Tag page", prose(4), **{"plugin-id": "a"}),
        "Things/Page tag.md": note("Page tag", prose(4), **{"plugin-id": "b"}),
        "Things/Teaching quality.md": f"{prose(5)} Not [[Quality teaching]].",
        "Things/Quality teaching.md": prose(6),
        "Things/Cards.md": query,
        "People/Cards.md": query,
        "Things/_template.md": "## Today\n",
        "Old templates/Templates/Blank.md": "",
        "Ideas/On a board.md": prose("board"),
        "Things/Log.md": f"## Run\n\nSee.\n\n## Output\n\n```\n{prose(9, 10_100)}\n```\n",
        "Things/Quotes.md": prose(10, 10_100),
        "Things/Steps.md": "".join(f"# {n}\n\n{prose(n, 110)}\n\n" for n in "xyz"),
        "Things/Motto.md": "Less is more.\n",
        "Things/Wall.md": "![[Motto]]\n",
        "Board.canvas": json.dumps({"nodes": [{"file": "Ideas/On a board.md"}]}),
    }
    for name in ("Plumber", "Dentist"):
        text = f"# {name}\n\n{prose(name, 9)}\n\n{FOOTER}"
        files[f"People/{name}.md"] = f"---\naliases: [Sam]\n---\n{text}"
    for name in ("Moss", "Fern", "Clay", "Slate"):
        settings = prose("fork" if name in ("Moss", "Fern") else name, 90)
        files[f"Themes/{name}.md"] = f"By {prose(name, 3)}\n\n{FORM}{settings}\n"
    files |= {f"Places/{letter}.md": "" for letter in "ABCDEFGHIJ"}
    for name in "KLMNOPQRST":
        files[f"Firms/{name}.md"] = f"{prose(name, 9)}\n\n{FOOTER}"
        files |= {f"Firms/{name}{n}.md": f"[[Idea A]] {name}{n}" for n in range(4)}
    assert found(vault, files) == []


def test_slips_are_found_and_each_fix_keeps_the_vaults_ways(vault):
    files = {
        "Ideas/Idea A copy.md": f"{vault.read('Ideas/Idea A.md')}\nOne more thought.\n",
        "Ideas/Untitled 1.md": f"# What next?\n\n{prose('next')} [[Idea B]]\n",
        "Ideas/Cold brew.md": prose("cold"),
        "Ideas/Idea B.md": f"{prose('b')} Try cold brew, and [[Untitled 1]].\n",
        "Ideas/Blank.md": f"---\nbanner: blue\n---\n# Blank\n\n{FOOTER}",
        "2026-06-02.md": "Rain.\n",
        "Ideas/Tiler.md": note("Tiler", "Knows [[Idea C]].", type="person"),
    }
    files |= {f"People/{name}.md": note(name, type="person") for name in "ABCDE"}
    assert found(vault, files) == [
        ("duplicate", "Ideas/Idea A copy.md"),
        ("misplaced", "2026-06-02.md"),
        ("misplaced", "Ideas/Tiler.md"),
        ("naming", "Ideas/Untitled 1.md"),
        ("orphan", "Ideas/Cold brew.md"),
        ("stub", "Ideas/Blank.md"),
    ]
    for category in ("duplicate", "misplaced", "naming", "orphan"):
        fix(vault, category)
    assert vault.read("Ideas/Idea A.md").count(prose("Idea A")) == 1
    assert vault.read("Ideas/Idea A.md").endswith("One more thought.\n")
    assert vault.read("Days/2026-06-02.md") == "Rain.\n"
    assert vault.read("People/Tiler.md") == files["Ideas/Tiler.md"]
    assert vault.read("Ideas/Idea B.md").endswith(
        "and [[What next|Untitled 1]].\n\nSee also [[Cold brew]].\n"
    )
    assert [issue.check for issue in vault.library.semantic.scan()] == ["stub"]


def test_an_empty_note_that_is_a_tag_or_a_record_is_no_stub(vault):
    files = {"Trees.md": "", "Heaps.md": "", "Radar/Blank.md": "---\nlayout: wide\n---\n"}
    for n in range(8):
        files[f"Sums/{n}.md"] = f"{prose(n)} [[{'Trees' if n else 'Heaps'}]]"
        files[f"Radar/{n}.md"] = f"---\nlayout: wide\nring: {('hold', 'adopt')[n % 2]}\n---\n"
    for n in range(10):
        files[f"Items/Gem {n}.md"] = f"{FORM}Worth: {n % 2} gold\n"
        files[f"Items/Wand {n}.md"] = f"{FORM}{prose(f'wand{n}')}\n"
    assert found(vault, files) == [("stub", "Radar/Blank.md")]


def test_orphans_bloat_terse_notes_and_a_generators_docs_are_left_out(vault):
    files = {
        "Ideas/Alone.md": prose("alone"),
        "Long.md": f"## A\n\n{prose(1, 10_100)}\n\n## B\n\nEnd.",
    }
    files |= {"Port.md": "It is 8080.", "docs/Blank.md": "", "quartz.config.ts": ""}
    for shelf in "AB":
        files[f"{shelf}/_book-template.md"] = prose("form")
        files[f"Clips/{shelf}.md"] = note(
            "A thread", prose(shelf), source=f"https://a.invalid/{shelf}"
        )
    assert found(vault, files) == [("bloat", "Long.md"), ("orphan", "Ideas/Alone.md")]
    assert vault.library.semantic.scan() == []


def test_an_orphan_needs_linked_neighbours_and_no_link_of_its_own(vault):
    files = {f"Posts/{n}.md": f"{prose(n)} #news" for n in range(9)}
    files["Posts/Untagged.md"] = prose("untagged")
    files["Ideas/Early.md"] = f"{prose('early')} [[Not written yet]]"
    files["Ideas/Alone.md"] = prose("alone")
    assert found(vault, files) == [("orphan", "Ideas/Alone.md")]


def test_parallel_notes_are_no_duplicates_and_a_clipping_is_not_split(vault):
    files = {
        "Child.md": f"{prose(1, 90)} {prose(2, 9)}",
        "Descendant.md": f"{prose(1, 90)} {prose(3, 9)}",
        "Ann/Index.md": f"{prose(7, 40)} {prose(8, 9)}",
        "Bob/Index.md": f"{prose(7, 40)} {prose(9, 9)}",
        "Threads.md": prose(4, 90),
        "Pasted.md": f"{prose(5, 20)}\n\n{prose(4, 90)}",
        "Talk.md": note("Talk", f"## A\n\n{prose(6, 10_100)}\n\n## B\n\nEnd.", source="radio"),
    }
    for n, name in enumerate(("Hemp", "Silk", "Wire", "Flax", "Jute", "Hair", "Vine", "Gut")):
        files[f"Ropes/{name}.md"] = f"{FORM}Worth: {n % 2} gold\n\n{prose(f'rope{n // 2}')}\n"
    assert found(vault, files) == [("duplicate", "Threads.md")]


def test_only_a_vault_of_hyphenated_names_is_held_to_them(vault):
    files = {f"log/{n}-x.md": f"{prose(n)} [[{n}-x]]" for n in range(300)}
    assert found(vault, files | {"log/Old_Shed.md": prose("shed"), "log/NAV.md": prose("nav")}) == [
        ("naming", "log/Old_Shed.md")
    ]
    fix(vault, "naming")
    assert (vault / "log/old-shed.md").exists()


def test_a_split_note_reads_as_before_and_its_timeline_stays_text(vault):
    dates = "## Timeline\n\n- 1990: Built. ^built\n"
    text = f"## Roof\n\n{prose(1, 5100)}\n\n## Cellar: damp\n\n{prose(2, 5100)}\n\n{dates}"
    assert found(vault, {"My House.md": text}) == [("bloat", "My House.md")]
    fix(vault, "bloat")
    assert vault.read("My House.md") == (
        "## Roof\n\n![[My House - Roof]]\n\n"
        f"## Cellar: damp\n\n![[My House - Cellar damp]]\n\n{dates}"
    )
    assert vault.read("My House - Roof.md") == f"{prose(1, 5100)}\n"


@pytest.mark.parametrize(
    ("path", "text", "is_listed"),
    [
        ("All.base", 'filters:\n  and:\n    - file.inFolder("Ideas")\n', True),
        ("All.base", "filters:\n  and:\n    - '!file.inFolder(\"Ideas\")'\n", False),
        ("All.md", '```dataview\nLIST FROM "ideas/"\n```\n', True),
        ("All.md", '```dataview\nLIST FROM -"Ideas"\n```\n\n```sh\nls "Ideas"\n```\n', False),
    ],
)
def test_a_note_that_a_query_lists_is_no_orphan(vault, path, text, is_listed):
    orphans = [] if is_listed else [("orphan", "Ideas/Alone.md")]
    assert found(vault, {path: text, "Ideas/Alone.md": prose("alone")}) == orphans


def test_no_fix_breaks_a_link_to_a_heading_or_a_card(vault):
    tied = "".join(
        f"## {name}\n\n### {name} (old)\n\nDamp.\n\n" for name in ("Hall", "Loft", "Shed")
    )
    tied += "## Yard\n\nPast the [[#Roof]].\n\n"
    cards = [{"file": "Blank.md"}, {"file": "House.md", "subpath": "#Shed (old)"}]
    files = {
        "House.md": f"---\nbuilt: 1990\n---\n{tied}## Roof\n\n{prose(1, 10_100)}\n",
        "Plan.md": "[[House#Hall (old)|hall]], [loft](House.md#Loft%20(old)), [[House#Roof]]\n",
        "Blank.md": "",
        "Board.canvas": json.dumps({"nodes": cards}),
    }
    assert found(vault, files) == [("bloat", "House.md"), ("stub", "Blank.md")]
    fix(vault, "bloat")
    expected = f"---\nbuilt: 1990\n---\n{tied}## Roof\n\n![[House - Roof]]\n"
    assert vault.read("House.md") == expected
    assert "is on Board.canvas" in fix(vault, "stub", "--action", "delete", "--yes", status=1).err


def test_copies_that_both_grew_merge_without_saying_it_all_twice(vault):
    first, item, parent = prose(1, 90), f"- {prose(2, 90)}\n", f"- {prose(3, 9)}\n"
    kept = f"{first}\n\n- Quotes\n    {item}    {parent}\nFrom the shop, and rather dear.\n"
    files = {
        "1,000  teas.md": kept,
        "1000  teas.md": f"{first}\n\n{item}{parent}    - Mine.\n",
    }
    assert found(vault, files) == [("duplicate", "1000  teas.md")]
    assert "1000  teas.md" in vault.run("doctor", "semantic").out
    fix(vault, "duplicate", "--yes")
    assert vault.read("1,000  teas.md") == f"{kept}\n## 1000 teas\n\n{parent}    - Mine.\n"


def test_broken_settings_are_named_and_not_guessed(vault):
    vault.write(".obsidian/app.json", '{"userIgnoreFilters": ["Ideas/"],}')
    assert ".obsidian/app.json" in vault.run("doctor", "semantic", status=1).err


def test_a_link_to_a_heading_with_brackets_follows_a_rename_and_a_deletion(vault):
    link = "See [the {0}]({1}.md#Use%20(old)%20ways) too."
    text = f"{link.format('first', 'Untitled')} {link.format('second', 'Unnamed')}\n"
    vault.commit({"Untitled.md": f"# Tools\n\n{prose(1)}\n", "Unnamed.md": "", "Plan.md": text})
    fix(vault, "naming", "--path", "Untitled.md")
    fix(vault, "naming", "--action", "delete", "--yes")
    assert vault.read("Plan.md") == f"{link.format('first', 'Tools')} See the second too.\n"


def test_a_note_whose_name_this_disk_cannot_hold_is_read_from_git(vault):
    vault.commit({"Long.md": "See [[Idea A]].\n"})
    blob = vault.git("rev-parse", "HEAD:Long.md").strip()
    vault.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{'長' * 90}.md")
    vault.git("commit", "--no-verify", "-m", "Clip a page")
    incoming = vault.run("links", "Idea A", "--json").json["incoming"]
    assert f"{'長' * 90}.md" in [link["path"] for link in incoming]
    vault.run("doctor")
    vault.run("view")


def test_a_note_is_merged_into_a_stray_paste_only_by_name(vault):
    text = prose(1, 200)
    files = {"Kilns.md": text, "Tax return.md": f"# Kilns\n\n{text}\n\n{prose(2, 20)}\n"}
    assert ("duplicate", "Kilns.md") in found(vault, files)
    for flags in ([], ["--action", "absorb"]):
        assert "needs an answer" in fix(vault, "duplicate", "--yes", *flags, status=1).err
    fix(vault, "duplicate", "--yes", "--to", "Tax return")
    assert not (vault / "Kilns.md").exists()


def test_the_parts_of_a_private_note_are_private(vault):
    sections = f"## One\n\n{prose(1, 5100)}\n\n## Two\n\n{prose(2, 5100)}\n"
    vault.commit({"Pay.md": f"---\ndraft: true\n---\n{sections}"})
    fix(vault, "bloat", "--action", "split")
    assert vault.read("Pay - One.md").startswith('---\npublish: "false"\n---\n')
