"""A vault's own tasks, daily notes, projects, queries and tags."""

import json
from datetime import datetime

import pytest

from brain_git.formats import moment
from tests.site.vault import adopt
from tests.support.sandbox import Sandbox

ERRANDS = """\
- [ ] Renew the [[Papers|passport]] ⏫ ⏳ 2020-02-01 📅 2020-03-01 ^id
\t- [/] Pay the rent [project:: [[Flat]]] [due:: [[2020-03-02]]]
> 1. [ ] Call (scheduled:: 2020-03-03T10:00) %% hush %%
- [ ] Water 🔁 every week 📅 2999-01-01
- [x] Buy milk 📅 2020-03-01 ✅ 2020-03-04
- [-] Jog 📅 2020-03-01
- [ ] Some day, as in `📅 2020-03-01`
- [ ] Never 📅 2020-13-45
%%
- [ ] Hidden 📅 2020-03-01
%%
```
- [ ] Example 📅 2020-03-01
```
"""


@pytest.fixture
def vault(tmp_path, prepared):
    def start(sandbox):
        adopt(Sandbox.create(sandbox.path), {"Flat.md": "Two rooms.\n"})

    return prepared(Sandbox(tmp_path / "vault"), start)


def due(box, **filters):
    agenda = box.library.diary.agenda(**filters)
    return [(task.title, str(task.date)) for task in agenda.late + agenda.today + agenda.coming]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_dated_checkboxes_are_read_and_changed_where_they_stand(vault, line_end):
    text = ("\ufeff" + ERRANDS).replace("\n", line_end)
    vault.commit({"Errands.md": text.encode()})
    assert due(vault) == [
        ("Renew the passport", "2020-03-01"),
        ("Pay the rent", "2020-03-02"),
        ("Call", "2020-03-03"),
        ("Water", "2999-01-01"),
    ]
    assert due(vault, project="flat") == [("Pay the rent", "2020-03-02")]
    assert due(vault, project="Errands") == due(vault)
    vault.run("diary", "done", "renew-the-passport")
    vault.run("diary", "drop", "Errands.md:2")
    vault.run("diary", "postpone", "call", "2998-01-01")
    assert "repeats" in vault.run("diary", "done", "water", status=1).err
    text = text.replace("[ ] Renew", "[x] Renew").replace("[/]", "[-]")
    assert (vault / "Errands.md").read_bytes() == text.replace("2020-03-03", "2998-01-01").encode()


def test_a_mark_that_tasks_is_set_to_keep_open_is_due(vault):
    statuses = [{"symbol": "X", "type": "IN_PROGRESS"}, {"symbol": "d", "type": "DONE"}]
    settings = json.dumps({"statusSettings": {"customStatuses": statuses}})
    vault.commit(
        {
            ".obsidian/plugins/obsidian-tasks-plugin/data.json": settings,
            "Errands.md": "- [X] Begun 📅 2020-03-01\n- [d] Over 📅 2020-03-01\n",
        }
    )
    assert due(vault) == [("Begun", "2020-03-01")]


def test_diary_add_writes_in_the_daily_note(vault):
    daily = {"folder": "Days/", "format": "YYYY/MMM/Do ddd", "template": "Meta/Day"}
    tasks = {"globalFilter": "#task", "taskFormat": "dataview"}
    vault.commit(
        {
            ".obsidian/daily-notes.json": json.dumps(daily),
            ".obsidian/plugins/obsidian-tasks-plugin/data.json": json.dumps(tasks),
            "Meta/Day.md": "# {{title}}, week {{date:ww}}\n",
        }
    )
    for title in ("Signed", "Moved in", "Signed"):
        vault.run("diary", "add", title, "--project", "Flat", "--on", "2020-03-01")
    assert vault.read("Days/2020/Mar/1st Sun.md") == (
        "# 1st Sun, week 10\n\n- Signed [project:: [[Flat]]]\n- Moved in [project:: [[Flat]]]\n"
    )
    [path] = vault.library.diary.add("Paint", due="2999-01-01", tags=["#diy"]).paths
    assert vault.read(path).endswith("- [ ] #task Paint #diy [due:: 2999-01-01]\n")
    assert due(vault) == [("Paint #diy", "2999-01-01")]
    vault.run("rename-page", "Flat", "Home")
    assert [entry.id for entry in vault.library.diary.project("Home").diary] == [
        "signed",
        "moved-in",
    ]
    vault.commit({path: "%% left open\n"})
    assert "never closed" in vault.run("diary", "add", "Lost", status=1).err


