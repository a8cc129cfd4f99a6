"""A writer's own HTML tags, as the site shows them."""

from markupsafe import escape

from brain_git.site import outline, safe_html
from brain_git.site.markdown.addresses import Targets, link_tag, media_html

_BOXES = {
    " ": 'aria-label="To do"',
    "x": 'aria-label="Done" checked',
    "/": 'aria-label="In progress" class="begun"',
    "-": 'aria-label="Cancelled" class="cancelled"',
}


def tag_html(spelled: str, targets: Targets, in_link: bool = False) -> str:
    """A writer's own tag, with its addresses resolved like Markdown's. A player becomes a link."""
    tag = safe_html.HtmlTag(spelled)
    name = "h2" if tag.name == "h1" else tag.name
    attributes = tag.attributes
    if name not in safe_html.TAGS:
        return _stand_in(tag)
    if name == "img":
        words = f"{attributes.get('alt', '')}|{attributes.get('width', '')}"
        return media_html(attributes.get("src", ""), words, targets, in_link)
    if name in safe_html.PLAYERS:
        if "src" not in attributes:
            return ""
        return media_html(attributes["src"], attributes.get("title", ""), targets, in_link, "Media")
    if tag.closes:
        return "</table></div>" if name == "table" else f"</{name}>"
    if name == "a" and "href" in attributes:
        return link_tag(attributes["href"], targets)
    opening = f"<{name}{_allowed_attributes(attributes)}>"
    if name == "table":
        return f'<div class="scroll" tabindex="0">{opening}'
    return opening


def in_preformatted(spelled: str, targets: Targets) -> str:
    """The HTML of a tag in a `<pre>`, where one that a page may not have is an example."""
    if safe_html.HtmlTag(spelled).name not in safe_html.TAGS:
        return str(escape(spelled))
    return tag_html(spelled, targets)


def _stand_in(tag: safe_html.HtmlTag) -> str:
    """What takes the place of a tag that a page may not have. Only its words are shown."""
    if tag.name in safe_html.BLOCKS:
        return "</div>" if tag.closes else "<div>"
    if tag.name == "input" and tag.attributes.get("type") == "checkbox":
        return checkbox("x" if "checked" in tag.attributes else " ")
    if tag.closes and tag.name in ("button", "label"):
        return " "
    return ""


def _allowed_attributes(attributes: dict[str, str]) -> str:
    """The attributes that a writer may set, as HTML. An `id` or a `name` becomes an anchor."""
    kept = {key: value for key, value in attributes.items() if key in safe_html.ATTRIBUTES}
    name = attributes.get("id") or attributes.get("name")
    if name:
        kept["id"] = outline.anchor(name)
    return "".join(f' {key}="{escape(value)}"' for key, value in kept.items())


def checkbox(mark: str) -> str:
    """The HTML of a checkbox. Only an `x` ticks it."""
    state = _BOXES.get(mark.lower(), f'aria-label="Marked {escape(mark)}" title="[{escape(mark)}]"')
    return f'<input type="checkbox" disabled {state}>'
