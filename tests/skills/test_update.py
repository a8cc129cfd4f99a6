import shutil

import pytest

from tests.support.skills import MACHINE, SETTINGS, locked, skill, tree

ALPHA = ".claude/skills/alpha"
FILE = f"{ALPHA}/SKILL.md"
CONFIG = "brain/wiki/skills/alpha.yaml"


@pytest.fixture
def installed(repo, team, prepared, install_once):
    prepared(team, lambda team: team.publish("alpha", **{"old.md": "old\n", "notes.md": "notes\n"}))
    return install_once(repo, "alpha")


@pytest.fixture
def conflicting(installed, team, prepared):
    def edit(installed):
        installed.replace(FILE, "step 1\n", "my first\n")
        installed.replace(FILE, "step 6\n", "mine\n")
        installed.commit()

    def publish(team):
        team.change("alpha", "step 6\n", "theirs\n")
        team.change("alpha", "step 12\n", "their last\n")

    prepared(team, publish)
    return prepared(installed, edit)


@pytest.fixture
def marked(conflicting, prepared):
    """The conflict is written into the file, and the update waits."""
    return prepared(conflicting, lambda repo: repo.run("update", "alpha", "--markers", status=1))


def merged(middle):
    text = skill("alpha").replace("step 1\n", "my first\n").replace("step 12\n", "their last\n")
    return text.replace("step 6\n", middle)


def test_new_content_under_the_same_version_lands_tagged(installed, team):
    installed.commit({CONFIG: "tone: mine  # keep\n"})
    team.change("alpha", "step 2\n", "better\n")
    assert "new content" in installed.run("whats-new").out

    run = installed.run("update", "--json")

    assert run.json["tags"] == [f"brain/alpha/1.0.0-{installed.head[:7]}"]
    assert tree(installed, ALPHA) == tree(team, "skills/alpha")
    assert list(locked(installed)) == ["alpha"]
    assert installed.read(CONFIG) == "tone: mine  # keep\n"


def test_a_change_to_another_skill_is_nothing_new(installed, team):
    team.change("beta", "step 2\n", "better\n")
    before = installed.state()
    assert "1 skill up to date" in installed.run("update").out
    assert installed.state() == before


@pytest.mark.parametrize("commit", [True, False])
def test_local_edits_and_upstreams_are_both_kept(installed, team, commit):
    installed.replace(FILE, "step 1\n", "mine\n")
    installed.write(f"{ALPHA}/extra.md", "extra\n")
    (installed / ALPHA / "notes.md").unlink()
    if commit:
        installed.commit()
    installed.write(f"{ALPHA}/.env", "KEY=secret\n")
    (team / "skills/alpha/old.md").unlink()
    team.write("skills/alpha/new.md", "new\n")
    team.change("alpha", "step 12\n", "theirs\n")

    err = installed.run("update").err

    said = f"edits to {FILE} were merged with upstream's, and are now part of this commit"
    assert (said in err) == (not commit)
    both = skill("alpha").replace("step 1\n", "mine\n").replace("step 12\n", "theirs\n")
    assert installed.read(FILE) == both
    names = {file.name for file in (installed / ALPHA).iterdir()}
    assert names == {"SKILL.md", "extra.md", "new.md", ".env"}
    left = [] if commit else [f" D {ALPHA}/notes.md", f"?? {ALPHA}/extra.md"]
    assert sorted(installed.status) == sorted([*left, f"?? {ALPHA}/.env"])


@pytest.mark.parametrize("kind", ["git", "local"])
def test_a_second_merge_works_in_a_fresh_clone(repo, make_registry, sealed, tmp_path, kind):
    team = make_registry("team", "alpha")
    repo.run("install", "alpha", "--from", team.url if kind == "git" else team.path)
    repo.replace(FILE, "step 1\n", "my first\n")
    team.change("alpha", "step 6\n", "second\n")
    repo.run("update")
    team.change("alpha", "second\n", "third\n")
    team.change("alpha", "step 12\n", "their last\n")
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    shutil.rmtree(sealed / ".cache", ignore_errors=True)

    clone.run("update")

    assert (clone.read(FILE), clone.status) == (merged("third\n"), [])
    clone.run("uninstall", "alpha", "--purge")
    assert clone.git("ls-files") == "src/app.py"


