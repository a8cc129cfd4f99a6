"""No text is lost or garbled when a truth is written."""

import json
import sys

import pytest

from tests.support.guarding import PAGE, POSTGRES, REDIS, summaries, update


def truth(sandbox, id="queue"):
    return sandbox.library.pages.read(id).truth


@pytest.mark.parametrize("then", ["nothing", "git add", "a note"])
def test_an_uncommitted_edit_is_never_replaced_unseen(queue, then):
    queue.replace(PAGE, REDIS, f"{REDIS}\nNever flush it.")
    if then == "git add":
        queue.git("add", PAGE)
    if then == "a note":
        queue.write(PAGE, queue.read(PAGE) + "\n- time: 2026-06-23\n  summary: By hand\n")
    state = queue.state()
    assert "Never flush it." in update(queue, POSTGRES, status=1).err
    line = json.dumps({"op": "update-truth", "id": "queue", "truth": POSTGRES})
    assert "uncommitted edit" in queue.run("batch", stdin=line, status=1).err
    assert queue.state() == state
    update(queue, POSTGRES, "--dry-run", "--expect", queue.library.pages.read("queue").blob)
    update(queue, f"{POSTGRES} Never\nflush it.")
    assert queue.status == []


def test_writes_without_a_commit_stack_up_until_someone_types(queue):
    for text in ("One.", "Two."):
        update(queue, text, "--no-commit")
        queue.run("update-root", "stack", "--no-commit", stdin=text)
    for path in (PAGE, "brain/stack.md"):
        queue.replace(path, "Two.", "Two. Mine.")
    update(queue, "Three.", status=1)
    queue.run("update-root", "stack", stdin="Three.", status=1)


@pytest.mark.parametrize("marker", ["<!-- timeline -->", "## Timeline"])
@pytest.mark.parametrize("noted", [False, True])
def test_text_under_a_timeline_marker_outlives_the_truth(brain, marker, noted):
    old = "### 2026-03-02 — Signed the lease\n\nFor five years."
    brain.commit({PAGE: f"---\ntitle: Shop\n---\n\nWe rent.\n\n{marker}\n\n{old}\n"})
    if noted:
        brain.library.pages.append_timeline("queue", kind="note", summary="Seen")
    for text in ("We own.", "We sold."):
        update(brain, text)
        assert truth(brain) == text
        assert brain.read(PAGE).count(old) == 1


def test_a_whole_page_given_as_a_truth_is_taken_apart(queue):
    page = queue.read(PAGE)
    assert "nothing to change" in queue.run("update-truth", "queue", stdin=page).out
    edited = page.replace(REDIS, POSTGRES).replace("title: Queue", "title: Jobs\ntags: [db]")
    edited += "\n- time: 2026-06-23\n  kind: note\n  summary: By hand\n\nA last word.\n"
    update(queue, edited.replace("\n", "\r\n"))
    read = queue.library.pages.read("queue")
    assert (read.title, read.tags, read.truth) == ("Jobs", ["db"], f"{POSTGRES}\n\nA last word.")
    assert summaries(queue)[1:] == ["By hand", "Second thoughts"]
    update(queue, "Short.\n\n## Timeline" + page.partition("## Timeline")[2])
    assert truth(queue) == "Short."
    queue.create_page("copy", page)
    assert truth(queue, "copy") == REDIS
    quoting = f"A page looks so:\n\n```\n{page}```"
    update(queue, quoting)
    assert truth(queue) == quoting


def test_a_rewrite_shows_the_sentences_that_it_takes_out(queue):
    update(queue, "It is one\nqueue. Jobs expire.\n\n- Fast\n- Small")
    said = update(queue, "It is\none queue.\n\n- Small\n- New").err
    assert said == "note: taken out of queue:\n  Jobs expire.\n  - Fast\n"
    assert update(queue, "It is one queue. It grew.\n- New\n- Small").err == ""
    queue.run("update-root", "stack", stdin=" ".join(f"Tool {n} is used." for n in range(12)))
    said = queue.run("update-root", "stack", stdin="Python.").err
    assert said.endswith("  Tool 9 is used.\n  … and 2 more sentences\n")


