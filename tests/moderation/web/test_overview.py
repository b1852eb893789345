from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from moderation.models import Video
from tests.helpers import making


def test_the_overview_counts_videos_that_no_list_has_checked(moderator):
    assert "?state=unchecked" not in moderator.get(reverse("overview")).text
    making.video("hello")
    assert "Not checked<strong>1</strong>" in moderator.get(reverse("overview")).text


@pytest.mark.parametrize(("language", "wait"), [("zh-hans", "2 小时 5 分钟"), ("ko", "2시간 5분")])
def test_the_longest_wait_has_no_comma(moderator, language, wait):
    making.keyword_list("casino")
    making.video("casino")
    Video.objects.update(queued=timezone.now() - timedelta(minutes=125))
    page = moderator.get(reverse("overview"), headers={"Accept-Language": language}).text
    assert f"<strong>{wait}</strong>" in page.replace("\N{NO-BREAK SPACE}", " ")
