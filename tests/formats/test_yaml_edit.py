import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from brain_git.formats import yaml_edit, yaml_read

KEPT = "# Top\nfirst-key: kept  # Note\n"
LOOK_TYPED = ["no", "On", "null", "~", "1.10", "007", "8080", "2026-06-22", "12:30", "=", "true"]


@given(st.text(min_size=1), st.text())
def test_any_text_survives_an_edit(key, value):
    assert yaml.safe_load(yaml_edit.put(KEPT, [key], value)) == {"first-key": "kept", key: value}


@pytest.mark.parametrize("key", LOOK_TYPED)
def test_a_new_key_is_text_to_any_reader(key):
    edited = yaml_edit.put(KEPT, [key, key], {key: key})
    assert yaml.safe_load(edited) == {"first-key": "kept", key: {key: {key: key}}}


@pytest.mark.parametrize("key", LOOK_TYPED)
def test_a_key_that_a_person_left_unquoted_is_found(key):
    text = f"{KEPT}{key}:\n  {key}: old\n  other: kept\n"
    assert yaml_edit.put(text, [key, key], "new") == text.replace("old", "new")
    assert yaml_edit.remove(text, [key]) == KEPT
    listed = yaml_edit.append(f"{key}: [a]\n", key, "b")
    assert yaml_read.load_mapping(listed) == {key: ["a", "b"]}


@pytest.mark.parametrize("nothing", ["", " null", " ~", " []"])
def test_an_empty_list_however_spelled_takes_an_item(nothing):
    edited = yaml_edit.append(f"items:{nothing}\nafter:\n", "items", {"on": True, "port": 80})
    assert yaml.safe_load(edited) == {"items": [{"on": True, "port": 80}], "after": None}
