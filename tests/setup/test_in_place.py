"""Documents that are read in place, and vaults, from `init` on."""

import json

import pytest

from tests.support.sandbox import Sandbox

OLD = """\
# 1. Queue jobs in Redis

## Status

Superceded by [2. Use Postgres](0002-postgres.md)

## Decision

Jobs go through Redis, in `src/app.py`.
"""
NEW = """\
---
status: accepted
---
# Use Postgres

## Decision Outcome

Chosen option: "Postgres", because jobs need one service less. See `src/app.py` and [[queue]].
"""
DOCUMENTS = {
    "doc/adr/0001-redis.md": OLD,
    "doc/adr/0002-postgres.md": NEW,
    "doc/queue.md": "![ci](ci.svg)\n\n# Workers\n\n[[gone]]\n\n## Timeline\n\n- 2020-01: walrus\n",
    "doc/broken.md": b"---\n: [\n---\n\xff",
    "tests/adr/0001-sample.md": NEW,
    ".gitignore": "/memory-bank\n/doc/build\n",
    "doc/build/copy.md": NEW,
    "memory-bank/activeContext.md": "# Active context\n\nMending the zeppelin.\n",
    ".claude/memory/MEMORY.md": "- [Brevity](feedback_short.md)\n",
    ".claude/memory/feedback_short.md": "---\nname: brevity\ndescription: Say less\n---\nTerse.\n",
    ".claude/memory/user_role.md": "---\nname: role\n---\nA baker. See [[brevity]].\n",
}
NOTES = {
    ".obsidian/app.json": json.dumps({"userIgnoreFilters": ["old/", "/\\.tmp\\.md$/"]}),
    ".obsidian/templates.json": '\ufeff{"folder": "Meta/Templates/"}',
    "Meta/Templates/Day.md": "---\nday: {{date}}: x\n---\nOolong and [[Tea]].\n",
    "Old/Stale.md": "Oolong.\n",
    "Draft.tmp.md": "Oolong.\n",
    ".trash/Gone.md": "Oolong.\n",
    "Drinks/Tea.md": "---\naliases: [Cha]\n---\nOolong #hot/drink ![[cup.PNG]] `#code` #12\n",
    "Drinks/🍵 Matcha.md": "---\nup: '[[tea|Teas]]'\nstatus: rejected\n---\n[](Cup.png) [[Plan]]\n",
    "Drinks/Plan.md": "## Timeline\n\n- 2020-01: [[TEA#Brewing]] and ![[Tea#^hot]]\n",
    "Plan.md": "[[Drinks/Plan]] [it](Tea.md) [[Unwritten]]\n",
    "Wiki/topics/index.md": "Mine. [[Plan]]\n",
    "Diary/2026-06-01.md": "- [ ] Buy milk\n",
    "skills/Cooking.md": "Mine too.\n",
    "Files/Cup.png": b"\x89PNG",
    "Board.canvas": '{"nodes":[\n\t{"file":"Drinks/Tea.md"},{"text":"[[Tea]]"}]}',
    "tool.py": "print()\n",
}


def found(sandbox, *words):
    return [hit["path"] for hit in sandbox.run("search", *words, "--json").json]


def ends(sandbox, name, way="outgoing"):
    return [end["path"] for end in sandbox.run("links", name, "--json").json[way]]


@pytest.fixture
def documented(repo, prepared):
    def adopt(repo):
        repo.commit(DOCUMENTS)
        assert "8 documents in .claude/memory, doc, memory-bank" in repo.run("init").text

    return prepared(repo, adopt)


@pytest.fixture
def vault(tmp_path, prepared):
    def adopt(sandbox):
        Sandbox.create(sandbox.path).commit(NOTES)
        sandbox.run("init")

    return prepared(Sandbox(tmp_path / "vault"), adopt)


def test_documents_answer_where_they_are_and_a_superseded_one_does_not(documented):
    assert found(documented, '"jobs"') == ["doc/adr/0002-postgres.md"]
    assert found(documented, '"walrus"') == ["doc/queue.md"]
    assert found(documented, "zeppelin") == ["memory-bank/activeContext.md"]
    [old] = documented.run("search", '"Redis"', "--history", "-n", 1, "--json").json
    assert old["status"] == "superseded by doc/adr/0002-postgres.md"
    [why] = documented.library.recall.why("src/app.py")
    assert (why.title, why.status) == ("Use Postgres", "accepted")
    assert why.summary.startswith('Chosen option: "Postgres", because')
    for context in (documented.run("context").out, documented.run("context", "jobs").out):
        assert "Use Postgres" in context and "Redis" not in context
    assert documented.run("read-page", "doc/adr/0001-redis.md").out == OLD
    assert ends(documented, "role") == [".claude/memory/feedback_short.md"]
    assert documented.run("list-pages", "--json").json == []
    documented.run("view", "--out", documented / "../site")
    assert "Workers" in documented.read("../site/data/pages.js")


