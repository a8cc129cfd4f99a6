import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.github import Hub
from tests.support.hooks import TOKEN, new_page, published

PAGE = "brain/pages/queue.md"
BREACH = f"::error file={PAGE},line=12,title=git brain%3A timeline::the truth changed"


@pytest.fixture
def hub(brain, tmp_path, prepared):
    prepared(brain, lambda brain: brain.create_page("queue", "Postgres. It is enough."))
    return Hub(brain, tmp_path, prepared)


@pytest.fixture
def ci(hub, monkeypatch):
    """Run `ci` for an event. Returns what it printed and the job's summary."""

    def run(event, *flags, status=0, prepare=lambda checkout: None):
        checkout, env = hub.job(event)
        prepare(checkout)
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        done = checkout.run("ci", *flags, status=status)
        summary = Path(env["GITHUB_STEP_SUMMARY"])
        return done.text, summary.read_text() if summary.exists() else ""

    return run


def force_in_an_edit(desk):
    desk.replace(PAGE, "It is enough.", "It is not enough.")
    desk.commit()
    desk.commit({"src/app.py": "later\n"})


@pytest.fixture
def breached(hub, prepared):
    """The desk has an unpushed hand edit of a truth, below a commit of code."""
    prepared(hub.desk, force_in_an_edit)


def note(desk, summary="Still fine"):
    desk.run("append-timeline", "--id", "queue", "--kind", "note", "--summary", summary)


@pytest.fixture
def noted(hub, prepared):
    """The desk has an unpushed entry."""
    prepared(hub.desk, note)


@pytest.mark.slow
def test_the_actions_own_steps(hub, brain, tmp_path, pip_settings):
    """One test, because the first step installs the program."""
    source = published(tmp_path / "action")
    action = yaml.safe_load(source.read("action.yml"))
    name_cache, _, install, check = action["runs"]["steps"]
    defaults = {name: spec["default"] for name, spec in action["inputs"].items()}
    runner = {
        "GITHUB_ACTION_PATH": str(source.path),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "PYTHONPATH": "",
    }

    def step(spec, event, status=0, **inputs):
        checkout, env = hub.job(event)
        for name, value in spec.get("env", {}).items():
            env[name] = (defaults | inputs)[re.fullmatch(r"\$\{\{ inputs\.(.+) \}\}", value)[1]]
        shell = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", spec["run"])
        return checkout.process(*shell, env=env | runner | pip_settings, status=status).text

    force_in_an_edit(brain)
    event = hub.push()
    assert "needs Python 3.11" in step(install, event, 1, python="false")
    step(name_cache, event)
    key = source.git("rev-parse", "HEAD:constraints.txt")
    assert (tmp_path / "output").read_text() == f"key={key}\n"
    step(install, event, python=sys.executable)
    frozen = source.process(
        tmp_path / "git-brain/bin/pip", "freeze", "--exclude", "brain-git", env={"PYTHONPATH": ""}
    ).out
    pinned = source.read("constraints.txt").splitlines()
    assert set(frozen.lower().replace("_", "-").replace("ruamel.", "ruamel-").split()) <= set(
        pinned
    )
    assert BREACH in step(check, event, 1)

    brain.run("commit", "-m", "The queue outgrew it", "--since", event["before"])
    event = hub.push()
    assert "PASS  verify" in step(check, event)
    assert "WARN  doctor" in step(check, event, 1, strict="true")
    assert "there is no report" in step(check, event, 1, **{"research-gate": "high"})


@pytest.mark.parametrize("ref", ["refs/heads/main", "refs/heads/new", "refs/tags/v1"])
@pytest.mark.usefixtures("breached")
def test_a_breach_below_the_tip_of_a_shallow_checkout_is_annotated(hub, brain, ci, ref):
    brain.git("tag", "-am", "Release", "release")
    out, summary = ci(hub.push(ref, "release" if "tags" in ref else "HEAD"), status=1)
    assert BREACH in out
    assert summary.startswith("## git brain: failed")


