import os
import tracemalloc

import pytest

from brain_git.git.repository import Repository
from brain_git.git.snapshot import WorkTree

PAGE = "brain/pages/queue.md"


def test_a_new_page_has_the_documented_form(brain):
    flags = ["--category", "Decision", "--tags", "jobs, storage", "--source", "design review"]
    brain.run("create-page", "--title", "Jobs: où?", *flags, "--truth", "-", stdin="In Postgres.\n")
    assert brain.read("brain/pages/jobs-ou.md") == (
        '---\nid: jobs-ou\ntitle: "Jobs: où?"\ncategory: decision\nstatus: active\n'
        'tags: [jobs, storage]\ncreated: "2026-06-22T12:00:00+02:00"\n'
        'updated: "2026-06-22T12:00:00+02:00"\n---\n\n<!-- compiled_truth -->\n\nIn Postgres.\n\n'
        "## Timeline\n\n- time: 2026-06-22T12:00:00+02:00\n  kind: decision\n"
        '  summary: "Created this page: Jobs: où?"\n  source: design review\n  affects: [jobs-ou]\n'
    )
    assert brain.status == []


def test_truth_entry_and_index_are_one_commit(queue):
    before = queue.head
    args = ["--id", "queue", "--summary", "One fewer service", "--source", "review", "--json"]
    done = queue.run("update-truth", *args, stdin="Postgres holds the jobs.\n").json
    assert (done["commit"], done["paths"]) == (queue.head, ["brain/index.md", PAGE])
    assert queue.git("rev-parse", "HEAD^") == before
    assert queue.changed() == ["brain/index.md", PAGE]
    assert "Postgres holds the jobs." in queue.read("brain/index.md")
    assert queue.git("log", "-1", "--format=%B").strip() == (
        "brain: update queue: One fewer service\n\n"
        "Brain-Op: update-truth\nBrain-Page: queue\nBrain-Source: review"
    )
    assert queue.run("read-page", "queue", "--truth").out == "Postgres holds the jobs.\n"


@pytest.mark.parametrize(
    "command",
    [
        ["update-truth", "--id", "queue", "--summary", "why"],
        ["append-timeline", "--id", "queue", "--kind", "note", "--summary", "seen"],
        ["archive-page", "--id", "queue", "--reversal-summary", "gone"],
        ["set-tags", "--id", "queue", "--tags", "a,b"],
        ["update-root", "stack"],
    ],
)
class TestEveryWriter:
    def test_a_repeat_changes_nothing(self, queue, clock, command):
        first = queue.run(*command, "--json", stdin="New.").json
        clock("2026-07-01T00:00:00+00:00")
        assert "nothing to change" in queue.run(*command, stdin="New.").out
        assert queue.head == first["commit"]

    def test_a_dry_run_shows_the_diff_and_changes_nothing(self, queue, command):
        before = queue.state()
        assert "\n+" in queue.run(*command, "--dry-run", stdin="New.").out
        assert queue.state() == before

    @pytest.mark.parametrize("by_setting", [True, False])
    def test_without_a_commit_only_files_change(self, queue, command, by_setting):
        before = queue.state()
        queue.git("config", "brain.commit", str(not by_setting))
        queue.run(*command, *([] if by_setting else ["--no-commit"]), stdin="New.")
        assert queue.state()[:2] == before[:2]
        assert queue.status


def test_expect_refuses_a_page_that_has_changed(queue):
    blob = queue.run("read-page", "queue", "--json").json["blob"]
    assert blob == queue.git("rev-parse", f"HEAD:{PAGE}")
    queue.run("update-truth", "--id", "queue", "--expect", blob, stdin="First.")
    late = queue.run("update-truth", "--id", "queue", "--expect", blob, stdin="Second.", status=1)
    assert "has changed since you read it" in late.err
    assert queue.library.pages.read("queue").truth == "First."


def test_a_mistyped_id_suggests_the_nearest(queue):
    assert "did you mean queue?" in queue.run("read-page", "qeueu", status=1).err


