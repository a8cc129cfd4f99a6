"""After `sync`, a clone is what `git pull` leaves in its twin, under random histories and settings.

`SYNC_ROUNDS=150` runs more rounds. Each round is seeded by its number.
"""

import os
import random
import shutil

import pytest

from tests.support.sandbox import Sandbox
from tests.support.teams import note, use_filters, with_driver

ROUNDS = int(os.environ.get("SYNC_ROUNDS", "6"))

ATTRIBUTES = {
    "sec": "filter=rot13",
    "bin": "filter=lfs diff=lfs merge=lfs -text",
    "crlf": "text eol=crlf",
    "id": "ident",
    "u16": "text working-tree-encoding=UTF-16LE eol=lf",
}
PAGE_ATTRIBUTES = ["", "", "filter=rot13", "filter=lfs", "eol=crlf"]
FOLDERS = ["", "src/", "src/deep/", "far/"]
SPARSE = [
    None,
    None,
    ["--cone", "brain", "mine", "src/deep"],
    ["--no-cone", "/*", "!/far/", "!*.id"],
]


class Author:
    """Makes the history that both clones take in."""

    def __init__(self, box, rng):
        self.box, self.rng = box, rng
        self.kinds = ["txt"]
        self.files = []
        self.names = (f"f{number}" for number in range(1000))

    def commit(self, steps):
        moves = [self.add, self.add, self.add_attribute, self.edit, self.edit, self.delete]
        moves += [self.rename, self.flip_bit, self.link, self.swap, self.filter_texts]
        for _ in range(steps):
            (self.rng.choice(moves) if self.files else self.add)()
        self.box.commit()

    def new_path(self, kind):
        return f"{self.rng.choice(FOLDERS)}{next(self.names)}.{kind}"

    def write(self, path):
        text = "$Id$\n" + "".join(f"line {self.rng.random()}\n" for _ in range(3))
        (self.box / path).unlink(missing_ok=True)
        self.box.write(path, text.encode("utf-16-le" if path.endswith("u16") else "utf-8"))

    def take(self):
        return self.files.pop(self.rng.randrange(len(self.files)))

    def add(self, kind=None):
        self.files.append(self.new_path(kind or self.rng.choice(self.kinds)))
        self.write(self.files[-1])

    def attribute(self, line):
        self.box.write(".gitattributes", f"{self.box.read('.gitattributes')}{line}\n")

    def add_attribute(self):
        kind = self.rng.choice(list(ATTRIBUTES))
        self.attribute(f"*.{kind} {ATTRIBUTES[kind]}")
        self.kinds.append(kind)
        self.add(kind)

    def filter_texts(self):
        """Put a filter on files that exist already."""
        self.attribute(f"/src/**/*.txt filter={self.rng.choice(['rot13', 'lfs'])}")
        self.box.git("add", "-A")
        self.box.git("add", "--renormalize", ".")

    def edit(self):
        self.write(self.rng.choice(self.files))

    def delete(self):
        (self.box / self.take()).unlink()

    def rename(self):
        old = self.take()
        self.files.append(self.new_path(old.rpartition(".")[2]))
        os.renames(self.box / old, self.box / self.files[-1])

    def flip_bit(self):
        if not (file := self.box / self.rng.choice(self.files)).is_symlink():
            file.chmod(file.stat().st_mode ^ 0o111)

    def link(self):
        (file := self.box / self.rng.choice(self.files)).unlink()
        file.symlink_to(self.rng.choice(["nowhere", "../src"]))

    def swap(self):
        """Turn a file into a folder, or such a folder back into a file."""
        old = self.take()
        (self.box / old).unlink()
        new, was_swapped, _ = old.rpartition("/inner.")
        if was_swapped:
            (self.box / new).rmdir()
        self.files.append(new if was_swapped else f"{old}/inner.txt")
        self.write(self.files[-1])


def write_to_brain(box, rng, name):
    """Changes that merge without a conflict, though both sides may touch the same files."""
    if rng.random() < 0.6:
        note(box, f"From {name}")
    if rng.random() < 0.5:
        box.create_page(name)
    number = 0 if name == "here" else 19
    notes = "brain/assets/notes.crlf"
    box.replace(notes, f"item {number}.", f"item {number}, from {name}.")
    if name == "there" and rng.random() < 0.4:
        box.git("mv", notes, "brain/assets/moved.crlf")
    box.commit()


