import pytest

from tests.support.clutter import EVERYTHING, PLANTED, note, prose

PAINTER = "wiki/people/painter.md"
ANSWERS = {"enrich": prose("news"), "tag": "a", "link": "kitchen", "postpone": "friday"}
ANSWERS |= {"move": "people", "rename": "other-name", "rewrite": "Short."}


def semantic(box, *args, **how):
    return box.run("doctor", "semantic", *args, **how)


@pytest.mark.slow
@pytest.mark.parametrize("category", PLANTED)
def test_every_offered_action_is_one_commit_that_undo_takes_back(tidy, category):
    tidy.commit(PLANTED[category])
    tidy.library.pages.reindex()
    [issue] = tidy.library.semantic.scan(category)
    files = tidy.state()[2]
    for action in issue.actions:
        head = tidy.head
        answered = action._replace(to=ANSWERS[action.verb], asks=None) if action.asks else action
        tidy.library.semantic.apply(issue, answered)
        assert (tidy.git("rev-parse", "HEAD^"), tidy.status) == (head, [])
        assert tidy.library.checks.links().findings == []
        assert tidy.library.checks.index().ok
        tidy.run("undo")
        assert tidy.state()[2] == files


def test_deleting_needs_consent_and_turns_links_into_words(tidy):
    links = "[[painter]], [[painter#a|him]], [the *one*](painter.md 'T') and `[[painter]]`."
    tidy.commit(PLANTED["stub"])
    tidy.create_page("friend", f"{links} {prose(1)}", category="people")
    args = ["--fix", "stub", "--action", "delete"]
    assert "--yes" in semantic(tidy, *args, status=1).err
    semantic(tidy, *args, "--yes")
    assert not (tidy / PAINTER).exists()
    truth = tidy.library.pages.read("friend").truth
    assert truth.startswith("painter, him, the *one* and `[[painter]]`.")


def test_deleting_archives_a_page_that_has_a_timeline(tidy):
    tidy.create_page("painter", "TODO", category="people")
    semantic(tidy, "--fix", "stub", "--action", "delete", "--yes")
    assert tidy.library.pages.read("painter").status == "archived"
    assert tidy.library.semantic.scan() == []


def test_what_git_does_not_hold_is_never_deleted(tidy):
    tidy.write("scraps/only-copy.txt", "precious")
    run = semantic(tidy, "--fix", "rogue", "--action", "delete", "--yes", status=1)
    assert "could not bring it back" in run.err
    assert tidy.read("scraps/only-copy.txt") == "precious"


def test_a_skip_holds_in_every_clone_until_the_file_changes(tidy, tmp_path):
    tidy.commit(PLANTED["stub"])
    semantic(tidy, "--fix", "stub", "--action", "skip")
    assert tidy.clone(tmp_path / "other").library.semantic.scan() == []
    assert PAINTER in semantic(tidy, "--skipped").out
    tidy.replace(PAINTER, "TODO", "Later")
    assert [issue.path for issue in tidy.library.semantic.scan()] == [PAINTER]


def test_an_agent_answers_for_one_finding(tidy):
    tidy.commit(PLANTED["stub"])
    failed = semantic(tidy, "--fix", "STUB", "--json", status=1).json
    assert (failed["ok"], failed["commit"]) == (False, None)
    args = ["--fix", "stub", "--path", PAINTER, "--text", "-", "--json"]
    done = semantic(tidy, *args, stdin=prose("p")).json
    assert done["commit"] == tidy.head and PAINTER in done["paths"]
    assert tidy.read(PAINTER).endswith(f"TODO\n\n{prose('p')}\n")


def test_an_orphan_is_linked_from_the_project_that_mentions_it(tidy):
    entry = note("Visit", "The old neighbour came by.", project="kitchen")
    tidy.commit(PLANTED["orphan"] | {"diary/2026/2026-06-01-visit.md": entry})
    semantic(tidy, "--fix", "orphan")
    assert tidy.read("wiki/projects/kitchen.md").endswith("See also [[old-neighbour]].\n")


