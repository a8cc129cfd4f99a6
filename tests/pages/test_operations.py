"""The table of operations, and what `Brain`, `batch` and MCP make of it."""

import pydoc
import re
import sys
from pathlib import Path

from brain_git.pages import operations
from brain_git.pages.api import Pages
from brain_git.parameters import keys_of

SCRIPTING_PAGE = Path(__file__).parents[2] / "docs/reference/scripting.md"


def test_the_manual_lists_each_batch_operation_with_its_keys():
    section = SCRIPTING_PAGE.read_text().partition("| `op` | Needs | May have |\n")[2]
    documented = {}
    for line in section.partition("\n\n")[0].splitlines():
        names, _, keys = line.removeprefix("|").partition("|")
        keys = re.sub(r"\(or `\w+`\)", "", keys)
        for name in re.findall("`(.+?)`", names):
            documented[name] = set(re.findall("`(.+?)`", keys))
    assert documented == {row.command: set(keys_of(row.function)) for _, row in operations.rows()}


def test_help_shows_a_method_with_plain_types():
    text = pydoc.plain(pydoc.render_doc(Pages))
    assert "archive(self, /, id: str, *, reversal_summary: str | None = None)" in text


def test_reading_a_page_loads_no_operation(started):
    started.create_page("queue", "Redis.")
    script = "import sys, brain_git; brain_git.Brain().pages.text('queue'); print(*sys.modules)"
    loaded = set(started.process(sys.executable, "-c", script).out.split())
    assert "brain_git.pages.operations" in loaded
    assert not loaded & {row.function.__module__ for _, row in operations.rows()}
    assert "pydantic" not in loaded
