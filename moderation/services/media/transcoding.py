"""Turns a stored video into one that browsers play. This runs in a child that can be killed."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av

from captions.errors import VideoError
from captions.process.cores import usable_cores
from captions.video.decoding import frames
from captions.video.opening import open_video, packets, video_streams
from captions.video.pictures.picture import Image, resized
from moderation import storage

LONGEST_SIDE = 960  # Pixels. Captions stay legible, and the evidence frames are cut from the original.
TICK = Fraction(1, 1000)
SAMPLE_RATE = 48_000


def transcode(name: str, target: Path) -> None:
    """Writes H.264 and AAC in an MP4, on the same clock as the captions."""
    pictures, sound = _pictures(name), _sound(name)
    first_picture, first_sound = next(pictures, None), next(sound, None)
    if first_picture is None:
        raise VideoError("No frame can be decoded.")
    with av.open(str(target), "w", format="mp4", options={"movflags": "faststart"}) as output:
        # No B-frames and a key frame every two seconds or so, for quick and exact seeks.
        video = output.add_stream("libx264", options={"preset": "superfast", "crf": "26", "g": "50", "bf": "0"})
        video.width, video.height, video.codec_context.time_base = first_picture.width, first_picture.height, TICK
        video.codec_context.thread_count = usable_cores()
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


def _frames(name: str) -> Iterator[tuple[float, Image]]:
    with storage.open(name) as file:
        yield from frames(file)


def _pictures(name: str) -> Iterator[av.VideoFrame]:
    size, tick = None, -1
    for time, image in _frames(name):
        if size is None:
            scale = min(1, LONGEST_SIDE / max(image.shape[:2]))
            size = _even(image.shape[1] * scale), _even(image.shape[0] * scale)
        frame = av.VideoFrame.from_ndarray(resized(image, *size), format="bgr24").reformat(format="yuv420p", threads=1)
        tick = max(tick + 1, round(time / TICK))
        frame.pts, frame.time_base = tick, TICK
        yield frame


def _sound(name: str) -> Iterator[av.AudioFrame]:
    """The first audio track. One that is broken just ends early, and a picture file has none."""
    with storage.open(name) as file, suppress(VideoError, av.FFmpegError, ValueError), open_video(file) as container:
        if not container.streams.audio:
            return
        video = video_streams(container)[0]
        origin = float((video.start_time or 0) * (video.time_base or 0))
        resampler = av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        position = None
        track = packets(container, container.streams.audio[:1])
        for decoded in chain.from_iterable(packet.decode() for packet in track):
            if position is None:
                position = round(((decoded.time or 0) - origin) * SAMPLE_RATE)
            decoded.pts = None
            for frame in resampler.resample(decoded):
                frame.pts, frame.time_base = position, Fraction(1, SAMPLE_RATE)
                position += frame.samples
                if frame.pts >= 0:
                    yield frame
