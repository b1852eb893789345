from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from moderation import storage, webhooks
from moderation.models import Action, AuditEntry, Batch, Delivery, Scan, Site, StoredCaption, Video
from moderation.services import leases, retention
from moderation.services.scans import scanning
from moderation.services.terms import keywords
from moderation.services.uploads import batches
from tests.helpers import making


@pytest.fixture
def later(monkeypatch):
    now = timezone.now
    return lambda days: monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))


def test_nothing_is_deleted_by_default(site, later):
    making.video("hello")
    later(20_000)
    retention.sweep()
    assert Video.objects.exists()


def test_old_videos_go_unless_they_wait_for_a_reader_or_a_person(admin, later, django_capture_on_commit_callbacks):
    making.keyword_list("casino")
    cancelled = making.unread_video()
    batches.cancel(admin.user, Batch.objects.get())
    clean, violation, cleared, escalated, reread = making.video("hello"), *(making.video("casino") for _ in range(4))
    for video, verdict in {violation: "violation", cleared: "cleared", escalated: "escalated"}.items():
        making.decide(admin, video, verdict)
    making.decide(admin, reread, "cleared")
    scanning.requeue(Scan.objects.filter(video=reread))
    unfinished = making.video("hello", reason="Cut short.")
    spared = {cancelled, escalated, reread, unfinished, making.video("casino"), making.unread_video()}
    Site.objects.update(retention_days=30)

    later(29)
    assert not retention.expired()
    later(31)
    with django_capture_on_commit_callbacks(execute=True):
        retention.sweep()
    assert set(Video.objects.all()) == spared
    assert not storage.exists(clean.file.name)
    assert not StoredCaption.objects.filter(scan=clean.pk)
    assert AuditEntry.objects.filter(action=Action.DELETED_VIDEO).count() == 3


def test_a_video_stays_that_was_sent_again_or_has_yet_to_meet_new_keywords(site, later):
    Site.objects.update(retention_days=30)
    making.keyword_list("jackpot", name="Other")
    again, old = making.video("hello"), making.video("casino")
    later(31)
    Batch.objects.first().uploads.create(video=again, created=timezone.now())
    assert list(retention.expired()) == [old]
    making.keyword_list("casino")
    assert not retention.expired()


def test_the_days_count_from_the_moment_that_a_video_left_the_queue(admin, later):
    Site.objects.update(retention_days=30)
    making.keyword_list("jackpot", name="Other")
    keyword_list, video = making.keyword_list("casino"), making.video("casino")
    later(40)
    keywords.delete_list(admin.user, keyword_list)
    making.rematch()
    assert making.fresh(video).state == "clean"
    later(69)
    assert not retention.expired()
    later(71)
    assert list(retention.expired()) == [video]


@pytest.mark.parametrize("ending", ["waiting", "read", "failed"])
def test_a_second_look_starts_the_days_anew(site, later, ending):
    Site.objects.update(retention_days=30)
    making.keyword_list("casino")
    video = making.video("hello")
    later(40)
    assert list(retention.expired()) == [video]
    scanning.look_again(video, "song")
    if ending == "read":
        making.look(video, "song")
    elif ending == "failed":
        leases.fail(video.looks.all(), "It crashed.")
    assert not retention.expired()


def test_a_video_that_no_list_has_checked_is_never_deleted(admin, later):
    Site.objects.update(retention_days=30)
    making.video("casino")
    making.decide(admin, making.video("casino"), "cleared")
    later(1000)
    assert not retention.expired()


def test_old_deliveries_and_ended_sessions_go(admin, later):
    kept, deleted = (webhooks.add_endpoint(admin.user, "http://127.0.0.1:1/") for _ in range(2))
    delivery, _ = webhooks.send_test(kept), webhooks.send_test(deleted)
    webhooks.delete_endpoint(admin.user, deleted)
    retention.sweep()
    assert (list(Delivery.objects.all()), Session.objects.count()) == ([delivery], 1)
    later(15)
    retention.sweep()
    assert (Delivery.objects.count(), Session.objects.count()) == (0, 0)


@pytest.mark.parametrize("verdict", ["violation", "cleared"])
def test_a_video_that_could_not_be_read_goes_once_a_person_has_decided_it(admin, later, verdict):
    Site.objects.update(retention_days=30)
    decided, waiting = making.unread_video(), making.unread_video()
    leases.fail(Scan.objects.all(), "It crashed.")
    making.decide(admin, making.fresh(decided), verdict)
    later(31)
    retention.sweep()
    assert list(Video.objects.all()) == [waiting]
