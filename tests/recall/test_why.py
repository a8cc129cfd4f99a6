def why(brain, *args, **how):
    return [page["id"] for page in brain.run("why", "--json", *args, **how).json]


def test_covers_may_hold_braces_or_be_one_string(tied):
    tied.create_page("both", "Both.", "--covers", "src/{app.py,jobs/**}")
    assert "covers: [src/app.py, " in tied.read("brain/pages/both.md")
    tied.library.recall.confirm("queue", covers="src/app.py")
    tied.write("brain/pages/hand.md", "---\ncovers: src/{app,cli}.py, ../other\n---\nBy hand.\n")
    assert (why(tied, "src/app.py"), why(tied, "src/jobs")) == (["both", "hand", "queue"], ["both"])
    tied.run("confirm", "hand", "--covers", "src")
    assert "../other" not in tied.read("brain/pages/hand.md")
    assert "leaves the repository" in tied.run("confirm", "hand", "--covers", "../x", status=2).err
    assert "at most 1,000" in tied.run("confirm", "hand", "--covers", "{a,b}" * 40, status=2).err


def test_why_gives_covering_pages_then_those_that_name_the_file(tied):
    tied.create_page("all", "The source.", "--covers", "src")
    tied.create_page("prose", "The loop is in `queue.py`.")
    tied.create_page("near", "See lib/src/jobs/queue.py and src/jobs/queue.pyc.")
    tied.create_page("incident")
    entry = ["--kind", "evidence", "--summary", "It hung", "--affects", "src/jobs/queue.py"]
    tied.run("append-timeline", "--id", "incident", *entry)
    expected = ["queue", "all", "incident", "prose"]
    assert why(tied, "src/jobs/queue.py") == expected
    assert why(tied, "./queue.py:12", cwd="src/jobs") == expected
    assert why(tied, "src/jobs/queue.py#L3-L9", cwd="brain") == expected
    assert why(tied, tied / "src/jobs/queue.py") == expected
    assert why(tied, "src/jobs/")[:2] == why(tied, "src/jobs/planned.py") == ["queue", "all"]
    assert "an entry names src/jobs/queue.py: 2026-06-22 It hung" in tied.run("why", "src").out
    nothing = tied.run("why", "README")
    assert nothing.out == "(no page covers or names README)\n"
    assert "there is no README in the work tree" in nothing.err
    assert "outside the repository" in tied.run("why", "../elsewhere", status=2).err
    assert "--staged" in tied.run("why", status=2).err


def test_why_follows_renames_both_ways(tied):
    tied.git("mv", "src/jobs/queue.py", "src/tasks.py")
    assert why(tied, "src/tasks.py") == ["queue"]
    tied.commit()
    tied.git("mv", "src/tasks.py", "src/work [1].py")
    tied.commit()
    assert tied.run("why", "src/work [1].py").out.splitlines()[0] == "queue  Queue  [stale]"
    assert "no file is left" in tied.run("confirm", "queue", status=1).err
    tied.run("confirm", "queue", "--covers", "src/work [1].py", "--summary", " ")
    assert tied.library.recall.timeline("queue")[-1].summary == "Checked, and it still holds"
    assert (tied.library.recall.stale(), why(tied, "src/jobs/queue.py")) == ([], ["queue"])


def test_why_staged_names_pages_and_never_blocks(tied):
    tied.create_page("app", "Three lines.", "--covers", "src/app.py")
    assert why(tied, "--staged") == []
    tied.write("src/app.py", "not staged")
    tied.git("rm", "-q", "src/jobs/queue.py")
    [page] = tied.run("why", "--staged", "--json").json
    assert (page["id"], page["files"], page["stale"]) == ("queue", ["src/jobs/queue.py"], True)


def test_a_brain_that_is_kept_open_sees_changed_code(tied):
    recall = tied.library.recall
    recall.search("jobs")
    assert [page.stale for page in recall.why("src/jobs")] == [False]
    (tied.path / "src/jobs/queue.py").unlink()
    assert [page.stale for page in recall.why("src/jobs/queue.py")] == [True]


def test_a_bare_name_or_a_mistyped_path_is_told_what_to_ask(repo):
    code = "package a\nfunc checkOrigin() {}\nfunc (c *Conn) Close() {}\n"
    repo.commit({"net/server.go": code, "net/use.go": "package a\nvar x = checkOrigin()\n"})
    for typed, meant in {
        "checkOrigin": "net/server.go::checkOrigin",
        "Conn.Close": "net/server.go::Conn.Close",
        "server.go": "net/server.go",
        "net/sevrer.go": "net/server.go",
    }.items():
        assert f"did you mean {meant}?" in repo.run("why", typed).err
    assert "name a function as PATH::Name" in repo.run("why", "zzz").err
    repo.git("rm", "-q", "net/use.go")
    assert repo.run("why", "net/use.go").err.endswith("in the work tree\n")
