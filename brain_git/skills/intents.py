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


def _phrases(text: str) -> list[str]:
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
_NEGATION = re.compile(
    r"(?<!\S)(?:not|never|except|but|without|dont|\w+n['\u2019]t|non|mai|tranne|eccetto|senza)(?!\S)",
    re.IGNORECASE,
)
_TAKE_NAMES = ("install", "uninstall", "update")
_READERS = ("whats-new", "diff", "info", "doctor", "list")


def interpret(text: str) -> Intent:
    if len(text) > MAX_CHARACTERS:
        raise UsageError(
            f"`do` takes at most {MAX_CHARACTERS:,} characters", "ask for one thing at a time"
        )
    intent = _match(text)
    if intent.writes and (negation := _NEGATION.search(text)):
        raise UsageError(
            f"`do` does not understand {negation[0]!r}, and might do the opposite",
            "say only what should be done",
        )
    return intent


def _match(text: str) -> Intent:
    text = re.sub(r"^\s*(?:git brain|/(?:git-)?brain)(?!\S)", "", text)
    words = [word for word in (word.strip('?!,;"“”`') for word in text.split()) if word]
    # Each word is compared whole, so the `new` of `new-relic` is no cue.
    plain = [slug(word) if not re.search(r"\w[/@.-]\w", word) else word for word in words]
    plain = ["new" if word == "whats-new" else word for word in plain]
    if not words:
        return Intent(["list"], False)
    found = [(span, command) for command in _CUES if (span := _find(plain, _CUES[command]))]
    if not found:
        return _without_a_verb(text, words, plain)
    # In `info update`, the first word is the verb and the second a skill's name.
    leading = [
        pair for pair in found if pair[0][0] == 0 and pair[1] not in ("list", "doctor", "start")
    ]
    (_, end), command = (leading or found)[0]
    if command == "info" and _find(plain, _CUES["whats-new"]):
        command = "whats-new"
    if command in ("setup", "start"):
        return Intent(["setup"], True)
    if command == "doctor":
        return Intent(["doctor", *(["semantic"] if _find(plain, _SEMANTIC) else [])], False)
    if command == "list" or (command == "update" and "--available" in words):
        return Intent(["list", *(["--available"] if _find(plain, _AVAILABLE) else [])], False)
    if command == "whats-new":
        return Intent([command], False)
    return Intent([command, *_objects(command, words[end:], plain[end:])], command not in _READERS)


def _find(plain: list[str], phrases: list[str]) -> tuple[int, int] | None:
    for start in range(len(plain)):
        for parts in (phrase.split("-") for phrase in phrases):
            if plain[start : start + len(parts)] == parts:
                return start, start + len(parts)
    return None


def _objects(command: str, words: list[str], plain: list[str]) -> list[str]:
    """The skills that the rest of a sentence names, and for an install, where from."""
    source = []
    for cue in ("from", "da"):
        if command == "install" and cue in plain[:-1]:
            at = plain.index(cue)
            source, words, plain = ["--from", words[at + 1]], words[:at], plain[:at]
    pairs = list(zip(words, plain, strict=True))
    if flag := next((word for word in words if word.startswith("-") and word != "--all"), None):
        raise UsageError(f"`do` passes no flags on, such as {flag}", f"run `git brain {command}`")
    names = [
        word.rstrip(".") for word, key in pairs if key and key not in (*_FILLER, "new", "nuova")
    ]
    if (
        command == "install"
        and not names
        and _find(plain, _phrases("all, everything, tutte, tutto"))
    ):
        names = ["--all"]
    if not names and command not in ("update", "diff"):
        if "brain" in plain:
            return ["brain", *source]
        raise UsageError(f"{command} which skill?", f"name it, as in `{command} pdf`")
    return (names if command in _TAKE_NAMES else names[-1:]) + source


def _without_a_verb(text: str, words: list[str], plain: list[str]) -> Intent:
    if _find(plain, _SEMANTIC):
        return Intent(["doctor", "semantic"], False)
    if len([key for key in plain if key not in _FILLER]) != 1:
        raise UsageError(
            f"no command is known for {text.strip()!r}",
            "try install, update, uninstall, list, what's new, info, diff, doctor or setup",
        )
    return Intent(["install", *_objects("install", words, plain)], True)
