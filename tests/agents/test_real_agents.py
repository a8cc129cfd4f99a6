"""Real coding agents against a stand-in model. `make test-agents` runs them."""

import json
import os
import re
import shutil

import pytest

from tests.support.model import CROWD, URL, converse
from tests.support.programs import npm
from tests.support.skills import Registry

pytestmark = pytest.mark.slow

PROMPT = "How are Stripe webhooks retried?"
EDIT = ("return 2", "return 3")


@pytest.fixture
def wired(repo):
    repo.commit({"src/jobs.py": "def retry():\n    return 2\n"})
    repo.run("init", "--agent", "all")
    repo.run("install", "git-brain-ingest")
    repo.run("disable", "git-brain-ingest")
    repo.create_page("rule", "Prices are whole cents.", "--tags", "pinned")
    repo.create_page("webhook-retries", "Stripe webhooks are retried with exponential backoff.")
    repo.create_page(
        "jobs", "A job is tried twice. It returns `2`.", "--covers", "src/jobs.py::retry"
    )
    repo.commit(CROWD)
    repo.run("install-hooks", "--agent")
    repo.run("wire", "--mcp")
    return repo


def assert_refused(wired, command, env, calls):
    """`calls` end in `EDIT`. Under a rule against it the file stays, and the model is told why."""
    reason = "A third try charges the card again."
    wired.git("checkout", "src/jobs.py")
    wired.create_page("no-third-try", reason, "--forbid", "return 3", "--covers", "src/jobs.py")
    requests, _ = converse(wired.path, command, env, calls)
    assert EDIT[0] in wired.read("src/jobs.py")
    assert reason in requests[len(calls)].partition("git brain refused this edit")[2][:500]


def sealed_env(**more):
    names = ("HOME", "PATH", "PYTHONPATH", "GIT_CONFIG_NOSYSTEM")
    return {name: os.environ[name] for name in names} | {"DO_NOT_TRACK": "1", **more}


def program(package, pattern):
    return min((npm(package) / "node_modules").glob(pattern))


def assert_three_moments(requests):
    """The first call that the model makes reads the covered file."""
    start, read = requests[:2]
    assert "> Prices are whole cents." in start.replace("&gt;", ">")
    assert "[[webhook-retries]] Webhook-Retries: Stripe" in start
    assert "has this on" not in start
    assert "> A job is tried twice." in read.replace("&gt;", ">").partition("has this on")[2][:300]
    assert requests[-1].count("The brain has this on src/jobs.py") == 1


def assert_one_reminder(requests):
    """After the read, the edit and an answer, there is one more request, and no other."""
    assert ["Your edits changed code" in request for request in requests] == [False] * 3 + [True]


def assert_wired(request):
    assert "keeps its lasting knowledge" in request
    # Codex lists a skill by its file, and the others by its description.
    assert re.search(r"git-brain/SKILL.md|\(decisions, knowledge, diary\)", request)
    assert not re.search("git-brain-ingest/SKILL.md|Digest a conversation", request)


