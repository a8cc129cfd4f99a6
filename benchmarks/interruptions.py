"""Count how often real changes would stop an agent to recheck a page.

    python -m benchmarks.interruptions click|hono CLONE [--show]

The pages of questions/pages.yaml are written at their base commit, and the next 60 changes to the
source are made one by one. An agent is asked about a page only when it is doubted, and then
confirms it. For comparison, a second copy of each page is asked about whenever it is stale.
"""

from benchmarks import replays, scratch
from benchmarks.processes import git
from brain_git import Brain

COPIES = ("stale", "doubted")
"""The id of each copy of a page starts with the state in which it is asked about."""


def start(clone, folder, project):
    """Make a repository with the source at the base commit, and both copies of each page."""
    git(folder.parent, "init", "-q", folder)
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (folder / ".git/objects/info/alternates").write_text(objects)
    take(folder, project, git(clone, "rev-parse", project["base"]))
    brain = Brain(folder)
    brain.setup.init()
    for name, (anchor, truth) in project["pages"].items():
        for copy in COPIES:
            brain.pages.create(
                id=f"{copy}-{name}", title=name, category="decision", truth=truth, covers=[anchor]
            )
    return brain


def take(folder, project, commit):
    """Commit the source as a real commit has it."""
    git(folder, "restore", "--staged", "--worktree", "--source", commit, "--", project["source"])
    git(folder, "commit", "-q", "--no-verify", "--allow-empty", "-m", commit[:8])


def settle(brain, pages):
    """Confirm these pages. One whose code is gone is archived."""
    holding = []
    for page in pages:
        if page.unmatched:
            brain.pages.archive(page.id)
        else:
            holding.append(page.id)
    if holding:
        brain.recall.confirm(holding)


def replay(clone, folder, project, commits, show):
    """The requests about each copy. A request is spelled as in the `needed` of the questions."""
    brain = start(clone, folder, project)
    requests = {copy: set() for copy in COPIES}
    for commit in commits:
        take(folder, project, commit)
        asked = []
        for page in brain.recall.stale(diff=show):
            copy = page.id.partition("-")[0]
            if copy == "doubted" and not page.doubts:
                continue
            asked.append(page)
            requests[copy].add(f"{commit[:8]} {page.title}")
            if show and copy == "doubted":
                print(f"=== {commit[:8]} {page.title} {page.doubts}\n{page.truth}\n{page.diff}")
        settle(brain, asked)
    return requests


def main():
    args = replays.arguments(__doc__)
    project = replays.PROJECTS[args.name]
    commits = replays.commits(args.clone, project, args.changes)
    with scratch.folder() as top:
        requests = replay(args.clone, top / "repo", project, commits, args.show)
    needed = set(project["needed"])
    for copy, asked in requests.items():
        print(
            f"{args.name}, {len(commits)} changes, asking when {copy}: {len(asked)} requests, "
            f"{len(needed & asked)} of them needed, {len(needed - asked)} needed and missed"
        )


if __name__ == "__main__":
    main()