def test_any_note_is_a_project_also_after_a_rename(vault):
    vault.run("diary", "add", "Paint", "--project", "Flat", "--due", "2999-01-01")
    vault.run("rename-page", "Flat", "Home")
    assert [(one.id, one.open_count) for one in vault.library.diary.projects()] == [("Home", 1)]
    assert "there is no page" in vault.run("diary", "add", "X", "--project", "Nil", status=1).err


@pytest.mark.parametrize(
    ("form", "spelled"),
    [("gggg-[W]ww/YYMMDD", "2022-W01/211231"), ("dddd, MMMM D YYYY", "Friday, December 31 2021")],
)
def test_a_day_in_moments_formats(form, spelled):
    assert moment.spell(datetime(2021, 12, 31), form) == spelled
    assert str(moment.day_in(spelled, form)) == "2021-12-31"


def test_a_rename_mends_bases_and_queries_and_no_other_code(vault):
    base = """- a.contains(link("{0}"))\n- '!file.hasLink("{1}")'\n- b == "Flat"\n"""
    note = (
        "```dataview\nLIST FROM [[{0}]]\n```\n`= [[{0}]].rent` `[[Flat]]`\n"
        "> ```dataviewjs\n> dv.page('{1}.md')\n> ```\n\n```js\nlink('Flat')\n```\n"
    )
    vault.commit({"A.base": base.format("Flat", "Flat"), "B.md": note.format("Flat", "Flat")})
    vault.run("rename-page", "Flat", "Jo's")
    assert vault.read("A.base") == base.format("Jo's", "Jo''s")
    assert vault.read("B.md") == note.format("Jo's", "Jo\\'s")
    vault.run("rename-page", "Jo's", "Flat")
    assert vault.read("A.base") == base.format("Flat", "Flat")
    assert vault.read("B.md") == note.format("Flat", "Flat")


def test_a_tag_is_the_same_with_or_without_its_sign(brain):
    for name, tag in (("a", "#ops"), ("b", "ops")):
        brain.write(f"brain/pages/{name}.md", f'---\ntitle: Rota\ntags: ["{tag}"]\n---\nOn call.\n')
    for tag in ("ops", "#Ops"):
        assert len(brain.library.pages.list(tag=tag)) == 2
        assert len(brain.library.recall.search("rota", tag=tag)) == 2


def test_an_unwritten_link_gets_a_suggestion_only_for_a_typo(vault):
    notes = dict.fromkeys(["3Sum.md", "Lecture notes 2.md", "Sourdough.md"], "")
    vault.commit(notes | {"A.md": "[[Zero-sum Games]] [[Lecture notes 3]] [[Sourdogh]]\n"})
    result = vault.run("lint-links")
    assert (result.out + result.err).count("did you mean") == 1
    assert "did you mean Sourdough" in result.out + result.err


def test_a_tasks_date_is_read_in_any_clear_spelling_and_else_named(vault):
    days = ["30.12.2020", "Dec 30, 2020", "30th December 2020", "01/02/2020", "2020-02-30"]
    tasks = "".join(f"- [ ] Pay 📅 {day}\n" for day in days)
    others = "- [x] Paid 📅 01/02/2020\n- [ ] Nap [due:: some day]\n"
    vault.commit({"A.md": tasks + others, "B.md": tasks.encode("utf-16")})
    assert due(vault) == [("Pay", "2020-12-30")] * 3
    notes = vault.run("agenda").err
    assert ": 01/02/2020 in A.md:4, 2020-02-30 in A.md:5; write it like" in notes
    assert "B.md:1: the text is not UTF-8, so its tasks are left out" in notes


def test_a_rename_names_the_linking_files_that_it_cannot_read(vault):
    files = {"A.base": 'link("Flat")'.encode("utf-16"), "B.md": "[[flat]] é".encode("cp1252")}
    vault.commit(files | {"C.md": "é".encode("cp1252")})
    notes = vault.run("rename-page", "Flat", "Home").err
    assert "by hand in A.base (the text is not UTF-8), B.md (the text is not UTF-8)\n" in notes
