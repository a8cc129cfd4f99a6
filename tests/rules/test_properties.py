"""The history rule against a model that knows only truths and sets of entries."""

import random
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import fuzz

from brain_git.formats import redaction
from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry
from brain_git.rules import append_only, claims
from tests.support.guarding import gate_says, verify_says

NAMES = ("a", "b", "c")

styles = st.tuples(
    st.sampled_from(["<!-- compiled_truth -->", "## compiled_truth"]),
    st.sampled_from(["## Timeline", "## timeline", "<!-- timeline -->"]),
    st.sampled_from(["\n", "\r\n", " \n"]),
    st.sampled_from(["\n", "\n\n"]),
    st.sampled_from(["", "\ufeff"]),
)
PLAIN = ("<!-- compiled_truth -->", "## Timeline", "\n", "\n\n", "")
pages = st.tuples(st.integers(0, 2), st.lists(st.integers(0, 6), unique=True, max_size=4))
brains = st.fixed_dictionaries(dict.fromkeys(NAMES, pages))


def entry(number):
    return f"- time: 2026-01-01T00:{number // 60:02d}:{number % 60:02d}\n  summary: Seen {number}"


def render(truth, entries, style=PLAIN):
    truth_marker, timeline_marker, line_end, gap, bom = style
    header = "---\ntitle: Page\ncategory: concept\n---"
    sections = [header, truth_marker, f"Belief {truth}.", timeline_marker]
    text = "\n\n".join([*sections, gap.join(map(entry, entries))]) + "\n"
    return bom + text.replace("\n", line_end)


def parsed(brain, style=PLAIN):
    return {name: Page(render(*page, style)) for name, page in brain.items()}


@given(brains, brains, styles, styles)
def test_breaches_are_exactly_those_of_the_model(old, new, old_style, new_style):
    found = append_only.compare(parsed(old, old_style), parsed(new, new_style))
    kept = {number for _, entries in new.values() for number in entries}
    lost = {int(e.get("summary").split()[1]) for breach in found for e in breach.lost}
    # An entry that another page had all along is looked for later, in the whole brain.
    assert lost - kept == {number for _, entries in old.values() for number in entries} - kept
    assert {breach.path for breach in found if breach.unexplained} == {
        name
        for name in NAMES
        if old[name][0] != new[name][0] and set(new[name][1]) <= set(old[name][1])
    }


@given(st.lists(st.integers(0, 2), min_size=3, max_size=3), st.permutations("abcxyz"), styles)
def test_renaming_pages_in_any_way_is_no_breach(truths, names, style):
    contents = [(truth, [10 * n, 10 * n + 1]) for n, truth in enumerate(truths)]
    old, new = (dict(zip(keys, contents, strict=False)) for keys in (NAMES, names))
    assert append_only.compare(parsed(old), parsed(new, style)) == []


@settings(max_examples=200)
@given(st.text("ab \"'\\:#[\n", max_size=6), st.text("cd \"'\\:#\n", min_size=1), st.booleans())
def test_a_redacted_entry_reads_as_before_and_is_no_breach(around, inner, leading):
    secret, lead = f"c{inner}d", "" if leading else f"x{around}"
    now = datetime(2026, 1, 1)
    old = Page(render(0, [])).with_entries(
        [TimelineEntry.new(now, "note", f"{lead}{secret}{around}")]
    )
    new = redaction.in_page(old, redaction.pattern([secret]))
    assert new.entries[0].get("summary") == f"{lead}[REDACTED]{around}"
    assert append_only.compare({"a": old}, {"a": new})
    announced = new.with_entries([TimelineEntry.new(now, "note", "Redacted text")])
    assert append_only.compare({"a": old}, {"a": announced}) == []


@given(st.text("abcdefgh", min_size=5, max_size=40), st.randoms(use_true_random=False))
def test_the_shortcut_past_the_matcher_misses_no_near_match(claim, rng):
    sentence = "".join(rng.choice([c] * 10 + ["", f"{c}z"]) for c in claim)
    assert claims._may_be_near(claim, sentence) or fuzz.ratio(claim, sentence) < claims.NEAR


@pytest.mark.parametrize("seed", range(6))
def test_commit_mends_any_history_and_loses_no_entry(brain, seed):
    rng, numbers = random.Random(seed), iter(range(1000))
    model = {name: (0, [next(numbers)]) for name in NAMES}
    ever = set()
    for step in range(10):
        for file in (brain / "brain/pages").glob("*.md"):
            file.unlink()
        for name, page in model.items():
            brain.write(f"brain/pages/{name}.md", render(*page))
        if step < 9:
            ever |= {number for _, entries in model.values() for number in entries}
            brain.commit()
            model = edited(model, rng, numbers)
    brain.run("commit", "-m", "Why")
    assert (verify_says(brain), gate_says(brain), brain.status) == ([], [], [])
    text = "".join(file.read_text() for file in (brain / "brain/pages").glob("*.md"))
    assert [number for number in ever if text.count(f"{entry(number)}\n") != 1] == []


def edited(model, rng, numbers):
    name = rng.choice(sorted(model))
    truth, entries = model[name]
    rest = {other: page for other, page in model.items() if other != name}
    return rng.choice(
        [
            model | {name: (truth + 1, entries)},
            model | {name: (truth + 1, [*entries, next(numbers)])},
            model | {name: (truth, entries[1:])},
            model | {name: (truth, [*entries[:-1], next(numbers)])},
            rest | {f"{name}x": (truth + rng.randrange(2), entries)},
            rest or model,
        ]
    )
