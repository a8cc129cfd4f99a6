"""Running git against a registry: it never prompts, never hangs and never repeats a credential."""

import os
import re
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple

from brain_git.errors import BrainError, UsageError
from brain_git.formats.sources import GITHUB, without_credentials
from brain_git.git import process
from brain_git.git.repository import Repository

REMOTE = "registry"
BLOBLESS = "--filter=blob:none"
NETWORK_HINT = "check the address and the network, or pass --offline to use the cache"
LOGIN_HINT = "if it is private, sign in with git's credential helper or `gh auth login`"

NO_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
LOCKED_OUT = re.compile(r"Authentication|could not read (?:User|Pass)|denied|error: 40[13]")


class Network(NamedTuple):
    offline: bool
    timeout: float
    """Seconds of silence after which a registry counts as gone."""

    @classmethod
    def of(cls, repo: Repository, *, offline: bool = False) -> "Network":
        """The network as the `brain.timeout` setting has it."""
        setting = repo.config.get("brain.timeout", "30")
        with suppress(ValueError):
            if 0 < float(setting) <= 86_400:
                return cls(offline, float(setting))
        raise UsageError(f"brain.timeout is {setting!r}", "set it to a number of seconds")


class UnreachableError(BrainError):
    """A registry did not answer, or would not let us in."""


class SilenceError(UnreachableError):
    """A registry gave no answer in time."""


def talk(
    args: Sequence[str],
    git: process.Git,
    address: str,
    network: Network,
    *,
    stdin: bytes | None = None,
    inherit: Sequence[int] = (),
) -> bytes:
    """Run a git command whose `REMOTE` is at `address`, and return its output.

    It is killed if it prints nothing for as long as the network's timeout.
    """
    env = _environment(address, network, partial=BLOBLESS in args)
    child = git.start(args, env, stdin=stdin is not None, inherit=inherit)
    assert child.stdout and child.stderr
    output = bytearray()
    errors = bytearray()
    # Threads, since on Windows `communicate` does not tell what has arrived when it times out.
    threads = [
        threading.Thread(target=_collect, args=(child.stdout, output), daemon=True),
        threading.Thread(target=_collect, args=(child.stderr, errors), daemon=True),
        threading.Thread(target=_send, args=(child.stdin, stdin), daemon=True),
    ]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                # A slow transfer reports its progress, so only silence ends it.
                heard = len(output) + len(errors)
                thread.join(network.timeout)
                if thread.is_alive() and len(output) + len(errors) == heard:
                    raise silence(address, network)
    except BaseException:
        child.kill()
        raise
    finally:
        child.wait()
    if child.returncode:
        raise _failure(address, bytes(errors))
    return bytes(output)


def _collect(stream: IO[bytes], into: bytearray) -> None:
    """Add what a stream brings to a buffer, as soon as it arrives."""
    with stream:
        while True:
            chunk = os.read(stream.fileno(), 65_536)
            if not chunk:
                return
            into += chunk


def _send(stream: IO[bytes] | None, data: bytes | None) -> None:
    if stream:
        with suppress(OSError), stream:  # Git may have failed before reading; it says why.
            stream.write(data or b"")


def silence(address: str, network: Network) -> SilenceError:
    """The error for a registry that did not answer in time."""
    return SilenceError(
        f"{without_credentials(address)} gave no answer for {network.timeout:g} seconds",
        "check the network, raise `git config brain.timeout`, or pass --offline to use the cache",
    )


def not_cached(address: str) -> UnreachableError:
    """The error for something that `--offline` cannot find."""
    return UnreachableError(
        f"what is needed from {without_credentials(address)} is not in the cache",
        "run the command once without --offline",
    )


def login(url: str, repo: Repository) -> tuple[str, str] | None:
    """The user name and password that git's credential helpers have for a URL."""
    question = f"url={url}\n\n".encode()
    answer = repo.git("credential", "fill", env=NO_PROMPT, stdin=question, ok=(0, 128))
    credential = {}
    for line in os.fsdecode(answer).splitlines():
        key, _, value = line.partition("=")
        credential[key] = value
    if "password" not in credential:
        return None
    return credential.get("username", ""), credential["password"]


def _environment(address: str, network: Network, *, partial: bool) -> dict[str, str]:
    """The variables that give git a registry's address and our settings for it.

    In the environment, the address is in no file and no process listing.
    """
    settings = {
        f"remote.{REMOTE}.url": address,
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": str(int(network.timeout) + 1),
        "fetch.unpackLimit": "1",
        "core.hooksPath": os.devnull,
    }
    if partial:
        # Only then: over dumb HTTP, a promisor remote makes each fetch start another without end.
        settings[f"remote.{REMOTE}.promisor"] = "true"
        settings[f"remote.{REMOTE}.partialclonefilter"] = "blob:none"
    if address.startswith(GITHUB) and shutil.which("gh"):
        # Git asks this helper last, and only once the server has demanded a login.
        settings["credential.helper"] = "!gh auth git-credential"
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {**NO_PROMPT, "GIT_NO_LAZY_FETCH": "1", "GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings.items(), first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env


def _failure(address: str, errors: bytes) -> UnreachableError:
    """The error for a fetch that failed, with the first cause that git names."""
    cause = _first_cause(without_credentials(errors.decode(errors="replace")).splitlines())
    cause = re.sub(r"^(?:fatal|error): (?:unable to access '.*?': )?", "", cause).strip()
    hint = NETWORK_HINT
    if LOCKED_OUT.search(cause):
        cause = "it asks for a login that git does not have, or does not exist"
        hint = LOGIN_HINT
    return UnreachableError(f"cannot fetch {without_credentials(address)}: {cause}", hint)


def _first_cause(lines: list[str]) -> str:
    """The first line that reads as an error, or else the first of all."""
    for line in lines:
        if re.match("fatal: |error: |ssh: |.*denied", line):
            return line
    return lines[0] if lines else ""
