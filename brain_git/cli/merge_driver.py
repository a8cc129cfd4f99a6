"""`merge-driver`, which git runs on each of the brain's files that both sides changed."""

from pathlib import Path

import click

from brain_git.cli import options, output
from brain_git.clone.merge_driver import CONFLICT_STATUS
from brain_git.git.merge import Markers
from brain_git.history.merge import reuse
from brain_git.history.merge.driver import merge_stored
from brain_git.history.merge.files import Merger, notes
from brain_git.history.merge.index import loses_an_edit

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@options.plain("merge-driver", hidden=True)
@click.argument("base", type=FILE)
@click.argument("ours", type=FILE)
@click.argument("theirs", type=FILE)
@click.argument("marker_size", type=click.IntRange(1))
@click.argument("path")
def merge_driver(base: Path, ours: Path, theirs: Path, marker_size: int, path: str) -> int:
    """Merge one of the brain's files into OURS. Git runs this."""
    merger = Merger(Markers(size=marker_size))
    sides = [file.read_bytes() for file in (base, ours, theirs)]
    merged = merge_stored(merger, path, *sides)
    ours.write_bytes(merged.data)
    if merged.conflict == reuse.REASON:  # Such a file has no markers to explain it.
        output.note(f"{path}: {merged.conflict}")
    if loses_an_edit(path, *sides):
        output.note("a page was renamed and edited: run `git brain reindex` after this merge")
    for note in notes(merger.overruled):
        output.note(note)
    if output.mode.json:
        output.json({"path": path, "conflict": merged.conflict})
    return CONFLICT_STATUS if merged.conflict else 0
