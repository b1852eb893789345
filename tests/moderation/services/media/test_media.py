import av
import cv2
import numpy as np
import pytest
from django.urls import reverse

from moderation import storage
from moderation.models import Preview, Video
from moderation.queues import Job
from moderation.services import leases
from moderation.services.media import pictures, previews, stills, transcoding
from tests.helpers import making, misbehaving

DATA = making.DEMO.read_bytes()


@pytest.mark.parametrize(
    ("asked", "status", "expected"),
    [
        ("bytes=10-19", 206, slice(10, 20)),
        ("bytes=100-", 206, slice(100, None)),
        ("bytes=-5", 206, slice(-5, None)),
        ("bytes=0-999999999", 206, slice(None)),
        ("bytes=999999999-", 416, slice(0)),
        ("nonsense", 200, slice(None)),
    ],
)
def test_ranges_are_served(moderator, asked, status, expected):
    answer = moderator.get(reverse("play", args=[making.video().uid]), headers={"Range": asked})
    assert (answer.status_code, answer.getvalue()) == (status, DATA[expected])


def test_the_frame_has_a_box_around_the_keyword_alone(moderator):
    making.keyword_list("加微信")
    video = making.video("请加微信领取")
    jpeg = moderator.get(reverse("picture", args=[video.uid, video.detections.get().pk, 0, "frame"])).getvalue()
    blue, green, red = cv2.split(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
    x, y, width, height = cv2.boundingRect(((red > 190) & (green < 120) & (blue < 120)).astype(np.uint8))
    assert (x, y, x + width, y + height) == pytest.approx((120, 450, 180, 480), abs=10)


def test_a_picture_that_cannot_be_cut_is_a_placeholder(moderator):
    video = making.video()
    storage.write(video.file.name, b"")
    assert moderator.get(reverse("poster", args=[video.uid]))["Location"].endswith("no-picture.svg")


def test_a_video_that_browsers_play_gets_no_preview(moderator, work):
    video = making.upload(moderator, "demo.avi", DATA).video
    moderator.get(video.get_absolute_url())
    assert (video.media_type, Preview.objects.count()) == ("video/mp4", 0)


def test_a_preview_keeps_length_and_sound_and_starts_at_zero(moderator, work, tmp_path):
    with av.open(tmp_path / "late.ts", "w") as output:
        picture, sound = output.add_stream("mpeg2video", rate=25), output.add_stream("mp2", rate=32000, layout="mono")
        picture.width, picture.height = 162, 90
        for n in range(250, 300):
            frame = av.VideoFrame.from_ndarray(np.full((90, 162, 3), n % 256, np.uint8))
            samples = av.AudioFrame.from_ndarray(np.zeros((1, 1280), np.int16), layout="mono")
            frame.pts, samples.pts, samples.sample_rate = n, n * 1280, 32000
            output.mux(picture.encode(frame) + sound.encode(samples))
        output.mux(picture.encode() + sound.encode())
    video = making.upload(moderator, "late.ts", (tmp_path / "late.ts").read_bytes()).video
    moderator.get(video.get_absolute_url())
    work()
    with storage.open(video.preview_path) as file, av.open(file) as preview:
        assert [stream.codec_context.name for stream in preview.streams] == ["h264", "aac"]
        assert preview.duration / av.time_base == pytest.approx(2, abs=0.2)
        assert next(preview.decode(video=0)).time == 0


def test_a_preview_that_a_person_waits_for_goes_first_and_outlives_its_worker(site):
    early, wanted = making.video(), making.video()
    previews.request(Video.objects.all())
    previews.request(Video.objects.filter(pk=wanted.pk), urgent=True)
    with leases.take("doomed", Job.previews) as lease:
        assert lease.task.video == wanted
    leases.recover("doomed")
    previews.make()
    assert [making.fresh(video).has_preview for video in (early, wanted)] == [False, True]


def test_a_decoder_that_crashes_costs_only_its_preview_or_picture(moderator, monkeypatch):
    bad, good = making.video(), making.video()
    previews.request(Video.objects.all())
    with monkeypatch.context() as patch:
        patch.setattr(transcoding, "transcode", misbehaving.crash)
        patch.setattr(stills, "cut", misbehaving.crash)
        previews.make()
        assert moderator.get(reverse("poster", args=[bad.uid])).status_code == 302
    previews.make()
    assert [making.fresh(video).preview.status for video in (bad, good)] == ["failed", "complete"]
    # The frame is left alone for a while.
    assert [moderator.get(reverse("poster", args=[video.uid])).status_code for video in (bad, good)] == [302, 200]


def test_a_picture_of_a_video_that_is_deleted_meanwhile_is_not_kept(site):
    video = making.video()
    Video.objects.all().delete()
    pictures.picture(video, None, "thumb")
    assert not list(storage.files(video.folder))


@pytest.mark.parametrize("page", ["play", "original"])
@pytest.mark.parametrize("headers", [{}, {"Range": "bytes=0-"}])
def test_an_upload_is_never_served_as_html(moderator, page, headers):
    video = making.video(name="page.html")
    Video.objects.update(media_type="")
    storage.write(video.file.name, b"<html><script>alert(1)</script>")
    answer = moderator.get(reverse(page, args=[video.uid]), headers=headers)
    assert (answer["Content-Type"], answer["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")


@pytest.mark.parametrize("page", ["play", "original"])
def test_a_file_that_has_just_been_deleted_is_not_found(moderator, page):
    video = making.video()
    storage.delete_folder(video.folder)
    assert moderator.get(reverse(page, args=[video.uid])).status_code == 404
