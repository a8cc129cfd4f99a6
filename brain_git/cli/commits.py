"""Printing the commits that `search` and `why` find."""

import re
import textwrap
from collections.abc import Sequence

from brain_git.cli import output
from brain_git.cli.output import Piece, Styled
from brain_git.formats.text import count, one_line
from brain_git.recall.leads import Leads
from brain_git.search.commit_search import CommitHit
from brain_git.search.commits import PastCommit

_WIDTH, _LINES = 96, 4
_PATHS_WIDTH = 60
_PARAGRAPH = re.compile(r"\n\n|\n(?= *[-*] )")


def summary(leads: Leads) -> str:
    reasons, reverts = leads.explained_count, count(leads.revert_count, "revert")
    read = f"Read {count(leads.commit_count, 'commit')}, not counting merges and bots"
    return f"{read}: {reasons:,} with a reason, and {reverts}."


def print_leads(leads: Leads) -> None:
    if output.mode.json:
        output.json(leads)
        return
    output.line(summary(leads))
    print_section("Tried and taken back", leads.reverts)
    print_section("Best explained", leads.explained)
    if leads.uncovered:
        output.line("\n", Styled("Most changed, and covered by no page", "bold"))
        output.table([file.path, count(file.commit_count, "commit")] for file in leads.uncovered)


def print_commits(commits: Sequence[PastCommit], nothing: str) -> None:
    if output.mode.json:
        output.json(commits)
        return
    for commit in commits:
        _print_commit(commit)
    if not commits:
        output.line(nothing)


def print_section(heading: str, commits: Sequence[PastCommit], *, first: bool = False) -> None:
    if commits:
        output.line("" if first else "\n", Styled(heading, "bold"))
        print_commits(commits, "")


def _print_commit(commit: PastCommit) -> None:
    matched = commit.matched if isinstance(commit, CommitHit) else []
    reverted = f"  [reverted by {commit.reverted_by[:7]}]" if commit.reverted_by else ""
    subject = highlighted(one_line(commit.subject, 120), matched)
    output.line(Styled(f"{commit.commit[:7]}  ", "yellow"), *subject, Styled(reverted, "red"))
    for text in _excerpt(commit.reason, matched):
        output.line("  ", *highlighted(text, matched))
    paths = sorted(commit.paths, key=lambda path: -sum(word in path for word in matched))
    paths = paths[:2] if len("".join(paths[:2])) < _PATHS_WIDTH else paths[:1]
    more = commit.path_count - len(paths)
    files = ", ".join(paths) + (f" and {more:,} more" if more else "")
    about = [f"{commit.time[:10]} {commit.author}", files]
    output.line(Styled(f"  {one_line(' · '.join(filter(None, about)))}", "dim"))


def _excerpt(reason: str, matched: Sequence[str]) -> list[str]:
    """The first few lines. If the words that matched come only later, the last line has them."""
    reason = re.sub(r"\b([0-9a-f]{7})[0-9a-f]{33,57}\b", r"\1", reason)
    lines = [
        line
        for paragraph in _PARAGRAPH.split(reason)
        for line in textwrap.wrap(one_line(paragraph), _WIDTH, break_on_hyphens=False)
    ]
    if len(lines) <= _LINES:
        return lines
    best = max(range(len(lines)), key=lambda n: sum(word in lines[n] for word in matched))
    last = f"… {lines[best]}" if best >= _LINES else lines[_LINES - 1]
    return [*lines[: _LINES - 1], last if best == len(lines) - 1 else f"{last} …"]


def highlighted(text: str, words: Sequence[str]) -> list[Piece]:
    if not words:
        return [text]
    either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    parts = re.split(f"({either})", text)
    return [Styled(part, "green") if n % 2 else part for n, part in enumerate(parts)]
