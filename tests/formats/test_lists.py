import pytest

from brain_git.formats import lists


@pytest.mark.parametrize(
    "typed",
    [
        *("a,b", " a , b, ", "a; b", "a，b", "a\r\nb\r\n", "- a\n- b", "#a #b", "[a, b]"),
        *('["a", "b"]', "['a','b']", '[\n  "a",\n  "b"\n]', '"a" "b"', "[[a]], [[b]]"),
        ("a", "b,a"),
    ],
)
def test_a_list_in_any_usual_spelling(typed):
    assert lists.items(typed) == ["a", "b"]


def test_an_item_stays_as_it_is():
    kept = ["two words", "c#", "#1", "it's", "[x] y", "-1", 'the "good" parts']
    assert lists.items(", ".join(kept)) == kept
    assert lists.items("[]") == lists.items("") == []


def test_a_glob_keeps_its_brackets_and_braces():
    globs = ["[ab]*.py", "app/[id]/*", "[id]", "src/{a,b}.py"]
    assert lists.globs(globs) == globs
    assert lists.globs('["app/[id]/*", "src/{a,b}.py"]') == ["app/[id]/*", "src/{a,b}.py"]
    assert lists.globs("[a.py, src/*]") == ["a.py", "src/*"]


@pytest.mark.parametrize("typed", ["1. a\n2. b", "1) a\n2) b", "• a\n• b", "('a', 'b')", "{a,b}"])
def test_numbered_lists_tuples_and_sets(typed):
    assert lists.items(typed) == ["a", "b"]
