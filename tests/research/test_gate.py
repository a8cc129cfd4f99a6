import json

import pytest
from jsonschema import Draft7Validator

from tests.support.research import RUN, finish, notes, npm_files, step
from tests.support.sandbox import Sandbox

LEVELS = ["critical", "high", "medium", "low"]


def report(*severities, verdict="caution", id="20260101-000000", **fields):
    risks = [{"severity": severity, "title": "A trap"} for severity in severities]
    component = {"name": "stripe", "type": "SDK", "version": "14.1.0", "status": "fresh"}
    return {
        "schemaVersion": "1.0",
        "run": {"id": id, "date": "2026-01-01", "requirements": "A shop"},
        "summary": {"building": "A shop", "verdict": verdict},
        "components": [component | {"risks": risks}],
        "riskTotals": {level: severities.count(level) for level in LEVELS},
    } | fields


def check(result, severity="critical"):
    return {"ruleId": "r", "severity": severity, "result": result, "title": "Raw body"}


def gate(repo, data, *flags):
    repo.write("r.json", data if isinstance(data, str) else json.dumps(data))
    return step(repo, "gate", "r.json", *flags, status=None)


@pytest.mark.parametrize(
    ("data", "statuses"),
    [
        (report(), [0, 0, 0, 0]),
        (report("low"), [0, 0, 0, 1]),
        (report("medium", "low"), [0, 0, 1, 1]),
        (report("high"), [0, 1, 1, 1]),
        (report("high", riskTotals=dict.fromkeys(LEVELS, 0.0) | {"high": 1.0}), [0, 1, 1, 1]),
        (report("critical"), [1, 1, 1, 1]),
        (report(verdict="blocked"), [1, 1, 1, 1]),
        (report("critical", checks=[]), [0, 0, 0, 0]),
        (report(checks=[check("pass"), check("fail", "medium")]), [0, 0, 1, 1]),
        (report(verdict="blocked", checks=[]), [1, 1, 1, 1]),
    ],
)
def test_each_threshold_fails_on_what_is_at_or_above_it(repo, data, statuses):
    assert [gate(repo, data, f"--fail-on={level}").status for level in LEVELS] == statuses


