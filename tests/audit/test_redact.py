import pytest

from brain_git.formats import yaml_read
from tests.support.guarding import (
    KEY_LINES,
    PAGE,
    PRIVATE_KEY,
    REDIS,
    TOKEN,
    gate_says,
    note,
    summaries,
    update,
)


def holders(sandbox, text):
    return sandbox.git("grep", "-lF", "-e", text, "HEAD", status=None).split()


def test_a_secret_goes_from_truth_timeline_header_and_index(queue):
    update(queue, f"Use {TOKEN}.", "--no-verify", summary=f"{TOKEN} is the one")
    queue.run("set-tags", "--id", "queue", "--tags", f"a,{TOKEN},b-{TOKEN}", "--no-verify")
    queue.commit({"brain/wiki/skills/mail.yaml": f"key: {TOKEN}  # mine\n"})
    queue.run("verify", status=1)
    done = queue.run("redact", "-m", f"Pasted {TOKEN} by mistake", stdin=f"{TOKEN}\n")
    assert "history still holds" in done.err
    assert TOKEN not in done.text + queue.git("log", "-1", "--format=%B")
    assert (holders(queue, TOKEN), queue.status) == ([], [])
    assert summaries(queue)[-2:] == [
        "[REDACTED] is the one",
        "Redacted text: Pasted [REDACTED] by mistake",
    ]
    assert queue.library.pages.list()[0].tags == ["a", "[REDACTED]", "b-[REDACTED]"]
    assert yaml_read.load(queue.read(PAGE).partition("## Timeline")[2])
    assert queue.read("brain/wiki/skills/mail.yaml") == "key: '[REDACTED]'  # mine\n"
    queue.run("verify")


@pytest.mark.parametrize("text", ['it\'s "the" c:\\word', "two\nlines", "a.*b", "密码是这个"])
def test_any_text_is_found_however_it_is_quoted(queue, text):
    update(queue, f"Say {text} now.", summary=f"Heard {text}")
    queue.write(PAGE, queue.read(PAGE).replace("\n", "\r\n"))
    queue.commit()
    before = queue.state()
    diff = queue.run("redact", "--dry-run", stdin=text).out
    assert "-Say [HIDDEN]" in diff and "+Say [REDACTED] now." in diff
    assert text.split()[-1] not in diff
    assert queue.state() == before
    queue.run("redact", stdin=text)
    assert queue.run("read-page", "queue", "--truth").out == "Say [REDACTED] now.\n"
    assert summaries(queue)[-2] == "Heard [REDACTED]"
    queue.run("verify")


def test_found_redacts_all_that_the_check_finds(queue):
    assert queue.run("redact", "--found").out == "no secret was found\n"
    update(queue, f"The key:\n\n{PRIVATE_KEY}\n", "--no-verify", summary=f"Added {PRIVATE_KEY}")
    note(queue, f"And {TOKEN}", "--no-verify")
    queue.run("redact", "--found")
    assert holders(queue, KEY_LINES[-1]) == holders(queue, TOKEN) == []
    assert summaries(queue)[-3:] == ["Added [REDACTED]", "And [REDACTED]", "Redacted text"]
    queue.run("verify")


def test_a_second_redaction_leaves_the_first_marker_whole(queue):
    note(queue, "Codes ALPHA and RED")
    queue.run("redact", stdin="ALPHA")
    queue.run("redact", stdin="RED")
    assert summaries(queue)[3] == "Codes [REDACTED] and [REDACTED]"
    queue.run("verify")


def test_a_secret_that_was_never_committed_is_only_removed_from_the_file(queue):
    head = queue.head
    queue.replace(PAGE, REDIS, f"Use {TOKEN}.")
    done = queue.run("redact", stdin=TOKEN)
    assert "history" not in done.err
    assert (queue.head, len(summaries(queue))) == (head, 3)
    assert gate_says(queue) == ["the truth changed with no new timeline entry"]


def test_no_commit_leaves_files_that_pass_the_gate(queue):
    note(queue, f"Use {TOKEN}", "--no-verify")
    queue.run("redact", "--no-commit", stdin=TOKEN)
    assert gate_says(queue) == []


def test_env_and_code_are_left_alone(personal):
    personal.commit({".gitignore": ".env\n", "boot/tools.md": f"Use {TOKEN}\n"})
    personal.write(".env", f"TOKEN={TOKEN}\n")
    personal.run("redact", stdin=TOKEN)
    assert personal.read("boot/tools.md") == "Use [REDACTED]\n"
    assert personal.read(".env") == f"TOKEN={TOKEN}\n"


