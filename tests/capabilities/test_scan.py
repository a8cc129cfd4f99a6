import json

import pytest

from tests.support.sandbox import Sandbox

CAPABILITIES = "brain/state/log/capabilities.ndjson"
EVALS = "brain/state/log/evals.ndjson"
PAGE = "brain/state/docs/brain-capabilities.md"


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_a_row_has_the_ten_fields(brain, add_skill, log):
    body = "# Use\n\n```sh\nsend --to x\n```\n\n## Output\n\nA draft,\nunsent.\n\nMore.\n"
    add_skill("replies", "Draft an email.", "graduation: prose\n", body)
    brain.commit()
    brain.run("capabilities")
    assert log("capabilities") == [
        {
            "ts": "2026-06-22T10:00:00.000Z",
            "skill": "replies",
            "description": "Draft an email.",
            "graduation": "prose",
            "verb_family": "email_draft",
            "sample_input": "send --to x",
            "sample_output_hint": "A draft, unsent.",
            "runs_7d": 0,
            "mean_score_7d": None,
            "last_run_ts": None,
        }
    ]
    assert brain.changed() == [CAPABILITIES, EVALS]
    assert brain.status == []


def test_the_headers_sample_outranks_a_code_block(brain, add_skill):
    add_skill("a", header="re_test_input: from the header\n", body="```\nblock\n```\n")
    add_skill("b", body="No sample.\n")
    assert [one.sample_input for one in brain.library.capabilities.list()] == [
        "from the header",
        "",
    ]


def test_templates_and_loaders_are_no_skills(brain, add_skill, log):
    add_skill("installed")
    add_skill("_template")
    for path in ("flat.md", "folder/SKILL.md", "folder/AGENTS.md", "folder/notes.md"):
        brain.write(f"brain/state/skills/{path}", "Text.\n")
    for path in ("_template.md", "_template/SKILL.md", "flat.AGENTS.md", "AGENTS.md", "README.md"):
        brain.write(f"brain/state/skills/{path}", "Text.\n")
    assert brain.run("capabilities", "--json").json["ok"]
    assert [row["skill"] for row in log("capabilities")] == ["flat", "folder", "installed"]
    [audit] = log("evals")
    assert (audit["skill"], audit["score"], audit["skills"]) == ("git-brain-capabilities", 1, 3)


def test_disabled_and_missing_skills_are_named_and_left_out(brain, add_skill):
    add_skill("here")
    brain.write(".claude/skills/.disabled/off/SKILL.md", "Off.\n")
    lock = "installed:\n  gone:\n    source: x\n  off:\n    source: x\n    disabled: true\n"
    brain.write("brain/wiki/skills/index.yaml", lock)
    run = brain.run("capabilities", "--json")
    assert [row["skill"] for row in run.json["capabilities"]] == ["here"]
    assert "gone: it is missing from disk" in run.err and "off: it is disabled" in run.err


def test_a_skill_that_the_scan_cannot_see_fails_the_audit(brain, add_skill, log):
    add_skill("plain")
    Sandbox.create(brain / ".claude/skills/cloned").commit({"SKILL.md": "Cloned.\n"})
    run = brain.run("capabilities", status=1)
    assert ".claude/skills/cloned/SKILL.md: fail: the log grew by 1 row" in run.err
    assert log("evals")[-1]["score"] == 0


def test_each_scan_appends_a_group_with_a_later_stamp(brain, add_skill, log):
    add_skill("a")
    add_skill("b")
    for _ in range(3):
        brain.run("capabilities")
    stamps = [row["ts"] for row in log("capabilities")]
    assert stamps == [f"2026-06-22T10:00:00.00{scan}Z" for scan in (0, 0, 1, 1, 2, 2)]
    assert [row["skill"] for row in log("pending-eval")] == ["a", "b"]


def test_the_week_counts_rows_by_skill_or_verb(brain, add_skill):
    add_skill("tidy")
    add_skill("idle")
    rows = [
        {"ts": "2026-06-15T10:00:00Z", "verb": "tidy", "score": 1},
        {"ts": "2026-06-22T11:00:00+02:00", "skill": "Tidy", "verb": "other", "score": 0.5},
        {"ts": "2026-06-20 08:00", "skill": "tidy", "score": "0"},
        {"ts": "2026-06-15T09:59:59Z", "skill": "tidy", "score": 0},
        {"ts": "2026-06-23T10:00:00Z", "skill": "tidy", "score": 0},
        {"ts": "2026-01-01T00:00:00Z", "skill": "idle", "score": 1},
    ]
    brain.write(EVALS, lines(*rows))
    idle, tidy = brain.library.capabilities.list()
    assert tidy[6:9] == (3, 0.5, "2026-06-22T11:00:00+02:00")
    assert idle[6:9] == (0, None, "2026-01-01T00:00:00Z")


