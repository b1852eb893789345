"""Upload by address: a video that has its id at once, and its file when a worker has fetched it."""

import json
import logging
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.crypto import salted_hmac

from captions import VideoError
from captions.process.isolation import isolated
from moderation import storage, webhooks
from moderation.models import Batch, Scan, ScanStatus, Upload, User, Video
from moderation.models.content.tasks import Fetch
from moderation.queues import Job
from moderation.services import leases, states
from moderation.services.leases import Lease
from moderation.services.media import leftovers
from moderation.services.media.inspection import inspect
from moderation.services.scans import scanning
from moderation.services.uploads import intake
from moderation.webhooks import downloading, outbound, reports

logger = logging.getLogger(__name__)

# The wait after each try that failed for a cause that may pass. Signed addresses often expire within minutes.
RETRY_SECONDS = (2, 5, 15, 60)
# For how long the address of a cancelled fetch, or of one that ran out of tries, is kept for Retry.
ADDRESS_LIFETIME = timedelta(days=1)
NOT_FETCHED = "The video could not be fetched."


@transaction.atomic
def request(batch: Batch, url: str, **post: str) -> Upload:
    """Queues the fetch. Until the file has come, repeating a request gives the same upload, and retries a failure.

    After that the address is fetched anew, because it may hold other bytes.
    """
    User.objects.select_for_update(no_key=True).get(pk=batch.sender_id)  # So that two equal requests make one fetch.
    key = salted_hmac("fetch", json.dumps([batch.sender_id, url, post], sort_keys=True), algorithm="sha256").hexdigest()
    same = Fetch.objects.filter(key=key, video__decision=None)
    if earlier := leases.lock(same).first():
        Fetch.objects.filter(pk=earlier.pk).update(url=url)
        earlier.video.uploads.update(cancelled=False)
        scanning.requeue(Scan.objects.filter(pk=earlier.pk))
        return earlier.video.uploads.get()  # type: ignore[no-any-return]
    name = intake.tidy_name(post["reference"]) or outbound.parse(url).host  # Any other part may be the secret.
    video = Video.objects.create(name=name, size=0, width=0, height=0)
    Scan.objects.create(video=video)
    Fetch.objects.create(video=video, url=url, key=key)
    Job.fetches.enqueue()
    return batch.uploads.create(name=name, video=video, **post)


def fetch() -> None:
    """The job that fetches the next video."""
    with leases.take(leases.worker_name(), Job.fetches) as lease:
        if not lease or not isinstance(task := lease.task, Fetch):
            return
        try:
            with storage.draft() as draft:
                _download(lease, task.url, draft)
                _store(lease, draft)
        except scanning.Abandoned:
            pass
        except VideoError as error:
            _fail_finally(lease, str(error))
        except outbound.Refused as error:
            _fail_finally(lease, f"{NOT_FETCHED} {error}")
        except outbound.Unreachable as error:
            _retry_later(lease, task.tries, str(error))
        except (OSError, OperationalError, InterfaceError, IntegrityError) as error:
            logger.warning("Storing video %s failed: %s", task.video.uid, error)
            _retry_later(lease, task.tries, "The site's disk is full, or its storage does not answer.")
        except Exception as error:
            leases.fail_by_fault(lease, error)


@transaction.atomic
def _fail_finally(lease: Lease, reason: str) -> None:
    """Another try would end the same way, so the address is no longer needed."""
    mine = leases.lock(lease.mine)
    mine.update(url="")
    leases.fail(mine, reason)


def _retry_later(lease: Lease, tries: int, cause: str) -> None:
    if tries < len(RETRY_SECONDS):
        leases.put_back(lease.mine, tries=tries + 1, queued=Now() + timedelta(seconds=RETRY_SECONDS[tries]))
    else:
        leases.fail(lease.mine, f"{NOT_FETCHED} {cause.removesuffix('.')}.")


def _download(lease: Lease, url: str, path: Path) -> None:
    with path.open("wb") as file, closing(downloading.download(url)) as pieces:
        for content, remaining in pieces:
            if lease.lost:
                raise scanning.Abandoned
            intake.check_size(file.tell() + len(content) + remaining)
            intake.check_room(len(content) + remaining)
            file.write(content)


def _store(lease: Lease, path: Path) -> None:
    video, sha256 = lease.task.video, intake.digest(path)
    with transaction.atomic():
        if _merge_into_twin(lease, sha256):
            return
    facts = isolated(inspect, path.absolute(), brief=True)._asdict()
    # Named after its bytes, so that a worker which has lost its lease cannot overwrite the file with other ones.
    video.size, file = path.stat().st_size, f"{video.folder}/original-{sha256[:16]}"
    leftover = leftovers.expect(video)
    try:
        storage.put(file, path)
        with transaction.atomic():  # A twin that arrives just now raises IntegrityError, and the next try finds it.
            if not _merge_into_twin(lease, sha256):
                Video.objects.filter(pk=video.pk).update(sha256=sha256, file=file, size=video.size, **facts)
                video.refresh_from_db()
                Scan.objects.filter(pk=video.pk).update(long=scanning.is_film(video))
                Job.reading(scanning.is_film(video)).enqueue()
                lease.mine.delete()
    finally:
        leftovers.clear_now(leftover)  # This removes the file only if the video was deleted or merged.


def _merge_into_twin(lease: Lease, sha256: str) -> bool:
    """Locks the video. If the site has these bytes, moves the upload there, keeps its id as an alias and gives True."""
    video = lease.task.video
    locked = states.lock(Video.objects.filter(Q(pk=video.pk) | Q(sha256=sha256)))
    if not lease.mine.exists():
        raise scanning.Abandoned
    if not (twin_id := next((pk for pk in locked if pk != video.pk), None)):
        return False
    last_version = reports.version(reports.load(Video.objects.all()).get(pk=video.pk))
    intake.read_if_given_up(twin_id)
    upload = video.uploads.get()
    video.uploads.update(video=twin_id, alias=video.uid, created=timezone.now())  # Retention counts from this.
    leftovers.discard(video)  # An earlier try may have stored the file.
    video.delete()
    webhooks.announce_alias(Upload.objects.get(pk=upload.pk), last_version)
    return True


def erase_addresses() -> None:
    """To be called every minute or so."""
    ended = Fetch.objects.filter(status__in=[ScanStatus.FAILED, ScanStatus.CANCELLED])
    ended.filter(finished__lt=Now() - ADDRESS_LIFETIME).exclude(url="").update(url="")