def test_an_undecided_check_warns_unless_strict(repo):
    data = report(checks=[check("cant_tell") | {"file": "src/app.py", "line": 2}])
    lenient = gate(repo, data)
    assert lenient.status == 0
    assert "src/app.py:2: warn: critical check is undecided" in lenient.out
    assert gate(repo, data, "--strict").status == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (report("critical", riskTotals=dict.fromkeys(LEVELS, 0)), "riskTotals.critical is 0, but"),
        (
            report(riskTotals=dict.fromkeys(LEVELS, 1)),
            "riskTotals.low is 1, but the report lists 0",
        ),
        (report(checks=[check("fail")], checkTotals={"fail": 0}), "checkTotals.fail is 0"),
        (report("severe"), 'components[0].risks[0].severity cannot be "severe"'),
        (report(verdict="fine"), "summary.verdict"),
        (report(schemaVersion="2.0"), "upgrade git-brain"),
        ("{}", "riskTotals is missing"),
        ("[]", "not a JSON object"),
        ("", "not valid JSON"),
        pytest.param("[" * 400_000, "too deep", id="deep"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unusable_report_exits_2_even_when_quiet(repo, data, cause):
    run = gate(repo, data, "--quiet")
    assert run.status == 2
    assert cause in run.err


def test_no_report_and_wrong_usage_exit_2(repo):
    assert "no report" in step(repo, "gate", status=2).err
    assert "missing.json" in step(repo, "gate", "missing.json", status=2).err
    assert gate(repo, report(), "--fail-on", "dire").status == 2


def test_quiet_prints_nothing_and_json_names_each_risk(repo):
    assert gate(repo, report("critical"), "-q") == (1, "", "")
    answer = gate(repo, report("high", "low"), "--fail-on=HIGH", "--json").json
    assert (answer["ok"], answer["totals"]["low"]) == (False, 1)
    assert [each["message"] for each in answer["findings"]] == ["high risk in stripe: A trap"]


def test_a_key_off_the_schema_and_a_windows_save_do_not_change_the_outcome(repo):
    text = "\ufeff" + json.dumps(report(extra=1), indent=1).replace("\n", "\r\n")
    run = gate(repo, text)
    assert run.status == 0
    assert "'extra' was unexpected" in run.out


def test_the_newest_report_is_found_by_its_id_not_its_age(repo):
    repo.write(".agent-research/runs/20260202-000000/report.json", json.dumps(report("critical")))
    repo.write(".agent-research/runs/20260101-000000/report.json", json.dumps(report()))
    repo.write(".agent-research/report.json", json.dumps(report(id="20260115000000")))
    step(repo, "gate", cwd="src", status=1)
    before = repo.commit()
    repo.write(".agent-research/report.json", json.dumps(report(id="20260303000000")))
    assert repo.library.research.latest().path == ".agent-research/report.json"
    step(repo, "gate", "--at", before, status=1)


def test_the_newest_run_of_every_requirements_file_counts(shop):
    def record(file, severity):
        step(shop, "start", file)
        step(shop, "add", "stripe")
        step(shop, "record", "stripe", given=notes(severity))

    shop.write("mail.md", "Send receipts with Stripe.\n")
    for file, severity in (("requirements.md", "critical"), ("mail.md", "low")):
        record(file, severity)
        finish(shop)
    answer = step(shop, "gate", "--json", status=1).json
    assert answer["report"] == f"{RUN}/report.json"
    assert (answer["totals"]["critical"], answer["totals"]["low"]) == (1, 1)
    record("requirements.md", "low")
    finish(shop)
    step(shop, "gate")
    record("mail.md", "critical")
    assert "critical risk in stripe" in step(shop, "gate", status=1).out


def test_a_named_report_needs_no_repository(tmp_path):
    assert gate(Sandbox(tmp_path), report("critical")).status == 1
    step(Sandbox(tmp_path), "gate", status=2)


def test_what_has_moved_since_the_research_is_a_warning(shop, finished):
    assert shop.library.research.gate().findings == []
    shop.commit(npm_files(stripe="15.0.0", express="5.0.0") | {"requirements.md": "Stripe only"})
    step(shop, "start")
    assert [(each.path, each.message) for each in shop.library.research.gate().findings] == [
        ("package-lock.json", "stripe is locked at 15.0.0, but the research is on 14.1.0"),
        ("requirements.md", "the requirements have changed since the research"),
        (".agent-research/runs/20260622-120001", "the newest run has no report"),
    ]
    assert "locked at 15.0.0" in step(shop, "gate", RUN, "--strict").out
    shop.commit(npm_files(express="5.0.0"))
    assert "no longer a dependency" in step(shop, "gate").out


def test_another_programs_report_is_compared_by_name(repo):
    repo.commit(npm_files(stripe="14.1.0"))
    assert "warn" not in gate(repo, report()).out
    repo.commit(npm_files(stripe="15.0.0"))
    assert "stripe is locked at 15.0.0" in gate(repo, report()).out


def test_the_shipped_schema_is_sound_and_allows_no_extra_key(repo):
    schema = step(repo, "schema").json
    Draft7Validator.check_schema(schema)
    assert Draft7Validator(schema).is_valid(report("low", checks=[check("pass")]))
    assert not Draft7Validator(schema).is_valid(report(extra=1))


def test_a_risk_counts_from_when_it_is_recorded_until_a_report_drops_it(shop, finished):
    step(shop, "record", "stripe", "--run", RUN, given=notes("high", "critical"))
    for named in ([], [RUN]):
        out = step(shop, "gate", *named, status=1).out
        assert "run.json: fail: critical risk in stripe" in out and "1 critical, 1 high" in out
    assert "finish --run 20260622-120000" in step(shop, "status").out
    finish(shop)
    step(shop, "record", "stripe", "--run", RUN, given=notes())
    assert "report.json: fail: critical risk" in step(shop, "gate", status=1).out
    finish(shop)
    step(shop, "gate", "--strict")
    step(shop, "add", "express", "--run", RUN)
    assert "warn: the run was amended" in step(shop, "gate").out
    step(shop, "gate", "--strict", status=1)


def test_ignored_requirements_are_not_committed_and_never_count_as_changed(shop):
    shop.commit({".gitignore": "deal.md\n", "deal.md": "Stripe, at a fee of swordfish.\n"})
    step(shop, "start", "deal.md")
    step(shop, "add", "stripe")
    step(shop, "record", "stripe", given=notes("low"))
    finish(shop)
    shop.commit()
    assert "swordfish" not in shop.git("log", "-p")
    assert shop.library.research.gate().findings == []
