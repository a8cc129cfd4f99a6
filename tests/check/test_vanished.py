import pytest

from brain_git.audit import doctor_vanished
from brain_git.check import changes, vanished
from brain_git.code import prose
from brain_git.formats import mentions
from tests.support.hooks import workspace

JOBS = "import os\n\n\ndef send_job(job):\n    return os.write(job.fd, job.body)\n"
RENAMED = JOBS.replace("send_job", "submit")
CODE = {
    "src/jobs.py": JOBS,
    "tools/seed/run.sh": "echo seeding the database\n",
    "Makefile": ".PHONY: lint\nlint:\n\truff check src\n",
    "package.json": '{\n"scripts": {\n"test:unit": "vitest run"\n}}\n',
}


def said(sandbox):
    findings = vanished.find(changes.uncommitted(workspace(sandbox)))
    return [f"{found.place} {found.message.partition(' still says')[0]}" for found in findings]


def doctor_says(sandbox):
    findings = doctor_vanished.check(workspace(sandbox).view())
    return [f"{found.path} {found.message}" for found in findings]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("See `Queue.put()` and `a/b.py::run`.", "Queue put a/b.py run"),
        ("Run `pytest ./tests/a.py -k x`, or see [it](../docs/b.md#c).", "tests/a.py docs/b.md"),
        ("```sh\n$ make -C web -j4 lint X=1 && pnpm --filter ui run e2e:ci\n```", "lint e2e:ci"),
        ("Tools are in `src/tools/*.py` and `src\\old\\a.py`.", "src/tools src/old/a.py"),
        ("```python\nopen('a/b.py')\n```\n<!-- `x` -->\nhttps://example.com/a.py", ""),
        ("It was called\n`old`. Call `new`, e.g. from `main`.", "new main"),
        ("`old` used to retry. We chose `Queue` because `Pool` was slow.", "Queue"),
        ("If a file was changed, run `make`; `parse` is used to read it.", "make parse"),
        ("Files are removed by `sweep`. Use the `/sync` command or `GET /a/b`.", "sweep"),
        ("Get the package `@a/b.js` with `npm i -g chart.js && node c/d.js`.", "c/d.js"),
        ("## History\n\n- `old`\n\n## Now\n\n- `new`", "new"),
    ],
)
def test_what_a_text_names(text, names):
    assert [mention.name.text for mention in mentions.find(text)] == names.split()


def test_every_agents_instructions_count():
    paths = ["a/b/AGENTS.md", "GEMINI.md", ".cursor/rules/a.mdc", "web/.claude/rules/a/b.md"]
    paths += [".github/copilot-instructions.md", ".github/instructions/a.instructions.md"]
    assert list(filter(prose.is_instructions, [*paths, "README.md", "docs/agents.md"])) == paths


@pytest.mark.parametrize("many_pages", [300, -1], ids=["texts first", "code first"])
def test_each_kind_of_name_is_reported_with_its_new_name_and_needs_no_brain(
    repo, monkeypatch, many_pages
):
    monkeypatch.setattr(vanished, "_MANY_PAGES", many_pages)
    text = "\ufeffCall `send_job()`.\r\nRun `make lint`,\r\n"
    text += "`npm run test:unit` and `sh tools/seed/run.sh`.\r\n"
    repo.commit({**CODE, "CLAUDE.md": "@docs/rules.md\n", "docs/rules.md": text})
    repo.write("src/jobs.py", RENAMED + "# This is send_job under a new name.\n")
    repo.replace("Makefile", "lint", "style")
    repo.replace("package.json", "test:unit", "test")
    repo.git("mv", "tools/seed", "tools/fill")
    assert said(repo) == [
        "src/jobs.py:4 `send_job` is now `submit`, but docs/rules.md",
        "Makefile:2 the make target `lint` is now `style`, but docs/rules.md",
        "package.json:3 the script `test:unit` is now `test`, but docs/rules.md",
        "tools/fill/run.sh:1 `tools/seed/run.sh` is now `tools/fill/run.sh`, but docs/rules.md",
    ]


def test_a_name_that_lives_on_or_a_text_that_is_updated_gets_no_warning(repo):
    repo.commit({**CODE, "src/AGENTS.md": "Call `send_job`, not `os.write`, in `jobs.py`.\n"})
    (repo / "src/jobs.py").unlink()
    assert said(repo) == [
        "src/jobs.py `send_job` is removed, but src/AGENTS.md",
        "src/jobs.py `jobs.py` is removed, but src/AGENTS.md",
    ]
    repo.write("src/queue/jobs.py", JOBS)
    assert said(repo) == []
    repo.write("src/queue/jobs.py", RENAMED)
    assert len(said(repo)) == 1
    repo.write("src/AGENTS.md", "`send_job` is now `submit`.\n")
    assert said(repo) == []


