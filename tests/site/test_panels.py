import json
import re

import pytest

from brain_git.skills import builtin
from tests.site import sample


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html.partition("<main")[2]).split())


def test_each_panel_shows_its_subject(filled, built):
    filled.write("brain/pages/stray.md", "See [[nowhere]].")
    site = built(filled)
    assert "waiting room 19 Jun 2026 · Waiting room 3 days late" in words(site("agenda.html"))
    skills = words(site("skills.html"))
    assert "Audits and tests audit migration-check" in skills and "0.70 in 4 runs" in skills
    assert "Payment API 1 2 1 0 Postgres 0 0 1 3" in words(site("risks.html"))
    assert "broken link [[nowhere]] brain/pages/stray.md:1" in words(site("health.html"))
    assert "name code that exists" not in site("health.html")
    assert "run <code>git brain reindex</code>" in site("health.html")
    assert "Support can no longer edit a row The ledger only grows" in words(site("history.html"))
    assert "Agree the refund limits" in site("pages/refunds.html").partition("Linked from")[2]


def test_an_edited_skill_shows_where_it_drifted(brain, built):
    name = "git-brain-capabilities"
    brain.library._workspace.write(lambda view: builtin.install_change(view, name))
    assert "edited locally" not in built(brain)("skills.html")
    brain.write(f".claude/skills/{name}/extra.md", "Mine.")
    skills = words(built(brain)("skills.html"))
    assert "edited locally" in skills and "Edited extra.md" in skills


@pytest.mark.parametrize(
    ("path", "screen"),
    [("brain/wiki/skills/index.yaml", "skills"), (".agent-research/runs/1/report.json", "risks")],
)
def test_a_broken_file_spoils_only_its_own_panel(brain, built, path, screen):
    brain.create_page("one")
    brain.write(path, "{ broken")
    site = built(brain)
    assert f"the site shows no {screen}: {path}" in site.notes
    assert f"This cannot be shown {path}" in words(site(f"{screen}.html"))
    assert "It holds." in site("pages/one.html")


def test_at_shows_the_past_and_no_later_commit(brain, built):
    brain.create_page("one", "The old truth.")
    then = brain.head
    brain.run("update-truth", "--id", "one", "--summary", "Later on", stdin="The new truth.")
    site = built(brain, "--at", then)
    assert "The old truth." in site("pages/one.html")
    assert f"as it was at {then}" in words(site("pages/one.html"))
    assert "Later on" not in site("history.html") and then[:7] in site("history.html")


def test_a_brain_with_no_commit_yet_has_a_site(repo, built):
    repo.git("checkout", "--orphan", "unborn")
    repo.write("brain/pages/one.md", "Text.")
    assert "Nothing is committed yet" in built(repo)("history.html")


def test_a_component_with_no_source_does_not_look_free_of_risk(brain, built):
    report = sample.report()
    report["components"].append({"name": "Mail", "status": "not_found"})
    brain.write(".agent-research/runs/1/report.json", json.dumps(report))
    assert "unversioned No official source was found, so" in words(built(brain)("risks.html"))
