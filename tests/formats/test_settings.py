"""A skill's header and the settings files, in the forms that people type."""

import pytest

from brain_git.formats import machine, skill, skill_settings
from brain_git.formats.skill import Parameter, Requires
from brain_git.skills.formats import manifest


def header(text):
    return skill.parse(f"---\n{text}\n---\n".encode())


@pytest.mark.parametrize(
    "typed",
    [
        "  env: [CHAT_TOKEN]\n  capabilities: [web]",
        "\tenv: [CHAT_TOKEN]\n\tcapabilities:\n\t\t- web",
        "  env:\n    - name: CHAT_TOKEN\n      description: Of the bot\n  capabilities: web",
        "  env:\n    - CHAT_TOKEN: Of the bot\n  capabilities: web\n  services: none",
        "  - env: CHAT_TOKEN\n  - web",
        "  - name: CHAT_TOKEN\n  - capabilities: [web]",
    ],
)
def test_requirements(typed):
    assert header(f"requires:\n{typed}").requires == Requires(("web",), env=("CHAT_TOKEN",))


def test_a_bare_list_does_not_take_an_unknown_kind_for_a_capability():
    assert header("requires:\n  - python: '>=3.9'\n  - bins: [jq]").requires == Requires()


@pytest.mark.parametrize(
    "typed",
    [
        "- {name: Room, required: true}",
        "- {name: Room, required: true, default: null}",
        "- Room: {required: true}",
        "  Room: {required: true, default: ~}",
    ],
)
def test_a_required_parameter(typed):
    assert header(f"parameters:\n{typed}").parameters == (Parameter("Room", required=True),)


@pytest.mark.parametrize(
    "typed",
    [
        "{mail: yes, chat: disabled}",
        "{mail: {port: 25}, chat: None}",
        "{mail: {enabled: true}, chat: {enabled: false}}",
        "[{name: mail, port: 25}, {name: chat, disabled: true}]",
    ],
)
def test_a_service_that_is_switched_off_does_not_count(typed):
    assert machine.parse(f"services: {typed}\n").services == ("mail",)


@pytest.mark.parametrize("nothing", ["", "null", "~", "NULL"])
def test_a_setting_that_is_null_is_not_set(nothing):
    registry = "registries:\n- name: team\n  path: drafts\n"
    unset = "".join(f"{key}: {nothing}\n" for key in ("  ref", "link", "skills_dir", "agents"))
    assert skill_settings.parse(registry + unset) == skill_settings.parse(registry)
    assert manifest.parse(f"skills: {nothing}\n") == {}


def test_a_plugins_version_is_the_number_as_it_was_typed():
    [plugin] = manifest.parse_marketplace('{"plugins": [{"name": "a", "version": 1.10}]}')
    assert plugin.version == "1.10"
