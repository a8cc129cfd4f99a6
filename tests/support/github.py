"""A repository that stands in for GitHub, and what a runner does for one of its events."""

import json
from itertools import count

from tests.support.sandbox import Sandbox

ZEROS = "0" * 40


class Hub:
    def __init__(self, desk, folder, prepared):
        """The desk lies in `folder`, and gets the hub as its `origin`."""

        def clone_bare(remote):
            desk.clone(remote.path, "--bare")
            # GitHub serves any commit that it still has, on a branch or not.
            remote.git("config", "uploadpack.allowAnySHA1InWant", "true")

        def add_origin(desk):
            desk.git("remote", "add", "origin", "../hub.git")
            desk.git("fetch", "-q", "origin")

        self.folder, self._jobs = folder, count()
        self.remote = prepared(Sandbox(folder / "hub.git"), clone_bare)
        self.desk = prepared(desk, add_origin)

    def tip(self, ref):
        return self.remote.git("rev-parse", "-q", "--verify", ref, status=None) or ZEROS

    def push(self, ref="refs/heads/main", source="HEAD"):
        """Push, and return the payload of the `push` event."""
        before = self.tip(ref)
        self.desk.git("push", "-q", "--force", "origin", f"{source}:{ref}")
        after = self.tip(ref)
        return {
            "ref": ref,
            "before": before,
            "after": after,
            "created": before == ZEROS,
            "deleted": after == ZEROS,
            "repository": {"full_name": "acme/project", "default_branch": "main"},
        }

    def propose(self, branch):
        """Make GitHub's trial merge, and return the payload of the `pull_request` event."""
        base, head = self.tip("main"), self.push(f"refs/heads/{branch}", branch)["after"]
        self.desk.git("switch", "-q", "--detach", base)
        self.desk.git("merge", "-q", "--no-ff", "--no-verify", "-m", "Trial", head)
        self.push("refs/pull/1/merge")
        return {
            "action": "opened",
            "number": 1,
            "pull_request": {"base": {"ref": "main", "sha": base}, "head": {"sha": head}},
            "repository": {"full_name": "acme/project", "default_branch": "main"},
        }

    def job(self, event):
        """A checkout of depth 1, as actions/checkout makes it, and the runner's variables."""
        ref = "refs/pull/1/merge" if "pull_request" in event else event.get("ref")
        ref = "refs/heads/main" if not ref or event.get("deleted") else ref
        temp = self.folder / f"job-{next(self._jobs)}"
        checkout = Sandbox.create(temp / "work")
        checkout.git("remote", "add", "origin", self.remote.path.as_uri())
        checkout.git("fetch", "-q", "--no-tags", "--depth=1", "origin", self.tip(ref))
        checkout.git("checkout", "-q", "FETCH_HEAD")
        (temp / "event.json").write_text(json.dumps(event))
        return checkout, {
            "GITHUB_ACTIONS": "true",
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_STEP_SUMMARY": str(temp / "summary.md"),
            "GITHUB_PATH": str(temp / "path"),
            "RUNNER_TEMP": str(temp),
        }
