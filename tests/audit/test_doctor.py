import re
import shutil
from pathlib import Path

import pytest

from tests.support.hooks import TOKEN, new_page
from tests.support.sandbox import Sandbox

SKILL = "skills/git-brain/SKILL.md"
NEEDY = "---\nname: needy\ndescription: x\n{}\n---\n"
LOCK = "wiki/skills/index.yaml"
ENTITY = "---\ntype: person\ndate: 2026-06-01\n---\n\nThe editor.\n"


@pytest.fixture
def sound(tmp_path, prepared):
    def start(sandbox):
        Sandbox.create(sandbox.path)
        (sandbox / "skills").mkdir()
        sandbox.run("init", "--personal")

    return prepared(Sandbox(tmp_path / "sound"), start)


def troubled(sandbox, *flags):
    """The checks that do not pass, with how each went."""
    run = sandbox.run("doctor", "--json", *flags, status=None)
    assert run.status == (not run.json["ok"])
    assert all(item["path"] and item["hint"] for item in run.json["findings"])
    return {
        item["check"]: item["status"] for item in run.json["checks"] if item["status"] != "pass"
    }


def write_skills(sandbox):
    writes({"skills/mine/SKILL.md": "x", "skills/devil/SKILL.md": "x"})(sandbox)
    entry = '{"source": "team/skills", "sourceType": "github"}'
    sandbox.write("skills-lock.json", f'{{"version": 1, "skills": {{"mine": {entry}}}}}')
    sandbox.run("wire", "--no-commit")


def hide_a_skill(_):
    folder = Path.home() / ".claude/skills/git-brain"
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text("Another one.")


def writes(files):
    def plant(sandbox):
        for path, content in files.items():
            sandbox.write(path, content)
        sandbox.run("reindex", "--no-commit", status=None)

    return plant


def needs(lines):
    def plant(sandbox):
        sandbox.write("skills/needy/SKILL.md", NEEDY.format(lines))
        sandbox.write(".claude/skills/needy/SKILL.md", NEEDY.format(lines))
        sandbox.write(LOCK, sandbox.read(LOCK) + "  needy: {}\n")

    return plant


def track_env(sandbox):
    sandbox.write(".env", "A=b\n")
    sandbox.git("add", "-f", ".env")


def edit_a_truth(sandbox):
    sandbox.create_page("editor", "Edits.", category="people")
    sandbox.replace("wiki/people/editor.md", "Edits.", "Edits. And writes.")


def retitle(sandbox):
    sandbox.create_page("editor", "Edits.", category="people")
    sandbox.replace("wiki/people/editor.md", "title: Editor", "title: The editor")


def commit_an_edited_truth(sandbox):
    edit_a_truth(sandbox)
    sandbox.commit()


def reverse_a_held_claim(sandbox):
    sandbox.create_page("editor", "The editor works on Fridays.", category="people")
    flags = ("--kind=reversal", "--summary=No more", "--reverses=The editor works on Fridays.")
    sandbox.run("append-timeline", "--id=editor", *flags)


def break_a_rule(sandbox):
    sandbox.commit({"tools/run.py": "eval(line)\n"})
    sandbox.create_page("p", "It holds.", "--forbid", "eval($$$)", category="projects")


def remove_a_named_file(sandbox):
    sandbox.commit({"tools/seed.sh": "true\n", "tools/CLAUDE.md": "Run `seed.sh` first.\n"})
    sandbox.git("rm", "tools/seed.sh")


def dangle(sandbox):
    (sandbox / ".claude/skills/gone").symlink_to("../../skills/gone")


def add_a_lost_registry(sandbox):
    sandbox.write("boot/skills.yaml", "registries:\n  - {name: gone, type: local, path: nowhere}\n")


CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
KIND = "---\ntype: index\nfields: [colour]\n---\n"
FAULTS = [
    ("boot", "fail", lambda s: (s / "boot/soul.md").unlink()),
    ("frontmatter", "fail", writes({"wiki/note.md": "---\ntype: [\n---\n"})),
    ("frontmatter", "warn", writes({"wiki/note.md": "---\ntype: note\n---\n"})),
    ("frontmatter", "warn", writes({"wiki/README.md": ENTITY})),
    ("sections", "fail", writes({"wiki/note.md": ENTITY + "<!-- compiled_truth -->\n"})),
    ("folder-index", "warn", writes({"wiki/sessions/.gitkeep": ""})),
    ("kinds", "warn", writes({"wiki/cars/index.md": KIND, "wiki/cars/van.md": ENTITY})),
    ("diary-project", "warn", writes({"diary/2026/2026-06-01-call.md": ENTITY})),
    ("dotted-files", "warn", writes({"wiki/people/.index.yaml": "a: b\n"})),
    ("links", "fail", writes({"wiki/note.md": ENTITY + "[[nowhere]]\n"})),
    ("index", "fail", retitle),
    ("conflicts", "fail", writes({"wiki/note.md": ENTITY + CONFLICT})),
    ("env-file", "fail", track_env),
    ("secrets", "fail", writes({"wiki/note.md": ENTITY + TOKEN})),
    ("claims", "warn", reverse_a_held_claim),
    ("timeline", "warn", edit_a_truth),
    ("timeline", "warn", commit_an_edited_truth),
    ("lock", "warn", writes({SKILL: "Edited.\n"})),
    ("lock", "fail", lambda s: shutil.rmtree(s / "skills/git-brain")),
    ("skill-files", "warn", needs("\n---\nRead [the guide](references/guide.md).")),
    ("skill-policy", "fail", writes({"boot/skills.yaml": "policy:\n  require_pin: true\n"})),
    ("hidden-unicode", "fail", needs("# \u202e")),
    ("orphan-skills", "warn", write_skills),
    ("requires", "warn", needs("requires: {capabilities: [telegram]}")),
    ("env", "warn", needs("requires: {env: [NEEDY_TOKEN]}")),
    ("parameters", "warn", needs("parameters: [{name: tone, required: true}]")),
    ("skill-loading", "warn", hide_a_skill),
    ("agent-links", "warn", dangle),
    ("agent-links", "warn", lambda s: (s / ".claude/skills/git-brain").unlink()),
    ("agents", "warn", writes({".claude/settings.json": "{broken"})),
    ("documents", "warn", writes({"boot/skills.yaml": "documents: [nowhere, ../out]\n"})),
    (
        "anchors",
        "warn",
        lambda s: s.create_page("p", "It holds.", "--covers", "x", category="projects"),
    ),
    ("rule", "warn", break_a_rule),
    ("vanished", "warn", remove_a_named_file),
    ("registries", "warn", add_a_lost_registry),
    ("transaction", "fail", lambda s: (s / ".git/brain/pending").mkdir()),
    ("hooks", "warn", lambda s: (s / ".git/hooks/pre-commit").chmod(0o644)),
    ("merge-driver", "warn", lambda s: s.git("config", "--remove-section", "merge.brain")),
]


@pytest.mark.parametrize(("check", "status", "plant"), FAULTS)
def test_a_planted_fault_is_found_by_its_check_alone(sound, check, status, plant):
    plant(sound)
    assert troubled(sound) == {check: status}


def test_a_fresh_init_has_no_warning_and_every_check_has_a_fault_above(sound, started):
    assert troubled(started) == troubled(sound) == {}
    assert {item.check for item in sound.library.checks.doctor().checks} == {f[0] for f in FAULTS}


def test_a_brain_of_one_skill_is_content(repo):
    repo.run("install", "git-brain")
    assert troubled(repo) == {}


def test_lines_score_and_strict(sound):
    add_a_lost_registry(sound)
    sound.write("wiki/sessions/.gitkeep", "")
    out = sound.run("doctor", "--offline").out
    total = out.count("PASS  ") + 1
    assert "WARN  Wiki folders without an index (1)\n      - wiki/sessions/: " in out
    assert "SKIP  Not checked: all registries reachable\n" in out
    assert out.endswith(f"\nScore: {total}/{total} checks, 1 warning\n")
    assert sound.run("doctor", "--offline", "--strict", "--json", status=1).json["ok"] is False


