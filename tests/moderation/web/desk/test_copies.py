import re

import pytest
from django.urls import reverse

from moderation import webhooks
from moderation.models import Action, AuditEntry, Batch, Delivery, Video
from moderation.services.matching import grouping
from moderation.services.uploads import intake
from moderation.web.desk import copies
from tests.helpers import desk, making
from tests.helpers.adverts import ADVERT, CHINESE, RECIPE

SPAM = [*ADVERT, "Visit the casino tonight"]


@pytest.fixture(autouse=True)
def keywords(site):
    making.keyword_list("casino", "jackpot")


def selected(client, video):
    """Opens the clip, and returns the copies that its form would send."""
    return re.findall(r'name="copy" value="([^"]+)"[^>]* checked>', client.get(video.get_absolute_url()).text)


def decide_group(client, video, verdict):
    return making.decide(client, video, verdict, copy=selected(client, video))


def states(*videos):
    return [making.fresh(video).state for video in videos]


def rows(client, **filters):
    return [(video, video.copy_count) for video in client.get("/queue/", filters).context["page"].rows]


def test_waiting_copies_are_one_row_with_their_number(moderator, monkeypatch):
    monkeypatch.setattr(copies, "LOOKAHEAD_ROWS", 0)
    monkeypatch.setattr(copies, "PAGE_SIZE", 3)
    batch = Batch.objects.create(sender=moderator.user)
    first = [making.video(*SPAM, batch=batch if n > 2 else None) for n in range(5)]
    second = [making.video(*CHINESE, "casino") for _ in range(4)]
    alone = making.video("casino")
    assert rows(moderator) == [(first[0], 4), (second[0], 3), (alone, 0)]
    assert "+4 copies" in moderator.get("/queue/").text
    assert rows(moderator, batch=batch.uid) == [(first[3], 1)]
    assert len(moderator.get("/queue/?state=all").context["page"].rows) == 10
    assert moderator.get("/queue/", {"state": "all", "copies_of": second[1].uid}).context["page"].rows == second[::-1]


def test_the_clip_page_shows_what_differs_and_the_earlier_decision(moderator):
    original = making.video(*ADVERT, name="original.mp4")
    making.decide(moderator, original, "violation", note="Known <b>scam</b>")
    copy = making.video(*ADVERT)
    making.video(*ADVERT[1:4], "Call 555 0177 before midnight")
    page = moderator.get(copy.get_absolute_url()).text
    for words in ("ruled a violation", "original.mp4", "Known &lt;b&gt;scam", "01<mark>77</mark>", "Lacks 1 line"):
        assert words in page
    assert "Copy of a violation" in moderator.get("/queue/").text
    assert [row["Details"] for row in desk.exported(moderator)] == ["Copy of a violation"] * 2 + [""]


def test_each_copy_gets_a_decision_an_audit_entry_and_a_webhook_and_one_undo_takes_all_back(admin):
    videos = [making.video(*SPAM) for _ in range(4)]
    webhooks.add_endpoint(admin.user, "https://example.com/hook")
    decide_group(admin, videos[0], "violation")
    grouping.catch_up()
    assert states(*videos) == ["violation"] * 4
    assert [video.decisions.count() for video in videos] == [1] * 4
    assert AuditEntry.objects.filter(action=Action.DECIDED).count() == Delivery.objects.count() == 4

    assert admin.post(reverse("undo")).url == videos[0].get_absolute_url()
    grouping.catch_up()
    assert states(*videos) == ["review"] * 4
    assert not Video.objects.filter(group_violates=True).exists()


def test_a_copy_with_a_reason_of_its_own_is_not_cleared(moderator):
    making.keyword_list("{phone}", name="Contacts")
    lines = [*SPAM, "Ring 010-1234-5678"]
    clip, same = making.video(*lines), making.video(*lines)
    own = [
        making.video(*lines, "jackpot"),
        making.video(*lines, "Best casino bonus here"),
        making.video(*SPAM, "Ring 010-9999-0000"),
        making.video(*lines, reason="The file is cut off."),
        making.video(*lines),
    ]
    making.decide(moderator, own[-1], "flagged")
    assert "being reviewed: 5." in decide_group(moderator, clip, "cleared").text
    assert states(clip, same, *own) == ["cleared"] * 2 + ["review"] * 5


def test_only_the_copies_that_the_page_showed_are_decided_as_it_showed_them(moderator, colleague, admin):
    clip, same, changed, taken, deleted, decided = [making.video(*SPAM) for _ in range(6)]
    shown = selected(moderator, clip)
    later, unrelated = making.video(*SPAM), making.video(*RECIPE, "casino")
    making.read(changed, *SPAM, "jackpot")
    colleague.get(taken.get_absolute_url())
    intake.delete(admin.user, deleted)
    making.decide(colleague, decided, "cleared")
    making.decide(moderator, clip, "violation", copy=[*shown, making.seen(unrelated)])
    assert states(clip, same, decided) == ["violation", "violation", "cleared"]
    assert states(changed, taken, later, unrelated) == ["review"] * 4


def test_a_stale_page_decides_no_copy(moderator):
    clip, copy = making.video(*SPAM), making.video(*SPAM)
    fields = {"copy": selected(moderator, clip), "video": making.seen(clip), "verdict": "cleared"}
    making.read(clip, *SPAM, "jackpot")
    assert "Not saved" in moderator.post(reverse("decide", args=[clip.uid]), fields, follow=True).text
    assert states(clip, copy) == ["review", "review"]


def test_an_appeal_is_not_decided_with_its_copies(moderator, colleague):
    clip, appealed = making.video(*SPAM), making.video(*SPAM)
    making.decide(moderator, appealed, "violation")
    making.decide(moderator, appealed, "reopened")
    making.decide(colleague, clip, "violation", copy=making.seen(appealed))
    assert states(clip, appealed) == ["violation", "review"]


def test_two_adverts_from_one_compilation_are_not_selected_for_each_other(moderator):
    both, advert, _ = (making.video(*lines, "casino", duration=60) for lines in (ADVERT + RECIPE, ADVERT, RECIPE))
    assert selected(moderator, advert) == [making.seen(both)]


def test_the_next_clip_is_no_copy_of_one_that_is_taken_or_skipped(moderator, colleague):
    first, _, other = making.video(*SPAM), making.video(*SPAM), making.video("casino")
    assert moderator.post(reverse("next")).url == first.get_absolute_url()
    assert colleague.post(reverse("next")).url == other.get_absolute_url()
    assert moderator.post(reverse("next"), {"skip": "", "video": making.seen(first)}).url == reverse("queue")


def test_deciding_a_selected_row_shows_its_copies_first(moderator):
    row, copy, alone = making.video(*SPAM), making.video(*SPAM), making.video("casino")
    fields = {"video": [making.seen(row), making.seen(alone)], "verdict": "violation"}
    page = moderator.post(reverse("decide_many"), fields).text
    assert f'name="copy" value="{making.seen(copy)}"' in page
    assert states(row, copy, alone) == ["review"] * 3
    fields |= {"copy": making.seen(copy), "confirmed": "all"}
    assert "Violation ×3" in moderator.post(reverse("decide_many"), fields, follow=True).text
    assert states(row, copy, alone) == ["violation"] * 3