def test_text_that_cannot_be_redacted_changes_nothing(queue):
    before = queue.state()
    for text, status, message in (
        ("", 2, "empty"),
        ("ab", 2, "3 to 100,000 characters"),
        ("not in there", 1, "no file of the brain holds that text"),
        ("Timeline", 1, "part of the structure"),
        ("summary", 1, "part of the structure"),
        ("2026-06-23", 1, "part of the structure"),
        ("queue", 1, "name of a file"),
    ):
        assert message in queue.run("redact", stdin=text, status=status).err
    assert queue.state() == before


def test_no_cache_site_or_quoted_message_keeps_the_text(repo, tmp_path):
    def keepers():
        places = [repo / ".git/brain", repo / ".git/worktrees/linked/brain", tmp_path / "site"]
        files = [file for place in places for file in place.rglob("*") if file.is_file()]
        return [file for file in files if b"zanzibar" in file.read_bytes().lower()]

    def quotes():
        lines = ["log", "search --commits deal", "why src/app.py", "why --leads", "stale"]
        return [line for line in lines if "Zanzibar" in repo.run(*line.split(), "--json").out]

    name = "Zanzibar & O'Neil"
    repo.commit({"docs/deal.md": "# Deal\n"})
    repo.run("init")
    repo.create_page("deal", "A deal.", "--covers", "src/app.py")
    update(repo, f"The deal is with {name}.", id="deal", summary=f"Signed with {name}")
    reason = "It is needed, because they pay by the month and not by the year. " * 2
    repo.commit({"src/app.py": "new\n"}, f"Bill the deal with {name}\n\n{reason}")
    repo.git("worktree", "add", "-q", "../linked")
    repo.run("view", cwd="../linked")
    repo.run("view", "--out", tmp_path / "site")
    repo.write("docs/deal.md", f"# Deal\n\nWith {name}.\n")
    repo.run("search", "deal")
    assert len(quotes()) == 5

    assert "still in docs/deal.md" in repo.run("redact", stdin=name).err
    assert "still in docs/deal.md" in repo.run("redact", stdin=name, status=1).err
    assert keepers() == []
    repo.git("checkout", "docs/deal.md")
    repo.run("search", "deal")
    repo.run("view")
    assert (quotes(), keepers()) == ([], [])


def test_text_that_only_a_commit_message_holds_stays_hidden_after_a_rebase(started):
    def shown():
        return started.run("search", "--commits", "wombat", "--json").out

    started.git("branch", "start")
    reason = "Because the password Zanzibar-991 was rotated."
    started.commit({"src/app.py": "new\n"}, f"Use wombat login\n\n{reason}")
    assert "Zanzibar" in shown()
    started.run("redact", stdin="Zanzibar-991")
    assert "password [REDACTED] was" in shown()
    assert holders(started, "Zanzibar") == []
    caches = (started / ".git/brain").glob("*.sqlite")
    assert not any(b"zanzibar" in file.read_bytes().lower() for file in caches)
    assert "already redacted" in started.run("redact", stdin="Zanzibar-991", status=1).err

    started.git("checkout", "-q", "start")
    started.commit({"other.txt": "other\n"})
    started.git("rebase", "-q", "start", "@{-1}")
    started.git("clone", "-q", "--no-local", ".", "../clone")
    assert (
        "password [REDACTED] was"
        in started.run("search", "--commits", "wombat", cwd="../clone").out
    )


def test_reading_the_past_puts_redacted_text_in_no_site_or_cache(queue):
    update(queue, "Ask Zanzibar first.", summary="Zanzibar knows")
    queue.run("redact", stdin="Zanzibar")
    queue.run("view", "--at", "HEAD~1")
    queue.run("search", "--at", "HEAD~1", "first")
    queue.run("review", "HEAD~2..HEAD~1")
    queue.run("ci", "--range", "HEAD~2..HEAD~1")
    files = [file for file in (queue / ".git/brain").rglob("*") if file.is_file()]
    assert [file.name for file in files if b"zanzibar" in file.read_bytes().lower()] == []
    assert "Ask [REDACTED] first." in queue.read(".git/brain/site/pages/queue.html")


def test_a_cut_leaves_no_first_words_of_a_redacted_text(queue):
    name = "Zanzibar Quincy Featherstone of Little Wallop"
    lead = "Heard back on the phone about the unpaid invoices from"
    update(queue, f"Ask {name} first.", summary=f"{lead} {name}")
    queue.create_page("long", f"{lead} {name}", "--title", f"{lead} the office of {name.upper()}")
    queue.run("redact", stdin=name)
    for command in ("log", "log --json", "context --at HEAD~1"):
        shown = queue.run(*command.split()).out
        assert lead in shown
        assert "zanzibar" not in shown.lower()
