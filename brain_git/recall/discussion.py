"""`why --discussion`: fetching a commit's pull request, and the issues that it names or closed."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from brain_git.formats import message
from brain_git.formats.pointers import Forge, Pointer
from brain_git.formats.text import one_line
from brain_git.git import forge as forges
from brain_git.git.repository import Repository
from brain_git.search import discussions
from brain_git.search.commits import PastCommit
from brain_git.search.discussions import Post

_MOST_COMMITS = 10
_MOST_POINTERS = 3
_PROBLEM_WIDTH = 200
_FRAGMENTS = """
fragment comments on IssueCommentConnection { nodes { body isMinimized author { __typename } } }
fragment issue on Issue { url title body comments(first: 10) { ...comments } }
fragment pull on PullRequest {
  url title body comments(first: 10) { ...comments }
  closingIssuesReferences(first: 3) { nodes { ...issue } }
}"""

Node = dict[str, Any]
"""An object in GitHub's answer."""


def fetch(
    repo: Repository, commits: Sequence[PastCommit], hide: Callable[[str], str], notes: list[str]
) -> dict[str, list[Post]]:
    """Fetch and keep the posts about those commits that have none yet. A failure is one note."""
    forge = forges.of(repo)
    refusal = _refusal(repo, forge)
    if refusal or not forge:
        notes.append(f"no discussion was fetched: {refusal}")
        return {}
    known = discussions.kept(repo)
    unknown = [commit for commit in commits if commit.commit not in known]
    fetched = {}
    problem = ""
    if len(unknown) > _MOST_COMMITS:
        problem = f"one run fetches those of {_MOST_COMMITS} commits; run it again for more"
    for commit in unknown[:_MOST_COMMITS]:
        pointers = forge.pointers(f"{commit.subject}\n{commit.reason}")[:_MOST_POINTERS]
        reply = forges.ask(forge, _query(forge, commit.commit, pointers))
        problem = reply.problem or problem
        if not reply.data.get(
            "home"
        ):  # The query's name for this repository. The rest would fail too.
            break
        posts = []
        for post in dict.fromkeys(_posts(reply.data)):
            posts.append(post._replace(text=message.said(hide(post.text))))
        fetched[commit.commit] = posts
        if posts:
            discussions.keep(repo, commit.commit, posts)
    if problem:
        notes.append(f"not every discussion was fetched: {one_line(hide(problem), _PROBLEM_WIDTH)}")
    return fetched


def _refusal(repo: Repository, forge: Forge | None) -> str:
    """Why nothing can be fetched here, or "" if it can."""
    if repo.is_in_commit_hook():
        return "hooks never fetch"
    if not forge:
        return "no remote is on a forge; `git remote add origin URL` names one"
    if not forges.is_github(forge):
        return f"{forge.host} is not GitHub; if it is GitHub Enterprise, set GH_HOST to it"
    return ""


def _query(forge: Forge, id: str, pointers: Sequence[Pointer]) -> str:
    """The GraphQL query for a commit's pull request, and for what its message points at."""
    pulls = "... on Commit { associatedPullRequests(first: 1) { nodes { ...pull } } }"
    fields = [f'home: {_repository(forge.project)} {{ object(oid: "{id}") {{ {pulls} }} }}']
    for place, pointer in enumerate(pointers):
        named = f"issueOrPullRequest(number: {pointer.number}) {{ ...issue ...pull }}"
        fields.append(f"named{place}: {_repository(pointer.project)} {{ {named} }}")
    return f"query {{ {' '.join(fields)} }}{_FRAGMENTS}"


def _repository(project: str) -> str:
    owner, _, name = project.partition("/")
    return f"repository(owner: {json.dumps(owner)}, name: {json.dumps(name)})"


def _posts(data: Node) -> Iterator[Post]:
    """The posts in the answer to `_query`. Whatever was deleted is null there."""
    threads = _nodes(data["home"].get("object") or {}, "associatedPullRequests")
    for repository in data.values():
        if repository and repository.get("issueOrPullRequest"):
            threads.append(repository["issueOrPullRequest"])
    for thread in threads:
        yield from _thread(thread)
        for issue in _nodes(thread, "closingIssuesReferences"):
            yield from _thread(issue)


def _thread(thread: Node) -> Iterator[Post]:
    """A thread's title and description, and the comments that people wrote and nobody hid."""
    source = "pull request" if "closingIssuesReferences" in thread else "issue"
    yield Post(source, thread["url"], f"{thread['title']}\n\n{thread['body']}")
    for comment in _nodes(thread, "comments"):
        is_bot = comment["author"] == {"__typename": "Bot"}
        if not is_bot and not comment["isMinimized"]:
            yield Post(source, thread["url"], comment["body"])


def _nodes(parent: Node, connection: str) -> list[Node]:
    listed = parent.get(connection) or {}
    return list(filter(None, listed.get("nodes") or []))
