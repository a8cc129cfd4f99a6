"""The checks in each kind of repository, and in a clone that cannot read some pages."""

import json
import re

import pytest

from brain_git.formats import listing
from tests.support.guarding import TOKEN, update, verify_says
from tests.support.hooks import commit, install, new_page
from tests.support.sandbox import Sandbox

PRIVATE = "brain/pages/private.md"
ROT13 = "tr A-Za-z N-ZA-Mn-za-m"
SET_UP = {
    "sha256": [],
    "shared": [],
    "rot13": [("config", f"filter.rot13.{way}", ROT13) for way in ("clean", "smudge")],
    "git-crypt": [("crypt", "init")],
    "lfs": [("lfs", "install", "--local")],
}
OUTSIDE = [pytest.param(kind, marks=pytest.mark.slow) for kind in ("git-crypt", "lfs")]


def empty(tmp_path, kind, pattern):
    """A brain with no pages, in a repository of this kind. A filter applies to `pattern`."""
    flags = {"sha256": ["--object-format=sha256"], "shared": ["--shared=group"]}.get(kind, [])
    desk = Sandbox.create(tmp_path / "desk", *flags)
    for command in SET_UP[kind]:
        desk.git(*command)
    attributes = f"{pattern} filter={kind}\n" if SET_UP[kind] else ""
    index = listing.document("Brain index", listing.EMPTY)
    desk.commit({".gitattributes": attributes, "brain/index.md": index})
    return desk


def made(tmp_path, kind, pattern="brain/pages/priv*"):
    """A brain with the hook, in which `queue` links to `private`."""
    desk = empty(tmp_path, kind, pattern)
    lines = []
    for id, truth in (("private", "Hidden truth."), ("queue", "See [[private]].")):
        fields = {"id": id, "title": id.title(), "category": "decision", "truth": truth}
        lines.append(json.dumps({"op": "create-page", **fields}))
    desk.run("batch", stdin="\n".join(lines))
    install(desk)
    return desk


@pytest.mark.parametrize("kind", ["sha256", "shared", "rot13", *OUTSIDE])
def test_every_check_reads_what_a_page_says(tmp_path, kind):
    desk = made(tmp_path, kind, "brain/**")
    base = desk.head
    desk.write("brain/pages/typed.md", new_page("typed"))
    desk.git("add", "-A")
    commit(desk)
    assert "[typed]" in desk.git("cat-file", "--filters", "HEAD:brain/index.md")
    assert ("[typed]" in desk.git("cat-file", "blob", "HEAD:brain/index.md")) == (not SET_UP[kind])
    assert desk.status == []

    desk.replace(PRIVATE, "\nHidden truth.\n", f"\nHidden {TOKEN}.\n")
    assert f"{PRIVATE}:" in commit(desk, "-a", status=1).text
    event = tmp_path / "event.json"
    event.write_text(json.dumps({"before": base, "after": desk.commit()}))
    findings = desk.library.checks.ci(event).findings
    assert {f.check for f in findings if f.severity == "fail"} == {"secrets", "timeline"}
    assert "index" in {f.check for f in findings if f.severity == "warn"}

    desk.run("redact", "--found")
    assert TOKEN not in desk.git("cat-file", "--filters", f"HEAD:{PRIVATE}")
    desk.replace(PRIVATE, "\nHidden [REDACTED].\n", "\nHidden news.\n")
    desk.run("commit", "-m", "News")
    assert (verify_says(desk), desk.status) == ([], [])
    desk.run("doctor", "--offline")
    if kind == "shared":
        made_here = [file for file in (desk / ".git/objects").iterdir() if file.is_dir()]
        assert all(folder.stat().st_mode & 0o020 for folder in made_here)


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("rot13", "brain/pages/priv*"),
        pytest.param("git-crypt", "brain/pages/priv*", marks=pytest.mark.slow),
        pytest.param("lfs", "brain/pages/priv*", marks=pytest.mark.slow),
        pytest.param("git-crypt", "brain/**", marks=pytest.mark.slow),
    ],
)
def test_a_clone_that_cannot_read_a_page_says_so_once_and_fails_nothing(tmp_path, kind, pattern):
    desk = made(tmp_path, kind, pattern)
    update(desk, "Hidden news.", id="private")
    desk.create_page("plain")
    desk.git("mv", "brain/pages/plain.md", "brain/pages/private-too.md")
    desk.git("add", "--renormalize", "brain")
    commit(desk)
    clone = desk.clone(tmp_path / "clone")
    checks = clone.library.checks
    for report in (checks.doctor(offline=True), clone.library.guard.verify(), checks.ci()):
        said = [
            f.check for f in report.findings if f.check not in ("boot", "hooks", "merge-driver")
        ]
        assert (report.ok, said) == (True, ["opaque"])
    assert "could not be checked" in clone.run("redact", stdin="Hidden news", status=1).err
    if pattern != "brain/**":
        update(clone, "Still see [[private]].")
        lines = [
            re.findall(r".*\[private.*", each.read("brain/index.md")) for each in (desk, clone)
        ]
        assert lines[0][:2] == lines[1][:2]


@pytest.mark.slow
def test_a_pointer_is_opaque_until_lfs_has_fetched_it(tmp_path):
    desk = made(tmp_path, "lfs")
    clone = desk.clone(tmp_path / "clone")
    clone.git("lfs", "install", "--local")
    clone.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    assert "could not be checked" in clone.run("doctor", "--offline").out
    clone.git("remote", "set-url", "origin", desk.path.as_uri())
    clone.git("lfs", "pull")
    assert "could not be checked" not in clone.run("doctor", "--offline").out


@pytest.mark.parametrize("kind", ["sha256", "rot13"])
def test_an_unedited_skill_may_show_a_token_however_git_stores_it(tmp_path, kind):
    desk, upstream = empty(tmp_path, kind, "*.txt"), Sandbox.create(tmp_path / "upstream")
    header = "---\nname: demo\ndescription: Shows a token.\n---\n\nSee the sample.\n"
    upstream.commit({"demo/SKILL.md": header, "demo/sample.txt": f"{TOKEN}\n"})
    desk.run("install", "demo", "--from", upstream.path)
    assert "PASS  No secrets" in desk.run("doctor", "--offline").out
    desk.write(".claude/skills/demo/sample.txt", f"Ours is {TOKEN}\n")
    assert "FAIL  Secrets (1)" in desk.run("doctor", "--offline", status=1).out
