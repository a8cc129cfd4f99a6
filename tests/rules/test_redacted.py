import json

SECRET = "Zanzibar quay"
READERS = [
    "read-page harbour",
    "read-page harbour --truth",
    "read-root stack",
    "list-pages",
    "search first",
    "search --history knows",
    "timeline",
    "context first",
    "why src/app.py",
    "stale --diff",
    "log",
    "review HEAD~5",
]


def test_no_reader_of_the_past_shows_what_was_redacted(brain):
    truth = "Ask at Zanzibar\nquay first."
    flags = ["--category", "decision", "--title", f"The {SECRET}", "--covers", "src/app.py"]
    brain.run("create-page", "--id", "harbour", "--truth", truth, *flags)
    brain.run("append-timeline", "harbour", "--kind", "note", "--summary", f"{SECRET} knows")
    brain.run("update-root", "stack", stdin=truth)
    past = brain.commit({"src/app.py": "four\n"}, f"Move to {SECRET}")
    brain.run("redact", stdin=SECRET)
    for reader in READERS:
        text = brain.run(*reader.split(), "--at", past).text
        data = brain.run(*reader.split(), "--at", past, "--json").json
        for shown in (text, json.dumps(data)):
            assert "[REDACTED]" in shown and "Zanzibar" not in shown, reader
    for branch in ("HEAD~5..HEAD~1", "HEAD~2"):
        assert "Zanzibar" not in brain.run("review", branch).text
