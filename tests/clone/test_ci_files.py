import json

import pytest
import yaml

from brain_git import BrainError, FormatError, UsageError
from brain_git.clone import ci_files
from tests.support.hooks import workspace

CONFIG = ".pre-commit-config.yaml"
IDS = [{"id": f"brain-{name}"} for name in ("reindex", "lint-links", "doctor", "check")]


def written(sandbox, operation, source="acme/git-brain@v1"):
    edits = operation(workspace(sandbox).view(), source).edits
    return "".join(edit.data.decode() for edit in edits.values())


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Put an installer's record where Python finds it first."""

    def record(**fields):
        folder = tmp_path / "site/brain_git-1.dist-info"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "METADATA").write_text("Name: brain-git\nVersion: 1\n")
        (folder / "direct_url.json").write_text(json.dumps(fields))
        monkeypatch.syspath_prepend(folder.parent)

    return record


@pytest.mark.parametrize(
    ("source", "url", "ref", "github"),
    [
        ("acme/tool@v1", "https://github.com/acme/tool", "v1", "acme/tool"),
        ("git@github.com:acme/tool.git@a/b", "git@github.com:acme/tool.git", "a/b", "acme/tool"),
        ("git+https://me:pw@example.invalid/t", "https://example.invalid/t", "HEAD", None),
        ("ssh://git@example.invalid/t@1.10", "ssh://git@example.invalid/t", "1.10", None),
    ],
)
def test_a_source_is_an_address_and_a_ref(source, url, ref, github):
    found = ci_files.find(source)
    assert (found.url, found.ref, found.github) == (url, ref, github)


@pytest.mark.parametrize("source", ["", "/no/where", "a/b@x y", "https://h/${{ x }}", "a/b\nc: d"])
def test_a_bad_source_is_refused(source):
    with pytest.raises(UsageError):
        ci_files.find(source)


def test_the_source_is_where_the_program_was_installed_from(brain, installed_from):
    installed_from(url="https://github.com/acme/tool", vcs_info={"commit_id": "a" * 40})
    assert f"uses: acme/tool@{'a' * 40}\n" in written(brain, ci_files.workflow_change, None)


def test_a_checkout_gives_its_remote_at_a_commit_that_was_pushed(repo, tmp_path, installed_from):
    checkout = repo.clone(tmp_path / "check out")
    checkout.commit({"unpushed": "x"})
    installed_from(url=checkout.path.as_uri(), dir_info={})
    checkout.git("remote", "set-url", "origin", "https://token@example.invalid/tool")
    assert ci_files.find(None) == ("https://example.invalid/tool", repo.head)
    checkout.git("remote", "remove", "origin")
    assert ci_files.find(None) == (str(checkout.path), checkout.head)


def test_a_wheel_invents_no_address(brain, installed_from):
    installed_from(url="file:///wheels/brain_git.whl", archive_info={})
    with pytest.raises(BrainError) as refusal:
        written(brain, ci_files.workflow_change, None)
    assert "--source" in refusal.value.hint
    brain.commit({CONFIG: written(brain, ci_files.framework_change, None)})
    assert brain.process("pre-commit", "run", "--all-files").out.count("Passed") == 4


def test_the_workflow_serves_a_merge_queue_and_takes_no_short_id(brain):
    assert "  merge_group:\n" in written(brain, ci_files.workflow_change, "acme/tool@20260131")
    with pytest.raises(UsageError, match="shortened"):
        written(brain, ci_files.workflow_change, "acme/tool@ede36e6")


def test_a_workflow_that_is_there_is_left_alone(brain):
    brain.write(ci_files.WORKFLOW, "name: Mine\n")
    assert written(brain, ci_files.workflow_change) == ""


def test_a_source_outside_github_is_fetched_by_the_workflow(brain, repo, tmp_path):
    source = repo.clone(tmp_path / "it's a: source")
    workflow = yaml.safe_load(written(brain, ci_files.workflow_change, f"{source.path}@main"))
    _, fetch, use = workflow["jobs"]["brain"]["steps"]
    brain.process("bash", "-ec", fetch["run"], env=fetch["env"])
    assert (brain / use["uses"] / "src/app.py").is_file()


@pytest.mark.parametrize(
    "text",
    [
        "# Ours\nrepos:\n-   repo: meta  # why\n    hooks:\n    -   id: identity\n# End\nci: {}\n",
        "\ufeffrepos:\r\n  # Ours\r\n  - repo: meta\r\n    hooks: [{id: identity}]\r\n",
        "# Nothing yet\n",
        "fail_fast: yes  # keep\nrepos:",
    ],
)
def test_the_frameworks_configuration_keeps_every_line(brain, text):
    brain.write(CONFIG, text)
    edited = written(brain, ci_files.framework_change, "acme/tool@1.10")
    ours = {"repo": "https://github.com/acme/tool", "rev": "1.10", "hooks": IDS}
    assert yaml.safe_load(edited)["repos"][-1] == ours
    assert [line for line in edited.splitlines() if line in text.splitlines()] == text.splitlines()
    brain.write(CONFIG, edited)
    assert written(brain, ci_files.framework_change) == ""


def test_a_broken_configuration_is_named(brain):
    brain.write(CONFIG, "repos: [\n")
    with pytest.raises(FormatError, match=CONFIG):
        written(brain, ci_files.framework_change)


def test_a_source_that_cannot_be_used_is_remarked_on(repo):
    def init(source):
        return repo.run("init", "--pre-commit", "--source", source).err

    assert "--source URL@REF" in init(str(repo.path))
    assert "--source was not used" in init("acme/tool@1.10")
    (repo / CONFIG).unlink()
    repo.commit()
    assert "--source" not in init("acme/tool@1.10") + init("acme/tool@1.10")


def test_adding_the_workflow_later_does_not_repeat_the_welcome(repo):
    assert "Next:" in repo.run("init").out
    assert "Next:" not in repo.run("init", "--github", "--source", "acme/git-brain@v1").out