def test_a_base_that_is_gone_everywhere_loses_no_edit(repo, team, sealed, tmp_path):
    repo.write(FILE, merged("mine\n"))
    repo.run("install", "alpha", "--adopt")
    team.replace("skills/alpha/SKILL.md", "step 3\n", "rewritten\n")
    team.git("commit", "-qa", "--amend", "-m", "Rewrite history")
    team.git("reflog", "expire", "--expire=now", "--all")
    team.git("gc", "-q", "--prune=now")
    clone = repo.clone(tmp_path / "clone")
    shutil.rmtree(sealed / ".cache")

    assert "gone upstream" in clone.run("update", "alpha", status=1).err
    assert "+rewritten" in clone.run("diff", "alpha").out
    assert clone.read(FILE) == merged("mine\n")


def test_saving_with_crlf_is_no_conflict(installed, team):
    installed.write(FILE, skill("alpha").replace("step 1\n", "my first\n").replace("\n", "\r\n"))
    team.change("alpha", "step 12\n", "their last\n")
    installed.run("update")
    assert installed.read(FILE).replace("\r\n", "\n") == merged("step 6\n")


def test_a_conflict_changes_nothing_and_names_the_file(conflicting):
    before = conflicting.state()
    err = conflicting.run("update", "alpha", status=1).err
    assert f"{FILE}: fail: both sides changed the same lines" in err
    assert "--markers" in err
    assert conflicting.state() == before


@pytest.mark.parametrize(("flag", "middle"), [("--ours", "mine\n"), ("--theirs", "theirs\n")])
def test_taking_a_side_settles_only_the_conflict(conflicting, flag, middle):
    conflicting.run("update", "alpha", flag)
    assert (conflicting.read(FILE), conflicting.status) == (merged(middle), [])


def test_a_conflict_is_finished_by_hand(conflicting):
    before = conflicting.head
    conflicting.run("update", "alpha", "--markers", status=1)
    marked = "<<<<<<< local\nmine\n=======\ntheirs\n>>>>>>> upstream\n"
    assert (conflicting.read(FILE), conflicting.head) == (merged(marked), before)
    for args in (["update", "--continue"], ["update"], ["install", "beta"], ["pin", "alpha"]):
        assert "markers are left" in conflicting.run(*args, status=1).err

    conflicting.write(FILE, merged("both\n"))
    assert conflicting.run("update", "alpha", "--continue", "--json").json["tags"]

    assert (conflicting.read(FILE), conflicting.status) == (merged("both\n"), [])
    assert "up to date" in conflicting.run("update").out
    conflicting.run("update", "--continue", status=1)


def test_an_edit_to_a_file_that_upstream_deleted_is_a_conflict(installed, team):
    installed.write(f"{ALPHA}/old.md", "still wanted\n")
    (team / "skills/alpha/old.md").unlink()
    team.commit()
    assert "old.md" in installed.run("update", status=1).err
    installed.run("update", "--theirs")
    assert (tree(installed, ALPHA), installed.status) == (tree(team, "skills/alpha"), [])


def test_force_drops_edits_but_says_how_to_see_them(installed):
    installed.replace(FILE, "step 1\n", "mine\n")
    err = installed.run("update", "--force").err
    assert installed.read(FILE) == skill("alpha")
    assert "takes in" not in err
    saved = err.split("`git show ")[1].split(":")[0]
    assert "mine" in installed.git("show", f"{saved}:SKILL.md")


def test_one_conflict_does_not_hold_back_the_others(conflicting, team, install_once):
    install_once(conflicting, "beta")
    team.change("beta", "step 1\n", "new\n")
    conflicting.run("update", "alpha", "beta", status=1)
    assert "new\n" not in conflicting.read(".claude/skills/beta/SKILL.md")
    run = conflicting.run("update", "--json", status=1)
    assert [each["name"] for each in run.json["skills"] + run.json["skipped"]] == ["beta", "alpha"]


def test_what_is_new_in_a_skill_is_gated_and_reported(installed, team):
    header = "depends: [beta]\nrequires: [docker]\nparameters:\n  - {name: port, required: true}"
    team.publish("alpha", header, **{"POSTINSTALL.md": "Pick a port.\n", "up.sh": "true\n"})
    assert "alpha requires docker" in installed.run("update", status=1).err
    installed.write(MACHINE, "capabilities:\n  docker:\n    version: 27\n")

    text = installed.run("update").text

    for said in ("Pick a port.", "New parameters: port", "docker, beta", "up.sh", "for alpha"):
        assert said in text
    assert "port" not in installed.read(CONFIG)
    (installed / MACHINE).unlink()
    team.change("alpha", "step 1\n", "new\n")
    assert "Pick a port." not in installed.run("update").text


