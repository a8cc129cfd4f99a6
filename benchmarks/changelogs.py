"""Questions with known answers, made of a repository's changelog. Nobody labels them.

An entry is answered by the commits of the pull request or issue that it cites, or else by the
commit that added it beside the change itself. An entry that repeats a commit's message is no
question, and `hide` keeps the changelog's lines from being searched.
"""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from benchmarks.processes import git

CHANGELOG = r"(?i)(?:^|/)(?:change(?:s|log)|history|news|release.?notes)(?:\.(?:md|rst|txt))?$"
ENTRY = r"(?m)^\+ {0,4}[-*] +(.+(?:\n\+ +[^-*\s].*)*)"
NUMBER = r"(?:#|:(?:pr|issue):`|\{(?:pr|issue)\}`|/(?:pull|issues)/)(\d+)"
CLOSES = r"(?i)\b(?:fix|close|resolve)(?:e?[sd])?:? #(\d+)"
POINTERS = rf"\]\([^)]*\)|<?https?://\S+|{NUMBER}|@[\w-]+|:\w+:(?=`)|\{{\w+\}}(?=`)"
RELEASE = r"(?i)\b(?:releas|version|bump|prepar|change ?log|v?\d+\.\d+)"
MOST_ENTRIES = 3
"""A commit that adds more entries than this tells of other commits' work."""
MOST_ANSWERS = 5
COPIED = 0.8
"""An entry with this share of its words in its answer's subject was copied from it."""


class Commit(NamedTuple):
    id: str
    parents: list[str]
    message: str
    paths: list[str]

    @property
    def subject(self):
        return self.message.partition("\n")[0]

    @property
    def is_change(self):
        """Whether it changes more than the changelog. A merge does not."""
        return any(not re.search(CHANGELOG, path) for path in self.paths)


class Question(NamedTuple):
    query: str
    answers: list[str]


def history(folder):
    """Every commit by its id, the newest first."""
    log = git(folder, "log", "--name-only", "--no-renames", "--format=%x01%H %P%x02%B%x02")
    commits = {}
    for record in log.split("\x01")[1:]:
        ids, message, paths = record.split("\x02")
        id, *parents = ids.split()
        commits[id] = Commit(id, parents, message, paths.strip().splitlines())
    return commits


def changelogs(commits):
    """Every path that a changelog has had."""
    paths = {path for commit in commits.values() for path in commit.paths}
    return sorted(path for path in paths if re.search(CHANGELOG, path))


def hide(folder, commits):
    """Have git take the changelogs for binary files, of which no diff shows a line."""
    attributes = folder / ".git/info/attributes"
    attributes.parent.mkdir(exist_ok=True)
    attributes.write_text("".join(f'"/{path}" -diff\n' for path in changelogs(commits)))


def by_number(folder, commits):
    """The commits of each pull request, and those that say that they close an issue."""
    numbered = defaultdict(set)
    for commit in commits.values():
        ids = [commit.id]
        numbers = re.findall(r"\(#(\d+)\)$", commit.subject) + re.findall(CLOSES, commit.message)
        numbers += re.findall(r"^Merge pull request #(\d+)", commit.subject)
        if numbers and len(commit.parents) == 2:
            ids = git(folder, "rev-list", "..".join(commit.parents)).split()
        for number in numbers:
            numbered[number].update(id for id in ids if commits[id].is_change)
    return numbered


def entries(folder, commits):
    """Each commit that added entries to a changelog, with those entries. The oldest come first."""
    options = ["--reverse", "--full-history", "--no-merges", "-p", "-U0", "--text"]
    log = git(folder, "log", *options, "--format=%x01%H", "--", *changelogs(commits))
    for record in log.split("\x01")[1:]:
        id, _, patch = record.partition("\n")
        yield commits[id], [entry.replace("\n+", " ") for entry in re.findall(ENTRY, patch)]


def plain_words(text):
    return re.findall(r"[a-z0-9]+", text.lower())


def is_copied(words, subject):
    return len(set(words).intersection(plain_words(subject))) >= COPIED * len(set(words))


def questions(folder, commits, count):
    """A sample of up to `count` questions, the same at each run. No two share an answer."""
    numbered = by_number(folder, commits)
    messages = "\n".join(" ".join(plain_words(commit.message)) for commit in commits.values())
    seen = set()
    answered = set()
    found = []
    for commit, added in entries(folder, commits):
        is_beside = len(added) <= MOST_ENTRIES and not re.search(RELEASE, commit.subject)
        for entry in added:
            query = " ".join(re.sub(POINTERS, " ", entry).replace('"', " ").split())
            words = plain_words(query)
            if len(words) < 4 or tuple(words[:6]) in seen:
                continue
            seen.add(tuple(words[:6]))
            answers = set()
            for number in re.findall(NUMBER, entry):
                answers |= numbered[number]
            if not answers and is_beside and commit.is_change:
                answers = {commit.id}
            if not 0 < len(answers) <= MOST_ANSWERS or answers & answered:
                continue
            answered |= answers
            if any(is_copied(words, commits[id].subject) for id in answers):
                continue
            if " ".join(words) not in messages:
                found.append(Question(query, sorted(answers)))
    return random.Random(0).sample(found, min(count, len(found)))
