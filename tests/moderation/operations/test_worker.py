import pytest

from moderation.operations.worker import Worker
from moderation.queues import SILENCE_SECONDS, Job, live_workers, redis
from tests.helpers import making
from tests.helpers.serving import Platform, command, eventually, serve, started


def test_a_worker_is_listed_by_rq_until_it_falls_silent_and_again_after_redis_was_lost(site):
    worker = Worker([Job.pictures.queue, Job.matching.queue], name="ours", connection=redis())
    for _ in range(2):
        redis().flushall()
        assert not Job.matching.has_worker
        worker.register_birth()
        assert (live_workers(), Job.matching.has_worker) == ([("ours", "matching", False)], True)
    worker.heartbeat(600)
    assert 0 < redis().ttl(worker.key) <= SILENCE_SECONDS


@pytest.mark.parametrize(
    ("job", "function", "ids"),
    [
        (Job.scans, "moderation.scanning.scan", ()),
        (Job.matching, "moderation.detecting.rematch", ()),
        (Job.pictures, "moderation.media.pictures.cut_ahead", (1,)),
        (Job.previews, "moderation.media.previews.make", (1,)),
    ],
)
def test_a_job_that_an_earlier_release_queued_still_runs(site, job, function, ids):
    queued = job.queue.enqueue_call(function, ids)
    Worker([job.queue], connection=redis()).work(burst=True, logging_level="WARNING")
    assert queued.get_status() == "finished"


def test_the_commands_of_django_rq_work(tmp_path):
    with serve(tmp_path, "--workers", "0") as server:
        platform = Platform(tmp_path, server.address, ["加微信"])
        uid = platform.send(making.DEMO.read_bytes())
        with started(tmp_path, "rqworker", "scans"):
            assert platform.result(uid)["state"] == "review"
            assert platform.figure('workers{queue="scans"}') == 1
            assert "scans" in command(tmp_path, "rqstats")
        eventually(lambda: platform.figure('workers{queue="scans"}') == 0, SILENCE_SECONDS / 2)
