"""What `list` says that Claude Code and Codex load, against the real programs."""

import json
import re

import pytest

from tests.agents.test_real_agents import claude_code, program, sealed_env
from tests.support.model import converse
from tests.support.skills import Registry

pytestmark = pytest.mark.slow


def marked(name, mark):
    return f"---\nname: {name}\ndescription: from-{mark}\n---\nDo it.\n"


def kit(folder, mark):
    manifest = json.dumps({"name": "kit", "description": f"from-{mark}"})
    return {
        f"{folder}/.claude-plugin/plugin.json": manifest,
        f"{folder}/skills/one/SKILL.md": marked("one", mark),
        f"{folder}/skills/two/SKILL.md": marked("two", mark),
    }


def winners(repo, agent):
    """The marks of the copies that `list` says an agent loads."""
    marks = set()
    for row in repo.run("list", "--full", "--json").json:
        if any(load["agent"] == agent and load["is_loaded"] for load in row["agents"]):
            marks.update(re.findall(r"from-[a-z-]+", row["description"]))
    return marks


@pytest.fixture
def crowded(repo, sealed, tmp_path):
    """`deploy` and `kit` are in the project and in the global brain, and `deploy` in `~/.codex`."""
    repo.run("init", "--agent", "claude,codex")
    for place, flags in (("project", []), ("global", ["-g"])):
        registry = Registry.create(tmp_path / f"{place}-registry")
        deploy = {"skills/deploy/SKILL.md": marked("deploy", f"{place}-deploy")}
        registry.commit(deploy | kit("kit", f"{place}-kit"))
        repo.run("install", "deploy", "kit", "--from", registry.path, *flags)
    own = sealed / ".codex/skills/deploy/SKILL.md"
    own.parent.mkdir(parents=True)
    own.write_text(marked("deploy", "user-deploy"))
    return repo


def test_claude_code(crowded, sealed, tmp_path):
    claude, env = claude_code()
    shop = Registry.create(tmp_path / "shop")
    market = {
        "name": "shop",
        "owner": {"name": "Shop"},
        "plugins": [{"name": "kit", "source": "./kit"}],
    }
    shop.commit(kit("kit", "shop-kit") | {".claude-plugin/marketplace.json": json.dumps(market)})

    def run(*words):
        return converse(crowded.path, [claude, *words], env)[0]

    def assert_loaded(*marks):
        [request] = run("-p", "Hello.")
        real = set(re.findall(r"from-(?:project|global|user|shop)-[a-z]+", request))
        assert real == winners(crowded, "claude-code") == {f"from-{mark}" for mark in marks}

    run("plugin", "marketplace", "add", shop.path)
    run("plugin", "install", "kit@shop")
    assert_loaded("global-deploy", "shop-kit")
    crowded.run("uninstall", "-g", "kit", "deploy")
    crowded.run("install", "-g", "kit", "--adopt")
    assert "kit@shop" not in converse(crowded.path, [claude, "plugin", "list"], env)[1]
    assert_loaded("project-deploy", "shop-kit")
    crowded.run("undo", "-g")
    run("plugin", "disable", "kit@shop")
    trusted = {"projects": {str(crowded.path): {"hasTrustDialogAccepted": True}}}
    (sealed / ".claude.json").write_text(json.dumps(trusted))
    assert_loaded("project-deploy")
    run("plugin", "uninstall", "kit@shop")
    assert_loaded("project-deploy", "project-kit")
    (sealed / ".claude.json").write_text("{}")
    assert_loaded("project-deploy")


def test_codex(crowded):
    codex = program("@openai/codex@0.177.3", "@openai/codex-*/vendor/*/bin/codex")
    _, prompt = converse(crowded.path, [codex, "debug", "prompt-input"], sealed_env())
    roots = dict(re.findall(r"`(r\d+)` = `([^`]+)`", prompt))
    real = set()
    for root, path in re.findall(r"\(file: (r\d+)/([^)]+)\)", prompt):
        text = (crowded.path / roots[root] / path).read_text()
        real.update(re.findall(r"from-(?:project|global|user)-[a-z]+", text))
    assert real == winners(crowded, "codex")
    assert len(real) == 5
