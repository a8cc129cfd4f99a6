"""What a secret looks like: the shapes of well-known tokens, and the `.env` values that are one."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

SHORTEST_VALUE = 8
_SHORTEST_START = 6
"""This much of a value, just before an ellipsis, counts as a part of it."""


class SecretShape(NamedTuple):
    name: str
    prefix: str
    """Literal text. The pattern is compiled only when this occurs, which keeps writes quick."""
    rest: str


class Secret(NamedTuple):
    name: str
    """What it is, in words that can be shown."""
    text: str
    start: int
    key: str | None = None
    """Its key in `.env`, if it comes from there."""


_PEM_GAP = r"(?:[\s>]|\\[rn])"
SHAPES = (
    SecretShape(
        "a private key",
        "-----BEGIN ",
        rf"[A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_PEM_GAP}*+"
        rf"(?:[A-Za-z-]+: [^\n\\]*+{_PEM_GAP}++)*+[\w+/=]{{40,}}+(?:(?:{_PEM_GAP}++[\w+/=]++)*+"
        rf"{_PEM_GAP}*+-----END [A-Z0-9 ]{{1,40}}-----|(?:{_PEM_GAP}++[\w+/=]{{40,}}+)*+)",
    ),
    SecretShape("a private key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    SecretShape("an AWS access key", "AKIA", r"[A-Z0-9]{16}"),
    SecretShape("an AWS access key", "ASIA", r"(?=[A-Z]{0,15}\d)[A-Z0-9]{16}"),
    *(SecretShape("a GitHub token", f"gh{kind}_", r"[A-Za-z0-9]{36,255}") for kind in "pousr"),
    SecretShape("a GitHub token", "github_pat_", r"\w{82}"),
    SecretShape("a GitLab token", "glpat-", r"(?=[\w-]{0,19}[A-Z\d])[\w-]{20,}(?:\.\w+)*"),
    SecretShape("a Slack token", "xox", r"[abprs]-\d{8,}-[A-Za-z0-9-]{16,}"),
    SecretShape("a Slack webhook", "hooks.slack.com/services/", r"T\w{8,}/B\w{8,}/[A-Za-z0-9]{24}"),
    *(SecretShape("a Stripe key", f"{kind}k_live_", r"[A-Za-z0-9]{24,}") for kind in "sr"),
    SecretShape("an Anthropic key", "sk-ant-", r"[a-z]+\d\d-[\w-]{40,}"),
    SecretShape("an OpenAI key", "sk-", r"(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48})"),
    SecretShape("a Google API key", "AIza", r"[\w-]{35}"),
    SecretShape("a Google OAuth secret", "GOCSPX-", r"[\w-]{28}"),
    SecretShape("an npm token", "npm_", r"[A-Za-z0-9]{36}"),
    SecretShape("a PyPI token", "pypi-AgE", r"[\w-]{50,}"),
    SecretShape("a Hugging Face token", "hf_", r"[A-Za-z0-9]{34}"),
    SecretShape("a SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    SecretShape("a DigitalOcean token", "dop_v1_", r"[a-f0-9]{64}"),
)

_PREFIX = re.compile("|".join(re.escape(shape.prefix) for shape in SHAPES))
# What is left of a token that was cut short. Unlike most words, it has a digit or a capital.
_CUT_TOKEN = r"(?=[\w./-]{0,200}?[A-Z\d])[\w./-]{4,200}+(?=…| \[…)"
# A key that was cut short, or whose lines have the signs of a diff before them.
_CUT_KEY = (
    r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"[\s>-]++(?:[\w+/=]{16,}+|[\w+/=]++(?=…))"
    r"(?:[\s>-]++(?:[\w+/=]{16,}+|[\w+/=]++(?=[…\r\n]| -)))*+"
)

_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|change[-_ ]?(?:me|this)|replace[-_ ]?(?:me|this)|dummy"
    r"|your[-_ ]|[-_ ]here\b|x{6}|0{12}|\*{3}|\.{3}|^<.*>$|^\$\{?\w+\}?$|\$\{|\{\{"
)
_SECRET_KEY = (
    r"SECRET|TOKEN(?!S|IZ)|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY"
    r"|(?:^|_)(?:KEY|PASS|PWD|PAT|SALT)\d*(?:_|$)"
)
_HARMLESS_KEY = (
    r"PUBLIC|PUBLISHABLE|(?:SORT|PRIMARY|PARTITION|CACHE|PROJECT)_KEY"
    r"|_(?:URL|URI|ENDPOINT|HOST|PATH|FILE|DIR|NAME|USER|USERNAME|EMAIL|ID|TYPE|HEADER|PREFIX|TTL"
    r"|EXPIRY|EXPIRES|TIMEOUT|LIMIT|LENGTH|ALGORITHM|REGION|PROVIDER|MODEL)$"
)
_HARMLESS_VALUE = r"(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,11}|[.~]{1,2}/.*|.*\.(?:json|pem|key|p12))$"
_URL_PASSWORD = r"://[^\s/:@]*:([^\s/@]+)@"


def may_hold(text: str, known: Mapping[str, str]) -> bool:
    """Whether a text, or the JSON that quotes it, has the start of any secret."""
    if _PREFIX.search(text):
        return True
    for value in known:
        start = value[:_SHORTEST_START]
        if start in text or json.dumps(start, ensure_ascii=False)[1:-1] in text:
            return True
    return False


def in_text(text: str, known: Mapping[str, str], *, cut: bool = False) -> list[Secret]:
    """The secrets in a text, in order. `known` is what `of_env` gives.

    `cut` adds the start of a secret whose rest an excerpt has left out.
    """
    found = [*_known(text, known), *_shaped(text)]
    if cut:
        found += [*_cut_known(text, known), *_cut_shaped(text)]
    whole: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -len(secret.text))):
        if not whole or secret.start >= whole[-1].start + len(whole[-1].text):
            whole.append(secret)
    return whole


def _shaped(text: str) -> Iterator[Secret]:
    """The whole tokens of a well-known shape."""
    for shape in SHAPES:
        yield from _of_shape(text, shape, rf"{shape.rest}(?![A-Za-z0-9])")


def _of_shape(text: str, shape: SecretShape, rest: str) -> Iterator[Secret]:
    """The words that are a shape's prefix and then the pattern `rest`, but for placeholders."""
    if shape.prefix not in text:
        return
    for match in re.finditer(re.escape(shape.prefix) + rest, text, re.ASCII):
        # The longer a random text, the likelier that it spells a word by chance.
        is_placeholder = re.search(_PLACEHOLDER, match[0][:100])
        if _starts_word(text, match.start()) and not is_placeholder:
            yield Secret(shape.name, match[0], match.start())


