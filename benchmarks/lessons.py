"""Count the lessons in real changes that are asked for, and the requests that are not wanted.

    python -m benchmarks.lessons click|hono CLONE [--show]

Each of 60 changes is judged as `review` judges a branch, in a repository with no pages. Nothing is
asked for twice, as if each request had got its page. A request counts as unwanted unless
questions/lessons.yaml lists a lesson for its change.
"""

from benchmarks import corpus, replays, scratch
from benchmarks.processes import git
from brain_git.check import branch
from brain_git.write.workspace import Options, Workspace


def replay(folder, commits, show):
    """The short ids of the changes that get a request."""
    asked = set()
    stopped = set()
    for commit in commits:
        parent = git(folder, "rev-parse", f"{commit}^")
        for lesson in branch.review(Workspace(folder, Options()), parent, commit).lessons:
            if lesson.about in asked:
                continue
            asked.add(lesson.about)
            stopped.add(commit[:8])
            if show:
                print(commit[:8], lesson.message)
    return stopped


def main():
    args = replays.arguments(__doc__)
    commits = replays.commits(args.clone, replays.PROJECTS[args.name], args.changes)
    with scratch.folder() as top:
        stopped = replay(scratch.clone(args.clone, top / "clone"), commits, args.show)
    listed = corpus.read_yaml("lessons.yaml")[args.name]
    missed = [lesson for lesson, ids in listed.items() if stopped.isdisjoint(ids)]
    unwanted = stopped.difference(*listed.values())
    if args.show:
        print("missed:", missed)
        print("unwanted:", sorted(unwanted))
    print(f"{args.name}: {len(listed) - len(missed)} of {len(listed)} lessons asked for")
    print(f"{len(stopped)} of {len(commits)} changes got a request, {len(unwanted)} unwanted")


if __name__ == "__main__":
    main()
