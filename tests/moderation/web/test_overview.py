from django.urls import reverse

from tests.helpers import making


def test_the_overview_counts_videos_that_no_list_has_checked(moderator):
    assert "?state=unchecked" not in moderator.get(reverse("overview")).text
    making.video("hello")
    assert "Not checked<strong>1</strong>" in moderator.get(reverse("overview")).text
