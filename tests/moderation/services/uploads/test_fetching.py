"""Upload by address, against a server on loopback."""

import hashlib
import io
import json
import logging
import sqlite3
import ssl
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from django.conf import settings as site_settings
from django.urls import reverse
from django.utils import timezone

from moderation import storage, webhooks
from moderation.models import Batch, Delivery, Role, Site, Upload, Video
from moderation.models.content.tasks import Fetch
from moderation.operations.backup import saving
from moderation.queues import Job
from moderation.services import leases, retention
from moderation.services.uploads import batches, fetching, intake
from moderation.settings import security
from moderation.web.reasons import reason_words
from moderation.webhooks import backlog, downloading, outbound
from tests.helpers import inside, making
from tests.helpers.calling import Caller, certificate
from tests.helpers.committing import db  # noqa: F401
from tests.helpers.origin import SIGNATURE, answer, chunked, offering

CLIP = making.DEMO.read_bytes()
WHOLE = answer(CLIP)


@pytest.fixture
def origin():
    with offering() as origin:
        yield origin


@pytest.fixture
def platform(site, settings, origin, monkeypatch):
    settings.WEBHOOK_PRIVATE, settings.FETCH_HOSTS = ["127.0.0.1"], [("127.0.0.1", origin.server_port)]
    monkeypatch.setattr(fetching, "RETRY_SECONDS", (0, 0))
    making.keyword_list("casino")
    platform = Caller()
    webhooks.add_endpoint(platform.user, origin.offer().partition(SIGNATURE)[0])  # No message is sent in these tests.
    return platform


def send(caller, url, expect=201, **fields):
    response = caller.client.post("/api/v1/videos", {"url": url, **fields})
    assert response.status_code == expect, response.content
    return response.json()


def fetch_all():
    while leases.due(Job.fetches)[0].exists():
        fetching.fetch()


def fetched(caller, url, **fields):
    uid = send(caller, url, **fields)["id"]
    fetch_all()
    return caller.get(f"videos/{uid}")


def messages(uid):
    bodies = [json.loads(body) for body in Delivery.objects.order_by("pk").values_list("body", flat=True)]
    return [body["data"] | {"type": body["type"]} for body in bodies if body["data"]["id"] == uid]


def age_for_retention():
    Site.objects.update(retention_days=1)
    Video.objects.update(changed=timezone.now() - timedelta(days=9))
    Upload.objects.update(created=timezone.now() - timedelta(days=9))


def address_is_stored():
    return SIGNATURE in str(inside.rows())


def test_a_video_is_fetched_and_read_under_the_id_that_was_given_at_once(platform, origin, work):
    making.keyword_list("加微信", name="Contacts")
    post = {"reference": "post/7", "account": "spammer", "title": "Win", "link": "https://site.example/7"}
    form = urlencode({"url": origin.offer(WHOLE), **post})
    sent = platform.client.post("/api/v1/videos", form, "application/x-www-form-urlencoded").json()
    assert (sent["scan"], sent["state"], sent["sha256"], sent["size"]) == ("queued", "waiting", None, None)
    assert not any(tasks.exists() for tasks in leases.due(Job.scans))
    work()
    report = platform.get(f"videos/{sent['id']}")
    assert (report["scan"], report["state"], report["same_as"]) == ("complete", "review", None)
    assert (report["sha256"], report["size"]) == (hashlib.sha256(CLIP).hexdigest(), len(CLIP))
    assert {name: report[name] for name in post} == post
    assert messages(sent["id"])[-1] == report | {"type": "video.updated"}
    assert platform.upload()["id"] == sent["id"]
    assert not address_is_stored()


def test_a_request_is_refused_by_its_cause_and_nothing_is_kept(platform, origin, settings):
    url = origin.offer(WHOLE)
    assert "urls: No such parameter" in send(platform, url, 422, urls="x")["detail"]
    for refusal in (send(platform, "", 422), send(platform, url, 422, file="x"), platform.upload(url=url, expect=422)):
        assert "either `file`" in refusal["detail"]
    assert "without a user" in send(platform, url.replace("//", "//me:pw@"), 422)["detail"]
    settings.WEBHOOK_PRIVATE = []
    assert "private address" in send(platform, url, 422)["detail"]
    settings.FETCH_HOSTS = []
    refusal = send(platform, url, 422)
    assert refusal["error"] == "url_refused"
    assert "CAPTIONWATCH_FETCH_HOSTS" in refusal["detail"]
    assert SIGNATURE not in refusal["detail"]
    assert (Video.objects.count(), Batch.objects.count(), origin.asked) == (0, 0, {})


