"""Decision records, as adr-tools and MADR write them."""

import re
from typing import NamedTuple

from brain_git.formats import listing, notes
from brain_git.formats.page import Page
from brain_git.formats.text import clean, one_line

_NUMBERED = re.compile(r"(?:^|/)(?:adr[-_ ]?\d+|(?!(?:19|20)\d\d\D)\d{3,5}[-_ ])[^/]*$", re.I)
_FOLDER = re.compile(r"(?:^|/)(?:adrs?|decisions?|decision-records)/", re.I)
_TEMPLATE = re.compile(r"(?:^|/)(?:\d+-|adr-)?template[^/]*$", re.I)
_UNDERLINED = re.compile(r"^ {0,3}([*_]*+\w.*+)\n {0,3}(-{2,}+|=++)[ \t]*+$", re.M)
_SECTION = (
    r"^ {{0,3}}#{{1,3}}[ \t]+(?:\d+\.? +)?[*_]*(?:{})[*_ \t:#]*$"
    r"(?s:(.*?))(?=^ {{0,3}}#{{1,3}}[ \t]|\Z)"
)
_STATUS_SECTION = re.compile(_SECTION.format("status"), re.I | re.M)
_DECISION_SECTION = re.compile(_SECTION.format("decision|decision outcome"), re.I | re.M)
_STATUS_LINE = re.compile(
    r"^[-*+|>#_ \t]*+(?:current |decision |adr )?status[*_]* *[:|][*_]*[ \t]*(\S[^|\n]*)",
    re.I | re.M,
)
_FIRST_SECTION = re.compile(r"\n## (?![*_]*(?:status|meta|adr\b|\d+\. status))", re.I)
_ROW = r"[^|\n]*+\|.*+"
_TABLE = re.compile(rf"^({_ROW})\n(?={_ROW})[ \t|:]*+-[ \t|:-]*+\n((?:{_ROW}\n?)++)", re.M)
_BADGE = re.compile(r"!\[[^\[\]\n]*+\]\([^()\s]{0,99}/badge/status-([a-z]++)[^()\s]*+\)", re.I)
_LEAD = r"(?:[\W\d_]|(?<=:)[a-z_]+:)*+"
"""What may come before a status: marks, a date, or an emoji such as `:warning:`."""
_SUPERSEDED = re.compile(
    _LEAD + r"(?:(?:super[sc]eded|(?:replaced|obsoleted)[*_]* by)(?![a-z])"
    r"(?![\W_]+(?:in part|partly|partially)\b)"
    r"|(?:accepted|approved|adopted|implemented|active)[\W\d_]+(?:(?:but|and|then|now|later) )*"
    r"(?:super[sc]eded|replaced|obsoleted)(?: by\b|[\W_]*$))",
    re.I,
)
"""The status that it had before may come first."""
_GIVEN_UP = re.compile(
    _LEAD + r"(?:rejected|declined|deprecated|withdrawn|obsolete|abandoned|retired|revoked"
    r"|reverted|archived|obsoleted|replaced(?=[\W\d_]*$| on | in \d))(?![a-z])",
    re.I,
)
_ACCEPTED = re.compile(_LEAD + r"(?:accepted|approved|adopted|implemented)", re.I)
_UNDECIDED = re.compile(
    _LEAD + r"(?:propos|draft|pending|open|wip|rfc|deferred|postponed|on.hold|(?:in|under).[dr])",
    re.I,
)
_SENTENCE = (
    r"^[-*+>_ \t]*+(?:(?:note|warning|update)[*_: ]++)?"
    r"(?:this (?:adr|decision|record|decision record|document) (?:{}))?"
)
"""The start of a line in which a record speaks of itself."""
_SUPERSEDED_LINE = re.compile(
    _SENTENCE.format("is |is now |was |has been ")
    + r"[*_]*((?:super[sc]eded|replaced|obsoleted)[ -]by)[*_: \t]++(.+)",
    re.I | re.M,
)
_SUPERSEDES_LINE = re.compile(
    rf"(?:{_SENTENCE.format('')}|(?<=\baccepted)[*_,;.( -]++(?:and )?)"
    r"[*_]*(?:super[sc]edes|replaces|obsoletes)[*_: \t]++(.+)",
    re.I | re.M,
)
_NAME = re.compile(
    r"[*_]*(\[\[[^\]\n]+\]\]|\[[^\]\n]+\]\([^)\n]+\)|adr[-_ #]*\d+"
    r"|\d{1,5}(?=[*_ ]*(?:$|,|\.(?!\d)|\)|and\b)))[*_]*(?:[, ]+(?:and |& )?)?",
    re.I,
)
"""One record in a list of them: a link, `ADR-7`, or a number that counts nothing."""
_IN_PART = re.compile(
    r"^(?:['’]s|for\b|on (?!\d))|\b(?:part|parts|partly|partial|partially|only|except|sections?)\b",
    re.I,
)
_TITLE_MARK = re.compile(
    r"(?:^[\W\d]*|(?=[\[(][^\])]*[\])]$))[\[(](super[sc]eded[^\])]*|deprecated|rejected)[\])]", re.I
)
_BY = re.compile(r"\b(?:super[sc]eded|replaced|obsoleted|deprecated)[*_]*[ -]by\b:?\s*(.+)", re.I)
_IDS = re.compile(r"[\w./-]+(?:, *[\w./-]+)*")
_NOTHING = re.compile(r"\W*+(?:null|none|n/?a|no|false|tbd)?\W*+", re.I)
_STRUCK = re.compile(r"~~.*?~~")
_UNTICKED = re.compile(r"[-*+ \t]*\[ \]")
_TICK = re.compile(r"^\[[xX]\] +")
_LABELS = {
    "status",
    "date",
    "author",
    "authors",
    "deciders",
    "owner",
    "supersedes",
    "superseded by",
}
"""Two of these side by side head columns. Any other pair of cells is a label and its value."""
_WIDTH = 200


