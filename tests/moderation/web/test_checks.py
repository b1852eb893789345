import csv
import io
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from moderation import urls, webhooks
from moderation.models import AuditEntry, Delivery, Endpoint, Role, Site, SpotCheck, State, Video
from moderation.services import retention
from moderation.services.deciding import checks, review
from moderation.services.uploads import intake
from moderation.web.desk import blind
from moderation.webhooks import reports
from tests.helpers import making

ADVERT = ["the best odds in the whole country", "sign up today and get a free bonus", "our team answers day and night"]


@pytest.fixture
def checking(site):
    Site.objects.update(check_passed=100, check_decisions=100)
    making.keyword_list("casino", name="Betting")
    making.keyword_list("heroin", name="Drugs", action="block")


def take(client):
    return client.post(reverse("next_check"), follow=True)


def send(client, name, check, **fields):
    return client.post(reverse(name, args=[check.uid]), fields, follow=True)


def answer(client, verdict, **fields):
    check = take(client).context["check"]
    send(client, "answer_check", check, verdict=verdict, **fields)
    return making.fresh(check)


def decided(client, verdict):
    video = making.video("casino", name="secret-name.mp4")
    making.decide(client, video, verdict, note="secret-note")
    return making.fresh(video)


def told(video):
    return reports.version(making.fresh(video)), Delivery.objects.count(), video.decisions.count()


def lapse():
    SpotCheck.objects.update(claimed=timezone.now() - timedelta(minutes=5))


def test_a_site_without_spot_checks_does_not_notice_them(admin):
    making.keyword_list("casino")
    making.video("hello")
    decided(admin, "violation")
    assert not SpotCheck.objects.exists()
    for name in ("queue", "overview", "report"):
        assert "Spot check" not in admin.get(reverse(name)).text
    assert b"Drawn" not in admin.get(reverse("export_report")).getvalue()


def test_an_admin_sets_the_shares(admin):
    seen = admin.get(reverse("settings")).context["form"]["seen"].value()
    for wrong in ("101", "-1", "nan"):
        assert admin.post(reverse("settings"), {"seen": seen, "check_passed": wrong}).context["form"].errors
    admin.post(reverse("settings"), {"seen": seen, "check_passed": "0.5"})
    assert "Percent of passed videos to check: – → 0.5" in admin.get(reverse("audit")).text
    assert reverse("checks") in admin.get(reverse("queue")).text


def test_each_passed_video_and_final_decision_has_one_chance(moderator):
    betting = making.keyword_list("casino")
    making.keyword_list("heroin", name="Drugs", action="block")
    earlier = making.video("hello")
    Site.objects.update(check_passed=100, check_decisions=100)
    passed, blocked, flagged = making.video("hello"), making.video("heroin"), making.video("casino")
    for video in (earlier, passed):
        making.read(video, "casino")
        assert making.read(video, "hello").state == State.CLEAN
    making.read(blocked, "heroin")
    for verdict in ("flagged", "violation", "cleared"):
        making.decide(moderator, flagged, verdict)
    review.undo(moderator.user, making.fresh(flagged).decision_id)
    making.rematch()
    assert list(SpotCheck.objects.order_by("pk").values_list("video", "first_verdict", "decider", "list_name")) == [
        (passed.pk, "", None, ""),
        (blocked.pk, "violation", None, "Drugs"),
        (flagged.pk, "violation", moderator.user.pk, betting.name),
    ]


def test_a_check_is_not_offered_to_those_who_know_the_verdict(checking, moderator, colleague, admin, sign_in):
    video, copy = making.video(*ADVERT, "casino"), making.video(*ADVERT, "casino")
    making.decide(admin, copy, "escalated")
    making.decide(moderator, video, "violation")
    colleague.get(copy.get_absolute_url())
    for client in (moderator, colleague, admin):
        assert "No check waits for you" in take(client).text
    assert take(sign_in("fourth", Role.MODERATOR)).context["video"] == video


def test_a_block_a_violation_and_a_clearing_look_alike(checking, moderator, colleague):
    making.keyword_list("poker", name="Secret list", action="block", severity=3)
    making.video("poker")
    decided(moderator, "violation")
    cleared = making.video("casino")
    review.mark_false(moderator.user, cleared.detections.get(), True)
    making.decide(moderator, cleared, "cleared")
    shapes = set()
    for _ in range(3):
        page = take(colleague)
        assert not any(word in page.text for word in ("secret-", "Secret", "Betting", "moderator", "Automatic"))
        desk = page.text.partition('<div class="columns">')[2]
        shapes.add(tuple(tag.partition(">")[0].partition('class="')[2].partition('"')[0] for tag in desk.split("<")))
        assert desk.count("<mark>") == 2
        colleague.post(reverse("leave_check", args=[page.context["check"].uid]), {"skip": ""})
    assert len(shapes) == 1


