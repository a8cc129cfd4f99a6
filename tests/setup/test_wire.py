import json
import tomllib
from textwrap import indent

import pytest

from brain_git.formats import jsonc
from brain_git.setup import wire
from brain_git.store.instruction_files import BLOCK, POINTER
from brain_git.write.workspace import Options, Workspace
from tests.support.doctor import findings_of

SETTINGS = ".claude/settings.json"


def test_only_the_block_is_replaced(brain):
    old = "Mine.\r\n\r\n<!-- BEGIN brain.md -->\r\nold\r\n<!-- END brain.md -->\r\n\r\nMore.\r\n"
    brain.commit({"CLAUDE.md": old})
    brain.run("wire", "--agent", "claude-code")
    text = brain.read("CLAUDE.md")
    assert text.startswith("Mine.\r\n\r\n<!-- BEGIN brain.md -->\r\n## The brain\r\n")
    assert text.endswith("<!-- END brain.md -->\r\n\r\nMore.\r\n")
    assert "wired already" in brain.run("wire", "--agent", "claude-code").out


@pytest.mark.parametrize(
    ("theirs", "agent", "wired", "listed"),
    [
        (["AGENTS.md"], "claude", ["AGENTS.md"], None),
        (["billing/AGENTS.md"], None, ["AGENTS.md"], None),
        ([".claude/AGENTS.md"], None, ["AGENTS.md"], None),
        (["AGENTS.md", "CLAUDE.local.md"], None, [".claude/rules/git-brain.md", "AGENTS.md"], None),
        (["CLAUDE.md"], None, ["CLAUDE.md"], None),
        (["CLAUDE.md"], "codex", ["AGENTS.md"], ["CLAUDE.md"]),
        (["CONTEXT.md"], "claude", ["CLAUDE.md"], ["CONTEXT.md"]),
        (["a/AGENTS.md", "b/CLAUDE.md"], "opencode", ["AGENTS.md"], ["CLAUDE.md"]),
    ],
)
def test_the_block_goes_where_it_hides_nothing(brain, theirs, agent, wired, listed):
    brain.commit(dict.fromkeys(theirs, "Rules.\n"))
    brain.run("wire", *(["--agent", agent] if agent else []))
    assert brain.git("grep", "-l", "BEGIN brain.md").split() == wired
    settings = json.loads(brain.read("opencode.json")) if (brain / "opencode.json").exists() else {}
    assert settings.get("instructions") == listed
    assert ("rules are in `CLAUDE.md`" in brain.read(wired[-1])) == (agent == "codex")
    assert "wired already" in brain.run("wire", *(["--agent", agent] if agent else [])).out


def test_files_that_an_earlier_release_hid_are_named_and_brought_back(brain):
    pointer = POINTER.put("", "See the report.")
    ours = BLOCK.put(f"@AGENTS.md\n\n{pointer}", "Old.")
    brain.commit({"CLAUDE.md": ours, "AGENTS.md": BLOCK.put("Rules.\n", "Old.")})
    assert wiring_faults(brain) == {}
    brain.commit({"billing/AGENTS.md": "Rules.\n"})
    assert "hides billing/AGENTS.md from Claude Code" in wiring_faults(brain)["CLAUDE.md"]
    brain.run("wire")
    assert pointer in brain.read("AGENTS.md")
    assert ((brain / "CLAUDE.md").exists(), wiring_faults(brain)) == (False, {})
    brain.commit({"CLAUDE.md": "@AGENTS.md\n"})
    for _ in range(2):
        brain.run("wire")
    assert brain.read("CLAUDE.md").startswith("@AGENTS.md\n")


def test_a_claude_md_that_an_earlier_release_hid_is_listed_for_opencode(brain):
    brain.commit({"CLAUDE.md": BLOCK.put("Rules.\n", "Old."), "AGENTS.md": BLOCK.put("", "Old.")})
    brain.commit({"AGENTS.md": brain.read("AGENTS.md") + "More.\n"})
    assert "hides CLAUDE.md from OpenCode" in wiring_faults(brain)["AGENTS.md"]
    brain.run("wire")
    assert json.loads(brain.read("opencode.json")) == {"instructions": ["CLAUDE.md"]}
    assert wiring_faults(brain) == {}


