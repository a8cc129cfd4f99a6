import pytest


def create(box, title, truth="Someone.", kind="people", **more):
    return box.library.pages.create(title=title, category=kind, truth=truth, **more)


def add_editor(personal):
    create(personal, "Editor")


def test_a_new_kind_is_described_and_takes_entities(personal):
    personal.run("wiki", "add-kind", "recipes", "--description", "Dishes: ours.", "--fields", "a,b")
    create(personal, "Soup", kind="recipes")
    index = personal.read("wiki/recipes/index.md")
    assert "# Recipes\n\nDishes: ours.\n" in index and "[soup](soup.md)" in index
    assert personal.library.wiki.kinds()[-1] == (
        "recipes",
        "Dishes: ours.",
        ["a", "b"],
        1,
        "wiki/recipes",
    )


def test_describing_a_kind_again_keeps_its_prose_and_its_fields(personal):
    personal.library.wiki.add_kind("people", "First.", fields=["role"])
    personal.library.wiki.add_kind("People", "Second.")
    index = personal.read("wiki/people/index.md")
    assert "First" not in index and "fields: [role]" in index
    assert "# people\n\nSecond.\n\nOur people.\n" in index
    assert personal.library.wiki.add_kind("people", "Second.").commit is None


@pytest.mark.parametrize("name", ["skills", "index", "../up", "Two Words", ""])
def test_a_name_that_cannot_be_a_kind_is_refused(personal, name):
    personal.run("wiki", "add-kind", name, "--description", "X", status=2)
    assert personal.status == []


def test_entities_are_checked_against_their_kind(personal):
    personal.library.wiki.add_kind("people", "People.", fields=["role", "next call"])
    warnings = create(personal, "Editor", "- **Next call:** Friday").findings
    assert [finding.message for finding in warnings] == ["no role, which people should have"]
    assert "no role" in personal.run("doctor", "--offline", status=None).out
    personal.run("wiki", "set", "editor", "role=yes", "path=a: b")
    assert 'role: "yes"\npath: "a: b"\n' in personal.read("wiki/people/editor.md")
    assert "no role" not in personal.run("doctor", "--offline", status=None).out


def test_promoting_keeps_links_to_and_from_the_page(personal):
    personal.commit({"storage/plan.pdf": "x"})
    create(personal, "Plumber")
    own = "[p]({0}../people/plumber.md) [plan]({0}../../storage/plan.pdf) [[plumber]]"
    create(personal, "Kitchen", own.format(""), "projects")
    personal.library.pages.update_truth("plumber", "[[kitchen]] [k](../projects/kitchen.md)")
    personal.run("wiki", "promote", "kitchen")
    page = personal.library.pages.read("kitchen")
    assert (page.path, page.truth) == ("wiki/projects/kitchen/index.md", own.format("../"))
    truth = personal.library.pages.read("plumber").truth
    assert truth == "[[kitchen]] [k](../projects/kitchen/index.md)"
    assert "(kitchen/index.md)" in personal.read("wiki/projects/index.md")
    assert "already" in personal.run("wiki", "promote", "kitchen").out


def test_a_loose_file_cannot_become_a_kind_by_promotion(personal):
    personal.commit({"wiki/loose.md": "Text.\n"})
    assert "wiki move loose KIND" in personal.run("wiki", "promote", "loose", status=1).err


def test_a_folder_moves_to_another_kind_whole(personal):
    personal.commit(
        {"wiki/projects/vet/index.md": "[c](card.png)\n", "wiki/projects/vet/card.png": "x"}
    )
    create(personal, "Cat", "See [[projects/vet]].", "projects")
    personal.run("wiki", "move", "vet", "people")
    assert personal.read("wiki/people/vet/card.png") == "x"
    assert personal.library.pages.read("cat").truth == "See [[people/vet]]."


def test_a_name_that_two_kinds_share_lists_both(personal):
    create(personal, "Mercury")
    create(personal, "Mercury", kind="projects")
    error = personal.run("wiki", "promote", "mercury", status=1).err
    assert "people/mercury or projects/mercury" in error
    assert "exists" in personal.run("wiki", "move", "people/mercury", "projects", status=1).err


def test_merging_keeps_both_texts_headers_and_timelines(personal):
    create(personal, "Editor", "Edits books.", tags=["work"])
    create(personal, "The editor", "Lives by the sea.", tags=["friend"])
    personal.library.wiki.set("editor", {"phone": "1"})
    personal.library.wiki.set("the-editor", {"phone": "2", "city": "Bari"})
    personal.write(
        "wiki/people/the-editor.md", personal.read("wiki/people/the-editor.md") + "\nPS.\n"
    )
    create(personal, "Book", "By [[the-editor|her]].", "projects")
    personal.run("wiki", "merge", "the-editor", "editor")
    page = personal.library.pages.read("editor")
    assert page.truth == "Edits books.\n\n## The editor\n\n- phone: 2\n\nPS.\n\nLives by the sea."
    assert page.tags == ["work", "friend"] and "city: Bari" in page.text
    for summary in ("page: Editor", "page: The editor", "Merged the-editor"):
        assert summary in page.text
    assert personal.library.pages.read("book").truth == "By [[editor|her]]."
    assert "the-editor" not in personal.read("wiki/people/index.md")
    assert personal.status == []


