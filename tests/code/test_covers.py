import pytest

from brain_git.code import covers
from brain_git.errors import UsageError

PATHS = ["!a.py", ".github/ci.py", "src/(app)/[id]/a.py", "src/A.PY", "src/a.py", "{{x}}/a.py"]


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("src/**.py", ["src/(app)/[id]/a.py", "src/a.py"]),
        ("s**/a.py", ["src/(app)/[id]/a.py", "src/a.py"]),
        ("*/ci.py", [".github/ci.py"]),
        ("src/(app)/[id]", ["src/(app)/[id]/a.py"]),
        ("src/[a].py", []),
        ("{{x}}/*", ["{{x}}/a.py"]),
        ("!a.py", ["!a.py"]),
    ],
)
def test_only_stars_and_question_marks_are_wildcards(glob, matched):
    assert covers.select(covers.normalise(glob), PATHS) == matched


def test_a_glob_may_cross_folders_only_so_often():
    assert covers.matches(covers.normalise("a**" * 8), "a/" * 8 + "b")
    with pytest.raises(UsageError, match="at most 8"):
        covers.normalise("a**" * 9)
    assert covers.declared(["a**" * 9, "src"]) == ["src"]
