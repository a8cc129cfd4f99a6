"""Small writes, and the work of a user that they must leave alone."""

from brain_git.store.change import Change, Tag
from brain_git.write.workspace import Options, Workspace

PAGE = "brain/pages/queue.md"
NOTE = ["append-timeline", "--id", "queue", "--kind", "note", "--summary", "Seen"]


def land(sandbox, fill, **options):
    """Run a change that `fill(change, view)` describes."""

    def operation(view):
        change = Change("test")
        fill(change, view)
        return change

    return Workspace(sandbox.path, Options(**options)).write(operation)


def tagged(change, _view):
    change.write("skill/SKILL.md", "Text.\n")
    change.tags.append(Tag("skill", "1.0 beta..lock", "Install"))


def half_stage(sandbox):
    sandbox.write("src/app.py", "ONE\ntwo\nthree\n")
    sandbox.git("add", "src/app.py")
    sandbox.write("src/app.py", "ONE\ntwo\nTHREE\n")
    sandbox.write(".env", "KEY=value\n")
    sandbox.write("src/later.py", "later\n")
    sandbox.git("add", "--intent-to-add", "src/later.py")
    return users_work(sandbox)


def users_work(sandbox):
    return sandbox.status, sandbox.git("diff"), sandbox.git("diff", "--cached")
