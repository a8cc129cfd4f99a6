"""Repositories as text: a `git fast-export` stream, and what git does not carry to a clone.

A folder under `brains/` is what one release stored, and is never written again. To add one:

    STORE_BRAINS=NAME python -m pytest tests/released/stored.py

`0.1.0` is in format 1. `format-2` was stored by commit 8f2a12f, and is the first with `anchored`.
"""

import json
import os
import shlex
import sys
from pathlib import Path

from tests.support import research
from tests.support.sandbox import Sandbox
from tests.support.skills import Registry, skill

BRAINS = Path(__file__).with_name("brains")
PYTHON = "@PYTHON@"
REGISTRY = "file:///registries/team.git"
NEEDY = "parameters:\n  - name: tone\n    default: plain\n"


SETTINGS = 'APPS = ["a"]\nAPPS += ["b"]\n\n\ndef retry():\n    return 2\n'
SCHEMA = "package db\n\n//go:embed one.sql\nvar schema string\n"
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo audited"}]}]}}


def restore(release, name, folder):
    box = Sandbox.create(folder / name)
    stream = (BRAINS / release / f"{name}.fast-export").read_bytes().decode()
    box.git("fast-import", "--quiet", stdin=stream)
    box.git("reset", "-q", "--hard")
    clone = json.loads((BRAINS / release / f"{name}.json").read_bytes())
    assert box.head == clone["head"]
    for key, value in clone["config"].items():
        box.git("config", key, value.replace(PYTHON, sys.executable))
    for path, lines in clone["files"].items():
        box.write(path, "".join(lines))
        if path.startswith(".git/hooks/"):
            (box / path).chmod(0o755)
    return box


def serve(registry):
    """The stored address names no real folder. Git is told where the registry is for this test."""
    registry.git("config", "--global", f"url.{registry.path.as_uri()}.insteadOf", REGISTRY)


def _store(box, folder):
    settings = box.git("config", "-z", "--local", "--get-regexp", r"^(brain|merge)\.", status=None)
    config = dict(item.split("\n", 1) for item in settings.split("\0")[:-1])
    paths = box.git("ls-files", "--others").splitlines()
    paths += [path for path in [".git/hooks/pre-commit"] if (box / path).exists()]
    clone = {
        "head": box.head,
        "config": {key: value.replace(sys.executable, PYTHON) for key, value in config.items()},
        "files": {path: box.read(path).splitlines(keepends=True) for path in paths},
    }
    texts = {
        "fast-export": box.process("git", "fast-export", "--all").out,
        "json": json.dumps(clone, indent=1) + "\n",
    }
    for suffix, text in texts.items():
        assert str(box.path.parent) not in text
        (folder / f"{box.path.name}.{suffix}").write_bytes(text.encode())


def _run(box, *lines):
    for line in lines:
        box.run(*shlex.split(line))


def _project(box, clock):
    box.commit({"src/queue.py": "one\n", "src/cache.py": "one\n", **research.PROJECT}, "Start")
    create = "create-page --category decision --title"
    _run(
        box,
        "init",
        "wire --mcp",
        "install-hooks --agent",
        f"{create} Queue --tags jobs,infra --truth 'Jobs wait in Redis.' --covers src/queue.py",
        f"{create} Cache --truth 'A café menu is cached. See [[queue]].' --covers src/cache.py",
        f"{create} Cron --truth 'Cron starts the jobs.'",
    )
    box.run("update-root", "stack", stdin="Python and Postgres.")
    clock("2026-06-23T09:00:00+02:00")
    _run(
        box,
        "update-truth queue --truth 'Jobs wait in Postgres.' --summary 'One fewer service'"
        " --kind reversal --reverses 'Jobs wait in Redis'",
        "append-timeline queue --kind evidence --summary 'Fast enough' --source 'A load test'"
        " --affects cache",
        "archive-page cron --reversal-summary 'The queue does it'",
    )
    box.commit({"src/queue.py": "two\n", "src/cache.py": "two\n"}, "Change the code")
    clock("2026-06-24T09:00:00+02:00")
    _run(box, "confirm queue")
    research.researched(box)
    research.finish(box)
    _skills(box)


def _skills(box):
    _run(
        box,
        f"registry add team {REGISTRY} --type git",
        "install alpha beta gamma",
        "config alpha tone dry",
        "pin beta",
        "disable gamma",
        "score alpha 0.5",
    )
    box.replace(".claude/skills/alpha/SKILL.md", "step 12\n", "our step\n")
    box.commit(message="Edit a skill")


def _personal(box):
    _run(
        box,
        "setup --name Test",
        "wiki add-kind firms --description Firms",
        "create-page --category projects --title Kitchen --truth 'A new floor.'",
        "create-page --category firms --title Tiles --truth 'Sells tiles for the [[kitchen]].'",
        "wiki set tiles city=Bari",
        *(f"diary add {task} --project kitchen --due today" for task in ("Order", "Call", "Pay")),
        "diary postpone order +2d",
        "diary done call",
    )
    _skills(box)


def _anchored(box):
    """Pages on symbols, all fresh when stored, and a plugin."""
    code = {"settings.py": SETTINGS, "db.go": SCHEMA, "lib/a.txt": "1\n"}
    box.commit(code | {"hosts.py": "HOSTS = [1]\nHOSTS += [2]\n"}, "Start")
    box.run("init")
    box.create_page("apps", "Two apps run.", "--covers", "settings.py::APPS")
    box.create_page("both", "It holds.", "--covers", "settings.py::retry,db.go::schema,lib")
    box.create_page("blind", "There are two hosts.", "--covers", "hosts.py::HOSTS")
    box.commit({"hosts.py": "HOSTS = [1]\nHOSTS += [2, 3]\n"}, "Add a host")
    box.run("rename-page", "blind", "hosts")
    box.commit({"db.go": SCHEMA.replace("string", "[]byte"), "lib/a.txt": "2\n"}, "Use bytes")
    box.run("confirm", "both")
    box.write("early.py", "LIMIT = 1\nLIMIT += 1\n")
    box.create_page("early", "Its code came later.", "--covers", "early.py::LIMIT")
    box.commit(message="Add a limit")
    _run(box, f"registry add team {REGISTRY} --type git", "install audit --allow-run")
    box.run("stale", "--check")


def _publish_plugin(registry):
    plugins = [{"name": "audit", "source": "./audit"}]
    files = {
        ".claude-plugin/marketplace.json": json.dumps({"plugins": plugins}),
        "audit/.claude-plugin/plugin.json": '{"name": "audit", "version": "2.0.0"}',
        "audit/skills/scan/SKILL.md": skill("scan"),
        "audit/hooks/hooks.json": json.dumps(HOOKS),
    }
    registry.commit(files)


def test_store_the_brains_of_this_release(tmp_path, clock):
    """Not collected unless this file is named. It is a test so as to run in the sealed home."""
    folder = BRAINS / os.environ["STORE_BRAINS"]
    folder.mkdir(parents=True)
    registry = Registry.create(tmp_path / "registry")
    registry.publish("alpha", NEEDY)
    registry.publish("beta")
    registry.publish("gamma")
    _publish_plugin(registry)
    serve(registry)
    anchored = Sandbox.create(tmp_path / "anchored")
    _anchored(anchored)
    project, personal = (Sandbox.create(tmp_path / name) for name in ("project", "personal"))
    _project(project, clock)
    _personal(personal)
    for box in (registry, project, personal, anchored):
        assert box.status == []
        _store(box, folder)