def test_listing_filters_and_counts_uncommitted_edits(queue):
    queue.create_page("cache", "Short.", "--tags", "Speed", "--status", "draft", category="concept")
    queue.replace(PAGE, "title: Queue", "title: Edited")
    assert queue.run("list-pages").out == (
        "cache\tCache\tconcept\tdraft\nqueue\tEdited\tdecision\tactive\n"
    )
    for flags in (["--tag", "speed"], ["--status", "draft"], ["--category", "concept"]):
        assert [row["id"] for row in queue.run("list-pages", "--json", *flags).json] == ["cache"]
        assert queue.run("list-pages", *flags).out == "cache\tCache\tconcept\tdraft\n"
    (queue / PAGE).unlink()
    assert [page.id for page in queue.library.pages.list()] == ["cache"]


def test_a_broken_header_is_named_and_hinders_no_other_page(queue):
    broken = "---\nid: bad\ntitle: Use when: x\n---\n\nText.\n"
    queue.commit({"brain/pages/bad.md": broken})
    listed = queue.run("list-pages")
    assert "brain/pages/bad.md:3: not valid YAML" in listed.err
    assert "queue\tQueue" in listed.out
    assert "bad.md:3" in queue.run("set-tags", "--id", "bad", "--tags", "x", status=1).err
    queue.run("set-tags", "--id", "queue", "--tags", "x")
    assert queue.read("brain/pages/bad.md") == broken


def test_titles_in_any_script_make_distinct_pages(brain):
    for title in ("召回", "検索", "Память", "हिन्दी"):
        brain.run("create-page", "--category", "concept", "--title", title)
    assert {page.id for page in brain.library.pages.list()} == {"召回", "検索", "память", "हिन्दी"}
    assert brain.library.pages.read("ПАМЯТЬ").title == "Память"


@pytest.mark.parametrize("name", ["../escape", "Two Words", "index", "stack", "a/b", ""])
def test_a_bad_id_is_wrong_usage(brain, name):
    before = brain.state()
    brain.run("create-page", "--id", name, "--category", "concept", "--title", "T", status=2)
    assert brain.state() == before


def test_a_page_is_never_overwritten_by_a_new_one(queue):
    again = queue.run("create-page", "--category", "concept", "--title", "Queue", status=1)
    assert "already exists" in again.err


def test_a_root_page_keeps_its_heading_and_its_own_fields(brain):
    brain.commit({"brain/stack.md": "---\nslug: stack\nowner: ops # ask first\n---\n\n# Old\n"})
    brain.run("update-root", "stack", stdin="# Mine\n\nPython.\n")
    text = brain.run("read-root", "stack").out
    assert "owner: ops # ask first\n" in text
    assert text.endswith("---\n\n# Tech stack\n\nPython.\n")
    assert "nothing to change" in brain.run("update-root", "stack", stdin=text).out


def test_a_page_over_the_limit_is_refused(queue):
    refused = queue.run("update-truth", "--id", "queue", stdin="x" * 10_000_001, status=1)
    assert "at most 10 MB" in refused.err


def test_an_id_over_the_limit_is_refused(queue):
    assert "at most 200 bytes" in queue.run("rename-page", "queue", "é" * 101, status=2).err


def test_json_over_the_limit_is_refused(queue):
    assert "over 100 MB" in queue.run("batch", stdin=b" " * 100_000_001, status=2).err


def test_a_huge_file_is_not_held_in_memory(queue):
    queue.write("brain/pages/film.mp4", "")
    os.truncate(queue / "brain/pages/film.mp4", 100_000_001)
    tracemalloc.start()
    try:
        entry = WorkTree(Repository(queue.path)).entry("brain/pages/film.mp4")
        assert entry.oid == queue.git("hash-object", "brain/pages/film.mp4")
        queue.run("lint-links")
        (queue / "brain/pages/film.mp4").rename(queue / "brain/pages/film.md")
        assert "film.md: a page may hold at most 10 MB" in queue.run("lint-links", status=1).err
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