@pytest.mark.parametrize(
    ("url", "listed"),
    [
        ("https://CDN.example./a", True),
        ("http://cdn.example:81/a", True),
        ("https://a.b.media.example/a", True),
        ("http://store.example:9000/a", True),
        ("http://store.example/a", False),
        ("https://media.example/a", False),
        ("https://xmedia.example/a", False),
        ("https://a.cdn.example/a", False),
        ("https://cdn.example.other.example/a", False),
    ],
)
def test_only_listed_hosts_pass(settings, url, listed):
    """This opens no connection and asks no name server."""
    settings.FETCH_HOSTS = list(map(security._host_and_port, ["Cdn.example", "*.media.example", "store.example:9000"]))
    if listed:
        downloading.check(url)
    else:
        with pytest.raises(outbound.Refused, match="not listed"):
            downloading.check(url)


@pytest.mark.parametrize("entry", ["*", "https://cdn.example", "cdn.example/videos", "a.example:x", "me@a.example"])
def test_a_wrong_list_of_hosts_stops_the_start(entry):
    with pytest.raises(SystemExit, match="must list hosts"):
        security._host_and_port(entry)


def test_each_redirect_must_be_listed_and_pass_the_guard(platform, origin, settings):
    with offering() as other:
        target = other.offer(WHOLE)
        assert "not listed" in fetched(platform, origin.offer(answer(status=302, Location=target)))["problem"]
        settings.FETCH_HOSTS, settings.WEBHOOK_PRIVATE = [("127.0.0.1", None), ("localhost", None)], ["localhost"]
        url = origin.offer(answer(status=302, Location=target)).replace("127.0.0.1", "localhost")
        assert "127.0.0.1 is a private address" in fetched(platform, url)["problem"]
        assert not other.asked
        settings.WEBHOOK_PRIVATE = ["127.0.0.1"]
        relative = origin.offer(answer(status=307, Location=target)).partition(str(origin.server_port))[2]
        assert fetched(platform, origin.offer(answer(status=301, Location=relative)))["size"] == len(CLIP)


def test_a_fetch_is_tried_again_after_a_wait(platform, origin, monkeypatch):
    monkeypatch.setattr(fetching, "RETRY_SECONDS", (3600, 0))
    report = fetched(platform, origin.offer(answer(status=503), WHOLE[:-9], chunked(CLIP)))
    assert (report["state"], report["problem"], origin.asked.total()) == ("waiting", None, 1)
    Fetch.objects.update(queued=timezone.now() - timedelta(seconds=1))
    fetch_all()
    assert platform.get(f"videos/{report['id']}")["sha256"] == hashlib.sha256(CLIP).hexdigest()


FAILURES = {
    "forbidden": (answer(status=403), "status 403", 1),
    "a part": (answer(CLIP, status=206), "status 206", 1),
    "down": (answer(status=500), "status 500", 3),
    "not HTTP": (SIGNATURE.encode() + b"\r\n", "not HTTP", 3),
    "short": (answer(b"abc", Content_Length=9), "ended early", 3),
    "short chunks": (chunked(b"abc", end=b""), "ended early", 3),
    "loop": (answer(status=302, Location=f"?signature={SIGNATURE}"), "redirects too often", 6),
    "bad redirect": (answer(status=302, Location=f"http://[{SIGNATURE}"), "invalid address", 1),
    "no video": (answer(b"<html>Sign in</html>"), "not a video", 1),
    "declared large": (answer(Content_Length=10**6 + 1), "larger than the limit", 1),
    "large": (answer(bytes(10**6 + 1), Content_Length=None), "larger than the limit", 1),
}


@pytest.mark.parametrize(("response", "words", "requests"), FAILURES.values(), ids=FAILURES)
def test_a_failure_is_reported_and_never_clean(platform, origin, settings, caplog, response, words, requests):
    caplog.set_level(logging.DEBUG)
    settings.MAX_UPLOAD_BYTES = 10**6
    report = fetched(platform, origin.offer(response))
    assert (report["scan"], report["state"], report["flagged"]) == ("failed", "review", True)
    assert words in report["problem"]
    assert words in reason_words(report["problem"])
    assert messages(report["id"]) == [report | {"type": "video.updated"}]
    assert origin.asked.total() == requests
    assert SIGNATURE not in str(report) + caplog.text
    assert address_is_stored() == (requests == 3)  # For Retry.
    assert not list(site_settings.FILE_UPLOAD_TEMP_DIR.iterdir())


@pytest.mark.parametrize(
    "start",
    [b"HTTP/1.1 200 ", answer(Content_Length=10**6), answer(CLIP, Content_Length=None)],
    ids=["header", "declared", "undeclared"],
)
def test_a_trickling_server_is_given_up(platform, origin, monkeypatch, start):
    def trickle(connection):
        connection.write(start)
        while not origin.closing.wait(0.02):
            connection.write(b"x")

    monkeypatch.setattr(fetching, "RETRY_SECONDS", ())
    monkeypatch.setattr(downloading, "PROGRESS_SECONDS", 0.2)
    monkeypatch.setattr(outbound, "TIMEOUT_SECONDS", 1)
    assert "No answer in time" in fetched(platform, origin.offer(trickle))["problem"]


