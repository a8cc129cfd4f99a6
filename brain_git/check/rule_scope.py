"""Whether any rule may hold in some files. An agent's every edit asks, so this imports little."""

from collections.abc import Collection

from brain_git.store.view import View


def may_apply(view: View, paths: Collection[str]) -> bool:
    """Whether a rule may hold for these files. Any page's may, as anchors follow moved code."""
    return bool(paths) and view.catalog.may_have_rules()
