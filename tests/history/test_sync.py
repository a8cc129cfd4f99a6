import pytest

from brain_git.clone import ci_files
from brain_git.research import report
from brain_git.store.agents import AGENTS
from brain_git.store.layout import CAPABILITIES_PAGE, MANUAL
from brain_git.store.places import INSTRUCTIONS, WIRING, Places
from tests.support.sandbox import Sandbox
from tests.support.servers import Server
from tests.support.teams import (
    Team,
    assert_sound,
    believe,
    diverge,
    note,
    page_of,
    summaries,
    with_driver,
)


def hook(sandbox, path, script):
    sandbox.write(path, f"#!/bin/sh\n{script}\n")
    (sandbox / path).chmod(0o755)


@pytest.fixture
def reviewer_ahead(team, prepared):
    """The team's reviewer has the unpushed entry `Mine`."""
    prepared(team.reviewer, lambda reviewer: note(reviewer, "Mine"))


@pytest.fixture
def both_ahead(team, prepared):
    """The editor has the unpushed entry `First`, and the reviewer `Second`."""

    def note_first(editor):
        note(editor, "First")

    def note_second(reviewer):
        note(reviewer, "Second")

    prepared(team.editor, note_first)
    prepared(team.reviewer, note_second)


@pytest.fixture
def renamed(team, prepared):
    """The editor has renamed `queue` to `jobs`, and has not pushed that."""
    prepared(team.editor, lambda editor: editor.library.pages.rename("queue", "jobs"))


def test_both_clones_end_up_with_everything_and_need_no_driver(team):
    for clone, name in ((team.editor, "alpha"), (team.reviewer, "beta")):
        note(clone, name)
        clone.create_page(name)
    assert team.editor.run("sync").out == "origin/main: pushed 2 commits\n"
    assert team.reviewer.run("sync").out == "origin/main: took in 2 commits, pushed 2 commits\n"
    team.editor.run("sync")
    assert team.editor.run("sync").out == "origin/main: up to date\n"
    assert team.editor.head == team.reviewer.head == team.hub.head
    assert summaries(team.editor) == ["alpha", "beta"]
    assert_sound(team.editor)
    assert_sound(team.reviewer)


@pytest.mark.usefixtures("reviewer_ahead")
def test_unrelated_work_is_no_obstacle_and_stays_as_it_was(team):
    team.editor.commit({"src/other.py": "new\n"})
    team.editor.git("push", "-q")
    clone = team.reviewer
    clone.write("src/app.py", "staged\n")
    clone.git("add", "src/app.py")
    clone.write("src/app.py", "and edited\n")
    clone.write(".env", "KEY=1\n")
    clone.run("sync")
    assert clone.status == ["MM src/app.py", "?? .env"]
    assert (clone.git("show", ":src/app.py"), clone.read("src/other.py")) == ("staged", "new\n")


def test_an_edit_to_an_incoming_file_stops_it(team):
    team.editor.commit({"src/app.py": "theirs\n"})
    team.editor.git("push", "-q")
    team.reviewer.write("src/app.py", "mine\n")
    assert "src/app.py is in the way" in team.reviewer.run("sync", status=1).err
    assert team.reviewer.read("src/app.py") == "mine\n"


@pytest.fixture
def noted_late(team, prepared):
    prepared(team.reviewer, lambda reviewer: note(reviewer, "Late"))


@pytest.mark.usefixtures("renamed", "noted_late")
def test_an_entry_follows_a_page_that_was_renamed_and_rewritten(team):
    believe(team.editor, "Nothing like it was.\n" * 100, "jobs")
    team.editor.run("sync")
    team.reviewer.run("sync")
    assert "Late" in summaries(team.reviewer, "jobs")
    assert_sound(team.reviewer)


@pytest.fixture
def name_taken(team, renamed, prepared):
    def take_the_name(editor):
        editor.create_page("queue", "Another subject.", "--title", "Waiting lines")

    prepared(team.editor, take_the_name)


