"""How many pages of a built site show raw markup outside code, by kind.

    python -m benchmarks.markup SITE [--show N]

SITE is what `git brain view --out SITE` wrote. A writer may mean the signs that it finds, and
Obsidian shows a slip such as an unpaired `**` too, so the share is an upper bound for these kinds.
"""

import argparse
import re
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path

ELEMENTS = """a abbr article aside audio b blockquote body br button canvas center circle code dd
    details div dl dt em embed figure font footer form g h[1-6] head header hr html i iframe img
    input kbd label li link main mark math meta nav object ol option p path pre rect script section
    select small source span strong style sub summary sup svg table tbody td textarea th thead tr u
    ul video"""
KINDS = {
    "html": rf"</(?:{'|'.join(ELEMENTS.split())})>|<[a-z][\w-]* +[\w:-]+=[\"']|<(?:br|hr) ?/?>",
    "comment": r"%%|<!--",
    "block id": r"(?m)(?:^| )\^[A-Za-z0-9-]{4,}$",
    "wiki link": r"\[\[[^\[\]\n]*[^\W\d][^\[\]\n]*\]\]",
    "link": r"\[[^\[\]\n]*\]\([^()\n]*[./#][^()\n]*\)",
    "emphasis": r"\*\*[^*\n]+\*\*|~~[^~\n]+~~|(?<![\w=])==[^=\s][^=\n]*==",
    "callout": r"\[![\w-]+\]",
    "checkbox": r"(?m)^(?:- )?\[[ xX/>-]\] ",
    "heading": r"(?m)^#{2,6} \S",
    "table": r"\| *:?-{3,}:? *\|",
    "fence": r"```",
    "formula": r"\$\$[^$]*[\\^_=][^$]*\$\$|\$[^$\n]*\\[a-zA-Z]{2}[^$\n]*\$",
    "footnote": r"\[\^\w+\]",
}
LITERAL = ("code", "pre", "math", "kbd", "samp")
INLINE = ("a", "b", "button", "em", "font", "i", "mark", "s", "span", "strong", "sub", "sup", "u")


class Prose(HTMLParser):
    """The text that a page shows of its note, with a dot in place of each piece of code."""

    def __init__(self, html):
        super().__init__()
        self.pieces = []
        self.divs = 0
        self.literals = 0
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if tag == "div" and (self.divs or "prose" in (dict(attrs).get("class") or "").split()):
            self.divs += 1
        if not self.divs:
            return
        if tag in LITERAL:
            self.literals += 1
            self.pieces.append("·")
        elif tag not in INLINE and not self.literals:
            self.pieces.append("\n")

    def handle_endtag(self, tag):
        if not self.divs:
            return
        if tag == "div":
            self.divs -= 1
        if tag in LITERAL:
            self.literals -= 1
        elif tag not in INLINE and not self.literals:
            self.pieces.append("\n")

    def handle_data(self, data):
        if self.divs and not self.literals:
            self.pieces.append(data)


def leaks(html):
    """The first piece of raw markup of each kind that a page shows, with the text around it."""
    text = "".join(Prose(html).pieces)
    found = {}
    for kind, pattern in KINDS.items():
        match = re.search(pattern, text)
        if match:
            found[kind] = text[max(match.start() - 25, 0) : match.end() + 25][:150]
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("site", type=Path)
    parser.add_argument("--show", type=int, default=3, help="examples of each kind")
    arguments = parser.parse_args()
    pages = sorted(arguments.site.glob("pages/*.html"))
    if not pages:
        parser.error(f"{arguments.site} has no pages")
    by_kind = defaultdict(list)
    leaking = 0
    for page in pages:
        found = leaks(page.read_text(encoding="utf-8"))
        leaking += bool(found)
        for kind, text in found.items():
            by_kind[kind].append(f"{page.stem}: {text!r}")
    print(f"{leaking} of {len(pages)} pages show raw markup ({leaking / len(pages):.1%})")
    for kind, examples in by_kind.items():
        print(f"{kind}: {len(examples)}", *examples[: arguments.show], sep="\n    ")


if __name__ == "__main__":
    main()
