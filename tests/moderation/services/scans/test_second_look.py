"""A second look adds to what was read, and takes nothing away."""

from dataclasses import replace

import pytest

from captions import Box, RecipeError, Unread
from moderation.models import ScanStatus, State
from moderation.queues import Job
from moderation.services import leases, search
from moderation.services.matching import detecting
from moderation.services.scans import scanning
from tests.helpers import making
from tests.helpers.making import caption, look


@pytest.fixture(autouse=True)
def terms(site):
    return making.keyword_list("casino", "加微信")


def found(video):
    return sorted(video.detections.values_list("term", "start"))


def test_what_it_finds_outlasts_rematches_other_looks_and_rereads(work):
    video = look(making.video("hello"), "song", caption("casino", 4))
    [detection] = video.detections.all()
    assert video.state == State.REVIEW

    making.keyword_list("hello", name="More")
    work()
    look(video, "jung", caption("加微信", 8))
    look(video, "song")
    look(video, "song", caption("casino", 4))
    making.read(video, "hello")
    assert found(video) == [("casino", 4), ("hello", 1), ("加微信", 8)]
    assert detection in video.detections.all()
    methods = sorted(video.scan.captions.values_list("method", "text"))
    assert methods == [("", "hello"), ("jung", "加微信"), ("song", "casino")]
    assert len(search.find("casino", 5)) == len(search.find("hello", 5)) == 1


def test_a_term_added_later_is_found_once_in_what_two_methods_read(work):
    video = look(making.video("free bitcoin"), "song", caption("free bitcoin!", 1.7))
    making.keyword_list("bitcoin", name="More")
    work()
    assert found(video) == [("bitcoin", 1)]


def test_a_cleared_clip_reopens_only_for_something_new(moderator, work):
    video = making.video("my casino")
    making.decide(moderator, video, "cleared")
    version = making.fresh(video).version
    assert look(video, "song", caption("wy casino.", 2, y=455)).version == version
    making.keyword_list("unrelated", name="More")
    work()
    for lines in (["ny casino"], []):
        assert making.read(video, *lines).state == State.CLEARED
        assert list(video.detections.values_list("start", "withdrawn")) == [(1, False)]
    assert look(video, "huang", caption("my casino", 1, y=50)).state == State.REVIEW
    assert len(found(look(video, "jung", caption("my casino", 2.5 + 1)))) == 3


def test_a_ticker_seen_at_two_places_on_its_way_is_one_sighting():
    video = making.video(replace(caption("casino", 5), velocity=(-90, 0)))
    assert len(found(look(video, "song", caption("news news news casino", 3)))) == 1


def test_lines_of_two_methods_are_never_joined():
    halves = caption("请加微", y=400), caption("信领取", y=435)
    assert found(making.video(*halves))
    assert not found(look(making.video(halves[0]), "song", halves[1]))


def test_unread_text_that_it_sees_goes_before_a_person_once_and_stays():
    line = Unread(1, 2, 1.5, Box(5, 5, 90, 20))
    video = making.video("hello")
    for method in ("song", "song", "jung"):
        look(video, method, unread=[line])
    assert (making.read(video, "hello").state, found(video)) == (State.REVIEW, [("", 1)])


def test_a_look_that_fails_or_is_incomplete_spoils_nothing_and_keeps_its_reason():
    video = look(making.video("hello"), "song", reason="Too much text.")
    scanning.look_again(video, "jung")
    with leases.take("worker", Job.scans) as lease:
        assert making.fresh(video).state == State.CLEAN
        leases.fail(lease.mine, "It crashed.")
    video = making.fresh(video)
    assert (video.state, video.scan.status, video.scan.reason) == (State.CLEAN, ScanStatus.COMPLETE, "")
    looks = sorted(video.looks.values_list("method", "status", "reason"))
    assert looks == [("jung", "failed", "It crashed."), ("song", "incomplete", "Too much text.")]


def test_a_look_is_queued_once_and_outlives_its_worker():
    video = making.video("hello")
    for _ in range(2):
        scanning.look_again(video, "song")
    with leases.take("worker", Job.scans):
        leases.recover("worker")
    assert video.looks.get().status == ScanStatus.QUEUED
    with pytest.raises(RecipeError):
        scanning.look_again(video, "")


def test_a_look_that_ends_during_a_rematch_is_matched_too(monkeypatch):
    video = making.video("hello")
    making.keyword_list("bitcoin", name="More")
    detect_stored = detecting.detect_stored

    def match_then_look(*arguments):
        result = detect_stored(*arguments)
        monkeypatch.undo()
        look(video, "song", caption("bitcoin"))
        return result

    monkeypatch.setattr(detecting, "detect_stored", match_then_look)
    making.rematch()
    assert found(video) == [("bitcoin", 1)]


def test_a_worker_reads_the_video_again_by_the_method(work):
    video = making.unread_video()
    work()
    first = set(video.detections.all())
    scanning.look_again(video, "song")
    work()
    assert video.looks.get().status == ScanStatus.COMPLETE
    assert set(video.scan.captions.values_list("method", flat=True)) == {"", "song"}
    assert set(video.detections.all()) == first != set()