@pytest.mark.parametrize("first", ["editor", "reviewer"])
@pytest.mark.usefixtures("name_taken", "noted_late")
def test_an_entry_follows_its_page_when_another_takes_the_old_name(team, first):
    for name in (first, "editor", "reviewer"):
        getattr(team, name).run("sync")
    assert "Late" in summaries(team.reviewer, "jobs")
    assert (page_of(team.reviewer).truth, summaries(team.reviewer)) == ("Another subject.", [])
    assert_sound(team.reviewer)


@pytest.mark.usefixtures("renamed")
def test_a_link_that_the_two_sides_broke_together_is_named(team):
    team.editor.run("sync")
    team.reviewer.create_page("retries", "See [[queue]].")
    assert "broken link [[queue]]" in team.reviewer.run("sync").err


def test_a_disagreement_changes_nothing_and_the_hint_works(team):
    believe(team.editor, "Redis.")
    team.editor.run("sync")
    believe(team.reviewer, "Kafka.", summary="Volume")
    head = team.reviewer.head
    refused = team.reviewer.run("sync", status=1).err
    assert "brain/pages/queue.md" in refused and "git merge origin/main" in refused
    assert (team.reviewer.head, team.reviewer.status) == (head, [])
    team.reviewer.git("merge", "origin/main", status=1)
    team.reviewer.run("resolve", "--ours")
    team.reviewer.run("sync")
    assert team.hub.head == team.reviewer.head


@pytest.mark.usefixtures("both_ahead")
def test_it_tries_again_when_another_clone_gets_there_first(team):
    overtake = f'rm "$0"; unset GIT_DIR; git -C "{team.editor.path}" push -q'
    hook(team.reviewer, ".git/hooks/pre-push", overtake)
    done = team.reviewer.run("sync", "--json").json
    assert (done["rounds"], done["received"], done["sent"]) == (2, 1, 1)
    assert team.hub.head == team.reviewer.head
    assert summaries(team.reviewer) == ["First", "Second"]


@pytest.mark.parametrize("how", ["commit", "amend", "merge", "instructions", "amended settings"])
@pytest.mark.usefixtures("ahead")
def test_unpushed_code_is_never_published(team, how):
    clone, published = team.editor, team.hub.head
    if how == "merge":
        clone.git("switch", "-qc", "side", "HEAD~")
        clone.create_page("other")
        clone.git("switch", "-q", "main")
        clone.git("merge", "--no-commit", "side")
    wiring_files = {"instructions": "CLAUDE.md", "amended settings": ".mcp.json"}
    clone.write(wiring_files.get(how, "src/app.py"), "not ready\n")
    clone.git("add", "-A")
    clone.git("commit", "-q", *(["--amend", "--no-edit"] if "amend" in how else ["-m", "Code"]))
    refused = clone.run("sync", status=1).err
    assert clone.head[:7] in refused and "--branch" in refused
    assert team.hub.head == published


@pytest.mark.usefixtures("reviewer_ahead")
def test_a_merge_that_throws_away_the_teams_code_is_not_published(team):
    published = team.editor.commit({"src/app.py": "new\n"})
    team.editor.git("push", "-q")
    team.reviewer.git("pull", "-q", "--no-rebase", "--no-edit", "-s", "ours")
    assert "outside the brain" in team.reviewer.run("sync", status=1).err
    assert team.hub.head == published


def test_what_a_forced_push_removed_is_not_put_back(team):
    note(team.editor, "Private")
    team.editor.run("sync")
    team.reviewer.run("sync")
    team.reviewer.create_page("retries")
    team.editor.git("push", "-qf", "origin", "HEAD~:main")
    for flags in ([], ["--branch", "notes"]):
        assert "git pull --rebase" in team.reviewer.run("sync", *flags, status=1).err
    team.reviewer.git("pull", "-q", "--rebase")
    assert team.reviewer.run("sync").out == "origin/main: pushed 1 commit\n"
    assert "Private" not in team.hub.git("log", "--all", "-p")


