"""The files that run the checks elsewhere: a GitHub workflow, and the framework's configuration."""

from brain_git.doctor import origin
from brain_git.doctor.origin import Origin
from brain_git.errors import FormatError
from brain_git.formats import framework
from brain_git.formats.text import clean
from brain_git.formats.yaml_write import scalar
from brain_git.git.change import Change, Owner
from brain_git.layout import WORKFLOW
from brain_git.view import View

_WORKFLOW = """\
name: Brain

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  brain:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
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


def workflow_change(view: View, source: str | None) -> Change:
    """Write the workflow that runs the Action. One that is already there is its owner's."""
    change, current = Change(), view.text(WORKFLOW)
    if current is not None and source is None:
        return change
    found = origin.require(source)
    if found.github:
        text = f"{_WORKFLOW}      - uses: {found.github}@{found.ref}\n"
    else:
        text = _WORKFLOW + _FROM_ELSEWHERE.format(url=scalar(found.url), ref=scalar(found.ref))
    if current is None:
        change.write(WORKFLOW, text, Owner.USER)
        change.notes += _caveats(found, WORKFLOW)
    elif clean(current) != text:
        change.notes.append(f"{WORKFLOW} was left as it is; delete it to have it written anew")
    return change


def framework_change(view: View, source: str | None) -> Change:
    """Add those of our hooks that `.pre-commit-config.yaml` lacks, and keep all that it has."""
    change, present = Change(), framework.gates_in(view.snapshot.read(framework.CONFIG))
    if not (missing := [gate for gate in framework.GATES if gate not in present]):
        named = None if source is None else origin.require(source)
        if named and named not in framework.sources_in(view.text(framework.CONFIG) or ""):
            change.notes.append(
                f"{framework.CONFIG} has the hooks already, so --source was not used; "
                "change `repo` and `rev` there, or delete the hooks to have them written anew"
            )
        return change
    if found := origin.find(source):
        hooks: list[dict[str, object]] = [{"id": gate} for gate in missing]
        repo = {"repo": found.url, "rev": found.ref, "hooks": hooks}
        change.notes += _caveats(found, framework.CONFIG)
    else:
        repo = {"repo": "local", "hooks": list(map(_local_hook, missing))}
        change.notes.append(
            f"the hooks in {framework.CONFIG} need git-brain on PATH; "
            "with --source URL the framework installs it by itself"
        )
    try:
        text = framework.with_repo(view.text(framework.CONFIG) or "", repo)
    except FormatError as error:
        raise error.at(framework.CONFIG) from None
    change.write(framework.CONFIG, text, Owner.USER)
    return change


def _local_hook(gate: str) -> dict[str, object]:
    return {
        "id": gate,
        "name": gate,
        "entry": f"git-brain hook {gate.removeprefix('brain-')}",
        "language": "system",
        "always_run": True,
        "pass_filenames": False,
    }


def _caveats(found: Origin, path: str) -> list[str]:
    notes = []
    if found.is_local:
        notes.append(
            f"{path} takes git brain from {found.url}, which other machines cannot reach; "
            "put a URL there before you share it, or write it anew with --source URL@REF"
        )
    if found.ref == origin.UNPINNED:
        notes.append(f"{path} follows the newest git brain; put a tag or a commit in place of HEAD")
    return notes
