"""The files that run git brain elsewhere: two GitHub workflows, and `.pre-commit-config.yaml`.

Each names an `Origin`: the repository from which another machine installs this program.
"""

import json
import re
from pathlib import Path
from string import Template
from typing import NamedTuple
from urllib.parse import urlsplit

from brain_git import bundled
from brain_git.clone import framework
from brain_git.errors import BrainError, UsageError, errors_in
from brain_git.formats.sources import without_credentials
from brain_git.formats.text import clean
from brain_git.formats.yaml_write import scalar
from brain_git.git import revisions
from brain_git.git.repository import Repository
from brain_git.store.change import Change, Owner
from brain_git.store.layout import UPDATES_WORKFLOW, WORKFLOW
from brain_git.store.view import View

UNPINNED = "HEAD"

_HOST = re.compile(r"[a-z+]+://[^/]*|[^/:]+:(?=[^\\])|")
_GITHUB = re.compile(r"(?:\w+://(?:git@)?|git@)github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?", re.I)
_SHORTHAND = re.compile(r"\w[\w-]*/[\w.-]+")
_REF = re.compile(r"\w[\w./+-]*")
_SHORT_ID = re.compile(r"(?!20\d{6}$)[0-9a-f]{7,39}", re.I)
"""A tag such as 20260131 is a date."""
_HINT = "pass --source URL[@REF], naming a git repository that holds git brain"
_MAY_PROPOSE = (
    "for the weekly updates, let GitHub Actions create pull requests: "
    "it is under Settings, Actions, General. If your copy of git brain is private, "
    "put a token that can read it and write here in the secret BRAIN_TOKEN"
)


class Origin(NamedTuple):
    url: str
    ref: str

    @property
    def github(self) -> str | None:
        """`OWNER/REPO`, if it is on GitHub."""
        match = _GITHUB.fullmatch(self.url)
        return match[1] if match else None

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:") or Path(self.url).is_absolute()


def find(source: str | None) -> Origin | None:
    """The repository that `URL[@REF]` names, or else the one that this program came from."""
    return _installed() if source is None else _parse(source.strip())


def require(source: str | None) -> Origin:
    """Like `find`, but refuse if there is no such repository."""
    origin = find(source)
    if origin:
        return origin
    raise BrainError("git brain was installed from a package, which names no repository", _HINT)


def _parse(source: str) -> Origin:
    """Read `URL[@REF]`, where the URL may also be a folder or GitHub's `OWNER/REPO`."""
    source = source.removeprefix("git+")
    host = _host(source)
    path, _, ref = source[len(host) :].partition("@")
    if not path or not source.isprintable() or "${{" in source or source.startswith("-"):
        raise UsageError(f"{source!r} is not the address of a repository", _HINT)
    if ref and not _REF.fullmatch(ref):
        raise UsageError(f"{ref!r} is not a tag, a branch or a commit", _HINT)
    if host:
        return Origin(without_credentials(host + path), ref or UNPINNED)
    folder = Path(path).expanduser()
    if not folder.is_dir() and _SHORTHAND.fullmatch(path):
        return Origin(f"https://github.com/{path}", ref or UNPINNED)
    if not (folder / ".git").exists() and not (folder / "HEAD").is_file():
        raise UsageError(f"there is no git repository at {folder}", _HINT)
    checkout = _checkout(folder)
    if checkout and not ref:
        ref = checkout.head().commit or ""
    return Origin(str(folder.resolve()), ref or UNPINNED)


def _host(address: str) -> str:
    """The start of an address that names a machine. A path on this one has none."""
    match = _HOST.match(address)
    return match[0] if match else ""


def _installed() -> Origin | None:
    """The repository that this program was installed from, as `direct_url.json` records it."""
    from importlib.metadata import distribution
    from urllib.request import url2pathname

    record = json.loads(distribution("brain-git").read_text("direct_url.json") or "{}")
    if "vcs_info" in record:
        return Origin(without_credentials(record["url"]), record["vcs_info"]["commit_id"])
    if "dir_info" not in record:
        return None
    checkout = _checkout(Path(url2pathname(urlsplit(record["url"]).path)))
    commit = checkout.head().commit if checkout else None
    if not checkout or not commit:
        return None
    # A remote is of use only at a commit that it has.
    shared = revisions.merge_base(checkout, "HEAD", "@{upstream}")
    remote = revisions.upstream_url(checkout)
    if shared and _host(remote):
        return Origin(without_credentials(remote), shared)
    return Origin(str(checkout.top), commit)


def _checkout(folder: Path) -> Repository | None:
    return Repository(folder) if (folder / ".git").exists() else None


_WORKFLOW = """\
name: Brain

on:
  push:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  brain:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
"""
# `uses` knows GitHub's own repositories and folders of the workspace, and nothing else.
_FROM_ELSEWHERE = """\
      - name: Fetch git brain
        env:
          URL: {url}
          REF: {ref}
        run: |
          git clone --quiet --no-checkout -- "$URL" .git-brain-action
          git -C .git-brain-action checkout --quiet "$REF" --
      - uses: ./.git-brain-action
"""


