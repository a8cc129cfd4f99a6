"""Random work on several clones, merged in any order, must give the same files."""

import random
from functools import reduce
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_git.formats.page import Page
from brain_git.formats.timeline import TimelineEntry
from brain_git.history.merge.files import Merger
from tests.support.teams import Team, assert_sound, believe, page_of, summaries, with_driver

TIMES = ["2026-06-23T09:00:00+09:00", "2026-06-23T00:00:00Z", "2026-06-23T05:00:00", "2026-06-01"]
TAGS = ["a", "b", "c", "d"]
BASE = Page.new({"id": "queue", "tags": TAGS[:2]}, "It holds.", TimelineEntry("- time: 2026-06-22"))

edits = st.tuples(
    st.lists(st.tuples(st.sampled_from(TIMES), st.sampled_from("xyz")), max_size=4, unique=True),
    st.lists(st.sampled_from(TAGS), unique=True).map(sorted),
    st.sampled_from([None, "draft", "archived"]),
    st.sampled_from(TIMES),
)


def edited(number, entries, tags, status, updated):
    new = (
        TimelineEntry(f"- time: {time}\n  summary: {text} by {number}") for time, text in entries
    )
    return BASE.with_entries(new).with_fields(tags=tags or None, status=status, updated=updated)


@settings(max_examples=60)
@given(st.lists(edits, min_size=3, max_size=3))
def test_versions_of_a_page_merge_to_one_text_in_every_order(changes):
    pages = [edited(number, *change) for number, change in enumerate(changes)]

    def merge(ours, theirs):
        merged = Merger()("brain/pages/queue.md", BASE.text.encode(), ours, theirs)
        assert not merged.conflict
        return merged.data

    [text] = {reduce(merge, order) for order in permutations(p.text.encode() for p in pages)}
    merged = Page(text.decode())
    assert len(merged.entries) == 1 + sum(len(page.entries) - 1 for page in pages)
    for page in pages:
        assert [entry for entry in merged.entries if entry in page.entries] == page.entries
    held = [set(page.get_list("tags")) for page in pages]
    wanted = set.intersection(*held) | set.union(*held).difference(TAGS[:2])
    assert set(merged.get_list("tags")) == wanted


class Work:
    """Random operations. Each clone has a paragraph of the truth to itself."""

    def __init__(self, seed, clock):
        self.rng, self.clock, self.entries = random.Random(seed), clock, []

    def step(self, clone, number):
        rng, pages = self.rng, clone.library.pages
        name = f"entry-{rng.randrange(10**9)}"
        self.clock(f"2026-07-0{rng.randint(1, 3)}T12:00:00{rng.choice(['+09:00', '-05:00'])}")
        action = rng.choice(["note", "note", "truth", "tags", "create", "archive"])
        if action == "note":
            pages.append_timeline("queue", kind="note", summary=name)
        elif action == "truth":
            paragraphs = page_of(clone).truth.split("\n\n")
            paragraphs[number] = f"Now {name}."
            believe(clone, "\n\n".join(paragraphs), summary=name)
        elif action == "archive":
            pages.archive("queue", reversal_summary=name)
        elif action == "tags":
            pages.set_tags("queue", rng.sample(["jobs", "old", *TAGS], 2))
        else:
            clone.create_page(name)
        self.entries += [name] if action not in ("tags", "create") else []


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_branches_merged_by_git_in_any_order_give_one_tree(shared, clock, seed):
    work, trees = Work(seed, clock), set()
    for number in range(3):
        shared.git("switch", "-qc", f"side-{number}", "main")
        for _ in range(3):
            work.step(shared, number)
    with_driver(shared)
    for first, *others in work.rng.sample(list(permutations(range(3))), 3):
        shared.git("switch", "-q", "--detach", f"side-{first}")
        for number in others:
            shared.git("merge", "-q", f"side-{number}")
        trees.add(shared.git("rev-parse", "HEAD^{tree}"))
    assert len(trees) == 1
    assert sorted(summaries(shared)) == sorted(work.entries)
    assert_sound(shared)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_clones_that_write_and_sync_at_random_converge(shared, tmp_path, clock, seed):
    team, work = Team(shared, tmp_path), Work(seed, clock)
    clones = [team.editor, team.reviewer, team.join("agent")]
    for _ in range(15):
        number = work.rng.randrange(3)
        work.step(clones[number], number)
        if work.rng.random() < 0.4:
            clones[number].run("sync")
    for clone in clones + clones[:2]:
        clone.run("sync")
    assert {clone.head for clone in clones} == {team.hub.head}
    assert sorted(summaries(team.editor)) == sorted(work.entries)
    assert_sound(team.editor)
