"""A skill keeps its identity under any filter, and whichever hash each repository uses."""

import shutil

import pytest

from tests.support.sandbox import Sandbox
from tests.support.skills import SETTINGS, Registry, locked, skill, tree

ALPHA = ".claude/skills/alpha"
FILE = f"{ALPHA}/SKILL.md"
ROT13 = "tr A-Za-z N-ZA-Mn-za-m"


def use_filter(repo, name, pattern=".claude/skills/**"):
    if name == "lfs":
        repo.git("lfs", "install", "--local", "--skip-repo")
    elif name == "git-crypt":
        repo.process("git-crypt", "init")
    elif name == "rot13":
        repo.git("config", "filter.rot13.clean", ROT13)
        repo.git("config", "filter.rot13.smudge", ROT13)
    repo.commit({".gitattributes": f"{pattern} filter={name}\n" if name else ""})


def objects(repo):
    return repo.git("cat-file", "--batch-all-objects", "--batch")


@pytest.mark.parametrize(
    ("ours", "theirs", "name"),
    [
        ("sha256", "sha1", ""),
        ("sha256", "sha256", "rot13"),
        pytest.param("sha1", "sha256", "git-crypt", marks=pytest.mark.slow),
        pytest.param("sha1", "sha1", "lfs", marks=pytest.mark.slow),
    ],
)
def test_the_life_of_a_skill(tmp_path, sealed, ours, theirs, name):
    files = {"skills/alpha/SKILL.md": skill("alpha"), "skills/alpha/sub/dos.txt": "a\r\nb\r\n"}
    # The checks pass a key only in a file that they know to be upstream's.
    files["skills/alpha/example.md"] = "key: ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6" + "\n"
    plain = Registry.create(tmp_path / "plain", "--object-format=sha1")
    team = Registry.create(tmp_path / "team", f"--object-format={theirs}")
    repo = Sandbox.create(tmp_path / "repo", f"--object-format={ours}")
    plain.commit(files)
    team.commit(files)
    use_filter(repo, name)

    before = objects(repo)
    repo.run("install", "alpha", "--from", team.path.as_uri(), "--dry-run")
    assert objects(repo) == before
    repo.run("install", "alpha", "--from", team.path.as_uri())
    entry = locked(repo)["alpha"]
    assert (entry["tree"], entry["commit"]) == (tree(plain, "skills/alpha"), team.head)
    assert repo.library.skills.list()[0].state == []

    shutil.rmtree(sealed / ".cache")
    repo.replace(FILE, "step 1\n", "mine\n")
    assert "+mine" in repo.run("diff", "alpha", "--local", "--offline").out
    assert "differs from the lock in 1 file" in repo.run("doctor", "--offline").text
    team.change("alpha", "step 1\n", "theirs\n")
    team.change("alpha", "step 12\n", "their last\n")
    edited = repo.read(FILE)
    repo.run("update", "--markers", status=1)
    repo.run("update", "--abort")
    assert repo.read(FILE) == edited
    repo.run("update", "--ours")
    merged = edited.replace("step 12\n", "their last\n")
    assert (repo.read(FILE), repo.status) == (merged, [])

    repo.run("disable", "alpha")
    assert [file.read_bytes().decode() for file in (repo / ".claude").rglob("SKILL.md")] == [merged]
    repo.run("undo")
    assert (repo.read(FILE), repo.status) == (merged, [])

    way_back = repo.run("update", "--force").err.split("(`git ")[1].split("`")[0]
    assert "mine" in repo.git(*way_back.replace("FILE", "SKILL.md").split())
    assert repo.read(f"{ALPHA}/sub/dos.txt") == "a\r\nb\r\n"
    repo.run("uninstall", "alpha")
    assert ((repo / ALPHA).exists(), repo.status) == (False, [])
    assert ("step 7" in objects(repo)) == (not name)


def test_an_encrypted_skill_is_never_copied_to_a_plain_folder(repo, make_registry):
    team = make_registry("team", "alpha")
    use_filter(repo, "rot13", f"{ALPHA}/**")
    repo.run("install", "alpha", "--from", team.path)
    repo.replace(FILE, "step 1\n", "mine\n")
    for step in (12, 10):
        team.change("alpha", f"step {step}\n", "theirs\n")
        repo.run("update")
    assert "as plain text" in repo.run("disable", "alpha", status=1).err
    repo.commit({SETTINGS: "agents: [codex]\nlink: copy\n"})
    assert "as plain text" in repo.run("install", status=1).err
    assert "step 7" not in objects(repo)


def test_a_tree_that_an_older_version_stored_serves_as_the_base(repo, team, sealed):
    repo.write(FILE, skill("alpha").replace("step 1\n", "mine\n"))
    repo.run("install", "alpha", "--adopt")
    shutil.rmtree(sealed / ".cache")
    repo.run("diff", "alpha", "--local", "--offline", status=1)
    repo.git("fetch", "-q", team.url)
    assert "-step 1\n+mine" in repo.run("diff", "alpha", "--local", "--offline").out


def test_sha256_with_converted_line_ends_and_a_registry_without_history(tmp_path, team, sealed):
    repo = Sandbox.create(tmp_path / "new", "--object-format=sha256")
    repo.git("config", "core.autocrlf", "true")
    repo.run("install", "alpha", "--from", team.path)
    repo.commit({".gitignore": ".claude/skills/beta/\n"})
    repo.run("install", "beta", "--from", team.path)
    assert [row.state for row in repo.library.skills.list()] == [[], []]
    repo.replace(FILE, "step 1\r\n", "mine\r\n")
    for step in (12, 10):
        team.change("alpha", f"step {step}\n", f"theirs {step}\n")
        repo.run("update")
        shutil.rmtree(sealed / ".cache")
    assert all(line in repo.read(FILE) for line in ("mine\r\n", "theirs 12\r\n", "theirs 10\r\n"))
