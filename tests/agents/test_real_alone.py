"""Real agents with the hooks in the home folder, and `--allow`. `make test-agents` runs them."""

import json
import shutil

import pytest

from tests.agents.test_real_agents import EDIT, claude_code, program, sealed_env
from tests.support.model import URL, converse
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.slow

TRUTH = "A third try charges the card again."
CREATE = "git brain create-page --id learnt --category decision --title Learnt --truth 'It holds.'"
CODE = {"src/jobs.py": "def retry():\n    return 2\n"}


def test_claude_code_gets_the_right_page_with_no_brain(repo, tmp_path):
    repo.commit(CODE)
    other = Sandbox.create(tmp_path / "other")
    other.commit(CODE | {"README": "Another project."})
    repo.create_page("tries", TRUTH, "-g", "--covers", "src/jobs.py", "--forbid", EDIT[1])
    other.create_page("theirs", "It is about the other one.", "-g", "--covers", "src/jobs.py")
    repo.run("install-hooks", "--agent", "--global", "claude-code")
    claude, env = claude_code()
    file = {"file_path": str(repo / "src/jobs.py")}
    calls = [("Read", file), ("Edit", file | {"old_string": EDIT[0], "new_string": EDIT[1]})]
    command = [claude, "-p", "Go on.", "--permission-mode", "acceptEdits"]
    requests, _ = converse(repo.path, command, env, calls)
    assert (requests[1].count(TRUTH), "[[global:tries]]" in requests[1]) == (1, True)
    assert "git brain refused this edit" in requests[2]
    assert "the other one" not in requests[-1]
    assert repo.status == []


def test_claude_code_writes_a_page_unasked_after_allow(brain):
    claude, env = claude_code()
    calls = [
        ("Bash", {"command": CREATE}),
        ("Bash", {"command": "git brain install git-brain-ingest"}),
    ]
    for flags in ([], ["--allow"]):
        brain.run("install-hooks", "--global", "claude-code", *flags)
        converse(brain.path, [claude, "-p", "Go on.", "--permission-mode", "default"], env, calls)
        assert (brain / "brain/pages/learnt.md").exists() == bool(flags)
    assert "create learnt" in brain.git("log", "-1", "--format=%s")


@pytest.mark.parametrize("scope", [[], ["--global"]])
def test_codex_writes_a_page_from_its_sandbox_after_allow(brain, sealed, scope):
    codex = program("@openai/codex@0.177.3", "@openai/codex-*/vendor/*/bin/codex")
    Sandbox(sealed).write(
        ".codex/config.toml",
        'model = "gpt-5.5"\nmodel_provider = "local"\nanalytics.enabled = false\n'
        "allow_login_shell = false\n"
        f'model_providers.local = {{name = "local", base_url = "{URL}/v1"}}\n'
        f'projects."{brain.path}".trust_level = "trusted"\n',
    )
    lines = [CREATE, "git brain install git-brain-ingest"]
    calls = [("exec_command", {"cmd": line, "yield_time_ms": 30_000}) for line in lines]
    command = [codex, "exec", "-s", "workspace-write", "Go on."]
    for flags in ([], ["--allow"]):
        brain.run("install-hooks", "codex", *scope, *flags)
        requests, _ = converse(brain.path, command, sealed_env(), calls)
        assert (brain / "brain/pages/learnt.md").exists() == bool(flags), requests[-1][-1500:]
    assert "create learnt" in brain.git("log", "-1", "--format=%s")


def test_gemini_cli_writes_a_page_unasked_after_allow(brain, sealed):
    gemini = program("@google/gemini-cli@0.72.0", ".bin/gemini")
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    home = Sandbox(sealed)
    home.write(".gemini/settings.json", json.dumps(settings))
    home.write(".gemini/trustedFolders.json", json.dumps({str(brain.path): "TRUST_FOLDER"}))
    brain.run("install-hooks", "--global", "--allow")
    env = sealed_env(GEMINI_API_KEY="dummy", GOOGLE_GEMINI_BASE_URL=URL)
    lines = [CREATE, "git brain install git-brain-ingest"]
    calls = [("run_shell_command", {"command": line}) for line in lines]
    command = [shutil.which("node"), gemini, "-m", "gemini-2.5-flash", "-p", "Go on."]
    converse(brain.path, command, env, calls)
    assert "create learnt" in brain.git("log", "-1", "--format=%s")
