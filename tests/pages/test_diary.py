"""The clock stands on Monday 2026-06-22."""

from datetime import date

import pytest

from brain_git.formats import markdown

TASK = "---\nproject: kitchen\ncreated_at: 2026-06-01\n---\n\n# Order tiles\n\n- [ ] Order tiles\n"


@pytest.fixture
def diary(personal, prepared):
    def add_project(personal):
        personal.library.pages.create(title="Kitchen", category="projects", truth="A new kitchen.")

    return prepared(personal, add_project)


def add(box, title, due=None, project="kitchen", **how):
    flags = ["--due", due] if due else []
    return box.run("diary", "add", title, "--project", project, *flags, **how)


def states(box):
    return {entry["id"]: entry["state"] for entry in box.run("diary", "list", "--json").json}


@pytest.fixture
def due_tomorrow(diary, prepared):
    prepared(diary, lambda diary: add(diary, "Order tiles", "tomorrow"))


@pytest.fixture
def due_on_friday(diary, prepared):
    prepared(diary, lambda diary: add(diary, "Order tiles", "friday"))


def test_a_note_is_born_closed_and_a_task_lives_on_its_due_day(diary):
    add(diary, "Met the plumber")
    add(diary, "Order tiles", "friday")
    assert diary.changed() == ["diary/2026/2026-06-26-order-tiles.md"]
    note, task = diary.run("diary", "list", "--json").json
    assert (note["path"], note["state"]) == ("diary/2026/2026-06-22-met-the-plumber.md", "done")
    assert task == {
        "id": "order-tiles",
        "path": "diary/2026/2026-06-26-order-tiles.md",
        "date": "2026-06-26",
        "project": "kitchen",
        "state": "coming",
        "postponed": 0,
        "title": "Order tiles",
        "created_at": "2026-06-22",
        "line": None,
    }


@pytest.mark.usefixtures("due_tomorrow")
def test_state_follows_the_clock_with_no_write(diary, clock):
    for day, state in (("23", "open"), ("24", "late")):
        clock(f"2026-06-{day}T00:30:00+02:00")
        assert states(diary) == {"order-tiles": state}


@pytest.mark.usefixtures("due_tomorrow")
def test_postponing_moves_the_file_across_years_and_extends_the_record(diary, clock):
    diary.run("diary", "postpone", "order-tiles", "+3d")
    clock("2026-06-25T09:30:00+02:00")
    diary.run("diary", "postpone", "order-tiles", "2027-01-04")
    text = diary.read("diary/2027/2027-01-04-order-tiles.md")
    assert "\nrescheduled: 20260622T1200-20260625,20260625T0930-20270104\n" in text
    assert 'created_at: "2026-06-22"' in text
    assert diary.git("ls-files", "diary") == "diary/2027/2027-01-04-order-tiles.md"
    assert diary.status == []


def test_done_ticks_real_boxes_and_lands_on_today(diary):
    body = "- [ ] Measure\n  1. [ ] Twice\n\n```\n- [ ] an example\n```\n"
    diary.library.diary.add("Order tiles", project="kitchen", due=date(2027, 2, 1), body=body)
    diary.run("diary", "done", "order-tiles")
    text = diary.read("diary/2026/2026-06-22-order-tiles.md")
    assert text.endswith("- [x] Measure\n  1. [x] Twice\n\n```\n- [ ] an example\n```\n")
    assert states(diary) == {"order-tiles": "done"}
    assert diary.run("diary", "done", "order-tiles", "--json").json["commit"] is None


def test_only_dropped_is_stored_and_a_closed_entry_stays_closed(diary):
    add(diary, "Order tiles", "+9d")
    diary.run("diary", "drop", "order-tiles")
    text = diary.read("diary/2026/2026-06-22-order-tiles.md")
    assert "\ndropped: true\n" in text and "- [ ] Order tiles" in text
    assert states(diary) == {"order-tiles": "dropped"}
    assert "was dropped" in diary.run("diary", "postpone", "order-tiles", "+1d", status=1).err


