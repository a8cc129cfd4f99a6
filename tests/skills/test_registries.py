import hashlib
import io
import json
import os
import shutil
import tarfile
import zipfile

import pytest

from tests.support.skills import LOCK, SETTINGS, locked, skill, tree

MARKETPLACE = ".claude-plugin/marketplace.json"


def offered(repo, *flags, status=0):
    rows = repo.run("list", "--available", "--json", *flags, status=status).json
    return {row["name"]: row for row in rows if row["source"] != "builtin"}


@pytest.fixture
def served(repo, server, make_registry):
    made = make_registry("team", "alpha", "beta")
    made.url = f"{server.url}/team"
    repo.commit({SETTINGS: f"registries:\n  - name: team\n    type: git\n    url: {made.url}\n"})
    return made


def test_only_the_wanted_blobs_are_fetched(repo, served, sealed):
    served.publish("beta", **{"big.bin": "big"})
    repo.run("install", "alpha")
    (cache,) = (sealed / ".cache/git-brain/git").iterdir()
    held = repo.git("-C", cache, "cat-file", "--batch-all-objects", "--batch-check")
    assert tree(served, "skills/beta/big.bin") not in held
    assert held.count(" commit ") == 1


def test_an_update_with_nothing_new_is_one_request(repo, served, server, sealed):
    repo.run("install", "--all")
    shutil.rmtree(sealed / ".cache")
    server.requests.clear()
    assert "2 skills up to date" in repo.run("update").out
    assert len(server.requests) == 1


@pytest.mark.parametrize("trouble", ["gone", "login", "silent"])
def test_a_failing_registry_is_never_up_to_date(repo, served, server, trouble):
    repo.run("install", "alpha")
    repo.git("config", "brain.timeout", "0.3" if trouble == "silent" else "30")
    server.login, server.silent = "editor:secret", trouble == "silent"
    if trouble == "gone":
        server.stop()
    for command in ("update", "diff", "whats-new"):
        run = repo.run(command, status=1)
        assert served.url in run.err
        assert "up to date" not in run.text.lower()


def test_offline_uses_the_cache_alone(repo, served, server):
    repo.run("install", "alpha")
    repo.run("uninstall", "alpha")
    served.publish("beta", **{"more.md": "more"})
    assert set(offered(repo)) == {"alpha", "beta"}
    server.requests.clear()
    repo.run("install", "alpha", "--offline")
    assert "not in the cache" in repo.run("install", "beta", "--offline", status=1).err
    assert server.requests == []


def test_an_unreachable_registry_lets_no_later_one_stand_in(repo, served, server, make_registry):
    repo.run("registry", "add", "later", make_registry("later", "alpha").url)
    server.stop()
    assert "install later/alpha" in repo.run("install", "alpha", status=1).err
    repo.run("install", "--all", status=1)
    assert not (repo / LOCK).exists()
    assert offered(repo, status=1)["alpha"]["source"] == "later"
    repo.run("install", "later/alpha")


def test_a_login_in_a_url_is_used_and_never_kept(repo, server, make_registry, sealed):
    make_registry("team", "alpha")
    server.login = "editor:hunter2"
    url = f"{server.url}/team".replace("//", "//editor:hunter2@")
    text = repo.run("install", "alpha", "--from", url, "--json").text
    text += repo.run("install", "beta", "--from", url + "-gone", status=1).text
    text += repo.run("install", url).text + repo.run("install", url, "beta", status=2).text
    text += repo.run("registry", "add", "team", url).text
    text += repo.git("log", "-p") + repo.git("tag", "-n")
    assert "hunter2" not in text
    assert not [f for f in sealed.rglob("*") if f.is_file() and b"hunter2" in f.read_bytes()]

    helper = "!f() { echo username=editor; echo password=hunter2; }; f"
    repo.run("update", status=1)
    repo.git("config", "--global", "credential.helper", helper)
    repo.run("update")


def test_gh_signs_in_to_a_private_github_registry(repo, server, make_registry, sealed, monkeypatch):
    make_registry("acme/private.git", "alpha")
    server.login = "x-access-token:from-gh"
    repo.git("config", "--global", f"url.{server.url}/acme/.insteadOf", "https://github.com/acme/")
    answer = "echo username=x-access-token; echo password=from-gh"
    (sealed / "gh").write_text(
        f'#!/bin/sh\n[ "$*" = "auth git-credential get" ] && {{ {answer}; }}'
    )
    (sealed / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(sealed), prepend=os.pathsep)
    repo.run("registry", "add", "official", "acme/private")
    repo.run("install", "alpha")
    assert locked(repo)["alpha"]["source"] == "official/acme/private"


