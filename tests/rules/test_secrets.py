import string

import pytest

from brain_git.formats import secret_shapes
from brain_git.rules import secrets
from brain_git.write.workspace import Options, Workspace
from tests.support.guarding import (
    KEY_LINES,
    PAGE,
    PRIVATE_KEY,
    REDIS,
    TOKEN,
    gate_findings,
    gate_says,
    noise,
    note,
    update,
)

UPPER = string.ascii_uppercase + "234567"
PASSWORD = 'tr0ub"4dor\\' + noise(8)
SHAPED = [
    TOKEN,
    PRIVATE_KEY,
    PRIVATE_KEY.replace("\n", "\\n"),
    PRIVATE_KEY.replace("\n", "\r\n    "),
    PRIVATE_KEY.partition("\nQQ==")[0],
    PRIVATE_KEY.replace("-\n", "-\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n", 1),
    "AGE-SECRET-KEY-1" + noise(58, UPPER),
    "AKIA" + noise(16, UPPER),
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(20),
    "xox" + f"b-{noise(12, string.digits)}-{noise(24)}",
    "hooks.slack.com/services/" + f"T{noise(8, UPPER)}/B{noise(8, UPPER)}/{noise(24)}",
    "sk_live_" + noise(24),
    "sk-ant-" + "api03-" + noise(93),
    "sk-proj-" + noise(120),
    "sk-" + noise(48),
    "AIza" + noise(35),
    "GOCSPX-" + noise(28),
    "npm_" + noise(36),
    "pypi-AgE" + noise(80),
    "hf_" + noise(34),
    f"SG.{noise(22)}.{noise(43)}",
    "dop_v1_" + noise(64, "0123456789abcdef"),
]


@pytest.mark.parametrize("secret", SHAPED, ids=range(len(SHAPED)))
def test_a_token_is_matched_whole(secret):
    assert [found.text for found in secret_shapes.in_text(f'Use "{secret}".', {})] == [secret]


def test_placeholders_and_look_alikes_are_no_secrets():
    header = PRIVATE_KEY.partition("\n")[0]
    for text in (
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "sk-ant-" + "api03-your-key-goes-here-" + "a" * 40,
        TOKEN[:-1],
        "a" + TOKEN,
        "AKIA" + noise(17, UPPER),
        "task-" + noise(48),
        f"The file starts with {header} and then the key follows on several lines",
        f"{header}\n...\n{header.replace('BEGIN', 'END')}",
        PRIVATE_KEY.replace("PRIVATE", "PUBLIC"),
        noise(40, "0123456789abcdef"),
    ):
        assert secret_shapes.in_text(text, {}) == [], text


def test_only_real_values_of_secret_looking_keys_count():
    value = noise(20)
    for key in ("API_KEY", "apiKey", "DB_PASS", "client_secret", "BOT_TOKEN_2", "PGPASSWORD"):
        assert secret_shapes.of_env({key: value}) == {value: key}
    assert secret_shapes.of_env({"DATABASE_URL": f"postgres://app:{value}@db"}) == {
        value: "DATABASE_URL"
    }
    for key in ("KEYBOARD", "TOKEN_URL", "PUBLIC_KEY", "MAX_TOKENS", "BYPASS", "KEY_ID", "MODEL"):
        assert secret_shapes.of_env({key: value}) == {}
    assert secret_shapes.of_env({"TZ": "Europe/Rome"}) == {}
    for harmless in ("true", "postgres", "changeme123", "your-api-key", "<the token>", "${OTHER}"):
        assert secret_shapes.of_env({"API_KEY": harmless}) == {}


@pytest.fixture
def env(queue, prepared):
    def add_env(queue):
        queue.commit({".gitignore": ".env\n"})
        queue.write(".env", f"\ufeffexport DB_PASSWORD='{PASSWORD}'\r\nTZ=Europe/Rome\r\n")

    return prepared(queue, add_env)


