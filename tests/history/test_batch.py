import json

import pytest

from tests.support.teams import assert_sound, page_of, summaries


def lines(*operations):
    return "".join(f"{json.dumps(operation)}\n" for operation in operations)


def create(id, truth="So.", category="concept"):
    return {"op": "create-page", "id": id, "title": id, "category": category, "truth": truth}


def test_a_batch_is_one_commit_and_its_lines_see_each_other(shared):
    head = shared.head
    operations = lines(
        create("alpha", "See [[beta]]."),
        create("beta", "See [[alpha]]."),
        {"op": "update-truth", "id": "beta", "truth": "Still [[alpha]].", "summary": "Why"},
        {"op": "append-timeline", "id": "beta", "kind": "note", "summary": "Seen", "source": None},
        {"op": "set-tags", "id": "beta", "tags": ["a", "b"]},
        {"op": "rename-page", "old": "alpha", "new": "omega"},
        {"op": "archive-page", "id": "queue", "reversal-summary": "Gone"},
        {"op": "update-root", "slug": "stack", "text": "Python."},
    )
    shared.run("batch", stdin=operations)
    assert shared.git("rev-parse", "HEAD~") == head
    assert shared.git("log", "-1", "--format=%(trailers:key=Brain-Op,valueonly)") == "batch"
    assert (page_of(shared, "beta").truth, summaries(shared, "beta")) == (
        "Still [[omega]].",
        ["Why", "Seen"],
    )
    assert_sound(shared)


def test_the_diary_and_the_wiki_can_be_batched(personal):
    personal.library.history.batch(
        [
            {"op": "wiki add-kind", "kind": "tools", "description": "What we use"},
            create("lathe", category="tools"),
            create("shed", category="projects"),
            {"op": "diary add", "title": "Oil it", "project": "shed", "due": "tomorrow"},
            {"op": "diary-postpone", "id": "oil-it", "date": "2026-07-01"},
        ]
    )
    assert "diary/2026/2026-07-01-oil-it.md" in personal.changed()
    assert_sound(personal)


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        ("{oops", "not valid JSON"),
        ("[" * 100_000, "nests too deeply"),
        ("[]", "expected a JSON object"),
        ('{"id": "queue"}', 'no "op"'),
        ('{"op": "set-tag"}', "did you mean set-tags"),
        ('{"op": "set-tags", "id": "queue"}', "needs 'tags'"),
        ('{"op": "set-tags", "id": "queue", "tags": [], "view": 1}', "takes no 'view'"),
        ('{"op": "set-tags", "id": ["queue"], "tags": []}', "must be a string"),
        ('{"op": "set-tags", "id": "queue", "tags": [true]}', "must be a list of strings"),
        ('{"op": "set-tags", "id": "queue", "tags": "\\ud800"}', "surrogate"),
        ('{"op": "set-tags", "id": "gone", "tags": []}', "no page 'gone'"),
        (json.dumps(create("alpha")), "already exists"),
        (json.dumps(create("beta", "See [[nowhere]].")), "broken link"),
    ],
    ids=lambda value: value[:20],
)
def test_a_failing_line_is_named_and_nothing_is_written(shared, bad, said):
    before = shared.state()
    refused = shared.run("batch", stdin=f"{lines(create('alpha'))}\n{bad}\n", status=1).err
    assert "line 3" in refused and said in refused
    assert shared.state() == before


def test_input_as_people_save_it_and_numbers_as_they_typed_them(shared):
    text = '\ufeff{"Op": "append_timeline", "id": "queue", "kind": "Note", "summary": 1.10}\r\n\r\n'
    shared.run("batch", "-m", "Import notes", stdin=text)
    assert summaries(shared) == ["1.10"]
    assert shared.git("log", "-1", "--format=%s") == "brain: Import notes"


def test_a_batch_that_changes_nothing_makes_no_commit(shared):
    same = lines({"op": "set-tags", "id": "queue", "tags": "jobs, old"})
    assert shared.run("batch", "--json", stdin=same).json["commit"] is None


def test_an_array_is_told_from_lines(shared):
    assert "JSON array" in shared.run("batch", stdin=json.dumps([create("a")]), status=1).err


def test_too_long_a_batch_is_refused(shared):
    assert "10,000" in shared.run("batch", stdin=lines(create("a")) * 10_001, status=2).err


def test_a_line_sees_the_renames_before_it(shared):
    renames = [{"op": "rename-page", "old": old, "new": new} for old, new in ("ab", "bc", "ca")]
    shared.run("batch", stdin=lines(create("a"), create("z", "See [[a]]."), *renames, create("b")))
    assert page_of(shared, "z").truth == "See [[a]]."
    assert not (shared / "brain/pages/c.md").exists()
    assert_sound(shared)


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
@pytest.mark.parametrize("length", [1, 150])
def test_a_refused_secret_is_nowhere_in_the_repository(shared, length, flags):
    token = "ghp_" + "aB3dE6gH9jK2" * 3
    others = [create(f"page-{number}") for number in range(length - 1)]
    objects = shared.git("count-objects")
    operations = lines(create("leak", f"{token} [[queue]]"), *others)
    assert "line 1" in shared.run("batch", *flags, stdin=operations, status=1).err
    assert shared.git("count-objects") == objects
    files = [file for file in shared.path.rglob("*") if file.is_file()]
    assert [file for file in files if token.encode() in file.read_bytes()] == []
    assert [page["id"] for page in shared.run("list-pages", "--json").json] == ["queue"]


def test_a_long_batch_sees_its_first_lines_and_uncommitted_edits(personal):
    personal.create_page("editor", category="people")
    personal.replace("wiki/people/editor.md", "It holds.", "Edited by hand.")
    made = [create(f"person-{number}", category="people") for number in range(210)]
    notes = [
        {"op": "append-timeline", "id": id, "kind": "note", "summary": "Late"}
        for id in ("person-0", "editor")
    ]
    personal.run("batch", stdin=lines(*made, *notes))
    for id in ("person-0", "editor"):
        assert "summary: Late" in personal.read(f"wiki/people/{id}.md")
    assert "Edited by hand." in personal.read("wiki/people/editor.md")
    assert_sound(personal)
