import time

import pytest

from brain_git.formats import lock
from brain_git.formats.lock import Lock, LockEntry
from brain_git.formats.page import Page
from brain_git.history.merge.files import Merger

PATH, LOCK = "brain/pages/queue.md", "brain/wiki/skills/index.yaml"


def entry(summary, at="2026-06-22T12:00:00+02:00"):
    return f"- time: {at}\n  kind: note\n  summary: {summary}"


def page(*entries, truth="One.\n\nTwo.\n\nThree.", first="Made", **fields):
    fields = {"id": "queue", "status": "active", "updated": "2026-06-22T10:00:00Z"} | fields
    header = "".join(f"{key}: {value}\n" for key, value in fields.items() if value)
    timeline = "\n\n".join([entry(first), *entries])
    return f"---\n{header}---\n\n<!-- compiled_truth -->\n\n{truth}\n\n## Timeline\n\n{timeline}\n"


def merge(base, ours, theirs, path=PATH):
    """The clean merge, which must be the same whichever side is ours."""
    old, mine, other = (text.encode() for text in (base, ours, theirs))
    merged = Merger()(path, old, mine, other)
    assert merged == Merger()(path, old, other, mine)
    assert merged.conflict is None
    return merged.data.decode()


def test_entries_go_by_their_instant_and_one_on_both_sides_appears_once():
    early, late = entry("Early", "2026-06-23T09:00:00+09:00"), entry("Late", "2026-06-23T01:00:00Z")
    both = entry("Both", "2026-06-24T00:00:00Z")
    assert merge(page(), page(late, both), page(early, both)) == page(early, late, both)


@pytest.mark.parametrize("zone", ["UTC-12", "UTC+12"])
def test_the_machines_time_zone_does_not_order_entries(zone, monkeypatch):
    bare, exact = entry("Bare", "2026-06-23T10:00:00"), entry("Exact", "2026-06-23T11:00:00Z")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        merged = merge(page(), page(bare), page(exact))
    time.tzset()
    assert merged == page(bare, exact)


def test_a_side_keeps_its_own_order_when_its_clock_runs_backwards():
    first, second = entry("First", "2026-07-03"), entry("Second", "2026-07-01")
    other = entry("Other", "2026-07-02")
    assert merge(page(), page(first, second), page(other)) == page(other, first, second)


def test_what_was_said_twice_stays_said_twice():
    ping, pong, other = entry("Ping"), entry("Pong"), entry("Other")
    assert merge(page(), page(ping, pong, ping), page(other)) == page(other, ping, pong, ping)


def test_a_redaction_stays_in_its_place():
    note, other = entry("Redacted a key"), entry("Another")
    merged = merge(
        page(first="Key abc"), page(note, first='"Key [REDACTED]"'), page(other, first="Key abc")
    )
    assert merged == page(other, note, first='"Key [REDACTED]"')


def test_two_redactions_of_one_entry_both_hold():
    sides = ('"User [REDACTED] key s3 cret"', '"User admin key [REDACTED]"')
    merged = merge(page(first="User admin key s3 cret"), *(page(first=side) for side in sides))
    assert merged == page(first='"User [REDACTED] key [REDACTED]"')


def test_an_entry_new_on_both_sides_and_redacted_on_one_stays_redacted():
    clean = entry('"Key [REDACTED]"')
    assert merge(page(), page(entry("Key abc")), page(clean)) == page(clean)


def test_header_fields_merge_one_by_one():
    base = page(tags="[jobs, old]", owner="platform")
    ours = page(tags="[jobs, zebra]", owner="data", updated="2026-06-23T09:00:00+09:00")
    theirs = page(tags="[jobs, old, apple]", owner="platform", updated="2026-06-23T01:00:00Z")
    wanted = page(tags="[jobs, apple, zebra]", owner="data", updated="2026-06-23T01:00:00Z")
    assert merge(base, ours, theirs) == wanted


def test_removing_the_last_tag_does_not_remove_one_added_elsewhere():
    assert merge(page(tags="[old]"), page(), page(tags="[old, new]")) == page(tags="[new]")
    assert merge(page(tags="[a, b]"), page(tags="[a]"), page(tags="[b]")) == page()


def test_comments_and_block_lists_in_a_header_survive():
    more = {"owners": "\n  - platform\n  - data\n# ask before changing"}
    merged = merge(page(**more), page(**more, tags="[a]"), page(**more, status="draft"))
    assert merged == page(**more, tags="[a]", status="draft")


def test_a_field_that_both_sides_set_keeps_the_header_valid_and_is_reported():
    sides = [page(status=status).encode() for status in ("active", "archived", "draft")]
    merger = Merger()
    assert merger(PATH, *sides).data == sides[1]
    assert merger.overruled == {PATH: ["status"]}


def test_edits_to_different_parts_of_a_truth_merge():
    ours, theirs = page(truth="1.\n\nTwo.\n\nThree."), page(truth="One.\n\nTwo.\n\n3.")
    assert merge(page(), ours, theirs) == page(truth="1.\n\nTwo.\n\n3.")


