import sqlite3
import threading

from tests.search.pages import found


def test_the_remembered_skills_follow_edits_by_hand(brain):
    file = ".claude/skills/cron/SKILL.md"
    assert found(brain, "quartz") == []
    brain.write(file, "---\ndescription: Quartz jobs\n---\n")
    assert found(brain, "quartz") == ["cron"]
    brain.write(file, "---\ndescription: Basalt jobs\n---\n")
    assert (found(brain, "quartz"), found(brain, "basalt")) == ([], ["cron"])
    (brain / file).unlink()
    assert found(brain, "basalt") == []


def test_results_are_current_after_any_change(brain):
    brain.create_page("one", "Alpha.")
    recall = brain.library.recall

    def ids(query):
        return [hit.id for hit in recall.search(query)]

    assert ids("alpha") == ["one"]
    brain.git("switch", "-qc", "side")
    assert ids("alpha") == ["one"]
    brain.replace("brain/pages/one.md", "Alpha", "Omega")
    assert (ids("alpha"), ids("omega")) == ([], ["one"])
    brain.write("brain/wiki/new/deep/two.md", "Gamma.")
    assert ids("gamma") == ["two"]
    brain.write("brain/wiki/new/deep/two.md", "Delta.")
    assert (ids("gamma"), ids("delta")) == ([], ["two"])
    for description in ("Sigma", "Kappa"):
        brain.write(".claude/skills/tool/SKILL.md", f"---\ndescription: {description}\n---\n")
        assert ids(description) == ["tool"]
    (brain / ".claude/skills/linked").symlink_to("../../src")
    for description in ("Theta", "Lambda"):
        brain.write("src/SKILL.md", f"---\ndescription: {description}\n---\n")
        assert ids(description) == ["linked"]
    brain.commit()
    brain.git("switch", "-q", "main")
    assert (ids("alpha"), ids("omega delta kappa")) == (["one"], [])
    assert brain.run("search", "omega", "--at", "side", "--json").json
    assert ids("omega") == []
    (brain / "brain/pages/one.md").unlink()
    assert ids("alpha") == []
    brain.write("docs/pages/three.md", "Alpha.")
    brain.write(".mindmux/preferences.json", '{"brainRoot": "docs"}')
    assert (ids("alpha"), found(brain, "alpha")) == ([], ["three"])


def test_a_write_leaves_the_index_alone_and_a_search_the_repository(brain):
    brain.create_page("one", "Alpha.")
    before = brain.state()
    assert found(brain, "alpha") == ["one"]
    assert brain.state() == before
    brain.create_page("two", "Alpha.")
    [file] = (brain / ".git/brain").glob("catalog-*.sqlite")
    connection = sqlite3.connect(file)
    assert connection.execute("SELECT id FROM documents").fetchall() == [("one",)]
    connection.close()


def test_worktrees_that_share_the_index_each_see_their_own(brain, tmp_path):
    brain.create_page("one", "Alpha.")
    brain.git("worktree", "add", "-q", tmp_path / "other")
    other = type(brain)(tmp_path / "other")
    (other / "brain/pages/one.md").rename(other / "brain/pages/two.md")
    seen = {brain: [], other: []}
    threads = [
        threading.Thread(target=lambda s=side: seen[s].extend(found(s, "alpha") for _ in range(5)))
        for side in seen
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == {brain: [["one"]] * 5, other: [["two"]] * 5}
