import json
import re
import ssl
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from moderation import webhooks
from moderation.models import Delivery, Endpoint, Outcome, Video
from moderation.services import states
from moderation.services.deciding import review
from moderation.services.terms import keywords
from moderation.services.uploads import intake
from moderation.webhooks import backlog, delivering, outbound, resync
from tests.helpers import making
from tests.helpers.calling import Caller, certificate, receiving
from tests.helpers.committing import db  # noqa: F401
from tests.helpers.serving import eventually
from tests.helpers.sites import ROOT


@pytest.fixture
def platform(site, settings):
    settings.WEBHOOK_PRIVATE = ["127.0.0.1"]
    return Caller()


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def endpoint(platform, receiver):
    return Endpoint.objects.get(uid=platform("POST", "webhooks", {"url": receiver.url}, 201)["id"])


@pytest.fixture
def wait_days(monkeypatch):
    """Moves the clock on, and deletes what has expired by then."""

    def wait_days(days):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))
        while backlog.delete_expired():
            pass

    return wait_days


def deliver():
    for sender in delivering.dispatch():
        sender.join()


def received(receiver):
    """The report with the highest version of each video, as a platform keeps them."""
    reports = [json.loads(body)["data"] for _, body in receiver.requests]
    return {report["id"]: report for report in sorted(filter(None, reports), key=lambda report: report["version"])}


def decide(platform, video, verdict):
    review.decide(platform.user, video.pk, making.fresh(video).version, verdict)


def test_each_change_is_sent_signed_and_in_order_with_a_rising_version(platform, receiver, endpoint):
    making.keyword_list("poker", name="Games")
    video = making.video("online casino")
    casino = making.keyword_list("casino")
    making.rematch()
    decision = review.decide(platform.user, video.pk, making.fresh(video).version, "violation")
    review.undo(platform.user, decision.pk)
    keywords.delete_list(platform.user, casino)
    making.rematch()
    deliver()

    reports = [message["data"] for message in receiver.messages(endpoint.secret)]
    results = [(report["flagged"], report["decision"]) for report in reports]
    assert results[-5:] == [(False, None), (True, None), (True, "violation"), (True, None), (False, None)]
    assert [report["version"] for report in reports] == list(range(2, len(reports) + 2))
    assert reports[-1] == platform.report(video)


def test_nothing_is_sent_without_a_change_that_was_committed(platform, endpoint):
    making.keyword_list("poker", name="Games")
    video = making.video("hello")
    Delivery.objects.all().delete()
    making.keyword_list("casino")
    making.rematch()
    with transaction.atomic():
        states.settle([video.pk])
    with transaction.atomic():
        review.decide(platform.user, video.pk, video.version, "violation")
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_deleting_a_video_is_announced_and_takes_its_captions_out_of_the_log(platform, receiver, endpoint):
    making.keyword_list("casino")
    uid = platform.upload(reference="post/7")["id"]
    version = platform.report(video := making.read(Video.objects.get(), "casino"))["version"]
    intake.delete(platform.user, video)
    deliver()
    [message] = receiver.messages(endpoint.secret)
    assert message["type"] == "video.deleted"
    assert message["data"] == {"id": uid, "version": version + 1, "reference": "post/7", "references": ["post/7"]}


def test_a_message_is_retried_ever_later_then_given_up_and_can_be_resent(admin, receiver, endpoint):
    receiver.status = 500
    delivery, pauses = webhooks.send_test(endpoint), []
    while delivery.outcome == Outcome.PENDING:
        Delivery.objects.update(due=timezone.now())
        deliver()
        deliver()
        delivery.refresh_from_db()
        pauses.append(delivery.due - delivery.attempted)
    assert pauses[:-1] == sorted(pauses[:-1])
    assert sum(pauses, timedelta()) > timedelta(days=2)
    assert [headers["webhook-id"] for headers, _ in receiver.requests] == [str(delivery.uid)] * 11
    assert "HTTP 500" in admin.get(endpoint.get_absolute_url()).text

    receiver.status = 200
    admin.post(reverse("send_webhook", args=[endpoint.uid]), {"failed": ""})
    deliver()
    assert making.fresh(delivery).outcome == Outcome.DELIVERED


