"""Formulas and diagrams. They are drawn as the site is built, so a reader runs no script."""

import re
from base64 import b64encode
from functools import cache

from math_core import LatexError, LatexToMathML

LONGEST_FORMULA = 4_000
"""The converter recurses, and a formula nested deeply enough would overflow the stack."""

_MACROS = {
    "ce": r"\mathrm{#1}",
    "pu": r"\mathrm{#1}",
    "cancelto": r"\cancel{#2}^{#1}",
    "cases": r"\begin{cases}#1\end{cases}",
    "displaylines": r"\begin{gathered}#1\end{gathered}",
    "enclose": r"\boxed{#2}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
}
"""The nearest that the converter has to what Obsidian's MathJax adds."""
_RESPELLED = {
    r"\\require\{\w+\}": "",
    r"(\\(?:begin|end)\{(?:align|equation|gather|multline))\}": r"\1*}",
    r"(\\(?:begin|end))\{align(?:ed|at|edat)\*?\}(?:\{\d+\}|\[[tcb]\])?": r"\1{aligned}",
    r"\\left<": r"\\left\\langle ",
    r"\\right>": r"\\right\\rangle ",
}
_UNITS = re.compile(r"\\(?:ce|pu)\{(?:[^{}]|\{[^{}]*+\})*+\}")
_GAP = re.compile(r"(\\[a-zA-Z]+ |\\ )| ")
_TEXT = re.compile(r"(\\text(?:bf|it|rm)?\{)(?:[^{}$]++|\$[^$]++\$)++\}")
_MERMAID = '{"site_config": {"htmlLabels": false}}'
"""A browser would wrap HTML labels anew, and they would spill from their boxes."""
_CONVERTER = LatexToMathML(macros=_MACROS, allow_unreliable_rendering=True, fancy_error=False)


def formula(tex: str, *, display: bool) -> str | None:
    """TeX as MathML, or None if it cannot be read. As in Obsidian, no equation is numbered."""
    if len(tex) > LONGEST_FORMULA:
        return None
    for spelling, known in _RESPELLED.items():
        tex = re.sub(spelling, known, tex)
    # The converter drops the spaces between units, and reads no `$x$` inside `\text`.
    tex = _UNITS.sub(lambda units: _GAP.sub(lambda gap: gap[1] or r"\,", units[0]), tex)
    tex = _TEXT.sub(lambda text: re.sub(r"\$([^$]+)\$", rf"}}{{\1}}\{text[1]}", text[0]), tex)
    try:
        return _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError:
        return None


@cache
def diagram(source: str) -> str | None:
    """A Mermaid diagram's address, or None if it cannot be read.

    Raises ImportError without the `diagrams` extra.
    """
    import merman  # type: ignore[import-untyped]

    try:
        svg = merman.Merman().render_svg(source, _MERMAID)
    except merman.MermanError:
        return None
    # A picture needs a width of its own, or it is stretched across the page.
    if width := re.search(r"max-width: ?([\d.]+)px", svg.partition(">")[0]):
        svg = svg.replace('width="100%"', f'width="{width[1]}"', 1)
    # A mind map's labels are HTML even so, and a wider font would be clipped.
    return drawing(svg.replace("<foreignObject ", '<foreignObject overflow="visible" ').encode())


def drawing(svg: bytes) -> str:
    """An address that holds an SVG. As a file, it could be opened as a page and run its scripts."""
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