def test_a_fetch_leaves_the_disk_its_reserve(platform, origin, monkeypatch):
    uid = send(platform, origin.offer(WHOLE))["id"]
    disk = SimpleNamespace(total=2**40, free=intake.HEADROOM_BYTES + len(CLIP) - 1)
    monkeypatch.setattr(intake.shutil, "disk_usage", lambda path: disk)
    fetch_all()
    assert "disk is full" in platform.get(f"videos/{uid}")["problem"]


def test_known_bytes_are_read_once_and_their_result_comes_under_the_id_that_was_given(platform, origin, moderator):
    own = platform.upload(reference="first")["id"]
    video = making.read(Video.objects.get(), "hello")
    sent = send(platform, origin.offer(WHOLE), reference="second")
    alias = sent["id"]
    fetch_all()
    report = platform.get(f"videos/{alias}")
    assert [report[key] for key in ("id", "same_as", "state", "reference")] == [alias, own, "clean", "second"]
    assert report["version"] > sent["version"]
    assert messages(alias) == [report | {"type": "video.updated"}]
    assert platform.get("videos?reference=second")["items"] == [report]
    assert [item["id"] for item in platform.get("videos")["items"]] == [own]
    assert not address_is_stored()

    for path in ("captions", "readings", "detections", "uploads", "decisions"):
        assert platform.get(f"videos/{alias}/{path}") == platform.get(f"videos/{own}/{path}")
    assert moderator.get(reverse("clip", args=[alias])).context["video"] == video
    decision = {"verdict": "violation", "version": report["version"]}
    assert platform("POST", f"videos/{alias}/decisions", decision)["id"] == alias
    needed = [json.loads(message.body)["data"] for message in backlog.needed(Delivery.objects.all())]
    assert sorted((data["id"], data["state"]) for data in needed) == sorted([(own, "violation"), (alias, "violation")])

    platform("DELETE", f"videos/{alias}", expect=204)
    assert [messages(uid)[-1]["type"] for uid in (own, alias)] == ["video.deleted"] * 2
    platform.get(f"videos/{alias}", 404)


def test_the_version_rises_when_a_failed_fetch_becomes_an_alias_of_an_unread_video(platform, origin):
    own, url = platform.upload()["id"], origin.offer(answer(status=404), WHOLE)
    failed, again = fetched(platform, url), fetched(platform, url)
    assert (again["id"], again["same_as"], again["state"]) == (failed["id"], own, "waiting")
    assert messages(again["id"])[-1]["version"] == again["version"] > failed["version"] + 1


def test_retention_counts_from_the_arrival_of_known_bytes(platform, origin):
    platform.upload()
    making.read(Video.objects.get(), "hello")
    send(platform, origin.offer(WHOLE))
    age_for_retention()
    assert retention.expired()
    fetch_all()
    assert not retention.expired()


def test_an_uploader_learns_nothing_of_the_other_sender(platform, origin):
    url, partner = origin.offer(WHOLE), Caller("partner", Role.UPLOADER)
    theirs, ours = send(platform, url, reference="theirs")["id"], send(partner, url)["id"]
    fetch_all()
    report = partner.get(f"videos/{ours}")
    assert partner.get("videos")["items"] == [report]
    assert (report["id"], report["size"]) == (ours, len(CLIP))
    assert theirs not in str(report)
    assert "theirs" not in str(report)
    Caller("stranger", Role.UPLOADER).get(f"videos/{ours}", 404)


def test_a_repeated_request_makes_one_fetch_and_a_later_one_fetches_anew(platform, origin):
    url = origin.offer(WHOLE, answer(CLIP + (8).to_bytes(4) + b"free"))
    first = send(platform, url, reference="post/7")
    assert send(platform, url, reference="post/7") == first
    fetch_all()
    assert (Upload.objects.count(), origin.asked.total()) == (1, 1)
    later = fetched(platform, url, reference="post/7")
    assert (later["same_as"], later["size"]) == (None, len(CLIP) + 8)


def test_retry_fetches_again_while_the_address_is_kept(platform, origin, admin):
    report = fetched(platform, origin.offer(answer(status=503)))
    retry = reverse("retry_batch", args=[Batch.objects.get().uid])
    fetching.erase_addresses()
    assert "tried again: 1." in admin.post(retry, follow=True).text
    assert [platform.get(f"videos/{report['id']}")[key] for key in ("state", "problem")] == ["waiting", None]
    fetch_all()
    assert origin.asked.total() == 6

    Fetch.objects.update(finished=timezone.now() - fetching.ADDRESS_LIFETIME - timedelta(minutes=1))
    fetching.erase_addresses()
    assert not address_is_stored()
    page = admin.post(retry, follow=True).text
    assert "tried again: 0." in page
    assert "must be sent again: 1." in page
    platform("POST", f"videos/{report['id']}/readings", {"method": "song"}, 202)
    assert platform("POST", f"videos/{report['id']}/readings", {}, 202)["items"][0]["status"] == "failed"
    assert not any(tasks.exists() for job in (Job.scans, Job.fetches) for tasks in leases.due(job))


