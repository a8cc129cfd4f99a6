"""Printing the commits that `search` and `why` find."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain_git.cli import output
from brain_git.cli.output import Piece, Styled
from brain_git.formats.text import count, one_line

if TYPE_CHECKING:
    from brain_git.recall.leads import Leads
    from brain_git.search.commits import PastCommit, Quote

_WIDTH = 96
_SUBJECT_WIDTH = 120
_PATHS_WIDTH = 60
_LABELS = {
    "message": "",
    "merge": "Merged with: ",
    "undoing": "undone by {place}: ",
    "changelog": "{place}: ",
    "pull request": "{place}: ",
    "issue": "{place}: ",
}


def summary(leads: Leads) -> str:
    """A sentence on how many commits were read, and how many give a reason or revert."""
    return (
        f"Read {count(leads.commit_count, 'commit')}, not counting merges and bots: "
        f"{leads.explained_count:,} with a reason, and {count(leads.revert_count, 'revert')}."
    )


def print_leads(leads: Leads) -> None:
    """Print what `why --leads` found."""
    if output.mode.json:
        output.json(leads)
        return
    output.line(summary(leads))
    print_section("Tried and taken back", leads.reverts)
    print_section("Best explained", leads.explained)
    if leads.uncovered:
        output.line("\n", Styled("Most changed, and covered by no page", "bold"))
        output.table([file.path, count(file.commit_count, "commit")] for file in leads.uncovered)
    if leads.memories:
        output.line("\n", Styled("In an agent's own memory, and on no page", "bold"))
    for memory in leads.memories:
        output.line(f"{memory.id}  {memory.title}")
        output.line(f"  {one_line(memory.path)}")


def print_commits(commits: Sequence[PastCommit], nothing: str) -> None:
    """Print commits, or the text `nothing` if there are none."""
    if output.mode.json:
        output.json(commits)
        return
    for commit in commits:
        _print_commit(commit)
    if not commits:
        output.line(nothing)


def print_section(heading: str, commits: Sequence[PastCommit], *, first: bool = False) -> None:
    """Print commits, if any, under a heading. A blank line precedes all but the `first` section."""
    if not commits:
        return
    if not first:
        output.line()
    output.line(Styled(heading, "bold"))
    print_commits(commits, "")


def _print_commit(commit: PastCommit) -> None:
    """Print a commit's subject, its quotes and links, and its date, author and files."""
    from brain_git.search.commit_search import CommitHit

    matched = commit.matched if isinstance(commit, CommitHit) else []
    heading: list[Piece] = [Styled(f"{commit.commit[:7]}  ", "yellow")]
    heading += highlighted(one_line(commit.subject, _SUBJECT_WIDTH), matched)
    if commit.reverted_by:
        heading.append(Styled(f"  [reverted by {commit.reverted_by[:7]}]", "red"))
    output.line(*heading)
    for quote in commit.quotes:
        _print_quote(quote, matched)
    if commit.links:
        output.line("  ", " ".join(commit.links))
    footer = f"{commit.time[:10]} {commit.author}"
    files = _files(commit, matched)
    if files:
        footer += f" · {files}"
    output.line(Styled(f"  {one_line(footer)}", "dim"))


def _files(commit: PastCommit, matched: Sequence[str]) -> str:
    """Name the one or two paths of a commit that best match, and count the others."""
    best_first = sorted(commit.paths, key=lambda path: -_count_words_in(path, matched))
    named = best_first[:2]
    if len("".join(named)) >= _PATHS_WIDTH:
        named = named[:1]
    text = ", ".join(named)
    if commit.path_count > len(named):
        text += f" and {commit.path_count - len(named):,} more"
    return text


def _print_quote(quote: Quote, matched: Sequence[str]) -> None:
    """Print a quote behind a label that names its source. The commit's own message has none."""
    label = _LABELS.get(quote.source, "{source} in {place}: ")
    label = label.format(source=quote.source, place=quote.place)
    indent = "    " if label else "  "
    lines = textwrap.wrap(
        label + quote.text, _WIDTH, break_on_hyphens=False, break_long_words=False
    )
    first = lines[0]
    if first.startswith(label.rstrip()):
        output.line("  ", Styled(label, "dim"), *highlighted(first[len(label) :], matched))
    else:
        output.line("  ", first)
    for text in lines[1:]:
        output.line(indent, *highlighted(text, matched))


def _count_words_in(text: str, words: Sequence[str]) -> int:
    return sum(word in text for word in words)


def highlighted(text: str, words: Sequence[str]) -> list[Piece]:
    """The text in pieces, with each of the words in green."""
    if not words:
        return [text]
    longest_first = sorted(words, key=len, reverse=True)
    any_word = "|".join(map(re.escape, longest_first))
    pieces: list[Piece] = []
    for part in re.split(f"({any_word})", text):
        pieces.append(Styled(part, "green") if part in words else part)
    return pieces