def test_one_unreadable_file_is_reported_once_and_stops_no_other_check(sound):
    sound.write(LOCK, "installed: [\n")
    sound.write("wiki/note.md", ENTITY + "[[nowhere]]\n")
    found = sound.library.checks.doctor().findings
    assert [(item.check, item.path) for item in found] == [
        ("links", "wiki/note.md"),
        ("lock", LOCK),
    ]


def test_a_secret_is_not_quoted_by_another_check(sound):
    sound.write("wiki/note.md", f"{ENTITY}[[{TOKEN}]]")
    for command in (["doctor"], ["lint-links"], ["hook", "lint-links"], ["hook", "doctor"]):
        assert TOKEN not in sound.run(*command, status=1).text


def test_markers_shown_in_a_code_fence_are_no_conflict(sound):
    sound.write("wiki/note.md", f"{ENTITY}```\n{CONFLICT}```\n")
    assert troubled(sound) == {}


def test_ignored_skills_are_missing_from_a_clone_but_break_nothing(repo, tmp_path):
    repo.commit({".gitignore": ".claude/\n"})
    repo.run("install", "git-brain")
    assert troubled(repo.clone(tmp_path / "clone")) == {"agent-links": "warn"}


def test_the_past_is_examined_without_the_machine(brain):
    brain.commit({"brain/pages/a.md": new_page("a", "[[nowhere]]")})
    assert troubled(brain, "--at", "HEAD")["links"] == "fail"
    assert set(troubled(brain, "--at", "HEAD~").values()) == {"skip"}


def test_fix_mends_the_mechanical_faults_in_one_commit(sound):
    dangle(sound)
    (sound / ".claude/skills/git-brain").unlink()
    files = {"wiki/cars/.index.md": "---\ntype: index\n---\nOurs.\n", "wiki/boats/.gitkeep": ""}
    head = sound.commit(files | {"wiki/cars/van.md": ENTITY, "wiki/tools/saw.md": ENTITY})
    sound.run("uninstall-hooks", "--git")
    sound.write("todo/mine.md", "Unrelated.\n")
    before = sound.state(), sound.read(".git/config")
    assert "+++ b/wiki/cars/index.md" in sound.run("doctor", "--fix", "--dry-run").out
    assert (sound.state(), sound.read(".git/config")) == before

    (sound / ".git/brain/pending").mkdir()
    fixed = sound.run("doctor", "--fix", "--json").json
    assert (fixed["commit"], fixed["findings"]) == (sound.head, [])
    assert sound.git("rev-parse", "HEAD~") == head
    assert "Ours." in sound.read("wiki/cars/index.md")
    assert sound.status == ["?? todo/mine.md"]
    assert sound.run("doctor", "--fix", "--json").json["commit"] is None


def test_a_flag_before_the_subcommand_is_not_dropped(sound):
    assert "put it after" in sound.run("doctor", "--dry-run", "semantic", status=2).err


def test_like_findings_are_grouped_to_fit_two_screens_and_json_keeps_them_all(sound):
    for number in range(60):
        sound.write(f"wiki/people/p{number}.md", f"[[gone]] [[gone-{number}]]\n")
        sound.write(f"wiki/kind-{number}/a.md", "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n")
        sound.write(f"diary/2026/2026-06-01-{number}.md", "Some.\n")
    sound.write("wiki/people/odd.md", "---\na: b: c\n---\n")
    out = sound.run("doctor", "--offline", status=1).out
    assert sum(len(line) // 80 + 1 for line in out.splitlines()) <= 48
    assert re.search(r"FAIL  Bad links \(120\)\n(  .*\n)+ +- and \d\d more like it", out)
    assert "broken link [[gone]]\n        60 times; also in wiki/people/p1.md:1, " in out
    assert "wiki/people/odd.md" in out
    findings = sound.run("doctor", "--offline", "--json", status=1).json["findings"]
    assert sum(finding["check"] == "links" for finding in findings) == 120
    assert sound.run("doctor", "--offline", "--all", status=1).out.count("  - ") == len(findings)
