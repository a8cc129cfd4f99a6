"""A plugin keeps every file that it needs, however it leads to the file."""

import json

import pytest

from brain_git.git.entries import FILE, SYMLINK
from brain_git.git.trees import File
from brain_git.skills.registries import trimming
from brain_git.skills.registries.files import DownloadedFiles
from tests.support.skills import locked, skill

MANIFEST = ".claude-plugin/plugin.json"
SKILL = "skills/a/SKILL.md"
SPARE = {"tests/test_a.py": "", "README.md": "See tests/test_a.py."}


def spare(files, entry=None):
    """What is left out. A text that starts with an arrow is a link."""
    made = {}
    for path, text in ({MANIFEST: "{}", "examples/a.txt": ""} | SPARE | files).items():
        mode = SYMLINK if text.startswith("->") else FILE
        made[path] = File.of(mode, text.removeprefix("->").encode())
    return trimming.unneeded(DownloadedFiles(made), "", entry or {})


@pytest.mark.parametrize(
    "files",
    [
        {"hooks/run.sh": 'cat "$DIR/examples/$name"'},
        {"hooks/run.js": "read(`${base}/examples/${name}`)"},
        {"hooks/run.sh": 'cat "$DIR"/examples/"$name"'},
        {SKILL: "List ${CLAUDE_PLUGIN_ROOT:-.}/examples"},
        {SKILL: "Read examples/*.txt and README.md."},
        {"SKILL.md": "Pick one from `examples/`."},
        {"skills/a/run.js": "join(__dirname, '..', '..', '..', 'examples')"},
        {SKILL: "Follow docs/how.md.", "docs/how.md": "Copy ../examples/a.txt"},
        {SKILL: "Follow ../../GUIDE.md.", "GUIDE.md": "Copy examples/a.txt"},
        {"hooks/hooks.json": "${CLAUDE_PLUGIN_ROOT}/.tools/go", ".tools/go": "cat examples/a.txt"},
        {MANIFEST: json.dumps({"commands": "./.claude/do"}), ".claude/do/a.md": "examples/a.txt"},
        {MANIFEST: json.dumps({"skills": "./"}), "docs/SKILL.md": "See ../examples"},
        {
            "skills": "->.claude/skills",
            ".claude/skills/a": "->../../.agents/a",
            ".agents/a/SKILL.md": "See examples/a.txt",
        },
    ],
)
def test_a_folder_that_the_plugin_leads_to_stays(files):
    assert spare(files) == ["tests"]


@pytest.mark.parametrize(
    "entry",
    [
        {"commands": ["./examples/a.txt"]},
        {"hooks": {"Stop": [{"command": 'sh "${CLAUDE_PLUGIN_ROOT}"/examples/a.txt'}]}},
    ],
)
def test_a_marketplace_elsewhere_leads_to_a_folder_too(entry):
    assert spare({}, entry) == ["tests"]


def test_a_skill_that_speaks_of_the_users_folders_keeps_none():
    assert spare({SKILL: "Write to examples/ and tests/NAME.py."}) == ["examples", "tests"]


def test_a_sample_skill_stays_only_if_its_skill_names_it():
    files = {
        SKILL: "Start from examples/basic/SKILL.md.",
        "skills/a/examples/basic/SKILL.md": "",
        "skills/a/examples/other/SKILL.md": "",
    }
    assert spare(files) == ["examples", "tests", "skills/a/examples/other/SKILL.md"]


def test_an_ignored_plugin_is_restored_as_locked_after_the_rules_change(
    repo, make_registry, sealed, tmp_path, monkeypatch
):
    kit = make_registry("kit")
    files = {MANIFEST: '{"name": "kit"}', SKILL: skill("a"), "src/a.txt": "a\n", "docs/a.md": ""}
    kit.commit(files | SPARE | {"skills/a/examples/b/SKILL.md": skill("b")})
    repo.commit({".gitignore": ".claude/\n"})
    repo.run("install", "kit", "--plugin", "--from", kit.url)
    entry = locked(repo)["kit"]
    assert entry["left_out"] == ["docs", "tests", "skills/a/examples/b/SKILL.md"]
    kit.git("rm", "-qr", *entry["left_out"])
    assert entry["tree"] == kit.git("write-tree")

    monkeypatch.setattr(trimming, "unneeded", lambda *_: ["src"])
    for cached in sealed.rglob("git-brain/skills/*"):
        cached.unlink()
    clone = repo.clone(tmp_path / "clone")
    clone.run("install", "--frozen")
    assert clone.read(".claude/skills/kit/src/a.txt") == "a\n"
    assert not (clone / ".claude/skills/kit/tests").exists()


def test_a_plugin_at_the_top_brings_what_it_needs_and_no_fixture(repo, make_registry):
    kit = make_registry("kit")
    needed = {
        MANIFEST: '{"name": "kit"}',
        "skills/kit/SKILL.md": skill("kit") + "Run `python scripts/run.py`. See docs/how.md.\n",
        "scripts/run.py": "import engine\nopen(ROOT / 'examples')\n",
        "engine/__init__.py": "",
        "docs/how.md": "How.\n",
        "examples/one.txt": "One.\n",
        "README.md": "Run tests/test_run.py.\n",
    }
    spare = {
        "tests/test_run.py": "",
        "tests/fixtures/skills/dummy/SKILL.md": skill("dummy"),
        "examples/sample/SKILL.md": skill("sample"),
        "skills/kit/tests/broken/SKILL.md": skill("broken"),
        ".github/workflows/ci.yml": "on: push\n",
        ".cursor/skills/kit/SKILL.md": skill("kit"),
    }
    kit.commit(needed | spare)
    repo.run("install", "kit", "--from", kit.url)
    files = repo.git("ls-tree", "-r", "--name-only", "HEAD:.claude/skills/kit").splitlines()
    assert (sorted(files), locked(repo)["kit"]["plugin"]) == (sorted(needed), "kit")
