import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_git.errors import FormatError
from brain_git.formats import yaml_read

values = st.lists(st.sampled_from([*"ab1 :#\"'[],-\\\t&*é\u00a0\u2028", ", "]), max_size=7)


@settings(max_examples=300)
@given(st.lists(values.map("".join), min_size=1, max_size=2))
def test_any_lines_are_read_or_else_salvaged(texts):
    source = "".join(f"k{number}: {text}\n" for number, text in enumerate(texts))
    try:
        fields = yaml_read.load_mapping(source)
    except FormatError:
        fields = yaml_read.salvage(source)
    assert "k0" in fields


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_value_is_located_after_text_in_any_script(newline):
    text = "a: é😀\nb: [日本,\n  語] # note\nc: d\n".replace("\n", newline)
    assert text[slice(*yaml_read.value_span(text, "b"))] == f" [日本,{newline}  語]"


def test_scalars_stay_strings():
    assert yaml_read.load("[no, 1.10, null, 2026-01-01]") == ["no", "1.10", "null", "2026-01-01"]


def test_aliases_and_merge_keys_work():
    assert yaml_read.load("a: &a {x: 1}\nb: {<<: *a, y: 2}")["b"] == {"x": "1", "y": "2"}


def nested(levels, inside=""):
    return "[" * levels + inside + "]" * levels


@pytest.mark.parametrize("levels", [51, 5000])
def test_deep_nesting_is_refused(levels):
    assert yaml_read.load(nested(50, "x"))
    with pytest.raises(FormatError, match="50 levels"):
        yaml_read.load(nested(levels))


def test_the_levels_within_an_alias_count():
    anchors = f"deep: {nested(49)}\na: &a {nested(20, 'x')}\nb: &b {nested(20, '*a')}\n"
    assert yaml_read.load(f"{anchors}c: {nested(9, '*b')}")
    with pytest.raises(FormatError, match="line 4: YAML nests over 50 levels"):
        yaml_read.load(f"{anchors}c: {nested(10, '*b')}")


def test_aliases_may_repeat_only_so_much_text():
    anchor = f"a: &a [{'x' * 100_000}]\n"
    assert yaml_read.load(f"{anchor}b: [{'*a, ' * 100}]")
    with pytest.raises(FormatError, match="10,000,000 characters"):
        yaml_read.load(f"{anchor}b: [{'*a, ' * 101}]")


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("```yaml\na: b\n```\n", 1, "remove the ```"),
        ("a:\n\tb: c\n", 2, "not tabs"),
        ("a: b\nc:\xa0d\ne: f\n", 2, "no-break"),
        ("a:\n\xa0\xa0b: c\n", 2, "no-break"),
        ("a:\xa0b\n", 1, "no-break"),
        ("a:b\n", 1, "space after the colon"),
        ("a:b\nc: d\n", 2, "space after the colon"),
        ("a: b\nc: Use when: x\n", 2, "quote a value"),
        ("a: é\nb: c\nd: \x1b[0m\n", 3, "remove that character"),
    ],
)
def test_a_slip_is_named(text, line, advice):
    with pytest.raises(FormatError) as caught:
        yaml_read.load_mapping(text)
    assert caught.value.line == line and advice in caught.value.hint


def test_an_alias_bomb_is_refused():
    lines = ["a0: &a0 [x]", *(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 12))]
    with pytest.raises(FormatError, match="1,000,000 values"):
        yaml_read.load("\n".join(lines))