def test_a_redirect_is_a_failure_and_the_environments_proxy_is_not_used(receiver, endpoint, monkeypatch):
    receiver.status = 307
    delivery = webhooks.send_test(endpoint)
    with receiving() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        deliver()
    assert (len(receiver.requests), proxy.requests) == (1, [])
    assert (making.fresh(delivery).outcome, making.fresh(delivery).answer) == (Outcome.PENDING, "HTTP 307")


def test_a_stuck_endpoint_delays_no_other_and_gets_no_second_sender(platform, receiver, endpoint):
    with receiving() as stuck:
        stuck.gate.clear()
        webhooks.send_test(webhooks.add_endpoint(platform.user, stuck.url))
        [held_up] = delivering.dispatch()
        eventually(lambda: stuck.requests)
        for _ in range(40):
            webhooks.send_test(endpoint)
        deliver()
        assert (len(receiver.requests), len(stuck.requests), held_up.is_alive()) == (40, 1, True)
    held_up.join()


def test_the_endpoint_of_a_killed_sender_is_taken_over_when_its_lease_ends(receiver, endpoint):
    webhooks.send_test(endpoint)
    for lease, sent in ((delivering.LEASE, 0), (timedelta(), 1)):
        Endpoint.objects.update(leased_until=timezone.now() + lease)
        deliver()
        assert len(receiver.requests) == sent


def test_a_receiver_that_never_answers_is_cut_off(receiver, endpoint, monkeypatch):
    monkeypatch.setattr(outbound, "TIMEOUT_SECONDS", 0.3)
    receiver.gate.clear()
    delivery = webhooks.send_test(endpoint)
    deliver()
    assert making.fresh(delivery).answer == "No answer in time."


def test_gone_pauses_the_endpoint_and_its_messages_wait(platform, receiver, endpoint):
    receiver.status = 410
    webhooks.send_test(endpoint)
    deliver()
    receiver.status = 200
    making.video("hello")
    deliver()
    assert len(receiver.requests) == 1
    platform("PATCH", f"webhooks/{endpoint.uid}", {"active": True})
    deliver()
    assert [report["scan"] for report in received(receiver).values()] == ["complete"]


