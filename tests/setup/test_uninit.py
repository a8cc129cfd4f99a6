import pytest

from brain_git.cli import setup
from tests.support.hooks import script

EVERYTHING = ["--agent", "all", "--replace-manual", "--github", "--pre-commit"]
EVERYTHING += ["--updates", "--source", "acme/tool@v1"]
OWN_FILES = {
    "CLAUDE.md": "\ufeff# Ours\r\n\r\nBe brief.",
    "AGENTS.md": "",
    "BRAIN.md": "Run brain.mjs.\n",
    ".gitignore": "node_modules",
    ".gitattributes": "*.png binary\n\n",
    ".prettierrc": "{}\n",
    ".prettierignore": "dist\n",
    ".mcp.json": '{"mcpServers":{"db":{"command":"db"}}}',
    ".claude/settings.json": '{\n\t"model": "x"\n}\n',
    ".codex/config.toml": '# Ours\nmodel = "x"\n',
    ".husky/pre-commit": "npm test",
    ".pre-commit-config.yaml": "# Ours\nrepos:\n-   repo: meta\n    hooks: [{id: identity}]\n",
}
GITS_OWN = ("objects", "logs", "index", "COMMIT_EDITMSG", "ORIG_HEAD", "packed-refs")


def tree(box):
    """Every file with its mode and every folder of the work tree, but for pages and history."""
    found = {}
    for file in box.path.rglob("*"):
        first, *rest = file.relative_to(box.path).parts
        is_page = first == "brain" and (file.suffix == ".md" or file.is_dir())
        is_gits = first == ".git" and rest and (rest[0] in GITS_OWN or rest[1:2] == ["heads"])
        if not (is_page or is_gits or (rest[:1] == ["refs"] and file.is_dir())):
            data = file.readlink() if file.is_symlink() else file.is_file() and file.read_bytes()
            found["/".join([first, *rest])] = (file.lstat().st_mode, data)
    return found


def set_up(box, *flags):
    box.run("init", *EVERYTHING, *flags)
    box.run("wire", "--agent", "all", "--mcp", *flags)
    box.run("install-hooks", "all", *flags)


def test_these_tests_know_every_option_of_init():
    known = {*EVERYTHING, "--no-wire", "--personal", "--vault"}
    known |= {"--json", "--global", "--dry-run", "--no-commit", "--no-verify", "--stage"}
    assert {option.opts[0] for option in setup.init.params} <= known


@pytest.mark.parametrize(
    ("files", "how"),
    [({}, "as it is"), (OWN_FILES, "as it is"), (OWN_FILES, "squashed")],
)
def test_the_whole_tree_comes_back_and_the_pages_stay(repo, prepared, files, how):
    def set_up_and_use(repo):
        set_up(repo)
        repo.create_page("queue")
        repo.run("search", "queue")
        repo.git("config", "brain.subjectPrefix", "notes:")

    start = repo.commit(files)
    script(repo / ".git/hooks/pre-commit", "echo mine")
    before = tree(repo)
    prepared(repo, set_up_and_use)
    if how == "squashed":
        repo.git("reset", "--soft", start)
        repo.commit()
    pages = repo.git("ls-files", "-s", "brain/*.md")
    repo.run("uninit", "--yes")
    assert tree(repo) == before
    assert (repo.git("ls-files", "-s", "brain/*.md"), repo.status) == (pages, [])
    assert "brain/pages/queue.md" in pages
    assert "nothing" in repo.run("uninit", "--yes").out
    assert tree(repo) == before