def test_a_server_of_plain_files_can_hold_a_git_registry(repo, website, make_registry):
    make_registry("team", "alpha").git("update-server-info")
    repo.run("install", "alpha", "--from", f"{website.url}/team/.git")
    assert list(locked(repo)) == ["alpha"]


def test_skills_are_found_in_any_layout_on_the_default_branch(repo, make_registry):
    odd = make_registry("odd", "stale")
    odd.git("switch", "-q", "--orphan", "trunk")
    files = {
        "deep/er/alpha/SKILL.md": skill("alpha"),
        "deep/er/alpha/inner/SKILL.md": skill("inner"),
        ".cursor/alpha/SKILL.md": skill("alpha", version="0.1"),
        "tests/sample/SKILL.md": skill("sample"),
        "folder/SKILL.md": skill("Not A Name"),
        "lax/SKILL.md": "---\nname: lax\ndescription: Use when: asked\n---\n",
    }
    odd.commit(files)
    run = repo.run("install", "--all", "--from", odd.url)
    assert list(locked(repo)) == ["alpha", "folder", "lax"]
    assert tree(repo, ".claude/skills/alpha") == tree(odd, "deep/er/alpha")
    assert "lax: SKILL.md:3: not valid YAML" in run.err
    assert "its header says 'Not A Name'" in run.err


def test_a_repository_may_be_one_skill(repo, make_registry):
    single = make_registry("single")
    single.commit({"SKILL.md": "No header.\n", "docs/more.md": "more\n"})
    repo.run("install", "single", "--from", single.url)
    single.commit({"docs/more.md": "most\n"})
    repo.run("update")
    assert tree(repo, ".claude/skills/single") == tree(single, "")


def test_a_local_registry_leaves_its_ignored_files_behind(repo, make_registry):
    team = make_registry("team", "alpha")
    for path in (".gitignore", "skills/alpha/key.pem", "skills/alpha/.env"):
        team.write(path, "*.pem\n")
    repo.run("registry", "add", "team", team.path)
    repo.run("install", "alpha")
    assert tree(repo, ".claude/skills/alpha") == tree(team, "skills/alpha")


def test_a_marketplace_may_point_to_other_repositories(repo, make_registry):
    far, market = make_registry("acme/far.git", "remote"), make_registry("market", "unlisted")
    plugins = [
        {"name": "near", "source": "./plugins/near", "version": "2.0.0"},
        {"name": "bundle", "source": {"source": "github", "repo": "acme/far"}},
        {"name": "module", "source": {"source": "npm", "package": "module"}},
    ]
    described = json.dumps({"metadata": {"pluginRoot": "./plugins"}, "plugins": plugins})
    market.commit({MARKETPLACE: described, "plugins/near/skills/near/SKILL.md": "Text\n"})
    versions = {name: row["version"] for name, row in offered(repo, "--from", market.url).items()}
    assert versions == {"near": "2.0.0", "remote": "1.0.0", "unlisted": "1.0.0"}

    repo.run("install", "remote", "--from", market.url)
    far.change("remote", "step 1\n", "new\n")
    repo.run("update")
    assert tree(repo, ".claude/skills/remote") == tree(far, "skills/remote")


def test_a_remote_marketplace_cannot_point_at_this_machine(repo, served, make_registry):
    source = {"source": "url", "url": make_registry("private", "mine").url}
    served.commit({MARKETPLACE: json.dumps({"plugins": [{"name": "mine", "source": source}]})})
    assert "which is no server" in repo.run("install", "mine", status=1).err
    repo.run("install", "alpha")


def test_a_manifest_rules_and_one_bad_entry_hides_no_other(repo, team):
    entries = "  alpha: {version: 1.10, requires: {env: [A_KEY]}}\n  ghost: {path: nowhere/}\n"
    team.commit({"manifest.yaml": "\ufeffname: Team\r\nskills:\r\n" + entries})
    assert {name: row["version"] for name, row in offered(repo, status=1).items()} == {
        "alpha": "1.10"
    }
    assert "manifest.yaml:4: ghost" in repo.run("install", "ghost", status=1).err
    assert "A_KEY" in repo.run("install", "alpha").err
    assert offered(repo, status=1)["alpha"]["installed"]
    assert repo.run("info", "alpha", "--json").json["unmet"]["env"] == ["A_KEY"]