@pytest.mark.parametrize(
    "form", ["```\n{}```\n", "\ufeff~~~md\n{}~~~\n", "Thus:\n\n````\n```\n{}", "- ```\n{}  ```\n"]
)
def test_markers_in_a_code_block_are_an_example(form):
    example = BLOCK.put("", "An example.")
    text = form.format(indent(example, "  "))
    wired = BLOCK.put(BLOCK.put(text, "Old."), "New.")
    assert (BLOCK.is_in(text), BLOCK.is_in(wired), "Old." in wired) == (False, True, False)
    assert BLOCK.without(wired) == text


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
    clone.git("rm", "-q", ".claude", "GEMINI.md")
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


def test_a_new_file_of_servers_does_not_hide_copilots(brain):
    brain.commit({".github/mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'})
    assert "git mv" in brain.run("wire", "--mcp", "--agent", "claude,copilot", status=1).err
    servers = json.loads(brain.read(".github/mcp.json"))["mcpServers"]
    assert (list(servers), (brain / ".mcp.json").exists()) == (["db", "brain"], False)
    brain.commit({".mcp.json": json.dumps({"mcpServers": {"brain": servers["brain"]}})})
    assert "hides .github/mcp.json" in wiring_faults(brain)[".mcp.json"]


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


THEIRS = {
    ".codex/config.toml": '# Ours.\r\na = 1 # Why.\r\n\r\n[mcp_servers.db]\r\ncommand = "db"\r\n',
    ".gemini/settings.json": '{\n  // Dark.\n  "theme": "dark",\n}\n',
    "opencode.jsonc": '{ /* Ours. */ "model": "x" }\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "date"}]}}\n',
    ".github/copilot-instructions.md": "Rules.\n",
    ".pi/settings.json": "{}\n",
    "AGENTS.md": "Rules.\n",
}


def wiring_faults(box):
    return {found.path: found.message for found in findings_of(box, "agents", "agent-links")}


def test_every_agent_in_use_is_wired_once_and_can_be_unwired(repo):
    repo.commit(THEIRS | {".claude/skills/mine/SKILL.md": "By hand.\n"})
    assert "Claude Code, Codex, Copilot, Cursor, Gemini CLI, OpenCode" in repo.run("init").err
    assert repo.read(".agents/skills/mine/SKILL.md") == "By hand.\n"
    repo.run("install-hooks", "--agent")
    repo.run("wire", "--mcp")
    wired = repo.state()
    for words in ("init", "install-hooks", "wire --mcp", "wire --mcp --agent all"):
        repo.run(*words.split())
    assert (repo.state(), repo.status, wiring_faults(repo)) == (wired, [], {})
    server = {"command": "git", "args": ["brain", "mcp"]}
    assert tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["brain"] == server
    assert jsonc.load(repo.read(".gemini/settings.json"))["mcpServers"]["brain"] == server
    assert jsonc.load(repo.read("opencode.jsonc"))["mcp"]["brain"]["type"] == "local"
    Workspace(repo.path, Options()).write(wire.unwire)
    assert {path: repo.read(path) for path in THEIRS} == THEIRS
    ours = [".mcp.json", SETTINGS, ".codex/hooks.json", ".opencode", "CLAUDE.md", "GEMINI.md"]
    assert repo.git("ls-files", ".github/hooks", ".cursor/mcp.json", ".pi/extensions", *ours) == ""


def test_the_agents_of_this_user_count_only_for_a_new_brain(repo, sealed):
    (sealed / ".codex").mkdir()
    repo.run("init")
    assert (repo / ".agents/skills/git-brain").is_dir()
    (sealed / ".gemini").mkdir()
    assert "nothing to commit" in repo.run("init").out
    repo.run("wire", "--mcp")
    (sealed / ".codex/config.toml").write_text('model = "x"')
    assert "not trusted" in wiring_faults(repo)[".codex/config.toml"]
    (sealed / ".codex/config.toml").write_text(f'projects."{repo.path}".trust_level = "trusted"')
    assert wiring_faults(repo) == {}


def test_one_broken_file_does_not_hold_back_the_others(brain):
    brain.commit({".codex/config.toml": "[broken"})
    assert ".codex/config.toml: not valid TOML" in brain.run("wire", "--mcp", status=1).err
    assert (brain.read(".codex/config.toml"), ".mcp.json" in brain.changed()) == ("[broken", True)


@pytest.mark.parametrize(
    ("stored", "flags"),
    [
        ("git brain context --hook", "--on start;"),
        ("git-brain context --agent claude-code --budget 900 2>/dev/null || true", "--budget 900;"),
    ],
)
def test_the_hooks_of_earlier_releases_are_brought_up_to_date(brain, stored, flags):
    old = {"hooks": {"SessionStart": [{"hooks": [{"command": stored}]}]}}
    brain.commit({SETTINGS: json.dumps(old)})
    assert "earlier release" in wiring_faults(brain)[SETTINGS]
    brain.run("install-hooks", "--agent")
    [group] = json.loads(brain.read(SETTINGS))["hooks"]["SessionStart"]
    assert flags in group["hooks"][0]["command"]
    assert wiring_faults(brain) == {}


def test_doctor_names_what_an_agent_would_not_load_and_its_hints_mend_it(repo, tmp_path):
    repo.commit({"CLAUDE.md": "Rules.\n"})
    repo.run("init")
    repo.run("wire", "--mcp")
    repo.commit({"AGENTS.md": BLOCK.put("é" * 17_000, "Old."), ".codex/x": ""})
    assert set(wiring_faults(repo)) == {"AGENTS.md", ".codex/config.toml", ".agents/skills"}
    repo.run("wire", "--mcp")
    assert repo.read("AGENTS.md").startswith("<!-- BEGIN")
    assert tomllib.loads(repo.read(".codex/config.toml"))["project_doc_max_bytes"] == 36 * 1024
    repo.commit({"AGENTS.override.md": "Mine.\n"})
    assert set(wiring_faults(repo)) == {"AGENTS.override.md"}
    repo.run("wire")
    (repo / "CLAUDE.md").unlink()
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit()
    assert wiring_faults(repo) == {}
    clone = repo.clone(tmp_path / "clone", "-c", "core.symlinks=false")
    links = {".agents/skills/git-brain", ".agents/skills/git-brain-bootstrap"}
    assert set(wiring_faults(clone)) == {"CLAUDE.md", *links}
    clone.commit({"brain/boot/skills.yaml": clone.read("brain/boot/skills.yaml") + "link: copy\n"})
    clone.run("doctor", "--fix", "--offline")
    assert "git brain" in clone.read(".agents/skills/git-brain/SKILL.md")


def test_a_disabled_skill_is_in_no_folder_that_an_agent_reads(repo):
    repo.run("init", "--agent", "opencode")
    repo.run("uninstall", "git-brain-bootstrap")
    repo.run("disable", "git-brain")
    assert not [*repo.path.glob(".*/skills/**/SKILL.md"), *repo.path.glob(".*/skills/*")]
    (repo / ".claude/skills").mkdir(exist_ok=True)
    repo.git("mv", ".claude/.disabled-skills", ".claude/skills/.disabled")
    repo.commit()
    assert set(wiring_faults(repo)) == {".claude/skills/.disabled/git-brain/"}
    repo.run("enable", "git-brain")
    assert (wiring_faults(repo), (repo / ".agents/skills/git-brain").is_dir()) == ({}, True)


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (".codex/config.toml", 'mcp_servers.db.command = "db"\nmodel = "a"\n', "dotted keys"),
        (".mcp.json", '{"a": NaN}', "it has NaN"),
    ],
)
def test_settings_that_cannot_be_edited_safely_are_left_alone(brain, path, text, cause):
    brain.commit({path: text})
    assert cause in brain.run("wire", "--mcp", "--agent", "all", status=1).err
    assert brain.read(path) == text
