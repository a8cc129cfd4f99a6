"""Which work tree a call is for. A client may move to another without notice, so each call asks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError
from mcp.server.mcpserver import Context, ListRoots
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.message import ServerMessageMetadata
from mcp.types import ListRootsRequest, ListRootsResult
from pydantic import ValidationError

from brain_git.errors import BrainError
from brain_git.git.repository import Repository
from brain_git.write.workspace import Options, Workspace

_ANSWER_SECONDS = 20


class Place(NamedTuple):
    """The folder that a call works in."""

    folder: Path
    is_certain: bool = True
    """False if the client's roots leave room to think that it meant another."""


async def ask(context: Context[Any, Any]) -> ListRootsResult | ListRoots:
    """The client's roots, or none if it has no such thing.

    From the protocol of 2026-07-28 a server cannot send requests. The SDK then asks in its answer.
    """
    capabilities = context.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return ListRootsResult(roots=[])
    if not context.session.can_send_request:
        return ListRoots()
    related = ServerMessageMetadata(related_request_id=context.request_id)
    try:
        with anyio.fail_after(_ANSWER_SECONDS):
            listed: ListRootsResult = await context.session.send_request(
                ListRootsRequest(), ListRootsResult, metadata=related
            )
    except (MCPError, ValidationError):
        return ListRootsResult(roots=[])
    except TimeoutError:
        raise ToolError(
            "the client did not say which folder it is in, so nothing was done\n"
            "hint: call the tool again, or use the `git brain` command"
        ) from None
    return listed


def choose(start: Path, listed: ListRootsResult) -> Place:
    """The client's work tree of the repository in which the server started.

    A server that started where there is no brain follows the client to any repository.
    """
    roots = [_folder(str(root.uri)) for root in listed.roots]
    if not roots or roots == [start]:
        return Place(start)
    client_repos = [repo for repo in map(_repository, roots) if repo]
    server_repo = _repository(start)
    if server_repo:
        tops = {repo.top for repo in client_repos if repo.common_dir == server_repo.common_dir}
        if server_repo.top in tops:
            return Place(start, is_certain=len(tops) == 1)
        if tops:
            return _only(sorted(tops))
        if _has_brain(server_repo.top):
            return Place(start, is_certain=False)
    client_tops = sorted({repo.top for repo in client_repos})
    if not client_tops:
        return Place(start)
    with_brain = [top for top in client_tops if _has_brain(top)]
    return _only(with_brain or client_tops)


def _only(tops: Sequence[Path]) -> Place:
    """The place of the one work tree in `tops`. Refuses to guess among several."""
    if len(tops) > 1:
        raise BrainError(
            f"the client is in several work trees: {', '.join(map(str, tops))}",
            "start the server in the one that is meant, with `git -C FOLDER brain mcp`",
        )
    return Place(tops[0])


def _folder(uri: str) -> Path:
    """The folder that a `file:` URI names."""
    parts = urlsplit(uri)
    path = parts.path
    if parts.netloc not in ("", "localhost"):
        path = f"//{parts.netloc}{path}"  # A share on another machine.
    return Path(url2pathname(path))


def _repository(folder: Path) -> Repository | None:
    """The repository that holds a folder, or None."""
    if not folder.is_dir():
        return None
    try:
        return Repository(folder)
    except BrainError:  # One root that git will not open must not stop calls for the others.
        return None


def _has_brain(top: Path) -> bool:
    return Workspace(top, Options()).view(recover=False).has_brain()
