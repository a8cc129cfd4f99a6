"""The parser, with all our rules."""

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from brain_git.site.syntax import callouts, html, lenient, marks, maths


def new_parser() -> MarkdownIt:
    """A CommonMark parser with tables, footnotes and the rules of this folder."""
    options = {"linkify": True, "xhtmlOut": False, "maxNesting": 50}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough", "linkify"])
    parser.use(footnote_plugin)
    # Only an address with its scheme is a link. This rule would make one of `README.md`.
    parser.core.ruler.disable("linkify")
    for rules in (callouts, html, lenient, marks, maths):
        rules.install(parser)
    return parser
