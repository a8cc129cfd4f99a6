"""The commands that read and write pages."""

import sys
from collections.abc import Sequence
from typing import Any

import click

from brain_git.brain import Brain
from brain_git.cli import options, output, stdin
from brain_git.errors import UsageError
from brain_git.formats import lists
from brain_git.formats.categories import STATUSES

_STATUSES = ", ".join(STATUSES)
_RULE_FLAGS = ("forbid", "require", "drop_rule")
_forbid = click.option(
    "--forbid",
    metavar="PATTERN",
    multiple=True,
    help="Code that no change may bring in, like 'eval($$$)'; or text:WORDS, or regex:PATTERN.",
)
_require = click.option(
    "--require", metavar="PATTERN", multiple=True, help="Code that is there now, and must stay."
)


@options.writer("create-page", "Pages")
@click.option("--id", "id", help="Lower-case words and hyphens. By default, made from the title.")
@click.option("--category", help="project, concept, decision, person, reference or a wiki kind.")
@click.option("--title", help="What the page is about.")
@click.option("--from", "from_commit", metavar="COMMIT", help="Fill in the rest from a commit.")
@click.option("--tags", metavar="A,B", multiple=True, help="Its tags.")
@click.option("--status", default="active", help=f"One of {_STATUSES}. By default, active.")
@options.source
@click.option("--truth", metavar="TEXT|-", help="What is believed; - reads standard input.")
@options.covers
@_forbid
@_require
@options.reinstate
def create_page(brain: Brain, truth: str | None, **flags: Any) -> None:
    """Make a page.

    It needs --category and --title, or --from. A commit gives its title, its reason, the symbols
    that it touched, and itself as the source. For a revert, a rule is shown that would keep the
    change out.
    """
    for name in ("category", "title"):
        if flags[name] is None and flags["from_commit"] is None:
            raise click.MissingParameter(param_hint=f"'--{name}'", param_type="option")
        flags[name] = flags[name] or ""
    output.result(brain.pages.create(truth=stdin.text(truth, "--truth"), **flags))


@options.writer("update-truth", "Pages")
@options.page_id
@click.option("--summary", help="Why the belief changed.")
@click.option("--truth", metavar="TEXT|-", help="The new truth. By default, standard input.")
@click.option("--title", help="A new title. Without --truth, only the title changes.")
@options.source
@click.option("--kind", help="decision (the default), evidence, reversal or note.")
@click.option("--expect", metavar="BLOB", help="Refuse unless `read-page --json` still gives this.")
@options.covers
@_forbid
@_require
@click.option("--drop-rule", metavar="PATTERN", multiple=True, help="Remove the rule that has it.")
@options.reverses
@options.reinstate
def update_truth(
    brain: Brain, id: str, truth: str | None, covers: tuple[str, ...], **flags: Any
) -> None:
    """Replace what a page believes, and record why.

    The new truth comes from standard input. It lands in one commit with its timeline entry and the
    index. The sentences that it takes out are shown.

    --forbid and --require add to the page's rules. With a rule or a title and no --truth, the truth
    stays as it is.
    """
    may_keep_truth = flags["title"] is not None or any(flags[name] for name in _RULE_FLAGS)
    if truth == "-" or (truth is None and not may_keep_truth):
        truth = options.read_stdin("new truth")
    else:
        truth = stdin.text(truth, "--truth")
    output.result(brain.pages.update_truth(id, truth, covers=covers or None, **flags))


@options.writer("append-timeline", "Pages")
@options.page_id
@click.option("--kind", required=True, help="decision, evidence, reversal or note.")
@click.option("--summary", metavar="TEXT|-", required=True, help="What happened.")
@options.source
@click.option("--affects", metavar="A,B", multiple=True, help="Pages or files that it bears on.")
@options.reverses
def append_timeline(
    brain: Brain, id: str, kind: str, summary: str, affects: tuple[str, ...], **flags: Any
) -> None:
    """Add an entry to a page's timeline."""
    summary = (stdin.text(summary, "--summary") or "").strip()
    done = brain.pages.append_timeline(
        id, kind=kind, summary=summary, affects=lists.items(affects), **flags
    )
    output.result(done, nothing="nothing to change: the last entry says the same")


@options.writer("set-tags", "Pages")
@options.page_id
@click.option(
    "--tags", metavar="A,B", required=True, multiple=True, help="All its tags; '' for none."
)
def set_tags(brain: Brain, id: str, tags: tuple[str, ...]) -> None:
    """Replace a page's tags."""
    output.result(brain.pages.set_tags(id, tags))