def test_documents_are_never_judged_rewritten_or_committed(documented):
    documented.run("doctor", "--offline", "--strict")
    documented.create_page("queue")
    documented.create_page("jobs", "See [[queue]] and [[0002-postgres]].")
    documented.run("rename-page", "queue", "backlog")
    assert "[[backlog]]" in documented.read("brain/pages/jobs.md")
    documented.create_page("doc")
    documented.commit({"doc/index.md": "Contents.\n"})
    assert documented.run("read-page", "doc/index.md").out == "Contents.\n"
    assert "only read" in documented.run("rename-page", "doc/queue", "x", status=1).err
    documented.write("doc/queue.md", "<<<<<<< a\n=======\n>>>>>>> b\n[[nowhere]]\n")
    documented.write("brain/stack.md", documented.read("brain/stack.md") + "Python.\n")
    documented.run("commit", "-m", "Stack")
    assert (documented.changed(), documented.status) == (["brain/stack.md"], [" M doc/queue.md"])
    documented.write("brain/stack.md", documented.read("brain/stack.md") + "Postgres.\n")
    documented.git("commit", "-qam", "Both")
    documented.run("undo", "HEAD")
    assert documented.changed() == ["brain/stack.md"]
    assert documented.read("doc/adr/0002-postgres.md") == NEW


def test_a_personal_brains_documents_are_not_its_own_either(personal):
    personal.commit({"boot/skills.yaml": "Documents: ./books/\r\n", "books/a.md": "Walrus.\n"})
    personal.write("books/a.md", "Narwhal.\n")
    assert found(personal, "narwhal") == ["books/a.md"]
    assert "not in the brain" in personal.run("commit", "-m", "No", "books/a.md", status=2).err


def test_a_vault_is_adopted_with_no_note_changed(vault):
    assert vault.git("diff", "--name-only", "--diff-filter=a", "HEAD~") == ""
    pages = {page["path"]: page for page in vault.run("list-pages", "--json").json}
    assert sorted(pages) == [
        "Diary/2026-06-01.md",
        *("Drinks/Plan.md", "Drinks/Tea.md", "Drinks/🍵 Matcha.md"),
        *("Plan.md", "skills/Cooking.md"),
    ]
    assert pages["Drinks/Tea.md"]["tags"] == ["hot/drink"]
    assert found(vault, '"oolong"') == ["Drinks/Tea.md"]
    assert found(vault, "matcha")[0] == "Drinks/🍵 Matcha.md"
    assert ends(vault, "🍵 matcha") == ["Drinks/Tea.md", "Files/Cup.png", "Plan.md"]
    assert ends(vault, "Plan") == ["Drinks/Plan.md", "Drinks/Tea.md", None]
    assert ends(vault, "Tea", "incoming") == ["Drinks/Plan.md", "Drinks/🍵 Matcha.md", "Plan.md"]
    findings = vault.run("doctor", "--offline", "--json").json["findings"]
    assert [(f["severity"], f["message"]) for f in findings] == [
        ("warn", "broken link [[Unwritten]]")
    ]
    assert vault.run("init", "--json").json["commit"] is None
    vault.create_page("kitchen", category="projects")
    vault.run("diary", "add", "Order tiles", "--project", "kitchen", "--due", "today")
    assert "kitchen" in vault.read("Wiki/projects/index.md")
    assert "tiles" in vault.run("agenda").out and "milk" not in vault.run("agenda").out


def test_a_note_is_renamed_with_its_links(vault):
    vault.run("rename-page", "tea", "Hot/Rose's tea")
    assert vault.read("Hot/Rose's tea.md") == NOTES["Drinks/Tea.md"]
    assert "up: '[[Rose''s tea|Teas]]'" in vault.read("Drinks/🍵 Matcha.md")
    assert "[[Rose's tea#Brewing]] and ![[Rose's tea#^hot]]" in vault.read("Drinks/Plan.md")
    assert "[it](Hot/Rose's%20tea.md)" in vault.read("Plan.md")
    assert "[[Rose's tea]]" in vault.read("Meta/Templates/Day.md")
    assert vault.read("Board.canvas").endswith(
        """"Hot/Rose's tea.md"},{"text":"[[Rose's tea]]"}]}"""
    )
    assert ends(vault, "Rose's tea", "incoming") == [
        "Drinks/Plan.md",
        "Drinks/🍵 Matcha.md",
        "Plan.md",
    ]
    vault.run("rename-page", "Cooking", "/Rose's tea")  # A namesake must not take those links.
    assert "[[Hot/Rose's tea#Brewing]]" in vault.read("Drinks/Plan.md")
    vault.run("rename-page", "Plan", "a#b", status=2)
    vault.run("rename-page", "Plan", "Old/Plan", status=2)


