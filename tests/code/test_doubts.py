"""When a stale page is likely wrong, and anchors that follow their code or only show a page."""

import pytest

from brain_git import Brain
from brain_git.code import strays

JOBS = """\
WORKERS = 2


def retry(job):
    # A card must not be charged again.
    for attempt in range(2):
        job.run(backoff=jitter(attempt), queue=redis)
"""
TRUTH = "A job is tried twice with `jitter`, on Redis, since a card may be charged."


@pytest.fixture
def jobs(brain, prepared):
    def add_pages(brain):
        brain.commit({"src/jobs.py": JOBS})
        brain.create_page("symbol", TRUTH, "--covers", "src/jobs.py::retry")
        brain.create_page("folder", TRUTH, "--covers", "src")

    return prepared(brain, add_pages)


def doubts(brain):
    return {page.id: page.doubts for page in brain.library.recall.stale()}


def test_a_file_with_none_of_its_old_code_is_as_good_as_gone(brain):
    brain.create_page("counting", "It counts aloud.", "--covers", "src/app.py")
    brain.write("src/app.py", "one\nfour\n")
    assert doubts(brain) == {"counting": []}
    brain.write("src/app.py", "four\n")
    assert doubts(brain) == {"counting": ["src/app.py has none of its old code left"]}


def test_a_page_is_doubted_only_when_its_words_leave_the_code(jobs):
    for old, new, word in [
        ("range(2)", "range(10)", "2"),
        ("jitter(attempt), queue=redis)", "1, queue=redis)  # No jitter.", "jitter"),
        ("redis", "postgres", "redis"),
    ]:
        jobs.write("src/jobs.py", JOBS.replace(old, new))
        assert doubts(jobs) == {
            "folder": [f"src no longer has `{word}`"],
            "symbol": [f"src/jobs.py::retry no longer has `{word}`"],
        }
    in_a_helper = JOBS.replace("jitter(", "wait(") + "\n\ndef wait(n):\n    return jitter(n)\n"
    reworded = JOBS.replace("A card must not be charged", "Never").replace("redis", "redis_pool")
    for harmless in (in_a_helper, reworded):
        jobs.write("src/jobs.py", harmless)
        assert doubts(jobs) == {"folder": [], "symbol": []}
    jobs.run("stale", "--check", status=1)


def test_a_page_is_held_to_the_uncommitted_code_that_it_was_written_for(jobs):
    draft = JOBS.replace("redis", "postgres")
    jobs.write("src/jobs.py", draft)
    jobs.run("update-truth", "--id", "symbol", stdin="Postgres has replaced Redis.")
    jobs.write("src/jobs.py", draft.replace("(2)", "(3)"))
    assert doubts(jobs)["symbol"] == []
    jobs.write("src/jobs.py", JOBS)
    assert doubts(jobs)["symbol"] == ["src/jobs.py::retry no longer has `postgres`"]


def test_a_list_that_a_truth_spells_out_must_keep_its_items(brain):
    brain.commit({"a.py": 'SAFE = ["GET", "HEAD"]\nALL = ["GET", "HEAD", "PUT"]\n'})
    brain.create_page("safe", "Only GET and HEAD are safe.", "--covers", "a.py")
    brain.replace("a.py", '"PUT"', '"POST"')
    assert doubts(brain) == {"safe": []}
    brain.replace("a.py", '"HEAD"]', '"HEAD", "TRACE"]')
    assert doubts(brain) == {"safe": ["a.py has changed the list GET, HEAD"]}


def test_the_likely_wrong_come_first(jobs):
    jobs.commit({"src/jobs.py": JOBS + "LIMIT = 1\n"})
    jobs.commit({"src/jobs.py": "import os\n", "src/notes.txt": "job 2 jitter redis"})
    assert list(doubts(jobs).items()) == [
        ("symbol", ["src/jobs.py::retry is gone"]),
        ("folder", []),
    ]


def test_anchors_follow_a_folder_from_disk_to_index_to_history(jobs):
    top = jobs.path
    (top / "src").rename(top / "lib")
    for step in (["status"], ["add", "-A"], ["commit", "-qm", "Move"], ["mv", "lib", "app"]):
        jobs.git(*step)
        assert doubts(jobs) == {}
    assert [page["id"] for page in jobs.run("why", "app/jobs.py", "--json").json] == [
        "symbol",
        "folder",
    ]
    jobs.commit({"app/jobs.py": JOBS.replace("range(2)", "range(3)")})
    assert doubts(jobs)["symbol"] == ["app/jobs.py::retry no longer has `2`"]
    for page in jobs.library.recall.stale(diff=True):
        assert [line for line in page.diff.splitlines() if line[:2] in ("- ", "+ ")] == [
            "-    for attempt in range(2):",
            "+    for attempt in range(3):",
        ]


def test_an_anchor_follows_a_symbol_that_is_moved_and_then_renamed(jobs):
    jobs.commit({"src/jobs.py": "from tasks import retry\n", "src/tasks.py": JOBS})
    assert doubts(jobs) == {"folder": []}
    top = jobs.path
    fields = [("symbol", '["src/jobs.py::retry"]'), ("folder", '["src"]')]
    assert strays.pages(top, fields, "src/tasks.py") == ["symbol"]
    jobs.commit({"src/tasks.py": JOBS.replace("retry", "try_again")})
    [page] = jobs.library.recall.stale("symbol")
    assert (page.doubts, page.moved) == ([], {"src/jobs.py::retry": "src/tasks.py::try_again"})
    jobs.run("confirm", "symbol")
    jobs.run("stale", "symbol", "--check")


def test_a_page_can_be_shown_for_files_without_depending_on_them(jobs):
    jobs.create_page("changelog", "Add 2 lines to the changelog.", "--covers", "show:./src/")
    jobs.commit({"src/jobs.py": "import os\n"})
    assert "changelog" in jobs.run("why", "src/jobs.py").out
    assert "changelog" not in str(jobs.run("stale"))


def test_an_anchor_is_read_from_the_folder_in_which_it_is_typed(jobs, monkeypatch):
    monkeypatch.chdir(jobs.path / "src")
    Brain().recall.confirm("symbol", covers=["jobs.py::retry", "show:../src", "src/jobs.py"])
    wanted = 'covers: ["src/jobs.py::retry", "show:src", src/jobs.py]'
    assert wanted in jobs.read("brain/pages/symbol.md")


def test_many_confirmations_all_count(jobs):
    jobs.commit({"src/jobs.py": JOBS.replace("(2)", "(3)")})
    [path] = jobs.library.recall.confirm("symbol").paths
    for number in range(25):
        jobs.write(f"{path.rpartition('-')[0]}-{number:08d}.yaml", f"time: '2020'\nn: {number}\n")
    for _ in range(2):
        jobs.run("stale", "symbol", "--check")
    jobs.write(path, "time: '2020'\n")
    jobs.run("stale", "symbol", "--check", status=1)