@pytest.mark.parametrize("ref", ["refs/heads/main", "refs/heads/new", "refs/tags/v1"])
@pytest.mark.usefixtures("breached")
def test_a_breach_that_main_already_had_is_not_this_pushs(hub, brain, ci, ref):
    hub.push()
    note(brain)
    assert "| queue | noted | Still fine |" in ci(hub.push(ref))[1]


@pytest.mark.usefixtures("breached")
def test_the_first_push_and_a_schedule_verify_everything(hub, brain, ci):
    assert BREACH in ci(hub.push() | {"before": "0" * 40}, status=1)[0]
    assert BREACH in ci({"schedule": "0 0 * * *"}, status=1)[0]


def test_a_pull_request_answers_for_its_own_commits(hub, brain, ci):
    stale_base = brain.head
    force_in_an_edit(brain)
    hub.push()
    brain.git("switch", "-qc", "topic")
    brain.create_page("cache")
    event = hub.propose("topic")
    event["pull_request"]["base"]["sha"] = stale_base
    summary = ci(event)[1]
    assert "| cache | new |" in summary
    assert "| queue |" not in summary

    brain.git("switch", "-q", "topic")
    brain.replace(PAGE, "not enough", "too much")
    brain.commit()
    assert BREACH in ci(hub.propose("topic"), status=1)[0]


def test_a_checkout_of_the_base_still_sees_the_proposal(brain, hub, ci):
    def check_out_the_base(checkout):
        checkout.git("fetch", "-q", "--depth=1", "origin", "main")
        checkout.git("checkout", "-q", "FETCH_HEAD")

    brain.git("switch", "-qc", "topic")
    brain.create_page("cache")
    ci(hub.propose("topic"), prepare=check_out_the_base)
    brain.git("switch", "-q", "topic")
    brain.commit({"brain/pages/a.md": new_page("a", "[[nowhere]]")})
    assert "broken link" in ci(hub.propose("topic"), status=1, prepare=check_out_the_base)[0]


def test_a_deleted_branch_says_that_nothing_was_checked(hub, ci):
    hub.push("refs/heads/topic")
    assert "SKIP  verify: refs/heads/topic was deleted" in ci(hub.push("refs/heads/topic", ""))[0]


@pytest.mark.parametrize(
    ("branch", "status", "level"), [("main", 1, "error"), ("own", 0, "warning")]
)
@pytest.mark.usefixtures("noted")
def test_a_force_push_that_drops_entries(hub, brain, ci, branch, status, level):
    hub.push(f"refs/heads/{branch}")
    brain.git("reset", "-q", "--hard", "HEAD~")
    brain.commit({"src/app.py": "instead\n"})
    event = hub.push(f"refs/heads/{branch}")
    out, _ = ci(event, status=status)
    assert f"::{level} file={PAGE},title=git brain%3A timeline::the force-push dropped 1" in out
    hub.remote.git("gc", "-q", "--prune=now")
    assert re.search(rf"::{level} .*what it held is unchecked", ci(event, status=status)[0])


@pytest.mark.usefixtures("noted")
def test_a_force_push_that_only_rewords_a_commit_passes(hub, brain, ci):
    hub.push()
    brain.git("commit", "-q", "--amend", "-m", "Reworded")
    assert "PASS  verify" in ci(hub.push())[0]


@pytest.mark.usefixtures("noted")
def test_history_that_cannot_be_fetched_fails(hub, ci):
    out, _ = ci(hub.push(), status=1, prepare=lambda _: shutil.rmtree(hub.remote.path))
    assert "history was not verified: the checkout is shallow" in out


@pytest.mark.usefixtures("noted")
def test_a_shallow_checkout_that_holds_the_range_needs_no_fetch(hub, ci):
    def cut_off(checkout):
        checkout.git("fetch", "-q", "--depth=2", "origin", "main")
        checkout.git("remote", "remove", "origin")

    assert "PASS  verify" in ci(hub.push(), prepare=cut_off)[0]


