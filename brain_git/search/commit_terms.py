"""What the commit index stores of a commit: its message, and the terms that find it.

Secrets and redacted text are taken out before anything is split into words.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from brain_git.formats import words
from brain_git.formats.mask import HIDDEN, Mask
from brain_git.git import patches
from brain_git.git.patches import CommitHunk
from brain_git.git.repository import Repository
from brain_git.rules.redacted import Redacted
from brain_git.search import commits
from brain_git.search.commit_tables import Fields, StoredCommit

_MOST_NAMES = 200
_MOST_COMPOUNDS = 100
_MOST_WORDS = 400
_CUT_PLACE = 80
"""Git cuts the line that opens a function after so many bytes."""
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]{2,40}")
_COMPOUND = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]*+(?:[_.-][A-Za-z0-9]++){1,9}")
_SENTENCE = re.compile(r"(?<![A-Za-z'])[A-Za-z']++(?:[ _][A-Za-z'`,]++){3,}")
_ENCODED = re.compile(r"(?<![A-Za-z0-9+/])(?=[A-Za-z+/]*+[0-9+])[A-Za-z0-9+/]{32,}")
"""A key or a digest. A diff may show a few lines of a private key, without the header."""
_CREDENTIAL = re.compile(
    r"""(?im)((?:passw|secret|token|key)\w{0,30}+["']?[ \t]*+[:=]>?[ \t]*+)"""
    r"""(?:"[^"\n]*+"|'[^'\n]*+'|[^\s(]{1,200}+\r?$)|(://[^\s/:@]*+:)[^\s/@]++(?=@)"""
)
"""A value given to a name like `password`, or in a URL. The mask knows only today's `.env`."""


class CommitReader:
    """Reads commits for the index. `discussions` has the fetched text of some, by their ids."""

    def __init__(
        self, repo: Repository, redacted: Redacted, mask: Mask, discussions: Mapping[str, str]
    ) -> None:
        self._repo = repo
        self._redacted = redacted
        self._mask = mask
        self._discussions = discussions

    def read(self, arrived: dict[str, str]) -> dict[str, tuple[StoredCommit, Fields]]:
        """Read the commits that people wrote, with their terms. `arrived` has each one's merge."""
        authored = list(filter(commits.is_authored, patches.read(self._repo, list(arrived))))
        whole = [commit for commit in authored if arrived[commit.id] != commits.EDGE]
        changed = {id: self._diff_words(hunks) for id, hunks in patches.patches(self._repo, whole)}
        analyser = words.Analyser()
        split_commits = {}
        vocabulary: set[str] = set()
        for stored in commits.with_merges(self._repo, authored, arrived):
            commit = self._without_secrets(stored)
            fields = self._message_words(commit) + changed.get(commit.id, [[], [], []])
            vocabulary.update(*fields)
            split_commits[commit] = fields
        analyser.learn(vocabulary)
        kept = {}
        for commit, fields in split_commits.items():
            kept[commit.id] = (commit, Fields(*map(analyser.line, fields)))
        return kept

    def _message_words(self, commit: StoredCommit) -> list[list[str]]:
        """The words of a commit's subject, its reason, its merge and discussion, and its paths."""
        discussion = self._hide(self._discussions.get(commit.id, ""))
        around = f"{commit.searched_merge}\n{discussion}"
        texts = [commit.subject, commit.reason, around, _places(commit)]
        return list(map(_split, texts))

    def _hide(self, text: str) -> str:
        """A text without secrets and what was redacted."""
        return self._mask.text(self._redacted.hide(text))

    def _without_secrets(self, commit: StoredCommit) -> StoredCommit:
        """The commit with secrets and redacted text taken out of its message and paths."""
        return commit._replace(
            subject=self._hide(commit.subject),
            reason=self._hide(commit.reason),
            merge=self._hide(commit.merge),
            pull=self._hide(commit.pull),
            branch=self._hide(commit.branch),
            paths=self._mask.text(commit.paths),
            undoes=self._hide(commit.undoes),
        )

    def _diff_words(self, hunks: list[CommitHunk]) -> list[list[str]]:
        """Three lists of words from a commit's changed lines: names, compounds and sentences."""
        added = self._code(chain.from_iterable(hunk.added for hunk in hunks))
        removed = self._code(chain.from_iterable(hunk.removed for hunk in hunks))
        function_lines = self._code(map(_function_line, hunks))
        names = _differences(_NAME, added, removed)
        names.update(dict.fromkeys(_NAME.findall(function_lines), 1))
        compounds = _differences(_COMPOUND, added, removed)
        fields = [
            _commonest(names, _MOST_NAMES),
            _split(" ".join(_commonest(compounds, _MOST_COMPOUNDS))),
            _split(" ".join(_new_sentences(added, removed)))[:_MOST_WORDS],
        ]
        return list(map(self._without_redacted, fields))

    def _code(self, lines: Iterable[bytes]) -> str:
        """Lines of code as one text, without anything that is or may be a secret."""
        text = self._hide(b"".join(lines).decode(errors="replace")).replace(HIDDEN, " ")
        return _CREDENTIAL.sub(r"\1\2", _ENCODED.sub(" ", text))

    def _without_redacted(self, names: list[str]) -> list[str]:
        """The names without any that is or holds a part of a redacted text."""
        if not self._redacted.texts:
            return names
        erased = set(_split(" ".join(self._redacted.texts)))
        return [name for name in names if name not in erased and self._redacted.hide(name) == name]


def traces(secret: str) -> list[list[str]]:
    """The terms that a text would leave if it were not masked: in a message, and in code."""
    analyser = words.Analyser()
    return [analyser.terms(_split(secret)), analyser.terms(_NAME.findall(secret))]


def _differences(pattern: re.Pattern[str], added: str, removed: str) -> Counter[str]:
    """For each match, the difference between its counts in the added and the removed lines."""
    came = Counter(pattern.findall(added))
    went = Counter(pattern.findall(removed))
    return (came - went) + (went - came)


def _commonest(counts: Counter[str], most: int) -> list[str]:
    return [name for name, _ in counts.most_common(most)]


def _new_sentences(added: str, removed: str) -> list[str]:
    """The runs of four or more words that were added, and not just moved."""
    moved = set(_SENTENCE.findall(removed))
    return [run for run in dict.fromkeys(_SENTENCE.findall(added)) if run not in moved]


def _split(text: str) -> list[str]:
    return words.split(words.composed(text))


def _places(commit: StoredCommit) -> str:
    """A commit's paths as a text to search. Each folder comes once."""
    files = commit.paths.splitlines()[: patches.MAX_FILES]
    parts = (posixpath.splitext(path)[0].split("/") for path in files)
    return " ".join(dict.fromkeys(chain.from_iterable(parts)))


def _function_line(hunk: CommitHunk) -> bytes:
    """The line that opens a hunk's function, without a cut last word."""
    if len(hunk.place) < _CUT_PLACE:
        return hunk.place
    return hunk.place.rpartition(b" ")[0] + b"\n"
