from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from moderation import previews
from moderation.jobs import Job, redis
from moderation.models import Preview, Video
from moderation.worker import Worker
from tests.moderation import making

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
    Path(video.file.path).write_bytes(b"")
    assert moderator.get(reverse("poster", args=[video.uid]))["Location"].endswith("no-picture.svg")


def test_a_video_that_browsers_play_gets_no_preview(moderator, work):
    video = making.upload(moderator, "demo.avi", DATA).video
    moderator.get(video.get_absolute_url())
    assert (video.media_type, making.fresh(video).preview) == ("video/mp4", Preview.NONE)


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
    with av.open(default_storage.path(video.preview_path)) as preview:
        assert [stream.codec_context.name for stream in preview.streams] == ["h264", "aac"]
        assert preview.duration / av.time_base == pytest.approx(2, abs=0.2)
        assert next(preview.decode(video=0)).time == 0


def test_a_preview_is_given_up_only_when_its_worker_is_gone(site, monkeypatch, django_capture_on_commit_callbacks):
    video, states = making.video(), []

    def recover_meanwhile(source, target):
        for step in (previews.recover, redis().flushall, previews.recover):
            step()
            states.append(making.fresh(video).preview)

    monkeypatch.setattr(previews, "transcode", recover_meanwhile)
    with django_capture_on_commit_callbacks(execute=True):
        previews.request(Video.objects.all())
    Worker([Job.previews.queue], connection=redis()).work(burst=True)
    assert states == [Preview.MAKING, Preview.MAKING, Preview.FAILED]