@pytest.mark.parametrize("secret", ["swordfish", "ghp_" + "aB3dE5gH7jK9" * 3])
def test_a_secret_that_only_unpushed_commits_hold_is_not_published(team, secret):
    clone = team.editor
    if secret == "swordfish":
        note(clone, f"The word is {secret}.")
        clone.run("redact", stdin=secret)
    else:
        clone.commit({"brain/notes.txt": secret})
        clone.commit({"brain/notes.txt": "Gone"})
    clone.run("sync", "--branch", "notes", status=1)
    refused = clone.run("sync", status=1).err
    assert f"git reset --soft {team.hub.head[:7]}" in refused and secret not in refused
    clone.git("reset", "--soft", team.hub.head)
    clone.commit()
    clone.run("sync")
    assert secret not in team.hub.git("log", "--all", "-p")


def test_the_redaction_of_a_published_text_goes_out_at_once(team):
    note(team.editor, "The word is swordfish")
    team.editor.run("sync")
    note(team.editor, "Later")
    team.editor.run("redact", stdin="swordfish")
    assert team.editor.run("sync").out == "origin/main: pushed 2 commits\n"


@pytest.mark.usefixtures("ahead")
def test_a_pre_push_hook_has_git_as_the_user_has_it(team):
    script = 'git diff --quiet origin/main HEAD -- "*.md" || { echo Not yet >&2; exit 1; }'
    hook(team.editor, ".git/hooks/pre-push", script)
    assert "Not yet" in team.editor.run("sync", status=1).err


@pytest.mark.usefixtures("ahead")
def test_over_http_a_refusal_is_explained_and_shows_no_credential(team, tmp_path):
    clone = team.editor

    def sync(login, status):
        clone.git(
            "remote", "set-url", "origin", server.url.replace("//", f"//{login}") + "/hub.git"
        )
        return clone.run("sync", status=status).text

    with Server(tmp_path, git=True) as server:
        assert "does not let you in" in sync("", 1)  # It may be read, but not pushed to.
        team.hub.git("config", "http.receivepack", "true")
        server.login = "editor:sesame"
        for login in ("", "editor:barley@", "barley@"):
            refused = sync(login, 1)
            assert "does not let you in" in refused and "barley" not in refused
        assert sync("editor:sesame@", 0) == "origin/main: pushed 1 commit\n"
        clone.git("config", "brain.timeout", "1")
        server.silent = True
        assert "cannot reach origin" in sync("", 1)
    assert team.hub.head == clone.head


def test_lost_history_is_not_published(team):
    team.editor.replace("brain/pages/queue.md", "First.", "Quietly changed.")
    team.editor.commit()
    assert "no new timeline entry" in team.editor.run("sync", status=1).err
    team.editor.run("sync", "--no-verify")
    assert team.hub.head == team.editor.head


@pytest.mark.usefixtures("ahead")
def test_it_carries_the_brains_tags_and_no_others(team):
    clone = team.editor
    clone.git("config", "fetch.prune", "true")
    clone.git("tag", "-am", "Skill", "brain/lint/1-abc")
    clone.git("update-ref", "refs/brain/deploy/1-abc", "HEAD")
    clone.git("tag", "-am", "Release", "v1")
    elsewhere = clone.git("commit-tree", "-m", "Code", "-p", "HEAD", "HEAD^{tree}")
    clone.git("tag", "brain/lint/2-def", elsewhere)
    assert len(clone.run("sync", "--json").json["sent_tags"]) == 2
    team.reviewer.run("sync")
    for other in (team.hub, team.reviewer):
        refs = other.git("for-each-ref", "--format=%(refname)", "refs/tags", "refs/brain").split()
        assert refs == ["refs/brain/deploy/1-abc", "refs/tags/brain/lint/1-abc"]


@pytest.mark.usefixtures("ahead")
def test_offline_it_keeps_the_commits_and_says_so(team, tmp_path):
    team.editor.git("remote", "set-url", "origin", tmp_path / "gone.git")
    before = team.editor.state()
    assert "cannot reach origin" in team.editor.run("sync", status=1).err
    assert team.editor.state() == before


