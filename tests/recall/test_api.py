import pytest

from tests.support.sandbox import Sandbox

SET_UP = {"git-crypt": ["git-crypt", "init"], "lfs": ["git", "lfs", "install", "--local"]}


@pytest.mark.parametrize(
    ("hash_kind", "driver"),
    [
        ("sha256", None),
        pytest.param("sha1", "git-crypt", marks=pytest.mark.slow),
        pytest.param("sha256", "lfs", marks=pytest.mark.slow),
    ],
)
def test_every_question_is_answered_in_any_repository(tmp_path, clock, hash_kind, driver):
    brain = Sandbox.create(tmp_path / "repo", f"--object-format={hash_kind}")
    if driver:
        brain.process(*SET_UP[driver])
        brain.write(".gitattributes", f"brain/pages/* filter={driver}\nsrc/* filter={driver}\n")
    brain.commit({"src/app.py": "one\n", "brain/stack.md": "# Stack\n"})
    brain.create_page("store", "Postgres.")
    brain.create_page("queue", "Redis runs src/app.py, beside [[store]].", "--covers", "src")
    created = brain.head
    clock("2026-06-23T12:00:00+02:00")
    brain.run("update-truth", "--id", "queue", stdin="Kafka runs src/app.py, beside [[store]].")
    updated = brain.head
    assert ("Kafka" in brain.git("cat-file", "blob", "HEAD:brain/pages/queue.md")) == (not driver)
    recall = brain.library.recall

    assert recall.search("kafka")[0].id == "queue"
    assert "Kafka runs" in recall.context().text
    assert [link.id for link in recall.links("store").incoming] == ["queue"]
    assert [event.commit for event in recall.timeline("queue")] == [created, updated]
    assert [event.commit for event in recall.timeline()][-1] == updated
    [page] = recall.why("src/app.py")
    assert ([reason.way for reason in page.reasons], page.stale) == (["covers", "text"], False)

    assert "Redis runs" in brain.run("search", "redis", "--at", created).out
    assert "Redis runs" in brain.run("context", "--at", created).out
    past = brain.run("timeline", "queue", "--at", created, "--json").json
    assert [event["commit"] for event in past] == [created]

    changed = brain.commit({"src/app.py": "two\n"})
    assert [cause.commit for page in recall.stale() for cause in page.commits] == [changed]
    brain.write("src/app.py", "three\n")
    assert [page.id for page in recall.stale()] == ["queue"]
    recall.confirm("queue")
    brain.commit()
    assert recall.stale() == []
