"""What the site's benchmark times. Times are by the clock, so that they include a database server's work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from statistics import median

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks import api_timings, site_data
from captions.copies import text
from moderation.models import Batch, KeywordList, Role, Site, State, User, Video
from moderation.services.matching import grouping, rematching
from moderation.services.terms import keywords, rules
from moderation.webhooks import similar

TERMS = 100_000
SMALL = 1000
ALIKE_SHARE = 0.05  # Of the videos, which makes 5,000 of 100,000.
REPEATS, SLOW_REPEATS = 15, 3


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{label}: {time.perf_counter() - start:.2f} s", flush=True)


def time_rematch(change: str) -> None:
    with timed(f"Rematch of {rematching.outdated().count() * site_data.CAPTIONS_A_VIDEO:,} captions after {change}"):
        rematching.catch_up(Video.objects.all())


def time_copies(label: str, video: Video) -> None:
    """From the stored captions to the list of copies: the fingerprint, the search, the comparison and `similar`."""
    times = []
    for _ in range(REPEATS):
        text.plain.cache_clear()
        text.shingles.cache_clear()
        start = time.perf_counter()
        found = grouping.find(grouping.fingerprints([video])[video.pk])
        similar.of_videos([video], None)
        times.append(time.perf_counter() - start)
        assert found or not video.copies.exists()
    print(f"Finding the copies of {label}, among {Video.objects.count():,}: {1000 * median(times):.1f} ms", flush=True)


def time_pages(client: Client, original: Video) -> dict[str, tuple[float, int]]:
    """The median milliseconds and the number of queries of each page."""
    keyword_list, batch = KeywordList.objects.get(), Batch.objects.latest("pk")
    addresses = {
        "queue": "/queue/",
        "queue, one term": "/queue/?term=jackpot",
        "queue, one list": f"/queue/?list={keyword_list.uid}",
        "all videos": "/queue/?state=all",
        "clip": Video.objects.filter(state=State.REVIEW).latest("pk").get_absolute_url(),
        "clip with copies": original.get_absolute_url(),
        "search, one character": "/search/?q=的",
        "search, common words": "/search/?q=enter a valid",
        "search, no result": "/search/?q=the password is the",
        "overview": "/overview/",
        "report, a year": f"/report/?since={timezone.localdate() - timedelta(days=site_data.DAYS - 1)}",
        "suggestions": "/lists/suggestions/",
        "queue, with a deadline": "/queue/",
        "batch": batch.get_absolute_url(),
        "list": keyword_list.get_absolute_url(),
        "list, searched": f"{keyword_list.get_absolute_url()}?q=casino",
    }
    results = {}
    for name, address in addresses.items():
        Site.objects.update(deadline_medium=60 if name == "queue, with a deadline" else None)
        times = []
        for _ in range(SLOW_REPEATS if name == "suggestions" else REPEATS):
            start = time.perf_counter()
            assert client.get(address).status_code == 200
            times.append(time.perf_counter() - start)
        with CaptureQueriesContext(connection) as queries:
            client.get(address)
        results[name] = 1000 * median(times), len(queries)
    return results


def run(videos: int) -> None:
    call_command("migrate", verbosity=0)
    admin = User.objects.create(username="admin", role=Role.ADMIN)
    moderators = [User.objects.create(username=f"moderator{n}") for n in range(10)]
    client = Client(headers={"host": "localhost"})
    client.force_login(admin)

    data = "\n".join(site_data.terms(TERMS)).encode()
    with timed(f"Import of {TERMS:,} terms"):
        form = {"name": "list", "category": "other", "severity": 2, "active": "on"}
        assert client.post("/lists/new/", form | {"file": SimpleUploadedFile("list.txt", data)}).status_code == 302
    with timed("Building their matcher"):
        assert rules.current_rules().matchers
    keyword_list, revision = KeywordList.objects.get(), Site.objects.get().revision
    keywords.add_terms(admin, keyword_list, site_data.PLANTED)

    pages = []
    for size in (SMALL, videos):
        original = site_data.add_copies(admin, round(ALIKE_SHARE * size), revision)
        site_data.grow(admin, size, revision)
        time_rematch(f"adding {len(site_data.PLANTED)} terms")
        site_data.age(moderators)
        pages.append(time_pages(client, original))
        time_copies("a video with none", Video.objects.latest("pk"))
        time_copies(f"a video with {original.copies.count():,}", original.copies.latest("pk"))
    with timed("What a new term would flag"):
        client.post("/lists/impact/", {"text": "lottery"})

    print(f"\n| Page | {SMALL:,} videos | {videos:,} videos | Ratio | Queries |\n|---|---|---|---|---|")
    for name, (small, few) in pages[0].items():
        large, many = pages[1][name]
        print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} | {few}, {many} |")
    api_timings.run(admin)
