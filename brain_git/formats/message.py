"""Commit messages: what one says once its boilerplate is gone, and what kind of commit it names."""

import math
import re
from typing import NamedTuple

from brain_git.formats import revert_message

MAX_CHARACTERS = 20_000
"""Of a body, no more than this is read."""

_BOT = r"(?i)\[bot\]|(?:^|[ _.-])(?:ro)?bot$|^(?:dependabot|renovate|github.actions)"
_HIDDEN = r"(?s)<!--.*?(?:-->|\Z)|!\[[^\]\n]*\]\([^)\n]*\)|</?(?:details|summary|p|br)>"
_BOILERPLATE = r"""(?imx)^[ \t]*(?:
        [-*+][ ]\[[ x]\].*                                  # a template's checklist
      | \#{1,6}[ ][\w /&?'-]{1,40}:?                        # its headings
      | \*\*[\w /&?'-]{1,40}:?\*\*:?
      | (?:summary|description|test[ ]plan|checklist):?
      | [-=_*]{3,}
      | (?:[\w-]+-(?:by|id|revid)|reviewed-on|cc|reviewers?|subscribers|pr-url
          |differential[ ]revision):[ ].*                              # who and where, but not why
      | \(cherry[ ]picked[ ]from[ ].*
      | see[ ]merge[ ]request[ ].*
      | \W*generated[ ]with[ ]\[.*
      | \#?[ ]*conflicts:(?:\n\#?[ \t]+\S+)*
    )[ \t]*$"""
_POINTERS = (
    r"(?i)\b(?:(?:fix|close|resolve|ref|revert)(?:e?[sd])?|see|issue)?:? *[\w./-]{0,99}#\d+\W*"
    r"|\(https?://[^\s()]+\)|https?://\S+|this reverts commit \w+\W*"
)
_MERGE = r"Merge (?:pull request #(\d+) from [^/\s]*/?(\S*)|(?:\S+ )?branch '([^']*)')"
_LAYOUT = (
    r"(?i)^style(?:\(.*\))?: "
    r"|^(?:\w+: )?(?:re-?(?:format|indent)(?:ted)?(?: with| all| the code| code|$)"
    r"|(?:apply|run|ran|format(?:ted)?(?: \w+)? with) (?:black|prettier|gofmt|rustfmt|cargo fmt"
    r"|clang-format|ktlint|spotless|isort|ruff format)\b)"
)
_CHORE = (
    r"(?i)^(?:(?:chore|ci|build|docs?|tests?)[:(]|release\b|bump\b)|\b(?:typos?|spelling|lint\w*|flake8"
    r"|pep ?8|formatting|clean ?up|changelog|type (?:annotations?|hints?)|typing)\b"
)
_FIX = r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bug|regression)\b"
_CLOSES = r"(?i)\b(?:fix|close|resolve)(?:e?[sd])?:? +\S{0,99}[#/]\d+"
_OTHER_TYPE = r"(?i)(?:feat|perf|refactor|style)[:(!]|add\b|fix\w* (?:the )?(?:doc|test|comment)"
_TAKES_BACK = r"(?i)(?:^|: |\band )(?:revert|undo|roll ?back|back out)(?:s|ed)?\b"
_BECAUSE = (
    r"(?i)\b(?:because|since|so that|otherwise|instead|rather than|in order to|to avoid|prevents?"
    r"|caus(?:e[sd]?|ing)|due to|previously|no longer|work ?around|turn(?:s|ed) out|the reason)\b"
)

# What counts towards a message's `worth`. Lengths are in characters.
_FULL_SUBJECT = 50
_SUBJECT_LENGTH_A_POINT = 100
_FULL_REASON = 600
_LINE_LENGTH = 80
_LIST_WEIGHT = 0.25
"""A list is mostly the subjects of squashed commits."""
_MOST_CAUSES = 3
_CAUSE_WEIGHT = 0.5
_CHORE_WEIGHT = 0.3