@pytest.mark.usefixtures("due_tomorrow")
def test_every_form_of_link_follows_a_move(diary):
    truth = "[[order-tiles]] [[{0}-order-tiles|it]] [x](../../diary/{1}/{0}-order-tiles.md#a)"
    diary.library.pages.update_truth("kitchen", truth.format("2026-06-23", 2026))
    diary.run("diary", "postpone", "order-tiles", "2027-01-04")
    assert diary.library.pages.read("kitchen").truth == truth.format("2027-01-04", 2027)
    diary.run("lint-links")


def test_a_move_never_lands_on_another_file(diary):
    add(diary, "Water plants")
    first = diary.read("diary/2026/2026-06-22-water-plants.md")
    add(diary, "Water plants", "friday")
    diary.library.pages.update_truth("kitchen", "See [[2026-06-26-water-plants]].")
    assert "water-plants-2.md" in diary.run("diary", "done", "water-plants").err
    assert diary.read("diary/2026/2026-06-22-water-plants.md") == first
    assert diary.library.pages.read("kitchen").truth == "See [[2026-06-22-water-plants-2]]."


def test_several_open_namesakes_are_listed_and_a_dated_name_picks_one(diary):
    add(diary, "Pay rent", "2026-07-01")
    add(diary, "Pay rent", "2026-08-01")
    error = diary.run("diary", "done", "pay-rent", status=1).err
    assert "2026-07-01-pay-rent.md or diary/2026/2026-08-01-pay-rent.md" in error
    diary.run("diary", "done", "2026-07-01-pay-rent")
    # A retry must not close August's.
    diary.run("diary", "done", "2026-07-01-pay-rent", status=1)
    assert [entry.state for entry in diary.library.diary.list()] == ["done", "coming"]


@pytest.mark.usefixtures("due_on_friday")
def test_a_retried_add_changes_nothing(diary):
    head = diary.head
    assert "already" in add(diary, "Order tiles", "friday").out
    assert diary.head == head


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["add", "X", "--project", "kitchn"], 1, "did you mean kitchen?"),
        (["add", "X", "--project", "kitchen", "--due", "03/04"], 2, "2026-03-04 or 2026-04-03"),
        (["add", " ", "--project", "kitchen"], 2, "title is empty"),
        (["postpone", "order-tiles", "yesterday"], 2, "in the past"),
        (["done", "order-tile"], 1, "did you mean order-tiles?"),
        (["list", "--state", "nope"], 2, "late, open, coming"),
    ],
)
@pytest.mark.usefixtures("due_on_friday")
def test_bad_input_is_explained_and_changes_nothing(diary, args, status, words):
    before = diary.state()
    assert words in diary.run("diary", *args, status=status).err
    assert diary.state() == before


@pytest.mark.parametrize("title", ["yes", "- x: [y]", "召回 计划", "!!!", "index"])
def test_any_title_reads_back(diary, title):
    diary.library.diary.add(title, project="kitchen", due="today")
    [entry] = diary.library.diary.agenda().today
    assert entry.title == title


def test_a_file_saved_on_windows_keeps_its_form(diary):
    diary.commit({"diary/2026/2026-06-10-tiles.md": "\ufeff" + TASK.replace("\n", "\r\n")})
    assert states(diary) == {"tiles": "late"}
    diary.run("diary", "postpone", "tiles", "friday")
    text = diary.read("diary/2026/2026-06-26-tiles.md")
    assert text.startswith("\ufeff---\r\n") and text.count("\n") == text.count("\r\n")


def test_an_entry_with_no_header_keeps_its_birth_when_it_moves(diary):
    diary.commit({"diary/2026/2026-06-10.md": "# Call the bank\n\n* [ ] Call\n"})
    diary.run("diary", "done", "2026-06-10")
    [entry] = diary.library.diary.list()
    assert (entry.id, entry.created_at) == ("call-the-bank", date(2026, 6, 10))


def test_a_file_that_is_no_entry_is_named(diary):
    diary.commit({"diary/2026/thoughts.md": "Hm.\n", "diary/2026/2026-06-01-x.md": b"\xff"})
    run = diary.run("agenda")
    assert "thoughts.md is left out" in run.err and "not UTF-8" in run.err


