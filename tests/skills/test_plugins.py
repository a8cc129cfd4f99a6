import io
import json
import zipfile
from hashlib import sha256

import pytest

from brain_git.cli import options
from brain_git.skills.formats.manifest import MARKETPLACE
from brain_git.skills.formats.plugin import MANIFEST
from tests.support.skills import SETTINGS, locked, skill, tree

AUDIT = ".claude/skills/audit"


def hooks(*events):
    entry = [{"hooks": [{"type": "command", "command": "echo hi"}]}]
    return json.dumps({"hooks": dict.fromkeys(events, entry)}, indent=1)


def publish_plugins(market):
    server = {"go": {"command": "gopls", "startupTimeout": 5}}
    plugins = [
        {"name": "audit", "source": "./audit", "version": "0.1"},
        {"name": "go", "source": "./go", "strict": False, "lspServers": server},
        {"name": "pair", "source": "./", "strict": False, "skills": ["./own/one", "./own/two"]},
        {"name": "gone", "source": {"source": "github", "repo": "acme/gone"}},
    ]
    market.commit(
        {
            MARKETPLACE: json.dumps({"plugins": plugins}),
            f"audit/{MANIFEST}": '{"name": "audit", "version": "2.0.0"}',
            "audit/skills/scan/SKILL.md": skill("scan") + "Run ${CLAUDE_PLUGIN_ROOT}/bin/scan.sh\n",
            "audit/skills/plain/SKILL.md": skill("plain"),
            "audit/bin/scan.sh": "one\n\n\n\ntwo\n",
            "audit/hooks/hooks.json": hooks("Stop"),
            "go/README.md": "Go\n",
            **{f"own/{name}/SKILL.md": skill(name) for name in ("one", "two", "three")},
        }
    )


@pytest.fixture
def market(repo, make_registry, prepared):
    made = prepared(make_registry("market"), publish_plugins)
    registry = f"registries:\n  - {{name: market, url: '{made.url}'}}\n"
    settings = f"agents: [claude-code, codex]\n{registry}"
    prepared(repo, lambda repo: repo.commit({SETTINGS: settings}))
    return made


def test_a_skill_brings_its_plugin_with_the_hooks_off_until_they_are_allowed(repo, market):
    run = repo.run("install", "scan")
    assert "so it comes with its plugin audit" in run.err
    assert "hook (off): Stop: echo hi" in run.err
    assert "codex cannot use the hooks of audit" in run.err
    assert repo.git("tag") == f"brain/audit/2.0.0-{repo.head[:7]}"
    assert not (repo / AUDIT / "hooks/hooks.json").exists()
    assert repo.run("list", "--json").json[0]["states"] == ["off"]
    assert "already installed: audit" in repo.run("install", "plain").out

    repo.commit({f"{AUDIT}/bin/scan.sh": "mine\n\n\n\ntwo\n"})
    market.commit({"audit/bin/scan.sh": "one\n\n\n\nnew\n", "audit/hooks/hooks.json": hooks("A")})
    repo.run("update")
    assert not (repo / AUDIT / "hooks/hooks.json").exists()
    repo.run("install", "audit", "--allow-run", "--offline")
    assert repo.read(f"{AUDIT}/hooks/hooks.json") == hooks("A")
    assert repo.read(f"{AUDIT}/bin/scan.sh") == "mine\n\n\n\nnew\n"
    assert locked(repo)["audit"]["tree"] == tree(market, "audit")

    repo.run("undo")
    assert not (repo / AUDIT / "hooks/hooks.json").exists()
    repo.run("uninstall", "audit")
    assert not (repo / AUDIT).exists()


