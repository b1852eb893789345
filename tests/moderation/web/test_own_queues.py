"""Filters by language and category, a moderator's own queue, and deadlines."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from moderation.models import Severity, Video
from tests.helpers import making
from tests.helpers.calling import Caller
from tests.helpers.forms import submit


def listed(client, **query):
    return client.get(reverse("queue"), query, follow=True).context["page"].rows


def test_the_queue_filters_by_language_and_category(moderator):
    making.keyword_list("赌场", "카지노", category="gambling")
    making.keyword_list("idiot", name="Abuse", category="abuse")
    chinese, korean = making.video("欢迎来到我们的赌场 VIP"), making.video("오늘 카지노 이벤트", "big event tonight")
    english, by_hand = making.video("what an idiot"), making.video("hello")
    making.decide(moderator, by_hand, "flagged", reason="abuse")
    assert [set(listed(moderator, language=code)) for code in ("zh", "ko")] == [{chinese}, {korean}]
    assert set(listed(moderator, language="en")) == {korean, english, by_hand}
    assert set(listed(moderator, category="abuse")) == {english, by_hand}


def test_next_follows_a_moderators_own_queue_and_nobody_elses(moderator, colleague):
    making.keyword_list("casino", "카지노")
    english, korean = making.video("the casino"), making.video("오늘 카지노 이벤트")
    moderator.post(reverse("save_queue") + "?language=ko&page=3")
    assert (listed(moderator), listed(moderator, state="review")) == ([korean], [english, korean])
    assert moderator.post(reverse("next"))["Location"].startswith(korean.get_absolute_url())
    assert listed(colleague) == [english, korean]
    moderator.post(reverse("save_queue"), {"forget": ""})
    assert listed(moderator) == [english, korean]


def test_what_is_overdue_is_marked_counted_and_first_within_its_severity(admin):
    making.keyword_list("加微信")
    making.keyword_list("heroin", name="Grave", severity=Severity.HIGH)
    certain, grave = making.video("请加微信"), making.video("heroin")
    likely = making.video(making.caption("请加会信", runners_up={2: "微"}))
    Video.objects.filter(pk=likely.pk).update(queued=timezone.now() - timedelta(minutes=61))
    assert listed(admin) == [grave, certain, likely]
    assert "Overdue" not in admin.get(reverse("queue")).text + admin.get(reverse("overview")).text

    submit(admin, reverse("settings"), deadline_medium=60)
    assert listed(admin) == [grave, likely, certain]
    assert admin.get(reverse("queue")).text.count(">Overdue<") == 1
    assert "Overdue<strong>1<" in admin.get(reverse("overview")).text
    assert "captionwatch_reviews_overdue 1.0" in Caller().client.get("/metrics").text


def test_the_other_filters_are_folded_unless_one_is_set(moderator):
    assert '"more-filters" open' not in moderator.get("/queue/?term=casino").text
    assert '"more-filters" open' in moderator.get("/queue/?account=someone").text