def test_a_decision_on_a_video_with_no_file_never_covers_a_later_file(platform, origin):
    url = origin.offer(answer(status=404), WHOLE)
    uid = send(platform, url)["id"]
    platform("POST", f"videos/{uid}/decisions", {"verdict": "cleared"}, 409)
    fetch_all()
    platform("POST", f"videos/{uid}/decisions", {"verdict": "cleared"})
    again = fetched(platform, url)
    assert again["id"] != uid
    assert (again["state"], again["size"]) == ("waiting", len(CLIP))


@pytest.mark.parametrize("change", ["cancel", "delete", "take back"])
def test_a_fetch_that_loses_its_task_while_storing_changes_nothing(platform, origin, monkeypatch, change):
    uid, put = send(platform, origin.offer(WHOLE))["id"], storage.put
    video = Video.objects.get()
    changes = {
        "cancel": lambda: batches.cancel(platform.user, Batch.objects.get()),
        "delete": lambda: intake.delete(None, video),
        "take back": lambda: leases.release([""]),
    }
    with monkeypatch.context() as patch:
        patch.setattr(storage, "put", lambda *file: (changes[change](), put(*file)))
        fetching.fetch()
    if change == "delete":
        assert (list(storage.files(video.folder)), address_is_stored()) == ([], False)
        return
    report = platform.get(f"videos/{uid}")
    assert (report["state"], report["sha256"]) == ("cancelled" if change == "cancel" else "waiting", None)
    batches.retry(Batch.objects.get())
    fetch_all()
    assert platform.get(f"videos/{uid}")["size"] == len(CLIP)
    assert list(storage.files(video.folder)) == [making.fresh(video).file.name]


def test_a_fetch_whose_worker_keeps_dying_fails_its_scan(platform, origin):
    uid = send(platform, origin.offer(WHOLE))["id"]
    for _ in range(leases.MOST_LOSSES):
        with leases.take("dying", Job.fetches):
            leases.recover("dying")
    assert platform.get(f"videos/{uid}")["state"] == "review"


@pytest.mark.parametrize("failed", [False, True])
def test_every_page_takes_a_video_with_no_file_and_hides_its_address(platform, origin, admin, failed):
    uid = send(platform, origin.offer(answer(status=500)), account="spammer")["id"]
    if failed:
        fetch_all()
    batch = Batch.objects.get().uid
    pages = [reverse(name, args=[uid]) for name in ("clip", "evidence", "looks", "preview")]
    pages += [reverse(name, args=[batch]) for name in ("batch", "export_batch")]
    pages += [reverse(name) + "?state=all" for name in ("queue", "export_queue", "overview", "uploads")]
    for page in [*pages, reverse("subtitles", args=[uid, "srt"])]:
        response = admin.get(page)
        assert response.status_code == 200, page
        assert SIGNATURE.encode() not in response.getvalue()
        assert "0×0".encode() not in response.getvalue()
    assert [admin.get(reverse(name, args=[uid])).status_code for name in ("play", "original", "poster")] == [
        404,
        404,
        302,
    ]
    assert not leases.due(Job.previews)[0].exists()


def test_a_video_with_no_file_is_not_lost_to_a_backup_or_to_retention(platform, origin):
    fetched(platform, origin.offer(answer(status=404)))
    send(platform, origin.offer(WHOLE))
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE TABLE tried (name TEXT PRIMARY KEY, copied)")
        assert saving._copy_videos(io.BytesIO(), index) == saving.BackupCounts(videos=2, lost=0)
    age_for_retention()
    assert not retention.expired()


def test_https_needs_a_trusted_certificate_and_the_whole_body(platform, settings, tmp_path, monkeypatch):
    public, key = certificate(tmp_path, "localhost")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(public, key)
    monkeypatch.setattr(outbound, "_tls", outbound._tls.__wrapped__)
    with offering(tls) as origin:
        settings.FETCH_HOSTS = [("localhost", origin.server_port)]
        whole, cut = (origin.offer(a).replace("http://127.0.0.1", "https://localhost") for a in (WHOLE, WHOLE[:-9]))
        assert "certificate" in fetched(platform, whole)["problem"]
        monkeypatch.setenv("SSL_CERT_FILE", str(public))
        assert "ended early" in fetched(platform, cut)["problem"]
        assert fetched(platform, whole)["sha256"] == hashlib.sha256(CLIP).hexdigest()
