def test_without_a_brain_it_says_how_to_make_one(repo):
    assert "git brain init" in repo.run().out
    assert repo.run("--json").json["kind"] is None


def test_it_shows_pages_what_is_due_and_what_is_wrong(personal):
    personal.create_page("book", "See [[gone]].", "--no-verify", category="projects")
    personal.create_page("plan", "Soon.", "--status", "draft", category="projects")
    personal.run("diary", "add", "Send the proofs", "--project", "book", "--due", "today")
    personal.write("boot/user.md", "Edited.\n")
    personal.write("boot/local.yaml", "plugs: [unclosed\n")
    shown = personal.run("status").out
    for expected in ("2 (1 draft)", "boot/user.md", "Send the proofs", "broken link [[gone]]"):
        assert expected in shown
    assert "boot/local.yaml:1: fail: not valid YAML" in shown


def test_a_conflict_comes_before_all_else(brain):
    brain.create_page("a")
    brain.git("switch", "-qc", "side")
    brain.run("update-truth", "a", stdin="Theirs.")
    brain.git("switch", "-q", "main")
    brain.run("update-truth", "a", stdin="Ours.")
    brain.git("merge", "side", status=1)
    assert {finding["check"] for finding in brain.run("--json").json["findings"]} == {"conflicts"}