def is_bot(author: str) -> bool:
    return bool(re.search(_BOT, author))


def said(body: str) -> str:
    """A commit's body without its sign-offs, and without a pull request template's boilerplate."""
    text = re.sub(_HIDDEN, "", body[:MAX_CHARACTERS].replace("\r\n", "\n"))
    return re.sub(r"\n\s*\n", "\n\n", re.sub(_BOILERPLATE, "", text)).strip()


class MergeMessage(NamedTuple):
    """What a merge says of the work that it brings in."""

    text: str = ""
    """Its title and what follows, without the subject that git or a forge made up."""
    pull: str = ""
    """Like `#12`. Empty if it names no pull request."""
    branch: str = ""


def of_merge(subject: str, body: str) -> MergeMessage:
    """Take a merge's message apart."""
    text = said(body)
    standard = re.match(_MERGE, subject)
    if standard:
        number, pushed_branch, local_branch = standard.groups()
        if number:
            return MergeMessage(text, f"#{number}", pushed_branch)
        return MergeMessage(text, branch=local_branch)
    if subject.startswith("Merge "):
        return MergeMessage(text)
    return MergeMessage(f"{subject}\n\n{text}".strip())


def split_squash(body: str) -> tuple[str, list[str]]:
    """What a body says before its list of squashed commits, and the message of each of those."""
    preamble, *drafts = re.split(r"(?:\A|\n\n)\* ", body.replace("\r\n", "\n"))
    return preamble, drafts


def undoes(subject: str, body: str) -> list[str]:
    """The commits that a message says it reverts: by the start of an id, and by `title`.

    A squashed pull request that reverted one of its own drafts is no revert.
    """
    preamble, drafts = split_squash(body)
    if drafts and not revert_message.parse(drafts[0]).announced:
        body = preamble
    revert = revert_message.parse(f"{subject}\n{body[:MAX_CHARACTERS]}")
    if revert.stated_subject:
        return [*revert.stated_ids, title(revert.stated_subject)]
    return revert.stated_ids


def is_revert(subject: str, body: str) -> bool:
    """Whether a message says that its commit takes something back, wholly or in part."""
    return bool(undoes(subject, body) or re.search(_TAKES_BACK, subject))


def is_fix(subject: str, body: str = "") -> bool:
    """Whether a message says that its commit mends a fault, and is no feature or chore."""
    if re.search(_CHORE, subject) or re.match(_OTHER_TYPE, subject):
        return False
    return bool(re.search(_FIX, subject) or re.search(_CLOSES, body[:MAX_CHARACTERS]))


def title(subject: str) -> str:
    """A subject in quotes, without the number that a squash gave it."""
    return f'"{revert_message.without_pull_number(subject)}"'


def is_layout(subject: str) -> bool:
    """Whether a subject says that the commit only reformats."""
    return bool(re.search(_LAYOUT, subject))


def prose(text: str) -> str:
    """The text without links and issue numbers, which point at a reason but give none."""
    return re.sub(_POINTERS, "", text).strip()


def count_causes(text: str) -> int:
    """How many different words of cause a text has, such as `because` and `otherwise`."""
    return len(set(re.findall(_BECAUSE, text.lower())))


def worth(subject: str, reason: str) -> float:
    """How well a message explains, from about 0.1 to 4: more words help, and words of cause."""
    length = 0.0
    for line in reason.splitlines():
        is_item = line.startswith(("* ", "- "))
        length += _LIST_WEIGHT * len(line) if is_item else len(line)
    score = min(len(subject), _FULL_SUBJECT) / _SUBJECT_LENGTH_A_POINT
    score += math.log1p(min(length, _FULL_REASON) / _LINE_LENGTH)
    score += _CAUSE_WEIGHT * min(count_causes(f"{subject}\n{reason}"), _MOST_CAUSES)
    if re.search(_CHORE, subject):
        return _CHORE_WEIGHT * score
    return score