def test_a_pinned_skill_stays_and_can_be_rolled_back(repo, team):
    first = team.head
    team.git("tag", "-a", "-m", "One", "v1")
    team.change("alpha", "1.0.0", "2.0.0")
    repo.run("install", "alpha@v1")
    assert "1 pinned" in repo.run("update").out
    assert locked(repo)["alpha"]["commit"] == first

    repo.run("unpin", "alpha")
    assert "v1.0.0 -> v2.0.0" in repo.run("update").out
    repo.run("pin", "alpha")
    team.change("alpha", "2.0.0", "3.0.0")
    repo.run("update")
    assert locked(repo)["alpha"]["version"] == "2.0.0"

    repo.run("update", "alpha", "--to", first[:7])
    assert (repo.read(FILE), locked(repo)["alpha"]["ref"]) == (skill("alpha"), first[:7])
    assert "no branch, tag or commit 'v9'" in repo.run("pin", "alpha", "v9", status=1).err


def test_a_short_commit_id_is_found_with_an_empty_cache(repo, team):
    first = team.head
    team.change("alpha", "1.0.0", "2.0.0")
    repo.run("install", f"alpha@{first[:8]}")
    assert locked(repo)["alpha"]["commit"] == first


def test_a_skill_that_moved_is_followed_and_one_that_is_gone_is_named(installed, team):
    team.git("mv", "skills/alpha", "alpha")
    team.commit({"alpha/new.md": "new\n"})
    installed.run("update")
    assert locked(installed)["alpha"]["path"] == "alpha"
    team.git("rm", "-rq", "alpha")
    team.commit()
    assert "team no longer has alpha" in installed.run("update", status=1).err
    assert "NOT IN REGISTRY" in installed.run("diff").out


def test_diff_tells_my_edits_from_theirs(installed, team):
    installed.run("install", "beta")
    installed.write(".claude/skills/own/SKILL.md", skill("own"))
    installed.replace(FILE, "step 1\n", "mine\n")

    def changed_lines(*flags):
        lines = installed.run("diff", "alpha", *flags).out.splitlines()[4:]
        return [line for line in lines if line[0] in "+-"]

    assert changed_lines() == ["-step 1", "+mine"]
    team.change("alpha", "step 12\n", "theirs\n")
    assert "- is yours, + is upstream's" in installed.run("diff", "alpha").err
    assert changed_lines("--local") == ["-step 1", "+mine"]
    assert changed_lines("--upstream") == ["-step 12", "+theirs"]
    assert changed_lines() == ["-mine", "+step 1", "-step 12", "+theirs"]
    assert [" ".join(line.split()) for line in installed.run("diff").out.splitlines()] == [
        "alpha CHANGED 4 lines differ in SKILL.md (changed here and upstream)",
        "beta UP TO DATE v1.0.0",
        "own NOT IN REGISTRY not installed by git brain",
    ]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_overlooks_is_kept(installed, team, flag):
    installed.git("update-index", flag, FILE)
    installed.replace(FILE, "step 1\n", "my first\n")
    team.change("alpha", "step 12\n", "their last\n")

    assert "edited" in installed.run("list").out
    assert "would be lost" in installed.run("uninstall", "alpha", status=1).err
    installed.run("update")

    assert installed.read(FILE) == merged("step 6\n")


def test_a_deleted_folder_does_not_cost_its_committed_edits(installed, team):
    installed.replace(FILE, "step 1\n", "my first\n")
    installed.commit()
    shutil.rmtree(installed / ALPHA)
    team.change("alpha", "step 12\n", "their last\n")

    assert "`git brain install` puts it back" in installed.run("update", status=1).err
    installed.run("install")
    installed.run("update")

    assert (installed.read(FILE), installed.status) == (merged("step 6\n"), [])


def test_a_deletion_in_a_wholly_ignored_skill_is_an_edit(repo, team):
    team.publish("alpha", **{"notes.md": "notes\n"})
    repo.commit({".gitignore": ".claude/\n"})
    repo.run("install", "alpha")
    (repo / ALPHA / "notes.md").unlink()
    team.change("alpha", "step 12\n", "their last\n")

    assert "Your edits, kept: notes.md" in repo.run("update").out
    assert not (repo / ALPHA / "notes.md").exists()


def test_a_subfolder_that_became_a_link_is_an_edit_and_is_not_entered(installed, team, tmp_path):
    team.publish("alpha", **{"sub/file.md": "old\n"})
    installed.run("update")
    outside = (installed / ALPHA / "sub").rename(tmp_path / "outside")
    (installed / ALPHA / "sub").symlink_to(outside)
    team.publish("alpha", **{"sub/file.md": "new\n"})

    assert "conflict with upstream's" in installed.run("update", status=1).err
    installed.run("update", "--theirs")

    assert installed.read(f"{ALPHA}/sub/file.md") == "new\n"
    assert (outside / "file.md").read_text() == "old\n"


