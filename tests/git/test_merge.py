import random
import subprocess

from brain_git.git.entries import EXECUTABLE, FILE, SYMLINK, Entry
from brain_git.git.merge import Markers, MergedFile, Side, merge_files, merge_text

LONG = "".join(f"line {number}\n" for number in range(20))


def side(files):
    """From a mapping of paths to a text, or to a mode and a text. The text is its own id."""
    entries = {
        path: Entry(*file) if isinstance(file, tuple) else Entry(FILE, file)
        for path, file in files.items()
    }
    return Side(entries, lambda path: entries[path].oid.encode())


def merge(base, ours, theirs, wanted):
    merged = merge_files(side(base), side(ours), side(theirs))
    result = dict(side(ours).files)
    for path, edit in merged.edits.items():
        if isinstance(edit, MergedFile):
            result[path] = Entry(edit.mode, edit.data.decode())
        elif edit:
            result[path] = edit
            assert edit == side(theirs).files[path]
        else:
            del result[path]
    assert result == side(wanted).files
    return list(merged.conflicts)


def test_an_edit_follows_a_rename_from_either_side():
    moved, edited = {"b": LONG}, {"a": LONG + "more\n"}
    for sides in ((moved, edited), (edited, moved)):
        assert merge({"a": LONG}, *sides, {"b": LONG + "more\n"}) == []


def test_a_mode_and_a_text_merge():
    assert merge({"a": "1"}, {"a": (EXECUTABLE, "1")}, {"a": "2"}, {"a": (EXECUTABLE, "2")}) == []


def test_what_cannot_be_merged_is_named_and_no_file_is_lost():
    assert merge({"a": "1"}, {}, {"a": "2"}, {"a": "2"}) == ["a"]
    assert merge({}, {"a": "1"}, {"a/b": "2"}, {"a": "1"}) == ["a"]
    assert merge({}, {"a/b": "2"}, {"a": "1"}, {"a/b": "2"}) == ["a"]
    assert merge({"a": "\0"}, {"a": "\0x"}, {"a": "\0y"}, {"a": "\0x"}) == ["a"]
    assert merge({}, {"a": (SYMLINK, "x")}, {"a": "y"}, {"a": (SYMLINK, "x")}) == ["a"]
    assert merge({"a": LONG}, {"b": LONG}, {"c": LONG}, {"b": LONG, "c": LONG}) == ["a"]
    assert merge({}, {"a": "1", "a.b": "3"}, {"a/b": "2"}, {"a": "1", "a.b": "3"}) == ["a"]


def test_any_name_is_merged():
    for name in ("caf\udce9", "aux", "a\\b", "git~1/x"):
        assert merge({name: "1"}, {name: "1", "b": "2"}, {name: "3"}, {name: "3", "b": "2"}) == []


def test_texts_merge_as_git_merges_them(tmp_path):
    rng = random.Random(1)
    odd = [b"=======\n", b"<<<<<<< ours\n", b"caf\xe9\n", b" indented\n", b"a\rb\x85\n"]
    for _ in range(40):
        end = rng.choice([b"\n", b"\r\n"])
        base = [b"line %d\n" % number for number in range(5)]
        sides = {"ours": base[:], "base": base, "theirs": base[:]}
        for name in ("ours", "theirs"):
            sides[name][rng.randrange(5)] = rng.choice(odd)
        for name, lines in sides.items():
            text = b"".join(lines).replace(b"\n", end)
            (tmp_path / name).write_bytes(text.removesuffix(rng.choice([b"", end])))
        prefer = rng.choice([None, "ours", "theirs"])
        args = ["git", "merge-file", "-p", "--marker-size=9", *([f"--{prefer}"] if prefer else [])]
        args += ["-L", "hére", "-L", "base", "-L", "there", *sides]
        git = subprocess.run(args, cwd=tmp_path, capture_output=True, check=False)
        texts = [(tmp_path / name).read_bytes() for name in ("base", "ours", "theirs")]
        merged = merge_text(*texts, Markers("hére", "there", 9), prefer=prefer)
        assert (merged.data, bool(merged.conflict)) == (git.stdout, bool(git.returncode))