@pytest.mark.parametrize("flags", [[], ["--no-commit"], ["--dry-run"], ["--json"]])
def test_a_write_is_refused_without_an_echo(env, flags):
    before = env.state()
    for secret, name, part in (
        (TOKEN, "a GitHub token", TOKEN[4:20]),
        (PRIVATE_KEY, "a private key", KEY_LINES[0][:16]),
        (PASSWORD, "the value of DB_PASSWORD from .env", noise(8)),
    ):
        for done in (
            update(env, f"See [[{secret}]].", *flags, status=1),
            note(env, f"It's {secret}", *flags, status=1),
        ):
            assert name in done.err and part not in done.text
    assert env.state() == before


@pytest.mark.parametrize(
    "lines",
    [
        "API_KEY={}\nAPI_KEY=\n",
        "API_KEY: {}\n",
        "API_KEY:{}\n",
        'A=b\n\nAPI_KEY="{}\nB=c\n',
        "set API_KEY={}\r\n",
        '$env:API_KEY = "{}"\r\n',
    ],
)
def test_a_value_is_kept_out_however_its_line_was_typed(env, lines):
    env.write(".env", lines.format(noise(20)))
    assert "the value of API_KEY" in update(env, f"Use {noise(20)}.", status=1).err


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_a_file_of_secrets_that_cannot_be_read_stops_a_write(env, encoding):
    env.write(".env", f"API_KEY=é{noise(20)}\n".encode(encoding))
    assert ".env:1: the text is not UTF-8" in update(env, f"Use é{noise(20)}.", status=1).err
    assert ".env:1: the text is not UTF-8" in env.run("doctor", status=1).text
    env.commit({"src/app.py": "four\n"})
    env.write("src/app.py", "five\n")
    assert gate_findings(env) == []
    env.write("brain/.secrets-allow", ".env\n")
    update(env, "It is encrypted.")


def test_harmless_values_pass(env):
    env.write(".env.example", "APP_KEY=local-dev-1234\n")
    env.write(".env", env.read(".env") + "APP_KEY=local-dev-1234\n")
    truth = "We are in Europe/Rome, with local-dev-1234 and DB_PASSWORD."
    update(env, truth)
    assert truth in env.run("read-page", "queue").out


def test_a_commit_message_is_checked_too(queue):
    queue.write("brain/stack.md", "# Tech stack\n")
    done = queue.run("commit", "-m", f"Rotate {TOKEN}", status=1)
    assert "the message holds a GitHub token" in done.err and TOKEN not in done.text


def test_a_secret_in_a_files_name_is_not_echoed(queue):
    queue.write(f"brain/{TOKEN}.txt", TOKEN)
    assert [finding.path for finding in gate_findings(queue)] == ["brain/[HIDDEN].txt"]


def test_a_dry_run_hides_the_secrets_that_its_diff_passes(queue):
    update(queue, f"{TOKEN}\n\n{PRIVATE_KEY}\n\nEnd.", "--no-verify")
    for truth in ("Gone.", f"{TOKEN}\n\n{PRIVATE_KEY}\nFin."):
        diff = update(queue, truth, "--dry-run").out
        assert "[HIDDEN]" in diff
        assert not any(part in diff for part in (TOKEN, *KEY_LINES))


def test_a_dry_run_hides_a_token_that_the_index_cut_short(queue):
    update(queue, f"{'word ' * 22}{TOKEN}", "--no-verify")
    assert f"{TOKEN[:29]}…" in queue.read("brain/index.md")
    assert TOKEN[4:12] not in update(queue, "Gone.", "--dry-run").out


def test_an_old_secret_blocks_nothing_but_may_not_spread(queue):
    update(queue, f"Use {TOKEN} here.", "--no-verify")
    culprit = queue.head
    note(queue, "Unrelated")
    queue.run("rename-page", "queue", "jobs")
    assert "a GitHub token" in update(queue, f"{TOKEN} or {TOKEN}", id="jobs", status=1).err
    [finding] = secrets.check(Workspace(queue.path, Options()).view())
    assert (finding.path, finding.line) == ("brain/pages/jobs.md", 12)
    assert f"GitHub token (commit {culprit[:7]})" in queue.run("verify", status=1).out


