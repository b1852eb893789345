"""The site's figures for Prometheus. All come from the database and Redis, so every web server gives the same."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.db.models import Min, Sum
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from moderation import webhooks
from moderation.models import Outcome, Scan, ScanStatus, Tally, Video
from moderation.models.content.tasks import UNDER_WAY
from moderation.models.content.videos import UNDECIDED
from moderation.queues import Job, live_workers
from moderation.services.matching import rematching
from moderation.services.measuring import deadlines
from moderation.webhooks import delivering

ENDINGS = (ScanStatus.COMPLETE, ScanStatus.INCOMPLETE, ScanStatus.FAILED)


class Figures(Collector):
    """Counts only what waits, each through an index, and takes totals from the tallies."""

    def collect(self) -> Iterator[Metric]:
        scans = {status: Scan.objects.filter(status=status) for status in UNDER_WAY}
        reviews = {state: Video.objects.filter(state=state) for state in UNDECIDED}
        backlogs = {str(e.uid): e.deliveries.filter(outcome=Outcome.PENDING) for e in webhooks.listeners()}
        workers = Counter(worker.job for worker in live_workers())

        yield _gauge("scans_pending", "Videos not yet read.", "status", {k: v.count() for k, v in scans.items()})
        oldest = scans[ScanStatus.QUEUED].aggregate(since=Min("queued"))["since"]
        yield GaugeMetricFamily("captionwatch_queue_age_seconds", "The longest wait for a reader.", _age(oldest))
        yield _gauge("reviews_pending", "Videos before a person.", "state", {k: v.count() for k, v in reviews.items()})
        ages = {state: _age(videos.aggregate(since=Min("queued"))["since"]) for state, videos in reviews.items()}
        yield _gauge("review_age_seconds", "The longest wait for a decision.", "state", ages)
        yield GaugeMetricFamily("captionwatch_reviews_overdue", "Videos past their deadline.", deadlines.count() or 0)
        rematches = rematching.outdated().count()
        yield GaugeMetricFamily("captionwatch_rematches_pending", "Videos yet to meet changed lists.", rematches)
        shared = (Job.pictures, Job.copies, Job.low_priority)  # These have no worker of their own.
        kinds = (job.name for job in Job if job not in shared)
        yield _gauge("workers", "Live workers.", "queue", {kind: workers[kind] for kind in kinds})
        yield _gauge("webhooks_pending", "Messages to send.", "endpoint", {k: v.count() for k, v in backlogs.items()})
        delays = {uid: _age(rows.aggregate(since=Min("created"))["since"]) for uid, rows in backlogs.items()}
        yield _gauge("webhook_age_seconds", "The age of the oldest message to send.", "endpoint", delays)

        totals = Counter(dict(Tally.objects.values_list("event").annotate(total=Sum("count"))))
        yield _counter("scans", "Scans that ended.", "status", {status: totals[status] for status in ENDINGS})
        attempts = {"delivered": totals[delivering.DELIVERED], "failed": totals[delivering.UNDELIVERED]}
        yield _counter("webhook_attempts", "Attempts to send a message.", "outcome", attempts)
        for name, meaning, value in (
            ("scan_retries", "Scans put back because their reader died or hung.", totals[Tally.RETRIED]),
            ("video_seconds", "Length of the videos that were read.", totals[Tally.VIDEO_TIME] / 1000),
            ("reading_seconds", "Time that readers took for them.", totals[Tally.READING_TIME] / 1000),
        ):
            yield CounterMetricFamily(f"captionwatch_{name}", meaning, value)


def _age(since: datetime | None) -> float:
    return max(0, (timezone.now() - since).total_seconds()) if since else 0


def _gauge(name: str, meaning: str, label: str, values: Mapping[Any, float]) -> Metric:
    return _filled(GaugeMetricFamily(f"captionwatch_{name}", meaning, labels=[label]), values)


def _counter(name: str, meaning: str, label: str, values: Mapping[Any, float]) -> Metric:
    return _filled(CounterMetricFamily(f"captionwatch_{name}", meaning, labels=[label]), values)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, values: Mapping[Any, float]) -> Metric:
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family
