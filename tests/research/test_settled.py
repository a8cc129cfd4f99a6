from tests.support.research import finish, notes, npm_files, researched, step

POINTER = "BRAINBLAST:REPORT:START"


def test_a_settled_risk_is_shown_and_passes_until_the_version_moves(shop):
    researched(shop, notes("critical", "high"))
    assert "cannot be ready" in finish(shop, verdict="ready", status=1).err
    finish(shop)
    step(shop, "gate", status=1)
    assert "fits several" in step(shop, "accept", "trap", "--reason", "x", status=2).err
    assert "reason is empty" in step(shop, "accept", "critical", "--reason", " ", status=2).err

    step(shop, "accept", "CRITICAL trap", "--mitigated", "--reason", "We retry.")
    assert "mitigated risk in stripe: A critical trap" in shop.git("log", "-1")
    shown = step(shop, "gate").out
    assert "mitigated: critical risk in stripe" in shown and "We retry." in shown
    step(shop, "gate", "--fail-on", "high", status=1)
    shop.run("undo")
    step(shop, "gate", status=1)

    step(shop, "accept", "critical", "--reason", "It is rare.")
    researched(shop, notes("critical"))
    assert finish(shop, "--json", verdict="ready").json["passes"]
    shop.commit(npm_files(stripe="15.0.0"))
    researched(shop, notes("critical"))
    step(shop, "gate", status=1)


def test_the_pointer_goes_to_each_instruction_file_that_there_is(shop):
    files = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]
    shop.commit(dict.fromkeys(files, "Be brief.\n"))
    researched(shop)
    assert finish(shop, "--json").json["pointers"] == files
    assert [shop.read(file).count(POINTER) for file in files] == [1, 1, 1]