def test_a_wiki_entity_is_filed_and_listed_under_its_kind(personal):
    personal.create_page("editor", "Edits the book.", category="people")
    index = personal.read("wiki/people/index.md")
    assert index.startswith("---\ntype: index\n---\n\n# people\n\nOur people.\n")
    assert "- [editor](editor.md)\n  — Editor | Edits the book." in index
    personal.create_page("editor", "A text editor.", category="projects")
    assert "people/editor or projects/editor" in personal.run("read-page", "editor", status=1).err
    assert personal.library.pages.read("projects/editor").truth == "A text editor."


def test_a_title_cannot_pass_for_a_marker(personal):
    title = "<!-- END git-brain index -->"
    personal.run("create-page", "--id", "odd", "--category", "people", "--title", title)
    personal.create_page("editor", category="people")
    personal.run("reindex", "--check")


def test_links_above_the_truth_and_below_the_timeline_count(queue):
    queue.create_page("other")
    queue.replace("brain/pages/other.md", "<!-- compiled", "Above [[queue]].\n\n<!-- compiled")
    queue.commit(
        {"brain/pages/other.md": queue.read("brain/pages/other.md") + "\nAlso [[queue]].\n"}
    )
    queue.run("rename-page", "queue", "jobs")
    assert queue.read("brain/pages/other.md").count("[[jobs]]") == 2


def test_an_id_from_a_title_is_never_a_windows_device(brain):
    for title in ("Aux", "COM1", "Console"):
        brain.library.pages.create(title=title, category="concept")
    ids = [page.id for page in brain.library.pages.list()]
    assert ids == ["aux-page", "com1-page", "console"]


def test_a_claim_to_replace_a_page_is_seen_however_it_comes_into_a_large_brain(brain):
    brain.create_page("redis", "It holds.")
    claim = "---\nsupersedes: redis\n---\n"
    harmless = "x" * len(claim)
    brain.commit({f"brain/pages/p{number}.md": harmless for number in range(60)})
    for file in brain.path.glob("brain/pages/*.md"):
        os.utime(file, (0, 0))

    def is_superseded():
        return "is superseded by" in brain.run("read-page", "redis").err

    assert not is_superseded()
    [listed] = brain.path.glob(".git/brain/grep-*")
    assert b"brain/pages/p7.md" in listed.read_bytes()
    for name in ("p7", "new"):
        brain.write(f"brain/pages/{name}.md", claim)
        assert is_superseded()
        brain.write(f"brain/pages/{name}.md", harmless)
        assert not is_superseded()
    brain.commit({"brain/pages/p8.md": claim})
    os.utime(brain.path / "brain/pages/p8.md", (0, 0))
    listed.write_bytes(b"damaged")
    assert is_superseded()
    assert b"brain/pages/p8.md" not in listed.read_bytes()
    assert is_superseded()


def test_reading_a_page_tells_of_a_successor_however_that_says_so(brain):
    brain.create_page("0001-redis", "Redis replaces the files.")
    record = "# Postgres\n\n{}\n\n## Status\n\nAccepted\n\n## Decision\n\nUse Postgres.\n"
    assert "superseded" not in brain.run("read-page", "0001-redis").err
    for claim in (
        "---\nSupercedes:\n  - 0001-redis\n---\nUse Postgres.\n",
        "---\r\nreplaces:\r\n  - ADR-1\r\n---\r\n" + record.format(""),
        record.format("**Replaces** [[0001-redis]]"),
        record.format("This decision obsoletes ADR-0001"),
        record.format("| Field | Value |\n|---|---|\n| Replaces | 1 |"),
    ):
        brain.write("brain/pages/0002-postgres.md", claim)
        assert "is superseded by 0002-postgres" in brain.run("read-page", "0001-redis").err, claim


def test_a_commit_message_from_a_file_with_a_bom_gives_the_same_page(brain):
    brain.commit({"a.py": "x = 1\n"}, '\ufeffRevert "Cache it"\n\nIt served old prices.')
    brain.run("create-page", "--from", "HEAD", "--id", "cache")
    assert 'title: "Taken back: Cache it"' in brain.read("brain/pages/cache.md")
