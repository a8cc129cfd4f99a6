"""Decision records, as adr-tools and MADR write them."""

import re
from typing import NamedTuple

from brain_git.formats import listing, notes
from brain_git.formats.categories import RETIRED
from brain_git.formats.page import Page
from brain_git.formats.text import clean, one_line

_NUMBERED = r"(?i)(?:^|/)(?:adr[-_ ]?\d+|(?!(?:19|20)\d\d\D)\d{3,5}[-_ ])[^/]*$"
_FOLDER = r"(?i)(?:^|/)(?:adrs?|decisions?|decision-records)/"
_TEMPLATE = r"(?i)(?:^|/)(?:\d+-|adr-)?template[^/]*$"
_UNDERLINED = r"(?m)^ {0,3}([*_]*+\w.*+)\n {0,3}(-{2,}+|=++)[ \t]*+$"
_SECTION = (
    r"^ {{0,3}}#{{1,3}}[ \t]+(?:\d+\.? +)?[*_]*(?:{})[*_ \t:#]*$"
    r"(?s:(.*?))(?=^ {{0,3}}#{{1,3}}[ \t]|\Z)"
)
_STATUS_SECTION = r"(?im)" + _SECTION.format("status")
_DECISION_SECTION = r"(?im)" + _SECTION.format("decision|decision outcome")
_STATUS_LINE = (
    r"(?im)^[-*+|>#_ \t]*+(?:current |decision |adr )?status[*_]* *[:|][*_]*[ \t]*(\S[^|\n]*)"
)
_FACT_LINE = r"(?im)^[-*+_ \t]*+(?:date|status|deciders|authors?)[*_]*:.*"
_FIRST_SECTION = r"(?i)\n## (?![*_]*(?:status|meta|adr\b|\d+\. status))"
_ROW = r"[^|\n]*+\|.*+"
_TABLE = rf"(?m)^({_ROW})\n(?={_ROW})[ \t|:]*+-[ \t|:-]*+\n((?:{_ROW}\n?)++)"
_BADGE = r"(?i)!\[[^\[\]\n]*+\]\([^()\s]{0,99}/badge/status-([a-z]++)[^()\s]*+\)"
_LEAD = r"(?:[\W\d_]|(?<=:)[a-z_]+:)*+"
"""What may come before a status: marks, a date, or an emoji such as `:warning:`."""
_BY_WHEN = r"(?: (?:in|on) [\w ,./-]{4,20}?)?[ -]by\b"
"""The `by` before a successor, perhaps after a date."""
_SUPERSEDED = (
    r"(?i)" + _LEAD + r"(?:(?:super[sc]eded|(?:replaced|obsoleted)[*_]* by)(?![a-z])"
    r"(?![\W_]+(?:in part|partly|partially)\b)"
    r"|(?:accepted|approved|adopted|implemented|active)[\W\d_]+(?:(?:but|and|then|now|later) )*"
    r"(?:super[sc]eded|replaced|obsoleted)(?: by\b|[\W_]*$)"
    r"|(?:accepted|approved|adopted|implemented|active|amended|no longer)\b"
    r"(?!.*\b(?:part|parts|partly|partially|sections?)\b).{0,80}?"
    r"(?:[,;.(—–-] ?|\b(?:and|but|then|now|later) )[*_]*(?:super[sc]eded|replaced|obsoleted)[*_]*"
    + _BY_WHEN
    + r"[:*_ ]+(?:\[|adr[-_ #]*\d|\d))"
)
"""The status that it had before may come first."""
_GIVEN_UP = (
    r"(?i)"
    + _LEAD
    + r"(?:rejected|declined|deprecated|withdrawn|obsolete|abandoned|retired|revoked"
    r"|reverted|archived|obsoleted|replaced(?=[\W\d_]*$| on | in \d))(?![a-z])"
)
_ACCEPTED = r"(?i)" + _LEAD + r"(?:accepted|approved|adopted|implemented)"
_UNDECIDED = (
    r"(?i)"
    + _LEAD
    + r"(?:propos|draft|pending|open|wip|rfc|deferred|postponed|on.hold|(?:in|under).[dr])"
)
_SENTENCE = (
    r"^[-*+>_ \t]*+(?:(?:note|warning|update)[*_: ]++)?"
    r"(?:this (?:adr|decision|record|decision record|document) (?:{}))?"
)
"""The start of a line in which a record speaks of itself."""
_SUPERSEDED_LINE = (
    r"(?im)"
    + _SENTENCE.format("is |is now |was |has been ")
    + r"[*_]*((?:super[sc]eded|replaced|obsoleted)[ -]by)[*_: \t]++(.+)"
)
_SUPERSEDES_LINE = (
    rf"(?im)(?:{_SENTENCE.format('')}|(?<=\baccepted)[*_,;.( -]++(?:and )?)"
    r"[*_]*(?:super[sc]edes|replaces|obsoletes)[*_: \t]++(.+)"
)
_NAME = (
    r"(?i)[*_]*(\[\[[^\]\n]+\]\]|\[[^\]\n]+\]\([^)\n]+\)|adr[-_ #]*\d+"
    r"|\d{1,5}(?=[*_ ]*(?:$|,|\.(?!\d)|\)|and\b)))[*_]*(?:[, ]+(?:and |& )?)?"
)
"""One record in a list of them: a link, `ADR-7`, or a number that counts nothing."""
_IN_PART = (
    r"(?i)^(?:['’]s|for\b|on (?!\d))"
    r"|\b(?:part|parts|partly|partial|partially|only|except|sections?)\b"
)
_REASON = r"(?i)\b(?:because|since|due to|which|whose|for [\w -]{0,40}reasons?)\b.*"
"""Why a record is replaced. Words such as "only" set no limit there."""
_TITLE_MARK = (
    r"(?i)(?:^[\W\d]*|(?=[\[(][^\])]*[\])]$))[\[(](super[sc]eded[^\])]*|deprecated|rejected)[\])]"
)
_BY = rf"(?i)\b(?:super[sc]eded|replaced|obsoleted|deprecated)[*_]*{_BY_WHEN}:?\s*(.+)"
_IDS = r"[\w./-]+(?:, *[\w./-]+)*"
_NOTHING = r"(?i)\W*+(?:null|none|n/?a|no|false|tbd)?\W*+"
_STRUCK = r"~~.*?~~"
_UNTICKED = r"[-*+ \t]*\[ \]"
_TICK = r"^\[[xX]\] +"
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