@pytest.mark.parametrize(
    "line",
    [
        b'{"ts": "2026-06-2',
        b"[1]",
        b"\xff\xfe",
        b"[" * 100_000,
        b'{"ts": "2026-06-21", "score": 1}',
        b'{"ts": "03/04/2026", "skill": "tidy", "score": 1}',
        b'{"ts": "2026-06-21", "skill": "tidy", "score": NaN}',
        b'{"ts": "2026-06-21", "skill": "tidy"}',
    ],
    ids=range(8),
)
def test_a_damaged_line_is_counted_named_and_kept(brain, add_skill, line):
    add_skill("tidy")
    before = lines({"ts": "2026-06-21", "skill": "tidy", "score": 1}).encode() + line
    brain.write(EVALS, before)
    run = brain.run("capabilities", "--json")
    assert (run.json["damaged_lines"], run.json["capabilities"][0]["runs_7d"]) == (1, 1)
    assert f"{EVALS}:2: warn" in run.err
    assert (brain / EVALS).read_bytes().startswith(before + b'\n{"ts"')


def test_a_log_and_a_skill_saved_on_windows_read_the_same(brain):
    row = json.dumps({"ts": "2026-06-21", "skill": "tidy", "score": 1})
    brain.write(EVALS, f"\ufeff{row}\r\n\r\n{row}\r\n")
    skill = "\ufeff---\r\nDescription: Lint it.\r\n---\r\n```\r\na\r\nb\r\n```\r\n"
    brain.write("brain/state/skills/tidy.md", skill)
    scan = brain.library.capabilities.scan()
    [tidy] = scan.capabilities
    assert (tidy.verb_family, tidy.sample_input, tidy.runs_7d) == ("audit", "a\nb", 2)
    assert scan.findings == []
    assert brain.read(EVALS).count("\n") == brain.read(EVALS).count("\r\n") == 4


def test_a_header_that_is_not_yaml_still_gives_a_row(brain):
    brain.write(".claude/skills/odd/SKILL.md", "---\ndescription: Use when: a pdf\n---\n")
    run = brain.run("capabilities", "--json")
    assert run.json["capabilities"][0]["verb_family"] == "compute"
    assert "odd/SKILL.md:2: warn" in run.err


@pytest.mark.parametrize("stray", [b"\0", b"\xe9"])
def test_a_skill_with_a_stray_byte_is_named(brain, stray):
    brain.write("brain/state/skills/odd.md", b"---\ndescription: [a" + stray + b"\n---\n")
    assert "skills/odd.md:" in brain.run("capabilities").err


def test_a_token_in_an_example_stays_out_of_the_log(brain, add_skill, log):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    add_skill("login", body=f"```\nlogin --token {token}\n```\n")
    brain.run("capabilities")
    assert log("capabilities")[0]["sample_input"] == "login --token [HIDDEN]"


def test_the_page_groups_by_family_and_keeps_text_as_text(brain, add_skill):
    add_skill("checks", "Audit a | b <img> [[nowhere]]")
    add_skill("posters", "Draw a poster.")
    brain.run("capabilities")
    assert not (brain / PAGE).exists()
    brain.write(PAGE, "By hand.\n")
    brain.run("capabilities", "--markdown")
    page = brain.read(PAGE)
    assert "2 skills as of 2026-06-22T10:00:00.001Z." in page and "By hand" not in page
    assert page.index("## image") < page.index("| posters |") < page.index("## audit")
    assert r"| checks | Audit a \| b \<img> \[\[nowhere\]\] |" in page


def test_a_personal_brain_logs_at_its_top(personal):
    personal.commit({"skills/notes/SKILL.md": "Keep a diary.\n"})
    personal.run("capabilities")
    assert personal.changed() == ["state/log/capabilities.ndjson", "state/log/evals.ndjson"]


def test_a_dry_run_changes_nothing(brain, add_skill):
    add_skill("a")
    before = brain.state()
    assert '+{"ts"' in brain.run("capabilities", "--markdown", "--dry-run").out
    assert brain.state() == before


def test_there_must_be_a_brain(repo):
    assert "git brain init" in repo.run("capabilities", status=1).err


def test_no_text_of_an_ignored_skill_is_committed_unless_it_was_installed(brain, add_skill, log):
    brain.commit({".gitignore": ".claude/\n"})
    brain.run("install", "git-brain-capabilities")
    add_skill("mine", "Hush.", body="```\nhush\n```\n## Output\nhush\n")
    scan = brain.run("capabilities", "--markdown")
    assert "Hush." in scan.out and "logged with no text: mine" in scan.err
    assert "hush" not in brain.git("show").lower()
    described = {row["skill"]: bool(row["description"]) for row in log("capabilities")}
    assert described == {"git-brain-capabilities": True, "mine": False}


def test_a_score_on_another_scale_is_named_and_spoils_no_mean(brain, add_skill):
    add_skill("mine")
    brain.write("brain/state/log/evals.ndjson", '{"ts": "2026-06-21", "verb": "mine", "score": 85}')
    brain.run("score", "/mine", "0.5")
    scan = brain.library.capabilities.scan()
    assert (scan.damaged_lines, scan.capabilities[0].mean_score_7d) == (1, 0.5)
