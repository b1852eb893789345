"""Copies that browsers can play and seek, of videos that they cannot."""

import heapq
import logging
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from tempfile import NamedTemporaryFile

import av
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from captions.video import Info, frames, open_video, video_streams
from moderation.jobs import Job, live_workers
from moderation.models import Preview, Video

logger = logging.getLogger(__name__)

# By FFmpeg's name for the container: its media type, and the video and audio codecs that every browser plays in it.
PLAYABLE = {
    "mov,mp4,m4a,3gp,3g2,mj2": ("video/mp4", {"h264"}, {"aac", "mp3"}),
    "matroska,webm": ("video/webm", {"vp8", "vp9"}, {"opus", "vorbis"}),
}
LONGEST_SIDE = 960  # Pixels. Captions stay legible, and the evidence frames are cut from the original.
TICK = Fraction(1, 1000)
SAMPLE_RATE = 48_000


def playable_type(path: Path, info: Info) -> str:
    """The media type under which browsers play the file as it is, or "" if they do not."""
    with open_video(path) as container:
        media_type, video_codecs, audio_codecs = PLAYABLE.get(container.format.name, ("", set(), set()))
        video = video_streams(container)[0]
        if not all(stream.codec_context for stream in (video, *container.streams.audio)):
            return ""
        playable = (
            video.codec_context.codec.canonical_name in video_codecs
            and video.pix_fmt in ("yuv420p", "yuvj420p")
            and all(audio.codec_context.codec.canonical_name in audio_codecs for audio in container.streams.audio)
            # A browser cannot seek without a duration, and its clock would not start at the first frame.
            and info.duration
            and (video.start_time or 0) * (video.time_base or 0) < 0.1
        )
    return media_type if playable else ""


def request(videos: QuerySet[Video], urgent: bool = False) -> None:
    """Queues previews. An urgent one, which a person is waiting for, goes first."""
    wanted = [Preview.NONE, Preview.QUEUED, Preview.FAILED] if urgent else [Preview.NONE]
    for video_id in videos.filter(preview__in=wanted).values_list("pk", flat=True):
        videos.filter(pk=video_id, preview__in=wanted).update(preview=Preview.QUEUED)
        Job.previews.enqueue(video_id, at_front=urgent)


def make(video_id: int) -> None:
    """The job that makes one preview."""
    row = Video.objects.filter(pk=video_id)
    if not row.filter(preview=Preview.QUEUED).update(preview=Preview.MAKING):
        return
    video = row.get()
    try:
        with NamedTemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as draft:
            transcode(Path(video.file.path), Path(draft.name))
            default_storage.delete(video.preview_path)
            default_storage.save(video.preview_path, File(draft))
    except Exception as error:
        logger.warning("No preview of video %s: %s", video.uid, error)
        row.update(preview=Preview.FAILED)
    else:
        if not row.update(preview=Preview.READY):  # The video was deleted meanwhile.
            default_storage.delete(video.preview_path)


def recover() -> None:
    """Gives up on a preview that took its worker down. Opening the clip tries again."""
    making = Video.objects.filter(preview=Preview.MAKING)
    # The rows first: a worker says that it is busy before it takes one, so one that starts just now is not missed.
    ids = list(making.values_list("pk", flat=True))
    if ids and not any(worker.job == Job.previews.name and worker.busy for worker in live_workers()):
        making.filter(pk__in=ids).update(preview=Preview.FAILED)


def release() -> None:
    """Puts back the previews that an orderly stop cut short."""
    Video.objects.filter(preview=Preview.MAKING).update(preview=Preview.QUEUED)


def transcode(source: Path, target: Path) -> None:
    """Writes H.264 and AAC in an MP4, on the same clock as the captions."""
    pictures, sound = _pictures(source), _sound(source)
    first_picture, first_sound = next(pictures), next(sound, None)
    with av.open(str(target), "w", format="mp4", options={"movflags": "faststart"}) as output:
        # No B-frames and a key frame every two seconds or so, for quick and exact seeks.
        video = output.add_stream("libx264", options={"preset": "superfast", "crf": "26", "g": "50", "bf": "0"})
        video.width, video.height, video.codec_context.time_base = first_picture.width, first_picture.height, TICK
        audio = output.add_stream("aac", rate=SAMPLE_RATE) if first_sound else None
        tracks = chain([first_picture], pictures), chain([first_sound] if first_sound else [], sound)
        both: Iterator[av.VideoFrame | av.AudioFrame] = heapq.merge(*tracks, key=lambda frame: frame.time or 0)
        for frame in both:
            if isinstance(frame, av.VideoFrame):
                output.mux(video.encode(frame))
            elif audio:
                output.mux(audio.encode(frame))
        output.mux(video.encode() + (audio.encode() if audio else []))


def _even(side: float) -> int:
    """H.264 takes no odd width or height."""
    return max(2, round(side / 2) * 2)


def _pictures(source: Path) -> Iterator[av.VideoFrame]:
    size, tick = None, -1
    for time, image in frames(source):
        if size is None:
            scale = min(1, LONGEST_SIDE / max(image.shape[:2]))
            size = _even(image.shape[1] * scale), _even(image.shape[0] * scale)
        frame = av.VideoFrame.from_ndarray(image, format="bgr24").reformat(*size, "yuv420p", interpolation="AREA")
        tick = max(tick + 1, round(time / TICK))
        frame.pts, frame.time_base = tick, TICK
        yield frame


def _sound(source: Path) -> Iterator[av.AudioFrame]:
    """The first audio track. One that is broken just ends early: the picture is what matters."""
    with open_video(source) as container, suppress(av.FFmpegError, ValueError):
        if not container.streams.audio:
            return
        video = video_streams(container)[0]
        origin = float((video.start_time or 0) * (video.time_base or 0))
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        position = None
        for decoded in container.decode(audio=0):
            if position is None:
                position = round(((decoded.time or 0) - origin) * SAMPLE_RATE)
            decoded.pts = None
            for frame in resampler.resample(decoded):
                frame.pts, frame.time_base = position, Fraction(1, SAMPLE_RATE)
                position += frame.samples
                if frame.pts >= 0:
                    yield frame