def _known(text: str, known: Mapping[str, str]) -> Iterator[Secret]:
    """The values from `.env` that stand in a text as whole words."""
    for value, key in known.items():
        start = text.find(value)
        while start >= 0:
            end = start + len(value)
            if _starts_word(text, start) and not _is_word(text[end : end + 1]):
                yield Secret(f"the value of {key} from .env", value, start, key)
            start = text.find(value, start + 1)


def _cut_shaped(text: str) -> Iterator[Secret]:
    """The starts of well-known tokens and keys whose rest was cut off."""
    for shape in SHAPES:
        rest = _CUT_KEY if shape.prefix == "-----BEGIN " else _CUT_TOKEN
        yield from _of_shape(text, shape, rest)


def _cut_known(text: str, known: Mapping[str, str]) -> Iterator[Secret]:
    """The starts of values from `.env` that end in an ellipsis."""
    for value, key in known.items():
        if value[:_SHORTEST_START] not in text:
            continue
        for ellipsis in re.finditer(r"…| \[…", text):
            end = ellipsis.start()
            for start in range(max(end - len(value), 0), end - _SHORTEST_START + 1):
                if value.startswith(text[start:end]) and _starts_word(text, start):
                    yield Secret(f"the value of {key} from .env", text[start:end], start, key)


def _starts_word(text: str, start: int) -> bool:
    """Whether a word starts at an offset. One also starts after an escape, such as `%3D`."""
    lead = text[max(start - 3, 0) : start]
    return not _is_word(lead[-1:]) or bool(re.search(r"(?:\\[nrt]|%\w\w)$", lead))


def _is_word(char: str) -> bool:
    return char.isascii() and char.isalnum()


def of_env(values: Mapping[str, str]) -> dict[str, str]:
    """The secret values among these, in each spelling that a page may have, with their keys."""
    keys: dict[str, str] = {}
    for key, value in values.items():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", key).upper()
        suspects = re.findall(_URL_PASSWORD, value)
        if re.search(_SECRET_KEY, name) and not re.search(_HARMLESS_KEY, name):
            suspects.insert(0, value.strip())
        for suspect in suspects:
            if len(suspect) >= SHORTEST_VALUE and not _is_harmless(suspect):
                keys |= dict.fromkeys(spellings(suspect), key)
    return keys


def _is_harmless(value: str) -> bool:
    """Whether a value is a plain word, a file's path or a placeholder."""
    return bool(re.match(_HARMLESS_VALUE, value) or re.search(_PLACEHOLDER, value[:100]))


def spellings(text: str) -> list[str]:
    """A text as it is, with CRLF, and as it stands within a quoted YAML value."""
    from brain_git.formats import yaml_write

    escaped = yaml_write.scalar(f"'{text}")[2:-1]
    return list(dict.fromkeys([text, text.replace("\n", "\r\n"), escaped]))