def claude_code():
    claude = program("@anthropic-ai/claude-code@2.1.358", "@anthropic-ai/claude-code-*/claude")
    return claude, sealed_env(
        ANTHROPIC_BASE_URL=URL,
        ANTHROPIC_API_KEY="dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )


def test_claude_code(wired):
    claude, env = claude_code()
    file = {"file_path": str(wired / "src/jobs.py")}
    calls = [("Read", file), ("Edit", file | {"old_string": EDIT[0], "new_string": EDIT[1]})]
    command = [claude, "-p", PROMPT, "--permission-mode", "acceptEdits"]
    requests, _ = converse(wired.path, command, env, calls)
    assert_three_moments(requests)
    assert_one_reminder(requests)
    assert_wired(requests[0])
    # It does not wait for a server, so a request may go out before the tools are known.
    assert "brain: git brain mcp" in converse(wired.path, [claude, "mcp", "list"], env)[1]
    assert_refused(wired, command, env, calls)


def test_claude_code_and_its_subagent_in_a_work_tree(wired):
    tree = wired / ".claude/worktrees/task"
    wired.git("worktree", "add", tree)
    wired.run("update-truth", "jobs", "--truth", "Only on main.", "--summary", "Why")
    claude, env = claude_code()
    env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
    file = {"file_path": str(tree / "src/jobs.py")}
    task = {"description": "Retry", "prompt": "Go.", "subagent_type": "general-purpose"}
    edit = file | {"old_string": EDIT[0], "new_string": EDIT[1]}
    calls = [("Agent", task), ("Read", file), ("Edit", edit)]
    command = [claude, "-p", "Go on.", "--permission-mode", "acceptEdits"]
    requests, _ = converse(wired.path, command, env, calls)
    _, start, read = [request.replace("&gt;", ">") for request in requests[:3]]
    assert "> Prices are whole cents." in start.partition("are pinned in the brain")[2]
    assert "> A job is tried twice." in read.partition("has this on src/jobs.py")[2]
    assert "Only on main." not in read
    assert requests[-1].count("Your edits changed code") == 1


def test_claude_code_finds_a_global_skill_and_page(repo, tmp_path):
    team = Registry.create(tmp_path / "team")
    for name in ("alpha", "beta"):
        team.publish(name)
    repo.run("install", "-g", "--all", "--from", team.path)
    repo.run("disable", "-g", "beta")
    repo.create_page("style", "I write short commits.", "-g")
    repo.run("init")
    repo.run("install-hooks", "--agent")
    claude, env = claude_code()
    calls = [("Skill", {"skill": "alpha"})]
    requests, _ = converse(repo.path, [claude, "-p", PROMPT], env, calls)
    assert ("Does alpha" in requests[0], "Does beta" in requests[0]) == (True, False)
    assert "[[global:style]]" in requests[0]
    assert ("step 12" in requests[0], "step 12" in requests[1]) == (False, True)


def test_codex(wired, sealed):
    codex = program("@openai/codex@0.177.3", "@openai/codex-*/vendor/*/bin/codex")
    (sealed / ".codex").mkdir()
    (sealed / ".codex/config.toml").write_text(
        'model = "gpt-5.5"\nmodel_provider = "local"\nanalytics.enabled = false\n'
        f'model_providers.local = {{name = "local", base_url = "{URL}/v1"}}\n'
        f'projects."{wired.path}".trust_level = "trusted"\n'
    )
    patch = "*** Begin Patch\n*** Update File: src/jobs.py\n@@\n-    {}\n+    {}\n*** End Patch"
    calls = [("exec_command", {"cmd": "cat src/jobs.py"}), ("apply_patch", patch.format(*EDIT))]
    # The hooks are this test's own, and there is no one to approve them.
    command = [codex, "exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", PROMPT]
    requests, _ = converse(wired.path, command, sealed_env(), calls)
    assert_three_moments(requests)
    assert_one_reminder(requests)
    assert_wired(requests[0])
    _, listed = converse(wired.path, [codex, "mcp", "list", "--json"], sealed_env())
    assert '"name": "brain"' in listed
    assert_refused(wired, command, sealed_env(), calls)


def opencode_and_env(**config):
    opencode = program("opencode-ai@1.19.5", "opencode-*-*/bin/opencode")
    options = {"baseURL": f"{URL}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"m": {}}}
    config |= {"provider": {"local": provider}, "model": "local/m"}
    env = sealed_env(
        OPENCODE_CONFIG_CONTENT=json.dumps(config),
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_AUTOUPDATE="1",
        npm_config_offline="true",
    )
    return opencode, env


def test_opencode(wired):
    opencode, env = opencode_and_env()
    calls = [("read", {"filePath": str(wired / "src/jobs.py")})]
    requests, _ = converse(wired.path, [opencode, "run", PROMPT], env, calls)
    assert_three_moments(requests)
    assert_wired(requests[0])
    assert "brain_search" in requests[0]
    calls.append(("edit", calls[0][1] | {"oldString": EDIT[0], "newString": EDIT[1]}))
    assert_refused(wired, [opencode, "run", PROMPT], env, calls)


def assert_rules_outlast_init(repo, paths, agents, send):
    """`send` runs the agent, and returns its last request."""
    rules = {path: f"The rule of {path}." for path in paths}
    repo.commit(rules | {"billing/pay.py": "pay()\n"})
    for words, is_wired in (([], False), (["init", *agents], True), (["uninit", "--yes"], False)):
        if words:
            repo.run(*words)
        request = send()
        assert [path for path, rule in rules.items() if rule not in request] == []
        assert ("keeps its lasting knowledge" in request) == is_wired


@pytest.mark.parametrize(
    "paths",
    [
        ["AGENTS.md", ".claude/AGENTS.md", "billing/AGENTS.md"],
        ["billing/AGENTS.md"],
        ["CLAUDE.md", "billing/CLAUDE.md"],
    ],
)
def test_claude_code_keeps_the_teams_rules(repo, paths):
    claude, env = claude_code()
    calls = [("Read", {"file_path": str(repo / "billing/pay.py")})]
    command = [claude, "-p", PROMPT]
    assert_rules_outlast_init(
        repo, paths, [], lambda: converse(repo.path, command, env, calls)[0][-1]
    )


def test_claude_code_gets_the_block_beside_a_users_own_file(repo):
    claude, env = claude_code()
    repo.commit({"AGENTS.md": "Rules.\n", ".gitignore": "CLAUDE.local.md\n"})
    repo.write("CLAUDE.local.md", "Mine.\n")
    repo.run("init")
    [request], _ = converse(repo.path, [claude, "-p", PROMPT], env)
    assert request.count("keeps its lasting knowledge") == 1
    assert f"Contents of {repo / 'BRAIN.md'}" in request


@pytest.mark.parametrize(
    ("agents", "folder"), [([], ""), (["--agent", "codex,opencode"], "billing")]
)
def test_opencode_keeps_the_teams_rules(repo, agents, folder):
    opencode, env = opencode_and_env()
    calls = [("read", {"filePath": str(repo / "billing/pay.py")})]
    command, paths = [opencode, "run", PROMPT], ["CLAUDE.md", "billing/CLAUDE.md"]
    assert_rules_outlast_init(
        repo, paths, agents, lambda: converse(repo / folder, command, env, calls)[0][-1]
    )


# `opencode run` ends with the first turn, so this talks to a server, as the terminal does.
TURN = """
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
const server = spawn(process.argv[1], ["serve", "--port", "4096"], { stdio: "ignore" });
process.on("exit", () => server.kill("SIGKILL"));
setTimeout(() => process.exit(1), 70000);
const url = "http://127.0.0.1:4096";
const isUp = () =>
  fetch(`${url}/global/health`, { signal: AbortSignal.timeout(2000) }).catch(() => {});
while (!(await isUp())) await sleep(500);
const post = (path, body = {}) =>
  fetch(`${url}/session${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  }).then((reply) => reply.json());
const { id } = await post("");
const turn = post(`/${id}/message`, { agent: "careful", parts: [{ type: "text", text: "Go." }] });
if (process.argv[2] === "stopped") {
  while (!existsSync("waiting")) await sleep(100);
  await post(`/${id}/abort`);
}
await turn;
await sleep(10000);
process.exit(0);
"""


@pytest.mark.parametrize("ending", ["finished", "stopped", "out of steps"])
def test_opencode_reminds_the_same_agent_and_only_after_a_whole_turn(wired, ending):
    careful = {"prompt": "You are careful.", "permission": {"webfetch": "deny"}}
    if ending == "out of steps":
        careful["steps"] = 3
    opencode, env = opencode_and_env(agent={"careful": careful})
    file = {"filePath": str(wired / "src/jobs.py")}
    calls = [("read", file), ("edit", file | {"oldString": EDIT[0], "newString": EDIT[1]})]
    if ending == "stopped":
        calls.append(("bash", {"command": "touch waiting; sleep 60", "description": "Wait"}))
    command = [shutil.which("node"), "--input-type=module", "-e", TURN, opencode, ending]
    requests, _ = converse(wired.path, command, env, calls)
    assert "return 3" in wired.read("src/jobs.py")
    if ending == "finished":
        assert_one_reminder(requests)
        assert "You are careful." in requests[-1]
        assert "webfetch" not in [tool["name"] for tool in json.loads(requests[-1])["tools"]]
    else:
        assert ["Your edits changed code" in request for request in requests] == [False] * 3


def test_copilot(wired):
    copilot = program("@github/copilot@1.0.102", "@github/copilot-*/copilot")
    env = sealed_env(
        COPILOT_OFFLINE="true",
        COPILOT_ALLOW_ALL="true",
        COPILOT_PROVIDER_TYPE="anthropic",
        COPILOT_PROVIDER_BASE_URL=URL,
        COPILOT_PROVIDER_API_KEY="dummy",
        COPILOT_MODEL="claude-sonnet-4.5",
    )
    file = {"path": str(wired / "src/jobs.py")}
    calls = [("view", file), ("edit", file | {"old_str": EDIT[0], "new_str": EDIT[1]})]
    requests, _ = converse(wired.path, [copilot, "-p", PROMPT], env, calls)
    assert_three_moments(requests)
    assert_one_reminder(requests)
    assert_wired(requests[0])
    assert re.search(r"(?m)^\W*brain\b", converse(wired.path, [copilot, "mcp", "list"], env)[1])
    assert_refused(wired, [copilot, "-p", PROMPT], env, calls)


def test_gemini_cli(wired, sealed):
    gemini = program("@google/gemini-cli@0.72.0", ".bin/gemini")
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    (sealed / ".gemini").mkdir()
    (sealed / ".gemini/settings.json").write_text(json.dumps(settings))
    (sealed / ".gemini/trustedFolders.json").write_text(
        json.dumps({str(wired.path): "TRUST_FOLDER"})
    )
    env = sealed_env(GEMINI_API_KEY="dummy", GOOGLE_GEMINI_BASE_URL=URL)
    file = {"file_path": "src/jobs.py"}
    edit = {"old_string": EDIT[0], "new_string": EDIT[1], "instruction": "Try thrice."}
    command = [shutil.which("node"), gemini, "-m", "gemini-2.5-flash", "--yolo", "-p", PROMPT]
    calls = [("read_file", file), ("replace", file | edit)]
    requests, _ = converse(wired.path, command, env, calls)
    assert_three_moments(requests)
    assert_one_reminder(requests)
    assert_wired(requests[0])
    assert "brain_search" in requests[-1]
    assert_refused(wired, command, env, calls)


def test_pi(wired, sealed):
    pi = program("@mariozechner/pi-coding-agent@0.73.1", ".bin/pi")
    local = {
        "baseUrl": URL,
        "api": "anthropic-messages",
        "apiKey": "dummy",
        "models": [{"id": "m"}],
    }
    (sealed / ".pi/agent").mkdir(parents=True)
    (sealed / ".pi/agent/models.json").write_text(json.dumps({"providers": {"local": local}}))
    env = sealed_env(PI_OFFLINE="1", PI_TELEMETRY="0")
    file = {"path": "src/jobs.py"}
    calls = [("read", file), ("edit", file | {"edits": [{"oldText": EDIT[0], "newText": EDIT[1]}]})]
    # `pi -p` ends with the first turn, so this keeps a session open, as the terminal does.
    prompt = json.dumps({"type": "prompt", "message": PROMPT})
    session = f"""(echo '{prompt}'; sleep 25) | "$@" --mode rpc --provider local --model m"""
    command = [shutil.which("sh"), "-c", session, "sh", shutil.which("node"), pi]
    requests, _ = converse(wired.path, command, env, calls)
    assert_three_moments(requests)
    assert_one_reminder(requests)
    assert_wired(requests[0])
    assert_refused(wired, command, env, calls)