def test_splitting_loses_no_word_and_keeps_headings_and_footnotes(tidy):
    tidy.commit(PLANTED["bloat"])
    semantic(tidy, "--fix", "bloat")
    assert tidy.library.pages.read("house").truth == (
        "Intro.\n\n## Roof\n\nSee [house-roof](house-roof.md).\n\n"
        "## Cellar\n\nSee [house-cellar](house-cellar.md)."
    )
    roof = tidy.read("wiki/projects/house/house-roof.md")
    assert roof.endswith(f"{prose(1, 1600)}[^1]\n\n[^1]: Slate.\n")
    assert prose(2, 1600) in tidy.read("wiki/projects/house/house-cellar.md")


def test_a_project_brains_page_is_split_into_pages(brain):
    brain.create_page("big", f"## A\n\n{prose(1, 1600)}\n\n## B\n\n{prose(2, 1600)}")
    semantic(brain, "--fix", "bloat")
    assert brain.library.pages.read("big-b").truth == prose(2, 1600)


def test_one_refusal_does_not_stop_the_rest_and_is_not_called_success(tidy):
    names = ("A_b", "a-b", "C_d")
    tidy.commit({f"wiki/projects/{name}.md": note(name) for name in names})
    run = semantic(tidy, "--fix", "naming", status=1)
    assert "a-b.md already exists" in run.err and "1 renamed, 1 not done" in run.out
    assert (tidy / "wiki/projects/c-d.md").exists()


@pytest.mark.parametrize("to", ["wiki/x.md", "../x.md", ".git/x.md", "wiki/people/x", "nokind"])
def test_a_move_to_no_proper_place_is_refused(tidy, to):
    tidy.commit(PLANTED["misplaced"])
    before = tidy.state()
    semantic(tidy, "--fix", "misplaced", "--to", to, status=1)
    assert tidy.state() == before


def test_a_dry_run_changes_nothing(tidy):
    tidy.commit(EVERYTHING)
    before = tidy.state()
    assert "+++ b/wiki/people/tiler.md" in semantic(tidy, "--fix", "misplaced", "--dry-run").out
    assert tidy.state() == before


def test_one_text_is_never_written_into_several_pages(tidy):
    tidy.commit(PLANTED["stub"] | {"wiki/people/tiler.md": ""})
    before = tidy.state()
    assert "--path" in semantic(tidy, "--fix", "stub", "--text", "Paints.", status=2).err
    assert tidy.state() == before


def test_asking_for_a_list_never_fixes(tidy):
    tidy.commit(PLANTED["naming"])
    before = tidy.state()
    semantic(tidy, "--list", "--fix", "naming", status=2)
    assert tidy.state() == before


def test_deleting_also_frees_the_links_above_a_truth_and_below_a_timeline(tidy):
    tidy.commit(PLANTED["stub"])
    tidy.create_page("friend", prose(1), category="people")
    path, marker = "wiki/people/friend.md", "<!-- compiled_truth -->"
    text = tidy.read(path).replace(marker, f"Above [[painter]].\n\n{marker}")
    tidy.commit({path: f"{text}\n## More\n\nBelow [[painter]].\n"})
    semantic(tidy, "--fix", "stub", "--action", "delete", "--yes")
    assert "Above painter." in tidy.read(path) and "Below painter." in tidy.read(path)


@pytest.mark.parametrize(
    ("category", "path", "to"),
    [
        ("rogue", "export.csv", "storage/export.csv"),
        ("rogue", "scraps/idea.md", "wiki/scraps/idea.md"),
        ("misplaced", "scratch.md", "wiki/notes/scratch.md"),
    ],
)
def test_an_untracked_stray_is_moved_and_stays_out_of_git(tidy, category, path, to):
    tidy.write(path, "Not for sharing.\n")
    assert "not in git" in semantic(tidy, "--fix", category).err
    assert tidy.read(to) == "Not for sharing.\n" and not (tidy / path).exists()
    assert "Not for sharing" not in tidy.git("log", "-p")


