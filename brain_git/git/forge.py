"""The forge that a repository's remote is on, and asking GitHub through the user's own `gh`."""

import json
import os
import subprocess
from typing import Any, NamedTuple

from brain_git.formats.pointers import Forge, forge_at
from brain_git.git.repository import Repository

_SECONDS = 20
_NOT_LOGGED_IN = 4
"""The exit status of `gh` when it has no token."""


class Reply(NamedTuple):
    data: dict[str, Any]
    """Empty if the request failed. What GitHub did not find is None in it."""
    problem: str = ""


def of(repo: Repository) -> Forge | None:
    """The forge of `upstream`, whose numbers a fork uses, or else of `origin` or any remote."""
    names = repo.line("remote").splitlines()
    names.sort(key=lambda name: (name != "upstream", name != "origin"))
    for name in names:
        as_written = repo.config.get(f"remote.{name}.url", "")
        forge = forge_at(as_written) or forge_at(repo.line("ls-remote", "--get-url", "--", name))
        if forge:
            return forge
    return None


def is_github(forge: Forge) -> bool:
    """Whether a forge is GitHub, or the GitHub Enterprise server that `GH_HOST` names.

    No other host is asked, since `gh` would send it the token for Enterprise servers.
    """
    return forge.host in ("github.com", os.environ.get("GH_HOST", "").lower())


def ask(forge: Forge, query: str) -> Reply:
    """Send a GraphQL query to GitHub. A failure is told in the reply, and not raised."""
    try:
        done = subprocess.run(
            ["gh", "api", "graphql", "--hostname", forge.host, "--raw-field", f"query={query}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_environment(),
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        return Reply({}, "gh is not installed; see https://cli.github.com")
    except OSError as error:
        return Reply({}, f"gh could not be started ({error.strerror})")
    except subprocess.TimeoutExpired:
        return Reply({}, f"{forge.host} gave no answer in {_SECONDS} seconds")
    if done.returncode == _NOT_LOGGED_IN:
        return Reply({}, "gh is not logged in; run `gh auth login`")
    problem = ""
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        problem = said.partition("\n")[0] or "gh failed, and gave no reason"
    try:
        return Reply(dict(json.loads(done.stdout)["data"]), problem)
    except (ValueError, KeyError, TypeError):
        return Reply({}, problem or f"the answer from {forge.host} is not GitHub's")


def _environment() -> dict[str, str]:
    """The user's variables, without those that make `gh` colour its output or log requests."""
    unwanted = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")
    kept = {name: value for name, value in os.environ.items() if name not in unwanted}
    return {**kept, "GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
