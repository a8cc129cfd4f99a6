import json
from hashlib import sha256

import pytest

from tests.support.skills import locked, skill

ALPHA = ".claude/skills/alpha"
OTHER = "---\nname: alpha\ndescription: Does alpha\n---\nQuite another job.\n"


@pytest.mark.parametrize(
    "page",
    [
        "https://github.com/acme/tools/tree/fix/one/skills/alpha",
        "github.com/acme/tools/blob/fix/one/skills/alpha/SKILL.md?plain=1#L3",
        "https://raw.githubusercontent.com/acme/tools/refs/heads/fix/one/skills/alpha/SKILL.md",
        "{server}/acme/tools/-/tree/fix/one/skills/alpha?ref_type=heads",
    ],
)
def test_a_pasted_page_gives_its_skill_and_follows_its_branch(
    repo, make_registry, prepared, server, page
):
    def branch_off(up):
        up.git("switch", "-qc", "fix/one")
        up.change("alpha", "step 1\n", "branch\n")
        up.git("switch", "-q", "-")

    up = prepared(make_registry("acme/tools.git", "alpha", "beta"), branch_off)
    assert repo.run("info", page.format(server=server.url), "--json").json["name"] == "alpha"
    repo.run("install", page.format(server=server.url))
    up.git("switch", "-q", "-")
    up.change("alpha", "step 2\n", "more\n")
    up.git("switch", "-q", "-")
    repo.run("update")
    assert list(locked(repo)) == ["alpha"]
    assert "branch\nmore\n" in repo.read(f"{ALPHA}/SKILL.md")


def test_a_repositorys_address_needs_no_from(repo, make_registry, team):
    make_registry("acme/one.git", "only")
    repo.run("install", "https://github.com/acme/one")
    assert list(locked(repo)) == ["only"]
    assert "install team/alpha`" in repo.run("install", "alpha@team", status=1).err


@pytest.mark.parametrize("spelling", ["skills", "agent-skills"])
def test_a_sites_index_is_found_from_its_address(repo, website, tmp_path, spelling):
    folder = tmp_path / "served/.well-known" / spelling

    def publish(text):
        (folder / "alpha").mkdir(parents=True, exist_ok=True)
        (folder / "alpha/SKILL.md").write_text(text)
        digest = f"sha256:{sha256(text.encode()).hexdigest()}"
        newer = {"type": "skill-md", "url": "alpha/SKILL.md", "digest": digest}
        entry = {"name": "alpha"} | ({"files": ["SKILL.md"]} if spelling == "skills" else newer)
        (folder / "index.json").write_text("\ufeff" + json.dumps({"skills": [entry]}))

    publish(skill("alpha"))
    repo.run("install", "alpha", "--from", website.url)
    [first] = repo.git("tag").split()
    publish(skill("alpha", version="2.0.0"))
    repo.run("update")
    assert locked(repo)["alpha"]["version"] == "2.0.0"
    repo.run("update", "alpha", "--to", first)
    assert repo.read(f"{ALPHA}/SKILL.md") == skill("alpha")


def test_only_real_skills_are_offered(repo, make_registry):
    up = make_registry("up", "alpha", "TEMPLATE")
    up.commit(
        {
            "skills/README/SKILL.md": "# About\n",
            "skills/.curated/good/SKILL.md": skill("good"),
            "skills/secret/SKILL.md": skill("secret", "metadata: {internal: true}"),
            "examples/demo/sample/SKILL.md": skill("sample"),
            ".agents/skills/theirs/SKILL.md": skill("theirs"),
            "skills-lock.json": '{"skills": {"theirs": {}}}',
        }
    )
    repo.run("install", "--all", "--from", up.url)
    assert list(locked(repo)) == ["alpha", "good"]
    repo.run("install", "secret", "--from", up.url)
    up.commit({"skills/bare/SKILL.md": "Text\n"})
    assert "skills/bare/SKILL.md" in up.run("registry", "build", status=1).err


def test_namesakes_are_shown_kept_apart_and_patched_upstream(repo, team):
    team.commit({"mail/skills/alpha/SKILL.md": OTHER})
    team.git("rm", "-rq", "skills")
    team.commit({"chat/skills/alpha/SKILL.md": skill("alpha")})
    rows = repo.run("list", "--from", "team", "--json").json
    assert [row["spec"] for row in rows] == ["chat:alpha", "mail:alpha"]
    assert "not mail:alpha" in repo.run("install", "alpha").err
    assert "--as NAME" in repo.run("install", "mail:alpha", status=1).err
    repo.run("install", "mail:alpha", "--as", "post")
    team.commit({"mail/skills/alpha/SKILL.md": f"{OTHER}More.\n"})
    repo.run("update")
    post = ".claude/skills/post"
    assert repo.read(f"{post}/SKILL.md") == OTHER.replace("name: alpha", "name: post") + "More.\n"
    assert repo.read(f"{ALPHA}/SKILL.md") == skill("alpha")

    repo.replace(f"{post}/SKILL.md", "Quite", "Just")
    repo.write(f"{post}/logo.png", b"\x89\0\xff")
    repo.write(f"{post}/run.sh", "#!/bin/sh\n")
    (repo / post / "run.sh").chmod(0o755)
    team.write("../mine.patch", repo.run("diff", "post", "--local", "--for-upstream").out)
    team.git("apply", "--index", "../mine.patch")
    assert team.read("mail/skills/alpha/SKILL.md") == OTHER.replace("Quite", "Just") + "More.\n"
    assert (team / "mail/skills/alpha/logo.png").read_bytes() == b"\x89\0\xff"
    assert team.git("ls-files", "-s", "*/run.sh").startswith("100755")


def test_update_follows_a_rename_and_never_a_stranger(repo, team, install_once):
    install_once(repo, "alpha", "beta")
    team.git("rm", "-rq", "skills/alpha", "skills/beta")
    team.commit({"else/alpha/SKILL.md": OTHER})
    run = repo.run("update", status=1)
    assert "no longer has alpha, only a different skill of that name" in run.err
    assert "no longer has beta" in run.err

    team.publish("delta")
    assert "upstream has renamed beta to delta" in repo.run("update", "beta").err
    theirs = team.read("skills/delta/SKILL.md")
    assert repo.read(".claude/skills/beta/SKILL.md") == theirs.replace("name: delta", "name: beta")
    team.change("delta", "step 1\n", "new\n")
    again = repo.run("update", "beta")
    assert ("renamed" in again.err, "Your edits" in again.out) == (False, False)
    assert "name: beta\n" in repo.read(".claude/skills/beta/SKILL.md")
    for command in ("info", "install"):
        assert "you already have delta under the name beta" in repo.run(command, "delta").err