@pytest.mark.parametrize(
    ("path", "text", "place"),
    [
        ("manifest.yaml", "skills:\n  a:\n    path: x: y\n", "manifest.yaml:3"),
        ("manifest.yaml", "name: x\nskills: 3\n", "manifest.yaml:2"),
        ("manifest.yaml", "#" * 5_000_001, "limit of 5 MB"),
        (MARKETPLACE, '{\n"plugins": [,]}', "marketplace.json:2"),
    ],
    ids=["syntax", "shape", "size", "json"],
)
def test_a_broken_manifest_names_its_line(repo, team, path, text, place):
    team.commit({path: text})
    assert place in repo.run("install", "alpha", status=1).err


def test_a_built_registry_is_served_by_any_web_server(repo, website, make_registry):
    team = make_registry("team", "alpha")
    team.write("skills/alpha/a b.sh", "true\n")
    (team / "skills/alpha/a b.sh").chmod(0o755)
    team.commit({"manifest.yaml": "# Ours\nname: Team\nskills:\n  alpha: {min_brain: '5.0'}\n"})
    team.run("registry", "build", "--files")
    assert team.read("manifest.yaml").startswith("# Ours\nname: Team\n")
    assert 'min_brain: "5.0"' in team.read("manifest.yaml")
    assert "up to date" in team.run("registry", "build").out
    website.login = "editor:secret"
    helper = "!f() { echo username=editor; echo password=secret; }; f"
    repo.run("registry", "add", "team", f"{website.url}/team/manifest.yaml")
    assert "HTTP 401" in repo.run("install", "alpha", status=1).err
    repo.git("config", "credential.helper", helper)

    repo.run("install", "alpha")
    assert tree(repo, ".claude/skills/alpha") == tree(team, "skills/alpha")

    team.change("alpha", "step 1\n", "new\n")
    team.run("registry", "build")
    repo.run("update")
    assert tree(repo, ".claude/skills/alpha") == tree(team, "skills/alpha")
    website.stop()
    repo.run("update", "--offline")


def archive(kind, files):
    stream = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(stream, "w") as made:
            for path, text in files.items():
                made.writestr(path, text)
    else:
        with tarfile.open(fileobj=stream, mode="w:gz") as made:
            for path, text in files.items():
                item = tarfile.TarInfo(path)
                item.size = len(text)
                made.addfile(item, io.BytesIO(text.encode()))
    return stream.getvalue()


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_archive_must_match_its_digest_and_stay_in_its_folder(
    repo, website, make_registry, kind
):
    team = make_registry("team")
    repo.run("registry", "add", "team", f"{website.url}/team", "--type", "api")

    def install(data, digest=None, status=1):
        digest = digest or hashlib.sha256(data).hexdigest()
        team.write("a.bin", data)
        team.write("manifest.yaml", f"skills:\n  alpha: {{archive: a.bin, sha256: {digest}}}\n")
        return repo.run("install", "alpha", status=status).err

    good = {"alpha-1.0/SKILL.md": skill("alpha")}
    assert "sha256" in install(archive(kind, good), "f" * 64)
    assert "not a safe path" in install(archive(kind, {**good, "../out": "x"}))
    assert "cannot be read" in install(archive(kind, good)[:60])
    assert "too large" in install(archive("tar", {"x" * 1_000_001: ""}))
    install(archive(kind, good), status=0)
    assert repo.read(".claude/skills/alpha/SKILL.md") == skill("alpha")


def test_registries_are_edited_with_their_comments_kept(repo, make_registry):
    original = "# Ours\r\nregistries: []\r\n\r\n# Example\r\nagents: [claude]   # all\r\n"
    repo.commit({SETTINGS: original})
    team = make_registry("team", "alpha")
    team.git("branch", "stable")
    team.change("alpha", "1.0.0", "2.0.0")
    repo.run("registry", "add", "no", team.url, "--ref", "stable")
    repo.run("registry", "add", "no", "acme/other", status=1)
    assert [row["name"] for row in repo.run("registry", "list", "--json").json] == ["no", "builtin"]
    repo.run("install", "alpha")

    assert "still installed" in repo.run("registry", "remove", "no").err
    assert repo.read(SETTINGS) == original
    repo.run("update")
    assert locked(repo)["alpha"]["version"] == "1.0.0"