@pytest.mark.usefixtures("ahead")
def test_a_protected_branch_refuses_and_a_proposal_goes_through(team):
    hook(team.hub, "hooks/update", '[ "$1" != refs/heads/main ] || { echo Reviews only; exit 1; }')
    team.editor.git("tag", "brain/lint/1-abc")
    refused = team.editor.run("sync", status=1).err
    assert "Reviews only" in refused and "sync --branch" in refused
    assert team.hub.git("tag") == ""
    team.editor.run("sync", "--branch", "notes")
    assert team.hub.git("rev-parse", "notes") == team.editor.head


def test_a_proposal_has_the_brains_changes_alone_and_can_be_added_to(team):
    clone = team.editor
    clone.commit({"src/app.py": "not ready\n"}, "Code")
    believe(clone, "Redis.", summary="One")
    note(team.reviewer, "Upstream")
    team.reviewer.run("sync")
    head = clone.head
    clone.run("sync", "--branch", "notes")
    assert clone.head == head
    first = team.hub.git("rev-parse", "notes")
    assert clone.run("sync", "--branch", "notes").out == "origin/notes: up to date\n"
    believe(clone, "Kafka.", summary="Two")
    assert clone.run("sync", "--branch", "notes").out == "origin/notes: pushed 1 commit\n"
    for older in ("main", first):
        team.hub.git("merge-base", "--is-ancestor", older, "notes")
    assert team.hub.git("log", "--oneline", "main..notes", "--", "src") == ""
    team.reviewer.git("pull", "-q", "--ff-only", "origin", "notes")
    assert page_of(team.reviewer).truth == "Kafka."
    assert sorted(summaries(team.reviewer)) == ["One", "Two", "Upstream"]
    assert_sound(team.reviewer)


@pytest.mark.usefixtures("reviewer_ahead")
def test_a_proposal_does_not_bring_upstream_into_a_branch_of_code(team):
    release = team.editor.commit({"src/app.py": "fixed\n"})
    team.editor.git("push", "-q", "origin", "HEAD:release")
    assert "name a new branch" in team.reviewer.run("sync", "--branch", "release", status=1).err
    assert team.hub.git("rev-parse", "release") == release


def test_with_only_code_to_offer_no_branch_is_made(team):
    team.editor.commit({"src/app.py": "not ready\n"})
    team.editor.run("sync", "--branch", "notes")
    assert team.hub.git("branch", "--format=%(refname:short)") == "main"


def test_a_branch_with_nothing_of_its_own_is_not_published(team):
    team.editor.git("switch", "-qc", "idea")
    team.editor.run("sync")
    assert team.hub.git("branch", "--list", "idea") == ""
    note(team.editor, "Mine")
    assert team.editor.run("sync").out == "origin/idea: pushed 1 commit\n"


def test_code_does_not_count_as_published_where_the_remote_lacks_it(team, tmp_path):
    empty = Sandbox.create(tmp_path / "empty.git", "--bare")
    team.editor.git("remote", "set-url", "origin", empty.path)
    assert "outside the brain" in team.editor.run("sync", status=1).err
    assert empty.git("branch") == ""


@pytest.mark.usefixtures("ahead")
def test_a_clone_that_pushes_to_a_fork_leaves_upstream_alone(team, tmp_path):
    clone, published = team.editor, team.hub.git("show-ref")
    fork = team.hub.clone(tmp_path / "fork.git", "--bare")
    clone.git("remote", "add", "fork", fork.path)
    clone.git("config", "remote.pushDefault", "fork")
    assert "set to push to fork" in clone.run("sync", status=1).err
    assert clone.run("sync", "--branch", "notes").out == "fork/notes: pushed 1 commit\n"
    assert (fork.git("rev-parse", "notes"), team.hub.git("show-ref")) == (clone.head, published)


def test_a_tag_that_differs_is_named(team):
    for clone in (team.editor, team.reviewer):
        clone.git("tag", "-am", clone.path.name, "brain/lint/1-abc")
    team.editor.run("sync")
    assert "the tag brain/lint/1-abc differs" in team.reviewer.run("sync", status=1).err


