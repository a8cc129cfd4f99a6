"""The HTML that a page may have. Nothing in it runs, or loads from another host."""

import re
from functools import lru_cache
from html.parser import HTMLParser

import nh3
from markupsafe import Markup

_PROSE = """a abbr b bdi big blockquote br caption center cite code col colgroup dd del details dfn
    div dl dt em figcaption figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark nobr ol p picture
    pre progress q rp rt ruby s samp section small span strike strong sub summary sup table tbody td
    tfoot th thead tr tt u ul var wbr"""
_MATHS = """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts
    mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = """align alt checked color colspan dir disabled height href lang max open rowspan src
    start style title value width accent accentunder depth display displaystyle form largeop
    linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel
    stretchy symmetric voffset"""
_BLOCKS = """address article aside body dialog fieldset footer form header hgroup html legend main
    marquee menu nav noscript option optgroup"""
_SPANS = """acronym area bdo button canvas data datalist head input label link map meta meter object
    output param select svg textarea time title track"""
_STYLES = """background-color color font-size font-style font-weight justify-items margin-left
    padding-bottom padding-left padding-right padding-top text-align text-decoration width"""
_OWN = "aria-label class data-search data-state data-tone id loading rel tabindex"

ATTRIBUTES = frozenset(_ATTRIBUTES.split())
"""Those that a writer may set. `class` and `id` are the site's own."""
PLAYERS = frozenset({"audio", "embed", "iframe", "source", "video"})
TAGS = frozenset(_PROSE.split()) | PLAYERS
"""The elements that a page may have."""
BLOCKS = frozenset(_BLOCKS.split())
WORDS_ONLY = BLOCKS | frozenset(_SPANS.split())
"""HTML's other elements, of which a page shows only the words."""
_ATTRIBUTE = r"""[a-zA-Z_:@][\w:.-]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>`]++))?+"""
TAG = re.compile(
    rf"<[a-zA-Z][a-zA-Z0-9-]*+(?:[\s;,]*+{_ATTRIBUTE})*+[\s;]*+/?>|</[a-zA-Z][\w-]*+\s*+>"
)
"""As a browser does, it forgives a missing space or a stray `;` between attributes."""

_PICTURE = ("../pictures/", "data:image/")


class HtmlTag(HTMLParser):
    """One opening or closing tag."""

    def __init__(self, spelled: str) -> None:
        super().__init__()
        self.name = ""
        self.closes = spelled.startswith("</")
        self.attributes: dict[str, str] = {}
        self.feed(spelled)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.name = tag
        self.attributes = {key: value or "" for key, value in attrs}

    def handle_endtag(self, tag: str) -> None:
        self.name = tag


def clean(html: str, home: str = "") -> Markup:
    """Close what was left open, and drop all that is not allowed.

    `home` is the page that embedded text comes from. Its anchors stay there.
    """
    return Markup(_cleaner(home).clean(html))


@lru_cache(maxsize=16)
def _cleaner(home: str) -> nh3.Cleaner:
    """The cleaner for text that is embedded from `home`, or with none for a page's own."""

    def attribute(_tag: str, name: str, value: str) -> str | None:
        """The value that an attribute gets, or None to drop it."""
        if name == "src" and not value.startswith(_PICTURE):
            return None
        if name == "href" and value.startswith("data:"):
            return None
        if name == "href" and value.startswith("#"):
            return home + value
        if name == "id" and home:
            return None
        return value

    return nh3.Cleaner(
        tags={*TAGS - PLAYERS, *_MATHS.split(), "button", "input"},
        attributes={"*": {*ATTRIBUTES, *_OWN.split()}, "input": {"type"}},
        attribute_filter=attribute,
        filter_style_properties=set(_STYLES.split()),
        link_rel=None,
        url_schemes={"data", "http", "https", "mailto"},
    )