class Standing(NamedTuple):
    """Whether a page still holds."""

    status: str
    """In lower case, as the page words it."""
    retired: bool = False
    """It is archived, superseded, or a decision that was rejected or deprecated."""
    successor: str = ""
    """What replaced it, as the page names that: a link, or words such as `ADR-0002`."""
    supersedes: tuple[str, ...] = ()
    """The records that it replaces, named in the same ways. A proposal replaces none yet."""


def is_record(path: str, page: Page) -> bool:
    """Whether a file is a decision record, by its name or folder and by its sections."""
    if _TEMPLATE.search(path):
        return False
    text = _with_hashes(page.text[page.header.body_start :])
    signs = (
        _NUMBERED.search(path) or _FOLDER.search(path),
        _field(page, "status") or _status_lines(text),
        _DECISION_SECTION.search(text),
    )
    return sum(map(bool, signs)) >= 2


def standing(page: Page, *, is_record: bool, is_belief: bool) -> Standing:
    """Read what a page says of its own status, and of the records that it replaces.

    A `rejected` note may be about a job or a paper, so only a belief is retired by that word.
    """
    text = _with_hashes(notes.visible(page)) if is_record else ""
    statuses = _statuses(page, text, is_record=is_record)
    successor = _successor(page, text)
    endings = [line for line in statuses if _SUPERSEDED.match(line)]
    if successor and not endings:
        endings = [f"superseded by {successor}"]
    if is_record or is_belief:
        endings += filter(_GIVEN_UP.match, statuses)

    deciding = [*endings, *statuses, "active"][0]
    status = one_line(listing.unlinked(deciding).strip("*_. "), _WIDTH).lower()
    if page.status == "archived" or not status:
        status = page.status
    named = _BY.search(deciding)
    if endings and named:
        successor = named[1].strip("*_. ")

    is_retired = bool(endings) or status == "archived"
    is_proposal = _UNDECIDED.match(deciding) and not any(map(_ACCEPTED.match, statuses))
    if is_proposal and not is_retired:
        return Standing(status)
    return Standing(status, is_retired, successor, _predecessors(page, text))


def _statuses(page: Page, text: str, *, is_record: bool) -> list[str]:
    """Each status that a page gives itself: first the header's, then those in a record's text."""
    if not page.get("status"):
        in_header = _field(page, "status")
    elif page.status == "active":
        in_header = []
    else:
        in_header = [page.get("status")]
    in_text = _status_lines(text)
    if is_record:
        title = one_line(page.title or notes.first_heading(page), _WIDTH)
        in_text += _TITLE_MARK.findall(title)
    if in_header:  # The header decides, unless it was forgotten when the record was superseded.
        in_text = [line for line in in_text if _SUPERSEDED.match(line)]
    return in_header + in_text


