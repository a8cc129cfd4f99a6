"""Rules: how they are written, and which changes they fail."""

import json

import pytest

from brain_git.check import changes, rule
from tests.support.hooks import workspace

QUOTE = "shlex.quote($$$)"
SHELL = """\
import shlex


def old(a):
    return shlex.quote(a)


def safe(request):
    verify(request, "strict")
    return request


def other(b):
    return b
"""
WHY = "It is wrong on Windows."


def write_rules(brain):
    brain.commit({"src/shell.py": SHELL, "src/util.py": "x = 1\n", "tools/run.py": "y = 1\n"})
    brain.create_page("quoting", WHY, "--covers", "src", "--forbid", QUOTE)
    covers = ["--covers", "src/shell.py::safe"]
    brain.create_page("auth", "Anyone can send one.", *covers, "--require", "verify($$$)")


@pytest.fixture
def ruled(brain, prepared):
    return prepared(brain, write_rules)


def found(repo, **texts):
    """What the check says of the work tree, or of it with these texts for files in src."""
    if texts:
        edits = {f"src/{name}.py": text for name, text in texts.items()}
        diff = changes.proposed(workspace(repo), edits)
    else:
        diff = changes.uncommitted(workspace(repo))
    return [f"{one.severity} {one.place}" for one in rule.find(diff)]


def edited(old, new):
    assert old in SHELL
    return SHELL.replace(old, new)


def test_only_what_a_change_brings_in_fails(ruled):
    added = edited("return b", "return shlex.quote(b)")
    assert found(ruled, shell=added) == ["fail src/shell.py:14"]
    twin = edited("    return shlex.quote(a)", "    x = shlex.quote(a)\n    return shlex.quote(a)")
    assert found(ruled, shell=twin) == ["fail src/shell.py:5"]
    swapped = added.replace("shlex.quote(a)", "a")
    assert found(ruled, shell=swapped) == ["fail src/shell.py:14"]
    assert found(ruled, shell=edited("quote(a)", "quote(\n        a,\n    )")) == []
    assert found(ruled, shell=edited("quote(a)", "quote(str(a))")) == []
    moved = "def new(a):\n    return shlex.quote( a )\n"
    assert found(ruled, shell=edited("shlex.quote(a)", "a"), util=moved) == []
    assert found(ruled, util=moved) == ["fail src/util.py:2"]
    assert found(ruled, util="# shlex.quote(a)\nx = 'shlex.quote(a)'\n") == []
    ruled.write("tools/run.py", moved)
    assert found(ruled) == []


def test_code_that_comes_out_of_a_string_or_loses_its_reason_is_new(ruled):
    body = "a = 1\nb = 2\nshlex.quote(b)\nc = 3\nd = 4\n"
    allowed = "# brain-allow: only for POSIX\nshlex.quote(b)\n"
    assert found(ruled, util=allowed) == []
    ruled.commit({"src/util.py": f'"""\n{body}"""\n', "src/posix.py": allowed})
    assert found(ruled, util=body) == ["fail src/util.py:3"]
    assert found(ruled, posix="shlex.quote(b)\n") == ["fail src/posix.py:1"]


def test_a_required_pattern_must_stay_within_its_symbol(ruled):
    call = '    verify(request, "strict")\n'
    without = edited(call, "")
    assert found(ruled, shell=without) == ["fail src/shell.py:8"]
    assert found(ruled, shell=without + "    verify(b)\n") == ["fail src/shell.py:8"]
    assert found(ruled, shell=edited(call, "    verify(\n        request\n    )\n")) == []
    assert found(ruled, shell=edited(call, "    # brain-allow: the proxy does it\n")) == []
    elsewhere = without + "    # brain-allow: for another rule\n"
    assert found(ruled, shell=elsewhere) == ["fail src/shell.py:8"]
    assert found(ruled, shell=None) == ["fail src/shell.py"]
    ruled.git("mv", "src/shell.py", "src/sh.py")
    assert found(ruled) == []


def test_rules_follow_code_that_has_moved(ruled):
    ruled.git("mv", "src", "lib")
    ruled.write("lib/shell.py", edited("def safe", "def checked"))
    assert found(ruled) == []
    ruled.commit()
    ruled.replace("lib/shell.py", "verify(", "shlex.quote(")
    assert found(ruled) == ["fail lib/shell.py:9", "fail lib/shell.py:9"]


def test_a_failure_gives_the_reason_and_the_page_is_a_way_past(ruled):
    ruled.write("src/util.py", "shlex.quote(x)\n")
    [finding] = rule.find(changes.uncommitted(workspace(ruled)))
    assert finding.message.startswith(f"quoting forbids `{QUOTE}`: ")
    assert finding.message.endswith(WHY)
    ruled.replace("brain/pages/quoting.md", f'forbid: ["{QUOTE}"]\n', "")
    assert found(ruled) == ["fail src/util.py:1"]  # No entry says why the rule went.
    ruled.git("checkout", "brain")
    update = ["update-truth", "quoting", "--no-commit", "--summary", "POSIX only"]
    ruled.run(*update, "--truth", "It is rarely right.")
    assert found(ruled) == ["warn src/util.py:1"]
    ruled.run(*update, "--drop-rule", QUOTE)
    assert found(ruled) == []


def test_a_retired_page_has_no_rules(ruled):
    ruled.write("src/util.py", "shlex.quote(x)\n")
    ruled.run("archive-page", "quoting")
    assert found(ruled) == []
    ruled.run("undo")
    assert found(ruled) == ["fail src/util.py:1"]
    ruled.create_page("posix", "---\ntitle: POSIX\nsupersedes: quoting\n---\nOnly POSIX.")
    for catalog in (ruled / ".git/brain").glob("catalog*"):
        catalog.unlink()
    assert found(ruled) == []