def test_the_agenda_sorts_by_urgency_and_points_out_avoidance(diary):
    diary.commit({"diary/2026/2026-06-10-tiles.md": TASK})
    add(diary, "Call the plumber", "today")
    add(diary, "Paint", "+1d")
    for days in (2, 3, 4):
        diary.library.diary.postpone("paint", f"+{days}d")
    assert diary.run("agenda").out == (
        "Late\n  Wed 2026-06-10  12 days late  kitchen  Order tiles  (tiles)\n\n"
        "Today\n  Mon 2026-06-22  today  kitchen  Call the plumber  (call-the-plumber)\n\n"
        "Coming\n  Fri 2026-06-26  in 4 days  kitchen  Paint  (paint, postponed 3 times)\n\n"
        "Keeps being postponed: do it, shrink it or drop it\n  paint  3 times since 2026-06-22\n"
    )
    assert diary.run("agenda", "--by-project").out.startswith("kitchen\n")
    assert diary.run("agenda", "--days", "1", "--json").json["coming"] == []


def test_a_project_is_seen_with_its_entities_and_its_diary(diary):
    for name in ("plumber", "tiler", "painter", "stranger"):
        truth = "Works on [[kitchen]]." if name == "tiler" else "Someone."
        diary.library.pages.create(title=name, category="people", truth=truth)
    diary.library.pages.update_truth("kitchen", "Ask [[plumber]].")
    diary.library.diary.add("Paint", project="Kitchen", due="friday", body="With [[painter]].")
    project = diary.run("project", "kitchen", "--json").json
    assert [entity["id"] for entity in project["entities"]] == ["painter", "plumber", "tiler"]
    assert [entry["id"] for entry in project["diary"]] == ["paint"]
    assert "1 open, next on 2026-06-26" in diary.run("project").out
    assert "Ask [[plumber]].\n\nEntities\n  people  painter" in diary.run("project", "kitchen").out


@pytest.mark.usefixtures("due_on_friday")
def test_renaming_a_project_takes_its_diary_along(diary):
    diary.run("rename-page", "kitchen", "galley")
    assert [entry.id for entry in diary.library.diary.list(project="galley")] == ["order-tiles"]


def test_a_project_brain_has_a_diary_too(brain):
    brain.create_page("launch", category="project")
    add(brain, "Write notes", "friday", project="launch")
    brain.run("diary", "done", "write-notes")
    assert brain.git("ls-files", "brain/diary") == "brain/diary/2026/2026-06-22-write-notes.md"


@pytest.mark.parametrize(
    ("text", "boxes"),
    [
        ("> - [ ] quoted", 1),
        ("- a\n    - [ ] nested", 1),
        ("text\n\n    - [ ] indented code", 0),
        ("<!--\n- [ ] hidden\n-->\n- [ ] shown", 1),
        ("- [ ](link.md) and [ ] mid-line", 0),
    ],
)
def test_what_counts_as_a_box(text, boxes):
    assert len(markdown.unticked(text)) == boxes


def test_a_retry_adds_nothing_when_a_namesake_took_the_name(diary):
    for body in ("First.", "Second.", "Second."):
        diary.library.diary.add("Call", project="kitchen", body=body)
    assert set(states(diary)) == {"call", "call-2"}


def test_a_note_with_an_unticked_box_is_said_to_stay_open(diary):
    run = diary.run("diary", "add", "Met", "--project", "kitchen", "--body", "- [ ] Call back")
    assert "stays open" in run.err and states(diary) == {"met": "open"}


def test_a_title_that_two_projects_share_picks_neither(diary):
    diary.commit({f"wiki/projects/{id}.md": "# Trip\n" for id in ("north", "south")})
    assert "north or south" in add(diary, "Pack", project="Trip", status=1).err


def test_a_comment_in_a_title_stays_out_of_the_name(diary):
    add(diary, "Call doc %%blood test%% soon <!-- or not -->")
    assert diary.changed() == ["diary/2026/2026-06-22-call-doc-soon.md"]
    assert "blood" not in diary.git("log", "-1", "--format=%B")
    diary.library.pages.create(title="Bath %%over budget", category="projects", truth="A bath.")
    assert "wiki/projects/bath.md" in diary.changed()