def stage_work(box):
    box.write("mine/staged", "staged\n")
    box.write("mine/added", "added\n")
    box.git("add", "mine/staged", "mine/added")
    box.git("rm", "-q", "mine/removed")


def disk(box):
    """Each file's mode and bytes, each link's target, and each folder."""
    found = {}
    for folder, folders, files in os.walk(box.path):
        folders[:] = [name for name in folders if name != ".git"]
        for name in folders + files:
            file = box / folder / name
            content = file.readlink() if file.is_symlink() else file.is_dir() or file.read_bytes()
            found[str(file.relative_to(box.path))] = file.lstat().st_mode, content
    return found


def state(box):
    return {
        "disk": disk(box),
        "tree": box.git("ls-tree", "-r", "HEAD").splitlines(),
        "index": box.git("ls-files", "-s", "-t").splitlines(),
        "status": box.git("status", "--porcelain=v2", "-uall").splitlines(),
    }


def start(folder, rng):
    """The author's repository, and the hub that it pushes to."""
    algorithm = rng.choice(["sha1", "sha256"])
    box = Sandbox.create(folder / "author", f"--object-format={algorithm}")
    hub = Sandbox.create(folder / "hub.git", "--bare", f"--object-format={algorithm}")
    hub.git("config", "uploadpack.allowFilter", "true")
    use_filters(box)
    rules = ["/brain/**/*.md merge=brain", f"/brain/pages/*.md {rng.choice(PAGE_ATTRIBUTES)}"]
    rules.append(f"/brain/assets/* {rng.choice(['', ATTRIBUTES['crlf'], 'ident'])}")
    files = {f"mine/{name}": "old\n" for name in ("staged", "unstaged", "removed", "missing")}
    files["brain/assets/notes.crlf"] = "".join(f"item {number}.\n" for number in range(20))
    box.commit(files | {".gitattributes": "\n".join(rules) + "\n", "brain/index.md": ""})
    box.create_page("queue")
    box.git("remote", "add", "origin", hub.path.as_uri())
    return Author(box, rng), hub


def clone(hub, folder, rng):
    flags = rng.choice([[], ["--filter=blob:none"]])
    flags += ["-c", f"core.autocrlf={rng.choice(['false', 'false', 'true', 'input'])}"]
    box = with_driver(hub.clone(folder / "ours", *flags))
    if sparse := rng.choice(SPARSE):
        box.git("sparse-checkout", "set", *sparse)
    return box


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_sync_leaves_what_pull_leaves(seed, tmp_path):
    rng = random.Random(seed)
    author, hub = start(tmp_path, rng)
    author.commit(8)
    author.box.git("push", "-q", "origin", "main")
    ours = clone(hub, tmp_path, rng)
    known = [path for path in author.files if (ours / path).is_file()]

    for _ in range(rng.randint(1, 2)):
        author.commit(rng.randint(2, 6))
    if rng.random() < 0.7:
        write_to_brain(author.box, rng, "there")
    author.box.git("push", "-q", "origin", "main")

    if diverges := rng.random() < 0.5:
        write_to_brain(ours, rng, "here")
    ours.write("mine/unstaged", "unstaged\n")
    ours.write("mine/untracked", "untracked\n")
    (ours / "mine/missing").unlink()
    if known and rng.random() < 0.25:  # This edit may be in the way.
        (file := ours / rng.choice(known)).write_bytes(file.read_bytes() * 2)
    twin = Sandbox(shutil.copytree(ours.path, tmp_path / "twin", symlinks=True))
    twin.git("update-index", "-q", "--refresh", status=None)

    # Git will not make a merge commit while anything is staged, so the twin then stages afterwards.
    stage_work(ours)
    if not diverges:
        stage_work(twin)
    pulled = twin.process("git", "pull", "--no-rebase", "--no-edit", status=None)
    if diverges:
        stage_work(twin)
    # A merge that git refuses still checks edited files out again. A refused sync touches nothing.
    wanted = state(ours if pulled.status else twin)
    synced = ours.run("sync", status=None)

    assert bool(synced.status) == bool(pulled.status), f"{synced.text}\n{pulled.text}"
    assert not pulled.status or "would be overwritten" in pulled.text, pulled.text
    assert state(ours) == wanted
