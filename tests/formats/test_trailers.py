"""What a commit's message records: our trailers, and reverts."""

from brain_git.formats import revert_message
from brain_git.formats.trailers import Key, Record


def test_each_source_stays_after_what_it_is_the_source_of():
    record = Record("batch")
    record.extend(Record(pages=["queue"], source="a\ncall"))
    record.extend(Record(pages=["cache", "queue"], source=""))
    assert record.lines() == [
        "Brain-Op: batch",
        "Brain-Page: queue",
        "Brain-Source: a call",
        "Brain-Page: cache",
    ]


def test_stored_trailers_are_read_in_any_letter_case_and_among_others():
    record = Record.parse([("Signed-off-by", "x"), ("brain-op", "install"), ("Brain-Op", "init")])
    assert record.operation == "install"
    assert record.values(*Key) == ["install", "init"]


def test_a_squash_only_mentions_the_reverts_that_it_lists():
    message = revert_message.parse('Tidy up (#7)\n\n* Revert "Add a cache"')
    assert message.announced
    assert message.mentioned_subjects == ["Add a cache"]
    assert message.stated_subject is None
