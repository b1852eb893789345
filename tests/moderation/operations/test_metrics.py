from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from captions import Reading
from moderation import webhooks
from moderation.models import Role, Scan
from moderation.operations.worker import Worker
from moderation.queues import Job, redis
from moderation.services import leases
from moderation.services.scans import scanning
from moderation.services.uploads import intake
from tests.helpers import making
from tests.helpers.calling import Caller


def figures(caller):
    families = text_string_to_metric_families(caller.client.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {":".join([s.name.removeprefix("captionwatch_"), *s.labels.values()]): s.value for s in samples}


def test_metrics_need_a_moderators_token(site):
    assert Client().get("/metrics").status_code == 401
    assert Caller(role=Role.UPLOADER).client.get("/metrics").status_code == 403


def test_metrics_give_queue_age_speed_and_failures_which_outlive_the_videos(site):
    caller = Caller(role=Role.MODERATOR)
    read, failed, waiting = (making.unread_video() for _ in range(3))
    scanning.store(Scan.objects.filter(video=read), Reading([], duration=30.0), seconds=1.5)
    intake.delete(None, read)
    endpoint = webhooks.add_endpoint(caller.user, "http://127.0.0.1:1/")
    leases.fail(Scan.objects.filter(video=failed), "Damaged.")
    Scan.objects.filter(video=waiting).update(queued=timezone.now() - timedelta(hours=10))
    Worker([Job.scans.queue], connection=redis()).register_birth()

    found = figures(caller)
    assert found["queue_age_seconds"] == pytest.approx(36_000, rel=0.01)
    expected = {
        "scans_pending:queued": 1,
        "scans_total:complete": 1,
        "scans_total:failed": 1,
        "video_seconds_total": 30,
        "reading_seconds_total": 1.5,
        "reviews_pending:review": 1,
        "workers:scans": 1,
        f"webhooks_pending:{endpoint.uid}": 1,
    }
    assert {name: found[name] for name in expected} == expected
