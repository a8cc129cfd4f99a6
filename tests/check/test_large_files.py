"""A file that is past a limit is known by its size, and never loaded."""

import tracemalloc

from brain_git.audit import doctor_vanished
from tests.support.hooks import workspace

SIZE = 12_000_000


def peak_memory(brain, *command):
    tracemalloc.start()
    try:
        brain.run(*command)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_large_file_is_not_loaded_to_be_left_out(brain):
    brain.commit({"src/a.py": "x = 1\n"})
    brain.write("src/rows.csv", "a" * SIZE)
    brain.git("add", "src")
    (brain / "src/rows.csv").unlink()  # A changed file is read for its id.
    assert peak_memory(brain, "why", "--staged") < SIZE
    brain.git("commit", "-m", "Add the rows", "-m", "The tests need them.")
    brain.git("checkout", "src")
    assert peak_memory(brain, "create-page", "--from", "HEAD", "--id", "rows") < SIZE
    rule = ["--covers", "src", "--forbid", "text:b", "--summary", "No b"]
    assert peak_memory(brain, "update-truth", "rows", *rule) < SIZE


def test_instructions_are_read_however_they_were_saved_up_to_a_limit(brain):
    text = "Call `send_job`.\n"
    instructions = {"AGENTS.md": text.encode("utf-16"), "GEMINI.md": text * 60_000}
    brain.commit({"jobs.py": "def send_job(job):\n    return job\n", **instructions})
    brain.replace("jobs.py", "send_job", "submit")
    checked = brain.run("check")
    assert "`send_job` is now `submit`, but AGENTS.md" in checked.out
    assert "GEMINI.md: it is over 1 MB" in checked.err
    findings = doctor_vanished.check(workspace(brain).view())
    assert [one.path for one in findings if "over 1 MB" in one.message] == ["GEMINI.md"]
