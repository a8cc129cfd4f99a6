"""Plain English or Italian to a command. Only whole words count."""

import re
from typing import NamedTuple

from brain_git.errors import UsageError
from brain_git.formats.text import slug

MAX_CHARACTERS = 1_000


class Intent(NamedTuple):
    args: list[str]
    """What follows `git brain`."""
    writes: bool


class _Cue(NamedTuple):
    """The words of a request that stand for a command."""

    command: str
    start: int
    end: int


def _phrases(text: str) -> list[str]:
    """The phrases of a list with commas, each as a slug."""
    return [slug(phrase) for phrase in text.split(",")]


# The first that matches wins. A verb comes before the words that may merely describe its object.
_CUES = {
    "setup": _phrases("installa brain, nuovo brain, new brain"),
    "uninstall": _phrases("uninstall, remove, rimuovi, disinstalla"),
    "install": _phrases("install, add, installa, aggiungi"),
    "update": _phrases("update, upgrade, aggiorna"),
    "disable": _phrases("disable, disabilita, disattiva"),
    "enable": _phrases("enable, abilita, attiva"),
    "unpin": _phrases("unpin"),
    "pin": _phrases("pin"),
    "whats-new": _phrases(
        "new, updates, missing, whats-new, nuove, novità, aggiornamenti, aggiornamento, mancanti,"
        "cosa c'è, cosa ci sono, cosa è uscito"
    ),
    "diff": _phrases("diff, differences, differenze, cambiamenti"),
    "info": _phrases("info, details, dettaglio, dettagli, cos'è, what is, tell me about"),
    "doctor": _phrases("doctor, check, health, salute, stato, controlla"),
    "list": _phrases("list, installed, available, lista, elenca, installate, disponibili, tutte"),
    "start": _phrases("setup, set up, start, init, onboarding, inizia"),
}
_SEMANTIC = _phrases(
    "semantic, deep, cleanup, merge, semantico, pulisci, mergia, riordina, contenuto, contenuti"
)
_AVAILABLE = _phrases("available, registry, registries, disponibili, tutte")
_FILLER = _phrases(
    "a, about, all, and, brain, called, can, could, everything, for, i, it, me, my, named, now, of,"
    "on, please, show, skill, skills, the, to, want, would, you, che, da, dei, del, della, delle,"
    "di, e, favore, gli, il, la, le, lo, mi, mia, mie, mostra, per, puoi, su, tutte, tutti, tutto,"
    "un, una, voglio, vorrei"
)
"""The words that are no skill's name. The stop words of `formats/words.py` are too many for that:
without `ai` or `just`, the request `update ai` would update every skill."""
_NEGATION = re.compile(
    r"(?<!\S)(?:not|never|except|but|without|dont|\w+n['\u2019]t|non|mai|tranne|eccetto|senza)(?!\S)",
    re.IGNORECASE,
)
_TAKE_NAMES = ("install", "uninstall", "update")
_READERS = ("whats-new", "diff", "info", "doctor", "list")


def interpret(text: str) -> Intent:
    """The command that a request asks for. One that writes is refused if it has a negation."""
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"`do` takes at most {MAX_CHARACTERS:,} characters", "ask for one thing at a time"
        )
    intent = _match(text)
    negation = _NEGATION.search(text)
    if intent.writes and negation:
        raise UsageError(
            f"`do` does not understand {negation[0]!r}, and might do the opposite",
            "say only what should be done",
        )
    return intent


def _match(text: str) -> Intent:
    """The command of a request's first cue, with the skills that the rest of it names."""
    text = re.sub(r"^\s*(?:git brain|/(?:git-)?brain)(?!\S)", "", text)
    stripped = [word.strip('?!,;"“”`') for word in text.split()]
    words = [word for word in stripped if word]
    if not words:
        return Intent(["list"], writes=False)
    plain = [_plain(word) for word in words]
    cue = _first_cue(plain)
    if not cue:
        return _without_a_verb(text, words, plain)
    command = cue.command
    if command in ("setup", "start"):
        return Intent(["setup"], writes=True)
    if command == "whats-new" or (command == "info" and _find(plain, _CUES["whats-new"])):
        return Intent(["whats-new"], writes=False)
    if command == "doctor":
        args = ["doctor", "semantic"] if _find(plain, _SEMANTIC) else ["doctor"]
        return Intent(args, writes=False)
    if command == "list" or (command == "update" and "--available" in words):
        args = ["list", "--available"] if _find(plain, _AVAILABLE) else ["list"]
        return Intent(args, writes=False)
    objects = _objects(command, words[cue.end :], plain[cue.end :])
    return Intent([command, *objects], writes=command not in _READERS)


def _plain(word: str) -> str:
    """A word as it is compared with the cues: whole, so the `new` of `new-relic` is no cue."""
    is_compound = re.search(r"\w[/@.-]\w", word)
    plain = word if is_compound else slug(word)
    return "new" if plain == "whats-new" else plain


def _first_cue(plain: list[str]) -> _Cue | None:
    """The cue that decides: a verb that opens the request, or else the first of `_CUES`."""
    cues = []
    for command, phrases in _CUES.items():
        span = _find(plain, phrases)
        if span:
            cues.append(_Cue(command, *span))
    # In `info update`, the first word is the verb and the second a skill's name.
    for cue in cues:
        if cue.start == 0 and cue.command not in ("list", "doctor", "start"):
            return cue
    return cues[0] if cues else None


def _find(plain: list[str], phrases: list[str]) -> tuple[int, int] | None:
    """The start and end of the earliest of these phrases among the words."""
    for start in range(len(plain)):
        for phrase in phrases:
            parts = phrase.split("-")
            if plain[start : start + len(parts)] == parts:
                return start, start + len(parts)
    return None


def _objects(command: str, words: list[str], plain: list[str]) -> list[str]:
    """The skills that the rest of a sentence names, and for an install, where from."""
    source = []
    for cue in ("from", "da"):
        if command == "install" and cue in plain[:-1]:
            at = plain.index(cue)
            source = ["--from", words[at + 1]]
            words = words[:at]
            plain = plain[:at]
    names = _names(command, words, plain)
    if names:
        return names + source if command in _TAKE_NAMES else [names[-1]]
    if command == "install" and _find(plain, _phrases("all, everything, tutte, tutto")):
        return ["--all", *source]
    if command in ("update", "diff"):
        return []
    if "brain" in plain:
        return ["brain", *source]
    raise UsageError(f"{command} which skill?", f"name it, as in `{command} pdf`")


def _names(command: str, words: list[str], plain: list[str]) -> list[str]:
    """The words that may be skills' names: all but the filler. A flag is refused."""
    names = []
    for word, key in zip(words, plain, strict=True):
        if word.startswith("-") and word != "--all":
            hint = f"run `git brain {command}`"
            raise UsageError(f"`do` passes no flags on, such as {word}", hint)
        if key and key not in (*_FILLER, "new", "nuova"):
            names.append(word.rstrip("."))
    return names


def _without_a_verb(text: str, words: list[str], plain: list[str]) -> Intent:
    """Read a request with no cue: a semantic check, or one skill's name to install."""
    if _find(plain, _SEMANTIC):
        return Intent(["doctor", "semantic"], writes=False)
    if len([key for key in plain if key not in _FILLER]) != 1:
        raise UsageError(
            f"no command is known for {text.strip()!r}",
            "try install, update, uninstall, list, what's new, info, diff, doctor or setup",
        )
    return Intent(["install", *_objects("install", words, plain)], writes=True)
