import shlex

import pytest

from tests.support.sandbox import Sandbox

OLD_PAGE = (
    "---\nid: old\ntitle: Old\ncategory: decision\nstatus: active\n---\n\n## compiled_truth\n\n"
    "See [[gone]].\n\n## timeline\n\n- time: 2026-01-01T10:00:00\n  kind: note\n  summary: - x\n"
)
OLD_BRAIN = {
    "brain/pages/old.md": OLD_PAGE,
    "brain/index.md": "# Brain Index\n\n_Auto-generated. Last updated 2026-01-01T10:00:00Z._\n",
    "BRAIN.md": "Run `node bin/brain.mjs`.\n",
}


def test_a_vaults_excluded_files_are_not_adopted(repo):
    repo.write(".obsidian/app.json", '{"userIgnoreFilters": ["Private/"]}')
    for path in ("Note.md", "Private/Secret.md", "Private/scan.png"):
        repo.write(path, "Words.\n")
    repo.run("init")
    assert repo.git("ls-files", "Note.md", "Private") == "Note.md"


def test_init_is_one_commit_and_safe_to_repeat(repo):
    start = repo.head
    done = repo.run("init", "--json", cwd="src").json
    assert repo.git("rev-parse", "HEAD^") == start
    made = {"BRAIN.md", "CLAUDE.md", "AGENTS.md", ".gitattributes", "brain/stack.md"}
    assert made | {".claude/skills/git-brain/SKILL.md", "brain/index.md"} < set(repo.changed())
    assert sorted(done["tags"]) == repo.git("tag").split()
    assert (repo / ".git/hooks/pre-commit").exists()
    assert repo.status == []
    before = repo.state()
    assert repo.run("init", "--json").json["commit"] is None
    assert repo.state() == before


def test_init_ends_with_questions_that_have_answers(repo):
    record = "# 1. Use one queue\n\n## Status\n\nAccepted\n\n## Decision\n\nOne is enough.\n"
    files = {"src/app.py": "retry\n", "docs/adr/0001-use-one-queue.md": record}
    repo.commit(files, "fix: Retry at night (#3)\n\n" + "The broker restarts, and drops jobs. " * 2)
    said = repo.run("init").out
    assert "Read 2 commits, not counting merges and bots: 1 with a reason, and 0 reverts." in said
    asked = [shlex.split(line)[2:] for line in said.splitlines() if line.startswith("  git brain")]
    assert asked == [
        ["why", "src/app.py"],
        ["search", "--commits", "retry at night"],
        ["search", "use one queue"],
    ]
    for words, answer in zip(asked, ["broker restarts"] * 2 + ["One is enough"], strict=True):
        assert answer in repo.run(*words).out
    assert "the skill git-brain-bootstrap" in said
    assert "why --leads" in repo.read(".claude/skills/git-brain-bootstrap/SKILL.md")


@pytest.mark.parametrize("flags", [[], ["--personal"]])
def test_a_fresh_brain_on_an_unborn_branch_has_no_warning(tmp_path, flags):
    fresh = Sandbox.create(tmp_path / "fresh")
    fresh.run("init", *flags)
    assert fresh.run("doctor", "--offline", "--json").json["findings"] == []
    assert fresh.status == []


def test_a_dry_run_installs_nothing(repo):
    before = repo.state(), repo.read(".git/config")
    assert "+++ b/BRAIN.md" in repo.run("init", "--dry-run").out
    assert (repo.state(), repo.read(".git/config")) == before
    assert not (repo / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize("tracked", [True, False])
def test_a_brain_md_brain_is_adopted_flaws_and_all(repo, tracked):
    for path, text in OLD_BRAIN.items():
        repo.write(path, text)
    if tracked:
        repo.commit()
    repo.write("brain/boot/local.yaml", "capabilities: []\n")
    assert "--replace-manual" in repo.run("init").err
    assert repo.git("show", "HEAD:brain/pages/old.md") + "\n" == OLD_PAGE
    assert "[old](pages/old.md)" in repo.read("brain/index.md")
    assert "local.yaml" not in repo.git("ls-files")
    assert repo.read("BRAIN.md") == OLD_BRAIN["BRAIN.md"]
    repo.run("init", "--replace-manual")
    assert "git brain update-truth" in repo.git("show", "HEAD:BRAIN.md")


def test_the_users_edited_and_ignored_files_stay_out_of_the_commit(repo):
    repo.commit({"AGENTS.md": "Rules.\n", ".gitignore": ".claude/\nCLAUDE.md\n"})
    repo.write("AGENTS.md", "Rules, being edited.\n")
    assert "AGENTS.md has uncommitted edits" in repo.run("init").err
    assert repo.status == [" M AGENTS.md"]
    assert repo.read("AGENTS.md").startswith("Rules, being edited.\n\n<!-- BEGIN brain.md -->")
    assert (repo / ".claude/skills/git-brain/SKILL.md").exists()
    assert "claude" not in repo.git("ls-files").lower()


def test_a_named_agent_is_wired_and_gets_the_skill(repo):
    repo.run("init", "--agent", "Codex")
    assert not (repo / "CLAUDE.md").exists()
    assert "git brain" in repo.read(".agents/skills/git-brain/SKILL.md")


def test_a_redirected_brain_is_made_there_and_wired_here(repo, tmp_path):
    sidecar = Sandbox.create(tmp_path / "sidecar")
    repo.commit({".mindmux/preferences.json": '{"brainRoot": "../sidecar/notes"}'})
    repo.run("init")
    assert "notes/stack.md" in sidecar.changed()
    assert repo.changed() == ["AGENTS.md", "BRAIN.md", "CLAUDE.md"]
    assert "`../sidecar/notes/`" in repo.read("AGENTS.md")


def test_setup_takes_every_answer_as_a_flag(tmp_path):
    fresh = Sandbox.create(tmp_path / "fresh")
    fresh.run("setup", "--language", "Italian", "--plugs", "storage=s3")
    assert "Italian" in fresh.read("boot/user.md")
    assert (fresh / "skills/git-brain/SKILL.md").is_file()
    assert (fresh / ".claude/skills/git-brain").is_symlink()
    assert "storage (s3)" in fresh.run().out


def test_a_project_brain_is_never_turned_into_a_personal_one(brain):
    assert "already has a project brain" in brain.run("init", "--personal", status=1).err


def test_a_folder_called_brain_that_is_the_users_own_is_left_alone(repo):
    repo.write("brain/model.py", "work in progress\n")
    before = repo.state()
    assert "brainRoot" in repo.run("init", status=1).err
    assert repo.state() == before


def test_a_later_init_has_a_subject_that_is_true_to_its_commit(repo):
    assert "would change:\n  .claude/" in repo.run("init", "--dry-run").err
    repo.run("init")
    repo.create_page("queue")
    repo.commit({"AGENTS.md": "Ours alone.\n"})
    flags = ["--source", "acme/git-brain@v1", "--json"]
    done = repo.run("init", "--github", *flags).json
    assert "AGENTS.md" in done["paths"]
    assert done["subject"] == "brain: set up the brain, with the workflow"
    assert repo.run("init", "--updates", *flags).json["subject"] == "brain: add the workflow"
