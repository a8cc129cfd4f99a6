import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_git import FormatError
from brain_git.formats import jsonc

values = st.recursive(
    st.none() | st.integers(2, 4) | st.text('/*",]', max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a/", max_size=2), inner),
    max_leaves=6,
)
objects = st.dictionaries(st.text("ab", max_size=1), values)


@settings(max_examples=60)
@given(objects, objects, st.sampled_from([None, 2]))
def test_an_edited_text_holds_the_new_data(old, new, indent):
    text = json.dumps(old, indent=indent).replace("\n", " // note\n")
    assert jsonc.load(jsonc.edited(text, new)) == new


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff// top\r\n{\r\n\t"a": "//", // why\r\n\t"list": [1] /* more */\r\n}\r\n',
        '{\n  "list": [\n    1, // one\n  ],\n  // last\n}',
        '{"list": [1], "a": {}}',
        '{\n  "list": [] // none\n}\n',
    ],
)
def test_adding_and_removing_gives_the_same_bytes(text):
    old = jsonc.load(text)
    new = old | {"list": [*old["list"], {"x": [2]}], "b": {"c": 3}}
    assert jsonc.load(edited := jsonc.edited(text, new)) == new
    assert jsonc.edited(edited, old) == text


def test_json_too_deep_to_edit_is_refused():
    assert jsonc.load("[" * 100 + "]" * 100)
    with pytest.raises(FormatError, match="over 100 levels"):
        jsonc.load("[" * 101 + "]" * 101)
