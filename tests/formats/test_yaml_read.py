import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_git.errors import FormatError
from brain_git.formats import yaml_read

values = st.lists(st.sampled_from([*"ab1 :#\"'[],-\\\t&*é\u00a0\u2028", ", "]), max_size=7)


@settings(max_examples=1500)
@given(st.lists(values.map("".join), min_size=1, max_size=2))
def test_the_shortcut_for_flat_mappings_agrees_with_the_parser(texts):
    source = "".join(f"k{number}: {text}\n" for number, text in enumerate(texts))

    def outcome(load):
        try:
            return load(source)
        except FormatError:
            return "invalid"

    assert outcome(yaml_read.load_mapping) == outcome(yaml_read.load)


def test_scalars_stay_strings():
    assert yaml_read.load("[no, 1.10, null, 2026-01-01]") == ["no", "1.10", "null", "2026-01-01"]


def test_aliases_and_merge_keys_work():
    assert yaml_read.load("a: &a {x: 1}\nb: {<<: *a, y: 2}")["b"] == {"x": "1", "y": "2"}


def test_deep_nesting_is_refused():
    with pytest.raises(FormatError, match="50 levels"):
        yaml_read.load("[" * 60 + "]" * 60)


def test_an_alias_bomb_is_refused():
    lines = ["a0: &a0 [x]", *(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 12))]
    with pytest.raises(FormatError, match="1,000,000 values"):
        yaml_read.load("\n".join(lines))
