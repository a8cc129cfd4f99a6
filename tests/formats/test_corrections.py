"""The guard beside spell-checkers and formatters."""

import re
from datetime import datetime

import pytest

from brain_git.formats import corrections
from brain_git.formats.timeline import TimelineEntry
from tests.support.guarding import PAGE, gate_says, note, queue, summaries, verify_says
from tests.support.programs import npm

__all__ = ["queue"]

MARKED = (
    "Keep __init__.py and *.py free of a_b_ imports, since the worker loads each of them at start"
)


def test_which_rewordings_are_small():
    small = {
        "We recieve teh jobs": "We receive the jobs",
        "wierd adress, alot": "Weird address; a lot.",
        "It is is seperate": "It is separate",
        "It doesnt work in enviroment": "It doesn't work in an environment",
        "An unecessary imput": "An unnecessary input",
        "It is ot be": "It is to be",
    }
    large = {
        "Load is low": "Load is high",
        "After a very long review we use Redis": "After a very long review we use Kafka",
        "Wait 30 s": "Wait 80 s",
        "It can fail": "It can't fail",
        "It is now safe": "It is not safe",
        "The cache is safe": "The cache is unsafe",
        "Use async writes": "Use sync writes",
        "Backups are encrypted": "Backups are decrypted",
        "We include tests": "We exclude tests",
        "It failed": "It failed twice",
    }
    for old, new in (small | large).items():
        entries = (TimelineEntry.new(datetime(2026, 6, 22), "note", text) for text in (old, new))
        assert corrections.is_small(*entries) == (old in small), old


@pytest.mark.parametrize("past_the_hook", [False, True])
def test_a_correction_stays_and_is_on_the_record(queue, past_the_hook):
    note(queue, "We recieve jobs from an adress")
    start = queue.head
    for typo, right in (("recieve", "receive"), ("adress", "address")):
        queue.replace(PAGE, typo, right)
        assert "was altered" in gate_says(queue)[0]
        if past_the_hook:
            queue.commit()
        queue.run("commit", "-m", f"Spell {right}")
        assert typo not in queue.read(PAGE)
    assert summaries(queue)[3:] == [
        "We receive jobs from an address",
        "Spell receive",
        "Spell address",
    ]
    assert verify_says(queue) == []
    queue.git("reset", "--soft", start)
    assert gate_says(queue) == []


@pytest.mark.parametrize("past_the_hook", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [(r"\n  (kind|summary):", r" \1:"), ("__init__", "**init**"), (r"a_b", r"a\\_b")],
)
def test_damage_by_a_formatter_is_stopped_and_undone(queue, old, new, past_the_hook):
    note(queue, MARKED)
    wanted = summaries(queue)
    queue.write(PAGE, re.sub(old, new, queue.read(PAGE)))
    assert "was altered" in gate_says(queue)[0]
    if past_the_hook:
        queue.commit()
        assert verify_says(queue)
    assert "formatter" in queue.run("commit", "-m", "Format").err
    assert summaries(queue) == [*wanted, "Format"]
    assert (verify_says(queue), queue.status) == ([], [])


def test_prose_typed_right_under_the_last_entry_stays_prose(queue):
    wanted = [*summaries(queue), "Budget"]
    queue.write(PAGE, queue.read(PAGE) + "The budget is 5000.\n")
    queue.run("commit", "-m", "Budget")
    assert queue.read(PAGE).endswith("[queue]\n\nThe budget is 5000.\n")
    assert summaries(queue) == wanted


@pytest.mark.slow
@pytest.mark.parametrize("wrap", ["preserve", "always", "never"])
def test_real_prettier(queue, wrap):
    program = npm("prettier@3.6.2") / "node_modules/.bin/prettier"
    prettier = [program, "--prose-wrap", wrap, "--write", "."]
    note(queue, MARKED)
    wanted = summaries(queue)
    queue.process(*prettier)
    assert any("was altered" in message for message in gate_says(queue))
    queue.run("commit", "-m", "Format")
    assert summaries(queue) == [*wanted, "Format"]

    queue.commit({".prettierrc": "{}\n"})
    queue.run("init")
    queue.process(*prettier)
    assert [line for line in queue.status if " brain/" in line] == []