def test_a_stale_index_and_a_broken_link_fail_their_steps(hub, brain, ci):
    brain.commit({"brain/pages/a,b%.md": new_page("a", "[[##[error]x]] [[100%]]")})
    out, _ = ci(hub.push(), status=1)
    assert "::error file=brain/pages/a%2Cb%25.md,line=10," in out
    assert "broken link [[100%25]]%0Ahint: " in out
    token, quoted = re.search(r"^::stop-commands::(\w+)\n(.*)", out, re.S | re.M).groups()
    assert "FAIL  reindex: 1 problem\nFAIL  lint-links: 1 problem\n" in quoted
    assert quoted.endswith(f"::{token}::\n")


def test_the_summary_lists_beliefs_skills_and_covering_pages(hub, brain, ci):
    brain.create_page("app", "It counts.", "--covers", "src/**")
    brain.create_page("old")
    brain.create_page("misnamed")
    hub.push()
    brain.run("update-truth", "--id", "queue", "--summary", "a | <b>\n# c", stdin="Redis.")
    brain.run("archive-page", "--id", "old")
    brain.run("rename-page", "misnamed", "named")
    brain.run("install", "git-brain")
    brain.commit({"src/app.py": "changed\n"})
    summary = ci(hub.push())[1]
    for row in (
        r"| queue | changed | a \| \<b\> \# c |",
        "| old | archived |",
        "| named | moved |",
        "| git-brain | installed |",
        "| app | src/app.py | likely wrong; src/\\*\\* has none of its old code left |",
    ):
        assert row in summary
    assert "| misnamed |" not in summary


def test_a_secret_is_quoted_nowhere(hub, brain, ci):
    brain.run("append-timeline", "--id=queue", "--kind=note", "--summary", TOKEN, "--no-verify")
    out, summary = ci(hub.push(), status=1)
    assert TOKEN not in out + summary.replace("\\", "")
    assert out.count("::error") == 1


@pytest.mark.parametrize("event", [[], {"before": "--all", "after": "x"}, {"pull_request": {}}])
def test_a_payload_that_names_no_commits_is_an_error(brain, tmp_path, monkeypatch, event):
    (tmp_path / "event.json").write_text(str(event).replace("'", '"'))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    assert "event.json: the event" in brain.run("ci", status=1).err


@pytest.mark.usefixtures("breached")
def test_away_from_github_it_takes_a_range(hub, brain):
    assert "::" not in brain.run("ci", status=1).out
    assert brain.run("ci", "--range", "HEAD~..HEAD", "--json").json["range"] == "HEAD~..HEAD"


def test_a_missing_payload_names_the_variable(brain, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "none.json"))
    assert "GITHUB_EVENT_PATH" in brain.run("ci", status=1).err


def test_a_teammate_without_the_program_can_correct_a_page_and_add_one(brain):
    brain.create_page("queue", "Jobs wiat in Postgres.")
    brain.replace(PAGE, "wiat in", "wait in")
    brain.commit()
    findings = brain.run("ci", "--json").json["findings"]
    assert {"index", "timeline"} <= {finding["check"] for finding in findings}
    brain.replace(PAGE, "in Postgres", "in Redis")
    brain.commit({"brain/pages/zebra.md": new_page("zebra")})
    said = brain.run("ci", status=1).out
    entry = re.search(r"end the timeline with the line `(.*?)`", said)[1]
    listed = re.search(r"on each side: (.*)", said)[1]
    index = "brain/index.md"
    brain.commit({PAGE: f"{brain.read(PAGE)}{entry}\n", index: f"{brain.read(index)}\n{listed}\n"})
    brain.run("ci")


def test_it_reports_only_the_names_that_its_range_removes(brain):
    brain.commit({"src/a.py": "a\n", "src/b.py": "b\n", "AGENTS.md": "`src/a.py`, `src/b.py`\n"})
    for path in ("src/a.py", "src/b.py"):
        brain.git("rm", path)
        brain.commit()
    [finding] = brain.run("ci", "--range", "HEAD~..HEAD", "--json").json["findings"]
    assert (finding["check"], finding["path"]) == ("vanished", "src/b.py")
    brain.commit({"src/c.py": "c\n"})
    brain.run("ci", "--range", "HEAD~..HEAD", "--strict")
