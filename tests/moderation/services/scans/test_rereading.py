import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from captions.pipeline.recipe import METHODS
from moderation.api.routes.readings import Method
from moderation.models import Site
from moderation.services import leases
from moderation.services.scans import rereading
from tests.helpers import making
from tests.helpers.calling import Caller
from tests.helpers.making import caption


def test_every_method_is_offered():
    assert tuple(rereading.METHODS) == tuple(Method) == METHODS


def test_a_moderator_asks_for_a_look_and_sees_it_wait_and_fail(moderator):
    video = making.video("hello")
    page = moderator.post(reverse("read_again", args=[video.uid]), {"method": "huang"}, follow=True).text
    assert ("Read with Song" in page, "Read with Huang" in page, "Waiting to be read" in page) == (True, False, True)
    refresh = re.search(r'data-refresh="(.*?)"', page)[1]
    assert "has finished" not in moderator.get(refresh).text

    leases.fail(video.looks.all(), "Out of memory.")
    video.looks.update(finished=timezone.now() + timedelta(seconds=1))
    page = moderator.get(refresh).text
    assert all(words in page for words in ("Could not be read: Out of memory.", "in every way", "has finished"))
    assert moderator.post(reverse("read_again", args=[video.uid]), {"method": "guess"}).status_code == 400


def test_one_button_asks_for_every_reading_that_is_still_missing(moderator):
    video = making.look(making.video("hello"), "song")
    page = moderator.post(reverse("read_again", args=[video.uid]), {"method": "all"}, follow=True).text
    assert dict(video.looks.values_list("method", "status")) == {
        "song": "complete",
        "huang": "queued",
        "jung": "queued",
    }
    scan = making.fresh(video).scan
    assert (scan.status, scan.thorough) == ("queued", True)
    assert "in every way" not in page


def test_the_api_asks_for_a_look_or_a_thorough_reading(site):
    platform, path = Caller(), f"videos/{making.video('hello').uid}/readings"
    platform("POST", path, {"method": "jung"}, 202)
    assert [(r["method"], r["status"]) for r in platform.get(path)["items"]] == [(None, "complete"), ("jung", "queued")]
    assert platform("POST", path, expect=202)["items"][0]["status"] == "queued"


@pytest.fixture
def video(site):
    making.keyword_list("casino")
    video = making.video(caption("good morning all"), caption("visit the cosmo today", 5))
    for method in ("song", "jung"):
        lines = [caption("good mornlng all", 1.2), caption("visit the casino today", 5), caption("good night", 8)]
        making.look(video, method, *lines, caption("morning", 1.1))
    return video


def test_a_line_that_several_methods_read_shows_once_unless_it_holds_a_hit(moderator, video):
    expected = ["good morning all", "visit the cosmo today", "visit the casino today", "good night"]
    assert [line.caption.text for line in moderator.get(video.get_absolute_url()).context["transcript"]] == expected
    assert [line["text"] for line in Caller().get(f"videos/{video.uid}/captions")["captions"]] == expected
    assert moderator.get(reverse("subtitles", args=[video.uid, "srt"])).text.count("-->") == len(expected)


@pytest.mark.parametrize(("query", "count"), [("good", 2), ("mornlng", 1), ("morning", 1), ("casino", 1)])
def test_search_shows_a_line_once_and_finds_what_only_a_look_read(moderator, video, query, count):
    assert len(moderator.get(reverse("search"), {"q": query}).context["results"]) == count
    assert moderator.get(reverse("export_search"), {"q": query}).getvalue().count(b"clip.mp4") == count


def test_the_settings_refuse_a_recipe_that_cannot_read(admin):
    assert "They are for EasyOCR" in admin.post(reverse("settings"), {"languages": "th, ru"}).text
    assert Site.objects.get().languages == ""