def test_a_whole_path_is_outdated_by_a_move_into_a_new_folder(repo):
    repo.commit({**CODE, "AGENTS.md": "Run `python src/jobs.py`.\n"})
    (repo / "app").mkdir()
    repo.git("mv", "src", "app/src")
    assert said(repo) == ["app/src/jobs.py:1 `src/jobs.py` is now `app/src/jobs.py`, but AGENTS.md"]
    repo.git("mv", "app/src", "app/lib")
    (repo / "src").symlink_to("app/lib")
    assert said(repo) == []


def test_truths_count_but_timelines_and_retired_pages_do_not(brain):
    brain.commit(CODE)
    brain.create_page("sending", "Jobs go through `send_job`.")
    brain.create_page("retired", "Only `send_job` writes.")
    brain.run("archive-page", "--id", "retired")
    brain.create_page("other")
    brain.run("append-timeline", "--id", "other", "--kind", "note", "--summary", "See `send_job`")
    brain.write("src/jobs.py", RENAMED)
    assert said(brain) == ["src/jobs.py:4 `send_job` is now `submit`, but brain/pages/sending.md"]
    assert doctor_says(brain) == ["brain/pages/sending.md `send_job` is no longer in the code"]


def test_doctor_names_the_commit_though_the_line_was_reworded_and_moved_since(repo, tmp_path):
    repo.commit(
        {**CODE, "CLAUDE.md": "Use `send_job`, `tools/seed/`, `make lint` and `useMemo`.\n"}
    )
    repo.git("mv", "src/jobs.py", "src/queue.py")
    repo.commit(message="Move")
    repo.git("mv", "tools/seed", "tools/fill")
    repo.commit({"src/queue.py": RENAMED, "Makefile": "all:\n\tcc a.c\n"}, "Tidy")
    tidy = f"{repo.head[:7]} (Tidy)"
    repo.git("rm", "CLAUDE.md")
    repo.commit({"AGENTS.md": "Prefer `send_job`, `tools/seed/`, `make lint` or `useMemo`.\n"})
    assert doctor_says(repo) == [
        f"AGENTS.md `send_job` became `submit` in {tidy}",
        f"AGENTS.md `tools/seed` became `tools/fill` in {tidy}",
        f"AGENTS.md the make target `lint` was removed in {tidy}",
    ]
    assert doctor_says(repo.clone(tmp_path / "shallow", "--depth=1", "--no-local")) == []


def test_doctor_traces_many_symbols_at_once(repo):
    words = [f"step_{number}" for number in range(10)]
    code = [f"def {word}():\n    pass\n" for word in words]
    named = " ".join(f"Call `{word}()`." for word in [*words, "step_1_more"])
    repo.commit({"jobs.py": "".join(code), "NOTES.txt": "step_1_more\n", "AGENTS.md": named})
    repo.git("mv", "jobs.py", "queue.py")
    repo.commit(message="Move")
    repo.commit({"queue.py": code[0], "NOTES.txt": ""}, "Trim")
    gone = [f"AGENTS.md `{word}` was removed in {repo.head[:7]} (Trim)" for word in words[1:]]
    assert doctor_says(repo) == gone


def test_doctor_tells_made_up_code_from_examples_and_other_projects(brain):
    brain.commit({**CODE, ".gitignore": "src/built.py\n"})
    made_up = "`retry_job()` backs off, never at once. See `src/retry.py`. Run `make deploy`."
    harmless = (
        "React's `useMemo()` is alike. We call `lodash.debounceAll()`. Never use `run_shell()`."
        " Add one such as `src/mail.py`. `src/built.py` has `grep`, `true` and `lib/x/a.py`."
        " A later `drain_all()` will empty it."
    )
    brain.create_page("retries", f"{made_up} {harmless}")
    anchored = "Jobs go through `JobQueue`. Names are in `SNAKE_CASE`."
    brain.create_page("queue", anchored, "--covers", "src/jobs.py")
    assert doctor_says(brain) == [
        "brain/pages/queue.md `JobQueue` does not exist in the code",
        "brain/pages/retries.md `retry_job` does not exist in the code",
        "brain/pages/retries.md `src/retry.py` does not exist in the code",
        "brain/pages/retries.md the make target `deploy` does not exist in the code",
    ]


def test_what_a_clone_cannot_read_counts_as_there_and_is_no_error(repo, tmp_path):
    text = "Call `send_job()` in `src/jobs.py`, and `make lint`.\n"
    repo.commit({**CODE, "AGENTS.md": text, "tools/AGENTS.md": "Seed first.\n"})
    old = repo.git("rev-parse", "HEAD:src/jobs.py")
    repo.commit({"src/jobs.py": RENAMED})
    assert len(doctor_says(repo)) == 1
    repo.git("config", "uploadpack.allowFilter", "true")
    sparse = repo.clone(tmp_path / "sparse", "--filter=blob:none", "--sparse")
    sparse.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    assert doctor_says(sparse) == []
    for blob in (old, repo.git("rev-parse", "HEAD:src/jobs.py")):
        (repo / f".git/objects/{blob[:2]}/{blob[2:]}").unlink()
        assert doctor_says(repo) == []
