"""Sends the webhooks that are due. Each endpoint has a thread of its own, in one process of the site at a time."""

import logging
import random
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from http import HTTPStatus

from django.db import Error, connection, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from standardwebhooks import Webhook

from moderation import webhooks
from moderation.models import Delivery, Endpoint, Outcome, Tally
from moderation.models.webhooks import log_expiry
from moderation.webhooks import backlog, outbound

logger = logging.getLogger(__name__)

# The wait after each failed attempt, in seconds: quick for a restart, and two and a half days in all for an outage.
# After those, a message that the platform still needs is retried at the last interval, and any other is given up.
RETRY_SECONDS = (5, 15, 60, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 20 * 3600, 24 * 3600)
RETRY_JITTER = 0.1  # The share by which a wait varies, so that retries do not all arrive together.
# A million videos a day make about 25 messages a second. This many at once do that for a receiver that takes 0.5 s.
PARALLEL_REQUESTS = 16
# Longer than a round of attempts. It is also how long an endpoint waits after its sender was killed.
LEASE = timedelta(seconds=2 * outbound.TIMEOUT_SECONDS)
# After a full round of failures. A dead endpoint's backlog would otherwise keep the database busy.
BACKOFF_SECONDS = 2
DELIVERED, UNDELIVERED = "hook_ok", "hook_error"  # Events of the Tally.


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(outcome=Outcome.PENDING, due__lte=timezone.now())


def dispatch() -> list[threading.Thread]:
    """Starts a sender for each endpoint that needs one, and returns at once. Any process may call it at any time."""
    free = Endpoint.objects.filter(active=True, leased_until__lte=timezone.now())
    senders = []
    for pk in list(free.filter(Exists(_due().filter(endpoint=OuterRef("pk")))).values_list("pk", flat=True)):
        lease = timezone.now() + LEASE
        if free.filter(pk=pk).update(leased_until=lease):
            senders.append(threading.Thread(target=_send_all, args=[pk, lease], daemon=True))
            senders[-1].start()
    return senders


def _send_all(pk: int, lease: datetime) -> None:
    row = Endpoint.objects.filter(pk=pk)
    try:
        while True:
            held, lease = lease, timezone.now() + LEASE
            if not row.filter(leased_until=held).update(leased_until=lease):
                return  # The lease ran out, and another process has taken over.
            endpoint = row.get()
            if not (endpoint.active and _send_round(endpoint, lease)):
                break
        row.filter(leased_until=lease).update(leased_until=timezone.now())
    except Error as error:
        logger.warning("Sending webhooks failed, and will be tried again: %s", type(error).__name__)
    finally:
        connection.close()


def _send_round(endpoint: Endpoint, lease: datetime) -> bool:
    """Returns whether there was anything to send."""
    # One message of a video at a time, so that a healthy receiver gets them in order.
    oldest: dict[object, Delivery] = {}
    for delivery in _due().filter(endpoint=endpoint).order_by("due", "pk")[: 2 * PARALLEL_REQUESTS]:
        oldest.setdefault(delivery.alias or delivery.video_id or delivery.uid, delivery)
    deliveries = list(oldest.values())[:PARALLEL_REQUESTS]
    if not deliveries or lease - timezone.now() < timedelta(seconds=outbound.TIMEOUT_SECONDS):
        return False
    with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
        answers = list(pool.map(partial(_attempt, endpoint), deliveries))
    _record(deliveries, answers)
    if HTTPStatus.GONE in answers:  # The standard's way for a receiver to say "stop".
        webhooks.change_endpoint(None, endpoint, active=False)
    elif len(answers) == PARALLEL_REQUESTS and not any(map(_accepted, answers)):
        time.sleep(BACKOFF_SECONDS)
    return True


def _attempt(endpoint: Endpoint, delivery: Delivery) -> int | str:
    name, now = str(delivery.uid), timezone.now()
    signatures = (Webhook(secret).sign(name, now, delivery.body) for secret in webhooks.signing_secrets(endpoint))
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Captionwatch",
        "webhook-id": name,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signatures),
    }
    try:
        return outbound.post(endpoint.url, headers, delivery.body.encode())
    except outbound.Unreachable as error:
        return str(error)[-300:]


def _accepted(answer: int | str) -> bool:
    return isinstance(answer, int) and 200 <= answer < 300


def _record(deliveries: list[Delivery], answers: list[int | str]) -> None:
    sent = Delivery.objects.filter(pk__in=[delivery.pk for delivery in deliveries])
    needed = set(backlog.needed(sent).values_list("pk", flat=True))
    groups = defaultdict(list)
    for delivery, answer in zip(deliveries, answers, strict=True):
        groups[answer, delivery.attempts, delivery.pk in needed].append(delivery.pk)
    now = timezone.now()
    with transaction.atomic():
        # A row that is locked is being deleted or resent. Waiting for it could deadlock, and would change nothing.
        unlocked = set(sent.select_for_update(skip_locked=True).values_list("pk", flat=True))
        for (answer, attempts, is_needed), ids in groups.items():
            if _accepted(answer):
                outcome, pause = Outcome.DELIVERED, 0.0
            elif attempts < len(RETRY_SECONDS) or is_needed:
                interval = RETRY_SECONDS[min(attempts, len(RETRY_SECONDS) - 1)]
                outcome, pause = Outcome.PENDING, interval * random.uniform(1 - RETRY_JITTER, 1 + RETRY_JITTER)
            else:
                outcome, pause = Outcome.FAILED, 0.0
            Delivery.objects.filter(pk__in=unlocked.intersection(ids)).update(
                outcome=outcome,
                due=now + timedelta(seconds=pause),
                attempts=F("attempts") + 1,
                attempted=now,
                expires=log_expiry(),
                answer=f"HTTP {answer}" if isinstance(answer, int) else answer,
            )
            Tally.add(DELIVERED if _accepted(answer) else UNDELIVERED, len(ids))
