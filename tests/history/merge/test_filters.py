"""Merging pages that git stores through a filter."""

from functools import partial

import pytest

from tests.support.teams import (
    Team,
    believe,
    diverge,
    note,
    page_of,
    summaries,
    use_filters,
    with_driver,
)

pytestmark = pytest.mark.slow

QUEUE = "brain/pages/queue.md"


def turn_on(box, name):
    use_filters(box)
    if name == "git-crypt":
        box.process("git-crypt", "init")
    box.write(".gitattributes", f"{box.read('.gitattributes')}/brain/pages/* filter={name}\n")
    box.git("add", "--renormalize", ".")
    box.commit()


@pytest.mark.parametrize("name", ["git-crypt", "lfs"])
@pytest.mark.parametrize("way", ["driver", "resolve"])
def test_the_content_is_merged_and_the_result_is_filtered(shared, name, way):
    turn_on(shared, name)
    diverge(shared, partial(note, shared, "Alpha"), partial(note, shared, "Beta"))
    if way == "driver":
        with_driver(shared).git("merge", "side")
    else:
        shared.git("merge", "side", status=1)
        shared.run("resolve")
    assert (summaries(shared), shared.status) == (["Alpha", "Beta"], [])
    assert "summary: Alpha" not in shared.git("cat-file", "--batch-all-objects", "--batch")


def test_a_conflict_is_marked_in_the_content_and_stored_encrypted(driven):
    turn_on(driven, "git-crypt")
    diverge(driven, partial(believe, driven, "Redis."), partial(believe, driven, "Kafka."))
    driven.git("merge", "side", status=1)
    assert page_of(driven).truth == "<<<<<<< ours\nKafka.\n=======\nRedis.\n>>>>>>> theirs"
    driven.run("resolve", "--theirs")
    driven.run("undo", "side")
    assert page_of(driven).truth == "First.\n\nSecond.\n\nThird."
    assert "Redis" not in driven.git("cat-file", "--batch-all-objects", "--batch")


def test_sync_does_not_merge_a_page_that_one_side_began_to_encrypt(shared, tmp_path):
    team = Team(shared, tmp_path)
    turn_on(team.editor, "rot13")
    team.editor.git("push", "-q")
    note(team.reviewer, "Alpha")
    before = team.reviewer.head, team.hub.head
    assert f"{QUEUE} (its git filter has changed" in team.reviewer.run("sync", status=1).err
    assert (team.reviewer.head, team.hub.head) == before


def test_a_dry_undo_stores_nothing(shared):
    believe(shared, "Redis.\n\nSecond.\n\nThird.")
    believe(shared, "Redis.\n\nSecond.\n\nLast.")
    before = shared.git("count-objects")
    assert "+First." in shared.run("undo", "HEAD~", "--dry-run").out
    assert shared.git("count-objects") == before