def workflow_change(view: View, source: str | None, path: str = WORKFLOW) -> Change:
    """Write one of the two workflows. One that is already there is its owner's."""
    change = Change()
    current = view.text(path)
    if current is not None and source is None:
        return change
    origin = require(source)
    text = _checks(origin) if path == WORKFLOW else _updates(origin)
    if current is None:
        change.write(path, text, Owner.USER)
        change.notes += _caveats(origin, path)
        if path == UPDATES_WORKFLOW:
            change.notes.append(_MAY_PROPOSE)
    elif clean(current) != text:
        change.notes.append(f"{path} was left as it is; delete it to have it written anew")
    return change


def _checks(origin: Origin) -> str:
    """The text of the workflow that runs the checks."""
    if not origin.github:
        return _WORKFLOW + _FROM_ELSEWHERE.format(url=scalar(origin.url), ref=scalar(origin.ref))
    if _SHORT_ID.fullmatch(origin.ref):
        raise UsageError(
            f"{origin.ref} is a shortened commit id, and GitHub runs no action by one",
            "give all 40 digits, a tag or a branch",
        )
    return f"{_WORKFLOW}      - uses: {origin.github}@{origin.ref}\n"


def _updates(origin: Origin) -> str:
    """The text of the workflow that proposes updates to skills."""
    url = (
        f"https://github.com/{origin.github}" if origin.github else origin.url
    )  # A job has no key.
    template = Template(bundled.template("brain-updates.yml"))
    return template.safe_substitute(url=scalar(url), ref=scalar(origin.ref))


def is_generated_workflow(text: str) -> bool:
    """Whether a workflow has only what `workflow_change` writes, whatever its origin."""

    def lines(text: str) -> set[str]:
        """A workflow's lines, without the values that name its origin."""
        return set(re.sub(r"(?m)\b(uses|URL|REF): .*", r"\1", clean(text)).splitlines())

    anywhere = Origin("", "")
    ours = (_checks(anywhere), _updates(anywhere))
    return "name: Brain" in text and any(lines(text) <= lines(each) for each in ours)


def framework_change(view: View, source: str | None) -> Change:
    """Add those of our hooks that `.pre-commit-config.yaml` lacks, and keep all that it has."""
    change = Change()
    present = framework.gates_in(view.snapshot.read(framework.CONFIG))
    missing = [gate for gate in framework.GATES if gate not in present]
    if not missing:
        named = None if source is None else require(source)
        if named and named not in framework.sources_in(view.text(framework.CONFIG) or ""):
            change.notes.append(
                f"{framework.CONFIG} has the hooks already, so --source was not used; "
                "change `repo` and `rev` there, or delete the hooks to have them written anew"
            )
        return change
    origin = find(source)
    if origin:
        hooks: list[dict[str, object]] = [{"id": gate} for gate in missing]
        repo = {"repo": origin.url, "rev": origin.ref, "hooks": hooks}
        change.notes += _caveats(origin, framework.CONFIG)
    else:
        repo = {"repo": "local", "hooks": list(map(_local_hook, missing))}
        change.notes.append(
            f"the hooks in {framework.CONFIG} are skipped where git-brain is not on PATH; "
            "with --source URL the framework installs it by itself"
        )
    with errors_in(framework.CONFIG):
        text = framework.with_repo(view.text(framework.CONFIG) or "", repo)
    change.write(framework.CONFIG, text, Owner.USER)
    return change


def _local_hook(gate: str) -> dict[str, object]:
    """A gate as a hook that runs the program on PATH, and passes where there is none."""
    command = f"git-brain hook {gate.removeprefix('brain-')}"
    hook: dict[str, object] = {
        "id": gate,
        "name": gate,
        "entry": f"sh -c 'if command -v git-brain >/dev/null; then {command}; fi'",
        "language": "system",
        "always_run": True,
        "pass_filenames": False,
        "stages": ["pre-commit", "manual"],
    }
    if gate == framework.CHECK:
        hook["verbose"] = True  # The framework would hide the warnings of a hook that passes.
    return hook


def _caveats(origin: Origin, path: str) -> list[str]:
    """Notes on why an origin that is written in this file may not serve other machines."""
    notes = []
    if origin.is_local:
        notes.append(
            f"{path} takes git brain from {origin.url}, which other machines cannot reach; "
            "put a URL there before you share it, or write it anew with --source URL@REF"
        )
    if origin.ref == UNPINNED:
        effect = "follows the newest git brain"
        if path == framework.CONFIG:
            effect = "keeps each machine at the git brain that it first fetched"
        notes.append(f"{path} {effect}; put a tag or a commit in place of HEAD")
    return notes
