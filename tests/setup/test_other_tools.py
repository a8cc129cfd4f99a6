"""Other tools' hooks, ignore rules and instructions work at every step from `init` to `uninit`."""

import json

import pytest

from brain_git.clone import managers
from brain_git.store.agents import AGENTS
from tests.support.doctor import findings_of
from tests.support.hooks import commit, new_page, script
from tests.support.programs import npm
from tests.support.sandbox import Sandbox

LINT = "echo TEAM-LINT"
STEPS = [
    ["init", "--agent", "all"],
    ["wire", "--agent", "all", "--mcp"],
    ["install-hooks", "all"],
    ["doctor", "--fix", "--offline"],
    ["uninit", "--yes"],
]
IGNORED = ["build/out.js", "docs/private.md", "server/.env", "notes.tmp"]
LEFTHOOK = f"pre-commit:\n  exclude: ['*.md']\n  commands:\n    lint:\n      run: {LINT}\n"
SIMPLE = json.dumps({"simple-git-hooks": {"pre-commit": LINT}}, indent=2) + "\n"


def own_hook(repo):
    script(repo / ".git/hooks/pre-commit", LINT)
    return ["true"]


def tracked_folder(repo):
    script(repo / ".githooks/pre-commit", LINT)
    return ["git", "config", "core.hooksPath", ".githooks"]


def husky(repo):
    repo.write(".husky/pre-commit", f"{LINT}\n")
    return [npm("husky@9.1.7") / "node_modules/.bin/husky"]


def lefthook(repo):
    repo.write("lefthook.yml", LEFTHOOK)
    return [npm("lefthook@2.3.3") / "node_modules/.bin/lefthook", "install"]


def simple_git_hooks(repo):
    repo.write("package.json", SIMPLE)
    return [npm("simple-git-hooks@2.14.0") / "node_modules/.bin/simple-git-hooks"]


def framework(repo):
    hook = {"id": "a", "name": "TEAM-LINT", "entry": "true", "language": "system"}
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    repo.write(".pre-commit-config.yaml", json.dumps(config))
    return ["pre-commit", "install"]


# Each writes a team's hook, and returns the command that `npm install` or a person would run.
TOOLS = {
    "own hook": own_hook,
    "pre-commit": framework,
    managers.TRACKED: tracked_folder,
    managers.HUSKY: husky,
    managers.LEFTHOOK: lefthook,
    managers.SIMPLE: simple_git_hooks,
}


def agents_files():
    """The team's own instructions and settings, for every agent in the table."""
    files = {}
    for agent in AGENTS.values():
        paths = agent.project
        files[paths.instructions] = f"Obey {paths.instructions}.\n"
        for path in filter(None, [paths.mcp, paths.hooks]):
            if "git-brain" not in path:
                files[path] = 'team = "ours"\n' if path.endswith(".toml") else '{"team": "ours"}\n'
    return files


def assert_all_works(repo):
    for path, text in agents_files().items():
        assert text.strip("{}\n") in repo.read(path), path
    assert repo.git("check-ignore", *IGNORED).split() == IGNORED
    assert repo.git("log", "--all", "--", *IGNORED) == ""
    assert repo.git("check-attr", "diff", "a.png") == "a.png: diff: unset"
    repo.write("src/app.py", repo.head)
    assert "TEAM-LINT" in commit(repo, "-a").text
    assert repo.status == []


def assert_guarded(repo):
    repo.write("brain/pages/a.md", new_page("a", "[[nowhere]]"))
    repo.git("add", "brain/pages/a.md")
    assert "broken link" in commit(repo, status=1).text
    repo.git("reset", "-q", "--hard")
    assert clone_warnings(repo) == []


def clone_warnings(repo):
    return [finding.message for finding in findings_of(repo, "hooks", "merge-driver")]


def test_every_hook_manager_is_tried():
    assert set(managers.NAMES) <= set(TOOLS)