def test_a_long_pause_keeps_each_videos_last_message_and_no_other(platform, receiver, endpoint, wait_days, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH_ROWS", 2)
    making.keyword_list("casino")
    other = webhooks.add_endpoint(platform.user, receiver.url)
    for paused in (endpoint, other):
        webhooks.change_endpoint(platform.user, paused, active=False)
    webhooks.send_test(endpoint)
    quiet, busy, deleted = (making.video("casino") for _ in range(3))
    intake.delete(platform.user, making.fresh(deleted))
    for verdict in ("escalated", "violation"):
        decide(platform, busy, verdict)
        wait_days(8)
        assert (endpoint.deliveries.count(), other.deliveries.count()) == (3, 3)

    platform("PATCH", f"webhooks/{endpoint.uid}", {"active": True})
    deliver()
    reports = received(receiver)
    assert set(reports.pop(str(deleted.uid))) == {"id", "version", "reference", "references"}
    assert reports == {str(video.uid): platform.report(video) for video in (quiet, busy)}
    wait_days(6)
    assert endpoint.deliveries.count() == 3
    wait_days(2)
    assert (endpoint.deliveries.count(), other.deliveries.count()) == (0, 3)


@pytest.mark.parametrize("saved", [False, True])
def test_the_last_message_is_never_given_up(platform, receiver, endpoint, wait_days, saved):
    making.keyword_list("casino")
    video, deleted = making.video("casino"), making.video("hello")
    decide(platform, video, "violation")
    intake.delete(platform.user, deleted)
    receiver.status = 503
    for _ in range(20):
        wait_days(1.2)
        deliver()
    assert [delivery.outcome for delivery in Delivery.objects.all()] == [Outcome.PENDING] * 2

    receiver.status, receiver.requests = 200, []
    if saved:
        platform("PATCH", f"webhooks/{endpoint.uid}", {"active": True})
    else:
        wait_days(1.2)
    deliver()
    assert received(receiver).keys() == {str(video.uid), str(deleted.uid)}
    assert received(receiver)[str(video.uid)] == platform.report(video)


def test_a_last_message_that_an_earlier_release_gave_up_is_sent_again(platform, receiver, endpoint, wait_days):
    video = making.video("hello")
    Delivery.objects.update(outcome=Outcome.FAILED, attempts=11)
    wait_days(8)
    deliver()
    assert [json.loads(body)["data"] for _, body in receiver.requests] == [platform.report(video)]


def test_a_failed_message_does_not_outlast_the_newer_one_that_arrived(platform, endpoint, wait_days):
    decide(platform, making.video("hello"), "violation")
    deliver()
    wait_days(5)
    assert webhooks.resend(Delivery.objects.exclude(pk=Delivery.objects.latest("pk").pk))
    wait_days(3)
    assert not Delivery.objects.exists()


def test_the_site_says_that_a_restore_paused_its_webhooks_until_they_are_active(admin, platform, endpoint):
    resync.after_restore()
    assert "restored from a backup" in admin.get(reverse("queue")).text
    assert "The restore paused this webhook" in admin.get(endpoint.get_absolute_url()).text
    assert platform.get(f"webhooks/{endpoint.uid}")["active"] is False
    platform("PATCH", f"webhooks/{endpoint.uid}", {"active": True})
    assert "restored from a backup" not in admin.get(reverse("queue")).text


def test_both_secrets_sign_for_a_day_after_a_rotation(platform, receiver, endpoint):
    new = platform("POST", f"webhooks/{endpoint.uid}/secret")["secret"]
    platform("POST", f"webhooks/{endpoint.uid}/test", expect=202)
    deliver()
    assert new != endpoint.secret
    assert receiver.messages(new) == receiver.messages(endpoint.secret) != []
    Endpoint.objects.update(rotated=timezone.now() - timedelta(days=1))
    assert webhooks.signing_secrets(making.fresh(endpoint)) == [new]


def test_a_deleted_endpoint_gets_nothing_more(platform, receiver, endpoint):
    webhooks.send_test(endpoint)
    platform("DELETE", f"webhooks/{endpoint.uid}", expect=204)
    making.video("hello")
    deliver()
    assert (receiver.requests, platform.get("webhooks")["items"], Delivery.objects.count()) == ([], [], 1)


def test_the_address_is_judged_again_at_each_attempt(platform, receiver, endpoint, settings):
    settings.WEBHOOK_PRIVATE = []
    assert "private address" in platform("POST", "webhooks", {"url": receiver.url}, 422)["detail"]
    webhooks.send_test(endpoint)
    deliver()
    assert not receiver.requests
    assert "private address" in platform.get(f"webhooks/{endpoint.uid}/deliveries")["items"][0]["answer"]


def test_https_needs_a_trusted_certificate_for_the_name(platform, tmp_path, monkeypatch):
    public, key = certificate(tmp_path, "localhost")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(public, key)
    with receiving(tls) as receiver:
        with pytest.raises(outbound.Unreachable, match="certificate"):
            outbound.post(f"https://localhost:{receiver.server_port}/", {}, b"{}")
        monkeypatch.setattr(outbound, "_tls", lambda: ssl.create_default_context(cafile=public))
        with pytest.raises(outbound.Unreachable, match="mismatch"):
            outbound.post(f"https://127.0.0.1:{receiver.server_port}/", {}, b"{}")
        assert outbound.post(f"https://localhost:{receiver.server_port}/", {}, b"{}") == 204
    assert receiver.requests[0][0]["Host"] == f"localhost:{receiver.server_port}"


def test_the_example_in_the_docs_verifies_a_message_sent_over_https(platform, tmp_path, monkeypatch):
    public, key = certificate(tmp_path, "localhost")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(public, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(public))
    monkeypatch.setattr(outbound, "_tls", outbound._tls.__wrapped__)
    with receiving(tls) as receiver:
        hook = platform("POST", "webhooks", {"url": f"https://localhost:{receiver.server_port}/hook"}, 201)
        video = making.video("请加微信")
        deliver()
    headers, body = receiver.requests[-1]
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/webhooks.md").read_text(), re.DOTALL)[1]
    names = {"secret": hook["secret"], "request": SimpleNamespace(body=body, headers=headers)}
    exec(example, names)
    assert names["message"]["data"] == platform.report(video)