def test_no_other_command_commits_half_of_a_settled_update(conflicting, install_once):
    install_once(conflicting, "beta")
    conflicting.run("update", "alpha", "--markers", status=1)
    conflicting.write(FILE, merged("both\n"))
    before = conflicting.state()

    for command in ("update", "install gamma", "pin beta", "disable beta", "uninstall beta"):
        assert "update --continue" in conflicting.run(*command.split(), status=1).err
    assert conflicting.state() == before

    assert "brain: update alpha 1.0.0" in conflicting.run("update", "--continue").out
    assert conflicting.status == []


def test_no_other_command_commits_the_lock_of_a_waiting_update(marked):
    marked.write(FILE, merged("both\n"))
    before = marked.state()
    assert "update --continue" in marked.run("init", status=1).err
    assert marked.state() == before

    marked.write("brain/pages/plain.md", "Text.\n")
    assert "update --continue" in marked.run("commit", "-m", "A note").err
    assert marked.changed() == ["brain/index.md", "brain/pages/plain.md"]
    assert marked.run("update", "--continue", "--json").json["tags"]
    assert marked.status == []


def test_uncommitted_installs_may_follow_each_other(repo, team):
    repo.run("install", "alpha", "--no-commit")
    repo.run("install", "beta", "--no-commit")
    assert "alpha, beta is not committed" in repo.run("install", "gamma", status=1).err
    repo.run("update", "--continue")
    assert (list(locked(repo)), repo.status) == (["alpha", "beta"], [])


def test_an_ignored_lock_holds_up_nothing(repo, team):
    repo.commit({".gitignore": "brain/wiki/\n"})
    repo.run("install", "alpha")
    repo.run("install", "beta")
    assert list(locked(repo)) == ["alpha", "beta"]


def test_an_agents_copy_follows_edit_after_edit_until_it_is_edited_itself(repo, team):
    repo.commit({SETTINGS: repo.read(SETTINGS) + "agents: [codex]\nlink: copy\n"})
    repo.run("install", "alpha")
    copy = ".agents/skills/alpha/SKILL.md"
    for mine, theirs in ((1, 12), (3, 10)):
        repo.replace(FILE, f"step {mine}\n", "mine\n")
        repo.commit()
        team.change("alpha", f"step {theirs}\n", "theirs\n")
        repo.run("update")
        assert repo.read(copy) == repo.read(FILE)

    repo.commit({copy: "the agent's own\n"})
    team.change("alpha", "step 8\n", "theirs\n")
    assert "left alone" in repo.run("update").err
    assert repo.read(copy) == "the agent's own\n"


def test_abort_brings_back_even_uncommitted_edits(conflicting, team):
    conflicting.replace(FILE, "step 9\n", "not committed\n")
    team.commit({"skills/alpha/new.md": "new\n"})
    before = conflicting.read(FILE), conflicting.status, conflicting.head
    conflicting.run("update", "--markers", status=1)

    conflicting.run("update", "--abort")

    assert (conflicting.read(FILE), conflicting.status, conflicting.head) == before
    assert "no such update" in conflicting.run("update", "--abort", status=1).err


def test_a_restored_folder_cannot_be_recorded_as_updated(marked):
    marked.git("restore", ".claude")
    assert "--abort" in marked.run("update", "--continue", status=1).err
    marked.run("update", "--abort")
    assert marked.status == []

    marked.run("update", "--markers", status=1)
    marked.write(FILE, merged("both\n"))
    assert "Updated: alpha v1.0.0 (" in marked.run("update", "--continue").out
    assert "before_markers" not in locked(marked)["alpha"]
    assert marked.run("diff", "--json").json[0]["status"] == "edited"


@pytest.mark.parametrize("names", [[], ["alpha"]])
def test_json_lists_the_files_in_conflict(conflicting, names):
    found = conflicting.run("update", *names, "--json", status=1).json["findings"]
    assert [finding["path"] for finding in found] == [FILE]


def test_json_has_null_for_what_is_absent(repo, team):
    team.commit({"skills/bare/SKILL.md": "No header.\n", "skills/bare/run.sh": "true\n"})
    for command in ("whats-new", "info bare", "install bare", "list", "info bare", "diff"):
        run = repo.run(*command.split(), "--json")
        assert ': ""' not in run.out
        assert ("brings 1 executable" in run.out) == command.startswith("install")