@options.writer("rename-page", "Pages")
@click.argument("old", shell_complete=options.complete_page)
@click.argument("new", required=False)
@click.option("--share", is_flag=True, help="Move a page of your global brain into this project's.")
def rename_page(brain: Brain, old: str, new: str | None, share: bool) -> None:
    """Rename a page and the links to it.

    Links in timelines stay as they were written. With --share, NEW may be left out.
    """
    if share:
        output.result(brain.pages.share(old, new))
    elif new is None:
        raise UsageError("the new id is missing", f"run `git brain rename-page {old} NEW`")
    else:
        output.result(brain.pages.rename(old, new))


@options.writer("archive-page", "Pages")
@options.page_id
@click.option("--reversal-summary", help="Why it no longer holds.")
def archive_page(brain: Brain, id: str, reversal_summary: str | None) -> None:
    """Retire a page. Nothing is deleted."""
    output.result(brain.pages.archive(id, reversal_summary=reversal_summary))


@options.writer("update-root", "Pages")
@click.argument("slug", required=False)
@click.option("--slug", "slug_flag", hidden=True)
def update_root(brain: Brain, slug: str | None, slug_flag: str | None) -> None:
    """Replace a root page with standard input.

    SLUG is background, architecture, flow, mindmap, stack or roadmap.
    """
    slug = slug or slug_flag
    if not slug:
        raise click.UsageError("Missing argument 'SLUG'.", click.get_current_context())
    output.result(brain.pages.update_root(slug, options.read_stdin("root page")))


@options.writer("batch", "Pages")
@click.option("-m", "--message", help="The commit's subject.")
def batch(brain: Brain, message: str | None) -> None:
    """Run many operations as one commit, or none.

    Standard input has a JSON object on each line. "op" names a command that writes a page or the
    diary, and the other keys are its flags:

    \b
      {"op": "create-page", "id": "queue", "category": "decision", "title": "Queue"}
      {"op": "update-truth", "id": "queue", "truth": "Postgres.", "summary": "It is enough"}
    """
    lines = options.read_stdin("list of operations", options.read_json)
    output.result(brain.history.batch(lines, message=message))


@options.reader("read-page", "Pages")
@click.argument("id", shell_complete=options.complete_page)
@click.option("--truth", is_flag=True, help="Only the compiled truth.")
def read_page(brain: Brain, id: str, truth: bool) -> None:
    """Print a page."""
    if output.mode.json:
        page = brain.pages.read(id)._asdict()
        if truth:
            del page["text"]
        output.json(page)
    elif truth:
        output.document(brain.pages.read(id).truth + "\n")
    else:
        output.document(brain.pages.text(id))


@options.reader("read-root", "Pages")
@click.argument("slug")
def read_root(brain: Brain, slug: str) -> None:
    """Print a root page.

    SLUG is background, architecture, flow, mindmap, stack or roadmap.
    """
    page = brain.pages.read_root(slug)
    if output.mode.json:
        output.json(page)
    else:
        output.document(page.text)


@options.reader("list-pages", "Pages")
@click.option("--category", help="Only this category or wiki kind.")
@click.option("--status", help=f"Only pages with this status: {_STATUSES}.")
@click.option("--tag", help="Only pages with this tag.")
def list_pages(brain: Brain, category: str | None, status: str | None, tag: str | None) -> None:
    """List pages: id, title, category and status.

    In a pipe the columns are parted by tabs.
    """
    if output.mode.json:
        output.json(brain.pages.list(category=category, status=status, tag=tag))
    elif category or status or tag:
        pages = brain.pages.list(category=category, status=status, tag=tag)
        rows = [(page.id, page.title, page.category, page.status) for page in pages]
        _print_rows(rows, "(no pages match)")
    else:
        _print_rows(brain.pages.overview(), "(no pages yet)")


def _print_rows(rows: Sequence[Sequence[str]], when_empty: str) -> None:
    """Print rows: aligned on a terminal, and parted by tabs in a pipe."""
    if not rows:
        output.line(when_empty)
    elif sys.stdout.isatty():
        output.table(rows)
    else:
        output.tabbed(rows)


@options.writer("reindex", "Checks")
@click.option("--check", is_flag=True, help="Change nothing; fail if an index is out of date.")
@click.option("--at", metavar="REV|DATE", help="With --check, the brain as it was then.")
def reindex(brain: Brain, check: bool) -> int:
    """Make the index of pages anew."""
    if check:
        return output.report("reindex", brain.checks.index())
    output.result(brain.pages.reindex(), nothing="the index is up to date")
    return 0


@options.reader("lint-links", "Checks")
def lint_links(brain: Brain) -> int:
    """Find broken links in current text.

    Timelines are history and are not checked.
    """
    return output.report("lint-links", brain.checks.links(), clean="OK (no broken links)")
