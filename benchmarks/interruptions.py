"""Count how often real changes would stop an agent for a page.

python -m benchmarks.interruptions click CLONE [--show]
python -m benchmarks.interruptions hono CLONE [--show]

The pages of questions/pages.yaml are written at their base commit, and the next 60 changes to the
source are made one by one. After each, every stale page is confirmed, as an obedient agent would.
That counts every changed anchor. A second set of pages is confirmed only when it is
doubted, which is what an agent is asked about. --show prints each request, for labelling.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import yaml

from benchmarks.stress import seal
from brain_git import Brain

CHANGES = 60
QUESTIONS = Path(__file__).parent / "questions"


def git(folder, *args):
    done = subprocess.run(["git", *args], cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout


def start(clone, folder, setting):
    """A repository with the source at the base commit, and two copies of each page."""
    git(folder, "init", "-q", "-b", "main")
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (folder / ".git/objects/info/alternates").write_text(objects)
    take(folder, setting, git(clone, "rev-parse", setting["base"]).strip())
    Brain(folder).setup.init()
    for name, (anchor, truth) in setting["pages"].items():
        for copy in ("then", "now"):
            Brain(folder).pages.create(
                id=f"{copy}-{name}", title=name, category="decision", truth=truth, covers=[anchor]
            )


def take(folder, setting, commit):
    """Commit the source as a real commit has it."""
    git(folder, "restore", "--staged", "--worktree", "--source", commit, "--", setting["source"])
    git(folder, "commit", "-q", "--no-verify", "--allow-empty", "-m", commit[:8])


def settle(folder, pages):
    """Confirm these pages. One whose code is gone is archived."""
    for page in pages:
        if page.unmatched:
            Brain(folder).pages.archive(page.id)
    holding = [page.id for page in pages if not page.unmatched]
    if holding:
        Brain(folder).recall.confirm(holding)


def replay(clone, folder, setting, show):
    """The requests of each change, as lists of `COMMIT PAGE`: those of then, and those of now."""
    span = f"{setting['base']}..HEAD"
    commits = git(clone, "rev-list", "--first-parent", "--reverse", span, "--", setting["source"])
    requests = {"then": [], "now": []}
    for commit in commits.split()[:CHANGES]:
        take(folder, setting, commit)
        stale = Brain(folder).recall.stale(diff=show)
        asked = {
            "then": [page for page in stale if page.id.startswith("then-")],
            "now": [page for page in stale if page.id.startswith("now-") and page.doubts],
        }
        for copy, pages in asked.items():
            requests[copy].append([f"{commit[:8]} {page.title}" for page in pages])
            for page in pages if show else ():
                print(f"=== {commit[:8]} {page.id} {page.doubts}\n{page.truth}\n{page.diff}")
        settle(folder, asked["then"] + asked["now"])
    return requests


def main():
    settings = yaml.safe_load((QUESTIONS / "pages.yaml").read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=list(settings))
    parser.add_argument("clone", type=Path)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    setting = settings[args.name]
    with tempfile.TemporaryDirectory() as scratch:
        seal(Path(scratch))
        folder = Path(scratch) / "repository"
        folder.mkdir()
        start(args.clone, folder, setting)
        requests = replay(args.clone, folder, setting, args.show)
    needed = set(setting.get("needed", ()))
    for copy, changes in requests.items():
        asked = [request for change in changes for request in change]
        stopped = sum(map(bool, changes))
        print(
            f"{copy}: {stopped} of {len(changes)} changes stopped, {len(asked)} requests, "
            f"{len(needed.intersection(asked))} of them needed"
        )


if __name__ == "__main__":
    main()
