"""The hooks' commands, in each shell that an agent hands them to."""

import json
import re
import shutil

import pytest

from brain_git.agents import settings
from brain_git.store.agents import CLAUDE_CODE

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
def test_a_hook_answers_or_is_silent_and_never_fails(brain, shell, tmp_path):
    program = shutil.which(shell)
    if not program:
        pytest.skip(f"{shell} is not installed")
    brain.create_page("app", "It costs 5 €.", "--covers", "src/app.py")
    command = settings.command(CLAUDE_CODE, "file")
    assert not re.search(r"\|\||&&|/dev/null", command)  # Windows PowerShell 5.1 has none of them.
    tool = {"tool_name": "Read", "tool_input": {"file_path": "src/app.py"}}

    def run(**env):
        env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        return brain.process(program, "-c", command, stdin=json.dumps(tool), env=env)

    answered = run()
    assert "It costs 5 €." in answered.json["hookSpecificOutput"]["additionalContext"]
    assert answered.err == ""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "dirname").symlink_to(shutil.which("dirname"))  # A script that starts pwsh needs it.
    assert run(PATH=str(folder)).text == ""
    (folder / "git-brain").write_text("#!/bin/sh\nexit 2\n")
    (folder / "git-brain").chmod(0o755)
    assert run(PATH=str(folder)).text == ""
