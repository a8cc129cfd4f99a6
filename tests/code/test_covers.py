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


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("src", ["src/[id].py", "src/a.py", "src/b/c.py"]),
        ("src/*.py", ["src/[id].py", "src/a.py"]),
        ("src/[id].py", ["src/[id].py"]),
        ("**/c.py", ["c.py", "src/b/c.py"]),
        ("src/{a,b/c}.py", ["src/a.py", "src/b/c.py"]),
        ("{src{,2}/a,c}.py", ["c.py", "src/a.py", "src2/a.py"]),
        ("c.py, src/{a, z}.py,", ["c.py", "src/a.py"]),
        ("./", ["c.py", "src/[id].py", "src/a.py", "src/b/c.py", "src2/a.py"]),
        ("src?/a.py", ["src2/a.py"]),
        (".\\src\\b\\", ["src/b/c.py"]),
        (".", ["c.py", "src/[id].py", "src/a.py", "src/b/c.py", "src2/a.py"]),
    ],
)
def test_globs(glob, matched):
    paths = ["c.py", "src/[id].py", "src/a.py", "src/b/c.py", "src2/a.py"]
    assert covers.select(covers.normalise([glob]), paths) == matched
    assert covers.normalise(glob) == covers.normalise(glob.split(",")) == covers.normalise([glob])


def test_braces_without_a_choice_are_part_of_a_name():
    assert covers.normalise("{{name}}/a.py,b{,c") == ["{{name}}/a.py", "b{", "c"]
