import json
import re

import pytest

from tests.site import sample


def test_by_default_the_work_tree_is_untouched(brain):
    brain.create_page("one")
    before = brain.state()
    answer = brain.run("view", "--json", cwd="src").json
    assert answer["url"] == (brain / ".git/brain/site/index.html").as_uri()
    assert answer["page_count"] == 1
    assert brain.state() == before


@pytest.mark.parametrize(
    ("out", "complaint"),
    [
        ("src", "did not write"),
        (".", "did not write"),
        ("src/app.py", "not a folder"),
        ("brain/site", "inside the brain"),
    ],
)
def test_a_place_that_is_someone_elses_is_refused(brain, out, complaint):
    before = brain.state()
    assert complaint in brain.run("view", "--out", out, status=1).err
    assert brain.state() == before


def test_a_rebuild_drops_its_own_old_files_and_keeps_the_users(brain, tmp_path):
    out = tmp_path / "new/site"
    brain.create_page("old")
    brain.run("view", "--out", out)
    (out / "CNAME").write_text("mine")
    (out / "pages/mine.html").write_text("mine")
    brain.run("rename-page", "old", "new")
    brain.run("view", "--out", out)
    assert sorted(file.name for file in (out / "pages").iterdir()) == ["mine.html", "new.html"]
    assert (out / "CNAME").read_text() == "mine"

    brain.create_page("mine")
    assert "mine.html is in the way" in brain.run("view", "--out", out, status=1).err
    assert (out / "pages/mine.html").read_text() == "mine"


def test_nothing_is_written_through_a_link(brain, tmp_path):
    out = tmp_path / "site"
    brain.create_page("one")
    brain.run("view", "--out", out)
    (out / "index.html").unlink()
    (out / "index.html").symlink_to(brain / "src/app.py")
    brain.run("view", "--out", out)
    assert brain.status == []
    (out / "pages").rename(tmp_path / "moved")
    (out / "pages").symlink_to(tmp_path / "moved")
    assert "pages is in the way" in brain.run("view", "--out", out, status=1).err


def test_an_edited_list_of_files_cannot_reach_outside(brain, tmp_path):
    brain.run("view", "--out", tmp_path / "site")
    with (tmp_path / "site/.git-brain-site").open("a") as manifest:
        manifest.write("../repo/src/app.py\n")
    brain.run("view", "--out", tmp_path / "site", status=1)
    assert brain.status == []


def test_open_hands_the_address_to_the_browser(brain, tmp_path):
    script = tmp_path / "browser"
    script.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    script.chmod(0o755)
    brain.process("git", "brain", "view", "--open", env={"BROWSER": str(script)})
    address = (brain / ".git/brain/site/index.html").as_uri()
    assert (tmp_path / "opened").read_text().strip() == address


def test_there_must_be_a_brain(repo):
    assert "git brain init" in repo.run("view", status=1).err


def test_what_git_ignores_is_published_only_on_request(brain, tmp_path):
    brain.run("install", "git-brain-capabilities", "--no-commit")
    brain.commit({".gitignore": "*private*\n.claude/\n.agent-research/\n.env\n"})
    brain.write("brain/pages/open.md", "Not committed yet. ![chart](private.png)")
    report = sample.report()
    report["summary"]["building"] = "hush-report"
    files = {
        "brain/pages/private.md": "hush-page [[open]]",
        "brain/pages/private.png": "hush-picture",
        "brain/diary/2026/2026-06-22-private.md": "# hush-task\n\n- [ ] Do it\n",
        "brain/state/skills/private.md": "hush-routine",
        ".claude/skills/hush-skill/SKILL.md": "Mine.",
        ".agent-research/runs/1/report.json": json.dumps(report),
    }
    for path, text in (files | {"brain/.env": "A=b\n"}).items():
        brain.write(path, text)

    def published(*flags):
        said = brain.run("view", "--out", tmp_path / "site", *flags).err
        written = (file for file in (tmp_path / "site").rglob("*") if file.is_file())
        return said, "".join(file.read_text(encoding="utf-8") for file in written)

    said, site = published("--ignored")
    assert (said, len(set(re.findall(r"hush-[a-z]+", site)))) == ("", len(files))
    said, site = published()
    assert "without --ignored: .agent-research/runs/1/report.json and 4 more" in said
    assert "hush" not in site
    for shown in ("Not committed yet.", "Audit what the installed skills", "No .env in git"):
        assert shown in site


def test_a_page_that_is_being_taken_out_of_git_is_left_out_at_once(brain):
    brain.create_page("private")
    brain.write(".gitignore", "private.md\n")
    brain.git("rm", "--cached", "brain/pages/private.md")
    assert brain.library.site.build().page_count == 0


@pytest.mark.slow
def test_what_git_encrypts_is_published_only_on_request(brain, tmp_path):
    brain.process("git-crypt", "init")
    brain.commit({".gitattributes": "*private* filter=git-crypt\n"})
    brain.create_page("private", "hush-page")
    brain.commit(
        {
            "brain/pages/private-2.md": "hush-other [[hush-link]]",
            "brain/pages/private.svg": "<svg/>",
            "brain/pages/open.md": "For all. ![chart](private.svg)",
            "brain/diary/2026/2026-06-22-private.md": "# hush-task\n\n- [ ] Do it\n",
        }
    )
    brain.write("brain/pages/private-3.md", "hush-uncommitted")

    def published(*flags):
        said = brain.run("view", "--out", tmp_path / "site", *flags).err
        written = (file for file in (tmp_path / "site").rglob("*") if file.is_file())
        return said, "".join(file.read_text(encoding="utf-8") for file in written)

    picture = "data:image/svg+xml;base64,PHN2Zy8+"
    _, site = published("--encrypted")
    assert (len(set(re.findall(r"hush-[a-z]+", site))), picture in site) == (5, True)
    for flags in ([], ["--ignored"], ["--at", "HEAD"]):
        said, site = published(*flags)
        assert "without --encrypted: brain/diary/2026/2026-06-22-private.md and" in said
        assert ("hush" in site, picture in site, "For all." in site) == (False, False, True)


def test_a_shared_repositorys_site_can_be_rebuilt_by_its_group(brain):
    brain.git("init", "-q", "--shared=group")
    (brain / ".git/objects").chmod(0o2775)
    brain.run("view")
    site = brain / ".git/brain/site"
    assert all(path.stat().st_mode & 0o060 == 0o060 for path in [site, *site.rglob("*")])