def test_a_file_past_the_limits_is_a_warning(ruled):
    assert found(ruled, big="x = 1\n" * 200_000) == ["warn src/big.py"]
    assert found(ruled, small="shlex.quote(a);" * 1000) == ["warn src/small.py"]


def test_a_rule_is_tried_when_it_is_written(ruled):
    ruled.commit({"ci.yml": "retries: 3\n"})
    head = ruled.head
    refusals = {
        ("--forbid", "shlex.quote("): "not one piece of python code",
        ("--require", "sign($$$)"): "cannot be required",
        ("--forbid", "f()", "--covers", "ci.yml"): "text:",
        ("--forbid", "f()", "--covers", "src/shell.py::gone"): "no code at",
        ("--drop-rule", "f()"): f"it forbids `{QUOTE}`",
    }
    for flags, problem in refusals.items():
        assert problem in ruled.run("update-truth", "quoting", *flags, status=None).text
    assert ruled.head == head
    told = ruled.run("update-truth", "quoting", "--forbid", "import shlex").text
    assert "1 match today" in told and "src/shell.py:1: import shlex" in told


def test_rules_are_added_to_and_leave_only_on_request(ruled):
    line = {"op": "update-truth", "id": "quoting", "truth": "No.", "forbid": "run(a, b)"}
    ruled.run("batch", stdin=json.dumps(line))
    ruled.run("update-truth", "quoting", "--truth", "Never.", "--forbid", "text:[[x]]")
    ruled.run("rename-page", "quoting", "shell")
    ruled.run("wiki", "merge", "shell", "auth")
    rules = f'forbid: ["{QUOTE}", "run(a, b)", "text:[[x]]"]\n'
    assert rules in ruled.read("brain/pages/auth.md")
    assert f"forbids `{QUOTE}`" in ruled.run("context").text


def test_a_rule_changes_only_with_an_entry(ruled):
    for old, new in [('["shlex', '["pipes'), ("[src]", "[docs]"), ("active", "archived")]:
        ruled.replace("brain/pages/quoting.md", old, new)
        ruled.commit()
        assert "where they hold, changed" in ruled.run("verify", "HEAD^..HEAD", status=1).text


def test_a_merge_keeps_the_rules_of_both_sides(ruled):
    ruled.git("checkout", "-qb", "side")
    ruled.replace("brain/pages/quoting.md", f'["{QUOTE}"]', "run(a, b)")
    ruled.run("commit", "-m", "Another rule")
    ruled.git("checkout", "-q", "main")
    ruled.run("update-truth", "quoting", "--forbid", "eval")
    ruled.git("merge", "side", status=1)
    ruled.run("resolve")
    assert 'forbid: [eval, "run(a, b)"]\n' in ruled.read("brain/pages/quoting.md")


def test_the_doctor_counts_older_breaches(ruled):
    ruled.commit({"src/shell.py": edited("verify(", "shlex.quote(")})
    findings = ruled.run("doctor", "--offline", "--json", status=None).json["findings"]
    assert [one["message"] for one in findings if one["check"] == "rule"] == [
        "`verify($$$)` is required, and the covered code lacks it",
        f"`{QUOTE}` is forbidden, and has 2 older breaches: src/shell.py:5, src/shell.py:9",
    ]


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_rules_hold_however_the_pages_lines_end(ruled, line_end):
    page = "brain/pages/quoting.md"
    ruled.commit({page: ruled.read(page).replace("\n", line_end)})
    assert found(ruled, util="x = shlex.quote(y)\n") == ["fail src/util.py:1"]


def test_rules_hold_however_a_page_or_a_file_was_saved(ruled):
    page = ruled.read("brain/pages/quoting.md").replace("Windows", "Windows, café")
    code = "x = 1\nshlex.quote(x)\n"
    saved = [
        (page.encode("utf-16"), code.replace("\n", "\r")),
        (page.encode("cp1252"), code.encode("utf-16")),
    ]
    for page_bytes, code_bytes in saved:
        ruled.commit({"brain/pages/quoting.md": page_bytes, "src/util.py": "x = 1\n"})
        ruled.write("src/util.py", code_bytes)
        assert found(ruled) == ["fail src/util.py:2"]
    assert "2 older breaches: src/shell.py:5, src/util.py:2" in ruled.run("doctor", status=1).out


def test_rules_that_were_mistyped_by_hand_do_not_pass_in_silence(ruled):
    typed = {
        "a": ("[run($$$, shell=True)]", "`run($$$` was cut at a comma"),
        "b": ("\n  - retries: 10", "`forbid` has something that is not text"),
        "c": ("\u201ceval\u201d", "is in curly quotes"),
        "d": ('["regex:a\\sb"]', "not valid YAML"),
        "e": ("['text:caf\xe9']", "the text is not UTF-8"),
    }
    for id, (value, _) in typed.items():
        page = f"---\ntitle: T\nforbid: {value}\n---\n"
        ruled.write(f"brain/pages/{id}.md", page.encode("cp1252" if id == "e" else "utf-8"))
    ruled.write("brain/pages/f.md", "---\nstatus: archived\nforbid: [f(a, b)]\n---\n")
    ruled.write("brain/pages/g.md", "---\nforbid: ['text:f(', 'f(a, b)']\n---\n")
    findings = rule.find(changes.uncommitted(workspace(ruled)))
    assert [one.path for one in findings] == [f"brain/pages/{id}.md" for id in typed]
    for finding, (_, cause) in zip(findings, typed.values(), strict=True):
        assert cause in finding.message
