import pytest

from tests.support.clutter import EVERYTHING, PLANTED, note, prose, task


def found(box, files, category=None):
    box.commit(files)
    return [(issue.check, issue.path) for issue in box.library.semantic.scan(category)]


def test_one_planted_case_of_each_category_is_found_worst_first(tidy):
    assert tidy.run("doctor", "semantic").out == "doctor semantic: OK (no findings)\n"
    tidy.commit(EVERYTHING)
    before = tidy.state()
    findings = tidy.run("doctor", "semantic", "--json").json["findings"]
    assert [finding["check"] for finding in findings] == list(PLANTED)
    for finding in findings:
        [path] = PLANTED[finding["check"]]
        assert any(path.startswith(place) for place in (finding["path"], *finding["related"]))
        assert 3 <= len(finding["actions"]) <= 5 and finding["actions"][-1]["verb"] == "skip"
    assert "9 findings: 1 duplicate, 1 misplaced" in tidy.run("doctor", "semantic").out
    assert tidy.state() == before


def topic(name):
    return f"# {name}\n\n{prose(name, 120)}\n\n"


CASES = {
    "duplicate": [
        {
            "wiki/projects/a.md": note("A", prose(1, 90)),
            "wiki/people/b.md": note("A and B", prose(1, 95)),
        },
        {"wiki/people/a.md": note("A", email="e@x"), "wiki/people/b.md": note("B", email="E@x")},
        {"wiki/projects/a.md": note("A"), "wiki/projects/a-old.md": note("A", prose("old"))},
        {"wiki/projects/acme.md": note("Acme"), "wiki/projects/acme-inc.md": note("Acme Inc.")},
    ],
    "misplaced": [
        {"thoughts.md": "Some.\n"},
        {"wiki/loose.md": "Some.\n"},
        {"storage/kitchen/brief.md": "Some.\n"},
        {"wiki/projects/shed/README.md": "Some.\n"},
        {"wiki/projects/2026-03-01-meeting.md": "Some.\n"},
        {"wiki/projects/tiler.md": note("Tiler", email="e@x", phone="1")},
        {"diary/2025/2026-01-01-party.md": "Some.\n"},
        {"diary/2026/tiler.md": note("Tiler", type="person")},
    ],
    "stale": [
        {"wiki/projects/old.md": note("Old", status="active", updated="2024-01-01")},
        {"diary/2026/2026-06-18-a.md": task("Pay"), "diary/2026/2026-06-19-b.md": task("Pay", "x")},
        {
            "todo/2026-06-01-a.md": note("Pay", status="open"),
            "diary/2026/2026-06-19-b.md": task("Pay", "x"),
        },
        {"todo/a.md": note("Pay", "- [x] Pay", status="open")},
        {
            "wiki/projects/kitchen.md": note("K", status="done"),
            "diary/2026/2026-07-01-a.md": task("A"),
        },
    ],
    "rogue": [{"dump.csv": "a,b\n"}],
    "merge": [{"wiki/projects/a/index.md": note("A"), "wiki/projects/a/plan.md": note("Plan")}],
    "stub": [{"wiki/people/a.md": ""}],
    "bloat": [{"wiki/people/a.md": topic("one") + topic("two") + topic("three")}],
    "naming": [
        {"wiki/people/untitled-2.md": note("Tiler")},
        {"wiki/projects/Big Plans/index.md": note("Plans")},
        {"diary/2026/2026_6_1 Party.md": "Some.\n"},
        {"diary/2026/party.md": note("Party", date="2026-06-01")},
    ],
}


@pytest.mark.parametrize(
    ("category", "files"), [(name, files) for name, cases in CASES.items() for files in cases]
)
def test_each_rule_finds_its_case_and_the_recommended_action_settles_it(tidy, category, files):
    assert len(found(tidy, files, category)) == 1
    answer = prose("more") if category == "stub" else None
    assert tidy.library.semantic.fix(category, answer=answer, merge=True).steps[0].error is None
    assert tidy.library.semantic.scan(category) == []
    assert tidy.status == []


def test_what_only_looks_like_clutter_raises_nothing(tidy):
    tied, template = {"project": "kitchen"}, prose("template", 80)
    files = {
        ".gitignore": "cache/\nprivate.md\n",
        "cache/x.bin": "x",
        "wiki/people/private.md": "",
        "README.md": "Mine.\n",
        "LICENSE": "Mine.\n",
        "package.json": "{}\n",
        "pyproject.toml": "",
        "requirements-dev.txt": "",
        "storage/site/post.md": note("Post", type="post"),
        "inbox/x.md": "x\n",
        "storage/manual.md": "A manual.\n",
        "boot/local.yaml": "plugs: {photos: s3}\n",
        "photos/a.png": "x",
        "wiki/people/kitchen.md": note("Kitchen", **tied),
        "wiki/people/twin-a.md": note("Twin", prose("a"), email="a@x", **tied),
        "wiki/people/twin-b.md": note("Twin", prose("b"), email="b@x", **tied),
        "wiki/people/chinese.md": note(
            "中文", "这是一段完整的说明文字它没有空格但是内容已经足够多了", **tied
        ),
        "wiki/people/portrait.md": note("Portrait", "![](https://example.invalid/a.png)", **tied),
        "wiki/people/hub.md": note("Hub", "- [[twin-a]]\n- [[twin-b]]"),
        "wiki/people/gone.md": note("Gone", "", status="archived"),
        "wiki/people/RFC-9110.md": note("RFC", **tied),
        "wiki/notes/index.md": "Notes.\n",
        "wiki/people/jotting.md": note("Jotting", type="note", **tied),
        "wiki/people/one.md": note("One", tags="[choir]"),
        "wiki/people/two.md": note("Two", tags="[choir]"),
        "wiki/projects/promoted/index.md": note("Promoted"),
        "wiki/projects/busy.md": note("Busy", updated="2020-01-01"),
        "diary/2026/2026-06-01-busy.md": note("Worked", project="busy"),
        "diary/2026/2026-05-20-rent.md": task("Rent", "x"),
        "diary/2026/2026-06-20-rent.md": task("Rent"),
    }
    files |= {f"wiki/projects/week-{n}.md": note(f"Week {n}", template) for n in range(3)}
    assert found(tidy, files) == []