def _field(page: Page, *names: str) -> list[str]:
    """The values of these header fields, in any letter case and with any mark between words."""
    values = []
    for key, value in page.header.fields.items():
        if re.sub(r"[-_ ]", "", key.lower()) in names:
            values += [value] if isinstance(value, str) else page.get_list(key)
    return [one_line(value, _WIDTH * 10) for value in values if not _NOTHING.fullmatch(value)]


def _successor(page: Page, text: str) -> str:
    """What a header field, a table or a line of its own names as the page's replacement."""
    names = _field(page, "supersededby", "supercededby")
    said = _cells(text, "superseded by", "replaced by")
    said += [line[2] for line in _SUPERSEDED_LINE.finditer(text)]
    if text:
        said += _field(page, "replacedby")
    for words in said:
        names += _names(words)
    return names[0] if names else ""


def _predecessors(page: Page, text: str) -> tuple[str, ...]:
    """What a header field, a table or a line of its own says that the page replaces."""
    names: list[str] = []
    for value in _field(page, "supersedes", "supercedes"):
        is_ids = _IDS.fullmatch(value)
        names += re.split(r", *", value) if is_ids else _names(value)
    said = _cells(text, "supersedes", "replaces") + _SUPERSEDES_LINE.findall(text)
    if text:
        said += _field(page, "replaces") + _SUPERSEDES_LINE.findall(page.get("status"))
    for words in said:
        names += _names(words)
    return tuple(dict.fromkeys(names))


def _names(words: str) -> list[str]:
    """The records that these words begin with. Empty if what follows limits it to a part."""
    names = []
    rest = words.strip()
    name = _NAME.match(rest)
    while name:
        names.append(name[1])
        rest = rest[name.end() :]
        name = _NAME.match(rest)
    if _IN_PART.search(rest):
        return []
    return names


def _cells(text: str, *labels: str) -> list[str]:
    """The table cells beside one of these labels, or last in the column that it heads.

    A table of several rows is the record's history only if it begins with a date or a status.
    """
    values = []
    for table in _TABLE.finditer(_opening(text)):
        head, *body = map(_row, [table[1], *table[2].splitlines()])
        keys = list(map(_label, head))
        if len(keys) == 2 and not _LABELS.issuperset(keys):
            pairs = [(row[0], row[-1]) for row in (head, *body)]
        elif not body[1:] or keys[0] in ("date", "status"):
            pairs = list(zip(head, body[-1], strict=False))
        else:
            continue
        values += [value for label, value in pairs if _label(label) in labels]
    return values


def _opening(text: str) -> str:
    """The text before the first section that is not about the record itself."""
    return _FIRST_SECTION.split(text, maxsplit=1)[0]


def _label(cell: str) -> str:
    """A table cell as a label: in lower case, without emphasis or a colon."""
    return cell.strip("*_: ").lower()


def _row(line: str) -> list[str]:
    """The cells of one line of a table."""
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _with_hashes(text: str) -> str:
    """Respell underlined headings with `#`. Among `##` headings, a bare `---` stays a rule."""
    has_hashes = "\n## " in text

    def heading(found: re.Match[str]) -> str:
        words, line = found[1].rstrip(), found[2]
        if line == "---" and has_hashes:
            return found[0]
        return f"# {words}" if line[0] == "=" else f"## {words}"

    return _UNDERLINED.sub(heading, clean(text).replace("\N{NO-BREAK SPACE}", " "))


def _status_lines(text: str) -> list[str]:
    """The statuses in a record's text: in a section, a table, a `Status:` line or a badge."""
    section = _STATUS_SECTION.search(text)
    if section:
        lines = _cells(section[1], "status") or section[1].splitlines()
    else:
        opening = _opening(text)
        untabled = _TABLE.sub("", opening)
        lines = _cells(opening, "status") + _STATUS_LINE.findall(untabled)[:1]
        lines = lines or _BADGE.findall(opening)
    states = []
    for line in lines:
        state = _STRUCK.sub("", _BADGE.sub(r"\1", line)).strip(" \t\r*+->")
        if state and not _UNTICKED.match(line):
            states.append(_TICK.sub("", state))
    return states


def decision(page: Page) -> str:
    """The first paragraph of what a record decides, with the list that it may lead into."""
    if not (section := _DECISION_SECTION.search(_with_hashes(notes.visible(page)))):
        return ""
    first, *rest = re.split(r"\n\s*\n", section[1].strip())
    if rest and not first.rstrip().endswith((".", "!", "?", "。")):
        first += "\n" + rest[0]
    return one_line(listing.unlinked(re.sub(r"(?m)^\s*[-*+] ", "", first)), _WIDTH)
