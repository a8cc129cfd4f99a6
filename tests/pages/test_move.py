PAGE = "brain/pages/queue.md"


def test_renaming_mends_current_links_and_leaves_timelines_and_code(queue):
    truth = "[[queue]], [[Queue#why|it]], [file](queue.md) but `[[queue]]`."
    queue.create_page("other", truth)
    queue.run("append-timeline", "--id", "other", "--kind", "note", "--summary", "see [[queue]]")
    queue.run("rename-page", "queue", "jobs")
    other = queue.library.pages.read("other")
    assert other.truth == "[[jobs]], [[jobs#why|it]], [file](jobs.md) but `[[queue]]`."
    assert "see [[queue]]" in other.text
    assert "id: jobs\n" in queue.read("brain/pages/jobs.md")
    assert not (queue / PAGE).exists()
    assert queue.status == []
    queue.run("lint-links")
    queue.run("reindex", "--check")


def test_a_rename_mends_an_untracked_draft_and_leaves_it_untracked(queue):
    queue.write("brain/pages/draft.md", "See [[queue]].\n")
    queue.run("rename-page", "queue", "jobs")
    assert queue.read("brain/pages/draft.md") == "See [[jobs]].\n"
    assert queue.status == ["?? brain/pages/draft.md"]


def test_a_folder_takes_its_untracked_files_along_uncommitted(personal):
    personal.commit({"wiki/people/editor/index.md": "Edits.\n"})
    personal.write("wiki/people/editor/draft.txt", "Mine.\n")
    personal.run("rename-page", "editor", "chief")
    assert personal.status == ["?? wiki/people/chief/draft.txt"]


def test_a_rename_never_exposes_an_ignored_page(queue):
    queue.write(".git/info/exclude", "private.md\n")
    queue.create_page("private")
    assert "would not ignore" in queue.run("rename-page", "private", "open", status=1).err
