"""Fills a site with made-up videos. Their captions are ordinary text, and one video in ten has a keyword."""

import gettext
import json
import random
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from secrets import token_hex
from string import ascii_lowercase

import django
from django.db import connection, transaction
from django.db.models import F, Max
from django.utils import timezone

from captions.copies import fingerprint
from moderation.models import (
    Batch,
    Category,
    CopyGroup,
    Decision,
    Detection,
    GroupChange,
    Sample,
    SampleKey,
    Scan,
    State,
    StoredCaption,
    Tally,
    Upload,
    User,
    Video,
    bulk,
)
from moderation.models.records.tallies import quarter_of
from moderation.services import search, states
from moderation.services.matching import grouping
from moderation.services.terms import keywords

CAPTIONS_A_VIDEO = 20
VIDEOS_A_BATCH = 500
DAYS = 365
PLANTED = ["加微信", "网络赌博", "六合彩", "카지노", "바카라", "online casino", "free bitcoin", "jackpot"]
chance = random.Random(1)
key_uses = Counter[int]()


@cache
def sentences() -> list[list[str]]:
    """Django's own messages, in Chinese, Korean and English."""
    languages: dict[str, list[str]] = {"zh_Hans": [], "ko": [], "en": []}
    for language in ("zh_Hans", "ko"):
        for path in sorted(Path(django.__file__).parent.glob(f"**/{language}/LC_MESSAGES/*.mo")):
            with path.open("rb") as file:
                messages = vars(gettext.GNUTranslations(file))["_catalog"]
            for english, text in messages.items():
                if isinstance(english, str) and 8 < len(english) < 50 and "%" not in english:
                    languages[language].append(text)
                    languages["en"].append(english)
    return list(languages.values())


def terms(count: int) -> list[str]:
    """Random terms in the three scripts."""
    alphabets = [
        ([chr(code) for code in range(0x4E00, 0x9FA5)], 4),
        ([chr(code) for code in range(0xAC00, 0xD7A4)], 4),
        (list(ascii_lowercase), 9),
    ]
    return ["".join(chance.choices(letters, k=k)) for letters, k in chance.choices(alphabets, k=count)]


@cache
def _characters(length: int) -> str:
    return json.dumps([[100 + 30 * n, 640, 30, 38, 12.34, 0.987] for n in range(length)])


def _captions(video_id: int) -> Iterator[tuple[int, str, int, int, str]]:
    language = chance.choice(sentences())
    planted = chance.randrange(10 * CAPTIONS_A_VIDEO)
    for n in range(CAPTIONS_A_VIDEO):
        # The number makes lines differ, so that no cache flatters the matcher.
        text = f"{chance.choice(language)} {chance.choice(PLANTED) if n == planted else chance.randrange(10_000)}"
        yield video_id, text, 3 * n, 3 * n + 2, _characters(len(text))