@pytest.mark.parametrize(
    "tool", ["own hook", *(pytest.param(name, marks=pytest.mark.slow) for name in [*TOOLS][1:])]
)
def test_they_work_at_every_step(repo, tool):
    switch_on = TOOLS[tool](repo)
    rules = {".gitignore": "build/\nprivate.md\n.env\n", ".gitattributes": "*.png binary\n"}
    repo.write(".git/info/exclude", "*.tmp\n")
    start = repo.commit(agents_files() | rules | dict.fromkeys(IGNORED, "Private.\n"))
    repo.process(*switch_on)
    for step in STEPS:
        repo.run(*step, status=None if step[0] == "doctor" else 0)
        assert_all_works(repo)
        repo.process(*switch_on)
        if step[0] in ("init", "doctor"):
            assert_guarded(repo)
    assert_all_works(repo)
    assert repo.git("diff", "--name-only", start, "--", ":!brain", ":!src") == ""
    assert clone_warnings(repo) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".simple-git-hooks.json", '{"pre-push": "true"}\n'),
        (".simple-git-hooks.cjs", f"module.exports = {{\n  'pre-commit': '{LINT}',\n}}\n"),
        ("simple-git-hooks.mjs", "// 'pre-commit': 'old'\nexport default {'pre-push': 'true'}\n"),
    ],
)
def test_simple_git_hooks_in_a_file_of_its_own(repo, name, text):
    switch_on = simple_git_hooks(repo)
    repo.commit({"package.json": "{}\n", name: text})
    repo.run("init")
    repo.process(*switch_on)
    assert_guarded(repo)
    assert ("TEAM-LINT" in commit(repo, "--allow-empty").text) == (LINT in text)
    repo.run("uninstall-hooks", "--git")
    assert repo.read(name) == text


@pytest.mark.slow
def test_simple_git_hooks_in_a_packages_folder(repo):
    switch_on = simple_git_hooks(repo)
    (repo / "package.json").rename(repo / "src/package.json")
    repo.commit()
    package = Sandbox(repo / "src")
    package.process(*switch_on)
    repo.run("init")
    package.process(*switch_on)
    assert_guarded(repo)
    repo.run("uninstall-hooks", "--git")
    assert package.read("package.json") == SIMPLE


def test_a_command_that_cannot_be_edited_is_not_called_guarded(repo):
    repo.commit({"simple-git-hooks.js": "module.exports = require('./hooks')\n"})
    assert "left alone" in repo.run("init").err
    assert clone_warnings(repo) == [
        "simple-git-hooks drops the brain's check at each `npm install`"
    ]


@pytest.mark.slow
def test_lefthook_that_comes_after_init(started):
    started.process(*lefthook(started))
    started.commit()
    assert clone_warnings(started) == ["lefthook runs the hooks here, and not the brain's"]
    started.run("doctor", "--fix", "--offline")
    assert_guarded(started)


@pytest.mark.slow
def test_lefthook_is_not_made_to_displace_the_users_message_hook(repo):
    switch_on = lefthook(repo)
    script(repo / ".git/hooks/commit-msg", "echo MESSAGE-HOOK")
    repo.commit()
    repo.process(*switch_on)
    repo.run("init")
    repo.process(*switch_on)
    assert_guarded(repo)
    assert "MESSAGE-HOOK" in commit(repo, "--allow-empty").text


@pytest.mark.slow
def test_husky_in_a_new_work_tree(repo):
    switch_on = husky(repo)
    repo.commit()
    repo.process(*switch_on)
    repo.run("init")
    repo.git("worktree", "add", "../task")
    task = Sandbox(repo.path.parent / "task")
    assert clone_warnings(task) == ["the pre-commit hook is not installed"]
    task.run("install")
    assert task.status == []
    assert_guarded(task)
    task.process(*switch_on)
    assert_guarded(task)
    assert "TEAM-LINT" in commit(task, "--allow-empty").text


def test_the_hook_stays_until_uninit_in_the_last_work_tree(started):
    started.git("worktree", "add", "../try")
    assert "still has its brain" in Sandbox(started.path.parent / "try").run("uninit", "--yes").err
    assert_guarded(started)
    started.run("uninit", "--yes")
    assert not (started / ".git/hooks/pre-commit").exists()
    started.git("revert", "--no-edit", "HEAD")
    assert len(clone_warnings(started)) == 2


@pytest.mark.parametrize("path", ["server/.env", ".env/bin/python", "brain/boot/local.yaml"])
def test_a_file_that_only_our_rules_ignore_stays_ignored(started, path):
    started.write(path, "capabilities: []\n")
    started.run("uninit", "--yes")
    assert started.status == [] and "git brain" not in started.read(".gitignore")


def test_rules_that_were_pushed_stay_for_the_files_of_other_clones(started, tmp_path):
    mate = started.clone(tmp_path / "mate")
    mate.run("uninit", "--yes")
    assert mate.git("check-ignore", ".env") == ".env"
