import pytest

from brain_git import bundled

FEEDBACK = "brain/state/log/loader-feedback.log"


def test_scores_feed_the_next_scan(brain, add_skill, log):
    add_skill("tidy")
    brain.run("score", "TIDY", "1", "--note", 'said "fine"\nand left')
    brain.run("score", "tidy", "0.5")
    assert log("evals")[0] == {
        "ts": "2026-06-22T10:00:00.000Z",
        "skill": "tidy",
        "score": 1,
        "note": 'said "fine"\nand left',
    }
    assert "Brain-Skill: tidy" in brain.git("log", "-1", "--format=%B")
    assert "tidy  2 runs  0.75" in brain.run("capabilities").out


@pytest.mark.parametrize("value", ["1.1", "-1", "nan", "inf", "good"])
def test_a_score_is_a_number_from_zero_to_one(brain, value):
    before = brain.state()
    brain.run("score", "--", "tidy", value, status=2)
    assert brain.state() == before


def test_a_mistyped_name_is_pointed_out(brain, add_skill):
    add_skill("release-notes")
    assert "did you mean release-notes" in brain.run("score", "release-note", "1").err


def test_feedback_is_one_line_each(brain, add_skill):
    add_skill("tidy")
    brain.run("feedback", "tidy", "no word on\nlinks", "--fixed")
    brain.run("feedback", "tidy", "too long", "--logged")
    assert brain.read(FEEDBACK) == (
        "[2026-06-22T10:00:00Z] tidy: no word on links [FIXED]\n"
        "[2026-06-22T10:00:00Z] tidy: too long [LOGGED]\n"
    )
    assert brain.changed() == [FEEDBACK]


@pytest.mark.parametrize("args", [["gap"], ["gap", "--fixed", "--logged"], [" ", "--fixed"]])
def test_feedback_needs_text_and_one_outcome(brain, args):
    brain.run("feedback", "tidy", *args, status=2)
    assert not (brain / FEEDBACK).exists()


def test_the_bundled_skill_gets_the_scans_own_scores(brain):
    name = "git-brain-capabilities"
    text = (bundled.SKILLS / name / "SKILL.md").read_bytes()
    brain.write(f".claude/skills/{name}/SKILL.md", text)
    brain.run("capabilities")
    [row] = brain.library.capabilities.list()
    assert (row.verb_family, row.runs_7d, row.mean_score_7d) == ("audit", 1, 1)
