"""Commit messages: what one says once its boilerplate is gone, and what kind of commit it names."""

import math
import re

MAX_CHARACTERS = 20_000
"""Of a body, no more than this is read."""

_BOT = re.compile(r"\[bot\]|(?:^|[ _.-])(?:ro)?bot$|^(?:dependabot|renovate|github.actions)", re.I)
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|!\[[^\]\n]*\]\([^)\n]*\)|</?(?:details|summary|p|br)>", re.S
)
_BOILERPLATE = re.compile(
    r"""^[ \t]*(?:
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
    )[ \t]*$""",
    re.I | re.M | re.X,
)
_POINTERS = re.compile(
    r"\b(?:(?:fix|close|resolve|ref|revert)(?:e?[sd])?|see|issue)?:? *[\w./-]{0,99}#\d+\W*"
    r"|https?://\S+|this reverts commit \w+\W*",
    re.I,
)
_MERGE = re.compile(r"Merge (?:pull request #(\d+) from [^/\s]*/?(\S*)|(?:\S+ )?branch '([^']*)')")
_REVERTED_ID = re.compile(
    r"(?:^reverts?:? (?:commit )?|\bthis reverts commit )([0-9a-f]{7,64})\b", re.I | re.M
)
_REVERTED_SUBJECT = re.compile(r'revert(?: "(.+)"|: (.+?))(?: \(#\d+\))?$', re.I)
_PULL_REQUEST = re.compile(r" \(#\d+\)$")
_LAYOUT = re.compile(
    r"^style(?:\(.*\))?: "
    r"|^(?:\w+: )?(?:re-?(?:format|indent)(?:ted)?(?: with| all| the code| code|$)"
    r"|(?:apply|run|ran|format(?:ted)?(?: \w+)? with) (?:black|prettier|gofmt|rustfmt|cargo fmt"
    r"|clang-format|ktlint|spotless|isort|ruff format)\b)",
    re.I,
)
_CHORE = re.compile(
    r"^(?:(?:chore|ci|build|docs?|tests?)[:(]|release\b|bump\b)|\b(?:typos?|spelling|lint\w*|flake8"
    r"|pep ?8|formatting|clean ?up|changelog|type (?:annotations?|hints?)|typing)\b",
    re.I,
)
_BECAUSE = re.compile(
    r"\b(?:because|since|so that|otherwise|instead|rather than|in order to|to avoid|prevents?"
    r"|caus(?:e[sd]?|ing)|due to|previously|no longer|work ?around|turn(?:s|ed) out|the reason)\b",
    re.I,
)


def is_bot(author: str) -> bool:
    return bool(_BOT.search(author))


def said(body: str) -> str:
    """A body without sign-offs, and without the comments, headings and boxes of a template."""
    text = _HIDDEN.sub("", body[:MAX_CHARACTERS].replace("\r\n", "\n"))
    return re.sub(r"\n\s*\n", "\n\n", _BOILERPLATE.sub("", text)).strip()


def of_merge(subject: str, body: str) -> str:
    """What a merge says of the work that it brings in: its title, text, number and branch."""
    if not (found := _MERGE.match(subject)):
        return f"{'' if subject.startswith('Merge ') else subject}\n\n{said(body)}".strip()
    number, pushed, local = found.groups()
    origin = f"(#{number} from {pushed})" if number else f"(from {local})"
    return f"{said(body)}\n\n{origin}".strip()


def without_origin(merge: str) -> str:
    """What `of_merge` gave, without the number and the branch."""
    return re.sub(r"\((?:#\d+ )?from \S*\)$", "", merge).strip()


def undoes(subject: str, body: str) -> list[str]:
    """The commits that a message says it reverts: by the start of an id, else by `title`."""
    found = _REVERTED_ID.findall(f"{subject}\n{body[:MAX_CHARACTERS]}")
    named = _REVERTED_SUBJECT.match(subject)
    by_title = [title(named[1] or named[2])] if named else []
    return [id.lower() for id in found] + by_title


def title(subject: str) -> str:
    """A subject in quotes, without the number that a squash gave it."""
    return f'"{_PULL_REQUEST.sub("", subject)}"'


def is_layout(subject: str) -> bool:
    """Whether a subject says that the commit only reformats."""
    return bool(_LAYOUT.search(subject))


def prose(text: str) -> str:
    """The text without links and issue numbers, which point at a reason but give none."""
    return _POINTERS.sub("", text).strip()


def worth(subject: str, reason: str) -> float:
    """How well a message explains, from about 0.1 to 4: more words help, and words of cause."""
    lines = reason.splitlines()
    # A list is mostly the subjects of squashed commits.
    length = sum(len(line) / (4 if line.startswith(("* ", "- ")) else 1) for line in lines)
    causes = len(set(_BECAUSE.findall(f"{subject}\n{reason}".lower())))
    found = min(len(subject), 50) / 100 + math.log1p(min(length, 600) / 80) + 0.5 * min(causes, 3)
    return found * (0.3 if _CHORE.search(subject) else 1)
