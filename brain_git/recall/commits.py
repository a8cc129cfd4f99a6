"""`search --commits`: searching the history of the code, with or without a brain."""

from brain_git.recall import undone
from brain_git.recall.asking import check_limit, code_commit
from brain_git.recall.reasons import Focus, Reasons
from brain_git.rules.redacted import Redacted
from brain_git.search import commit_search, meaning
from brain_git.search.commit_index import CommitIndex
from brain_git.search.commit_search import CommitHit
from brain_git.search.commits import lacks
from brain_git.write.quoting import mask
from brain_git.write.workspace import Workspace


def search_commits(
    workspace: Workspace, query: str, *, limit: int = 10, wait: bool = True, whole: bool = False
) -> list[CommitHit]:
    """The commits of this branch that best match, by message, paths and changed names.

    It needs no brain. It indexes new commits for a few seconds, and notes if some are left. With
    `whole` it indexes them all. Without `wait` it indexes none if there are thousands.
    """
    repo = workspace.home
    notes = workspace.notes
    repo.forget_config()
    check_limit(limit)
    tip = code_commit(workspace)
    if not tip:
        return []
    redacted = Redacted(workspace.view())
    index = CommitIndex(repo, tip, notes, redacted, mask(workspace), wait=wait, whole=whole)
    model = meaning.configured(repo, notes) if wait else None
    hits = commit_search.search(index, query, limit, model)
    notes += lacks(repo)
    if not hits:
        return []
    hits = undone.marked(repo, tip, hits, notes)
    return Reasons(workspace, redacted).added_to(hits, Focus(query))