def test_a_plain_page_that_takes_in_a_timeline_gains_the_sections(personal):
    personal.commit({"wiki/people/editor.md": "# Editor\n\nEdits books.\n"})
    create(personal, "Reader", "Reads books.")
    personal.library.wiki.merge("reader", "editor")
    page = personal.library.pages.read("editor")
    assert page.truth == "# Editor\n\nEdits books.\n\n## Reader\n\nReads books."
    assert "Created this page: Reader" in page.text


def test_merging_projects_joins_their_diaries(personal):
    for title in ("Kitchen", "Galley"):
        create(personal, title, kind="projects")
    personal.library.diary.add("Paint", project="galley")
    personal.library.wiki.merge("galley", "kitchen")
    assert [entry.project for entry in personal.library.diary.list()] == ["kitchen"]


def test_links_to_folders_and_out_of_the_repository_follow_a_rename(personal):
    personal.commit(
        {
            "wiki/projects/shed/index.md": "[p](photos/) [up](../../../../sibling/a.txt)\n",
            "wiki/projects/shed/photos/a.png": "x",
            "wiki/people/joiner.md": "[s](../projects/shed/) [p](../projects/shed/photos/) "
            "[o](../../../x)\n",
        }
    )
    personal.run("rename-page", "shed", "barn")
    personal.run("wiki", "promote", "joiner")
    assert (
        personal.read("wiki/projects/barn/index.md")
        == "[p](photos/) [up](../../../../sibling/a.txt)\n"
    )
    assert personal.read("wiki/people/joiner/index.md") == (
        "[s](../../projects/barn) [p](../../projects/barn/photos) [o](../../../../x)\n"
    )


def test_a_kind_is_described_by_its_prose_and_never_by_its_list(personal):
    personal.commit({"wiki/tools/saw.md": "It cuts.\n"})
    personal.library.pages.reindex()
    described = [kind.description for kind in personal.library.wiki.kinds()]
    assert described == ["Our people.", "Our projects.", ""]


def test_a_merge_never_commits_the_text_of_an_ignored_file(personal):
    personal.commit({".gitignore": "private.md\n", "wiki/people/editor.md": "Edits.\n"})
    personal.write("wiki/people/private.md", "For my eyes.\n")
    before = personal.state()
    assert "git ignores" in personal.run("wiki", "merge", "private", "editor", status=1).err
    assert personal.state() == before
    assert personal.read("wiki/people/private.md") == "For my eyes.\n"


def test_a_current_page_is_not_merged_into_an_archived_one(personal):
    old = "---\nstatus: archived\n---\nOld.\n"
    personal.commit({"wiki/people/old.md": old, "wiki/people/current.md": "Current.\n"})
    assert "is archived" in personal.run("wiki", "merge", "current", "old", status=1).err
    personal.run("wiki", "merge", "old", "current")


def test_merged_footnotes_and_references_still_lead_to_their_own_definitions(personal):
    same = "[home]: https://example.invalid/"
    target = f"A[^1].\n\n[^1]: First.\n[doc]: https://example.invalid/a\n{same}"
    source = (
        "B[^1][^2], [it][Doc], [doc], [doc][], [home], [doc](https://example.invalid), `[^1]`.\n\n"
        f"[^1]: Second.\n[^2]: Third.\n[doc]: https://example.invalid/b\n{same}"
    )
    personal.commit({"wiki/people/a.md": target, "wiki/people/b.md": source})
    personal.library.wiki.merge("b", "a")
    assert personal.read("wiki/people/a.md") == (
        f"{target}\n\n## b\n\nB[^1-2][^2], [it][doc-2], [doc][doc-2], [doc][doc-2], [home], "
        "[doc](https://example.invalid), `[^1]`.\n\n"
        f"[^1-2]: Second.\n[^2]: Third.\n[doc-2]: https://example.invalid/b\n{same}\n"
    )


def test_moving_a_project_to_another_kind_says_how_to_keep_it_one(personal):
    personal.commit({"wiki/projects/shed/index.md": "A shed.\n"})
    assert "people/shed type=project" in personal.run("wiki", "move", "shed", "people").err
    personal.run("wiki", "set", "people/shed", "type=project")
    assert [project.id for project in personal.library.diary.projects()] == ["shed"]


@pytest.mark.parametrize("pair", ["status=archvied", "created_at=soon", "due=2026-02-30"])
def test_a_field_that_the_program_reads_takes_no_nonsense(personal, pair, prepared):
    prepared(personal, add_editor)
    before = personal.state()
    personal.run("wiki", "set", "editor", pair, status=2)
    assert personal.state() == before


def test_days_and_statuses_are_stored_in_one_spelling(personal, prepared):
    prepared(personal, add_editor)
    personal.run("wiki", "set", "editor", "status=Done", "date=friday", "due=friday")
    header = set(personal.read("wiki/people/editor.md").replace('"', "").splitlines())
    assert {"status: done", "date: 2026-06-19", "due: 2026-06-26"} <= header


def test_a_kind_may_have_statuses_of_its_own(personal):
    personal.commit({"wiki/people/tiler.md": "---\nstatus: retired\n---\n"})
    create(personal, "Editor")
    personal.run("wiki", "set", "editor", "status=retired")
    personal.run("wiki", "set", "editor", "status=customer", status=2)
    personal.library.wiki.add_kind("people", "People.", fields=["status"])
    personal.run("wiki", "set", "editor", "status=customer")
    assert personal.library.pages.read("editor").status == "customer"


def test_a_project_brains_page_has_only_the_three_statuses(brain):
    brain.create_page("queue")
    refused = brain.run("wiki", "set", "queue", "status=done", status=2)
    assert "use one of: active, draft, archived\n" in refused.err
