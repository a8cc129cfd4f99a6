import pytest

from brain_git import UsageError
from brain_git.setup.personal import BOOT, plugs, scaffold
from brain_git.write.workspace import Options, Workspace
from tests.support.sandbox import Sandbox


def answer(box, **answers):
    workspace = Workspace(box.path, Options(commit=False))
    return workspace.write(lambda view: scaffold(view, answers))


def plugs_of(box):
    return plugs(Workspace(box.path, Options()).view())


def test_a_fresh_brain_has_four_pillars_and_nothing_to_tidy(tmp_path):
    box = Sandbox.create(tmp_path / "fresh")
    box.run("init", "--personal")
    tracked = set(box.git("ls-files").splitlines())
    assert {f"boot/{name}" for name in BOOT} - tracked == {"boot/local.yaml"}
    assert {"boot", "wiki", "diary", "skills"} <= {path.split("/")[0] for path in tracked}
    assert [kind.name for kind in box.library.wiki.kinds()] == ["people", "projects"]
    assert box.library.semantic.scan() == []


def test_an_older_brain_keeps_its_files_its_kinds_and_its_skills_folder(tmp_path):
    box = Sandbox.create(tmp_path / "old")
    own = {"boot/brain.md": "v4\n", "wiki/persone/a.md": "A\n", ".claude/skills/x/SKILL.md": "x\n"}
    box.commit(own | {"diary/2025/2025-01-01-a.md": "A\n"})
    assert answer(box).paths == sorted(f"boot/{name}" for name in BOOT[1:])


def test_answers_leave_the_users_words_alone_and_can_be_given_again(personal):
    personal.commit({"boot/user.md": "# Me\r\n\r\n- Name: my own line\r\n"})
    answer(personal, name="Editor", language="Italian")
    answer(personal, name="[[x]] <!-- y", language="")
    answer(personal, name="Chief")
    assert personal.read("boot/user.md").replace("\r\n", "|") == (
        "# Me||- Name: my own line||<!-- BEGIN git-brain setup -->|- Name: Chief|"
        "- Language: Italian|<!-- END git-brain setup -->|"
    )


@pytest.mark.parametrize("known", ["[email]", "email", "\n  email:\n    provider: x"])
def test_machine_answers_add_to_what_is_there(personal, known):
    personal.commit({"boot/local.yaml": f"# mine\ncapabilities: {known}\n"})
    answers = {"machine": "no", "capabilities": "email, browser", "plugs": "storage=s3"}
    answer(personal, **answers)
    text = personal.read("boot/local.yaml")
    assert text.startswith("# mine\n") and 'platform: "no"' in text
    assert (text.count("email"), text.count("browser")) == (1, 1)
    assert plugs_of(personal) == [("storage", "s3")]
    assert answer(personal, **answers).paths == []


@pytest.mark.parametrize(
    "text",
    [
        "plugs: {storage: s3, artifact: false}",
        "Plugs:\n  storage:\n    driver: s3\n    bucket: b",
        "plugs:\n  - name: storage\n    driver: s3",
        "drivers:\n  - storage: s3",
    ],
)
def test_plugs_are_read_in_the_forms_that_people_write(personal, text):
    personal.write("boot/local.yaml", text)
    assert plugs_of(personal) == [("storage", "s3")]


def test_a_plug_needs_a_driver(personal):
    with pytest.raises(UsageError, match="no driver"):
        answer(personal, plugs="storage")