@pytest.mark.parametrize(
    "added",
    [
        {"audit/hooks/hooks.json": hooks("Stop", "SessionStart")},
        {"audit/commands/go.md": "---\nallowed-tools: Bash\n---\n"},
    ],
)
def test_an_update_that_adds_something_that_runs_stops(repo, market, prepared, added):
    prepared(repo, lambda repo: repo.run("install", "audit", "--allow-run"))
    market.commit(added)
    before = repo.state()
    assert "--allow-run" in repo.run("update", status=1).err
    assert repo.state() == before
    repo.run("update", "--allow-run")
    assert tree(repo, AUDIT) == tree(market, "audit")


@pytest.mark.parametrize("answer", [True, False])
def test_a_person_is_asked(repo, market, monkeypatch, answer):
    monkeypatch.setattr(options, "can_ask", lambda: True)
    monkeypatch.setattr("click.confirm", lambda *_, **__: answer)
    assert "audit would run by itself:\n  hook: Stop: echo hi" in repo.run("install", "audit").err
    assert (repo / AUDIT / "hooks/hooks.json").exists() == answer


def test_a_plugin_that_only_its_marketplace_describes(repo, market, sealed):
    repo.commit({".gitignore": ".claude/\n"})
    repo.run("install", "go", "pair", "--allow-run")
    found = sorted(path.parent.name for path in (repo / ".claude/skills/pair").rglob("SKILL.md"))
    assert found == ["one", "two"]
    clone = type(repo)(repo.path.parent / "clone")
    repo.git("clone", "-q", ".", str(clone.path))
    for cached in sealed.rglob("git-brain/skills/*"):
        cached.unlink()
    clone.run("install")
    manifest = json.loads(clone.read(f".claude/skills/go/{MANIFEST}"))
    assert manifest["lspServers"] == {"go": {"command": "gopls", "startupTimeout": 5}}


def test_an_unreachable_plugin_fails_only_when_it_is_asked_for(repo, market):
    run = repo.run("list", "--available", "--json")
    assert "1 plugin held elsewhere could not be fetched: gone" in run.err
    plugins = [row["name"] for row in run.json if row["kind"] == "plugin"]
    assert plugins == ["audit", "go", "gone"]
    assert repo.run("list", "--available", "DOES", "thr", "--json").json[0]["name"] == "three"
    repo.run("install", "git-brain")
    assert "cannot fetch" in repo.run("install", "gone", status=1).err


def test_a_plugin_in_an_archive(repo, website):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(f"z-1/{MANIFEST}", '{"name": "z", "version": "1.0"}')
        archive.writestr("z-1/commands/go.md", "Go\n")
    (served := repo.path.parent / "served").mkdir(exist_ok=True)
    (served / "z.zip").write_bytes(data.getvalue())
    source = {"source": "archive", "url": f"{website.url}/z.zip", "sha256": "0" * 64}

    def describe():
        repo.write(f"m/{MARKETPLACE}", json.dumps({"plugins": [{"name": "z", "source": source}]}))

    describe()
    assert "sha256" in repo.run("install", "z", "--from", "m", status=1).err
    source["sha256"] = sha256(data.getvalue()).hexdigest()
    describe()
    repo.run("install", "z", "--from", "m")
    assert repo.read(".claude/skills/z/commands/go.md") == "Go\n"
    assert "1 skill up to date" in repo.run("update").out


def test_doctor_finds_what_a_skill_refers_to_and_lacks(repo):
    text = (
        "See [a](references/a.md), [b](b.md) and `scripts/go.sh`.\n"
        "For example, `scripts/any.py`. The project has `scripts/build.sh`.\n"
        "```\n${CLAUDE_PLUGIN_ROOT}/bin/scan.sh\n```\n"
    )
    repo.commit({f"{AUDIT}/SKILL.md": text, f"{AUDIT}/b.md": "", "scripts/build.sh": ""})
    repo.run("init")
    said = [line for line in repo.run("doctor").out.splitlines() if "refers to" in line]
    assert [line.partition("refers to ")[2] for line in said] == [
        "references/a.md, which it lacks",
        "scripts/go.sh, which it lacks",
        "${CLAUDE_PLUGIN_ROOT}/bin/scan.sh, but is here without its plugin",
    ]