class PageStanding(NamedTuple):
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
    if re.search(_TEMPLATE, path):
        return False
    text = _with_hashes(page.text[page.header.body_start :])
    signs = (
        re.search(_NUMBERED, path) or re.search(_FOLDER, path),
        _field(page, "status") or _status_lines(text),
        re.search(_DECISION_SECTION, text),
    )
    return sum(map(bool, signs)) >= 2


def is_numbered_record(path: str, page: Page) -> bool:
    """Whether a file is a decision record with a number in its name."""
    return bool(re.search(_NUMBERED, path)) and is_record(path, page)


def standing(page: Page, *, is_record: bool, is_belief: bool) -> PageStanding:
    """Read what a page says of its own status, and of the records that it replaces.

    A `rejected` note may be about a job or a paper, so only a belief is retired by that word.
    """
    keys = " ".join(page.header.fields)
    if not is_record and page.status == "active" and "super" not in keys and page.get("status"):
        return PageStanding("active")  # Nearly every page ends here, with no pattern compiled.
    text = _with_hashes(notes.visible(page)) if is_record else ""
    statuses = _statuses(page, text, is_record=is_record)
    successor = _successor(page, text)
    endings = [line for line in statuses if re.match(_SUPERSEDED, line)]
    if successor and not endings:
        endings = [f"superseded by {successor}"]
    if is_record or is_belief:
        endings += [line for line in statuses if re.match(_GIVEN_UP, line)]

    deciding = [*endings, *statuses, "active"][0]
    status = one_line(listing.unlinked(deciding).strip("*_. "), _WIDTH).lower()
    if page.status in RETIRED or not status:
        status = page.status
    named = re.search(_BY, deciding)
    if endings and named:
        successor = named[1].strip("*_. ")

    is_retired = bool(endings) or status in RETIRED
    is_accepted = any(re.match(_ACCEPTED, line) for line in statuses)
    is_proposal = re.match(_UNDECIDED, deciding) and not is_accepted
    if is_proposal and not is_retired:
        return PageStanding(status)
    return PageStanding(status, is_retired, successor, _predecessors(page, text))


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
        in_text += re.findall(_TITLE_MARK, title)
    if in_header:  # The header decides, unless it was forgotten when the record was superseded.
        in_text = [line for line in in_text if re.match(_SUPERSEDED, line)]
    return in_header + in_text