def test_no_page_shows_a_verdict_to_someone_with_a_check_open(checking, moderator, admin):
    video = decided(moderator, "violation")
    check = take(admin).context["check"]
    values = {"uid": video.uid, "pk": 1, "part": 0, "kind": "crop", "format": "srt"}
    pages = [pattern for pattern in urls.urlpatterns if getattr(pattern.callback, "role", None)]
    assert {"clip", "evidence", "queue", "export_queue", "search", "batch", "audit"} < {page.name for page in pages}
    for page in pages:
        if page.name not in blind.WITHOUT_VERDICTS:
            text = admin.get(reverse(page.name, kwargs={name: values[name] for name in page.pattern.converters})).text
            assert "You have a spot check open" in text, page.name
            assert "secret-" not in text
    assert "secret-note" in send(admin, "leave_check", check, next=video.get_absolute_url()).text
    assert "no longer yours" in send(admin, "answer_check", check, verdict="violation").text
    assert "No check waits for you" in take(admin).text


def test_a_checker_who_left_and_then_looked_cannot_answer(checking, moderator, colleague):
    decided(moderator, "violation")
    check = take(colleague).context["check"]
    lapse()
    assert "secret-name" in colleague.get(reverse("search"), {"q": "casino"}).text
    assert "no longer yours" in send(colleague, "answer_check", check, verdict="violation").text


def test_two_checkers_never_answer_one_check(checking, moderator, colleague):
    making.video("hello")
    check = take(moderator).context["check"]
    assert "No check waits for you" in take(colleague).text
    lapse()
    assert take(colleague).context["check"] == check
    assert moderator.post(reverse("claim_check", args=[check.uid])).json() == {"claimed": None}
    assert "no longer yours" in send(moderator, "answer_check", check, verdict="violation").text
    for _ in range(2):
        assert "Check saved" in send(colleague, "answer_check", check, verdict="cleared").text
    assert "Not saved" in send(colleague, "answer_check", check, verdict="violation").text
    assert (making.fresh(check).verdict, AuditEntry.objects.filter(action="checked").count()) == ("cleared", 1)


@pytest.mark.parametrize("ruling", ["violation", "cleared"])
def test_a_disagreement_changes_nothing_until_an_admin_overrules(checking, moderator, colleague, admin, ruling):
    webhooks.add_endpoint(admin.user, "http://127.0.0.1:1/")
    video = decided(moderator, "violation")
    before = told(video)
    check = answer(colleague, "cleared", note="only a film title")
    assert told(video) == before
    assert "secret-name" not in colleague.get(reverse("checks")).text
    assert reverse("dispute", args=[check.uid]) in admin.get(reverse("checks")).text
    page = admin.get(reverse("dispute", args=[check.uid])).text
    assert ("secret-note" in page, "only a film title" in page) == (True, True)
    assert "Look again" in send(admin, "rule", check, verdict=ruling, version=video.version - 1).text
    for _ in range(2):
        assert "Ruling saved" in send(admin, "rule", check, verdict=ruling, version=video.version).text
    assert making.fresh(video).state == ruling
    assert told(video) == (before if ruling == "violation" else tuple(count + 1 for count in before))
    assert not SpotCheck.disputes().exists()


def test_an_admin_rules_on_their_own_verdict_only_if_no_other_can(checking, admin, colleague, sign_in):
    video = decided(admin, "violation")
    check = answer(colleague, "cleared")
    assert not checks.obstacle(admin.user, check)
    sign_in("second", Role.ADMIN)
    assert "another admin" in send(admin, "rule", check, verdict="violation", version=video.version).text
    assert SpotCheck.disputes().exists()


def test_a_violation_in_a_passed_video_counts_as_any_other(checking, moderator, admin, work):
    webhooks.add_endpoint(admin.user, "http://127.0.0.1:1/")
    video = making.video(*ADVERT)
    Site.objects.update(check_passed=None, check_decisions=None)
    copy, before = making.video(*ADVERT), told(video)
    check = answer(moderator, "violation", reason="scam", time=1.5)
    decision = making.fresh(video).decision
    assert (decision.user, decision.reason, decision.parts[0]["text"]) == (moderator.user, "scam", ADVERT[0])
    assert told(video) == tuple(count + 1 for count in before)
    assert AuditEntry.objects.filter(action="decided", subject_uid=video.uid).exists()
    assert (check.missed, check.disputed) == (True, False)
    Endpoint.objects.all().delete()
    work()
    assert making.fresh(copy).state == State.REVIEW
    for verdict in ("reopened", "cleared"):
        making.decide(admin, video, verdict)
    assert making.fresh(check).missed is False


