import json

import pytest

SETTINGS = ".claude/settings.json"


def test_only_the_block_is_replaced(brain):
    old = "Mine.\r\n\r\n<!-- BEGIN brain.md -->\r\nold\r\n<!-- END brain.md -->\r\n\r\nMore.\r\n"
    brain.commit({"CLAUDE.md": old})
    brain.run("wire", "--agent", "claude-code")
    text = brain.read("CLAUDE.md")
    assert text.startswith("Mine.\r\n\r\n<!-- BEGIN brain.md -->\r\n## The brain\r\n")
    assert text.endswith("<!-- END brain.md -->\r\n\r\nMore.\r\n")
    assert "wired already" in brain.run("wire", "--agent", "claude-code").out


def test_a_new_claude_md_does_not_hide_agents_md(brain):
    brain.commit({"AGENTS.md": "Rules.\n"})
    brain.run("wire")
    assert brain.read("CLAUDE.md").startswith("@AGENTS.md\n")


def test_linked_instruction_files_are_wired_once(brain):
    (brain / "CLAUDE.md").symlink_to("AGENTS.md")
    brain.commit({"AGENTS.md": "Rules.\n"})
    brain.run("wire")
    assert brain.changed() == ["AGENTS.md"]
    assert brain.read("CLAUDE.md").count("@BRAIN.md") == 1


def test_links_that_git_checked_out_as_text_are_followed(repo, tmp_path):
    repo.write("tools/claude/settings.json", "{}")
    links = {"CLAUDE.md": "AGENTS.md", "AGENTS.md": "tools/rules.md", ".claude": "tools/claude"}
    for link, target in (links | {"GEMINI.md": "GEMINI.md"}).items():
        (repo / link).symlink_to(target)
    repo.commit({"tools/rules.md": "Rules.\n"})
    clone = repo.clone(tmp_path / "clone", "-c", "core.symlinks=false")
    clone.run("install-hooks", "--agent", "claude")
    assert clone.changed() == ["tools/claude/settings.json"]
    assert "loop of links" in clone.run("wire", "--agent", "gemini", status=1).err
    clone.git("rm", "-q", ".claude")
    clone.commit()
    clone.run("init")
    assert clone.read("tools/rules.md").count("@BRAIN.md") == 1
    assert (clone.read("CLAUDE.md"), clone.status) == ("AGENTS.md", [])
    clone.write("CLAUDE.md", "AGENTS.md\nTyped into the link.\n")
    assert "no longer names a target" in clone.run("wire", status=1).err


def test_a_damaged_block_is_named(brain):
    brain.commit({"CLAUDE.md": "Mine.\n<!-- BEGIN brain.md -->\n"})
    assert "CLAUDE.md:2" in brain.run("wire", status=1).err


def test_the_mcp_server_joins_the_others(brain):
    brain.commit({".mcp.json": '{"mcpServers": {"other": {"command": "x"}}}'})
    brain.run("wire", "--mcp")
    assert json.loads(brain.read(".mcp.json"))["mcpServers"] == {
        "other": {"command": "x"},
        "brain": {"command": "git", "args": ["brain", "mcp"]},
    }


def test_the_start_hook_comes_and_goes_without_touching_other_settings(brain):
    theirs = {"model": "é", "hooks": {"SessionStart": [{"hooks": [{"command": "date"}]}]}}
    original = json.dumps(theirs, indent=4, ensure_ascii=False) + "\n"
    brain.commit({SETTINGS: original})
    for _ in range(2):
        brain.run("install-hooks", "--agent")
    assert brain.read(SETTINGS).count("--on start") == 1
    assert not (brain / ".git/hooks/pre-commit").exists()
    brain.run("uninstall-hooks")
    assert brain.read(SETTINGS) == original


def test_uninstalling_leaves_nothing_behind(brain):
    before = brain.state()[1:], brain.read(".git/config")
    brain.run("install-hooks")
    brain.run("uninstall-hooks")
    assert (brain.state()[1:], brain.read(".git/config")) == before


@pytest.mark.parametrize("text", ["{broken", "[]", '{"hooks": {"SessionStart": "x"}}'])
def test_settings_that_cannot_be_read_are_left_alone(brain, text):
    brain.commit({SETTINGS: text})
    assert SETTINGS in brain.run("install-hooks", status=1).err
    assert brain.read(SETTINGS) == text
