"""Time `git brain view` on a generated brain, and then the site in Chromium.

    python -m benchmarks.view [PAGES] [--vault]

The first build starts with no catalog and no site. The browser's part needs `chromium` on PATH, and
is left out for a vault.
"""

import argparse
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from benchmarks import generate, scratch, timing, vault
from benchmarks.processes import brain
from tests.support import browser


@contextmanager
def timed(label):
    start = time.perf_counter()
    yield
    print(f"{label}: {time.perf_counter() - start:.2f} s")


def build(repository):
    """Time the first build and a second one. Returns the site's folder."""
    for label in ("first build", "second build"):
        print(f"{label}: {timing.median([brain(repository, 'view')])}")
    site = repository / ".git/brain/site"
    size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
    print(f"size of the site: {size / 1e6:.0f} MB")
    return site


def browse(site, pages):
    """Time each screen of a site, and two searches."""
    expect.set_options(timeout=60_000)
    with browser.launch() as chromium, browser.tab(chromium) as tab:
        for label, address, shown in (
            ("open the overview", "index.html", ".graph circle"),
            ("open the graph", "graph.html", ".graph circle"),
            ("open the list of pages", "lists/all_pages.html", ".row"),
            ("open a page", f"pages/{generate.page_id(0)}.html", ".prose"),
        ):
            with timed(label):
                tab.goto((site / address).as_uri())
                expect(tab.locator(shown).first).to_be_visible()
        status = tab.locator("#search [role=status]")
        with timed("open the search"):
            tab.keyboard.press("/")
            expect(status).to_contain_text(f"{pages:,} pages")
        for label, words, answer in (
            ("search for the commonest word", generate.WORDS[0], "The best"),
            ("search for one page", f'"{generate.page_id(pages - 1)}"', "1 result"),
        ):
            with timed(label):
                tab.get_by_role("combobox").fill(words)
                expect(status).to_contain_text(answer)


def new_vault(folder, notes):
    vault.make_vault(folder, notes)
    brain(folder, "init", "--vault")
    for catalog in folder.glob(".git/brain/catalog-*"):
        catalog.unlink()
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="?", default=10_000)
    parser.add_argument("--vault", action="store_true", help="build the site of an Obsidian vault")
    args = parser.parse_args()
    print(f"{args.pages:,} pages")
    with scratch.folder() as top:
        if args.vault:
            build(new_vault(top / "vault", args.pages))
            return
        site = build(generate.generate(top / "repo", args.pages))
        if browser.PROGRAMS["chromium"]:
            browse(site, args.pages)
        else:
            print("there is no chromium on PATH, so the site was not opened")


if __name__ == "__main__":
    main()
