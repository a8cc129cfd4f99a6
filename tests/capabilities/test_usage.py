import json

from tests.support.skills import skill


def hook(brain, agent, moment, session="one", **fields):
    event = json.dumps({"session_id": session, "cwd": str(brain.path), **fields})
    brain.run("context", "--hook", "--agent", agent, "--on", moment, stdin=event)


def test_runs_count_with_no_commit_and_a_plugins_skills_are_listed(brain, add_skill, log):
    for name in ("called", "read", "idle"):
        add_skill(name, "Helps.")
    brain.write(".claude/skills/kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    brain.write(".claude/skills/kit/skills/alpha/SKILL.md", skill("alpha"))
    brain.write(".claude/skills/kit/tests/fixture/SKILL.md", skill("fixture"))
    before = brain.state()

    hook(brain, "claude-code", "file", tool_name="Skill", tool_input={"skill": "kit:alpha"})
    hook(brain, "claude-code", "prompt", prompt="/called now")
    hook(brain, "claude-code", "prompt", prompt="What is /idle for?")
    reading = {"file_path": ".claude/skills/idle/SKILL.md"}
    hook(brain, "claude-code", "file", tool_name="Read", tool_input=reading)
    hook(brain, "codex", "prompt", prompt="Please use $called.")
    for name in ("called", "read", "read"):
        command = {"command": f"cat .claude/skills/{name}/SKILL.md"}
        hook(brain, "codex", "file", tool_name="Bash", tool_input=command)
    assert brain.state() == before

    assert "no run yet" in brain.run("capabilities").out
    runs = {row["skill"]: row["runs_7d"] for row in log("capabilities")}
    assert runs == {"called": 2, "idle": 0, "kit:alpha": 1, "read": 1}

    (brain.path / ".git/brain/skill-runs.ndjson").unlink()
    unused = [one.skill for one in brain.library.capabilities.list() if not one.last_run_ts]
    assert unused == ["idle"]