def test_edits_made_since_are_kept(repo):
    repo.commit(OWN_FILES)
    set_up(repo)
    repo.replace("CLAUDE.md", "# Ours", "# Rules")
    repo.replace(".claude/settings.json", '"x"', '"y"')
    repo.replace(".husky/pre-commit", "npm test", "npm run lint\nnpm test")
    repo.replace(".pre-commit-config.yaml", "# Ours", "# Checks")
    repo.commit({"BRAIN.md": repo.read("BRAIN.md") + "Ask first.\n"})
    repo.write(".gitignore", repo.read(".gitignore") + "build\n")
    repo.write(".env", "KEY=1\n")
    said = repo.run("uninit", "--yes").err
    assert repo.read("CLAUDE.md") == OWN_FILES["CLAUDE.md"].replace("Ours", "Rules")
    assert repo.read(".claude/settings.json") == '{\n\t"model": "y"\n}\n'
    assert repo.read(".husky/pre-commit") == "npm run lint\nnpm test"
    config = ".pre-commit-config.yaml"
    assert repo.read(config) == OWN_FILES[config].replace("Ours", "Checks")
    kept = "# Secrets and this machine\n.env\n/brain/boot/local.yaml\n"
    assert repo.read(".gitignore") == f"node_modules\n\n{kept}build\n"
    assert repo.read("BRAIN.md").endswith("Ask first.\n")
    assert "BRAIN.md has edits of yours" in said and ".gitignore keeps .env" in said
    assert repo.status == [" M .gitignore"]


def test_the_block_of_brain_md_comes_back(repo):
    block = "<!-- BEGIN brain.md -->\nRun brain.mjs.\n<!-- END brain.md -->\n"
    repo.commit({"CLAUDE.md": block})
    repo.run("init")
    repo.run("uninit", "--yes")
    assert repo.read("CLAUDE.md") == block


@pytest.mark.parametrize("flag", ["--personal", "--vault"])
def test_a_personal_brain_keeps_what_it_knows(repo, flag):
    start = repo.head
    repo.run("init", flag)
    repo.run("uninit", "--yes")
    left = repo.git("diff", "--name-only", start).split()
    assert {path.split("/")[0] for path in left} <= {"boot", "wiki", "diary", ".gitignore"}
    assert "boot/user.md" in left or flag == "--vault"


def test_nothing_changes_without_a_yes_or_in_a_dry_run(started):
    before = started.state(), started.read(".git/config")
    assert "needs a yes\nhint: pass --yes" in started.run("uninit", status=1).err
    assert "-<!-- BEGIN brain.md -->" in started.run("uninit", "--dry-run").out
    assert (started.state(), started.read(".git/config")) == before


def test_a_clone_that_pulls_the_removal_is_told_once_and_not_stopped(started, tmp_path):
    started.create_page("no-eval", "It is unsafe.", "--forbid", "eval($$$)")
    mate = started.clone(tmp_path / "mate")
    mate.run("install-hooks", "--git")
    started.git("remote", "add", "mate", mate.path)
    started.git("update-ref", "refs/brain/pdf/1.0", "HEAD")
    said = started.run("uninit", "--yes").err
    assert "in other clones" in said and "refs/brain/ still has 1 tag," in said
    mate.write("src/bad.py", "eval(x)\n")
    mate.git("add", "-A")
    mate.run("hook", "check", status=3)
    mate.git("pull", "-q")
    assert "`git brain uninit` cleans the clone" in mate.run("hook", "check").err
    assert mate.run("hook", "check").text == ""
    assert "still has its hook" in mate.run("status").out
    mate.run("uninit", "--yes")
    assert "still has its hook" not in mate.run("status").out


def test_it_names_the_lock_that_stays_and_leaves_no_state(repo, sealed, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "pdf").mkdir()
    (tmp_path / "pdf/SKILL.md").write_text("---\nname: pdf\ndescription: Reads PDFs.\n---\nDo.\n")
    repo.run("init")
    repo.run("install", "pdf", "--from", tmp_path / "pdf")
    said = repo.run("uninit", "--yes").err
    assert "brain/wiki/skills/ stays" in said and "still has 1 tag," in said
    (sealed / ".claude").mkdir(exist_ok=True)
    repo.run("install-hooks", "--agent", "-g")
    assert (tmp_path / "state/git-brain").exists()
    (sealed / ".claude/settings.json").unlink()
    repo.run("uninit", "--global", "--yes")
    assert not (tmp_path / "state/git-brain").exists()
