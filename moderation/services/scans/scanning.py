"""The life of a scan or second look: queued, read, stored, and tried again or cancelled."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F, Q
from django.db.models.functions import Coalesce, Now

from captions import Reading, RecipeError, VideoError
from captions.matching.languages import languages
from captions.pipeline.isolated_reading import read_isolated
from captions.pipeline.recipe import METHODS
from captions.process.isolation import Progress
from moderation import storage
from moderation.models import (
    Scan,
    ScanStatus,
    SecondLook,
    Site,
    StoredCaption,
    Tally,
    Video,
)
from moderation.models.content.tasks import UNDER_WAY, Fetch
from moderation.queues import HEARTBEAT_SECONDS, Job, reconnect
from moderation.services import leases, search, states
from moderation.services.deciding import review
from moderation.services.leases import Lease, Tasks
from moderation.services.matching import detecting, grouping
from moderation.services.terms.rules import current_rules

logger = logging.getLogger(__name__)
T = TypeVar("T")

# A video of this many seconds is a film. Films have workers of their own, so that no short video waits behind one.
FILM_SECONDS = 600
# So is one that turns out to cost more than this many seconds of a core, once it has had enough to tell.
FILM_COST, TRIAL_COST = 90, 10
# Another engine or method is slower for every video, and slow to load, so both figures are this many times as high.
SLOW_RECIPE = 10
# For how long a database or storage that is away or full is waited for, before the video goes to a person instead.
RETRY_SECONDS = 300
# Of a video with no file: its address was erased, or a person has decided it, which must not pass for a later file.
NOT_FETCHABLE = Q(video__file="") & (Q(video__fetch__url="") | Q(video__decision__isnull=False))


class Abandoned(Exception):
    """The task was cancelled, deleted or given to another worker."""


class Costly(Exception):
    """The video is a film, whatever its length."""


def is_film(video: Video) -> bool:
    return (video.duration or 0) > FILM_SECONDS


def scan(job: Job = Job.scans) -> None:
    """The job that reads the next video."""
    with leases.take(leases.worker_name(), job) as lease:
        if not lease:
            return
        try:
            _with_retries(lease, partial(store, lease.mine, *_with_retries(lease, partial(_read, lease))))
        except Abandoned:
            pass
        except Costly:
            leases.put_back(lease.mine, long=True)
        except (VideoError, RecipeError) as error:
            leases.fail(lease.mine, str(error))
        except FileNotFoundError:
            leases.fail(lease.mine, "The video's file is missing from the storage.")
        except OSError as error:
            leases.fail(lease.mine, f"The video could not be fetched: {error.strerror}.")
        except Exception as error:
            leases.fail_by_fault(lease, error)


def scan_film() -> None:
    scan(Job.films)


def _with_retries(lease: Lease, step: Callable[[], T]) -> T:
    """Waiting keeps an hour of reading through a restart of the database, and an outage from failing the queue."""
    deadline = None
    while not lease.lost:
        try:
            return step()
        except (OperationalError, InterfaceError, OSError) as error:
            if not deadline:
                deadline = time.monotonic() + RETRY_SECONDS
                logger.warning("Video %s met an error: %s", lease.task.video.uid, error)
            if isinstance(error, FileNotFoundError) or time.monotonic() > deadline:
                raise
            time.sleep(HEARTBEAT_SECONDS)
        finally:
            reconnect()
    raise Abandoned


def _read(lease: Lease) -> tuple[Reading, float]:
    """The reading, and the seconds that it took."""
    task, recipe = lease.task, Site.objects.get().recipe
    if isinstance(task, SecondLook):
        recipe = recipe._replace(method=task.method, thorough=False)
    elif recipe.thorough:
        lease.mine.update(thorough=True)
    elif isinstance(task, Scan):
        recipe = recipe._replace(thorough=task.thorough)

    def watch(progress: Progress) -> None:
        lease.share = progress.share
        if lease.lost:
            raise Abandoned
        cost = progress.seconds / (SLOW_RECIPE if recipe.engine or recipe.method else 1)
        if not task.long and cost > max(TRIAL_COST, FILM_COST * progress.share):
            raise Costly

    started = time.monotonic()
    with storage.local_path(str(task.video.file)) as path:
        return read_isolated(path, recipe, watch), time.monotonic() - started


def store(mine: Tasks, reading: Reading, seconds: float = 0.0) -> None:
    """Saves the captions and what they match in one step, so that no video ever shows as read but unmatched."""
    rules = current_rules()
    matchers = rules.matchers  # Built before the lock is taken.
    found = detecting.detect(rules, reading.captions) if mine.model is Scan else []
    with transaction.atomic():
        row = leases.lock(mine)
        if not (task := row.first()):
            return
        status = ScanStatus.COMPLETE if reading.complete else ScanStatus.INCOMPLETE
        row.update(status=status, reason=reading.reason, finished=Now(), progress=1, seconds=seconds)
        video, method = Video.objects.filter(pk=task.video_id), getattr(task, "method", "")
        stored = StoredCaption.objects.filter(scan=task.video_id)
        if method:
            _add_captions(task, reading)
        else:
            _replace_captions(task, reading)
            row.update(languages=",".join(languages(c.text for c in reading.captions if not c.code)))
            row.update(unfinished_since=None if reading.complete else Coalesce("unfinished_since", Now()))
            video.update(version=F("version") + 1, duration=reading.duration or F("duration"))
            stored = stored.exclude(method="")
        found += detecting.detect_stored(rules, matchers, stored)[task.video_id]
        found += [detecting.unread_text(line, method) for line in reading.unread]
        is_first_reading = video.filter(revision=None).exists()
        # If the lists changed meanwhile, this older revision has the video matched again.
        detecting.mark_matched([task.video_id], rules)
        detecting.save({task.video_id: found}, with_unread=not method)
        if not method:
            grouping.index(task.video_id)
        if is_first_reading:  # A list change never blocks a stored video, not even when that is read again.
            review.block(task.video_id)
        states.settle([task.video_id])
        if not method:
            Tally.add_scan(status, reading.duration, seconds)
            Tally.add(Tally.SCANNED, 0 if task.finished else 1)
        if found or reading.reason:
            review.prepare([task.video_id], Job.low_priority)


def _replace_captions(scan: Scan, reading: Reading) -> None:
    old = scan.captions.filter(method="")
    search.forget(old)
    old.delete()
    search.index(StoredCaption.objects.bulk_create(StoredCaption.pack(scan.pk, c) for c in reading.captions))


def _add_captions(look: SecondLook, reading: Reading) -> None:
    """A subtitle track reads the same by any method, and so does a line that this method has read before."""
    earlier = StoredCaption.objects.filter(scan=look.video_id, method=look.method)
    known = set(earlier.values_list("text", "start", "x", "y"))
    new = [c for c in reading.captions if not c.subtitle and (c.text, c.start, c.box.x, c.box.y) not in known]
    search.index(StoredCaption.objects.bulk_create(StoredCaption.pack(look.video_id, c, look.method) for c in new))


@transaction.atomic
def requeue(tasks: Tasks, thorough: bool = False) -> int:
    """Has the videos read once more, and returns how many. One that has no file is fetched first, if it can be."""
    ended = leases.lock(tasks.exclude(status__in=UNDER_WAY).exclude(NOT_FETCHABLE))
    if unfetched := leases.video_ids(ended.filter(video__file="")):
        Scan.objects.filter(pk__in=unfetched).update(reason="", finished=None, unfinished_since=None)
        Video.objects.filter(pk__in=unfetched).update(version=F("version") + 1)
    count = leases.put_back(ended, attempts=0, queued=Now(), **({"thorough": True} if thorough else {}))
    if unfetched:
        leases.put_back(Fetch.objects.filter(pk__in=unfetched), attempts=0, tries=0, queued=Now())
    return count


@transaction.atomic
def look_again(video: Video, method: str) -> None:
    """Has the video read by one of the papers' methods too. Raises RecipeError if there is no such method."""
    if method not in METHODS:
        raise RecipeError(f"There is no method named {method!r}.")
    if states.lock(Video.objects.filter(pk=video.pk).exclude(file="")):
        look, new = video.looks.get_or_create(method=method, defaults={"long": is_film(video)})
        if new:
            look.job.enqueue()
        else:
            requeue(video.looks.filter(pk=look.pk))