def test_a_batch_removes_anchors_only_on_request(queue):
    queue.commit({"src/app.py": "one"})
    line = {"op": "update-truth", "id": "queue", "truth": "One."}
    batch = queue.library.history.batch
    batch([line | {"covers": "src/app.py"}, line | {"covers": [], "title": ""}])
    assert "covers: [src/app.py]" in queue.read(PAGE)
    assert "queue no longer covers src/app.py" in batch([line | {"clear_covers": True}]).notes
    assert "covers:" not in queue.read(PAGE)


def test_a_rename_reaches_link_definitions_in_lists_and_quotations(queue):
    text = "> [a]: {0}.md\n\n1. [b]: {0}.md\n\nCode:\n\n    [c]: queue.md"
    queue.create_page("links", text.format("queue"))
    queue.run("rename-page", "queue", "jobs")
    assert truth(queue, "links") == text.format("jobs")


def test_piped_text_is_used_refused_or_named(queue):
    create = "git brain create-page --category concept --title"
    queue.write("text", "Piped.")
    for command in (f"cat text | {create} a", f"{create} a < text"):
        assert "add `--truth -`" in queue.process("sh", "-c", command, status=2).err
    queue.process("sh", "-c", f"cat text | {create} a --truth -")
    assert truth(queue, "a") == "Piped."
    assert "`--body -`" in queue.run("diary", "add", "A", "--project", "a", stdin="B", status=2).err
    note = ("append-timeline", "queue", "--kind", "note", "--summary", "Seen")
    assert "left unread" in queue.run(*note, stdin="Twice.").err
    assert "left unread" not in queue.run(*note).err


@pytest.mark.parametrize("loop", ["cat ids | {}", "{} < ids"])
def test_a_loop_keeps_its_input(queue, loop):
    queue.write("ids", "a\nb\n")
    create = "git brain create-page --category project --title $id"
    body = f"while read id; do {create} || {create} --truth Typed.; done"
    queue.process("sh", "-c", loop.format(body))
    assert [page.id for page in queue.library.pages.list()] == ["a", "b", "queue"]
    assert truth(queue, "a") == "Typed."


def test_a_retitle_drops_no_truth_that_came_through_a_wrapper(queue):
    wrapped = "sh -c 'git brain update-truth queue --title Jobs; exit $?'"
    assert "`--truth -`" in queue.process("sh", "-c", f"echo New. | {wrapped}", status=2).err
    queue.process("sh", "-c", f": | {wrapped}")
    assert truth(queue) == REDIS


@pytest.mark.slow
def test_an_open_pipe_is_refused_until_the_flag_decides(queue):
    script = """if True:
        import os, subprocess
        source, sink = os.pipe()
        create = "git brain create-page --category concept --title a"
        assert subprocess.run(create.split(), stdin=source, timeout=60).returncode == 2
        subprocess.run([*create.split(), "--truth", ""], stdin=source, timeout=60, check=True)
    """
    assert "may still come" in queue.process(sys.executable, "-c", script).err
    assert "Nothing is believed yet" in truth(queue, "a")


def test_a_reversal_warns_of_a_title_that_makes_the_claim(queue):
    reverse = ["--reverses", REDIS]
    assert "title" not in update(queue, POSTGRES, *reverse, "--dry-run").err
    queue.run("update-truth", "queue", "--title", "Jobs are held in Redis")
    assert (truth(queue), summaries(queue)[-1]) == (REDIS, "Changed the title")
    for flags in (reverse, ["--kind", "reversal"]):
        assert "--title TITLE" in update(queue, POSTGRES, *flags, "--dry-run").err
    retitle = ("--title", "Postgres: jobs", "--truth", "-")
    assert "title" not in update(queue, POSTGRES, *reverse, *retitle).err
    assert "Postgres: jobs" in queue.read("brain/index.md")


@pytest.mark.parametrize(("item", "is_history"), [("- Q1 design", False), ("In 2024: rent", True)])
def test_sections_after_a_timeline_heading_go_with_the_truth(brain, item, is_history):
    brain.create_page("queue", f"Intro.\n\n## Timeline\n\n{item}\n\n## Rules\n\nNever on Friday.")
    done = brain.library.pages.update_truth("queue", "New intro.", summary="Why")
    assert "Never on Friday." in "".join(done.notes)
    assert "Rules" not in brain.read(PAGE)
    assert (item in brain.read(PAGE)) == is_history
