import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.research import (
    DOCS,
    RUN,
    SECOND_RUN,
    finish,
    notes,
    npm_files,
    step,
)

CACHED = ".agent-research/cache/stripe@14.1.0"


def add(shop, *args):
    (component,) = step(shop, "add", *args, "--json").json["components"]
    return component["version"], component["disposition"], component["status"]


def test_a_second_run_hits_the_cache_and_a_bump_misses_it(shop, begun, clock):
    assert add(shop, "stripe") == ("14.1.0", "MISS (new)", "pending")
    step(shop, "record", "Stripe", given=notes("high"))
    mark = "<!-- BRAINBLAST:CACHE slug=stripe version=14.1.0 fetched=2026-06-22 -->\n"
    assert shop.read(f"{CACHED}.md") == mark + shop.read(f"{RUN}/components/stripe.md")
    finish(shop)

    clock("2026-07-01T09:00:00+02:00")
    second = step(shop, "start", "--json").json["folder"]
    assert add(shop, "stripe") == ("14.1.0", "HIT", "cached")
    assert finish(shop, "--json").json["totals"]["high"] == 1
    assert "Reused from cache (fetched 2026-06-22)" in shop.read(f"{second}/final-report.md")
    assert not [path for path in shop.changed() if "/cache/" in path]

    step(shop, "start")
    shop.commit(npm_files(stripe="15.0.0"))
    assert add(shop, "stripe") == ("15.0.0", "MISS (version 14.1.0 → 15.0.0)", "pending")


def test_the_steps_make_no_remarks_and_take_a_component_as_they_print_it(shop):
    assert step(shop, "start").err == ""
    key = step(shop, "add", "stripe").out.split()[0]
    assert step(shop, "record", key, given=notes()).err == ""
    assert step(shop, "remove", key).err == ""


def test_fresh_ignores_the_cache_for_a_run_a_component_or_the_environment(
    shop, recorded, monkeypatch
):
    step(shop, "start", "--fresh")
    assert add(shop, "stripe")[1] == "MISS (--fresh)"
    step(shop, "start")
    assert add(shop, "stripe")[1] == "HIT"
    assert add(shop, "stripe", "--fresh") == ("14.1.0", "MISS (--fresh)", "pending")
    assert add(shop, "stripe", "--role", "Pays")[1] == "MISS (--fresh)"
    assert not (shop / ".agent-research/runs/20260622-120002/components/stripe.md").exists()
    monkeypatch.setenv("BRAINBLAST_FRESH", "1")
    step(shop, "start")
    assert add(shop, "stripe")[1] == "MISS (--fresh)"


def test_unversioned_and_unverified_notes_are_not_cached(shop, recorded):
    step(shop, "record", "stripe", given=notes(status="partial"))
    assert add(shop, "Mail", "--type", "infra") == ("unversioned", "MISS (unversioned)", "pending")
    assert "not cached" in step(shop, "record", "Mail", given=notes()).out
    assert not list(shop.path.glob(".agent-research/cache/*"))


def test_notes_outlive_a_correction_but_not_another_version(shop, recorded):
    assert add(shop, "stripe", "--role", "Pays")[2] == "fresh"
    upgrade = step(shop, "add", "stripe", "--version", "15.0.0")
    assert "needs research" in upgrade.out
    assert "package-lock.json has stripe at 14.1.0, not 15.0.0" in upgrade.err
    assert add(shop, "stripe", "--priority", "high")[0] == "15.0.0"
    add(shop, "Mail", "--type", "API")
    step(shop, "record", "Mail", given=notes())
    assert add(shop, "Mail", "--version", "v3")[2] == "fresh"
    assert (shop / ".agent-research/cache/mail@v3.md").exists()


def test_a_damaged_cache_or_another_ecosystems_package_is_a_miss(shop, recorded):
    step(shop, "start")
    shop.write("requirements.txt", "stripe==14.1.0\n")
    assert add(shop, "stripe", "--package", "python:stripe")[1] == "MISS (new)"
    shop.write(f"{CACHED}.json", "<<<<<<<")
    run = step(shop, "add", "stripe", "--package", "npm:stripe")
    assert "MISS (new)" in run.out
    assert "damaged" in run.err


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        ([], 2, "--proposed"),
        (["Mail"], 2, "needs a type"),
        (["Mail", "--type", "Service"], 2, "unknown type"),
        (["Mail", "--type", "API", "--version", "latest"], 2, "not one version"),
        (["express", "--version", "^4.0.0"], 2, "not one version"),
        (["../..", "--type", "API"], 2, "cannot be a component's name"),
        (["express@5.0.0", "--type", "SDK"], 2, "write 'express', with --version 5.0.0"),
        (["a", "b", "--version", "1"], 2, "for one component"),
        (["Web", "--package", "expres"], 1, "did you mean express"),
        (["Stripe", "--type", "API"], 1, "same file as 'stripe'"),
        (["lodash"], 1, "npm:lodash 4.17.21 (package.json), python:lodash 1.0"),
        (["express", "--run", "2025"], 1, "no run '2025'"),
    ],
)
def test_a_wrong_add_says_why_and_changes_nothing(shop, recorded, args, status, words):
    shop.write("requirements.txt", "lodash==1.0\n")
    before = shop.state()
    assert words in step(shop, "add", *args, status=status).err
    assert shop.state() == before