@pytest.mark.usefixtures("both_ahead")
def test_a_dry_run_moves_no_branch(team):
    team.editor.run("sync")
    heads = team.hub.head, team.reviewer.head
    shown = team.reviewer.run("sync", "--dry-run").out
    assert "+  summary: First" in shown and "would take in 1 commit, push 1 commit" in shown
    assert (team.hub.head, team.reviewer.head, team.reviewer.status) == (*heads, [])


def test_a_personal_brain_goes_whole_to_an_empty_remote(personal, tmp_path):
    hub = Sandbox.create(tmp_path / "hub.git", "--bare")
    personal.git("remote", "add", "origin", hub.path)
    personal.commit({"storage/list.txt": "Anything\n"})
    assert personal.run("sync").out == "origin/main: pushed 2 commits\n"
    assert hub.head == personal.head


def test_a_shallow_clone_syncs(team):
    clone = team.join("shallow", "--depth", "1")
    for member in (team.editor, clone):
        note(member, member.path.name)
        member.run("sync")
    assert summaries(clone) == ["editor", "shallow"]


@pytest.mark.parametrize(
    ("setup", "flags", "status", "said"),
    [
        ("switch -q --detach", [], 1, "detached"),
        ("remote remove origin", [], 1, "no remote"),
        ("switch -qc topic --track origin/main", [], 1, "push.default"),
        ("config brain.commit false", [], 1, "commits are turned off"),
        ("status", ["--no-commit"], 1, "commits are turned off"),
        ("status", ["--branch", "main"], 2, "upstream itself"),
        ("status", ["--branch", "--force"], 2, "branch's name"),
        ("status", ["--branch", "a:b"], 2, "branch's name"),
    ],
)
@pytest.mark.usefixtures("ahead")
def test_a_request_that_cannot_be_met_is_explained(team, setup, flags, status, said):
    team.editor.git(*setup.split())
    published = team.hub.git("show-ref")
    assert said in team.editor.run("sync", *flags, status=status).err
    assert team.hub.git("show-ref") == published


def test_what_any_operation_writes_counts_as_the_brains(brain):
    places = Places(brain.library._workspace.view())
    assert places.holds(f"{report.FOLDER}/runs/one/report.json")
    assert {agent.project.instructions for agent in AGENTS.values()} <= set(INSTRUCTIONS)
    edited = [".claude/settings.json", ".mcp.json", ci_files.WORKFLOW]
    assert set(edited) <= set(WIRING) and places.holds(MANUAL)


def test_a_new_brain_with_skills_and_scans_on_both_sides_syncs(repo, tmp_path, clock):
    team = Team(repo, tmp_path)
    team.editor.run("init")
    team.editor.run("sync")
    team.reviewer.run("sync")
    for day, clone, skill in ((1, team.editor, "capabilities"), (2, team.reviewer, "research")):
        clock(f"2026-07-0{day}T12:00:00Z")
        clone.run("install", f"git-brain-{skill}")
        clone.run("capabilities", "--markdown")
        clone.run("sync")
    assert len(team.reviewer.run("list", "--json").json) == 4
    assert "2026-07-02" in team.reviewer.read(f"brain/{CAPABILITIES_PAGE}")
    assert len(team.hub.git("tag").split()) == 4


@pytest.mark.usefixtures("ahead")
def test_a_failure_that_only_looks_like_a_race_is_not_retried_for_long(team):
    team.hub.git("branch", "notes")
    assert (
        "'refs/heads/notes' exists" in team.editor.run("sync", "--branch", "notes/x", status=1).err
    )


def test_sync_merges_branches_that_have_merged_each_other(team):
    clone = with_driver(team.editor)
    diverge(clone, lambda: believe(clone, "One.", summary="A"), lambda: note(clone, "B"))
    tips = clone.git("rev-parse", "main", "side").split()
    clone.git("merge", "-q", tips[1])
    believe(clone, "Two.", summary="C")
    clone.git("switch", "-q", "side")
    clone.git("merge", "-q", tips[0])
    clone.git("push", "-q", "origin", "side:main")
    clone.git("switch", "-q", "main")
    clone.run("sync")
    assert (page_of(clone).truth, summaries(clone)) == ("Two.", ["A", "B", "C"])
