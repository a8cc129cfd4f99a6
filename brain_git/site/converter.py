"""The program that turns TeX into MathML and Mermaid into SVG, one line of JSON for each.

It is a process of its own because its libraries are native code. One short formula can overflow
their stack or fill the memory, and one short diagram can keep them busy for minutes.
"""

import faulthandler
import json
import re
import sys

from math_core import LatexError, LatexToMathML

_LONGEST_TEX, _LONGEST_MATHML = 4_000, 200_000
_MEMORY = 1_000_000_000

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
    if len(tex) > _LONGEST_TEX:
        return None
    for spelling, known in _RESPELLED.items():
        tex = re.sub(spelling, known, tex)
    tex = _UNITS.sub(_with_thin_spaces, tex)
    tex = _TEXT.sub(_with_maths_outside, tex)
    try:
        mathml = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError:
        return None
    return mathml if len(mathml) <= _LONGEST_MATHML else None


def diagram(source: str) -> str | None:
    """Mermaid as SVG, or None if it cannot be read. It needs the `diagrams` extra."""
    import merman  # type: ignore[import-untyped]

    try:
        svg = merman.Merman().render_svg(source, _MERMAID)
    except merman.MermanError:
        return None
    # A picture needs a width of its own, or it is stretched across the page.
    width = re.search(r"max-width: ?([\d.]+)px", svg.partition(">")[0])
    if width:
        svg = svg.replace('width="100%"', f'width="{width[1]}"', 1)
    # A mind map's labels are HTML even so, and a wider font would be clipped.
    return str(svg.replace("<foreignObject ", '<foreignObject overflow="visible" '))


def _with_thin_spaces(units: re.Match[str]) -> str:
    """Units with each plain space spelled out, since the converter would drop it."""
    return _GAP.sub(lambda gap: gap[1] or r"\,", units[0])


def _with_maths_outside(text: re.Match[str]) -> str:
    """A text command, closed before each `$x$` in it and reopened after. The converter needs it."""
    command = text[1]
    return re.sub(r"\$([^$]+)\$", lambda maths: "}{" + maths[1] + "}" + command, text[0])


def _limit_memory() -> None:
    """Cap this process's memory and turn core dumps off, where the system allows it."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        limit, _ = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= limit < _MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))


def main() -> None:
    """Answer each request on standard input with a drawing, or with null."""
    _limit_memory()
    for line in sys.stdin:
        kind, source, seconds = json.loads(line)
        # Unlike a timer in Python, this ends the process while native code is running.
        faulthandler.dump_traceback_later(seconds, exit=True)
        drawn = diagram(source) if kind == "diagram" else formula(source, display=kind == "display")
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(drawn), flush=True)


if __name__ == "__main__":
    main()