def test_the_gate_minds_the_brain_and_its_skills_but_not_the_code(queue):
    own = [".claude/skills/own/SKILL.md", "brain/notes.txt", "brain/state/log/a.ndjson"]
    for path in [*own, "src/app.py"]:
        queue.write(path, f"{TOKEN}\n")
    queue.write("brain/picture.png", f"\0{TOKEN}")
    assert [finding.path for finding in gate_findings(queue)] == own


def test_a_personal_brain_answers_for_every_file(personal):
    personal.write(".env", f"API_KEY={noise(20)}\n")
    personal.write("inbox/idea.md", f"{TOKEN}\n")
    dotenv, idea = gate_findings(personal)
    assert (dotenv.path, idea.path) == (".env", "inbox/idea.md")
    assert ".gitignore" in dotenv.hint


@pytest.mark.parametrize("more_files", [0, 60])
def test_a_skill_is_exempt_only_where_it_is_as_upstream_has_it(queue, more_files):
    folder = ".claude/skills/scanner"
    for number in range(more_files):
        queue.write(f"{folder}/rules/{number}.txt", "A rule.\n")
    queue.write(f"{folder}/SKILL.md", "Finds tokens.\n")
    queue.write(f"{folder}/sample.txt", f"{TOKEN}\n")
    assert gate_says(queue) == ["this is a GitHub token"]
    tree = queue.git("write-tree", f"--prefix={folder}")
    lock = f"skills_dir: .claude/skills\ninstalled:\n  scanner:\n    tree: {tree}\n"
    queue.write("brain/wiki/skills/index.yaml", lock)
    assert gate_says(queue) == []
    queue.write(f"{folder}/SKILL.md", f"Mine is {TOKEN}\n")
    assert [finding.path for finding in gate_findings(queue)] == [f"{folder}/SKILL.md"]


def test_the_allow_list_takes_what_the_hint_says_or_a_path(env):
    allow = "brain/.secrets-allow"
    for secret in (TOKEN, PASSWORD):
        hint = update(env, secret, "--json", status=1).json["findings"][0]["hint"]
        line = hint.partition("add the line ")[2].removesuffix(f" to {allow}")
        env.write(allow, f"\ufeff# Samples\r\n\r\n{line.swapcase()}  # revoked\r\n")
        update(env, secret)
        update(env, REDIS)
    env.write(allow, "brain/pages/sample-*.md\n")
    env.create_page("sample-tokens", TOKEN)
    update(env, TOKEN, status=1)
    assert REDIS in env.read(PAGE)


def test_a_redirected_brain_minds_the_code_repositorys_env(repo, personal):
    repo.write(".mindmux/preferences.json", f'{{"brainRoot": "{personal.path}"}}')
    repo.write(".env", f"API_KEY={noise(20)}\n")
    args = ["--title", "Shop", "--category", "projects", "--truth", noise(20)]
    assert "API_KEY" in repo.run("create-page", *args, status=1).err


def test_a_masked_read_cannot_be_written_back_over_its_secret(queue):
    update(queue, f"Use {TOKEN} today.", "--no-verify")
    read = queue.run("read-page", "queue", "--truth")
    assert read.out.strip() == "Use [HIDDEN] today."
    assert "stands for a secret" in read.err
    before = queue.state()
    refused = update(queue, read.out.replace("today", "now"), status=1)
    assert "[HIDDEN] would replace a GitHub token" in refused.err
    assert queue.state() == before
    queue.write("brain/.secrets-allow", "brain/pages/queue.md\n")
    assert TOKEN in queue.run("read-page", "queue").out
    (queue / "brain/.secrets-allow").unlink()
    update(queue, "Use [REDACTED] now. Output shows it as hidden.")


@pytest.mark.parametrize(("name", "encoding"), [(".env.local", "utf-8"), (".env", "utf-16")])
def test_output_hides_the_values_of_the_main_work_tree(repo, name, encoding):
    value = noise(14)
    repo.commit({"src/app.py": "new\n"}, f"Log in with {value}")
    repo.git("worktree", "add", "-q", "../linked")
    assert value in repo.run("why", "src/app.py", cwd="../linked").out
    repo.write(name, f"DB_PASSWORD={value}\n".encode(encoding))
    assert "Log in with [HIDDEN]" in repo.run("why", "src/app.py", cwd="../linked").out
