import pytest

from brain_git.cli import options
from tests.support.research import RUN, SECOND_RUN, npm_files, step

PIP = "# Needs\n-r base.txt\nflask\nstripe[async]>=7,<8 ; os_name == 'nt'\n-e ./lib\n"


def chosen(repo, *args, **how):
    return step(repo, "start", "--json", *args, **how).json["requirements"]


def test_start_makes_the_folder_and_commits_nothing(shop):
    head = shop.head
    assert "14.1.0" in step(shop, "start").out
    assert shop.read(f"{RUN}/requirements.md") == shop.read("requirements.md")
    assert shop.head == head


def test_a_second_run_is_always_the_newer(shop, begun, clock):
    clock("2026-06-22T04:00:00-07:00")
    again = step(shop, "start")
    assert SECOND_RUN in again.out
    assert "never finished" in again.err


def test_ci_takes_files_by_precedence_and_then_by_path(repo):
    order = ["docs/Requirements.rst", "requirements.txt", "PRD.md", "spec-v2.md", "brief", "rfc.md"]
    order += ["product.md", "design-doc.md", "overview.md", "scope.md", "functional.md"]
    repo.commit(dict.fromkeys(order, "Build a shop.\n"))
    for path in order:
        assert chosen(repo, "--ci") == path
        (repo / path).unlink()


def test_several_files_are_listed_unless_the_environment_says_ci(repo, monkeypatch):
    repo.commit({"prd.md": "A shop", "spec.md": "A shop"})
    monkeypatch.setenv("BRAINBLAST_CI", "0")
    assert "prd.md, spec.md" in step(repo, "start", status=1).err
    assert repo.status == []
    monkeypatch.setenv("BRAINBLAST_CI", "1")
    assert "takes precedence over spec.md" in step(repo, "start").out


def test_a_person_is_asked_but_never_with_ci(repo, monkeypatch):
    monkeypatch.setattr(options, "can_ask", lambda: True)
    repo.commit({"README.md": "Hello", "plan.md": "A shop"})
    assert "Which one" not in repo.run("research", "start", "--ci", status=1).text
    assert "plan.md (it was named)" in repo.run("research", "start", stdin="2\n").out


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"requirements.txt": PIP},
        {"requirements-dev.txt": "\ufeffpytest==8.0.0 \\\r\n    --hash=sha256:00\r\n"},
        {"requirements.txt": "flask==3.0.0\r\n".encode("utf-16")},
        {"spec/spec_helper.rb": "code", "product.py": "code", "a/b/prd.md": "Too deep"},
        {"node_modules/spec.md": "Theirs", ".gitignore": "prd.md", "prd.md": "Private"},
        {"brain/overview.md": "The brain's own"},
    ],
)
def test_with_no_requirements_it_is_blocked_and_writes_nothing(repo, files):
    repo.commit(files)
    assert "BLOCKED: no requirements file" in step(repo, "start", "--ci", status=1).err
    assert repo.status == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(PIP, "for pip"), (" \n", "is empty"), (b"caf\xe9", "not UTF-8"), ("x " * 5_000_001, "10 MB")],
    ids=["pip", "empty", "latin-1", "huge"],
)
def test_a_named_file_that_cannot_be_the_requirements_is_refused(repo, content, cause):
    repo.write("needs.txt", content)
    assert cause in step(repo, "start", "needs.txt", status=1).err


def test_a_subfolder_prefers_its_own_requirements(shop):
    assert chosen(shop, cwd="src") == "requirements.md"
    shop.write("src/brief.md", "A part")
    assert chosen(shop, cwd="src") == "src/brief.md"
    assert chosen(shop, "../requirements.md", cwd="src") == "requirements.md"


def test_a_file_that_git_does_not_hold_comes_with_a_warning(shop, tmp_path):
    (tmp_path / "private.md").write_text("A shop")
    assert "`finish` commits a copy" in step(shop, "start", tmp_path / "private.md").err
    assert str(tmp_path) not in shop.read(f"{RUN}/run.json")


def test_proposals_are_the_dependencies_that_the_prose_names(repo):
    names = ["next", "@supabase/supabase-js", "@types/next", "@other/next", "pg", "stripe", "zod"]
    repo.commit(
        npm_files(**dict.fromkeys(names, "1.0.0"))
        | {
            "requirements.txt": "stripe==7.0.0\n",
            "go.mod": "require example.invalid/a/twilio-go/v2 v2.1.0",
        }
        | {"prd.md": "NextJS, upgraded.\n\n使用Supabase\nStripe-hosted pages, TWILIO texts"}
    )
    proposals = repo.library.research.start().proposals
    assert [
        (each.name, each.package.version, each.line, each.confidence) for each in proposals
    ] == [
        ("next", "1.0.0", 1, "medium"),
        ("@supabase/supabase-js", "1.0.0", 3, "medium"),
        ("stripe (npm)", "1.0.0", 4, "high"),
        ("stripe (python)", "7.0.0", 4, "high"),
        ("example.invalid/a/twilio-go/v2", "v2.1.0", 4, "medium"),
    ]
    assert len(repo.library.research.add(proposed=True).components) == 5


def test_the_agents_own_files_are_not_offered_as_requirements(repo):
    repo.commit({"AGENTS.md": "Rules.\n", "CLAUDE.md": "Rules.\n", "idea.md": "A shop.\n"})
    hint = step(repo, "start", status=1).err
    assert "idea.md" in hint and "AGENTS.md" not in hint and "CLAUDE.md" not in hint