def test_a_draft_loses_its_link_to_a_deleted_page_and_stays_out_of_git(tidy):
    tidy.commit(PLANTED["stub"])
    tidy.write("wiki/people/draft.md", "Ask [[painter]].\n")
    semantic(tidy, "--fix", "stub", "--path", PAINTER, "--action", "delete", "--yes")
    assert tidy.read("wiki/people/draft.md") == "Ask painter.\n"
    assert "Ask painter" not in tidy.git("log", "-p")


def test_a_dry_run_of_fixes_has_the_diff_and_subject_of_any_writer(tidy):
    tidy.commit(PLANTED["naming"])
    done = semantic(tidy, "--fix", "naming", "--dry-run", "--json").json
    assert "+++ b/wiki/projects/garden-shed.md" in done["diff"]
    assert done["subject"].startswith("brain: rename wiki/projects/Garden_Shed.md to ")


def test_a_merge_needs_a_yes_unless_one_page_is_wholly_inside_the_other(tidy):
    tidy.commit(
        PLANTED["duplicate"]
        | {
            "wiki/people/tiler.md": note("Tiler", f"{prose(1)}\n\nCall first."),
            "wiki/people/tiler-copy.md": note("Tiler", prose(1)),
            "wiki/people/roofer.md": note("Roofer", prose(2), phone="1"),
            "wiki/people/roofer-copy.md": note("Roofer", prose(2), phone="2"),
        }
    )
    run = semantic(tidy, "--fix", "duplicate", status=1)
    assert "1 merged, 2 not done" in run.out and "--yes" in run.err
    assert not (tidy / "wiki/people/tiler-copy.md").exists()
    args = ["--path", "wiki/people/roofer-copy.md", "--action", "merge"]
    semantic(tidy, "--fix", "duplicate", *args)
    semantic(tidy, "--fix", "duplicate", "--yes")
    assert tidy.library.semantic.scan("duplicate") == []


def test_a_rename_keeps_the_words_of_every_link_wherever_it_is(tidy):
    text = "The [[{0}{1}]], [[{0}#Door{2}]], [[{0}|it]], ![[{0}]].\n\na | b\n-|-\n[[{0}{3}]] | c\n"
    before = text.format("Garden_Shed", "", "", "")
    board = '{"nodes": [{"file": "wiki/projects/%s.md"}]}'
    loose = {"Home.md": before, "inbox/a.md": before, "wiki/people/friend.md": before}
    tidy.commit(PLANTED["naming"] | loose | {"Board.canvas": board % "Garden_Shed"})
    semantic(tidy, "--fix", "naming")
    after = text.format("garden-shed", "|Garden_Shed", "|Garden_Shed > Door", "\\|Garden_Shed")
    assert [tidy.read(path) for path in loose] == [after] * 3
    assert tidy.read("Board.canvas") == board % "garden-shed"


def test_an_emoji_leaves_nothing_behind_in_a_name(tidy):
    tidy.commit({"🗂️ hub.md": "Some.\n", "1️⃣ हिंदी.md": "Other.\n"})
    semantic(tidy, "--fix", "misplaced")
    assert (tidy / "wiki/notes/hub.md").exists() and (tidy / "wiki/notes/1-हिंदी.md").exists()


@pytest.mark.parametrize(
    ("category", "first", "second"), [("rogue", "ideas/", "tools/"), ("misplaced", "", "")]
)
def test_strays_that_link_to_each_other_are_all_brought_in(tidy, category, first, second):
    up = "../" if first else ""
    tidy.commit(
        {
            f"{first}one.md": f"[[two]] and [it]({up}{second}two.md)\n",
            f"{second}two.md": f"[[one]] and [it]({up}{first}one.md)\n",
        }
    )
    semantic(tidy, "--fix", category)
    assert tidy.library.checks.links().findings == []
    assert tidy.read(f"wiki/{first or 'notes/'}one.md") == f"[[two]] and [it]({up}{second}two.md)\n"
