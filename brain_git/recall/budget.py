"""Sharing a budget of characters among texts, so that no long one crowds out the rest."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_GAP = "\n\n"
_CUT = " […]"
_FENCE = "\n```"
_WORTH_SHOWING = 80
_LAST_HEADINGS = re.compile(r"(?:^#### .*\s*)+\Z", re.M)
_SENTENCES = re.compile(r".*(?:\n|[.!?](?= )|[。！？])", re.S)


class Piece(NamedTuple):
    head: str
    """Shown whole or not at all."""
    body: str

    @property
    def cost(self) -> int:
        return size(self.head) + size(self.body) + 1 + len(_GAP)


Group = tuple[int, str, list[Piece]]
"""A weight, a heading, and pieces, the most important first."""


def size(text: str) -> int:
    """In UTF-16 units, as agents written in JavaScript count: never fewer than the characters."""
    return len(text.encode("utf-16-le")) // 2


def fit(budget: int, opening: str, groups: list[Group], closing: str) -> tuple[str, set[Piece]]:
    """A document of at most `budget`, and the pieces that found room in it."""
    if size(closing) > budget // 2:
        closing = "More: `git brain search WORDS`"
    groups = [group for group in groups if group[2]]
    needs = [size(head) + len(_GAP) + sum(p.cost for p in pieces) for _, head, pieces in groups]
    room = budget - size(opening + _GAP + closing) - 1
    blocks, shown, spare = [opening], set(), 0
    shares = _share(room, needs, [weight for weight, _, _ in groups])
    for (_, heading, pieces), share in zip(groups, shares, strict=True):
        kept = _fill(share + spare - size(heading) - len(_GAP), pieces)
        own = [text for text in (heading, *kept) if text and kept]
        spare += share - sum(size(text + _GAP) for text in own)
        blocks += own
        shown.update(pieces[: len(kept)])
    return _prefix(_GAP.join([*blocks, closing]), budget - 1) + "\n", shown


def _fill(room: int, pieces: list[Piece]) -> list[str]:
    """The first pieces, as many as can each show its head and the start of its body."""
    kept, left = [], room
    for piece in pieces:
        least = min(piece.cost, piece._replace(body="").cost + _WORTH_SHOWING)
        if least > left:
            break
        kept.append((piece, least))
        left -= least
    # An earlier piece matters more, and gets more of what is left.
    weights = [1 / (n + 3) for n in range(len(kept))]
    extra = _share(left, [piece.cost - least for piece, least in kept], weights)
    texts, spare = [], 0
    for (piece, least), more in zip(kept, extra, strict=True):
        allowed = least + more + spare
        body = _shorten(piece.body, allowed - piece._replace(body="").cost)
        spare = allowed - piece._replace(body=body).cost
        texts.append(f"{piece.head}\n{body}".rstrip())
    return texts


def _share(room: int, needs: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Shares by weight. What one does not need goes to the others."""
    shares, weight_left = [0] * len(needs), float(sum(weights))
    for n in sorted(range(len(needs)), key=lambda n: needs[n] / weights[n]):
        shares[n] = max(min(needs[n], room, round(room * weights[n] / weight_left)), 0)
        room, weight_left = room - shares[n], weight_left - weights[n]
    return shares


def _shorten(text: str, room: int) -> str:
    """Cut at a sentence's end where that loses little, and never after a heading."""
    if size(text) <= room:
        return text
    text = _prefix(text, room - len(_CUT + _FENCE))
    if (whole := _SENTENCES.match(text)) and whole.end() > len(text) // 2:
        text = whole[0]
    elif " " in text[-20:]:
        text = text.rpartition(" ")[0]
    if text.count("```") % 2:
        # A root page is often one diagram, whose start is worth more than nothing.
        before, _, code = text.rpartition("```")
        text = text.rstrip() + _FENCE if "\n" in code.strip() else before
    text = _LAST_HEADINGS.sub("", text).rstrip()
    return (text + ("\n" + _CUT[1:] if text.endswith("```") else _CUT)).lstrip()


def _prefix(text: str, room: int) -> str:
    return text.encode("utf-16-le")[: 2 * max(room, 0)].decode("utf-16-le", "ignore")
