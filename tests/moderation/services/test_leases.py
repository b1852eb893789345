"""Whatever happens to a worker, its video is read once."""

import errno
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.db.models.functions import Now
from django.utils import timezone

from captions import Reading
from captions.errors import Crashed
from captions.process.isolation import Progress
from moderation import storage
from moderation.models import Detection, Scan, ScanStatus, Site, State
from moderation.operations import worker
from moderation.queues import Job, redis
from moderation.services import leases
from moderation.services.scans import scanning
from moderation.services.uploads import intake
from tests.helpers import making

CASINO = Reading([making.caption("casino")])


def taken_by(name):
    with leases.take(name, Job.scans) as lease:
        return lease


def fall_silent():
    Scan.objects.update(heartbeat=Now() - timedelta(minutes=1))


def status(video):
    return making.fresh(video).scan.status


@pytest.fixture
def reader(monkeypatch):
    """Puts a function of the recipe and the watcher in the place of reading."""
    monkeypatch.setattr(scanning, "HEARTBEAT_SECONDS", 0)
    return lambda read: monkeypatch.setattr(scanning, "read_isolated", lambda path, recipe, watch: read(recipe, watch))


def test_the_oldest_video_goes_first_even_if_redis_lost_its_job(site):
    lost, later = making.unread_video(), making.unread_video()
    assert [taken_by("a").task.video, taken_by("b").task.video, taken_by("c")] == [lost, later, None]


def test_only_a_silent_worker_loses_its_video_whatever_redis_and_our_clock_say(site, monkeypatch):
    video = making.unread_video()
    with leases.take("worker", Job.scans):
        fall_silent()
        leases.beat()
    redis().flushall()
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    leases.recover()
    assert status(video) == ScanStatus.SCANNING
    fall_silent()
    leases.recover()
    assert status(video) == ScanStatus.QUEUED


def test_after_an_outage_workers_get_time_to_speak_before_they_are_given_up(site):
    video, recovery = making.unread_video(), worker.Recovery()
    taken_by("worker")
    fall_silent()
    for _ in range(recovery.STEADY_TURNS):
        recovery.run()
        assert status(video) == ScanStatus.SCANNING
    recovery.run()
    assert status(video) == ScanStatus.QUEUED


def test_a_video_outlives_many_workers_but_not_all(site):
    video = making.unread_video()
    for _ in range(leases.MOST_LOSSES):
        assert taken_by("worker")
        leases.recover("worker")
    video = making.fresh(video)
    assert (video.state, video.scan.status) == (State.REVIEW, ScanStatus.FAILED)
    assert "worker died 10 times" in video.scan.reason


def test_a_worker_that_was_given_up_can_change_nothing(site):
    making.keyword_list("casino")
    video = making.unread_video()
    with leases.take("stale", Job.scans) as stale:
        fall_silent()
        leases.recover()
        scanning.store(leases._take(leases.due(Job.scans)[-1], "fresh").mine, CASINO)
        leases.beat()
    assert stale.lost
    scanning.store(stale.mine, Reading([making.caption("casino", start=7)]))
    leases.fail(stale.mine, "Too late.")
    assert (status(video), Detection.objects.get().start) == (ScanStatus.COMPLETE, 1)


def test_an_orderly_stop_puts_back_only_its_own_scans_and_blames_none(site):
    ours, theirs = making.unread_video(), making.unread_video()
    taken_by("here"), taken_by("there")
    leases.release(["here"])
    assert (status(ours), status(theirs)) == (ScanStatus.QUEUED, ScanStatus.SCANNING)
    assert making.fresh(ours).scan.attempts == 0


def test_a_reader_that_keeps_crashing_puts_its_video_before_a_person(site, reader):
    def crash(recipe, watch):
        raise Crashed("The reader crashed.")

    video = making.unread_video()
    reader(crash)
    scanning.scan()
    assert (making.fresh(video).state, making.fresh(video).scan.reason) == (State.REVIEW, "The reader crashed.")


def test_a_missing_file_is_named(site):
    video = making.unread_video()
    storage.delete(video.file.name)
    scanning.scan()
    assert "file is missing" in making.fresh(video).scan.reason


def test_a_reading_waits_for_the_storage_and_the_database_and_is_not_done_again(site, reader, monkeypatch):
    video, readings, store = making.unread_video(), [], scanning.store
    faults = {"read": [OSError(errno.EIO, "away")], "store": [OperationalError("away")] * 2}

    def after_faults(name, step):
        def attempt(*args):
            if faults[name]:
                raise faults[name].pop()
            return step(*args)

        return attempt

    reader(after_faults("read", lambda *_: readings.append(1) or CASINO))
    monkeypatch.setattr(scanning, "store", after_faults("store", store))
    scanning.scan()
    assert (status(video), readings) == (ScanStatus.COMPLETE, [1])


def test_deleting_a_video_stops_its_reader(site, reader):
    video, steps = making.unread_video(), []

    def read(recipe, watch):
        intake.delete(None, video)
        leases.beat()
        watch(Progress(0.5, 1))
        steps.append("went on")

    reader(read)
    scanning.scan()
    assert not steps
    assert not Scan.objects.exists()


@pytest.mark.parametrize(
    ("progress", "long"), [(Progress(0.01, 5), False), (Progress(0.5, 30), False), (Progress(0.05, 11), True)]
)
def test_a_video_that_proves_costly_moves_to_the_workers_for_films(site, reader, progress, long):
    video = making.unread_video()
    reader(lambda recipe, watch: watch(progress) or CASINO)
    scanning.scan()
    assert status(video) == (ScanStatus.QUEUED if long else ScanStatus.COMPLETE)
    worker.reconcile()
    assert not taken_by("clips")
    scanning.scan_film()
    assert (status(video), making.fresh(video).scan.attempts) == (ScanStatus.COMPLETE, 0)


def test_the_reconciler_wakes_the_right_workers(site, django_capture_on_commit_callbacks):
    for long in (False, False, True):
        Scan.objects.filter(video=making.unread_video()).update(long=long)
    for _ in range(2):
        with django_capture_on_commit_callbacks(execute=True):
            worker.reconcile()
    assert (Job.scans.queue.count, Job.films.queue.count) == (2, 1)


def test_the_sites_engine_and_languages_reach_scans_and_second_looks(site, reader):
    Site.objects.update(engine="easyocr", languages="th,en")
    recipes = []
    reader(lambda recipe, watch: recipes.append(recipe) or CASINO)
    video = making.unread_video()
    scanning.scan()
    scanning.look_again(video, "jung")
    scanning.scan()
    assert recipes == [(False, method, "easyocr", ("th", "en")) for method in ("", "jung")]
