"""Headless Chromium and Firefox, offline, for pages on disk."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PROGRAMS = {
    "chromium": shutil.which("chromium") or shutil.which("chromium-browser"),
    "firefox": shutil.which("firefox-esr") or shutil.which("firefox"),
}
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
# Firefox cannot be told a tab's colour scheme, so all of its tabs have a dark system.
_PREFERENCES = {
    "network.dns.disabled": True,
    "layout.css.prefers-color-scheme.content-override": 0,
    # Playwright never sees a navigation end if Firefox takes the page from memory.
    "browser.sessionhistory.max_total_viewers": 0,
}


@contextmanager
def launch(name="chromium"):
    """The system's own browser. The channel `moz-firefox` drives Firefox by WebDriver BiDi."""
    with sync_playwright() as playwright:
        how = {"args": _FLAGS}
        if name == "firefox":
            how = {"channel": "moz-firefox", "firefox_user_prefs": _PREFERENCES}
        running = playwright[name].launch(executable_path=PROGRAMS[name], **how)
        yield running
        running.close()


@contextmanager
def tab(browser, **settings):
    """It fails on closing if a page logged anything, threw, or asked for what is not on disk."""
    context = browser.new_context(offline=True, **settings)
    page, faults = context.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on(
        "request", lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent.url)
    )
    try:
        yield page
    finally:
        context.close()
    assert not faults, faults
