"""A site and its workers, each with a data folder of its own, that share only PostgreSQL, Redis and S3."""

import io
import random
import threading
import traceback
from contextlib import suppress

import av
import pytest
from django.db import connection
from django.db.models import Count

from moderation.models import Role, Term, User, Video
from moderation.models import Site as SiteRow
from moderation.operations import startup
from moderation.services.deciding import review
from moderation.services.terms import keywords
from moderation.services.uploads import intake
from tests.helpers import clips, inside, making, services
from tests.helpers.serving import Platform, eventually
from tests.helpers.sites import Site

pytestmark = pytest.mark.full


def test_workers_elsewhere_read_what_the_site_takes_in(tmp_path):
    shared = services.database(tmp_path) | services.bucket(tmp_path) | services.redis(tmp_path)
    web, first, second = (Site(tmp_path / name, **shared) for name in ("web", "first", "second"))
    # Browsers play no AVI, so these need previews.
    videos = [clips.draw_clip(tmp_path / f"{n}.avi", [clips.Text("请加微信领取")], seconds=2 + n) for n in range(3)]

    with web.serving(workers=0) as address:
        platform = Platform(web.data, address, ["加微信"], **shared)
        uids = [platform.send(video.read_bytes()) for video in videos]
        assert [platform.video(uid)["scan"] for uid in uids] == ["queued"] * 3
        with first.running("worker", "--workers", 1) as lost:
            eventually(lambda: platform.video(uids[0])["scan"] != "queued")
            lost.kill()
        with second.running("worker", "--workers", 1):
            results = [platform.result(uid) for uid in uids]
            assert [(it["scan"], len(it["detections"])) for it in results] == [("complete", 1)] * 3
            assert platform.ask("GET", "/healthz").ok
            platform.headers, pages = eventually(lambda: web.call(inside.pages_of_previewed_clips))
        assert len(pages) == 3
        for picture, player in pages:
            assert platform.call("GET", picture).headers["Content-Type"] == "image/jpeg"
            with av.open(io.BytesIO(platform.call("GET", f"{player}?preview").content)) as preview:
                assert preview.streams.video[0].codec_context.name == "h264"

    for machine in (web, second):
        kept = [path.name for path in machine.data.rglob("*") if path.is_file() and path.stat().st_size]
        assert set(kept) - {"reserve"} == {"secret-key"}


@pytest.mark.parametrize(
    ("lacking", "cause"),
    [("bucket", "does not share the site's media"), ("database", "holds no site"), ("redis", "REDIS_URL is not set")],
)
def test_a_worker_that_lacks_a_shared_part_is_refused(tmp_path, lacking, cause):
    parts = {name: getattr(services, name)(tmp_path) for name in ("database", "bucket", "redis")}
    Site(tmp_path / "web", **parts["database"], **parts["bucket"]).call(inside.prepare)
    settings = {key: value for name, part in parts.items() if name != lacking for key, value in part.items()}
    assert cause in Site(tmp_path / "worker", **settings).refuse("worker")


def work_at_once(rounds):
    """Scans, decisions, deletions and list changes on the same few terms, from six connections."""
    startup.prepare()
    words = ["加微信", "카지노", "casino", "jackpot"]
    keyword_list, errors = making.keyword_list(*words), []
    revision, changes = SiteRow.objects.get().revision, []

    def scan(user, chance):
        video = making.video(*chance.sample(words, 3), sender=user)
        if chance.random() < 0.3:
            intake.delete(user, video)
        else:
            with suppress(review.Refused):
                review.decide(user, video.pk, video.version, chance.choice(["cleared", "violation"]))

    def edit(user, chance):
        word = chance.choice(words)
        changes.append(keywords.delete_terms(user, keyword_list, keyword_list.terms.filter(text=word)))
        making.rematch()
        changes.append(keywords.add_terms(user, keyword_list, [word]))

    def repeat(step, number):
        user, chance = User.objects.create(username=f"user{number}", role=Role.ADMIN), random.Random(number)
        try:
            for _ in range(rounds):
                step(user, chance)
        except Exception:
            errors.append(traceback.format_exc())
        connection.close()

    threads = [threading.Thread(target=repeat, args=(step, n)) for n, step in enumerate([scan] * 4 + [edit] * 2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    making.rematch()
    counts = Term.objects.order_by("pk").values_list("hits", "overturned")
    kept = list(counts.all())
    keywords.recount(words)
    return {
        "errors": errors,
        "counts": [kept, list(counts.all())],
        "revisions": [SiteRow.objects.get().revision - revision, sum(changes)],
        "hits of a video": list(set(Video.objects.annotate(hits=Count("detections")).values_list("hits", flat=True))),
    }


def test_counts_and_revisions_stay_right_when_many_work_at_once(tmp_path):
    result = Site(tmp_path, **services.database(tmp_path)).call(work_at_once, 25)
    assert result["errors"] == []
    assert len(result["counts"][0]) == 4
    assert result["counts"][0] == result["counts"][1]
    assert result["revisions"][0] == result["revisions"][1]
    assert result["hits of a video"] == [3]