def test_a_disagreement_is_marked_inside_the_truth_alone():
    ours = page(entry("A"), truth="Redis.", updated="2026-07-01")
    theirs = page(entry("B"), truth="Kafka.", updated="2026-07-02")
    merged = Merger()(PATH, *(text.encode() for text in (page(), ours, theirs)))
    marked = "<<<<<<< ours\nRedis.\n=======\nKafka.\n>>>>>>> theirs"
    assert merged.conflict
    assert merged.data.decode() == page(entry("A"), entry("B"), truth=marked, updated="2026-07-02")


@pytest.mark.parametrize("saved", [lambda t: t.replace("\n", "\r\n"), lambda t: "\ufeff" + t])
def test_a_side_that_was_saved_another_way_still_merges(saved):
    a, b = entry("A"), entry("B")
    assert merge(page(), saved(page(a)), page(b)) == saved(page(a, b))


def test_older_markers_prose_and_entries_that_are_not_yaml_are_kept():
    def older(*entries):
        text = page("A remark.", entry("- x"), *entries) + "\nSee also the minutes.\n"
        return text.replace("<!-- compiled_truth -->", "## compiled_truth").replace("## T", "## t")

    assert merge(older(), older(entry("A")), older(entry("B"))) == older(entry("A"), entry("B"))


def test_a_plain_page_that_gains_its_sections_takes_the_other_sides_edit():
    plain = "# Queue\n\nOne.\n\nTwo.\n"
    ours = Page(plain).with_entries(Page(page()).entries).text
    merged = Page(merge(plain, ours, plain.replace("Two", "2")))
    assert (merged.truth, len(merged.entries)) == ("# Queue\n\nOne.\n\n2.", 1)


def test_a_page_made_on_both_sides_with_one_truth_has_both_timelines():
    merged = Page(merge("", page(first="A"), page(first="B")))
    assert [e.get("summary") for e in merged.entries] == ["A", "B"]


def test_a_file_that_is_not_utf8_merges_as_text():
    merged = Merger()(PATH, b"\xe9\n", b"\xe9 a\n", b"\xe9 b\n")
    assert merged.conflict and merged.data.startswith(b"<<<<<<< ours\n\xe9 a\n")


def test_logs_unite_in_time_order():
    old, early, late = (f'{{"ts": "2026-06-2{day}T10:00:00Z"}}\n' for day in "123")
    merged = merge(old, old + late, old + early, "brain/state/log/evals.ndjson")
    assert merged == old + early + late


def locked(**skills):
    return lock.render(Lock(skills, ".claude/skills"))


def test_the_lock_merges_by_skill_and_by_field():
    one, two = LockEntry("team", "1", tree="1" * 40), LockEntry("team", "2", tree="2" * 40)
    off = LockEntry("team", "1", tree="1" * 40, disabled=True)
    merged = merge(locked(a=one, b=one), locked(a=two, c=one), locked(a=off, b=one, d=two), LOCK)
    assert merged == locked(a=LockEntry("team", "2", tree="2" * 40, disabled=True), c=one, d=two)


def test_the_same_skill_installed_on_two_days_is_no_conflict():
    sides = [
        locked(a=LockEntry("team", "1", day, tree="1" * 40)) for day in ("2026-06-22", "2026-06-23")
    ]
    assert merge("", *sides, LOCK) == sides[1]


def test_two_versions_of_one_skill_conflict_in_its_entry_alone():
    one, two, three = (LockEntry("team", n, tree=n * 40) for n in "123")
    sides = locked(a=one), locked(a=two, b=one), locked(a=three, c=one)
    merged = Merger()(LOCK, *(side.encode() for side in sides))
    assert merged.conflict == "the two sides disagree about a"
    assert merged.data.decode().endswith(locked(b=one, c=one).partition("installed:\n")[2])


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted"),
    [
        (
            "Key abc.",
            "Key [REDACTED].",
            "New key abc.\nOr abc.",
            "New key [REDACTED].\nOr [REDACTED].",
        ),
        ("See [[old]].", "See [[new]].", "Read [[old|this]].", "Read [[new|this]]."),
        ("- a\n- b", "- A\n- b", "- a\n- B", "- A\n- B"),
    ],
    ids=["redaction", "rename", "neighbouring items"],
)
def test_edits_that_only_touch_are_no_disagreement(base, ours, theirs, wanted):
    assert merge(page(truth=base), page(truth=ours), page(truth=theirs)) == page(truth=wanted)


def test_two_halves_of_one_sentence_are_not_joined_into_a_claim_that_no_one_made():
    truths = "We use\nPostgres.", "We avoid\nPostgres.", "We use\nRedis."
    assert Merger()(PATH, *(page(truth=truth).encode() for truth in truths)).conflict


@pytest.mark.parametrize(("entries", "other"), [([], "[[sqs]]"), ([entry("Why")], "Not [[redis]]")])
def test_a_link_that_was_changed_on_purpose_is_not_taken_for_a_rename(entries, other):
    sides = page(truth="[[redis]]"), page(*entries, truth="[[kafka]]"), page(truth=other)
    assert Merger()(PATH, *(side.encode() for side in sides)).conflict
