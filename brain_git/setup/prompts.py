"""Fetching a set-up prompt for a person or an agent to read. Nothing in it is run."""

from http.client import HTTPException
from urllib.request import urlopen

from brain_git.errors import BrainError, UsageError
from brain_git.formats.text import clean, decode

MAX_BYTES = 1_000_000
_TIMEOUT_SECONDS = 30


def fetch(url: str) -> str:
    if not url.lower().startswith(("http://", "https://")):
        raise UsageError("--from takes a web address", "give one that starts with https://")
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            data = response.read(MAX_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise BrainError(f"cannot fetch the prompt: {error}", "check the address") from None
    if len(data) > MAX_BYTES:
        raise BrainError("a prompt may hold at most 1 MB", "check the address")
    return clean(decode(data))