def _field(page: Page, *names: str) -> list[str]:
    """The values of these header fields, in any letter case and with any mark between words."""
    values = []
    for key, value in page.header.fields.items():
        if re.sub(r"[-_ ]", "", key.lower()) in names:
            values += [value] if isinstance(value, str) else page.get_list(key)
    return [one_line(value, _WIDTH * 10) for value in values if not re.fullmatch(_NOTHING, value)]


def _successor(page: Page, text: str) -> str:
    """What a header field, a table or a line of its own names as the page's replacement."""
    names = _field(page, "supersededby", "supercededby")
    said = _cells(text, "superseded by", "replaced by")
    said += [line[2] for line in re.finditer(_SUPERSEDED_LINE, text)]
    if text:
        said += _field(page, "replacedby")
    for words in said:
        names += _names(words)
    return names[0] if names else ""


def _predecessors(page: Page, text: str) -> tuple[str, ...]:
    """What a header field, a table or a line of its own says that the page replaces."""
    names: list[str] = []
    for value in _field(page, "supersedes", "supercedes"):
        is_ids = re.fullmatch(_IDS, value)
        names += re.split(r", *", value) if is_ids else _names(value)
    said = _cells(text, "supersedes", "replaces") + re.findall(_SUPERSEDES_LINE, text)
    if text:
        said += _field(page, "replaces") + re.findall(_SUPERSEDES_LINE, page.get("status"))
    for words in said:
        names += _names(words)
    return tuple(dict.fromkeys(names))


def _names(words: str) -> list[str]:
    """The records that these words begin with. Empty if what follows limits it to a part."""
    names = []
    rest = words.strip()
    name = re.match(_NAME, rest)
    while name:
        names.append(name[1])
        rest = rest[name.end() :]
        name = re.match(_NAME, rest)
    if re.search(_IN_PART, re.sub(_REASON, "", rest)):
        return []
    return names


def _cells(text: str, *labels: str) -> list[str]:
    """The table cells beside one of these labels, or last in the column that it heads.

    A table of several rows is the record's history only if it begins with a date or a status.
    """
    values = []
    for table in re.finditer(_TABLE, _opening(text)):
        head, *body = map(_row, [table[1], *table[2].splitlines()])
        keys = list(map(_label, head))
        if len(keys) == 2 and not _LABELS.issuperset(keys):
            pairs = [(row[0], row[-1]) for row in (head, *body)]
        elif len(body) < 2 or keys[0] in ("date", "status"):
            pairs = list(zip(head, body[-1], strict=False))
        else:
            continue
        values += [value for label, value in pairs if _label(label) in labels]
    return values


def _opening(text: str) -> str:
    """The text before the first section that is not about the record itself."""
    return re.split(_FIRST_SECTION, text, maxsplit=1)[0]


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
        words = found[1].rstrip()
        line = found[2]
        if line == "---" and has_hashes:
            return found[0]
        return f"# {words}" if line[0] == "=" else f"## {words}"

    return re.sub(_UNDERLINED, heading, clean(text).replace("\N{NO-BREAK SPACE}", " "))


def _status_lines(text: str) -> list[str]:
    """The statuses in a record's text: in a section, a table, a `Status:` line or a badge."""
    section = re.search(_STATUS_SECTION, text)
    if section:
        lines = _cells(section[1], "status") or section[1].splitlines()
    else:
        opening = _opening(text)
        untabled = re.sub(_TABLE, "", opening)
        lines = _cells(opening, "status") + re.findall(_STATUS_LINE, untabled)[:1]
        lines = lines or re.findall(_BADGE, opening)
    states = []
    for line in lines:
        state = re.sub(_STRUCK, "", re.sub(_BADGE, r"\1", line)).strip(" \t\r*+->")
        if state and not re.match(_UNTICKED, line):
            states.append(re.sub(_TICK, "", state))
    return states


def gist(page: Page) -> str:
    """One line on a record: what it decides, or else its first sentence after date and status."""
    decided = decision(page)
    if decided:
        return decided
    text = re.sub(_STATUS_SECTION, "", _with_hashes(notes.visible(page)))
    return listing.summary(re.sub(_FACT_LINE, "", text))


def decision(page: Page) -> str:
    """The first paragraph of what a record decides, with the list that it may lead into."""
    section = re.search(_DECISION_SECTION, _with_hashes(notes.visible(page)))
    if not section:
        return ""
    first, *rest = re.split(r"\n\s*\n", section[1].strip())
    if rest and not first.rstrip().endswith((".", "!", "?", "。")):
        first += "\n" + rest[0]
    return one_line(listing.unlinked(re.sub(r"(?m)^\s*[-*+] ", "", first)), _WIDTH)