def test_every_wrong_field_is_named_at_once_and_nothing_is_kept(shop, recorded):
    before = shop.state()
    facts = [{"text": "a"}, {"text": "b", "url": "the docs"}, {"text": "c", "url": " "}, "d"]
    facts += [{"text": "e", "url": "https://me:pw@example.invalid"}]
    given = {"facts": facts, "risk": [], "answered": [{"question": "Why?", "url": DOCS}]}
    found = step(shop, "record", "stripe", "--json", given=given, status=1).json["findings"]
    assert [each["message"].split()[0] for each in found] == [
        *("facts[0].url", "facts[1].url", "facts[2].url", "facts[3]", "facts[4].url"),
        *("answered[0].answer", "risk"),
    ]
    assert "move it to assumptions" in found[0]["hint"]
    assert "did you mean risks" in found[-1]["hint"]
    assert shop.state() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{}", "facts is empty"),
        ('{"facts": [], "facts": []}', "appears twice"),
        ('{"facts": [\n,]}', "line 2: not valid JSON"),
        (" " * 1_000_000 + "{}", "over 1,000,000 characters"),
        (json.dumps(notes("dire")), "one of: critical, high, medium, low"),
        (json.dumps(notes(inferences=[{"text": "So", "facts": [2]}])), "from 1 to 1"),
        (
            json.dumps(
                notes(unresolved=[{"question": "?", "matters": "!", "searched": [DOCS] * 2}])
            ),
            "two sources",
        ),
    ],
    ids=range(7),
)
def test_unsound_notes_are_refused(shop, text, words):
    assert words in shop.run("research", "record", "stripe", stdin=text, status=1).err


def test_notes_can_come_from_a_file_as_windows_saves_it(shop, recorded):
    shop.write("n.json", "\ufeff" + json.dumps(notes("CRITICAL"), indent=1).replace("\n", "\r\n"))
    assert "1 critical" in step(shop, "record", "stripe", "--file", "n.json").out


def test_notes_that_hold_a_secret_are_refused(shop, recorded):
    shop.write(".env", "SHOP_API_KEY=f3a9c1d77be04a5f9d21\n")
    before = shop.state()
    leaky = notes(assumptions=["Our key is f3a9c1d77be04a5f9d21."])
    assert "f3a9c1" not in step(shop, "record", "stripe", given=leaky, status=1).text
    assert shop.state() == before


def test_status_says_what_is_left(shop):
    assert "research start" in step(shop, "status", status=1).err
    step(shop, "start")
    step(shop, "add", "stripe", "lodash")
    step(shop, "remove", "lodash")
    progress = shop.library.research.status()
    assert [each.name for each in progress.components] == ["stripe"]
    assert [each.name for each in progress.proposals] == ["express"]
    assert "next: `git brain research record stripe`" in step(shop, "status").out


def test_a_finished_run_is_amended_only_by_name(shop, finished):
    assert "is finished" in step(shop, "record", "stripe", given=notes(), status=1).err
    step(shop, "start")
    step(shop, "remove", "stripe", "--run", RUN)
    step(shop, "add", "Mail", "--type", "API", "--run", RUN)
    step(shop, "record", "Mail", "--run", RUN, given=notes("low"))
    finish(shop, "--run", RUN)
    assert shop.library.research.latest().report.risk_totals.low == 1
    assert all(SECOND_RUN in line for line in shop.status)


def test_agents_working_side_by_side_lose_nothing(shop, begun):

    def research(name):
        shop.library.research.add(name, type="API", version="1")
        shop.library.research.record(name, notes("low"))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(research, "abcdef"))
    assert finish(shop, "--json").json["totals"]["low"] == 6


def test_the_plan_is_there_before_the_research_and_shows_what_was_passed_over(shop, begun):
    assert "http" in step(shop, "add", "stripe", "--source", "the docs", status=1).err
    step(shop, "add", "stripe", "--source", f"{DOCS}/auth", "--source", f"{DOCS}/limits")
    step(shop, "add", "stripe", "--priority", "high")
    plan = shop.read(f"{RUN}/research-plan.md")
    assert f"1. <{DOCS}/auth>\n2. <{DOCS}/limits>\n" in plan and "release notes" in plan
    step(shop, "record", "stripe", given=notes())
    finish(shop)
    plan = shop.read(f"{RUN}/research-plan.md")
    assert f"1. <{DOCS}/auth>\n2. <{DOCS}/limits> (not cited)\n" in plan