def test_an_answer_can_be_undone_until_the_checker_has_looked_around(checking, moderator):
    video = making.video("hello")
    check = answer(moderator, "violation")
    assert send(moderator, "undo_check", check).context["check"] == check
    assert (making.fresh(video).state, making.fresh(check).missed, SpotCheck.objects.count()) == (State.CLEAN, None, 1)
    answer(moderator, "cleared")
    moderator.get(video.get_absolute_url())
    assert "nothing to undo" in send(moderator, "undo_check", check).text
    assert making.fresh(check).verdict == "cleared"


def test_a_decision_that_was_overturned_meanwhile_still_counts(checking, moderator, colleague, admin):
    video = decided(moderator, "violation")
    Site.objects.update(check_decisions=None)
    making.decide(admin, video, "cleared")
    assert not answer(colleague, "cleared").disputed
    assert admin.get(reverse("report")).context["agreement"] == (1, 1, 0, 0)


@pytest.mark.parametrize("verdicts", [["cleared"], ["escalated"], ["violation", "reopened"]])
def test_a_finding_against_a_later_decision_goes_to_an_admin(checking, moderator, colleague, verdicts):
    video = making.video("hello")
    Site.objects.update(check_decisions=None)
    for verdict in verdicts:
        making.decide(moderator, video, verdict)
    before = told(video)
    assert answer(colleague, "violation") == SpotCheck.disputes().get()
    assert told(video) == before


def test_a_check_ends_with_its_video_or_its_undone_decision(checking, moderator, colleague):
    for remove in (lambda video: intake.delete(None, video), lambda v: review.undo(moderator.user, v.decision_id)):
        video = decided(moderator, "violation")
        check = take(colleague).context["check"]
        remove(video)
        assert "no longer needed" in send(colleague, "answer_check", check, verdict="cleared").text
        assert "spot check open" not in colleague.get(reverse("queue")).text


def test_retention_waits_for_a_ruling_but_not_for_a_check(checking, moderator, colleague):
    decided(moderator, "violation")
    answer(colleague, "cleared")
    passed = making.video("hello")
    Site.objects.update(retention_days=1)
    long_ago = timezone.now() - timedelta(days=2)
    Video.objects.update(changed=long_ago)
    for video in Video.objects.all():
        video.uploads.update(created=long_ago)
    assert list(retention.expired()) == [passed]


def test_the_report_shows_the_checks_and_outlives_the_videos(checking, moderator, colleague, admin):
    for make, verdict in [
        (lambda: making.video("hello"), "cleared"),
        (lambda: making.video("heroin"), "violation"),
        (lambda: decided(moderator, "cleared"), "cleared"),
        (lambda: decided(moderator, "cleared"), "violation"),
    ]:
        video = make()
        check = answer(colleague, verdict)
    Site.objects.update(check_decisions=None)
    send(admin, "rule", check, verdict="violation", version=video.version)
    making.video("hello")
    for video in Video.objects.all():
        intake.delete(None, video)
    rows = csv.reader(io.StringIO(admin.get(reverse("export_report")).getvalue().decode("utf-8-sig")))
    assert [row[:2] + row[12:] for row in rows][-6:] == [
        ["Spot checks", "Passed videos", "2", "1", "", "", "", "0", "0.0", "0.0", "79.35"],
        ["Spot checks", "Decisions", "3", "3", "2", "1", "66.67", "", "", "", ""],
        ["Agreement by moderator", "Automatic", "1", "1", "1", "0", "100.0", "", "", "", ""],
        ["Agreement by moderator", "moderator", "2", "2", "1", "1", "50.0", "", "", "", ""],
        ["Agreement by list", "Betting", "2", "2", "1", "1", "50.0", "", "", "", ""],
        ["Agreement by list", "Drugs", "1", "1", "1", "0", "100.0", "", "", "", ""],
    ]
    assert "0.00% – 79.35%" in admin.get(reverse("report")).text
    assert "Agreement" not in admin.get(reverse("report"), {"since": "2020-01-01", "until": "2020-01-02"}).text