@pytest.mark.parametrize(
    ("category", "files"),
    [
        ("duplicate", {"a": note("CSV to JSON"), "b": note("JSON to CSV")}),
        ("duplicate", {"c": note("C"), "cpp": note("C++"), "csharp": note("C#")}),
        ("duplicate", {"postgres": note("Postgres"), "postgres-backup": note("Postgres backup")}),
        ("duplicate", {"founder": note("Founder"), "co-founder": note("Co-founder")}),
        ("duplicate", {f"mars-{what}": note("Mars", prose(what)) for what in ("god", "planet")}),
        ("duplicate", {name: note(name, email="info@example.invalid") for name in "ab"}),
        ("duplicate", {name: note(name, email="unknown", chat="x@y") for name in "ab"}),
        ("misplaced", {name: note(name, type="person") for name in ("aunt", "uncle")}),
    ],
)
def test_neighbours_in_a_kind_that_only_look_wrong(tidy, category, files):
    assert found(tidy, {f"wiki/own/{id}.md": text for id, text in files.items()}, category) == []


def test_an_older_diary_without_year_folders_is_left_alone_but_a_wrong_year_is_not(tidy):
    days = [f"2026-01-0{n}-party.md" for n in (1, 2, 3)]
    assert found(tidy, {f"diary/{name}": "Some.\n" for name in days}) == []
    assert len(found(tidy, {f"diary/2025/{name}": "Some.\n" for name in days})) == 3


def test_a_name_that_is_one_word_is_not_cut_at_its_capitals(tidy):
    tidy.commit({"wiki/own/GitHub.md": note("GitHub"), "wiki/own/toolShed.md": note("Shed")})
    issues = tidy.library.semantic.scan("naming")
    assert [issue.actions[0].to for issue in issues] == ["github", "tool-shed"]


def test_an_untracked_file_in_storage_is_never_offered_for_merging(tidy):
    tidy.write("storage/kitchen/quote.md", "Some.\n")
    [issue] = tidy.library.semantic.scan("misplaced")
    assert "merge" not in [action.verb for action in issue.actions]


def test_in_a_project_brain_any_tag_makes_a_page_findable(brain):
    brain.create_page("tagged", prose(1), "--tags", "queue")
    brain.create_page("bare", prose(2))
    assert [issue.path for issue in brain.library.semantic.scan()] == ["brain/pages/bare.md"]


def test_a_hand_edit_keeps_a_project_alive(tidy):
    path = "wiki/projects/old.md"
    assert found(tidy, {path: note("Old", created="2020-01-01")}) == [("stale", path)]
    assert found(tidy, {path: note("Old", prose("news"), created="2020-01-01")}) == []


def test_a_forgotten_task_is_raised_and_its_project_is_not(tidy):
    path = "diary/2025/2025-01-01-a.md"
    assert found(tidy, {path: task("A")}) == [("stale", path)]


def test_many_copies_are_not_taken_for_a_template(tidy):
    copies = {f"wiki/projects/{name}/brief.md": note("Brief") for name in "abcdefghijk"}
    assert len(found(tidy, copies, "duplicate")) == 10


def test_a_project_brain_is_judged_and_its_code_is_not(brain):
    brain.create_page("queue", prose(1), "--covers", "src/*")
    assert found(brain, {"Notes_Here.md": "x\n", "brain/old/x.txt": "x"}) == [
        ("rogue", "brain/old")
    ]


def test_comments_and_the_lines_of_a_template_make_no_duplicates(tidy):
    texts = {name: f"{prose(name, 5)}\n\n%% {prose(1, 90)} %%" for name in "ab"}
    texts |= {name: f"{prose(name, 5)}\n\n{prose(2, 90)}" for name in "cdef"}
    files = {f"wiki/own/{name}.md": note(name, text) for name, text in texts.items()}
    assert found(tidy, files, "duplicate") == []


def test_a_style_that_many_names_share_is_the_owners(tidy):
    files = {f"wiki/Own Things/Thing {name}.md": note(name) for name in "ABCDEFGHIJ"}
    assert found(tidy, files | {"wiki/people/Untitled.md": ""}, "naming") == [
        ("naming", "wiki/people/Untitled.md")
    ]
    assert "and 6 more; --only orphan lists them" in tidy.run("doctor", "semantic").out


def test_a_proposed_name_is_the_id_that_create_page_would_give(tidy):
    tidy.commit({"wiki/own/untitled.md": note("Aux")})
    assert tidy.library.semantic.scan("naming")[0].actions[0].to == "aux-page"
