import pytest

from tests.support.skills import LOCK, skill, tree

ALPHA = ".claude/skills/alpha"
SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "hidden",
    ["\u202e", "\U000e0041", "\U0001f3f4\U000e0072\U000e006d\U000e007f", "\0\u2066", "\ufe01" * 4],
    ids=["override", "tag", "false flag", "false binary", "selectors"],
)
def test_hidden_unicode_is_refused_unless_allowed(repo, team, hidden):
    team.publish("alpha", **{"notes.md": f"one\ntwo {hidden}\n"})
    assert "notes.md:2 has U+" in repo.run("install", "alpha", status=1).err
    assert not (repo / ALPHA).exists()
    repo.run("install", "alpha", "--allow-hidden")


def test_emoji_and_other_scripts_pass_and_an_update_is_inspected_too(repo, team):
    text = f"👩\u200d💻 ❤\ufe0f {SCOTLAND} 召回 שלום\u200f می\u200cخواهم\n"
    team.publish("alpha", **{"notes.md": text, "data.bin": "\0\u202e"})
    repo.run("install", "alpha")
    team.change("alpha", "step 1\n", "\u202e\n")
    assert "hidden Unicode" in repo.run("update", status=1).err


def test_pin_takes_the_flag_that_its_refusal_asks_for(repo, team, install_once):
    install_once(repo, "alpha")
    commit = team.change("alpha", "step 1\n", "\u202e\n")
    assert "--allow-hidden" in repo.run("pin", "alpha", commit, status=1).err
    repo.run("pin", "alpha", commit, "--allow-hidden")
    assert "\u202e" in repo.read(f"{ALPHA}/SKILL.md")


def test_a_link_that_leaves_the_skill_becomes_a_copy(repo, team):
    team.write("common/style.md", "style\n")
    (team / "common/alias.md").symlink_to("style.md")
    (team / "skills/alpha/common").symlink_to("../../common")
    (team / "skills/alpha/back.md").symlink_to("../alpha/SKILL.md")
    team.commit()
    repo.run("install", "alpha")
    assert "120000" not in repo.git("ls-files", "-s")
    assert repo.read(f"{ALPHA}/common/alias.md") == "style\n"
    assert repo.read(f"{ALPHA}/back.md") == skill("alpha")
    team.commit({"common/style.md": "newer\n"})
    repo.run("update")
    assert repo.read(f"{ALPHA}/common/style.md") == "newer\n"


@pytest.mark.parametrize("target", ["/absolute", "../../../outside", "missing", "link", ".."])
def test_a_link_that_cannot_be_copied_is_refused(repo, team, target):
    (team / "skills/alpha/link").symlink_to(target)
    team.commit()
    before = repo.state()
    assert "link is a link" in repo.run("install", "alpha", status=1).err
    assert repo.state() == before


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("../up", "skills/alpha"),
        (".git", "skills/alpha"),
        ("x", "../x"),
        ("x", "/x"),
        ("x", ".git"),
    ],
)
def test_a_manifest_cannot_name_an_unsafe_place(repo, team, name, path):
    team.commit({"manifest.yaml": f"skills:\n  {name}:\n    path: {path}\n"})
    before = repo.state()
    assert "not a safe" in repo.run("install", "--all", status=1).err
    assert repo.state() == before


@pytest.mark.parametrize("name", ["\udcff.md", "a\nb", "\x1b[2J"], ids=["bytes", "line", "escape"])
def test_a_file_name_that_cannot_be_shown_is_refused(repo, team, name):
    team.publish("alpha", **{name: "text"})
    assert "control character in its name" in repo.run("install", "alpha", status=1).err


@pytest.mark.parametrize("name", ["a:b?.md", "aux.md", "skill.md"])
def test_a_name_that_some_system_cannot_check_out_costs_only_its_skill(repo, team, name):
    team.publish("alpha", **{name: "text"})
    run = repo.run("install", "--all", "--json", status=1).json
    assert [each["name"] for each in run["skills"]] == ["beta", "gamma"]
    assert name in run["skipped"][0]["message"]


def test_a_submodule_is_refused_rather_than_left_empty(repo, team):
    team.git("update-index", "--add", "--cacheinfo", f"160000,{team.head},skills/alpha/lib")
    team.git("commit", "-qm", "Add a submodule")
    assert "lib is a submodule" in repo.run("install", "alpha", status=1).err


def test_a_skill_past_a_limit_is_refused_and_hides_no_other(repo, team):
    blob = tree(team, "skills/alpha/SKILL.md")
    entries = "".join(f"100644 {blob}\tskills/alpha/{number}\n" for number in range(5_000))
    team.git("update-index", "--index-info", stdin=entries)
    team.git("commit", "-qm", "Grow")
    assert "limit of 5,000 files" in repo.run("install", "--all", status=1).err
    assert (repo / ".claude/skills/beta").is_dir()

    with (team / "skills/alpha/big").open("wb") as file:
        file.truncate(100_000_001)
    assert "limit of 100 MB" in repo.run("install", "alpha", "--from", team.path, status=1).err


@pytest.mark.parametrize(
    "text", ["installed:\n  ../../src: {source: x}\n", "skills_dir: ..\ninstalled:\n  a: {}\n"]
)
def test_a_lock_cannot_lead_out_of_the_skills_folder(repo, text):
    repo.commit({LOCK: text})
    before = repo.state()
    repo.run("uninstall", "a", "--force", status=1)
    assert repo.state() == before
