"""Time `git brain view` on a generated brain, and then the site in Chromium.

    python -m benchmarks.view [PAGES] [--vault]

The first build starts with no catalog and no site. The browser's part needs `chromium` on PATH.
"""

import argparse
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from benchmarks import generate, program, vault
from tests.support import browser


@contextmanager
def timed(label):
    start = time.perf_counter()
    yield
    print(f"{label:<34}{time.perf_counter() - start:8.2f} s", flush=True)


def build(label, repository):
    with timed(label):
        cpu = program.run(repository, "view").cpu
    print(f"{'  of CPU':<34}{cpu:8.2f} s")


def use(site, pages):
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


def main(pages, in_vault):
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch) / "brain"
        if in_vault:
            vault.make_vault(repository, pages)
            program.run(repository, "init", "--vault")
            for catalog in repository.glob(".git/brain/catalog-*"):
                catalog.unlink()
        else:
            generate.generate(repository, pages)
        build(f"first build of {pages:,} pages", repository)
        build("second build", repository)
        site = repository / ".git/brain/site"
        size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
        print(f"{'size of the site':<34}{size / 1e6:8.0f} MB")
        if in_vault:
            return
        if browser.PROGRAMS["chromium"]:
            use(site, pages)
        else:
            print("there is no chromium on PATH, so the site was not opened")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", type=int, nargs="?", default=10_000)
    parser.add_argument(
        "--vault", action="store_true", help="build an Obsidian vault's site instead"
    )
    arguments = parser.parse_args()
    main(arguments.pages, arguments.vault)
