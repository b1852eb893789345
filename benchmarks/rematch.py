"""Times a rematch under a stream of edits, and with one and two workers: python -m benchmarks.rematch"""

import sqlite3
import subprocess
import time
from contextlib import closing
from statistics import median
from uuid import UUID

from benchmarks.matching import made_up_terms
from benchmarks.running_site import COMMAND, Site, site

TERMS = 100_000
VIDEOS = 3000
EDIT_SECONDS = 2
EDITS = 15
POLL_SECONDS = 0.2
FILL = """
from benchmarks import site_data
from moderation.models import Site, User
site_data.grow(User.objects.get(), {videos}, Site.objects.get().revision)
"""


def fill(running: Site, videos: int) -> None:
    program = FILL.format(videos=videos)
    subprocess.run([*COMMAND, "shell", "--no-imports", "-c", program], env=running.environment, check=True)
    running.settle()


def query(running: Site, sql: str) -> list[str]:
    with closing(sqlite3.connect(running.data / "captionwatch.sqlite3")) as database:
        return [value for (value,) in database.execute(sql)]


def revision(running: Site) -> int:
    return int(query(running, "SELECT revision FROM moderation_site")[0])


def reached(running: Site, revision: int) -> bool:
    return int(query(running, "SELECT min(revision) FROM moderation_video")[0]) >= revision


def import_terms(running: Site) -> str:
    terms = [f"{term}{number % 7}" for number, term in enumerate(made_up_terms(TERMS))]
    return f"lists/{running.call('POST', 'lists', json={'name': 'Large', 'terms': terms})['id']}/terms"


def under_edits() -> None:
    """The edits begin as soon as the large list is in. The oldest videos are asked for, which a rematch takes last."""
    with site(readers=2) as running:
        fill(running, VIDEOS)
        uids = iter(query(running, "SELECT uid FROM moderation_video ORDER BY id"))
        terms = import_terms(running)
        began, imported, finished = time.perf_counter(), revision(running), None
        waits, edits = [], 0
        while edits < EDITS:
            if time.perf_counter() - began >= edits * EDIT_SECONDS:
                running.call("POST", terms, json={"terms": [f"edit number {edits}"]})
                edits += 1
            asked = time.perf_counter()
            running.call("GET", f"videos/{UUID(next(uids))}")
            waits.append(time.perf_counter() - asked)
            if not finished and reached(running, imported):
                finished = time.perf_counter() - began
            time.sleep(POLL_SECONDS)
        print(f"{VIDEOS:,} videos had met {TERMS:,} new terms after {finished or float('inf'):.1f} s of edits")
        ranked = sorted(enumerate(waits, 1), key=lambda wait: -wait[1])
        slowest = ", ".join(f"{seconds:.2f} s (no. {number})" for number, seconds in ranked[:3])
        print(f"{len(waits)} reports: median {1000 * median(waits):.0f} ms, slowest {slowest}")


def rate(workers: int) -> float:
    """Videos a second after one new term, with the large list active."""
    videos = 4 * VIDEOS
    with site(readers=workers) as running:
        terms = import_terms(running)
        fill(running, videos)
        began = time.perf_counter()
        running.call("POST", terms, json={"terms": ["jackpot"]})
        edited = revision(running)
        while not reached(running, edited):
            time.sleep(POLL_SECONDS / 4)
        return videos / (time.perf_counter() - began)


def main() -> None:
    under_edits()
    one, two = rate(1), rate(2)
    print(f"One worker rematches {one:,.0f} videos a second, and two {two:,.0f}: {two / one:.2f} times as fast")


if __name__ == "__main__":
    main()