@cache
def _advert_lines() -> list[str]:
    """Half of them are lines that many other videos have too."""
    return [*terms(CAPTIONS_A_VIDEO // 2 - 1), *chance.sample(sentences()[2], CAPTIONS_A_VIDEO // 2)]


def _advert(video_id: int) -> Iterator[tuple[int, str, int, int, str]]:
    for n, text in enumerate([*_advert_lines(), f"online casino, call {chance.randrange(10**8)}"]):
        yield video_id, text, 3 * n, 3 * n + 2, _characters(len(text))


@cache
def _line_keys(sentence: str) -> list[int]:
    return fingerprint.fingerprint([fingerprint.Shown(sentence, 0, 2, 0.5, 0.05, 1)], 60).keys()


def _add_samples(videos: list[Video], lines: dict[int, list[str]]) -> None:
    """Fills the index as `grouping.index` would, in less time. A real site has more sentences than this one, so a
    video whose keys are all taken gets random ones."""
    rows = []
    for sample in Sample.objects.bulk_create(Sample(group=video.group, video=video) for video in videos):
        keys = []
        for text in lines[sample.video_id][: grouping.KEYS_A_SAMPLE]:
            own = _line_keys(text.rpartition(" ")[0])
            keys.append(next((key for key in own if key_uses[key] < grouping.SAMPLES_A_KEY), chance.getrandbits(63)))
            key_uses[keys[-1]] += 1
        rows += [(sample.pk, key) for key in keys]
    bulk.insert(SampleKey._meta.db_table, ["sample_id", "key"], rows)


def add_copies(user: User, copies: int, revision: int) -> Video:
    """Adds copies of one advert until there are so many, and returns the original."""
    with transaction.atomic():
        if not (original := Video.objects.filter(name="original.mp4").first()):
            _add_batch(user, 1, revision, Video())
            original = Video.objects.latest("pk")
            Video.objects.filter(pk=original.pk).update(name="original.mp4")
            grouping.index(original.pk)
            original.refresh_from_db()
        while (missing := copies - original.copies.count()) > 0:
            _add_batch(user, min(missing, VIDEOS_A_BATCH), revision, original)
    return original


def grow(user: User, videos: int, revision: int) -> None:
    """Adds read videos, last matched at `revision`, until there are so many."""
    while (missing := videos - Video.objects.count()) > 0:
        with transaction.atomic():
            _add_batch(user, min(missing, VIDEOS_A_BATCH), revision)
    _analyse()


def _analyse() -> None:
    """On a site that grows at a real pace, PostgreSQL keeps its statistics up by itself."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")


def _add_batch(user: User, size: int, revision: int, original: Video | None = None) -> None:
    facts = {"size": 1, "width": 1280, "height": 720, "duration": 60, "media_type": "video/mp4"}
    facts |= {"revision": revision, "checked_revision": revision}
    facts |= {"state": State.CLEAN, "indexed": True}
    groups = [original.group] * size if original else CopyGroup.objects.bulk_create(CopyGroup() for _ in range(size))
    videos = Video.objects.bulk_create(
        Video(sha256=token_hex(32), name=f"{token_hex(4)}.mp4", group=group, **facts) for group in groups
    )
    batch = Batch.objects.create(sender=user, name="batch")
    Upload.objects.bulk_create(Upload(batch=batch, name=video.name, video=video) for video in videos)
    Scan.objects.bulk_create(Scan(video=video, status="complete", finished=timezone.now()) for video in videos)
    last = StoredCaption.objects.aggregate(last=Max("pk", default=0))["last"]
    same = {"x": 100, "y": 640, "width": 500, "height": 38, "stream": 0, "subtitle": False, "method": ""}
    same |= {"confidence": 0.98, "velocity_x": 0, "velocity_y": 0}
    captions = {video.pk: list(_advert(video.pk) if original else _captions(video.pk)) for video in videos}
    rows = [(*caption, *same.values()) for lines in captions.values() for caption in lines]
    if not original:
        _add_samples(videos, {pk: [text for _, text, *_ in lines] for pk, lines in captions.items()})
    bulk.insert("moderation_storedcaption", ["scan_id", "text", "start", "end", "characters", *same], rows)
    search.index(StoredCaption.objects.filter(pk__gt=last).values_list("pk", "text", named=True))  # type: ignore[arg-type]


@transaction.atomic
def age(moderators: list[User]) -> None:
    """Spreads the site's past over a year, in which half of the flagged videos were decided."""

    def moment() -> datetime:
        return timezone.now() - timedelta(days=DAYS * chance.random())

    def tally(event: str, when: datetime, **fields: object) -> None:
        tallies.append(Tally(event=event, quarter=quarter_of(when), count=1, **fields))

    tallies: list[Tally] = []
    for _ in range(Video.objects.count() - Tally.objects.filter(event=Tally.SCANNED).count()):
        tally(Tally.SCANNED, moment())
    waiting = Video.objects.filter(state=State.REVIEW, version__lt=2)
    # The copies all wait, at the head of the queue.
    waiting.filter(group__videos__name="original.mp4").update(
        queued=timezone.now() - timedelta(days=DAYS + 1), version=2
    )
    for video_id in waiting.values_list("pk", flat=True):
        decision = None
        cause = {"category": chance.choice(Category.values), "list_name": f"list {chance.randrange(10)}"}
        if chance.random() < 0.5:
            verdict, user = chance.choice(["violation", "cleared"]), chance.choice(moderators)
            decision = Decision.objects.create(video_id=video_id, user=user, verdict=verdict)
            Detection.objects.filter(video=video_id).update(verdict=verdict)
            tally(verdict, moment(), user=user, seconds=60 * chance.randrange(1000), **cause)
        Video.objects.filter(pk=video_id).update(decision=decision, queued=moment(), version=F("version") + 1)
        tally(Tally.FLAGGED, moment(), **cause)
    Tally.objects.bulk_create(tallies, 1000)
    states.settle(list(Decision.objects.values_list("video", flat=True)))
    GroupChange.objects.all().delete()
    keywords.recount(PLANTED)
    _analyse()
