import ssl
from datetime import timedelta

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from moderation import webhooks
from moderation.models import Delivery, Endpoint, KeywordList, Outcome, Video
from moderation.services import detecting, intake, keywords, review, states
from moderation.webhooks import delivering, outbound
from tests.helpers import making
from tests.helpers.calling import Caller, certificate, receiving
from tests.helpers.committing import db  # noqa: F401
from tests.helpers.serving import eventually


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


def deliver():
    for sender in delivering.dispatch():
        sender.join()


def test_each_change_is_sent_signed_and_in_order_with_a_rising_version(platform, receiver, endpoint):
    video = making.video("online casino")
    making.keyword_list("casino")
    detecting.rematch()
    decision = review.decide(platform.user, video.pk, making.fresh(video).version, "violation")
    review.undo(platform.user, decision.pk)
    keywords.delete_list(platform.user, KeywordList.objects.get())
    detecting.rematch()
    deliver()

    reports = [message["data"] for message in receiver.messages(endpoint.secret)]
    results = [(report["flagged"], report["decision"]) for report in reports]
    assert results[-5:] == [(False, None), (True, None), (True, "violation"), (True, None), (False, None)]
    assert [report["version"] for report in reports] == list(range(2, len(reports) + 2))
    assert reports[-1] == platform.report(video)


def test_nothing_is_sent_without_a_change_that_was_committed(platform, endpoint):
    video = making.video("hello")
    Delivery.objects.all().delete()
    making.keyword_list("casino")
    detecting.rematch()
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
    assert receiver.messages(endpoint.secret)[-1]["data"]["scan"] == "complete"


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
