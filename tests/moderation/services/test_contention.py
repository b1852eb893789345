"""On PostgreSQL many transactions run at once. None may deadlock, double a detection or leave a wrong count."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection, transaction

from captions import Reading
from moderation.models import Batch, Detection, Role, Scan, SecondLook, Term, User, Video
from moderation.operations import startup
from moderation.queues import Job
from moderation.services import leases, states
from moderation.services.deciding import review
from moderation.services.scans import scanning
from moderation.services.terms import keywords
from moderation.services.uploads import batches, intake
from tests.helpers import making
from tests.helpers.sites import Site

TERMS = ["casino", "jackpot", "bitcoin"]


def read_next(worker):
    with leases.take(worker, Job.scans) as lease:
        if lease:
            scanning.store(lease.mine, Reading([making.caption(term, 5 * n) for n, term in enumerate(TERMS)]))
        return lease


def everything_at_once(seconds):
    startup.prepare()
    admin = User.objects.create(username="admin", role=Role.ADMIN)
    terms, batch = making.keyword_list(*TERMS), Batch.objects.create(sender=admin, name="batch")
    deadline = time.monotonic() + seconds

    def send(number):
        with intake.copy_of(making.DEMO) as path:
            path.write_bytes(path.read_bytes() + (9).to_bytes(4) + b"free" + bytes([number]))
            return intake.admit(batch, "clip.mp4", path).video_id

    def decide(video):
        with suppress(review.Refused, Video.DoesNotExist):
            review.decide(admin, video.pk, video.version, "cleared")

    def act(seed):
        chance, done = random.Random(seed), Counter()
        steps = {
            "read": lambda video: read_next(f"worker {seed}"),
            "read again": lambda video: scanning.requeue(Scan.objects.all()),
            "look": lambda video: scanning.look_again(video, chance.choice(["song", "jung"])),
            "take back": lambda video: leases.recover(f"worker {chance.randrange(8)}"),
            "cancel": lambda video: batches.cancel(admin, batch),
            "retry": lambda video: batches.retry(batch),
            "add a term": lambda video: keywords.add_terms(admin, terms, [f"word{chance.random()}"]),
            "rematch": lambda video: making.rematch(),
            "decide": decide,
            "delete": lambda video: intake.delete(admin, video),
        }
        while time.monotonic() < deadline:
            if video := Video.objects.filter(pk=send(chance.randrange(6))).first():
                for name in chance.sample([*steps, "read", "read", "read"], 4):
                    steps[name](video)
                    done[name] += 1
        connection.close()
        return done

    with ThreadPoolExecutor(8) as pool:
        done = sum(pool.map(act, range(8)), Counter())
    for number in range(6):
        send(number)
    scanning.requeue(Scan.objects.all())
    while read_next("last"):
        pass
    standing = dict(Video.objects.values_list("pk", "state"))
    with transaction.atomic():
        states.settle(standing)
    assert standing == dict(Video.objects.values_list("pk", "state"))
    assert not SecondLook.objects.exclude(status="complete").exists()
    assert sorted(Detection.objects.values_list("video", "term")) == sorted((v, t) for v in standing for t in TERMS)
    assert dict(Term.objects.filter(hits__gt=0).values_list("text", "hits")) == dict.fromkeys(TERMS, 6)
    return done


@pytest.mark.full
def test_everything_at_once_on_the_same_few_videos(tmp_path):
    assert len(Site.on("postgresql", tmp_path).call(everything_at_once, 25)) == 10