def test_obsidians_habits_pass_the_hook_and_a_timeline_is_still_guarded(vault):
    vault.run("update-truth", "--id", "Tea", "--summary", "Tasted", stdin="Green. [[Some day]]")
    vault.write("New 🎉 idea.md", "---\nbad: [\n---\n[[Not yet]]\n")
    vault.write("Wiki/topics/x.md", b"\xff")
    vault.git("mv", "Plan.md", "Diary/Moved.md")
    vault.git("rm", "-q", "Drinks/Plan.md")
    vault.git("add", "-A")
    vault.git("commit", "-qm", "A day")
    assert vault.read("Wiki/topics/index.md") == NOTES["Wiki/topics/index.md"]
    vault.replace("Drinks/Tea.md", "Green.", "Black.")
    assert "no new timeline entry" in vault.process("git", "commit", "-am", "No", status=1).err
    vault.write("tool.py", "print(1)\n")
    vault.write(".obsidian/app.json", "{")
    vault.run("commit", "-m", "Darker")
    assert vault.changed() == ["Drinks/Tea.md"]
    assert ".obsidian/app.json: it cannot be read" in vault.run("doctor", "--offline").out


@pytest.mark.parametrize(
    ("settings", "flags", "notes"),
    [
        ({}, ["--vault"], ["Notes/Tea.md", "README.md"]),
        ({"Notes/.obsidian/app.json": "{}"}, ["--personal"], ["Notes/Tea.md"]),
        ({".obsidian/app.json": "{}"}, ["--personal", "--no-vault"], []),
    ],
)
def test_which_notes_an_uncommitted_folder_gives(tmp_path, settings, flags, notes):
    folder = Sandbox.create(tmp_path / "vault")
    for path, text in {"Notes/Tea.md": "Tea.\n", "README.md": "Hello.\n", **settings}.items():
        folder.write(path, text)
    folder.run("init", *flags)
    for sandbox in (folder, folder.clone(tmp_path / "clone")):
        assert [page["path"] for page in sandbox.run("list-pages", "--json").json] == notes


def test_a_personal_brain_opened_in_obsidian_is_no_vault_until_init_says_so(tmp_path):
    brain = Sandbox.create(tmp_path / "personal")
    brain.run("init", "--personal")
    brain.commit({".obsidian/app.json": "{}", "Notes/Tea.md": "Oolong.\n"})
    assert brain.run("list-pages", "--json").json == found(brain, "oolong") == []
    assert "this is a vault" in brain.run("init").text
    assert "vault: true" in brain.read("boot/skills.yaml")
    assert found(brain, "oolong") == ["Notes/Tea.md"]


def test_a_note_with_the_name_of_one_of_our_files_stops_adoption(tmp_path):
    folder = Sandbox.create(tmp_path / "vault")
    folder.commit({"Claude.md": "A note.\n"})
    before = folder.state()
    assert "rename or move Claude.md" in folder.run("init", "--vault", status=1).err
    assert folder.state() == before


def test_a_document_that_cannot_be_read_is_named(documented):
    documented.write("doc/old.md", "---\rstatus: superseded\r---\rText\r\n")
    documented.write("doc/caf\udce9.md", "Text\n")
    said = documented.run("view").err
    assert "note: doc/old.md:1: lines end with CR alone" in said
    assert "doc/caf\ufffd.md: not read, since its name is not UTF-8" in said


def test_html_links_follow_a_move(vault):
    text = '<a href=\'{0}#top\'>x</a> `<a href="Solo.md">`\n\n<div><A HREF="{0}">y</A></div>\n'
    vault.commit({"Solo.md": "Alone.\n", "Host.md": text.format("Solo.md")})
    vault.run("rename-page", "Solo", "Far/Two words")
    assert vault.read("Host.md") == text.format("Far/Two%20words.md")


def test_a_notes_sections_after_timeline_stay_in_its_truth(vault):
    text = "## Timeline\n\n- 2020-01-02: Doors\n\n## Budget\n\nCake."
    vault.commit({"Party.md": f"{text}\n"})
    assert vault.run("read-page", "Party", "--json").json["truth"] == text
    vault.run("append-timeline", "--id", "Party", "--kind", "note", "--summary", "Booked")
    assert vault.run("read-page", "Party", "--json").json["truth"] == text


def test_a_private_note_is_not_merged_into_a_public_one(vault):
    vault.commit({"Pay.md": "---\ndraft: true\n---\nLow.\n", "Job.md": "Good.\n"})
    assert "Pay.md is private" in vault.run("wiki", "merge", "Pay", "Job", status=1).err
