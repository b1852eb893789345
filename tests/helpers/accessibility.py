"""Checks the page that a browser shows."""

from axe_playwright_python.sync_playwright import Axe


def faults_on(page):
    """What axe-core calls serious, and whether the page is wider than the window."""
    found = [
        (page.url, violation["id"], violation["nodes"][0]["html"])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append((page.url, "too wide"))
    return found
