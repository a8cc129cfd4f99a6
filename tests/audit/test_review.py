import pytest

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def topic(brain, prepared):
    def fill(brain):
        brain.commit({"a.py": "def f(): 1\ndef g(): 2\ndef h(): 3\n"})
        for name in "fgh":
            brain.create_page(name, "It holds.", "--covers", f"a.py::{name}")
        brain.create_page("queue", "Jobs are kept.\nRedis holds them.")
        brain.git("switch", "-qc", "topic")

    return prepared(brain, fill)


def test_what_a_branch_changes_in_each_form(topic):
    truth = "Jobs are kept.\n```\nPostgres holds them."
    topic.run("update-truth", "--id", "queue", "--summary", "Lost jobs", stdin=truth)
    topic.run("install", "git-brain")
    topic.commit({"a.py": "def f(): 10\ndef g(): 20\ndef h(): 3\n"})
    topic.run("confirm", "g", "--summary", "Read it", "--no-commit")
    topic.git("switch", "-q", "main")
    topic.create_page("later")
    topic.git("switch", "-q", "topic")
    lines = topic.run("review").out.splitlines()
    assert lines[:8] == [
        "queue  [changed]",
        "  why: Lost jobs",
        "    Jobs are kept.",
        "  - Redis holds them.",
        "  + ```",
        "  + Postgres holds them.",
        "g  [noted]",
        "  why: Read it",
    ]
    start = lines.index("f  [left stale]")
    assert lines[start + 1 : start + 3] == ["  changed: a.py::f", "  > It holds."]
    confirmed = lines[lines.index("g  [vouched for]") :]
    assert {"  > It holds.", "-def g(): 2", "+def g(): 20"} <= set(confirmed)
    assert "git-brain  [skill installed]" in lines
    found = topic.run("review", "main", "--json").json
    assert found["beliefs"][0]["new_truth"] == truth
    assert [(page["id"], page["stale"]) for page in found["covered"]] == [("f", True), ("g", False)]
    markdown = topic.run("review", "--markdown").out
    assert "````diff\n  Jobs are kept.\n- Redis holds them.\n+ ```\n" in markdown
    assert r"| f | a.py\:\:f | left stale |" in markdown
    assert "#### g\n\n```text\nIt holds.\n```\n\n```diff\n" in markdown
    assert "not a revision" in topic.run("review", "nowhere", status=None).err


def test_it_quotes_no_secret_and_nothing_that_was_redacted(topic):
    topic.run("redact", stdin="Redis")
    topic.run("update-truth", "--id", "f", "--no-verify", stdin=f"The key is {TOKEN}.")
    for flags in ([], ["--json"], ["--markdown"]):
        out = topic.run("review", *flags).out
        assert "The key is" in out
        assert "Redis" not in out
        assert TOKEN not in out


def test_a_page_with_a_rule_is_listed_only_if_it_is_likely_wrong(brain):
    brain.commit({"src/app.py": "TRIES = 3\n"})
    brain.create_page("rule", "It makes 3 tries.", "--covers", "src/*.py", "--forbid", "eval($$$)")
    brain.git("switch", "-qc", "topic")
    brain.commit({"src/app.py": "# Be brief.\nTRIES = 3\n"})
    assert brain.run("review", "--json").json["covered"] == []
    brain.commit({"src/app.py": "TRIES = 5\n"})
    assert "rule  [likely wrong]" in brain.run("review").out


def test_a_range_reviews_another_branch(topic):
    topic.run("update-truth", "--id", "f", stdin="Postgres holds them.")
    topic.commit({"a.py": "def f(): 7\ndef g(): 8\n"})
    expected, tip = topic.run("review", "main", "--json").json, topic.head
    assert expected["beliefs"]
    assert expected["covered"]
    topic.git("switch", "-q", "main")
    for typed in (f"main...{tip}", f"main..{tip}", f"...{tip}"):
        assert topic.run("review", typed, "--json").json == expected
    assert "--at" in topic.run("review", f"main..{tip}", "--at", "HEAD", status=2).err


def test_the_blank_root_pages_of_a_new_brain_are_not_listed(repo):
    repo.git("switch", "-qc", "topic")
    repo.run("init")
    repo.run("update-root", "stack", stdin="Python.")
    assert [belief["id"] for belief in repo.run("review", "--json").json["beliefs"]] == ["stack"]


@pytest.mark.parametrize("has_remote_head", [True, False])
def test_unpushed_work_on_main_is_not_the_branchs(topic, has_remote_head):
    topic.git("update-ref", "refs/remotes/origin/main", "main~1")
    if has_remote_head:
        topic.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    topic.run("update-truth", "--id", "queue", stdin="Postgres holds them.")

    def change():
        return [(b["id"], b["change"]) for b in topic.run("review", "--json").json["beliefs"]]

    assert change() == [("queue", "changed")]
    topic.git("switch", "-q", "main")
    assert change() == [("queue", "new")]
    assert "`git brain review HEAD...topic`" in topic.run("review", "topic").err
    assert "+ Postgres holds them." in topic.run("review", "HEAD...topic").out
    topic.git("update-ref", "refs/remotes/origin/main", "topic")
    topic.git("switch", "-qc", "next", "topic")
    assert change() == []
