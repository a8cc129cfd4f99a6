"""A tool's answer or error as the texts that the client gets. All of them pass the mask."""

from typing import Any

from mcp.types import CallToolResult, TextContent

from brain_git.errors import BrainError, RefusedError
from brain_git.formats.mask import Mask
from brain_git.formats.plain import plain_data, writer_data
from brain_git.mcp import tools
from brain_git.store.change import Result

_LONGEST_TEXT = 2_000
_LONGEST_INNER_LIST = 200


def success(answer: object, notes: list[str], mask: Mask) -> CallToolResult:
    """A tool's result: its answer as text, and then a text for each note."""
    if isinstance(answer, tools.WithCommits):
        texts = [_text(answer.pages, mask)]
        if answer.commits:
            texts.append(_text({"commits": answer.commits}, mask))
    elif isinstance(answer, tools.PagePart):
        texts = [mask.json(_shortened(answer.about) | answer.texts)]
    else:
        texts = [_text(answer, mask)]
    texts += [mask.text(f"note: {note}") for note in notes]
    return CallToolResult(content=[TextContent(text=text) for text in texts], is_error=False)


def failure(error: BrainError, mask: Mask) -> CallToolResult:
    """A tool error: the cause, what the checks found, and a hint."""
    lines = [error.message]
    if isinstance(error, RefusedError):
        for finding in error.findings:
            lines.append(f"{finding.place}: {finding.message} ({finding.hint})")
    lines.append(f"hint: {error.hint}")
    text = mask.text("\n".join(lines))
    return CallToolResult(content=[TextContent(text=text)], is_error=True)


def _text(answer: object, mask: Mask) -> str:
    """The JSON that the command line prints. If that is too long, its long values are cut."""
    if isinstance(answer, str):
        return mask.text(answer)
    data = writer_data(answer) if isinstance(answer, Result) else plain_data(answer)
    text = mask.json(data)
    if len(text) <= tools.MAX_CHARACTERS:
        return text
    data = mask.data(data)  # Before the cut, which could leave half a secret.
    if not isinstance(data, list):
        return mask.json(_shortened(data))
    text = mask.json([_shortened(item) for item in data])
    if len(text) > tools.MAX_CHARACTERS and len(data) > 1:
        raise BrainError(
            f"the answer has {len(data):,} items, too many to send", "narrow it, or lower the limit"
        )
    return text


def _shortened(data: Any) -> Any:
    """Plain data with each long text and list cut, and marked so."""
    if isinstance(data, dict):
        return {key: _shortened(item) for key, item in data.items()}
    if isinstance(data, list):
        kept = [_shortened(item) for item in data[:_LONGEST_INNER_LIST]]
        if len(data) > len(kept):
            kept.append(_cut_mark(len(data) - len(kept), "items"))
        return kept
    if isinstance(data, str) and len(data) > _LONGEST_TEXT:
        return data[:_LONGEST_TEXT] + _cut_mark(len(data) - _LONGEST_TEXT, "characters")
    return data


def _cut_mark(number: int, things: str) -> str:
    return f"… [{number:,} more {things}; the `git brain` command gives all]"
